"""Drawing a `ShareChart`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ludens.report.drawing import style
from ludens.report.drawing.style import Sketch, sketches
from ludens.results.charts import ShareChart, Shares

_FRAME_INCHES = 0.95
_BAR_INCHES = 0.32
_LEAST_SHARE_NAMED = 0.1
# On the palette's middle tones black reads well, whatever the colour of the page.
_ON_BARS = "#000000"


@sketches.register
def _panels(chart: ShareChart) -> list[Sketch]:
    bars = _FRAME_INCHES + _BAR_INCHES * len(chart.bars)
    return [
        Sketch(partial(_draw, panel, chart.bars), bars + style.legend_inches(panel.parts))
        for panel in chart.panels
    ]


def _draw(panel: Shares, bars: Sequence[str], axes: Axes) -> None:
    values = np.array(panel.values)
    starts = values.cumsum(axis=1) - values
    handles = []
    for part, shares in enumerate(values.T):
        drawn = axes.barh(range(len(bars)), shares, 0.74, starts[:, part], color=style.colour(part))
        handles.append(drawn[0])
        for bar in np.flatnonzero(shares >= _LEAST_SHARE_NAMED).tolist():
            middle = starts[bar, part] + shares[bar] / 2
            text = f"{shares[bar]:.3g}" if shares[bar] > 0.99 else f"{shares[bar]:.2g}"
            axes.text(middle, bar, text, color=_ON_BARS, fontsize=9, ha="center", va="center")
    axes.set_yticks(range(len(bars)), [style.on_two_lines(bar, 16) for bar in bars])
    axes.set(xlim=(0, 1), ylim=(len(bars) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    style.name_axes(axes, panel.title, "Probability", "")
    style.add_legend(axes, handles, panel.parts)
