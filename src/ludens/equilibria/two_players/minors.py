"""Extreme equilibria of small tables by Cramer's rule, for any number of games at once.

Let M hold the opponent's payoffs, as ``[opposing action, own action]``. A vertex of a player's
best-response polyhedron mixes k own actions C so that k opposing actions R are best replies. Up to
a common factor, its probabilities are the minors ``det [1 | M[R, C - c]]``, and the shortfalls of
the other replies are the minors ``det [1 | M[R + r, C]]``. Laplace's expansion gives all minors of
one order from those of the order below, so the search is a few array operations in whole numbers.
Ties need no care: bases with the same positive variables are the same vertex.

Games lie along the last axis of every array, where NumPy's loops are quickest.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, combinations, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.two_players.exact_search import Weights
from ludens.games.numbers import Floats, Integers

Indices = NDArray[np.intp]

_MAX_LABELS = 32
# Up to 8x8, or about two milliseconds.
_MAX_WORK = 200_000
# An operation on Python's integers takes about so many times as long as one on 64 bits.
_LONG_NUMBERS = 25


def are_few(shape: tuple[int, ...], largest: int) -> bool:
    """Whether minors are quicker than a search, with payoffs up to `largest` in size."""
    # Few minors have more than two thirds of the greatest order.
    is_long = int(largest).bit_length() * (min(shape) * 2 // 3) > 62
    return sum(shape) <= _MAX_LABELS and work(shape) <= _MAX_WORK // (_LONG_NUMBERS**is_long)


def work(shape: tuple[int, ...]) -> int:
    """The minors that are read for each player, over all bases."""
    return math.comb(sum(shape), shape[0]) * max(shape)


def extreme_equilibria(payoffs: Integers) -> list[tuple[Weights, Weights]]:
    """Those of one game with whole payoffs ``[player, row, column]``."""
    groups = _both_players(payoffs[..., None])
    labels = np.concatenate([group.labels for group in groups])
    split = groups[0].game.searchsorted(1)
    x, y = _complementary(labels[:split], labels[split:]).nonzero()
    if len(groups) == 2:
        return list(zip(groups[0].strategies(x), groups[1].strategies(y), strict=True))
    strategies = groups[0].strategies(np.concatenate([x, y + split]))
    return list(zip(strategies[: len(x)], strategies[len(x) :], strict=True))


class Batch(NamedTuple):
    """The extreme equilibria of many games, a row for each, in order of game.

    Attributes:
        weights: For each player, ``[equilibrium, action]`` in proportion to the probabilities.
        doubtful: For each game of floats, whether rounding may have changed the sign of a minor.
    """

    games: Indices
    weights: list[Any]
    doubtful: NDArray[np.bool_]


def batch_of(payoffs: Integers | Floats) -> Batch:
    """The equilibria of ``payoffs[player, row, column, game]``. Floats are at most 1 in size."""
    groups, size = _both_players(payoffs), payoffs.shape[-1]
    tables = [np.hsplit(group.by_game(), 3 - len(groups)) for group in groups]
    pairs = _complementary(*chain(*tables)).transpose(2, 0, 1)
    games, *places = np.unravel_index(np.flatnonzero(pairs), pairs.shape)
    weights = [
        groups[0].weights(groups[0].firsts[games] + places[0]),
        groups[-1].weights(groups[-1].firsts[-size:][games] + places[1]),
    ]
    doubtful: Any = np.zeros(size, dtype=bool)
    if payoffs.dtype.kind == "f":
        doubtful = np.hstack([group.doubtful() for group in groups]).reshape(2, -1).any(axis=0)
    return Batch(games, weights, doubtful)


@dataclass(frozen=True)
class _Plan:
    """Which minors to combine, for tables of one shape.

    Attributes:
        orders: For each order from 2, the indices that `_minors` takes.
        minors: ``[variable, basis]``: the position of each basic variable among all minors, which
            are followed by their negatives.
        labels: Likewise, which variable it is. Own actions come before opposing ones.
    """

    orders: list[tuple[Indices, Indices, Indices, Indices]]
    minors: NDArray[np.int32]
    labels: NDArray[np.int8]

    @cached_property
    def bits(self) -> NDArray[np.uint32]:
        return np.uint32(1) << self.labels.astype(np.uint32)

    @cached_property
    def probabilities(self) -> NDArray[np.int32]:
        """``[own action, basis]``: the position of its minor, or -1 if it is not played."""
        places = np.full((self.labels.max() + 1, self.labels.shape[1]), -1, np.int32)
        np.put_along_axis(places, self.labels, self.minors, axis=0)
        return places


class _Subsets:
    """The subsets of one size. A minor's rows and columns go by their positions here."""

    def __init__(self, among: int, size: int) -> None:
        members = np.array(list(combinations(range(among - 1, -1, -1), size))[::-1], np.intp)
        self.members = members.T[::-1]
        # In this order the masks rise, so that they can be searched.
        self.masks = (1 << self.members).sum(axis=0)

    def __len__(self) -> int:
        return len(self.masks)

    def find(self, other: "_Subsets", toggled: Indices) -> Indices:
        """The positions here of the other's subsets, with each row of members added or removed."""
        return self.masks.searchsorted(other.masks ^ 1 << toggled)


