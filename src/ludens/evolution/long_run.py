"""The exact stationary distribution of one finite population, at any rate of mutation.

A state is a count vector. In the order of their ranks, states with equally many of the last
strategy are neighbours, and a step changes that number by at most one. So they form `Levels`.
"""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ludens.evolution.levels import Levels
from ludens.evolution.populations import Populations
from ludens.evolution.rare_mutation import LEAST_FITNESS
from ludens.games.counts import Counts, count_vectors, ranks_with_one_more, ways
from ludens.games.numbers import Floats

# Payoffs that differ by this share of their range differ by rounding alone.
_ROUNDING = 1e-14
# A term of a mean payoff costs about this share of an entry of a level's matrix.
_TERMS_PER_ENTRY = 4
_ENTRIES_PER_STATE = 50


@dataclass(frozen=True)
class LongRun:
    """`chances[state]` is the share of time for which the counts are `counts[state]`."""

    populations: Populations
    counts: Counts
    chances: Floats

    @property
    def shares(self) -> dict[str, float]:
        """Each strategy's mean share."""
        means = self.chances @ self.counts / self.counts[0].sum()
        return dict(zip(self.populations.names, means.tolist(), strict=True))

    @property
    def alone(self) -> dict[str, float]:
        """The share of time for which each strategy is the only one."""
        times = self.chances[self.counts.argmax(axis=0)]
        return dict(zip(self.populations.names, times.tolist(), strict=True))

    @property
    def cooperation(self) -> float | None:
        rates = self.populations.cooperation_in(self.counts, finite=True)
        return None if rates is None else float(self.chances @ rates)


def entries_of_chain(populations: Populations, size: int) -> float:
    """The numbers that are held or worked out for the chain, which measure its cost."""
    strategies, columns = populations.game.shape
    if (states := ways(size, strategies)) > 10**9:
        return np.inf
    per_state = _ENTRIES_PER_STATE + strategies**2 + columns / _TERMS_PER_ENTRY
    levels = range(size + 1) if strategies > 2 else ()
    return states * per_state + sum(ways(level, strategies - 1) ** 2 for level in levels)


def long_run(
    populations: Populations, size: int, is_moran: bool, selection: float, mutation: float
) -> LongRun | None:
    """None if floats cannot span the chances.

    Raises:
        Stopped: If the budget ends first.
    """
    strategies = len(populations.names)
    counts, rests = count_vectors(size, strategies), count_vectors(size - 1, strategies)
    # `joined[rest, strategy]` is the state in which one such individual has that rest around it.
    joined, every = ranks_with_one_more(rests), np.arange(strategies)
    earned = np.zeros(counts.shape)
    earned[joined, every] = populations.against(populations.whole[0], rests)
    steps = _births if is_moran else _comparisons
    rates = steps(populations, counts, earned, selection, mutation) * counts[..., None] / size
    rates[:, every, every] = 0
    targets = np.zeros(rates.shape, np.int64)
    targets[joined, every] = joined[:, None]
    if strategies == 2:
        logs = np.append(0, np.cumsum(np.log(rates[:-1, 1, 0]) - np.log(rates[1:, 0, 1])))
        with np.errstate(under="ignore"):
            masses = np.exp(logs - logs.max())
            return LongRun(populations, counts, masses / masses.sum())
    edges = [0, *accumulate(ways(level, strategies - 1) for level in range(size + 1))]
    chain = Levels(edges, targets.reshape(len(counts), -1), rates.reshape(len(counts), -1))
    with np.errstate(all="ignore"):
        chances = chain.stationary()
    return None if chances is None else LongRun(populations, counts, chances)


def _births(
    populations: Populations, counts: Counts, earned: Floats, selection: float, mutation: float
) -> Floats:
    """``[state, 1, new strategy]``: what replaces an individual in the Moran process."""
    intercept, slope = populations.linear_fitness(selection)
    fitness = np.maximum(intercept + slope * earned, LEAST_FITNESS) * counts
    parents = fitness / fitness.sum(axis=1, keepdims=True)
    others = 1 - np.eye(counts.shape[1])
    return ((1 - mutation) * parents + mutation * parents @ others / (len(others) - 1))[:, None]


def _comparisons(
    populations: Populations, counts: Counts, earned: Floats, selection: float, mutation: float
) -> Floats:
    """``[state, old strategy, new strategy]``: what an individual turns to by the Fermi rule."""
    lags = earned[:, :, None] - earned[:, None]
    lags[np.abs(lags) <= _ROUNDING * populations.whole.max()] = 0
    with np.errstate(over="ignore", under="ignore"):
        copying = 1 / (1 + np.exp(populations.strength(selection) * lags))
        meeting = counts[:, None] / (counts[0].sum() - 1)
        return (1 - mutation) * meeting * copying + mutation / (counts.shape[1] - 1)
