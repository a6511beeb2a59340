"""How low others who mix independently can hold the best of a table's rows.

With two or more others the problem is not convex, and its answer can be irrational. It is bounded
from above by their strategies, and from below by letting them correlate within ever smaller
regions (branch and bound). Floating point only proposes strategies: both bounds are exact.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, count
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.games.numbers import (
    Floats,
    Integers,
    in_proportion,
    whole_numbers,
)
from ludens.games.profiles import Profile, contract, pure_strategy
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_BOUNDING_ENTRIES

_OVERHEAD = 100
_RANDOM_STARTS = 6
_DENOMINATORS = (12, 1_000, 10**12)

# For each of the others, a simplex: a row of whole weights per vertex, all with the same total.
_Region = tuple[Integers, ...]


@dataclass(frozen=True)
class Bounds:
    """The best row earns `high` against `strategies`, and at least `low` against any.

    Attributes:
        correlated: How low the others can hold it if they correlate their actions.
    """

    low: Fraction
    high: Fraction
    strategies: Profile
    correlated: Fraction


def least_maximum(table: Integers, is_enough: Callable[[Bounds], bool]) -> Bounds:
    """Narrow the bounds until they meet, are enough, or have used up the work that is allowed.

    Args:
        table: ``table[row, a1, a2, ...]``, with an axis for each of the others.
    """
    shape, ceilings = table.shape[1:], table.max(axis=0)
    cell = np.unravel_index(ceilings.argmin(), shape)
    best = Fraction(int(ceilings[cell])), tuple(map(pure_strategy, map(int, cell), shape))
    if best[0] == table.reshape(len(table), -1).min(axis=1).max():
        return Bounds(best[0], *best, best[0])
    table = table.astype(object)
    whole = tuple(np.eye(size, dtype=np.int64).astype(object) for size in shape)
    correlated, guess = _relaxed(table, whole)
    best = min(best, (_earned(table, guess), guess), key=lambda pair: pair[0])
    # In these units the answer lies between 0 and 1, whatever outliers the table has.
    floats = ((table - correlated) / (best[0] - correlated or 1)).clip(-1e6, 1e6).astype(np.float64)
    generator, tick = np.random.default_rng(0), count()
    starts: list[Sequence[Any]] = [
        [generator.dirichlet(np.ones(size)) for size in shape] for _ in range(_RANDOM_STARTS)
    ]
    starts.append(guess)
    regions = [(correlated, next(tick), whole)]
    for _ in range(_RANDOM_STARTS + 2 + MAX_BOUNDING_ENTRIES // (table.size + _OVERHEAD)):
        current_budget().check()
        bounds = Bounds(min(regions[0][0], best[0]), *best, correlated)
        if bounds.low == bounds.high or is_enough(bounds):
            break
        if starts:
            for strategies in _rounded(table, _descended(floats, starts.pop())):
                best = min(best, (_earned(table, strategies), strategies), key=lambda pair: pair[0])
            continue
        for half in _halves(heapq.heappop(regions)[2]):
            low, guess = _relaxed(table, half)
            heapq.heappush(regions, (low, next(tick), half))
            if (earned := _earned(table, guess)) < best[0]:
                best = earned, guess
                starts.append(guess)
    return bounds


def _values(table: Integers, strategies: Profile, kept: int | None = None) -> tuple[Integers, int]:
    """The rows against the strategies, but for one whose axis is kept, and their denominator."""
    denominator = 1
    for axis in reversed(range(len(strategies))):
        if axis != kept:
            weights, total = whole_numbers(strategies[axis])
            table = np.moveaxis(table, 1 + axis, -1) @ weights
            denominator *= total
    return table, denominator


def _earned(table: Integers, strategies: Profile) -> Fraction:
    values, denominator = _values(table, strategies)
    return Fraction(values.max(), denominator)


def _relaxed(table: Integers, region: _Region) -> tuple[Fraction, Profile]:
    """The value when the others correlate the region's vertices, and the marginals of that."""
    for vertices in region:
        table = np.moveaxis(table, 1, -1) @ vertices.T
    saddle = saddle_point(table.reshape(len(table), -1))
    joint, _ = whole_numbers(saddle.columns)
    joint = joint.reshape(table.shape[1:])
    marginals = []
    for axis, vertices in enumerate(region):
        weights = np.moveaxis(joint, axis, 0).reshape(len(vertices), -1).sum(axis=1) @ vertices
        marginals.append(in_proportion(weights))
    return saddle.value / prod(vertices[0].sum() for vertices in region), tuple(marginals)


def _halves(region: _Region) -> Iterator[_Region]:
    """The region cut across its longest edge."""
    _, axis, *ends = max(
        (((own[i] - own[j]) ** 2).sum() / own[0].sum() ** 2, axis, i, j)
        for axis, own in enumerate(region)
        for i, j in combinations(range(len(own)), 2)
    )
    for end in ends:
        half = 2 * region[axis]
        half[end] = region[axis][ends].sum(axis=0)
        yield *region[:axis], half, *region[axis + 1 :]


def _descended(table: Floats, start: Sequence[Any]) -> list[Floats]:
    """A local minimum. The unknowns are the probabilities and then the best row's value."""
    from scipy.optimize import minimize

    cuts = np.cumsum(table.shape[1:])
    sums = np.repeat(np.eye(len(cuts), len(cuts) + 1), [*table.shape[1:], 1], axis=1)
    last = np.eye(cuts[-1] + 1)[-1]

    def slack(point: Floats) -> Floats:
        current_budget().check()
        return point[-1] - contract(table, [last, *np.split(point, cuts)[:-1]], 0)

    def slopes(point: Floats) -> Floats:
        parts = np.split(point, cuts)[:-1]
        rows = [[-contract(row, parts, axis) for axis in range(len(parts))] for row in table]
        return np.array([np.concatenate([*row, [1.0]]) for row in rows])

    point = np.concatenate([*start, [0]]).astype(np.float64)
    point[-1] = -slack(point).min()
    constraints: Any = [
        {"type": "ineq", "fun": slack, "jac": slopes},
        {"type": "eq", "fun": lambda point: sums @ point - 1, "jac": lambda _: sums},
    ]
    found = minimize(
        lambda point: point[-1],
        point,
        jac=lambda _: last,
        method="SLSQP",
        bounds=[(0, None)] * cuts[-1] + [(None, None)],
        constraints=constraints,
        options={"ftol": 1e-14},
    ).x
    parts = np.split(np.nan_to_num(found).clip(1e-300, 1), cuts)[:-1]
    return [part / part.sum() for part in parts]


def _rounded(table: Integers, mixtures: list[Floats]) -> Iterator[Profile]:
    """Fractions close by, simplest first, and each with one player's exact optimum put in."""
    for denominator in _DENOMINATORS:
        rough = [[Fraction(p).limit_denominator(denominator) for p in own] for own in mixtures]
        if all(map(any, rough)):
            strategies = tuple(map(in_proportion, rough))
            yield strategies
            for axis in range(len(rough)):
                optimum = saddle_point(_values(table, strategies, axis)[0]).columns
                yield *strategies[:axis], optimum, *strategies[axis + 1 :]
