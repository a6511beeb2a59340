"""Each group as one population, whose members meet others who are drawn from the populations.

The drivers of one trip in a continuum are such a group too.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ludens.equilibria.many_players.alike import Crowd
from ludens.equilibria.moves import ValuedMoves
from ludens.games.environments import OneShotPlay
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, exact, quotients
from ludens.games.profiles import Assessment, support
from ludens.games.roads import RoadNetwork
from ludens.runtime.errors import InputError
from ludens.runtime.limits.groups import MAX_COUNTED_PAYOFFS
from ludens.runtime.limits.markets import MAX_ROUTES


@dataclass(frozen=True, eq=False)
class _Representatives(OneShotPlay):
    """One player for each group."""

    names: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    ends: tuple[tuple[Fraction, Fraction], ...]

    @property
    def players(self) -> tuple[str, ...]:
        return self.names

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.labels

    @property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        return self.ends

    @property
    def game(self) -> "_Representatives":
        return self


class _CrowdMoves(ValuedMoves):
    """Populations in which each member makes one choice, and is too small to sway the others."""

    def _values(self, policy: Floats) -> Floats:
        """What each action earns above its population's least, as a share of its range."""
        raise NotImplementedError

    def advantages(self, policy: Floats, player: int) -> Floats:
        return self.growth(policy)[0][self.parts[player]]

    def growth(self, policy: Floats) -> tuple[Floats, Floats]:
        earned = np.add.reduceat((values := self._values(policy)) * policy, self.starts)
        return values - self.spread(earned), earned

    def gains(self, policy: Floats) -> Floats:
        return np.maximum.reduceat(self.growth(policy)[0], self.starts).clip(0)

    def stakes(self, policy: Floats) -> Floats:
        return np.ones(len(self.players))


class GroupMoves(_CrowdMoves):
    """An action's worth is its expectation under the multinomial distribution of the others."""

    def __init__(self, game: GroupGame) -> None:
        bounds = tuple(game.bounds[own[0]] for own in game.members)
        super().__init__(_Representatives(game.groups, game.labels, bounds))
        self._game, self.seats = game, [own[0] for own in game.members]

    @cached_property
    def _among(self) -> Callable[..., tuple[Crowd, list[Floats]]]:
        @lru_cache(2)
        def among(*supports: tuple[int, ...]) -> tuple[Crowd, list[Floats]]:
            advice = (
                "Expected payoffs need all of them. Start the population with fewer actions, and "
                "use no mutation."
            )
            MAX_COUNTED_PAYOFFS.require(self._game.cells(supports), advice)
            crowd = Crowd(self._game, supports)
            lows = (float(low) for low, _ in self.environment.bounds)
            parts = zip(crowd.whole, crowd.denominators, lows, self.ranges, strict=True)
            return crowd, [(quotients(own, unit) - low) / width for own, unit, low, width in parts]

        return among

    def _values(self, policy: Floats) -> Floats:
        crowd, tables = self._among(*(tuple(support(policy[part].tolist())) for part in self.parts))
        chances = (crowd.chances(group, policy[policy > 0]) for group in range(len(tables)))
        return np.concatenate([p @ own / p.sum() for p, own in zip(chances, tables, strict=True)])

    def assess(self, policy: Floats) -> Assessment:
        worth = self._game.worth_alike([tuple(policy[part].tolist()) for part in self.parts])
        return Assessment(*zip(*worth, strict=True))


class RouteMoves(_CrowdMoves):
    """A route's worth is minus its cost, at the loads that all the trips' shares make.

    Attributes:
        drivers: For each route, the size of its trip.
    """

    def __init__(self, game: RoadNetwork) -> None:
        if game.routes is None:
            raise InputError(
                f"Evolution needs a list of every route, and they are over the limit of "
                f"{MAX_ROUTES:,}. `ludens solve` needs none."
            )
        self._game, self._routes = game, [route for own in game.routes for route in own]
        self._roads = np.concatenate(self._routes)
        self._users = np.repeat(np.arange(len(self._routes)), list(map(len, self._routes)))
        # A road is dearest when every trip that can use it does.
        heaviest = np.zeros(len(game.roads))
        for trip, routes in zip(game.trips, game.routes, strict=True):
            heaviest[np.unique(np.concatenate(routes))] += float(trip.size)
        cuts = np.cumsum(list(map(len, game.routes)))[:-1]
        dear, cheap = (np.split(self._costs(own), cuts) for own in (heaviest, 0 * heaviest))
        bounds = [(-exact(a.max()), -exact(b.min())) for a, b in zip(dear, cheap, strict=True)]
        labels = tuple(tuple(map(game.route_name, own)) for own in game.routes)
        super().__init__(_Representatives(game.players, labels, tuple(bounds)))
        self.drivers = self.spread(np.array([float(trip.size) for trip in game.trips]))
        self._dearest = self.spread(np.array([own.max() for own in dear]))

    def named(self, text: str) -> int | None:
        """The place of the route, spelled in any way that the network reads."""
        for trip, part in zip(self._game.trips, self.parts, strict=True):
            with suppress(InputError, ValueError):
                return self._routes.index(self._game.route_named(trip, text), part.start, part.stop)
        return None

    def _costs(self, loads: Floats) -> Floats:
        prices = self._game.cost_table.values(loads)[self._roads]
        return np.bincount(self._users, prices).astype(np.float64)

    def _loads(self, policy: Floats) -> Floats:
        flows = (policy * self.drivers)[self._users]
        return np.bincount(self._roads, flows, len(self._game.roads)).astype(np.float64)

    def _values(self, policy: Floats) -> Floats:
        return (self._dearest - self._costs(self._loads(policy))) / self.spread(self.ranges)

    def assess(self, policy: Floats) -> Assessment:
        """The best route is found afresh, by a search of the network."""
        game, loads = self._game, self._loads(policy)
        paid = np.add.reduceat(self._costs(loads) * policy, self.starts)
        prices = game.cost_table.values(loads).tolist()
        least = [game.cheapest(trip.origin, prices)[0][trip.destination] for trip in game.trips]
        return Assessment(tuple((-paid).tolist()), tuple((paid - least).clip(0).tolist()))
