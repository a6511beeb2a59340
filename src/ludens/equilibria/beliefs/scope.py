"""The trees in which beliefs are worked out."""

from ludens.games.trees import Tree
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.runtime.errors import InputError
from ludens.runtime.limits.beliefs import MAX_BELIEF_NODES


def check_tree(tree: Tree) -> None:
    """Refuse a tree that is too large, or in which beliefs lose their meaning."""
    if len(tree) > MAX_BELIEF_NODES:
        raise InputError(
            f"Beliefs are worked out exactly for trees of up to {MAX_BELIEF_NODES:,} nodes, "
            f"and this one has {len(tree):,}."
        )
    if fault := recall_fault(tree):
        raise ImperfectRecall(fault)
