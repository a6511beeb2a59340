"""Selfish and best flows on a road network, tolls that reconcile them, and Braess's paradox."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ludens.equilibria.congestion.assignment import Assignment, Prices, Routing, assign
from ludens.equilibria.congestion.ignorance import Congestion, surveyed
from ludens.equilibria.congestion.like_drivers import Routes
from ludens.equilibria.congestion.water_filling import Symmetric
from ludens.equilibria.congestion.whole_drivers import Drivers
from ludens.games.numbers import Number
from ludens.games.roads import RoadNetwork
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import markets as limits

# Approximate costs that differ by less than this part of their size count as equal.
_ROUNDING = 1e-6
_ERROR_PER_GAP = 20
_RANDOM_STARTS = 8


@dataclass(frozen=True)
class RouteFlow:
    """A route's name, the positions of its roads, its traffic, and what it costs a traveller."""

    route: str
    roads: tuple[int, ...]
    flow: Number
    cost: Number


@dataclass(frozen=True)
class Flow:
    """Traffic on a network, and its costs without any tolls.

    Attributes:
        cost: The average to a traveller.
        loads: The traffic on each road, and `road_costs` what each then costs.
        routes: For each trip, those that it uses. Other routes may give the same loads.
        trip_costs: The average to a traveller of each trip.
        gap: The relative gap, which is 0 if no one could do better at the prices that guide them.
        regret: The most that a player, or on average a trip's drivers, would save by that.
    """

    cost: Number
    loads: tuple[Number, ...]
    road_costs: tuple[Number, ...]
    routes: tuple[tuple[RouteFlow, ...], ...]
    trip_costs: tuple[Number, ...]
    gap: Number
    regret: Number
    converged: bool

    @property
    def exact(self) -> bool:
        return isinstance(self.gap, Fraction)


@dataclass(frozen=True)
class Tolls:
    """A toll for each road, and the selfish flow that was found afresh with them in force.

    Attributes:
        amounts: On each road, the delay that a traveller causes to others in the best flow.
        repair: Whether that flow costs no more than the best one. It can be false if the best flow
            stops at the kink of a cost that is flat before it, since other equilibria may then
            remain.
    """

    amounts: tuple[Number, ...]
    flow: Flow
    repair: bool


@dataclass(frozen=True)
class Closure:
    """A road without which the selfish flow has a lower average `cost`."""

    road: str
    cost: Number
    helps_everybody: bool


@dataclass(frozen=True)
class RoutedProfile:
    """A strategy for each player, or for each trip of a continuum.

    It is a mapping from the names of routes to their shares. Where the game has `actions`, it is
    instead the chance of each of those, as in a table.
    """

    strategies: tuple[Mapping[str, Number] | tuple[Number, ...], ...]
    payoffs: tuple[Number, ...]
    regret: Number


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """What selfish routing costs, and what would repair it.

    Attributes:
        equilibrium_cost: The average cost of a journey in `selfish`; `optimal_cost`, in `optimum`.
        price_of_anarchy: The first divided by the second. It is only a lower bound if the optimum
            is not proved, or if the players are whole and `listed` is false.
        price_of_stability: The same ratio for the best pure equilibrium of whole players.
        selfish: The equilibrium flow. Among whole players it is the worst pure one that was found.
        optimum: The flow with the least average cost.
        optimum_is_proved: False if load times cost is not convex. The optimum is then the best of
            several local searches.
        pure: Among whole players, pure equilibria from the worst to the best.
        listed: Whether the worst and the best of those are proved to be so.
        pure_count: How many there are, up to swapping identical players, if `pure` has all.
        tolls: If selfishness costs anything, the tolls that make `optimum` an equilibrium. They are
            given for a continuum, and for players who split their loads on a single trip.
        closures: Roads whose closing, one at a time, lowers the average cost, from the most helpful
            down. Among whole players a closure is judged by the one equilibrium that best replies
            reach without the road.
        untried: How many used roads were not closed, because the network is large.
        ignorance: For identical players on one trip, the `symmetric` equilibrium, perhaps mixed,
            and the value of a bound.
    """

    selfish: Flow | None = None
    optimum: Flow | None = None
    optimum_is_proved: bool = False
    pure: tuple[Flow, ...] = ()
    listed: bool = False
    pure_count: int | None = None
    tolls: Tolls | None = None
    closures: tuple[Closure, ...] | None = None
    untried: int = 0
    ignorance: Congestion | None = None

    @property
    def equilibrium_cost(self) -> Number | None:
        return self.selfish.cost if self.selfish else None

    @property
    def optimal_cost(self) -> Number | None:
        return self.optimum.cost if self.optimum else None

    @property
    def price_of_anarchy(self) -> Number | None:
        """The selfish cost over the optimal one. It is None if only the optimum is free."""
        return _ratio(self.selfish, self.optimum)

    @property
    def price_of_stability(self) -> Number | None:
        """The same for the best equilibrium."""
        return _ratio(self.pure[-1] if self.pure else self.selfish, self.optimum)

    @property
    def exact(self) -> bool:
        return all(flow and flow.exact for flow in (self.selfish, self.optimum))

    @property
    def converged(self) -> bool:
        return all(flow and flow.converged for flow in (self.selfish, self.optimum))

    @property
    def is_wasteful(self) -> bool:
        """Whether the selfish flow costs more than the best, by more than rounding."""
        return bool(
            self.selfish and self.optimum and _is_less(self.optimum.cost, self.selfish.cost)
        )


