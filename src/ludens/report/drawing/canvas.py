"""Putting a figure's panels together.

A plot sets the panels side by side. A page gets each as its own picture, so that they can stack
on a narrow screen.
"""

import pkgutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure as Plot
from matplotlib.text import Text

from ludens.report.drawing import kinds
from ludens.report.drawing.style import (
    INK,
    OUTLINE,
    Sketch,
    fallback_families,
    label,
    plain_axes,
    sketches,
)
from ludens.results import Figure
from ludens.results.base import PICTURE_MARK

for _module in pkgutil.iter_modules(kinds.__path__):
    import_module(f"{kinds.__name__}.{_module.name}")

_PANEL_INCHES = 4.7
_MAX_ACROSS = 3
_DOTS_PER_INCH = 200
_TITLE_INCHES = 0.45
# Words of 9 points then come out at 9 to 14 pixels, and a signalling game fits a phone.
_EMS_PER_INCH = (4.4, 7)
# Words stay text, which the browser sets in any script; the salt makes a page reproducible.
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "ludens"}


class _NotebookPlot(Plot):
    """A figure that a notebook shows even though pyplot has never been imported."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with _saving({}):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def plot(figure: Figure) -> Plot:
    """The whole figure, for the user to save or change."""
    drawing = _drawn(sketches(figure), figure.title)
    texts = [text for text in drawing.findobj(Text) if not text.get_text().isascii()]
    if families := fallback_families("".join(text.get_text() for text in texts)):
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])
    return drawing


def picture_file(figure: Figure, kind: str) -> bytes:
    """The whole figure as PDF, SVG or PNG. With no date in it, the file is reproducible."""
    stamps: dict[str, Any] = {
        "pdf": {"Creator": PICTURE_MARK, "CreationDate": None},
        "svg": {"Creator": PICTURE_MARK, "Date": None},
        "png": {"Software": PICTURE_MARK},
    }
    picture = BytesIO()
    with _saving({"svg.hashsalt": "ludens", "pdf.fonttype": 42}):
        plot(figure).savefig(picture, format=kind, dpi=_DOTS_PER_INCH, metadata=stamps[kind])
    return picture.getvalue()


def render_panels(figure: Figure, renderer: Callable[[], RendererBase]) -> Iterator[Any]:
    """For each panel, its size in points and a new renderer that has drawn it."""
    for sketch in sketches(figure):
        drawing, drawn = _drawn([sketch]), renderer()
        drawing.set(dpi=72, frameon=False)
        for axes in drawing.axes:
            axes.patch.set_visible(False)
        with _saving({}):
            drawing.draw(drawn)
        yield drawing.bbox.size, drawn


@contextmanager
def _saving(settings: dict[Any, Any]) -> Iterator[None]:
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # A letter that no installed font has shows as a box, which says as much.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def svg_panels(figure: Figure) -> list[str]:
    """Each panel as an ``<svg>`` element whose ink is the colour of the surrounding text."""
    pictures = []
    with _saving(_SVG_SETTINGS):
        for sketch in sketches(figure):
            picture = BytesIO()
            _drawn([sketch]).savefig(picture, format="svg", transparent=True)
            pictures.append(_inline(picture.getvalue(), sketch.width))
    return pictures


def _drawn(panels: Sequence[Sketch], title: str = "") -> Plot:
    drawing = _sized(panels[0], title) if panels and panels[0].width else _grid(panels, title)
    for text in drawing.findobj(Text):
        text.set(parse_math=False, usetex=False)
    return drawing


def _sized(sketch: Sketch, title: str) -> Plot:
    """A panel at exactly its own size, since it has made room for its words in inches."""
    assert sketch.width
    width = max(sketch.width, _PANEL_INCHES * bool(title))
    height = sketch.inches + _TITLE_INCHES * bool(title)
    drawing, share = _NotebookPlot((width, height)), sketch.width / width
    if title:
        top = 1 - _TITLE_INCHES / 4 / height
        drawing.suptitle(label(title, int(9 * width)), y=top, color=INK, fontweight="bold")
    sketch.draw(drawing.add_axes(((1 - share) / 2, 0, share, sketch.inches / height)))
    return drawing


def _grid(panels: Sequence[Sketch], title: str) -> Plot:
    across = max(1, min(len(panels), _MAX_ACROSS))
    down = max(1, -(-len(panels) // across))
    height = max((sketch.inches for sketch in panels), default=1)
    drawing = _NotebookPlot((across * _PANEL_INCHES, down * height), layout="constrained")
    if title:
        drawing.suptitle(label(title, 44 * across), color=INK, fontweight="bold")
    for position, sketch in enumerate(panels, 1):
        sketch.draw(plain_axes(drawing.add_subplot(down, across, position)))
    return drawing


def _inline(document: bytes, inches: float | None) -> str:
    root = ElementTree.fromstring(document)
    for element in root.iter():
        # HTML knows SVG's names without their namespaces.
        element.tag = _local(element.tag)
        element.attrib = {
            _local(name): value.replace(INK, "currentColor") for name, value in element.items()
        }
        # The groups' names would repeat in every picture of a page.
        if element.tag == "g" and element.attrib.pop("id", None) == OUTLINE:
            element.set("class", OUTLINE)
    for parent in list(root.iter()):
        # A style sheet inside an inline picture would apply to the whole page.
        parent[:] = [child for child in parent if child.tag not in {"style", "metadata"}]
    if inches:
        root.set("class", "sized broad" if inches > _PANEL_INCHES else "sized")
        least, most = (f"{inches * ems:.1f}em" for ems in _EMS_PER_INCH)
        root.set("style", f"min-width: {least}; max-width: {most}")
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]
