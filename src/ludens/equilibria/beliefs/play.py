"""A tree under one exact policy: what each node is worth, and how unlikely it is.

A *slip* is a player's move of probability 0. A chance move of probability 0 is outside Kreps and
Wilson's theory. Here it is rarer than any number of slips, so it attracts belief only at a set that
nothing likelier explains.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.records import watched
from ludens.equilibria.trees.subgames import subgame_roots
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import back_up
from ludens.games.trees.sequences import require_recall
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.beliefs import MAX_BELIEF_NODES

ZERO, ONE = Fraction(0), Fraction(1)
# At each information set, the probability of each node that has any.
Beliefs = dict[int, dict[int, Fraction]]


def normalized(weights: Mapping[int, Fraction]) -> dict[int, Fraction]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items() if weight}


class Layout:
    """A tree as Python lists, which exact arithmetic reads far faster than arrays.

    Attributes:
        members: The nodes of each player's information set.
        possible: Those of them that lie behind the fewest chance moves of probability 0.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.parents: list[int] = tree.parents.tolist()
        self.children, self.moves = tree.links
        self.sets: list[int] = tree.sets.tolist()
        self.owners: list[int] = tree.owners[: tree.sets_of(CHANCE).start].tolist()
        self.moves_at = [tree.moves_at(own) for own in range(len(self.owners))]
        self.size = int(tree.policy_size)
        self.chances: list[Fraction] = tree.chances(exact=True).tolist()
        self.members = tree.members[: len(self.owners)]
        self.impossible = [0] * len(tree)
        for node, (parent, move) in enumerate(zip(self.parents, self.moves, strict=True)):
            if node:
                ruled_out = move >= self.size and not self.chances[move - self.size]
                self.impossible[node] = self.impossible[parent] + ruled_out
        fewest = [min(self.impossible[node] for node in nodes) for nodes in self.members]
        self.possible = [
            [node for node in nodes if self.impossible[node] == least]
            for nodes, least in zip(self.members, fewest, strict=True)
        ]
        self.payoffs = [[ZERO] * len(tree) for _ in tree.players]
        for own, amounts in zip(self.payoffs, tree.leaf_payoffs.tolist(), strict=True):
            for leaf, amount in zip(tree.leaves.tolist(), amounts, strict=True):
                own[leaf] = Fraction(amount, tree.denominator)

    def is_decision(self, node: int) -> bool:
        return 0 <= self.sets[node] < len(self.owners)

    @cached_property
    def upwards(self) -> list[int]:
        """The inner nodes, each after its children."""
        return [node for node in reversed(range(len(self.sets))) if self.children[node]]

    @cached_property
    def subgames(self) -> list[int]:
        """The inner nodes below which no information set is cut."""
        return np.flatnonzero(subgame_roots(self.tree) & (self.tree.sets >= 0)).tolist()

    def per_node(self, beliefs: Beliefs) -> list[Fraction]:
        """Each node's probability within its set, which is 1 where no player moves."""
        return [
            beliefs[own].get(node, ZERO) if self.is_decision(node) else ONE
            for node, own in enumerate(self.sets)
        ]

    def limit_beliefs(self, orders: Sequence[Any], factors: Sequence[Fraction]) -> Beliefs:
        """The limit of Bayes's rule when each player's move has the chance factor * ε ** order."""
        steps = [*zip(orders, factors, strict=True), *((0, p or ONE) for p in self.chances)]
        order, weight = [0] * len(self.sets), [ONE] * len(self.sets)
        for node in watched(range(1, len(self.sets))):
            parent, (rarity, factor) = self.parents[node], steps[self.moves[node]]
            order[node], weight[node] = order[parent] + rarity, weight[parent] * factor
        beliefs = {}
        for own, nodes in enumerate(self.possible):
            least = min(order[node] for node in nodes)
            beliefs[own] = normalized({n: weight[n] for n in nodes if order[n] == least})
        return beliefs


@dataclass(frozen=True)
class Deviation:
    """What a player gains by playing, at each set in `changes`, the action at that position."""

    gain: Fraction
    changes: dict[int, int]


