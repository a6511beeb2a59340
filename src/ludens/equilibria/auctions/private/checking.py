"""What strategies earn, and a bound on what deviating would gain. No solver is consulted.

Each bid is a line in the bidder's value: the value times the chance of winning, less the expected
payment. The best reply is the upper envelope of those lines, found in one pass over the bids. The
gain from deviating is then convex in the value, so over a cell of the prior it is greatest at an
end, and the bound holds for the true distribution and not only for its table.

Between two levels the chance of winning is a product of rising linear functions, and so is convex.
That bounds what real bids between the levels can earn, from above and from below.
"""

from dataclasses import dataclass

import numpy as np

from ludens.equilibria.auctions.private.priors import Prior
from ludens.equilibria.auctions.private.sale import Bidding, Habits, Sale
from ludens.equilibria.auctions.rules import ALL_PAY, FIRST_PRICE, RANDOM, SECOND_PRICE
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

# Smaller chances count as none, so that dividing by them cannot overflow.
_NEGLIGIBLE = 1e-100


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


def assess(sale: Sale, bidding: Bidding) -> Assessment:
    """Judge strategies against every deviation that the sale permits."""
    below, up_to = bidding.below, bidding.up_to
    under, over = _rivals(below, below), _rivals(up_to, up_to)
    level = _with_random_ties(below, up_to) if sale.rules.ties == RANDOM else _rivals(below, up_to)
    halfway = (up_to[:, :-1] + below[:, 1:]) / 2
    # A convex function is nowhere further below its chord than twice as far as in the middle.
    sags = (over[:, :-1] + under[:, 1:] - 2 * _rivals(halfway, halfway)).clip(0)
    rows = []
    for bidder, prior in enumerate(sale.bidders):
        wins = np.stack([under[bidder], level[bidder], over[bidder]], axis=1)
        payments = _payments(sale, bidding.levels, wins)
        if isinstance(bidding, Habits):
            rows.append(_learner(prior, bidding, bidder, wins[:, 1], payments[:, 1]))
        else:
            current_budget().check()
            rows.append(_bidder(sale, prior, bidding, bidder, wins, payments, sags[bidder]))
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


def _payments(sale: Sale, levels: Floats, wins: Floats) -> Floats:
    """Expected payments for bids just under, at and just over each level."""
    if sale.rules.format == FIRST_PRICE:
        return wins * levels[:, None]
    bids = levels.repeat(3)
    if sale.rules.format == ALL_PAY:
        return bids.reshape(-1, 3)
    prices = np.append(sale.reserve, (bids[:-1] + bids[1:]) / 2)
    return np.cumsum(prices * np.diff(wins.ravel(), prepend=0)).reshape(-1, 3)


def _bidder(
    sale: Sale,
    prior: Prior,
    bidding: Bidding,
    bidder: int,
    wins: Floats,
    payments: Floats,
    sags: Floats,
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
    if sale.grid is None and sale.rules.format == SECOND_PRICE:
        return *earned, 0.0, 0.0  # Only truthful bids come here, and they are dominant.

    values = np.stack([prior.lows, prior.highs])
    if sale.grid is None:
        best = best_payoffs(wins.ravel(), payments.ravel(), values)[:, cells]
        sag, stake = np.zeros(len(knots) - 1), prior.highs[cells]
        sag[2::2] = sags
        if sale.rules.format == FIRST_PRICE:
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
