"""Lines and labels for a layout. Each label takes the spot that is clearest of everything else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.report.drawing.trees.labels import Label
from ludens.report.drawing.trees.layouts import Layout, layouts, linked
from ludens.results.charts import Node, TreeDiagram

Points = NDArray[Any]

_STEP = 0.02
_DOT = 0.06 + 0.06j
_PADDING = 0.025 + 0.008j
_ALONG = (0.55, 0.62, 0.48, 0.69, 0.41, 0.76, 0.34)
_SIDES = (1j, -1 + 1j, 1 + 1j, -1, 1, -1 - 1j, 1 - 1j, -1j)
_BULGES = (0, 0.2, -0.2, 0.32, -0.32, 0.45, -0.45, 0.6, -0.6)


@dataclass(frozen=True)
class Scene:
    """What is drawn.

    Attributes:
        edges: The line to each node after the root.
        links: Lines between the nodes of information sets, each with one of its nodes.
        halves: Half the width and height of each label.
        crowding: How many labels touch another label or a node, how many lie on another's
            move, and how many on a link.
    """

    points: Points
    edges: Sequence[Points]
    links: Sequence[tuple[int, Points]]
    labels: Sequence[Label]
    spots: Points
    halves: Points
    crowding: tuple[int, int, int]

    def visible(self, line: Points) -> Points:
        """A line's corners, broken at labels, since the page's colour is not known to hide it."""
        hidden = (gaps(line[:, None], self.spots, self.halves) < 0).any(axis=1)
        line = np.where(hidden, np.nan, line)
        straight = np.abs(np.diff(line, 2)) < 1e-9
        return line[np.concatenate([[True], ~straight, [True]])]


def scene_of(diagram: TreeDiagram) -> Scene:
    """The first layout that leaves every label clear, or else the least crowded."""
    tried = []
    for layout in layouts(diagram):
        tried.append(scene := _scene(diagram.nodes, layout))
        touching, on_moves, on_links = scene.crowding
        # Among many information sets some link always passes behind a label.
        if not (touching or on_moves or (on_links and not layout.bends)):
            return scene
    return min(tried, key=lambda scene: scene.crowding)


def gaps(points: Any, spots: Any, halves: Any) -> Points:
    """How far points lie outside boxes around spots; negative inside."""
    offsets = points - spots
    return np.maximum(np.abs(offsets.real) - halves.real, np.abs(offsets.imag) - halves.imag)


def _scene(nodes: Sequence[Node], layout: Layout) -> Scene:
    points = np.array(layout.points, complex)
    edges, labels, options = [], [], []
    for position, node in enumerate(nodes[1:], 1):
        start, end, label = points[node.parent], points[position], layout.moves[position]
        if layout.bends:
            bend = complex(layout.bends[position], end.imag)
            edges.append(np.append(_line(start, bend)[:-1], _line(bend, end)))
            spots = bend + label.size.real / 2 + np.array([0.1, 0.2, 0.3, 0.45])
        else:
            edges.append(_line(start, end))
            spots = start + (end - start) * np.array(_ALONG)
        labels.append(label)
        options.append(spots)
    parents = {node.parent for node in nodes}
    for position, label in enumerate(layout.names):
        sides = np.array(_SIDES if position in parents else [layout.outward[position] or -1j])
        half = label.size / 2 + _PADDING + _DOT + 0.005 + 0.005j
        near = sides.real * half.real + 1j * sides.imag * half.imag
        # At a corner a label may come closer on one axis, and further out it clears slanting lines.
        further = [near - 0.05j * sides.imag * abs(sides.real), near + 0.12 * sides.real]
        further += [near + 0.13j * sides.imag, near + 0.13j * sides.imag - 0.2 * sides.real]
        if layout.setbacks:
            further.append(near[sides.real < 0] - layout.setbacks[position])
        labels.append(label)
        options.append(points[position] + np.concatenate([near, *further * (len(sides) > 1)]))
    halves = np.array([label.size / 2 + _PADDING if label.lines else -9 - 9j for label in labels])
    firsts = np.array([spots[0] for spots in options[: len(edges)]], complex)
    links = _links(nodes, points, firsts, halves[: len(edges)])
    spots, crowding = _placed(options, halves, points, edges, [line for _, line in links])
    return Scene(points, edges, links, labels, spots, halves, crowding)


def _line(start: complex, end: complex, bulge: float = 0) -> Points:
    along = np.linspace(0, 1, int(abs(end - start) / _STEP) + 3)
    aside = 1j * (end - start) / abs(end - start) * bulge * (1 - (2 * along - 1) ** 4)
    return start + (end - start) * along + aside


def _links(
    nodes: Sequence[Node], points: Points, spots: Points, halves: Points
) -> list[tuple[int, Points]]:
    """A line from each node of a set to the next, bent round other nodes, lines and labels."""
    pairs = [pair for own in linked(nodes) for pair in pairwise(own)]
    links: list[tuple[int, Points]] = []
    for a, b in sorted(pairs, key=lambda pair: abs(points[pair[0]] - points[pair[1]])):
        others = np.delete(points, [a, b])
        drawn = np.concatenate([[99j], *(line[5:-5:4] for _, line in links)])
        drawn = drawn[abs(drawn - (points[a] + points[b]) / 2) < abs(points[a] - points[b]) / 2 + 1]
        lines, costs = [_line(points[a], points[b], bulge) for bulge in _BULGES], []
        for bulge, line in zip(_BULGES, lines, strict=True):
            probes = line[::4, None]
            cost = abs(bulge) + 40 * max(0, 0.12 - np.abs(probes - others).min(initial=9))
            cost += 3 * (np.abs(probes - drawn).min(axis=1, initial=9) < 0.06).mean()
            cost += 0.4 * (gaps(probes, spots, halves) < 0).any(axis=0).sum()
            # Where a player may forget having moved, a straight link would lie along the move.
            costs.append(cost + 9 * (not bulge and nodes[b].parent == a))
        links.append((a, lines[int(np.argmin(costs))]))
    return links


def _placed(
    options: Sequence[Points],
    halves: Points,
    points: Points,
    edges: Sequence[Points],
    links: Sequence[Points],
) -> tuple[Points, tuple[int, int, int]]:
    """The first labels are those of the edges, and lie on them."""
    lines = [line[::2] for line in (*edges, *links)]
    ink = np.concatenate([np.zeros(0, complex), *lines])
    owners = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    crossings, on_moves = [], []
    for label, (spots, half) in enumerate(zip(options, halves, strict=True)):
        near = gaps(ink, spots[0], half) < np.abs(spots - spots[0]).max()
        if label < len(edges):
            near &= owners != label
        under = gaps(ink[near], spots[:, None], half) < 0
        crossings.append(under.sum(axis=1))
        on_moves.append(under[:, owners[near] < len(edges)].any(axis=1))
    chosen = np.array([spots[0] for spots in options])
    faults = np.zeros((len(options), 3), bool)
    for label in [*range(len(options))][::-1] * 3:
        spots, half = options[label][:, None], halves[label]
        between = gaps(chosen, spots, halves + half)
        between[:, label] = 9
        clashes = (between < 0).sum(axis=1) + (gaps(points, spots, half + _DOT) < 0).sum(axis=1)
        costs = (
            100 * clashes + 9 * on_moves[label] + 3 * (crossings[label] > 0) + crossings[label] / 4
        )
        best = np.argmin(costs + 2 * (between < 0.04).sum(axis=1) + np.arange(len(spots)) / 20)
        chosen[label] = spots[best, 0]
        faults[label] = clashes[best], on_moves[label][best], crossings[label][best]
    return chosen, tuple(faults.sum(axis=0).tolist())
