"""A list of students in a spreadsheet."""

from pathlib import Path

from ludens.formats.cells import identifier, label_in
from ludens.formats.grid import Row
from ludens.formats.records import file_grids, heading, only_records
from ludens.runtime.errors import InputError

_HEADINGS = ("name", "names", "full_name", "student", "students", "student_name")


def read_names(path: Path) -> list[str]:
    records = only_records(file_grids(path), _columns)
    if records is None:
        raise InputError(f"{path} has no column headed name. Put that word above the names.")
    column = _columns(records.header)[0]
    for row in records.rows:
        if not row.cell(column):
            raise InputError(f"{records.grid.place(row, column)}: the name is missing.")
    if not records.rows:
        raise InputError(f"{path} has no names under its heading.")
    return [identifier(label_in(row.cell(column))) for row in records.rows]


def _columns(row: Row) -> list[int]:
    titles = list(map(heading, row.cells))
    return [titles.index(title) for title in _HEADINGS if title in titles]
