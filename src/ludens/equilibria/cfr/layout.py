"""A tree in sequence form, arranged for one pass over memory per update.

A player's information sets are grouped by depth and number of actions. Within a group the
sequences lie action by action, so that regret matching runs along whole rows with vector
instructions. Sets with one action vanish into the sequence above them. Subtrees under different
first sets share nothing, so a large game is cut along them into parts that threads can take.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.games.trees.sequences import Sequences, leaf_chances, sequences_of
from ludens.runtime.loops import Loop

Places = NDArray[np.uint32]
Counts = NDArray[np.int64]

# Rows of the payoff matrix that are summed side by side.
LANES = 4
# Enough leaves that handing a part to a thread costs little beside its work.
_PART_LEAVES = 200_000
_MAX_PARTS = 64


@dataclass(frozen=True)
class Part:
    """Some of a player's subtrees.

    Attributes:
        groups: Shallowest first: the first place, the sets, their actions, and where in `above`.
        above: The place of the sequence above each set. A spare place before the first group
            stands for the empty sequence, so that parts write to nothing in common.
        lengths: The terms in each bundle of `LANES` rows. Rows are sorted by length, then padded.
        rows: The place that each row's sum belongs to, or 0 for padding.
        columns: ``[other player, term]``, the place of that player's sequence.
        payoffs: Each term's payoff times its chance. A bundle's terms alternate among its rows.
    """

    groups: Counts
    above: Places
    lengths: Counts
    rows: Places
    columns: Places
    payoffs: Floats


@dataclass(frozen=True)
class Layout:
    """All players' places, in one range of `size`. Place 0 is the empty sequence.

    Attributes:
        parts: For each player.
        places: The place of each move of the policy. A forced move shares the one above it.
    """

    parts: tuple[tuple[Part, ...], ...]
    places: Places
    size: int

    @property
    def terms(self) -> int:
        return sum(len(part.payoffs) for own in self.parts for part in own)


def lay_out(tree: Tree) -> Layout:
    """Raises `ImperfectRecall`."""
    parts = min(_MAX_PARTS, 1 + len(tree.leaves) // _PART_LEAVES)
    size, shapes, places, at_leaves = 1, [], [], []
    for player in range(len(tree.players)):
        sequences = sequences_of(tree, player)
        own_shapes, own_places, size = _arranged(sequences, parts, size)
        shapes.append(own_shapes)
        places.append(own_places[1:])
        at_leaves.append(own_places[sequences.at_leaves])
    chances = leaf_chances(tree)
    arranged = []
    for player, own_shapes in enumerate(shapes):
        payoffs = _centred(tree.normalized(player)) * chances
        others = at_leaves[:player] + at_leaves[player + 1 :] or [np.zeros_like(at_leaves[0])]
        arranged.append(_with_terms(own_shapes, at_leaves[player], np.stack(others), payoffs, size))
    return Layout(tuple(arranged), np.concatenate(places), size)


def _centred(payoffs: Floats) -> Floats:
    """A constant changes no regret, so the commonest payoff becomes zero and needs no term."""
    values, counts = np.unique(payoffs[:: 1 + len(payoffs) // 1000 | 1], return_counts=True)
    return payoffs - values[counts.argmax()]


@Loop
def _descend(starts: Any, above: Any, standing: Any, depths: Any, tops: Any) -> None:
    """Find the unforced sequence that stands for each, and each set's depth and topmost set."""
    holder = np.full(len(standing), -1, np.int32)
    for own in range(len(above)):
        parent = standing[above[own]]
        depths[own] = depths[holder[parent]] + 1 if parent else 0
        tops[own] = tops[holder[parent]] if parent else own
        for sequence in range(starts[own], starts[own + 1]):
            standing[sequence] = sequence if starts[own + 1] - starts[own] > 1 else parent
            holder[sequence] = own


