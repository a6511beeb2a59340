"""Maximin: what each player can make sure of, whatever the others do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.outcomes import check_size, payoff_text
from ludens.equilibria.linear.matrix_games import own_rows, safest_play
from ludens.equilibria.records import (
    DEFAULT_RELATIVE_TOLERANCE,
    Equilibrium,
    assessed,
    strategy_text,
)
from ludens.games import NormalForm
from ludens.games.numbers import Number, over_common_denominator
from ludens.games.profiles import Profile, Strategy, is_exact, pure_strategy, support
from ludens.results import Block, Result, Table, Text
from ludens.results.values import listed
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_MAXIMIN_CELLS


@dataclass(frozen=True, kw_only=True)
class Maximin(Result):
    """Each player's safest strategy, and safest single action.

    Attributes:
        strategies: A maximin strategy for each player.
        values: The expected payoff that each of those guarantees.
        pure_actions: The position of each player's action with the best worst case.
        pure_values: Those worst cases.
        outcome: What happens when all play their maximin strategies, which need not be stable.
    """

    game: NormalForm = field(repr=False)
    strategies: Profile
    values: tuple[Number, ...]
    pure_actions: tuple[int, ...]
    pure_values: tuple[Number, ...]
    outcome: Equilibrium
    complete: bool = False

    @property
    def equilibria(self) -> tuple[Equilibrium, ...]:
        """The `outcome` alone."""
        return (self.outcome,)

    def heading(self) -> str:
        return "Maximin strategies"

    def describe(self) -> Sequence[Block]:
        game = self.game
        if len(set(self.values)) == 1:
            sure = f"each player can make sure of {payoff_text(self.values[0])}"
        else:
            pairs = zip(game.players, self.values, strict=True)
            sure = listed([f"{name} can make sure of {payoff_text(v)}" for name, v in pairs])
        others = "the other does" if len(game.players) == 2 else "the others do"
        rows = [
            [
                name,
                strategy_text(game, player, self.strategies[player]),
                payoff_text(self.values[player]),
                game.actions[player][self.pure_actions[player]],
                payoff_text(self.pure_values[player]),
            ]
            for player, name in enumerate(game.players)
        ]
        note = f"If all play safe they earn {payoff_text(*self.outcome.payoffs)}"
        if not self.outcome.exact:
            note += ". The strategies are rounded, and safest to 1e-6 of the payoffs at stake."
        elif self.outcome.regret:
            note += f", and a player could gain {payoff_text(self.outcome.regret)} by deviating."
        else:
            note += ", and that is a Nash equilibrium."
        columns = ["Player", "Safest strategy", "Guarantees", "Safest action", "Its worst case"]
        return [
            Text(f"Whatever {others}, {sure} on average.", "lead"),
            Table("Playing safe", columns, rows, 2, note),
        ]

    def content(self) -> Mapping[str, Any]:
        return {
            "complete": self.complete,
            "exact": self.outcome.exact,
            "equilibria": [self.outcome.content()],
            "values": self.values,
            "pure_actions": self.pure_actions,
            "pure_values": self.pure_values,
        }


def maximin(game: NormalForm) -> Maximin:
    """For each player, a strategy whose worst expected payoff is greatest.

    Example:
        >>> maximin(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])).values
        (Fraction(6, 5), Fraction(6, 5))
    """
    check_size("maximin strategies", prod(game.shape), MAX_MAXIMIN_CELLS)
    current_budget().report("Finding maximin strategies")
    players = range(len(game.players))
    if len(players) == 2 and game.is_constant_sum:
        strategies: Profile = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)
    elif game.is_symmetric:
        strategies = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)[:1] * len(players)
    else:
        strategies = tuple(safest_play(game, p, DEFAULT_RELATIVE_TOLERANCE)[0] for p in players)
    actions = [int(own_rows(game.comparable[p], p).min(axis=1).argmax()) for p in players]
    return Maximin(
        game=game,
        strategies=strategies,
        values=tuple(guarantee(game, p, strategies[p]) for p in players),
        pure_actions=tuple(actions),
        pure_values=tuple(
            guarantee(game, p, pure_strategy(actions[p], game.shape[p])) for p in players
        ),
        outcome=assessed(game, strategies),
    )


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
