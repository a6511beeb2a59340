"""A player's reduced pure strategies: a move at each set that its own earlier moves allow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games.trees import walks
from ludens.games.trees.sequences import ImperfectRecall, Sequences, sequences_of
from ludens.games.trees.tree import Tree
from ludens.runtime.budget import current_budget

# Counting stops here, long before a float overflows.
MAX_COUNTED_STRATEGIES = 1e150


@dataclass(frozen=True)
class Decisions:
    """A player's sets, each split by the own moves that lead to it if the player forgets them.

    Attributes:
        sequences: Over the parts.
        sets: The information set of each part.
    """

    sequences: Sequences
    sets: range | list[int]

    @property
    def remembered(self) -> bool:
        return isinstance(self.sets, range)

    def count(self) -> int:
        """The number of reduced strategies if all is `remembered`, and otherwise a bound on it."""
        own = self.sequences
        counts = np.ones(len(own))
        walks.count_plans.over(len(own))(own.starts, own.above, counts, MAX_COUNTED_STRATEGIES)
        return int(counts[0])

    def plans(self) -> Iterator[list[int]]:
        """The sequences that each reduced strategy plays, the empty one first."""
        starts, budget = self.sequences.starts.tolist(), current_budget()
        below: list[list[int]] = [[] for _ in range(starts[-1])]
        for later, sequence in enumerate(self.sequences.above.tolist()):
            below[sequence].append(later)
        played: list[int] = []
        chosen: dict[int, int] = {}
        # Each alternative has the parts still to decide, as a linked list, and what to undo.
        alternatives: list[tuple[Any, int, int, int | None, int]] = [(None, 0, 0, None, 0)]
        while alternatives:
            pending, kept, decided, part, action = alternatives.pop()
            del played[kept:]
            while len(chosen) > decided:
                chosen.popitem()
            if part is not None:
                chosen[self.sets[part]] = action
            played.append(0 if part is None else starts[part] + action)
            for later in below[played[-1]]:
                pending = later, pending
            if pending is None:
                budget.check()
                yield played.copy()
                continue
            part, pending = pending
            known = chosen.get(self.sets[part])
            actions = range(starts[part + 1] - starts[part]) if known is None else [known]
            alternatives += [(pending, len(played), len(chosen), part, k) for k in actions]


def decisions_of(tree: Tree, player: int) -> Decisions:
    try:
        return Decisions(sequences_of(tree, player), tree.sets_of(player))
    except ImperfectRecall:
        return _split(tree, player)


def _split(tree: Tree, player: int) -> Decisions:
    moves = tree.moves_of(player)
    nodes, nearest = tree.after_moves(moves)
    sequences, starts, parts = [0], [1], dict[tuple[int, int], int]()
    for earlier, own, move in zip(
        nearest[tree.parents[nodes]].tolist(),
        tree.sets[tree.parents[nodes]].tolist(),
        tree.moves[nodes].tolist(),
        strict=True,
    ):
        offered = tree.moves_at(own)
        part = parts.setdefault((sequences[earlier], own), len(parts))
        if part == len(starts) - 1:
            starts.append(starts[-1] + len(offered))
        sequences.append(starts[part] + move - offered.start)
    above = np.array([sequence for sequence, _ in parts], np.int32)
    at_leaves = np.array(sequences, np.int32)[nearest[tree.leaves]]
    return Decisions(
        Sequences(np.array(starts, np.int32), above, at_leaves), [own for _, own in parts]
    )
