"""Policies in files: versioned JSON, or a tidy table with a row for each action."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ludens.formats.cells import escaped, label_in
from ludens.formats.documents import VERSION, check_version, json_document
from ludens.formats.grid import delimited_grid, delimiter_in
from ludens.formats.json_game import checked_object, json_text
from ludens.formats.logs import column_names
from ludens.formats.records import heading, only_records
from ludens.games.numbers import Number
from ludens.games.validation import located
from ludens.results.values import jsonable
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_bytes, read_text
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.files import MAX_FILE_BYTES
from ludens.runtime.outputs import Output

_FORMAT = "ludens-policy"
_KEYS = ("format", "version", "game", "uniform_elsewhere", "players")
_COLUMNS = ("player", "information_set", "action", "probability")
# Labels are full of commas, so only the header can say what divides the cells.
_HEADER = re.compile(r"(?i)(?<![^\r\n])(?=[^\r\n]*probability)[^\r\n]*information.set[^\r\n]*")

# Player, information set and action, to probability.
Plays = Mapping[str, Mapping[str, Mapping[str, Number]]]


class Line(NamedTuple):
    """One action's probability as it was written, and where."""

    place: str
    player: str
    information_set: str
    action: str
    probability: str


@dataclass(frozen=True)
class Written:
    lines: Iterable[Line]
    uniform_elsewhere: bool = False


def policy_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in POLICY.suffixes:
        raise InputError(f"A policy is a .json, .csv, .tsv or .parquet file, and {path} is not.")
    return suffix


def _is_own(path: Path) -> bool:
    if path.suffix.lower() == ".parquet":
        return column_names(path) == [*_COLUMNS]
    headers = (mark.join(f'"{name}"' for name in _COLUMNS) + "\r\n" for mark in ",\t")
    openings = (*headers, f'{{\n  "format": "{_FORMAT}",')
    return read_bytes(path).startswith(tuple(text.encode() for text in openings))


POLICY = Output("a policy", _is_own, (".json", ".csv", ".tsv", ".parquet"))


def write_policy(
    path: Path, plays: Plays, *, game: str, uniform_elsewhere: bool, overwrite: bool
) -> None:
    """JSON keeps exact fractions. A table holds floats, which no spreadsheet takes for dates."""
    rows = (
        (player, label, action, float(probability))
        for player, sets in plays.items()
        for label, mixture in sets.items()
        for action, probability in mixture.items()
    )
    if (suffix := policy_suffix(path)) == ".json":
        content = _json(plays, game, uniform_elsewhere).encode()
    elif suffix == ".parquet":
        import polars as pl

        check_polars()
        schema = dict(zip(_COLUMNS, (pl.String, pl.String, pl.String, pl.Float64), strict=True))
        pl.DataFrame(list(rows), schema, orient="row").write_parquet(packed := io.BytesIO())
        content = packed.getvalue()
    else:
        text, delimiter = io.StringIO(), "," if suffix == ".csv" else "\t"
        writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_COLUMNS)
        writer.writerows([*(escaped(t, formulas=True) for t in row[:3]), row[3]] for row in rows)
        content = text.getvalue().encode()
    if len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"{path} would be over the limit of {MAX_FILE_BYTES // 2**20} MB for reading it back. "
            "Parquet is the smallest format."
        )
    POLICY.write(path, content, overwrite=overwrite)


def _json(plays: Plays, game: str, uniform_elsewhere: bool) -> str:
    """One line for each set."""
    players = ",\n".join(
        f"    {json_text(player)}: {{\n"
        + ",\n".join(f"      {json_text(k)}: {json_text(jsonable(v))}" for k, v in sets.items())
        + "\n    }"
        for player, sets in plays.items()
    )
    header = zip(_KEYS, (_FORMAT, VERSION, game, uniform_elsewhere), strict=False)
    lines = "".join(f'  "{key}": {json_text(value)},\n' for key, value in header)
    return f'{{\n{lines}  "players": {{\n{players}\n  }}\n}}\n'


def read_policy(path: Path) -> Written:
    if (suffix := policy_suffix(path)) == ".json":
        return _read_json(path)
    return Written(_parquet_lines(path) if suffix == ".parquet" else _table_lines(path))


def _read_json(path: Path) -> Written:
    document = json_document(read_text(path), path)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise InputError(
            f'{path} is not a policy: it has no "format": "{_FORMAT}". '
            "`ludens solve GAME --policy FILE` saves one."
        )
    with located(path):
        check_version(document.get("version"))
        checked_object(document, _KEYS)

    def members(value: Any, name: str) -> Iterable[tuple[str, Any]]:
        if not isinstance(value, dict):
            raise InputError(f"{path}: {quoted(name)} must be an object.")
        return value.items()

    lines = (
        Line(str(path), player, label, action, str(probability))
        for player, sets in members(document.get("players"), "players")
        for label, mixture in members(sets, player)
        for action, probability in members(mixture, label)
    )
    return Written(lines, document.get("uniform_elsewhere") is True)


def _columns(header: Sequence[str]) -> list[int]:
    names = list(map(heading, header))
    is_header = all(names.count(name) == 1 for name in _COLUMNS)
    return [names.index(name) for name in _COLUMNS] if is_header else []


def _no_header(path: Path) -> InputError:
    return InputError(f"{path} needs one column each named {', '.join(_COLUMNS)}.")


def _table_lines(path: Path) -> Iterator[Line]:
    if not (found := _HEADER.search(text := read_text(path))):
        raise _no_header(path)
    grid = delimited_grid(text, str(path), delimiter=delimiter_in(found[0]))
    if not (records := only_records([grid], lambda row: _columns(row.cells))):
        raise _no_header(path)
    columns = _columns(records.header.cells)
    for row in records.rows:
        yield Line(grid.place(row), *(label_in(row.cell(column)) for column in columns))


def _parquet_lines(path: Path) -> Iterator[Line]:
    import polars as pl

    check_polars()
    try:
        frame = pl.read_parquet(io.BytesIO(read_bytes(path)))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{path} is not a Parquet file, or is damaged.") from None
    if not (columns := _columns(frame.columns)):
        raise _no_header(path)
    for number, row in enumerate(frame.iter_rows(), 1):
        yield Line(f"{path}, row {number}", *(str(row[k]) for k in columns))
