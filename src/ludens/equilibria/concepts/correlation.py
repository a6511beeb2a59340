"""Correlated equilibria (Aumann 1974) and coarse ones (Moulin and Vial 1978).

A mediator draws a cell and tells each player only their own action. In a correlated equilibrium
nobody gains by disobeying after hearing it; in a coarse one, by opting out before hearing it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.elimination import surviving_actions
from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.highs import Estimate, estimate
from ludens.equilibria.linear.matrix_games import own_rows, whole_payoffs
from ludens.equilibria.linear.simplex import Basis, Sparse
from ludens.equilibria.linear.solver import is_small, scaled, scaled_rows
from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, Equilibrium
from ludens.equilibria.reduction import undominated
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, Number, narrowed, whole_numbers, widened
from ludens.games.profiles import Position, centred
from ludens.games.stakes import choice_stakes, stakes
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import (
    MAX_EXACT_LOTTERY_BITS,
    MAX_EXACT_LOTTERY_CELLS,
    MAX_MEDIATED_CELLS,
    MAX_PROGRAM_ENTRIES,
)

Lottery = Mapping[Position, Number]

# From so many cells, a program that needs many pivots is quicker by the interior-point method.
_MANY_CELLS = 400
_FEW_BITS = 10
# Of the range of payoffs, the least regret that floats can vouch for.
_ROUNDING = 1e-14


@dataclass(frozen=True, kw_only=True)
class Correlated(Equilibrium):
    """A lottery over cells. `strategies` are its marginals; payoffs and regret are the lottery's.

    Attributes:
        distribution: The probability of each cell that has any. In JSON it is shaped like the
            payoff table.
    """

    distribution: Lottery

    @property
    def welfare(self) -> Number:
        """The players' total payoff."""
        return sum(self.payoffs)


@dataclass(frozen=True, kw_only=True)
class CorrelatedEquilibria:
    """The correlated equilibria with the greatest and the least total payoff.

    A lottery whose fractions would be very long is given in floats, but only if its regret is
    within the tolerance and its total payoff is proved to be as close to the extreme. So a
    tolerance such as 1e-20 asks for fractions at any cost.

    Attributes:
        coarse: Whether players may only opt out before they hear the mediator's advice.
        best: The one with the greatest total. It is found first, and usually far more quickly.
        worst: The one with the least total, or None if the work was stopped.
    """

    coarse: bool
    best: Correlated
    worst: Correlated | None


def correlated_equilibrium(
    game: NormalForm, *, coarse: bool = False, tolerance: float | None = None
) -> Solution[CorrelatedEquilibria]:
    """The correlated equilibria with the greatest and the least total payoff.

    A lottery is exact unless its fractions would be very long and floats meet the tolerance.

    Args:
        coarse: Let players opt out only before they hear the recommendation.
        tolerance: For a lottery in floats, the most that a player may gain by disobeying, and that
            its total may differ from the extreme. By default it is 1e-6 of the stakes.

    Example:
        >>> chicken = NormalForm([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
        >>> correlated_equilibrium(chicken).best.payoffs
        (Fraction(21, 4), Fraction(21, 4))
    """
    MAX_MEDIATED_CELLS.require(prod(game.shape))
    # A dominated action is never recommended, nor the most tempting one. Coarse equilibria differ.
    kept: Any = [range(size) for size in game.shape]
    if not coarse:
        # In a small table, a program for each action would cost more than it spares.
        is_large = prod(game.shape) > _MANY_CELLS
        kept = surviving_actions(game) if is_large else undominated(game).kept
    current_budget().check()
    shape = [len(own) for own in kept]
    MAX_PROGRAM_ENTRIES.require(sum(size - 1 for size in shape) * prod(shape))
    current_budget().report("Finding the best correlated equilibrium")
    mediator = _Mediator(game, kept, coarse, tolerance)
    best, worst, stopped = mediator.extreme(1), None, None
    try:
        current_budget().report("Found the best correlated equilibrium; finding the worst")
        worst = mediator.extreme(-1) if mediator.spread else best
    except Stopped as stop:
        stopped = str(stop)
    return Solution(
        game=game,
        concept="coarse-correlated" if coarse else "correlated",
        equilibria=(best, worst) if worst and worst.welfare < best.welfare else (best,),
        details=CorrelatedEquilibria(coarse=coarse, best=best, worst=worst),
        stopped=stopped,
    )


