"""The least discount factor at which an outcome of an endless game is subgame perfect.

With a public coin, whatever patient players can do, more patient ones can do too (Abreu, Pearce and
Stacchetti, 1990). So bisection finds the least, where the minmax values do not give it at once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from ludens.equilibria.repeated.discounted import PayoffSet, outer_corners, payoff_set
from ludens.equilibria.repeated.plans import Phase, Plan, RepeatedEquilibrium, surely
from ludens.equilibria.repeated.stage import Stage
from ludens.games.profiles import Position
from ludens.numerics.polytopes import Point, hull_contains, lottery, mean, polygon
from ludens.runtime.budget import current_budget

_RUNGS = (Fraction(1, 2), Fraction(9, 10), Fraction(99, 100), Fraction(999, 1000))
_WIDTH = Fraction(1, 10**9)
_PRINTED = Fraction(1, 10**6)
_LONGEST_DENOMINATOR = 3_000
# How far outside a polygon that is not exact a point may be, as a share of the payoffs' range.
_ROUNDING = Fraction(1, 10**11)


@dataclass(frozen=True)
class Outcome:
    """Average payoffs, and the cell if they are to come from playing one in every round."""

    payoffs: Point
    cell: Position | None = None


@dataclass(frozen=True)
class LeastDiscount:
    """How patient the players must be for an outcome.

    Attributes:
        low: No smaller discount factor will do. It is 1 if none will.
        high: This one and any greater will do, or None if none was found.
        equilibrium: One that has the outcome, at the discount factor `high`.
        proved: Whether `low` rests on exact reasoning, and not on a search in floating point.
    """

    outcome: Outcome
    low: Fraction
    high: Fraction | None = None
    equilibrium: RepeatedEquilibrium | None = None
    proved: bool = True

    @property
    def value(self) -> Fraction | float | None:
        """The least discount factor: a fraction, a float to six places, or None if unknown."""
        if self.high is None or self.high - self.low > 3 * _PRINTED:
            return None
        return self.high if self.high - self.low <= 10 * _WIDTH else float(self.high)


def least_discount(stage: Stage, outcome: Outcome) -> LeastDiscount:
    """For two players the least discount factor, and for more, bounds on it."""
    if not is_rational_and_feasible(stage, outcome.payoffs):
        return LeastDiscount(outcome, Fraction(1))
    if outcome.cell is not None:
        return _for_cell(stage, outcome, stage.number(outcome.cell))
    if hull_contains(list(map(stage.payoffs, stage.equilibria)), outcome.payoffs):
        return LeastDiscount(outcome, Fraction(0), Fraction(0))
    if len(stage.players) != 2:
        return LeastDiscount(outcome, Fraction(0))
    return _by_bisection(stage, outcome, Fraction(0))


def is_rational_and_feasible(stage: Stage, payoffs: Point) -> bool:
    is_rational = all(own >= least for own, least in zip(payoffs, stage.minmax, strict=True))
    return is_rational and hull_contains(stage.points, payoffs)


def deterring_discount(stage: Stage, cell: int, threats: Point) -> Fraction:
    """The least δ with ``payoff >= (1 - δ) best reply + δ threat`` for everyone, or 1 for none."""
    sides = zip(stage.payoffs(cell), stage.exactly(stage.best[cell]), threats, strict=True)
    needs = [(best - own) / (best - min(threat, own)) for own, best, threat in sides if best > own]
    return max(needs, default=Fraction(0))


def _for_cell(stage: Stage, outcome: Outcome, cell: int) -> LeastDiscount:
    low = deterring_discount(stage, cell, stage.minmax)
    if low == 1:
        return LeastDiscount(outcome, low)
    answer = LeastDiscount(outcome, low)
    if worst := stage.worst_equilibria:
        threats = tuple(stage.payoffs(own)[p] for p, own in enumerate(worst))
        if (high := deterring_discount(stage, cell, threats)) < 1:
            reversion = _kept_up(stage, cell, _repeated(stage, worst, high))
            answer = LeastDiscount(outcome, low, high, reversion)
    if answer.high == low or len(stage.players) != 2:
        return answer
    if low <= _RUNGS[-1] and (found := equilibrium_with(stage, outcome, payoff_set(stage, low))):
        return LeastDiscount(outcome, low, low, found)
    searched = _by_bisection(stage, outcome, low)
    if answer.high is not None and (searched.high is None or answer.high <= searched.high):
        return replace(answer, low=min(searched.low, answer.high), proved=False)
    return searched


def _repeated(stage: Stage, cells: Sequence[int], discount: Fraction) -> Plan:
    """A plan with a phase for each of these Nash equilibria, which repeats it whatever happens."""
    ignored = (None,) * len(stage.players)
    phases = [
        Phase(stage.position(cell), stage.payoffs(cell), surely(k), ignored)
        for k, cell in enumerate(cells)
    ]
    return Plan(stage.game, discount, True, phases)


def equilibrium_with(
    stage: Stage, outcome: Outcome, found: PayoffSet
) -> RepeatedEquilibrium | None:
    """A checked equilibrium that has the outcome, if there is one at this set's discount factor."""
    slack = 0 if found.exact else _ROUNDING
    if not found.plan or not _allows(stage, outcome, found.corners, found.plan.discount, slack):
        return None
    if outcome.cell is None:
        return found.plan.equilibrium(lottery(found.corners, outcome.payoffs))
    return _kept_up(stage, stage.number(outcome.cell), found.plan)


