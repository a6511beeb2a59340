"""Entries to Axelrod's two tournaments of 1980 that need more than a few states.

Axelrod (1980a) reports the first tournament and (1980b) the second. `tit-for-tat`, `grim`, `joss`,
`grofman`, `random` and `tester` were entries too. Those of Graaskamp and of Stein and Rapoport are
left out, because their descriptions give no threshold for their tests of randomness. So is the
unnamed entry, whose adjustments are not described.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ludens.catalog.entries import Parameter, whole
from ludens.catalog.strategies.counting import Counting, Escalating, where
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
        return (memory[1] == C) * (1 - memory[0] / 398)

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        return memory[0] + (memory[0] < 199), other


class Tullock(Counting):
    """Remembers the rounds played, up to 11, and the opponent's last ten moves as bits."""

    first = (0, 0)

    def cooperation(self, memory: tuple[int, int], seat: Seat) -> float:
        defections = sum(memory[1] >> bit & 1 for bit in range(10))
        return where(memory[0] < 11, 10, (defections < 9) * (9 - defections)) / 10

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        played, window = memory
        return played + (played < 11), (played > 0) * (2 * window + other) % 1024


class Champion(Counting):
    """Remembers the rounds played, the opponent's cooperations, and its last move."""

    first = (0, 0, C)

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 200

    def cooperation(self, memory: Sequence[int], seat: Seat) -> float:
        played, cooperations, last = memory
        kind = (played < 10) | (last == C) | (played >= 25) & (5 * cooperations >= 3 * played)
        return where(kind, 1, (played >= 25) * cooperations) / where(kind, 1, played)

    def update(self, memory: Sequence[int], own: int, other: int, seat: Seat) -> Sequence[int]:
        return memory[0] + 1, memory[1] + (other == C), other


class Eatherley(Champion):
    """Remembers what `Champion` does."""

    def cooperation(self, memory: Sequence[int], seat: Seat) -> float:
        played, cooperations, last = memory
        return where(last == C, 1, cooperations) / where(last == C, 1, played)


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
        before_end = seat.rounds is None or played < seat.rounds - 2
        return (account.last == C) & (account.extra == 0) & before_end

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> tuple[int, int, _Account]:
        played, (_, fresh, old) = memory[0] + 1, memory
        # The account stays empty for two rounds after a fresh start.
        heeds = (fresh == 0) | (played > fresh + 2)
        begun, ended = old.last < other, old.last > other
        paid = (old.last == C) & (old.extra > 0)
        new = _Account(
            old.played + 1,
            old.defections + other,
            old.runs + begun,
            old.lead + own - other,
            other,
            where(ended, old.runs - 1, old.extra - paid),
        )
        afresh = (
            (new.lead >= 2)  # Ten points, at five for each round of exploitation.
            & (old.last >= other)
            & ((fresh == 0) | (played - fresh >= 20))
            & (seat.rounds is None or seat.rounds - played >= 10)
            & ((2 * new.defections - new.played) ** 2 >= 9 * new.played)
        )
        kept = heeds > afresh
        return played, where(afresh, played, fresh), _Account(*[kept * count for count in new])


class Downing(Counting):
    """Remembers its last move, at first -1, and how often each move was answered by C and by D."""

    def unfolds(self, rounds: int | None) -> bool:
        return rounds is not None and rounds <= 20

    def start(self, seat: Seat) -> Any:
        payoffs = outcomes(seat)[0]
        unit = math.lcm(*(payoff.denominator for payoff in payoffs))
        return -1, (0, 0, 0, 0), tuple(int(payoff * unit) for payoff in payoffs)

    def fits(self, seat: Seat, rounds: int) -> bool:
        return 4 * (rounds + 2) ** 2 * max(map(abs, self.start(seat)[2])) < 2**62

    def cooperation(self, memory: Any, seat: Seat) -> float:
        last, (cc, cd, dc, dd), (r, s, t, p) = memory
        no_c, no_d = cc + cd == 0, dc + dd == 0
        cc, cd, dc, dd = cc + no_c, cd + no_c, dc + no_d, dd + no_d
        # Over a common denominator, so that ties are exact.
        cc, cd, dc, dd = cc * (dc + dd), cd * (dc + dd), dc * (cc + cd), dd * (cc + cd)
        kind, mean = 2 * (cc * r + cd * s), 2 * (dc * t + dd * p)
        turns = dc * r + dd * s + cc * t + cd * p
        return where((turns > kind) & (turns > mean), 1 * (last == D), kind >= mean)

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        last, counts, payoffs = memory
        answered = 2 * last + other
        return own, tuple([n + (answered == cell) for cell, n in enumerate(counts)]), payoffs


ENTRIES = [
    Published(
        "tideman-chieruzzi",
        "Tit for tat that punishes each run of D once more than the last, but grants fresh starts.",
        TidemanChieruzzi,
        source="Tideman and Chieruzzi, in Axelrod (1980a)",
        notes="When the opponent's nth run of D ends, n − 1 more defections follow. Ten points "
        "behind means two more rounds exploited than exploiting, as with the payoffs of "
        "1980. Counts run from the last fresh start, and the first fresh start needs no "
        "wait of 20 rounds.",
    ),
    Published(
        "nydegger",
        "Opens much like tit for tat, then defects after 19 of the 64 histories of three rounds.",
        _nydegger,
        source="Nydegger, in Axelrod (1980a)",
        notes="The weights 16, 4 and 1 run from the oldest round to the latest. The Axelrod "
        "library gives 16 to the latest.",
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
        notes="Each estimate is 1/2 until there is a case to count. It picks the best of always "
        "C, always D and taking turns, in that order if they tie.",
    ),
    Published(
        "feld",
        "Tit for tat whose chance of returning a C falls from 1 to 1/2 by round 200.",
        Feld,
        source="Feld, in Axelrod (1980a)",
        notes="The chance falls in equal steps, and then stays at 1/2.",
    ),
    Published(
        "tullock",
        "Cooperates for 11 rounds, then 10% less than the opponent did in the last ten.",
        Tullock,
        source="Tullock, in Axelrod (1980a)",
        notes="10% less is read as ten percentage points less.",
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