def _arranged(
    sequences: Sequences, parts: int, start: int
) -> tuple[list[tuple[Counts, Places]], Places, int]:
    """Each part's groups and places above, each sequence's place, and the next free place."""
    standing = np.zeros(len(sequences), np.int32)
    depths, tops = np.empty((2, len(sequences.above)), np.int32)
    _descend.over(len(sequences))(sequences.starts, sequences.above, standing, depths, tops)
    widths = np.diff(sequences.starts).astype(np.int64)
    sets = np.flatnonzero(widths > 1)
    if not len(sets):
        return [], np.zeros(len(sequences), np.uint32), start
    loads = np.bincount(tops[sets], widths[sets])
    shares = ((np.cumsum(loads) - loads / 2) * (parts / (loads.sum() + 1))).astype(np.int64)
    part_of = np.unique(shares[loads > 0]).searchsorted(shares)[tops[sets]]
    keys = (part_of * (int(depths.max()) + 1) + depths[sets]) * (widths.max() + 1) + widths[sets]
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    sets, keys, part_of = sets[order], keys[order], part_of[order]

    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts, actions = np.diff(firsts, append=len(sets)), widths[sets[firsts]]
    bases = start + np.cumsum(counts * actions) - counts * actions + part_of[firsts] + 1
    origins, strides = np.zeros((2, len(widths)), np.int64)
    origins[sets] = np.repeat(bases - firsts, counts) + np.arange(len(sets))
    strides[sets] = np.repeat(counts, counts)
    origins -= strides * sequences.starts[:-1]
    places = np.zeros(len(sequences), np.uint32)
    places[1:] = np.repeat(origins, widths) + np.repeat(strides, widths) * np.arange(1, len(places))
    places = places[standing]

    shapes = []
    for part in range(part_of[-1] + 1):
        own = part_of[firsts] == part
        low, high = firsts[own][0], firsts[own][-1] + counts[own][-1]
        above = places[sequences.above[sets[low:high]]]
        above[above == 0] = bases[own][0] - 1
        groups = np.column_stack([bases[own], counts[own], actions[own], firsts[own] - low])
        shapes.append((groups, above))
    return shapes, places, int(bases[-1] + counts[-1] * actions[-1])


@Loop
def _scatter(
    rows: Any, others: Any, payoffs: Any, cursors: Any, columns: Any, terms: Any, lanes: int
) -> None:
    for leaf in range(len(rows)):
        if payoffs[leaf] != 0:
            term = cursors[rows[leaf]]
            cursors[rows[leaf]] += lanes
            terms[term] = payoffs[leaf]
            for other in range(len(others)):
                columns[other, term] = others[other, leaf]


def _with_terms(
    shapes: list[tuple[Counts, Places]], rows: Places, others: Places, payoffs: Floats, size: int
) -> tuple[Part, ...]:
    if not shapes:
        return ()
    rows = np.where(rows == 0, np.uint32(shapes[0][0][0, 0] - 1), rows)
    counts = np.bincount(rows[payoffs != 0], minlength=size)
    cursors = np.zeros(size, np.int64)
    total, drafts = 0, []
    for groups, above in shapes:
        spare, stop = groups[0, 0] - 1, groups[-1, 0] + groups[-1, 1] * groups[-1, 2]
        used = spare + np.flatnonzero(counts[spare:stop])
        sizes = counts[used].astype(np.min_scalar_type(counts[used].max(initial=0)))
        used = used[np.argsort(sizes, kind="stable")[::-1]]
        lengths = counts[used[::LANES]]
        starts = total + LANES * (np.cumsum(lengths) - lengths)
        cursors[used] = np.repeat(starts, LANES)[: len(used)] + np.arange(len(used)) % LANES
        padded = np.append(used, [0] * (-len(used) % LANES)).astype(np.uint32)
        terms = slice(total, total := total + LANES * int(lengths.sum()))
        drafts.append((groups, above, lengths, padded, terms))
    columns, values = np.zeros((len(others), total), np.uint32), np.zeros(total)
    _scatter.over(len(rows))(rows, others, payoffs, cursors, columns, values, LANES)
    return tuple(
        Part(groups, above, lengths, padded, np.ascontiguousarray(columns[:, terms]), values[terms])
        for groups, above, lengths, padded, terms in drafts
    )
