"""How much is lost in equilibrium: Pareto efficiency, and the prices of anarchy and stability.

Welfare is the players' total payoff. Over a set of equilibria spanned by extreme ones it is linear
in each player's strategy, so its least and greatest values are at extreme equilibria.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import ceil, floor

import numpy as np

from ludens.equilibria.concepts.pareto import pareto_efficient
from ludens.equilibria.linear.domination import dominating_support, widened
from ludens.equilibria.records import Equilibrium, allowed_gains
from ludens.equilibria.refinements.play import played_actions
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import Position
from ludens.results import Result
from ludens.runtime.budget import current_budget


@dataclass(frozen=True, kw_only=True)
class Efficiency(Result):
    """Equilibria measured against the best that the players could do together.

    Attributes:
        complete: Whether `equilibria` are all there are. If not, the price of anarchy is only a
            lower bound, and the price of stability an upper one.
        efficient: For each equilibrium, whether it is Pareto efficient. A pure one is compared
            with the cells; a mixed one, being a lottery, with every lottery over the cells.
        better_cells: For each, a cell that pays someone more and nobody less, if there is one.
        optimum: The greatest total payoff, which `optimal_cell` pays.
        price_of_anarchy: The optimum over the worst equilibrium's total, if that is positive.
        price_of_stability: The optimum over the best equilibrium's total, if that is positive.
    """

    game: NormalForm = field(repr=False)
    equilibria: tuple[Equilibrium, ...]
    complete: bool
    efficient: tuple[bool, ...]
    better_cells: tuple[Position | None, ...]
    optimum: Fraction
    optimal_cell: Position
    price_of_anarchy: Number | None
    price_of_stability: Number | None


def efficiency(game: NormalForm, equilibria: Sequence[Equilibrium], complete: bool) -> Efficiency:
    """Judge the (extreme) equilibria of a game, which are all of them if `complete`."""
    # Where every cell has the same total, every lottery is efficient and one cell stands for all.
    level = game.is_constant_sum
    cells = np.zeros((1, len(game.shape)), np.intp) if level else pareto_efficient(game).cells
    numerators, denominator = game.exact_part((slice(None), *cells.T))
    front = widened(numerators.T, 2 * len(game.players))
    totals = front.sum(axis=1)
    optimum = Fraction(int(totals.max()), denominator)
    rows = np.full(game.shape, -1)
    rows[tuple(cells.T)] = range(len(cells))

    @cache
    def is_efficient(supports: tuple[tuple[int, ...], ...]) -> bool:
        played = rows[np.ix_(*supports)].ravel()
        if played.min() < 0:
            return False
        if len(played) == 1 or totals[played].min() == totals.max():
            return True
        return not dominating_support(front, played.tolist(), list(range(len(front))))

    efficient, better_cells = [], []
    for equilibrium in equilibria:
        current_budget().check()
        supports = tuple(tuple(played_actions(own)) for own in equilibrium.strategies)
        efficient.append(level or is_efficient(supports))
        better = None
        if not efficient[-1]:
            earned = [Fraction(payoff) * denominator for payoff in equilibrium.payoffs]
            matched = [own >= ceil(least) for own, least in zip(front.T, earned, strict=True)]
            enough = np.flatnonzero(np.all(matched, axis=0) & (totals > floor(sum(earned))))
            better = tuple(cells[enough[totals[enough].argmax()]].tolist()) if enough.size else None
        better_cells.append(better)

    def price(pick: Callable[..., Equilibrium | None]) -> Number | None:
        chosen = pick(equilibria, key=lambda equilibrium: sum(equilibrium.payoffs), default=None)
        if chosen is None:
            return None
        # A rounded total this small cannot be told from zero.
        slack = 0 if chosen.exact else sum(allowed_gains(game, None, play=chosen.strategies))
        return optimum / welfare if (welfare := sum(chosen.payoffs)) > slack else None

    return Efficiency(
        game=game,
        equilibria=tuple(equilibria),
        complete=complete,
        efficient=tuple(efficient),
        better_cells=tuple(better_cells),
        optimum=optimum,
        optimal_cell=tuple(cells[totals.argmax()].tolist()),
        price_of_anarchy=price(min),
        price_of_stability=price(max),
    )
