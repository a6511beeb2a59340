"""The sequence form (Koller, Megiddo and von Stengel 1996), which is no larger than the tree.

A player's *plan* gives each of its sequences the probability of making all the moves in it.
Expected payoffs are linear in each plan.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, Integers
from ludens.games.trees import walks
from ludens.games.trees.policies import Policy
from ludens.games.trees.sequences import (
    Sequences,
    leaf_chances,
    leaf_stakes,
    over_sets,
    sequences_of,
)
from ludens.games.trees.tree import Tree
from ludens.games.trees.walks import Indices
from ludens.runtime.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class SequenceForm:
    """Sparse payoffs, with an entry for each combination of sequences that leads to a leaf.

    Attributes:
        sequences: Each player's decision problem.
        entries: ``[player, entry]``, the player's sequence in the entry.
        leaf_entries: The entry of each leaf.
    """

    tree: Tree
    sequences: tuple[Sequences, ...]
    entries: Indices
    leaf_entries: NDArray[np.intp]

    @cached_property
    def payoffs(self) -> tuple[Integers, int]:
        """``[player, entry]``, weighted by chance, as whole numerators and their denominator."""
        stakes, denominator = leaf_stakes(self.tree)
        totals = np.zeros(self.entries.shape, stakes.dtype)
        for total, own in zip(totals, stakes, strict=True):
            np.add.at(total, self.leaf_entries, own)
        return totals, denominator

    def normalized(self, player: int) -> Floats:
        """A player's entries as floats, for payoffs mapped onto [0, 1]."""
        stakes = leaf_chances(self.tree) * self.tree.normalized(player)
        return np.bincount(self.leaf_entries, stakes).astype(np.float64, copy=False)

    def matrix(self, player: int) -> "csr_array":
        """`normalized` with a row per sequence of the first player and a column for the second."""
        from scipy.sparse import csr_array

        if len(self.sequences) != 2:
            raise InputError(f"A payoff matrix needs two players, not {len(self.sequences)}.")
        shape = tuple(map(len, self.sequences))
        return csr_array((self.normalized(player), tuple(self.entries)), shape=shape)

    def constraints(self, player: int) -> "csr_array":
        """The matrix that takes plans, and no other non-negative vector, to (1, 0, 0, ...)."""
        from scipy.sparse import csr_array

        own = self.sequences[player]
        rows = np.arange(1, len(own.above) + 1)
        places = (
            np.concatenate([[0], np.repeat(rows, np.diff(own.starts)), rows]),
            np.append(np.arange(len(own)), own.above),
        )
        signs = np.repeat([1.0, -1.0], [len(own), len(rows)])
        return csr_array((signs, places), shape=(len(rows) + 1, len(own)))

    def plan(self, policy: Policy, player: int) -> NDArray[Any]:
        """The player's plan under a policy, exact if the policy is."""
        own, moves = self.sequences[player], self.tree.moves_of(player)
        exact, loop = policy.dtype == object, walks.multiply_down
        plan = np.full(len(own), Fraction(1) if exact else 1.0)
        parents = np.append(np.int32(-1), np.repeat(own.above, np.diff(own.starts)))
        last = np.arange(moves.start - 1, moves.stop, dtype=np.int32)
        (loop.plain if exact else loop.over(len(own)))(parents, last, policy, plan)
        return plan

    def policy(self, plans: Sequence[Any]) -> Policy:
        """The policy that realises a plan for each player, uniform where a plan avoids a set."""
        if [len(plan) for plan in plans] != [len(own) for own in self.sequences]:
            sizes = ", ".join(f"{len(own):,}" for own in self.sequences)
            raise InputError(f"Give a plan for each player, with these lengths: {sizes}.")
        return policy_in_proportion(self.tree, np.concatenate([plan[1:] for plan in plans]))


def policy_in_proportion(tree: Tree, weights: NDArray[Any]) -> Policy:
    """Play in proportion to a weight per move, and uniformly at a set that has none."""
    if not len(weights):
        return np.empty(0, object)
    inexact = weights.dtype.kind == "f" or any(isinstance(w, float) for w in weights)
    # A solver's rounding can leave a weight just below zero.
    weights = np.maximum(weights.astype(float) if inexact else weights * Fraction(1), 0)
    weights[over_sets(tree, weights) == 0] = Fraction(1)
    return weights / over_sets(tree, weights)


def sequence_form(tree: Tree) -> SequenceForm:
    """Raises `ImperfectRecall` if a player has it."""
    sequences = tuple(sequences_of(tree, player) for player in range(len(tree.players)))
    firsts = entries = np.zeros(len(tree.leaves), np.intp)
    for own in sequences:
        keys = entries * len(own) + own.at_leaves
        _, firsts, entries = np.unique(keys, return_index=True, return_inverse=True)
    return SequenceForm(
        tree, sequences, np.stack([own.at_leaves[firsts] for own in sequences]), entries
    )
