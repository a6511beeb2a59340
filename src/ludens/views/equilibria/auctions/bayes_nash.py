"""Bid functions under private values, and formats compared."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.auctions.bayes_nash import BidFunctions, Comparison
from ludens.games.auctions.rules import (
    SECOND_PRICE,
    shown,
)
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Solution, Table, Text
from ludens.results.charts import LineChart, Panel, RankingChart, Series
from ludens.results.values import counted
from ludens.runtime.limits import markets as limits
from ludens.views import SolutionView
from ludens.views.games.auctions import permitted, terms
from ludens.views.sentences import if_stopped

_MAX_COLUMNS = 6


class BidFunctionsView(SolutionView[BidFunctions]):
    @cached_property
    def _curves(self) -> list[tuple[Floats, Floats]]:
        """Each bidder's values and bids: every value if they are few, and otherwise percentiles."""
        curves = []
        for bidder, prior in enumerate(self.shown.game.bidders):
            values = prior.lows
            if len(values) > limits.MAX_REPORTED_VALUES:
                quantiles = np.linspace(0, 1, 201)
                values = prior.value_at(quantiles[1:-1] if prior.tail else quantiles)
            curves.append((values, self.details.bid(values, bidder)))
        return curves

    def _groups(self) -> dict[str, int]:
        """The first of each run of bidders who share a distribution and bid alike, by label."""
        firsts, kinds, bids = [0], self.shown.game.kinds, [curve[1] for curve in self._curves]
        for i in range(1, len(kinds)):
            if kinds[i] != kinds[i - 1] or not np.array_equal(bids[i], bids[i - 1], equal_nan=True):
                firsts.append(i)
        names = self.shown.game.players
        return {
            names[first] if end == first + 1 else f"Bidders {first + 1}–{end}": first
            for first, end in zip(firsts, [*firsts[1:], len(kinds)], strict=True)
        }

    def content(self) -> dict[str, Any]:
        profile = self.details.assessment and {
            "values": [values for values, _ in self._curves],
            "bids": [bids for _, bids in self._curves],
            "wins": self.details.assessment.wins,
            "payments": self.details.assessment.payments,
            "payoffs": self.details.assessment.payoffs,
            "regret": self.details.regret,
            "interim_regret": self.details.assessment.worst_gains.max(),
        }
        if profile and self.details.bidding and self.shown.game.grid is not None:
            chances = self.details.bidding.up_to - self.details.bidding.below
            profile |= {"grid": self.shown.game.grid, "bid_frequencies": chances}
        return {
            "format": self.shown.game.rules.format,
            "reserve": self.shown.game.reserve,
            "converged": self.details.converged,
            "complete": False,
            "equilibria": [
                {**(profile or {}), "strategies": own.strategies} for own in self.shown.equilibria
            ],
            "profile": profile,
            "regret": self.details.regret,
            "tolerance": self.details.tolerance,
            "method": self.shown.method,
            "rounds": self.details.rounds,
            "revenue": self.details.revenue,
            "efficiency": self.details.efficiency,
            "optimal_revenue": self.details.optimal_revenue,
            "optimal_reserves": self.details.optimal_reserves,
        }

    def describe(self) -> Sequence[Block]:
        if not (found := self.details.assessment):
            return if_stopped(self.shown, "before any bids were found")
        groups, reserves, priors = (
            self._groups(),
            self.details.optimal_reserves,
            self.shown.game.bidders,
        )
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
            Text(f"{terms(self.shown.game.rules)} {permitted(self.shown.game)}"),
            self._bid_table(dict(list(groups.items())[:_MAX_COLUMNS])),
            Table("Each bidder's expectations", titles, rows, 2),
            Text(
                f"Revenue is {self.rounded(self.details.revenue)}, against "
                f"{self.rounded(self.details.optimal_revenue)} in Myerson's optimal auction. "
                f"Efficiency is {self.details.efficiency:.2%}."
            ),
        ]

    def rounded(self, number: float) -> str:
        """An amount of money, without the digits that the tables of quantiles do not support."""
        low, top = self.shown.game.usual_values
        spread = top - low or abs(top) or 1
        places = 4 - int(np.floor(np.log10(spread * 1.001)))
        # Numerical error must not send equal amounts, such as 17/32, to both sides of a tie.
        steady = round(float(number), places + 1)
        return "out" if np.isnan(number) else shown(round(steady, places))

    def _verdict(self) -> Text:
        most, rounds = _bound_text(self.details.regret), self.details.rounds
        gain = f"No bidder can expect to gain more than {most} by deviating."
        stopped = f" Stopped: {self.shown.stopped}." if self.shown.stopped else ""
        if rounds is not None:
            played = f"The average play of {self.shown.method} over {counted(rounds, 'round')}."
            return Text(f"{played} {gain}{stopped}", "warning" if stopped else "lead")
        if not self.details.converged:
            bound = f"The gain from deviating may be as much as {most}"
            missed = f"{bound}, over the tolerance of {self.details.tolerance:.2g}.{stopped}"
            return Text(f"Not converged: these are the best bids found. {missed}", "warning")
        if (
            not self.details.regret
            and self.shown.game.grid is None
            and self.shown.game.rules.format == SECOND_PRICE
        ):
            return Text("Bidding one's value is a dominant strategy.", "lead")
        return Text(f"This equilibrium was found by {self.shown.method}. {gain}", "lead")

    def _bid_table(self, groups: dict[str, int]) -> Table:
        priors = [self.shown.game.bidders[i] for i in groups.values()]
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
            bids = zip(self.details.bid(values, i), possible, strict=True)
            columns.append([self.rounded(bid) if drawn else "" for bid, drawn in bids])
        notes = []
        if self.details.rounds is not None or any(prior.discrete for prior in priors):
            middle = "median" if self.details.rounds is None else "mean"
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
        if not self.details.assessment:
            return ()
        lines = [self.series(name, i) for name, i in list(self._groups().items())[:16]]
        caption = (
            "" if self.details.converged else "These bids are not an equilibrium within tolerance."
        )
        panel = Panel(self.heading(), "Value", "Bid", lines)
        return [LineChart(name="bids", title="Bid functions", caption=caption, panels=[panel])]


