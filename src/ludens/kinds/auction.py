"""Auctions with public values."""

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games import NormalForm
from ludens.games.auctions.grids import AuctionPlay, auction_table
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.environments import Environment
from ludens.kinds.base import Kind

KIND = Kind(
    "an auction with public values",
    PublicValueAuction,
    conversions={NormalForm: auction_table, Environment: AuctionPlay},
    writers=document_writers(markets.AUCTION_FORMAT, markets.auction_fields),
    readers={markets.AUCTION_FORMAT: markets.auction_in},
)
