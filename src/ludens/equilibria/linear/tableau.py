"""A dictionary held in full, which is the quickest kind for small programs and imports nothing."""

from ludens.equilibria.linear.program import Program, Scaled
from ludens.numerics.pivoting import pivoted


class Tableau:
    """Starts at the origin. The last row is the objective, and the last column the values."""

    def __init__(self, program: Program) -> None:
        height, width = program.matrix.shape
        self.nonbasic = list(range(width))
        self.basic = list(range(width, width + height))
        pairs = zip((-program.matrix).tolist(), program.bounds.tolist(), strict=True)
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
