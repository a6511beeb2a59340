"""Traffic assignment: the flow in which every used route of a trip has the least price.

Prices are costs for selfish drivers (Wardrop 1952), and marginal costs for the best flow (Beckmann,
McGuire and Winsten 1956). Newton's method finds the flow in floating point, with Algorithm B for
each step. It is then made exact where it can be, and its gap is computed again from its routes.

Costs of the form a + bx give fractions unless very many routes are in use, and other costs give
them when the flows are simple fractions. Where a cost has a kink, the best flow averages its slope
over 1e-8 of the traffic, and its gap is below 1e-7. Where a cost jumps there may be no equilibrium.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from ludens.equilibria.congestion import bushes_kernel
from ludens.games.congestion import Polynomial
from ludens.games.numbers import Floats, Number
from ludens.games.rationals import fraction
from ludens.games.roads import RoadNetwork, Route, Trip
from ludens.runtime.budget import current_budget
from ludens.runtime.limits import markets as limits

# For each trip, the traffic on each route that it uses.
Routing = tuple[Mapping[Route, Any], ...]

TOLERANCE = 1e-10
# At a kink the marginal cost jumps, so it is averaged over ever smaller parts of the traffic.
_WIDTHS = (1e-2, 1e-4, 1e-6, 1e-8)
_TOLERANCE_AT_KINKS = 1e-7
_PASSES = 12
_NEARLY_LEVEL = 0.1
# The search ends after so many steps without progress, or three that end where a price jumps.
_PATIENCE = 90
_PROGRESS = 0.9
_TRACE = 1e-13
_MAX_GUESSED_DENOMINATOR = 10**4


@dataclass(frozen=True)
class Prices:
    """What guides each trip: a road's cost, its toll, and the delay to traffic that one cares for.

    Attributes:
        care: The part of a road's traffic whose delay counts: 0 if selfish, 1 for the best flow.
        crowds: If it is given, the players on each trip, who each count their own load's delay.
        background: Other traffic on each road, which stays where it is.
        width: The load over which the slope at a kink is averaged.
    """

    network: RoadNetwork
    care: Fraction = Fraction(0)
    crowds: Sequence[int] = ()
    tolls: Sequence[Any] = ()
    background: Sequence[Any] = ()
    width: float = 0

    @property
    def is_affine(self) -> bool:
        costs = (road.cost for road in self.network.roads)
        return all(isinstance(cost, Polynomial) and len(cost.terms) <= 2 for cost in costs)

    @property
    def has_jumps(self) -> bool:
        return bool(self.care or self.crowds) and bool(self.network.cost_table.kinked.any())

    @cached_property
    def _extras(self) -> list[Any]:
        return [np.array(own or [0], float) for own in (self.tolls, self.background)]

    def floats(self, loads: Floats, flows: Floats) -> Floats:
        """The prices at these loads: one row, or with `crowds` one for each trip's `flows`."""
        table, (tolls, background) = self.network.cost_table, self._extras
        prices = np.maximum(table.values(loads + background), 0)[None] + tolls
        if not (self.care or self.crowds):
            return prices
        minded = flows / np.array(self.crowds)[:, None] if self.crowds else float(self.care) * loads
        return prices + minded * np.maximum(table.slopes(loads + background, self.width), 0)

    def exact(self, road: int, load: Fraction, trip: int, flow: Fraction) -> Number:
        """One of the same prices, as a fraction if it is rational."""
        cost = self.network.roads[road].cost
        minded = flow / self.crowds[trip] if self.crowds else self.care * load
        load += self.background[road] if self.background else 0
        toll = self.tolls[road] if self.tolls else 0
        return cost(load) + toll + (minded * cost.slope(load) if minded else 0)

    def coefficients(self, road: int, load: Fraction, trip: int, flow: Fraction) -> Any:
        """An affine price, and its slopes in another trip's traffic and in this trip's."""
        now = self.exact(road, load, trip, flow)
        return now, *(self.exact(road, load + 1, trip, flow + own) - now for own in (0, 1))


