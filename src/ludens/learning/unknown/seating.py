"""Agents from whatever the user names: a policy, a learner or any other strategy."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ludens.equilibria.forbidden import allowed_actions
from ludens.games import NormalForm
from ludens.learning.guests import Guest, seated
from ludens.learning.job import view_of
from ludens.library.strategies import load_strategy
from ludens.planners.agents import (
    IMPERFECT,
    PERFECT,
    STRICTLY_IMPERFECT,
    Agent,
    Move,
    Observation,
    as_move,
)
from ludens.planners.catalogue import POLICIES, Policy, check_monitoring
from ludens.runtime.errors import InputError, quoted
from ludens.strategies.learners import Feedback, Learner, Sight, View


class Entrant(NamedTuple):
    """A name, and a function from a number for any dice of its own to a new agent."""

    name: str
    agent: Callable[[int], Agent]


def entrant(source: Any, game: NormalForm, player: int, monitoring: str) -> Entrant:
    """What `source` names, in a player's seat. It is refused if it cannot play on these terms."""
    if isinstance(source, str) and source in POLICIES:
        source = POLICIES.build(source).named(source)
    strategy = load_strategy(source)
    if isinstance(strategy, Policy):
        strategy.check(game, monitoring)
        return Entrant(strategy.name, lambda _: strategy.agent(game, player))
    learner = seated(strategy, game, player, shows_payoffs=monitoring == PERFECT, seed=0)
    if learner.sight is Sight.MIXTURES:
        raise InputError(
            f"{quoted(strategy.name)} needs the others' probabilities, and play in an unknown "
            "game shows only moves."
        )
    check_monitoring(strategy.name, IMPERFECT if learner.sight else STRICTLY_IMPERFECT, monitoring)
    view = view_of(allowed_actions(game), player, bounded=learner.bounded)
    return Entrant(strategy.name, lambda seed: _Learning(learner, view, game.shape, player, seed))


class _Learning(Agent):
    def __init__(
        self, learner: Learner, view: View, shape: tuple[int, ...], player: int, seed: int
    ) -> None:
        if isinstance(learner, Guest):
            learner, self.has_dice = replace(learner, seed=seed), not learner.strategy.transparent
        self.monitoring = IMPERFECT if learner.sight else STRICTLY_IMPERFECT
        self._learner, self._memory = learner, learner.begin(view, 1)
        self._others = [(other, size) for other, size in enumerate(shape) if other != player]

    def act(self) -> Move:
        return as_move(self._learner.chances(self._memory)[0].tolist())

    def observe(self, seen: Observation) -> None:
        own, view = np.array([seen.action]), self._memory.view
        if seen.actions:
            joint = 0
            for other, size in self._others:
                joint = joint * size + seen.actions[other]
            feedback = Feedback.of_moves(view, self._learner.sight, own, np.array([joint]))
        else:
            low, high = view.bounds
            feedback = Feedback(own, np.array([float((seen.payoff - low) / (high - low or 1))]))
        self._learner.absorb(self._memory, feedback)
        self._memory.rounds += 1
