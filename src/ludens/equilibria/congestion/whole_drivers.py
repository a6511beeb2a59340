"""Players who each pick one route (Rosenthal 1973). Like players are counted, not told apart."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain, combinations
from typing import Any

import numpy as np

from ludens.equilibria.congestion.assignment import Assignment, Routing, loads_of
from ludens.games.numbers import Number
from ludens.games.roads import RoadNetwork, Route
from ludens.runtime.budget import current_budget
from ludens.runtime.limits import markets as limits

# What a road costs the last of so many players.
Price = Callable[[int, int], Any]

# Irrational costs that differ by less than this part of their size count as equal.
_ROUNDING = 1e-12
_SCREEN = 1e-9


@dataclass(frozen=True)
class Listing:
    """Pure equilibria from the dearest down, and the cheapest routing of all.

    Attributes:
        count: How many equilibria there are, or None if only the worst and the best are given.
    """

    equilibria: Sequence[Assignment]
    count: int | None
    optimum: Assignment


class Drivers:
    """A network's whole players. Routings here count players, and assignments count traffic."""

    def __init__(self, network: RoadNetwork) -> None:
        assert network.load
        self.network, self.load = network, network.load
        self.cost: Price = cache(lambda road, users: network.roads[road].cost(users * self.load))

    def _marginal(self, road: int, users: int) -> Number:
        return users * self.cost(road, users) - (users - 1) * self.cost(road, users - 1)

    def equilibrium_near(self, flow: Assignment) -> Assignment:
        """Best replies lower Rosenthal's potential, so they end in a pure equilibrium."""
        return self.judged(self._improved(self._rounded(flow), self.cost))

    def optimum_near(self, flow: Assignment) -> Assignment:
        """A routing that moving any one player cannot improve."""
        return self.judged(self._improved(self._rounded(flow), self._marginal))

    def _rounded(self, flow: Assignment) -> list[Counter[Route]]:
        return list(map(_apportioned, flow.routes, self.network.crowds))

    def _improved(self, counts: list[Counter[Route]], exact: Price) -> list[Counter[Route]]:
        # Floats do nearly all of the work, far more quickly.
        for price in cache(lambda road, users: float(exact(road, users))), exact:
            while sum(self._move(counts, *reply) for reply in self._replies(counts, price)):
                pass
        return counts

    @staticmethod
    def _move(
        counts: list[Counter[Route]], trip: int, route: Route, reply: Route, gain: Any
    ) -> bool:
        if gain:
            counts[trip][reply] += 1
            counts[trip] -= Counter([route])
        return bool(gain)

    def _replies(self, counts: Sequence[Mapping[Route, int]], price: Price) -> Iterator[Any]:
        """Each trip and used route, with the best reply from it and the gain.

        The caller may move the player to that reply before asking for the next.
        """
        network = self.network
        for position, trip in enumerate(network.trips):
            for route in list(counts[position]):
                loads, own = loads_of(counts, len(network.roads)), set(route)
                prices = [price(road, load + (road not in own)) for road, load in enumerate(loads)]
                least, last = network.cheapest(trip.origin, prices)
                paid = sum(prices[road] for road in route)
                gain = paid - least[trip.destination]
                if isinstance(gain, float) and gain <= _ROUNDING * paid:
                    gain = 0.0
                yield position, route, network.route_to(trip.destination, last), gain

    def judged(self, counts: Sequence[Mapping[Route, int]]) -> Assignment:
        """The routing, with the most that a player of each trip gains by another route."""
        users = loads_of(counts, len(self.network.roads))
        costs = [self.cost(road, own) for road, own in enumerate(users)]
        gains: list[Any] = [Fraction(0)] * len(counts)
        kind: Any = float if any(isinstance(cost, float) for cost in costs) else Fraction
        for trip, _, _, gain in self._replies(counts, self.cost):
            gains[trip] = max(gains[trip], gain)
            kind = float if isinstance(gain, float) else kind
        routes: Routing = tuple(
            {route: kind(count * self.load) for route, count in sorted(own.items())}
            for own in counts
        )
        paid = sum(own * cost for own, cost in zip(users, costs, strict=True))
        return Assignment(
            routes,
            tuple(kind(own * self.load) for own in users),
            tuple(map(kind, costs)),
            tuple(map(kind, gains)),
            kind(max(gains) * self.network.size / (paid or 1)),
        )

    def listing(self) -> Listing | None:
        """Every routing is screened in floats, and those that pass are judged exactly."""
        network = self.network
        if (routes := network.routes) is None:
            return None
        sizes = list(zip(network.crowds, map(len, routes), strict=True))
        ways = math.prod(math.comb(crowd + size - 1, crowd) for crowd, size in sizes)
        if ways * sum(map(len, routes)) * len(network.roads) > limits.MAX_COMPARED_LOADS:
            return None
        splits = [_compositions(*size) for size in sizes]
        tables, stride = [], ways
        for split in splits:
            stride //= len(split)
            tables.append(split[np.arange(ways) // stride % len(split)])
        totals, stable = self._screened(routes, tables)

        def judged(row: int) -> Assignment:
            counts = (
                zip(own, table[row].tolist(), strict=True)
                for own, table in zip(routes, tables, strict=True)
            )
            return self.judged([{route: count for route, count in own if count} for own in counts])

        rows = np.argsort(-totals, kind="stable")
        cheapest = rows[totals[rows] <= totals[rows[-1]] * (1 + _ROUNDING)]
        optimum = min(map(judged, cheapest[-limits.MAX_PURE_ROUTINGS :]), key=total_cost)
        rows = rows[stable[rows]]
        if len(rows) > limits.MAX_PURE_ROUTINGS:
            ends = (
                next(own for own in map(judged, way) if not own.gap) for way in (rows, rows[::-1])
            )
            return Listing(list(ends), None, optimum)
        found = [own for own in map(judged, rows) if not own.gap]
        return Listing(sorted(found, key=total_cost, reverse=True), len(found), optimum)

    def _screened(self, routes: Sequence[Sequence[Route]], tables: Sequence[Any]) -> Any:
        """Each routing's total cost, and whether it may be an equilibrium."""
        roads = range(len(self.network.roads))
        uses = [np.array([np.isin(roads, route) for route in own], float) for own in routes]
        users: Any = sum(table @ own for table, own in zip(tables, uses, strict=True))
        now, joined = (
            self.network.cost_table.values(np.minimum(own, self.network.size) * float(self.load))
            for own in (users, users + 1)
        )
        stable = np.ones(len(users), bool)
        for table, own in zip(tables, uses, strict=True):
            for counts, route in zip(table.T, own, strict=True):
                current_budget().check()
                rows = np.flatnonzero(stable & (counts > 0))
                least = (np.where(route, now[rows], joined[rows]) @ own.T).min(axis=1)
                stable[rows] = now[rows] @ route <= least * (1 + _SCREEN)
        return (users * now).sum(axis=1), stable


def total_cost(routing: Assignment) -> Number:
    """Of one that `Drivers` judged, whose prices are costs."""
    return sum(load * cost for load, cost in zip(routing.loads, routing.prices, strict=True))


def _apportioned(flows: Mapping[Route, Number], players: int) -> Counter[Route]:
    """Whole players in proportion to the flows, by largest remainders."""
    total = sum(flows.values())
    quotas = {route: flow / total * players for route, flow in flows.items()}
    counts = Counter({route: int(quota) for route, quota in quotas.items()})
    neediest = sorted(quotas, key=lambda route: counts[route] - quotas[route])
    return counts + Counter(neediest[: players - counts.total()])


def _compositions(players: int, routes: int) -> Any:
    """A row for each way to put like players on routes, by stars and bars."""
    slots, ways = players + routes - 1, math.comb(players + routes - 1, players)
    bars = np.fromiter(chain.from_iterable(combinations(range(slots), routes - 1)), np.int32)
    return np.diff(bars.reshape(ways, routes - 1), prepend=-1, append=slots) - 1
