"""Congestion games."""

from typing import Any

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games import NormalForm
from ludens.games.congestion import CongestionGame, CongestionPlay
from ludens.games.environments import Environment
from ludens.games.profiles import Assessment
from ludens.kinds.auction import ByRules
from ludens.kinds.base import Solver


def _assess(game: CongestionGame, strategies: Any) -> Assessment:
    from ludens.equilibria.congestion.best_replies import assess_congestion

    return assess_congestion(game, strategies)


KIND = ByRules(
    "a congestion game",
    CongestionGame,
    conversions={NormalForm: CongestionGame.table, Environment: CongestionPlay},
    solvers={
        name: Solver("congestion.ignorance:congestion_equilibria", ("up_to",), {"concept": name})
        for name in ("nash", "safety-level")
    },
    assess=_assess,
    writers=document_writers(markets.CONGESTION_FORMAT, markets.congestion_fields),
    readers={markets.CONGESTION_FORMAT: markets.congestion_in},
)
