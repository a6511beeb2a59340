"""Descriptions as HTML. The templates escape every value; only drawn figures pass as markup."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ludens.report.pictures import drawn_titles
from ludens.report.text import COMMAND, numeric_columns, printable
from ludens.results import Block, Equations, Figure, Preformatted, Section, SideBySide, Table, Text
from ludens.runtime.version import __version__


def render(template: str, blocks: Sequence[Block], heading: str = "") -> str:
    chosen = _environment().get_template(template)
    return chosen.render(heading=heading, blocks=blocks, drawn_titles=drawn_titles(blocks))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ludens.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.globals.update(version=__version__, numeric=numeric_columns, pictures=_pictures)
    environment.filters.update(prose=_prose, grouped=_grouped)
    environment.tests.update(
        text=lambda block: isinstance(block, Text),
        table=lambda block: isinstance(block, Table),
        equations=lambda block: isinstance(block, Equations),
        preformatted=lambda block: isinstance(block, Preformatted),
        figures=lambda block: isinstance(block, list),
        side_by_side=lambda block: isinstance(block, SideBySide),
        section=lambda block: isinstance(block, Section),
    )
    return environment


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """Escaped text, in which a command between backticks is set as code."""
    return Markup(COMMAND.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _grouped(blocks: Sequence[Block]) -> Iterator[Block | list[Block]]:
    """The blocks, with each run of figures as one list, since they share a grid."""
    for are_figures, run in groupby(blocks, lambda block: isinstance(block, Figure)):
        members = list(run)
        yield from [members] if are_figures else members


def _pictures(figure: Figure) -> list[Markup]:
    from ludens.report.drawing import svg_panels

    return [Markup(svg) for svg in svg_panels(figure)]