@dataclass(frozen=True)
class Assignment:
    """Traffic on routes, judged at some prices. Its numbers are all fractions, or all floats.

    Attributes:
        prices: Each road's, as the first trip sees it.
        excess: For each trip, the price that a traveller pays on average above the least.
        gap: The relative gap: all that is paid above the least, as a part of all that is paid.
    """

    routes: Routing
    loads: tuple[Any, ...]
    prices: tuple[Any, ...]
    excess: tuple[Any, ...]
    gap: Number
    converged: bool = True

    @property
    def exact(self) -> bool:
        return isinstance(self.gap, Fraction)


def assign(
    prices: Prices,
    trips: Sequence[Trip] = (),
    tolerance: float | None = None,
    start: Sequence[float] = (),
) -> Assignment:
    """Level the prices for these trips, by default the network's.

    Args:
        start: Prices whose cheapest routes carry all traffic at first; by default the empty roads'.
    """
    trips = trips or prices.network.trips
    bushes = _Bushes(prices, trips, start)
    tolerance = tolerance or (_TOLERANCE_AT_KINKS if prices.has_jumps else TOLERANCE)
    for width in _WIDTHS if prices.has_jumps else (0,):
        prices = replace(prices, width=width * bushes.scale)
        bushes.settle(prices, max(tolerance / 4, width))
    routes = tuple(map(bushes.routes, range(len(trips))))
    for guess in _exact_guesses(prices, trips, routes):
        if (found := judged(prices, trips, guess)).exact and not found.gap:
            return found
    found = judged(prices, trips, routes)
    return replace(found, converged=found.gap <= tolerance)


def loads_of(routes: Sequence[Mapping[Route, Any]], roads: int) -> list[Any]:
    """Each road's traffic, in the arithmetic of the routes'."""
    loads = [0 * next(iter(routes[0].values()))] * roads
    for own in routes:
        for route, flow in own.items():
            for road in route:
                loads[road] += flow
    return loads


def judged(prices: Prices, trips: Sequence[Trip], routes: Routing) -> Assignment:
    """The routes with their gap, which owes nothing to the way in which they were found."""
    network = prices.network
    loads = loads_of(routes, len(network.roads))
    flows = [loads_of([own], len(loads)) for own in routes] if prices.crowds else [loads]
    if isinstance(loads[0], float):
        rows = prices.floats(np.array(loads), np.array(flows)).tolist()
    else:
        rows = [
            [prices.exact(road, load, row, own[road]) for road, load in enumerate(loads)]
            for row, own in enumerate(flows)
        ]
        if any(isinstance(price, float) for row in rows for price in row):
            rounded = ({route: float(flow) for route, flow in own.items()} for own in routes)
            return judged(prices, trips, tuple(rounded))
    zero = 0 * loads[0]
    least, excess, paid = {}, [], zero
    for position, (trip, own) in enumerate(zip(trips, routes, strict=True)):
        row = position if prices.crowds else 0
        if (row, trip.origin) not in least:
            least[row, trip.origin] = network.cheapest(trip.origin, rows[row])[0]
        total = sum(flow * rows[row][road] for route, flow in own.items() for road in route)
        excess.append(max(zero, total / trip.size - least[row, trip.origin][trip.destination]))
        paid += total
    above = sum(trip.size * own for trip, own in zip(trips, excess, strict=True))
    return Assignment(routes, tuple(loads), tuple(rows[0]), tuple(excess), above / (paid or 1))


