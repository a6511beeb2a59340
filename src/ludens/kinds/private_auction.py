"""Auctions with private values."""

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games.auctions.grids import AuctionPlay, typed_auction
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.environments import Environment
from ludens.games.typed import TypedGame
from ludens.kinds.base import Kind

KIND = Kind(
    "an auction with private values",
    PrivateValueAuction,
    conversions={TypedGame: typed_auction, Environment: AuctionPlay},
    writers=document_writers(markets.PRIVATE_AUCTION_FORMAT, markets.private_auction_fields),
    readers={markets.PRIVATE_AUCTION_FORMAT: markets.private_auction_in},
)
