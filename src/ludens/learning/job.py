"""Learners in their seats: what both engines are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.planners.learners import view_of
from ludens.runtime.streams import stream_key
from ludens.strategies.learners import Learner, View
from ludens.strategies.learners.regret import InternalRegretMatching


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
