"""How much a player's own moves change that player's payoff in a tree.

Moves are compared at the node where they are made, by what they pay on average. A lottery, or a sum
that hangs only on the deal or on another's move, adds the same to each and so drops out.
"""

from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.games.stakes import may_have_outliers, stakes_of_differences
from ludens.games.trees.menus import CHANCE
from ludens.games.trees.sequences import over_sets, reach
from ludens.games.trees.tree import Tree
from ludens.runtime.jit import kernel


def range_may_mislead(tree: Tree) -> bool:
    """Whether the players' stakes could be far less than their ranges of payoffs."""
    return any(map(may_have_outliers, tree.leaf_payoffs)) or _chance_of_play(tree) < 1 / 4


def _chance_of_play(tree: Tree) -> float:
    """The probability that chance lets any player move."""
    if tree.moves[tree.leaves].max() < tree.policy_size:
        return 1.0
    reached = reach(tree, np.append(np.zeros(tree.policy_size), tree.chances()))
    return float(reached[(tree.sets >= 0) & (tree.sets < tree.sets_of(CHANCE).start)].sum())


@kernel
def _mean_up(parents: Any, moves: Any, weights: Any, values: Any) -> None:
    for node in range(len(parents) - 1, 0, -1):
        values[parents[node]] += weights[moves[node]] * values[node]


def influence(tree: Tree, player: int, earnings: Floats, reached: Floats) -> float:
    """The stakes of the player's own moves, or 0 if none makes any difference.

    Args:
        earnings: The player's payoffs at the leaves, with a range of 1.
        reached: The chance of each node under the play that is being judged.
    """
    own = tree.moves_of(player)
    nodes = np.flatnonzero((tree.moves >= own.start) & (tree.moves < own.stop))
    if not len(nodes):
        return 0.0
    nodes = nodes[np.lexsort((-reached[nodes], tree.parents[nodes]))]
    _, firsts, counts = np.unique(tree.parents[nodes], return_index=True, return_counts=True)
    likeliest, differences = np.repeat(nodes[firsts], counts), np.zeros(len(nodes))
    for weights in _lopsided(tree):
        values = np.zeros(len(tree))
        values[tree.leaves] = earnings
        _mean_up.over(len(tree))(tree.parents, tree.moves, weights, values)
        differences = np.maximum(differences, np.abs(values[nodes] - values[likeliest]))
    return stakes_of_differences(differences, reached[nodes], _chance_of_play(tree))


def _lopsided(tree: Tree) -> list[Floats]:
    """Every move's probability, if all players lean to their first actions, and if to their last.

    The play that is being judged will not do: in an equilibrium the moves that are mixed all tie.
    """
    moves, plays = np.arange(tree.policy_size), []
    for end in np.minimum, np.maximum:
        odds = 1 / (np.abs(moves - over_sets(tree, moves, end)) + np.exp(-1))
        plays.append(np.append(odds / over_sets(tree, odds), tree.chances()))
    return plays
