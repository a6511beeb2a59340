"""The look that all figures share."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.image import AxesImage
from matplotlib.transforms import ScaledTranslation
from rich.cells import cell_len, set_cell_size

from ludens.report.text import printable
from ludens.results import Figure

INK = "#1f2934"
# The class of the shape around a flow, by which a page tells where in it the reader has clicked.
OUTLINE = "flow-outline"
# Middle tones, which show on white and on black. Neighbours differ in lightness as well as hue.
_PALETTE = ("#3585d6", "#ee8a35", "#2aa876", "#c95fa9", "#d6b52a", "#55bfdc", "#9277d9", "#a88465")
_LEGEND_ROW_INCHES = 0.21
_MAX_LEGEND_ENTRIES = 16
_LEGEND_CHARACTERS = 56


@dataclass(frozen=True)
class Sketch:
    """One panel: how to draw it, and its height. One with a `width` is a figure's only panel."""

    draw: Callable[[Axes], None]
    inches: float
    width: float | None = None


def colour(position: int) -> str:
    return _PALETTE[position % len(_PALETTE)]


def label(text: str, longest: int = 46) -> str:
    """Text that fits a picture. It loses its middle, since labels often differ at the end."""
    text = printable(text)
    if cell_len(text) <= longest:
        return text
    tail = set_cell_size(text[::-1], longest // 3)[::-1]
    return set_cell_size(text, longest - longest // 3 - 1) + "…" + tail


def on_two_lines(text: str, longest: int) -> str:
    """A label that is broken at a space if that spares it from being shortened."""
    lines = textwrap.wrap(printable(text), longest, break_long_words=False, break_on_hyphens=False)
    fits = len(lines) <= 2 and all(cell_len(line) <= longest for line in lines)
    return "\n".join(lines) if fits else label(text, longest)


def plain_axes(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set(color=INK, alpha=0.45)
    axes.tick_params(colors=INK, labelsize=9.5, length=0, pad=5)
    return axes


def name_axes(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    axes.set_title(label(title), color=INK, fontsize=10.5, loc="left")
    axes.set_xlabel(label(x_label), color=INK, fontsize=10)
    axes.set_ylabel(label(y_label, 40), color=INK, fontsize=10)


def legend_inches(labels: Sequence[str]) -> float:
    """The height that `add_legend` needs."""
    rows = -(-min(len(labels), _MAX_LEGEND_ENTRIES) // _legend_columns(labels))
    return rows * _LEGEND_ROW_INCHES


def add_legend(axes: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """A legend under the axes, where it hides no data."""
    if not labels:
        return
    # A fixed drop below the axes, clear of their ticks and name whatever the panel's height.
    below = axes.transAxes + ScaledTranslation(0, -0.5, axes.figure.dpi_scale_trans)
    legend = axes.legend(
        handles[:_MAX_LEGEND_ENTRIES],
        [""] * min(len(labels), _MAX_LEGEND_ENTRIES),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=_legend_columns(labels),
        frameon=False,
        fontsize=9.5,
        labelcolor=INK,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=1.4,
    )
    # Set afterwards, because Matplotlib before 3.10 drops a label that starts with an underscore.
    for text, entry in zip(legend.get_texts(), labels, strict=False):
        text.set_text(label(entry, 40))
    if len(labels) > _MAX_LEGEND_ENTRIES:
        legend.get_texts()[-1].set_text(f"and {len(labels) - _MAX_LEGEND_ENTRIES + 1} more")
        last = legend.legend_handles[-1]
        assert last is not None
        last.set_visible(False)


def add_colour_bar(axes: Axes, image: AxesImage, name: str) -> None:
    """The key to an image's colours, on its right."""
    bar = axes.figure.colorbar(image, ax=axes, fraction=0.04, pad=0.03)
    bar.set_label(name, color=INK, fontsize=10)
    bar.ax.tick_params(colors=INK, labelsize=9, length=0)
    bar.ax.spines[:].set_visible(False)


def _legend_columns(labels: Sequence[str]) -> int:
    widest = max(map(cell_len, labels), default=0)
    return max(1, min(4, _LEGEND_CHARACTERS // (widest + 6)))


@singledispatch
def sketches(figure: Figure) -> list[Sketch]:
    """A figure's panels."""
    raise TypeError(f"No module in `kinds` draws a {type(figure).__name__}.")


def fallback_families(text: str) -> list[str]:
    """Installed families that between them have what the default font lacks of the text."""
    lacking = _lacking(findfont(FontProperties()), set(text) - {"\n"})
    families = []
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        # The font of last resort has a box for every letter.
        if lacking and font.style == "normal" and not font.name.startswith("Last Resort"):
            try:
                rest = _lacking(font.fname, lacking)
            except OSError:  # Matplotlib's list outlives a font that is removed.
                continue
            if rest < lacking:
                families.append(font.name)
                lacking = rest
    return families


def _lacking(path: str, letters: set[str]) -> set[str]:
    font = get_font(path)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
