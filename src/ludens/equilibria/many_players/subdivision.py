"""The equilibria on given supports, by a branch and bound that never discards a solution.

Played actions must earn the same, and the others no more. Each such difference of payoffs is linear
in every player's strategy, so it is a table with an entry for each cell of the supports.

A region is a simplex of strategies for each player. A multilinear function on it lies between its
least and greatest values at the corners, and so does any linear combination of such functions.
The combinations that Newton's method suggests each vary with one barycentric coordinate alone, to
first order, so their corner values either rule the region out or shrink it quadratically. They are
only hints: any combination is valid, and every sign is tested against a bound on rounding error.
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

from ludens.equilibria.many_players.mixtures import blocks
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
    if game.comparable.size > _BATCH_ENTRIES:
        interruptibly(lambda: game.canonical)  # Slow for millions of long decimals.
    tables = [np.moveaxis(own, player, 0) for player, own in enumerate(game.canonical)]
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


EPSILON = 2.0**-52
_CHUNK_ENTRIES = 150_000
_PROBE_STEPS = 40


@dataclass(frozen=True)
class Regions:
    """``vertices[r]`` is block diagonal, with a vertex per row; ``systems[r]`` owns region r."""

    systems: NDArray[np.intp]
    vertices: Floats

    def __len__(self) -> int:
        return len(self.systems)

    def __getitem__(self, index: Any) -> "Regions":
        return Regions(self.systems[index], self.vertices[index])

    @staticmethod
    def joined(parts: Sequence["Regions"]) -> "Regions":
        return Regions(
            np.concatenate([part.systems for part in parts]),
            np.concatenate([part.vertices for part in parts]),
        )


class Subdivision:
    """The operations on regions, for a batch of systems of one shape in which someone mixes."""

    def __init__(self, systems: Sequence[System]) -> None:
        self.shape = shape = systems[0].shape
        self.dimension = systems[0].dimension
        self._rows = np.stack([system.floats for system in systems])
        self._blocks = blocks(shape)
        owner = np.repeat(np.arange(len(shape)), shape)
        self._together = (owner[:, None] == owner).astype(np.float64)
        self._centre = 1 / np.take(shape, owner)
        self._uses = incidence(shape)
        self._averaging = (self._uses / self._centre[:, None] - 1) / prod(shape)
        pairs = [pair for b in self._blocks for pair in combinations(range(b.start, b.stop), 2)]
        self._edges = np.array(pairs).T
        # A player with more equations than the others have unknowns is rarely indifferent at all,
        # which only cutting the others' simplices can show.
        lopsided = 2 * (shape[0] - 1) > self.dimension
        self._urgency = np.where(lopsided & (owner[self._edges[0]] == 0), 1e-3, 1.0)
        self.chunk = max(1, _CHUNK_ENTRIES // self._rows[0].size)
        self.whole = Regions(
            np.arange(len(systems)), np.tile(np.eye(len(owner)), (len(systems), 1, 1))
        )

    def error(self, depth: int) -> float:
        """A bound on the error of a corner value, and of a combination per unit of its weights.

        Rows are at most 1 in magnitude. Each round of shrinking and cutting, and the evaluation
        itself, takes convex combinations of each simplex's k vertices, which add under k + 2
        epsilons to the error.
        """
        return (depth + 3) * (sum(self.shape) + 2 * len(self.shape)) * EPSILON

    def centres(self, regions: Regions) -> Floats:
        return self._centre @ regions.vertices

    def widths(self, regions: Regions) -> Floats:
        """The most that a probability within each region differs from that of its centre."""
        middle = self.centres(regions)[:, None] * self._together
        return np.abs(regions.vertices - middle).max(axis=(1, 2))

    def violations(self, values: Floats) -> Floats:
        """The values of the rows, with those of satisfied inequalities replaced by zero."""
        return np.where((np.arange(values.shape[1]) < self.dimension) | (values < 0), values, 0.0)

    def corners(self, regions: Regions) -> Floats:
        """``corners[region, corner, row]``."""
        table = self._rows[regions.systems]
        for block, size in zip(self._blocks[::-1], self.shape[::-1], strict=True):
            table = regions.vertices[:, block, block] @ table.reshape(len(table), -1, size).mT
        return table.reshape(len(table), prod(self.shape), -1)

    def refined(self, regions: Regions, depth: int) -> Regions:
        """Smaller regions that hold every solution in these, which are `depth` rounds old."""
        parts = [regions[:0]]
        for start in range(0, len(regions), self.chunk):
            current_budget().check()
            shrunk, stubborn = self._shrunk(regions[start : start + self.chunk], self.error(depth))
            parts += [shrunk[~stubborn], *self._halves(shrunk[stubborn])]
        return Regions.joined(parts)

    def _shrunk(self, regions: Regions, error: float) -> tuple[Regions, NDArray[np.bool_]]:
        """The regions that may hold a solution, shrunk, and which of them shrank little."""
        size = self.dimension
        corners = self.corners(regions)
        low, high = _extremes(corners)
        alive = (high >= -error).all(axis=1) & (low[:, :size] <= error).all(axis=1)
        regions, corners = regions[alive], corners[alive]

        equations, slopes = corners[:, :, :size], self._averaging @ corners
        inverse = _ridge_inverse(slopes[:, :, :size])
        newton = inverse @ slopes[:, :, :size].mT
        # Where the linearised equations conflict, this combination is nearly a nonzero constant.
        conflict = inverse @ equations.mean(axis=1)[:, :, None]
        weights = np.concatenate([conflict, newton @ slopes[:, :, size:]], axis=2)
        tests = -(equations @ weights)
        tests[:, :, 1:] += corners[:, :, size:]
        alive = (_extremes(tests)[1] >= -error * (1 + np.abs(weights).sum(axis=1))).all(axis=1)
        regions, equations, newton = regions[alive], equations[alive], newton[alive]

        # With t a barycentric coordinate, its combination is at most (1 - t) * off + t * on.
        steered = np.ascontiguousarray((equations @ newton).swapaxes(0, 1))
        slack = error * (1 + np.abs(newton).sum(axis=1))
        uses = self._uses.T[:, None]
        on = np.where(uses, steered, -np.inf).max(axis=0) + slack
        off = np.minimum(np.where(uses, -np.inf, steered).max(axis=0) + slack, 0.0)
        floors = -off / (np.maximum(on, 0.0) - off + 1e-300) * (1 - 1e-14)
        room = 1 - floors @ self._together
        straddles = (steered.min(axis=0) <= slack) & ((on >= 0) | (off == 0))
        alive = (straddles & (room >= 0)).all(axis=1)
        regions, floors, room = regions[alive], floors[alive], room[alive]

        vertices = (floors[:, None] @ regions.vertices) * self._together
        shrunk = Regions(regions.systems, vertices + room[:, :, None] * regions.vertices)
        return shrunk, self.widths(shrunk) >= 0.7 * self.widths(regions)

    def _halves(self, regions: Regions) -> list[Regions]:
        """Each region cut across its longest edge."""
        first, second = self._edges
        lengths = ((regions.vertices[:, first] - regions.vertices[:, second]) ** 2).sum(axis=2)
        ends = self._edges[:, (lengths * self._urgency).argmax(axis=1)]
        each = np.arange(len(regions))
        middle = regions.vertices[each, ends].mean(axis=0)
        halves = [regions[each], regions[each]]
        for half, end in zip(halves, ends, strict=True):
            half.vertices[each, end] = middle
        return halves

    def probed(self, regions: Regions) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
        """Gauss-Newton from the centres: where it ends, whether solved, and whether singular."""
        points = self.centres(regions)
        solved, singular = np.zeros((2, len(points)), dtype=bool)
        going, before = np.arange(len(points)), np.full(len(points), np.inf)
        # The region with these vertices about a point has the derivatives there as its slopes.
        frame = np.eye(len(self._centre)) - self._centre
        for step in range(_PROBE_STEPS):
            current_budget().check()
            corners = self.corners(Regions(regions.systems[going], points[going, None] + frame))
            values, slopes = corners.mean(axis=1), self._averaging @ corners
            wrong = self.violations(values)
            worst = np.abs(wrong).max(axis=1)
            done = worst <= self.error(0)
            spectrum = np.linalg.svd(slopes[done, :, : self.dimension], compute_uv=False)
            solved[going[done]], singular[going[done]] = True, spectrum[:, -1] < 1e-6
            kept = ~done & ((worst < 0.7 * before) | (step < 4))
            going, before = going[kept], worst[kept]
            if not len(going):
                break
            active = (slopes * (wrong == values)[:, None])[kept]
            moves = _ridge_inverse(active.mT) @ active @ wrong[kept, :, None]
            moved = np.maximum(points[going] - moves[:, :, 0], 1e-300)
            points[going] = moved / (moved @ self._together)
        return points, solved, singular


def _extremes(corners: Floats) -> tuple[Floats, Floats]:
    # NumPy reduces a leading axis many times faster than a short inner one.
    leading = np.ascontiguousarray(corners.swapaxes(0, 1))
    return leading.min(axis=0), leading.max(axis=0)


def _ridge_inverse(matrices: Floats) -> Floats:
    """The inverse of each MᵀM, nudged so that it exists."""
    gram = matrices.mT @ matrices
    ridge = 1e-14 * np.einsum("rii->r", gram) + 1e-60
    return np.linalg.inv(gram + ridge[:, None, None] * np.eye(gram.shape[1]))


def any_solution(systems: Sequence[System]) -> tuple[System, Floats] | None:
    """A point that meets one system's conditions to within rounding, or None if none has any.

    A region survives only while its corners nearly meet the conditions, so the centre of a small
    enough survivor does too. That bounds the depth of the search, however degenerate the game.
    """
    if not systems[0].shape:
        return systems[0], np.empty(0)
    subdivision = Subdivision(systems)
    stack = [(subdivision.whole, 0)]
    while stack:
        regions, depth = stack.pop()
        wrong = np.abs(subdivision.violations(subdivision.corners(regions).mean(axis=1))).max(
            axis=1
        )
        order = wrong.argsort(kind="stable")
        if wrong[order[0]] <= 4 * subdivision.error(depth):
            return systems[regions.systems[order[0]]], subdivision.centres(regions)[order[0]]
        now, later = regions[order[: subdivision.chunk]], regions[order[subdivision.chunk :]]
        pending = (later, depth), (subdivision.refined(now, depth), depth + 1)
        stack += [entry for entry in pending if len(entry[0])]
    return None
