"""Pictures as data, which `report.drawing` draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ludens.results.blocks import Figure


@dataclass(frozen=True)
class Series:
    """Points to draw. Those of a line are joined in order, and NaN breaks it.

    Attributes:
        label: The entry in the legend, or empty for none.
        style: ``"line"``; ``"band"``, a broad pale line that stays visible under others;
            ``"area"``, a filled polygon; or ``"dots"``. ``"answers"`` are dots, and
            ``"answer-set"`` is a segment or polygon, that stand out from all the rest.
        colour: A position in the palette, for series that belong together. By default each
            series takes the next colour.
        notes: A short text beside each point.
        low: With `high`, the edges of a confidence band around a line.
    """

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "band", "area", "dots", "answers", "answer-set"] = "line"
    colour: int | None = None
    notes: Sequence[str] = ()
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Panel:
    """One pair of axes."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True, kw_only=True)
class LineChart(Figure):
    """Lines, points and areas, in one or more panels."""

    panels: Sequence[Panel]


@dataclass(frozen=True, kw_only=True)
class HeatMap(Figure):
    """``values[row][column]``, blank where NaN. Colours span `scale`, or else the values.

    Attributes:
        measure: What the colours show.
        row_axis: What the rows are, if they are too many to name.
    """

    rows: Sequence[str]
    columns: Sequence[str]
    values: Any
    scale: tuple[float, float] | None = None
    measure: str = ""
    row_axis: str = "Position"


@dataclass(frozen=True)
class Rest:
    """A point at rest as ``[x, y]``, or the corners of a continuum of them."""

    corners: Sequence[Sequence[float]]
    stability: str


@dataclass(frozen=True, kw_only=True)
class FlowChart(Figure):
    """A vector field on a shape whose sides have length 1 and whose base starts at the origin.

    Attributes:
        labels: The corners, anticlockwise from the origin; for a square, its two axes.
        velocity: ``[x or y][row][column]`` on an even grid over the shape's bounding box, from the
            origin, with NaN outside the shape.
        path: One trajectory, as points.
    """

    shape: Literal["line", "triangle", "square"]
    labels: Sequence[str]
    velocity: Sequence[Sequence[Sequence[float]]]
    rests: Sequence[Rest]
    path: Sequence[Sequence[float]] = ()


@dataclass(frozen=True, kw_only=True)
class PhasePortrait(FlowChart):
    """A flow with ``orbits[run][point]`` as ``[x, y]``.

    Attributes:
        consecutive: For each point but the last, whether no step was left out before the next.
    """

    orbits: Sequence[Sequence[Sequence[float]]]
    consecutive: Sequence[bool]


@dataclass(frozen=True)
class Intervals:
    """A value from 0 to 1 for each label, and its bounds if they are known."""

    title: str
    labels: Sequence[str]
    values: Sequence[float]
    bounds: Sequence[tuple[float, float]] | None


@dataclass(frozen=True, kw_only=True)
class IntervalChart(Figure):
    """Panels of bars on one scale. Unlike a margin, an interval need not be centred."""

    measure: str
    panels: Sequence[Intervals]


@dataclass(frozen=True)
class Shares:
    """Bars that are each divided among the same parts: ``values[bar][part]``, summing to 1."""

    title: str
    parts: Sequence[str]
    values: Sequence[Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class ShareChart(Figure):
    """Divided bars, such as mixed strategies. Every panel has a bar for each of `bars`."""

    bars: Sequence[str]
    panels: Sequence[Shares]


@dataclass(frozen=True)
class Stack:
    """One population: ``counts[layer][generation]``, with the first layer at the bottom."""

    title: str
    layers: Sequence[str]
    counts: Sequence[Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class StackChart(Figure):
    """Stacked counts. Every panel has a count for each of `generations`."""

    generations: Sequence[float]
    panels: Sequence[Stack]


@dataclass(frozen=True, kw_only=True)
class RankingChart(Figure):
    """A dot for each label, from the top down, and a bar that reaches its margin either way."""

    measure: str
    labels: Sequence[str]
    values: Sequence[float]
    margins: Sequence[float]


@dataclass(frozen=True, kw_only=True)
class Timeline(Figure):
    """A strip for each pair. ``shares[pair][p]`` covers the rounds after ``edges[p]``."""

    pairs: Sequence[tuple[str, str]]
    edges: Sequence[int]
    shares: Sequence[Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class HandGrid(Figure):
    """``shares[row][column][action]`` divides a cell's width, and their sum is its height."""

    labels: Sequence[Sequence[str]]
    actions: Sequence[str]
    shares: Any


@dataclass(frozen=True)
class State:
    """A circle, divided by the chance of each action. With no chances it stands for many states."""

    name: str
    text: str
    chances: Sequence[float] = ()


@dataclass(frozen=True)
class Arrow:
    """All the transitions from one state to another. A dashed one follows only a mistake."""

    source: int
    target: int
    label: str
    dashed: bool = False


@dataclass(frozen=True, kw_only=True)
class StateDiagram(Figure):
    """Up to `MAX_DRAWN_STATES` states and the arrows between them. Play starts in the first."""

    states: Sequence[State]
    arrows: Sequence[Arrow]


MAX_DRAWN_STATES = 16


# A move is "open" when no play is shown, and "planned" when it would be made but is never reached.
Play = Literal["open", "played", "planned", "unused"]


@dataclass(frozen=True, kw_only=True)
class Node:
    """A node and the move that leads to it.

    Attributes:
        parent: Its position among the nodes shown, or -1.
        probability: Of the move, if chance makes it or a player mixes.
        mover: A player's position, -1 for chance, and None at an end.
        information_set: A number that the set's nodes share, or None if the node is alone in it.
        place: The set's label. `short_place` suits a picture, and is empty where none is needed.
        payoffs: At an end the totals, and elsewhere what is paid on reaching the node.
        omitted: What is left out here, in words.
    """

    parent: int
    action: str = ""
    probability: str = ""
    play: Play = "open"
    name: str = ""
    mover: int | None = None
    information_set: int | None = None
    place: str = ""
    short_place: str = ""
    belief: str = ""
    payoffs: Sequence[str] = ()
    omitted: str = ""


@dataclass(frozen=True, kw_only=True)
class TreeDiagram(Figure):
    """Nodes in depth-first order."""

    players: Sequence[str]
    nodes: Sequence[Node]


def mover_name(players: Sequence[str], mover: int) -> str:
    """A bare number would read as a payoff."""
    name = players[mover] if mover >= 0 else "Chance"
    return f"Player {name}" if name.isdigit() else name


@dataclass(frozen=True, kw_only=True)
class RegionMap(Figure):
    """``regions[row][column]`` is a position in `labels`, or -1. Rows go upwards."""

    axes: tuple[str, str]
    extent: tuple[float, ...]
    labels: Sequence[str]
    regions: Any
