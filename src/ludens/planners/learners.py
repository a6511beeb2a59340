"""The learners of the catalogue as agents, in a table or wherever else they can learn."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games.environments import Environment, Feedback, Monitoring, Observation, TablePlay
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError
from ludens.strategies import learners
from ludens.strategies.adapters import Adapted, Versatile
from ludens.strategies.agents import Agent, Move, Role, as_move
from ludens.strategies.learners import Learner, Memory, View
from ludens.strategies.learners.base import TIE
from ludens.strategies.learners.reinforcement import QLearning


def view_of(
    allowed: Allowed, player: int, start: Floats | None = None, *, bounded: bool = False
) -> View:
    """A player's side of the game. Unless `bounded`, forbidden actions do not set its units."""
    view = View.of(allowed.whole, player, start)
    if bounded or view.bounds == allowed.bounds[player]:
        return view
    table = np.moveaxis(allowed.normalized[player], player, -1).reshape(view.table.shape)
    return View(np.ascontiguousarray(table), allowed.bounds[player], view.prior)


class _Learning(Adapted):
    """A learner in some kind of environment."""

    strategy: Learner

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self.needs = learner.needs


class LearnerAgent(_Learning, Versatile):
    """A learner in any environment."""

    def suited(self, environment: Environment) -> Agent:
        learner = self.strategy
        if learner.needs is Monitoring.MIXTURES:
            raise InputError("it needs the others' probabilities, and this play shows only moves")
        if isinstance(environment, TablePlay):
            return _InTable(learner)
        if learner.needs is not Monitoring.STRICTLY_IMPERFECT:
            able = "q-learning" if environment.endless else "exp3, q-learning or roth-erev"
            raise InputError(
                "it learns from the others' moves in a payoff table, and this game has no table. "
                f"Try {able}, for which a player's own payoffs are enough"
            )
        if isinstance(learner, QLearning):
            return _TabularQ(learner)
        if environment.endless:
            raise InputError(
                "it learns from what a whole play pays, and play in this game never ends. Use "
                "q-learning"
            )
        return _PerObservation(learner)


def _absorb(learner: Learner, memory: Memory, action: Any, payoff: Any) -> None:
    low, high = memory.view.bounds
    share = float((payoff - low) / (high - low or 1))
    learner.learn(memory, learners.Feedback(np.array([action]), np.array([share])))


class _InTable(_Learning):
    """One run of the learner's own arithmetic. The memory also holds the others' positions."""

    def start(self, role: Role) -> tuple[Memory, list[tuple[int, int]]]:
        view = _view(role.environment, role.player, self.strategy.bounded)
        others = [seat for seat in enumerate(role.environment.game.shape) if seat[0] != role.player]
        return self.strategy.begin(view, 1), others

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        return as_move(self.strategy.chances(memory[0])[0].tolist())

    def update(self, memory: Any, feedback: Feedback) -> Any:
        learner, (own, others) = self.strategy, memory
        if not feedback.actions:
            _absorb(learner, own, feedback.action, feedback.payoff)
            return memory
        joint: Any = 0
        for other, size in others:
            joint = joint * size + feedback.actions[other]
        moves = np.array([feedback.action]), np.array([joint])
        learner.learn(own, learners.Feedback.of_moves(own.view, self.needs, *moves))
        return memory


@lru_cache(maxsize=16)
def _view(table: Environment, player: int, bounded: bool) -> View:
    return view_of(allowed_actions(table.game), player, bounded=bounded)


@dataclass(slots=True)
class _Copies:
    """A learner's memory for each observation, and the episode so far."""

    role: Role
    memories: dict[int, Memory] = field(default_factory=dict)
    asked: Any = None
    path: list[tuple[Memory, int]] = field(default_factory=list)
    total: Any = 0


class _PerObservation(_Learning):
    """A copy of the learner at each observation, which is paid the return of the episode."""

    def start(self, role: Role) -> _Copies:
        return _Copies(role)

    def probabilities(self, memory: _Copies, observation: Observation) -> Move:
        if observation.number not in memory.memories:
            role, size = memory.role, len(observation.actions)
            view = View(np.zeros((1, size)), role.environment.bounds[role.player], np.ones(size))
            memory.memories[observation.number] = self.strategy.begin(view, 1)
        memory.asked = memory.memories[observation.number]
        return as_move(self.strategy.chances(memory.asked)[0].tolist())

    def update(self, memory: _Copies, feedback: Feedback) -> _Copies:
        if feedback.action is not None:
            memory.path.append((memory.asked, feedback.action))
        memory.total += feedback.payoff
        if feedback.ended:
            for copy, action in memory.path:
                low, high = copy.view.bounds
                _absorb(self.strategy, copy, action, min(max(memory.total, low), high))
            memory.path, memory.total = [], 0
        return memory


@dataclass(slots=True)
class _Values:
    """The estimates at each observation, and the last move, whose estimate awaits its target.

    Attributes:
        mean: In endless play without a discount, the estimate of the reward per step.
        earned: The discounted payoffs since the last move.
        weight: The discount since then.
    """

    first: float
    tie: float
    discount: float
    mean: float | None
    rows: dict[int, list[float]] = field(default_factory=dict)
    asked: Any = None
    last: tuple[list[float], int] | None = None
    earned: float = 0.0
    weight: float = 1.0

    def at(self, observation: Observation) -> list[float]:
        if (row := self.rows.get(observation.number)) is None:
            row = self.rows[observation.number] = [self.first] * len(observation.actions)
        return row


class _TabularQ(Adapted):
    """Q-learning over the observations (Watkins 1989).

    Values would grow without bound in endless play that has no discount. There it learns them
    relative to the mean reward, by differential Q-learning (Wan, Naik and Sutton 2021).
    """

    strategy: QLearning

    def start(self, role: Role) -> _Values:
        learner, environment = self.strategy, role.environment
        low, high = map(float, environment.bounds[role.player])
        discount = learner.discount or environment.discount
        first, mean = high, None
        if environment.endless:
            first, mean = (0.0, high) if discount == 1 else (high / (1 - discount), None)
        first = first if learner.initial is None else float(learner.initial)
        return _Values(first, TIE * (high - low), discount, mean)

    def probabilities(self, memory: _Values, observation: Observation) -> Move:
        row = memory.asked = memory.at(observation)
        enough, exploration = max(row) - memory.tie, self.strategy.exploration
        best = [value >= enough for value in row]
        floor, share = exploration / len(row), (1 - exploration) / sum(best)
        return as_move([floor + share * is_best for is_best in best])

    def update(self, memory: _Values, feedback: Feedback) -> _Values:
        if feedback.action is not None:
            memory.last, memory.earned, memory.weight = (memory.asked, feedback.action), 0.0, 1.0
        if memory.last is None:
            return memory
        memory.earned += memory.weight * (float(feedback.payoff) - (memory.mean or 0.0))
        memory.weight *= memory.discount
        if feedback.ended:
            ahead = 0.0
        elif feedback.following is not None:
            ahead = max(memory.at(feedback.following))
        else:
            return memory
        (row, action), rate, memory.last = memory.last, self.strategy.rate, None
        change = rate * (memory.earned + memory.weight * ahead - row[action])
        row[action] += change
        if memory.mean is not None:
            memory.mean += rate * change
        return memory
