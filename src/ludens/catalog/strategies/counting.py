"""Strategies that count rounds or defections. Most have a machine only for a short enough match.

Each class's `unfolds` gives the longest match of known length for which it becomes a machine. In a
longer one it is played round by round.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ludens.catalog.entries import Parameter, whole
from ludens.catalog.strategies.entries import Published
from ludens.strategies import Machine, Seat
from ludens.strategies.strategy import Elementwise


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    """A conditional expression for whole numbers, or for arrays of them."""
    return otherwise + condition * (then - otherwise)


class Counting(Elementwise):
    """A strategy for C and D whose memory starts as `first`, and is as small as it can be.

    A comparison times a number stands in for a condition, since arrays cannot branch.
    """

    first: Any = 0

    def cooperation(self, memory: Any, seat: Seat) -> float:
        """The chance of C."""
        raise NotImplementedError

    def unfolds(self, rounds: int | None) -> bool:
        """Whether its memories in a match of this length are few enough to list."""
        return True

    def start(self, seat: Seat) -> Any:
        seat.require_two_actions()
        return self.first

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        cooperation = 1.0 * self.cooperation(memory, seat)
        return cooperation, 1 - cooperation

    def machine(self, seat: Seat) -> Machine | None:
        return super().machine(seat) if seat.shape != (2, 2) or self.unfolds(seat.rounds) else None


@dataclass
class Escalating(Counting):
    """Remembers the offences so far, and the rounds until it next heeds the opponent's move.

    Attributes:
        calm: The cooperations that follow a punishment. It heeds the reply to the last.
        counts_all: Whether defections that it does not heed are offences too.
    """

    calm: int
    counts_all: bool
    first = (0, 0)

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= (300 if self.counts_all else 20_000)

    def cooperation(self, memory: tuple[int, int], seat: Seat) -> float:
        return memory[1] < self.calm

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        offences, wait = memory
        provoked = (wait == 0) * other
        counted = other if self.counts_all else provoked
        return offences + counted, wait - (wait > 0) + provoked * (offences + self.calm)


@dataclass
class Majority(Counting):
    """Remembers by how many the opponent's cooperations outnumber its defections."""

    least_lead: int

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 10_000

    def cooperation(self, memory: int, seat: Seat) -> float:
        return memory >= self.least_lead

    def update(self, memory: int, own: int, other: int, seat: Seat) -> int:
        return memory + 1 - 2 * other


@dataclass
class Backstabber(Counting):
    """Remembers the rounds played, if the match has a known end, and the defections suffered."""

    tolerance: int
    last: int
    first = (0, 0)

    def unfolds(self, rounds: int | None) -> bool:
        return (self.tolerance + 1) * (rounds or 1) <= 50_000

    def cooperation(self, memory: tuple[int, int], seat: Seat) -> float:
        played, suffered = memory
        return (suffered <= self.tolerance) & (not seat.rounds or played < seat.rounds - self.last)

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> tuple[int, int]:
        played, suffered = memory
        goes_on = self.cooperation(memory, seat) * (suffered + other <= self.tolerance)
        kept = where(goes_on, suffered + other, self.tolerance + 1)
        return goes_on * (played + bool(seat.rounds)), kept


ENTRIES = [
    Published(
        "gradual",
        "Answers a defection with as many as it has suffered in all, then cooperates twice.",
        partial(Escalating, calm=2, counts_all=True),
        source="Beaufils, Delahaye and Mathieu (1996), as in Mathieu and Delahaye (2017)",
    ),
    Published(
        "gradual-by-one",
        "Gradual whose punishments grow by one, ignoring defections while it punishes or calms.",
        partial(Escalating, calm=2, counts_all=False),
        source="Beaufils, Delahaye and Mathieu (1996)",
        aliases=["original-gradual"],
    ),
    Published(
        "soft-majority",
        "Cooperates unless the opponent has defected more often than not.",
        partial(Majority, 0),
        source="Mathieu and Delahaye (2017)",
        aliases=["go-by-majority", "soft-majo"],
    ),
    Published(
        "hard-majority",
        "Defects unless the opponent has cooperated more often than not.",
        partial(Majority, 1),
        source="Mathieu and Delahaye (2017)",
        aliases=["hard-majo"],
    ),
    Published(
        "backstabber",
        "Forgives three defections but no more, and defects in the last two rounds.",
        Backstabber,
        [
            Parameter("tolerance", "3", "the defections that it forgives", whole(0, 10**9)),
            Parameter("last", "2", "the final rounds in which it defects", whole(0, 10**9)),
        ],
        source="Campbell, in the Axelrod library (Knight and others, 2016)",
        notes="If the length of the match is unknown, it has no last rounds.",
    ),
]
