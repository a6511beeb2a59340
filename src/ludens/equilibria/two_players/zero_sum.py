"""Constant-sum tables: one equilibrium by a linear program, or all the extreme ones.

Optimal strategies are interchangeable. So, given one pair, every optimal strategy plays only best
replies to the other's, and makes a best reply of all that the other's plays. That decides so many
labels at once that the exact search is quick, and no kernel is needed.
"""

from fractions import Fraction
from itertools import islice

import numpy as np

from ludens.equilibria.linear.matrix_games import saddle_point, safest_play
from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, Search
from ludens.equilibria.two_players.exact_search import FIXED, Weights, exact_steps, sides_of
from ludens.equilibria.two_players.vertices import profile_on_supports
from ludens.games import NormalForm
from ludens.games.profiles import Profile, action_values, is_exact, support
from ludens.runtime.budget import current_budget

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


def solve_zero_sum(game: NormalForm, tolerance: float | None = None) -> Search:
    """A pair of optimal strategies: exact when that is cheap or `tolerance` demands it.

    Raises `Stopped` when the budget ends.

    Args:
        tolerance: The most regret that floats may have; by default 1e-6 of the stakes.
    """
    low, high = game.bounds[0]
    share = DEFAULT_RELATIVE_TOLERANCE
    if tolerance is not None:
        share = 1.0 if tolerance >= high - low else float(Fraction(tolerance) / (high - low))
    current_budget().report("Solving a linear program")
    profile = safest_play(game, 0, share)
    return Search([profile], complete=_is_only_optimum(game, profile))


def _is_only_optimum(game: NormalForm, profile: Profile) -> bool:
    """Optimal strategies of a constant-sum game are interchangeable, so any other uses only best
    replies to these and equalises their supports. That pins it down if the supports are regular.
    """
    if not is_exact(profile):
        return False
    supports = [support(strategy) for strategy in profile]
    for player, played in enumerate(supports):
        values = action_values(game, profile, player)
        if values.count(max(values)) != len(played):
            return False
    return profile_on_supports(game, *supports) is not None
