"""Actions that nobody would take, and that would otherwise set the scale of a game's payoffs.

Models of people measure payoffs against their range, so one move that costs a million would make
all the others look alike. Strict dominance alone is no reason to leave an action out, since people
do cooperate in a prisoner's dilemma. It must also cost far more than is at stake without it.

So an action is forbidden if iterated elimination of strictly dominated actions removes it, and it
can pay its owner less than their worst other payoff by over `MAX_RANGES_LOST` times the range of
those other payoffs. In a tree, a game with types or a table of more players, a move is forbidden if
even its best payoff falls that far short of a sure one. Each decision keeps at least two actions.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

Kept = list[NDArray[np.bool_]]
# No dominated action in the games that the default model was fitted on loses this many ranges.
MAX_RANGES_LOST = 8
_FEW_ACTIONS = 6


def open_actions(game: NormalForm, taken: Sequence[Iterable[int]] = ((), ())) -> list[list[int]]:
    """The positions of each of two players' actions, without the forbidden ones.

    Args:
        taken: Actions that somebody did take, which are always kept.
    """
    if _is_even(game.floats):
        return [list(range(size)) for size in game.shape]
    tables = [game.floats[0], game.floats[1].T]
    # Best replies that lead round in a circle are never eliminated, and are cheap to find.
    rows = [0]
    while rows[-1] not in rows[:-1]:
        rows.append(int(tables[0][:, tables[1][:, rows[-1]].argmax()].argmax()))
    kept = _ordinary(tables, [[rows[-1]], [int(tables[1][:, rows[-1]].argmax())]])
    if not all(own.all() for own in kept):
        from ludens.equilibria.elimination import surviving_actions

        surviving = surviving_actions(game)
        current_budget().check()
        kept = _ordinary(
            tables, [[*own, *more] for own, more in zip(surviving, taken, strict=True)]
        )
    return [np.flatnonzero(own).tolist() for own in kept]


def _is_even(payoffs: Floats) -> bool:
    """Whether, in a small table, any two actions of each player set a scale that admits all."""
    if not 2 <= min(payoffs.shape) <= max(payoffs.shape) <= _FEW_ACTIONS:
        return False
    blocks = payoffs.reshape(2, -1)[:, _blocks(*payoffs.shape[1:])]
    highs, lows = np.maximum.reduce(blocks, 1), np.minimum.reduce(blocks, 1)
    spans = (highs - lows).min(axis=1) * (MAX_RANGES_LOST - 1)
    return bool((spans > highs.max(axis=1) - lows.min(axis=1)).all())


@cache
def _blocks(height: int, width: int) -> NDArray[np.intp]:
    """``[corner, block]``: the cells of every 2x2 part of a table."""
    pairs = product(combinations(range(height), 2), combinations(range(width), 2))
    return np.array([[row * width + column for row, column in product(*own)] for own in pairs]).T


def _ordinary(tables: Sequence[Floats], seeds: Sequence[Any]) -> Kept:
    """An action may be ruinous only against one that joins later, so each side is grown again."""
    rows, columns = map(np.flatnonzero, _grown(tables, seeds))
    return [_grown(tables, [seeds[0], columns])[0], _grown(tables, [rows, seeds[1]])[1]]


def _grown(tables: Sequence[Floats], seeds: Sequence[Any]) -> Kept:
    """The seeds, and each action that loses no more than a few ranges of those kept before it."""
    kept = [np.isin(np.arange(len(t)), own) for t, own in zip(tables, seeds, strict=True)]
    while True:
        before, nearest = sum(map(np.count_nonzero, kept)), []
        for table, own, other in zip(tables, kept, kept[::-1], strict=True):
            lows, highs = table[:, other].min(axis=1), table[:, other].max(axis=1)
            floor = float(lows[own].min())
            span = float(highs[own].max()) - floor
            if not own.all() and (own.sum() == 1 or not span):
                nearest.append((own.sum() == 1, own, lows >= lows[~own].max()))
            own |= lows >= floor - MAX_RANGES_LOST * span
        if sum(map(np.count_nonzero, kept)) == before:
            if not nearest:
                return kept
            # Payoffs that leave nothing to choose give no scale, so the next best action joins.
            # A lone action goes first, as its rival may give the other player a scale too.
            for alone, own, joining in nearest:
                own |= joining & (alone or not any(entry[0] for entry in nearest))
