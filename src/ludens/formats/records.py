"""Tables with named columns, in text files and workbooks. Titles may precede the header."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ludens.formats.grid import Grid, Row, delimited_grid
from ludens.formats.workbook import workbook_grids
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_bytes, read_text
from ludens.runtime.names import column_name

WORKBOOKS = (".xlsx", ".xlsm")
OVERLONG = (
    "there are more cells than the header has. Write decimals with a point, put quotation marks "
    "around a cell that holds a comma, and in R leave out row names."
)


@dataclass(frozen=True, kw_only=True)
class Sheet(Grid):
    """A data frame, an export or several files, as rows under a header at line 0.

    Attributes:
        numbers: Each row's place in its source. If there were several, that is in `files`.
        aliases: The heading that each name of a column stands for.
        part: In an export of oTree or z-Tree, the heading of the app or the treatment's number.
        of_groups: The headings of fields that belong to a group, and so recur for each member.
        notes: What was left out.
    """

    numbers: Sequence[int] = ()
    files: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    part: str = ""
    of_groups: Sequence[str] = ()
    notes: Sequence[str] = ()

    def place(self, row: Row, column: int | None = None) -> str:
        if not row.line:
            return self.source
        source = self.files[row.line - 1] if self.files else self.source
        return f"{source}, row {self.numbers[row.line - 1]}"


@dataclass(frozen=True)
class Records:
    """A header and the rows under it, of which none is blank or longer than the header."""

    grid: Grid
    header: Row
    rows: list[Row]

    @classmethod
    def under(cls, grid: Grid, header: Row) -> "Records":
        # Files that were joined end to end repeat their header, perhaps after a byte-order mark.
        repeats = [[], header.cells, [f"\ufeff{header.cells[0]}", *header.cells[1:]]]
        rows = [row for row in grid.rows if row.line > header.line and row.cells not in repeats]
        for row in rows:
            if len(row.cells) > len(header.cells):
                raise InputError(f"{grid.place(row)}: {OVERLONG}")
        return cls(grid, header, rows)


def file_grids(path: Path) -> list[Grid]:
    """A workbook's visible sheets, or the one grid of a text file."""
    if path.suffix.lower() in WORKBOOKS:
        return workbook_grids(read_bytes(path), str(path))
    return [delimited_grid(read_text(path), str(path))]


def all_records(grids: Sequence[Grid], is_header: Callable[[Row], object]) -> list[Records]:
    """What is under the first header of each grid. A sheet of notes has none."""
    headers = ((grid, next(filter(is_header, grid.rows), None)) for grid in grids)
    return [Records.under(grid, header) for grid, header in headers if header]


def only_records(grids: Sequence[Grid], is_header: Callable[[Row], object]) -> Records | None:
    """The records of the one grid that has a header, or None if there is no such grid."""
    found = all_records(grids, is_header)
    if len(found) > 1:
        first, second = (quoted(records.grid.sheet) for records in found[:2])
        raise InputError(f"{grids[0].source} has data on sheets {first} and {second}. Keep one.")
    return found[0] if found else None


def heading(cell: str) -> str:
    """A column's name, however it is spaced. R writes ``Game ID`` as ``Game.ID``."""
    return column_name(cell).replace(".", "_")
