"""A dictionary that holds only its basis and solves for the parts that are asked for.

Proving a basis optimal takes two solutions of one square system, however large the program is.
"""

import numpy as np
from flint import fmpz_mat

from ludens.equilibria.linear.lifting import Singular, SquareSystem, flint_matrix
from ludens.equilibria.linear.simplex import Basis, Program, Scaled, Sparse
from ludens.games.numbers import Integers

# Below this share of nonzero entries, handing a table to FLINT costs more than multiplying it.
_SPARSE = 0.25


class Revised:
    """Starts at the given basis, or at the origin if that basis is singular."""

    def __init__(self, program: Program, start: Basis) -> None:
        self._program = program
        self._matrix = matrix = Sparse.of(program.matrix)
        self._transposed = Sparse(matrix.columns, matrix.rows, matrix.entries)
        self._height, self._width = program.shape
        try:
            self._start(start)
        except Singular:
            self._start(Basis([], []))

    def _start(self, basis: Basis) -> None:
        if len(basis.rows) != len(basis.columns):
            raise Singular
        slacks = set(range(self._height)).difference(basis.rows)
        self.basic = sorted([*basis.columns, *(self._width + row for row in slacks)])
        self.nonbasic = sorted(set(range(self._width + self._height)).difference(self.basic))
        self._factor(is_sure=False)

    def values(self) -> Scaled:
        return self._basic_part(self._program.bounds)

    def costs(self) -> Scaled:
        return self._nonbasic_part(self._program.objective)

    def row(self, leaving: int) -> Scaled:
        variable = self.basic[leaving]
        if variable < self._width:
            return self._nonbasic_part(-_unit(variable, self._width))
        return self._nonbasic_part(_line(self._matrix, variable - self._width, self._width))

    def column(self, entering: int) -> Scaled:
        variable = self.nonbasic[entering]
        if variable < self._width:
            return self._basic_part(_line(self._transposed, variable, self._height))
        return self._basic_part(_unit(variable - self._width, self._height))

    def pivot(self, leaving: int, entering: int) -> None:
        self.basic[leaving], self.nonbasic[entering] = self.nonbasic[entering], self.basic[leaving]
        self._factor()

    def _factor(self, *, is_sure: bool = True) -> None:
        width = self._width
        self._columns = [variable for variable in self.basic if variable < width]
        self._rows = [variable - width for variable in self.nonbasic if variable >= width]
        self._system = SquareSystem(self._square(self._rows, self._columns), is_sure=is_sure)

    def _square(self, rows: list[int], columns: list[int]) -> Integers:
        part = _with_columns(self._matrix, columns, self._width)
        flipped = _with_columns(Sparse(part.columns, part.rows, part.entries), rows, self._height)
        return flipped.dense(len(columns), len(rows)).T

    def _basic_part(self, right: Integers) -> Scaled:
        """The basic variables when the program's bounds are `right`."""
        solution, scale = self._system.solve(right[self._rows].tolist())
        part = _with_columns(self._matrix, self._columns, self._width)
        slacks = _remainders(right, scale, part, solution)
        own = dict(zip(self._columns, solution, strict=True))
        return [own[v] if v < self._width else slacks[v - self._width] for v in self.basic], scale

    def _nonbasic_part(self, objective: Integers) -> Scaled:
        """The nonbasic variables' costs when the program's objective is `objective`."""
        prices, scale = self._system.solve(objective[self._columns].tolist(), transposed=True)
        part = _with_columns(self._transposed, self._rows, self._height)
        costs = _remainders(objective, scale, part, prices)
        own = {self._width + row: -price for row, price in zip(self._rows, prices, strict=True)}
        return [costs[v] if v < self._width else own[v] for v in self.nonbasic], scale


def _unit(place: int, size: int) -> Integers:
    return (np.arange(size) == place).astype(np.int64)


def _line(matrix: Sparse, row: int, width: int) -> Integers:
    line, own = np.zeros(width, matrix.entries.dtype), matrix.rows == row
    line[matrix.columns[own]] = matrix.entries[own]
    return line


def _with_columns(matrix: Sparse, columns: list[int], width: int) -> Sparse:
    """Only these columns, in this order."""
    places = np.full(width, -1)
    places[columns] = np.arange(len(columns))
    kept = np.flatnonzero(places[matrix.columns] >= 0)
    return Sparse(matrix.rows[kept], places[matrix.columns[kept]], matrix.entries[kept])


def _remainders(totals: Integers, scale: int, table: Sparse, weights: list[int]) -> list[int]:
    """``totals * scale - table @ weights``."""
    left = totals.astype(object) * scale
    if len(table.entries) <= _SPARSE * len(totals) * len(weights):
        terms = table.entries.astype(object) * np.array(weights, object)[table.columns]
        np.subtract.at(left, table.rows, terms)
        return left.tolist()
    dense = flint_matrix(table.dense(len(totals), len(weights)))
    used = dense * fmpz_mat(len(weights), 1, weights)
    return [total - int(part) for total, part in zip(left.tolist(), used.entries(), strict=True)]
