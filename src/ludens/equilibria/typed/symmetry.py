"""Players who could trade places without changing a typed game."""

from collections import Counter
from math import gcd, lcm

import numpy as np

from ludens.games.numbers import Integers
from ludens.games.typed import TypedGame


def first_alike(game: TypedGame) -> list[int]:
    """For each player, the first one with whom it can trade places, which may be itself.

    Types and actions are matched by position, and each player's payoffs may have any units.
    """
    sizes = [(size, len(own)) for size, own in zip(game.shape, game.possible, strict=True)]
    if len(set(sizes)) == len(sizes):
        return list(range(len(sizes)))
    payoffs, firsts = _without_units(game), list[int]()
    plain = _states(game, payoffs, 0, 0)
    for player, size in enumerate(sizes):
        rivals = (other for other in dict.fromkeys(firsts) if sizes[other] == size)
        alike = (other for other in rivals if _states(game, payoffs, other, player) == plain)
        firsts.append(next(alike, player))
    return firsts


def _without_units(game: TypedGame) -> Integers:
    """``[state, player, a0, a1, ...]``: each distinct number as its place in one list of them."""
    common = lcm(*(table.denominator for table in game.tables))
    payoffs = np.stack(
        [t.numerators.astype(object) * (common // t.denominator) for t in game.tables]
    )
    for own in payoffs.swapaxes(0, 1):
        own -= own.min()
        own //= gcd(*set(own.flat)) or 1
    places: dict[int, int] = {}
    return np.reshape([places.setdefault(own, len(places)) for own in payoffs.flat], payoffs.shape)


def _states(game: TypedGame, payoffs: Integers, first: int, second: int) -> Counter[object]:
    """The states, in no order, once two players have traded places."""
    order = list(range(len(game.players)))
    order[first], order[second] = second, first
    tables = payoffs[:, order].swapaxes(first + 2, second + 2)
    types = zip(*(game.types[player] for player in order), strict=True)
    chances = game.prior or [None] * len(tables)
    return Counter(zip(types, chances, (table.tobytes() for table in tables), strict=True))
