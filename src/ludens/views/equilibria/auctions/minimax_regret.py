"""Minimax-regret bids."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ludens.equilibria.auctions.minimax_regret import CautiousBid, MinimaxRegret
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    Amount,
    shown,
)
from ludens.results import Block, Table, Text
from ludens.views import SolutionView
from ludens.views.equilibria.auctions.public_values import listing
from ludens.views.games.auctions import terms
from ludens.views.sentences import if_stopped

_MAX_BIDS_NAMED = 4


class MinimaxRegretView(SolutionView[MinimaxRegret]):
    def content(self) -> dict[str, Any]:
        game = self.shown.game
        pairs = zip(self.details.bidders, game.values, strict=False)
        bidders = [vars(own) | {"lottery": _lottery(game, value, own)} for own, value in pairs]
        return listing(self.shown) | {"bidders": bidders}

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: minimax regret"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        rows = [
            [name, *map(shown, (value, b.bid, b.regret, b.mixed_regret)), _lottery(game, value, b)]
            for name, value, b in zip(game.players, game.values, self.details.bidders, strict=False)
        ]
        titles = ["", "Value", "Bid", "Worst regret", "With a lottery", "The lottery"]
        lead = "Each bidder knows only its own value, and guards against any bids by its rivals."
        return [
            Text(lead, "lead"),
            Table("Minimax-regret bids", titles, rows, note=terms(game.rules)),
            *if_stopped(self.shown, "before the last bidder"),
        ]


def _lottery(game: PublicValueAuction, value: Amount, found: CautiousBid) -> str:
    reserve = game.rules.reserve
    if game.grid and found.probabilities:
        used = {bid: p for bid, p in zip(game.grid, found.probabilities, strict=True) if p > 1e-12}
        if len(used) <= _MAX_BIDS_NAMED:
            return ", ".join(f"{shown(bid)} ({chance:.1%})" for bid, chance in used.items())
        return f"{len(used)} bids from {shown(min(used))} to {shown(max(used))}"
    if not found.regret:
        return "none is needed"
    if game.rules.format == ALL_PAY:
        out = f"0 with chance {shown(Fraction(reserve, value))}, else " if reserve else ""
        return f"{out}uniform from {shown(reserve)} to {shown(value)}"
    highest = shown(value - found.mixed_regret)
    return f"density 1/({shown(value)} − b) from {shown(reserve)} to {highest}"
