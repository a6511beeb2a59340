"""What a stationary policy guarantees, found with no help from the solver that made it.

With one player's policy fixed, the other faces a Markov decision process.
"""

from typing import Any

import numpy as np

from ludens.equilibria.stochastic.stages import Stages, sums
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.numerics.mdp import TIE, WIDEST_TIE, Chain, Positions, Process, policy_iteration


def guarantee(
    game: StochasticGame, stages: Stages, rewards: Floats, mixture: Floats, player: int
) -> Floats:
    """From each state, the mean of `rewards` per step when the other player does its worst."""
    replies = _Replies(game, stages, -rewards, mixture, player)
    greedy = replies.worth(np.zeros(len(stages))).argmax(axis=1)
    # Policies that rounding keeps from settling are worth the same, to within that rounding.
    return 0.0 - policy_iteration(replies, _discount(game), greedy).means


def evaluate(game: StochasticGame, stages: Stages, rewards: Floats, weights: Floats) -> Floats:
    """From each state, the mean of `rewards` per step if cells are played with these chances."""
    return chain_of(game, stages, rewards, weights).means(_discount(game))


def chain_of(game: StochasticGame, stages: Stages, rewards: Floats, weights: Floats) -> Chain:
    """How play moves between states if cells are played with these chances."""
    chances = weights[game.sources] * game.chances
    moves = np.flatnonzero(chances)
    sources, immediate = stages.state_of[game.sources[moves]], weights * rewards
    return Chain(
        sources, game.successors[moves], chances[moves], sums(stages.state_of, immediate), True
    )


def _discount(game: StochasticGame) -> float:
    return 1.0 if game.discount is None else game.discount


class _Replies(Process):
    """The other's choices against a player's mixtures. A short row repeats its last action."""

    def __init__(
        self, game: StochasticGame, stages: Stages, rewards: Floats, mixture: Floats, player: int
    ) -> None:
        self._game, self._stages, self._rewards = game, stages, rewards
        self._met, self._action_of = mixture[stages.action_of[player]], stages.action_of[1 - player]
        starts = np.array(stages.starts[1 - player])[:, None]
        places = np.arange(np.diff(starts, axis=0).max())
        self._actions = np.minimum(starts[:-1] + places, starts[1:] - 1)
        self._immediate = stages.against(rewards, mixture, player)[self._actions]
        self._replies = self._action_of[game.sources]
        self._chances = game.chances * self._met[game.sources]

    def __len__(self) -> int:
        return len(self._stages)

    def under(self, policy: Positions) -> Chain:
        chosen = self._actions[np.arange(len(self)), policy]
        taken = self._action_of == chosen[self._stages.state_of]
        return chain_of(self._game, self._stages, self._rewards, self._met * taken)

    def _ahead(self, values: Floats) -> Floats:
        return sums(self._replies, self._chances * values[self._game.successors])[self._actions]

    def worth(self, values: Floats, discount: Any = 1) -> Floats:
        return self._immediate + discount * self._ahead(values)

    def change(self, values: Floats) -> Floats:
        return self._ahead(values) - values[:, None]

    def tie(self, values: Floats) -> Floats:
        # State by state, since a ruinous one would otherwise blur all the rest.
        return np.minimum(TIE * (1 + abs(values[:, None])), WIDEST_TIE)

    def tie_of_gains(self, gains: Floats, biases: Floats) -> Floats:
        return TIE * (1 + abs(gains[:, None]))
