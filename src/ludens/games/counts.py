"""Games in which a payoff depends only on how many of each group take each action.

A *count vector* says that for one group. Its *rank* is its place among those with the same total,
in the combinatorial number system.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from math import comb, lcm, lgamma, prod
from typing import Any

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Floats, Integers, Number, frozen, quotients
from ludens.games.profiles import Strategy, is_exact, support
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.groups import MAX_COUNTED_PAYOFFS, MAX_WEIGHT_BITS

Counts = NDArray[np.int64]
# For each group, how many of its members play each strategy.
Census = Sequence[Mapping[Strategy, int]]

_TOO_MANY = "An expected payoff is a sum over them all. Take fewer actions or fewer players."
# What is left of terms that cancel, as a share of their sizes.
_ROUNDING = 1e-11


def ways(total: int, actions: int) -> int:
    """The number of count vectors."""
    return comb(total + actions - 1, actions - 1)


@lru_cache(64)
def _places(total: int, actions: int) -> Counts:
    """``[j, s]``: what it adds to a rank that s players take the actions up to j."""
    places = np.tile(np.arange(total + 2), (actions - 1, 1))
    for j in range(1, actions - 1):
        places[j] = places[j - 1].cumsum()
    return frozen(places)


def count_vectors(total: int, actions: int, ranks: Any = None) -> Counts:
    """``[vector, action]``: those of these ranks, or all in order."""
    left = np.arange(ways(total, actions)) if ranks is None else np.array(ranks)
    sums = np.full((len(left), actions), total)
    for j, places in reversed([*enumerate(_places(total, actions))]):
        sums[:, j] = places.searchsorted(left, "right") - 1
        left -= places[sums[:, j]]
    return np.diff(sums, prepend=0)


def ranks_of(vectors: Counts) -> Counts:
    sums, actions = vectors.cumsum(axis=1), vectors.shape[1]
    return _places(int(sums[0, -1]), actions)[np.arange(actions - 1), sums[:, :-1]].sum(axis=1)


def ranks_with_one_more(vectors: Counts) -> Counts:
    """``[vector, action]``: the rank once another player takes the action."""
    sums, before = vectors.cumsum(axis=1), np.arange(vectors.shape[1] - 1)
    places = _places(int(sums[0, -1]), vectors.shape[1])
    raised = places[before, sums[:, :-1] + 1]
    saved = np.pad((raised - places[before, sums[:, :-1]]).cumsum(axis=1), [(0, 0), (1, 0)])
    return raised.sum(axis=1, keepdims=True) - saved


@lru_cache(8)
def log_factorials(most: int) -> Floats:
    return frozen(np.array([lgamma(k + 1) for k in range(most + 1)]))


def log_arrangements(vectors: Counts) -> Floats:
    """The logarithm of each vector's multinomial coefficient."""
    logs = log_factorials(int(vectors[0].sum()))
    return logs[-1] - logs[vectors].sum(axis=1)


def arrangements(vector: Sequence[int]) -> int:
    """The number of ways to give the players their actions."""
    total, found = 0, fmpz(1)
    for count in filter(None, vector):
        total += count
        found *= fmpz.bin_uiui(total, count)
    return int(found)


