"""A tree cut into stages: the part of each subgame that lies in no smaller subgame."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import over_common_denominator
from ludens.games.trees import CHANCE, Tree
from ludens.runtime.budget import current_budget

# Each player's payoff, in units of one over the tree's denominator.
Values = tuple[Fraction | int, ...]
Answer = TypeVar("Answer")


def subgame_roots(tree: Tree) -> NDArray[np.bool_]:
    """Whether each node starts a subtree that cuts no player's information set. Leaves do."""
    lows = np.arange(len(tree), dtype=np.int32)
    nodes = lows[(tree.sets >= 0) & (tree.sets < tree.sets_of(CHANCE).start)]
    highs, sets = lows.copy(), tree.sets[nodes]
    for extreme, bounds in ((np.minimum, lows), (np.maximum, highs)):
        per_set = np.zeros(len(tree.owners), np.int32)
        per_set[sets] = nodes
        extreme.at(per_set, sets, nodes)
        bounds[nodes] = per_set[sets]
    # Each round passes the bounds twice as far up as the one before.
    ancestors = np.maximum(tree.parents, 0)
    while True:
        np.minimum.at(lows, ancestors, lows.copy())
        np.maximum.at(highs, ancestors, highs.copy())
        if not ancestors.any():
            break
        ancestors = ancestors[ancestors]
    return (lows == np.arange(len(tree))) & (highs < tree.ends)


@dataclass(frozen=True, eq=False)
class Stage:
    """Nodes in depth-first order: its own, and the `exits` at which it ends."""

    tree: Tree
    root: int
    nodes: list[int]
    exits: list[int]

    @property
    def is_simple(self) -> bool:
        """Whether it is one move, by a player or by chance, whose children are the exits."""
        return len(self.nodes) == len(self.exits) + 1

    @cached_property
    def owner(self) -> int:
        return int(self.tree.owners[self.tree.sets[self.root]])

    @cached_property
    def chances(self) -> tuple[Fraction, ...]:
        return self.tree.menu(self.tree.sets[self.root]).chances or ()

    @cached_property
    def sets(self) -> list[int]:
        """The players' information sets, in the order that they have in `game`."""
        if self.is_simple:
            return [int(self.tree.sets[self.root])] * (self.owner != CHANCE)
        inner = set(self.tree.sets[list(set(self.nodes).difference(self.exits))].tolist())
        return sorted(own for own in inner if self.tree.owners[own] != CHANCE)

    @cached_property
    def moves(self) -> list[int]:
        """The place in the tree's policy of each entry of the stage's."""
        return [move for own in self.sets for move in self.tree.moves_at(own)]

    def game(self, values: Sequence[Values]) -> Tree:
        """The stage as a tree of its own, which pays these values at the exits."""
        tree, ending = self.tree, np.isin(self.nodes, self.exits)
        used, sets = np.unique(tree.sets[self.nodes][~ending], return_inverse=True)
        renumbered = np.full(len(self.nodes), -1)
        renumbered[~ending] = sets
        rows = np.array([(0,) * len(tree.players), *values], dtype=object)
        numerators, denominator = over_common_denominator(rows)
        return Tree.from_arrays(
            players=tree.players,
            sets=renumbered,
            outcomes=np.cumsum(ending) * ending,
            owners=tree.owners[used],
            set_menus=range(len(used)),
            menus=[tree.menu(own) for own in used],
            numerators=numerators,
            denominator=denominator,
        )


class Stages:
    """A tree's stages, each after those below it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._known: dict[Hashable, Any] = {}
        roots, sets, parents = (x.tolist() for x in (subgame_roots(tree), tree.sets, tree.parents))
        homes, nodes, exits = [0] * len(tree), defaultdict(list), defaultdict(list)
        for node, parent in enumerate(parents):
            if node % 4096 == 4095:
                current_budget().check()
            if node:
                homes[node] = parent if roots[parent] else homes[parent]
                nodes[homes[node]].append(node)
                if roots[node]:
                    exits[homes[node]].append(node)
        self.upwards = [
            Stage(tree, root, [root, *nodes[root]], exits[root])
            for root in range(len(tree))[::-1]
            if roots[root] and sets[root] >= 0
        ]

    def once(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        """The result of work that recurs, as when each of many equilibria is completed."""
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    @cached_property
    def leaf_values(self) -> Mapping[int, Values]:
        payoffs = map(tuple, self.tree.leaf_payoffs.T.tolist())
        return dict(zip(self.tree.leaves.tolist(), payoffs, strict=True))


def average(weights: Sequence[Fraction | int], values: Sequence[Values]) -> Values:
    """The values mixed with weights that sum to 1."""
    terms = [(weight, own) for weight, own in zip(weights, values, strict=True) if weight]
    if len(terms) == 1:
        return terms[0][1]
    return tuple(sum(weight * own[k] for weight, own in terms) for k in range(len(values[0])))
