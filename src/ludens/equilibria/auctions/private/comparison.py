"""Revenue and efficiency across formats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.auctions.private.answers import BidFunctions, bound_text, permitted
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel
from ludens.results.charts.ranking import RankingChart


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Result):
    """The formats side by side: each one's equilibrium, and what any learners do."""

    outcomes: Sequence[BidFunctions]

    def content(self) -> dict[str, Any]:
        return {"outcomes": [outcome.content() for outcome in self.outcomes]}

    def heading(self) -> str:
        return "Auction formats compared"

    def describe(self) -> Sequence[Block]:
        rows = [
            [
                outcome.sale.rules.format,
                _players(outcome),
                *map(outcome.rounded, (outcome.sale.reserve, outcome.revenue)),
                f"{outcome.efficiency:.2%}",
                bound_text(outcome.regret),
            ]
            for outcome in self.outcomes
            if outcome.assessment
        ]
        first = self.outcomes[0]
        titles = ["Format", "Bidders", "Reserve", "Revenue", "Efficiency", "Regret"]
        note = "Regret bounds what any one bidder expects to gain by deviating."
        grids = dict.fromkeys(permitted(o.sale) for o in self.outcomes if o.sale.grid is not None)
        blocks: list[Block] = [
            Table("Revenue and efficiency", titles, rows, 2, " ".join([note, *grids])),
            Text(f"Myerson's optimal auction raises {first.rounded(first.optimal_revenue)}."),
        ]
        if self.stopped:
            blocks.append(Text(f"Stopped ({self.stopped}), so the table is partial.", "warning"))
        return blocks

    def figures(self) -> Sequence[Figure]:
        done = {f"{o.sale.rules.format}, {_players(o)}": o for o in self.outcomes if o.assessment}
        if not done:
            return ()
        lines = [outcome.series(label, 0) for label, outcome in done.items()]
        panel = Panel("Bidder 1", "Value", "Bid", lines)
        return [
            LineChart(name="bids", title="Bid functions", panels=[panel]),
            RankingChart(
                name="revenue",
                title="Revenue",
                measure="Expected revenue",
                labels=[*done, "optimal auction"],
                values=[*(o.revenue for o in done.values()), self.outcomes[0].optimal_revenue],
                margins=[0.0] * (len(done) + 1),
            ),
        ]


def _players(outcome: BidFunctions) -> str:
    if outcome.rounds is not None:
        return outcome.method
    return "equilibrium" if outcome.converged else "not converged"