def _ratio(top: Flow | None, bottom: Flow | None) -> Number | None:
    if not (top and bottom) or (top.cost and not bottom.cost):
        return None
    return top.cost / bottom.cost if bottom.cost else top.cost + 1


def _is_less(first: Number, second: Number, gap: Number = 0.0) -> bool:
    """By more than rounding, or the gap of the flows that have these costs, could explain."""
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        return first < second
    return first < second * (1 - max(_ROUNDING, _ERROR_PER_GAP * gap))


def traffic(
    network: RoadNetwork, concept: str, up_to: int | None = None, tolerance: float | None = None
) -> Solution[Traffic]:
    """The equilibria as `nash`, or as `safety-level` the symmetric one for the bound."""
    if not (network.load and len(network.trips) == 1) and (up_to or concept != "nash"):
        raise InputError(
            "A bound on the number of players is for one trip with whole or splitting players. "
            "Give `ludens congest` --active N and --bound N."
        )
    if network.splittable and (road := network.not_convex):
        raise InputError(
            f"On the road {quoted(road.label)}, load times cost is not convex, so players who "
            "split their loads may have no equilibrium. Leave out --splittable."
        )
    found, stopped = Traffic(), None
    try:
        for found in _Study(network, tolerance).stages():  # noqa: B007
            pass
        if network.load and len(network.trips) == 1:
            ignorance, stopped = _like_players(network, up_to, tolerance)
            found = replace(found, ignorance=ignorance)
    except Stopped as stop:
        stopped = str(stop)
    whole = network.load and not network.splittable
    return Solution(
        game=network,
        concept=concept,
        equilibria=list(_profiles(network, found, concept)),
        method="best replies" if whole and not found.listed else "traffic assignment",
        gap="Only pure and symmetric equilibria are sought."
        if whole
        else "Other equilibria may divide the traffic among routes in another way.",
        stopped=stopped,
        details=found,
    )


