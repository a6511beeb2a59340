"""Descriptions as HTML. The templates escape every value; only drawn figures pass as markup."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ludens.report.text import numeric_columns, printable
from ludens.results import Displayable, Equations, Figure, Preformatted, Section, Table, Text
from ludens.runtime.version import __version__

_COMMAND = re.compile(r"`(ludens [^`]*)`")


def render(template: str, shown: Displayable) -> str:
    blocks = list(shown.describe())
    return (
        _environment()
        .get_template(template)
        .render(heading=shown.heading(), blocks=blocks, figures=shown.figures())
    )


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
    environment.filters.update(prose=_prose)
    environment.tests.update(
        text=lambda block: isinstance(block, Text),
        table=lambda block: isinstance(block, Table),
        equations=lambda block: isinstance(block, Equations),
        preformatted=lambda block: isinstance(block, Preformatted),
        figure=lambda block: isinstance(block, Figure),
        section=lambda block: isinstance(block, Section),
    )
    return environment


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """Escaped text, in which a command between backticks is set as code."""
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _pictures(figure: Figure) -> list[Markup]:
    from ludens.report.drawing import svg_panels

    return [Markup(svg) for svg in svg_panels(figure)]
