"""Bids that minimise the worst regret, for a bidder who knows only its own value.

With rivals of any values, any bids are possible. Regret is what the best bid in hindsight would
have earned, less what was earned (Hyafil and Boutilier 2004).

With real bids, a value v and a reserve r below v:

- First price: the best sure bid is (v + r)/2, with regret (v - r)/2. A lottery has (v - r)/e.
- Second price: the best sure bid is v, with no regret.
- All-pay: the best sure bid is 0, with regret v - r. A lottery has (v² - r²)/2v.

On a grid the sure bid is exact, and the lottery comes from a linear program. A solution's
`strategies` are the best sure bids.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ludens.games.auctions.public_values import Outcome, PublicValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
    Amount,
    Rivals,
    amount,
)
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import markets as limits


@dataclass(frozen=True)
class CautiousBid:
    """One bidder's best sure bid and best lottery over bids, each with its worst regret.

    Attributes:
        probabilities: On a grid, the chance of each bid in the lottery.
    """

    bid: Amount
    regret: Amount
    mixed_regret: Amount | float
    probabilities: Sequence[float] | None = None


@dataclass(frozen=True)
class CautiousProfile(Outcome):
    """The best sure bids, and what they earn against each other.

    Its `regret` is 0, in that no other sure bid lowers a bidder's worst regret.
    """

    worst_regrets: tuple[Amount, ...]


@dataclass(frozen=True)
class MinimaxRegret:
    """A `CautiousBid` for each bidder, or for the first few if the work was stopped."""

    bidders: Sequence[CautiousBid]


def minimax_regret(game: PublicValueAuction) -> Solution[MinimaxRegret]:
    """Each bidder's minimax-regret bids for a single item."""
    if game.rules.format not in SINGLE_ITEM:
        raise InputError("Minimax regret is for first-price, second-price and all-pay.")
    if game.grid is not None:
        advice = "Leave the bids out to permit any real bid."
        limits.MAX_REGRET_BIDS.require(len(game.grid), advice)
        limits.MAX_REGRET_BIDDERS.require(len(game.players), advice)
    found, profiles, stopped = [], [], None
    try:
        for bidder, value in enumerate(game.values):
            found.append(_on_grid(game, game.grid, bidder) if game.grid else _real(game, value))
        outcome, _ = game.judge([own.bid for own in found], replies=False)
        profiles.append(
            CautiousProfile(**vars(outcome), worst_regrets=tuple(own.regret for own in found))
        )
    except Stopped as stop:
        stopped = str(stop)
    return Solution(
        game=game,
        concept="minimax-regret",
        equilibria=profiles,
        gap="Other bids may be as good.",
        stopped=stopped,
        details=MinimaxRegret(found),
    )


def _real(game: PublicValueAuction, value: Amount) -> CautiousBid:
    """Each lottery makes the regret the same for every highest rival bid within its range."""
    form, reserve = game.rules.format, game.rules.reserve
    if form == SECOND_PRICE or value <= reserve:
        return CautiousBid(value if form == SECOND_PRICE else 0, 0, 0)
    surplus = value - reserve
    if form == ALL_PAY:
        return CautiousBid(0, surplus, amount(Fraction(value**2 - reserve**2, 2 * value)))
    regret = float(surplus) / math.e
    half = amount(Fraction(surplus, 2))
    return CautiousBid(amount(reserve + half), half, regret)


def _on_grid(game: PublicValueAuction, grid: Sequence[Amount], bidder: int) -> CautiousBid:
    from ludens.equilibria.linear.matrix_games import safest_play
    from ludens.games import NormalForm
    from ludens.games.numbers import over_common_denominator, quotients

    rules, rivals = game.rules, len(game.values) - 1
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
        payoffs = [game.payoff(bidder, state, bid) for bid in grid]
        best = max(payoffs)
        columns.append([best - payoff for payoff in payoffs])
    table = np.array(columns, dtype=object).T
    whole, unit = interruptibly(lambda: over_common_denominator(table))
    worst = whole.max(axis=1)
    sure = int(np.argmin(worst))
    regret = amount(Fraction(int(worst[sure]), unit))
    chances = np.eye(1, len(grid), sure)[0]
    if regret:
        against_nature = NormalForm.from_integers(np.stack([-whole, whole]), unit)
        chances = np.array(safest_play(against_nature, 0, 1e-9)[0], dtype=float)
    mixed = float((chances @ quotients(whole, unit)).max())
    return CautiousBid(grid[sure], regret, mixed, chances.tolist())
