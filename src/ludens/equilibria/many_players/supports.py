"""The polynomial conditions for an equilibrium to have given supports.

Played actions must earn the same, and the others no more. Each such difference of payoffs is linear
in every player's strategy, so it is a table with an entry for each cell of the supports.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, combinations, islice
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.reduction import undominated
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly

Supports = tuple[tuple[int, ...], ...]

_BATCH_ENTRIES = 200_000


@dataclass(frozen=True, eq=False)
class System:
    """Equations ``rows[:dimension] = 0`` and inequalities ``rows[dimension:] >= 0``.

    The unknowns are the probabilities of the players who mix, largest support first, so that
    systems of like shape can be solved together.

    Attributes:
        shape: The size of each mixing player's support.
        rows: For each condition, its exact values at the cells of `shape`, flattened.
        places: Where the unknowns belong among the actions of all players.
        pure: For the actions of all players, 1 where one is played for certain.
    """

    shape: tuple[int, ...]
    rows: Integers
    places: list[int]
    pure: NDArray[np.bool_]

    @property
    def dimension(self) -> int:
        return sum(self.shape) - len(self.shape)

    @cached_property
    def scales(self) -> Integers:
        return np.maximum(np.abs(self.rows).max(axis=1), 1)

    @cached_property
    def floats(self) -> Floats:
        """The rows, each scaled to a greatest magnitude of 1."""
        return (self.rows / self.scales[:, None]).astype(np.float64)

    def profile(self, point: NDArray[Any]) -> NDArray[Any]:
        """The probabilities of all actions, given the unknowns."""
        profile = self.pure.astype(np.int64).astype(point.dtype)
        profile[self.places] = point
        return profile


def incidence(shape: Sequence[int]) -> NDArray[np.bool_]:
    """``incidence[unknown, cell]``: whether the cell uses that unknown's action."""
    digits = np.indices(shape).reshape(len(shape), -1)
    return np.concatenate(
        [own == np.arange(size)[:, None] for own, size in zip(digits, shape, strict=True)]
    )


def batches(game: NormalForm) -> Iterator[list[System]]:
    """Systems of one shape at a time, smallest first, for the supports that dominance allows."""
    canonical = interruptibly(lambda: game.canonical)  # Slow for millions of long decimals.
    tables = [np.moveaxis(own, player, 0) for player, own in enumerate(canonical)]
    actions = undominated(game).kept
    counts = [len(own) for own in actions]

    @lru_cache(maxsize=4096)
    def against(player: int, others: Supports) -> tuple[Integers, set[int]]:
        table = tables[player]
        for axis, support in enumerate(others, 1):
            table = table.take(support, axis)
        return table, _dominated(table.reshape(len(table), -1))

    def systems(shapes: list[tuple[int, ...]]) -> Iterator[System]:
        for sizes in shapes:
            for supports in _supports(actions, sizes):
                current_budget().check()
                parts = []
                for player, own in enumerate(supports):
                    table, dominated = against(player, supports[:player] + supports[player + 1 :])
                    if not dominated.isdisjoint(own):
                        break
                    parts.append(table)
                else:
                    yield _system(supports, parts)

    for total in range(len(counts), sum(counts) + 1):
        alike = defaultdict(list)
        for sizes in _sizes(counts, total):
            alike[tuple(sorted(sizes))].append(sizes)
        # Balanced supports come first, being the likeliest to hold an equilibrium.
        for key in sorted(alike, key=max):
            stream = systems(alike[key])
            count = max(1, _BATCH_ENTRIES // (prod(key) * sum(game.shape)))
            while batch := list(islice(stream, count)):
                yield batch


def _sizes(shape: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    """The ways to share `total` played actions among the players."""
    if not shape:
        yield ()
        return
    for size in range(max(1, total - sum(shape[1:])), min(shape[0], total - len(shape) + 1) + 1):
        current_budget().check()
        yield from ((size, *rest) for rest in _sizes(shape[1:], total - size))


def _supports(actions: Sequence[Sequence[int]], sizes: Sequence[int]) -> Iterator[Supports]:
    # `product` would first list every combination, of which there can be billions.
    if not actions:
        yield ()
        return
    for rest in _supports(actions[1:], sizes[1:]):
        yield from ((own, *rest) for own in combinations(actions[0], sizes[0]))


def _dominated(table: Integers) -> set[int]:
    """The weakly dominated rows. Every column has a positive chance, so they are strictly worse."""
    never_better = np.asarray((table[:, None] <= table).all(axis=2))
    return set(np.flatnonzero((never_better & ~never_better.T).any(axis=1)).tolist())


def _system(supports: Supports, tables: list[Integers]) -> System:
    sizes = [len(support) for support in supports]
    order = sorted(range(len(sizes)), key=lambda player: -sizes[player])
    starts = list(accumulate(map(len, tables), initial=0))
    pure = np.zeros(starts[-1], dtype=bool)
    losses = np.empty((starts[-1], *sizes), dtype=tables[0].dtype)
    equal, unplayed, places = [], [], []
    for player in order:
        own, table, start = supports[player], tables[player], starts[player]
        spread = (len(table), *sizes[:player], 1, *sizes[player + 1 :])
        losses[start : start + len(table)] = (table[own[0]] - table).reshape(spread)
        equal += [start + action for action in own[1:]]
        unplayed += [start + action for action in range(len(table)) if action not in own]
        if len(own) > 1:
            places += [start + action for action in own]
        else:
            pure[start + own[0]] = True
    rows = losses[equal + unplayed].transpose(0, *(1 + player for player in order))
    shape = tuple(sizes[player] for player in order if sizes[player] > 1)
    return System(shape, rows.reshape(len(rows), prod(sizes)), places, pure)
