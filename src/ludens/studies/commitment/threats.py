"""What mediators and programs both rest on: the harshest threats, and the cells worth a pact."""

import math
from fractions import Fraction
from typing import Any

from ludens.equilibria.concepts import pareto_efficient
from ludens.equilibria.linear.matrix_games import own_rows, saddle_point
from ludens.games import NormalForm
from ludens.library import load_table
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_CELLS

Mixture = tuple[Fraction, ...]


def two_player_table(source: Any, kind: str | None) -> NormalForm:
    """The game, if it has two players and is within the limit."""
    game = load_table(source, kind=kind)
    if len(game.players) != 2:
        raise InputError(f"This needs a game of two players, not {len(game.players)}.")
    MAX_CELLS.require(math.prod(game.shape))
    return game


def threats(game: NormalForm) -> tuple[tuple[Mixture, ...], tuple[Fraction, ...]]:
    """The mixture with which each player holds the other down, and each one's minimax payoff."""
    against = [saddle_point(own_rows(game.canonical[player], player)).columns for player in (0, 1)]
    minimax = tuple((own_rows(game.payoffs[p], p) @ against[p]).max() for p in (0, 1))
    return (against[1], against[0]), minimax


def efficient_cells(game: NormalForm) -> list[tuple[int, int]]:
    """The cells that no other cell is Pareto better than, in the table's order."""
    return [(row, column) for row, column in pareto_efficient(game).cells.tolist()]
