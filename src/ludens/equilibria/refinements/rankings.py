"""Proper equilibria by rankings of the actions: one of any game, and all of a small two-player one.

Let each player hand the weights 1, ε, ε², ... to their actions in any order, or mix such orders. In
an equilibrium of that game, an action that is worse than another has at most ε times its weight,
so the limit is proper (Kohlberg and Mertens 1986). Such an equilibrium is a ranking of each
player's actions with ties, in which tied actions share their weights.

For two actions of one player, either the second is no worse than the first, or it has at most ε
times its probability. Each alternative is linear in one player's strategy, so the search solves
linear programs, and branches on a pair of actions whenever their solutions break that rule.
Everything is a ratio of polynomials in ε with bounded coefficients, so one ε is small enough to
stand for all smaller ones, and to show each limit.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, islice, pairwise, product
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat

from ludens.equilibria.linear.lifting import flint_matrix
from ludens.equilibria.linear.simplex import Infeasible, Program, Tableau, optimize
from ludens.equilibria.many_players.logit import Branch
from ludens.equilibria.many_players.mixtures import polished, single_answer
from ludens.games import NormalForm
from ludens.games.numbers import (
    Floats,
    Integers,
    in_proportion,
    whole_numbers,
)
from ludens.games.profiles import Profile, Strategy, contract
from ludens.games.rationals import fraction
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_RANKING_WORK

_NOISE = 2**48
_ROUNDS = 8
_MAX_STEPS = 1_000
_TREMBLES = (1e-5, 1e-3, 1e-2)

# Groups of tied actions, from the best to the worst: the rows' and then the columns'. The columns
# are numbered after the rows.
_Ranking = list[list[int]]


def has_strict_ranking(game: NormalForm, cell: Sequence[int]) -> bool:
    """Whether a short search finds orders that start with the cell and that payoffs bear out."""
    tables = game.canonical.astype(object)
    # Payoffs are polynomials in ε, whose signs are settled once 1/ε exceeds their coefficients.
    ratio = 2 + 2 * int(tables.max()) * tables[0].size
    weights = [np.ones(size, dtype=object) for size in game.shape]
    for own, action in zip(weights, cell, strict=True):
        own[action] = ratio
    for turn in range(_ROUNDS):
        settled = turn > 0
        for player, own in enumerate(weights):
            current_budget().check()
            values = contract(tables[player], weights, player)
            order = sorted(range(len(own)), key=lambda a: (a == cell[player], values[a], own[a]))
            before = own.copy()
            own[order] = [ratio**place for place in range(len(own))]
            settled &= (own == before).all() and values[cell[player]] == values.max()
        if settled:
            return True
    return False


def proper_of_two(game: NormalForm, prior: Sequence[Sequence[Any]]) -> Profile:
    """The end of a path on which replies to the prior count for less and less, as in Lemke's."""
    (height, width), (first, second) = game.shape, game.canonical.astype(object)
    table = np.zeros((height + width, height + width), dtype=object)
    table[:height, height:], table[height:, :height] = first, second.T
    # Noise keeps two things from happening at once before the end of the path.
    noise = np.random.default_rng(0).integers(_NOISE, size=len(table)).astype(object)
    bias = table @ np.array([1 + int(1024 * p) for p in chain(*prior)], object) * _NOISE + noise
    ratio = 64 * (2 + table.max())
    while True:
        ranking = _Path(table, height, ratio, bias).end()
        # This exceeds every coefficient, so what holds here holds for all smaller ε.
        proof = (4 * len(table) * (1 + table.max())) ** (len(table) - len(ranking) + 3)
        if _Path(table, height, proof, bias).holds(ranking):
            limit = _Path(table, height, 0, bias).point(ranking)
            chances = tuple(map(fraction, limit))
            return chances[:height], chances[height:]
        ratio *= ratio


