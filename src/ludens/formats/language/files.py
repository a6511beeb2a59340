"""A whole game in the language, and the files that hold one.

Every command imports this module, so the readers and the writer load only when they are needed.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ludens.formats.documents import VERSION, document_writers
from ludens.formats.language.settings import Letters, Preamble, lines_of
from ludens.games.formulas.parser import Span
from ludens.games.trees import Tree
from ludens.runtime.errors import InputError

GAME_FORMAT = "ludens-game-language"
_SIGN = re.compile(
    r"(?im)\s(?:choose|pick|draw|get)s?\s|:[^\S\n]*+(?:#.*)?$|[├└]─|^[ \t]++\S[^:\n]*+:"
)
DRAWN = re.compile(r"(?m)^[^\S\n]*+(?:[├└]─|[|`]-[-*o] )")
# By the second line, a file that was typed is never taken for one that may be replaced.
_OPENING = f"version: {VERSION}\n# Written by ludens.\n"


def is_game_text(text: str) -> bool:
    """Whether text that was given in place of a file's name is a game itself."""
    return "\n" in text.strip() and bool(_SIGN.search(text))


def read_game_text(text: str, source: str, letters: Letters) -> Any:
    """The game, or a `GameWithLetters` if some are free."""
    from ludens.formats.language.drawings import drawn_lines
    from ludens.formats.language.moves import read_moves
    from ludens.formats.language.outlines import read_outline
    from ludens.formats.language.writing import in_form
    from ludens.games.letters import game_written

    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff")).replace("\xa0", " ")
    preamble = Preamble()
    if DRAWN.search(text):
        lines, is_outline = drawn_lines(text, source, preamble), True
    else:
        lines, is_outline = body_lines(text, source, preamble)
    if is_outline:
        tree, spelled = read_outline(lines, preamble, letters)
        game = game_written(tree, tuple(spelled[own] for own in letters.free))
        game = in_form(game, preamble.form) if preamble.form and not letters.free else game
        text = preamble.with_values(
            text, {spelled[own]: value for own, value in letters.values.items()}
        )
    elif preamble.form:
        raise preamble.form.error("a form: line belongs only in an indented tree. Delete it")
    else:
        moves = read_moves([line for _, line in lines], preamble, letters, text)
        game, text = game_written(moves, moves.letters), moves.text
    # As with a cached property, this is no part of what the game is, and no copy inherits it.
    vars(game)["_text"] = text
    return game


def body_lines(text: str, source: str, preamble: Preamble) -> tuple[list[tuple[str, Span]], bool]:
    """The lines that the preamble does not take, indentation first, and if they are an outline."""
    from ludens.formats.language.moves import is_statement

    raw, lines, is_outline = text.splitlines(), list[tuple[str, Span]](), False
    for line in lines_of(text, source):
        indent = raw[line.line - 1][: line.column - 1]
        # An action may be called Title, or x = 1.
        is_inside = bool(lines) and len(indent) > len(lines[0][0])
        if len(lines) == 1 and is_inside:
            is_outline = is_outline or not is_statement(lines[0][1])
        if (is_outline and is_inside) or not preamble.takes(line):
            is_outline = is_outline or (not lines and line.text.endswith(":"))
            lines.append((indent, line))
    if not lines:
        raise InputError(f"{source} has no moves. Add a line such as: Ann chooses x from 0 to 10")
    return lines, is_outline


def text_of(game: Any) -> str:
    """The text in the language from which a game was read, if it was."""
    description = getattr(game, "description", None)
    return getattr(game, "_text", "") or getattr(description, "text", "")


def write_game(game: Any) -> str:
    """A tree as an outline. Any other game as it was typed or, if it never was, as its tree."""
    from ludens.formats.language.writing import outline_of

    if isinstance(game, Tree) or not (text := text_of(game)):
        text = "\n".join(outline_of(game))
    else:
        text = re.sub(r"(?im)^[ \t]*version\s*:.*\n", "", text.replace(_OPENING, ""))
    return _OPENING + text.strip("\n") + "\n"


def described_writers() -> dict[str, Callable[[Any], str]]:
    """The writers of a kind whose games have a `description`."""
    fields = document_writers(GAME_FORMAT, lambda game: {"text": game.description.text})
    return {**fields, "game": write_game}


def described_in(document: Mapping[str, Any]) -> Any:
    if not isinstance(text := document.get("text"), str):
        raise InputError('The game needs a "text" in the game language.')
    return read_game_text(text, "Its text", Letters())
