"""Entries to Axelrod's two tournaments of 1980 that need more than a few states."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ludens.catalog.entries import Parameter, whole
from ludens.catalog.strategies.counting import Counting, Escalating
from ludens.catalog.strategies.entries import Published, outcomes, smallest
from ludens.runtime.limits.repeated import MAX_COUNTED_ROUNDS
from ludens.strategies import Machine, Seat, state_machine
from ludens.strategies.seat import C, D

_NYDEGGER_DEFECTS = {1, 6, 7, 17, 22, 23, 26, 29, 30, 31, 33, 38, 39, 45, 49, 54, 55, 58, 61}
_POINTS = {"CC": 0, "DC": 1, "CD": 2, "DD": 3}


def _nydegger() -> Machine:
    """A state is the points of up to three rounds, oldest first."""
    states = {}
    for length in range(4):
        for points in product(range(4), repeat=length):
            if length == 3:
                defects = 16 * points[0] + 4 * points[1] + points[2] in _NYDEGGER_DEFECTS
            else:
                defects = points == (2, 1) or (length > 0 and points[-1] >= 2)
            following = {moves: (*points, value)[-3:] for moves, value in _POINTS.items()}
            states[points] = "CD"[defects], following
    return smallest(states)


def _davis(grace: int) -> Machine:
    states: dict[str, Any] = {}
    for number in range(1, grace + 1):
        calm, hurt = (f"{mood} {number + 1}" for mood in ("calm", "hurt"))
        if number == grace:
            calm, hurt = "trusting", "punishing"
        states[f"calm {number}"] = "C", {"C": calm, "D": hurt}
        if number > 1:
            states[f"hurt {number}"] = "C", hurt
    states["trusting"] = "C", {"C": "trusting", "D": "punishing"}
    return state_machine(states | {"punishing": ("D", "punishing")})


class Feld(Counting):
    """Remembers the rounds played, up to 199, and the opponent's last move."""

    first = (0, C)

    def cooperation(self, memory: tuple[int, int], seat: Seat) -> float:
        return 0 if memory[1] == D else 1 - memory[0] / 398

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        return min(memory[0] + 1, 199), other


class Tullock(Counting):
    """Remembers the rounds played, up to 11, and the opponent's last ten moves as bits."""

    first = (0, 0)

    def cooperation(self, memory: tuple[int, int], seat: Seat) -> float:
        return 1 if memory[0] < 11 else max(9 - memory[1].bit_count(), 0) / 10

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        played, window = memory
        return min(played + 1, 11), (2 * window + other) % 1024 if played else 0


class Champion(Counting):
    """Remembers the rounds played, the opponent's cooperations, and its last move."""

    first = (0, 0, C)

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 200

    def cooperation(self, memory: Sequence[int], seat: Seat) -> float:
        played, cooperations, last = memory
        if played < 10 or last == C or (played >= 25 and 5 * cooperations >= 3 * played):
            return 1
        return 0 if played < 25 else cooperations / played

    def update(self, memory: Sequence[int], own: int, other: int, seat: Seat) -> Sequence[int]:
        return memory[0] + 1, memory[1] + (other == C), other


class Eatherley(Champion):
    """Remembers what `Champion` does."""

    def cooperation(self, memory: Sequence[int], seat: Seat) -> float:
        played, cooperations, last = memory
        return 1 if last == C else cooperations / played


class _Account(NamedTuple):
    """What has happened since the match began, or began afresh."""

    played: int = 0
    defections: int = 0
    runs: int = 0
    # The rounds in which it alone defected, less those in which the opponent alone did.
    lead: int = 0
    last: int = C
    extra: int = 0