class Counted:
    """What solvers need of such a game. A lone player is a group of one.

    Attributes:
        groups: Their names.
        labels: Each group's actions.
    """

    groups: tuple[str, ...]
    sizes: tuple[int, ...]
    labels: tuple[tuple[str, ...], ...]

    def _evaluated(self, group: int, others: Sequence[Counts]) -> tuple[Integers, int]:
        raise NotImplementedError

    @cached_property
    def _listed(self) -> dict[int, tuple[Integers, int]]:
        return {}

    @cached_property
    def every_action(self) -> list[range]:
        return [range(len(own)) for own in self.labels]

    def met_by(self, group: int) -> list[int]:
        """How many others of each group a member meets."""
        return [size - (other == group) for other, size in enumerate(self.sizes)]

    def cells(self, supports: Sequence[Sequence[int]]) -> int:
        """The most payoffs that one member has, while the others keep to these actions."""
        return max(
            len(own) * prod(map(ways, self.met_by(group), map(len, supports)))
            for group, own in enumerate(self.labels)
        )

    @cached_property
    def is_listable(self) -> bool:
        return self.cells(self.every_action) <= MAX_COUNTED_PAYOFFS

    def vectors(self, group: int, supports: Sequence[Sequence[int]]) -> list[Counts]:
        """Of each group, every count vector on these actions that a member can meet."""
        return list(map(self._on, range(len(supports)), supports, self.met_by(group)))

    def _on(self, group: int, actions: Sequence[int], total: int) -> Counts:
        vectors = np.zeros((ways(total, len(actions)), len(self.labels[group])), np.int64)
        vectors[:, actions] = count_vectors(total, len(actions))
        return vectors

    def cases(self, group: int, supports: Sequence[Sequence[int]]) -> list[Counts] | None:
        """Count vectors whose payoffs include those of all `vectors`. None if they are too many."""
        fits = self.cells(supports) <= MAX_COUNTED_PAYOFFS
        return self.vectors(group, supports) if fits else None

    def listed(self, group: int) -> tuple[Integers, int]:
        """`earnings` against all count vectors, by their ranks. They are kept."""
        if group not in self._listed:
            MAX_COUNTED_PAYOFFS.require(self.cells(self.every_action), _TOO_MANY)
            self._listed[group] = self._evaluated(group, self.vectors(group, self.every_action))
        return self._listed[group]

    def earnings(self, group: int, others: Sequence[Counts]) -> tuple[Integers, int]:
        """A member's payoffs as numerators and their denominator.

        The axes are those of each group's count vectors in `others`, and then its own action.
        """
        if group not in self._listed:
            return self._evaluated(group, others)
        numerators, denominator = self._listed[group]
        return numerators[np.ix_(*map(ranks_of, others))], denominator

    def against_agreed(self, group: int) -> tuple[Integers, int]:
        """`earnings` when each group's others all take one action, by those actions."""
        shape = list(map(len, self.labels))
        MAX_COUNTED_PAYOFFS.require(shape[group] * prod(shape), "Use a larger step, or no step.")
        pairs = zip(self.met_by(group), shape, strict=True)
        return self.earnings(group, [met * np.eye(size, dtype=np.int64) for met, size in pairs])

    def worth(self, census: Census) -> list[dict[Strategy, tuple[Number, Number]]]:
        """The payoff of each strategy that is played, and the most that its players can gain."""
        exactly = is_exact([strategy for own in census for strategy in own])
        if exactly:
            bits = sum(
                count * (_whole(s)[1] - 1).bit_length() for c in census for s, count in c.items()
            )
            used = [{action for each in own for action in support(each)} for own in census]
            exactly = not bits or bits * self.cells([*map(list, used)]) <= MAX_WEIGHT_BITS
        return [
            {strategy: self._worth(census, group, strategy, exactly) for strategy in own}
            for group, own in enumerate(census)
        ]

    def alike(self, strategies: Sequence[Strategy]) -> Census:
        return [{own: size} for own, size in zip(strategies, self.sizes, strict=True)]

    def worth_alike(self, strategies: Sequence[Strategy]) -> list[tuple[Number, Number]]:
        """`worth`, group by group, when each plays one strategy."""
        return [pair for own in self.worth(self.alike(strategies)) for pair in own.values()]

    def _worth(
        self, census: Census, group: int, strategy: Strategy, exactly: bool
    ) -> tuple[Number, Number]:
        others, weights, room = [], [], len(strategy)
        for other, own in enumerate(census):
            rest = Counter(own) - Counter([strategy] * (other == group))
            vectors, chances = self._spread(other, rest, exactly, room)
            others.append(vectors)
            weights.append(chances)
            room *= len(vectors)
        numerators, denominator = self.earnings(group, others)
        table, chances = numerators.reshape(-1, len(strategy)), reduce(np.multiply.outer, weights)
        if exactly:
            values = chances.ravel() @ table.astype(object)
            unit = denominator * int(chances.sum())
            earned = sum(p * values[action] for action, p in enumerate(strategy) if p)
            return Fraction(earned, unit), Fraction(values.max() - earned, unit)
        # What is the same whatever the player does cancels exactly.
        base = table.take([strategy.index(max(strategy))], axis=1)
        leads = chances.ravel() @ quotients(table - base, denominator)
        mixture = np.array(strategy, float)
        terms = chances.ravel() * (quotients(table, denominator) @ mixture)
        payoff = float(terms.sum()) if abs(terms.sum()) > _ROUNDING * np.abs(terms).sum() else 0.0
        return payoff, float((leads.max() - leads) @ mixture)

    def _spread(
        self, group: int, players: Mapping[Strategy, int], exactly: bool, room: int
    ) -> tuple[Counts, NDArray[Any]]:
        """The count vectors that the players may make, with whole weights or with chances."""
        vectors = np.zeros((1, len(self.labels[group])), np.int64)
        weights = np.ones(1, object if exactly else float)
        for strategy, count in players.items():
            current_budget().check()
            if len(played := support(strategy)) == 1:
                vectors[:, played] += count
                continue
            MAX_COUNTED_PAYOFFS.require(room * len(vectors) * ways(count, len(played)), _TOO_MANY)
            own = self._on(group, played, count)
            chances = _multinomial(own[:, played], [strategy[k] for k in played], exactly)
            merges = len(vectors) > 1
            vectors = (vectors[:, None] + own).reshape(-1, len(strategy))
            weights = np.multiply.outer(weights, chances).ravel()
            if merges:
                vectors, places = np.unique(vectors, axis=0, return_inverse=True)
                parts, weights = weights, np.zeros(len(vectors), weights.dtype)
                np.add.at(weights, places.ravel(), parts)
        return vectors, weights


