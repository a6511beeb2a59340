"""Who beat whom: logs of matches and tables of win rates, in files, frames and lists."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations, islice, zip_longest
from pathlib import Path
from typing import Any

from ludens.formats.grid import Grid, delimited_grid, lines_of
from ludens.formats.matches.columns import heads_a_log, seats_in
from ludens.formats.matches.results import Results
from ludens.formats.matches.win_rates import SHAPES, is_entry, rates_in_grids, rates_in_object
from ludens.formats.records import WORKBOOKS, file_grids, heading
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_text

__all__ = ["Results", "read_results"]

_ONLY_LOGS = (".parquet", ".dta", ".rda", ".rdata", ".rds", ".xls")
_TITLE_ROWS = 50


def read_results(
    source: Any, columns: Mapping[str, Any] | None = None, names: Sequence[str] | None = None
) -> Results:
    """The results in a log or a table.

    Args:
        columns: What a log calls `first`, `second`, `result` and so on.
        names: The agents of a table that has no labels.
    """
    columns = {heading(ours): heading(str(theirs)) for ours, theirs in (columns or {}).items()}
    if isinstance(source, str | os.PathLike):
        return _in_file(Path(os.path.expanduser(source)), columns)
    if isinstance(source, Mapping) and heads_a_log([heading(str(key)) for key in source], columns):
        source = [dict(zip(source, row, strict=False)) for row in zip_longest(*source.values())]
    if hasattr(source, "columns"):
        if columns or heads_a_log([heading(str(title)) for title in source.columns], columns):
            return _in_log(source, "The data frame", columns)
    elif isinstance(source, list | tuple) and source and _are_matches(source):
        return _in_log(_frame_of(source), "The list", columns)
    return rates_in_object(source, names)


def _in_file(path: Path, columns: Mapping[str, str]) -> Results:
    if path.suffix.lower() in _ONLY_LOGS:
        return _in_log(path, str(path), columns)
    openings = file_grids(path) if path.suffix.lower() in WORKBOOKS else [_opening(path)]
    headers = [list(map(heading, row.cells)) for own in openings for row in own.rows[:_TITLE_ROWS]]
    seats = next((seats_in(own, columns) for own in headers if heads_a_log(own, columns)), None)
    if not (seats or columns):
        if _lists_pairs(openings):
            headers = headers[:1]
        elif results := rates_in_grids(file_grids(path)):
            return results
        # The reader of logs can say what this one lacks.
        if not (seats := next(filter(None, (seats_in(own, {}) for own in headers)), None)):
            raise InputError(
                f"{path} should be {SHAPES}. If a log's columns have other names, give them, as in "
                "--columns first=home,second=away,result=points."
            )
    return _in_log(path, str(path), columns, seats or [*columns.values()])


def _lists_pairs(grids: Sequence[Grid]) -> bool:
    """Whether two columns hold the same agents, paired anew in each row, as a table's never do."""
    rows = [row.cells for row in grids[0].rows[1:_TITLE_ROWS] if row.cells] if grids else []
    columns = islice(zip(*rows, strict=False), _TITLE_ROWS)
    names = [own for own in columns if not any(map(is_entry, own))]
    return any(
        {*first} & {*second} and all(map(str.__ne__, first, second))
        for first, second in combinations(names, 2)
    )


def _opening(path: Path) -> Grid:
    """The first lines. A log may have millions, which are left to a quicker reader."""
    lines = "".join(islice(lines_of(read_text(path), newline=""), _TITLE_ROWS))
    # The cut may fall inside a quotation.
    return delimited_grid(lines + '"' * (lines.count('"') % 2), str(path))


def _are_matches(rows: Sequence[Any]) -> bool:
    """Three rows of three numbers are a table."""
    if isinstance(first := rows[0], list | tuple) and len(first) == 3:
        return len(rows) != 3 or all(isinstance(name, str) and name for name in first[:2])
    return isinstance(first, Mapping)


def _frame_of(matches: Sequence[Any]) -> Any:
    import polars as pl

    titles = list(matches[0]) if isinstance(matches[0], Mapping) else ["first", "second", "result"]
    rows = []
    for number, match in enumerate(matches, 1):
        cells = [match.get(title) for title in titles] if isinstance(match, Mapping) else match
        if not isinstance(cells, list | tuple) or len(cells) != len(titles):
            raise InputError(f"Match {number} is not of the form (first, second, result).")
        rows.append([None if cell is None else str(cell) for cell in cells])
    return pl.DataFrame(rows, {str(title): pl.String for title in titles}, orient="row")


def _in_log(
    source: Any, name: str, columns: Mapping[str, str], landmarks: Sequence[str] = ("first",)
) -> Results:
    from ludens.formats.matches.logs import read_log

    return read_log(source, name, columns, landmarks)
