"""Reaching an equilibrium of `Adversaries` in floating point.

With w a point inside the simplices, let everyone maximise ``(1 - t) * value + t * sum(w log z)``.
At t = 1 the only equilibrium is w. For almost every w a smooth path of equilibria leads from
there to t = 0, however tied the payoffs are, and at t nobody can gain more than about t.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ludens.equilibria.typed.adversaries import Adversaries
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

_MAX_PATH_STEPS = 3_000
_MAX_NEWTON_STEPS = 40
_SHORTEST_STEP, _LONGEST_STEP = 1e-9, 8.0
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
    step, stop, side = 0.0, _FIRST_STOP, 0.0
    for _ in range(_MAX_PATH_STEPS):
        found = _corrected(system, start, here + step * heading, heading)
        # A change of the determinant's sign shows a jump to another path.
        if found is None or found[2] == -side or (side and found[1] @ heading < 0.8):
            if (step := step / 3) < _SHORTEST_STEP:
                return
            continue
        here, heading, side, error = found
        step = min(step * (2 if error < 0.1 else 1), _LONGEST_STEP) or 0.1
        if (t := np.exp(here[-1])) < stop:
            yield system.normalized(np.exp(here[:size]))
            if (stop := t / 30) < _LAST_STOP:
                return


def _corrected(
    system: Adversaries, start: Floats, guess: Floats, heading: Floats
) -> tuple[Floats, Floats, float, float] | None:
    """The path's point across from a guess, its direction and side, and the guess's error."""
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
            return here, tangent / np.linalg.norm(tangent), np.linalg.slogdet(matrix)[0], error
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
