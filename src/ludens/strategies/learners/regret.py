"""Learners whose score for an action is their regret: how much more it would have paid so far.

They differ in how regrets become choices. Fictitious play is among them, because the action with
the greatest regret is the best reply to the others' past play.
"""

import math
from dataclasses import dataclass

import numpy as np

from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.runtime.limits.learning import MAX_INTERNAL_ACTIONS
from ludens.strategies.learners.base import (
    TIE,
    Feedback,
    Learner,
    Memory,
    View,
    greedy,
    logit,
    proportional,
)


@dataclass(frozen=True, kw_only=True)
class Regretful(Learner):
    """Adds up regrets, against ``"sampled"`` moves or in ``"expected"`` payoffs.

    If all players use expected payoffs, no move is drawn and the average play is that of their
    probabilities.
    """

    feedback: str

    @property
    def optimizes(self) -> bool:
        return True

    @property
    def needs(self) -> Monitoring:
        return Monitoring.MIXTURES if self.feedback == "expected" else Monitoring.IMPERFECT

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        memory.scores += seen.values - seen.payoff[:, None]


class RegretMatching(Regretful):
    """Plays in proportion to its positive regrets, or as at the start if there are none."""

    def weights(self, memory: Memory) -> Floats:
        return proportional(memory.scores, memory.view.prior, TIE)


class RegretMatchingPlus(RegretMatching):
    def absorb(self, memory: Memory, seen: Feedback) -> None:
        super().absorb(memory, seen)
        np.maximum(memory.scores, 0, out=memory.scores)


class InternalRegretMatching(Regretful):
    """``scores[run, a, b]`` is the regret for not playing b in the rounds in which a was played.

    It plays the stationary distribution of the flows from a to b at those rates, which is Theorem A
    of Hart and Mas-Colell (2000). Unlike their simpler procedure with inertia, that has no
    internal regret whatever the others do.

    Example:
        >>> from ludens import learn
        >>> swaps = learn("shapley", ["internal-regret-matching"] * 2, rounds=20_000, seed=1)
        >>> swaps.distances["correlated"] < 0.02
        True
    """

    def scores_shape(self, view: View) -> tuple[int, ...]:
        MAX_INTERNAL_ACTIONS.require(view.size)
        return view.size, view.size

    def weights(self, memory: Memory) -> Floats:
        # A trickle towards the prior makes the distribution unique. The elimination is that of
        # Grassmann, Taksar and Heyman (1985), which never subtracts and so keeps the trickle.
        size = memory.view.size
        flows = memory.scores * (memory.scores > TIE) + TIE * memory.view.prior
        for last in range(size - 1, 0, -1):
            flows[:, :last, last] /= flows[:, last, :last].cumsum(axis=1)[:, -1:]
            flows[:, :last, :last] += flows[:, :last, last, None] * flows[:, None, last, :last]
        weights = np.ones((len(flows), size))
        for last in range(1, size):
            weights[:, last] = (weights[:, :last] * flows[:, :last, last]).cumsum(axis=1)[:, -1]
        return weights

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        if seen.chances is None:
            memory.scores[memory.runs, seen.own] += seen.values - seen.payoff[:, None]
        else:
            gains = seen.values[:, None, :] - seen.values[:, :, None]
            memory.scores += seen.chances[:, :, None] * gains


class FictitiousPlay(Regretful):
    def weights(self, memory: Memory) -> Floats:
        return greedy(memory.scores, memory.view.prior)


@dataclass(frozen=True, kw_only=True)
class SmoothFictitiousPlay(Regretful):
    """Plays in proportion to exp(`precision` × mean payoff against the others' past moves)."""

    precision: float

    @property
    def optimizes(self) -> bool:
        return False

    def weights(self, memory: Memory) -> Floats:
        return logit(memory.scores, memory.view.prior, self.precision / max(memory.rounds, 1))


@dataclass(frozen=True, kw_only=True)
class Hedge(Regretful):
    """Without a `rate` it uses √(8 ln k / t) in round t, which needs no horizon."""

    rate: float | None
    bounded = True

    def weights(self, memory: Memory) -> Floats:
        rate = self.rate or math.sqrt(8 * math.log(memory.view.size) / (memory.rounds + 1))
        return logit(self._forecast(memory), memory.view.prior, rate)

    def _forecast(self, memory: Memory) -> Floats:
        return memory.scores


class OptimisticHedge(Hedge):
    """Counts the last round twice, as a forecast of the next."""

    def _forecast(self, memory: Memory) -> Floats:
        return memory.scores + memory.extra if memory.rounds else memory.scores

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        memory.extra = seen.values - seen.payoff[:, None]
        memory.scores += memory.extra
