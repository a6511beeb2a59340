"""Games of one shape as arrays, seen from the role whose choice is to be predicted.

Arrays of beliefs and predictions are ``[game, action, setting]``, so that one call serves every
game and every setting of a model's parameters.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.data import Position
from ludens.runtime.errors import InputError

# Values this close, in payoffs of range 1, are tied. Sums depend that little on their order.
TIE = 1e-10
CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Batch:
    """``mine[game, my action, their action]`` and ``theirs[game, their action, my action]``.

    Attributes:
        scaled: Both on [0, 1], if known exactly. Far from zero, floats blur payoffs' differences.
    """

    mine: Floats
    theirs: Floats
    scaled: tuple[Floats, Floats] | None = None

    @property
    def actions(self) -> int:
        return self.mine.shape[1]

    @cached_property
    def own(self) -> Floats:
        """My payoffs in each game mapped onto [0, 1]."""
        return self.scaled[0] if self.scaled else unit_range(self.mine)

    @cached_property
    def other(self) -> Floats:
        """Their payoffs in each game mapped onto [0, 1]."""
        return self.scaled[1] if self.scaled else unit_range(self.theirs)

    @cached_property
    def swapped(self) -> "Batch":
        """The same games from the other role."""
        return Batch(self.theirs, self.mine, (self.other, self.own))

    @cached_property
    def uniform(self) -> Floats:
        return np.full((len(self.mine), self.actions, 1), 1 / self.actions)

    @cached_property
    def equilibria(self) -> NDArray[np.bool_]:
        """Which cells are pure Nash equilibria."""
        return greatest(self.own) & greatest(self.other).swapaxes(1, 2)

    @cached_property
    def dominant_equilibria(self) -> NDArray[np.bool_]:
        """Which pure equilibria pay both players at least as much as every other does."""
        own, other = (
            np.where(self.equilibria, payoffs, -1.0)
            for payoffs in (self.own, self.other.swapaxes(1, 2))
        )
        return self.equilibria & greatest(own, (1, 2)) & greatest(other, (1, 2))

    def level_values(self, level: int) -> Floats:
        """My expected payoffs against the level below, where level 0 plays uniformly."""
        if level == 1:
            return self.own.mean(axis=2, keepdims=True)
        return self.own @ best(self.swapped.level_values(level - 1))

    def risk_averse_values(self, alphas: Floats) -> Floats:
        """My mean utility against uniform play, where a payoff x is worth sign(x)·|x|^α."""
        sizes, signs = np.abs(self.mine), np.sign(self.mine)
        sizes = sizes / np.maximum(sizes.max(axis=(1, 2), keepdims=True), 1e-300)
        distinct, positions = np.unique(alphas, return_inverse=True)
        means = [unit_range(signs * sizes**alpha).mean(axis=2) for alpha in distinct]
        return np.stack(means, axis=2)[:, :, positions]


def unit_range(payoffs: Floats) -> Floats:
    shifted = payoffs - payoffs.min(axis=(1, 2), keepdims=True)
    spans = shifted.max(axis=(1, 2), keepdims=True)
    return shifted / np.where(spans > 0, spans, 1.0)


def greatest(values: Floats, axis: int | tuple[int, ...] = 1) -> NDArray[np.bool_]:
    """Which values are tied for the greatest."""
    return values >= values.max(axis=axis, keepdims=True) - TIE


def best(values: Floats) -> Floats:
    """Equal chances of the actions of greatest value."""
    tied = greatest(values)
    return tied / tied.sum(axis=1, keepdims=True)


def margins(values: Floats) -> Floats:
    """How far each action, on the second axis, is ahead of the best of the others."""
    if values.shape[1] == 1:
        return np.zeros_like(values)
    top = values.max(axis=1, keepdims=True)
    leads = values == top
    alone = leads & (leads.sum(axis=1, keepdims=True) == 1)
    second = np.where(alone, -np.inf, values).max(axis=1, keepdims=True)
    return values - np.where(alone, second, top)


def logit(values: Floats) -> Floats:
    """Chances in proportion to the exponentials of the values."""
    weights = np.exp(values - values.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def batches(positions: Sequence[Position]) -> Iterator[tuple[list[int], Batch]]:
    """Batches of bounded size, each with the places of its games among the positions."""
    shapes: dict[tuple[int, ...], list[int]] = {}
    sides = [_sides(*position) for position in positions]
    for place, (mine, *_) in enumerate(sides):
        shapes.setdefault(mine.shape, []).append(place)
    for (rows, columns), places in shapes.items():
        size = max(1, CELLS_AT_ONCE // (rows * columns))
        for start in range(0, len(places), size):
            part = places[start : start + size]
            mine, theirs, own, other = (np.array([sides[at][i] for at in part]) for i in range(4))
            yield part, Batch(mine, theirs, (own, other))


def by_position(positions: Sequence[Position], work: Callable[[Batch], Floats]) -> list[Floats]:
    """What `work` gives for each game of a batch, in the order of the positions."""
    found: dict[int, Floats] = {}
    for places, batch in batches(positions):
        found.update(zip(places, work(batch), strict=True))
    return [found[place] for place in range(len(positions))]


def _sides(game: Any, role: Any) -> list[Floats]:
    """My payoffs and theirs, as given and then on [0, 1]."""
    if not isinstance(game, NormalForm) or len(game.players) != 2 or role not in (0, 1):
        raise InputError("Models of first play take a two-player table and a role, 0 or 1.")
    pairs = [(first, second.T) for first, second in (game.floats, game.normalized)]
    return [table for pair in pairs for table in (pair[::-1] if role else pair)]