class _Path:
    """Equilibria when each action also earns t times its `bias`, as t falls from infinity to 0.

    Args:
        table: What each action earns against each action of the other player.
        ratio: 1/ε, or 0 for the limit.
    """

    def __init__(self, table: Integers, height: int, ratio: int, bias: Integers) -> None:
        self._table, self._height, self._bias = table, height, bias
        places = [*range(height), *range(len(table) - height)]
        last = max(places)
        self._weights = [fmpq(ratio ** (last - k) if ratio else int(not k)) for k in places]

    def end(self) -> _Ranking:
        order = sorted(range(len(self._bias)), key=lambda a: (a >= self._height, -self._bias[a]))
        ranking = [[action] for action in order]
        point = self.point(ranking)
        time = self._table.max() * point.sum() + 1
        values = self._table @ point + time * self._bias
        event: tuple[list[int], list[int]] = [], []
        while True:
            current_budget().check()
            moves = self._moves(ranking)
            *shifts, pace = self._direction(moves)
            slope = np.array(shifts, dtype=object) @ moves if shifts else 0 * self._bias
            rates = self._table[:, slope != 0] @ slope[slope != 0] + pace * self._bias
            # Go on away from the boundary that was just crossed.
            upper, lower = event
            away = rates[upper[0]] - rates[lower[0]] if lower else -slope[upper].sum()
            if (away if upper else -pace) < 0:
                slope, rates, pace = -slope, -rates, -pace

            step: Any = time / -pace if pace < 0 else None
            place, upper = None, []
            for at, a, b in self._neighbours(ranking):
                closing = rates[b] - rates[a]
                if closing > 0 and (step is None or values[a] - values[b] < step * closing):
                    step, place = (values[a] - values[b]) / closing, at
            for at, group, caps in self._groups(ranking):
                if slope[group].any():
                    while top := _excess(group, caps, point, slope, step):
                        step = (caps[len(top) - 1] - point[top].sum()) / slope[top].sum()
                        place, upper = at, top
            if place is None:
                return ranking
            point, values, time = point + slope * step, values + rates * step, time + pace * step
            if upper:
                event = upper, [action for action in ranking[place] if action not in upper]
                ranking[place : place + 1] = event
            else:
                event = ranking[place], []
                ranking[place : place + 2] = [ranking[place] + ranking[place + 1]]

    def point(self, ranking: _Ranking) -> Any:
        """The weights at which tied actions earn the same, when t is 0."""
        point = np.full(len(self._table), fmpq(0))
        for _, group, caps in self._groups(ranking):
            point[group[0]] = caps[-1]
        if len(moves := self._moves(ranking)):
            gaps = [int(gap) for gap in moves @ (self._table @ point)]
            system = flint_matrix(moves @ self._table @ moves.T)
            point -= np.array(system.solve(fmpz_mat(len(gaps), 1, gaps)).entries()) @ moves
        return point

    def holds(self, ranking: _Ranking) -> bool:
        """Whether the ranking is an equilibrium when t is 0."""
        point = self.point(ranking)
        values = self._table @ point
        return all(values[a] >= values[b] for _, a, b in self._neighbours(ranking)) and not any(
            _excess(group, caps, point, point, 0) for _, group, caps in self._groups(ranking)
        )

    def _direction(self, moves: Integers) -> list[int]:
        """The shifts within groups, and the change in t, that keep every tie."""
        if not len(moves):
            return [1]
        used = moves.any(axis=0)
        shifts = flint_matrix(moves[:, used])
        ties = shifts * flint_matrix(self._table[used][:, used]) * shifts.transpose()
        rows = [[*row, bias] for row, bias in zip(ties.tolist(), moves @ self._bias, strict=True)]
        return [int(row[0]) for row in fmpz_mat(rows).nullspace()[0].tolist()]

    def _moves(self, ranking: _Ranking) -> Integers:
        """A row for each way to shift weight from the first action of a group to another."""
        pairs = [(group[0], action) for group in ranking for action in group[1:]]
        moves = np.zeros((len(pairs), len(self._table)), dtype=object)
        for row, (first, other) in zip(moves, pairs, strict=True):
            row[first], row[other] = -1, 1
        return moves

    def _neighbours(self, ranking: _Ranking) -> Iterator[tuple[int, int, int]]:
        """Each group's place with one of its actions and one of the same player's next group."""
        for place, (upper, lower) in enumerate(pairwise(ranking)):
            if (upper[0] < self._height) == (lower[0] < self._height):
                yield place, upper[0], lower[0]

    def _groups(self, ranking: _Ranking) -> Iterator[tuple[int, list[int], list[Any]]]:
        """Each group with its place, and the most weight that 1, 2, ... of its actions may have."""
        start = 0
        for place, group in enumerate(ranking):
            yield place, group, list(accumulate(self._weights[start : start + len(group)]))
            start += len(group)


def _excess(group: list[int], caps: list[Any], point: Any, slope: Any, step: Any) -> list[int]:
    """Actions of the group that have too much weight after the step. None is an endless step."""
    if step is None:
        return [max(group, key=slope.__getitem__)]
    after = {action: point[action] + step * slope[action] for action in group}
    order = sorted(group, key=after.__getitem__, reverse=True)
    totals = zip(accumulate(map(after.__getitem__, order)), caps, strict=True)
    return next((order[:size] for size, (total, cap) in enumerate(totals, 1) if total > cap), [])


class _RankedBranch(Branch):
    """Responses in which each action is played in proportion to ε to the power of its rank.

    The rank counts the better actions, smoothly at first and sharply as the precision grows.
    """

    def __init__(self, tables: Floats, tremble: float) -> None:
        super().__init__(tables)
        owner = self.expectation.owner
        self._penalty = np.log(tremble) * (owner[:, None] == owner)

    def scores(self, values: Floats, slopes: Floats, precision: float) -> tuple[Floats, ...]:
        leads = values - values[:, None]
        better = (1 + np.tanh(precision * leads / 2)) / 2
        change = self._penalty * better * (1 - better)
        by_profile = precision * (change @ slopes - change.sum(axis=1, keepdims=True) * slopes)
        return (self._penalty * better).sum(axis=1), by_profile, (change * leads).sum(axis=1)


