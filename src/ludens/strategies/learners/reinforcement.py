"""Learners that strengthen an action by what it paid when they played it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.runtime.limits.learning import MAX_Q_VALUES
from ludens.strategies.learners.base import (
    Feedback,
    Learner,
    Memory,
    View,
    exploring,
    greedy,
    logit,
    proportional,
)

# In payoff ranges. Starting farther off could overflow.
_FARTHEST_START = Fraction(10**100)


@dataclass(frozen=True, kw_only=True)
class Exp3(Learner):
    """Hedge at the rate `exploration` / k on its payoff over its move's probability.

    It has k actions, and moves at random with chance `exploration`.
    """

    exploration: float
    bounded = True

    @property
    def optimizes(self) -> bool:
        return self.exploration < 1

    @property
    def floor(self) -> float:
        return self.exploration

    @property
    def needs(self) -> Monitoring:
        return Monitoring.STRICTLY_IMPERFECT

    def weights(self, memory: Memory) -> Floats:
        rate = self.exploration / memory.view.size
        return exploring(logit(memory.scores, memory.view.prior, rate), self.exploration)

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        played = memory.runs, seen.own
        memory.scores[played] += seen.payoff / self.weights(memory)[played]


@dataclass(frozen=True, kw_only=True)
class QLearning(Learner):
    """``scores[run, state, action]``, a state being the cells of the last `memory` rounds.

    Rounds before the first count as ones in which everyone played their first action.

    An estimate moves by `rate` towards the payoff plus `discount` times the best next estimate.
    Estimates start at the best possible value, the greatest payoff over 1 − `discount`. An
    `initial` value is in the game's own units, and so makes the result depend on them.
    """

    rate: float
    exploration: float
    discount: float
    memory: int
    initial: Fraction | None

    @property
    def optimizes(self) -> bool:
        return 0 < self.exploration < 1 and not self.memory

    @property
    def floor(self) -> float:
        return self.exploration

    @property
    def reacts(self) -> bool:
        return self.memory > 0

    @property
    def needs(self) -> Monitoring:
        return Monitoring.IMPERFECT if self.memory else Monitoring.STRICTLY_IMPERFECT

    def scores_shape(self, view: View) -> tuple[int, ...]:
        states = view.table.size**self.memory
        advice = f"That is with memory={self.memory}, in a game of {view.table.size:,} cells."
        MAX_Q_VALUES.require(states * view.size, advice)
        return states, view.size

    def begin(self, view: View, runs: int) -> Memory:
        memory = super().begin(view, runs)
        (low, high), horizon = view.bounds, 1 / (1 - Fraction(self.discount))
        first = horizon * (high > low)
        if self.initial is not None:
            first = (self.initial - low * horizon) / (high - low or 1)
        memory.scores += float(max(-_FARTHEST_START, min(first, _FARTHEST_START)))
        memory.extra = np.zeros(runs, np.intp)
        return memory

    def weights(self, memory: Memory) -> Floats:
        values = memory.scores[memory.runs, memory.extra]
        return exploring(greedy(values, memory.view.prior), self.exploration)

    def following(self, view: View, state: Any, own: Any, others: Any) -> Any:
        """The state after a round with these moves."""
        cells = view.table.size
        return (state * cells + others * view.size + own) % cells**self.memory

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        scores, target = memory.scores, seen.payoff
        played = memory.runs, memory.extra, seen.own
        if self.memory:
            memory.extra = self.following(memory.view, memory.extra, seen.own, seen.others)
        if self.discount:
            target = target + self.discount * scores[memory.runs, memory.extra].max(axis=1)
        old = scores[played]
        scores[played] = old + self.rate * (target - old)


@dataclass(frozen=True, kw_only=True)
class DecayingQLearning(QLearning):
    """Q-learning as in Calvano, Calzolari, Denicolò and Pastorello (2020).

    It explores with chance ``exploration * exp(-decay * round)``, and else plays the first of its
    best actions. Unless `initial` is given, an estimate starts at what the action would earn for
    ever against others who play at random.

    The paper draws the first state at random. Here it is fixed, which changes one update: from
    the second round on, the state is made of moves that were explored.
    """

    decay: float

    @property
    def optimizes(self) -> bool:
        return False

    @property
    def floor(self) -> float:
        return 0.0

    @property
    def needs(self) -> Monitoring:
        return Monitoring.IMPERFECT

    def exploration_in(self, rounds: int) -> float:
        """The chance of a random move after so many rounds."""
        return self.exploration * math.exp(-self.decay * rounds)

    def begin(self, view: View, runs: int) -> Memory:
        memory = super().begin(view, runs)
        if self.initial is None:
            memory.scores[...] = view.table.mean(axis=0) / (1 - self.discount)
        memory.changed = np.zeros(runs, np.int64)
        return memory

    def weights(self, memory: Memory) -> Floats:
        best = memory.scores[memory.runs, memory.extra].argmax(axis=1)
        chosen = np.arange(memory.view.size) == best[:, None]
        return exploring(chosen, self.exploration_in(memory.rounds))

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        place = memory.runs, memory.extra
        before = memory.scores[place].argmax(axis=1)
        super().absorb(memory, seen)
        memory.changed[memory.scores[place].argmax(axis=1) != before] = memory.rounds + 1


@dataclass(frozen=True, kw_only=True)
class RothErev(Learner):
    """Plays in proportion to propensities, whose sum starts at `strength`.

    Each round they fade by `forgetting` and gain the payoff, of which the actions that were not
    played share `experimentation`.
    """

    strength: float
    forgetting: float
    experimentation: float
    bounded = True

    @property
    def optimizes(self) -> bool:
        return not (self.forgetting or self.experimentation)

    @property
    def needs(self) -> Monitoring:
        return Monitoring.STRICTLY_IMPERFECT

    def begin(self, view: View, runs: int) -> Memory:
        memory = super().begin(view, runs)
        memory.scores += self.strength * view.prior / view.prior.sum()
        return memory

    def weights(self, memory: Memory) -> Floats:
        return proportional(memory.scores, memory.view.prior, 0)

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        size = memory.view.size
        shares = np.where(
            np.arange(size) == seen.own[:, None],
            1 - self.experimentation,
            self.experimentation / max(size - 1, 1),
        )
        memory.scores = (1 - self.forgetting) * memory.scores + shares * seen.payoff[:, None]


@dataclass(frozen=True, kw_only=True)
class ExperienceWeightedAttraction(Learner):
    """Scores are attractions times the experience, which is kept in `extra`."""

    precision: float
    imagination: float
    retention: float
    cumulation: float
    experience: float

    @property
    def needs(self) -> Monitoring:
        return Monitoring.IMPERFECT if self.imagination else Monitoring.STRICTLY_IMPERFECT

    def begin(self, view: View, runs: int) -> Memory:
        memory = super().begin(view, runs)
        memory.extra = self.experience
        return memory

    def weights(self, memory: Memory) -> Floats:
        return logit(memory.scores, memory.view.prior, self.precision / memory.extra)

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        gains = self.imagination * seen.values if self.imagination else np.zeros_like(memory.scores)
        gains[memory.runs, seen.own] = seen.payoff
        memory.scores = self.retention * memory.scores + gains
        memory.extra = self.retention * (1 - self.cumulation) * memory.extra + 1
