"""Nashpy, QuantEcon, pygambit and OpenSpiel games as tables and trees."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.sizes import check_table_size
from ludens.games.trees import Tree
from ludens.games.validation import numbered_labels
from ludens.interop.openspiel import unfolded


def from_peer(game: object) -> NormalForm | Tree | str | None:
    """Another library's game, or None if the object is not one. Subclasses count.

    A pygambit tree comes as the text of an .efg file, which holds all of it exactly.
    """
    for ancestor in type(game).__mro__:
        if convert := _CONVERTERS.get((ancestor.__module__.partition(".")[0], ancestor.__name__)):
            return convert(game)
    return None


def _nashpy(game: Any) -> NormalForm:
    return NormalForm(list(game.payoff_matrices))


def _quantecon(game: Any) -> NormalForm:
    # Player i's axes start at their own action and wrap around: i, i + 1, ..., i - 1.
    axes = np.arange(game.N)
    return NormalForm(
        [own.payoff_array.transpose(np.roll(axes, i)) for i, own in enumerate(game.players)]
    )


def _gambit(game: Any) -> NormalForm | str:
    if game.is_tree:
        return str(game.to_efg())
    players = list(game.players)
    check_table_size([len(player.strategies) for player in players])
    return NormalForm(
        game.to_arrays(),
        [numbered_labels(strategy.label for strategy in player.strategies) for player in players],
        numbered_labels((player.label for player in players), "Player "),
        game.title,
    )


def _open_spiel(game: Any) -> NormalForm | Tree:
    start = game.new_initial_state()
    return (_one_shot(game, start) if start.is_simultaneous_node() else None) or unfolded(game)


def _one_shot(game: Any, start: Any) -> NormalForm | None:
    players = range(game.num_players())
    moves = [start.legal_actions(player) for player in players]
    shape = [len(own) for own in moves]
    if not all(shape):
        return None
    check_table_size(shape)
    if hasattr(game, "row_utilities"):
        payoffs = [game.row_utilities(), game.col_utilities()]
    else:
        returns = []
        for cell in product(*moves):
            state = start.clone()
            state.apply_actions(list(cell))
            if not state.is_terminal():
                return None
            returns.append(state.returns())
        payoffs = list(np.array(returns).T.reshape(len(shape), *shape))
    actions = [
        numbered_labels(start.action_to_string(p, move) for move in moves[p]) for p in players
    ]
    return NormalForm(payoffs, actions, title=game.get_type().long_name)


_CONVERTERS: dict[tuple[str, str], Callable[[Any], NormalForm | Tree | str]] = {
    ("nashpy", "Game"): _nashpy,
    ("quantecon", "NormalFormGame"): _quantecon,
    ("pygambit", "Game"): _gambit,
    ("pyspiel", "Game"): _open_spiel,
}