@lru_cache(maxsize=64)
def _plan(opposing: int, own: int) -> _Plan:
    top = min(opposing, own + 1)
    rows = [_Subsets(opposing, size) for size in range(top + 1)]
    columns = [_Subsets(own, size) for size in range(min(top, own) + 1)]
    starts = [0, 0, *accumulate(len(rows[k]) * len(columns[k - 1]) for k in range(1, top + 1))]
    orders, minors, labels = [], [], []
    for k in range(1, top + 1):
        these, places = rows[k], np.arange(k)[:, None]
        if k > 1:
            last, signed = columns[k - 1].members[-1], (places + k - 1) % 2 * opposing
            left = rows[k - 1].find(these, these.members), columns[k - 2].find(columns[k - 1], last)
            orders.append((these.members + signed, last, *left))
        if k > own:
            break
        played, shape = columns[k], (opposing, len(these), len(columns[k]))
        index, label = np.empty(shape, np.int32), np.empty(shape, np.int8)
        rest = columns[k - 1].find(played, played.members) + starts[k] + places % 2 * starts[-1]
        index[:k] = rest[:, None] + np.arange(len(these))[:, None] * len(columns[k - 1])
        label[:k] = played.members[:, None]
        if k < opposing:
            others = (~these.masks[:, None] >> np.arange(opposing) & 1).nonzero()[1]
            others = others.reshape(len(these), -1).T
            below = others - np.arange(opposing - k)[:, None]
            more = rows[k + 1].find(these, others) * len(played) + below % 2 * starts[-1]
            index[k:] = (more + starts[k + 1])[..., None] + np.arange(len(played))
            label[k:] = own + others[..., None]
        minors.append(index.reshape(opposing, -1))
        labels.append(label.reshape(opposing, -1))
    return _Plan(orders, np.hstack(minors), np.hstack(labels))


def _minors(tables: Any, plan: _Plan) -> list[Any]:
    """``[minor, game]`` for each order from 1, in Python's integers from where 64 bits may fail."""
    opposing, _, games = tables.shape
    signed, level = np.concatenate([tables, -tables]), np.ones((opposing, 1, games), tables.dtype)
    levels = [level]
    largest, bound = int(signed.max()) if tables.dtype == np.int64 else 0, 1
    for order, (members, last, rows, columns) in enumerate(plan.orders, 2):
        if (bound := bound * order * largest) >= 2**63:
            bound = int(np.abs(level).max()) * order * largest
        if bound >= 2**63:
            signed, level, largest = signed.astype(object), level.astype(object), 0
        terms = signed.take(last, 1).take(members, 0)
        terms *= level.take(columns, 1).take(rows, 0)
        levels.append(level := np.add.reduce(terms))
    return [level.reshape(-1, games) for level in levels]


