"""Square tables that say how each row's agent fared against each column's."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ludens.formats.cells import ABSENT, doubt_about, identifier, label_in
from ludens.formats.grid import Grid, Row
from ludens.formats.matches.results import Results
from ludens.games.labelled import Frame
from ludens.games.numbers import Floats, exact_share
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.ratings import MAX_RATED_AGENTS

_GAPS = {"", "-", "–", "—", "x", "X", "*", "?", "None", "<NA>", *ABSENT}
_SCORELINE = re.compile(r"([0-9][0-9.,/⁄ ]*?) ?[-–—−:] ?([0-9][0-9.,/⁄ ]*)")
_MIXED = re.compile(r"([0-9]+) ?½")
# Rates that are rounded to two places may miss a sum of 1 by this much.
_ROUNDING = 0.0101
SHAPES = (
    "a log with the columns first, second and result, or a table of win rates with the same "
    "agents down the side and across the top"
)


def number_in(cell: str) -> float | None:
    """A number such as ``0.5``, ``0,5``, ``50%``, ``1/2`` or ``2½``."""
    if mixed := _MIXED.fullmatch(cell):
        return int(mixed[1]) + 0.5
    try:
        return float(exact_share(unicodedata.normalize("NFKC", cell).replace("⁄", "/")))
    except InputError:
        return None


def scoreline(cell: str) -> tuple[float, float] | None:
    """The two numbers in ``1-0``, ``½-½`` or ``3:1``."""
    # Unicode's plain form of 2½ runs the digits together, as 21⁄2.
    text = re.sub(r"([0-9]*)1⁄2", r"0\1.5", unicodedata.normalize("NFKC", cell))
    if found := _SCORELINE.fullmatch(text):
        own, other = map(number_in, found.groups())
        if own is not None and other is not None:
            return own, other
    return None


def rates_in_grids(grids: Sequence[Grid]) -> Results | None:
    found = [(grid, *table) for grid in grids if (table := _table_in(grid))]
    if len(found) > 1:
        raise InputError(f"{grids[0].source} has tables on several sheets. Keep one.")
    if not found:
        return None
    [(grid, across, rows, start)] = found
    cells = np.full((len(rows), len(across)), np.nan)
    down, has_percent = [_name(row.cell(start - 1)) for row in rows], False
    for position, row in enumerate(rows):
        if len(row.cells) > start + len(across):
            raise InputError(f"{grid.place(row)}: there are more cells than the header has.")
        for column, cell in enumerate(row.cells[start:]):
            if across[column] != down[position] or number_in(cell) is not None:
                cells[position, column] = _entry(cell, grid.place(row, start + column))
                has_percent |= cell.endswith("%")
    if not start:
        down = across
    return _results(*_squared(cells, down, across), are_shares=has_percent)


def _name(cell: str) -> str:
    return identifier(label_in(cell))


def _table_in(grid: Grid) -> tuple[list[str], list[Row], int] | None:
    """The labels across the top, the rows under them, and the column of their first numbers."""
    rows = [row for row in grid.rows if row.cells]
    for place, header in enumerate(rows[:50]):
        below = rows[place + 1 :]
        titles = list(map(_name, header.cells))
        if len(list(filter(None, titles))) < 2 or not below:
            continue
        MAX_RATED_AGENTS.require(len(titles) - 1)
        side = min(next(k for k, cell in enumerate(row.cells) if cell) for row in below)
        labels = [_name(row.cell(side)) for row in below]
        # R's write.table leaves out the corner.
        across = titles[side:] if titles[side:][:1] == labels[:1] else titles[side + 1 :]
        is_numeric = all(number_in(own) is not None for own in titles if own)
        if is_numeric and not all(own.isdigit() or not own for own in titles):
            continue
        if 2 * len({*labels} & {*across}) >= max(len({*across}), 2) and len({*across}) > 1:
            agents = [
                row
                for row, label in zip(below, labels, strict=True)
                if len(row.cells) > side + 1 or label in across
            ]
            return across, agents, side + 1
        if len(below) == len(titles) and all(_is_entry(row.cell(0)) for row in below):
            return titles, below, 0
    is_square = len(rows) > 1 and max(len(row.cells) for row in rows) == len(rows)
    if is_square and all(_is_entry(cell) for row in rows for cell in row.cells):
        return [str(k + 1) for k in range(len(rows))], rows, 0
    return None


def _is_entry(cell: str) -> bool:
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
            raise InputError(f"The table {fault}.")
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
    if (abs(sums - 1) > _ROUNDING).any():
        notes.append(
            "Some pairs' two rates do not add up to 1, as when there are draws or the first seat "
            "matters. The row's wins and the column's failures to win are averaged."
        )
    own = np.where(np.isnan(cells), 1 - cells.T, cells)
    return Results(tuple(names), np.nan_to_num((own + (1 - own.T)) / 2), none, False, tuple(notes))
