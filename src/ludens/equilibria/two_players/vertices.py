"""Exact vertices of a best-response polyhedron, from the labels that define them."""

from typing import Any

import numpy as np
from flint import fmpz_mat

from ludens.equilibria.reduction import with_zeros
from ludens.equilibria.two_players.exact_search import Weights
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.games.profiles import Profile, as_strategy


def equalizing_strategy(block: Integers) -> Weights | None:
    """The weights on a square block's columns that give all its rows the same value.

    They sum to a positive number but may be negative. None means that they are not unique.
    """
    size = len(block)
    system = block - block[0]
    system[0] = 1
    try:
        solution: Any = fmpz_mat(system.tolist()).solve(fmpz_mat(size, 1, [1] + [0] * (size - 1)))
    except ZeroDivisionError:
        return None
    # Over their least common denominator, shares of 1 have no common factor.
    return tuple(map(int, solution.numer_denom()[0].entries()))


def profile_on_supports(game: NormalForm, rows: list[int], columns: list[int]) -> Profile | None:
    """The only strategies on equal-sized supports that leave each other indifferent, if any."""
    if len(rows) != len(columns) or not rows:
        return None
    x = equalizing_strategy(game.exact_part((1, *np.ix_(rows, columns)))[0].T)
    y = equalizing_strategy(game.exact_part((0, *np.ix_(rows, columns)))[0])
    if x is None or y is None or min(x + y) < 0:
        return None
    height, width = game.shape
    return as_strategy(with_zeros(x, rows, height)), as_strategy(with_zeros(y, columns, width))
