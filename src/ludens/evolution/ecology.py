"""Axelrod's ecological tournament: each strategy grows in proportion to its mean payoff.

Shares are held as logarithms, so a strategy that has become rarer than any float can come back.
"""

import math

import numpy as np

from ludens.evolution.populations import Populations
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

# Below this a mean payoff may have lost terms that underflowed.
_FAINT = 1e-200


def grown(counts: Floats, scores: Floats, least: float) -> Floats:
    """The next generation, with the same total. If all score the least, nothing changes.

    Args:
        scores: Each strategy's mean payoff.
        least: The least stage payoff, which is subtracted first if it is negative.

    Example:
        >>> grown(np.array([50.0, 50.0]), np.array([2.0, 0.0]), -1).round(9).tolist()
        [75.0, 25.0]
    """
    total = counts.sum()
    with np.errstate(divide="ignore"):
        return total * np.exp(_selected(np.log(counts / total), np.log(_fitness(scores, least))))


def mutated(shares: Floats, mutation: float) -> Floats:
    """The shares once each offspring has taken one of the other strategies with that chance."""
    if len(shares) == 1:
        return shares
    return (1 - mutation) * shares + mutation * (1 - shares) / (len(shares) - 1)


def ecological(
    populations: Populations, counts: Floats, generations: int, mutation: float
) -> Floats:
    """``[generation, strategy]``: the counts, as far as the budget allows."""
    budget = current_budget()
    payoffs = populations.game.floats
    if not populations.has_losses:
        payoffs = _fitness(payoffs, populations.least)
    tables = populations.tables(payoffs)
    tables = [table / (max(table.max(), 0) or 1) for table in tables]
    totals = populations.totals(counts)
    history = np.empty((generations + 1, len(counts)))
    history[0] = counts
    with np.errstate(divide="ignore", under="ignore"):
        logs = np.log(counts) - np.log(totals)
        for generation in range(1, generations + 1):
            if budget.stopped:
                return history[:generation]
            before = logs.copy()
            for player, part in enumerate(populations.parts):
                fitness = _log_means(tables[player], populations.meetings(player, before, np.add))
                logs[part] = _selected(before[part], fitness)
                if mutation:
                    logs[part] = np.log(mutated(np.exp(logs[part]), mutation))
            history[generation] = totals * np.exp(logs)
    return history


def _fitness(payoffs: Floats, least: float) -> Floats:
    return np.maximum(payoffs - min(least, 0), 0)


def _log_means(table: Floats, log_weights: Floats) -> Floats:
    means = table @ np.exp(log_weights)
    logs = np.log(np.maximum(means, 0))
    if (faint := np.abs(means) < _FAINT).any():
        logs[faint] = np.logaddexp.reduce(np.log(table[faint].clip(0)) + log_weights, axis=1)
    return logs


def _selected(log_shares: Floats, log_fitness: Floats) -> Floats:
    offspring = log_shares + log_fitness
    if (top := offspring.max()) == -math.inf:
        return log_shares
    offspring -= top
    return offspring - math.log(np.exp(offspring).sum())
