"""What the concepts share: checked outcomes, their wording, and refusal by size."""

from collections.abc import Sequence
from fractions import Fraction

from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import Profile, pure_strategy
from ludens.results.values import abridged, number_text
from ludens.runtime.errors import InputError
from ludens.runtime.limits.tables import MAX_WRITTEN_CELLS, MAX_WRITTEN_PROBABILITIES

# An action position for each player.
Position = tuple[int, ...]

MAX_ROWS_SHOWN = 20


def pure_profile(game: NormalForm, cell: Sequence[int]) -> Profile:
    """The strategies that reach the cell for certain."""
    return tuple(map(pure_strategy, cell, game.shape))


def written_cells(game: NormalForm) -> int:
    """How many cells one answer may write out as strategies."""
    return min(MAX_WRITTEN_CELLS, MAX_WRITTEN_PROBABILITIES // sum(game.shape))


def cell_payoffs(game: NormalForm, cell: Sequence[int]) -> tuple[Fraction, ...]:
    """What each player earns in the cell."""
    numerators, denominator = game.exact_part((slice(None), *cell))
    return tuple(Fraction(numerator, denominator) for numerator in numerators.tolist())


def cell_text(game: NormalForm, cell: Sequence[int]) -> str:
    """A cell for reading: ``(Stag, Hare)``."""
    return f"({', '.join(own[action] for own, action in zip(game.actions, cell, strict=True))})"


def payoff_text(*payoffs: Number) -> str:
    """One payoff, or one for each player, for reading."""
    return ", ".join(number_text(payoff, decimal=True) for payoff in payoffs)


def few(items: Sequence[str]) -> str:
    """A list in a sentence, cut short if it is long."""
    return abridged(items, 5)


def shortened(count: int) -> str:
    """The note under a table that shows only the first of `count` rows."""
    return f"The first {MAX_ROWS_SHOWN} of {count:,} are shown." if count > MAX_ROWS_SHOWN else ""


def check_size(concept: str, size: int, limit: int, unit: str = "cells") -> None:
    """Refuse a game for which `size` is over the concept's limit."""
    if size > limit:
        raise InputError(
            f"This game is too large for {concept}: it has {size:,} {unit}, "
            f"and the limit is {limit:,}."
        )
