"""Showing anything that describes itself: in a terminal, a page, a notebook or a plot.

Each function imports its own renderer, so that printing a table loads neither Jinja nor Matplotlib.
"""

from typing import TYPE_CHECKING

from ludens.results import Displayable
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose
from ludens.views import view_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Plot

__all__ = ["fragment", "page", "plain_text", "plot", "show", "view_of"]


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

    return html.render("fragment.html", shown)


def page(shown: Displayable) -> str:
    """One HTML page that needs no other file."""
    from ludens.report import html

    return html.render("page.html", shown)


def plot(shown: Displayable, name: str | None = None) -> "Plot":
    """The figure of that name, by default the first, as a Matplotlib figure."""
    from ludens.report import drawing

    figures = {figure.name: figure for figure in shown.figures()}
    if not figures:
        raise InputError("There is no figure to plot for this.")
    return drawing.plot(figures[choose("figure", name or next(iter(figures)), figures)])
