"""How much is lost in equilibrium: Pareto efficiency, and the prices of anarchy and stability.

Welfare is the players' total payoff. Over a set of equilibria spanned by extreme ones it is linear
in each player's strategy, so its least and greatest values are at extreme equilibria.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import ceil, floor
from typing import Any

import numpy as np

from ludens.equilibria.concepts.outcomes import (
    MAX_ROWS_SHOWN,
    Position,
    cell_text,
    payoff_text,
    shortened,
)
from ludens.equilibria.concepts.pareto import pareto_efficient
from ludens.equilibria.linear.domination import dominating_support, widened
from ludens.equilibria.records import Equilibrium, allowed_gains
from ludens.equilibria.refinements.play import played_actions
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.results import Block, Result, Table, Text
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

    def heading(self) -> str:
        return "Efficiency"

    def describe(self) -> Sequence[Block]:
        cell = cell_text(self.game, self.optimal_cell)
        optimum = f"The greatest total payoff is {payoff_text(self.optimum)}, at {cell}."
        if self.game.is_constant_sum:
            total = payoff_text(self.optimum)
            return [Text(f"Every cell pays {total} in total, so all are Pareto efficient.", "lead")]
        if not self.equilibria:
            return [Text(optimum, "lead")]
        rows = []
        for place, equilibrium in enumerate(self.equilibria[:MAX_ROWS_SHOWN]):
            better = self.better_cells[place]
            rival = cell_text(self.game, better) if better else "a lottery over cells"
            verdict = "yes" if self.efficient[place] else f"no: {rival} is better"
            payoffs = equilibrium.payoffs
            rows.append([str(place + 1), payoff_text(*payoffs), payoff_text(sum(payoffs)), verdict])
        columns = ["Equilibrium", "Payoffs", "Total", "Pareto efficient"]
        return [
            Text(f"{self._verdict()} {optimum}", "lead"),
            Table(
                "What each equilibrium pays", columns, rows, note=shortened(len(self.equilibria))
            ),
            Text(self._prices()),
        ]

    def _verdict(self) -> str:
        count, good = len(self.efficient), sum(self.efficient)
        found = "" if self.complete else " found"
        if count == 1:
            return f"The equilibrium{found} is {'' if good else 'not '}Pareto efficient."
        share = "None" if not good else "Each" if good == count else f"{good:,}"
        verb = "are" if 1 < good < count else "is"
        return f"{share} of the {count:,} equilibria{found} {verb} Pareto efficient."

    def _prices(self) -> str:
        sentences = []
        for name, price, which, bound in (
            ("anarchy", self.price_of_anarchy, "worst", "at least "),
            ("stability", self.price_of_stability, "best", "at most "),
        ):
            if price is not None:
                sentences.append(
                    f"The price of {name} (the greatest total over the {which} equilibrium's) "
                    f"is {'' if self.complete else bound}{payoff_text(price)}."
                )
        if self.price_of_anarchy is None:
            sentences.append(
                "There is no price of anarchy: an equilibrium's total is not positive."
            )
        return " ".join(sentences)

    def content(self) -> Mapping[str, Any]:
        entries = zip(self.equilibria, self.efficient, self.better_cells, strict=True)
        return {
            "complete": self.complete,
            "exact": all(equilibrium.exact for equilibrium in self.equilibria),
            "equilibria": [
                {**equilibrium.content(), "pareto_efficient": efficient, "better_cell": better}
                for equilibrium, efficient, better in entries
            ],
            "optimum": self.optimum,
            "optimal_cell": self.optimal_cell,
            "price_of_anarchy": self.price_of_anarchy,
            "price_of_stability": self.price_of_stability,
        }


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
