"""Payoffs as they were given at a tree's nodes, made exact a few thousand at a time."""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from ludens.games.numbers import Integers, exact, over_common_denominator, widened
from ludens.games.sizes import check_exact_size
from ludens.results.values import counted
from ludens.runtime.errors import InputError

# Below 2**53, these are equal only if they mean the same, and a float holds each of them.
_PLAIN = frozenset({int, float, np.int64, np.float64})
_PLAIN_BELOW = 2.0**53
# Where so many outcomes differ, finding the rare repeats would cost more memory than it saves.
_REMEMBERED = 50_000


class BadPayoffs(InputError):
    """A clause about the payoffs at a `node`."""

    node: int


class Outcomes:
    """The distinct rows of payoffs, in order of appearance, after row 0, which pays nothing.

    Attributes:
        by_node: The row of each node, as far as they have been added.
    """

    def __init__(self, players: int) -> None:
        self.by_node = array("i")
        self._players, self._count = players, 1
        self._known: dict[tuple[Any, ...], int] = {}
        self._parts: list[tuple[Integers, int]] = [(np.zeros((1, players), np.int64), 1)]

    def add(self, paid: dict[int, tuple[Any, ...]], nodes: int) -> None:
        """Take the payoffs of the nodes that have any, among those up to the number `nodes`."""
        outcomes = np.zeros(nodes - len(self.by_node), np.intc)
        if paid:
            try:
                rows = self._rows(list(paid.values()))
            except InputError:
                for node, payoffs in paid.items():
                    self._check(node, payoffs)
                raise
            outcomes[np.fromiter(paid, np.intp, len(paid)) - len(self.by_node)] = rows
        self.by_node.frombytes(outcomes.tobytes())

    def _rows(self, given: list[tuple[Any, ...]]) -> list[int]:
        if set(map(len, given)) != {self._players}:
            raise InputError("a player has no payoff, or several")
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        floats = _as_floats(list(chain.from_iterable(given)))
        # As text, because a float equals the Fraction of its binary value but means its decimal.
        keys = [tuple(map(str, own)) for own in given] if floats is None else given
        known, new = self._known, list[int]()
        rows = list(map(known.get, keys))
        if None in rows:
            for position, key in enumerate(keys):
                rows[position] = row = known.setdefault(key, self._count + len(new))
                if row == self._count + len(new):
                    new.append(position)
            if floats is None:
                values = np.array([list(map(exact, given[at])) for at in new], object)
            else:
                values = floats.reshape(-1, self._players)[new]
            self._parts.append(over_common_denominator(values))
            self._count += len(new)
        return rows  # type: ignore[return-value]

    def _check(self, node: int, payoffs: tuple[Any, ...]) -> None:
        try:
            if len(payoffs) != self._players:
                have, need = counted(len(payoffs), "payoff"), counted(self._players, "player")
                raise InputError(f"it has {have} for {need}")
            for own in payoffs:
                exact(own)
        except InputError as error:
            (bad := BadPayoffs(str(error))).node = node
            raise bad from None

    def table(self) -> tuple[Integers, int]:
        """``[outcome, player]`` and its denominator. Each part is freed as it is rescaled."""
        common = 1
        for _, denominator in self._parts:
            common = math.lcm(common, denominator)
            check_exact_size(common.bit_length(), self._count * self._players)
        tables = []
        while self._parts:
            numerators, denominator = self._parts.pop()
            if denominator != common:
                factor = common // denominator
                numerators = widened(numerators, factor) * factor
            tables.append(numerators)
        return np.concatenate(tables[::-1]), common


def _as_floats(values: Sequence[Any]) -> Any:
    """An array of floats that mean the same, or None."""
    if _PLAIN.issuperset(map(type, values)):
        try:
            floats = np.array(values, np.float64)
        except OverflowError:
            return None
        if np.abs(floats).max() < _PLAIN_BELOW:
            return floats
    return None
