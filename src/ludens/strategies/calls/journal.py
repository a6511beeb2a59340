"""The file in which each answer of an outside agent is kept as soon as it arrives.

It is JSON Lines: a heading, and then a line for each answer. Lines are only ever added, so a crash
can damage none but the last, and a damaged line only means that its question is asked again.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ludens.games import NormalForm
from ludens.games.stochastic import StochasticGame
from ludens.games.trees import Tree
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_bytes
from ludens.runtime.outputs import File, Output
from ludens.strategies.agents import Move

FORMAT, VERSION = "ludens journal", 1


class Answer(NamedTuple):
    """What came of one question.

    Attributes:
        key: The `digest` of the question.
        move: None if no reply could be read.
        reply: The text that the move was read from.
        unreadable: The replies before it, or in place of it, that could not be read.
    """

    agent: str
    key: str
    move: Move | None
    reply: str | None = None
    unreadable: Sequence[str] = ()


@dataclass(frozen=True)
class Heading:
    """Whose answers a journal holds, in which game, and the seed of the run that began it."""

    agents: Sequence[str]
    game: str
    fingerprint: str
    seed: int

    @classmethod
    def of(cls, agents: Sequence[str], games: Sequence[Any], seed: int) -> "Heading":
        title = listed([game.heading() for game in games])
        return cls(agents, title, digest([*map(_substance, games)]), seed)


def digest(value: Any) -> str:
    text = json.dumps(value, default=lambda part: part.tolist())
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def _substance(game: Any) -> Any:
    """What tells a game from another of the same name."""

    def numbers(*arrays: Any) -> list[str]:
        return [hashlib.blake2b(np.asarray(own, "<f8").tobytes()).hexdigest() for own in arrays]

    if isinstance(game, NormalForm):
        return game.actions, numbers(game.floats)
    if isinstance(game, Tree):
        paid = [game.normalized(player) for player in range(len(game.players))]
        return game.labels, str(game.bounds), numbers(game.sets, game.chances(), *paid)
    if isinstance(game, StochasticGame):
        moving = numbers(game.sources, game.successors, game.chances)
        return [*map(_substance, game.tables)], moving, game.start, game.discount
    return getattr(getattr(game, "description", None), "text", None) or str(game)


def _lines(path: Path) -> list[bytes]:
    return read_bytes(path).splitlines()


JOURNAL = Output(
    "a journal", lambda path: json.loads(_lines(path)[0])["format"] == FORMAT, is_resumed=True
)


def write_journal(file: File, heading: Heading, answers: Iterable[Answer]) -> None:
    first = {"format": FORMAT, "version": VERSION, **asdict(heading)}
    lines = [first, *(answer._asdict() for answer in answers)]
    JOURNAL.write(file, "".join(json.dumps(line) + "\n" for line in lines))


class Journal:
    """A journal that is open for one run. No file is touched until `begin`.

    Attributes:
        seed: That of the run which began the journal.
        answers: Those of earlier runs, by agent and key.
        damaged: How many of its lines could not be read.
    """

    def __init__(self, file: File, heading: Heading) -> None:
        # No file is ever replaced here, so only the place is checked.
        self.path = JOURNAL.check(file, overwrite=True)
        self._heading, self.seed = heading, heading.seed
        self.answers: dict[tuple[str, str], Answer] = {}
        self.damaged = 0
        self._is_new = not (self.path.is_file() and self.path.stat().st_size)
        if not self._is_new:
            first, *rest = _lines(self.path)
            self.seed = self._checked(first).seed
            found = [_answer(line) for line in rest if line.strip()]
            # A question is asked again only if its earlier line was of no use.
            self.answers = {(own.agent, own.key): own for own in found if own}
            self.damaged = found.count(None)

    def _checked(self, line: bytes) -> Heading:
        ours, advice = self._heading, "Name another file for this run."
        try:
            found = json.loads(line)
            version, agents = found["version"], list(map(str, found.get("agents", ())))
            if found["format"] != FORMAT:
                raise ValueError
            if version == VERSION:
                theirs = Heading(agents, found["game"], found["fingerprint"], int(found["seed"]))
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self.path} is not a journal from ludens. {advice}") from None
        if version != VERSION:
            raise InputError(
                f"{self.path} is a journal of format {quoted(version)}, and this version of ludens "
                f"reads format {VERSION}."
            )
        if set(agents).isdisjoint(ours.agents):
            whose, wanted = (listed([*map(quoted, own)]) for own in (agents, ours.agents))
            raise InputError(f"{self.path} is the journal of {whose}, not of {wanted}. {advice}")
        if theirs.fingerprint != ours.fingerprint:
            other = quoted(theirs.game) + " with other payoffs or rules" * (
                theirs.game == ours.game
            )
            raise InputError(f"{self.path} is the journal of another game, {other}. {advice}")
        return theirs

    def begin(self) -> None:
        """Make sure that the file takes answers, before any is paid for."""
        if self._is_new:
            write_journal(self.path, self._heading, ())
            self._is_new = False
        # This ends a line that a crash left unfinished.
        self._append(b"" if read_bytes(self.path).endswith(b"\n") else b"\n")

    def add(self, answer: Answer) -> None:
        self._append(json.dumps(answer._asdict()).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(line)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None


def _answer(line: bytes) -> Answer | None:
    with suppress(ValueError, TypeError):
        agent, key, move, reply, unreadable = Answer(**json.loads(line))
        if move is not None and not isinstance(move, int):
            move = tuple(map(float, move))
        return Answer(str(agent), str(key), move, reply, [*map(str, unreadable)])
    return None