class _Bushes:
    """The traffic from each origin, or of each trip if prices differ by trip, as it settles."""

    def __init__(self, prices: Prices, trips: Sequence[Trip], start: Sequence[float]) -> None:
        self.network = network = prices.network
        self.trips, self.scale = trips, float(sum(trip.size for trip in trips))
        keys = [(trip.origin, bool(prices.crowds) and row) for row, trip in enumerate(trips)]
        rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        self.rows = [rows[key] for key in keys]
        self.origins = np.array([network.places[origin] for origin, _ in rows], np.int64)
        pairs = [(network.places[road.start], network.places[road.end]) for road in network.roads]
        starts, ends = np.array(pairs, np.int64).T.copy()
        leaving = np.argsort(starts, kind="stable")
        first = np.searchsorted(starts[leaving], np.arange(len(network.places) + 1))
        self.graph = starts, ends, first, leaving
        self.flows = np.zeros((len(rows), len(starts)))
        self.bushes = np.zeros(self.flows.shape, bool)
        start = start or prices.floats(self.flows[0], self.flows)[0].tolist()
        trees = [network.cheapest(origin, start)[1] for origin, _ in rows]
        for bush, tree in zip(self.bushes, trees, strict=True):
            bush[list(tree.values())] = True
        for trip, row in zip(trips, self.rows, strict=True):
            self.flows[row, network.route_to(trip.destination, trees[row])] += float(trip.size)

    def settle(self, prices: Prices, tolerance: float) -> None:
        grow = bushes_kernel.grow.often(10 * self.flows.size)
        level = bushes_kernel.level.often(10 * _PASSES * self.flows.size)
        least, idle = np.inf, 0
        for _ in range(limits.MAX_ASSIGNMENT_STEPS):
            current_budget().check()
            lines = now, shared, own = self._lines(prices)
            before = self.bushes.copy()
            excess = grow(self.graph, self.origins, self.bushes, self.flows, now)
            if excess <= tolerance * (now * self.flows).sum():
                return
            if excess < _PROGRESS * least:
                least, idle = excess, 0
            target = self.flows.copy()
            saved = level(self.graph, self.origins, self.bushes, target, lines, _PASSES)
            step = target - self.flows
            # Prices times the step would lose this small number among large ones that cancel.
            descent = saved + (shared @ step.sum(axis=0) ** 2 + (own * step**2).sum()) / 2
            if descent > 0:
                part, is_level = _step_length(partial(self._tilt, prices, now, step), descent)
                self.flows = target if part == 1 else self.flows + part * step
                idle += 1 if is_level else _PATIENCE // 3
            if (not descent > 0 or idle >= _PATIENCE) and (self.bushes == before).all():
                return

    def _tilt(self, prices: Prices, now: Floats, step: Floats, part: float) -> float:
        """How much the potential's slope along a step has risen after a part of it."""
        flows = self.flows + part * step
        return float(((prices.floats(flows.sum(axis=0), flows) - now) * step).sum())

    def _lines(self, prices: Prices) -> tuple[Floats, Floats, Floats]:
        """The prices, and their slopes in each road's load and in a row's own flow."""
        flows, loads = self.flows, self.flows.sum(axis=0)
        nudge = prices.width / 8 or 1e-7 * (loads + 1e-6 * self.scale)
        # A cost need not be defined beyond all the traffic that there is.
        nudge = np.where(loads + nudge > self.scale, -nudge, nudge)
        now = prices.floats(loads, flows)
        shared = ((prices.floats(loads + nudge, flows) - now) / nudge).max(axis=0)
        own = (prices.floats(loads, flows + nudge) - now) / nudge if prices.crowds else 0
        rows = np.zeros(flows.shape)
        return rows + now, np.maximum(shared, 0), rows + np.maximum(own, 0)

    @cached_property
    def _arriving(self) -> dict[str, list[int]]:
        arriving = defaultdict(list)
        for position, road in enumerate(self.network.roads):
            arriving[road.end].append(position)
        return arriving

    @cached_property
    def _unrouted(self) -> list[list[float]]:
        return self.flows.tolist()

    def routes(self, position: int) -> dict[Route, float]:
        """Take one trip's routes out of the flows, by going back along the fullest roads."""
        trip, flow = self.trips[position], self._unrouted[self.rows[position]]
        left = size = float(trip.size)
        found: dict[Route, float] = {}
        current_budget().check()
        while left > _TRACE * size:
            place, route = trip.destination, list[int]()
            while place != trip.origin:
                road = max(self._arriving[place], key=flow.__getitem__)
                if flow[road] <= 0:
                    break
                route.append(road)
                place = self.network.roads[road].start
            if not route:
                break
            taken = min(left, *(flow[road] for road in route))
            for road in route:
                flow[road] -= taken
            if place == trip.origin:
                found[tuple(reversed(route))] = taken
                left -= taken
        if not found:  # The trip is lost in the rounding of far larger ones.
            costs = self.network.cost_table.values(self.flows.sum(axis=0)).tolist()
            last = self.network.cheapest(trip.origin, costs)[1]
            return {self.network.route_to(trip.destination, last): size}
        kept = {route: own for route, own in found.items() if own > _TRACE * size}
        scale = size / sum(kept.values())
        return {route: own * scale for route, own in sorted(kept.items())}


