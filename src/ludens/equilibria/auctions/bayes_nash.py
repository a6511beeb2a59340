"""Bayes-Nash equilibria with private values: methods propose bids, and `assess` judges them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ludens.equilibria.auctions import first_order, myerson
from ludens.equilibria.auctions.bid_distributions import Assessment, Bidding, Habits, assess
from ludens.equilibria.auctions.regret_learning import REGRET_MATCHING, Learners
from ludens.equilibria.cfr.rules import DEFAULT_RULE
from ludens.games.auctions.priors import Prior
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    RANDOM,
    SECOND_PRICE,
)
from ludens.games.numbers import Floats
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.markets import (
    MAX_PATH_VALUES,
    MAX_REGRET_UPDATES,
    MAX_SOLVING_ROUNDS,
    MAX_WRITTEN_CHANCES,
)
from ludens.runtime.options import whole_number

_TOLERANCE = 1e-6
_GRID_TOLERANCE = 1e-4
_LEARNERS_BIDS = 50
_LEARNERS_TYPES = 50
_SAMPLED_ROUNDS = 500_000
_EXPECTED_ROUNDS = 2_000
_FALLBACK_BIDS = 256
# By then the error of standing in for real bids with that grid outweighs what more rounds gain.
_FALLBACK_ROUNDS = 1_000


@dataclass(frozen=True, eq=False)
class BidFunctions:
    """How bidders with private values bid, in equilibrium or after learning.

    ``bid(values, bidder)`` gives the bids, or the median where a value mixes over bids. On a grid,
    ``probabilities(bidder)`` is the whole strategy. An answer that has not `converged` has no
    `equilibria`, and its JSON keeps the best bids under ``profile``. That happens when three or
    more all-pay bidders with different distributions have gaps in their bids and many values, or
    when the interior-point path bends back.

    Attributes:
        regret: A bound on what any one bidder expects to gain by changing its whole strategy. It is
            for the true distribution and every permitted bid, so it covers the error of tabulating
            them, but not floating-point rounding. For discrete values on a grid it is the gain
            itself. ``interim_regret`` in the JSON bounds the gain of a bidder who knows its value,
            for all but a millionth of values.
        tolerance: The regret to aim for. The default is a share of the range of payoffs, without
            values far from the usual price.
        revenue: The seller's expected revenue. Like `payoffs`, it is a numerical integral.
        efficiency: The winner's value as a share of the highest.
        optimal_revenue: The revenue of Myerson's optimal auction, which has `optimal_reserves`.
        bidding: The strategies; None, like `assessment`, if work stopped before there were any.
        rounds: How long the learners played, or None if these are not learners.
    """

    auction: PrivateValueAuction
    tolerance: float
    bidding: Bidding | None = None
    assessment: Assessment | None = None
    rounds: int | None = None

    @property
    def payoffs(self) -> tuple[float, ...]:
        return tuple(self.assessment.payoffs.tolist()) if self.assessment else ()

    @cached_property
    def strategies(self) -> tuple[Any, ...]:
        """For each bidder its `probabilities` or, if those are too many, its bids by quantile."""
        auction, bidding = self.auction, self._strategy(0)[0]
        grid, priors = auction.grid, auction.bidders
        finite = all((prior.lows == prior.highs).all() for prior in auction.priors)
        values = sum(len(prior.lows) for prior in priors)
        if isinstance(bidding, Habits) and not finite:
            return tuple(bidding.tables)  # A row for each range of values that they tell apart.
        if isinstance(bidding, Habits) or (
            finite and grid is not None and values * len(grid) <= MAX_WRITTEN_CHANCES
        ):
            return tuple(map(self.probabilities, range(len(priors))))
        # Cutting the outline of steps short would put bids between those of the grid.
        most = MAX_WRITTEN_CHANCES // (1 if grid is not None else 16 * min(len(priors), 25))
        firsts = {
            knots.tobytes(): i for i, knots in enumerate(map(bidding.knots, range(len(priors))))
        }
        outlines = {key: bidding.outline(i, most) for key, i in firsts.items()}
        return tuple(outlines[bidding.knots(i).tobytes()] for i in range(len(priors)))

    @property
    def regret(self) -> float:
        """A bound on what any one bidder expects to gain by deviating."""
        return self.assessment.regret if self.assessment else np.inf

    @property
    def converged(self) -> bool:
        return self.regret <= self.tolerance

    @property
    def revenue(self) -> float:
        return float(self.assessment.payments.sum()) if self.assessment else np.nan

    @cached_property
    def efficiency(self) -> float:
        """The winner's expected value as a share of the expected highest value."""
        if not self.assessment:
            return np.nan
        welfare = self.revenue + self.assessment.payoffs.sum()
        most = myerson.greatest_welfare(self.auction)
        return min(1.0, float(welfare) / most) if most else 1.0

    @cached_property
    def optimal_revenue(self) -> float:
        """The most that any auction can raise from these bidders."""
        return myerson.greatest_revenue(self.auction)

    @cached_property
    def optimal_reserves(self) -> list[float]:
        """Each bidder's reserve in the optimal auction."""
        prices = [myerson.monopoly_price(prior) for prior in self.auction.priors]
        return [prices[kind] for kind in self.auction.kinds]

    def bid(self, value: Any, bidder: int = 0) -> Any:
        """The bid for a value or an array of them, with NaN for staying out.

        Where a value mixes over bids this is their median, or for learners their mean.
        """
        bidding, prior = self._strategy(bidder)
        values = np.asarray(value, dtype=float)
        if self.auction.grid is None and self.auction.rules.format == SECOND_PRICE:
            return np.where(values < self.auction.reserve, np.nan, values)[()]
        return bidding.bid(bidder, prior, values)[()]

    def probabilities(self, bidder: int = 0) -> Floats:
        """For discrete values on a grid: a row for each value, in ascending order, with the chance
        of staying out and then that of each bid that meets the reserve.
        """
        bidding, prior = self._strategy(bidder)
        if self.auction.grid is None or (prior.lows < prior.highs).any():
            raise InputError("A table of probabilities needs discrete values and a grid of bids.")
        return bidding.probabilities(bidder, prior)

    def _strategy(self, bidder: int) -> tuple[Bidding, Prior]:
        if self.bidding is None:
            raise InputError("There are no bids, because the work stopped before it found any.")
        last = len(self.auction.kinds) - 1
        return self.bidding, self.auction.bidders[whole_number("The bidder", bidder, 0, last)]


