"""Strategies under private values, what they earn, and a bound on what deviating would gain.

Higher values gain more from winning, so some best reply always bids more with a higher value. Such
a strategy is fixed by its distribution of bids: the value at a quantile makes the bid at that
quantile. One form thus holds the pure strategies of continuous values and the mixed strategies of
discrete ones.

Each bid is a line in the bidder's value: the value times the chance of winning, less the expected
payment. The best reply is the upper envelope of those lines, found in one pass over the bids. The
gain from deviating is then convex in the value, so over a cell of the prior it is greatest at an
end, and the bound holds for the true distribution and not only for its table.

Between two levels the chance of winning is a product of rising linear functions, and so is convex.
That bounds what real bids between the levels can earn, from above and from below.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.auctions.priors import Prior
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    FIRST_PRICE,
    RANDOM,
)
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

# Smaller chances count as none, so that dividing by them cannot overflow.
_NEGLIGIBLE = 1e-100
# A tenth of the usual tolerance, so that the outline of an equilibrium is still one.
_STRAIGHT = 1e-7


@dataclass(frozen=True, eq=False)
class Bidding:
    """Everyone's distribution of bids, which is uniform between neighbouring levels.

    Attributes:
        below: ``[bidder, level]``, the chance of staying out or bidding less than the level.
        up_to: The same, with bids of the level itself.
    """

    levels: Floats
    below: Floats
    up_to: Floats

    @classmethod
    def on_grid(cls, grid: Floats, cumulative: Floats) -> "Bidding":
        """From the running totals of the chances of staying out and of each bid."""
        totals = np.maximum.accumulate(cumulative.clip(0, 1), axis=1)
        totals[:, -1] = 1
        return cls(grid, totals[:, :-1], totals[:, 1:])

    @classmethod
    def through(cls, bids: Floats, quantiles: Floats) -> "Bidding":
        """From ascending points of each ``quantiles[bidder]`` against shared bids."""
        levels, first, count = np.unique(bids, return_index=True, return_counts=True)
        return cls(levels, quantiles[:, first], quantiles[:, first + count - 1])

    def knots(self, bidder: int) -> Floats:
        """The quantiles at which the bidder reaches and leaves each level."""
        return np.stack([self.below[bidder], self.up_to[bidder]], axis=1).ravel()

    def outline(self, bidder: int, most: int) -> dict[str, Floats]:
        """The bids at about `most` quantiles or fewer, between which they rise in straight lines.

        Below the first quantile the bidder stays out.
        """
        quantiles, bids = self.knots(bidder), self.levels.repeat(2)
        # The distance along the curve orders its points even where it is flat or upright.
        heights = (bids - bids[0]) / (np.ptp(bids) or 1)
        along, kept = quantiles + heights, np.array([0, len(bids) - 1])
        while len(kept) < most:
            errors = np.abs(np.interp(along, along[kept], quantiles[kept]) - quantiles)
            bent = np.maximum.reduceat(errors, kept[:-1]) > _STRAIGHT
            if not len(middles := np.setdiff1d((kept[:-1] + kept[1:])[bent] // 2, kept)):
                break
            kept = np.union1d(kept, middles)
        return {"quantiles": quantiles[kept], "bids": bids[kept]}

    def bid(self, bidder: int, prior: Prior, values: Any) -> Floats:
        """The bids of these values, or their median bids where they mix. NaN is staying out."""
        quantiles = (prior.chance_below(values) + prior.cdf(values)) / 2
        knots = self.knots(bidder)
        bids = np.interp(np.clip(quantiles, 1e-15, 1 - 1e-15), knots, self.levels.repeat(2))
        out = (quantiles < knots[0]) | (knots[0] == 1) | (np.asarray(values) < self.levels[0])
        return np.where(out & (knots[0] > 0), np.nan, bids)

    def probabilities(self, bidder: int, prior: Prior) -> Floats:
        """``[cell, choice]`` on a grid, where choice 0 is staying out."""
        totals = np.concatenate([[0], self.below[bidder], [1]])
        reached = totals.clip(prior.edges[:-1, None], prior.edges[1:, None])
        return np.diff(reached, axis=1) / prior.masses[:, None]


@dataclass(frozen=True, eq=False)
class Habits(Bidding):
    """What learners do on a grid. Their bids need not rise with their values.

    Attributes:
        tables: For each bidder, ``[type, choice]``, where choice 0 is staying out.
        types: For each bidder, the type to which each cell of its prior belongs.
    """

    tables: Sequence[Floats]
    types: Sequence[NDArray[np.intp]]

    def bid(self, bidder: int, prior: Prior, values: Any) -> Floats:
        """The mean bids of these values when they bid, or NaN if they mostly stay out."""
        table = self.tables[bidder]
        means = table[:, 1:] @ self.levels / (1 - table[:, 0]).clip(0.5)
        cells = np.searchsorted(prior.highs[:-1], values)
        return np.where(table[:, 0] > 0.5, np.nan, means)[self.types[bidder][cells]]

    def probabilities(self, bidder: int, prior: Prior) -> Floats:
        return self.tables[bidder][self.types[bidder]]


@dataclass(frozen=True)
class Assessment:
    """Expectations for each bidder.

    Attributes:
        gains: A bound on what each gains by changing its whole strategy, before seeing its value.
        worst_gains: A bound on what it gains knowing its value, for all but a millionth of values.
    """

    wins: Floats
    payments: Floats
    payoffs: Floats
    gains: Floats
    worst_gains: Floats

    @property
    def regret(self) -> float:
        return float(self.gains.max())


def best_payoffs(wins: Floats, payments: Floats, values: Floats) -> Floats:
    """The most that each value earns by staying out or with one of the bids, which ascend."""
    from scipy.optimize import isotonic_regression

    wins = np.maximum.accumulate(np.append(0, np.where(wins < _NEGLIGIBLE, 0, wins)))
    # Of the bids that win equally often, the first is the cheapest.
    useful = np.append(True, np.diff(wins) > 0)
    wins, payments = wins[useful], np.append(0, payments)[useful]
    if len(wins) == 1:
        return np.zeros_like(values)
    # Pooling the slopes of payment against chance leaves their lower convex hull, in linear time.
    hull = isotonic_regression(np.diff(payments) / np.diff(wins), weights=np.diff(wins))
    best = hull.blocks[np.searchsorted(hull.x[hull.blocks[:-1]], values)]
    return values * wins[best] - payments[best]


def assess(game: PrivateValueAuction, bidding: Bidding, *, truthful: bool = False) -> Assessment:
    """Judge strategies against every permitted deviation. No solver is consulted.

    Args:
        truthful: The bids are the values in a second-price auction, and so are dominant.
    """
    below, up_to = bidding.below, bidding.up_to
    under, over = _rivals(below, below), _rivals(up_to, up_to)
    level = _with_random_ties(below, up_to) if game.rules.ties == RANDOM else _rivals(below, up_to)
    halfway = (up_to[:, :-1] + below[:, 1:]) / 2
    # A convex function is nowhere further below its chord than twice as far as in the middle.
    sags = (over[:, :-1] + under[:, 1:] - 2 * _rivals(halfway, halfway)).clip(0)
    rows = []
    for bidder, prior in enumerate(game.bidders):
        wins = np.stack([under[bidder], level[bidder], over[bidder]], axis=1)
        payments = _payments(game, bidding.levels, wins)
        if isinstance(bidding, Habits):
            rows.append(_learner(prior, bidding, bidder, wins[:, 1], payments[:, 1]))
        else:
            current_budget().check()
            rows.append(
                _bidder(game, prior, bidding, bidder, wins, payments, sags[bidder], truthful)
            )
    return Assessment(*np.array(rows).T)


def _rivals(earlier: Floats, later: Floats) -> Floats:
    """For each bidder, the product of the rows of `earlier` before it and of `later` after it."""
    products = np.ones_like(earlier)
    before, after = np.ones((2, earlier.shape[1]))
    for bidder in range(1, len(earlier)):
        before *= earlier[bidder - 1]
        after *= later[-bidder]
        products[bidder] *= before
        products[-1 - bidder] *= after
    return products


def _with_random_ties(below: Floats, up_to: Floats) -> Floats:
    """Give each tied bidder a uniform lot, and integrate exactly over the bidder's own."""
    wins = _rivals(below, below)
    tied = (up_to > below).any(axis=0)
    low, step = below[:, tied], (up_to - below)[:, tied]
    nodes, weights = np.polynomial.legendre.leggauss((len(below) + 1) // 2)
    beaten = (low + step * (node + 1) / 2 for node in nodes)
    wins[:, tied] = sum(w / 2 * _rivals(b, b) for w, b in zip(weights, beaten, strict=True))
    return wins


def _payments(game: PrivateValueAuction, levels: Floats, wins: Floats) -> Floats:
    """Expected payments for bids just under, at and just over each level."""
    if game.rules.format == FIRST_PRICE:
        return wins * levels[:, None]
    bids = levels.repeat(3)
    if game.rules.format == ALL_PAY:
        return bids.reshape(-1, 3)
    prices = np.append(game.reserve, (bids[:-1] + bids[1:]) / 2)
    return np.cumsum(prices * np.diff(wins.ravel(), prepend=0)).reshape(-1, 3)


def _bidder(
    game: PrivateValueAuction,
    prior: Prior,
    bidding: Bidding,
    bidder: int,
    wins: Floats,
    payments: Floats,
    sags: Floats,
    truthful: bool,
) -> tuple[float, ...]:
    # Quantiles are cut into pieces, each within one cell of values and one stretch of bids.
    # Stretch 0 is staying out; after it come each level and each gap between levels in turn.
    knots = np.append(0, bidding.knots(bidder))
    cuts = np.union1d(prior.edges, knots)
    masses, middles = np.diff(cuts), (cuts[:-1] + cuts[1:]) / 2
    cells = np.searchsorted(prior.edges[1:-1], cuts[:-1], "right")
    stretch = np.searchsorted(knots[1:-1], cuts[:-1], "right")
    along = (middles - knots[stretch]) / np.diff(knots)[stretch]
    won, paid = _ends(wins)[:, stretch], _ends(payments)[:, stretch]
    win, payment = (ends[0] + along * (ends[1] - ends[0]) for ends in (won, paid))
    means = prior.means[cells] if prior.discrete else prior.value_at(middles)
    earned = masses @ win, masses @ payment, masses @ (means * win - payment)
    if truthful:
        return *earned, 0.0, 0.0

    values = np.stack([prior.lows, prior.highs])
    if game.grid is None:
        best = best_payoffs(wins.ravel(), payments.ravel(), values)[:, cells]
        sag, stake = np.zeros(len(knots) - 1), prior.highs[cells]
        sag[2::2] = sags
        if game.rules.format == FIRST_PRICE:
            best += (np.diff(bidding.levels) * (wins[1:, 0] - wins[:-1, 2])).max(initial=0) / 4
            stake = stake - bidding.levels[(stretch - 1).clip(0) // 2]
        best += stake.clip(0) * sag[stretch]
    else:
        best = best_payoffs(wins[:, 1], payments[:, 1], values)[:, cells]
    gains = (best - (values[:, cells] * won[:, None] - paid[:, None])).max(axis=(0, 1)).clip(0)
    # One value may mix over several pieces, and then gains their average.
    of_cells = np.bincount(cells, masses * gains) / prior.masses
    of_values = np.where((prior.lows < prior.highs)[cells], gains, of_cells[cells])
    return *earned, masses @ gains + prior.tail, _worst(of_values, masses)


def _worst(gains: Floats, masses: Floats) -> float:
    return float(np.quantile(gains, 1 - 1e-6, weights=masses, method="inverted_cdf"))


def _ends(points: Floats) -> Floats:
    """``[start or end, stretch]``, from ``[level, just under or at or just over]``."""
    starts, ends = points[:, 1:].ravel()[:-1], points[:, :2].ravel()[1:]
    return np.stack([np.append(0, starts), np.append(0, ends)])


def _learner(
    prior: Prior, habits: Habits, bidder: int, wins: Floats, payments: Floats
) -> tuple[float, ...]:
    table, types = habits.tables[bidder][:, 1:], habits.types[bidder]
    win, payment = (table @ wins)[types], (table @ payments)[types]
    values = np.stack([prior.lows, prior.highs])
    gains = (best_payoffs(wins, payments, values) - (values * win - payment)).max(axis=0).clip(0)
    earned = np.stack([win, payment, prior.means * win - payment]) @ prior.masses
    return *earned, prior.masses @ gains + prior.tail, _worst(gains, prior.masses)
