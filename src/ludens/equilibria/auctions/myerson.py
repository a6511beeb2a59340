"""Yardsticks for any format: the most welfare, and the most revenue (Myerson 1981)."""

from collections.abc import Sequence

import numpy as np

from ludens.games.auctions.priors import Prior
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    amount,
)
from ludens.games.numbers import Floats, exact
from ludens.runtime.errors import InputError


def greatest_welfare(game: PrivateValueAuction) -> float:
    """The expected highest value."""
    return _expected_highest(game, [prior.means for prior in game.priors])


def greatest_revenue(game: PrivateValueAuction) -> float:
    """The revenue of the optimal auction: the expected highest ironed virtual value."""
    from scipy.optimize import isotonic_regression

    virtual = [-np.diff(_takings(prior), append=0) / prior.masses for prior in game.priors]
    pairs = zip(virtual, game.priors, strict=True)
    return _expected_highest(game, [isotonic_regression(v, weights=p.masses).x for v, p in pairs])


def monopoly_price(prior: Prior) -> float:
    """The best price to ask of this bidder alone, which is its reserve in the optimal auction."""
    from scipy.optimize import minimize_scalar

    takings = _takings(prior)
    cell = int(np.argmax(takings))
    price = float(prior.lows[cell])
    if not prior.discrete:
        low, high = prior.lows[max(0, cell - 1)], prior.highs[cell]

        def loss(along: float) -> float:
            asked = low + along * (high - low)
            return float(asked * (prior.cdf(asked) - 1))

        best = minimize_scalar(loss, bounds=(0, 1))
        if -best.fun > takings[cell] * (1 + 1e-13):
            price = float(low + best.x * (high - low))
    return max(0.0, price)


def with_best_reserve(game: PrivateValueAuction) -> PrivateValueAuction:
    """The same auction with the reserve that earns most."""
    if len(game.distributions) > 1:
        raise InputError(
            "One reserve is optimal only for bidders with the same distribution. Leave the "
            "reserve out, and the answer gives each bidder's reserve in the optimal auction."
        )
    best = _best_reserve(game.distributions[0], len(game.kinds), game.rules.format)
    return game.varied(reserve=amount(exact(best)))


def _best_reserve(prior: Prior, bidders: int, form: str) -> float:
    """The reserve that earns most from like bidders.

    Where virtual values rise it excludes the values under the monopoly price, however many bid.
    """
    shares = prior.edges ** (bidders - 1)
    # Revenue per bidder: the reserve when it alone enters, and otherwise the second value.
    seconds = np.diff(shares - (bidders - 1) / bidders * prior.edges**bidders)
    revenues = _takings(prior) * shares[:-1] + np.cumsum((prior.means * seconds)[::-1])[::-1]
    # With many bidders the reserve hardly matters, and rounding must not choose among equals.
    unit = min(prior.top - prior.lows[0], 16 * bidders * abs(revenues.max()))
    near = revenues >= revenues.max() - 1e-7 * unit
    cell = int(np.argmax(np.where(near, _takings(prior), -np.inf)))
    least = monopoly_price(prior) if cell == np.argmax(_takings(prior)) else prior.lows[cell]
    # In an all-pay auction that value must break even when it wins only against lower ones.
    wins = prior.chance_below(least) ** (bidders - 1) if form == ALL_PAY else 1
    return max(0.0, float(least * wins))


def _takings(prior: Prior) -> Floats:
    """The revenue from asking one bidder the least value of each cell."""
    return prior.lows * (1 - prior.edges[:-1])


def _expected_highest(game: PrivateValueAuction, scores: Sequence[Floats]) -> float:
    """The expected highest of 0 and the bidders' scores, which rise from cell to cell."""
    points = np.unique(np.concatenate(scores))
    chances = np.ones(len(points))
    for prior, score, count in zip(game.priors, scores, np.bincount(game.kinds), strict=True):
        chances *= prior.edges[np.searchsorted(score, points, "right")] ** count
    return float(points.clip(0) @ np.diff(chances, prepend=0))
