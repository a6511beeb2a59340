"""The ratio of benefit to cost above which weak selection favours a donor on a graph.

Without selection the ancestors of two nodes walk at random until they meet. The longer that takes,
the likelier the two are to differ, and that is all that weak selection depends on (Allen and others
2017). If payoffs are u and the donors x, selection moves the donors' share in proportion to u'Mx,
for a matrix M of the update rule. Its mean is then a sum over the meeting times.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from ludens.evolution.graphs import BIRTH_DEATH, DEATH_BIRTH, IMITATION, Graph
from ludens.games.numbers import Floats, exact
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.evolution import MAX_COALESCING_NODES

_MAX_EXACT_NODES = 16
_MAX_DENSE_NODES = 200
_RESIDUAL = 1e-13
_ACCEPTED = 1e-7
_STEPS_PER_NODE = 50
# A benefit that counts for this share of the cost, or less, cannot be told from none.
_NONE = 1e-9


@dataclass(frozen=True)
class CriticalRatio:
    """Donors are favoured if b/c is above a positive `value`.

    If it is negative they never are, and harming neighbours is favoured at a b/c below it. If it is
    infinite, neither is.

    Attributes:
        fraction: The same exactly, on a regular or a small graph.
    """

    value: float
    fraction: Fraction | None = None


def is_within_reach(graph: Graph) -> bool:
    return bool(graph.degree) or graph.size <= MAX_COALESCING_NODES


def critical_ratio(graph: Graph) -> CriticalRatio | None:
    """For a connected graph. None if floats cannot settle the meeting times.

    Raises:
        Stopped: If the budget ends first.
    """
    found = _if_regular(graph, graph.degree) if graph.degree else _by_meeting_times(graph)
    if found is None:
        return None
    cost, benefit = found
    if isinstance(cost, Fraction) and benefit:
        return CriticalRatio(float(cost / benefit), cost / benefit)
    return CriticalRatio(float(cost / benefit) if abs(benefit) > _NONE * abs(cost) else math.inf)


def _if_regular(graph: Graph, degree: int) -> tuple[Fraction, Fraction]:
    """What a unit of cost and of benefit count for. Only returns within two steps then matter."""
    near, far = {DEATH_BIRTH: (1, 1), IMITATION: (degree + 2, degree)}.get(graph.update, (1, 0))
    cost = Fraction(near * (graph.size - 1) - far)
    benefit = far * (Fraction(graph.size, degree) - 1) - near
    return cost, (cost + degree * benefit) / (degree + 1) if graph.self_play else benefit


def _by_meeting_times(graph: Graph) -> tuple[Any, Any] | None:
    is_small = graph.size <= _MAX_EXACT_NODES
    weights = np.vectorize(exact, [object])(graph.matrix()) if is_small else graph.matrix()
    weights = weights / weights.max()
    # An ancestor steps from i to j at the rate flows[i, j] / masses[i].
    flows = graph.with_loops(weights) if graph.update == IMITATION else weights
    masses = flows.sum(axis=1)
    if graph.update == BIRTH_DEATH:
        flows, masses = flows / np.outer(masses, masses), 1 / masses
    pull = laplacian = np.diag(flows.sum(axis=1)) - flows
    if graph.update in (DEATH_BIRTH, IMITATION):
        pull = np.diag(masses) - flows / masses @ flows
    times = (_exact_times if is_small else _iterated_times)(laplacian, masses)
    if times is None:
        return None
    return (pull * times).sum(), (pull * (graph.partners(weights) @ times)).sum()


def _exact_times(laplacian: Any, masses: Any) -> Any:
    """``[node, node]``: the mean time until their ancestors meet, in Fractions."""
    from flint import fmpq, fmpq_mat

    from ludens.games.rationals import fraction

    size, steps = len(masses), laplacian / masses[:, None]
    pairs = {pair: place for place, pair in enumerate(combinations(range(size), 2))}
    system = fmpq_mat(len(pairs), len(pairs))
    for (first, second), row in pairs.items():
        for walker, other in (first, second), (second, first):
            for node in set(np.flatnonzero(steps[walker]).tolist()) - {other}:
                column = pairs[min(node, other), max(node, other)]
                system[row, column] += fmpq(*steps[walker, node].as_integer_ratio())
    solved = system.solve(fmpq_mat(len(pairs), 1, [1] * len(pairs))).entries()
    times = np.zeros((size, size), object)
    times[np.triu_indices(size, 1)] = [fraction(own) for own in solved]
    return times + times.T


def _iterated_times(laplacian: Floats, masses: Floats) -> Floats | None:
    """The same by conjugate gradients, on unknowns that are scaled to make the system symmetric."""
    scales = np.sqrt(np.outer(masses, masses))
    steps: Any = laplacian / scales
    diagonal = np.add.outer(steps.diagonal(), steps.diagonal())
    if len(masses) > _MAX_DENSE_NODES and np.count_nonzero(steps) < steps.size / 10:
        from scipy.sparse import csr_array

        steps = csr_array(steps)

    def applied(times: Floats) -> Floats:
        moved = steps @ times
        np.fill_diagonal(moved, 0)
        return moved + moved.T

    right = scales - np.diag(masses)
    np.fill_diagonal(right, 0)
    times, residual, direction = np.zeros_like(right), right.copy(), right / diagonal
    first = norm = np.vdot(residual, direction)
    for _ in range(_STEPS_PER_NODE * len(masses)):
        current_budget().check()
        image = applied(direction)
        length = norm / np.vdot(direction, image)
        times += length * direction
        residual -= length * image
        scaled = residual / diagonal
        norm, before = np.vdot(residual, scaled), norm
        if not norm > _RESIDUAL**2 * first:
            break
        direction *= norm / before
        direction += scaled
    is_settled = np.abs((right - applied(times)) / scales).max() < _ACCEPTED
    return times / scales if is_settled else None
