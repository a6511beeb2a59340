"""Drawing a `PhasePortrait`."""

from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ludens.report.drawing import style
from ludens.report.drawing.style import Sketch, sketches
from ludens.results.charts import FlowChart, PhasePortrait

# Across steps that were left out, a longer line would be a path that play never took.
_LONGEST_JOIN = 0.06


@sketches.register
def _panels(chart: PhasePortrait) -> list[Sketch]:
    (flow,) = sketches.dispatch(FlowChart)(chart)
    return [Sketch(partial(_draw, chart, flow), flow.inches + 0.3)]


def _draw(chart: PhasePortrait, flow: Sketch, axes: Axes) -> None:
    flow.draw(axes)
    for arrows in (*axes.collections, *(p for p in axes.patches if p.get_zorder() == 2)):
        arrows.set_alpha(0.35)
    legend, shown = axes.get_legend(), dict[str, Artist]()
    assert legend is not None
    names = [text.get_text() for text in legend.get_texts()]
    for number, orbit in enumerate(map(np.array, chart.orbits)):
        colour = style.colour(1 + number % 7)
        hops = np.hypot(*np.diff(orbit, axis=0).T)
        breaks = np.flatnonzero((hops > _LONGEST_JOIN) & ~np.array(chart.consecutive, bool)) + 1
        line = np.insert(orbit, breaks, np.nan, axis=0)
        (drawn,) = axes.plot(*line.T, color=colour, linewidth=1.3, zorder=3)
        axes.plot(*orbit[breaks].T, ".", color=colour, markersize=2, zorder=3)
        shown.setdefault("orbit", drawn)
        for name, point, marker in ("start", orbit[0], "s"), ("end", orbit[-1], "X"):
            (mark,) = axes.plot(*point, marker, color=colour, ms=7, mew=0, zorder=6)
            shown.setdefault(name, mark)
    handles = [handle for handle in legend.legend_handles if handle is not None]
    style.add_legend(axes, [*shown.values(), *handles], [*shown, *names])
