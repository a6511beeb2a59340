"""Maximin: what each player can make sure of, whatever the others do."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod

import numpy as np

from ludens.equilibria.linear.matrix_games import own_rows, safest_play
from ludens.equilibria.records import (
    DEFAULT_RELATIVE_TOLERANCE,
    Equilibrium,
    assessed,
)
from ludens.games import NormalForm
from ludens.games.numbers import Number, over_common_denominator
from ludens.games.profiles import Profile, Strategy, is_exact, pure_strategy, support
from ludens.results import Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_MAXIMIN_CELLS


@dataclass(frozen=True, kw_only=True)
class Maximin:
    """Each player's safest strategy, and safest single action.

    Attributes:
        strategies: A maximin strategy for each player.
        values: The expected payoff that each of those guarantees.
        pure_actions: The position of each player's action with the best worst case.
        pure_values: Those worst cases.
        outcome: What happens when all play their maximin strategies, which need not be stable.
    """

    strategies: Profile
    values: tuple[Number, ...]
    pure_actions: tuple[int, ...]
    pure_values: tuple[Number, ...]
    outcome: Equilibrium


def maximin(game: NormalForm) -> Solution[Maximin]:
    """For each player, a strategy whose worst expected payoff is greatest.

    Example:
        >>> maximin(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])).values
        (Fraction(6, 5), Fraction(6, 5))
    """
    MAX_MAXIMIN_CELLS.require(prod(game.shape))
    current_budget().report("Finding maximin strategies")
    players = range(len(game.players))
    if len(players) == 2 and game.is_constant_sum:
        strategies: Profile = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)
    elif game.is_symmetric:
        strategies = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)[:1] * len(players)
    else:
        strategies = tuple(safest_play(game, p, DEFAULT_RELATIVE_TOLERANCE)[0] for p in players)
    actions = [int(own_rows(game.comparable[p], p).min(axis=1).argmax()) for p in players]
    details = Maximin(
        strategies=strategies,
        values=tuple(guarantee(game, p, strategies[p]) for p in players),
        pure_actions=tuple(actions),
        pure_values=tuple(
            guarantee(game, p, pure_strategy(actions[p], game.shape[p])) for p in players
        ),
        outcome=assessed(game, strategies),
    )
    return Solution(game=game, concept="maximin", equilibria=(details.outcome,), details=details)


def guarantee(game: NormalForm, player: int, strategy: Strategy) -> Number:
    """The least that the strategy earns on average, whatever the others do."""
    current_budget().check()
    if not is_exact([strategy]):
        return float((np.array(strategy) @ own_rows(game.floats[player], player)).min())
    played = support(strategy)
    weights, total = over_common_denominator(np.array(strategy, dtype=object)[played])
    table, denominator = game.exact_part((player, *[slice(None)] * player, played))
    # With a slice between two indices, NumPy puts the indexed axis first, as is wanted here.
    earned = weights.astype(object) @ table.reshape(len(played), -1).astype(object)
    return Fraction(earned.min(), total * denominator)
