"""Best replies for a player who may pass the same information set twice.

Such a player can gain by mixing afresh at each visit (Piccione and Rubinstein 1997). Its payoff is
then a polynomial in the probabilities, which is maximised along one pair of moves at a time.
"""

from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy
from ludens.runtime.budget import current_budget

_RANDOM_STARTS = 8
_MAX_SWEEPS = 200
# Denominators that are tried, and how far rounding to it may move a probability.
SIMPLE_DENOMINATOR = 1_000
_ROUNDINGS = ((SIMPLE_DENOMINATOR, 1e-7), (10**6, 1.0))


def is_absent_minded(tree: Tree, player: int) -> bool:
    return any(
        later < tree.ends[node]
        for own in tree.sets_of(player)
        for node, later in pairwise(tree.members[own])
    )


def best_behaviour(tree: Tree, player: int, earnings: Floats, plan: Policy) -> Policy:
    """The best probabilities found for the player's moves. They need not be the best there are.

    Args:
        earnings: The player's payoff at each leaf, times the others' share of its chance.
        plan: The player's best strategy so far, which is one of the starts.
    """
    first = tree.moves_of(player).start
    sets = [
        range(m.start - first, m.stop - first) for m in map(tree.moves_at, tree.sets_of(player))
    ]
    uses = np.zeros((len(tree), len(plan)), np.int64)
    for node in range(1, len(tree)):
        uses[node] = uses[tree.parents[node]] + (np.arange(len(plan)) == tree.moves[node] - first)
    uses, generator = uses[tree.leaves], np.random.default_rng(0)
    starts = [plan.astype(float), np.ones(len(plan))]
    starts += list(generator.exponential(size=(_RANDOM_STARTS, len(plan))))
    ends = [_climbed(start, sets, uses, earnings) for start in starts]
    best = max(ends, key=lambda end: earnings @ (end**uses).prod(axis=1))
    return np.array([p for own in sets for p in _rounded(best[own])], object)


def _climbed(play: Floats, sets: list[range], uses: NDArray[Any], earnings: Floats) -> Floats:
    for own in sets:
        play[own] /= play[own].sum()
    for _ in range(_MAX_SWEEPS):
        before = play.copy()
        for pair in (list(pair) for own in sets for pair in combinations(own, 2)):
            current_budget().check()
            total = play[pair].sum()
            share, play[pair] = play[pair[0]] / (total or 1), total
            share = _best_share(uses[:, pair], earnings * (play**uses).prod(axis=1), share)
            play[pair] *= share, 1 - share
        if np.abs(play - before).max() < 1e-10:
            break
    return play


def _best_share(uses: NDArray[Any], weights: Floats, share: float) -> float:
    """The p at which the sum of weight × p^a × (1 - p)^b is greatest, over the rows a, b."""
    powers, places = np.unique(uses, axis=0, return_inverse=True)
    totals, p = np.bincount(places.ravel(), weights), Polynomial([0, 1])
    slope = Polynomial([0])
    for total, (a, b) in zip(totals, powers.tolist(), strict=True):
        slope += (total * Polynomial.basis(a) * Polynomial.basis(b)(1 - p)).deriv()
    tried = np.array([share, 0, 1, *slope.trim().roots().real.clip(0, 1)])[:, None]
    return float(
        tried[((tried ** powers[:, 0] * (1 - tried) ** powers[:, 1]) @ totals).argmax(), 0]
    )


def _rounded(chances: Floats) -> list[Fraction]:
    for denominator, distance in _ROUNDINGS:
        near = [Fraction(p).limit_denominator(denominator) for p in chances]
        if np.abs(np.array(near) - chances).max() <= distance:
            break
    return [p / sum(near) for p in near]
