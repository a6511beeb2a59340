"""Drawing a `FlowChart`."""

import math
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import FlowChart, Rest

_OUTLINES = {
    "line": [(0, 0), (1, 0)],
    "triangle": [(0, 0), (1, 0), (0.5, math.sqrt(3) / 2)],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
}
_INCHES = {"line": 1.7, "triangle": 4.5, "square": 4.7}
_MARKS: dict[str, dict[str, Any]] = {
    "stable": {"marker": "o"},
    "neutral": {"marker": "o", "fillstyle": "left", "markerfacecoloralt": "none"},
    "unstable": {"marker": "o", "fillstyle": "none"},
    "undecided": {"marker": "D", "fillstyle": "none"},
}
# Slower than this, for payoffs whose range is 1, is rounding.
_STILL = 1e-14


@sketches.register
def _panels(chart: FlowChart) -> list[Sketch]:
    return [Sketch(partial(_draw, chart), _INCHES[chart.shape])]


def _draw(chart: FlowChart, axes: Axes) -> None:
    outline = np.array(_OUTLINES[chart.shape])
    velocity = np.array(chart.velocity)
    velocity[np.abs(velocity) < _STILL] = 0
    x = np.linspace(0, 1, velocity.shape[2])
    height = outline[:, 1].max()
    axes.fill(*outline.T, gid=style.OUTLINE, fill=False, edgecolor=to_rgba(INK, 0.6), linewidth=1.2)
    if chart.shape == "line":
        for marker, sign in ("<", -1), (">", 1):
            places = x[2::4][np.sign(velocity[0, 0, 2::4]) == sign]
            axes.plot(places, 0 * places, marker, color=style.colour(0), markersize=6)
    elif np.nanmax(np.abs(velocity)):
        y = np.linspace(0, height, velocity.shape[1])
        across, up = velocity
        axes.streamplot(x, y, across, up, color=style.colour(0), density=0.9, linewidth=0.8)

    legend: dict[str, Artist] = {}
    if chart.path:
        path = np.array(chart.path).T
        (legend["your start"],) = axes.plot(
            *path, "o-", color=style.colour(1), markevery=[0], linewidth=2, zorder=3
        )
    for rest in chart.rests:
        legend["continuum" if rest.corners[1:] else rest.stability] = _mark(axes, rest)

    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, height + 0.06), aspect="equal")
    axes.spines[:].set_visible(False)
    if chart.shape == "square":
        style.name_axes(axes, "", *chart.labels)
    else:
        axes.set(xticks=[], yticks=[])
        for corner, name in zip(outline, chart.labels, strict=True):
            axes.annotate(
                style.label(name, 26),
                corner,
                xytext=(0, 12 if corner[1] else -20),
                textcoords="offset points",
                ha=("left", "center", "right")[round(2 * corner[0])],
                color=INK,
                fontweight="bold",
            )
    style.add_legend(axes, list(legend.values()), list(legend))


def _mark(axes: Axes, rest: Rest) -> Artist:
    corners = np.array(rest.corners)
    if len(corners) == 1:
        mark = _MARKS[rest.stability]
        return axes.plot(*corners.T, linestyle="", color=INK, ms=10, mew=1.6, zorder=5, **mark)[0]
    x, y = (corners - corners.mean(axis=0)).T
    ring = corners[np.argsort(np.arctan2(y, x))].T
    return axes.fill(*ring, facecolor=to_rgba(INK, 0.2), edgecolor=INK, linewidth=3.5, zorder=4)[0]