class _Study:
    def __init__(self, network: RoadNetwork, tolerance: float | None) -> None:
        self.network, self.tolerance = network, tolerance
        self.drivers = Drivers(network) if network.load and not network.splittable else None

    def stages(self) -> Iterator[Traffic]:
        """Ever fuller answers, so that a time limit leaves the last."""
        network = self.network
        if self.drivers and (listing := self.drivers.listing()):
            pure = tuple(self.flow(own) for own in listing.equilibria)
            found = Traffic(selfish=pure[0], pure=pure, listed=True, pure_count=listing.count)
            found = replace(found, optimum=self.flow(listing.optimum), optimum_is_proved=True)
        else:
            selfish = self.selfish()
            found = Traffic(selfish=self.flow(selfish))
            yield (found := replace(found, pure=(self.flow(selfish),) if self.drivers else ()))
            best = self.optimum(selfish)
            optimum = bound = self.flow(best)
            if self.drivers:
                rivals = (self.drivers.optimum_near(own) for own in (best, selfish))
                optimum = min(map(self.flow, rivals), key=lambda flow: flow.cost)
            is_least = not (network.not_convex or _is_less(bound.cost, optimum.cost))
            found = replace(found, optimum=optimum, optimum_is_proved=is_least and bound.converged)
            yield found
            # With several trips, players who split their loads would each need their own tolls.
            if found.is_wasteful and not self.drivers and not self.prices().crowds:
                found = replace(found, tolls=self.tolls(best, optimum))
        yield found
        if found.converged:
            yield self.with_closures(found)

    def prices(self) -> Prices:
        network = self.network
        if not network.splittable:
            return Prices(network)
        if len(network.trips) == 1:
            return Prices(network, care=Fraction(1, network.size))
        return Prices(network, crowds=network.crowds)

    def selfish(self) -> Assignment:
        found = assign(self.prices(), tolerance=self.tolerance)
        return self.drivers.equilibrium_near(found) if self.drivers else found

    def optimum(self, selfish: Assignment) -> Assignment:
        """Without convexity, level marginal costs may be only a local optimum, so try several."""
        prices = Prices(self.network, care=Fraction(1))
        found = [assign(prices, tolerance=self.tolerance)]
        if self.network.not_convex:
            starts = np.random.default_rng(0).random((_RANDOM_STARTS, len(self.network.roads)))
            found += [assign(prices, (), self.tolerance, start) for start in starts.tolist()]
            found.append(selfish)
        return min(found, key=lambda own: self.flow(own).cost)

    def tolls(self, best: Assignment, optimum: Flow) -> Tolls:
        """Each traveller pays for the delay to others that it would overlook (Pigou 1920)."""
        overlooked = 1 - self.prices().care
        pairs = zip(best.prices, optimum.road_costs, strict=True)
        amounts = tuple(overlooked * max(price - cost, 0 * cost) for price, cost in pairs)
        tolled = self.flow(assign(replace(self.prices(), tolls=amounts), tolerance=self.tolerance))
        return Tolls(
            amounts,
            tolled,
            tolled.converged and not _is_less(optimum.cost, tolled.cost, tolled.gap),
        )

    def with_closures(self, found: Traffic) -> Traffic:
        """Close each used road in turn. Nothing can improve on a flow that is already the best."""
        selfish, optimum, network = found.selfish, found.optimum, self.network
        assert selfish
        assert optimum
        if found.optimum_is_proved and not found.is_wasteful:
            return replace(found, closures=())
        used = [road for road, load in enumerate(selfish.loads) if load]
        used.sort(key=lambda road: optimum.loads[road] / selfish.loads[road])
        work = len(network.roads) * (
            sum(map(len, selfish.routes)) if self.drivers else len(network.sources)
        )
        tried = used[: limits.MAX_CLOSURE_WORK // work or int(len(used) < 100)]
        closures = filter(None, (self._closure(road, selfish) for road in tried))
        ordered = sorted(closures, key=lambda own: (not own.helps_everybody, own.cost))
        return replace(found, closures=tuple(ordered), untried=len(used) - len(tried))

    def _closure(self, road: int, before: Flow) -> Closure | None:
        roads = self.network.roads
        try:
            study = _Study(
                replace(self.network, roads=roads[:road] + roads[road + 1 :]), self.tolerance
            )
        except InputError:  # Somebody cannot do without it.
            return None
        after = study.flow(study.selfish())
        is_less = partial(_is_less, gap=before.gap + after.gap)
        if not (after.converged and is_less(after.cost, before.cost)):
            return None
        pairs: Any = zip(before.trip_costs, after.trip_costs, strict=True)
        if self.drivers:
            cheapest = (min(route.cost for route in own) for own in before.routes)
            dearest = (max(route.cost for route in own) for own in after.routes)
            pairs = zip(cheapest, dearest, strict=True)
        return Closure(roads[road].label, after.cost, all(is_less(new, old) for old, new in pairs))

    def flow(self, found: Assignment) -> Flow:
        network = self.network
        if found.exact:
            costs = [road.cost(load) for road, load in zip(network.roads, found.loads, strict=True)]
        else:
            costs = network.cost_table.values(np.array(found.loads)).tolist()
        routes = self._routes(found.routes, costs)
        totals = [sum(route.flow * route.cost for route in own) for own in routes]
        return Flow(
            cost=sum(totals) / network.traffic,
            loads=found.loads,
            road_costs=tuple(costs),
            routes=routes,
            trip_costs=tuple(
                own / trip.size for own, trip in zip(totals, network.trips, strict=True)
            ),
            gap=found.gap,
            regret=max(found.excess),
            converged=found.converged,
        )

    def _routes(self, routes: Routing, costs: Sequence[Any]) -> tuple[tuple[RouteFlow, ...], ...]:
        def described(route: tuple[int, ...], flow: Number) -> RouteFlow:
            cost = sum(costs[road] for road in route)
            return RouteFlow(self.network.route_name(route), route, flow, cost)

        return tuple(tuple(described(*pair) for pair in sorted(own.items())) for own in routes)


def _like_players(
    network: RoadNetwork, up_to: int | None, tolerance: float | None
) -> tuple[Congestion, str | None]:
    asked = Congestion(
        active=network.size if network.counted else None,
        bound=network.bound,
        splittable=network.splittable,
        resources=tuple(road.label for road in network.roads),
    )
    routes = partial(Routes, network, tolerance)
    if network.bound or up_to is not None:
        return surveyed(asked, routes, up_to, limits.MAX_DRIVERS)
    try:
        return replace(asked, symmetric=routes(network.size).equilibrium(network.size)), None
    except InputError:  # Nobody asked for this one, so it must not cost them the others.
        return asked, None


def _profiles(network: RoadNetwork, found: Traffic, concept: str) -> Iterator[RoutedProfile]:
    like = found.ignorance.under(concept) if found.ignorance else None
    if concept != "nash" or not network.counted:
        yield from [_symmetric(network, like)] if like else []
    elif found.pure:
        room = max(2, limits.MAX_WRITTEN_CHANCES // network.size)
        written = found.pure if len(found.pure) <= room else (found.pure[0], found.pure[-1])
        yield from (_pure(network, flow) for flow in written)
        if like and len(like.routes) > 1:
            yield _symmetric(network, like)
    elif found.selfish and found.selfish.converged:
        flow = found.selfish
        trips = zip(network.trips, flow.routes, strict=True)
        shares = [{own.route: own.flow / trip.size for own in routes} for trip, routes in trips]
        strategies = tuple(shares[trip] for trip in network.trip_of)
        payoffs = tuple(-flow.trip_costs[trip] for trip in network.trip_of)
        yield RoutedProfile(strategies, payoffs, flow.regret)


def _symmetric(network: RoadNetwork, like: Symmetric) -> RoutedProfile:
    strategies = (_strategy(network, 0, like.routes),) * network.size
    return RoutedProfile(strategies, (-like.cost,) * network.size, like.regret)


def _pure(network: RoadNetwork, flow: Flow) -> RoutedProfile:
    strategies, payoffs = [], []
    for trip, routes in enumerate(flow.routes):
        for own in routes:
            players = round(own.flow / (network.load or 1))
            strategies += [_strategy(network, trip, {own.route: Fraction(1)})] * players
            payoffs += [-own.cost] * players
    return RoutedProfile(tuple(strategies), tuple(payoffs), flow.regret)


def _strategy(network: RoadNetwork, trip: int, chances: Mapping[str, Number]) -> Any:
    if network.actions is None:
        return chances
    return tuple(chances.get(name, Fraction(0)) for name in network.actions[trip])
