"""A face of a best-response polyhedron, held exactly as a feasible simplex dictionary."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from math import gcd

from ludens.equilibria.two_players.labels import Side, Weights
from ludens.numerics.pivoting import pivoted


@dataclass
class Face:
    """``scale * basic[r] = rows[r][0] + sum(rows[r][c + 1] * free[c])``, in whole numbers.

    A variable that is set to zero loses its column, so the face's dimension is ``len(free)``.
    """

    rows: list[list[int]]
    basic: list[int]
    free: list[int]
    scale: int = 1

    @classmethod
    def whole(cls, side: Side) -> "Face":
        """The polyhedron itself, at the vertex of the first action and a best reply to it."""
        best = max(range(len(side.table)), key=lambda reply: side.table[reply][0])
        rows, basic = [], list(side.opposing)
        for payoffs in side.table:
            first, *rest = (top - own for top, own in zip(side.table[best], payoffs, strict=True))
            rows.append([first, 1, *(gap - first for gap in rest)])
        rows[best] = [1, 0] + [-1] * (len(side.own) - 1)
        basic[best] = side.own[0]
        return cls(rows, basic, [side.opposing[best], *side.own[1:]])

    def values(self) -> dict[int, int]:
        """The positive variables at the current vertex, times `scale`."""
        return {label: row[0] for label, row in zip(self.basic, self.rows, strict=True) if row[0]}

    def vanishing(self) -> list[int]:
        """The variables that the ones set to zero force to zero by linear dependence."""
        return [label for label, row in zip(self.basic, self.rows, strict=True) if not any(row)]

    def pinned(self) -> Iterator[int]:
        """Variables that a row holds at zero, since it is at zero itself and cannot rise."""
        for label, row in zip(self.basic, self.rows, strict=True):
            if row[0] == 0 == max(row):
                yield label
                yield from compress(self.free, row[1:])

    def strategy(self, side: Side) -> Weights:
        """The mixed strategy at the current vertex."""
        values = self.values()
        weights = [values.get(label, 0) for label in side.own]
        shared = gcd(*weights)
        return tuple(weight // shared for weight in weights)

    def with_zero(self, label: int) -> "Face | None":
        """The part of the face where a variable that does not vanish yet is zero, if any."""
        face = Face(self.rows, self.basic.copy(), self.free.copy(), self.scale)
        if label in face.basic and not face._drive_out(face.basic.index(label)):
            return None
        column = face.free.index(label) + 1
        face.free.remove(label)
        face.rows = [row[:column] + row[column + 1 :] for row in face.rows]
        return face

    def _drive_out(self, target: int) -> bool:
        """Minimise a basic variable until it leaves the basis, or proves to stay positive."""
        stalled = False
        while True:
            goal = self.rows[target]
            if goal[0] == 0:
                self._pivot(target, next(c for c, entry in enumerate(goal) if entry))
                return True
            falling = [c for c in range(1, len(goal)) if goal[c] < 0]
            if not falling:
                return False
            # Bland's rule, whenever the last step made no progress, rules out cycling.
            column = min(falling, key=lambda c: self.free[c - 1] if stalled else goal[c])
            leaving = self._blocking_row(column, target)
            stalled = self.rows[leaving][0] == 0
            self._pivot(leaving, column)
            if leaving == target:
                return True

    def _blocking_row(self, column: int, target: int) -> int:
        leaving, best = target, self.rows[target]
        for index, row in enumerate(self.rows):
            if row[column] < 0:
                lead = row[0] * best[column] - best[0] * row[column]
                tied = lead == 0 and leaving != target
                if lead > 0 or (tied and self.basic[index] < self.basic[leaving]):
                    leaving, best = index, row
        return leaving

    def _pivot(self, leaving: int, column: int) -> None:
        self.rows, self.scale = pivoted(self.rows, self.scale, leaving, column)
        self.basic[leaving], self.free[column - 1] = self.free[column - 1], self.basic[leaving]
