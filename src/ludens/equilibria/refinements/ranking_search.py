"""All proper equilibria of a small two-player game, exactly.

For two actions of one player, either the second is no worse than the first, or it has at most ε
times its probability. Each alternative is linear in one player's strategy, so the search solves
linear programs, and branches on a pair of actions whenever their solutions break that rule.
Everything is a ratio of polynomials in ε with bounded coefficients, so one ε is small enough to
stand for all smaller ones, and to show each limit.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from ludens.equilibria.linear.program import Infeasible, Program
from ludens.equilibria.linear.simplex import optimize
from ludens.equilibria.linear.tableau import Tableau
from ludens.games import NormalForm
from ludens.games.numbers import Integers, over_common_denominator
from ludens.games.profiles import Profile, Strategy
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_RANKING_WORK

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
            weights = over_common_denominator(np.array(point, dtype=object) + 1)[0].astype(object)
            limit = (Fraction(w, weights.sum()).limit_denominator(self._bound) for w in weights)
            extremes.append((weights, tuple(limit)))
        return extremes
