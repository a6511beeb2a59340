"""The principal logit branch of small tables, on which NumPy's calls would cost more than the sums.

It takes the steps of `logit.Tracer`, which is its oracle. A point holds all log probabilities and
then λ. A *layout* is each player's first action and then their number, and ``[cell, player]``, the
actions that make each cell.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.numerics.gauss_jordan_kernel import solve_in_place
from ludens.runtime.jit import kernel

# Precisions are for stakes of 1. Past the greatest, rounding outweighs the responses.
GREATEST_PRECISION = 1e13
FIRST_STEP, LONGEST_STEP, SHORTEST_STEP = 0.05, 0.5, 1e-11
SHARPEST_TURN = 0.25
CORRECTIONS = 7
_MAX_STEPS = 5_000


@lru_cache(maxsize=64)
def layout_of(shape: tuple[int, ...]) -> tuple[Any, Any]:
    starts = np.cumsum([0, *shape])
    return starts, np.ascontiguousarray(np.indices(shape).reshape(len(shape), -1).T + starts[:-1])


@kernel
def _linearize(
    tables: Floats, layout: Any, point: Floats, chances: Floats, system: Floats
) -> float:
    """Put the Jacobian and residual in all but the last row of `system`. Give the worst residual.

    Odds are taken against each player's likeliest action, whose own row makes the total 1.
    """
    starts, cells = layout
    size, players, worst = len(point) - 1, len(tables), 0.0
    for i in range(size):
        chances[i] = math.exp(min(point[i], 1.0))
        for j in range(size + 3):
            system[i, j] = 0.0
    for cell in range(len(cells)):
        for player in range(players):
            term = tables[player, cell]
            for other in range(players):
                if other != player:
                    term *= chances[cells[cell, other]]
            for other in range(players):
                system[cells[cell, player], size if other == player else cells[cell, other]] += term
    for player in range(players):
        base, total = starts[player], 0.0
        for i in range(starts[player], starts[player + 1]):
            base, total = i if point[i] > point[base] else base, total + chances[i]
        for i in range(starts[player], starts[player + 1]):
            if i != base:
                for j in range(size):
                    system[i, j] = point[size] * (system[base, j] - system[i, j])
                system[i, i], system[i, base] = 1.0, -1.0
                system[i, size] = system[base, size] - system[i, size]
                system[i, size + 1] = point[i] - point[base] + point[size] * system[i, size]
                worst = max(worst, abs(system[i, size + 1]))
        for j in range(size + 1):
            system[base, j] = chances[j] if starts[player] <= j < starts[player + 1] else 0.0
        system[base, size + 1], worst = total - 1, max(worst, abs(total - 1))
    return worst


@kernel
def _corrected(
    tables: Floats,
    layout: Any,
    trial: Floats,
    normal: Floats,
    rough: float,
    chances: Floats,
    system: Floats,
) -> float:
    """Newton's method within the plane that has this normal. Gives the orientation, or 0.

    The last column of `system` is left with the tangent.
    """
    size = len(trial) - 1
    for _ in range(CORRECTIONS):
        worst = _linearize(tables, layout, trial, chances, system)
        for j in range(size + 1):
            system[size, j] = normal[j]
        system[size, size + 1], system[size, size + 2] = 0.0, 1.0
        sign = solve_in_place(system, size + 1, 2)
        # At a solution, a correction would only magnify rounding near a crossing.
        if sign == 0 or worst <= 1e-11 + 4e-15 * abs(trial[size]):
            return sign
        for i in range(size + 1):
            trial[i] -= system[i, size + 1]
        if worst < rough:
            return sign
    return 0.0


@kernel
def follow(
    tables: Floats, layout: Any, stops: Floats, pace: tuple[float, float, float], path: Floats
) -> tuple[int, bool]:
    """Write the branch's points into `path`. Give their number, and whether the branch ended.

    Args:
        tables: ``[player, cell]``, with ranges of at most 1.
        stops: Rising precisions. The branch lands where it first has each, and ends at the last.
        pace: The precision from which a point at rest is the limit; the most that probabilities
            move in a step; and a residual from which one more correction is enough.
    """
    (high, longest_move, rough), starts = pace, layout[0]
    size = starts[-1]
    system, chances = np.empty((size + 1, size + 3)), np.empty(size + 1)
    point, tangent = np.empty(size + 1), np.empty(size + 1)
    trial, normal = np.empty(size + 1), np.empty(size + 1)
    for player in range(len(tables)):
        for i in range(starts[player], starts[player + 1]):
            point[i], tangent[i] = -math.log(starts[player + 1] - starts[player]), 0.0
    point[size], tangent[size] = 0.0, 1.0
    step, orientation, reached, count = 0.0, 0.0, 0, 0
    for _ in range(_MAX_STEPS):
        gap = stops[reached] - point[size]
        landing = step * tangent[size] >= gap
        length = gap / tangent[size] if landing else step
        resolution = min(1e-6 + 1e-12 * point[size], 0.02)
        for i in range(size):
            trial[i] = point[i] + length * tangent[i]
            normal[i] = 0.0 if landing else math.exp(point[i]) * tangent[i]
        trial[size] = stops[reached] if landing else point[size] + length * tangent[size]
        normal[size] = 1.0 if landing else tangent[size] / ((1 + point[size]) * (1 + point[size]))
        sign = _corrected(tables, layout, trial, normal, rough, chances, system)
        strain, norm, speed = np.inf, 1e-300, 0.0
        if sign != 0 and (landing or 0 <= trial[size] <= stops[reached]):
            chances[size] = 1 / ((1 + trial[size]) * (1 + trial[size]))
            for i in range(size + 1):
                speed = norm
                norm += chances[i] * system[i, size + 2] * system[i, size + 2]
            speed, norm, turn, drift = math.sqrt(speed / norm), math.sqrt(norm), 0.0, 0.0
            for i in range(size + 1):
                before = math.exp(point[i]) if i < size else 1 / ((1 + point[i]) * (1 + point[i]))
                bend = system[i, size + 2] / norm - tangent[i]
                miss = trial[i] - point[i] - length * tangent[i]
                turn += (before + chances[i]) / 2 * bend * bend
                drift += (before + chances[i]) / 2 * miss * miss
            drift = math.sqrt(drift) / max(length, resolution)
            strain = max(math.sqrt(turn) - length, 2 * drift) / SHARPEST_TURN if count else 0.0
        if not strain <= 1 or (sign != orientation and length > resolution):
            step = length / 2
        else:
            for i in range(size + 1):
                point[i], tangent[i] = trial[i], system[i, size + 2] / norm
            if landing:
                point[size], reached = stops[reached], reached + 1
            else:
                step /= min(max(1.5 * strain, 0.5), 1.5)
            step = min(step if count else FIRST_STEP, LONGEST_STEP, longest_move / max(speed, 1e-9))
            for i in range(size + 1):
                path[count, i] = point[i]
            orientation, count = sign, count + 1
            at_rest = point[size] >= high and speed < 1e-6
            if at_rest or reached == len(stops) or point[size] >= GREATEST_PRECISION:
                return count, True
            if count == len(path):
                return count, False
        if step < (resolution / 4 if point[size] >= high else SHORTEST_STEP):
            break
    return count, point[size] >= high


@kernel
def responses(games: Floats, layout: Any, precisions: Floats, out: Floats) -> None:
    """Write ``[game, action, precision]``: log probabilities where each branch first gets there.

    What cannot be reached is left as it was.
    """
    size = out.shape[1]
    path = np.empty((len(precisions) + 1_000, size + 1))
    for game in range(len(games)):
        count, _ = follow(games[game], layout, precisions, (np.inf, 0.3, 1e-6), path)
        reached = 0
        for place in range(count):
            if reached < len(precisions) and path[place, size] == precisions[reached]:
                for action in range(size):
                    out[game, action, reached] = path[place, action]
                reached += 1
