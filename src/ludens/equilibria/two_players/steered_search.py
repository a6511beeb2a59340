"""Runs the compiled search on the budget's threads and settles what it finds exactly.

Where no certificate is found, the search goes on in whole numbers. That is slower, and happens
when payoffs differ by less than about 1e-9 of their range.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpz

from ludens.equilibria.records import OutOfSteps
from ludens.equilibria.reduction import with_zeros
from ludens.equilibria.two_players.exact_search import (
    FIXED,
    Node,
    Weights,
    search_exactly,
    sides_of,
)
from ludens.equilibria.two_players.search_kernel import search
from ludens.equilibria.two_players.vertices import equalizing_strategy
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.executors import Run

_MAX_PRIMES = 96
_NODES_PER_SLICE = 2_000
# Arithmetic operations, roughly, in a slice of 10 ms.
_SLICE_WORK = 8_000_000
# What it takes, in the same unit, to solve for one vertex exactly and to check it.
_VERTEX_WORK = 100_000


@cache
def _primes() -> list[int]:
    candidates = (n for n in range(2**26 - 1, 2**25, -2) if fmpz(n).is_prime())
    return list(islice(candidates, _MAX_PRIMES))


def _residues(table: Integers, primes: list[int]) -> Floats:
    """``[prime, row, column]``, nearest zero. Long numbers go 32 bits at a time, for all primes."""
    moduli = np.array(primes).reshape(-1, 1, 1)
    residues = np.zeros((len(primes), *table.shape), np.int64)
    for shift in range(int(table.max()).bit_length() // 32 * 32, -1, -32):
        residues = ((residues << 32) + (table >> shift & 2**32 - 1).astype(np.int64)) % moduli
    return np.ascontiguousarray((residues + moduli // 2) % moduli - moduli // 2, np.float64)


class SteeredSearch:
    """Iterate for every extreme equilibrium of a game. Raises `Stopped` when the budget ends.

    Args:
        most_work: Raise `OutOfSteps` past about so many arithmetic operations. The count depends
            on the game alone, so whether it is passed does not vary between runs.
    """

    def __init__(self, game: NormalForm, most_work: float = math.inf) -> None:
        self._sides = sides_of(game.canonical)
        self._tables = game.canonical[1].T, game.canonical[0]
        self._labels = sum(game.shape)
        self._step_work = math.prod(game.shape) * (1 + min(game.shape) // 16) + 8 * self._labels
        self._most_work = most_work
        self._vertices: dict[tuple[int, bytes], tuple[Weights, int] | None] = {}

        self._bits = [math.log2(max(1, int(table.max()))) for table in self._tables]
        order = min(game.shape) + 1
        primes = _primes()[: int(order * (max(self._bits) + math.log2(order)) / 25) + 1]
        self._arguments: tuple[Any, Any, Any, Any] = (
            (game.normalized[1].T.copy(), game.normalized[0].copy()),
            tuple(_residues(table, primes) for table in self._tables),
            np.array(primes, np.float64),
            np.array(self._bits),
        )

    @property
    def is_ready(self) -> bool:
        """Whether the search can start without waiting for the compiler."""
        nodes = np.zeros((1, 2, self._labels), np.int8)
        return search.ready(*self._arguments, nodes[0], 0, nodes, np.zeros(1, np.int64))

    def __iter__(self) -> Iterator[tuple[Weights, Weights]]:
        return self.beneath(np.zeros((2, self._labels), np.int8))

    def beneath(self, start: Node) -> Iterator[tuple[Weights, Weights]]:
        run = Run(self._slice, [[start]])
        work = 0
        for _, (leaves, doubtful, unsearched, steps) in run:
            work += steps * self._step_work
            if doubtful and self._most_work < math.inf:
                raise OutOfSteps
            self._check_work(work)
            run.add(filter(None, (unsearched[::2], unsearched[1::2])))
            for leaf in leaves:
                yield from self._settle(leaf)
                self._check_work(work)
            for node in doubtful:
                yield from search_exactly(self._sides, node)
        if run.stopped:
            raise Stopped(run.stopped)

    def _check_work(self, searching: int) -> None:
        if searching + len(self._vertices) * _VERTEX_WORK > self._most_work:
            raise OutOfSteps

    def _slice(self, nodes: list[Node]) -> tuple[list[Node], list[Node], list[Node], int]:
        """Search beneath the last nodes, the deepest, until a slice's steps are used up."""
        found = np.empty((_NODES_PER_SLICE + 2 * self._labels, 2, self._labels), np.int8)
        verdicts = np.empty(len(found), np.int64)
        allowed = max(_SLICE_WORK // self._step_work, self._labels)
        leaves: list[Node] = []
        doubtful: list[Node] = []
        nodes, steps = nodes.copy(), 0
        while nodes and steps < allowed and len(leaves) < _NODES_PER_SLICE:
            count, left, taken = search(
                *self._arguments, nodes.pop(), allowed - steps, found, verdicts
            )
            steps += taken
            leaves.extend(found[:count][verdicts[:count] == 0])
            doubtful.extend(found[:count][verdicts[:count] != 0])
            nodes.extend(found[count : count + left].copy())
        return leaves, doubtful, nodes, steps

    def _settle(self, leaf: Node) -> Iterator[tuple[Weights, Weights]]:
        first, second = self._vertex(0, leaf), self._vertex(1, leaf)
        if first and second and (first[1] | second[1]).bit_count() == self._labels:
            yield first[0], second[0]
        else:
            # Rounding hid an infeasibility, or took dependent equations for independent ones.
            yield from search_exactly(self._sides, leaf)

    def _vertex(self, side: int, leaf: Node) -> tuple[Weights, int] | None:
        """The only point with the leaf's zeros on one side and a bit for each of its labels."""
        key = side, (leaf[side] >= FIXED).tobytes()
        if key not in self._vertices:
            current_budget().check()
            self._vertices[key] = self._solve(side, leaf[side].tolist())
        return self._vertices[key]

    def _solve(self, side: int, codes: list[int]) -> tuple[Weights, int] | None:
        own, opposing, table = self._sides[side].own, self._sides[side].opposing, self._tables[side]
        played = [action for action, label in enumerate(own) if codes[label] != FIXED]
        replies = [action for action, label in enumerate(opposing) if codes[label] == FIXED]
        columns = table.take(played, axis=1)
        weights = equalizing_strategy(columns.take(replies, axis=0)) if played else None
        if weights is None or min(weights) < 0:
            return None
        small = sum(weights).bit_length() + self._bits[side] < 62
        values = (columns @ np.array(weights, np.int64 if small else object)).tolist()
        best = max(values)
        if values[replies[0]] != best:
            return None
        strategy = with_zeros(weights, played, len(own))
        zeros = [label for label, weight in zip(own, strategy, strict=True) if not weight]
        zeros += [label for label, value in zip(opposing, values, strict=True) if value == best]
        return strategy, sum([1 << label for label in zeros])
