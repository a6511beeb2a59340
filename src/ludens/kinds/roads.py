"""Road networks."""

from typing import Any

from ludens.formats import markets
from ludens.formats.documents import document_writers
from ludens.games import NormalForm
from ludens.games.congestion import CongestionPlay
from ludens.games.environments import Environment
from ludens.games.profiles import Assessment
from ludens.games.roads import RoadNetwork
from ludens.kinds.auction import ByRules
from ludens.kinds.base import Solver


def _assess(game: RoadNetwork, strategies: Any) -> Assessment:
    from ludens.equilibria.congestion.given_routes import assess_routes

    return assess_routes(game, strategies)


KIND = ByRules(
    "a road network",
    RoadNetwork,
    conversions={NormalForm: RoadNetwork.table, Environment: CongestionPlay},
    solvers={
        name: Solver("congestion.traffic:traffic", ("up_to", "tolerance"), {"concept": name})
        for name in ("nash", "safety-level")
    },
    assess=_assess,
    writers=document_writers(markets.NETWORK_FORMAT, markets.network_fields),
    readers={markets.NETWORK_FORMAT: markets.network_in},
)
