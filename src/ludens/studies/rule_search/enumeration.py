"""Every formula of a size, with one kept of those that agree on all the probe histories.

A formula's truth table is one integer, with a bit for each probe and each value of the variables
in scope, the innermost variable slowest. So a connective is one operation on integers, and a
quantifier folds the table's equal parts together. Larger formulas are built only from kept ones.
"""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import combinations, product
from math import prod
from operator import and_, or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.budget import current_budget
from ludens.runtime.streams import stream
from ludens.studies.rule_search import trials_kernel as op
from ludens.studies.rule_search.programs import TOP, Program, Scope, instruction, quantified

PROBES = 2048
# Four nested quantifiers need two atoms to mention their variables, and so size 7.
_DEEPEST = 3
_RANGES = {op.PLAYERS: 5, op.ROUNDS: 7}


class Fragment(NamedTuple):
    """A formula that may have free variables. `slots` has a bit for each one that it mentions."""

    program: Program
    slots: int
    table: int


class Probes:
    """Random histories, always the same ones, of up to 5 players and 7 rounds."""

    def __init__(self) -> None:
        dice, (players, rounds) = stream(0, "probes"), _RANGES.values()
        self.players = dice.integers(2, players + 1, PROBES)
        self.rounds = dice.integers(0, rounds + 1, PROBES)
        # Quantifiers tell formulas apart only where a player, pair or round is almost all C or D.
        leanings = sum(
            dice.normal(size=(PROBES, *shape)) * dice.choice([0, 1, 3], (PROBES, 1, 1, 1))
            for shape in product((1, rounds + 1), (1, players), (1, players))
        )
        self.moves = (leanings > 0) & ~np.eye(players, dtype=bool)
        self.moves[:, 0] = False

    def values(self, scope: Scope, slot: int) -> NDArray[Any]:
        """A slot's value in each entry of a table. A small probe's values repeat."""
        if slot < len(TOP):
            return (np.array(0), np.array(1), self.rounds)[slot]
        steps = np.arange(_RANGES[scope[slot]]).reshape(-1, *[1] * (slot - len(TOP) + 1))
        if scope[slot] == op.PLAYERS:
            return steps % self.players
        return np.minimum(steps + 1, self.rounds)


class Formulas:
    """The formulas in one scope, worked out size by size as they are asked for."""

    def __init__(self, scope: Scope = TOP, probes: Probes | None = None) -> None:
        self._scope, self._probes = scope, probes or Probes()
        self._shape = (*(_RANGES[sort] for sort in scope[: len(TOP) - 1 : -1]), PROBES)
        self._bits = prod(self._shape)
        self._ones = (1 << self._bits) - 1
        self._sizes: list[list[Fragment]] = [[]]
        # A round quantifier is false in round 1 whatever its body, provided that the body mentions
        # its variable. So formulas that mention different round variables are kept apart.
        self._rounds = sum(1 << k for k in range(len(TOP), len(scope)) if scope[k] == op.ROUNDS)
        self._seen: set[tuple[int, int]] = set()

    @cached_property
    def inside(self) -> dict[int, "Formulas"]:
        """The formulas under one more quantifier of each sort."""
        return {sort: Formulas((*self._scope, sort), self._probes) for sort in _RANGES}

    def of_size(self, size: int) -> list[Fragment]:
        budget = current_budget()
        while len(self._sizes) <= size:
            kept = []
            for fragment in self._built(len(self._sizes)):
                if (key := (fragment.table, fragment.slots & self._rounds)) not in self._seen:
                    budget.check()
                    self._seen.add(key)
                    kept.append(fragment)
            self._sizes.append(kept)
        return self._sizes[size]

    def _built(self, size: int) -> Iterator[Fragment]:
        yield from self._atoms(size - 1)
        if size > 1 and len(self._scope) < len(TOP) + _DEEPEST:
            for sort, inner in self.inside.items():
                yield from self._quantified(sort, inner.of_size(size - 1))
        for own in self._sizes[size - 1]:
            yield Fragment((*own.program, op.NOT), own.slots, own.table ^ self._ones)
        for left in range(1, size - 1):
            for (a, a_slots, x), (b, b_slots, y) in product(
                self._sizes[left], self._sizes[size - 1 - left]
            ):
                both, slots = a + b, a_slots | b_slots
                if 2 * left < size:
                    yield Fragment((*both, op.AND), slots, x & y)
                    yield Fragment((*both, op.OR), slots, x | y)
                    yield Fragment((*both, op.XOR), slots, x ^ y)
                yield Fragment((*both, op.IMPLIES), slots, x ^ self._ones | y)

    def _atoms(self, back: int) -> Iterator[Fragment]:
        values = [self._probes.values(self._scope, slot) for slot in range(len(self._scope))]
        players, rounds = ([k for k, s in enumerate(self._scope) if s == sort] for sort in _RANGES)
        if not back:
            yield Fragment((op.FALSE,), 0, 0)
            yield Fragment((op.FALSE, op.NOT), 0, self._ones)
            for a, b in combinations(players, 2):
                table = self._table(values[a] == values[b])
                yield Fragment((instruction(op.SAME, b, a),), 1 << a | 1 << b, table)
        for a, b, t in product(players, players, rounds):
            when = np.maximum(values[t] - back, 0)
            table = self._table(self._probes.moves[np.arange(PROBES), when, values[a], values[b]])
            word = instruction(op.DEFECTED, a, b, t, back)
            yield Fragment((word,), 1 << a | 1 << b | 1 << t, table)

    def _quantified(self, sort: int, bodies: list[Fragment]) -> Iterator[Fragment]:
        own = 1 << len(self._scope)
        begun = self._table((self._probes.rounds > 0) | (sort == op.PLAYERS))
        for program, slots, table in bodies:
            if slots & own:
                parts = [table >> k * self._bits & self._ones for k in range(_RANGES[sort])]
                exists, forall = (
                    reduce(or_, parts) & begun,
                    reduce(and_, parts) | self._ones ^ begun,
                )
                yield Fragment(quantified(op.EXISTS, sort, program), slots ^ own, exists)
                yield Fragment(quantified(op.FORALL, sort, program), slots ^ own, forall)

    def _table(self, truths: NDArray[np.bool_]) -> int:
        bits = np.packbits(np.broadcast_to(truths, self._shape))
        return int.from_bytes(bits.tobytes(), "little")
