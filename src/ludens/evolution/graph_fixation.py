"""The chance that one mutant, on a node drawn uniformly, takes over a graph.

On a small graph it is exact: a state is the set of mutants, and a step adds or removes one.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np

from ludens.evolution.graphs import BIRTH_DEATH, DEATH_BIRTH, IMITATION, Graph
from ludens.evolution.levels import Levels
from ludens.evolution.simulation import Process
from ludens.games.numbers import Floats
from ludens.numerics.statistics import wilson
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.executors import in_order
from ludens.runtime.limits.evolution import MAX_FIXATION_ENTRIES

# Stands for no fitness. Where nobody has any there is then no selection, as in a simulation.
_LEAST = 1e-100
_TRIALS_PER_TASK = 100


@dataclass(frozen=True)
class GraphFixation:
    """`chances[resident, mutant]`, each from so many `trials`, or exact if that is 0."""

    chances: Floats
    trials: int = 0

    @property
    def intervals(self) -> Floats | None:
        """``[resident, mutant, low or high]``: Wilson's 95% intervals."""
        if not self.trials:
            return None
        ends = wilson(self.chances, self.trials, 0.95).round(12)
        ends = np.where(np.eye(len(self.chances), dtype=bool), self.chances, ends)
        return np.moveaxis(ends, 0, -1)


def is_exactly_solvable(nodes: int, strategies: int) -> bool:
    pairs = math.comb(strategies, 2)
    return nodes < 30 and pairs * (math.comb(2 * nodes, nodes) + 10**4) <= MAX_FIXATION_ENTRIES


def exact_fixation(process: Process, graph: Graph) -> GraphFixation:
    """Raises `Stopped` if the budget ends first."""
    size, table = graph.size, process.populations.whole[0]
    sets = np.arange(2**size)
    sets = sets[np.argsort((sets[:, None] >> np.arange(size) & 1).sum(axis=1), kind="stable")]
    mutants = sets[:, None] >> np.arange(size) & 1
    targets = np.argsort(sets)[sets[:, None] ^ 1 << np.arange(size)]
    edges = np.append(0, np.bincount(mutants.sum(axis=1)).cumsum()).tolist()
    around = mutants @ graph.partners(graph.matrix()).T
    chances = np.full(table.shape, 1 / size)
    for resident, mutant in combinations(range(len(table)), 2):
        own = np.where(mutants, mutant, resident)
        earned = table[own, resident] + around * (table[own, mutant] - table[own, resident])
        unlike = mutants[:, :, None] != mutants[:, None]
        with np.errstate(over="ignore", under="ignore"):
            rates = (_replacements(process, graph, earned) * unlike).sum(axis=2)
            ends = Levels(edges, targets, rates).crossings()
        chances[resident, mutant], chances[mutant, resident] = ends
    return GraphFixation(chances)


def _replacements(process: Process, graph: Graph, earned: Floats) -> Floats:
    """``[state, node, other]``: the rate at which the node takes the other's strategy."""
    weights = graph.matrix()
    steps = weights / weights.sum(axis=1, keepdims=True)
    if not process.is_moran:
        lags = earned[:, :, None] - earned[:, None]
        lags[np.abs(lags) <= process.tolerance] = 0
        copying = 1 / (1 + np.exp(process.populations.strength(process.selection) * lags))
        return steps * np.maximum(copying, _LEAST)
    intercept, slope = process.populations.linear_fitness(process.selection)
    fitness = intercept + slope * earned
    fitness = np.where(fitness > slope * process.tolerance, fitness, _LEAST)[:, None]
    if graph.update == BIRTH_DEATH:
        return fitness * steps.T
    assert graph.update in (DEATH_BIRTH, IMITATION)
    rivals = fitness * (graph.with_loops(weights) if graph.update == IMITATION else weights)
    return rivals / rivals.sum(axis=2, keepdims=True)


def sampled_fixation(
    process: Process, trials: int, seed: int, patience: float = math.inf
) -> GraphFixation | None:
    """From the first trials that all pairs finish within the budget.

    It is None if some trials take over `patience` steps on average. Leaving out only those trials
    would count against the mutants that last.
    """
    strategies, size = len(process.counts), process.size
    pairs = list(permutations(range(strategies), 2))
    units = np.eye(strategies, dtype=np.int64)

    def work(numbers: range) -> list[int] | None:
        wins = []
        for resident, mutant in pairs:
            start = replace(process, counts=(size - 1) * units[resident] + units[mutant])
            ends = start.survivors(seed, numbers, patience * len(numbers))
            if ends is None:
                return None
            wins.append(ends.count(mutant))
        return wins

    firsts = range(0, trials, _TRIALS_PER_TASK)
    tasks = [range(first, min(first + _TRIALS_PER_TASK, trials)) for first in firsts]
    won, done = np.zeros(len(pairs)), 0
    try:
        for task, wins in zip(tasks, in_order(work, tasks, portable=True), strict=True):
            if wins is None:
                return None
            won, done = won + wins, task.stop
            current_budget().report(f"{done:,} of {trials:,} trials")
    except Stopped:
        if not done:
            raise
    chances = np.full((strategies, strategies), 1 / size)
    chances[~units.astype(bool)] = won / done
    return GraphFixation(chances, done)
