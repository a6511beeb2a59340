"""Tables that are drawn with bars or divided by spaces, as grids."""

import html
import re
from collections.abc import Iterator
from itertools import islice

from ludens.formats.cells import LETTER_PAIR, PLAIN, payoffs_in
from ludens.formats.grid import (
    COMMENT,
    DELIMITERS,
    SAMPLE_CHARACTERS,
    Grid,
    Row,
    delimited_grid,
    lines_of,
)
from ludens.formats.latex_tables import plain_math
from ludens.runtime.errors import InputError, quoted

_NUMBER = r"[-+−–]?[$€£¥]?\.?[0-9¼-¾⅐-⅞][0-9¼-¾⅐-⅞./⁄]*+(?:[eE][-+]?[0-9]++)?\*?"
_PAIR = (
    rf"(?:[(\[] *+{_NUMBER} *+[,; ] *+{_NUMBER} *+[)\]]\*?|{_NUMBER}, *+{_NUMBER}|{LETTER_PAIR})"
    r"(?!\S)"
)
_WORD = re.compile(rf"(?P<pair>{_PAIR})|(?P<number>{_NUMBER}(?!\S))|(?P<text>[^ ]+)")
# A pair, or words with single spaces between them.
_CELL = re.compile(rf"{_PAIR}|\S++(?: (?!{_PAIR})\S++)*+")
# Among wider gaps, one space may be inside a label or a number, as in "Bid 2" or "1 250".
_CLOSE = re.compile(r"(?<! ) ([^-−–+ ]\S*)")
_EVENLY_SPACED = re.compile(rf" *+{PLAIN}(?:(?: {PLAIN})++|(?:  ++{PLAIN})++)")
_UNDERLINE = re.compile(r"\s*[-=_]{3}[-=_\s]*$")
_DELIMITER = re.compile(f"[{DELIMITERS}]")
_SAMPLE_LINES = 50


def aligned_grid(text: str, source: str) -> Grid | None:
    """The table, if more of the first lines are rows of spaced payoffs than have delimiters."""
    grid = Grid(source, rows := list[Row]())

    def uncommented() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(lines_of(text.replace("\xa0", " ")), 1):
            if COMMENT.match(line):
                grid.comments.append(Row(number, _CELL.findall(line)))
            elif not _UNDERLINE.match(line):
                yield number, line.partition(" # ")[0].rstrip()

    sample = list(islice(lines := uncommented(), _SAMPLE_LINES))
    kinds = [_kind(line) for _, line in sample]
    kind = "pair" if "pair" in kinds else "number"
    if kinds.count(kind) <= max(1, kinds.count("delimited")):
        return None
    for number, line in (*sample, *lines):
        if kind == "number" and _EVENLY_SPACED.fullmatch(line):
            cells = line.split()
        elif kind == "number" and _kind(line) == kind:
            cells = _singles(line, f"{source}, line {number}")
        else:
            cells = _CELL.findall(line)
        rows.append(Row(number, cells))

    first, second, *_ = (n for n, each in enumerate(kinds) if each == kind)
    numbered = kind == "number" and len(rows[first].cells) < len(rows[second].cells)
    top = first if numbered else max((n for n in range(first) if rows[n].cells), default=None)
    if top is not None:
        body = [rows[n] for n in range(top + 1, len(sample)) if kinds[n] == kind]
        indented = indent(sample[top][1]) >= indent(sample[second][1]) + len(body[0].cells[0])
        rows[top].cells[:] = _header(rows[top].cells, body, indented)
    return grid


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _header(cells: list[str], body: list[Row], indented: bool) -> list[str]:
    """The line above the payoffs, with an empty corner if it labels the columns after the first."""
    columns, labels = len(body[0].cells) - 1, [row.cells[0] for row in body]
    if len(cells) == 1 and len(words := cells[0].split()) == columns > 1:
        # Single spaces may be those of a title, which must not turn payoffs into labels.
        is_header = words == labels or (indented and not payoffs_in(labels[0]))
        return ["", *words] if is_header else cells
    return ["", *cells] if indented and len(cells) == columns > 1 else cells


def _kind(line: str) -> str | None:
    """Whether a line is delimited, or else ends in several pairs or several numbers."""
    if " " not in line or "\t" in line:
        return "delimited" if _DELIMITER.search(line) else None
    if _EVENLY_SPACED.fullmatch(line):
        return "number"
    last: tuple[str | None, str | None] = (None, None)
    for word in _WORD.finditer(line):
        if word.lastgroup == "text" and _DELIMITER.search(word[0]):
            return "delimited"
        last = (last[1], word.lastgroup)
    return last[0] if last[0] == last[1] else None


def _singles(line: str, place: str) -> list[str]:
    """The label, if there is one, and each of the numbers that end the line."""
    words = list(_WORD.finditer(line))
    start = max((n for n, word in enumerate(words, 1) if word.lastgroup != "number"), default=0)
    numbers = [word[0] for word in words[start:]]
    end = words[start - 1].end() if start else indent(line)
    if "  " in line[end:].lstrip() and (close := _CLOSE.search(line, end)):
        raise InputError(
            f"{place}: {quoted(close[1])} may or may not start a cell. "
            "Put two spaces between cells, or divide them by commas or tabs."
        )
    return [*_CELL.findall(line[:end]), *numbers]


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


def text_grids(text: str, source: str) -> list[Grid]:
    """The tables in plain text, be they drawn with bars and rules, spaced out or delimited."""
    if "--" in text[:SAMPLE_CHARACTERS] and _DRAWN.match(text, 0, SAMPLE_CHARACTERS):
        return markdown_grids(text, source)
    return [aligned_grid(text, source) or delimited_grid(text, source)]


def markdown_grids(text: str, source: str) -> list[Grid]:
    """Each table of a Markdown document, without its emphasis, under the last heading above it."""
    grids: list[Grid] = []
    heading, inside = "", False
    # Commented text keeps its line breaks, so that later lines keep their numbers.
    text = re.sub(r"(?s)(?<!\\)<!--.*?(?:-->|\Z)", lambda found: "\n" * found[0].count("\n"), text)
    for number, raw in enumerate(lines_of(text), 1):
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