class _Vertices:
    """The vertices of the polyhedra of ``tables[opposing, own, game]``, in order of game.

    Attributes:
        basis: One of those that give the vertex.
        labels: A bit for each positive variable, numbered as in `_Plan`.
    """

    def __init__(self, tables: Any) -> None:
        opposing, self._own, self._games = tables.shape
        self._plan = plan = _plan(opposing, self._own)
        self._levels = _minors(tables, plan)
        self._minors = np.concatenate(self._levels)
        signs = np.sign(self._minors).astype(np.int8)
        variables = np.concatenate([signs, -signs]).take(plan.minors, 0).reshape(opposing, -1)
        # The extremes are opposite if the signs differ, and if the basis is singular.
        feasible = (np.maximum.reduce(variables) != -np.minimum.reduce(variables)).nonzero()[0]
        basis = feasible // self._games
        game, width = feasible - basis * self._games, plan.labels.shape[1].bit_length()
        bits = variables.take(feasible, 1).astype(bool) * plan.bits.take(basis, 1)
        keys = np.sort((game << _MAX_LABELS | np.bitwise_or.reduce(bits)) << width | basis)
        is_new = np.ones(len(keys), dtype=bool)
        is_new[1:] = keys[1:] ^ keys[:-1] >= 1 << width
        keys = keys[is_new]
        self.game, self.basis = keys >> width + _MAX_LABELS, keys & (1 << width) - 1
        self.labels = (keys >> width).astype(np.uint32)

    @cached_property
    def firsts(self) -> Indices:
        """Each game's first vertex."""
        counts = np.bincount(self.game, minlength=self._games)
        return counts.cumsum() - counts

    def by_game(self) -> NDArray[np.uint32]:
        """``labels[vertex, game]``, filled up with labels that complement none."""
        places = np.arange(len(self.game)) - self.firsts[self.game]
        labels = np.full((places.max(initial=0) + 1, self._games), 2**_MAX_LABELS - 1, np.uint32)
        labels[places, self.game] = self.labels
        return labels

    def weights(self, vertices: Indices) -> Any:
        """``[vertex, own action]``, in proportion to the probabilities."""
        places = self._plan.probabilities[: self._own].take(self.basis[vertices], 1)
        values = self._minors.take(places * self._games + self.game[vertices], mode="wrap")
        return (np.abs(values) * (places >= 0)).T

    def strategies(self, vertices: Indices) -> list[Weights]:
        weights = self.weights(vertices)
        return list(map(tuple, (weights // np.gcd.reduce(weights, 1, keepdims=True)).tolist()))

    def doubtful(self) -> NDArray[np.bool_]:
        """The games of floats up to 1 in size in which some minor is within its error of zero."""
        # Each of k! terms has k - 1 rounded factors, and passes through k sums of up to k terms.
        errors = (math.factorial(k) * (k + 3) ** 2 * 2.0**-52 for k in count(1))
        sizes = (np.abs(level).min(axis=0) for level in self._levels)
        return np.any(list(map(np.less_equal, sizes, errors)), axis=0)


def _both_players(payoffs: Any) -> list[_Vertices]:
    """Both players' vertices, with the rows' labels first. A square game's come in one group."""
    _, height, width, games = payoffs.shape
    tables = [payoffs[1].swapaxes(0, 1), payoffs[0]]
    groups = list(map(_Vertices, [np.concatenate(tables, 2)] if height == width else tables))
    second = groups[-1].labels[groups[0].game.searchsorted(games) if height == width else 0 :]
    second[:] = second >> width | (second & (1 << width) - 1) << height
    return groups


def _complementary(first: NDArray[np.uint32], second: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """For each pair of vertices, whether no variable is positive on both sides."""
    return first[:, None] & second == 0
