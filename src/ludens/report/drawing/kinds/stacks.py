"""Drawing a `StackChart`."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ludens.report.drawing import style
from ludens.report.drawing.style import Sketch, sketches
from ludens.results.charts import Stack, StackChart

_PLOT_INCHES = 3.4
# Once the palette repeats, layers are paler.
_FULL_LAYERS = 8


@sketches.register
def _panels(chart: StackChart) -> list[Sketch]:
    return [
        Sketch(
            partial(_draw, panel, chart.generations),
            _PLOT_INCHES + style.legend_inches(panel.layers),
        )
        for panel in chart.panels
    ]


def _draw(panel: Stack, generations: Sequence[float], axes: Axes) -> None:
    colours = [
        to_rgba(style.colour(layer), 1 if layer < _FULL_LAYERS else 0.5)
        for layer in range(len(panel.layers))
    ]
    handles = axes.stackplot(generations, *panel.counts, colors=colours, linewidth=0)
    axes.margins(0)
    axes.locator_params("x", nbins=6, integer=True, steps=[1, 2, 5, 10])
    style.name_axes(axes, panel.title, "Generation", "Count")
    style.add_legend(axes, handles, panel.layers)