class TidemanChieruzzi(Counting):
    """Remembers the rounds played, the round of the last fresh start, and its account since."""

    first = (0, 0, _Account())

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 18

    def cooperation(self, memory: tuple[int, int, _Account], seat: Seat) -> float:
        played, _, account = memory
        ending = seat.rounds is not None and played >= seat.rounds - 2
        return not (ending or account.last == D or account.extra)

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> tuple[int, int, _Account]:
        played, (_, fresh, old) = memory[0] + 1, memory
        if fresh and played <= fresh + 2:
            return played, fresh, old
        begun, ended = (old.last, other) == (C, D), (old.last, other) == (D, C)
        paid = old.last == C and old.extra > 0
        new = _Account(
            old.played + 1,
            old.defections + other,
            old.runs + begun,
            old.lead + own - other,
            other,
            old.runs - 1 if ended else old.extra - paid,
        )
        if (
            new.lead >= 2  # Ten points, at five for each round of exploitation.
            and not begun
            and (not fresh or played - fresh >= 20)
            and (seat.rounds is None or seat.rounds - played >= 10)
            and (2 * new.defections - new.played) ** 2 >= 9 * new.played
        ):
            return played, played, _Account()
        return played, fresh, new


class Downing(Counting):
    """Remembers its last move, and how often each of its moves was answered by C and by D."""

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 20

    def start(self, seat: Seat) -> Any:
        payoffs = outcomes(seat)[0]
        unit = math.lcm(*(payoff.denominator for payoff in payoffs))
        return None, (0, 0, 0, 0), tuple(int(payoff * unit) for payoff in payoffs)

    def cooperation(self, memory: Any, seat: Seat) -> float:
        last, (cc, cd, dc, dd), (r, s, t, p) = memory
        cc, cd = (cc, cd) if cc + cd else (1, 1)
        dc, dd = (dc, dd) if dc + dd else (1, 1)
        # Over a common denominator, so that ties are exact.
        cc, cd, dc, dd = cc * (dc + dd), cd * (dc + dd), dc * (cc + cd), dd * (cc + cd)
        kind, mean = 2 * (cc * r + cd * s), 2 * (dc * t + dd * p)
        if dc * r + dd * s + cc * t + cd * p > max(kind, mean):
            return last == D
        return kind >= mean

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        last, counts, payoffs = memory
        if last is not None:
            counts = tuple(n + (cell == 2 * last + other) for cell, n in enumerate(counts))
        return own, counts, payoffs


ENTRIES = [
    Published(
        "tideman-chieruzzi",
        "Tit for tat that punishes each run of D once more than the last, but grants fresh starts.",
        TidemanChieruzzi,
        source="Tideman and Chieruzzi, in Axelrod (1980a)",
    ),
    Published(
        "nydegger",
        "Opens much like tit for tat, then defects after 19 of the 64 histories of three rounds.",
        _nydegger,
        source="Nydegger, in Axelrod (1980a)",
    ),
    Published(
        "shubik",
        "Answers each departure from mutual cooperation with one more defection than the last.",
        partial(Escalating, calm=1, counts_all=False),
        source="Shubik, in Axelrod (1980a)",
    ),
    Published(
        "davis",
        "Cooperates for ten rounds, then defects for ever once the opponent has defected.",
        _davis,
        [
            Parameter(
                "grace",
                "10",
                "the rounds in which it always cooperates",
                whole(1, MAX_COUNTED_ROUNDS),
            )
        ],
        source="Davis, in Axelrod (1980a)",
    ),
    Published(
        "downing",
        "Estimates how the opponent answers C and D, and plays what pays best in the long run.",
        Downing,
        source="Downing, in Axelrod (1980a)",
    ),
    Published(
        "feld",
        "Tit for tat whose chance of returning a C falls from 1 to 1/2 by round 200.",
        Feld,
        source="Feld, in Axelrod (1980a)",
    ),
    Published(
        "tullock",
        "Cooperates for 11 rounds, then 10% less than the opponent did in the last ten.",
        Tullock,
        source="Tullock, in Axelrod (1980a)",
    ),
    Published(
        "champion",
        "C for 10 rounds, tit for tat for 15, then may answer a D from those under 60% C.",
        Champion,
        source="Champion, in Axelrod (1980b)",
    ),
    Published(
        "eatherley",
        "Answers a D with a chance equal to the share of D among the opponent's moves.",
        Eatherley,
        source="Eatherley, in Axelrod (1980b)",
    ),
]
