"""What the parts of an analysis share: the table that they play, and why one may be missing."""

from dataclasses import dataclass
from math import prod
from typing import Any

from ludens.equilibria.forbidden import Allowed, allowed_actions, originals
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.typed import TypedGame
from ludens.results import Result
from ludens.runtime.errors import InputError
from ludens.runtime.limits.analysis import MAX_CELLS_TABULATED, MAX_NODES_TABULATED

TOO_LARGE = "The game is too large for analyze to include this."


@dataclass(frozen=True, kw_only=True)
class Part(Result):
    """One of the four answers in an analysis."""

    def summary(self) -> str:
        """The answer in a few sentences."""
        return self._view.summary()


def ended(reason: str) -> str:
    """Why a part is missing when the work was stopped."""
    return f"Stopped early ({reason}), before this was done."


def essential(game: NormalForm) -> Allowed:
    """The actions without the forbidden ones and without copies, which add nothing to a game."""
    allowed = allowed_actions(game)
    pairs = zip(allowed.actions, originals(allowed.game), strict=True)
    return Allowed(game, [[own[place] for place in sorted(set(firsts))] for own, firsts in pairs])


def is_trivial(game: NormalForm) -> bool:
    """Whether each player has the same payoff in every cell."""
    return all(low == high for low, high in game.bounds)


def small_table(game: Any) -> NormalForm | None:
    """The game if it is a table, and otherwise the table of its whole plans if that is small.

    Raises:
        InputError: If the game cannot be played at all.
    """
    if isinstance(game, TypedGame):
        if game.prior is None:
            raise InputError("Without a prior there is no way to draw the states.")
        if len(game.states) * prod(game.shape) > MAX_NODES_TABULATED:
            return None
        game = game.tree()
    if isinstance(game, Tree):
        if len(game) > MAX_NODES_TABULATED or prod(reduced_shape(game)) > MAX_CELLS_TABULATED:
            return None
        return reduced_normal_form(game).game
    return game if isinstance(game, NormalForm) else None
