"""A dictionary that holds only its basis and solves for the parts that are asked for.

Proving a basis optimal takes two solutions of one square system, however large the program is.
"""

import numpy as np
from flint import fmpz_mat

from ludens.equilibria.linear.lifting import SquareSystem, flint_matrix, is_invertible
from ludens.equilibria.linear.simplex import Basis, Program, Scaled
from ludens.games.numbers import Integers

# Below this share of nonzero entries, handing a table to FLINT costs more than multiplying it.
_SPARSE = 0.25


class Revised:
    """Starts at the given basis, or at the origin if that basis is singular."""

    def __init__(self, program: Program, start: Basis) -> None:
        self._program = program
        self._height, self._width = program.matrix.shape
        if len(start.rows) != len(start.columns) or not is_invertible(
            program.matrix[np.ix_(start.rows, start.columns)]
        ):
            start = Basis([], [])
        slacks = set(range(self._height)).difference(start.rows)
        self.basic = sorted([*start.columns, *(self._width + row for row in slacks)])
        self.nonbasic = sorted(set(range(self._width + self._height)).difference(self.basic))
        self._factor()

    def values(self) -> Scaled:
        return self._basic_part(self._program.bounds)

    def costs(self) -> Scaled:
        return self._nonbasic_part(self._program.objective)

    def row(self, leaving: int) -> Scaled:
        variable = self.basic[leaving]
        if variable < self._width:
            return self._nonbasic_part(-_unit(variable, self._width))
        return self._nonbasic_part(self._program.matrix[variable - self._width])

    def column(self, entering: int) -> Scaled:
        variable = self.nonbasic[entering]
        if variable < self._width:
            return self._basic_part(self._program.matrix[:, variable])
        return self._basic_part(_unit(variable - self._width, self._height))

    def pivot(self, leaving: int, entering: int) -> None:
        self.basic[leaving], self.nonbasic[entering] = self.nonbasic[entering], self.basic[leaving]
        self._factor()

    def _factor(self) -> None:
        matrix, width = self._program.matrix, self._width
        self._columns = [variable for variable in self.basic if variable < width]
        self._rows = [variable - width for variable in self.nonbasic if variable >= width]
        self._system = SquareSystem(matrix[np.ix_(self._rows, self._columns)])

    def _basic_part(self, right: Integers) -> Scaled:
        """The basic variables when the program's bounds are `right`."""
        solution, scale = self._system.solve(right[self._rows].tolist())
        slacks = _remainders(right, scale, self._program.matrix[:, self._columns], solution)
        own = dict(zip(self._columns, solution, strict=True))
        return [own[v] if v < self._width else slacks[v - self._width] for v in self.basic], scale

    def _nonbasic_part(self, objective: Integers) -> Scaled:
        """The nonbasic variables' costs when the program's objective is `objective`."""
        prices, scale = self._system.solve(objective[self._columns].tolist(), transposed=True)
        costs = _remainders(objective, scale, self._program.matrix[self._rows].T, prices)
        own = {self._width + row: -price for row, price in zip(self._rows, prices, strict=True)}
        return [costs[v] if v < self._width else own[v] for v in self.nonbasic], scale


def _unit(place: int, size: int) -> Integers:
    return (np.arange(size) == place).astype(np.int64)


def _remainders(totals: Integers, scale: int, table: Integers, weights: list[int]) -> list[int]:
    """``totals * scale - table @ weights``."""
    left = totals.astype(object) * scale
    if np.count_nonzero(table) < _SPARSE * table.size:
        rows, columns = np.nonzero(table)
        terms = table[rows, columns].astype(object) * np.array(weights, object)[columns]
        np.subtract.at(left, rows, terms)
        return left.tolist()
    used = flint_matrix(table) * fmpz_mat(len(weights), 1, weights)
    return [total - int(part) for total, part in zip(left.tolist(), used.entries(), strict=True)]
