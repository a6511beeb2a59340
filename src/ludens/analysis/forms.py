"""The forms in which learners, populations and people can afford to play a game."""

from dataclasses import dataclass
from enum import StrEnum
from math import prod
from typing import Any

from ludens.games import NormalForm
from ludens.games.environments import Environment
from ludens.games.groups import GroupGame
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.typed import TypedGame
from ludens.kinds import as_form, forms, on_request
from ludens.runtime.errors import InputError
from ludens.runtime.limits import analysis as limits
from ludens.runtime.limits.games import MAX_PLAYERS


class Form(StrEnum):
    """What a player chooses. All but `MOVES` are the rows of a table."""

    ACTIONS = "actions"
    PLANS = "whole plans"
    BY_TYPE = "an action for each type"
    STATIONARY = "pure stationary strategies"
    MOVES = "moves"


@dataclass(frozen=True)
class Playable:
    """A game's small table, if it has one, and the game itself if it may be played move by move."""

    form: Form
    table: NormalForm | None = None
    by_moves: Any = None


def playable(game: Any) -> Playable:
    """Sizes are counted before anything is built. Raises `InputError` if nobody can play it."""
    if isinstance(game, NormalForm):
        return Playable(Form.ACTIONS, game)
    if isinstance(game, Tree):
        return _of_tree(game, Form.PLANS)
    if isinstance(game, GroupGame) and not _has_small_table(game):
        return Playable(Form.MOVES, by_moves=game if game.is_listable else None)
    if not isinstance(game, TypedGame):
        return _of_any(game)
    if game.prior is None:
        raise InputError("This needs a prior to draw the states from, and the game has none.")
    if len(game.states) * prod(game.shape) > limits.MAX_SIZE_BY_MOVES:
        return Playable(Form.BY_TYPE)
    return _of_tree(game.tree(), Form.BY_TYPE)


def table_of_plans(tree: Tree) -> NormalForm | None:
    """The reduced normal form, if it is small."""
    if len(tree) > limits.MAX_NODES_TABULATED or has_many_plans(tree):
        return None
    return reduced_normal_form(tree).game


def has_many_plans(tree: Tree) -> bool:
    return prod(reduced_shape(tree)) > limits.MAX_CELLS_TABULATED


def _has_small_table(game: GroupGame) -> bool:
    is_few = len(game.players) <= MAX_PLAYERS
    return is_few and prod(map(len, game.actions)) <= limits.MAX_ANALYZED_CELLS


def _of_tree(tree: Tree, form: Form) -> Playable:
    is_small = (
        len(tree) <= limits.MAX_SIZE_BY_MOVES and tree.policy_size <= limits.MAX_MOVES_FOLLOWED
    )
    return Playable(form, table_of_plans(tree), tree if is_small else None)


def _of_any(game: Any) -> Playable:
    environment = as_form(game, Environment)
    choices = [environment.observations(player) for player in range(len(game.players))]
    if sum(map(len, choices)) > limits.MAX_MOVES_FOLLOWED:
        return Playable(Form.MOVES)
    sizes = [[len(seen.actions) for seen in own] for own in choices]
    form, most_cells = Form.PLANS, limits.MAX_CELLS_TABULATED
    if environment.endless:
        form = Form.STATIONARY
    elif all(len(own) == 1 for own in sizes):
        form, most_cells = Form.ACTIONS, limits.MAX_ANALYZED_CELLS
    elif any(other is TypedGame for other, _ in forms(game)):
        form = Form.BY_TYPE
    table = as_form(on_request(game), NormalForm) if prod(map(prod, sizes)) <= most_cells else None
    moves = list(map(sum, sizes))
    is_small = prod(moves) <= limits.MAX_SIZE_BY_MOVES and sum(moves) <= limits.MAX_MOVES_FOLLOWED
    return Playable(form, table, game if is_small else None)
