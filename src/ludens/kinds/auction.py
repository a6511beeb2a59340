"""Auctions with public values."""

from collections.abc import Callable
from typing import Any

from ludens.equilibria.cfr.targets import asks_for_regret
from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games import NormalForm
from ludens.games.auctions.grids import AuctionPlay, auction_table
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.environments import Environment
from ludens.games.profiles import Assessment
from ludens.kinds.base import Kind, Options, Solver


class ByRules(Kind):
    """Solved from its rules, unless the method asked for is one for tables or trees."""

    def solver(self, game: Callable[[], Any], concept: str, options: Options) -> Solver | None:
        own = self.solvers.get(concept)
        methods = (None, "pure") if own and "method" in own.takes else (None,)
        if concept == "nash" and (options.get("method") not in methods or asks_for_regret(options)):
            return None
        return own


def _assess(game: PublicValueAuction, strategies: Any) -> Assessment:
    from ludens.equilibria.auctions.given_bids import assess_public

    return assess_public(game, strategies)


KIND = ByRules(
    "an auction with public values",
    PublicValueAuction,
    conversions={NormalForm: auction_table, Environment: AuctionPlay},
    solvers={
        "nash": Solver("auctions.public_values:nash", ("method",)),
        "minimax-regret": Solver("auctions.minimax_regret:minimax_regret"),
    },
    assess=_assess,
    writers=document_writers(markets.AUCTION_FORMAT, markets.auction_fields),
    readers={markets.AUCTION_FORMAT: markets.auction_in},
)
