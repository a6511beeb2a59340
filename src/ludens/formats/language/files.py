"""A whole game in the language, and the files that hold one."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ludens.formats.documents import VERSION, document_writers
from ludens.formats.language.moves import read_moves
from ludens.formats.language.settings import Letters, Preamble, lines_of
from ludens.games.letters import game_written
from ludens.runtime.errors import InputError

GAME_FORMAT = "ludens-game-language"
_MOVE = re.compile(r"(?i)\s(?:choose|draw)s?\s+\S+\s+(?:from|in)\b")


def is_game_text(text: str) -> bool:
    """Whether text that was given in place of a file's name is a game itself."""
    return "\n" in text.strip() and bool(_MOVE.search(text))


def read_game_text(text: str, source: str, letters: Letters) -> Any:
    """The game, or a `GameWithLetters` if some are free."""
    preamble = Preamble()
    lines = [line for line in lines_of(text, source) if not preamble.takes(line)]
    if not lines:
        raise InputError(f"{source} has no moves. Add a line such as: Ann chooses x from 0 to 10")
    game = read_moves(lines, preamble, letters, text)
    return game_written(game, game.letters)


def described_writers() -> dict[str, Callable[[Any], str]]:
    """The writers of a kind whose games have a `description`."""

    def text(game: Any) -> str:
        own = game.description.text.strip("\n") + "\n"
        return own if re.search(r"(?im)^\s*version\s*:", own) else f"version: {VERSION}\n{own}"

    fields = document_writers(GAME_FORMAT, lambda game: {"text": game.description.text})
    return {**fields, "game": text}


def described_in(document: Mapping[str, Any]) -> Any:
    if not isinstance(text := document.get("text"), str):
        raise InputError('The game needs a "text" in the game language.')
    return read_game_text(text, "Its text", Letters())
