"""Generations in which all sites of a torus copy their best neighbour at once.

A site's *rank* orders it by its payoff, and holds its kind in the lowest bits, so that of equals
the first kind is highest. Three rows of ranks are all that is held at a time, each with a place
before and after it for the sites across the seam. With two kinds ranks fit 16 bits, and then the
processor handles many sites in one instruction.
"""

from typing import Any

import numpy as np

from ludens.evolution.simulation_kernel import count_alive
from ludens.runtime.jit import kernel

_KIND_BITS = 12
_MOST_MET = 9


def ranking(earnings: Any, width: int, corners: bool, itself: bool) -> tuple[Any, ...]:
    """The arguments of `on_lattice` that say how sites rank, given what i earns from j."""
    if len(earnings) > 2:
        rows, kinds = np.empty((3, width + 2), np.int64), np.int64(2**_KIND_BITS - 1)
        return np.ascontiguousarray(earnings), rows, kinds, (int(corners), int(itself))
    seconds, met = np.arange(_MOST_MET + 1), 4 + 4 * corners + itself
    totals = earnings[:, :1] * (met - seconds) + earnings[:, -1:] * seconds
    ranks = 2 * np.searchsorted(np.unique(totals), totals) + [[1], [0]]
    return ranks, np.empty((3, width + 2), np.int16), np.int16(1), (int(corners), int(itself))


@kernel
def _rank_many(above: Any, here: Any, below: Any, earnings: Any, touch: Any, ranks: Any) -> None:
    corners, itself = touch
    a, b, c = np.uint16(above[-1]), np.uint16(here[-1]), np.uint16(below[-1])
    d, e, f = np.uint16(above[0]), np.uint16(here[0]), np.uint16(below[0])
    for site in range(1, len(here) + 1):
        right = np.uint64(site if site < len(here) else 0)
        g, h, i = np.uint16(above[right]), np.uint16(here[right]), np.uint16(below[right])
        total = earnings[e, b] + earnings[e, d] + earnings[e, f] + earnings[e, h]
        if corners:
            total += earnings[e, a] + earnings[e, c] + earnings[e, g] + earnings[e, i]
        if itself:
            total += earnings[e, e]
        ranks[site] = ((total + 1) << _KIND_BITS) - 1 - np.int64(e)
        a, b, c, d, e, f = d, e, f, g, h, i


@kernel
def _rank_two(
    above: Any, here: Any, below: Any, table: Any, touch: Any, room: Any, ranks: Any
) -> None:
    """`table[kind, how many of the second kind it meets]` is a site's rank."""
    (corners, itself), beside, met, width = touch, room[0], room[1], len(here)
    for site in range(width):
        beside[site + 1] = here[site] + (above[site] + below[site]) * corners
    beside[0], beside[width + 1] = beside[width], beside[1]
    for site in range(width):
        met[site] = (
            beside[site] + beside[site + 2] + above[site] + below[site] + here[site] * itself
        )
    for count in range(_MOST_MET + 1):
        first, second = np.int16(table[0, count]), np.int16(table[1, count])
        for site in range(width):
            rank, before = second if here[site] else first, np.int16(ranks[site + 1])
            ranks[site + 1] = rank if met[site] == np.int16(count) else before


@kernel
def _copy_best(above: Any, here: Any, below: Any, kinds: Any, corners: int, chosen: Any) -> None:
    """A site keeps its kind if one of the best has it. Without corners, a side counts again."""
    left, right = (above[:-2], below[:-2]), (above[2:], below[2:])
    if not corners:
        left = right = above[1:-1], below[1:-1]
    for site in range(len(chosen)):
        a, b, c = left[0][site], above[site + 1], right[0][site]
        d, e, f = here[site], here[site + 1], here[site + 2]
        g, h, i = left[1][site], below[site + 1], right[1][site]
        best = max(a, b, c, d, e, f, g, h, i)
        kept = (best & ~kinds) | (e & kinds)
        stays = (a == kept) | (b == kept) | (c == kept) | (d == kept) | (e == kept)
        stays |= (f == kept) | (g == kept) | (h == kept) | (i == kept)
        chosen[site] = ~(kept if stays else best) & kinds


@kernel
def _take(sites: Any, following: Any, counts: Any) -> None:
    """Move to the following generation, and count it."""
    total = 0
    for site in range(len(sites)):
        sites[site] = following[site]
        total += following[site]
    if len(counts) == 2:
        counts[0], counts[1] = len(sites) - total, total
        return
    # Neighbours are mostly alike, and separate tallies spare each from waiting for the last.
    tallies = np.zeros((len(counts), 8), np.int64)
    for site in range(len(sites)):
        tallies[np.uint16(sites[site]), site & 7] += 1
    for kind in range(len(counts)):
        counts[kind] = tallies[kind].sum()


@kernel
def on_lattice(
    grid: Any,
    counts: Any,
    history: Any,
    table: Any,
    ranks: Any,
    kinds: Any,
    touch: tuple[int, int],
    key: np.uint64,
    span: tuple[int, int, int],
) -> int:
    """As `on_network`, for whole generations. `kinds` masks the bits of a rank that hold one.

    `touch` has 1 or 0 for whether corners are neighbours, and for whether sites play themselves.
    """
    (first, last, interval), (height, width) = span, grid.shape
    following, room = np.empty_like(grid), np.empty((2, width + 2), np.int16)
    for step in range(first, last, grid.size):
        if count_alive(counts) == 1:
            return step
        for row in range(-1, height + 1):
            up, at, down = grid[(row - 1) % height], grid[row % height], grid[(row + 1) % height]
            ranked = ranks[row % 3]
            if len(counts) == 2:
                _rank_two(up, at, down, table, touch, room, ranked)
            else:
                _rank_many(up, at, down, table, touch, ranked)
            ranked[0], ranked[width + 1] = ranked[width], ranked[1]
            if row > 0:
                above, here = ranks[(row - 2) % 3], ranks[(row - 1) % 3]
                _copy_best(above, here, ranked, kinds, touch[0], following[row - 1])
        _take(grid.reshape(-1), following.reshape(-1), counts)
        if (step + grid.size) % interval == 0:
            for kind in range(len(counts)):
                history[(step + grid.size) // interval, kind] = counts[kind]
    return last
