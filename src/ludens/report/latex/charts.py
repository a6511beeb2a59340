"""Any other figure in TikZ: Matplotlib draws it, and a renderer writes down the strokes.

Matplotlib's own PGF backend needs LaTeX to be installed, and its output needs files beside it.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.path import Path

from ludens.report.drawing import render_panels
from ludens.report.latex.text import environment, words
from ludens.results import Figure

# About a second of pdfLaTeX's time for each thousand, and well within its memory.
_MAX_POINTS = 12_000
# TeX has no length above 16,384 points, so lines are cut off some way outside the picture.
_BOUNDS = (-500, -500, 4000, 4000)
_ALONG_TEXT = {"left": (0, "base west"), "center": (0.5, "base"), "right": (1, "base east")}
_STEPS = {
    Path.MOVETO: "{}",
    Path.LINETO: "-- {}",
    Path.CURVE3: ".. controls {} and {} .. {}",
    Path.CURVE4: ".. controls {} and {} .. {}",
    Path.CLOSEPOLY: "-- cycle",
}


class TooDetailed(Exception):
    """The figure has too many strokes for TikZ."""


def chart_pictures(figure: Figure) -> list[list[str]]:
    """A ``tikzpicture`` for each panel."""
    pictures = []
    for size, drawn in render_panels(figure, _Strokes):
        frame = rf"\useasboundingbox (0,0) rectangle {_at(size)};"
        options = "[x=1pt, y=1pt, line join=round, inner sep=0pt]"
        pictures.append(environment("tikzpicture", options, [frame, *drawn.lines()]))
    return pictures


class _Strokes(RendererBase):
    """Matplotlib reduces markers, meshes and collections to the paths and texts taken here."""

    def __init__(self) -> None:
        super().__init__()
        self._colours: dict[str, str] = {}
        self._commands: list[tuple[str, str]] = []
        self._points = 0

    def lines(self) -> Iterator[str]:
        for code, name in self._colours.items():
            yield rf"\definecolor{{{name}}}{{RGB}}{{{code}}}"
        for clip, run in groupby(self._commands, key=lambda command: command[0]):
            commands = [command for _, command in run]
            yield from environment("scope", "", [clip, *commands]) if clip else commands

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return _BOUNDS[2:]

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        """Each block of like pixels as a rectangle. They overlap a little, so no seam shows."""
        for bottom, top in _runs(im):
            for left, right in _runs(im[bottom]):
                if (rgba := im[bottom, left] / 255)[3]:
                    low, high = _at((x + left, y + bottom)), _at((x + right + 0.3, y + top + 0.3))
                    opaque = [*(1 - rgba[3] * (1 - rgba[:3])), 1]
                    self._add(self._paint("fill", opaque), [low, "rectangle", high])

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        options = []
        if gc.get_linewidth() and gc.get_rgb()[3]:
            options += [*self._paint("draw", gc.get_rgb()), f"line width={gc.get_linewidth():.2g}"]
            options += ["line cap=round"] * (gc.get_capstyle() == "round")
            if dashes := gc.get_dashes()[1]:
                options.append("dash pattern=on {:.1f}pt off {:.1f}pt".format(*dashes))
        if rgbFace is not None:
            opacity = gc.get_alpha() if gc.get_forced_alpha() else (*rgbFace, 1)[3]
            options += self._paint("fill", (*rgbFace[:3], opacity)) if opacity else []
        segments = path.iter_segments(transform, clip=_BOUNDS if rgbFace is None else None)
        if options and (route := list(_route(segments))):
            box = gc.get_clip_rectangle()
            clip = rf"\clip {_at(box.min)} rectangle {_at(box.max)};" if box else ""
            self._add(options, route, clip)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        # LaTeX's letters are narrower, so the text is held at the end that it was aligned by.
        share, anchor = _ALONG_TEXT[_alignment(mtext)]
        length = self.get_text_width_height_descent(s, prop, False)[0]
        spot = complex(x, y) + share * length * np.exp(1j * np.radians(angle))
        size, bold = prop.get_size_in_points(), r"\bfseries" * (prop.get_weight() == "bold")
        options = [f"anchor={anchor}", *self._paint("text", gc.get_rgb())]
        options += [f"rotate={angle:g}"] * bool(angle)
        options.append(rf"font=\fontsize{{{size:.3g}}}{{{size:.3g}}}\sffamily{bold}")
        place = _at((spot.real, spot.imag))
        self._commands.append(("", rf"\node[{', '.join(options)}] at {place} {{{words(s)}}};"))

    def _paint(self, use: str, rgba: Any) -> list[str]:
        code = ",".join(str(round(255 * part)) for part in rgba[:3])
        name = self._colours.setdefault(code, f"colour{len(self._colours) + 1}")
        return [f"{use}={name}", *[f"{use} opacity={rgba[3]:.2g}"] * bool(rgba[3] < 1)]

    def _add(self, options: list[str], steps: list[str], clip: str = "") -> None:
        self._points += len(steps)
        if self._points > _MAX_POINTS:
            raise TooDetailed
        self._commands.append((clip, rf"\path[{', '.join(options)}] {' '.join(steps)};"))


def _alignment(text: Any) -> str:
    if text is None:  # One line of several.
        return "center"
    hangs = text.get_rotation() and text.get_verticalalignment() == "top"
    return "right" if hangs else text.get_horizontalalignment()


def _route(segments: Any) -> Iterator[str]:
    last = np.zeros(2)
    for values, code in segments:
        points = values.reshape(-1, 2).clip(_BOUNDS[:2], _BOUNDS[2:])
        if code == Path.CURVE3:  # TikZ has only cubic curves.
            control, end = points
            points = np.array([(last + 2 * control) / 3, (end + 2 * control) / 3, end])
        yield _STEPS[code].format(*map(_at, points))
        last = points[-1]


def _runs(items: Any) -> Iterator[tuple[int, int]]:
    """The start and the end of each run of equal rows or pixels."""
    changes = (items[1:] != items[:-1]).any(axis=tuple(range(1, items.ndim)))
    return pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(items)])


def _at(point: Any) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})"
