"""Equilibria of an auction with public values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ludens.equilibria.auctions.public_values import EquilibriumSet, JudgedBids, PureEquilibria
from ludens.games.auctions.public_values import Outcome
from ludens.games.auctions.rules import (
    ALL_PAY,
    FIRST_PRICE,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
    VCG,
    Amount,
    shown,
)
from ludens.results import Block, Figure, Solution, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, listed
from ludens.runtime.limits import markets as limits
from ludens.views import SolutionView
from ludens.views.games.auctions import MAX_ROWS, joined, terms

_MAX_DOTS = 5_000
_CONDITIONS = {
    FIRST_PRICE: "The winning bid is at most the winner's value and at least every other value, "
    "and it is either the reserve or matched by another bid.",
    SECOND_PRICE: "The winning bid is at least every other value, and the price is at most the "
    "winner's value.",
    ALL_PAY: "The winner bids just the reserve, which is at most its value and at least every "
    "other value, and the rest pay nothing.",
}


def listing(solution: Solution[Any]) -> dict[str, Any]:
    """The entries that the JSON of every such solution has."""
    game, found = solution.game, solution.equilibria
    few = len(found) * len(game.players) * len(game.grid or ()) <= limits.MAX_WRITTEN_CHANCES
    return {
        "format": game.rules.format,
        "names": game.players,
        "values": game.values,
        "complete": solution.complete,
        "equilibria": [
            _entries(outcome, strategies=outcome.strategies if few else outcome.bids)
            for outcome in found
        ],
    }


def _entries(outcome: Outcome, **more: Any) -> dict[str, Any]:
    entries = vars(outcome) | more
    del entries["grid"]
    return entries


class PureEquilibriaView(SolutionView[PureEquilibria]):
    def content(self) -> dict[str, Any]:
        return listing(self.shown)

    def describe(self) -> Sequence[Block]:
        game, found = self.shown.game, self.shown.equilibria
        count = counted(len(found), "pure equilibrium", "pure equilibria")
        lead = Text(f"{count}; the list is complete." if found else "No pure equilibrium.", "lead")
        if self.shown.concept == "nash":
            mixed = (
                "Mixed ones were not sought; `--method enumeration` looks for them in the table."
            )
            lead = Text(
                f"{count}, and there is no other pure one. {mixed}"
                if found
                else f"No pure equilibrium. {mixed}",
                "lead",
            )
        if self.shown.stopped:
            lead = Text(
                f"Stopped ({self.shown.stopped}) after {count}. There may be more.", "warning"
            )
        if not found:
            return [lead, Text(terms(game.rules))]
        winners = {clicks: self._winners(clicks) for clicks in {o.clicks for o in found}}
        rows = [
            [joined(o.bids), winners[o.clicks], joined(o.payoffs), shown(o.revenue)]
            for o in found[:MAX_ROWS]
        ]
        tally = Counter(winners[outcome.clicks] for outcome in found).most_common()
        shares = listed([f"{names} in {times:,}" for names, times in tally[:6]])
        revenues = [outcome.revenue for outcome in found]
        return [
            lead,
            Text(f"Values are {joined(game.values)}. {terms(game.rules)}"),
            Table("Equilibria", ["Bids", "Won by", "Payoffs", "Revenue"], rows, 2, _cut(found)),
            Text(
                f"Won {'most often ' * (len(tally) > 6)}by {shares}. "
                f"Revenue is {_span(min(revenues), max(revenues))}."
            ),
        ]

    def _winners(self, clicks: Sequence[Amount]) -> str:
        """Those who get anything, from the best slot down."""
        game = self.shown.game
        winners = [i for i, won in enumerate(clicks) if won]
        winners.sort(key=lambda i: -clicks[i] / game.qualities[i])
        joint = " or " if game.rules.format in SINGLE_ITEM else " > "
        return joint.join(game.players[i] for i in winners) or "nobody"

    def figures(self) -> Sequence[Figure]:
        pairs = sorted({outcome.bids[:2] for outcome in self.shown.equilibria})
        if not 0 < len(pairs) <= _MAX_DOTS:
            return ()
        dots = Series("", [float(x) for x, _ in pairs], [float(y) for _, y in pairs], "dots")
        first, second = self.shown.game.players[:2]
        panel = Panel("Bids in equilibrium", first, second, [dots])
        return [LineChart(name="bids", title="The first two bidders' bids", panels=[panel])]


class EquilibriumSetView(SolutionView[EquilibriumSet]):
    def content(self) -> dict[str, Any]:
        return listing(self.shown) | {
            "conditions": _CONDITIONS[self.shown.game.rules.format],
            "wins": [vars(win) for win in self.details.wins],
            "unsold": self.details.unsold,
        }

    def describe(self) -> Sequence[Block]:
        game, rules = self.shown.game, self.shown.game.rules
        each = " In a tie this must hold of each who may win." * (rules.ties == RANDOM)
        blocks: list[Block] = [
            Text(
                "With real bids, the pure equilibria in which the item sells are exactly those "
                f"that meet the following condition. {_CONDITIONS[rules.format]}{each}",
                "lead",
            ),
            Text(f"Values are {joined(game.values)}. {terms(rules)}"),
        ]
        rows = [
            [game.players[w.winner], _span(w.lowest_price, w.highest_price), joined(w.bids)]
            for w in self.details.wins[:MAX_ROWS]
        ]
        if rows:
            titles = ["Winner", "Price", "Bids, for example"]
            blocks.append(Table("Who can win", titles, rows, note=_cut(self.details.wins)))
        if self.details.unsold:
            blocks.append(Text("Any bids that are all below the reserve are an equilibrium."))
        elif not rows:
            mixed = " ".join(f"--values sample:{shown(value)}" for value in game.values[:3])
            more = " ..." * (len(game.values) > 3)
            blocks.append(Text("No bids meet these conditions: there is no pure equilibrium."))
            blocks.append(Text(f"For a mixed one, use {mixed}{more}", "note"))
        return blocks


class JudgedBidsView(SolutionView[JudgedBids]):
    def content(self) -> dict[str, Any]:
        return {
            **listing(self.shown),
            **_entries(self.details.outcome),
            "is_equilibrium": self.details.is_equilibrium,
            "envy_free": self.details.envy_free,
            "deviations": [vars(deviation) for deviation in self.details.deviations],
        }

    def describe(self) -> Sequence[Block]:
        game, outcome = self.shown.game, self.details.outcome
        names = game.players
        if self.details.given:
            envy = {None: "", True: " They are envy-free.", False: " They are not envy-free."}
            lead = f"These bids are {'not ' * bool(self.details.deviations)}an equilibrium."
            lead += envy[self.details.envy_free]
        elif game.rules.format == VCG:
            lead = "Bidding one's value is a dominant strategy."
        else:
            lead = (
                "This is the lowest envy-free equilibrium. Its payments are those of the VCG "
                "auction."
            )
        columns = {
            "Value": game.values,
            **({} if set(game.qualities) == {1} else {"Quality": game.qualities}),
            "Bid": outcome.bids,
            "Wins" if game.rules.format in SINGLE_ITEM else "Clicks": outcome.clicks,
            "Pays": outcome.payments,
            "Earns": outcome.payoffs,
        }
        order = sorted(range(len(names)), key=game.scores(outcome.bids).__getitem__, reverse=True)
        rows = [
            [names[i], *(shown(column[i]) for column in columns.values())] for i in order[:MAX_ROWS]
        ]
        blocks: list[Block] = [
            Text(lead, "lead"),
            Table("Bidders, by rank", ["", *columns], rows, note=_cut(order)),
            Text(f"Revenue is {shown(outcome.revenue)}. {terms(game.rules)}"),
        ]
        if self.details.deviations:
            rows = [
                [
                    names[d.bidder],
                    "just above " * d.just_above + shown(d.bid),
                    *("almost " * d.just_above + shown(money) for money in (d.payoff, d.gain)),
                ]
                for d in self.details.deviations[:MAX_ROWS]
            ]
            titles = ["", "Would bid", "Earning", "Gain"]
            blocks.append(
                Table("Who would deviate", titles, rows, note=_cut(self.details.deviations))
            )
        return blocks


def _cut(items: Sequence[object]) -> str:
    return f"The first {MAX_ROWS}; --json has them all." * (len(items) > MAX_ROWS)


def _span(low: Amount, high: Amount) -> str:
    return shown(low) if low == high else f"from {shown(low)} to {shown(high)}"
