"""When `solve` turns to regret minimisation by itself."""

from collections.abc import Mapping
from typing import Any

from ludens.equilibria.cfr.rules import RULES, SAMPLING_METHODS
from ludens.games.trees import Tree
from ludens.games.trees.pruning import pruned
from ludens.runtime.limits.regret import MAX_PROGRAMMED_MOVES
from ludens.runtime.limits.trees import MAX_CHEAP_SEQUENCES

# Finer tolerances, as a share of the range of payoffs, are quicker by a linear program.
_FINEST = 1e-9


def asks_for_regret(options: Mapping[str, Any]) -> bool:
    """Whether the method is regret minimisation or, if none is named, an option needs that."""
    if "method" in options:
        return options["method"] in RULES or options["method"] in SAMPLING_METHODS
    return not options.keys().isdisjoint(("exploitability", "iterations", "checkpoint"))


def is_for_regret(game: Tree, options: Mapping[str, Any]) -> bool:
    """Whether the game is a large constant-sum tree with hidden moves."""
    tolerance = options.get("tolerance")
    most = MAX_CHEAP_SEQUENCES if tolerance else MAX_PROGRAMMED_MOVES
    if len(game.players) != 2 or game.policy_size <= most:
        return False
    if game.has_perfect_information:
        return False
    tree = game if game.is_strictly_competitive and tolerance is None else pruned(game).tree
    low, high = tree.bounds[0]
    return tree.is_strictly_competitive and (
        tolerance is None or tolerance >= _FINEST * (high - low)
    )
