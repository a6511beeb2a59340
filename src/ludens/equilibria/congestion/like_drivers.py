"""The symmetric equilibrium of any number of like players on a network's one trip."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.congestion.assignment import Prices, assign
from ludens.equilibria.congestion.prices import Cost, PolynomialResource, TabulatedResource
from ludens.equilibria.congestion.water_filling import Shares, Symmetric
from ludens.games.congestion import Polynomial
from ludens.games.numbers import Floats, Number
from ludens.games.roads import RoadNetwork
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_SUMMED_EXACTLY, MAX_TABULATED_LOADS


class _Rounded(TabulatedResource):
    """A table of irrational costs."""

    def is_exact(self, players: int) -> bool:
        return False


@dataclass(frozen=True)
class _Expected(Prices):
    """What a road is expected to cost when its load is the chance that each player takes it."""

    costs: Sequence[Cost] = ()
    players: int = 1

    @property
    def is_affine(self) -> bool:
        return all(cost.slope(self.players) is not None for cost in self.costs)

    @cached_property
    def _curves(self) -> list[tuple[float, Callable[[float], float]]]:
        return [(float(cost.base), cost.rise(self.players)) for cost in self.costs]

    def floats(self, loads: Floats, flows: Floats) -> Floats:
        shares = zip(self._curves, loads.tolist(), strict=True)
        return np.array([[base + rise(share) for (base, rise), share in shares]])

    def exact(self, road: int, load: Fraction, trip: int, flow: Fraction) -> Number:
        price = self.costs[road].price(load, self.players)
        return price if self.costs[road].is_exact(self.players) else float(price)

    def coefficients(self, road: int, load: Fraction, trip: int, flow: Fraction) -> Any:
        cost = self.costs[road]
        slope = cost.slope(self.players)
        return cost.price(load, self.players), slope, slope


class Routes:
    """The `Choice` of players who mix over routes or split their loads among them."""

    rounding = Fraction(1, 10**7)
    floor = Fraction(0)

    def __init__(self, network: RoadNetwork, tolerance: float | None, wanted: int) -> None:
        assert network.load
        self._network, self._load, self._tolerance = network, network.load, tolerance
        self.reach = wanted if network.rises_to(wanted) else network.bound or network.size

    @cached_property
    def _costs(self) -> list[Cost]:
        """By the number of players who take the road."""
        roads = self._network.roads
        curves = sum(not isinstance(road.cost, Polynomial) for road in roads)
        MAX_TABULATED_LOADS.require(
            curves * self.reach,
            "The count is over all roads whose cost is not a polynomial. Use polynomial costs, or "
            "fewer players.",
        )
        return [self._by_players(position) for position in range(len(roads))]

    def _by_players(self, road: int) -> Cost:
        current_budget().check()
        cost = self._network.roads[road].cost
        if isinstance(cost, Polynomial):
            terms = [term * self._load**power for power, term in enumerate(cost.terms)]
            return PolynomialResource(terms)
        loads = [users * self._load for users in range(1, self.reach + 1)]
        if self._network.size <= MAX_SUMMED_EXACTLY and self.reach <= 4 * MAX_SUMMED_EXACTLY:
            values = list(map(cost, loads))
            if all(isinstance(value, Fraction) for value in values):
                return TabulatedResource(values)
        return _Rounded(cost.floats(np.array(loads, float)).tolist())

    def equilibrium(self, players: int) -> Symmetric:
        network, size = self._network, Fraction(1)
        if network.splittable:
            prices, size = Prices(network, care=Fraction(1, players)), players * self._load
        else:
            prices = _Expected(network, costs=self._costs, players=players)
        found = assign(prices, [replace(network.trips[0], size=size)], self._tolerance)
        if not found.converged:
            raise InputError(
                f"No symmetric equilibrium of {players:,} players was found: the gap stays at "
                f"{found.gap:.2g}. Give a larger --tolerance."
            )
        shares = tuple(load / size for load in found.loads)
        weights = tuple(map(Fraction, shares))
        cost = self.cost(weights, players)
        kind: Any = Fraction if found.exact and isinstance(cost, Fraction) else float
        routes = {network.route_name(own): flow / size for own, flow in found.routes[0].items()}
        return Symmetric(players, shares, kind(cost), kind(found.excess[0]), weights, routes)

    def cost(self, weights: Shares, active: int) -> Number:
        used = [(road, share) for road, share in enumerate(weights) if share]
        if self._network.splittable:
            roads, traffic = self._network.roads, active * self._load
            return sum(share * roads[road].cost(traffic * share) for road, share in used)
        prices = _Expected(self._network, costs=self._costs, players=active)
        return sum(share * prices.exact(road, share, 0, share) for road, share in used)

    def is_straight(self, players: int) -> bool:
        return Prices(self._network).is_affine
