"""Auctions, in words."""

from collections.abc import Sequence

from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    FIRST_PRICE,
    GENERALISED,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
    VCG,
    Amount,
    Rules,
    shown,
)
from ludens.results import Block, Table, Text
from ludens.results.values import counted
from ludens.views import View

MAX_ROWS = 50
_TITLES = {
    FIRST_PRICE: "First-price auction",
    SECOND_PRICE: "Second-price auction",
    ALL_PAY: "All-pay auction",
    GENERALISED: "Generalised second-price auction",
    VCG: "Vickrey–Clarke–Groves auction",
}


class RulesView(View[Rules]):
    def heading(self) -> str:
        return _TITLES[self.shown.format]

    def describe(self) -> Sequence[Block]:
        return [Text(terms(self.shown))]


class PublicValueAuctionView(View[PublicValueAuction]):
    def heading(self) -> str:
        return self.shown.title or self.shown.rules.heading()

    def describe(self) -> Sequence[Block]:
        game, slots = self.shown, ""
        columns = {"Value": game.values}
        if game.rules.format not in SINGLE_ITEM:
            columns["Quality"] = game.qualities
            slots = f" The slots get {joined(game.rules.clicks)} clicks."
        bidders = zip(game.players[:MAX_ROWS], *columns.values(), strict=False)
        rows = [[name, *map(shown, numbers)] for name, *numbers in bidders]
        note = f"The first {MAX_ROWS} of {len(game.players):,}." * (len(game.players) > MAX_ROWS)
        return [
            Text(f"{_named(game)}{terms(game.rules)} {permitted(game)}{slots}"),
            Table("Bidders", ["", *columns], rows, note=note),
        ]


class PrivateValueAuctionView(View[PrivateValueAuction]):
    def heading(self) -> str:
        return self.shown.title or f"{self.shown.rules.heading()} with private values"

    def describe(self) -> Sequence[Block]:
        game = self.shown
        rows = [[name, prior.label] for name, prior in zip(game.players, game.bidders, strict=True)]
        return [
            Text(f"{_named(game)}{terms(game.rules)} {permitted(game)}"),
            Table("Bidders", ["", "Values"], rows, 2),
        ]


def _named(game: PublicValueAuction | PrivateValueAuction) -> str:
    """The format, where the heading does not give it."""
    return f"{game.rules.heading()}. " if game.title else ""


def terms(rules: Rules) -> str:
    """The reserve and the tie rule, as a sentence."""
    reserve = f"The reserve is {shown(rules.reserve)}" if rules.reserve else "There is no reserve"
    ties = "are broken at random" if rules.ties == RANDOM else "go to the earliest bidder"
    return f"{reserve}, and ties {ties}."


def permitted(game: PublicValueAuction | PrivateValueAuction) -> str:
    """Which bids may be made, as a sentence."""
    if game.grid is None:
        return "Bids may be any real numbers."
    ends = f"from {shown(float(game.grid[0]))} to {shown(float(game.grid[-1]))}"
    return f"The grid has {counted(len(game.grid), 'bid')}, {ends}."


def joined(numbers: Sequence[Amount]) -> str:
    return ", ".join(map(shown, numbers[:MAX_ROWS])) + ", …" * (len(numbers) > MAX_ROWS)
