"""Names for information sets that have no label, from the moves that lead to them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ludens.games.trees.tree import Tree

START = "start"
_MAX_MOVES_NAMED = 6
_MAX_ALTERNATIVES = 3


def known_history(tree: "Tree", nodes: Sequence[int]) -> str:
    """What a player knows at a set of these nodes, as ``after Y, N``. Unseen moves are left out."""
    known: list[str] = []
    level = set(nodes)
    while 0 not in level and len(known) < _MAX_MOVES_NAMED:
        made = dict.fromkeys(last_action(tree, node) for node in sorted(level))
        parents = {int(tree.parents[node]) for node in level}
        if len(made) == 1 or len(level) < sum(len(tree.moves_at(tree.sets[p])) for p in parents):
            known.append(_either(made))
        level = parents
    if 0 in level and len(level) > 1:
        # Histories of different lengths cannot be compared move by move.
        return _either([known_history(tree, [node]) for node in nodes[: _MAX_ALTERNATIVES + 1]])
    return f"after {', '.join(['…'] * (0 not in level) + known[::-1])}" if known else START


def last_action(tree: "Tree", node: int) -> str:
    """The label of the action that leads to a node."""
    own = int(tree.sets[tree.parents[node]])
    return tree.actions(own)[int(tree.moves[node] - tree.first_moves[own])]


def _either(texts: Collection[str]) -> str:
    return " or ".join([*texts][:_MAX_ALTERNATIVES] + ["…"] * (len(texts) > _MAX_ALTERNATIVES))
