"""What `auction` says when values are private."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.auctions.private import optimal
from ludens.equilibria.auctions.private.checking import Assessment
from ludens.equilibria.auctions.private.priors import Prior
from ludens.equilibria.auctions.private.sale import Bidding, Sale
from ludens.equilibria.auctions.rules import SECOND_PRICE, TITLES, shown
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_REPORTED_VALUES
from ludens.runtime.options import whole_number

_MAX_COLUMNS = 6


@dataclass(frozen=True, kw_only=True, eq=False)
class BidFunctions(Result):
    """How bidders with private values bid, in equilibrium or after learning.

    Attributes:
        bidding: The strategies; None, like `assessment`, if work stopped before there were any.
        method: The solver's method, or the learner.
        rounds: How long the learners played, or None if these are not learners.
    """

    sale: Sale
    bidding: Bidding | None
    assessment: Assessment | None
    method: str
    tolerance: float
    rounds: int | None = None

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
        most = optimal.greatest_welfare(self.sale)
        return min(1.0, float(welfare) / most) if most else 1.0

    @cached_property
    def optimal_revenue(self) -> float:
        """The most that any auction can raise from these bidders."""
        return optimal.greatest_revenue(self.sale)

    @cached_property
    def optimal_reserves(self) -> list[float]:
        """Each bidder's reserve in the optimal auction."""
        prices = [optimal.monopoly_price(prior) for prior in self.sale.priors]
        return [prices[kind] for kind in self.sale.kinds]

    def bid(self, value: Any, bidder: int = 0) -> Any:
        """The bid for a value or an array of them, with NaN for staying out.

        Where a value mixes over bids this is their median, or for learners their mean.
        """
        bidding, prior = self._strategy(bidder)
        values = np.asarray(value, dtype=float)
        if self.sale.grid is None and self.sale.rules.format == SECOND_PRICE:
            return np.where(values < self.sale.reserve, np.nan, values)[()]
        return bidding.bid(bidder, prior, values)[()]

    def probabilities(self, bidder: int = 0) -> Floats:
        """For discrete values on a grid: a row for each value, in ascending order, with the chance
        of staying out and then that of each bid that meets the reserve.
        """
        bidding, prior = self._strategy(bidder)
        if self.sale.grid is None or (prior.lows < prior.highs).any():
            raise InputError("A table of probabilities needs discrete values and a grid of bids.")
        return bidding.probabilities(bidder, prior)

    def _strategy(self, bidder: int) -> tuple[Bidding, Prior]:
        if self.bidding is None:
            raise InputError(f"There are no bids, because the work stopped ({self.stopped}).")
        last = len(self.sale.kinds) - 1
        return self.bidding, self.sale.bidders[whole_number("The bidder", bidder, 0, last)]

    @cached_property
    def _curves(self) -> list[tuple[Floats, Floats]]:
        """Each bidder's values and bids: every value if they are few, and otherwise percentiles."""
        curves = []
        for bidder, prior in enumerate(self.sale.bidders):
            values = prior.lows
            if len(values) > MAX_REPORTED_VALUES:
                quantiles = np.linspace(0, 1, 201)
                values = prior.value_at(quantiles[1:-1] if prior.tail else quantiles)
            curves.append((values, self.bid(values, bidder)))
        return curves

    def _groups(self) -> dict[str, int]:
        """The first of each run of bidders who share a distribution and bid alike, by label."""
        firsts, kinds, bids = [0], self.sale.kinds, [curve[1] for curve in self._curves]
        for i in range(1, len(kinds)):
            if kinds[i] != kinds[i - 1] or not np.array_equal(bids[i], bids[i - 1], equal_nan=True):
                firsts.append(i)
        return {
            f"Bidder {end}" if end == first + 1 else f"Bidders {first + 1}–{end}": first
            for first, end in zip(firsts, [*firsts[1:], len(kinds)], strict=True)
        }

    def content(self) -> dict[str, Any]:
        profile = self.assessment and {
            "values": [values for values, _ in self._curves],
            "bids": [bids for _, bids in self._curves],
            "wins": self.assessment.wins,
            "payments": self.assessment.payments,
            "payoffs": self.assessment.payoffs,
            "regret": self.regret,
            "interim_regret": self.assessment.worst_gains.max(),
        }
        if profile and self.bidding and self.sale.grid is not None:
            chances = self.bidding.up_to - self.bidding.below
            profile |= {"grid": self.sale.grid, "bid_frequencies": chances}
        return {
            "format": self.sale.rules.format,
            "reserve": self.sale.reserve,
            "converged": self.converged,
            "complete": False,
            "equilibria": [profile] if self.converged else [],
            "profile": profile,
            "regret": self.regret,
            "tolerance": self.tolerance,
            "method": self.method,
            "rounds": self.rounds,
            "revenue": self.revenue,
            "efficiency": self.efficiency,
            "optimal_revenue": self.optimal_revenue,
            "optimal_reserves": self.optimal_reserves,
        }

    def heading(self) -> str:
        return f"{TITLES[self.sale.rules.format]} with private values"

    def describe(self) -> Sequence[Block]:
        if not (found := self.assessment):
            return [Text(f"Stopped ({self.stopped}) before any bids were found.", "warning")]
        groups, reserves, priors = self._groups(), self.optimal_reserves, self.sale.bidders
        # Ties may favour some of those who bid alike, so a group's figures are its means.
        starts = list(groups.values())
        sizes = np.diff(starts, append=len(priors))
        means = np.add.reduceat([found.wins, found.payments, found.payoffs], starts, axis=1) / sizes
        rows = [
            [name, priors[i].label, f"{wins:.2%}", *map(self.rounded, [*money, reserves[i]])]
            for (name, i), (wins, *money) in zip(groups.items(), means.T, strict=True)
        ]
        titles = ["", "Values", "Wins", "Pays", "Earns", "Optimal reserve"]
        return [
            self._verdict(),
            Text(f"{self.sale.rules.terms()} {permitted(self.sale)}"),
            self._bid_table(dict(list(groups.items())[:_MAX_COLUMNS])),
            Table("Each bidder's expectations", titles, rows, 2),
            Text(
                f"Revenue is {self.rounded(self.revenue)}, against "
                f"{self.rounded(self.optimal_revenue)} in Myerson's optimal auction. "
                f"Efficiency is {self.efficiency:.2%}."
            ),
        ]

    def rounded(self, number: float) -> str:
        """An amount of money, without the digits that the tables of quantiles do not support."""
        low, top = self.sale.usual_values
        spread = top - low or abs(top) or 1
        places = 4 - int(np.floor(np.log10(spread * 1.001)))
        return "out" if np.isnan(number) else shown(round(float(number), places))

    def _verdict(self) -> Text:
        gain = f"No bidder can expect to gain more than {bound_text(self.regret)} by deviating."
        stopped = f" Stopped: {self.stopped}." if self.stopped else ""
        if self.rounds is not None:
            played = f"The average play of {self.method} over {counted(self.rounds, 'round')}."
            return Text(f"{played} {gain}{stopped}", "warning" if stopped else "lead")
        if not self.converged:
            bound = f"The gain from deviating may be as much as {bound_text(self.regret)}"
            missed = f"{bound}, over the tolerance of {self.tolerance:.2g}.{stopped}"
            return Text(f"Not converged: these are the best bids found. {missed}", "warning")
        if not self.regret and self.sale.grid is None and self.sale.rules.format == SECOND_PRICE:
            return Text("Bidding one's value is a dominant strategy.", "lead")
        return Text(f"An equilibrium, by {self.method}. {gain}", "lead")

    def _bid_table(self, groups: dict[str, int]) -> Table:
        priors = [self.sale.bidders[i] for i in groups.values()]
        values = np.unique(np.concatenate([prior.lows for prior in priors]))
        if not all(prior.discrete for prior in priors):
            low = max(0, min(self._curves[i][0][0] for i in groups.values()))
            steps = np.linspace(low, max(prior.top for prior in priors), 11)[1:]
            atoms = [p.lows for p in priors if len(p.lows) <= 10]
            values = np.unique(np.concatenate([[float(self.rounded(v)) for v in steps], *atoms]))
        elif len(values) > 12:
            values = np.quantile(values, np.linspace(0, 1, 11), method="nearest")
        columns = [[shown(float(value)) for value in values]]
        for i, prior in zip(groups.values(), priors, strict=True):
            possible = (prior.lows[0] <= values) & (values <= prior.highs[-1])
            if prior.discrete:
                possible = prior.cdf(values) > prior.chance_below(values)
            bids = zip(self.bid(values, i), possible, strict=True)
            columns.append([self.rounded(bid) if drawn else "" for bid, drawn in bids])
        notes = []
        if self.rounds is not None or any(prior.discrete for prior in priors):
            middle = "median" if self.rounds is None else "mean"
            notes.append(f"Where a value mixes over bids, their {middle} is shown.")
        if len(groups) < len(self._groups()):
            notes.append("The JSON has every bidder.")
        rows = list(zip(*columns, strict=True))
        return Table("Bids", ["Value", *groups], rows, note=" ".join(notes))

    def series(self, label: str, bidder: int) -> Series:
        """One bidder's bid function, for drawing."""
        values, bids = self._curves[bidder]
        return Series(label, list(values), list(bids), "dots" if len(values) <= 30 else "line")

    def figures(self) -> Sequence[Figure]:
        if not self.assessment:
            return ()
        lines = [self.series(name, i) for name, i in list(self._groups().items())[:16]]
        caption = "" if self.converged else "These bids are not an equilibrium within tolerance."
        panel = Panel(self.heading(), "Value", "Bid", lines)
        return [LineChart(name="bids", title="Bid functions", caption=caption, panels=[panel])]


def permitted(sale: Sale) -> str:
    """Which bids may be made, as a sentence."""
    if sale.grid is None:
        return "Bids may be any real numbers."
    ends = f"from {shown(float(sale.grid[0]))} to {shown(float(sale.grid[-1]))}"
    return f"The grid has {counted(len(sale.grid), 'bid')}, {ends}."


def bound_text(gain: float) -> str:
    """Two digits, rounded up so that it is still a bound."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(gain)):.2g}"