def _step_length(tilt: Callable[[float], float], descent: float) -> tuple[float, bool]:
    """The part of a step at which the potential stops falling, and whether it is level there.

    Its slope is the tilt less the descent.
    """
    if tilt(1) < (1 + _NEARLY_LEVEL) * descent and tilt(0.5) < descent:
        return 1, True
    low, high = 0.0, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        if (tilted := tilt(middle)) > descent:
            high = middle
        elif tilted > (1 - _NEARLY_LEVEL) * descent:
            return middle, True
        else:
            low = middle
    return high, False


def _exact_guesses(prices: Prices, trips: Sequence[Trip], routes: Routing) -> Iterator[Routing]:
    """Routings in fractions near the one that was found, for the caller to check."""
    if sum(map(len, routes)) - len(trips) > limits.MAX_EXACT_ROUTES or prices.has_jumps:
        return
    short = tuple(map(_in_short_fractions, trips, routes))
    if prices.is_affine:
        guess = _levelled(prices, tuple(map(_in_fractions, trips, routes, short)))
        # A route that was about to be abandoned comes out negative.
        while any(flow < 0 for own in guess for flow in own.values()):
            kept = ({route: flow for route, flow in own.items() if flow >= 0} for own in guess)
            guess = _levelled(prices, tuple(map(_rescaled, trips, kept)))
        yield tuple({route: flow for route, flow in own.items() if flow} for own in guess)
    if all(sum(own.values()) == trip.size for trip, own in zip(trips, short, strict=True)):
        yield short


def _in_short_fractions(trip: Trip, routes: Mapping[Route, float]) -> dict[Route, Fraction]:
    shares = {
        route: (Fraction(flow) / trip.size).limit_denominator(_MAX_GUESSED_DENOMINATOR)
        for route, flow in routes.items()
    }
    return {route: share * trip.size for route, share in shares.items() if share}


def _in_fractions(
    trip: Trip, routes: Mapping[Route, float], short: Mapping[Route, Fraction]
) -> dict[Route, Fraction]:
    return _rescaled(trip, {route: short.get(route, Fraction(0)) for route in routes})


def _rescaled(trip: Trip, routes: Mapping[Route, Fraction]) -> dict[Route, Fraction]:
    """With the trip's whole traffic, and the fullest route first."""
    fullest = max(routes, key=routes.__getitem__)
    rest = {route: flow for route, flow in routes.items() if route != fullest}
    return {fullest: trip.size - sum(rest.values()), **rest}


def _levelled(prices: Prices, routes: Routing) -> Routing:
    """The flows on the same routes at which each trip's affine prices are equal.

    The unknowns are the traffic to move from a trip's first route to each of its others. Any that
    the equations leave free are 0.
    """
    moves = [(trip, route) for trip, own in enumerate(routes) for route in [*own][1:]]
    if not moves:
        return routes
    firsts = [next(iter(own)) for own in routes]
    detours = [
        dict.fromkeys({*route} - {*firsts[trip]}, 1) | dict.fromkeys({*firsts[trip]} - {*route}, -1)
        for trip, route in moves
    ]
    loads, rows = loads_of(routes, len(prices.network.roads)), []
    for (trip, _), detour in zip(moves, detours, strict=True):
        current_budget().check()
        flow, row = loads_of([routes[trip]], len(loads)), [fmpq(0)] * (len(moves) + 1)
        for road, sign in detour.items():
            line = prices.coefficients(road, loads[road], trip, flow[road])
            now, by_others, by_own = (fmpq(*own.as_integer_ratio()) for own in line)
            row[-1] -= sign * now
            for column, other in enumerate(detours):
                if road in other:
                    moved = by_own if moves[column][0] == trip else by_others
                    row[column] += sign * other[road] * moved
        rows.append(row)
    levelled = [dict(own) for own in routes]
    for *row, amount in fmpq_mat(rows).rref()[0].tolist():
        if any(row):
            trip, route = moves[row.index(fmpq(1))]
            levelled[trip][route] += (shift := fraction(amount))
            levelled[trip][firsts[trip]] -= shift
    return tuple(levelled)
