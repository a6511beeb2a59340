"""Tables that are drawn with bars, in Markdown or in plain text, as grids."""

import html
import io
import re

from ludens.formats.aligned import aligned_grid
from ludens.formats.grid import Grid, Row, delimited_grid
from ludens.formats.latex_tables import plain_math

_MARKDOWN_CELL = re.compile(r"((?:[^\\|]+|\\.?)*+)(?:\||$)")
_RULE = re.compile(r"[\s|:]*[-—][\s|:—-]*")
# As Pandoc, Stata and databases draw a line across a table.
_BORDER = re.compile(r"(?=.*\+)[|+]?[-=:]{2}[-=:+|]*")
# A rule with bars in the next line, before any quotation mark has opened a cell of several lines.
_DRAWN = re.compile(r'[^"]*?^[ \t]*+(?=.*[|+])(?=.*--)[-=+|: ]++\r?\n[^\n|]*+\|', re.MULTILINE)
_HEADING = re.compile(r"#{1,6}\s")
_MARKUP = re.compile(r"[\\*_`$&<]")
_INLINE = re.compile(
    r"\\([!-/:-@\[-`{-~])|(&#?\w{1,32};)|</?(?:b|i|u|em|strong|mark|ins)>|\*\*|`|\b_++|(?<!_)_++\b"
)
_SAMPLE_CHARACTERS = 100_000


def text_grids(text: str, source: str) -> list[Grid]:
    """The tables in plain text, be they drawn with bars and rules, spaced out or delimited."""
    if "--" in text and _DRAWN.match(text, 0, _SAMPLE_CHARACTERS):
        return markdown_grids(text, source)
    return [aligned_grid(text, source) or delimited_grid(text, source)]


def markdown_grids(text: str, source: str) -> list[Grid]:
    """Each table of a Markdown document, without its emphasis, under the last heading above it."""
    grids: list[Grid] = []
    heading, inside = "", False
    # Commented text keeps its line breaks, so that later lines keep their numbers.
    text = re.sub(r"(?s)(?<!\\)<!--.*?(?:-->|\Z)", lambda found: "\n" * found[0].count("\n"), text)
    for number, raw in enumerate(io.StringIO(text, newline=None), 1):
        line = raw.strip().lstrip("> ")
        if _BORDER.fullmatch(line):
            continue
        if _HEADING.match(line) and (not inside or "|" not in line):
            heading, inside = _plain(line.lstrip("#").strip()), False
        elif "|" not in line:
            inside = False
        elif not _RULE.fullmatch(line) or (inside and len(grids[-1].rows) > 1):
            if not inside:
                grids.append(Grid(source, [], heading))
            inside = True
            if not (line.count("--") and _RULE.fullmatch(line)):
                grids[-1].rows.append(Row.of(number, _markdown_cells(line.removeprefix("|"))))
    return grids


def _markdown_cells(line: str) -> list[str]:
    if not _MARKUP.search(line):
        return line.split("|")
    return [_plain(cell.strip()) for cell in _MARKDOWN_CELL.findall(line)]


def _plain(cell: str) -> str:
    if len(cell) > 2 and cell[0] == cell[-1] and cell[0] in "*$" and cell[-2] != "\\":
        cell = cell.strip(cell[0])
    return _INLINE.sub(lambda found: found[1] or html.unescape(found[2] or ""), plain_math(cell))
