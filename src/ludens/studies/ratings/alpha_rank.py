"""Alpha-rank for one population (Omidshafiei et al. 2019), for a stack of tables at once.

`evolve` has the same chain for any game, and solves it in logarithms, since several populations can
be trapped in many places. One population cannot: of any two agents, one invades the other at least
as easily as a neutral mutant. So a linear system is safe here, and far quicker.
"""

import numpy as np

from ludens.evolution.rare_mutation import with_constant_advantage
from ludens.games.numbers import Floats

_STRONGEST = 1e300


def alpha_rank(rates: Floats, alpha: float, population: int) -> Floats:
    """The share of time that each agent holds the population. Rates are ``[table, i, j]``."""
    count, size, _ = rates.shape
    strength, agents, tables = min(alpha, _STRONGEST), np.arange(size), np.arange(count)
    gains = rates - rates.transpose(0, 2, 1)
    costs, weights = with_constant_advantage(gains, np.array(float(population)), strength)
    with np.errstate(over="ignore", under="ignore"):
        invasions = np.exp(weights - strength * costs) / size  # [table, mutant, resident]
    invasions[:, agents, agents] = 0
    balance = -invasions
    balance[:, agents, agents] = invasions.sum(axis=1)
    # The agent that beats the most is within two invasions of any other (Landau 1953), so its share
    # is never minute. Measuring the rest against it keeps the digits of the smallest shares.
    kings = (gains >= 0).sum(axis=2).argmax(axis=1)
    unit = np.eye(size)[kings]
    balance[tables, kings] = unit
    shares = np.maximum(np.linalg.solve(balance, unit[..., None])[..., 0], 0)
    return shares / shares.sum(axis=1, keepdims=True)
