"""Correlated equilibria (Aumann 1974) and coarse ones (Moulin and Vial 1978).

A mediator draws a cell and tells each player only their own action. In a correlated equilibrium
nobody gains by disobeying after hearing it; in a coarse one, by opting out before hearing it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.dominance import iterated_dominance
from ludens.equilibria.concepts.outcomes import (
    MAX_ROWS_SHOWN,
    Position,
    cell_payoffs,
    cell_text,
    check_size,
    payoff_text,
    shortened,
)
from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.linear.domination import widened
from ludens.equilibria.linear.matrix_games import whole_payoffs
from ludens.equilibria.records import Equilibrium
from ludens.games import NormalForm
from ludens.games.numbers import Integers, narrowed, over_common_denominator
from ludens.results import Block, Result, Table, Text
from ludens.results.values import number_text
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

    def content(self) -> dict[str, Any]:
        joint = np.full([len(strategy) for strategy in self.strategies], Fraction(0))
        for cell, probability in self.distribution.items():
            joint[cell] = probability
        return {**super().content(), "welfare": self.welfare, "distribution": joint}


@dataclass(frozen=True, kw_only=True)
class CorrelatedEquilibria(Result):
    """Equilibria of greatest and least total payoff. `worst` is None if the work was stopped."""

    game: NormalForm = field(repr=False)
    coarse: bool
    best: Correlated
    worst: Correlated | None
    complete: bool = False

    @property
    def equilibria(self) -> tuple[Correlated, ...]:
        """The best, and then the worst if its total is less."""
        if self.worst and self.worst.welfare < self.best.welfare:
            return self.best, self.worst
        return (self.best,)

    def heading(self) -> str:
        return "Coarse correlated equilibria" if self.coarse else "Correlated equilibria"

    def describe(self) -> Sequence[Block]:
        kind = f"{'coarse ' if self.coarse else ''}correlated equilibrium"
        most = payoff_text(self.best.welfare)
        titles = ["Greatest total payoff", "Least total payoff"]
        if not self.worst:
            lead = f"The best {kind} pays the players {most} in total."
        elif len(self.equilibria) == 1:
            lead, titles = f"Every {kind} pays the players {most} in total.", [f"One {kind}"]
        else:
            least = payoff_text(self.worst.welfare)
            lead = f"The best {kind} pays the players {most} in total, and the worst {least}."
        when = "before hearing it" if self.coarse else "after hearing it"
        meaning = (
            "A mediator draws a cell and tells each player only their own action. "
            f"Nobody gains by deciding, {when}, to play something else."
        )
        blocks: list[Block] = [Text(lead, "lead"), *map(self._table, titles, self.equilibria)]
        if self.stopped:
            blocks.append(Text(f"The search for the worst stopped ({self.stopped}).", "warning"))
        return [*blocks, Text(meaning, "note")]

    def _table(self, title: str, equilibrium: Correlated) -> Table:
        likeliest = sorted(equilibrium.distribution.items(), key=lambda item: -item[1])
        rows = [
            [
                cell_text(self.game, cell),
                number_text(p),
                payoff_text(*cell_payoffs(self.game, cell)),
            ]
            for cell, p in likeliest[:MAX_ROWS_SHOWN]
        ]
        note = f"Expected payoffs: {payoff_text(*equilibrium.payoffs)}. {shortened(len(likeliest))}"
        return Table(title, ["Cell", "Probability", "Payoffs"], rows, note=note.strip())

    def content(self) -> Mapping[str, Any]:
        return {
            "complete": self.complete,
            "exact": True,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "coarse": self.coarse,
            "greatest_welfare": self.best.welfare,
            "least_welfare": self.worst.welfare if self.worst else None,
        }


def correlated_equilibrium(game: NormalForm, *, coarse: bool = False) -> CorrelatedEquilibria:
    """The correlated equilibria with the greatest and the least total payoff, exactly.

    Args:
        coarse: Let players opt out only before they hear the recommendation.

    Example:
        >>> chicken = NormalForm([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
        >>> correlated_equilibrium(chicken).best.payoffs
        (Fraction(21, 4), Fraction(21, 4))
    """
    concept = f"{'coarse ' if coarse else ''}correlated equilibria"
    check_size(concept, prod(game.shape), MAX_MEDIATED_CELLS)
    # A dominated action is never recommended, nor the most tempting one. Coarse equilibria differ.
    kept = [range(n) for n in game.shape] if coarse else iterated_dominance(game).surviving
    current_budget().check()
    shape = [len(own) for own in kept]
    constraints = sum(size if coarse else size * (size - 1) for size in shape)
    check_size(concept, constraints * prod(shape), MAX_PROGRAM_ENTRIES, "constraint coefficients")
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

    best = extreme(welfare)
    try:
        worst = extreme(-welfare) if spread else best
    except Stopped as stop:
        return CorrelatedEquilibria(
            game=game, coarse=coarse, best=best, worst=None, stopped=str(stop)
        )
    return CorrelatedEquilibria(game=game, coarse=coarse, best=best, worst=worst)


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
    weights, total = over_common_denominator(np.array(list(lottery.values()), dtype=object))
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