class _Mediator:
    """The linear program over lotteries on the cells of the `kept` actions."""

    def __init__(self, game: NormalForm, kept: Any, coarse: bool, tolerance: float | None) -> None:
        self._game, self._coarse, self._tolerance = game, coarse, tolerance
        index = np.ix_(range(len(kept)), *kept)
        payoffs = whole_payoffs(game)[index]
        self._cells = np.arange(prod(game.shape)).reshape(game.shape)[np.ix_(*kept)].ravel()
        self._bits = int(payoffs.max()).bit_length() or 1
        self._welfare = widened(game.numerators[index], 2 * len(kept)).sum(axis=0).ravel()
        self._program = Program.over_mixtures(_temptations(payoffs, coarse), self._welfare)
        self.spread = int(self._welfare.max()) - int(self._welfare.min())

    @cached_property
    def _floats(self) -> tuple[Any, Floats]:
        return scaled_rows(self._program)

    def extreme(self, sign: int) -> Correlated:
        """The equilibrium with the greatest total payoff times `sign`."""
        welfare = sign * self._welfare.astype(object)
        objective, start = narrowed(welfare - welfare.min() + (self.spread or 1)), None
        height, width = self._program.shape
        if not is_small(height, width):
            pivots = (height + width) // 3 if height >= width >= _MANY_CELLS else None
            found = estimate(*self._floats, scaled(objective), pivots)
            start = found.basis if found else Basis([], [])
            most = MAX_EXACT_LOTTERY_BITS // self._bits
            is_costly = len(start.rows) > (
                MAX_EXACT_LOTTERY_CELLS if self._bits <= _FEW_BITS else most
            )
            if found and is_costly and (rounded := self._rounded(found, scaled(objective))):
                return rounded
        point = maximize(replace(self._program, objective=objective), start=start).point
        exact, gains = assessed_lottery(self._game, self._lottery(np.array(point)), self._coarse)
        if any(gains):
            raise ArithmeticError("A lottery that was found to be an equilibrium is not one.")
        return exact

    def _lottery(self, point: Any) -> Lottery:
        used = np.flatnonzero(point)
        cells = np.transpose(np.unravel_index(self._cells[used], self._game.shape))
        return dict(zip(map(tuple, cells.tolist()), point[used].tolist(), strict=True))

    def _rounded(self, found: Estimate, objective: Floats) -> Correlated | None:
        """The estimate, if it is obeyed and its prices show it to be extreme, within tolerance."""
        game, matrix, tolerance = self._game, self._floats[0], self._tolerance
        point = np.where(found.point > _ROUNDING, found.point, 0.0)
        point /= point.sum()
        # Under any fines on the temptations, no equilibrium is worth more than the best cell.
        fines = np.append(found.prices[:-1].clip(0), 0)[matrix.rows] * matrix.entries
        excess = (objective - np.bincount(matrix.columns, fines)).max() - objective @ point
        unit = 2 * self.spread / game.denominator
        misses = [(abs(excess), unit, stakes(objective, point))] if self.spread else []
        rounded, gains = assessed_lottery(game, self._lottery(point), self._coarse)
        chances: Any = np.bincount(self._cells, point, prod(game.shape)).reshape(game.shape)
        cell: Any = np.unravel_index(chances.argmax(), game.shape)
        for player, (gain, (low, high)) in enumerate(zip(gains, game.bounds, strict=True)):
            if unit := float(high - low):
                share = choice_stakes(centred(game, player, cell), chances, player)
                misses.append((gain / unit, unit, share))
        fits = (
            miss + _ROUNDING
            <= (tolerance / unit if tolerance else DEFAULT_RELATIVE_TOLERANCE * share)
            for miss, unit, share in misses
        )
        return rounded if all(fits) else None


def _temptations(payoffs: Integers, coarse: bool) -> Sparse:
    """A row for each way to disobey that could pay, holding what it gains in each cell."""
    places, parts, height = np.arange(payoffs[0].size).reshape(payoffs.shape[1:]), [], 0
    for player, own in enumerate(payoffs):
        current_budget().check()
        table = own_rows(own, player)
        # By the action played, the action told, and what the others are told.
        gains = (table[:, None] - table).reshape(len(table) ** (1 if coarse else 2), -1)
        tempting = np.flatnonzero((gains > 0).any(axis=1))
        rows, columns = np.nonzero(gains[tempting])
        flat = tempting[rows] * gains.shape[1] + columns
        cells = own_rows(places, player).ravel()[flat % places.size]
        parts.append((height + rows, cells, gains.ravel()[flat]))
        height += len(tempting)
    return Sparse(*map(np.concatenate, zip(*parts, strict=True)))


def assessed_lottery(
    game: NormalForm, lottery: Lottery, coarse: bool
) -> tuple[Correlated, list[Number]]:
    """The lottery with each player's gain from disobeying, from the game and not the program."""
    cells, weights = np.array(list(lottery)).T, np.array(list(lottery.values()))
    is_exact, total = weights.dtype == object, 1
    if is_exact:
        weights, total = whole_numbers(weights)
        if weights.sum() != total or weights.min() < 0:
            raise ArithmeticError("A lottery that was found to be an equilibrium is no lottery.")
    likeliest = cells[:, weights.argmax()].tolist()
    marginals, payoffs, gains = [], [], []
    for player, size in enumerate(game.shape):
        if is_exact:
            table = game.numerators[player]
            unit: Any = Fraction(1, total * game.denominator)
            base: Any = 0
        else:
            table, (low, high) = centred(game, player, likeliest), game.bounds[player]
            unit, base = float(high - low), float(game.floats[player, *likeliest])
        lines = np.moveaxis(table, player, -1)[*np.delete(cells, player, axis=0)]
        lines = np.broadcast_to(lines, (len(weights), size))
        # earned[told, played]: the payoff from an action, over the cells where another is advised.
        earned, shares = np.zeros((size, size), weights.dtype), np.zeros(size, weights.dtype)
        for told, weight, line in zip(cells[player], weights, lines, strict=True):
            current_budget().check()
            earned[told] += weight * line.astype(weights.dtype)
            shares[told] += weight
        excess = earned - earned.diagonal()[:, None]
        best = excess.sum(axis=0).max(keepdims=True) if coarse else excess.max(axis=1)
        gains.append(unit * max(sum(best.tolist()), 0))
        payoffs.append(base + unit * sum(earned.diagonal().tolist()))
        marginals.append(tuple(Fraction(s, total) if is_exact else s for s in shares.tolist()))
    return Correlated(tuple(marginals), tuple(payoffs), max(gains), distribution=lottery), gains
