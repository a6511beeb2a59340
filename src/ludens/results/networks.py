"""A picture of a network as data, which `report.drawing` lays out and draws."""

from collections.abc import Sequence
from dataclasses import dataclass

from ludens.results.blocks import Figure


@dataclass(frozen=True)
class LinkFlows:
    """One panel: the flow on each link, which sets its width, and a short text beside it."""

    title: str
    flows: Sequence[float]
    labels: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class NetworkDiagram(Figure):
    """The same one-way links between places, with other flows in each panel.

    Attributes:
        links: The positions of each one's start and end among `places`.
        trips: The same for where traffic starts and ends. The first goes from left to right.
    """

    places: Sequence[str]
    links: Sequence[tuple[int, int]]
    trips: Sequence[tuple[int, int]]
    panels: Sequence[LinkFlows]
