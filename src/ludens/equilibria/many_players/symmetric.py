"""Symmetric equilibria of a table, of which every symmetric one has one (Nash 1951).

Games here have their players' actions in matching order, though perhaps different units.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np

from ludens.equilibria.many_players.alike import AlikeSearch
from ludens.equilibria.many_players.mixtures import single_answer
from ludens.equilibria.two_players.lemke_howson import lemke_howson
from ludens.games import NormalForm
from ludens.games.counts import TableByCounts
from ludens.games.numbers import Number
from ludens.games.profiles import Profile, pure_strategy, support
from ludens.numerics import bernstein
from ludens.runtime.budget import current_budget

# These only head a list, so they get a small part of the work that --symmetric does.
_WORK = 2_000_000
_MAX_CELLS_FOR_ROLES = 2**14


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
        search = AlikeSearch(counted := TableByCounts(game), _WORK)
        search.run()
        yield from (counted.lifted(own) for own in search.found if support(own[0])[1:])
    elif size > 1:
        # A player who wants only to copy the other plays nothing but best replies to that play.
        imitation = NormalForm(np.stack([game.comparable[0], np.eye(size, dtype=np.int64)]))
        yield (lemke_howson(imitation)[1],) * 2


def partly_symmetric_equilibria(game: NormalForm) -> Iterator[Profile]:
    """With two actions, those in which some players mix alike, up to who takes which part."""
    players = len(game.shape)
    if game.shape[0] != 2 or prod(game.shape) > _MAX_CELLS_FOR_ROLES:
        return
    gains = _gains(game)
    for first, mixers in product(range(players), range(2, players)):
        current_budget().check()
        second = players - first - mixers
        for p in _ties(gains[first : first + mixers]) if second >= 0 else ():
            stay = (
                sign * bernstein.value(gains[others : others + mixers + 1], p) >= 0
                for sign, others, present in ((1, first - 1, first), (-1, first, second))
                if present
            )
            if all(stay):
                vector = np.array([1, 0] * first + [p, 1 - p] * mixers + [0, 1] * second, float)
                yield single_answer(game, vector, None).profiles[0]


def stable_shares(game: NormalForm) -> list[float]:
    """With two actions, its shares towards which the first action's gain points from each side."""
    gains = _gains(game)
    points = [0.0, *map(float, _ties(gains)), 1.0]
    between = [bernstein.value(gains, (low + high) / 2) for low, high in pairwise(points)]
    signs = [Fraction(1), *between, Fraction(-1)]
    return [p for p, (left, right) in zip(points, pairwise(signs), strict=True) if left > 0 > right]


def _gains(game: NormalForm) -> list[int]:
    """What the first of two actions gains, by the number of others who take it."""
    others = len(game.shape) - 1
    lines = (game.numerators[0].T[(0,) * k + (1,) * (others - k)] for k in range(others + 1))
    return [int(first) - int(second) for first, second in lines]


def _ties(gains: Sequence[int]) -> list[Number]:
    """The chances that leave mixers indifferent. One half stands for all, if all do."""
    return bernstein.roots(gains) if any(gains) else [0.5]
