"""Showing anything that describes itself: in a terminal, a page, a notebook, LaTeX or a plot.

Each function imports its own renderer, so that printing a table loads neither Jinja nor Matplotlib.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ludens.report.pictures import figures_among, named_apart, save_figures
from ludens.results import Block, Displayable
from ludens.results.base import PICTURE
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose
from ludens.views import view_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Plot

__all__ = [
    "fragment",
    "fragment_of",
    "latex_document",
    "page",
    "plain_text",
    "plot",
    "save_figures",
    "show",
    "view_of",
]


def plain_text(shown: Displayable) -> str:
    """The description without colour, laid out the same way everywhere."""
    from ludens.report import terminal

    return terminal.plain_text(shown)


def show(shown: Displayable) -> None:
    """Print the description, in colour and to the window's width if the output is a terminal."""
    from ludens.report import terminal

    terminal.show(shown)


def fragment(shown: Displayable) -> str:
    """HTML for a notebook, which takes its colours from the notebook and restyles nothing else."""
    from ludens.report import html

    return html.render("fragment.html", shown.illustrated(), shown.heading())


def fragment_of(blocks: Sequence[Block]) -> str:
    """Such HTML for some blocks alone, such as the card of one answer in an analysis."""
    from ludens.report import html

    return html.render("fragment.html", blocks)


def page(shown: Displayable) -> str:
    """One HTML page that needs no other file."""
    from ludens.report import html

    return html.render("page.html", shown.illustrated(), shown.heading())


def latex_document(shown: Displayable, pictures: Sequence[Path], folder: Path) -> str:
    """A document to be kept in the folder, which may include some of the saved pictures."""
    from ludens.report.latex import document

    saved = filter(PICTURE.owns, pictures)  # Another file may have been in the way.
    return document(shown, {path.stem: Path(os.path.relpath(path, folder)) for path in saved})


def plot(shown: Displayable, name: str | None = None) -> "Plot":
    """The figure of that name, by default the first, as a Matplotlib figure."""
    from ludens.report import drawing

    drawn = [*shown.figures(), *figures_among(shown.describe())]
    figures = {figure.name: figure for figure in figures_among(named_apart(drawn))}
    if not figures:
        raise InputError("There is no figure to plot for this.")
    return drawing.plot(figures[choose("figure", name or next(iter(figures)), figures)])
