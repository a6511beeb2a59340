"""What `auction` says when values are public."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ludens.equilibria.auctions.public.market import Deviation, Market, Outcome
from ludens.equilibria.auctions.public.real_bids import CONDITIONS, Win
from ludens.equilibria.auctions.rules import RANDOM, SINGLE_ITEM, TITLES, VCG, Amount, shown
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, listed

_MAX_ROWS = 50
_MAX_DOTS = 5_000


@dataclass(frozen=True, kw_only=True, eq=False)
class _Answer(Result):
    market: Market
    equilibria: Sequence[Outcome]

    def heading(self) -> str:
        return TITLES[self.market.rules.format]

    def content(self) -> dict[str, Any]:
        return {
            "format": self.market.rules.format,
            "names": self.market.names,
            "values": self.market.values,
            "complete": False,
            "equilibria": [vars(outcome) for outcome in self.equilibria],
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class PureEquilibria(_Answer):
    """The pure equilibria on a grid of bids."""

    @property
    def complete(self) -> bool:
        return not self.stopped

    def content(self) -> dict[str, Any]:
        return super().content() | {"complete": self.complete}

    def describe(self) -> Sequence[Block]:
        market, found = self.market, self.equilibria
        count = counted(len(found), "pure equilibrium", "pure equilibria")
        lead = Text(f"{count}; the list is complete." if found else "No pure equilibrium.", "lead")
        if self.stopped:
            lead = Text(f"Stopped ({self.stopped}) after {count}. There may be more.", "warning")
        if not found:
            return [lead, Text(market.rules.terms())]
        winners = {clicks: self._winners(clicks) for clicks in {o.clicks for o in found}}
        rows = [
            [_joined(o.bids), winners[o.clicks], _joined(o.payoffs), shown(o.revenue)]
            for o in found[:_MAX_ROWS]
        ]
        tally = Counter(winners[outcome.clicks] for outcome in found).most_common()
        shares = listed([f"{names} in {times:,}" for names, times in tally[:6]])
        revenues = [outcome.revenue for outcome in found]
        return [
            lead,
            Text(f"Values are {_joined(market.values)}. {market.rules.terms()}"),
            Table("Equilibria", ["Bids", "Won by", "Payoffs", "Revenue"], rows, 2, _cut(found)),
            Text(
                f"Won {'most often ' * (len(tally) > 6)}by {shares}. "
                f"Revenue is {_span(min(revenues), max(revenues))}."
            ),
        ]

    def _winners(self, clicks: Sequence[Amount]) -> str:
        """Those who get anything, from the best slot down."""
        market = self.market
        winners = [i for i, won in enumerate(clicks) if won]
        winners.sort(key=lambda i: -clicks[i] / market.qualities[i])
        joint = " or " if market.rules.format in SINGLE_ITEM else " > "
        return joint.join(market.names[i] for i in winners) or "nobody"

    def figures(self) -> Sequence[Figure]:
        pairs = sorted({outcome.bids[:2] for outcome in self.equilibria})
        if not 0 < len(pairs) <= _MAX_DOTS:
            return ()
        dots = Series("", [float(x) for x, _ in pairs], [float(y) for _, y in pairs], "dots")
        first, second = self.market.names[:2]
        panel = Panel("Bids in equilibrium", first, second, [dots])
        return [LineChart(name="bids", title="The first two bidders' bids", panels=[panel])]


@dataclass(frozen=True, kw_only=True, eq=False)
class EquilibriumSet(_Answer):
    """The pure equilibria for one item with real bids. `equilibria` has only examples.

    Attributes:
        unsold: Whether there are also equilibria in which nobody meets the reserve.
    """

    wins: Sequence[Win]
    unsold: bool

    def content(self) -> dict[str, Any]:
        return super().content() | {
            "complete": not (self.wins or self.unsold),
            "conditions": CONDITIONS[self.market.rules.format],
            "wins": [vars(win) for win in self.wins],
            "unsold": self.unsold,
        }

    def describe(self) -> Sequence[Block]:
        market, rules = self.market, self.market.rules
        each = " In a tie this must hold of each who may win." * (rules.ties == RANDOM)
        blocks: list[Block] = [
            Text(
                "With real bids, the item sells in a pure equilibrium exactly when this holds. "
                f"{CONDITIONS[rules.format]}{each}",
                "lead",
            ),
            Text(f"Values are {_joined(market.values)}. {rules.terms()}"),
        ]
        rows = [
            [market.names[w.winner], _span(w.lowest_price, w.highest_price), _joined(w.bids)]
            for w in self.wins[:_MAX_ROWS]
        ]
        if rows:
            titles = ["Winner", "Price", "Bids, for example"]
            blocks.append(Table("Who can win", titles, rows, note=_cut(self.wins)))
        if self.unsold:
            blocks.append(Text("Any bids that are all below the reserve are an equilibrium."))
        elif not rows:
            mixed = " ".join(f"--values sample:{shown(value)}" for value in market.values[:3])
            more = " ..." * (len(market.values) > 3)
            blocks.append(Text("No bids meet these conditions: there is no pure equilibrium."))
            blocks.append(Text(f"For a mixed one, use {mixed}{more}", "note"))
        return blocks


@dataclass(frozen=True, kw_only=True, eq=False)
class JudgedBids(_Answer):
    """One profile of bids: the user's, or the standard equilibrium of an ad auction.

    Attributes:
        deviations: The best reply of each bidder who could do better.
        envy_free: For generalised second price, whether nobody prefers another slot at its price.
        given: Whether the bids are the user's.
    """

    outcome: Outcome
    deviations: Sequence[Deviation]
    envy_free: bool | None
    given: bool

    @property
    def is_equilibrium(self) -> bool:
        return not self.deviations

    def content(self) -> dict[str, Any]:
        return {
            **super().content(),
            **vars(self.outcome),
            "is_equilibrium": self.is_equilibrium,
            "envy_free": self.envy_free,
            "deviations": [vars(deviation) for deviation in self.deviations],
        }

    def describe(self) -> Sequence[Block]:
        market, outcome, names = self.market, self.outcome, self.market.names
        if self.given:
            envy = {None: "", True: " They are envy-free.", False: " They are not envy-free."}
            lead = f"These bids are {'not ' * bool(self.deviations)}an equilibrium."
            lead += envy[self.envy_free]
        elif market.rules.format == VCG:
            lead = "Bidding one's value is a dominant strategy."
        else:
            lead = "The lowest envy-free equilibrium. Its payments are those of VCG."
        columns = {
            "Value": market.values,
            **({} if set(market.qualities) == {1} else {"Quality": market.qualities}),
            "Bid": outcome.bids,
            "Wins" if market.rules.format in SINGLE_ITEM else "Clicks": outcome.clicks,
            "Pays": outcome.payments,
            "Earns": outcome.payoffs,
        }
        order = sorted(range(len(names)), key=market.scores(outcome.bids).__getitem__, reverse=True)
        rows = [
            [names[i], *(shown(column[i]) for column in columns.values())]
            for i in order[:_MAX_ROWS]
        ]
        blocks: list[Block] = [
            Text(lead, "lead"),
            Table("Bidders, by rank", ["", *columns], rows, note=_cut(order)),
            Text(f"Revenue is {shown(outcome.revenue)}. {market.rules.terms()}"),
        ]
        if self.deviations:
            rows = [
                [
                    names[d.bidder],
                    "just above " * d.just_above + shown(d.bid),
                    *("almost " * d.just_above + shown(money) for money in (d.payoff, d.gain)),
                ]
                for d in self.deviations[:_MAX_ROWS]
            ]
            titles = ["", "Would bid", "Earning", "Gain"]
            blocks.append(Table("Who would deviate", titles, rows, note=_cut(self.deviations)))
        return blocks


def _cut(items: Sequence[object]) -> str:
    return f"The first {_MAX_ROWS}; --json has them all." * (len(items) > _MAX_ROWS)


def _joined(numbers: Sequence[Amount]) -> str:
    return ", ".join(map(shown, numbers[:_MAX_ROWS])) + ", …" * (len(numbers) > _MAX_ROWS)


def _span(low: Amount, high: Amount) -> str:
    return shown(low) if low == high else f"from {shown(low)} to {shown(high)}"
