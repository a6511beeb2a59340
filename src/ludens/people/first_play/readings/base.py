"""A game's decisions, and where each goes in the strategies that `solve` gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ludens.games import labels as labelling
from ludens.games.numbers import Floats
from ludens.people.first_play.default.salience import LEAST_AMOUNTS, salience
from ludens.people.first_play.default.situations import Situation

# Beyond this, floats no longer tell round numbers from others.
_LARGEST_AMOUNT = 1e15


@dataclass(frozen=True)
class Decision:
    """A choice that a player, or each of some like players, may have to make.

    Attributes:
        who: The name of the player or the group.
        player: The position of the first who makes it.
        place: What the mover knows, such as its type. Empty if it has no other decision.
        values: For a number that is chosen from a range, the numbers that are considered.
        form: How a strategy gives its chances: in a list, as atoms, or by the actions' names.
    """

    who: str
    player: int
    actions: Sequence[str]
    place: str = ""
    values: Sequence[float] | None = None
    form: Literal["list", "atoms", "names"] = "list"

    @property
    def amounts(self) -> Sequence[float] | None:
        return amounts_in(tuple(self.actions)) if self.values is None else self.values

    def mixture(self, chances: Floats) -> Any:
        if self.form == "list":
            return chances
        pairs = zip(self.values or self.actions, chances.tolist(), strict=True)
        return dict(pairs) if self.form == "names" else {"atoms": [list(own) for own in pairs]}


@lru_cache(256)
def amounts_in(labels: tuple[str, ...]) -> tuple[float, ...] | None:
    """The numbers in labels such as ``Offer 5``. Those that only count the actions are none."""
    if len(labels) < LEAST_AMOUNTS or labelling.only_count(labels):
        return None
    amounts = labelling.amounts_in(labels)
    return tuple(amounts) if amounts and max(map(abs, amounts)) < _LARGEST_AMOUNT else None


@dataclass(frozen=True)
class ByValue:
    """A bidder's decisions at values from a continuum, which cover equal parts of it."""

    decisions: range


@dataclass(frozen=True)
class Reading:
    """A game for the model.

    Attributes:
        layout: The players' strategies, with the position of a decision in place of each mixture.
        zero: With `unit`, what turns the situation's payoffs back into the game's.
        oddities: Keys for the ways in which the game is unlike all that people were seen to play.
    """

    situation: Situation
    decisions: Sequence[Decision]
    layout: Sequence[Any]
    zero: float = 0.0
    unit: float = 1.0
    oddities: tuple[str, ...] = ()

    @property
    def salience(self) -> dict[str, Floats]:
        return salience([own.amounts for own in self.decisions], self.situation.decisions.sizes)


def arranged(layout: Any, entries: Sequence[Any]) -> Any:
    """The layout with each decision's entry in its place."""
    if isinstance(layout, int):
        return entries[layout]
    if isinstance(layout, Mapping):
        return {key: arranged(own, entries) for key, own in layout.items()}
    parts = layout.decisions if isinstance(layout, ByValue) else layout
    return tuple(arranged(own, entries) for own in parts)


def strategies(
    layout: Sequence[Any], decisions: Sequence[Decision], chances: Sequence[Floats]
) -> Any:
    """As `solve` gives them. So a bidder with a continuum of values has a function: the median."""
    mixtures = list(map(Decision.mixture, decisions, chances))

    def medians(own: range) -> dict[str, list[float]]:
        middles = [
            np.array(decisions[k].values)[chances[k].cumsum().searchsorted(0.5)] for k in own
        ]
        edges = np.linspace(0, 1, len(own) + 1).repeat(2)[1:-1]
        return {"quantiles": edges.tolist(), "bids": np.sort(middles).repeat(2).tolist()}

    return tuple(
        medians(own.decisions) if isinstance(own, ByValue) else arranged(own, mixtures)
        for own in layout
    )
