"""Following unequal bidders' first-order conditions down from a highest bid.

Time is minus the logarithm of the chance that everybody bids less. A bidder's *stake* is its value
less the bid in a first-price auction, and its value times its chance of winning in an all-pay one.
If the bid falls at some *pace*, a bidder is indifferent when the logarithm of its quantile falls at
the rate 1 - pace / stake. Those with a smaller stake wait, and the rates sum to 1, which fixes the
pace. So bidders with lower values join as the bid comes within their reach.
"""

import math
from typing import Any

import numpy as np

from ludens.runtime.jit import kernel

_RARE = 1e-12
# A first-price bidder whose lowest value is above its rivals' nears its lowest bid only as the
# logarithm of its quantile falls. A shot cut short there is judged too high when it is too low.
_RAREST = 1e-290


@kernel
def _rates(
    cells: Any, at: Any, starts: Any, counts: Any, all_pay: bool, row: Any, rates: Any
) -> float:
    """Fill in the rates and return the pace, which is 0 if fewer than two bidders can profit."""
    kinds, everybody = len(counts), 1.0
    if all_pay:
        for kind in range(kinds):
            everybody *= row[2 + kind] ** counts[kind]
    for kind in range(kinds):
        quantile, cell = row[2 + kind], at[kind]
        while cell > starts[kind] and quantile <= cells[cell, 0]:
            cell -= 1
        at[kind] = cell
        along = min(1.0, (quantile - cells[cell, 0]) / (cells[cell, 1] - cells[cell, 0]))
        value = cells[cell, 2] + along * (cells[cell, 3] - cells[cell, 2])
        worth = value * everybody / quantile if all_pay else value
        # Until the pace is known, this holds the stake.
        rates[kind] = 0.0 if worth <= row[1] else worth if all_pay else worth - row[1]
    pace, waiting = 0.0, True
    while waiting:
        active = inverses = 0.0
        for kind in range(kinds):
            if rates[kind] > 0:
                active += counts[kind]
                inverses += counts[kind] / rates[kind]
        if active < 2:
            return 0.0
        pace, waiting = (active - 1) / inverses, False
        for kind in range(kinds):
            if active > 2 and 0 < rates[kind] < pace:
                rates[kind], waiting = 0.0, True
    for kind in range(kinds):
        rates[kind] = max(0.0, 1 - pace / rates[kind]) if rates[kind] > 0 else 0.0
    return pace


@kernel
def shoot(
    cells: Any, starts: Any, counts: Any, all_pay: bool, reserve: float, path: Any
) -> tuple[int, bool]:
    """Continue ``path[0]`` by the midpoint rule. Return the rows used and whether it began too low.

    Args:
        cells: For each cell of each prior, its two quantiles, its two values, and the quantile of
            the next jump in values below it.
        starts: Where each prior's cells begin, and where the last ends.
        counts: How many bidders share each prior.
        path: Overwritten with rows of the time, the bid and each prior's quantile.
    """
    kinds = len(counts)
    at, stops = np.empty(kinds, np.int64), np.empty(kinds)
    rates, middle = np.empty(kinds), np.empty(kinds + 2)
    for kind in range(kinds):
        at[kind] = starts[kind + 1] - 1
    for step in range(1, len(path)):
        row, after = path[step - 1], path[step]
        pace = _rates(cells, at, starts, counts, all_pay, row, rates)
        if pace == 0:
            return step, False
        if row[1] <= reserve:
            return step, True
        # Steps start tiny, for the sake of long tails, and lengthen as winning becomes rare.
        span = min(0.02, 1e-13 + 0.02 * row[0], 5e-4 * math.exp(min(row[0], 20.0) / 2))
        if row[0] > 30 and not all_pay:
            span = 0.1
        ending, likeliest = -1, 0.0
        if pace * span >= row[1] - reserve:
            span, ending = (row[1] - reserve) / pace, kinds
        for kind in range(kinds):
            stops[kind] = cells[at[kind], 4]
            if row[2 + kind] * (1 - rates[kind] * span) < stops[kind]:
                needed = math.log(row[2 + kind] / stops[kind]) / rates[kind]
                if needed < span:
                    span, ending = needed, kind
        middle[1] = row[1] - pace * span / 2
        for kind in range(kinds):
            middle[2 + kind] = row[2 + kind] * math.exp(-rates[kind] * span / 2)
        pace = _rates(cells, at, starts, counts, all_pay, middle, rates)
        if pace == 0:
            return step, False
        after[0] = row[0] + span
        after[1] = reserve if ending == kinds else max(reserve, row[1] - pace * span)
        for kind in range(kinds):
            fallen = row[2 + kind] * math.exp(-rates[kind] * span)
            after[2 + kind] = stops[kind] if kind == ending else max(fallen, stops[kind])
            if after[2 + kind] < (_RARE if all_pay else _RAREST):
                return step, False
            likeliest = max(likeliest, after[2 + kind])
        if likeliest < _RARE:
            return step, False
    return len(path), False
