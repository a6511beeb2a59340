"""A road network, in words."""

from collections.abc import Sequence

from ludens.games.roads import RoadNetwork
from ludens.results import Block, Table, Text
from ludens.results.values import abridged, counted, number_text
from ludens.views import View

MAX_ROWS = 24


class RoadNetworkView(View[RoadNetwork]):
    def heading(self) -> str:
        return self.shown.title or "Road network"

    def describe(self) -> Sequence[Block]:
        roads = self.shown.roads
        rows = [(road.label, road.cost.text) for road in roads[:MAX_ROWS]]
        note = f"The first {MAX_ROWS} of {len(roads):,} roads." * (len(roads) > MAX_ROWS)
        return [
            Text(f"{travellers(self.shown)} A payoff is minus the cost of a journey."),
            Table("Roads", ["", "Cost at load x"], rows, 2, note),
        ]


def travellers(network: RoadNetwork) -> str:
    """Who travels, and what each player chooses."""
    trips = [f"{number_text(own.size, decimal=True)} from {own.label}" for own in network.trips[:4]]
    who = f"The traffic is {abridged(trips, 4)}."
    if len(network.trips) > len(trips):
        traffic = number_text(network.traffic, decimal=True)
        who = f"The traffic is {traffic} in all, on {len(network.trips):,} trips."
    if not network.load:
        return f"{who} The drivers are a continuum, so no one of them changes any cost."
    crowd = ("" if network.counted else "at most ") + counted(network.size, "player")
    load = number_text(network.load, decimal=True)
    move = (
        "divides a load of {} among routes"
        if network.splittable
        else "takes a load of {} on one route"
    )
    return f"{who} It belongs to {crowd}, and each {move.format(load)}."
