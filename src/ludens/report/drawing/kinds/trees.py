"""Drawing a `TreeDiagram` at its natural size, so that its words are never small."""

import numpy as np
from matplotlib.axes import Axes

from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.report.drawing.trees.labels import POINTS, STROKES, mover_colour
from ludens.report.drawing.trees.scenes import Scene, scene_of
from ludens.results.charts import TreeDiagram

_MARGIN = 0.1 + 0.1j


@sketches.register
def _panels(diagram: TreeDiagram) -> list[Sketch]:
    scene = scene_of(diagram)
    written = scene.halves.real > 0
    corners = [(scene.spots + sign * scene.halves)[written] for sign in (1, -1)]
    ink = np.concatenate([scene.points, *corners, *(line for _, line in scene.links)])
    low = complex(ink.real.min(), ink.imag.min()) - _MARGIN
    high = complex(ink.real.max(), ink.imag.max()) + _MARGIN

    def draw(axes: Axes) -> None:
        _draw_lines(axes, diagram, scene)
        _draw_nodes(axes, diagram, scene)
        axes.set(xlim=(low.real, high.real), ylim=(low.imag, high.imag))
        axes.set_axis_off()

    return [Sketch(draw, (high - low).imag, width=(high - low).real)]


def _draw_lines(axes: Axes, diagram: TreeDiagram, scene: Scene) -> None:
    nodes = diagram.nodes
    for node, edge in zip(nodes[1:], scene.edges, strict=True):
        line, (width, opacity) = scene.visible(edge), STROKES[node.play]
        mover = nodes[node.parent]
        axes.plot(
            line.real,
            line.imag,
            color=INK if node.play == "unused" else mover_colour(mover),
            lw=width,
            alpha=opacity * (0.6 if mover.mover == -1 else 1),
            linestyle="solid" if node.action else "dotted",
            solid_capstyle="butt",
        )
    for member, link in scene.links:
        line = scene.visible(link)
        axes.plot(line.real, line.imag, color=mover_colour(nodes[member]), lw=1.2, dashes=(3, 2.5))


def _draw_nodes(axes: Axes, diagram: TreeDiagram, scene: Scene) -> None:
    colours = [mover_colour(node) for node in diagram.nodes]
    areas = [9 if node.mover is None else 58 for node in diagram.nodes]
    chance = np.array([node.mover == -1 for node in diagram.nodes])
    for marker, own in ("s", chance), ("o", ~chance):
        x, y, sizes = scene.points.real[own], scene.points.imag[own], np.array(areas)[own]
        axes.scatter(x, y, sizes, np.array(colours)[own].tolist(), marker=marker, lw=0, zorder=3)
    for label, spot in zip(scene.labels, scene.spots, strict=True):
        for word, centre in label.placed(spot):
            axes.text(
                centre.real,
                centre.imag - 0.36 * POINTS / 72,
                word.text + word.ending,
                color=word.colour,
                alpha=0.68 if word.faint else 1,
                size=POINTS,
                fontweight="bold" if word.bold else "normal",
                ha="center",
            )
