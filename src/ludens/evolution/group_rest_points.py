"""The rest points of the replicator equation in a population that meets in groups.

What a strategy earns is a polynomial in the shares, whose Bernstein coefficients are its row of the
table (Peña, Lehmann and Nöldeke 2014). Between two strategies the roots are isolated exactly. Among
more they are found by subdivision, which says when it may have missed some.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np

from ludens.evolution.groups import InGroups
from ludens.evolution.replicator import Flow
from ludens.evolution.rest_points import RestPoint, Stability, State, linear_stability, rates_at
from ludens.games.numbers import Integers, Number, quotients
from ludens.numerics import bernstein
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.groups import MAX_ISOLATED_DEGREE

# Among more strategies than this, only those states are examined that hold one or two.
_MAX_FULLY_SEARCHED = 6
_MAX_COEFFICIENTS = 5_000
_MAX_BOXES = 300
_CLEAR = 1e-11


class GroupSearch:
    """A search of every support, from the largest down.

    Attributes:
        points: The rest points without mutation, less those that are part of a continuum.
        complete: Whether it is proved that there is no other.
    """

    def __init__(self, flow: Flow, populations: InGroups) -> None:
        self._flow, self._populations = flow, populations
        self._table = populations.game.canonical[0]
        self._size = size = len(self._table)
        self.complete = size <= _MAX_FULLY_SEARCHED
        self.points: list[RestPoint] = []
        continua: list[set[int]] = []
        for held in range(size if self.complete else 2, 0, -1):
            for support in combinations(range(size), held):
                current_budget().check()
                if any(larger.issuperset(support) for larger in continua):
                    continue
                found = list(self._on(support))
                continua += [set(support) for point in found if point.continuum]
                self.points += found

    def basins(self) -> list[float] | None:
        """With two strategies, each stretch between rest points flows to one of its ends."""
        if self._size > 2 or not self.complete:
            return None
        if len(self.points) == 1:
            return [1.0]
        roots, signs = self._line(self._leads((0, 1))[0])
        reached = dict.fromkeys([0, *roots, 1], 0.0)
        for (low, high), sign in zip(pairwise(list(reached)), signs, strict=True):
            reached[high if sign > 0 else low] += float(high - low)
        return [reached[point.shares[0]] for point in self.points]

    def _face(self, support: Sequence[int]) -> Integers:
        """The columns in which only these strategies are met."""
        chosen = np.isin(np.arange(self._size), support)
        return self._table[:, self._populations.positions(chosen)[1]]

    def _leads(self, support: Sequence[int]) -> Integers:
        """What the first strategy of the support earns more than each of the others in it."""
        face = self._face(support)
        return face[support[0]] - face[list(support[1:])]

    def _state(self, support: Sequence[int], shares: Sequence[Number]) -> State:
        held = dict(zip(support, shares, strict=True))
        return tuple(held.get(strategy, Fraction(0)) for strategy in range(self._size))

    def _on(self, support: Sequence[int]) -> Iterator[RestPoint]:
        """The rest points that hold just these strategies."""
        rows = self._face(support)[list(support)]
        if len(support) == 1:
            yield self._pure(support[0])
        elif (rows == rows[0]).all():
            yield self._continuum(support)
        elif any((a >= b).all() and (a > b).any() for a in rows for b in rows):
            return
        elif len(support) == 2:
            yield from self._between(support)
        else:
            yield from self._inside(support)

    def _pure(self, resident: int) -> RestPoint:
        """A rival that ties while alone is judged by the fewest companions that break the tie."""
        alone, rare = [], []
        for rival in set(range(self._size)) - {resident}:
            face = self._face((resident, rival))
            # Columns go by how many take the earlier strategy.
            gains = (face[rival] - face[resident]).tolist()[:: 1 if rival < resident else -1]
            alone.append(gains[0])
            rare.append(next(filter(None, gains), 0))
        stability: Stability = "stable" if alone.count(0) < 2 and all(rare) else "undecided"
        if max(rare, default=0) > 0:
            stability = "unstable"
        state = self._state([resident], [Fraction(1)])
        return RestPoint((state,), stability, invaded=stability == "unstable")

    def _continuum(self, support: Sequence[int]) -> RestPoint:
        face = self._face(support)
        gains = np.delete(face, support, axis=0) - face[support[0]]
        at_corners = [self._face([own])[:, 0] - self._face([own])[own, 0] for own in support]
        invaded = bool((gains > 0).all(axis=1).any())
        stability: Stability = "neutral" if (gains < 0).all() else "undecided"
        if np.max(at_corners) > 0:
            stability = "unstable" if invaded else "varies"
        corners = tuple(self._state([own], [Fraction(1)]) for own in support)
        return RestPoint(corners, stability, invaded)

    def _line(self, lead: Integers) -> tuple[list[Number], list[int]]:
        """Where a lead is 0, and its sign before, between and after those shares."""
        terms = lead.tolist()
        roots = bernstein.roots(terms)
        are_simple = len(roots) == bernstein.sign_changes(terms)
        is_small = len(terms) <= MAX_ISOLATED_DEGREE
        self.complete &= are_simple or is_small
        first = 1 if next(filter(None, terms)) > 0 else -1
        signs = [first * (-1) ** place for place in range(len(roots) + 1)]
        if is_small and not are_simple:
            middles = ((low + high) / 2 for low, high in pairwise([0, *roots, 1]))
            signs = [1 if bernstein.value(terms, middle) > 0 else -1 for middle in middles]
        exact = [
            own
            if is_small and isinstance(own, Fraction) and not bernstein.value(terms, own)
            else None
            for own in roots
        ]
        return [sure or float(own) for sure, own in zip(exact, roots, strict=True)], signs

    def _between(self, support: Sequence[int]) -> Iterator[RestPoint]:
        roots, signs = self._line(self._leads(support)[0])
        for root, (before, after) in zip(roots, pairwise(signs), strict=True):
            state = self._state(support, [root, 1 - root])
            yield self._judged(state, "stable" if before > 0 > after else "unstable")

    def _inside(self, support: Sequence[int]) -> Iterator[RestPoint]:
        leads, met = self._leads(support), self._populations.met
        if not leads.any(axis=1).all() or (met + 1) ** len(leads) > _MAX_COEFFICIENTS:
            self.complete = False
            return
        rows = np.array([quotients(own, int(np.abs(own).max())) for own in leads]).T
        system = bernstein.on_cube(np.stack([rows, np.abs(rows)], 1), met, len(support), met)
        roots, doubtful, _ = bernstein.cube_roots(system, _MAX_BOXES)
        self.complete &= not doubtful
        for shares in map(bernstein.on_simplex, roots):
            if shares.min() > _CLEAR:
                state = self._state(support, shares.tolist())
                yield self._judged(state, linear_stability(rates_at(self._flow, state)))

    def _judged(self, state: State, within: Stability) -> RestPoint:
        """The point, given its stability among the strategies that it holds."""
        shares = np.array(state, dtype=np.float64)
        gain = self._flow.gains(shares)[shares == 0].max(initial=-np.inf)
        if gain > _CLEAR:
            return RestPoint((state,), "unstable", invaded=True)
        is_tied = within == "stable" and gain > -_CLEAR
        return RestPoint((state,), "undecided" if is_tied else within)
