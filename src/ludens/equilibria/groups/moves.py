"""Each group as one population, whose members meet others who are drawn from the populations."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ludens.equilibria.many_players.alike import Crowd
from ludens.equilibria.moves import ValuedMoves
from ludens.games.environments import OneShotPlay
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, quotients
from ludens.games.profiles import Assessment, support
from ludens.runtime.limits.groups import MAX_COUNTED_PAYOFFS


@dataclass(frozen=True, eq=False)
class _Representatives(OneShotPlay):
    """One player for each group."""

    whole: GroupGame

    @property
    def players(self) -> tuple[str, ...]:
        return self.whole.groups

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.whole.labels

    @property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        return tuple(self.whole.bounds[own[0]] for own in self.whole.members)

    @property
    def game(self) -> "_Representatives":
        return self


class GroupMoves(ValuedMoves):
    """An action's worth is its expectation under the multinomial distribution of the others."""

    def __init__(self, game: GroupGame) -> None:
        super().__init__(_Representatives(game))
        self._game, self.seats = game, [own[0] for own in game.members]

    @cached_property
    def _among(self) -> Callable[..., tuple[Crowd, list[Floats]]]:
        @lru_cache(2)
        def among(*supports: tuple[int, ...]) -> tuple[Crowd, list[Floats]]:
            advice = "A mean payoff is a sum over them all. Count fewer actions, with no mutation."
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

    def advantages(self, policy: Floats, player: int) -> Floats:
        return self.growth(policy)[0][self.parts[player]]

    def growth(self, policy: Floats) -> tuple[Floats, Floats]:
        earned = np.add.reduceat((values := self._values(policy)) * policy, self.starts)
        return values - self.spread(earned), earned

    def gains(self, policy: Floats) -> Floats:
        return np.maximum.reduceat(self.growth(policy)[0], self.starts).clip(0)

    def assess(self, policy: Floats) -> Assessment:
        worth = self._game.worth_alike([tuple(policy[part].tolist()) for part in self.parts])
        return Assessment(*zip(*worth, strict=True))

    def stakes(self, policy: Floats) -> Floats:
        return np.ones(len(self.players))
