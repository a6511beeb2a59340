"""Congestion games."""

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games import NormalForm
from ludens.games.congestion import CongestionGame, CongestionPlay
from ludens.games.environments import Environment
from ludens.kinds.base import Kind

KIND = Kind(
    "a congestion game",
    CongestionGame,
    conversions={NormalForm: CongestionGame.table, Environment: CongestionPlay},
    writers=document_writers(markets.CONGESTION_FORMAT, markets.congestion_fields),
    readers={markets.CONGESTION_FORMAT: markets.congestion_in},
)