def _kept_up(stage: Stage, cell: int, plan: Plan) -> RepeatedEquilibrium:
    """Play the cell until somebody deviates, and then that player's worst phase of the plan."""
    for number, phase in enumerate(plan.phases):
        if (phase.cell, phase.then) == (stage.position(cell), surely(number)):
            return plan.equilibrium(surely(number))
    count = len(plan.phases)
    threats = tuple(
        min(range(count), key=lambda k: plan.values[k][p]) if stage.gains[cell, p] else None
        for p in stage.players
    )
    phase = Phase(stage.position(cell), stage.payoffs(cell), surely(count), threats)
    return replace(plan, phases=[*plan.phases, phase]).equilibrium(surely(count))


def _allows(
    stage: Stage,
    outcome: Outcome,
    corners: Sequence[Point],
    discount: Fraction,
    slack: Fraction | int,
) -> bool:
    if not corners:
        return False
    margins = [slack * Fraction(span, stage.game.denominator) for span in stage.spans]
    if outcome.cell is not None:
        threats = tuple(min(own[p] for own in corners) - margins[p] for p in stage.players)
        is_rational = all(own >= least for own, least in zip(outcome.payoffs, threats, strict=True))
        return (
            is_rational
            and deterring_discount(stage, stage.number(outcome.cell), threats) <= discount
        )
    across, up = margins
    widened = polygon(
        (x + i * across, y + j * up) for x, y in corners for i in (-1, 1) for j in (-1, 1)
    )
    return mean(widened, lottery(widened, outcome.payoffs)) == outcome.payoffs


def _by_bisection(stage: Stage, outcome: Outcome, low: Fraction) -> LeastDiscount:
    def suffices(discount: Fraction) -> bool:
        return _allows(stage, outcome, outer_corners(stage, discount), discount, _ROUNDING)

    current_budget().report("Searching for the least discount factor")
    enough = high = next((rung for rung in _RUNGS if rung > low and suffices(rung)), None)
    if enough is None or high is None:
        return LeastDiscount(outcome, max(low, _RUNGS[-1]), proved=False)
    while high - low > _WIDTH:
        middle = (low + high) / 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    tidy = high.limit_denominator(_LONGEST_DENOMINATOR)
    rounded = [_PRINTED * (math.ceil(high / _PRINTED) + more) for more in (0, 1, 100)]
    is_tidy = tidy > 0 and abs(tidy - high) <= 5 * _WIDTH
    for discount in [tidy] * is_tidy + rounded + [enough]:
        if found := equilibrium_with(stage, outcome, payoff_set(stage, discount)):
            least = low if discount == tidy else min(low, discount - _PRINTED)
            return LeastDiscount(outcome, min(least, discount), discount, found, proved=False)
    return LeastDiscount(outcome, low, proved=False)
