"""What each move is worth in a stochastic game, for learning and evolution state by state."""

import numpy as np

from ludens.equilibria.moves import ValuedMoves
from ludens.equilibria.stochastic.stationary import (
    action_values,
    assess_profile,
    cell_chances,
    layout,
)
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.games.stakes import stakes


class StateMoves(ValuedMoves):
    """Action values under stationary strategies. Worth is a share of one step's range."""

    def _profile(self, policy: Floats) -> list[Floats]:
        return [policy[part] for part in self.parts]

    def advantages(self, policy: Floats, player: int) -> Floats:
        found = action_values(self.environment.game, self._profile(policy))
        return found.values[player] / self.ranges[player]

    def _time_in_cells(self, policy: Floats, visits: Floats) -> Floats:
        """From the share of time spent in the state of each move."""
        game = self.environment.game
        return visits[layout(game).action_of[0]] * cell_chances(game, self._profile(policy))

    def growth(self, policy: Floats) -> tuple[Floats, Floats]:
        game = self.environment.game
        found = action_values(game, self._profile(policy))
        gains = np.concatenate([*map(np.divide, found.values, self.ranges)])
        visits = self.spread(np.tile(found.visits, 2))
        earned = game.rewards @ self._time_in_cells(policy, visits)
        return visits * gains, earned * float(game.scale) / self.ranges

    def assess(self, policy: Floats) -> Assessment:
        return assess_profile(self.environment.game, self._profile(policy))

    def gains(self, policy: Floats) -> Floats:
        gains = np.array(self.assess(policy).gains, float)
        return gains / self.environment.game.horizon / self.ranges

    def stakes(self, policy: Floats) -> Floats:
        game = self.environment.game
        visits = self.spread(np.tile(action_values(game, self._profile(policy)).visits, 2))
        shares = self._time_in_cells(policy, visits)
        return np.array([stakes(own, shares) for own in game.floats]) / self.ranges
