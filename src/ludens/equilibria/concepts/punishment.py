"""Minmax: how low the others can hold a player who knows their strategies and replies best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.independence import Bounds, least_maximum
from ludens.equilibria.concepts.outcomes import Position, cell_payoffs, check_size, payoff_text
from ludens.equilibria.concepts.security import guarantee
from ludens.equilibria.linear.matrix_games import safest_play
from ludens.equilibria.records import (
    DEFAULT_RELATIVE_TOLERANCE,
    Equilibrium,
    allowed_gains,
    assessed,
    strategy_text,
)
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import Profile, action_values, pure_strategy
from ludens.results import Block, Result, Table, Text
from ludens.results.values import estimate_text, listed
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_MAXIMIN_CELLS, MAX_PUNISHMENT_CELLS

# A fraction with a longer denominator that is not proved optimal only stands for some decimal.
_LONGEST_DENOMINATOR = 10**4


@dataclass(frozen=True, kw_only=True)
class Minmax(Result):
    """Each player's minmax value, with the others mixing independently.

    Attributes:
        equilibria: For each player, the others' punishment together with a best reply to it. The
            punishers may well regret it.
        lower_bounds: No punishment holds the player below this. It is the value if that is exact.
        correlated_values: The values if the others can correlate their actions in secret.
        pure_cells: For each player, the harshest pure punishment together with a best reply.
    """

    game: NormalForm = field(repr=False)
    equilibria: tuple[Equilibrium, ...]
    lower_bounds: tuple[Number, ...]
    correlated_values: tuple[Number, ...]
    pure_cells: tuple[Position, ...]
    complete: bool = False

    @property
    def values(self) -> tuple[Number, ...]:
        """What each player gets when punished."""
        return tuple(own.payoffs[player] for player, own in enumerate(self.equilibria))

    @property
    def pure_values(self) -> tuple[Fraction, ...]:
        """What each player gets when punished by single actions."""
        return tuple(cell_payoffs(self.game, cell)[p] for p, cell in enumerate(self.pure_cells))

    @property
    def exact(self) -> bool:
        """Whether the values are fractions that are proved to be the least."""
        return self.values == self.lower_bounds and all(own.exact for own in self.equilibria)

    def heading(self) -> str:
        return "Minmax values"

    def describe(self) -> Sequence[Block]:
        game = self.game
        error = max(float(v - low) for v, low in zip(self.values, self.lower_bounds, strict=True))
        values = [self._value_text(player) for player in range(len(game.players))]
        held = listed([f"{name} to {v}" for name, v in zip(game.players, values, strict=True)])
        if len(set(values)) == 1:
            held = f"each player to {values[0]}"
        columns = ["Player", "Minmax value", "Punishment", "Pure value", "Pure punishment"]
        rows = [
            [
                name,
                values[player],
                self._punishment(player, self.equilibria[player].strategies),
                payoff_text(self.pure_values[player]),
                self._punishment(player, tuple(map(pure_strategy, cell, game.shape))),
            ]
            for player, (name, cell) in enumerate(zip(game.players, self.pure_cells, strict=True))
        ]
        notes = ["The punished player knows the punishment and makes a best reply."]
        if len(game.players) > 2:
            lower = payoff_text(*self.correlated_values)
            notes.append(
                "The others mix independently. Correlating their actions in secret would "
                + ("not help." if self.correlated_values == self.values else f"give {lower}.")
            )
        if error > 0:
            notes.append(f"No punishment is harsher by more than {1.05 * error:.2g}.")
        others = "The other player" if len(game.players) == 2 else "The others"
        return [
            Text(f"{others} can hold {held} on average.", "lead"),
            Table("Punishments", columns, rows, note=" ".join(notes)),
        ]

    def _value_text(self, player: int) -> str:
        value, low = self.values[player], self.lower_bounds[player]
        allowed = allowed_gains(self.game, None, play=self.equilibria[player].strategies)[player]
        if value - low > 2 * allowed:
            return f"at most {payoff_text(value)}"
        if isinstance(value, float):
            return estimate_text(value, float(value - low))
        return payoff_text(value)

    def _punishment(self, player: int, profile: Profile) -> str:
        plans = {
            name: strategy_text(self.game, other, profile[other])
            for other, name in enumerate(self.game.players)
            if other != player
        }
        if len(plans) > 1 and len(set(plans.values())) == 1:
            return f"each: {plans.popitem()[1]}"
        return "; ".join(f"{name}: {plan}" for name, plan in plans.items())

    def content(self) -> Mapping[str, Any]:
        return {
            "complete": self.complete,
            "exact": self.exact,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "values": self.values,
            "lower_bounds": self.lower_bounds,
            "correlated_values": self.correlated_values,
            "pure_values": self.pure_values,
            "pure_cells": self.pure_cells,
        }


def minmax(game: NormalForm) -> Minmax:
    """For each player, the others' strategies against which a best reply earns least.

    Example:
        >>> result = minmax(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]]))
        >>> result.values[0], result.pure_values[0]
        (Fraction(6, 5), Fraction(2, 1))
    """
    count = len(game.players)
    limit = MAX_MAXIMIN_CELLS if count <= 2 else MAX_PUNISHMENT_CELLS
    check_size("minmax values", prod(game.shape), limit)
    current_budget().report("Finding minmax values")
    found: list[tuple[Profile, Number | None, Number | None]] = []
    equilibria, lows, correlated, cells = [], [], [], []
    for player, own in enumerate(game.comparable):
        current_budget().check()
        found.append(found[0] if player and game.is_symmetric else _punishment(game, player))
        others, low, least = found[-1]
        equilibria.append(assessed(game, _with_best_reply(game, player, others)))
        value = equilibria[-1].payoffs[player]
        lows.append(value if low is None else low)
        correlated.append(value if least is None else least)
        ceilings = own.max(axis=player, keepdims=True)
        cell = list(map(int, np.unravel_index(ceilings.argmin(), ceilings.shape)))
        cell[player] = int(own[*cell[:player], :, *cell[player + 1 :]].argmax())
        cells.append(tuple(cell))
    return Minmax(
        game=game,
        equilibria=tuple(equilibria),
        lower_bounds=tuple(lows),
        correlated_values=tuple(correlated),
        pure_cells=tuple(cells),
    )


def _punishment(game: NormalForm, player: int) -> tuple[Profile, Number | None, Number | None]:
    """The others' strategies, a lower bound, and the correlated value. None is the value itself."""
    if len(game.players) == 1:
        return (), None, None
    if len(game.players) == 2:
        safest, harshest = safest_play(game, player, DEFAULT_RELATIVE_TOLERANCE)
        return (harshest,), guarantee(game, player, safest), None

    def is_close(bounds: Bounds) -> bool:
        if bounds.strategies not in allowed:
            play = _with_best_reply(game, player, bounds.strategies)
            allowed[bounds.strategies] = allowed_gains(game, None, play=play)[player]
        return (bounds.high - bounds.low) / game.denominator <= allowed[bounds.strategies]

    allowed: dict[Profile, float] = {}
    bounds = least_maximum(np.moveaxis(game.numerators[player], player, 0), is_close)
    others, correlated = bounds.strategies, bounds.correlated / game.denominator
    if bounds.low == bounds.high:
        return others, None, correlated
    if max(Fraction(p).denominator for own in others for p in own) > _LONGEST_DENOMINATOR:
        others = tuple(tuple(map(float, own)) for own in others)
    return others, float(bounds.low / game.denominator), correlated


def _with_best_reply(game: NormalForm, player: int, others: Profile) -> Profile:
    def against(action: int) -> Profile:
        return *others[:player], pure_strategy(action, game.shape[player]), *others[player:]

    values = action_values(game, against(0), player)
    return against(values.index(max(values)))
