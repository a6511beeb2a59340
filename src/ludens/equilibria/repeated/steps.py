"""The worked solution of a repeated game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from ludens.equilibria.repeated.endless import Endless
from ludens.equilibria.repeated.finite import FiniteRepetition
from ludens.equilibria.repeated.patience import LeastDiscount
from ludens.equilibria.repeated.plans import Choice, Plan, RepeatedEquilibrium, best_deviation
from ludens.equilibria.repeated.stage import Stage
from ludens.equilibria.steps.claims import Claim, claim, weighted
from ludens.games import NormalForm
from ludens.games.formulas import Formula, name, number
from ludens.games.profiles import Position, harshest_cell
from ludens.results import Solution, Step

DISCOUNT = name("δ")
_MAX_ROUNDS = 8


@dataclass(frozen=True)
class LastRound(Step):
    """Nothing follows the last round, so it plays one of these Nash equilibria."""

    game: NormalForm
    cells: Sequence[Position]


@dataclass(frozen=True)
class Incentives(Step):
    """Why nobody deviates in a phase of a plan.

    Attributes:
        label: The number of the round, or in an endless plan of the phase.
        lines: For each player who is tempted, conforming against deviating.
        skipped: How many rounds between this one and the previous step's are left out.
    """

    plan: Plan
    phase: int
    label: int
    lines: Sequence[tuple[Choice, Claim]]
    skipped: int = 0


@dataclass(frozen=True)
class MinmaxValues(Step):
    """For each player, the least of the best replies' payoffs, and a cell that has it."""

    game: NormalForm
    lines: Sequence[tuple[Position, Claim]]


@dataclass(frozen=True)
class Patience(Step):
    """How patient each tempted player must be to keep to a cell.

    Attributes:
        lines: For each, the inequality in δ, and its solution unless that is 1 or more.
        is_minmax: Whether the threats are the minmax values, and not the worst equilibria.
    """

    game: NormalForm
    patience: LeastDiscount
    lines: Sequence[tuple[Choice, Claim | None, Claim | None]]
    is_minmax: bool


@dataclass(frozen=True)
class EndlessPlan(Step):
    """A plan that has the outcome at the least discount factor, to be checked phase by phase."""

    found: RepeatedEquilibrium


def with_steps(solution: Solution[Any]) -> Solution[Any]:
    details = solution.details
    if isinstance(details, FiniteRepetition):
        return replace(solution, working=tuple(_finite(solution)))
    return replace(solution, working=tuple(_endless(details)))


def _finite(solution: Solution[FiniteRepetition]) -> Iterator[Step]:
    yield LastRound(solution.game, solution.details.stage_equilibria)
    if not solution.equilibria:
        return
    plan = solution.equilibria[0].plan
    rounds = list(enumerate(plan.path(0), 1))[-2::-1]
    skipped = max(0, len(rounds) - _MAX_ROUNDS)
    for label, phase in rounds[: _MAX_ROUNDS - 1] + rounds[_MAX_ROUNDS - 1 :][-1:]:
        yield Incentives(plan, phase, label, _lines(plan, phase), skipped * (label == 1))


def _lines(plan: Plan, phase: int) -> list[tuple[Choice, Claim]]:
    def worth(now: Fraction, later: Fraction) -> tuple[Formula, Fraction]:
        terms = weighted([(plan.weight, now), (plan.discount, later)])
        return terms, plan.weight * now + plan.discount * later

    lines = []
    for own in plan.choices(plan.phases[phase]):
        if own.now_deviating > own.now:
            kept, keeps = worth(own.now, own.later)
            broken, breaks = worth(own.now_deviating, own.later_deviating)
            lines.append((own, claim(kept, "==", keeps, ">=", breaks, "==", broken)))
    return lines


def _endless(details: Endless) -> Iterator[Step]:
    stage, patience = details.stage, details.patience
    yield MinmaxValues(stage.game, [_minmax_line(stage, player) for player in stage.players])
    if patience is None:
        return
    found = patience.equilibrium
    if (cell := patience.outcome.cell) is not None:
        yield _patience(stage, patience, stage.number(cell), stage.minmax)
        if found and found.plan.discount > 0 and not found.regret:
            threats = tuple(map(min, zip(*found.plan.values, strict=True)))
            if threats != stage.minmax:
                yield _patience(stage, patience, stage.number(cell), threats)
    if found and patience.high:
        yield EndlessPlan(found)
        if not found.regret:
            yield from _phases(found)


def _phases(found: RepeatedEquilibrium) -> Iterator[Step]:
    for label, phase in enumerate(found.plan.reached(found.start), 1):
        if lines := _lines(found.plan, phase):
            yield Incentives(found.plan, phase, label, lines)


def _minmax_line(stage: Stage, player: int) -> tuple[Position, Claim]:
    table = stage.game.numerators[player]
    replies = stage.exactly(table.max(axis=player).ravel())
    shown = replies if len(replies) <= 12 else sorted(set(replies))[:12]
    least = Formula("min", tuple(map(number, shown))) if shown[1:] else shown[0]
    return harshest_cell(table, player), claim(least, "==", stage.minmax[player])


def _patience(
    stage: Stage, patience: LeastDiscount, cell: int, threats: Sequence[Fraction]
) -> Patience:
    lines: list[tuple[Choice, Claim | None, Claim | None]] = []
    position = stage.position(cell)
    for player, now in enumerate(stage.payoffs(cell)):
        action, best = best_deviation(stage.game, position, player)
        if best == now:
            continue
        choice = Choice(player, now, now, action, best, threats[player])
        if now <= threats[player]:
            lines.append((choice, None, None))
            continue
        least = (best - now) / (best - threats[player])
        at = {"δ": number(least)}
        deviating = weighted([(1 - DISCOUNT, best), (DISCOUNT, threats[player])])
        claim(now, "==", deviating, at=at)  # The bound is where the two sides meet.
        lines.append(
            (choice, claim(now, ">=", deviating, at=at), claim(DISCOUNT, ">=", least, at=at))
        )
    return Patience(stage.game, patience, lines, tuple(threats) == stage.minmax)
