"""Pareto efficiency of cells and of equilibria, and the prices of anarchy and stability.

Welfare is the players' total payoff. Over a set of equilibria spanned by extreme ones it is linear
in each player's strategy, so its least and greatest values are at extreme equilibria.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from math import ceil, floor, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.domination import dominating_support
from ludens.equilibria.records import Equilibrium, allowed_gains, assessed
from ludens.equilibria.refinements.regularity import played_actions
from ludens.games import NormalForm
from ludens.games.numbers import Integers, Number, widened
from ludens.games.profiles import Position, pure_profile
from ludens.results import Result, Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.tables import (
    MAX_COMPARED_CELLS,
    MAX_WRITTEN_CELLS,
    MAX_WRITTEN_PROBABILITIES,
)

_LARGEST_BLOCK = 2_048
_BATCH = 16_384
_QUICK_SORT = 100_000


@dataclass(frozen=True, kw_only=True, eq=False)
class ParetoFront:
    """The Pareto efficient cells.

    Attributes:
        cells: All of them, one row of action positions each, in the table's order. The solution's
            `equilibria` are the first of these, and `complete` says whether that is all.
    """

    cells: NDArray[np.intp]


class _AssessedCells(Sequence[Equilibrium]):
    """Cells as strategies, which are costly and so are worked out only if somebody reads them."""

    def __init__(self, game: NormalForm, cells: NDArray[np.intp]) -> None:
        self._game, self._cells = game, cells

    @cached_property
    def _records(self) -> tuple[Equilibrium, ...]:
        game = self._game
        return tuple(assessed(game, pure_profile(game, cell)) for cell in self._cells.tolist())

    def __len__(self) -> int:
        return len(self._cells)

    def __getitem__(self, place: Any) -> Any:
        return self._records[place]

    def __repr__(self) -> str:
        return repr(self._records)


def written_cells(game: NormalForm) -> int:
    """How many cells one answer may write out as strategies."""
    return min(MAX_WRITTEN_CELLS, MAX_WRITTEN_PROBABILITIES // sum(game.shape))


def pareto_efficient(game: NormalForm) -> Solution[ParetoFront]:
    """Every cell that no other cell matches for all players and beats for one.

    The first of them are the solution's `equilibria`, though they need not be Nash equilibria.

    Example:
        >>> pareto_efficient(NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])).cells.tolist()
        [[0, 0], [0, 1], [1, 0]]
    """
    MAX_COMPARED_CELLS.require(prod(game.shape))
    current_budget().report("Finding efficient outcomes")
    points = game.comparable.reshape(len(game.players), -1)
    find = _swept if len(points) == 2 else _sifted
    efficient = find(points) if points.size < _QUICK_SORT else interruptibly(lambda: find(points))
    cells = np.argwhere(efficient.reshape(game.shape))
    cells.flags.writeable = False
    room = written_cells(game)
    return Solution(
        game=game,
        concept="pareto",
        equilibria=_AssessedCells(game, cells[:room]),
        complete=len(cells) <= room,
        details=ParetoFront(cells=cells),
    )


def _swept(points: NDArray[Any]) -> NDArray[np.bool_]:
    """Two players: a point must be the second's best among those that pay the first as much."""
    first, second = (np.unique(own, return_inverse=True)[1] for own in points)
    best = np.full(first.max() + 2, -1)
    np.maximum.at(best, first, second)
    best_beyond = np.maximum.accumulate(best[::-1])[::-1]
    return (second == best[first]) & (second > best_beyond[first + 1])


def _sifted(points: NDArray[Any]) -> NDArray[np.bool_]:
    """Any number of players: blocks of points, most promising first, strike out the later ones.

    With payoffs replaced by ranks, a point beats another when it has at least each rank and a
    greater sum of ranks. Most games lose nearly all their points to the first few blocks.
    """
    ranks = np.stack([np.unique(own, return_inverse=True)[1] for own in points])
    totals = ranks.sum(axis=0)
    efficient = np.zeros(len(totals), dtype=bool)
    waiting = np.argsort(-totals)
    size = 64
    while waiting.size and totals[waiting[0]] > totals[waiting[-1]]:
        block = waiting[:size]
        sieve = _Sieve([*ranks[:, block], totals[block] - 1])
        unbeaten = np.concatenate(
            [
                ~sieve.covers([*ranks[:, batch], totals[batch]])
                for batch in np.split(waiting, range(_BATCH, len(waiting), _BATCH))
            ]
        )
        efficient[block[unbeaten[:size]]] = True
        waiting = waiting[size:][unbeaten[size:]]
        size = min(2 * size, _LARGEST_BLOCK)
    efficient[waiting] = True
    return efficient