def _whole(strategy: Sequence[Any]) -> tuple[list[int], int]:
    total = lcm(*(chance.denominator for chance in strategy))
    return [int(chance * total) for chance in strategy], total


def _multinomial(vectors: Counts, chances: Sequence[Number], exactly: bool) -> NDArray[Any]:
    if exactly:
        weights = list(map(fmpz, _whole(chances)[0]))
        rows = vectors.tolist()
        return np.array([int(arrangements(k) * prod(map(pow, weights, k))) for k in rows], object)
    logs = log_arrangements(vectors) + vectors @ np.log(np.array(chances, float))
    return (found := np.exp(logs - logs.max())) / found.sum()


class TableByCounts(Counted):
    """A table with its interchangeable players as groups. Payoffs are in `canonical` units.

    Actions are matched by label between players who have the same labels, and else by position.

    Attributes:
        members: The players of each group.
        orders: Each player's actions in the order of its group's.
    """

    def __init__(self, table: NormalForm) -> None:
        self.orders = []
        for own in table.actions:
            first = next(other for other in table.actions if set(other) == set(own))
            self.orders.append([*map({text: k for k, text in enumerate(own)}.__getitem__, first)])
        self._payoffs = table.restricted(self.orders).canonical
        self.members: list[list[int]] = []
        for player in range(len(table.players)):
            if alike := next((m for m in self.members if self._can_swap(m[0], player)), None):
                alike.append(player)
            else:
                self.members.append([player])
        self.groups = tuple(table.players[own[0]] for own in self.members)
        self.sizes = tuple(map(len, self.members))
        self.labels = tuple(
            tuple(table.actions[own[0]][k] for k in self.orders[own[0]]) for own in self.members
        )

    def _can_swap(self, first: int, second: int) -> bool:
        swap = {first: second, second: first}
        return all(
            np.array_equal(own, self._payoffs[swap.get(player, player)].swapaxes(first, second))
            for player, own in enumerate(self._payoffs)
        )

    def _evaluated(self, group: int, others: Sequence[Counts]) -> tuple[Integers, int]:
        *axes, own = np.ix_(*(range(len(each)) for each in others), self.every_action[group])
        cell = {(player := self.members[group][0]): own}
        for members, vectors, axis in zip(self.members, others, axes, strict=True):
            sums = vectors.cumsum(axis=1)
            for place, other in enumerate(each for each in members if each != player):
                cell[other] = (sums <= place).sum(axis=1)[axis]
        payoffs = self._payoffs[player][*(cell[k] for k in sorted(cell))]
        return np.broadcast_to(payoffs, (*map(len, others), own.size)), 1

    def lifted(self, strategies: Sequence[Strategy]) -> tuple[Strategy, ...]:
        """The table's profile in which each group plays its strategy."""
        played = {k: own for m, own in zip(self.members, strategies, strict=True) for k in m}
        return tuple(
            tuple(played[player][k] for k in np.argsort(order))
            for player, order in enumerate(self.orders)
        )
