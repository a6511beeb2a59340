"""Drawing a `HeatMap`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import HeatMap

_INCHES = 4.4
_MAX_NAMED = 28
_MAX_NUMBERED = 8
# Past this many cells a side there are more cells than pixels, so neighbours are blended.
_MAX_SHARP = 300


@sketches.register
def _panels(chart: HeatMap) -> list[Sketch]:
    return [Sketch(partial(_draw, chart), _INCHES)]


def _draw(chart: HeatMap, axes: Axes) -> None:
    values = np.asarray(chart.values, float)
    low, high = chart.scale or (None, None)
    image = axes.imshow(
        values,
        cmap="viridis",
        vmin=low,
        vmax=high,
        aspect="auto",
        extent=(0.5, len(chart.columns) + 0.5, len(chart.rows) + 0.5, 0.5),
        interpolation="none" if max(values.shape) <= _MAX_SHARP else "antialiased",
    )
    style.add_colour_bar(axes, image, chart.measure)
    if max(values.shape) <= _MAX_NUMBERED:
        for row, column in np.argwhere(np.isfinite(values)).tolist():
            value = values[row, column]
            ink = "#000000" if value > np.mean(image.get_clim()) else "#ffffff"
            text = f"{value:z.2f}" if 0.1 < np.nanmax(np.abs(values)) < 10 else f"{value:.3g}"
            if len(text) <= 6:
                axes.text(column + 1, row + 1, text, color=ink, size=7.5, ha="center", va="center")
    _name(axes.yaxis, chart.rows, 0, chart.row_axis)
    _name(axes.xaxis, chart.columns, 90, "Position")
    axes.spines[:].set_visible(False)


def _name(axis: Axis, labels: Sequence[str], rotation: float, title: str) -> None:
    if len(labels) > _MAX_NAMED:
        axis.set_label_text(title, color=INK, fontsize=10)
    else:
        texts, size = [style.label(label, 20) for label in labels], min(9, 190 / len(labels))
        axis.set_ticks(range(1, len(labels) + 1), texts, rotation=rotation, fontsize=size)
