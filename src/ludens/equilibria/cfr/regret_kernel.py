"""Updates of counterfactual regret over the parts of a `Layout`.

The state is one array of rows, each with an entry per place. Indices are unsigned, which spares
the loops a test for negative ones and lets them use vector instructions. Entries below
1e-150 become zero, because arithmetic on the smallest floats is very slow.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.runtime.jit import kernel

Counts = NDArray[np.int64]
Places = NDArray[np.uint32]
Part = tuple[Counts, Places, Counts, Places, Places, Floats]

_REGRETS, _STRATEGY, _PLAN, _AVERAGE, _VALUES = range(5)
_U = np.uint64
# Sets handled at once, few enough that their rows stay in the nearest cache between passes.
_TILE = 256


@kernel(inline=True)
def _multiply(part: Part, plans: Floats, values: Floats) -> None:
    """Set each of the part's places to what it earns at once against the others' plans."""
    groups, _, lengths, rows, columns, payoffs = part
    for place in range(groups[0, 0] - 1, groups[-1, 0] + groups[-1, 1] * groups[-1, 2]):
        values[_U(place)] = 0.0
    k, one, two, three = _U(0), _U(1), _U(2), _U(3)
    for bundle in range(len(lengths)):
        a = b = c = d = 0.0
        end = k + _U(4 * lengths[bundle])
        if len(columns) == 1:
            while k < end:
                a += payoffs[k] * plans[columns[0, k]]
                b += payoffs[k + one] * plans[columns[0, k + one]]
                c += payoffs[k + two] * plans[columns[0, k + two]]
                d += payoffs[k + three] * plans[columns[0, k + three]]
                k += _U(4)
        while k < end:
            term = payoffs[k]
            for other in range(len(columns)):
                term *= plans[columns[other, k]]
            a, b, c, d = b, c, d, a + term
            k += one
        row = _U(4 * bundle)
        values[rows[row]], values[rows[row + one]] = a, b
        values[rows[row + two]], values[rows[row + three]] = c, d


@kernel
def update(part: Part, state: Floats, rates: Floats, step: int, scratch: Floats) -> None:
    """One iteration for one part.

    Args:
        rates: ``[step]``: the factors on positive regrets, on negative regrets and on the average,
            and the weight of the latest regret as a prediction of the next.
        scratch: Two rows of at least 256 entries.
    """
    groups, above = part[0], part[1]
    regrets, strategy, plan = state[_REGRETS], state[_STRATEGY], state[_PLAN]
    average, values = state[_AVERAGE], state[_VALUES]
    expected, totals = scratch[0], scratch[1]
    kept, kept_negative = rates[step, 0], rates[step, 1]
    fading, foresight = rates[step, 2], rates[step, 3]
    _multiply(part, plan, values)
    for group in range(len(groups) - 1, -1, -1):
        sets, actions = groups[group, 1], groups[group, 2]
        for tile in range(0, sets, _TILE):
            count, first = _U(min(_TILE, sets - tile)), groups[group, 0] + tile
            for j in range(count):
                expected[j], totals[j] = 0.0, 0.0
            for action in range(actions):
                row = _U(first + action * sets)
                for j in range(count):
                    expected[j] += strategy[row + j] * values[row + j]
            for action in range(actions):
                row = _U(first + action * sets)
                for j in range(count):
                    latest, old = values[row + j] - expected[j], regrets[row + j]
                    regret = old * (kept if old > 0 else kept_negative) + latest
                    regrets[row + j] = regret
                    floor = regret if regret > 0 or kept_negative > 0 else 0.0
                    weight = floor + foresight * latest
                    weight = weight if weight > 1e-150 else 0.0
                    strategy[row + j] = weight
                    totals[j] += weight
            start = _U(groups[group, 3] + tile)
            for j in range(count):
                values[above[start + j]] += expected[j]
            for j in range(count):
                # Where no regret is positive, play is uniform.
                expected[j] = 0.0 if totals[j] > 0 else 1 / actions
                totals[j] = 1 / (totals[j] if totals[j] > 0 else 1.0)
            for action in range(actions):
                row = _U(first + action * sets)
                for j in range(count):
                    strategy[row + j] = strategy[row + j] * totals[j] + expected[j]

    for group in range(len(groups)):
        sets, actions = groups[group, 1], groups[group, 2]
        for tile in range(0, sets, _TILE):
            count, start = _U(min(_TILE, sets - tile)), _U(groups[group, 3] + tile)
            for j in range(count):
                expected[j] = plan[above[start + j]]
            for action in range(actions):
                row = _U(groups[group, 0] + tile + action * sets)
                for j in range(count):
                    # The plan that this iteration faced joins the average, whose weights sum to 1.
                    mean = average[row + j] * fading + plan[row + j] * (1 - fading)
                    average[row + j] = mean if mean > 1e-150 else 0.0
                    plan[row + j] = expected[j] * strategy[row + j]


@kernel
def alternate(first: Part, second: Part, state: Floats, rates: Floats, scratch: Floats) -> None:
    """An iteration for each row of `rates`, in a game of two players with one part each."""
    for step in range(len(rates)):
        update(first, state, rates, step, scratch)
        update(second, state, rates, step, scratch)


@kernel
def reply(part: Part, plans: Floats, values: Floats) -> tuple[float, float]:
    """What the best reply in a part earns against the others' plans, and what its own plan does."""
    groups, above = part[0], part[1]
    _multiply(part, plans, values)
    earned = 0.0
    for row in part[3]:
        earned += values[row] * plans[row]
    for group in range(len(groups) - 1, -1, -1):
        first, sets, start = _U(groups[group, 0]), _U(groups[group, 1]), _U(groups[group, 3])
        for action in range(1, groups[group, 2]):
            row = first + _U(action) * sets
            for j in range(sets):
                best, own = values[first + j], values[row + j]
                values[first + j] = own if own > best else best
        for j in range(sets):
            values[above[start + j]] += values[first + j]
    return values[groups[0, 0] - 1], earned
