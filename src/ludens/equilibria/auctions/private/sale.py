"""A private-value auction, and strategies in it.

Higher values gain more from winning, so some best reply always bids more with a higher value. Such
a strategy is fixed by its distribution of bids: the value at a quantile makes the bid at that
quantile. One form thus holds the pure strategies of continuous values and the mixed strategies of
discrete ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.auctions.private.priors import Prior
from ludens.equilibria.auctions.rules import ALL_PAY, Rules
from ludens.games.numbers import Floats
from ludens.games.stakes import stakes

# A range of so many times the stakes is due to outliers, and not to a long tail.
_FAR = 8
_RARE = 1e-9


@dataclass(frozen=True, eq=False)
class Sale:
    """Bidder i draws a value from ``priors[kinds[i]]``.

    Attributes:
        grid: The permitted bids that meet the reserve, or None if any real bid is permitted.
            Staying out, for a payoff of 0, is always permitted.
    """

    rules: Rules
    priors: Sequence[Prior]
    kinds: Sequence[int]
    grid: Floats | None

    @property
    def bidders(self) -> list[Prior]:
        return [self.priors[kind] for kind in self.kinds]

    @property
    def reserve(self) -> float:
        return float(self.rules.reserve)

    @cached_property
    def usual_values(self) -> tuple[float, float]:
        """The least and the highest value, without any that lie far from the usual price.

        Whatever the format, the price is about the second highest value.
        """
        low, top = min(float(p.lows[0]) for p in self.priors), max(p.top for p in self.priors)
        ends = [end for prior in self.priors for end in (prior.lows, prior.highs)]
        values = np.unique(np.concatenate(ends).clip(max=top))
        none_above, one_above = np.ones(len(values)), np.zeros(len(values))
        for prior, count in zip(self.priors, np.bincount(self.kinds), strict=True):
            below = prior.edges[np.searchsorted(prior.highs.clip(max=top), values, "right")]
            one_above = one_above * below**count
            one_above += none_above * count * (1 - below) * below ** (count - 1)
            none_above *= below**count
        chances = np.diff(none_above + one_above, prepend=0)
        middle = values[np.argmax(chances.cumsum() >= 0.5)]
        # A value far below the price loses like any other, so how far does not count.
        counted = (chances > _RARE) | np.isin(values, values[[0, -1]])
        near = stakes(values[counted].clip(min(middle, 0)), chances[counted])
        usual = values[np.abs(values - middle) <= near]
        if len(usual) < 2 or top - low < _FAR * near:
            return low, top
        return float(usual[0]), float(usual[-1])

    @cached_property
    def span(self) -> float:
        """The range of the usual payoffs, in which tolerances are measured."""
        low, top = self.usual_values
        least = max(self.reserve, low)
        if self.rules.format != ALL_PAY and top > least:
            return top - least
        return abs(top) or 1.0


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
