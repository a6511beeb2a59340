"""Tables of bidders, with the columns ``name, value, quality``, and samples of values."""

import difflib
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from ludens.formats.amounts import amounts_at
from ludens.formats.cells import doubt_about, label_in, payoffs_in, resembles_payoffs
from ludens.formats.grid import Grid, Row
from ludens.formats.numerals import read_numbers
from ludens.formats.records import Records, file_grids, only_records
from ludens.games.numbers import exact, quotients
from ludens.games.validation import located
from ludens.runtime.errors import InputError, quoted

_TITLES = {
    **dict.fromkeys(["name", "bidder", "advertiser", "bidder name", "advertiser name"], "name"),
    **dict.fromkeys(["value", "values", "valuation", "value per click"], "value"),
    **dict.fromkeys(["quality", "quality score", "qs"], "quality"),
}


@dataclass(frozen=True)
class Bidder:
    """One row. The name is empty if the table has none."""

    name: str
    value: Fraction
    quality: Fraction


def read_bidders(path: Path) -> list[Bidder]:
    """The bidders in order. Only ``value`` is required, and other columns are passed over."""
    records = _records(file_grids(path), path)
    grid, columns = records.grid, _columns(records)
    values = _numbers(grid, records.rows, columns["value"], "value")
    qualities = [Fraction(1)] * len(values)
    if "quality" in columns:
        qualities = _numbers(grid, records.rows, columns["quality"], "quality")
    bidders, lines = [], dict[str, int]()
    for row, value, quality in zip(records.rows, values, qualities, strict=True):
        name = label_in(row.cell(columns.get("name", -1)))
        if name and lines.setdefault(name, row.line) != row.line:
            raise InputError(
                f"{grid.place(row)}: {quoted(name)} is also on line {lines[name]}. Give each "
                "bidder one row."
            )
        if value < 0 or quality <= 0:
            raise InputError(
                f"{grid.place(row)}: a value must be at least 0, and a quality more than 0."
            )
        bidders.append(Bidder(name, value, quality))
    return bidders


def read_sample(path: Path) -> list[float]:
    """The numbers in the ``value`` column, or in the only column."""
    grids = file_grids(path)
    rows, column = [row for grid in grids for row in grid.rows if row.cells], 0
    if len(grids) != 1 or any(len(r.cells) > 1 for r in rows) or any(map(_is_header, rows[:10])):
        records = _records(grids, path)
        grids, rows, column = [records.grid], records.rows, _columns(records)["value"]
    elif rows and not payoffs_in(first := rows[0].cells[0]) and not resembles_payoffs(first, 1):
        del rows[0]  # The column's heading.
    if not rows:
        raise InputError(f"{path} has no values.")
    texts = amounts_at(grids[0], [(row, column) for row in rows], "value")
    values, denominator = read_numbers(texts, lambda n: grids[0].place(rows[n], column))
    sample: list[float] = (
        values if values.dtype == float else quotients(values, denominator)
    ).tolist()
    return sample


def _title(cell: str) -> str:
    """A heading without its case, its punctuation or a unit in brackets."""
    return " ".join(re.findall(r"[^\W_]+", re.split(r"[(\[]", cell.casefold())[0]))


def _is_header(row: Row) -> bool:
    return any(_TITLES.get(_title(cell)) == "value" for cell in row.cells)


def _records(grids: list[Grid], path: Path) -> Records:
    if not (records := only_records(grids, _is_header)):
        raise InputError(
            f"{path} has no column headed value. Start it with a line such as name,value,quality."
        )
    if not records.rows:
        raise InputError(f"{path} has no rows under its header.")
    for row in records.rows:
        if doubt := doubt_about(next(filter(None, row.cells))):
            raise InputError(
                f"{records.grid.place(row)}: {doubt.replace('an action', 'a bidder')}, "
                "start it with an apostrophe."
            )
    return records


def _columns(records: Records) -> dict[str, int]:
    """The position of each known column."""
    grid, header = records.grid, records.header
    columns: dict[str, int] = {}
    titles = [_title(cell) for cell in header.cells]
    for position, title in enumerate(titles):
        if title in _TITLES and columns.setdefault(_TITLES[title], position) != position:
            raise InputError(
                f"{grid.place(header, position)}: this is a second {_TITLES[title]} column. Keep "
                "one."
            )
    for position, title in enumerate(titles if "quality" not in columns else ()):
        # Passing over a misspelt column would silently change the answer.
        if difflib.get_close_matches(title, ["quality", "quality score"], cutoff=0.7):
            raise InputError(
                f"{grid.place(header, position)}: is {quoted(header.cells[position])} the quality "
                "score? If so head it quality, and otherwise delete it."
            )
    return columns


def _numbers(grid: Grid, rows: list[Row], column: int, what: str) -> list[Fraction]:
    texts = amounts_at(grid, [(row, column) for row in rows], what, percent=what == "quality")
    numbers = []
    for row, text in zip(rows, texts, strict=True):
        with located(grid.place(row, column)):
            numbers.append(exact(text))
    return numbers
