"""Drawing a `RankingChart`. Dots rather than bars, since payoffs have no natural zero."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import RankingChart

_FRAME_INCHES = 1.0
_ROW_INCHES = 0.22


@sketches.register
def _panels(chart: RankingChart) -> list[Sketch]:
    return [Sketch(partial(_draw, chart), _FRAME_INCHES + _ROW_INCHES * len(chart.labels))]


def _draw(chart: RankingChart, axes: Axes) -> None:
    rows, margins = np.arange(len(chart.labels)), np.array(chart.margins)
    values, unsure = np.array(chart.values), margins > 0
    axes.plot(values, rows, "o", color=style.colour(0), markersize=6.5)
    if unsure.any():
        axes.errorbar(
            values[unsure],
            rows[unsure],
            xerr=margins[unsure],
            fmt="none",
            ecolor=INK,
            elinewidth=1.1,
            capsize=3,
            zorder=3,
        )
    axes.set_yticks(rows, [style.label(label, 26) for label in chart.labels])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.margins(x=0.08)
    axes.locator_params("x", nbins=5)
    axes.set_axisbelow(True)
    axes.grid(color=INK, alpha=0.08)
    style.name_axes(axes, "", chart.measure, "")
