"""Drawing a `HandGrid`."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import HandGrid

# Poker players read blue as folding, green as checking or calling, and deeper red as larger bets.
_PASSIVE = {"fold": "#6fa8e6", "check": "#58c496", "call": "#58c496"}
_BETS = ("#f6c667", "#f2995a", "#e8695f", "#cf6fb4", "#a58be0")


@sketches.register
def _panels(grid: HandGrid) -> list[Sketch]:
    return [Sketch(partial(_draw, grid), 4.9 + style.legend_inches(grid.actions))]


def _draw(grid: HandGrid, axes: Axes) -> None:
    shares = np.asarray(grid.shares)
    heights = shares.sum(axis=2)
    rows, columns = np.nonzero(heights)
    widths = shares[rows, columns] / heights[rows, columns, None]
    edges = columns[:, None] + np.pad(widths.cumsum(axis=1), [(0, 0), (1, 0)])
    bottom, top = rows + 1, rows + 1 - heights[rows, columns]
    passive = sum(action in _PASSIVE for action in grid.actions)
    handles = []
    for k, action in enumerate(grid.actions):
        colour = _PASSIVE.get(action) or _BETS[(k - passive) % len(_BETS)]
        left, right = edges[:, k], edges[:, k + 1]
        corners = np.transpose([[left, right, right, left], [bottom, bottom, top, top]])
        axes.add_collection(PolyCollection(list(corners), facecolors=colour, linewidths=0))
        handles.append(Patch(color=colour))
    for row, column in np.ndindex(heights.shape):
        # On the fill black reads well, whatever the colour of the page.
        ink = "#000000" if heights[row, column] > 0.5 else INK
        axes.text(
            column + 0.5, row + 0.5, grid.labels[row][column], color=ink, fontsize=7.5,
            ha="center", va="center", alpha=1 if heights[row, column] else 0.3,
        )  # fmt: skip
    axes.set(xlim=(0, 13), ylim=(13, 0), aspect="equal")
    axes.set_xticks(range(14), [])
    axes.set_yticks(range(14), [])
    axes.grid(color=INK, alpha=0.3, linewidth=0.6)
    axes.spines[:].set_visible(False)
    style.add_legend(axes, handles, grid.actions)