class ComparisonView(SolutionView[Comparison]):
    def content(self) -> dict[str, Any]:
        return {**super().content(), "outcomes": [own.content() for own in self.details.outcomes]}

    def heading(self) -> str:
        return "Auction formats compared"

    def describe(self) -> Sequence[Block]:
        rows = [
            [
                outcome.game.rules.format,
                _players(outcome),
                *map(BidFunctionsView(outcome).rounded, (outcome.game.reserve, outcome.revenue)),
                f"{outcome.efficiency:.2%}",
                _bound_text(outcome.regret),
            ]
            for outcome in self.details.outcomes
            if outcome.assessment
        ]
        first = BidFunctionsView(self.details.outcomes[0])
        most = first.rounded(first.details.optimal_revenue)
        titles = ["Format", "Bidders", "Reserve", "Revenue", "Efficiency", "Regret"]
        note = "Regret bounds what any one bidder expects to gain by deviating."
        grids = dict.fromkeys(
            permitted(o.game) for o in self.details.outcomes if o.game.grid is not None
        )
        blocks: list[Block] = [
            Table("Revenue and efficiency", titles, rows, 2, " ".join([note, *grids])),
            Text(f"Myerson's optimal auction raises {most}."),
        ]
        if self.shown.stopped:
            blocks.append(
                Text(f"Stopped ({self.shown.stopped}), so the table is partial.", "warning")
            )
        return blocks

    def figures(self) -> Sequence[Figure]:
        done = {
            f"{o.game.rules.format}, {_players(o)}": o
            for o in self.details.outcomes
            if o.assessment
        }
        if not done:
            return ()
        lines = [BidFunctionsView(outcome).series(label, 0) for label, outcome in done.items()]
        panel = Panel("Bidder 1", "Value", "Bid", lines)
        return [
            LineChart(name="bids", title="Bid functions", panels=[panel]),
            RankingChart(
                name="revenue",
                title="Revenue",
                measure="Expected revenue",
                labels=[*done, "optimal auction"],
                values=[
                    *(o.revenue for o in done.values()),
                    self.details.outcomes[0].optimal_revenue,
                ],
                margins=[0.0] * (len(done) + 1),
            ),
        ]


def _players(outcome: Solution[BidFunctions]) -> str:
    if outcome.rounds is not None:
        return outcome.method
    return "equilibrium" if outcome.converged else "not converged"


def _bound_text(gain: float) -> str:
    """Two digits, rounded up so that it is still a bound."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(gain)):.2g}"
