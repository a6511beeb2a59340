"""Reaching an equilibrium of `Adversaries` in floating point.

With w a point inside the simplices, let everyone maximise ``(1 - t) * value + t * sum(w log z)``.
At t = 1 the only equilibrium is w. For almost every w a smooth path of equilibria leads from
there to t = 0, however tied the payoffs are, and at t nobody can gain more than about t.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ludens.equilibria.typed.adversaries import Adversaries
from ludens.games.numbers import Floats
from ludens.numerics.continuation import Curve
from ludens.runtime.budget import current_budget

_MAX_PATH_STEPS = 3_000
_MAX_NEWTON_STEPS = 40
_SHORTEST_STEP, _FIRST_STEP, _LONGEST_STEP = 1e-9, 0.1, 8.0
_FIRST_STOP, _LAST_STOP = 1e-3, 1e-12
_CONVERGED = 2e-14


def path_points(system: Adversaries, start: Floats) -> Iterator[Floats]:
    """Points ever nearer the path's end, until it is reached or lost.

    The unknowns are the logarithms of the probabilities, each owner's value, and log t. In those
    the path straightens as t falls, so that few steps are needed.
    """
    size, owners = system.membership.shape
    here = np.concatenate([np.log(start), np.zeros(owners + 1)])
    heading = -np.eye(1, len(here), len(here) - 1)[0]
    if (first := _corrected(system, start, here, heading)) is None:
        return
    stop = _FIRST_STOP
    for point in _Path(system, start).follow(first, _FIRST_STEP, _MAX_PATH_STEPS):
        if (t := np.exp(point.position[-1])) < stop:
            yield system.normalized(np.exp(point.position[:size]))
            if (stop := t / 30) < _LAST_STOP:
                return


class _Point(NamedTuple):
    """`side` is the sign of the determinant, and `error` how far off the prediction was."""

    position: Floats
    heading: Floats
    side: float
    error: float


class _Path(Curve[_Point]):
    retreat = 3.0

    def __init__(self, system: Adversaries, start: Floats) -> None:
        self._system, self._start = system, start

    def advanced(self, point: _Point, step: float) -> tuple[_Point, float] | None:
        guess = point.position + step * point.heading
        found = _corrected(self._system, self._start, guess, point.heading)
        # A change of side shows a jump to another path.
        if found is None or found.side == -point.side or found.heading @ point.heading < 0.8:
            return None
        return found, 2 if found.error < 0.1 else 1

    def longest_step(self, point: _Point) -> float:
        return _LONGEST_STEP

    def shortest_step(self, point: _Point) -> float:
        return _SHORTEST_STEP


def _corrected(system: Adversaries, start: Floats, guess: Floats, heading: Floats) -> _Point | None:
    """The path's point across from a guess."""
    size, members = len(start), system.membership
    here, allowed = guess, 0.5
    for _ in range(6):
        current_budget().check()
        point, t = np.exp(here[:size]), np.exp(here[-1])
        values, slopes = system.linearized(point)
        pull = start / point
        matrix = np.zeros((len(here), len(here)))
        matrix[:size, :size] = (1 - t) * slopes * point - np.diag(t * pull)
        matrix[:size, size:-1], matrix[:size, -1] = -members, t * (pull - 1 - values)
        matrix[size:-1, :size], matrix[-1] = members.T * point, heading
        sides = np.zeros((len(here), 2))
        sides[:size, 0] = (1 - t) * values + t * (pull - 1) - members @ here[size:-1]
        sides[size:-1, 0], sides[-1, 1] = point @ members - 1, 1
        try:
            move, tangent = np.linalg.solve(matrix, sides).T
        except np.linalg.LinAlgError:
            return None
        if not (length := np.abs(move).max()) < allowed:
            return None
        here, allowed = here - move, length / 2
        if length < 1e-4:
            error = float(np.abs(here - guess).max())
            side = np.linalg.slogdet(matrix)[0]
            return _Point(here, tangent / np.linalg.norm(tangent), side, error)
    return None


def settled(system: Adversaries, point: Floats, fixed: Sequence[int] = ()) -> Floats | None:
    """An equilibrium near the point that leaves the `fixed` entries alone, by Newton's method.

    ``z + s - hypot(z, s)`` is zero just when a probability z and its shortfall s are not
    negative and one of them is zero (Fischer and Burmeister), so no support has to be guessed.
    """
    size, members = len(point), system.membership

    def residual(here: Floats, values: Floats) -> Floats:
        own, short = here[:size], members @ here[size:] - values
        return np.concatenate([own + short - np.hypot(own, short), own @ members - 1])

    here = np.concatenate([point, (point * system.values(point)) @ members])
    free = np.delete(np.arange(len(here)), list(fixed))
    for _ in range(_MAX_NEWTON_STEPS):
        current_budget().check()
        point = here[:size]
        values, slopes = system.linearized(point)
        wrong = residual(here, values)
        if np.abs(wrong).max() < _CONVERGED * max(1, np.abs(slopes).max() / 10):
            return system.normalized(np.where(point > 1e-12, point, 0.0))
        short = members @ here[size:] - values
        radius = np.hypot(point, short) + 1e-300
        by_short = (1 - short / radius)[:, None]
        matrix = np.block(
            [
                [np.diag(1 - point / radius) - by_short * slopes, by_short * members],
                [members.T, np.zeros((members.shape[1],) * 2)],
            ]
        )
        move = np.zeros(len(here))
        move[free] = np.linalg.lstsq(matrix[:, free], -wrong, rcond=1e-11)[0]
        for share in 0.5 ** np.arange(6):
            trial = here + share * move
            trial[:size] = trial[:size].clip(0, 2)
            after = residual(trial, system.values(trial[:size]))
            if np.linalg.norm(after) < (1 - share / 10) * np.linalg.norm(wrong):
                break
        else:
            return None
        here = trial
    return None