@dataclass(frozen=True)
class Comparison:
    """The formats side by side: each one's equilibrium, and what any learners do."""

    outcomes: Sequence[Solution[BidFunctions]]


def bayes_nash(game: PrivateValueAuction, tolerance: float | None = None) -> Solution[BidFunctions]:
    """The first candidate within the tolerance, or failing that the best."""
    best, best_method, stopped = _nothing_yet(game, tolerance), "", None
    truthful = game.grid is None and game.rules.format == SECOND_PRICE
    try:
        for method, bidding in _candidates(game):
            found = interruptibly(partial(assess, game, bidding, truthful=truthful))
            if found.regret < best.regret:
                best, best_method = replace(best, bidding=bidding, assessment=found), method
            if best.converged:
                break
            current_budget().report(f"Regret {best.regret:.1e}, aiming for {best.tolerance:.1e}")
    except Stopped as stop:
        stopped = str(stop)
    return _solution(best, best_method, stopped)


def learned(
    game: PrivateValueAuction, learner: str, rounds: int | None, seed: int, tolerance: float | None
) -> Solution[BidFunctions]:
    """The average play of bidders who start by bidding at random."""
    grid = game.grid
    if grid is None:
        top = max(game.reserve, game.usual_values[1])
        grid = np.unique(np.linspace(game.reserve, top, _LEARNERS_BIDS + 1))
        game = game.varied(grid)
    learners = Learners(game, grid, learner, _LEARNERS_TYPES, solving=False)
    rounds = rounds or (_SAMPLED_ROUNDS if learner == REGRET_MATCHING else _EXPECTED_ROUNDS)
    stopped = None
    try:
        learners.play(rounds, seed)
    except Stopped as stop:
        stopped = str(stop)
    found = replace(_nothing_yet(game, tolerance), rounds=learners.rounds)
    if found.rounds:
        habits = learners.average()
        found = replace(found, bidding=habits, assessment=assess(game, habits))
    return _solution(found, learner, stopped)


