"""The values of a game's moves under a policy, and replies to it, in many cases at once.

Policies are ``[move, case]``, and utilities are ``[outcome, case]``.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, Integers, quotients
from ludens.people.first_play.outcomes import Outcomes
from ludens.runtime.budget import current_budget
from ludens.runtime.streams import stream

SIMULATED_GROUPS = 1_000
# Values this close, in payoffs of range 1, are tied.
_TIE = 1e-10
# A move that is never made still leads to sets at which somebody must have beliefs.
_UNLIKELY = 1e-30


class Agents:
    """Values and replies in games that have these `outcomes`, whatever their payoffs."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes, self.plans = outcomes, outcomes.plans
        shape, moves = np.array(outcomes.shape), outcomes.moves
        self.size, self.starts = int(shape.sum()), np.cumsum(shape) - shape
        self.sets = np.repeat(np.arange(len(shape)), shape)
        self.uniform = 1 / shape[self.sets, None]
        self._firsts = moves.searchsorted(np.arange(self.size))
        self._by_move = csr_array((np.ones(len(moves)), (moves, np.arange(len(moves)))))

    def over_sets(self, values: Floats, combine: np.ufunc = np.add) -> Floats:
        """For each move, the values of all the moves at its set, combined."""
        return combine.reduceat(values, self.starts)[self.sets]

    def log_logit(self, scores: Floats) -> Floats:
        scores = scores - self.over_sets(scores, np.maximum)
        return scores - np.log(self.over_sets(np.exp(scores)))

    def best(self, values: Floats) -> Floats:
        """Equal chances of the moves of greatest value."""
        tied = (values >= self.over_sets(values, np.maximum) - _TIE).astype(float)
        return tied / self.over_sets(tied)

    def weights(self, logs: Floats, own: Floats | None = None) -> Floats:
        """The chance of each outcome given its move. The mover may follow a policy of its `own`."""
        outcomes = self.outcomes
        weights = outcomes.others @ logs + outcomes.logs[:, None]
        if self.plans:
            if own is not None:
                weights = weights + (self.plans.paths @ (own - logs))[self.plans.lasts]
            weights -= np.maximum.reduceat(weights, self._firsts)[outcomes.moves]
        np.exp(weights, out=weights)
        return weights / (self._by_move @ weights)[outcomes.moves]

    def values(self, utility: Floats, logs: Floats, own: Floats | None = None) -> Floats:
        return self._by_move @ (self.weights(logs, own) * utility)

    def linearized(self, utility: Floats, logs: Floats) -> tuple[Floats, Floats]:
        """The values, and their slopes as ``[move, logarithm of a move's chance, case]``."""
        weights = self.weights(logs)
        values = self._by_move @ (weights * utility)
        weights *= utility - values[self.outcomes.moves]
        return values, (self._by_pair @ weights).reshape(self.size, self.size, -1)

    @cached_property
    def _by_pair(self) -> csr_array:
        others, moves = self.outcomes.others.tocoo(), self.outcomes.moves
        pairs = moves[others.row].astype(np.int64) * self.size + others.col
        return csr_array((others.data, (pairs, others.row)), (self.size**2, len(moves)))

    def reply(self, utility: Floats, policy: Floats, choose: Callable[[Floats], Floats]) -> Floats:
        """Each player's reply to the others' policy. A player foresees its own later moves."""
        logs, own = np.log(np.maximum(policy, _UNLIKELY)), policy
        for _ in range(self._own_moves):
            own = choose(self.values(utility, logs, np.log(np.maximum(own, _UNLIKELY))))
        return own

    @cached_property
    def _own_moves(self) -> int:
        return int(self.plans.paths.sum(axis=1).max()) if self.plans else 1

    def plan(self, policy: Floats) -> Floats:
        """The chance of making each move and the own moves before it, which is what mixes."""
        if not self.plans:
            return policy
        return np.exp(self.plans.paths @ np.log(np.maximum(policy, _UNLIKELY)))

    def reach(self, policy: Floats) -> Floats:
        """The chance that play comes to each move's set."""
        logs = self.outcomes.others @ np.log(np.maximum(policy, _UNLIKELY))
        return self._by_move @ np.exp(logs + self.outcomes.logs[:, None])


class SimulatedAgents(Agents):
    """One group with too many outcomes to list, such as a class that guesses part of its mean.

    What an action earns, whatever the utility, is its mean payoff against simulated sets of others.
    That is enough for a best reply, but too rough for the slopes that logit replies are fitted by.
    """

    def __init__(self, game: GroupGame) -> None:
        actions = len(game.labels[0])
        moves, nothing = np.arange(actions), np.zeros((4, actions))
        super().__init__(
            Outcomes((actions,), moves, csr_array((actions, actions)), nothing[0], nothing)
        )
        self._game, self._known = game, dict[bytes, Floats]()
        low, high = game.bounds[0]
        self._span = float(high - low) or 1.0

    def values(self, utility: Floats, logs: Floats, own: Floats | None = None) -> Floats:
        return np.column_stack([self._against(policy) for policy in np.exp(logs).T])

    def _against(self, policy: Floats) -> Floats:
        """Folds and resamples ask about the same policies again."""
        if (key := policy.round(12).tobytes()) not in self._known:
            current_budget().check()
            counts: Integers = stream(0, "others").multinomial(
                self._game.sizes[0] - 1, policy / policy.sum(), SIMULATED_GROUPS
            )
            vectors, copies = np.unique(counts, axis=0, return_counts=True)
            payoffs = quotients(*self._game.earnings(0, [vectors]))
            self._known[key] = copies @ payoffs / SIMULATED_GROUPS / self._span
        return self._known[key]
