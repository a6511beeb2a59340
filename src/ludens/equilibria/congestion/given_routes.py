"""What any choice of routes costs, and what each player saves by deviating."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from ludens.equilibria.congestion.assignment import Prices, assign, judged, loads_of
from ludens.equilibria.congestion.best_replies import expected_costs
from ludens.equilibria.congestion.water_filling import Shares
from ludens.games.numbers import Number
from ludens.games.profiles import Assessment
from ludens.games.roads import RoadNetwork, Route, Trip
from ludens.games.trees.notation import per_player, placed, positions
from ludens.games.validation import is_list, located
from ludens.runtime.errors import InputError, quoted

_WEIGHT = re.compile(r"^\s*[0-9./eE+-]*[0-9.]\s+(?:on\s+)?(?!->|→|-)")


class _Journeys(Assessment):
    def stakes(self, game: Any) -> list[Fraction]:
        """The cost of all roads when jammed would dwarf any gain, so it is a player's own cost."""
        return [abs(Fraction(payoff)) for payoff in self.payoffs]


def assess_routes(network: RoadNetwork, strategies: Any) -> Assessment:
    """Judge shares of routes for each player or trip, or the same for all."""
    given = [strategies] if isinstance(strategies, str) else strategies
    alike = is_list(given) and len(given) == 1 and len(network.trips) == 1
    plays = [*given] * network.size if alike else per_player(network.players, given)
    trips = [network.trips[trip] for trip in network.trip_of]
    mixtures = list(map(_Reader(network).mixture, network.players, trips, plays))
    if not network.load:
        return _of_continuum(network, mixtures)
    shares = [tuple(loads_of([own], len(network.roads))) for own in mixtures]
    groups, judge = Counter(shares), _split if network.splittable else _picked
    found = {
        (trip, own): judge(network, trip, own, groups - Counter([own]))
        for trip, own in set(zip(trips, shares, strict=True))
    }
    payoffs, gains = zip(*map(found.__getitem__, zip(trips, shares, strict=True)), strict=True)
    return _Journeys(payoffs, gains)


class _Reader:
    def __init__(self, network: RoadNetwork) -> None:
        self.network, self.route_named = network, cache(network.route_named)

    def mixture(self, player: str, trip: Trip, play: Any) -> dict[Route, Fraction]:
        """From text or a mapping that names routes, or from a chance for every route."""
        with located(f"For {quoted(player)}"):
            names = self._names(trip, play)
            routes = [self.route_named(trip, name) for name in names]
        chances = placed(quoted(player), "route", positions(names), len(names), play)
        mixture: dict[Route, Fraction] = {}
        for route, chance in zip(routes, chances, strict=True):
            mixture[route] = mixture.get(route, Fraction(0)) + chance
        return mixture

    def _names(self, trip: Trip, play: Any) -> list[str]:
        if isinstance(play, Mapping):
            return list(map(str, play))
        if isinstance(play, str) and not re.fullmatch(r"[0-9./\s]+(,[0-9./\s]+)+", play):
            return [_WEIGHT.sub("", part).strip() for part in play.split(",")]
        if self.network.routes is None:
            raise InputError("the routes are too many to list, so name those that are used.")
        routes = self.network.routes[self.network.trips.index(trip)]
        return list(map(self.network.route_name, routes))


def _of_continuum(network: RoadNetwork, mixtures: list[dict[Route, Fraction]]) -> Assessment:
    routes = tuple(
        {route: share * trip.size for route, share in own.items()}
        for trip, own in zip(network.trips, mixtures, strict=True)
    )
    found = judged(Prices(network), network.trips, routes)
    payoffs = (
        -sum(share * found.prices[road] for route, share in own.items() for road in route)
        for own in mixtures
    )
    return _Journeys(tuple(payoffs), found.excess)


def _picked(
    network: RoadNetwork, trip: Trip, own: Shares, others: Counter[Shares]
) -> tuple[Number, Number]:
    """The payoff and the gain of a player who picks one route."""
    costs = [lambda users, road=road: road.cost(users * network.load) for road in network.roads]
    expected, _ = expected_costs(costs, others)
    paid = sum(share * cost for share, cost in zip(own, expected, strict=True))
    least = network.cheapest(trip.origin, expected)[0][trip.destination]
    return -paid, max(paid - least, 0 * paid)


def _split(
    network: RoadNetwork, trip: Trip, own: Shares, others: Counter[Shares]
) -> tuple[Number, Number]:
    """The same for one who divides a load. Its best reply is the best flow beside the others'."""
    load = network.load or Fraction(1)
    background = [
        load * sum(shares[road] * count for shares, count in others.items())
        for road in range(len(own))
    ]

    def cost(shares: Any) -> Any:
        parts = zip(network.roads, background, shares, strict=True)
        return sum(share * road.cost(rest + load * share) for road, rest, share in parts if share)

    prices = Prices(network, care=Fraction(1), background=background)
    reply = assign(prices, [replace(trip, size=load)])
    paid, least = cost(own), cost([Fraction(flow) / load for flow in reply.loads])
    gain = max(paid - least, 0 * paid)
    return -paid, gain if reply.exact else float(gain)
