"""Square tables that say how each row's agent fared against each column's."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ludens.formats.amounts import THOUSANDS
from ludens.formats.cells import ABSENT, doubt_about, identifier, label_in
from ludens.formats.grid import Grid, Row
from ludens.formats.matches.results import Results
from ludens.games.labelled import Frame
from ludens.games.numbers import Floats, exact_share
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.ratings import MAX_RATED_AGENTS

_GAPS = {"", "-", "–", "—", "x", "X", "*", "?", "None", "<NA>", *ABSENT}
_SCORELINE = re.compile(r"([0-9][0-9.,/]*) *[-–—−:] *([0-9][0-9.,/]*)")
# Unicode's plain form of 2½ runs the digits together.
_HALF = re.compile(r"([0-9]*) ?1⁄2")
_TITLE_ROWS = 50
# How many columns from the left may hold the names.
_SIDES = 50
# Rates that are rounded to two places may miss a sum of 1 by this much.
_ROUNDING = 0.0101
SHAPES = (
    "a log with the columns first, second and result, or a table of win rates with the same "
    "agents down the side and across the top"
)


# The rows of agents, their names, and the name at each column.
_Table = tuple[list[Row], list[str], dict[int, str]]


def _plain(cell: str) -> str:
    return _HALF.sub(r"0\1.5", unicodedata.normalize("NFKC", cell)).replace("⁄", "/")


def number_in(cell: str) -> float | None:
    """A number such as ``0.5``, ``0,5``, ``50%``, ``1/2`` or ``2½``."""
    try:
        return float(exact_share(_plain(cell)))
    except InputError:
        return None


def scoreline(cell: str) -> tuple[float, float] | None:
    """The two numbers in ``1-0``, ``½-½`` or ``3:1``."""
    found = _SCORELINE.fullmatch(_plain(cell))
    if found and not any(map(THOUSANDS.fullmatch, found.groups())):
        own, other = map(number_in, found.groups())
        if own is not None and other is not None:
            return own, other
    return None


def two_readings(cell: str) -> str:
    """What is wrong with a number such as 1.200, as a clause."""
    whole, part = re.split("[.,]", cell)
    decimal = f"{whole}.{part}".rstrip("0").rstrip(".") if part[-1] == "0" else f"{whole}.{part}0"
    return f"{quoted(cell)} has two readings. Write {whole}{part} or {decimal}"


def rates_in_grids(grids: Sequence[Grid]) -> Results | None:
    found = [(grid, *table) for grid in grids if (table := _table_in(grid))]
    if len(found) > 1:
        raise InputError(f"{grids[0].source} has tables on several sheets. Keep one.")
    if not found:
        return None
    [(grid, rows, down, across)] = found
    cells, has_percent = np.full((len(rows), len(across)), np.nan), False
    for position, row in enumerate(rows):
        for place, (column, name) in enumerate(across.items()):
            # The diagonal may be filled with anything.
            if name != down[position] or is_entry(row.cell(column)):
                cells[position, place] = _entry(row.cell(column), grid.place(row, column))
                has_percent |= row.cell(column).endswith("%")
    results = _results(*_squared(cells, down, list(across.values())), are_shares=has_percent)
    for row, column in product(rows, across) if results.counted else ():
        if THOUSANDS.fullmatch(cell := row.cell(column)):
            raise InputError(f"{grid.place(row, column)}: {two_readings(cell)}.")
    return results


def _name(cell: str) -> str:
    return identifier(label_in(cell))


def _table_in(grid: Grid) -> _Table | None:
    rows = [row for row in grid.rows if row.cells]
    for place, header in enumerate(rows[:_TITLE_ROWS]):
        below, titles = rows[place + 1 :], list(map(_name, header.cells))
        if below and len(list(filter(None, titles))) > 1 and not any(map(_is_fraction, titles)):
            MAX_RATED_AGENTS.require(len(titles) - 1)
            if table := _labelled(titles, below):
                return table
            if len(below) == len(titles) and _are_entries(below, len(titles)):
                return below, titles, dict(enumerate(titles))
    if len(rows) > 1 and _are_entries(rows, len(rows)):
        names = [str(number) for number in range(1, len(rows) + 1)]
        return rows, names, dict(enumerate(names))
    return None


def _labelled(titles: list[str], rows: list[Row]) -> _Table | None:
    """The table, if one column names most of the agents that the titles do."""
    if titles[0] and len(rows[0].cells) == len(titles) + 1:
        # R's write.table leaves out the corner. With the names on the right, it is the last cell.
        is_left = _name(rows[0].cells[0]) in titles or not is_entry(rows[0].cells[0])
        titles = ["", *titles] if is_left else [*titles, ""]
    plain = {title.casefold() for title in titles if title}
    sides = [[_name(row.cell(side)) for row in rows] for side in range(min(len(titles), _SIDES))]
    shared = [len(plain & {label.casefold() for label in labels}) for labels in sides]
    if 2 * max(shared) < len(plain) - 1 or not max(shared):
        return None
    labels = sides[side := shared.index(max(shared))]
    # Where the two sides differ only in case, the rows' spelling is kept.
    spelt = {label.casefold(): label for label in labels} | {label: label for label in labels}
    across = {
        column: spelt.get(title, spelt.get(title.casefold(), title))
        for column, title in enumerate(titles)
        if column != side
        and (title or column > side)
        and (title in labels or any(number_in(row.cell(column)) is not None for row in rows))
    }
    kept = [k for k, row in enumerate(rows) if any(map(row.cell, across)) or labels[k] in titles]
    if not kept or not any(is_entry(rows[kept[0]].cell(column)) for column in across):
        return None
    if long := next((rows[k] for k in kept if len(rows[k].cells) > len(titles)), None):
        raise InputError(f"The table's line {long.line} has more cells than its header.")
    return [rows[k] for k in kept], [labels[k] for k in kept], across


def _is_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"0?[.,][0-9]+", cell))


def _are_entries(rows: list[Row], width: int) -> bool:
    is_square = max(len(row.cells) for row in rows) == width
    return is_square and all(is_entry(cell) for row in rows for cell in row.cells)


def is_entry(cell: str) -> bool:
    return cell in _GAPS or number_in(cell) is not None


def _entry(cell: Any, place: str) -> float:
    if (text := str(cell).strip()) in _GAPS:
        return math.nan
    if (number := number_in(text)) is None or number < 0:
        raise InputError(f"{place}: {quoted(text)} is not a win rate or a number of wins.")
    return number


def rates_in_object(table: Any, names: Sequence[str] | None) -> Results:
    """A data frame, a mapping of mappings, an array or nested lists."""
    down: list[str] = []
    across: list[str] = []
    if hasattr(table, "columns"):
        frame = Frame.of(table)
        table, down, across = frame.cells, frame.down or frame.across, frame.across or frame.down
    elif isinstance(table, Mapping) and all(isinstance(row, Mapping) for row in table.values()):
        opponents = list(dict.fromkeys(name for row in table.values() for name in row))
        down, across = list(map(str, table)), list(map(str, opponents))
        table = [[row.get(name) for name in opponents] for row in table.values()]
    cells = _numbers(table)
    if len(down) != len(cells) or len(across) != cells.shape[1]:
        down = across = list(names or map(str, range(1, len(cells) + 1)))
        if cells.shape != (len(down), len(down)):
            size = "{} by {}".format(*cells.shape)
            raise InputError(f"The table is {size}, for {len(down)} agents. Give {SHAPES}.")
    return _results(*_squared(cells, down, across), are_shares=False)


def _numbers(table: Any) -> Floats:
    try:
        cells = np.asarray(table, float)
    except (TypeError, ValueError, OverflowError):
        cells = np.asarray(table, object)
    if cells.ndim != 2:
        raise InputError(f"Give {SHAPES}, a tournament or a simulator.")
    MAX_RATED_AGENTS.require(max(cells.shape))
    if cells.dtype != object and not ((cells < 0) | np.isinf(cells)).any():
        return cells
    return np.array(
        [
            [_entry(cell, f"Row {row}, column {column}") for column, cell in enumerate(own, 1)]
            for row, own in enumerate(cells.tolist(), 1)
        ]
    )


def _squared(cells: Floats, down: list[str], across: list[str]) -> tuple[list[str], Floats]:
    """The agents, and the cells in their order both ways. Totals and averages are dropped."""
    for side in down, across:
        if len({*side}) < len(side) or "" in side:
            label = next(own for own in side if not own or side.count(own) > 1)
            fault = f"names {quoted(label)} twice" if label else "has a row or column with no name"
            raise InputError(f"The table {fault}. Give each agent one row and one column.")
    lone = {*down} ^ {*across}
    is_kept = {own: not (doubt_about(own) and own[0] != "#") for own in [*down, *across]}
    names = [own for own, kept in is_kept.items() if kept]
    MAX_RATED_AGENTS.require(len(names))
    if len(lone := lone & {*names}) and len(down) == len(across) and not np.isnan(cells).any():
        raise InputError(
            f"The table's rows and columns differ in {abridged(sorted(map(quoted, lone)), 4)}. "
            "Give each agent a row and a column with the same name."
        )
    positions = {name: position for position, name in enumerate(names)}
    square = np.full((len(names) + 1, len(names) + 1), np.nan)
    square[np.ix_(*([positions.get(own, -1) for own in side] for side in (down, across)))] = cells
    return names, square[:-1, :-1]


def _results(names: list[str], cells: Floats, *, are_shares: bool) -> Results:
    has_percent_diagonal, notes = bool((cells.diagonal() == 50).all()), []
    np.fill_diagonal(cells, np.nan)
    sums, none = (cells + cells.T)[np.isfinite(cells + cells.T)], np.zeros_like(cells)
    if (cells > 1).any():
        are_percent = has_percent_diagonal or (len(sums) and (abs(sums - 100) <= 1.01).all())
        if are_shares or (cells > 100).any() or not are_percent:
            if are_shares or not len(sums) or (cells * 2 % 1 > 0).any():
                raise InputError(
                    "The table has entries above 1. Write win rates from 0 to 1 or with % signs, "
                    "or numbers of wins in both halves of the table."
                )
            note = "The entries are read as the number of times that the row beat the column."
            return Results(tuple(names), np.nan_to_num(cells), none, True, (note,))
        cells, sums = cells / 100, sums / 100
        notes.append("The entries are read as percentages.")
    if (half := _unfilled_half(cells)) is not None:
        cells[half] = np.nan
        notes.append("One half of the table is all zeros, and is taken to be blank.")
    elif (abs(sums - 1) > _ROUNDING).any():
        notes.append(
            "Some pairs' two rates do not add up to 1, as when there are draws or the first seat "
            "matters. The row's wins and the column's failures to win are averaged."
        )
    own = np.where(np.isnan(cells), 1 - cells.T, cells)
    return Results(tuple(names), np.nan_to_num((own + (1 - own.T)) / 2), none, False, tuple(notes))


def _unfilled_half(cells: Floats) -> Any:
    """The cells on one side of the diagonal, if they are zeros that the other side belies."""
    for half in np.tril_indices(len(cells), -1), np.triu_indices(len(cells), 1):
        if (cells[half] == 0).all() and (cells.T[half] < 1 - _ROUNDING).any():
            return half if len(cells) > 2 and cells.T[half].all() else None
    return None
