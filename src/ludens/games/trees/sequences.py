"""Each player's sequences of own moves, and whether the player remembers them.

With perfect recall a sequence is known by its last move. Sequence 0 is empty, and sequence k ends
in the player's k-th move, counted from 1.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, Integers, over_common_denominator
from ludens.games.trees import walks
from ludens.games.trees.menus import CHANCE
from ludens.games.trees.tree import Tree
from ludens.games.trees.walks import Indices
from ludens.runtime.errors import InputError, quoted

_LEVELLED_NODES = range(200, 50_000)
_LEAST_WIDTH = 16


class ImperfectRecall(InputError):
    """A method needs players who remember what they knew and did."""


@dataclass(frozen=True)
class Sequences:
    """One player's decision problem. A set comes after the set of the sequence above it.

    Attributes:
        starts: The first sequence at each of the player's sets, then the number of sequences.
        above: The sequence that leads to each set.
        at_leaves: The sequence that leads to each leaf.
    """

    starts: Indices
    above: Indices
    at_leaves: Indices

    def __len__(self) -> int:
        return int(self.starts[-1])


def _goes_by_levels(tree: Tree) -> bool:
    """Whether a tree is too small to be worth a compiled walk, and bushy enough for arrays."""
    return len(tree) in _LEVELLED_NODES and len(tree) > _LEAST_WIDTH * int(tree.depths.max())


def sequences_of(tree: Tree, player: int) -> Sequences:
    """Raises `ImperfectRecall`, naming the information set and what is forgotten there."""
    own, moves = tree.sets_of(player), tree.moves_of(player)
    last = np.zeros(len(tree), np.int32)
    if _goes_by_levels(tree):
        made = np.where(tree.moves < moves.stop, tree.moves - np.int32(moves.start - 1), 0)
        for level in tree.levels:
            last[level] = np.where(made[level] > 0, made[level], last[tree.parents[level]])
    else:
        walks.last_moves.over(len(tree))(tree.parents, tree.moves, moves.start, moves.stop, last)
    nodes = np.flatnonzero((tree.sets >= own.start) & (tree.sets < own.stop))
    places = tree.sets[nodes] - own.start
    above = np.zeros(len(own), np.int32)
    above[places] = last[nodes]
    if len(differing := np.flatnonzero(above[places] != last[nodes])):
        place = places[differing[0]]
        pair = sorted([above[place], last[nodes[differing[0]]]])
        raise ImperfectRecall(_forgetting(tree, player, own[place], pair))
    starts = tree.first_moves[own.start : own.stop + 1] - np.int32(moves.start - 1)
    return Sequences(starts, above, last[tree.leaves])


def require_recall(tree: Tree) -> None:
    """Raise `ImperfectRecall` at the first lapse of memory."""
    for player in range(len(tree.players)) if not tree.has_perfect_information else ():
        sequences_of(tree, player)


def recall_fault(tree: Tree) -> str | None:
    """The message of `require_recall`, or None with perfect recall."""
    try:
        require_recall(tree)
    except ImperfectRecall as fault:
        return str(fault)
    return None


def _forgetting(tree: Tree, player: int, where: int, sequences: list[int]) -> str:
    def text(sequence: int) -> str:
        if not sequence:
            return "has not moved yet"
        move = tree.moves_of(player)[sequence - 1]
        own = int(np.searchsorted(tree.first_moves, move, side="right")) - 1
        action = quoted(tree.actions(own)[move - tree.first_moves[own]])
        place = "at this very set" if own == where else tree.set_place(own)
        return f"last chose {action} {place}"

    return (
        f"The game has imperfect recall: at the information set {quoted(tree.set_name(where))}, "
        f"{quoted(tree.players[player])} cannot tell whether it {text(sequences[0])} or "
        f"{text(sequences[1])}."
    )


def reach(tree: Tree, weights: NDArray[Any]) -> NDArray[Any]:
    """For each node, the product of the weights of all moves on its path, chance's included."""
    products = np.ones(len(tree), weights.dtype)
    if _goes_by_levels(tree):
        for level in tree.levels:
            products[level] = products[tree.parents[level]] * weights[tree.moves[level]]
    else:
        loop = walks.multiply_down
        walk = loop.plain if weights.dtype == object else loop.over(len(tree))
        walk(tree.parents, tree.moves, weights, products)
    return products


def over_sets(tree: Tree, values: NDArray[Any], combine: np.ufunc = np.add) -> NDArray[Any]:
    """For each player's move, the values of all the moves at its set, combined."""
    starts = tree.first_moves[: tree.sets_of(CHANCE).start + 1]
    return np.repeat(combine.reduceat(values, starts[:-1]), np.diff(starts))


def leaf_chances(tree: Tree, *, exact: bool = False) -> Floats | NDArray[Any]:
    """Chance's share of the probability of each leaf."""
    chances = tree.chances(exact=exact)
    return reach(tree, np.append(np.ones(tree.policy_size, chances.dtype), chances))[tree.leaves]


def leaf_stakes(tree: Tree) -> tuple[Integers, int]:
    """``[player, leaf]``: payoffs times chance's share, as numerators that are safe to add up."""
    nodes, nearest = tree.after_moves(tree.moves_of(CHANCE))
    # Only chance's own branches need exact arithmetic.
    products = np.full(len(nodes) + 1, Fraction(1))
    parents = np.append(-1, nearest[tree.parents[nodes]])
    moves = np.append(0, tree.moves[nodes] - tree.policy_size)
    walks.multiply_down.plain(parents, moves, tree.chances(exact=True), products)
    shares, denominator = over_common_denominator(products)
    small = int(np.abs(tree.leaf_payoffs).max() + 1) * denominator < 2**62
    stakes = tree.leaf_payoffs * shares.astype(np.int64 if small else object)[nearest[tree.leaves]]
    return stakes, denominator * tree.denominator
