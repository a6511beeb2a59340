"""Drawing a `LineChart`."""

from functools import partial

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import MaxNLocator, NullFormatter

from ludens.report.drawing import style
from ludens.report.drawing.style import INK, Sketch, sketches
from ludens.results.charts import LineChart, Panel, Series

_PLOT_INCHES = 3.6
_DASHES = ("solid", "dashed", "dotted")
_LINES_PER_DASH = 8


@sketches.register
def _panels(chart: LineChart) -> list[Sketch]:
    return [
        Sketch(partial(_draw, panel), _PLOT_INCHES + style.legend_inches(_labels(panel)))
        for panel in chart.panels
    ]


def _labels(panel: Panel) -> list[str]:
    return [series.label for series in panel.series if series.label]


def _draw(panel: Panel, axes: Axes) -> None:
    scales = (
        (panel.log_x, axes.set_xscale, axes.xaxis, [x for own in panel.series for x in own.x]),
        (panel.log_y, axes.set_yscale, axes.yaxis, [y for own in panel.series for y in own.y]),
    )
    for logarithmic, set_scale, axis, values in scales:
        if logarithmic:
            set_scale("log")
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
            axis.set_tick_params(which="minor", length=0)
        else:
            # Counts get whole ticks, but probabilities that happen to be 0 and 1 do not.
            counts = all(float(x).is_integer() for x in values) and max(values, default=0) > 1
            axis.set_major_locator(MaxNLocator(nbins=8, steps=[1, 2, 5, 10], integer=counts))
    handles = []
    for position, series in enumerate(panel.series):
        handle = _series(axes, series, position if series.colour is None else series.colour)
        if series.label:
            handles.append(handle)
        for x, y, note in zip(series.x, series.y, series.notes, strict=False):
            axes.annotate(
                style.label(note, 16),
                (x, y),
                xytext=(6, 6),
                textcoords="offset points",
                color=INK,
                fontsize=9.5,
                fontweight="bold",
                zorder=6,
            )
    axes.margins(0.1)
    axes.set_axisbelow(True)
    axes.grid(color=INK, alpha=0.08)
    style.name_axes(axes, panel.title, panel.x_label, panel.y_label)
    style.add_legend(axes, handles, _labels(panel))


def _series(axes: Axes, series: Series, position: int) -> Artist:
    x, y, colour = series.x, series.y, style.colour(position)
    match series.style:
        case "line":
            if len(series.low):
                axes.fill_between(x, series.low, series.high, color=colour, alpha=0.2, lw=0)
            dashes = _DASHES[position // _LINES_PER_DASH % len(_DASHES)]
            return axes.plot(x, y, color=colour, linewidth=2, linestyle=dashes, zorder=3)[0]
        case "band" if len(x) == 1:
            return axes.plot(x, y, "o", color=colour, markersize=19, alpha=0.45, mew=0)[0]
        case "band":
            return axes.plot(x, y, color=colour, linewidth=8, alpha=0.45, solid_capstyle="round")[0]
        case "area":
            return axes.fill(x, y, facecolor=to_rgba(colour, 0.14), edgecolor=colour, lw=0.8)[0]
        case "dots":
            return axes.plot(x, y, "o", color=colour, markersize=4.5, zorder=5.5)[0]
        case "answers":
            return axes.plot(
                x, y, "o", color=INK, markersize=10, fillstyle="none", mew=2, zorder=5
            )[0]
        case "answer-set":
            return axes.fill(x, y, facecolor=to_rgba(INK, 0.2), edgecolor=INK, lw=2.5, zorder=4)[0]
