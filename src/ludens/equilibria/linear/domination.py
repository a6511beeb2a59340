"""Whether a mixture of a table's rows beats a target, in every column or weakly.

Each function takes `gains`: for every rival row, what it pays in each column less the target.
"""

from fractions import Fraction

import numpy as np

from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.equilibria.linear.simplex import Program
from ludens.equilibria.linear.solver import is_small, maximize
from ludens.games.numbers import Integers, whole_numbers, widened
from ludens.games.profiles import support

# Positive whole weights on some of the rows.
Weights = dict[int, int]


def strictly_dominating(gains: Integers) -> tuple[Weights, list[int]]:
    """Weights that gain in every column; or none, and some columns in which no mixture does.

    A single row is preferred. In a small table a mixture has the greatest possible least gain.
    """
    floors = gains.min(axis=1)
    if floors.max() > 0:
        return {_best_row(gains, floors == floors.max()): 1}, []
    layers, left = ([], np.arange(gains.shape[1])) if is_small(*gains.shape) else _peel(gains)
    weights: Weights = {}
    if left.size:
        # The target's own row of zeros would make every column of a failure look necessary.
        rows = np.flatnonzero((gains[:, left] > 0).any(axis=1))
        if not rows.size:
            return {}, left[:1].tolist()
        saddle = saddle_point(gains[np.ix_(rows, left)])
        if saddle.value <= 0:
            return {}, left[support(saddle.columns)].tolist()
        weights = _whole(rows, saddle.rows)
    total = weighted_sum(gains, weights)
    for row, columns in reversed(layers):
        own = gains[row].astype(object)
        weight = max(1, (-total[columns] // own[columns]).max() + 1)
        weights[row] = weights.get(row, 0) + weight
        total += weight * own
    return weights, []


def _peel(gains: Integers) -> tuple[list[tuple[int, Integers]], Integers]:
    """Set aside columns won by a row that loses in none of those left; return what then remains.

    Enough weight on such a row wins its columns without harm to the rest, so only the rest need a
    program. The weights can span more orders of magnitude than floating point tells apart, as in
    the traveller's dilemma, where this leaves no program at all.
    """
    wins, losses = gains > 0, gains < 0
    won, lost = wins.sum(axis=1), losses.sum(axis=1)
    left = np.ones(gains.shape[1], dtype=bool)
    layers: list[tuple[int, Integers]] = []
    while True:
        row = int(np.where(lost, 0, won).argmax())
        if lost[row] or not won[row]:
            return layers, np.flatnonzero(left)
        columns = np.flatnonzero(wins[row] & left)
        layers.append((row, columns))
        left[columns] = False
        won -= wins[:, columns].sum(axis=1)
        lost -= losses[:, columns].sum(axis=1)


def weakly_dominating(gains: Integers) -> Weights:
    """Weights that lose in no column and gain in some, or none. A single row is preferred."""
    rows = np.arange(len(gains))
    while True:
        wins, losses = gains > 0, gains < 0
        if not wins.any():
            return {}
        # A loss in a column where no row gains cannot be made up.
        hopeless = losses[:, ~wins.any(axis=0)].any(axis=1)
        if not hopeless.any():
            break
        gains, rows = gains[~hopeless], rows[~hopeless]
    alone = np.asarray(wins.any(axis=1) & ~losses.any(axis=1))
    if alone.any():
        return {int(rows[_best_row(gains, alone)]): 1}
    totals = widened(gains, gains.shape[1]).sum(axis=1)
    if totals.max() <= 0:
        return {}
    best = maximize(Program.over_mixtures(-gains.T[losses.any(axis=0)], totals))
    return _whole(rows, best.point) if best.value > 0 else {}


def dominating_support(table: Integers, played: list[int], rivals: list[int]) -> Weights:
    """Weights on `rivals` that weakly dominate the even mixture of the rows `played`, or none.

    A mixture is undominated exactly when all its rows are best against one belief that gives every
    column a chance, so the answer is the same for every mixture of those rows.
    """
    part = widened(table[[*played, *rivals]], 2 * len(played))
    gains = part[len(played) :] * len(played) - part[: len(played)].sum(axis=0)
    return {rivals[row]: weight for row, weight in weakly_dominating(gains).items()}


def weighted_sum(table: Integers, weights: Weights) -> Integers:
    """The sum of the table's rows with these weights, in Python's integers."""
    return np.array(list(weights.values()), dtype=object) @ table[list(weights)].astype(object)


def _best_row(gains: Integers, eligible: Integers) -> int:
    """The eligible row with the greatest total, which no other eligible row dominates."""
    rows = np.flatnonzero(eligible)
    return int(rows[widened(gains[rows], gains.shape[1]).sum(axis=1).argmax()])


def _whole(rows: Integers, mixture: tuple[Fraction, ...]) -> Weights:
    weights = whole_numbers(mixture)[0].tolist()
    return {row: weight for row, weight in zip(rows.tolist(), weights, strict=True) if weight}
