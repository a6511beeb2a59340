"""Symmetric equilibria, of which every symmetric game has one (Nash 1951).

Games here have their players' actions in matching order, though perhaps different units. Between
two actions, indifference is one polynomial in one probability, so all its roots are found.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, islice, pairwise, product
from math import comb, prod
from typing import Any

import numpy as np
from flint import fmpq, fmpz_poly

from ludens.equilibria.many_players.mixtures import (
    ROUNDING_REGRET,
    Expectation,
    at_stake,
    single_answer,
)
from ludens.equilibria.many_players.single import logit_candidates
from ludens.equilibria.two_players.lemke_howson import lemke_howson
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import Profile, pure_strategy
from ludens.runtime.budget import current_budget

# Payoffs read by one step on each of the supports that are tried, and the least that one counts.
_SUPPORT_WORK = 10**7
_OVERHEAD = 50_000
_STARTS = 4
_LAST_STARTS = 2_000
_MAX_CELLS_FOR_ROLES = 2**14


class Population(Expectation):
    """The expected payoff of every action when all the others play one strategy."""

    def __init__(self, tables: Floats) -> None:
        super().__init__(tables[:1], tables.shape[1:2])

    def against(self, strategy: Floats) -> Floats:
        """The table between two players while the rest play `strategy`."""
        table = self.tables[0]
        while table.ndim > 2:
            table = (table.reshape(-1, len(strategy)) @ strategy).reshape(table.shape[:-1])
        return table

    def linearized(self, profile: Floats) -> tuple[Floats, Floats]:
        table = self.against(profile)
        return table @ profile, table * (self.tables.ndim - 2)

    def regret(self, profile: Floats) -> float:
        values = self.against(profile) @ profile
        return float((values.max() - values) @ profile)

    def within(self, supports: Sequence[Any]) -> "Population":
        return Population(self.tables[np.ix_([0], *list(supports) * (self.tables.ndim - 1))])


def symmetric_equilibria(game: NormalForm) -> Iterator[Profile]:
    """At least one, perhaps repeated. Of pure ones that pay the same there is only the first."""
    size, players = game.shape[0], len(game.shape)
    paid = set()
    for action in range(size):
        line = game.comparable[0].T[(action,) * (players - 1)]
        if line[action] == line.max() and line[action] not in paid:
            paid.add(line[action])
            yield (pure_strategy(action, size),) * players
    if players > 2:
        for strategy in _mixed(game, needed=not paid):
            yield single_answer(game, np.tile(strategy, players), None).profiles[0]
    elif size > 1:
        # A player who wants only to copy the other plays nothing but best replies to that play.
        imitation = NormalForm(np.stack([game.comparable[0], np.eye(size, dtype=np.int64)]))
        yield (lemke_howson(imitation)[1],) * 2


def _mixed(game: NormalForm, *, needed: bool) -> Iterator[Floats]:
    size, players = game.shape[0], len(game.shape)
    population, generator = Population(game.normalized), np.random.default_rng(0)

    def starts(played: Sequence[int]) -> Iterator[Floats]:
        shares: Any = generator.dirichlet([4] * len(played), _STARTS)
        if len(played) == 2:
            shares = [(p, 1 - p) for p in _roots(_gain(game, played, 0, players))]
        for share in shares:
            yield np.asarray(share) @ np.eye(size)[list(played)]

    def settled(candidates: Iterator[Floats]) -> Iterator[Floats]:
        for candidate in candidates:
            current_budget().check()
            strategy, regret = population.polished(candidate)
            if regret <= ROUNDING_REGRET:
                tables = at_stake(game, np.tile(strategy, players))
                strategy, regret = Population(tables).polished(strategy)
                if regret <= ROUNDING_REGRET:
                    yield strategy

    supports = chain.from_iterable(combinations(range(size), k) for k in range(2, size + 1))
    most = 1 + _SUPPORT_WORK // (prod(game.shape) + _OVERHEAD)
    for strategy in settled(chain.from_iterable(map(starts, islice(supports, most)))):
        needed = False
        yield strategy
    if needed:
        path = (strategy for strategy, _ in logit_candidates(population))
        sparse = iter(generator.dirichlet([0.3] * size, _LAST_STARTS))
        yield from islice(settled(chain(path, sparse)), 1)


def partly_symmetric_equilibria(game: NormalForm) -> Iterator[Profile]:
    """With two actions, those in which some players mix alike, up to who takes which part."""
    players = len(game.shape)
    if game.shape[0] != 2 or prod(game.shape) > _MAX_CELLS_FOR_ROLES:
        return
    for first, mixers in product(range(players), range(2, players)):
        current_budget().check()
        second = players - first - mixers
        for p in _roots(_gain(game, (0, 1), first, mixers)) if second >= 0 else ():
            stay = (
                sign * _value(_gain(game, (0, 1), others, mixers + 1), p) >= 0
                for sign, others, present in ((1, first - 1, first), (-1, first, second))
                if present
            )
            if all(stay):
                vector = np.array([1.0, 0] * first + [p, 1 - p] * mixers + [0, 1] * second)
                yield single_answer(game, vector, None).profiles[0]


def stable_shares(game: NormalForm) -> list[float]:
    """With two actions, its shares towards which the first action's gain points from each side."""
    gain = _gain(game, (0, 1), 0, len(game.shape))
    points = [0.0, *_roots(gain), 1.0]
    signs = [1, *(_value(gain, (low + high) / 2) for low, high in pairwise(points)), -1]
    return [p for p, (left, right) in zip(points, pairwise(signs), strict=True) if left > 0 > right]


def _gain(game: NormalForm, pair: Sequence[int], certain: int, mixers: int) -> Any:
    """What a mixer gains by the pair's first action, as a polynomial in the mixers' chance of it.

    Of the players who do not mix, `certain` take the first action and the rest the second.
    """
    gain, others = fmpz_poly(), len(game.shape) - 1
    for taking in range(mixers):
        cell = [pair[0]] * (certain + taking) + [pair[1]] * (others - certain - taking)
        first, second = (int(game.numerators[0, action, *cell]) for action in pair)
        chance = fmpz_poly([0, 1]) ** taking * fmpz_poly([1, -1]) ** (mixers - 1 - taking)
        gain += (first - second) * comb(mixers - 1, taking) * chance
    return gain


def _roots(polynomial: Any) -> list[float]:
    """Those between 0 and 1, in order. One half stands for all if the polynomial is zero."""
    if not polynomial:
        return [0.5]
    roots = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            roots.append(-int(factor[0]) / int(factor[1]))
        else:
            roots += [float(root.real) for root, _ in factor.complex_roots() if root.imag == 0]
    return sorted(root for root in roots if 0 < root < 1)


def _value(polynomial: Any, point: float) -> Any:
    return polynomial(fmpq(*Fraction(point).as_integer_ratio()))
