"""Bargaining over the cells of a table, and over lotteries among them."""

from fractions import Fraction
from math import prod
from typing import Any

from ludens.equilibria.bargaining.lotteries import best_lottery
from ludens.equilibria.bargaining.records import (
    CONCEPT,
    MAXIMIN,
    NASH,
    ZEROS,
    Bargain,
    Outcome,
    disagreement_point,
    equilibrium_payoffs,
)
from ludens.equilibria.concepts import maximin, pareto_efficient
from ludens.equilibria.concepts.correlation import assessed_lottery
from ludens.equilibria.nash import nash_equilibria
from ludens.games import NormalForm
from ludens.games.profiles import cell_payoffs
from ludens.results import Solution
from ludens.runtime.errors import InputError
from ludens.runtime.limits.bargaining import MAX_BARGAINED_PAYOFFS


def nash_bargaining(game: NormalForm, disagreement: Any = None) -> Solution[Bargain]:
    """By default, players who do not agree get what they can make sure of alone.

    Where a player has no move, the table is a list of agreements, and the default is 0.

    Example:
        >>> found = nash_bargaining(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]]))
        >>> found.equilibria[0].payoffs, found.disagreement[0]
        ((Fraction(5, 2), Fraction(5, 2)), Fraction(6, 5))
    """
    has_stake = [low < high for low, high in game.bounds]
    named = {
        MAXIMIN: lambda: maximin(game).values,
        NASH: lambda: equilibrium_payoffs(nash_equilibria(game)),
    }
    if disagreement is None:
        disagreement = ZEROS if 1 in game.shape else MAXIMIN
    point, basis = disagreement_point(disagreement, has_stake, named)
    parties = [k for k, own in enumerate(game.bounds) if own != (point[k], point[k])]
    if not parties:
        raise InputError("Every cell pays what disagreement does, so there is nothing to agree on.")
    efficient = pareto_efficient(game).cells
    MAX_BARGAINED_PAYOFFS.require(prod(efficient.shape))
    cells: dict[tuple[Fraction, ...], Any] = {}
    for cell in map(tuple, efficient.tolist()):
        cells.setdefault(cell_payoffs(game, cell), cell)
    outcomes = list(cells)
    gains = [tuple(own[k] - Fraction(point[k]) for k in parties) for own in outcomes]
    lottery = [Outcome(cells[outcomes[k]], outcomes[k], p) for k, p in best_lottery(gains)]
    chances = {own.choices: own.chance for own in lottery}
    agreed = [assessed_lottery(game, chances, False)[0]] if lottery else []
    details = Bargain(
        disagreement=point,
        basis=basis,
        parties=tuple(parties),
        has_gains=any(all(own.payoffs[k] > point[k] for k in parties) for own in agreed),
        lottery=lottery,
        exact=not any(isinstance(own, float) for own in (*point, *chances.values())),
    )
    return Solution(
        game=game, concept=CONCEPT, equilibria=tuple(agreed), complete=True, details=details
    )
