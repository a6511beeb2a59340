"""What a player of an unknown game is told, and what it answers."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ludens.equilibria.forbidden import allowed_actions
from ludens.games import NormalForm
from ludens.planners.monitoring import MONITORING

PERFECT, IMPERFECT, STRICTLY_IMPERFECT = MONITORING

Cell = tuple[int, ...]
# One action, or the chance of each.
Move = int | tuple[float, ...]


def as_move(chances: Sequence[float]) -> Move:
    """The action itself where it is certain, which tells the engine that nothing is sampled."""
    return chances.index(1) if 1 in chances else tuple(map(float, chances))


def mixture(move: Move, size: int) -> tuple[float, ...]:
    """The chance of each of so many actions."""
    return tuple(float(a == move) for a in range(size)) if isinstance(move, int) else move


def drawn(chances: Sequence[float], draw: float) -> int:
    """The position that a uniform draw from [0, 1) selects."""
    sums = list(accumulate(chances))
    return bisect(sums, draw * sums[-1])


@dataclass(frozen=True)
class Briefing:
    """All that a policy knows before play.

    Attributes:
        bounds: The least and greatest payoff of each player whose payoffs this one will see.
            Those of forbidden actions may lie outside: a punisher who hoped for them in every
            unseen cell would take for ever to learn better.
    """

    player: int
    shape: tuple[int, ...]
    bounds: Mapping[int, tuple[Fraction, Fraction]]

    @classmethod
    def of(cls, game: NormalForm, player: int, monitoring: str) -> "Briefing":
        visible = range(len(game.shape)) if monitoring == PERFECT else [player]
        return cls(player, game.shape, {other: _bounds(game)[other] for other in visible})


@lru_cache(maxsize=8)
def _bounds(game: NormalForm) -> list[tuple[Fraction, Fraction]]:
    return allowed_actions(game).bounds


class Observation(NamedTuple):
    """One round as a player sees it. What the monitoring hides is empty."""

    action: int
    payoff: Fraction
    actions: Cell = ()
    payoffs: tuple[Fraction, ...] = ()

    @classmethod
    def of(cls, game: NormalForm, cell: Cell, player: int, monitoring: str) -> "Observation":
        payoffs = tuple(table[cell] for table in game.payoffs)
        return cls(
            cell[player],
            payoffs[player],
            () if monitoring == STRICTLY_IMPERFECT else cell,
            payoffs if monitoring == PERFECT else (),
        )


class Agent:
    """One player in one run. Each round it acts, observes, pays and is paid, in that order.

    Attributes:
        monitoring: How much it needs to see.
        pays: Whether it deals in side payments. If nobody does, those steps are skipped.
        has_dice: Whether it uses chance other than through the mixtures that it returns.
        phase: What it is doing, for reports.
    """

    monitoring = PERFECT
    pays = False
    has_dice = False
    phase = ""

    def act(self) -> Move:
        """This round's move. Asking again gives the same answer."""
        raise NotImplementedError

    def observe(self, seen: Observation) -> None:
        """Take in the round."""

    def pay(self) -> float:
        """What it hands to the other player."""
        return 0.0

    def receive(self, amount: float) -> None:
        """Take what the other player handed over."""
