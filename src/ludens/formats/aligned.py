"""Tables whose columns are divided by spaces, as typed in a text editor, as grids."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from ludens.formats.cells import payoffs_in
from ludens.formats.grid import COMMENT, Grid, Row
from ludens.runtime.errors import InputError, quoted

_NUMBER = r"[-+−–]?[$€£¥]?\.?[0-9¼-¾⅐-⅞][0-9¼-¾⅐-⅞./⁄]*+(?:[eE][-+]?[0-9]++)?\*?"
_PAIR = rf"(?:[(\[] *+{_NUMBER} *+[,; ] *+{_NUMBER} *+[)\]]\*?|{_NUMBER}, *+{_NUMBER})(?!\S)"
_WORD = re.compile(rf"(?P<pair>{_PAIR})|(?P<number>{_NUMBER}(?!\S))|(?P<text>[^ ]+)")
# A pair, or words with single spaces between them.
_CELL = re.compile(rf"{_PAIR}|\S++(?: (?!{_PAIR})\S++)*+")
# Among wider gaps, one space may be inside a label or a number, as in "Bid 2" or "1 250".
_CLOSE = re.compile(r"(?<! ) ([^-−–+ ]\S*)")
_RULE = re.compile(r"\s*[-=_]{3}[-=_\s]*$")
_DELIMITER = re.compile(r"[\t;,|]")
_REMARK = re.compile(r" # .*")
_SAMPLE_LINES = 50


def aligned_grid(text: str, source: str) -> Grid | None:
    """The table, if more of the first lines are rows of spaced payoffs than have delimiters."""
    grid = Grid(source, rows := list[Row]())

    def uncommented() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(io.StringIO(text.replace("\xa0", " "), newline=None), 1):
            if COMMENT.match(line):
                grid.comments.append(Row(number, _CELL.findall(line)))
            elif not _RULE.match(line):
                yield number, _REMARK.sub("", line).rstrip()

    sample = list(islice(lines := uncommented(), _SAMPLE_LINES))
    kinds = [_kind(line) for _, line in sample]
    kind = "pair" if "pair" in kinds else "number"
    if kinds.count(kind) <= max(1, kinds.count("delimited")):
        return None
    for number, line in (*sample, *lines):
        singles = kind == "number" and _kind(line) == kind
        cells = _singles(line, f"{source}, line {number}") if singles else _CELL.findall(line)
        rows.append(Row(number, cells))

    first, second, *_ = (n for n, each in enumerate(kinds) if each == kind)
    numbered = kind == "number" and len(rows[first].cells) < len(rows[second].cells)
    top = first if numbered else max((n for n in range(first) if rows[n].cells), default=None)
    if top is not None:
        body = [rows[n] for n in range(top + 1, len(sample)) if kinds[n] == kind]
        indented = _indent(sample[top][1]) >= _indent(sample[second][1]) + len(body[0].cells[0])
        rows[top].cells[:] = _header(rows[top].cells, body, indented)
    return grid


def _indent(line: str) -> int:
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
    end = words[start - 1].end() if start else _indent(line)
    if "  " in line[end:].lstrip() and (close := _CLOSE.search(line, end)):
        raise InputError(
            f"{place}: {quoted(close[1])} may or may not start a cell. "
            "Put two spaces between cells, or divide them by commas or tabs."
        )
    return [*_CELL.findall(line[:end]), *numbers]
