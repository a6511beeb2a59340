"""Bids that minimise the worst regret, for a bidder who knows only its own value.

With rivals of any values, any bids are possible. Regret is what the best bid in hindsight would
have earned, less what was earned (Hyafil and Boutilier 2004).
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.auctions.public.market import Market, Rivals
from ludens.equilibria.auctions.rules import (
    ALL_PAY,
    RANDOM,
    SECOND_PRICE,
    TITLES,
    Amount,
    amount,
    shown,
)
from ludens.results import Block, Result, Table, Text
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import markets as limits

_MAX_BIDS_NAMED = 4


@dataclass(frozen=True)
class CautiousBid:
    """One bidder's best sure bid and best lottery over bids, each with its worst regret.

    Attributes:
        lottery: In words.
        probabilities: On a grid, the chance of each bid in the lottery.
    """

    bid: Amount
    regret: Amount
    lottery: str
    mixed_regret: Amount | float
    probabilities: Sequence[float] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class MinimaxRegret(Result):
    """A `CautiousBid` for each bidder, or for the first few if the work was stopped."""

    market: Market
    bidders: Sequence[CautiousBid]

    def content(self) -> dict[str, Any]:
        bids = [bidder.bid for bidder in self.bidders]
        regrets = [bidder.regret for bidder in self.bidders]
        return {
            "format": self.market.rules.format,
            "values": self.market.values,
            "complete": False,
            "equilibria": [] if self.stopped else [{"bids": bids, "worst_regrets": regrets}],
            "bidders": [vars(bidder) for bidder in self.bidders],
        }

    def heading(self) -> str:
        return f"{TITLES[self.market.rules.format]}: minimax regret"

    def describe(self) -> Sequence[Block]:
        market = self.market
        rows = [
            [name, *map(shown, (value, b.bid, b.regret, b.mixed_regret)), b.lottery]
            for name, value, b in zip(market.names, market.values, self.bidders, strict=False)
        ]
        titles = ["", "Value", "Bid", "Worst regret", "With a lottery", "The lottery"]
        lead = "Each bidder knows only its own value, and guards against any bids by its rivals."
        stopped = [Text(f"Stopped ({self.stopped}) before the last bidder.", "warning")]
        return [
            Text(lead, "lead"),
            Table("Minimax-regret bids", titles, rows, note=market.rules.terms()),
            *(stopped if self.stopped else []),
        ]


def minimax_regret(market: Market) -> MinimaxRegret:
    """Each bidder's minimax-regret bids for a single item."""
    if market.grid is None:
        return MinimaxRegret(market=market, bidders=[_real(market, v) for v in market.values])
    if len(market.grid) > limits.MAX_REGRET_BIDS or len(market.values) > limits.MAX_REGRET_BIDDERS:
        raise InputError(
            f"Minimax regret on a grid takes at most {limits.MAX_REGRET_BIDS:,} bids and "
            f"{limits.MAX_REGRET_BIDDERS} bidders. Leave the bids out to permit any real bid."
        )
    found, stopped = [], None
    try:
        for bidder in range(len(market.values)):
            found.append(_on_grid(market, market.grid, bidder))
    except Stopped as stop:
        stopped = str(stop)
    return MinimaxRegret(market=market, bidders=found, stopped=stopped)


def _real(market: Market, value: Amount) -> CautiousBid:
    """Each lottery makes the regret the same for every highest rival bid within its range."""
    form, reserve = market.rules.format, market.rules.reserve
    if form == SECOND_PRICE or value <= reserve:
        return CautiousBid(value if form == SECOND_PRICE else 0, 0, "none is needed", 0)
    surplus = value - reserve
    if form == ALL_PAY:
        lottery = f"uniform from {shown(reserve)} to {shown(value)}"
        if reserve:
            lottery = f"0 with chance {shown(Fraction(reserve, value))}, else {lottery}"
        return CautiousBid(0, surplus, lottery, amount(Fraction(value**2 - reserve**2, 2 * value)))
    regret = float(surplus) / math.e
    lottery = f"density 1/({shown(value)} − b) from {shown(reserve)} to {shown(value - regret)}"
    half = amount(Fraction(surplus, 2))
    return CautiousBid(amount(reserve + half), half, lottery, regret)


def _on_grid(market: Market, grid: Sequence[Amount], bidder: int) -> CautiousBid:
    from ludens.equilibria.linear.matrix_games import safest_play
    from ludens.games import NormalForm
    from ludens.games.numbers import over_common_denominator, quotients

    rules, rivals = market.rules, len(market.values) - 1
    # Regret is convex in the chance of winning a tie, so only the extreme chances matter.
    random = rules.ties == RANDOM
    all_tie = (False, rivals) if random else (bidder > 0, 1)
    one_ties = (not random and bidder == rivals, 1)
    states: list[Rivals] = [()] * (grid[0] < rules.reserve)
    for bid in grid[bisect_left(grid, rules.reserve) :]:
        # If the highest rival bid is the lowest there is, then they all make it.
        ties = {all_tie} if bid == grid[0] else {all_tie, one_ties}
        states += [((bid, first, count),) for first, count in ties]
    columns = []
    for state in states:
        current_budget().check()
        payoffs = [market.payoff(bidder, state, bid) for bid in grid]
        best = max(payoffs)
        columns.append([best - payoff for payoff in payoffs])
    table = np.array(columns, dtype=object).T
    whole, unit = interruptibly(lambda: over_common_denominator(table))
    worst = whole.max(axis=1)
    sure = int(np.argmin(worst))
    regret = amount(Fraction(int(worst[sure]), unit))
    chances = np.eye(1, len(grid), sure)[0]
    if regret:
        game = NormalForm.from_integers(np.stack([-whole, whole]), unit)
        chances = np.array(safest_play(game, 0, 1e-9)[0], dtype=float)
    used = np.flatnonzero(chances > 1e-12).tolist()
    lottery = f"{len(used)} bids from {shown(grid[used[0]])} to {shown(grid[used[-1]])}"
    if len(used) <= _MAX_BIDS_NAMED:
        lottery = ", ".join(f"{shown(grid[k])} ({chances[k]:.1%})" for k in used)
    mixed = float((chances @ quotients(whole, unit)).max())
    return CautiousBid(grid[sure], regret, lottery, mixed, chances.tolist())
