"""Markov chains whose states lie in levels, and which move by at most one level in a step.

Levels are eliminated one by one (Gaver, Jacobs and Latouche 1984). Nothing is subtracted where that
would lose digits, so a tiny chance comes out as accurately as a large one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget

# Ordinary elimination loses as many digits as the number of visits to a state has.
_FEW_VISITS = 1e3
_MAX_BLOCK = 96
_LEAST = 1e-270
_SAME = 1e-10
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Levels:
    """A chain with its states in order of level.

    Attributes:
        edges: The first state of each level, and then the number of states.
        targets: ``[state, move]``: where each move leads. `rates` has their chances.
    """

    edges: Sequence[int]
    targets: Integers
    rates: Floats

    def stationary(self) -> Floats | None:
        """The distribution of an irreducible chain, or None if floats cannot span its chances.

        If some underflowed, the answer stands only if it is the same with those raised.
        """
        found, least = self._stationary(0.0)
        if least > _LEAST or np.abs(found - self._stationary(_LEAST)[0]).sum() < _SAME:
            return found
        return None

    def _stationary(self, floor: float) -> tuple[Floats, float]:
        """With no relative chance taken to be under the `floor`, and the least that was met."""
        levels = range(len(self.edges) - 2, 0, -1)
        stays, least = [], 1.0
        for stay, _, _ in self._eliminated(levels, -1, floor):
            stays.append(stay)
            least = np.minimum(least, (stay.min(axis=1) / stay.max(axis=1)).min())
        masses, logs = [np.ones(1)], [0.0]
        for level, stay in enumerate(reversed(stays)):
            mass = masses[-1] @ self._block(level, level + 1) @ stay
            masses.append(np.maximum(mass / mass.sum(), floor))
            logs.append(logs[-1] + np.log(mass.sum()))
        weights = np.exp(logs - np.max(logs))
        chances = np.concatenate(masses) * np.repeat(weights, np.diff(self.edges))
        return chances / chances.sum(), np.min([least, *map(np.min, masses)])

    def crossings(self) -> tuple[float, float]:
        """The chances of absorption at the top from level 1, and at 0 from just below the top.

        The first state is drawn uniformly from its level.
        """
        size = self.edges[2] - self.edges[1]
        rising = np.full(size, 1 / size)
        for _, onward, lost in self._eliminated(range(1, len(self.edges) - 2), 1):
            rising, falling = rising @ onward, lost.mean()
        return float(rising.sum()), float(falling)

    def _eliminated(
        self, levels: range, step: int, floor: float = 0.0
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each level, from each of its states and until the chain first goes a `step` further:
        the time spent in each state, the state that is entered, and the chance that none ever is.
        """
        behind = levels[0] - step
        absorbing = int(0 <= behind < len(self.edges) - 1)
        onward, lost = None, np.ones(absorbing)
        for level in levels:
            current_budget().check()
            within, ahead = self._block(level, level), self._block(level, level + step)
            back = self._block(level, level - step) if len(lost) else np.zeros((len(within), 0))
            if onward is not None:
                within += back @ onward
            losing = back @ lost
            stay = time_spent(within, ahead.sum(axis=1) + losing)
            if floor:
                stay = np.maximum(stay, floor * stay.max(axis=1, keepdims=True))
            onward, lost = stay @ ahead, stay @ losing
            yield stay, onward, lost

    def _block(self, source: int, target: int) -> Floats:
        """The rates from one level to another, as a matrix."""
        rows = slice(self.edges[source], self.edges[source + 1])
        width = self.edges[target + 1] - self.edges[target]
        columns, rates = self.targets[rows] - self.edges[target], self.rates[rows]
        kept = (columns >= 0) & (columns < width)
        cells = (columns + width * np.arange(len(rates))[:, None])[kept]
        sums = np.bincount(cells, rates[kept], len(rates) * width)
        return sums.reshape(-1, width).astype(np.float64, copy=False)


def time_spent(rates: Floats, exits: Floats) -> Floats:
    """``[start, state]``: the mean time in each state before an exit. The diagonal is ignored."""
    size = len(rates)
    if size == 1:
        return 1 / exits[:, None]
    if size <= _MAX_BLOCK and (times := _by_inversion(rates, exits)) is not None:
        return times
    current_budget().check()
    a, b = slice(size // 2), slice(size // 2, size)
    first = time_spent(rates[a, a], exits[a] + rates[a, b].sum(axis=1))
    entering, returning = first @ rates[a, b], rates[b, a] @ first
    second = time_spent(rates[b, b] + rates[b, a] @ entering, exits[b] + returning @ exits[a])
    back = second @ returning
    return np.block([[first + entering @ back, entering @ second], [back, second]])


def _by_inversion(rates: Floats, exits: Floats) -> Floats | None:
    """The same by ordinary elimination, which is quicker, if even its smallest entries hold."""
    moves = rates.copy()
    np.fill_diagonal(moves, 0)
    leaving = exits + moves.sum(axis=1)
    try:
        # The transpose seldom needs pivoting, which would mix small entries with large ones.
        times = np.linalg.inv((np.diag(leaving) - moves).T).T
    except np.linalg.LinAlgError:
        return None
    visits, arrivals = times * leaving, times @ moves + np.eye(len(moves))
    balanced = np.abs(visits - arrivals) <= _ROUNDING * visits + np.finfo(float).tiny
    return times if balanced.all() and visits.max() < _FEW_VISITS else None
