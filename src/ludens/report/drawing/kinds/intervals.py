"""Drawing an `IntervalChart`."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import IntervalChart, Intervals

_FRAME_INCHES = 1.0
_BAR_INCHES = 0.33


@sketches.register
def _panels(chart: IntervalChart) -> list[Sketch]:
    inches = _FRAME_INCHES + _BAR_INCHES * max(len(panel.labels) for panel in chart.panels)
    return [Sketch(partial(_draw, panel, chart.measure), inches) for panel in chart.panels]


def _draw(panel: Intervals, measure: str, axes: Axes) -> None:
    rows = np.arange(len(panel.labels))
    axes.barh(rows, panel.values, 0.68, color=style.colour(0), alpha=0.75)
    if panel.bounds:
        bounds = np.array(panel.bounds).T
        axes.plot(bounds, [rows, rows], "|-", color=INK, linewidth=1.1, clip_on=False)
    axes.set_yticks(rows, [style.on_two_lines(label, 26) for label in panel.labels])
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6), axisbelow=True)
    axes.grid(axis="x", color=INK, alpha=0.08)
    style.name_axes(axes, panel.title, measure, "")
