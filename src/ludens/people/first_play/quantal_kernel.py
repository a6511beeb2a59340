"""The principal logit branch of many small two-player games, traced by arc length.

A point holds both players' log probabilities and then λ. Length is measured as in
`equilibria.many_players.logit`, whose tracer is this kernel's oracle.
"""

import math

import numpy as np

from ludens.games.numbers import Floats
from ludens.numerics.gauss_jordan_kernel import solve_in_place
from ludens.runtime.jit import kernel

_MAX_STEPS = 5_000
_LONGEST_STEP = 0.3
_RESOLUTION = 1e-6


@kernel
def _linearize(links: Floats, rows: int, point: Floats, chances: Floats, system: Floats) -> float:
    """Put the Jacobian and residual in all but the last row of `system`. Give the worst residual.

    ``links[i, j]`` is what action i earns against the other player's action j. Odds are taken
    against each player's first action, whose own row makes the total 1.
    """
    size, worst = len(links), 0.0
    for i in range(size):
        chances[i] = math.exp(min(point[i], 1.0))
    for i in range(size):
        base, end = (0, rows) if i < rows else (rows, size)
        gain, total = 0.0, 0.0
        for j in range(size):
            if i == base:
                system[i, j] = chances[j] if base <= j < end else 0.0
                total += system[i, j]
            else:
                part = (links[i, j] - links[base, j]) * chances[j]
                system[i, j] = -point[size] * part
                gain += part
        residual = total - 1
        if i != base:
            system[i, i], system[i, base] = 1.0, -1.0
            residual = point[i] - point[base] - point[size] * gain
        system[i, size], system[i, size + 1], system[i, size + 2] = -gain, residual, 0.0
        worst = max(worst, abs(residual))
    return worst


@kernel
def trace(games: Floats, rows: int, precisions: Floats, out: Floats) -> None:
    """Write log probabilities where each branch first reaches each of the ascending precisions.

    ``games[game]`` holds links, and `out` is ``[game, action of either player, precision]``. What
    cannot be reached is left as it was.
    """
    size = games.shape[1]
    system, chances = np.empty((size + 1, size + 3)), np.empty(size + 1)
    point, tangent = np.empty(size + 1), np.empty(size + 1)
    trial, normal = np.empty(size + 1), np.empty(size + 1)
    for game in range(len(games)):
        links = games[game]
        for i in range(size):
            point[i] = -math.log(rows if i < rows else size - rows)
            tangent[i] = normal[i] = 0.0
        point[size], tangent[size], normal[size] = 0.0, 1.0, 1.0
        step, orientation, reached = 0.0, 0.0, 0
        for _ in range(_MAX_STEPS):
            gap = precisions[reached] - point[size]
            landing = step * tangent[size] >= gap
            length = gap / tangent[size] if landing else step
            for i in range(size + 1):
                trial[i] = point[i] + length * tangent[i]
            sign = 0.0
            for _ in range(6):
                worst = _linearize(links, rows, trial, chances, system)
                for j in range(size + 1):
                    system[size, j] = (1.0 if j == size else 0.0) if landing else normal[j]
                system[size, size + 1], system[size, size + 2] = 0.0, 1.0
                found = solve_in_place(system, size + 1, 2)
                if found == 0:
                    break
                # At a solution, a correction would only magnify rounding near a crossing.
                if worst > 1e-13:
                    for i in range(size + 1):
                        trial[i] -= system[i, size + 1]
                if worst < 1e-6:
                    sign = found
                    break
            chances[size] = 1 / (1 + abs(trial[size])) ** 2
            norm, drift, along = 1e-300, 0.0, 0.0
            for i in range(size + 1):
                norm += chances[i] * system[i, size + 2] ** 2
                drift += chances[i] * (trial[i] - point[i] - length * tangent[i]) ** 2
                along += chances[i] * tangent[i] ** 2
            norm, turn = math.sqrt(norm), 0.0
            for i in range(size + 1):
                turn += (
                    chances[i] * (system[i, size + 2] / norm - tangent[i] / math.sqrt(along)) ** 2
                )
            strain = max(math.sqrt(turn), 2 * math.sqrt(drift) / max(length, _RESOLUTION)) / 0.25
            # A change of orientation is a jump to another branch, unless the shortest step has it.
            jumped = sign != orientation and length > _RESOLUTION
            passed = not landing and trial[size] > precisions[reached]
            if sign == 0 or (orientation != 0 and (jumped or passed or not strain <= 1)):
                step = length / 2
                if step < 1e-11:
                    break
                continue
            for i in range(size + 1):
                point[i], tangent[i] = trial[i], system[i, size + 2] / norm
                normal[i] = chances[i] * tangent[i]
            if orientation == 0:
                step = _LONGEST_STEP
            elif not landing:
                step = min(step / min(max(1.5 * strain, 0.5), 1.5), _LONGEST_STEP)
            orientation = sign
            if landing:
                for i in range(size):
                    out[game, i, reached] = point[i]
                reached += 1
                if reached == len(precisions):
                    break
