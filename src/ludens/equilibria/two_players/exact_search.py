"""The search for extreme equilibria in exact arithmetic, for small games and wherever floats fail.

Each action of either player is a *label*: rows are 0 to m-1 and columns m to m+n-1. On a player's
*side*, the best-response polyhedron, every label has a variable that is never negative: an own
action's probability, or how far an opposing action falls short of being a best reply. A pair of
points is an equilibrium exactly when every label's variable is zero on at least one side, and an
extreme one when both points are vertices.

The search decides one variable at a time to be zero or positive, and a positive one forces its
twin on the other side to zero. The zeros pick out a face of each polyhedron. A branch ends when a
face is empty, which comes early, so that only a small share of the vertices is ever met. The two
branches are disjoint, so each extreme equilibrium has one leaf however degenerate the game is.
Branching on complementary pairs follows Audet, Hansen, Jaumard and Savard (2001).

A *node* of the search is an array ``[side, label]`` of the codes below.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress
from math import gcd

import numpy as np
from numpy.typing import NDArray

from ludens.numerics.pivoting import pivoted
from ludens.runtime.budget import current_budget

Node = NDArray[np.int8]

# The compiled search repeats these values, since its cache would not see them change here.
UNDECIDED = 0
POSITIVE = 1
FIXED = 2  # Set to zero, which took one dimension from the face.
IMPLIED = 3  # Zero as a linear consequence of the fixed ones.

# A mixed strategy as whole numbers without a common factor.
Weights = tuple[int, ...]


@dataclass(frozen=True)
class Side:
    """One player's polyhedron.

    Attributes:
        table: The opponent's payoffs as ``table[opposing action][own action]``.
        own: The labels of the player's actions.
        opposing: The labels of the opponent's actions.
    """

    table: list[list[int]]
    own: range
    opposing: range


def sides_of(payoffs: NDArray[np.generic]) -> tuple[Side, Side]:
    """Both polyhedra of a game with whole payoffs ``[player, row, column]``."""
    _, height, width = payoffs.shape
    rows, columns = range(height), range(height, height + width)
    return Side(payoffs[1].T.tolist(), rows, columns), Side(payoffs[0].tolist(), columns, rows)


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


_Half = tuple[Face, list[int]]
_State = tuple[_Half, _Half]


def search_exactly(sides: tuple[Side, Side], node: Node) -> Iterator[tuple[Weights, Weights]]:
    """The extreme equilibria beneath a node. Raises `Stopped` when the budget ends."""
    return filter(None, exact_steps(sides, node))


def exact_steps(sides: tuple[Side, Side], node: Node) -> Iterator[tuple[Weights, Weights] | None]:
    """That search, which also gives None for each branching, so that its work can be counted."""
    budget = current_budget()
    start = _reach(sides, node)
    stack = [start] if start else []
    while stack:
        budget.check()
        state = stack.pop()
        if any(len(face.free) > codes.count(UNDECIDED) for face, codes in state):
            continue  # Too few variables are left to cut the face down to a vertex.
        pinned = {
            codes[label]: (side, label)
            for side, (face, codes) in enumerate(state)
            for label in face.pinned()
        }
        if POSITIVE in pinned:
            continue
        if UNDECIDED in pinned:
            # Ties pin many variables, and each that is known to be zero spares a branching.
            stack.extend(filter(None, [_zero(state, *pinned[UNDECIDED])]))
            yield None
            continue
        choice = _next_variable(state, sides)
        if choice is None:
            yield state[0][0].strategy(sides[0]), state[1][0].strategy(sides[1])
        else:
            stack.extend(filter(None, (_positive(state, *choice), _zero(state, *choice))))
            yield None


def _reach(sides: tuple[Side, Side], node: Node) -> _State | None:
    halves = [
        (Face.whole(side), [code if code == POSITIVE else UNDECIDED for code in codes])
        for side, codes in zip(sides, node.tolist(), strict=True)
    ]
    state: _State | None = halves[0], halves[1]
    for side, label in zip(*(node >= FIXED).nonzero(), strict=True):
        current_budget().check()
        state = state and _zero(state, int(side), int(label))
    return state


def _next_variable(state: _State, sides: tuple[Side, Side]) -> tuple[int, int] | None:
    """Whether some action is a best reply, or else any variable of a face that is no point.

    The label whose variables are furthest from zero on both sides comes first, as its branches are
    the likeliest to be empty. Shortfalls go before probabilities, since ties leave a few sets of
    best replies but very many supports.
    """
    (first, first_codes), (second, second_codes) = state
    open_labels = [
        label for label, code in enumerate(first_codes) if code == UNDECIDED == second_codes[label]
    ]
    if open_labels:
        x, y = first.values(), second.values()
        label = max(open_labels, key=lambda label: x.get(label, 0) * y.get(label, 0))
        return int(label in sides[0].own), label
    for side, (face, codes) in enumerate(state):
        if face.free:
            labels = chain(sides[side].opposing, sides[side].own)
            return side, next(label for label in labels if codes[label] == UNDECIDED)
    return None


def _zero(state: _State, side: int, label: int) -> _State | None:
    face, codes = state[side]
    if codes[label] != UNDECIDED:
        return state
    smaller = face.with_zero(label)
    if smaller is None:
        return None
    codes = codes.copy()
    codes[label] = FIXED
    for other in smaller.vanishing():
        if codes[other] == POSITIVE:
            return None
        codes[other] = IMPLIED
    return _replaced(state, side, (smaller, codes))


def _positive(state: _State, side: int, label: int) -> _State | None:
    face, codes = state[side]
    codes = codes.copy()
    codes[label] = POSITIVE
    return _zero(_replaced(state, side, (face, codes)), 1 - side, label)


def _replaced(state: _State, side: int, half: _Half) -> _State:
    return (state[0], half) if side else (half, state[1])
