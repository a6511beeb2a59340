"""Logit quantal response equilibrium (McKelvey and Palfrey 1995) as a model of first play."""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import ClassVar, Self

import numpy as np
from scipy.interpolate import CubicSpline

from ludens.equilibria.many_players.logit import LOST, Branch, Point
from ludens.equilibria.many_players.logit_kernel import layout_of, responses
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.agent_logit import logit_equilibria
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.data import Position
from ludens.people.first_play.estimator import Sample, samples
from ludens.people.first_play.parametric import Parametric, Range
from ludens.people.first_play.stacks import Cases
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly

_GRID = np.expm1(np.linspace(0, np.log(101), 21)).round(6)
_CLOSE_POINTS = 7
# With more actions than this in all, LAPACK beats plain loops.
_MAX_KERNEL_ACTIONS = 40
_WORK_AT_ONCE = 30_000


class QuantalResponse(Parametric):
    """The point where the principal branch first reaches the precision."""

    ranges: ClassVar[Mapping[str, Range]] = {"precision": Range(_GRID.tolist())}

    def __init__(self, *, precision: float | None = None, lambda_: float | None = None) -> None:
        self.precision, self.lambda_ = precision, lambda_

    def chances(self, batch: Batch, values: Mapping[str, Floats]) -> Floats:
        precisions, order = np.unique(values["precision"], return_inverse=True)
        return np.exp(log_responses(batch, precisions)[:, : batch.actions, order])

    def policy(self, cases: Cases) -> Floats:
        return logit_equilibria(cases.agents, cases.payoffs, cases.values["precision"])

    def fit(
        self, X: Sequence[Position], y: Sequence[Floats], start: Mapping[str, float] | None = None
    ) -> Self:
        """In tables, one pass along the branches scores a grid, and a second a finer one."""
        if not all(isinstance(game, NormalForm) for game, _ in X):
            return super().fit(X, y, start)
        data, self.estimates_, self._span = samples(X, y), {}, None
        if not self._fixed():
            pairs = [_both_roles(part, X) for part in data]

            def totals(grid: Floats) -> Floats:
                return np.sum(
                    [np.tensordot(counts, log_responses(batch, grid)) for batch, counts in pairs], 0
                )

            top = int(totals(_GRID).argmax())
            low, high = _GRID[max(top - 1, 0)], _GRID[min(top + 1, len(_GRID) - 1)]
            close = np.linspace(low, high, _CLOSE_POINTS)
            fine = np.linspace(low, high, 10_001)
            self.estimates_["precision"] = float(
                fine[CubicSpline(close, totals(close))(fine).argmax()]
            )
        return self


def _both_roles(part: Sample, positions: Sequence[Position]) -> tuple[Batch, Floats]:
    """Each game once, with both players' counts, since one branch gives both their responses."""
    batch, firsts = part.batch, dict[int, tuple[int, int]]()
    counts = np.zeros((len(part.places), sum(batch.mine.shape[1:])))
    for row, place in enumerate(part.places):
        game, role = positions[place]
        first, seen_from = firsts.setdefault(id(game), (row, role))
        start = 0 if role == seen_from else batch.actions
        counts[first, start : start + batch.actions] += part.counts[row]
    kept = [first for first, _ in firsts.values()]
    return Batch(batch.own[kept], batch.other[kept]), counts[kept]


def log_responses(batch: Batch, precisions: Floats) -> Floats:
    """Log probabilities as ``[game, my actions and then theirs, precision]``. Precisions ascend."""
    games, rows, columns = batch.own.shape
    size = rows + columns
    logs = np.full((games, size, len(precisions)), np.nan)
    if size <= _MAX_KERNEL_ACTIONS:
        tables = np.stack([batch.own, batch.other.swapaxes(1, 2)], 1).reshape(games, 2, -1)
        step, layout = 1 + _WORK_AT_ONCE // size**3, layout_of((rows, columns))
        trace = responses.often(min(step, games) * (10 + 2 * len(precisions)) * size**3)
        for start in range(0, games, step):
            current_budget().check()
            call = partial(
                trace, tables[start : start + step], layout, precisions, logs[start : start + step]
            )
            if games > step and not start:  # The first call may wait for the compiler.
                interruptibly(call)
            else:
                call()
    for game in np.flatnonzero(np.isnan(logs[:, 0, -1])):
        path = _path(np.stack([batch.own[game], batch.other[game].T]).tobytes(), rows)
        logs[game] = path.at(precisions)
    return logs


class _Path:
    """One game's branch by the general tracer, followed as far as it has been asked about."""

    def __init__(self, tables: Floats) -> None:
        self._branch, self._lock = Branch(tables), threading.Lock()
        self._points: list[Point] = []
        self._solved = lru_cache(maxsize=128)(self._solve)

    def at(self, precisions: Floats) -> Floats:
        """Log probabilities as ``[action, precision]``. Threads take turns."""
        with self._lock:
            if not self._points or self._points[-1].precision <= precisions[-1]:
                self._points = self._past(precisions[-1])
            return np.column_stack([self._solved(precision) for precision in precisions])

    def _past(self, precision: float) -> list[Point]:
        points = []
        for point in self._branch:
            points.append(point)
            if point.precision > precision:
                return points
        raise InputError(LOST)

    def _solve(self, precision: float) -> Floats:
        after = next(at for at, point in enumerate(self._points) if point.precision > precision)
        low, high = self._points[after - 1 : after + 1]
        share = (precision - low.precision) / (high.precision - low.precision)
        position = low.position + share * (high.position - low.position)
        upward = np.append(np.zeros(len(position) - 1), 1.0)
        for _ in range(20):
            current_budget().check()
            residual, jacobian = self._branch.equations(position, upward)
            if np.abs(residual).max() < 1e-9:
                return position[:-1]
            position = position - np.linalg.solve(jacobian, residual)
        raise InputError(LOST)


@lru_cache(maxsize=32)
def _path(tables: bytes, rows: int) -> _Path:
    """Kept because every fold of a cross-validation asks about the same few large games."""
    return _Path(np.frombuffer(tables).reshape(2, rows, -1))