def _nothing_yet(game: PrivateValueAuction, tolerance: float | None) -> BidFunctions:
    usual = game.span * (_TOLERANCE if game.grid is None else _GRID_TOLERANCE)
    return BidFunctions(game, usual if tolerance is None else tolerance)


def _solution(found: BidFunctions, method: str, stopped: str | None) -> Solution[BidFunctions]:
    return Solution(
        game=found.auction,
        concept="nash",
        equilibria=[found] if found.converged else [],
        method=method,
        gap="Only one equilibrium is sought.",
        stopped=stopped,
        details=found,
    )


def _candidates(game: PrivateValueAuction) -> Iterator[tuple[str, Bidding]]:
    """Strategies that take ever more work, each with the name of its method."""
    grid = game.grid
    if grid is None:
        smooth = interruptibly(lambda: first_order.equilibrium(game))
        yield "first-order conditions", smooth
        if (
            not game.rules.pays_own_bid
            or len(game.priors) == 1
            or smooth.levels[-1] <= game.reserve
        ):
            return
        values = sum(len(prior.means) for prior in game.priors)
        if game.rules.format == ALL_PAY and values <= MAX_PATH_VALUES:
            from ludens.equilibria.auctions.central_path import refinements

            yield from (("an interior-point path", each) for each in refinements(game))
        yield from _spread(game, smooth.levels[-1])
        return
    least = min(bid for bid in game.bids or () if bid >= game.rules.reserve)
    floor = least if game.rules.pays_own_bid else game.rules.reserve
    relaxed = game.varied(reserve=floor)
    smooth = interruptibly(lambda: first_order.equilibrium(relaxed))
    middles = (grid[:-1] + grid[1:]) / 2
    totals = [
        [below[0], *np.interp(middles, smooth.levels.repeat(2), smooth.knots(bidder)), 1]
        for bidder, below in enumerate(smooth.below)
    ]
    yield "first-order conditions, rounded to the grid", _undominated(game, grid, np.array(totals))
    for totals_now in _minimising_regret(game, grid, MAX_SOLVING_ROUNDS):
        yield "regret minimisation", _undominated(game, grid, totals_now)


def _minimising_regret(game: PrivateValueAuction, grid: Floats, rounds: int) -> Iterator[Floats]:
    """The running totals of current and of average play, at lengthening intervals."""
    with suppress(InputError):  # The tables are too large, so the first candidate has to stand.
        bins = min(2_048, max(256, 2**15 // len(grid)))
        learners = Learners(game, grid, DEFAULT_RULE, bins, solving=True)
        while learners.rounds < min(rounds, MAX_REGRET_UPDATES / learners.work):
            learners.play(learners.rounds * 3 // 2 + 64)
            for bidding in learners.current(), learners.average():
                yield np.hstack([bidding.below[:, :1], bidding.up_to])


def _undominated(game: PrivateValueAuction, grid: Floats, totals: Floats) -> Bidding:
    """Where bidders pay their own bids, move those who offer their whole value or more down."""
    if game.rules.pays_own_bid:
        least = np.array([[p.chance_below(grid[0]), *p.cdf(grid[1:]), 1] for p in game.priors])
        totals = np.maximum(totals, least[list(game.kinds)])
    return Bidding.on_grid(grid, totals)


def _spread(game: PrivateValueAuction, highest: float) -> Iterator[tuple[str, Bidding]]:
    """Solve on a grid with random ties, and spread each bid evenly over its neighbourhood."""
    grid = np.linspace(game.reserve, game.reserve + 1.2 * (highest - game.reserve), _FALLBACK_BIDS)
    levels = np.concatenate([grid[:1], grid[:1], (grid[:-1] + grid[1:]) / 2, grid[-1:]])
    by_lot = game.varied(ties=RANDOM)
    for totals in _minimising_regret(by_lot, grid, _FALLBACK_ROUNDS):
        quantiles = np.hstack([totals[:, :1], totals])
        yield "regret minimisation", Bidding.through(levels, quantiles)
