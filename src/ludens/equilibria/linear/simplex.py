"""The simplex method in whole numbers, from any basis, feasible or not.

A dictionary writes the basic variables as ``values - rows @ nonbasic`` and the objective as a
constant plus ``costs @ nonbasic``. Variables are numbered with the program's own first and the
rows' slacks after them. Pivots follow the steepest coefficient until they stall, and then Bland's
least-index rule, which cannot cycle, until the objective moves again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Integers
from ludens.numerics.pivoting import pivoted
from ludens.runtime.budget import current_budget

# Numerators over one positive denominator.
Scaled = tuple[list[int], int]


class Infeasible(ArithmeticError):
    """It is proved that no point meets the constraints."""


class Unbounded(ArithmeticError):
    """It is proved that the objective has no greatest value."""


@dataclass(frozen=True)
class Sparse:
    """A matrix by its entries, in any order. No place occurs twice."""

    rows: Integers
    columns: Integers
    entries: NDArray[Any]

    @classmethod
    def of(cls, matrix: "NDArray[Any] | Sparse") -> "Sparse":
        if isinstance(matrix, Sparse):
            return matrix
        rows, columns = np.nonzero(matrix)
        return cls(rows, columns, matrix[rows, columns])

    def dense(self, height: int, width: int) -> NDArray[Any]:
        table = np.zeros((height, width), self.entries.dtype)
        table[self.rows, self.columns] = self.entries
        return table


@dataclass(frozen=True)
class Program:
    """Maximise ``objective @ x`` subject to ``matrix @ x <= bounds`` and ``x >= 0``.

    An equation is two opposite rows, and a variable of either sign is two opposite columns.
    """

    matrix: Integers | Sparse
    bounds: Integers
    objective: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.bounds), len(self.objective)

    @classmethod
    def over_mixtures(cls, losses: Integers | Sparse, objective: Integers) -> "Program":
        """The program over weights that sum to at most 1, with ``losses @ x <= 0``.

        The constraints hold for any multiple of a point, so an optimum of positive value sums to 1.
        """
        ones = np.ones(len(objective), dtype=np.int64)
        if not isinstance(losses, Sparse):
            return cls(np.vstack([losses, ones]), np.array([0] * len(losses) + [1]), objective)
        height = int(losses.rows.max(initial=-1)) + 1
        matrix = Sparse(
            np.append(losses.rows, height * ones),
            np.append(losses.columns, np.arange(len(ones))),
            np.append(losses.entries, ones),
        )
        return cls(matrix, np.array([0] * height + [1]), objective)


@dataclass(frozen=True)
class Basis:
    """A vertex: the variables that may be positive, and as many rows that hold with equality."""

    columns: list[int]
    rows: list[int]


@dataclass(frozen=True)
class Optimum:
    """An optimal vertex, and the dual solution (a price for each row) that proves it optimal."""

    value: Fraction
    point: tuple[Fraction, ...]
    prices: tuple[Fraction, ...]


_PATIENCE = 30
_ZERO = Fraction(0)


class Dictionary(Protocol):
    """A basis that can be read and pivoted. Arguments are positions in `basic` and `nonbasic`."""

    basic: list[int]
    nonbasic: list[int]

    def values(self) -> Scaled: ...
    def costs(self) -> Scaled: ...
    def row(self, leaving: int) -> Scaled: ...
    def column(self, entering: int) -> Scaled: ...
    def pivot(self, leaving: int, entering: int) -> None: ...


def optimize(program: Program, dictionary: Dictionary) -> Optimum:
    """Pivot until the basis is both primal and dual feasible, which proves it optimal."""
    values, scale = _make_feasible(dictionary)
    stalled = 0
    while True:
        costs, cost_scale = dictionary.costs()
        entering = _most_positive(costs, dictionary.nonbasic, stalled)
        if entering is None:
            break
        leaving = _least_ratio(values, dictionary.column(entering)[0], dictionary.basic)
        if leaving is None:
            raise Unbounded
        stalled = 0 if values[leaving] else stalled + 1
        current_budget().check()
        dictionary.pivot(leaving, entering)
        values, scale = dictionary.values()

    height, width = program.shape
    point, prices, total = [_ZERO] * width, [_ZERO] * height, 0
    for variable, value in zip(dictionary.basic, values, strict=True):
        if value and variable < width:
            point[variable] = Fraction(value, scale)
            total += value * int(program.objective[variable])
    for variable, cost in zip(dictionary.nonbasic, costs, strict=True):
        if cost and variable >= width:
            prices[variable - width] = Fraction(-cost, cost_scale)
    return Optimum(Fraction(total, scale), tuple(point), tuple(prices))


def _make_feasible(dictionary: Dictionary) -> Scaled:
    """Run the dual simplex method, on costs lowered just enough to be dual feasible."""
    losses: list[int] = []
    stalled = 0
    while True:
        values, scale = dictionary.values()
        leaving = _most_positive([-value for value in values], dictionary.basic, stalled)
        if leaving is None:
            return values, scale
        losses = losses or [max(-cost, 0) for cost in dictionary.costs()[0]]
        row, row_scale = dictionary.row(leaving)
        entering = _least_ratio(losses, [-entry for entry in row], dictionary.nonbasic)
        if entering is None:
            raise Infeasible
        step, pivot = losses[entering], row[entering]
        stalled = 0 if step else stalled + 1
        losses = [step * entry - loss * pivot for loss, entry in zip(losses, row, strict=True)]
        losses[entering] = step * row_scale
        shared = math.gcd(*losses) or 1
        losses = [loss // shared for loss in losses]
        current_budget().check()
        dictionary.pivot(leaving, entering)


def _most_positive(entries: Sequence[int], variables: Sequence[int], stalled: int) -> int | None:
    positive = [place for place, entry in enumerate(entries) if entry > 0]
    if stalled > _PATIENCE:
        return min(positive, key=variables.__getitem__, default=None)
    return max(positive, key=entries.__getitem__, default=None)


def _least_ratio(tops: list[int], bottoms: list[int], variables: list[int]) -> int | None:
    """The place of the least ratio with a positive bottom; ties go to the least variable."""
    best = None
    for place, bottom in enumerate(bottoms):
        if bottom > 0 and (
            best is None
            or (tops[place] * bottoms[best], variables[place])
            < (tops[best] * bottom, variables[best])
        ):
            best = place
    return best


class Tableau:
    """Starts at the origin. The last row is the objective, and the last column the values."""

    def __init__(self, program: Program) -> None:
        height, width = program.shape
        self.nonbasic = list(range(width))
        self.basic = list(range(width, width + height))
        matrix = program.matrix
        table = matrix.dense(height, width) if isinstance(matrix, Sparse) else matrix
        pairs = zip((-table).tolist(), program.bounds.tolist(), strict=True)
        self._rows = [[*row, bound] for row, bound in pairs]
        self._rows.append([*program.objective.tolist(), 0])
        self._scale = 1

    def values(self) -> Scaled:
        return [row[-1] for row in self._rows[:-1]], self._scale

    def costs(self) -> Scaled:
        return self._rows[-1][:-1], self._scale

    def row(self, leaving: int) -> Scaled:
        return [-entry for entry in self._rows[leaving][:-1]], self._scale

    def column(self, entering: int) -> Scaled:
        return [-row[entering] for row in self._rows[:-1]], self._scale

    def pivot(self, leaving: int, entering: int) -> None:
        self._rows, self._scale = pivoted(self._rows, self._scale, leaving, entering)
        self.basic[leaving], self.nonbasic[entering] = self.nonbasic[entering], self.basic[leaving]
