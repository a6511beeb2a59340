"""Constant-sum tables: one equilibrium by a linear program, or all the extreme ones.

Optimal strategies are interchangeable. So, given one pair, every optimal strategy plays only best
replies to the other's, and makes a best reply of all that the other's plays. That decides so many
labels at once that little is left to search.
"""

from fractions import Fraction

import numpy as np

from ludens.equilibria.linear.matrix_games import saddle_point, safest_play
from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, Search
from ludens.equilibria.two_players.exact_search import FIXED, Node, Weights
from ludens.equilibria.two_players.vertices import profile_on_supports
from ludens.games import NormalForm
from ludens.games.numbers import whole_numbers
from ludens.games.profiles import Profile, action_values, is_exact, support
from ludens.runtime.budget import current_budget


def optimal_node(game: NormalForm) -> tuple[Node, tuple[Weights, Weights] | None]:
    """The node beneath which all equilibria lie, and the equilibrium if there is no other."""
    saddle = saddle_point(game.canonical[0])
    optimum = saddle.rows, saddle.columns
    node = np.zeros((2, sum(game.shape)), np.int8)
    for player, labels in enumerate(np.split(np.arange(sum(game.shape)), game.shape[:1])):
        values = np.array(action_values(game, optimum, player))
        node[player, labels[values < values.max()]] = FIXED
        node[1 - player, labels[support(optimum[player])]] = FIXED
    x, y = (tuple(whole_numbers(own)[0]) for own in optimum)
    return node, (x, y) if _is_only_optimum(game, optimum) else None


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
