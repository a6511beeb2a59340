"""Drawing a `RegionMap`."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from scipy.ndimage import distance_transform_edt

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import RegionMap

_INCHES, _STRIP_INCHES = 3.8, 1.3
_OPACITY = 0.55
_DEEP = 0.9


@sketches.register
def _panels(chart: RegionMap) -> list[Sketch]:
    height = _INCHES if chart.axes[1] else _STRIP_INCHES
    return [Sketch(partial(_draw, chart), height + style.legend_inches(chart.labels))]


def _draw(chart: RegionMap, axes: Axes) -> None:
    regions, count = np.ma.masked_less(chart.regions, 0), len(chart.labels)
    left, right, bottom, top = chart.extent
    colours = ListedColormap([style.colour(k) for k in range(count)])
    axes.imshow(
        regions,
        colours,
        vmin=-0.5,
        vmax=count - 0.5,
        alpha=_OPACITY,
        aspect="auto",
        origin="lower",
        extent=(left, right, bottom, top),
        interpolation="none",
    )
    shown = [k for k in range(count) if (regions == k).any()]
    for case in shown:
        # A region can be concave or in parts, so the number goes where it is deepest inside.
        inside = np.pad((regions == case).filled(False), 1)
        depths = distance_transform_edt(inside, sampling=np.reciprocal(regions.shape, dtype=float))
        cells = np.argwhere(depths[1:-1, 1:-1] >= _DEEP * depths.max())
        row, column = (
            cells[np.square(cells - cells.mean(axis=0)).sum(axis=1).argmin()] + 0.5
        ) / regions.shape
        axes.text(
            left + (right - left) * column,
            bottom + (top - bottom) * row,
            str(case + 1),
            color=INK,
            ha="center",
            va="center",
        )
    style.name_axes(style.plain_axes(axes), "", *chart.axes)
    if not chart.axes[1]:
        axes.set_yticks([])
    style.add_legend(
        axes,
        [Patch(color=style.colour(k), alpha=_OPACITY) for k in shown],
        [chart.labels[k] for k in shown],
    )
