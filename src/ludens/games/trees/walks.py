"""Single passes over a tree's nodes. Nodes are in depth-first order, so none needs recursion."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.jit import kernel

Indices = NDArray[np.int32]

# Sorting beats a plain loop above the first size, and loading Numba up to the second.
_SORTED_NODES = range(100, 2_000_000)


def linker(nodes: int) -> Callable[[Indices, Indices, Indices, Indices, Indices], bool]:
    """The quickest way to `link` a tree of this size."""
    return link_by_sorting if nodes in _SORTED_NODES else link.over(nodes)


@kernel
def link(
    sets: Indices, first_moves: Indices, parents: Indices, moves: Indices, ends: Indices
) -> bool:
    """Fill in each node's parent, the move that leads to it, and the end of its subtree.

    Says whether the nodes make up exactly one tree.
    """
    parent = -1
    for node in range(len(sets)):
        parents[node] = parent
        # While a node is open, `ends` holds the next of its moves.
        moves[node] = ends[parent] if parent >= 0 else -1
        if parent >= 0:
            ends[parent] += 1
        if sets[node] >= 0:
            ends[node], parent = first_moves[sets[node]], node
            continue
        ends[node] = node + 1
        while parent >= 0 and ends[parent] == first_moves[sets[parent] + 1]:
            ends[parent], parent = node + 1, parents[parent]
        if parent < 0:
            return node + 1 == len(sets)
    return False


def link_by_sorting(
    sets: Indices, first_moves: Indices, parents: Indices, moves: Indices, ends: Indices
) -> bool:
    """`link` with array operations.

    Picture a stack of the moves that await a node. Each node takes the top one and adds its own,
    last first. At any one height moves are added and taken in turn, so sorting pairs them off.
    """
    # Narrow types, and arrays that are dropped once used, keep this smaller than the tree.
    widths = np.append(np.diff(first_moves), np.int32(0))[sets]
    if widths.sum() != len(sets) - 1:
        return False
    after = np.cumsum(widths - 1, dtype=np.int32) + 1
    if not after[:-1].all():
        return False
    small = np.min_scalar_type(int(after.max()))
    adders = np.repeat(np.arange(len(sets), dtype=np.int32), widths)
    positions = np.arange(len(adders), dtype=np.int32)
    positions -= (np.cumsum(widths, dtype=np.int32) - widths)[adders]
    added = np.argsort((after[adders] - positions).astype(small), kind="stable").astype(np.int32)
    takers = np.argsort(after[:-1].astype(small), kind="stable").astype(np.int32) + 1
    parents[0] = moves[0] = -1
    parents[takers] = adders[added]
    moves[takers] = (first_moves[sets[adders]] + positions)[added]
    del widths, adders, positions, added
    # A subtree ends at the next node that finds the stack one lower, or else with the tree.
    keys = np.append(np.int64(len(sets)), after[takers - 1] * np.int64(len(sets)) + takers)
    lower = np.searchsorted(keys, keys[1:] - len(sets))
    ends[0] = len(sets)
    ends[takers] = np.append(np.int32(len(sets)), takers)[lower]
    return True


@kernel
def sum_down(parents: Indices, values: NDArray[Any]) -> None:
    """Add to each node's value those of its ancestors."""
    for node in range(1, len(parents)):
        values[node] += values[parents[node]]


@kernel
def multiply_down(
    parents: Indices, moves: Indices, weights: NDArray[Any], out: NDArray[Any]
) -> None:
    """Fill `out`, whose first entry is set, with the product of the moves' weights on each path."""
    for node in range(1, len(parents)):
        out[node] = out[parents[node]] * weights[moves[node]]


@kernel
def last_moves(parents: Indices, moves: Indices, start: int, stop: int, out: Indices) -> None:
    """Fill `out` with the last move in a range on the path to each node, counted from 1."""
    out[0] = 0
    for node in range(1, len(parents)):
        own = start <= moves[node] < stop
        out[node] = moves[node] - start + 1 if own else out[parents[node]]


@kernel
def best_sequences(
    first_moves: Indices, above: Indices, values: NDArray[Any], best: Indices
) -> None:
    """Add to each of a player's sequences the value of the best play after it.

    Args:
        first_moves: Of the player's information sets, as sequences, and the end of the last.
        above: The sequence that leads to each of the sets.
        best: Overwritten with the first best sequence at each set.
    """
    for own in range(len(above) - 1, -1, -1):
        chosen = first_moves[own]
        for sequence in range(first_moves[own] + 1, first_moves[own + 1]):
            if values[sequence] > values[chosen]:
                chosen = sequence
        best[own] = chosen
        values[above[own]] += values[chosen]


@kernel
def count_plans(first_moves: Indices, above: Indices, counts: NDArray[Any], most: float) -> None:
    """Multiply into each sequence's count, up to `most`, the ways to play on after it."""
    for own in range(len(above) - 1, -1, -1):
        ways = 0.0
        for sequence in range(first_moves[own], first_moves[own + 1]):
            ways += counts[sequence]
        counts[above[own]] = min(counts[above[own]] * min(ways, most), most)