class Play:
    """One policy in a tree.

    Attributes:
        weights: Per node, the product of the positive probabilities on its path.
    """

    def __init__(self, layout: Layout, policy: Sequence[Fraction]) -> None:
        self.layout, self.policy = layout, list(policy)
        self.chances = self.policy + layout.chances
        self.weights = [ONE] * len(layout.sets)
        # The nearest node, on the way up, that a slip leads to; the root stands for none.
        self._slipped = [0] * len(layout.sets)
        for node in watched(range(1, len(layout.sets))):
            parent, move = layout.parents[node], layout.moves[node]
            p, weight = self.chances[move], self.weights[parent]
            self.weights[node] = weight * p if p and p != 1 else weight
            self._slipped[node] = node if not p and move < layout.size else self._slipped[parent]

    @cached_property
    def values(self) -> list[list[Fraction]]:
        """``[player][node]``: the expected payoff once the node is reached."""
        values = [own.copy() for own in self.layout.payoffs]
        back_up(self.layout.tree, watched(self.layout.upwards), self.chances, values)
        return values

    @property
    def payoffs(self) -> tuple[Fraction, ...]:
        return tuple(own[0] for own in self.values)

    def is_reached(self, node: int) -> bool:
        return not self._slipped[node] and not self.layout.impossible[node]

    def slips(self, node: int) -> frozenset[int]:
        """The slips on the way to a node."""
        moves = []
        while node := self._slipped[node]:
            moves.append(self.layout.moves[node])
            node = self.layout.parents[node]
        return frozenset(moves)

    @cached_property
    def bayes(self) -> Beliefs:
        """Beliefs at the sets on the path of play."""
        reached = (
            {node: self.weights[node] for node in nodes if self.is_reached(node)}
            for nodes in watched(self.layout.members)
        )
        return {own: normalized(weights) for own, weights in enumerate(reached) if weights}

    def even_beliefs(self) -> Beliefs:
        """The limit of Bayes's rule when all slips are equally rare."""
        policy = self.policy
        return self.layout.limit_beliefs([not p for p in policy], [p or ONE for p in policy])

    def gains(self, own: int, belief: Mapping[int, Fraction]) -> list[Fraction]:
        """What each action at a set earns over the policy, if nothing else changes."""
        values, children = self.values[self.layout.owners[own]], self.layout.children
        return [
            sum((p * (values[children[n][action]] - values[n]) for n, p in belief.items()), ZERO)
            for action in range(len(self.layout.moves_at[own]))
        ]

    def better_action(self, own: int, belief: Mapping[int, Fraction]) -> Deviation:
        """The best change at this set alone."""
        gains = self.gains(own, belief)
        return Deviation(max(gains), {own: gains.index(max(gains))})

    def better_plan(
        self, player: int, belief: Mapping[int, Fraction], settled: Container[int] = ()
    ) -> Deviation:
        """The best change to all the player's moves from these nodes on, down to `settled` ones."""
        layout, values, budget = self.layout, self.values[player], current_budget()
        worth: dict[int, Fraction] = {-1: ZERO}
        above: dict[int, int] = {}
        stack = [(node, p, -1) for node, p in belief.items()]
        while stack:
            node, weight, last = stack.pop()
            if not (children := layout.children[node]) or (node in settled and node not in belief):
                worth[last] = worth.get(last, ZERO) + weight * values[node]
                continue
            budget.check()
            if layout.is_decision(node) and layout.owners[layout.sets[node]] == player:
                above[layout.sets[node]] = last
                stack += [(child, weight, layout.moves[child]) for child in children]
            else:
                odds = ((child, self.chances[layout.moves[child]]) for child in children)
                stack += [(child, weight * p, last) for child, p in odds if p]
        for own in watched(sorted(above, reverse=True)):
            best = max(worth[move] for move in layout.moves_at[own])
            worth[above[own]] = worth.get(above[own], ZERO) + best
        followed, changes = {-1}, {}
        for own in (own for own in watched(sorted(above)) if above[own] in followed):
            moves = layout.moves_at[own]
            chosen = max(moves, key=worth.__getitem__)
            played = [move for move in moves if self.policy[move]]
            if any(worth[move] < worth[chosen] for move in played):
                changes[own], played = chosen - moves.start, [chosen]
            followed.update(played)
        return Deviation(worth[-1] - sum(p * values[n] for n, p in belief.items()), changes)


def check_tree(tree: Tree) -> None:
    """Refuse a tree that is too large, or in which beliefs lose their meaning."""
    MAX_BELIEF_NODES.require(len(tree))
    require_recall(tree)
