"""Correlated equilibria (Aumann 1974) and coarse ones (Moulin and Vial 1978).

A mediator draws a cell and tells each player only their own action. In a correlated equilibrium
nobody gains by disobeying after hearing it; in a coarse one, by opting out before hearing it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from ludens.equilibria.elimination import surviving_actions
from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.domination import widened
from ludens.equilibria.linear.matrix_games import whole_payoffs
from ludens.equilibria.records import Equilibrium
from ludens.games import NormalForm
from ludens.games.numbers import (
    Integers,
    narrowed,
    whole_numbers,
)
from ludens.games.profiles import Position
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import MAX_MEDIATED_CELLS, MAX_PROGRAM_ENTRIES


@dataclass(frozen=True, kw_only=True)
class Correlated(Equilibrium):
    """A lottery over cells. `strategies` are its marginals; payoffs and regret are the lottery's.

    Attributes:
        distribution: The probability of each cell that has any.
    """

    distribution: Mapping[Position, Fraction]

    @property
    def welfare(self) -> Fraction:
        """The players' total payoff."""
        return Fraction(sum(self.payoffs))


@dataclass(frozen=True, kw_only=True)
class CorrelatedEquilibria:
    """Equilibria of greatest and least total payoff. `worst` is None if the work was stopped."""

    coarse: bool
    best: Correlated
    worst: Correlated | None


def correlated_equilibrium(
    game: NormalForm, *, coarse: bool = False
) -> Solution[CorrelatedEquilibria]:
    """The correlated equilibria with the greatest and the least total payoff, exactly.

    Args:
        coarse: Let players opt out only before they hear the recommendation.

    Example:
        >>> chicken = NormalForm([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
        >>> correlated_equilibrium(chicken).best.payoffs
        (Fraction(21, 4), Fraction(21, 4))
    """
    MAX_MEDIATED_CELLS.require(prod(game.shape))
    # A dominated action is never recommended, nor the most tempting one. Coarse equilibria differ.
    kept = [range(n) for n in game.shape] if coarse else surviving_actions(game)
    current_budget().check()
    shape = [len(own) for own in kept]
    constraints = sum(size if coarse else size * (size - 1) for size in shape)
    MAX_PROGRAM_ENTRIES.require(constraints * prod(shape))
    current_budget().report("Finding correlated equilibria")

    index = np.ix_(range(len(shape)), *kept)
    temptations = _temptations(whole_payoffs(game)[index], coarse)
    welfare = widened(game.numerators[index], 2 * len(shape)).sum(axis=0).ravel()
    spread = int(welfare.max()) - int(welfare.min())

    def extreme(objective: Integers) -> Correlated:
        positive = narrowed(objective.astype(object) - int(objective.min()) + (spread or 1))
        point = maximize(Program.over_mixtures(temptations, positive)).point
        cells = zip(product(*kept), point, strict=True)
        return _checked(game, {cell: weight for cell, weight in cells if weight}, coarse)

    best, worst, stopped = extreme(welfare), None, None
    try:
        worst = extreme(-welfare) if spread else best
    except Stopped as stop:
        stopped = str(stop)
    return Solution(
        game=game,
        concept="coarse-correlated" if coarse else "correlated",
        equilibria=(best, worst) if worst and worst.welfare < best.welfare else (best,),
        details=CorrelatedEquilibria(coarse=coarse, best=best, worst=worst),
        stopped=stopped,
    )


def _temptations(payoffs: Integers, coarse: bool) -> Integers:
    """A row for each way to disobey, holding what it gains in each cell."""
    rows = [np.zeros((0, payoffs[0].size), dtype=payoffs.dtype)]
    for player, (own, told) in enumerate(zip(payoffs, np.indices(payoffs.shape[1:]), strict=True)):
        actions = np.arange(own.shape[player])
        for action in actions:
            gains = (own.take([action], axis=player) - own).reshape(1, -1)
            rows.append(gains if coarse else gains * (told.ravel() == actions[:, None]))
    stacked = np.vstack(rows)
    return stacked[(stacked > 0).any(axis=1)]


def _checked(game: NormalForm, lottery: dict[Position, Fraction], coarse: bool) -> Correlated:
    """Recompute payoffs and the gain from disobeying from the whole game, without the program."""
    weights, total = whole_numbers(lottery.values())
    scale = total * game.denominator
    marginals, payoffs, regret = [], [], 0
    for player, size in enumerate(game.shape):
        # earned[told][played]: the payoff from an action, over the cells where another is advised.
        earned: dict[int, Integers] = {}
        shares = [0] * size
        for cell, weight in zip(lottery, weights.tolist(), strict=True):
            current_budget().check()
            line = np.moveaxis(game.numerators[player], player, -1)[
                cell[:player] + cell[player + 1 :]
            ]
            earned[cell[player]] = earned.get(cell[player], 0) + weight * line.astype(object)
            shares[cell[player]] += weight
        obedient = sum(values[told] for told, values in earned.items())
        options = np.array(list(earned.values()))
        tempting = options.sum(axis=0).max() if coarse else options.max(axis=1).sum()
        regret = max(regret, tempting - obedient)
        payoffs.append(Fraction(obedient, scale))
        marginals.append(tuple(Fraction(share, total) for share in shares))
    if regret or sum(lottery.values()) != 1:
        raise ArithmeticError("A lottery that was found to be an equilibrium is not one.")
    return Correlated(
        tuple(marginals), tuple(payoffs), Fraction(regret, scale), distribution=lottery
    )
