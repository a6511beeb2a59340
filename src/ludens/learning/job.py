"""Learners, and ordinary strategies as learners, in their seats: what both engines are given."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.planners.learners import view_of
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.streams import stream_key
from ludens.strategies import Seat, Strategy
from ludens.strategies.learners import Feedback, Learner, Memory, View
from ludens.strategies.learners.regret import InternalRegretMatching
from ludens.strategies.seat import cooperation_first
from ludens.strategies.strategy import blaming, checked_probabilities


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
    for player, mixture in enumerate(mixtures):
        if player != but:
            joint = (joint[..., None] * mixture[..., None, :]).reshape(*joint.shape[:-1], -1)
    return joint


@dataclass(frozen=True, eq=False)
class SeatedMachine(Learner):
    """A machine: ``outputs[state, own]`` and ``transitions[state, other, own]``."""

    outputs: Floats
    transitions: NDArray[np.int32]

    @property
    def needs(self) -> Monitoring:
        blind = (self.transitions == self.transitions[:, :1]).all()
        return Monitoring.STRICTLY_IMPERFECT if blind else Monitoring.IMPERFECT

    def begin(self, view: View, runs: int) -> Memory:
        return replace(super().begin(view, runs), extra=np.zeros(runs, np.intp))

    def weights(self, memory: Memory) -> Floats:
        return self.outputs[memory.extra]

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        other = 0 if seen.others is None else seen.others
        memory.extra = self.transitions[memory.extra, other, seen.own]


@dataclass(frozen=True, eq=False)
class Guest(Learner):
    """Any other strategy, asked run by run.

    Attributes:
        own_order: For each own action of the game, its position in the seat.
        other_order: The same for the opponent's.
        first_run: The number of the first of the runs that `begin` starts.
    """

    strategy: Strategy
    seat: Seat
    own_order: Sequence[int]
    other_order: Sequence[int]
    seed: int
    first_run: int = 0

    def begin(self, view: View, runs: int) -> Memory:
        numbers = range(self.first_run, self.first_run + runs)
        keys = (stream_key(self.seed, "learn", run, self.seat.player) for run in numbers)
        seats = [replace(self.seat, seed=key >> 32) for key in keys]
        with blaming(self.strategy):
            held = [[self.strategy.start(seat), seat] for seat in seats]
        return replace(super().begin(view, runs), extra=held)

    def weights(self, memory: Memory) -> Floats:
        # Asked once a round, since a strategy with dice of its own might answer differently.
        if not memory.scores.any():
            with blaming(self.strategy, f"in round {memory.rounds + 1}"):
                answers = [checked_probabilities(self.strategy, *held) for held in memory.extra]
            memory.scores = np.array(answers)[:, self.own_order]
        return memory.scores

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        with blaming(self.strategy, f"in round {memory.rounds + 1}"):
            for held, own, other in zip(memory.extra, seen.own, seen.others, strict=True):
                moves = self.own_order[own], self.other_order[other]
                held[0] = self.strategy.update(held[0], *moves, held[1])
        memory.scores = np.zeros_like(memory.scores)


def seated(
    strategy: Strategy, game: NormalForm, player: int, *, shows_payoffs: bool, seed: int
) -> Learner:
    """The strategy as a learner. It is not told how long play lasts."""
    if isinstance(strategy, Learner):
        return strategy
    with blaming(strategy):
        if len(game.players) != 2:
            raise InputError(f"it plays games for two, and this one is for {len(game.players)}")
        # Strategies take the first of two actions for C.
        ordered = cooperation_first(game)
        seat = Seat.at(ordered, player, trembles=False)
        seat = seat if shows_payoffs else replace(seat, game=None)
        try:
            strategy.start(seat)
        except InputError as error:
            hidden = "" if shows_payoffs else " (only perfect monitoring shows it the game)"
            raise InputError(f"{str(error).rstrip('.')}{hidden}") from None
    orders: list[Any] = [
        [ordered.actions[p].index(label) for label in game.actions[p]] for p in (player, 1 - player)
    ]
    own, other = orders
    # A fault after some history is reported if play leads there.
    with suppress(InputError, Stopped):
        if machine := strategy.machine(seat):
            transitions = machine.transitions[:, own][:, :, other].swapaxes(1, 2)
            return SeatedMachine(machine.outputs[:, own], transitions).named(strategy.name)
    return Guest(strategy, seat, own, other, seed).named(strategy.name)