def nearly_proper(game: NormalForm, tolerance: float | None) -> Iterator[Profile]:
    """The equilibria next to ε-proper profiles for a few small ε, where a path leads to those."""
    even = np.repeat(1 / np.array(game.shape), game.shape)
    for tremble in _TREMBLES:
        *_, end = islice(_RankedBranch(game.normalized, tremble), _MAX_STEPS)
        for least in (10 * tremble, tremble / 10):
            rough = np.where(end.profile > min(least, even.min() / 2), end.profile, 0)
            rough /= np.repeat(
                np.add.reduceat(rough, np.cumsum(game.shape) - game.shape), game.shape
            )
            search = single_answer(game, polished(game, rough), tolerance)
            if not search.gap:
                yield from search.profiles
                break


# Rows whose product with a player's weights is not positive.
_Conditions = frozenset[tuple[int, ...]]


class RankingSearch:
    """Collects proper equilibria in `found`, as long as its allowance of work lasts."""

    def __init__(self, game: NormalForm, found: list[Profile]) -> None:
        self.found = found
        self._tables = game.canonical[0].astype(object), game.canonical[1].T.astype(object)
        size = max(game.shape)
        self._bound = (2 * size * (2 + int(game.canonical.max()))) ** (size + 1)
        self._ratio = 16 * self._bound**4
        self._allowance = MAX_RANKING_WORK
        self._extremes = cache(self._solve)

    def within(self, supports: Sequence[Sequence[int]]) -> bool:
        """Search these supports. True proves that `found` has all their proper equilibria."""
        played, settled = tuple(map(tuple, supports)), True
        start = [
            frozenset(
                tuple(self._ratio * (a == rare) - (a in own) for a in range(len(table)))
                for rare in range(len(table))
                if rare not in own
            )
            for own, table in zip(played, self._tables, strict=True)
        ]
        stack = [start]
        while stack and self._allowance > 0:
            current_budget().check()
            node = stack.pop()
            sides = [self._extremes(node[p], played[p], len(self._tables[p])) for p in (0, 1)]
            limits = list(product(*(dict.fromkeys(limit for _, limit in own) for own in sides)))
            if not limits or (len(limits) == 1 and limits[0] in self.found):
                continue
            broken = None
            for (x, x_limit), (y, y_limit) in product(*sides):
                pairs = self._broken(0, x, y), self._broken(1, y, x)
                if any(pairs):
                    broken = broken or max(filter(None, pairs))
                elif (x_limit, y_limit) not in self.found:
                    self.found.append((x_limit, y_limit))
            if broken:
                stack += self._branches(node, *broken[1:])
            else:
                settled &= len(limits) == 1
        return settled and self._allowance > 0

    def _broken(
        self, player: int, own: Integers, other: Integers
    ) -> tuple[float, int, int, int] | None:
        """The likeliest action that is too likely beside a better one: chance, player and pair."""
        values = self._tables[player] @ other
        for worse in np.argsort(-own, kind="stable").tolist():
            rivals = np.flatnonzero((values > values[worse]) & (own < self._ratio * own[worse]))
            if len(rivals):
                return own[worse] / own.sum(), player, int(rivals[values[rivals].argmax()]), worse
        return None

    def _branches(
        self, node: list[_Conditions], player: int, better: int, worse: int
    ) -> list[list[_Conditions]]:
        table = self._tables[player]
        lead = table[better] - table[worse]
        rare = tuple(self._ratio * (a == worse) - (a == better) for a in range(len(table)))
        own, other = node[player], node[1 - player]
        branches = [own, other | {tuple(lead)}], [own | {rare}, other | {tuple(-lead)}]
        return [branch[::-1] if player else branch for branch in branches]

    def _solve(
        self, conditions: _Conditions, played: tuple[int, ...], size: int
    ) -> list[tuple[Integers, Strategy]]:
        """For each played action, positive weights that favour it most, and their limit."""
        self._allowance -= (
            len(played) * size**3 * (len(conditions) + 1) * (100 + self._ratio.bit_length())
        )
        if self._allowance <= 0:
            return []
        # The unknowns are the weights less 1, with a total so great that this floor vanishes.
        rows = np.array([*sorted(conditions), (1,) * size], dtype=object)
        bounds = -rows.sum(axis=1)
        bounds[-1] += self._ratio ** (size + 2)
        extremes: list[tuple[Integers, Strategy]] = []
        for action in played:
            program = Program(rows, bounds, np.eye(size, dtype=np.int64)[action])
            try:
                point = optimize(program, Tableau(program)).point
            except Infeasible:
                return []
            weights = whole_numbers(own + 1 for own in point)[0]
            limit = (own.limit_denominator(self._bound) for own in in_proportion(weights))
            extremes.append((weights, tuple(limit)))
        return extremes
