"""Steps of the Moran and pairwise-comparison processes.

Step number s uses the random numbers 4s to 4s + 3 of its run: who, from whom, whether to copy, and
mutation. So a run does not depend on how it is sliced. Payoffs are whole numbers, so that totals
which are updated for ever do not drift.

The kernels make the steps from `first` up to `last`, write the counts into row k of `history`
after k times `interval` steps, and return the number of the next step. That is before `last` if no
further change is possible.
"""

import math
from typing import Any

import numpy as np

from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_uniform

_LEAST_FITNESS = 1e-300


@kernel(inline=True)
def _other_than(excluded: int, first: int, count: int, draw: float) -> int:
    """One of `count` numbers from `first`, but not `excluded`."""
    chosen = first + int(draw * (count - 1))
    return chosen + (chosen >= excluded)


@kernel(inline=True)
def mutated(kind: int, first: int, count: int, draw: float, mutation: float) -> int:
    if draw < mutation and count > 1:
        return _other_than(kind, first, count, draw / mutation)
    return kind


@kernel(inline=True)
def count_alive(counts: Any) -> int:
    alive = 0
    for count in counts:
        alive += count > 0
    return alive


@kernel
def _meet_in_groups(totals: Any, counts: Any, others: Any, table: Any) -> None:
    """Set each strategy's total to its mean payoff among partners drawn without replacement.

    One chance for each column serves all strategies: it is that of a draw from everyone, which
    misses a given member of a strategy in proportion to those of it who are left.
    """
    met, kinds = others[0].sum(), len(counts)
    logs = np.zeros((kinds, met + 1))
    for kind in range(kinds):
        for taken in range(met):
            left = counts[kind] - taken
            factor = math.log(left / (taken + 1)) if left > 0 else -math.inf
            logs[kind, taken + 1] = logs[kind, taken] + factor
    chances = np.zeros(len(others))
    for column in range(len(others)):
        for kind in range(kinds):
            chances[column] += logs[kind, others[column, kind]]
    top = chances.max()
    for column in range(len(others)):
        chances[column] = math.exp(chances[column] - top)
    for kind in range(kinds):
        total = whole = 0.0
        for column in range(len(others)):
            chance = chances[column] * (counts[kind] - others[column, kind])
            total += chance * table[kind, column]
            whole += chance
        totals[kind] = round(total / whole) if whole > 0 else 0


@kernel
def well_mixed(
    kinds: Any,
    counts: Any,
    history: Any,
    effects: Any,
    totals: Any,
    layout: Any,
    groups: tuple[Any, Any],
    rule: tuple[bool, float, float, float],
    key: np.uint64,
    span: tuple[int, int, int],
) -> int:
    """`effects[j, i]` is what i earns from j, and `totals[i]` from everyone, itself included.

    A row of `layout` is a population's first individual, size, first strategy, number of
    strategies, and the number of opponents that a member has. Where they meet in groups,
    `groups` has the `others` and the table, and totals are means against a single opponent.
    """
    is_moran, intercept, slope, mutation = rule
    first, last, interval = span
    size, due = len(kinds), (first // interval + 1) * interval
    running = np.empty(len(counts))
    others, table = groups
    if len(others):
        _meet_in_groups(totals, counts, others, table)
    stale = True
    alive = count_alive(counts)
    for step in range(first, last):
        if alive == len(layout) and mutation == 0:
            return step
        who = int(random_uniform(key, 4 * step) * size)
        own = int(who >= layout[0, 1])
        lowest, choices, per_opponent = layout[own, 2], layout[own, 3], slope / layout[own, 4]
        old: Any = np.int64(kinds[who])
        new = old
        draw, chance = random_uniform(key, 4 * step + 1), random_uniform(key, 4 * step + 3)
        if is_moran:
            if stale:
                for row in range(len(layout)):
                    total, scale = 0.0, slope / layout[row, 4]
                    for kind in range(layout[row, 2], layout[row, 2] + layout[row, 3]):
                        fitness = intercept + scale * (totals[kind] - effects[kind, kind])
                        total += counts[kind] * max(fitness, _LEAST_FITNESS)
                        running[kind] = total
                stale = False
            mark, new = draw * running[lowest + choices - 1], lowest
            for kind in range(lowest, lowest + choices - 1):
                new += running[kind] <= mark
            new = mutated(new, lowest, choices, chance, mutation)
        elif chance < mutation:
            new = mutated(old, lowest, choices, chance, mutation)
        else:
            model = np.int64(kinds[_other_than(who, layout[own, 0], layout[own, 1], draw)])
            if model != old:
                lag = totals[old] - effects[old, old] - totals[model] + effects[model, model]
                if random_uniform(key, 4 * step + 2) * (1 + math.exp(per_opponent * lag)) < 1:
                    new = model
        if new != old:
            kinds[who] = new
            counts[old] -= 1
            counts[new] += 1
            alive += int(counts[new] == 1) - int(counts[old] == 0)
            for kind in range(len(counts)):
                totals[kind] += effects[new, kind] - effects[old, kind]
            if len(others):
                _meet_in_groups(totals, counts, others, table)
            stale = True
        if step + 1 == due:
            for kind in range(len(counts)):
                history[due // interval, kind] = counts[kind]
            due += interval
    return last