class _Sieve:
    """Compares points with a block of others, 64 at a time, by sets of bits."""

    def __init__(self, block: list[Integers]) -> None:
        size = len(block[0])
        self._levels, self._above = [], []
        for coordinates in block:
            order = np.argsort(coordinates)
            bits = np.zeros((size + 1, -(-size // 64)), dtype=np.uint64)
            bits[np.arange(size), order // 64] = np.uint64(1) << (order % 64).astype(np.uint64)
            self._levels.append(coordinates[order])
            self._above.append(np.bitwise_or.accumulate(bits[::-1])[::-1])

    def covers(self, points: list[Integers]) -> NDArray[np.bool_]:
        """For each point, whether one in the block is at least as great in every coordinate."""
        current_budget().check()
        common: Any = ~np.uint64(0)
        for levels, above, coordinates in zip(self._levels, self._above, points, strict=True):
            common = common & above[np.searchsorted(levels, coordinates)]
        return common.any(axis=1)


@dataclass(frozen=True, kw_only=True)
class Efficiency(Result):
    """Equilibria measured against the best that the players could do together.

    Attributes:
        complete: Whether `equilibria` are all there are. If not, the price of anarchy is only a
            lower bound, and the price of stability an upper one.
        efficient: For each equilibrium, whether it is Pareto efficient. A pure one is compared
            with the cells; a mixed one, being a lottery, with every lottery over the cells.
        better_cells: For each, a cell that pays someone more and nobody less, if there is one.
        optimum: The greatest total payoff, which `optimal_cell` pays.
        price_of_anarchy: The optimum over the worst equilibrium's total, if that is positive.
        price_of_stability: The optimum over the best equilibrium's total, if that is positive.
    """

    game: NormalForm = field(repr=False)
    equilibria: tuple[Equilibrium, ...]
    complete: bool
    efficient: tuple[bool, ...]
    better_cells: tuple[Position | None, ...]
    optimum: Fraction
    optimal_cell: Position
    price_of_anarchy: Number | None
    price_of_stability: Number | None


def efficiency(game: NormalForm, equilibria: Sequence[Equilibrium], complete: bool) -> Efficiency:
    """Judge the (extreme) equilibria of a game, which are all of them if `complete`."""
    # Where every cell has the same total, every lottery is efficient and one cell stands for all.
    level = game.is_constant_sum
    cells = np.zeros((1, len(game.shape)), np.intp) if level else pareto_efficient(game).cells
    numerators, denominator = game.exact_part((slice(None), *cells.T))
    front = widened(numerators.T, 2 * len(game.players))
    totals = front.sum(axis=1)
    optimum = Fraction(int(totals.max()), denominator)
    rows = np.full(game.shape, -1)
    rows[tuple(cells.T)] = range(len(cells))

    @cache
    def is_efficient(supports: tuple[tuple[int, ...], ...]) -> bool:
        played = rows[np.ix_(*supports)].ravel()
        if played.min() < 0:
            return False
        if len(played) == 1 or totals[played].min() == totals.max():
            return True
        return not dominating_support(front, played.tolist(), list(range(len(front))))

    efficient, better_cells = [], []
    for equilibrium in equilibria:
        current_budget().check()
        supports = tuple(tuple(played_actions(own)) for own in equilibrium.strategies)
        efficient.append(level or is_efficient(supports))
        better = None
        if not efficient[-1]:
            earned = [Fraction(payoff) * denominator for payoff in equilibrium.payoffs]
            matched = [own >= ceil(least) for own, least in zip(front.T, earned, strict=True)]
            enough = np.flatnonzero(np.all(matched, axis=0) & (totals > floor(sum(earned))))
            better = tuple(cells[enough[totals[enough].argmax()]].tolist()) if enough.size else None
        better_cells.append(better)

    def price(pick: Callable[..., Equilibrium | None]) -> Number | None:
        chosen = pick(equilibria, key=lambda equilibrium: sum(equilibrium.payoffs), default=None)
        if chosen is None:
            return None
        # A rounded total this small cannot be told from zero.
        slack = 0 if chosen.exact else sum(allowed_gains(game, None, play=chosen.strategies))
        return optimum / welfare if (welfare := sum(chosen.payoffs)) > slack else None

    return Efficiency(
        game=game,
        equilibria=tuple(equilibria),
        complete=complete,
        efficient=tuple(efficient),
        better_cells=tuple(better_cells),
        optimum=optimum,
        optimal_cell=tuple(cells[totals.argmax()].tolist()),
        price_of_anarchy=price(min),
        price_of_stability=price(max),
    )
