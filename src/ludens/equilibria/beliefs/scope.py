"""The trees in which beliefs are worked out."""

from ludens.games.trees import Tree
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.runtime.limits.beliefs import MAX_BELIEF_NODES


def check_tree(tree: Tree) -> None:
    """Refuse a tree that is too large, or in which beliefs lose their meaning."""
    MAX_BELIEF_NODES.require(len(tree))
    if fault := recall_fault(tree):
        raise ImperfectRecall(fault)
