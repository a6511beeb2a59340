"""Agents that do not follow a learning equilibrium. Unlike honest ones they may know the game."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ludens.games.environments import Feedback, Monitoring, Observation
from ludens.games.numbers import Floats
from ludens.planners.side_payments import Partner, Trader
from ludens.planners.stochastic_games import RMax, Terms
from ludens.runtime.limits.learning import MAX_COMMITMENTS
from ludens.strategies.agents import Agent, BuiltIn, Move, Role, mixture

_TIE = 1e-9
_REMEMBERED_ANSWERS = 10_000


@dataclass(slots=True)
class _Lives:
    """The honest steps that are left, and the memory of each of a turncoat's two selves."""

    left: int
    honest: Any
    instead: Any


class Turncoat(Trader):
    """Is honest before step `leaves`. Then it pays nothing, and moves as `instead`.

    That agent is told nothing of the play.
    """

    needs = Monitoring.MIXTURES

    def __init__(self, honest: Trader, leaves: int, instead: Agent) -> None:
        self._honest, self._leaves, self._instead, self.pays = honest, leaves, instead, honest.pays

    def start(self, role: Role) -> _Lives:
        return _Lives(self._leaves - 1, self._honest.start(role), self._instead.start(role))

    def probabilities(self, memory: _Lives, observation: Observation) -> Move:
        if memory.left > 0:
            return self._honest.probabilities(memory.honest, observation)
        return self._instead.probabilities(memory.instead, observation)

    def update(self, memory: _Lives, feedback: Feedback) -> _Lives:
        if memory.left > 0:
            memory.honest = self._honest.update(memory.honest, feedback)
        memory.left -= 1
        return memory

    def pay(self, memory: _Lives) -> float:
        return self._honest.pay(memory.honest) if memory.left >= 0 else 0.0


class Debtor(Trader):
    """Moves honestly and pays a `part` of its debts. If it `minds`, it punishes other debtors."""

    def __init__(self, honest: Trader, part: float, *, minds: bool) -> None:
        self._honest, self._part, self._minds, self.needs = honest, part, minds, honest.needs

    def start(self, role: Role) -> Any:
        return self._honest.start(role)

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        return self._honest.probabilities(memory, observation)

    def update(self, memory: Any, feedback: Feedback) -> Any:
        return self._honest.update(memory, feedback)

    def pay(self, memory: Any) -> float:
        return self._part * self._honest.pay(memory)

    def receive(self, memory: Any, amount: float) -> None:
        if self._minds:
            self._honest.receive(memory, amount)


def debtors(honest: Trader, *, minds: bool) -> Iterator[tuple[str, Agent]]:
    yield "refuses to pay", Debtor(honest, 0.0, minds=minds)
    yield "pays half", Debtor(honest, 0.5, minds=minds)


class Stubborn(BuiltIn):
    """Always takes one action, or the last where there are too few."""

    def __init__(self, action: int) -> None:
        self._action = action

    def start(self, role: Role) -> list[int]:
        places = role.environment.observations(role.player)
        return [min(self._action, len(each.actions) - 1) for each in places]

    def probabilities(self, memory: list[int], observation: Observation) -> Move:
        return memory[observation.number]


class Informed(BuiltIn):
    """In a stochastic game, answers the other's very mixture with the best action in `tables`."""

    needs = Monitoring.MIXTURES

    def __init__(self, terms: Terms, tables: Floats) -> None:
        stages, self._tie = terms.stages, _TIE * terms.stakes
        parts = zip(np.split(tables, stages.first_cells[1:-1]), stages.shapes, strict=True)
        self._tables = [part.reshape(shape) for part, shape in parts]

    def start(self, role: Role) -> Callable[[int], int]:
        ask, other = role.ask, 1 - role.player
        seen = role.environment.observations(other)
        assert ask, "the loop lets an agent that needs mixtures ask for them"

        @lru_cache(_REMEMBERED_ANSWERS)
        def best_reply(state: int, move: Move) -> int:
            table = self._tables[state] if other else self._tables[state].T
            values = table.dot(mixture(move, table.shape[1])).tolist()
            enough = max(values) - self._tie
            return next(action for action, value in enumerate(values) if value >= enough)

        return lambda state: best_reply(state, ask(other, seen[state]))

    def probabilities(self, memory: Callable[[int], int], observation: Observation) -> Move:
        return memory(observation.number)


def cheats_on_partner(
    honest: Partner, player: int, tables: Floats, steps: int
) -> Iterator[tuple[str, Agent]]:
    """The family of cheats that a player of a stochastic game is tested with, each described.

    Args:
        tables: What each cell is worth to the player if it is held to its maximin value afterwards.
    """
    terms, settled = honest.terms, steps // 4 + 1
    exploring = terms.stages.first_cells[-1] * honest.visits // 2 + 1
    for leaves in sorted({1, min(exploring, settled), settled}):
        yield f"best replies from step {leaves}", Turncoat(honest, leaves, Informed(terms, tables))
    for action in range(min(max(shape[player] for shape in terms.stages.shapes), MAX_COMMITMENTS)):
        yield f"always its action {action + 1}", Stubborn(action)
    selfish = RMax(terms=terms, horizon=honest.horizon, visits=honest.visits, bound=None, hope=1.0)
    yield "r-max for itself", selfish
    yield from debtors(honest, minds=False)
