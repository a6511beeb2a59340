"""Parts of a table that hold all that a search needs: its undominated or its symmetric part.

A strictly dominated action is never a best reply in an equilibrium, so removing it loses none and
adds none. Removed before anything is rounded, it cannot affect an answer whatever it pays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.records import is_same
from ludens.games import NormalForm
from ludens.games.profiles import Profile
from ludens.runtime.budget import current_budget, half_the_time

# A larger table gets only a few rounds, since there may be as many as it has actions.
_CELLS_FOR_ALL_ROUNDS = 500 * 500
_FEW_ROUNDS = 3
_MAX_RIVALS = 500
_FEW_COMPARISONS = 1_000
_MAX_COMPARISONS_AT_ONCE = 10**6
# Each action that is best against no pure choice of the others may need a linear program.
_MAX_PROGRAM_CELLS = 2 * 10**6


@dataclass(frozen=True, eq=False)
class Reduction:
    """The actions of `whole` at the positions in `kept`, in that order."""

    whole: NormalForm
    kept: Sequence[Sequence[int]]

    @cached_property
    def game(self) -> NormalForm:
        return self.whole.restricted(self.kept)

    @property
    def has_outliers(self) -> bool:
        """Whether half of some player's payoffs lie within a thousandth of their range."""
        # As `np.quantile`, whose checks would cost a tenth of a small solve.
        tables = np.sort(self.game.normalized.reshape(len(self.kept), -1))
        places = np.linspace(0, 1, tables.shape[1])
        quartiles = (np.interp([0.25, 0.75], places, own) for own in tables)
        return any(high - low < 1e-3 for low, high in quartiles)

    def within(self, kept: Sequence[Sequence[int]]) -> "Reduction":
        """The part with only these actions of `game`."""
        pairs = zip(self.kept, kept, strict=True)
        return Reduction(self.whole, [[own[action] for action in keep] for own, keep in pairs])

    def lifted(self, profile: Profile) -> Profile:
        """A profile of `game` as one of the whole."""
        if self.game is self.whole:
            return profile
        return tuple(map(with_zeros, profile, self.kept, self.whole.shape))

    @cached_property
    def core(self) -> "Reduction":
        """What is left once mixtures may dominate too, if that is quick to find."""
        tables = (own_rows(own, player) for player, own in enumerate(self.game.comparable))
        suspects = sum(len(_never_best(table)) for table in tables)
        if not 0 < suspects * prod(self.game.shape) <= _MAX_PROGRAM_CELLS:
            return self
        from ludens.equilibria.elimination import surviving_actions

        with half_the_time():
            return self.within(surviving_actions(self.game))

    def symmetric(self) -> "Reduction | None":
        """This part with the players' actions in matching order, if it is symmetric."""
        orders = matching_actions(self.game)
        return self.within(orders) if orders else None

    def plays_alike(self, profile: Profile) -> bool:
        """Whether all play alike in a profile of the whole, if this is a `symmetric` part."""
        return all(
            is_same([map(profile[0].__getitem__, self.kept[0])], [map(own.__getitem__, order)])
            for own, order in zip(profile[1:], self.kept[1:], strict=True)
        )


def with_zeros(weights: Sequence[Any], kept: Sequence[int], size: int) -> tuple[Any, ...]:
    """Weights on the `kept` actions as weights, of the same type, on all `size` of them."""
    full = [0 * weights[0]] * size
    for action, weight in zip(kept, weights, strict=True):
        full[action] = weight
    return tuple(full)


def undominated(game: NormalForm) -> Reduction:
    """The actions left by iterated strict dominance of one action by another."""
    kept = [np.arange(size) for size in game.shape]
    tables, settled = game.comparable, 0
    for turn, player in zip(count(), cycle(range(len(kept)))):
        costly = tables[0].size > _CELLS_FOR_ALL_ROUNDS and turn >= _FEW_ROUNDS * len(kept)
        if settled == len(kept) or costly or current_budget().stopped:
            break
        beaten = beaten_rows(own_rows(tables[player], player))
        settled = 1 if len(beaten) else settled + 1
        if len(beaten):
            left = np.ones(len(kept[player]), dtype=bool)
            left[beaten] = False
            kept[player], tables = kept[player][left], tables.compress(left, axis=1 + player)
    return Reduction(game, [own.tolist() for own in kept])


def _never_best(table: NDArray[Any]) -> NDArray[np.intp]:
    return np.flatnonzero(~(table == table.max(axis=0)).any(axis=1))


def beaten_rows(table: NDArray[Any]) -> NDArray[np.intp]:
    """Rows that lie strictly below another row."""
    if len(table) * table.size <= _FEW_COMPARISONS:
        under: Any = (table[:, None] < table).all(axis=2)
        return under.any(axis=1).nonzero()[0]
    rows = _never_best(table)
    if not len(rows):
        return rows
    # In a very tall table, the rows that lead somewhere beat most of those that can be beaten.
    rivals = np.arange(len(table))
    if len(table) > _MAX_RIVALS:
        rivals = np.unique(table.argmax(axis=0))[:_MAX_RIVALS]
    low, high = (table[rows, :1] < table[rivals, 0]).nonzero()
    rows, rivals, done = rows[low], rivals[high], 1
    while len(rows) and done < table.shape[1]:
        columns = table[:, done : done + min(done + 8, 1 + _MAX_COMPARISONS_AT_ONCE // len(rows))]
        below = (columns[rows] < columns[rivals]).all(axis=1)
        rows, rivals, done = rows[below], rivals[below], done + columns.shape[1]
    return np.unique(rows)


def matching_actions(game: NormalForm) -> list[list[int]] | None:
    """Each player's actions in the first player's order, if the game is symmetric in some units.

    Actions are matched by label when all players have the same labels, and else by position.
    """
    if len(game.shape) < 2 or len(set(game.shape)) > 1:
        return None
    first = game.actions[0]
    orders = [list(range(len(first)))] * len(game.shape)
    if len(set(game.actions)) > 1 and all(set(own) == set(first) for own in game.actions):
        places = ({label: place for place, label in enumerate(own)} for own in game.actions)
        orders = [[own[label] for label in first] for own in places]
    # The order within one line tells most games apart, at no cost even in a large table.
    tables: Any = game.comparable
    rest = [own[0] for own in orders[2:]]
    across, down = tables[0, 0, :, *rest].tolist(), tables[1, :, orders[1][0], *rest].tolist()
    if sorted(orders[0], key=lambda a: across[orders[1][a]]) != sorted(
        orders[0], key=down.__getitem__
    ):
        return None
    if orders[1] == orders[0] and len(orders) == 2 and (tables[0] == tables[1].T).all():
        return orders
    if np.abs(np.sort(game.normalized[0], None) - np.sort(game.normalized[1], None)).max() > 1e-9:
        return None
    aligned = game.restricted(orders)
    return orders if aligned.is_symmetric or NormalForm(aligned.canonical).is_symmetric else None
