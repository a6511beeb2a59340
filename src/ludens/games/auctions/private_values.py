"""An auction of one item, whose bidders draw their values independently and see only their own.

Bidder i's value is drawn from ``priors[kinds[i]]``. A sample is saved as its values and their
probabilities. A distribution outside SciPy's named families has no written form, and cannot be
saved.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np

from ludens.games.auctions.priors import Prior, prior_of
from ludens.games.auctions.rules import (
    ALL_PAY,
    GENERALISED,
    LOWEST_INDEX,
    SECOND_PRICE,
    VCG,
    Amount,
    Rules,
    bid_grid,
    bidder_names,
    for_each_bidder,
    shown,
)
from ludens.games.numbers import Floats, exact
from ludens.games.stakes import stakes
from ludens.results import Displayable
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import markets as limits
from ludens.runtime.options import one_or_several

# A range of so many times the stakes is due to outliers, and not to a long tail.
_FAR = 8
_RARE = 1e-9


@dataclass(frozen=True, init=False, eq=False, repr=False)
class PrivateValueAuction(Displayable):
    """A sealed-bid auction of one item, in which each bidder knows only its own value.

    Values are independent, and a bidder may always stay out. Its other arguments are those of
    `auction`.

    Args:
        players: A name for each bidder.
        title: The game's title.

    Example:
        >>> PrivateValueAuction("all-pay", "sample:1..3", bidders=4, bids="0..3")
        <PrivateValueAuction all-pay with 4 bidders>
    """

    rules: Rules
    players: tuple[str, ...]
    distributions: tuple[Prior, ...]
    kinds: tuple[int, ...]
    bids: tuple[Amount, ...] | None
    title: str

    def __init__(
        self,
        format: str,
        values: Any,
        *,
        bids: Any = None,
        bidders: int | None = None,
        reserve: Any = 0,
        ties: str = LOWEST_INDEX,
        players: Iterable[object] | None = None,
        title: str = "",
    ) -> None:
        rules = Rules.read(format, reserve, ties)
        if rules.format == GENERALISED:
            raise InputError("Generalised second price needs public values.")
        # A range is one sample of values.
        given = for_each_bidder(
            [values] if isinstance(values, range) else one_or_several(values), bidders
        )
        if not given:
            raise InputError("Give a distribution of values, such as uniform:0,1.")
        limits.MAX_PRIVATE_BIDDERS.require(len(given))
        distributions, kinds = _distinct(given)
        self.__dict__.update(
            rules=replace(rules, format=SECOND_PRICE) if rules.format == VCG else rules,
            players=bidder_names(players, len(given)),
            distributions=distributions,
            kinds=kinds,
            bids=None if bids is None else bid_grid(bids),
            title=str(title),
        )
        self._check_bids()

    def _check_bids(self) -> None:
        if self.bids is not None:
            limits.MAX_PRIVATE_BIDS.require(
                len(self.bids), "Leave them out to permit any real bid."
            )
            if self.bids[-1] < self.rules.reserve:
                raise InputError(f"Every bid is below the reserve of {shown(self.rules.reserve)}.")

    def varied(self, bids: Any = None, **rules: Any) -> "PrivateValueAuction":
        """The same bidders under other rules, or on another grid."""
        other = object.__new__(PrivateValueAuction)
        other.__dict__.update(
            {each.name: getattr(self, each.name) for each in fields(self)},
            rules=replace(self.rules, **rules),
            bids=self.bids if bids is None else bid_grid(bids),
        )
        other._check_bids()
        return other

    def _identity(self) -> tuple[object, ...]:
        written = [prior.written or prior for prior in self.distributions]
        return self.rules, self.players, self.bids, self.kinds, written

    def __eq__(self, other: object) -> bool:
        """Games are equal when all but their titles are."""
        return isinstance(other, PrivateValueAuction) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash((self.rules, self.players, self.bids, self.kinds))

    def __repr__(self) -> str:
        return f"<PrivateValueAuction {self.rules.format} with {len(self.players)} bidders>"

    @cached_property
    def priors(self) -> list[Prior]:
        # The distributions, each with an edge at the reserve.
        return [prior.split_at(self.reserve) for prior in self.distributions]

    @cached_property
    def grid(self) -> Floats | None:
        """The permitted bids that meet the reserve, or None if any real bid is permitted."""
        if self.bids is None:
            return None
        return np.unique([float(bid) for bid in self.bids if bid >= self.rules.reserve])

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Limits on each bidder's payoff. Real bids are taken to stop at the highest value."""
        ends = [
            (min(p.chances), max(p.chances))
            if p.sample and len(p.sample[0]) <= limits.MAX_TYPED_VALUES
            else (exact(p.lows[0]), exact(p.highs[-1]))
            for p in self.distributions
        ]
        top = self.bids[-1] if self.bids else max(high for _, high in ends)
        return tuple(
            (
                Fraction(min(0, (min(low, 0) if self.rules.format == ALL_PAY else low) - top)),
                Fraction(max(0, high - self.rules.reserve)),
            )
            for low, high in (ends[kind] for kind in self.kinds)
        )

    @property
    def bidders(self) -> list[Prior]:
        return [self.priors[kind] for kind in self.kinds]

    @property
    def reserve(self) -> float:
        return float(self.rules.reserve)

    @cached_property
    def usual_values(self) -> tuple[float, float]:
        # The least and the highest value, without any that lie far from the usual price. Whatever
        # the format, the price is about the second highest value.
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
        # The range of the usual payoffs, in which tolerances are measured.
        low, top = self.usual_values
        least = max(self.reserve, low)
        if self.rules.format != ALL_PAY and top > least:
            return top - least
        return abs(top) or 1.0


def _distinct(given: Sequence[Any]) -> tuple[tuple[Prior, ...], tuple[int, ...]]:
    """The different distributions, and which of them each bidder has."""
    priors: list[Prior] = []
    kinds: dict[int, int] = {}
    for item in {id(item): item for item in given}.values():
        prior = interruptibly(partial(prior_of, item))
        kinds[id(item)] = next((k for k, p in enumerate(priors) if p.equals(prior)), len(priors))
        if kinds[id(item)] == len(priors):
            priors.append(prior)
        limits.MAX_DISTRIBUTIONS.require(len(priors))
    return tuple(priors), tuple(kinds[id(item)] for item in given)
