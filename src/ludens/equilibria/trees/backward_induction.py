"""Backward induction, exactly and in linear time.

A node's value is a whole numerator per player over one denominator. A compiled pass finds all
that fit in 64 bits, and the same loop then finds the rest with Python's integers.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import narrowed, whole_numbers
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.walks import Indices
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.jit import kernel

_SLICE, _SLOW_SLICE = 400_000, 128
_ROOM = 2**62


@dataclass(frozen=True)
class Induction:
    """The first best move at each player's set, the payoffs, and whether any choice was a tie."""

    moves: Indices
    payoffs: tuple[Fraction, ...]
    tied: bool


@kernel
def _induce(
    nodes: Any,
    shape: tuple[Any, Any, Any, Any],
    odds: tuple[Any, Any],
    players: int,
    most: Any,
    values: Any,
    chosen: tuple[Indices, NDArray[np.bool_]],
) -> None:
    """Fill in the nodes' rows of `values`: each player's numerator, then the denominator.

    A denominator stays 0 if it would pass `most`, unless that is 0 too.
    """
    sets, ends, moves, owners = shape
    starts, weights = odds
    best, tied = chosen
    width = players + 1
    for node in nodes:
        own, common, child = sets[node], 1, node + 1
        owner = owners[own]
        total = weights[starts[own]] if owner < 0 else 1
        while common and child < ends[node]:
            bottom = values[child * width + players]
            if bottom != common:
                common //= math.gcd(common, bottom)
                common = 0 if most and bottom > most // common else common * bottom
            child = ends[child]
        if not common or (most and total > most // common):
            continue
        row, child = node * width, node + 1
        if owner >= 0:
            pick, greatest = -1, 0
            while child < ends[node]:
                worth = values[child * width + owner] * (common // values[child * width + players])
                if pick < 0 or worth > greatest:
                    pick, greatest, tied[own] = child, worth, False
                elif worth == greatest:
                    tied[own] = True
                child = ends[child]
            best[own] = moves[pick]
            for k in range(width):
                values[row + k] = values[pick * width + k]
            continue
        place = starts[own]
        while child < ends[node]:
            place += 1
            factor = weights[place] * (common // values[child * width + players])
            for k in range(players):
                values[row + k] += factor * values[child * width + k]
            child = ends[child]
        shared = values[row + players] = common * total
        for k in range(players):
            shared = math.gcd(shared, values[row + k])
        for k in range(width):
            values[row + k] //= shared


class _Overflow(dict[int, int]):
    """Values too long for the table, which supplies the others."""

    def __init__(self, table: NDArray[Any]) -> None:
        self.table = table

    def __missing__(self, place: int) -> int:
        return self.table.item(place)


def backward_induction(tree: Tree) -> Induction:
    """Raises `Stopped` when the budget ends."""
    if not tree.has_perfect_information:
        raise InputError(
            "Backward induction needs perfect information, and here a player moves without "
            "seeing an earlier move. Try the concept 'subgame-perfect'."
        )
    budget, players = current_budget(), len(tree.players)
    budget.report("Working backwards")
    table = np.zeros((len(tree), players + 1), tree.leaf_payoffs.dtype)
    table[tree.leaves, :players], table[tree.leaves, players] = tree.leaf_payoffs.T, 1
    count = tree.sets_of(CHANCE).start
    chosen = np.zeros(count, np.int32), np.zeros(count, bool)
    shape = tree.sets, tree.ends, tree.moves, tree.owners
    starts, weights = _odds(tree)
    nodes = np.flatnonzero(tree.sets >= 0)[::-1].copy()
    if table.dtype != object and weights.dtype != object:
        most = _ROOM // max(int(tree.leaf_payoffs.max()), -int(tree.leaf_payoffs.min()), 1)
        loop, flat = _induce.over(len(tree)), table.ravel()
        for start in range(0, len(nodes), _SLICE):
            budget.check()
            part = nodes[start : start + _SLICE]
            loop(part, shape, (starts, weights), players, most, flat, chosen)
        nodes = nodes[table[nodes, players] == 0]

    values, odds = _Overflow(table.ravel()), (starts.data, weights.tolist())
    views: Any = tuple(array.data for array in shape)
    for start in range(0, len(nodes), _SLOW_SLICE):
        budget.check()
        slow = nodes[start : start + _SLOW_SLICE].tolist()
        _induce.plain(slow, views, odds, players, 0, values, chosen)
        for child in (child for node in slow for child in tree.children(node)):
            for k in range(players + 1):
                values.pop(child * (players + 1) + k, None)
    bottom = values[players] * tree.denominator
    payoffs = tuple(Fraction(values[k], bottom) for k in range(players))
    return Induction(chosen[0], payoffs, bool(chosen[1].any()))


def _odds(tree: Tree) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """Where each set's numbers start: a denominator, and then each chance's numerator."""
    starts, weights = [], [1]
    for menu in tree.menus:
        starts.append(len(weights))
        if menu.chances:
            numerators, total = whole_numbers(menu.chances)
            weights += [total, *numerators]
    return np.array(starts, np.int64)[tree.set_menus], narrowed(np.array(weights, dtype=object))
