"""The form in which a game is learned or evolves: as a table of whole plans, or move by move."""

from math import prod
from typing import Any

from ludens.equilibria.moves import TreeMoves, ValuedMoves
from ludens.games import NormalForm
from ludens.games.environments import StochasticPlay, TablePlay, TreePlay
from ludens.games.stochastic import StochasticGame
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import simultaneous_tree
from ludens.kinds import as_form, forms
from ludens.runtime.limits.learning import MAX_CELLS

PLANS, MOVES = BY = "plans", "moves"
_OWN_FORMS = NormalForm, Tree, StochasticGame


def nearest_form(game: Any) -> type:
    """Whether the game is most like a table, a tree or a stochastic game, whatever its size."""
    found = (own for form, _ in forms(game) for own in _OWN_FORMS if issubclass(form, own))
    return next(found, NormalForm)


def valued_moves(game: Any) -> ValuedMoves:
    """Raises `InputError` if the nearest form is too large, or a player forgets."""
    form: Any = as_form(game, nearest_form(game))
    if isinstance(form, StochasticGame):
        from ludens.equilibria.stochastic.moves import StateMoves

        return StateMoves(StochasticPlay(form))
    if isinstance(form, Tree):
        return TreeMoves(TreePlay(form), form)
    MAX_CELLS.require(prod(form.shape))
    return TreeMoves(TablePlay(form), simultaneous_tree(form))
