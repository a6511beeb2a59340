"""Choosing among equilibria: payoff dominance and risk dominance (Harsanyi and Selten 1988)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.equilibria.records import Equilibrium, allowed_gains
from ludens.equilibria.reduction import Reduction
from ludens.equilibria.refinements.regularity import CLEAR
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.games.profiles import strict_equilibria


def payoff_dominant(game: NormalForm, equilibria: Sequence[Equilibrium]) -> dict[int, bool | None]:
    """By position, the one of several equilibria that pays every player more than each other does.

    Its entry is None if rounded payoffs are too close to tell. Beating the extreme equilibria is
    enough, because the payoffs of the rest are averages of theirs.
    """
    if len(equilibria) < 2:
        return {}
    place = max(range(len(equilibria)), key=lambda place: equilibria[place].payoffs[0])
    best = equilibria[place]
    verdict: bool | None = True
    for rival in (*equilibria[:place], *equilibria[place + 1 :]):
        blurs = [allowed_gains(game, None, play=e.strategies) for e in (best, rival) if not e.exact]
        for player, (low, high) in enumerate(game.bounds):
            ours, theirs = best.payoffs[player], rival.payoffs[player]
            slack = max((blur[player] + 1e-15 * abs(float(ours)) for blur in blurs), default=0)
            if low == high or ours - theirs <= -slack:
                return {}
            if ours - theirs <= slack:
                verdict = None
    return {place: verdict}


def is_risk_dominant(part: Reduction, cell: tuple[int, ...]) -> bool:
    """Whether a strict equilibrium of a two-player game is less risky than every other strict one.

    In a 2x2 game it must have the greater product of the players' losses from deviating. In a
    larger one each action must be the only best reply to every belief that gives the other's
    action half the weight or more (Morris, Rob and Shin 1995), which implies the 2x2 test against
    each rival. Only the undominated `part` of the game counts.
    """
    game, (row, column) = part.game, (own.index(a) for own, a in zip(part.kept, cell, strict=True))
    if game.shape == (2, 2):
        first, second = game.canonical.astype(object)
        here = first[row, column] - first[1 - row, column]
        here *= second[row, column] - second[row, 1 - column]
        there = (
            first[1 - row, 1 - column] - first[row, 1 - column],
            second[1 - row, 1 - column] - second[1 - row, column],
        )
        return min(there) > 0 and here > there[0] * there[1]
    if not (_is_half_dominant(game, 0, row, column) and _is_half_dominant(game, 1, column, row)):
        return False
    return len(strict_equilibria(game)) > 1


def _is_half_dominant(game: NormalForm, player: int, action: int, expected: int) -> bool:
    def lead(table: Integers) -> Any:
        table = table.T if player else table
        losses = np.delete(table[action] - table, action, axis=0)
        return (losses[:, expected] + losses.min(axis=1)).min(initial=1)

    return lead(game.normalized[player]) > -CLEAR and lead(game.canonical[player]) > 0
