"""Every payoff of a pure subgame-perfect equilibrium of finitely many rounds.

This is the recursion of Benoît and Krishna (1985). The last round plays a Nash equilibrium. Before
it, a cell can be followed by any equilibrium of the remaining rounds, as long as each player would
lose more by being moved to their worst such equilibrium than deviating gains them now.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.repeated.plans import Phase, Plan, surely
from ludens.equilibria.repeated.stage import Stage
from ludens.games.labels import amount_label
from ludens.games.numbers import Integers
from ludens.games.profiles import Position
from ludens.numerics.polytopes import Point
from ludens.results import Solution
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.supergames import MAX_PLANS, MAX_TOTALS, MAX_TOTALS_TRIED

_ADVICE = "Try fewer rounds, or --repeat inf. A discount makes far more totals differ."


@dataclass(frozen=True, kw_only=True)
class FiniteRepetition:
    """The equilibria of a table that is played a known number of times.

    Attributes:
        payoff_set: The total payoffs of all pure subgame-perfect equilibria, in ascending order.
        stage_equilibria: The pure Nash equilibria of one round.
        chosen: The payoffs that were asked for, which the first of the equilibria then has.
        hides_plans: Whether the table's actions are plans, which real play shows only in part.
    """

    rounds: int
    discount: Fraction
    payoff_set: Sequence[Point]
    stage_equilibria: Sequence[Position]
    chosen: Point | None = None
    hides_plans: bool = False


@dataclass(frozen=True)
class _Ending:
    """The equilibria of the last few rounds.

    There is one for each total, and then for each player Nash reversion, which repeats the stage
    equilibrium that pays them least. It is the simplest threat.

    Attributes:
        totals: ``[equilibrium, player]``, times `unit` and the game's denominator.
        cells: What each plays first.
        rests: Which equilibrium of the next shorter ending follows.
        worst: For each player, the equilibrium that pays them least.
    """

    totals: Integers
    unit: int
    cells: NDArray[np.intp]
    rests: NDArray[np.intp]
    worst: list[int]

    @property
    def distinct(self) -> Integers:
        return self.totals[: -len(self.worst)]


def finitely_repeated(
    stage: Stage, rounds: int, discount: Fraction, chosen: Point | None
) -> Solution[FiniteRepetition]:
    """All the totals, and a checked plan for each: first for the chosen one, or the greatest."""
    totals: list[Point] = []
    equilibria = []
    if stage.equilibria:
        endings = list(_endings(stage, rounds, discount))
        totals = _exactly(stage, endings[-1], endings[-1].distinct)
        starts = _by_merit(endings[-1].distinct)[:MAX_PLANS]
        if chosen is not None:
            starts = list(dict.fromkeys([_place(chosen, totals), *starts]))[:MAX_PLANS]
        plan = Plan(stage.game, discount, False, list(_phases(stage, discount, endings, starts)))
        if plan.regret:
            raise AssertionError("A plan failed its check by one-shot deviations.")
        equilibria = [plan.equilibrium(surely(phase)) for phase in range(len(starts))]
    complete = len(equilibria) == len(totals)
    return Solution(
        game=stage.game,
        concept="subgame-perfect",
        equilibria=tuple(equilibria),
        complete=complete,
        method="benoit-krishna",
        gap="" if complete else f"Every payoff is listed, but only {MAX_PLANS} have a plan.",
        details=FiniteRepetition(
            rounds=rounds,
            discount=discount,
            payoff_set=totals,
            stage_equilibria=list(map(stage.position, stage.equilibria)),
            chosen=chosen,
        ),
    )


def _endings(stage: Stage, rounds: int, discount: Fraction) -> Iterator[_Ending]:
    """The equilibria of the last round, of the last two, and so on."""
    top, bottom = discount.as_integer_ratio()
    cells, largest = _distinct_cells(stage), int(np.abs(stage.earned).max()) + 1
    reverting, count = stage.worst_equilibria, len(stage.players)
    totals, kept = np.zeros((count, count), np.int64), 0
    for left in range(rounds):
        current_budget().report(f"Working back from the last round: {left:,} of {rounds:,}")
        unit = bottom**left
        bits = (4 * largest * (left + 1) * unit * bottom).bit_length()
        kind, cost = (np.int64, 1) if bits < 63 else (object, 10 + bits // 200)
        MAX_TOTALS_TRIED.require(len(cells) * totals.size * cost, _ADVICE)
        earned, gains = (table[cells].astype(kind) * unit for table in (stage.earned, stage.gains))
        later = totals.astype(kind) * top
        at_stake = later - later.min(axis=0)
        deterred = [gains[:, None, p] <= at_stake[None, :, p] for p in stage.players]
        firsts, rests = np.nonzero(np.logical_and.reduce(deterred))
        current_budget().check()
        distinct = _first_of_each(earned[firsts] + later[rests])
        firsts = np.append(cells[firsts[distinct]], reverting)
        rests = np.append(rests[distinct], np.arange(len(later) - count, len(later)))
        totals = stage.earned[firsts].astype(kind) * unit + later[rests]
        MAX_TOTALS.require(kept := kept + len(totals) * cost, _ADVICE)
        worst = [_mildest_to_others(totals, player) for player in stage.players]
        yield _Ending(totals, unit, firsts, rests, worst)


def _distinct_cells(stage: Stage) -> NDArray[np.intp]:
    """One of the cells that pay and tempt alike. Those that make for simple plans come first."""
    cells = _first_of_each(np.hstack([stage.earned, stage.gains])).tolist()
    needs_threats, sums = stage.gains.max(axis=1) > 0, stage.earned.astype(object).sum(axis=1)
    return np.array(sorted(cells, key=lambda cell: (needs_threats[cell], -sums[cell], cell)))


def _first_of_each(rows: Integers) -> NDArray[np.intp]:
    """Where each distinct row first occurs, in ascending order of the rows."""
    shifted = rows - rows.min(axis=0)
    sizes = [own + 1 for own in shifted.max(axis=0).tolist()]
    keys: Any = np.zeros(len(rows), np.int64 if math.prod(sizes) < 2**63 else object)
    for column, size in zip(shifted.T, sizes, strict=True):
        keys = keys * size + column.astype(keys.dtype)
    return np.unique(keys, return_index=True)[1]


def _mildest_to_others(totals: Integers, player: int) -> int:
    """Of the totals that are worst for the player, the one with the greatest sum."""
    worst = np.flatnonzero(totals[:, player] == totals[:, player].min())
    return int(worst[totals[worst].astype(object).sum(axis=1).argmax()])


def _by_merit(totals: Integers) -> list[int]:
    """The greatest sums first, and among them the most equal."""
    merits = [(-sum(own), -min(own)) for own in totals.tolist()]
    return sorted(range(len(merits)), key=merits.__getitem__)


def _exactly(stage: Stage, ending: _Ending, totals: Integers) -> list[Point]:
    rows, denominator = totals.tolist(), ending.unit * stage.game.denominator
    fractions = {own: Fraction(own, denominator) for own in set(totals.ravel().tolist())}
    return [tuple(map(fractions.__getitem__, row)) for row in rows]


def _place(chosen: Point, totals: list[Point]) -> int:
    if chosen in totals:
        return totals.index(chosen)
    nearest = min(totals, key=lambda own: sum(abs(x - y) for x, y in zip(own, chosen, strict=True)))
    asked = ",".join(number_text(own, decimal=True) for own in chosen)
    raise InputError(
        f"No pure subgame-perfect equilibrium has the total payoffs {asked}. The nearest are "
        f"{','.join(map(amount_label, nearest))}."
    )


def _phases(
    stage: Stage, discount: Fraction, endings: list[_Ending], starts: list[int]
) -> Iterator[Phase]:
    """The phases of these equilibria of the whole game, round by round, the starts first."""
    wanted, count = starts, 0
    for left in reversed(range(len(endings))):
        current_budget().check()
        ending, count = endings[left], count + len(wanted)
        following: dict[int, int] = {}
        for own, total in zip(wanted, _exactly(stage, ending, ending.totals[wanted]), strict=True):
            cell, rest = ending.cells[own], int(ending.rests[own])
            if not left:
                yield Phase(stage.position(cell), total, (), (None,) * len(total))
                continue
            threats = _threats(stage.gains[cell].tolist(), discount, endings[left - 1], rest)
            then = following.setdefault(rest, count + len(following))
            numbers = tuple(
                None if threat is None else following.setdefault(threat, count + len(following))
                for threat in threats
            )
            yield Phase(stage.position(cell), total, surely(then), numbers)
        wanted = list(following)


def _threats(
    gains: list[int], discount: Fraction, ending: _Ending, rest: int
) -> Iterator[int | None]:
    """For each player who is tempted, Nash reversion if that deters, and otherwise the worst."""
    for player, gain in enumerate(gains):
        reversion = len(ending.distinct) + player
        loss = int(ending.totals[rest, player] - ending.totals[reversion, player])
        if not gain:
            yield None
        elif discount * loss >= gain * ending.unit:
            yield reversion
        else:
            yield ending.worst[player]
