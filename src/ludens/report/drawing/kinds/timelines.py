"""Drawing a `Timeline`."""

from functools import partial

from matplotlib.axes import Axes

from ludens.report.drawing import style
from ludens.report.drawing.style import Sketch, sketches
from ludens.results.charts import Timeline

_MARGIN_INCHES, _STRIP_INCHES = 0.8, 0.36


@sketches.register
def _panels(chart: Timeline) -> list[Sketch]:
    return [Sketch(partial(_draw, chart), _MARGIN_INCHES + _STRIP_INCHES * len(chart.pairs))]


def _draw(chart: Timeline, axes: Axes) -> None:
    strips, edges = len(chart.pairs), chart.edges
    # Periods are of one length, but for the last, which the axes' limit cuts short.
    extent = (0.5, edges[1] * (len(edges) - 1) + 0.5, strips - 0.5, -0.5)
    image = axes.imshow(
        chart.shares,
        cmap="Reds",
        vmin=0,
        vmax=1,
        aspect="auto",
        extent=extent,
        interpolation="none",
    )
    style.add_colour_bar(axes, image, "Share of\ndefections")
    axes.set_xlim(0.5, edges[-1] + 0.5)
    axes.hlines([k + 0.5 for k in range(strips - 1)], *axes.get_xlim(), color="white", linewidth=3)
    labels = [f"{style.label(a, 28)}\non {style.label(b, 28)}" for a, b in chart.pairs]
    axes.set_yticks(range(strips), labels, fontsize=8)
    axes.locator_params("x", integer=True, nbins=5, min_n_ticks=1)
    style.name_axes(axes, "", "Round", "")
    axes.spines[:].set_visible(False)
