"""One exact equilibrium of a two-player table, by the method of Lemke and Howson (1964).

Floating point finds the supports, and the strategies on them are then solved for and checked
exactly. If that keeps failing, an exact path with the lexicographic rule takes over, which ends
in every game. Path lengths vary enormously between starting labels, so long paths are cut short
and other labels tried first (Codenotti, De Rossi and Pagan 2008).
"""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.two_players.vertices import profile_on_supports
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.games.profiles import Profile, assess
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly

Supports = tuple[list[int], list[int]]

_CELLS_WITHOUT_KERNEL = 30 * 30
_FIRST_CUT = 24
_ROUNDS = 10
_MAX_FAILURES = 4
_SLICE_WORK = 2 * 10**7
_PERTURBATION = 1e-9


def pivots_exactly(game: NormalForm) -> bool:
    """Whether the game is so small that floating point is not tried."""
    return prod(game.shape) <= _CELLS_WITHOUT_KERNEL


def lemke_howson(game: NormalForm) -> Profile:
    """An extreme equilibrium, the same on every run. Raises `Stopped` when the budget ends."""
    current_budget().report("Following Lemke-Howson paths")
    if not pivots_exactly(game) and (profile := interruptibly(lambda: _steered(game))):
        return profile
    profile = profile_on_supports(game, *exact_path(game, 0))
    assert profile is not None, "a complementary basis is regular and feasible"
    return profile


def _steered(game: NormalForm) -> Profile | None:
    labels = sum(game.shape)
    # Each round allows four times the length on an eighth of the labels, for about equal work.
    attempts = (
        (label, _FIRST_CUT * 4**stage)
        for stage in range(_ROUNDS)
        for label in range(stage % labels, labels, 8**stage)
    )
    for _, supports in zip(range(_MAX_FAILURES), float_paths(game, attempts), strict=False):
        profile = profile_on_supports(game, *supports)
        if profile and assess(game, profile).regret == 0:
            return profile
    return None


def float_paths(game: NormalForm, attempts: Iterator[tuple[int, int]]) -> Iterator[Supports]:
    """The supports at the end of each path, given as a missing label and a greatest length.

    A path that is cut short gives nothing, and one that rounding spoils gives empty supports.
    """
    from ludens.equilibria.two_players.pivoting_kernel import walk

    budget = current_budget()
    height, width = game.shape
    slots, rows = min(game.shape) + 1, max(game.shape)
    perturbed = 1 + _PERTURBATION * np.random.default_rng(0).random(height + width)
    inverse, values = np.empty((2, slots, rows)), np.empty((2, rows))
    basic, tight = np.empty((2, rows), np.int64), np.empty((2, slots), np.int64)
    state = np.zeros(4, np.int64)
    stride = max(_FIRST_CUT, _SLICE_WORK // (slots * rows))
    for label, length in attempts:
        state[3] = -1
        for done in range(0, length, stride):
            budget.check()
            steps = min(stride, length - done)
            end = walk(
                game.normalized, perturbed, inverse, values, basic, tight, state, label, steps
            )
            if end:
                played_rows = np.sort(tight[1, : state[1]]).tolist()
                played_columns = np.sort(tight[0, : state[0]] - height).tolist()
                yield (played_rows, played_columns) if end > 0 else ([], [])
                break


def exact_path(game: NormalForm, missing: int) -> Supports:
    """The supports at the end of the path that misses a label, with ties broken exactly."""
    height, width = game.shape
    rows, columns = range(height), range(height, height + width)
    polytopes = (
        _Polytope(game.canonical[1], rows, columns),
        _Polytope(game.canonical[0].T, columns, rows),
    )
    side, entering = int(missing >= height), missing
    while (entering := polytopes[side].pivot(entering)) != missing:
        current_budget().check()
        side = 1 - side
    return sorted(polytopes[1].inverse), sorted(label - height for label in polytopes[0].inverse)


class _Polytope:
    """A basis as in `pivoting_kernel`, in whole numbers over the common denominator `scale`."""

    def __init__(self, table: Integers, own: range, slacks: range) -> None:
        self.table, self.own, self.slacks = table, own, slacks
        self.basic = list(slacks)
        self.values = np.ones(len(slacks), dtype=object)
        self.inverse: dict[int, NDArray[Any]] = {}
        self.scale = 1

    def pivot(self, entering: int) -> int:
        """Bring a label into the basis, and give the one that leaves."""
        if entering in self.own:
            payoffs = (self.table[entering - self.own.start].astype(object) + 1).tolist()
            entries = dict(zip(self.slacks, payoffs, strict=True))
            column = np.array([entries.get(label, 0) for label in self.basic], object) * self.scale
            for label, kept in self.inverse.items():
                column += kept * entries[label]
        else:
            column = self.inverse[entering]
        row = self._leaving(column)
        self.inverse.pop(entering, None)
        left, self.basic[row] = self.basic[row], entering
        if left in self.slacks:
            self.inverse[left] = self._unit(row)
        for vector in (self.values, *self.inverse.values()):
            entry = vector[row]
            vector[:] = (vector * column[row] - column * entry) // self.scale
            vector[row] = entry
        self.scale = column[row]
        return left

    def _unit(self, row: int) -> NDArray[Any]:
        vector = np.zeros(len(self.basic), dtype=object)
        vector[row] = self.scale
        return vector

    def _leaving(self, column: NDArray[Any]) -> int:
        rows = np.flatnonzero(column > 0).tolist()
        vector, slacks = self.values, iter(self.slacks)
        while True:
            least = rows[0]
            for row in rows:
                if vector[row] * column[least] < vector[least] * column[row]:
                    least = row
            rows = [r for r in rows if vector[r] * column[least] == vector[least] * column[r]]
            if len(rows) == 1:
                return rows[0]
            slack = next(slacks)
            in_basis = slack not in self.inverse
            vector = self._unit(self.basic.index(slack)) if in_basis else self.inverse[slack]
