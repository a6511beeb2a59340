"""The stationary distribution of a chain whose rates differ by any number of orders of magnitude.

A rate is ``exp(weight - strength * cost)``. Costs are whole numbers and are added apart from the
weights, so two routes of equal cost keep their true ratio however strong selection is. States are
eliminated without subtraction (Grassmann, Taksar and Heyman 1985).
"""

import numpy as np

from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly

_MAX_PLAIN_STATES = 256


def stationary(costs: Floats, weights: Floats, strength: float) -> Floats:
    """The distribution of an irreducible chain with rates ``[from, to]``, which are overwritten.

    Raises:
        Stopped: If the budget ends first.
    """
    size = len(costs)
    reroute = plain_reroute
    if size > _MAX_PLAIN_STATES:
        from ludens.evolution.chains_kernel import reroute

        interruptibly(lambda: reroute(costs, weights, 0, strength))
    with np.errstate(over="ignore", under="ignore"):
        for last in range(size - 1, 0, -1):
            current_budget().check()
            cost, weight = _sum(costs[last, :last], weights[last, :last], strength)
            costs[:last, last] -= cost
            weights[:last, last] -= weight
            reroute(costs, weights, last, strength)
        depths, logs = np.zeros(size), np.zeros(size)
        for state in range(1, size):
            depths[state], logs[state] = _sum(
                depths[:state] + costs[:state, state],
                logs[:state] + weights[:state, state],
                strength,
            )
        logs -= strength * (depths - depths.min())
        masses = np.exp(logs - logs.max())
        return masses / masses.sum()


def plain_reroute(costs: Floats, weights: Floats, last: int, strength: float) -> None:
    """Add to each rate among the earlier states the route through `last`."""
    direct = costs[:last, :last]
    detour = costs[:last, last, None] + costs[last, :last]
    least = np.minimum(direct, detour)
    weights[:last, :last] = np.logaddexp(
        weights[:last, :last] - strength * (direct - least),
        weights[:last, last, None] + weights[last, :last] - strength * (detour - least),
    )
    costs[:last, :last] = least


def _sum(costs: Floats, weights: Floats, strength: float) -> tuple[float, float]:
    least = costs.min()
    return least, np.logaddexp.reduce(weights - strength * (costs - least))
