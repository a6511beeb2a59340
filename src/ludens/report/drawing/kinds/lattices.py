"""Drawing a `LatticeChart`."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.lattices import LatticeChart

_COLUMNS, _ROW_INCHES = 3, 2.3
# A larger lattice has more sites than a frame has pixels, so evenly spaced ones are shown.
_MAX_SIDE = 500


@sketches.register
def _panels(chart: LatticeChart) -> list[Sketch]:
    rows = math.ceil(len(chart.frames) / _COLUMNS)
    inches = rows * _ROW_INCHES + style.legend_inches(chart.labels)
    return [Sketch(partial(_draw, chart, rows), inches)]


def _draw(chart: LatticeChart, rows: int, axes: Axes) -> None:
    colours = [style.colour(k) for k in range(len(chart.labels))]
    for place, (title, sites) in enumerate(chart.frames.items()):
        row, column = divmod(place, _COLUMNS)
        box = (column + 0.02) / _COLUMNS, 1 - (row + 1) / rows, 0.96 / _COLUMNS, 0.86 / rows
        frame, stride = axes.inset_axes(box), math.ceil(max(np.shape(sites)) / _MAX_SIDE)
        shown, top = np.asarray(sites)[::stride, ::stride], len(colours) - 0.5
        frame.imshow(shown, ListedColormap(colours), vmin=-0.5, vmax=top, interpolation="none")
        frame.set_title(title, color=INK, fontsize=10)
        frame.set(xticks=[], yticks=[], frame_on=False)
        frame.set_xlabel(chart.axes[0] * (row == rows - 1), color=INK, fontsize=9)
        frame.set_ylabel(chart.axes[1] * (column == 0), color=INK, fontsize=9)
    axes.set_axis_off()
    style.add_legend(axes, [Patch(color=own) for own in colours], chart.labels)
