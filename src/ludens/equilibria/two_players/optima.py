"""The extreme equilibria of a constant-sum table, by a search that starts among the optima.

Optimal strategies are interchangeable. So, given one pair, every optimal strategy plays only best
replies to the other's, and makes a best reply of all that the other's plays. That decides so many
labels at once that the exact search is quick, and no kernel is needed.
"""

from itertools import islice

import numpy as np

from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.equilibria.two_players.exact_search import exact_steps
from ludens.equilibria.two_players.labels import FIXED, Weights, sides_of
from ludens.games import NormalForm
from ludens.games.profiles import action_values, support

# These take about as long as loading Numba, and cover the reduced normal form of Kuhn poker.
_MAX_CELLS = 2_000
_MAX_STEPS = 12_000


def few_optima(game: NormalForm) -> list[tuple[Weights, Weights]] | None:
    """Every extreme equilibrium, or None unless the game is constant-sum and that is quick."""
    if game.shape[0] * game.shape[1] > _MAX_CELLS or not game.is_constant_sum:
        return None
    saddle, sides = saddle_point(game.canonical[0]), sides_of(game.canonical)
    optimum = saddle.rows, saddle.columns
    node = np.zeros((2, sum(game.shape)), np.int8)
    for player, side in enumerate(sides):
        values, labels = np.array(action_values(game, optimum, player)), np.array(side.own)
        node[player, labels[values < values.max()]] = FIXED
        node[1 - player, labels[support(optimum[player])]] = FIXED
    steps = list(islice(exact_steps(sides, node), _MAX_STEPS))
    return list(filter(None, steps)) if len(steps) < _MAX_STEPS else None
