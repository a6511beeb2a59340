"""Files with an edge of a graph on each line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ludens.formats.cells import identifier
from ludens.formats.grid import Row
from ludens.formats.records import Records, file_grids, heading, only_records
from ludens.runtime.errors import InputError, quoted

_HEADINGS = (("source", "target"), ("from", "to"))
_TITLE_ROWS = 50
_ARROW = re.compile("->|→")


def read_edges(
    path: Path,
    own_heading: tuple[str, str],
    names: Sequence[str] | None = None,
    *,
    weighted: bool = False,
) -> list[tuple[str, list[str]]]:
    """Each edge's place, for messages, and its ends. The caller checks that they are two.

    Args:
        own_heading: Titles of the two columns, beside ``source,target`` and ``from,to``.
        names: The nodes, which may also go by their positions. None if the file introduces them.
        weighted: Give what a column headed ``weight`` holds after the ends, and do not refuse it.
    """
    grids = [replace(g, rows=[_divided(r) for r in g.rows if r.cells]) for g in file_grids(path)]
    known = {*(names or ())}

    def ends(row: Row) -> list[int]:
        titles = [] if row.cell(0) in known else list(map(heading, row.cells))
        pairs = (pair for pair in (*_HEADINGS, own_heading) if {*pair} <= {*titles})
        return [titles.index(title) for title in next(pairs, ())]

    headers = [row for grid in grids for row in grid.rows[:_TITLE_ROWS] if ends(row)]
    if headers and (records := only_records(grids, headers.__contains__)):
        return _headed(records, ends(records.header), known, weighted)
    if len(grids) != 1:
        raise InputError(f"{path} needs one sheet with columns headed source and target.")
    rows = grids[0].rows
    first, later = rows[0].cells if rows else [], {cell for row in rows[1:] for cell in row.cells}
    # pandas heads unnamed columns 0 and 1. Above other positions, that cannot be told from an edge.
    if first == ["", "0", "1"]:
        rows = [Row(row.line, row.cells[1:]) for row in rows[1:]]
    elif later and first == ["0", "1"] and not ("0" in known or any(map(_is_position, later))):
        del rows[0]
    elif later and names is None and later.isdisjoint(filter(None, first)):
        raise InputError(
            f"{grids[0].place(rows[0])}: {quoted(', '.join(first))} may be a heading or a link, "
            "since nothing in it comes again. Put the heading from,to above the links."
        )
    return [(grids[0].place(row), [cell for cell in row.cells if cell]) for row in rows]


def _divided(row: Row) -> Row:
    """A line without delimiters, cut at an arrow or at spaces unless it is as long as a title."""
    if len(row.cells) > 1:
        return row
    if _ARROW.search(row.cells[0]):
        return Row.of(row.line, _ARROW.split(row.cells[0]))
    # NetworkX ends an edge that has no attributes with {}.
    words = row.cells[0].removesuffix("{}").split()
    return Row(row.line, words) if 0 < len(words) < 4 else row


def _is_position(cell: str) -> bool:
    return identifier(cell).isdecimal()


def _headed(
    records: Records, columns: list[int], known: set[str], weighted: bool
) -> list[tuple[str, list[str]]]:
    grid, header = records.grid, records.header
    edges = [(grid.place(row), [row.cell(column) for column in columns]) for row in records.rows]
    nodes = known | {end for _, ends in edges for end in ends if end}
    for row in grid.rows[: grid.rows.index(header)]:
        numbered = _is_position(row.cell(0)) and _is_position(row.cell(1))
        if numbered or (row.cell(1) and not nodes.isdisjoint(row.cells[:2])):
            raise InputError(f"{grid.place(header)}: a heading must come before every link.")
    if "weight" in (titles := list(map(heading, header.cells))):
        column = titles.index("weight")
        for row, (_, ends) in zip(records.rows, edges, strict=True):
            if weighted:
                ends.append(row.cell(column))
            elif identifier(row.cell(column)) not in ("", "1"):
                raise InputError(
                    f"{grid.place(row, column)}: these edges take no weights. Delete the column."
                )
    return edges
