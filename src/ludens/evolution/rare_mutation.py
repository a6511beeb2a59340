"""Finite populations in which each mutant dies out or takes over before the next appears.

Every population then holds one strategy nearly all the time, and evolution is a small chain over
such states (Fudenberg and Imhof 2006). Alpha-rank (Omidshafiei et al. 2019) is that chain for a
mutant whose advantage does not depend on how common it is.

Chances of fixation are arrays ``[resident, mutant]`` of costs and weights, and stand for
``exp(weight - strength * cost)``. The formula is that of a birth-death chain, one over the sum for
each k below the size of the products up to k of the ratios of stepping down to stepping up.

In alpha-rank for one population, a mutant's advantage is what it earns against a resident less what
the resident earns against it. The population's size is the total of its counts, and the counts over
time are those expected if the first state is drawn in proportion to them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.chains import stationary
from ludens.evolution.groups import drawn
from ludens.evolution.populations import Populations
from ludens.games.counts import count_vectors
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.evolution import MAX_CHAIN_STATES, MAX_FIXATION_TERMS

_TERMS_PER_SLICE = 2**18
# Stands for a fitness of zero, so that the chain of rare mutations has its limiting distribution.
LEAST_FITNESS = 1e-300
# Sums of payoffs in groups are right to well within one part in this many.
_STEPS = 2**40

# What `Populations.duels` gives.
Duels = tuple[Sequence[Floats], Sequence[Floats]]


def with_constant_advantage(gains: Floats, sizes: Floats, strength: float) -> tuple[Floats, Floats]:
    """For a mutant that is ``exp(strength * gain)`` times as fit, however common it is."""
    with np.errstate(over="ignore", invalid="ignore"):
        advantage = strength * np.abs(gains)
        ratio = np.expm1(-advantage) / np.expm1(-advantage * sizes)
    return np.maximum(-gains, 0) * (sizes - 1), np.log(np.where(advantage > 0, ratio, 1 / sizes))


def by_comparison(
    duels: Duels, size: int, strength: float, grain: float = 0.0
) -> tuple[Floats, Floats]:
    """For imitation by the Fermi rule. Costs are ``size - 1`` times mean payoffs.

    With a `grain`, they are counted in whole grains, so that rounding breaks no tie.
    """
    costs, sums = np.zeros(_shape(duels)), np.ones(_shape(duels))
    for heights in _heights(duels, size):
        if grain:
            heights = np.rint(heights / grain)
        top = np.maximum(costs, heights.max(axis=-1))
        with np.errstate(over="ignore", under="ignore"):
            sums *= np.exp(strength * (costs - top))
            sums += np.exp(strength * (heights - top[..., None])).sum(axis=-1)
        costs = top
    return costs, -np.log(sums)


def _heights(duels: Duels, size: int) -> Iterator[Floats]:
    """The sum, up to each number of mutants, of what a resident earns more than a mutant."""
    if len(duels[0]) == 2:
        (a, b), (c, d) = duels
        mutant, resident = _earnings(duels, size, np.ones(1))
        lag, bend = resident - mutant, (b + c - a - d)[..., None]
        for mutants in _slices(duels, size):
            yield mutants * lag + mutants * (mutants - 1) / 2 * bend
        return
    heights = np.zeros(1)
    for mutants in _slices(duels, size):
        mutant, resident = _earnings(duels, size, mutants)
        yield (heights := heights[..., -1:] + np.cumsum(resident - mutant, axis=-1))


def by_birth(duels: Duels, size: int) -> Floats:
    """The logarithm of the chance in the Moran process, for duels of fitness."""
    logs, height = np.zeros((2, *_shape(duels)))
    for mutants in _slices(duels, size):
        mutant, resident = (
            np.log(np.maximum(total / (size - 1), LEAST_FITNESS))
            for total in _earnings(duels, size, mutants)
        )
        heights = height[..., None] + np.cumsum(resident - mutant, axis=-1)
        height, top = heights[..., -1], heights.max(axis=-1)
        with np.errstate(under="ignore"):
            logs = np.logaddexp(logs, top + np.log(np.exp(heights - top[..., None]).sum(axis=-1)))
    return -logs


def is_stillborn(duels: Duels, size: int) -> NDArray[np.bool_]:
    """Whether a lone mutant has no fitness while the residents have some."""
    mutant, resident = _earnings(duels, size, np.ones(1))
    return ((mutant <= 0) & (resident > 0))[..., 0]


def _earnings(duels: Duels, size: int, mutants: Floats) -> tuple[Floats, Floats]:
    """``[resident, mutant, count]``: ``size - 1`` times a mutant's and a resident's mean payoff."""

    def total(payoffs: Sequence[Floats], around: Floats) -> Floats:
        pools = np.column_stack([around, size - 1 - around])
        if len(payoffs) == 2:
            return payoffs[0][..., None] * pools[:, 1] + payoffs[1][..., None] * pools[:, 0]
        chances = drawn(pools, count_vectors(len(payoffs) - 1, 2))
        return np.tensordot(np.asarray(payoffs), chances.T, (0, 0)) * (size - 1)

    return total(duels[1], mutants - 1), total(duels[0], mutants)


def _shape(duels: Duels) -> tuple[int, ...]:
    return np.shape(duels[0][-1])


def _slices(duels: Duels, size: int) -> Iterator[Floats]:
    length = math.ceil(_TERMS_PER_SLICE / max(math.prod(_shape(duels)), len(duels[0])))
    for first in range(1, size, length):
        current_budget().check()
        yield np.arange(first, min(first + length, size), dtype=np.float64)


MORAN, COMPARISON, ALPHA_RANK = "moran", "pairwise-comparison", "alpha-rank"

# The cost of a move that cannot be made is finite, so that differences of costs are defined.
_BARRED = 1e200


@dataclass(frozen=True)
class RareMutation:
    """The chain's states are the strategies of one population, or the profiles of several.

    Attributes:
        log_fixation: ``[resident state, mutant strategy]``, as natural logarithms. A mutant like
            the residents has the neutral chance, one over the size of its population.
        stationary: The share of time spent in each state.
    """

    populations: Populations
    log_fixation: Floats
    stationary: Floats

    @property
    def states(self) -> list[str]:
        return [self.populations.profile_name(own) for own in np.ndindex(self.populations.shape)]

    @property
    def fixation(self) -> Floats:
        """``[resident state, mutant strategy]``: the chance that one mutant takes over."""
        return np.exp(self.log_fixation)

    @property
    def favourites(self) -> list[str]:
        """The states in which most time is spent."""
        best = self.stationary >= self.stationary.max() * (1 - 1e-9)
        return [state for state, is_best in zip(self.states, best, strict=True) if is_best]

    @property
    def cooperation(self) -> float | None:
        """The share of moves that cooperate, in the long run."""
        rates = self.populations.cooperation_in(self.holds.astype(np.float64))
        return None if rates is None else float(self.stationary @ rates)

    @property
    def holds(self) -> NDArray[np.bool_]:
        """``[state, strategy]``: whether the strategy is among the residents."""
        return _targets(self.populations) == np.arange(len(self.stationary))[:, None]

    def expected_counts(self, counts: Floats, generations: int) -> Floats:
        """Mean counts if the state is drawn by `counts` and each generation brings one mutant."""
        populations = self.populations
        totals, targets = populations.totals(counts), _targets(populations)
        holds = self.holds
        moves = np.where(holds, 0, self.fixation) / max(np.count_nonzero(~holds[0]), 1)
        staying = np.maximum(1 - moves.sum(axis=1), 0)
        chances = np.where(holds, counts / totals, 1).prod(axis=1)
        history = np.empty((generations + 1, len(counts)))
        history[0] = counts
        for generation in range(1, generations + 1):
            if current_budget().stopped:
                return history[:generation]
            arriving = np.bincount(targets.ravel(), (chances[:, None] * moves).ravel())
            chances = chances * staying + arriving
            history[generation] = chances @ holds * totals
        return history


def is_solvable(populations: Populations, sizes: list[int]) -> bool:
    states = math.prod(populations.shape)
    terms = states**2 * sizes[0] * populations.single * populations.met
    return states <= MAX_CHAIN_STATES and terms <= MAX_FIXATION_TERMS


def rare_mutation(
    populations: Populations, sizes: list[int], dynamics: str, selection: float
) -> RareMutation:
    """Fixation probabilities and the stationary distribution, for populations of these sizes.

    Raises:
        Stopped: If the budget ends first.
    """
    targets = _targets(populations)
    states = np.arange(len(targets))[:, None]
    members = np.array(sizes, dtype=np.float64)[populations.owners]
    payoffs, strength = populations.whole, populations.strength(selection)
    stillborn: Any = False
    if dynamics == MORAN:
        intercept, slope = populations.linear_fitness(selection)
        payoffs, strength = intercept + slope * payoffs, 1.0

    duels: Duels = populations.duels(payoffs[0]) if populations.single else ((), ())
    if populations.single and dynamics == MORAN:
        weights = by_birth(duels, sizes[0])
        costs, stillborn = np.zeros_like(weights), is_stillborn(duels, sizes[0])
    elif populations.single and dynamics == COMPARISON:
        strength /= sizes[0] - 1
        grain = _grain(populations, sizes[0]) if selection == math.inf else 0.0
        costs, weights = by_comparison(duels, sizes[0], strength, grain)
    else:
        if populations.single:
            mutant, resident = duels[1][0], duels[0][1]
        else:
            flat = payoffs.reshape(len(sizes), -1)
            mutant, resident = flat[populations.owners, targets], flat[populations.owners, states]
        if dynamics == MORAN:
            stillborn = (mutant <= 0) & (resident > 0)
            mutant, resident = np.log(np.maximum([mutant, resident], LEAST_FITNESS))
        costs, weights = with_constant_advantage(mutant - resident, members, strength)
    with np.errstate(over="ignore"):
        barred = stillborn | ((costs > 0) & (selection == math.inf))
        logs = np.where(barred, -math.inf, weights - strength * costs)

    if dynamics != ALPHA_RANK:
        # Mutants arise in proportion to a population's size, and divide among its other strategies.
        others = np.maximum(np.array(populations.shape)[populations.owners] - 1, 1)
        weights = weights + np.log(members / others)
    all_costs = np.full((len(states),) * 2, _BARRED)
    all_weights = np.full_like(all_costs, -math.inf)
    all_costs[states, targets], all_weights[states, targets] = costs, weights
    return RareMutation(populations, logs, stationary(all_costs, all_weights, strength))


def _grain(populations: Populations, size: int) -> float:
    """What the costs in groups are multiples of, or else the least that rounding leaves alone."""
    if populations.met == 1:
        return 0.0
    groups = min(math.comb(size - 1, populations.met), _STEPS)
    return (size - 1) * max(1 / groups, populations.whole.max() * size / _STEPS)


def _targets(populations: Populations) -> NDArray[np.intp]:
    """``[state, strategy]``: the state once the strategy has taken over its population."""
    shape = populations.shape
    states = np.arange(math.prod(shape))[:, None]
    columns = []
    for player, size in enumerate(shape):
        stride = math.prod(shape[player + 1 :])
        columns.append(states + (np.arange(size) - states // stride % size) * stride)
    return np.hstack(columns)
