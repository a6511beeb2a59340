"""Text files as grids of text cells that remember their lines. Nothing here knows about games."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from ludens.formats.cells import LETTER_PAIR
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_CELL_CHARACTERS

DELIMITERS = "\t;,|"
SAMPLE_CHARACTERS = 100_000
COMMENT = re.compile(r"[ \t]*#+(?:\s|$)|```\w*\s*$")
_DECLARED_DELIMITER = re.compile(rf"sep=([{DELIMITERS}])[ ,;]*(?=[\r\n])")
_OPAQUE = re.compile(
    rf'(?m)^[ \t]*#+ .*|(?<![^\n\t;,| ])(?:"[^"]*")+|\([^()\n]{{0,200}}\)|{LETTER_PAIR}'
)
_NUMBER_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_OPENED = re.compile(r'[(\[“"][-+−–$€£.\s]*[0-9¼-¾⅐-⅞][^()\[\]“”"]*')
_UNCLOSED = re.compile(r"\([^()\n]*+[(\n]")
_FORMULA_OPENED = re.compile(r"\s*+(?:\(|.*\b(?:min|max)\()")
_CLOSED = re.compile(r'[^()\[\]“”"]*[)\]”"]\**')


@dataclass(frozen=True)
class Row:
    """The cells of one line, stripped, without the empty ones at its end. Blank rows have none."""

    line: int
    cells: list[str]

    @classmethod
    def of(cls, line: int, cells: Sequence[str]) -> "Row":
        stripped = list(map(str.strip, cells))
        while stripped and not stripped[-1]:
            stripped.pop()
        return cls(line, stripped)

    def before(self, column: int) -> "Row":
        """The row without the cells from this column on."""
        end = max((k for k, cell in enumerate(self.cells[:column], 1) if cell), default=0)
        return Row(self.line, self.cells[:end])

    def cell(self, column: int) -> str:
        """The text in a column, counted from 0, which is empty beyond the row's ends."""
        return self.cells[column] if 0 <= column < len(self.cells) else ""


# A cell's row, and its column counted from 0.
Spot = tuple[Row, int]


@dataclass(frozen=True)
class Grid:
    """Rows from the file `source`. A spreadsheet's grid has a `sheet`; Markdown's, a `title`.

    `comments` are lines that the rows leave out. `hidden` are cells that a sheet does not show.
    """

    source: str
    rows: list[Row]
    title: str = ""
    sheet: str | None = None
    delimiter: str = ""
    comments: list[Row] = field(default_factory=list)
    hidden: list[Spot] = field(default_factory=list)

    def place(self, row: Row, column: int | None = None) -> str:
        """Where a row or a cell is, as its user would look for it."""
        if self.sheet is None:
            cell = "" if column is None else f", cell {column + 1}"
            return f"{self.source}, line {row.line}{cell}"
        spot = f"row {row.line}" if column is None else f"cell {_letters(column)}{row.line}"
        return f"{self.source}, sheet {self.sheet!r}, {spot}"


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def lines_of(text: str, newline: str | None = None) -> Iterator[str]:
    """The lines as a file gives them. `io.StringIO` would hold four bytes for each character."""
    content = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(content, "utf-8", "surrogatepass", newline)


def delimited_grid(text: str, source: str, *, delimiter: str | None = None) -> Grid:
    """The cells of text divided by tabs, semicolons, commas or bars.

    Lines that start with ``#`` and a space are comments, as are code fences. A bracketed list of
    numbers is one cell even without quotes.
    """
    if not delimiter and (declared := _DECLARED_DELIMITER.match(text)):
        delimiter, text = declared[1], text[declared.end() :]
    delimiter = delimiter or delimiter_in(text)
    grid = Grid(source, rows := list[Row](), delimiter=delimiter)
    start = 0  # The first line of the record being read, or 0 between records.

    def lines() -> Iterator[str]:
        nonlocal start
        for number, line in enumerate(lines_of(text, newline=""), 1):
            if start or not COMMENT.match(line):
                start = start or number
                yield line
            else:
                cells = _rejoined(line.rstrip().split(grid.delimiter), grid.delimiter)
                grid.comments.append(Row.of(number, cells))
        if start:
            raise csv.Error("a quotation mark is never closed. Is the file cut short?")

    bracketed = any(opener in text for opener in "([“") or ('"' in text and '\t"' in text)
    try:
        for line in (remaining := lines()):
            # Splitting is several times quicker, and the same where nothing is quoted or too long.
            if bracketed or '"' in line or len(line) > MAX_CELL_CHARACTERS:
                record = chain([line], remaining)
                cells = next(csv.reader(record, delimiter=delimiter, skipinitialspace=True))
            else:
                cells = line.split(delimiter)
            rows.append(Row.of(start, _rejoined(cells, delimiter) if bracketed else cells))
            if len(rows) > 1 and not (rows[-1].cells or rows[-2].cells):
                del rows[-2]  # One blank row stands for a run of any length.
            start = 0
    except csv.Error as error:
        raise InputError(f"{source}, line {start}: {error}") from None
    return grid


def delimiter_in(text: str) -> str:
    """The delimiter that cuts the most lines into like cells; the others may be inside cells."""
    sample = _OPAQUE.sub("x", text[:SAMPLE_CHARACTERS].replace("\r", "\n"))

    def even_lines(mark: str) -> int:
        rivals, count = re.compile(f"[{DELIMITERS.replace(mark, '')}]"), 0
        # Between semicolons, only some cells may have a decimal comma.
        for line in (_NUMBER_COMMA.sub("", sample) if mark == ";" else sample).split("\n"):
            first, *rest = (cell.strip() for cell in line.split(mark))
            inner = {len(rivals.findall(cell)) for cell in rest if cell}
            like = {0} if first[:1].isalpha() else {0, *inner}
            count += bool(rest) and len(inner) <= 1 and len(rivals.findall(first)) in like
        return count

    usual = ";" if re.search(r"(?m)^-?\d+,\d+;-?\d+$", sample) else ","
    counts = {mark: even_lines(mark) for mark in DELIMITERS}
    score = counts.__getitem__ if any(counts.values()) else sample.count
    return max(DELIMITERS, key=lambda mark: (score(mark), mark == usual, mark != "|"))


def _rejoined(cells: list[str], delimiter: str) -> list[str]:
    text = "\n".join(cells) + "\n"
    if not (any(opener in text for opener in '[“"') or _UNCLOSED.search(text)):
        return cells
    joined: list[str] = []
    opened = None
    for cell in cells:
        if opened is not None and _CLOSED.fullmatch(cell.strip()):
            joined[opened:] = [delimiter.join([*joined[opened:], cell])]
            opened = None
            continue
        if _OPENED.fullmatch(cell.strip()):
            opened = len(joined)
        joined.append(cell)
    return _formulas_rejoined(joined, delimiter) if _UNCLOSED.search("\n".join(joined)) else joined


def _formulas_rejoined(cells: list[str], delimiter: str) -> list[str]:
    """A formula may open with a letter, and have brackets of its own."""
    joined: list[str] = []
    start = depth = 0
    for cell in cells:
        if depth > 0 or _FORMULA_OPENED.match(cell):
            start = start if depth > 0 else len(joined)
            if (depth := max(depth, 0) + cell.count("(") - cell.count(")")) == 0:
                joined[start:] = [delimiter.join([*joined[start:], cell])]
                continue
        joined.append(cell)
    return joined
