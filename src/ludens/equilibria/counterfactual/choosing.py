"""When `solve` turns to regret minimisation by itself."""

from collections.abc import Mapping
from typing import Any

from ludens.games.trees import Tree
from ludens.games.trees.pruning import pruned
from ludens.limits.regret import MOST_PROGRAMMED_MOVES
from ludens.limits.trees import MOST_CHEAP_SEQUENCES

# Finer tolerances, as a share of the range of payoffs, are quicker by a linear program.
_FINEST = 1e-9


def is_for_regret(game: object, options: Mapping[str, Any]) -> bool:
    """Whether an option asks for it, or the game is a large constant-sum tree with hidden moves."""
    if not options.keys().isdisjoint(("exploitability", "iterations", "checkpoint")):
        return True
    tolerance = options.get("tolerance")
    most = MOST_CHEAP_SEQUENCES if tolerance else MOST_PROGRAMMED_MOVES
    if not isinstance(game, Tree) or len(game.players) != 2 or game.policy_size <= most:
        return False
    if game.has_perfect_information:
        return False
    tree = game if game.is_strictly_competitive and tolerance is None else pruned(game).tree
    low, high = tree.bounds[0]
    return tree.is_strictly_competitive and (
        tolerance is None or tolerance >= _FINEST * (high - low)
    )
