"""Traffic on a network of roads that grow dearer with their load. A payoff is minus a cost."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import islice
from typing import Any

import numpy as np

from ludens.games.congestion import Congested
from ludens.games.numbers import Floats, exact
from ludens.games.road_costs import CostTable, RoadCost
from ludens.results.values import counted, number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits import markets as limits
from ludens.runtime.options import whole_number

# The positions of its roads, in order.
Route = tuple[int, ...]

ARROW = re.compile(r"\s*(?:->|→)\s*")
_SAMPLED_LOADS = np.union1d(np.linspace(0, 1, 257), np.geomspace(1e-6, 1, 64))
_ROUNDING = 1e-9
_DEAREST = 1e100


@dataclass(frozen=True)
class Road:
    """A one-way road. Roads with the same ends have names."""

    start: str
    end: str
    cost: RoadCost
    name: str = ""

    @property
    def label(self) -> str:
        return f"{self.start} → {self.end}" + f" ({self.name})" * bool(self.name)


@dataclass(frozen=True)
class Trip:
    """So many travellers, who go from one place to another."""

    origin: str
    destination: str
    size: Fraction

    @property
    def label(self) -> str:
        return f"{self.origin} to {self.destination}"


@dataclass(frozen=True, repr=False)
class RoadNetwork(Congested):
    """An immutable routing game, as `congest` makes it.

    Attributes:
        load: The traffic that one player controls. It is None for a continuum of drivers, each too
            small to matter; then a trip counts as a player, and its strategy is how it is divided.
        splittable: Whether a player may divide its load among routes.
        bound: The most players that there may be on the one trip, which is all that they know.
        counted: Whether the trip gives the true number of players, and not just the bound.
    """

    roads: tuple[Road, ...]
    trips: tuple[Trip, ...]
    load: Fraction | None = None
    splittable: bool = False
    bound: int | None = None
    counted: bool = True
    title: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        limits.MAX_ROAD_FLOWS.require(len(self.roads) * len(self.sources))
        self._check_trips()
        if self.load:
            self._check_players(self.load)
        self._check_costs()

    def __repr__(self) -> str:
        size = f"{counted(len(self.roads), 'road')} and {counted(len(self.trips), 'trip')}"
        return f"<RoadNetwork with {size}>"

    def _check_trips(self) -> None:
        reached = {}
        for trip in self.trips:
            for place in trip.origin, trip.destination:
                if place not in self.places:
                    raise unknown_name("place", place, self.places)
            if trip.origin not in reached:
                reached[trip.origin] = self.cheapest(trip.origin, [0] * len(self.roads))[0]
            if trip.destination not in reached[trip.origin]:
                raise InputError(
                    f"No route leads from {quoted(trip.origin)} to {quoted(trip.destination)}. "
                    "Roads are one-way, unless a column headed two-way says yes."
                )

    def _check_players(self, load: Fraction) -> None:
        for trip in self.trips:
            if trip.size % load:
                raise InputError(
                    f"The trip {quoted(trip.label)} has {number_text(trip.size, decimal=True)} "
                    "travellers, which is not a whole number of players."
                )
        limits.MAX_DRIVERS.require(self.size, "A continuum of drivers may be any size.")
        if self.bound is not None:
            whole_number("The bound on the number of players", self.bound, self.size)
            limits.MAX_DRIVERS.require(self.bound)

    def _check_costs(self) -> None:
        loads, values = self._sampled(self.heaviest)
        if fault := self._first_fault(values):
            row, road = fault
            said = [
                f"{number_text(value)} at load {number_text(load)}"
                for load, value in zip(loads[:, road], values[:, road].tolist(), strict=True)
            ]
            problem = f"is {said[row - 1]} and {said[row]}"
            if not row or not values[row, road] <= _DEAREST:
                defined = abs(values[row, road]) <= _DEAREST
                where = f"undefined or too large at load {number_text(loads[row, road])}"
                problem = f"is {said[row] if defined else where}"
            raise InputError(
                f"The cost of the road {quoted(self.roads[road].label)} {problem}. A cost must be "
                f"at least 0, and never fall, up to a load of {number_text(float(self.heaviest))}."
            )

    def _sampled(self, heaviest: Fraction) -> tuple[Floats, Floats]:
        loads = np.outer(_SAMPLED_LOADS * float(heaviest), np.ones(len(self.roads)))
        return loads, self.cost_table.values(loads)

    @staticmethod
    def _first_fault(values: Floats) -> tuple[int, int] | None:
        """The row and column of a value that is negative, undefined or below the one before."""
        before = np.vstack([np.zeros(values.shape[1]), values[:-1]])
        faults = np.argwhere(~((values >= before * (1 - _ROUNDING)) & (values <= _DEAREST)))
        return (int(faults[0, 0]), int(faults[0, 1])) if len(faults) else None

    def rises_to(self, players: int) -> bool:
        """Whether every cost is still in order with so many players on its road."""
        return not self._first_fault(self._sampled(players * (self.load or Fraction(1)))[1])

    @cached_property
    def not_convex(self) -> Road | None:
        """A road on which the total cost, load times cost, is not convex."""
        loads, values = self._sampled(self.heaviest)
        marginal = np.diff(loads * values, axis=0) / np.diff(loads, axis=0)
        fault = self._first_fault(marginal)
        return self.roads[fault[1]] if fault else None

    @cached_property
    def cost_table(self) -> CostTable:
        try:
            return CostTable([road.cost for road in self.roads])
        except OverflowError:
            raise InputError("A number in a road's cost is too large.") from None

    @cached_property
    def places(self) -> dict[str, int]:
        """The position of each place."""
        names = dict.fromkeys(place for road in self.roads for place in (road.start, road.end))
        return {name: position for position, name in enumerate(names)}

    @property
    def sources(self) -> Sequence[Any]:
        """What flows are kept apart by: origins, or trips if their players split a load."""
        return self.trips if self.splittable else [*{trip.origin: 0 for trip in self.trips}]

    @cached_property
    def traffic(self) -> Fraction:
        return sum((trip.size for trip in self.trips), Fraction(0))

    @property
    def heaviest(self) -> Fraction:
        """The most that a road may have to carry."""
        return self.bound * self.load if self.bound and self.load else self.traffic

    @cached_property
    def crowds(self) -> tuple[int, ...]:
        """The number of players on each trip."""
        return tuple(int(trip.size / self.load) if self.load else 1 for trip in self.trips)

    @property
    def size(self) -> int:
        return sum(self.crowds)

    @cached_property
    def trip_of(self) -> tuple[int, ...]:
        """Each player's trip."""
        return tuple(trip for trip, crowd in enumerate(self.crowds) for _ in range(crowd))

    @cached_property
    def players(self) -> tuple[str, ...]:
        if not self.load:
            return tuple(trip.label for trip in self.trips)
        return tuple(f"Player {player + 1}" for player in range(self.size))

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Limits on each player's payoff."""
        dearest = sum(exact(road.cost(self.traffic)) for road in self.roads)
        return ((-Fraction(dearest), Fraction(0)),) * self.size

    @cached_property
    def _leaving(self) -> dict[str, list[tuple[int, str]]]:
        leaving = defaultdict(list)
        for position, road in enumerate(self.roads):
            leaving[road.start].append((position, road.end))
        return leaving

    def cheapest(self, origin: str, prices: Sequence[Any]) -> tuple[dict[str, Any], dict[str, int]]:
        """The least price of each place within reach, and the last road to it (Dijkstra 1959)."""
        current_budget().check()
        least: dict[str, Any] = {origin: 0}
        last, waiting = {}, [(0, origin)]
        while waiting:
            price, place = heappop(waiting)
            for road, end in self._leaving[place] if price == least[place] else ():
                further = price + prices[road]
                if end not in least or further < least[end]:
                    least[end], last[end] = further, road
                    heappush(waiting, (further, end))
        return least, last

    def route_to(self, place: str, last: dict[str, int]) -> Route:
        """The route that `cheapest` found."""
        route = []
        while place in last:
            route.append(last[place])
            place = self.roads[last[place]].start
        return tuple(reversed(route))

    @cached_property
    def routes(self) -> tuple[tuple[Route, ...], ...] | None:
        """For each trip, every route that visits no place twice. None if there are too many."""
        found, room = [], int(limits.MAX_ROUTES)
        for trip in self.trips:
            found.append(tuple(islice(self._routes(trip), room + 1)))
            if (room := room - len(found[-1])) < 0:
                return None
        return tuple(found)

    def _routes(self, trip: Trip) -> Iterator[Route]:
        waiting: list[tuple[Route, frozenset[str], str]] = [((), frozenset(), trip.origin)]
        while waiting:
            current_budget().check()
            route, visited, place = waiting.pop()
            if place == trip.destination:
                yield route
                continue
            visited |= {place}
            # Dead ends are never entered, so the work grows only with the routes that are found.
            onward = self._leading_to(trip.destination, visited)
            steps = reversed(self._leaving[place])
            waiting += [((*route, road), visited, end) for road, end in steps if end in onward]

    @cached_property
    def _arriving(self) -> dict[str, set[str]]:
        arriving = defaultdict(set)
        for road in self.roads:
            arriving[road.end].add(road.start)
        return arriving

    def _leading_to(self, destination: str, avoided: frozenset[str]) -> set[str]:
        found, waiting = {destination}, [destination]
        while waiting:
            waiting += (new := self._arriving[waiting.pop()] - found - avoided)
            found |= new
        return found

    @cached_property
    def _steps(self) -> list[str]:
        """What each road adds to a route's name: its end, and its own name if that is needed."""
        between = Counter((road.start, road.end) for road in self.roads)
        return [
            road.end + f" ({road.name})" * (between[road.start, road.end] > 1)
            for road in self.roads
        ]

    def route_name(self, route: Route) -> str:
        return " → ".join([self.roads[route[0]].start, *(self._steps[road] for road in route)])

    def route_named(self, trip: Trip, text: str) -> Route:
        """The route that is spelled as ``A → C → B``, ``A->C->B`` or ``A-C-B``, or as one road."""
        for road, end in self._leaving[trip.origin]:
            if end == trip.destination and text == self.roads[road].name:
                return (road,)
        place, *steps = ARROW.split(text) if ARROW.search(text) else re.split(r"\s*-\s*", text)
        route: list[int] = []
        for step in steps if place == trip.origin else ():
            for road, end in self._leaving[place]:
                if step in (self._steps[road], f"{end} ({self.roads[road].name})"):
                    route.append(road)
                    place = end
                    break
        if place == trip.destination and len(steps) == len(set(route)) > 0:
            return tuple(route)
        last = self.cheapest(trip.origin, [1] * len(self.roads))[1]
        example = self.route_name(self.route_to(trip.destination, last))
        raise InputError(f"{quoted(text)} is not a route of this trip, such as {example!r}.")

    @cached_property
    def actions(self) -> tuple[tuple[str, ...], ...] | None:
        """For whole players, the names of each trip's routes, if they are few enough to write."""
        if not self.load or self.splittable or self.routes is None:
            return None
        if sum(len(self.routes[trip]) for trip in self.trip_of) > limits.MAX_WRITTEN_CHANCES:
            return None
        return tuple(tuple(map(self.route_name, own)) for own in self.routes)

    def cost_to(self, resource: int, users: int) -> Fraction:
        return exact(self.roads[resource].cost(users * (self.load or 1)))

    def choices(self) -> list[dict[str, Route]]:
        if not self.load:
            raise InputError(
                "A continuum of drivers has no finite list of players, which this needs: no one "
                "driver's choice changes any cost. Give `ludens congest` --active N or --whole "
                "for a game of whole players, or use `ludens solve` or `ludens verify`."
            )
        self._check_finite()
        if self.routes is None:
            raise InputError(
                f"This needs a list of every route, and they are over the limit of "
                f"{limits.MAX_ROUTES:,}. `ludens solve` and `ludens verify` need none."
            )
        named = [{self.route_name(route): route for route in own} for own in self.routes]
        return [named[trip] for trip in self.trip_of]
