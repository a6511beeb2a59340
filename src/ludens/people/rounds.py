"""A game as one of many rounds: a table, or one group of like players that is held by counts."""

from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.counts import Counts
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, quotients
from ludens.library.loading import load, load_table


def load_round(source: Any, kind: str | None = None) -> NormalForm | GroupGame:
    game = load(source, kind=kind)
    return game if isinstance(game, GroupGame) and len(game.groups) == 1 else load_table(game)


def are_alike(game: NormalForm | GroupGame) -> bool:
    """Whether all the players have the same actions and payoffs."""
    return isinstance(game, GroupGame) or game.is_symmetric


def against_counts(game: NormalForm | GroupGame, counts: Counts) -> Floats:
    """``[row, action]``: a like player's payoffs from 0 to 1, if so many others take each."""
    if isinstance(game, NormalForm):
        moves = np.tile(np.arange(counts.shape[1]), len(counts)).repeat(counts.ravel())
        return game.normalized[0][:, *moves.reshape(len(counts), -1).T].T
    low, high = game.bounds[0]
    paid = quotients(*game.earnings(0, [counts.astype(np.int64)]))
    return (paid - float(low)) / float(high - low or 1)
