"""Nash averaging (Balduzzi, Tuyls, Perolat and Graepel 2018).

Two players each pick an agent, and are paid its advantage over the other's. An agent's Nash average
is its advantage over the equilibrium of greatest entropy, which copies of an agent do not move.

The simplex method would give a corner of the set of equilibria. The central path of an interior-
point method ends inside that set, and so tells which agents any equilibrium uses. It can also be
followed for a whole stack of tables at once, as the intervals need.
"""

import numpy as np

from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

_GAP = 1e-13
_MAX_STEPS = 100
_ZERO = 1e-9


def central_equilibria(advantages: Floats) -> Floats:
    """An equilibrium of each antisymmetric table in a stack, which uses every agent that any does.

    On the path, each agent's weight times its shortfall from a common bound is the same.
    """
    count, size, _ = advantages.shape
    tables = advantages / np.maximum(np.abs(advantages).max(axis=(1, 2), keepdims=True), 1e-300)
    weights = np.full((count, size), 1 / size)
    slacks = 2 - tables.mean(axis=2)
    for _ in range(_MAX_STEPS):
        current_budget().check()
        if not (going := (weights * slacks).mean(axis=1) > _GAP).any():
            break
        weights[going], slacks[going] = _step(tables[going], weights[going], slacks[going])
    weights[weights < slacks] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def _step(tables: Floats, weights: Floats, slacks: Floats) -> tuple[Floats, Floats]:
    """Newton's step to a later point on the path, cut short of the boundary."""
    products = weights * slacks
    gap = products.mean(axis=1, keepdims=True)
    # A point that has strayed from the path aims less far along it.
    target = gap * np.where(products.min(axis=1, keepdims=True) > 0.1 * gap, 0.1, 0.5)
    diagonal, system = np.arange(weights.shape[1]), tables.copy()
    system[:, diagonal, diagonal] = slacks / weights
    sides = np.stack([slacks - target / weights, np.ones_like(weights)], axis=-1)
    # The slacks are the bound less the advantages, so the system is the transposed one.
    pull, lift = np.moveaxis(np.linalg.solve(system.transpose(0, 2, 1), sides), -1, 0)
    moves = lift * pull.sum(axis=1, keepdims=True) / lift.sum(axis=1, keepdims=True) - pull
    shifts = target / weights - slacks - slacks / weights * moves
    steepest = np.maximum(-moves / weights, -shifts / slacks).max(axis=1, keepdims=True)
    length = 0.95 / np.maximum(steepest, 0.95)
    return weights + length * moves, slacks + length * shifts


def maximum_entropy_nash(advantages: Floats) -> Floats:
    """The equilibrium of greatest entropy. The caller checks it against the table."""
    [weights] = central_equilibria(advantages[None])
    table, used = advantages / (np.abs(advantages).max() or 1), weights > 0
    # Every equilibrium leaves the agents that are used level, and the others no better.
    level = np.vstack([table[np.ix_(used, used)], np.ones(used.sum())])
    left, sizes, right = np.linalg.svd(level)
    rank = np.count_nonzero(sizes > _ZERO)
    error = level @ weights[used] - np.eye(len(level))[-1]
    point = weights[used] - right[:rank].T @ (left[:, :rank].T @ error / sizes[:rank])
    walls = -table[np.ix_(~used, used)]
    # Near copies can blur which agents are used. The central equilibrium is then kept as it is.
    if point.min() > 0 and (walls @ point > 0).all():
        if rank < len(point):
            point = _most_even(point, right[rank:].T, walls)
        weights[used] = point
    return weights


def _most_even(point: Floats, directions: Floats, walls: Floats) -> Floats:
    """Maximise entropy along the directions, while a fading barrier keeps ``walls @ point > 0``."""
    # The best weight can be too small for a float, so weights get the barrier too.
    walls = np.vstack([walls, np.eye(len(point))])
    turned = np.vstack([directions, walls @ directions])
    for barrier in 10.0 ** -np.arange(1, 13):
        for _ in range(_MAX_STEPS):
            current_budget().check()
            room = walls @ point
            # Newton's step as least squares, which stays well conditioned beside a wall.
            roots = np.append(np.sqrt(point), room / np.sqrt(barrier))
            slopes = np.append(-np.log(point), barrier / room)
            move = directions @ np.linalg.lstsq(turned / roots[:, None], roots * slopes)[0]
            steepest = np.abs(walls @ move / room).max()
            if (walls @ (further := point + move / (1 + steepest))).min() <= 0:
                return point  # It is within rounding of a wall.
            point = further
            if steepest < 1e-3:
                break
    return point
