"""Finite populations in which each mutant dies out or takes over before the next appears.

Every population then holds one strategy nearly all the time, and evolution is a small chain over
such states (Fudenberg and Imhof 2006). Alpha-rank (Omidshafiei et al. 2019) is that chain for a
mutant whose advantage does not depend on how common it is.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution import fixation
from ludens.evolution.chains import stationary
from ludens.evolution.populations import Populations
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.evolution import MAX_CHAIN_STATES, MAX_FIXATION_TERMS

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


def is_solvable(populations: Populations, sizes: list[int], dynamics: str) -> bool:
    states = math.prod(populations.shape)
    summed = populations.single and dynamics != ALPHA_RANK
    return states <= MAX_CHAIN_STATES and (states**2 * sizes[0] * summed <= MAX_FIXATION_TERMS)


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

    if populations.single and dynamics == MORAN:
        weights = fixation.by_birth(payoffs[0], sizes[0])
        costs, stillborn = np.zeros_like(weights), fixation.is_stillborn(payoffs[0], sizes[0])
    elif populations.single and dynamics == COMPARISON:
        strength /= sizes[0] - 1
        costs, weights = fixation.by_comparison(payoffs[0], sizes[0], strength)
    else:
        if populations.single:
            mutant, resident = payoffs[0].T, payoffs[0]
        else:
            flat = payoffs.reshape(len(sizes), -1)
            mutant, resident = flat[populations.owners, targets], flat[populations.owners, states]
        if dynamics == MORAN:
            stillborn = (mutant == 0) & (resident > 0)
            mutant, resident = np.log(np.maximum([mutant, resident], fixation.LEAST_FITNESS))
        costs, weights = fixation.with_constant_advantage(mutant - resident, members, strength)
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


def _targets(populations: Populations) -> NDArray[np.intp]:
    """``[state, strategy]``: the state once the strategy has taken over its population."""
    shape = populations.shape
    states = np.arange(math.prod(shape))[:, None]
    columns = []
    for player, size in enumerate(shape):
        stride = math.prod(shape[player + 1 :])
        columns.append(states + (np.arange(size) - states // stride % size) * stride)
    return np.hstack(columns)
