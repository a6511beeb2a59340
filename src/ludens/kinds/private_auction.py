"""Auctions with private values."""

from typing import Any

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games.auctions.grids import AuctionPlay, typed_auction
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.environments import Environment
from ludens.games.profiles import Assessment
from ludens.games.typed import TypedGame
from ludens.kinds.auction import ByRules
from ludens.kinds.base import Solver


def _assess(game: PrivateValueAuction, strategies: Any) -> Assessment:
    from ludens.equilibria.auctions.given_bids import assess_private

    return assess_private(game, strategies)


KIND = ByRules(
    "an auction with private values",
    PrivateValueAuction,
    conversions={TypedGame: typed_auction, Environment: AuctionPlay},
    solvers={"nash": Solver("auctions.bayes_nash:bayes_nash", ("tolerance",))},
    assess=_assess,
    writers=document_writers(markets.PRIVATE_AUCTION_FORMAT, markets.private_auction_fields),
    readers={markets.PRIVATE_AUCTION_FORMAT: markets.private_auction_in},
)
