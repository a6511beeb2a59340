"""The value of a table in which one side picks a row to raise the entry and the other a column.

Once the entries are positive, the column side's weights solve ``max sum(y), table @ y <= 1``,
and the prices of that program are the row side's.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ludens.equilibria.linear.highs import Estimate, estimate
from ludens.equilibria.linear.simplex import Basis, Program
from ludens.equilibria.linear.solver import is_small, maximize
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, quotients
from ludens.games.profiles import Strategy, centred, pure_strategy
from ludens.games.stakes import stakes
from ludens.runtime.executors import interruptibly

# About the bits in each term of an exact answer. Past this, finding and checking it takes seconds.
_MAX_CHEAP_BITS = 4_000
_MAX_FLOATS_CONVERTED = 250_000
# In units of the gap between the pure bounds on a table's value: how far from them HiGHS can see
# entries without losing sight of the rest, and where it is shown those that lie further out.
_FARTHEST, _CLIPPED = 1e5, 1e3


@dataclass(frozen=True)
class Saddle:
    """The value of a table, and a mixture for each side that guarantees it."""

    value: Fraction
    rows: tuple[Fraction, ...]
    columns: tuple[Fraction, ...]


def saddle_point(table: Integers, *, start: Basis | None = None) -> Saddle:
    """Solve the table exactly."""
    low, high = int(table.min()), int(table.max())
    spread = high - low or 1
    shift = spread - low
    positive = (table if max(spread, -low, high) < 2**60 else table.astype(object)) + shift
    height, width = table.shape
    program = Program(positive, np.full(height, spread, positive.dtype), np.ones(width, np.int64))
    if start is None and not is_small(height, width):
        found = _estimate(quotients(positive - positive.min(axis=1).max(), spread))
        start = found.basis if found else Basis([], [])
    best = maximize(program, start=start)
    return Saddle(
        spread / best.value - shift,
        tuple(price * spread / best.value if price else price for price in best.prices),
        tuple(weight / best.value if weight else weight for weight in best.point),
    )


def _estimate(table: Floats) -> Estimate | None:
    """HiGHS's solution. Outlying entries are seldom played, so cutting them down leaves it be."""
    floor, ceiling = table.min(axis=1).max(), table.max(axis=0).min()
    if 0 < _FARTHEST * (gap := ceiling - floor) < np.ptp(table):
        table = table.clip(floor - _CLIPPED * gap, ceiling + _CLIPPED * gap)
    height, width = table.shape
    positive = (table - table.min()) / (np.ptp(table) or 1) + 1
    return estimate(positive, np.ones(height), np.ones(width))


def own_rows(table: Integers, player: int) -> Integers:
    """One player's payoffs with a row per own action and a column per profile of the others."""
    others = (axis for axis in range(table.ndim) if axis != player)
    return table.transpose(player, *others).reshape(table.shape[player], -1)


def whole_payoffs(game: NormalForm) -> Integers:
    """`game.canonical`, which takes seconds for millions of floats, without ignoring the budget."""
    if game.comparable.dtype.kind == "f" and game.comparable.size > _MAX_FLOATS_CONVERTED:
        return interruptibly(lambda: game.canonical)
    return game.canonical


def safest_play(game: NormalForm, player: int, tolerance: float) -> tuple[Strategy, Strategy]:
    """A maximin strategy, and a mixture of the others' profiles that holds the player to it.

    Both are exact when that is cheap. Otherwise they are floats, and what the first guarantees is
    within `tolerance`, a share of the player's stakes, of what the second concedes.
    """
    table = own_rows(game.comparable[player], player)
    height, width = table.shape
    floors, ceilings = table.min(axis=1), table.max(axis=0)
    row, column = int(floors.argmax()), int(ceilings.argmin())
    if floors[row] == ceilings[column]:
        return pure_strategy(row, height), pure_strategy(column, width)

    start = None
    if not is_small(height, width):
        others = np.unravel_index(column, game.shape[:player] + game.shape[player + 1 :])
        cell = [*map(int, others[:player]), row, *map(int, others[player:])]
        floats = own_rows(centred(game, player, cell), player)
        found = _estimate(floats)
        start = found.basis if found else Basis([], [])
        if found and not _exact_is_cheap(game, player, len(start.rows)):
            rows, columns = _distribution(found.prices), _distribution(found.point)
            gap = (floats @ columns).max() - (rows @ floats).min()
            if gap < (tolerance - 1e-13) * stakes(floats, np.outer(rows, columns)):
                return tuple(rows.tolist()), tuple(columns.tolist())
    saddle = saddle_point(own_rows(whole_payoffs(game)[player], player), start=start)
    return saddle.rows, saddle.columns


def _exact_is_cheap(game: NormalForm, player: int, support_size: int) -> bool:
    table = game.comparable[player]
    if table.dtype.kind == "f" and table.size > _MAX_FLOATS_CONVERTED:
        return False
    bits = int(game.canonical[player].max()).bit_length() + support_size.bit_length() // 2
    return support_size * bits <= _MAX_CHEAP_BITS


def _distribution(weights: Floats) -> Floats:
    kept = np.maximum(weights, 0.0)
    return kept / kept.sum()
