"""Algorithm B (Dial 2006), for prices that are straight lines.

The traffic from one origin keeps to a *bush*, a set of roads without a cycle. In it the cheapest
and the dearest used route to every place take one pass to find, so routes are never listed.

A `graph` is each road's start and end, and the roads that leave place p, which are
``leaving[first[p]:first[p + 1]]``. Arrays of bushes, flows and prices have a row for each origin.
"""

from typing import Any

import numpy as np

from ludens.runtime.jit import kernel


@kernel
def _sort(graph: Any, bush: Any, origin: int, order: Any) -> int:
    """Fill `order` so that every road of the bush leads forward, and count its places."""
    _, ends, first, leaving = graph
    waiting = np.zeros(len(order), np.int64)
    for road in range(len(ends)):
        if bush[road]:
            waiting[ends[road]] += 1
    order[0], done, count = origin, 0, 1
    while done < count:
        for slot in range(first[order[done]], first[order[done] + 1]):
            road = leaving[slot]
            if bush[road]:
                waiting[ends[road]] -= 1
                if waiting[ends[road]] == 0:
                    order[count] = ends[road]
                    count += 1
        done += 1
    return count


@kernel
def _label(graph: Any, among: Any, order: Any, prices: Any, sign: float, last: Any) -> Any:
    """Each place's least price times `sign`, on the roads `among`, and the last road to it."""
    _, ends, first, leaving = graph
    labels = np.empty(len(last))
    for place in range(len(last)):
        labels[place], last[place] = np.inf, -1
    labels[order[0]] = 0.0
    for place in order:
        for slot in range(first[place], first[place + 1]):
            road = leaving[slot]
            if among[road] and labels[place] + sign * prices[road] < labels[ends[road]]:
                labels[ends[road]] = labels[place] + sign * prices[road]
                last[ends[road]] = road
    return labels


@kernel
def grow(graph: Any, origins: Any, bushes: Any, flows: Any, prices: Any) -> float:
    """Drop idle roads from each bush and add short cuts. Returns what is paid above the least."""
    starts, ends, first, _ = graph
    order, last = np.empty(len(first) - 1, np.int64), np.empty(len(first) - 1, np.int64)
    excess = 0.0
    for row in range(len(origins)):
        bush, flow, price = bushes[row], flows[row], prices[row]
        places = order[: _sort(graph, bush, origins[row], order)]
        least = _label(graph, bush, places, price, 1.0, last)
        for road in range(len(ends)):
            bush[road] = flow[road] > 0 or last[ends[road]] == road
        # Along any road of the bush the dearest price rises, so no added road closes a cycle.
        most = _label(graph, bush, places, price, -1.0, last)
        for road in range(len(ends)):
            if -np.inf < -most[starts[road]] + price[road] < -most[ends[road]]:
                bush[road] = True
        changed = True
        while changed:
            changed = False
            for road in range(len(ends)):
                if least[starts[road]] + price[road] < least[ends[road]]:
                    least[ends[road]], changed = least[starts[road]] + price[road], True
        for road in range(len(ends)):
            if flow[road] > 0:
                excess += flow[road] * (least[starts[road]] + price[road] - least[ends[road]])
    return excess


@kernel
def _shift(
    starts: Any, place: int, ranks: Any, lasts: Any, flow: Any, price: Any, slope: Any, detour: Any
) -> float:
    """Level the dearest and cheapest ways to a place since they parted. Returns the saving."""
    cheap, dear, count = place, place, 0
    difference, steepness, room = 0.0, 0.0, np.inf
    while count == 0 or cheap != dear:
        if ranks[cheap] >= ranks[dear]:
            road, sign = lasts[0, cheap], 1
            cheap = starts[road]
        else:
            road, sign = lasts[1, dear], -1
            dear, room = starts[road], min(room, flow[road])
        detour[count, 0], detour[count, 1] = road, sign
        difference -= sign * price[road]
        steepness += slope[road]
        count += 1
    if difference <= 0:
        return 0.0
    moved = room if steepness * room <= difference else difference / steepness
    for step in range(count):
        road, sign = detour[step, 0], detour[step, 1]
        flow[road] += sign * moved
        price[road] += sign * moved * slope[road]
    return moved * (difference - moved * steepness / 2)


@kernel
def level(graph: Any, origins: Any, bushes: Any, flows: Any, lines: Any, passes: int) -> float:
    """Move `flows` to cheaper routes within the bushes. Returns the fall in the potential.

    Args:
        lines: The prices at the start, their slopes in each road's whole load, and their further
            slopes in the row's own flow.
    """
    prices, shared, own = lines
    starts, roads, size = graph[0], len(graph[0]), len(graph[2]) - 1
    orders, counts = np.empty((len(origins), size), np.int64), np.empty(len(origins), np.int64)
    for row in range(len(origins)):
        counts[row] = _sort(graph, bushes[row], origins[row], orders[row])
    ranks, lasts = np.empty(size, np.int64), np.empty((2, size), np.int64)
    detour, used = np.empty((2 * size, 2), np.int64), np.empty(roads, np.bool_)
    price, slope, before = np.empty(roads), np.empty(roads), np.empty(roads)
    moved, first, saved = np.zeros(roads), flows.copy(), 0.0
    for turn in range(passes * len(origins)):
        row = turn % len(origins)
        flow, order = flows[row], orders[row, : counts[row]]
        for road in range(roads):
            price[road] = prices[row, road] + shared[road] * moved[road]
            price[road] += own[row, road] * (flow[road] - first[row, road])
            slope[road] = shared[road] + own[row, road]
            before[road], used[road] = flow[road], flow[road] > 0
        _label(graph, bushes[row], order, price, 1.0, lasts[0])
        most = _label(graph, used, order, price, -1.0, lasts[1])
        for road in range(roads):
            # Rounding can leave a trace on a road that no traffic reaches.
            if most[starts[road]] == np.inf:
                flow[road] = 0.0
        for rank in range(len(order)):
            ranks[order[rank]] = rank
        for rank in range(len(order) - 1, 0, -1):
            place = order[rank]
            if lasts[1, place] >= 0 and lasts[1, place] != lasts[0, place]:
                saved += _shift(starts, place, ranks, lasts, flow, price, slope, detour)
        for road in range(roads):
            moved[road] += flow[road] - before[road]
    return saved
