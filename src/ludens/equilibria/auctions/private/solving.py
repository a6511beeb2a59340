"""Finding an equilibrium: candidates are proposed, and `checking` says how good each is."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ludens.equilibria.auctions.private import real_bids
from ludens.equilibria.auctions.private.learning import Learners
from ludens.equilibria.auctions.private.sale import Bidding, Sale
from ludens.equilibria.auctions.rules import ALL_PAY, RANDOM, amount
from ludens.equilibria.cfr.rules import DEFAULT_RULE
from ludens.games.numbers import Floats, exact
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.markets import MAX_PATH_VALUES, MAX_REGRET_UPDATES, MAX_SOLVING_ROUNDS

_FALLBACK_BIDS = 256
# By then the error of standing in for real bids with that grid outweighs what more rounds gain.
_FALLBACK_ROUNDS = 1_000


def candidates(sale: Sale) -> Iterator[tuple[str, Bidding]]:
    """Strategies that take ever more work, each with the name of its method."""
    grid = sale.grid
    if grid is None:
        smooth = interruptibly(lambda: real_bids.equilibrium(sale))
        yield "first-order conditions", smooth
        if (
            not sale.rules.pays_own_bid
            or len(sale.priors) == 1
            or smooth.levels[-1] <= sale.reserve
        ):
            return
        values = sum(len(prior.means) for prior in sale.priors)
        if sale.rules.format == ALL_PAY and values <= MAX_PATH_VALUES:
            from ludens.equilibria.auctions.private.central_path import refinements

            yield from (("an interior-point path", each) for each in refinements(sale))
        yield from _spread(sale, smooth.levels[-1])
        return
    floor = amount(exact(grid[0])) if sale.rules.pays_own_bid else sale.rules.reserve
    relaxed = replace(sale, rules=replace(sale.rules, reserve=floor))
    smooth = interruptibly(lambda: real_bids.equilibrium(relaxed))
    middles = (grid[:-1] + grid[1:]) / 2
    totals = [
        [below[0], *np.interp(middles, smooth.levels.repeat(2), smooth.knots(bidder)), 1]
        for bidder, below in enumerate(smooth.below)
    ]
    yield "first-order conditions, rounded to the grid", _undominated(sale, grid, np.array(totals))
    for totals_now in _minimising_regret(sale, grid, MAX_SOLVING_ROUNDS):
        yield "regret minimisation", _undominated(sale, grid, totals_now)


def _minimising_regret(sale: Sale, grid: Floats, rounds: int) -> Iterator[Floats]:
    """The running totals of current and of average play, at lengthening intervals."""
    with suppress(InputError):  # The tables are too large, so the first candidate has to stand.
        bins = min(2_048, max(256, 2**15 // len(grid)))
        learners = Learners(sale, grid, DEFAULT_RULE, bins, solving=True)
        while learners.rounds < min(rounds, MAX_REGRET_UPDATES / learners.work):
            learners.play(learners.rounds * 3 // 2 + 64)
            for bidding in learners.current(), learners.average():
                yield np.hstack([bidding.below[:, :1], bidding.up_to])


def _undominated(sale: Sale, grid: Floats, totals: Floats) -> Bidding:
    """Where bidders pay their own bids, move those who offer their whole value or more down."""
    if sale.rules.pays_own_bid:
        least = np.array([[p.chance_below(grid[0]), *p.cdf(grid[1:]), 1] for p in sale.priors])
        totals = np.maximum(totals, least[list(sale.kinds)])
    return Bidding.on_grid(grid, totals)


def _spread(sale: Sale, highest: float) -> Iterator[tuple[str, Bidding]]:
    """Solve on a grid with random ties, and spread each bid evenly over its neighbourhood."""
    grid = np.linspace(sale.reserve, sale.reserve + 1.2 * (highest - sale.reserve), _FALLBACK_BIDS)
    levels = np.concatenate([grid[:1], grid[:1], (grid[:-1] + grid[1:]) / 2, grid[-1:]])
    by_lot = replace(sale, rules=replace(sale.rules, ties=RANDOM))
    for totals in _minimising_regret(by_lot, grid, _FALLBACK_ROUNDS):
        quantiles = np.hstack([totals[:, :1], totals])
        yield "regret minimisation", Bidding.through(levels, quantiles)
