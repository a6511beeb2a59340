"""The table of a game's full plans, as textbooks first write it."""

from typing import Any

from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import unreduced_normal_form
from ludens.kinds import as_form
from ludens.library.loading import load


def unreduced_table(game: Any) -> NormalForm:
    """The table in which a strategy names a move at each of its player's information sets.

    Only a player who moves twice can rule out a set of their own, so a game that is not a tree
    gives its usual table.

    Example:
        >>> unreduced_table("centipede:moves=4").shape
        (4, 4)
    """
    form = as_form(load(game), NormalForm, Tree)
    return unreduced_normal_form(form) if isinstance(form, Tree) else form
