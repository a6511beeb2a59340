"""Damped Newton's method for an equilibrium, from many cheap starts.

Each action has a score, and a player's strategy is the projection of their scores onto the simplex.
At an equilibrium an action's score is its probability if it is played, and otherwise minus what
playing it would lose. Projections have small supports, so a step reads few payoffs.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.numerics.gauss_jordan_kernel import solve_in_place
from ludens.runtime.jit import kernel

Indices = NDArray[np.int64]

# A start is abandoned when its support outgrows these, which bounds the cost of one step.
MAX_PLAYED = 64
_MAX_CELLS = 4096
_STEPS = 120
_LONGEST_STEP = 0.15
_DAMPING = 5.0
_LOSS_WEIGHT = 0.25
_CONVERGED = 1e-15


@kernel
def project(
    scores: Floats, starts: Indices, profile: Floats, played: Indices, ends: Indices
) -> bool:
    """Fill `profile`, and list player i's support in ``played[ends[i]:ends[i + 1]]``.

    Returns False if the support is too large.
    """
    count, cells = 0, 1
    for player in range(len(starts) - 1):
        level, above = -np.inf, starts[player + 1] - starts[player] + 1
        while True:  # Michelot's method: raise the level until no more scores drop out.
            total, size = -1.0, 0
            for action in range(starts[player], starts[player + 1]):
                if scores[action] > level:
                    total += scores[action]
                    size += 1
            if size >= above or size == 0:
                break
            level, above = total / size, size
        cells *= size
        if count + size > MAX_PLAYED or not 0 < cells <= _MAX_CELLS:
            return False
        for action in range(starts[player], starts[player + 1]):
            profile[action] = 0.0
            if scores[action] > level:
                profile[action] = scores[action] - level
                played[count] = action
                count += 1
        ends[player + 1] = count
    return True


@kernel
def linearize(
    tables: Floats,
    starts: Indices,
    strides: Indices,
    profile: Floats,
    played: Indices,
    ends: Indices,
    values: Floats,
    slopes: Floats,
    digits: Indices,
) -> int:
    """Fill `values`, and ``slopes[k, a]`` for a's value against the probability of ``played[k]``.

    Slopes against players who do not mix are left at zero. Returns the work done.
    """
    players = len(strides)
    for action in range(len(values)):
        values[action] = 0.0
        for k in range(ends[players]):
            slopes[k, action] = 0.0
    for player in range(players):
        digits[player] = ends[player]
    work, turning = 0, 0
    while turning >= 0:
        cell, chance = 0, 1.0
        for player in range(players):
            cell += (played[digits[player]] - starts[player]) * strides[player]
            chance *= profile[played[digits[player]]]
        for player in range(players):
            if digits[player] != ends[player]:
                continue
            own, stride = played[digits[player]], strides[player]
            weight, origin = chance / profile[own], cell - own * stride
            for action in range(starts[player], starts[player + 1]):
                values[action] += weight * tables[player, origin + action * stride]
            for other in range(players):
                if other != player and ends[other + 1] - ends[other] > 1:
                    k = digits[other]
                    share = weight / profile[played[k]]
                    for action in range(starts[player], starts[player + 1]):
                        slopes[k, action] += share * tables[player, origin + action * stride]
            work += players * (starts[player + 1] - starts[player])
        turning = players - 1
        while turning >= 0:
            digits[turning] += 1
            if digits[turning] < ends[turning + 1]:
                break
            digits[turning] = ends[turning]
            turning -= 1
    return work


@kernel
def _regret(starts: Indices, profile: Floats, values: Floats) -> float:
    regret = 0.0
    for player in range(len(starts) - 1):
        best, gain = -np.inf, 0.0
        for action in range(starts[player], starts[player + 1]):
            best = max(best, values[action])
        for action in range(starts[player], starts[player + 1]):
            gain += (best - values[action]) * profile[action]
        regret = max(regret, gain)
    return regret


@kernel
def _step(
    starts: Indices,
    profile: Floats,
    played: Indices,
    ends: Indices,
    values: Floats,
    slopes: Floats,
    damping: float,
    system: Floats,
    scores: Floats,
) -> bool:
    """Move `scores` towards indifference in the linearised game. Overwrites `values`."""
    players = len(starts) - 1
    size = ends[players]
    for player in range(players):
        first = ends[player]
        for k in range(size + 1):
            system[first, k] = 1.0 if first <= k < ends[player + 1] else 0.0
        for row in range(first + 1, ends[player + 1]):
            for k in range(size):
                system[row, k] = slopes[k, played[first]] - slopes[k, played[row]]
            # A cost of moving keeps the system regular where too many actions are played.
            system[row, row] += damping
            system[row, first] -= damping
            system[row, size] = values[played[row]] - values[played[first]]
    if solve_in_place(system, size, 1) == 0:
        return False
    longest = _LONGEST_STEP
    for k in range(size):
        longest = max(longest, abs(system[k, size]))
    share = _LONGEST_STEP / longest
    for k in range(size):
        for action in range(len(values)):
            values[action] += share * system[k, size] * slopes[k, action]
    for player in range(players):
        level = 0.0
        for k in range(ends[player], ends[player + 1]):
            level += profile[played[k]] * values[played[k]]
        for action in range(starts[player], starts[player + 1]):
            scores[action] = _LOSS_WEIGHT * (values[action] - level)
    for k in range(size):
        scores[played[k]] = profile[played[k]] + share * system[k, size]
    return True


@kernel
def descend(
    tables: Floats, starts: Indices, strides: Indices, draws: Floats, allowed: int, best: Floats
) -> tuple[float, int]:
    """Start from each row of `draws` until one converges or the `allowed` work is done.

    ``tables[player]`` is flat, with `strides` between each player's actions. The profile of least
    regret is written to `best`. Returns that regret and the work done.
    """
    players, actions = len(strides), len(best)
    scores, profile, values = np.empty(actions), np.empty(actions), np.empty(actions)
    slopes, system = np.empty((MAX_PLAYED, actions)), np.empty((MAX_PLAYED, MAX_PLAYED + 1))
    played, digits = np.empty(MAX_PLAYED, np.int64), np.empty(players, np.int64)
    ends = np.empty(players + 1, np.int64)
    ends[0] = 0
    least, work = np.inf, 0
    for start in range(len(draws)):
        for action in range(actions):
            scores[action] = draws[start, action]
        for _ in range(_STEPS):
            work += 4 * actions
            if not project(scores, starts, profile, played, ends):
                break
            work += linearize(
                tables, starts, strides, profile, played, ends, values, slopes, digits
            )
            work += ends[players] * (ends[players] ** 2 // 2 + 2 * actions)
            regret = _regret(starts, profile, values)
            if regret < least:
                least = regret
                for action in range(actions):
                    best[action] = profile[action]
            if least <= _CONVERGED or work >= allowed:
                return least, work
            damping = _DAMPING * regret
            if not _step(starts, profile, played, ends, values, slopes, damping, system, scores):
                break
    return least, work
