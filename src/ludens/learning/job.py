"""Learners, and ordinary strategies as learners, in their seats: what both engines are given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.games.environments import Monitoring, TablePlay
from ludens.games.numbers import Floats
from ludens.planners.learners import view_of
from ludens.runtime.streams import stream_key
from ludens.strategies import Strategy
from ludens.strategies.adapters import StrategyAgent
from ludens.strategies.agents import Role, mixture
from ludens.strategies.calls.ledger import current_ledger
from ludens.strategies.learners import Feedback, Learner, Memory, View
from ludens.strategies.learners.regret import InternalRegretMatching
from ludens.strategies.strategy import blaming


@dataclass(frozen=True, eq=False)
class Job:
    """A learner and a view for each player, and how many independent runs they play."""

    allowed: Allowed
    learners: Sequence[Learner]
    views: Sequence[View]
    runs: int
    seed: int

    @property
    def game(self) -> NormalForm:
        return self.allowed.whole

    @cached_property
    def gauges(self) -> list[View]:
        """The views in which gains are measured, whatever the learners themselves read."""
        return [
            view if view.bounds == self.allowed.bounds[player] else view_of(self.allowed, player)
            for player, view in enumerate(self.views)
        ]

    @property
    def cells(self) -> int:
        return prod(self.game.shape)

    @cached_property
    def needs(self) -> list[Monitoring]:
        return [learner.needs for learner in self.learners]

    @property
    def explores(self) -> bool:
        return any(learner.floor for learner in self.learners)

    @property
    def reacts(self) -> bool:
        return any(learner.reacts for learner in self.learners)

    @property
    def samples(self) -> bool:
        """Whether moves are drawn. If everyone learns from expected payoffs, nothing is random."""
        return min(self.needs) < Monitoring.MIXTURES

    def keys(self, runs: range) -> NDArray[np.uint64]:
        """Each run's stream. Player p of n takes its draw number ``round * n + p``."""
        return np.array([stream_key(self.seed, "learn", run) for run in runs], np.uint64)

    @cached_property
    def strides(self) -> NDArray[np.intp]:
        """``strides @ moves`` is each player's number for the others' move, and then the cell."""
        shape = self.game.shape
        strides = np.zeros((len(shape) + 1, len(shape)), np.intp)
        for viewer, row in enumerate(strides):
            sizes = [1 if player == viewer else size for player, size in enumerate(shape)]
            row[:] = [prod(sizes[p + 1 :]) * (p != viewer) for p in range(len(shape))]
        return strides

    @property
    def work(self) -> int:
        """About how many numbers one round of one run touches."""
        return self.cells * self.needs.count(Monitoring.MIXTURES) + sum(
            10 + size + size**3 // 6 * isinstance(learner, InternalRegretMatching)
            for learner, size in zip(self.learners, self.game.shape, strict=True)
        )


def independent(mixtures: Sequence[Floats], but: int | None = None) -> Floats:
    """``[..., joint move]`` of players who mix independently, `but` one."""
    joint = np.ones((*mixtures[0].shape[:-1], 1))
    for player, own in enumerate(mixtures):
        if player != but:
            joint = (joint[..., None] * own[..., None, :]).reshape(*joint.shape[:-1], -1)
    return joint


class Policies(NamedTuple):
    """What one player would do without exploring, in each of several runs.

    Attributes:
        actions: ``[run, state]``.
        states: By run, the present one.
        changed: By run, the last round that changed one of the `actions`, or 0.
    """

    actions: NDArray[np.int64]
    states: NDArray[np.int64]
    changed: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class SeatedMachine(Learner):
    """A machine: ``outputs[state, own]`` and ``transitions[state, other, own]``."""

    outputs: Floats
    transitions: NDArray[np.int32]

    @property
    def reacts(self) -> bool:
        return bool((self.transitions != self.transitions[:, :1]).any())

    @property
    def needs(self) -> Monitoring:
        return Monitoring.IMPERFECT if self.reacts else Monitoring.STRICTLY_IMPERFECT

    def begin(self, view: View, runs: int) -> Memory:
        return replace(super().begin(view, runs), extra=np.zeros(runs, np.intp))

    def following(self, view: View, state: Any, own: Any, others: Any) -> Any:
        return self.transitions[state, others, own]

    def policies(self, states: NDArray[np.int64]) -> Policies:
        actions = np.tile(self.outputs.argmax(axis=1), (len(states), 1))
        return Policies(actions, states, np.zeros_like(states))

    def weights(self, memory: Memory) -> Floats:
        return self.outputs[memory.extra]

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        other = 0 if seen.others is None else seen.others
        memory.extra = self.transitions[memory.extra, other, seen.own]


@dataclass(frozen=True, eq=False)
class Guest(Learner):
    """Any other strategy, asked run by run.

    Attributes:
        first_run: The number of the first of the runs that `begin` starts.
    """

    agent: StrategyAgent
    table: TablePlay
    player: int
    seed: int
    first_run: int = 0

    @property
    def reacts(self) -> bool:
        return True

    def begin(self, view: View, runs: int) -> Memory:
        numbers = range(self.first_run, self.first_run + runs)
        keys = (stream_key(self.seed, "learn", run, self.player) for run in numbers)
        with blaming(self.agent):
            held = [self.agent.start(Role(self.table, self.player, key >> 32)) for key in keys]
        return replace(super().begin(view, runs), extra=held)

    def weights(self, memory: Memory) -> Floats:
        # Asked once a round, since a strategy with dice of its own might answer differently.
        if not memory.scores.any():
            seen = self.table.observe(None)[self.player]
            with blaming(self.agent, f"in round {memory.rounds + 1}"):
                ask = partial(self.agent.probabilities, observation=seen)
                moves = current_ledger().each(ask, memory.extra)
            memory.scores = np.array([mixture(move, memory.view.size) for move in moves])
        return memory.scores

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        sides = seen.own.tolist(), seen.others.tolist()
        cells = zip(*(sides[::-1] if self.player else sides), strict=True)
        with blaming(self.agent, f"in round {memory.rounds + 1}"):
            memory.extra = [
                self.agent.update(held, self.table.feedback(cell)[self.player])
                for held, cell in zip(memory.extra, cells, strict=True)
            ]
        memory.scores = np.zeros_like(memory.scores)


def seated(
    strategy: Strategy, game: NormalForm, player: int, *, shows_payoffs: bool, seed: int
) -> Learner:
    """The strategy as a learner. It is not told how long play lasts."""
    if isinstance(strategy, Learner):
        return strategy
    agent, table = StrategyAgent(strategy, knows_game=shows_payoffs), TablePlay(game)
    with blaming(strategy):
        memory = agent.start(Role(table, player))
    if machine := agent.machine(memory):
        transitions = machine.transitions.swapaxes(1, 2)
        return SeatedMachine(machine.outputs, transitions).named(strategy.name)
    return Guest(agent, table, player, seed).named(strategy.name)
