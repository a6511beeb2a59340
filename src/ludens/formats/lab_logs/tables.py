"""The cells of a log, from any kind of file or frame, as tidy text under tidy names."""

import csv
import io
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import permutations
from pathlib import Path
from typing import Any

import polars as pl

from ludens.formats.amounts import THOUSANDS
from ludens.formats.cells import ABSENT, identifier
from ludens.formats.grid import COMMENT, delimiter_in
from ludens.formats.lab_logs.decisions import FILE, SESSIONS, columns_naming
from ludens.formats.lab_logs.exports import ZTREE, ztree_lines, ztree_subjects
from ludens.formats.logs import Log
from ludens.formats.records import OVERLONG, WORKBOOKS
from ludens.formats.workbook import workbook_grids
from ludens.results.values import counted
from ludens.runtime.errors import InputError, missing_extra, quoted
from ludens.runtime.files import names_a_file, read_bytes, read_text
from ludens.runtime.limits.files import MAX_LOG_ROWS, MAX_PREAMBLE_CHARACTERS
from ludens.runtime.limits.people import MAX_UNPACKED_R_BYTES
from ludens.runtime.names import column_name

# Where the first line ends otherwise, a carriage return in quotes is part of a label.
_RETURN_ENDS_LINES = re.compile(r"[^\r\n]*+\r")
# Enough to tell a row of moves from other lines. An export can have thousands.
_TELLING_COLUMNS = 4
_OPENING_BYTES = 200
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}


def source_name(source: Any, otherwise: str) -> str:
    """What to call a file or several in a message."""
    first, *rest = source if isinstance(source, list | tuple) and source else [source]
    if not isinstance(first, str | os.PathLike):
        return otherwise
    return os.fspath(first) + f" (with {counted(len(rest), 'other file')})" * bool(rest)


def read_table(
    source: Any, name: str, landmarks: Sequence[str], *, thousands: bool = False
) -> pl.DataFrame:
    """The rows that are not empty, with their places in the source as ``#row``.

    Args:
        landmarks: Names of which the header has one. Titles and notes may precede it.
        thousands: Whether 1.000 may be a thousand, and so is left as it is written.
    """
    cells = "|".join(re.escape(column_name(word)).replace("_", "[ _-]") for word in landmarks)
    header = re.compile(rf'(?im)(?:^|[,;\t|.])[ "]*(?:{cells})[ "]*(?:[,;\t|\r]|$)')
    frame = _joined(source, name, header)
    if frame.height > MAX_LOG_ROWS:
        raise InputError(f"{name} is over the limit of {MAX_LOG_ROWS:,} rows.")
    if "#row" not in frame.columns:
        frame = frame.with_row_index("#row", 1)
    places = [frame[own] for own in ("#row", FILE) if own in frame.columns]
    plain = _plain(frame)
    names = _distinct((column.name for column in plain), name)
    tidy = (tidied(column, thousands).alias(own) for column, own in zip(plain, names, strict=True))
    frame = pl.DataFrame([*places, *tidy])
    if plain:
        frame = frame.filter(pl.any_horizontal(pl.exclude("#row", FILE).is_not_null()))
    if frame.is_empty() or not plain:
        raise InputError(f"{name} has no moves.")
    return frame


def tidied(column: pl.Series, thousands: bool = False) -> pl.Series:
    """The column as an enumeration of stripped text, with numbers first and in their order.

    Only distinct values are read, and a cell takes a few bytes, so long logs stay cheap.
    """
    values = column.unique().drop_nulls()
    # An enumeration, as in a log that play wrote, has no stray spellings to mend.
    text = values.cast(pl.String)
    if column.dtype != pl.Enum:
        text = _tidy_text(text, thousands)
    labels = text.drop_nulls().unique().to_frame("text")
    kind = pl.Enum(labels.sort(pl.first().cast(float, strict=False), "text", nulls_last=True)[:, 0])
    if values.is_empty():
        return pl.Series(column.name, dtype=kind).extend_constant(None, len(column))
    return column.replace_strict(values, text.cast(kind), default=None, return_dtype=kind)


def _tidy_text(written: pl.Series, thousands: bool) -> pl.Series:
    """Text after an apostrophe is kept as it is. Otherwise, 1.0 and R's 1e+05 are whole numbers."""
    text = written.str.normalize("NFKC").str.strip_chars()
    marked = text.str.starts_with("'")
    kept = written.str.strip_chars().str.strip_prefix("'").str.strip_suffix("'")
    powers = text.filter(text.str.contains(r"^\d(\.\d+)?[eE]\+0?\d$")).unique()
    whole = text.str.replace(r"^(-?\d+)[.,]0+$", "${1}")
    doubtful = text.str.contains(f"^{THOUSANDS.pattern}$")
    if not thousands:  # Even so, 1,000 is not 1 in a column that also has 950.
        doubtful &= text.str.contains(",") & text.str.contains(r"^\d{2,3}$").any()
    text = text.zip_with(doubtful, whole).replace(list(ABSENT), None)
    text = text.replace({power: identifier(power) for power in powers})
    return kept.zip_with(marked, text).replace("", None)


def _plain(frame: pl.DataFrame) -> list[pl.Series]:
    columns = frame.drop("#row", FILE, strict=False)
    return [own for own in columns if not (own.dtype.is_nested() or own.dtype.is_object())]


def _joined(source: Any, name: str, header: re.Pattern[str]) -> pl.DataFrame:
    """Several files end to end. Each is a session, unless they say what the sessions are."""
    files = source if isinstance(source, list | tuple) else []
    if len(files) < 2 or not all(isinstance(own, str | os.PathLike) for own in files):
        return _parsed(files[0] if len(files) == 1 else source, name, header)
    frames, headings = dict[str, pl.DataFrame](), dict[str, set[str]]()
    for file in map(os.fspath, files):
        if (path := os.path.abspath(file)) in frames:
            raise InputError(f"{file} is given twice.")
        frame = _parsed(file, file, header)
        frame = frame if "#row" in frame.columns else frame.with_row_index("#row", 1)
        names = _distinct((own.name for own in _plain(frame)), file)
        cells = (own.cast(pl.String).alias(n) for own, n in zip(_plain(frame), names, strict=True))
        frame = pl.DataFrame([frame["#row"].cast(pl.Int64), *cells])
        frame = frame.filter(pl.any_horizontal(False, pl.exclude("#row").is_not_null()))
        if not columns_naming(SESSIONS, names):
            frame = frame.with_columns(session=pl.lit(os.path.splitext(file)[0]))
        frames[path] = frame.with_columns(pl.lit(file).alias(FILE))
        headings[file] = {*names}
    _refuse_other_headings(headings, header)
    return pl.concat(frames.values(), how="diagonal")


def _refuse_other_headings(headings: dict[str, set[str]], header: re.Pattern[str]) -> None:
    """A column under two names would be blank in some files, whose rows would then be left out.

    oTree's names, which have dots, may differ with the apps that a session played.
    """
    for (file, own), (other, theirs) in permutations(headings.items(), 2):
        missing = [name for name in theirs - own if "." not in name and header.search(name)]
        if missing and own - theirs:
            raise InputError(
                f"{file} has no column {quoted(min(missing))}, which {other} has. Give the files "
                "the same headings."
            )


def _parsed(source: Any, name: str, header: re.Pattern[str]) -> pl.DataFrame:
    try:
        return _cells(source, name, header)
    except pl.exceptions.NoDataError:
        raise InputError(f"{name} is empty.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error) as error:
        raise InputError(f"{name} is no table: {str(error).splitlines()[0][:200]}.") from None


def _cells(source: Any, name: str, header: re.Pattern[str]) -> pl.DataFrame:
    if isinstance(source, Log | pl.DataFrame):
        return source.frame if isinstance(source, Log) else source
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        # Polars' own conversion needs PyArrow.
        frame = source.reset_index(drop=not any(source.index.names))
        texts = (own.astype("string").fillna("").tolist() for _, own in frame.items())
        names = _distinct(map(str, frame.columns), name)
        return pl.DataFrame(pl.Series(n, t, pl.String) for n, t in zip(names, texts, strict=True))
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__ + " of anything else" * isinstance(source, list | tuple)
        raise InputError(f"A log is a file, a list of files or one data frame, not a {kind}.")
    path = Path(os.path.expanduser(source))
    match path.suffix.lower():
        case ".parquet":
            return pl.read_parquet(io.BytesIO(read_bytes(path)), n_rows=MAX_LOG_ROWS + 1)
        case ".dta":
            return _stata(read_bytes(path), name)
        case ".rda" | ".rdata" | ".rds":
            return _cells(_r_frame(read_bytes(path), name, header), name, header)
    # z-Tree calls its text file .xls, and Excel may save a true workbook under that name.
    opening = _opening(path)
    if opening.startswith(_OLD_EXCEL):
        return _sheet(_old_sheets(read_bytes(path), name), name, header)
    if opening.startswith(_ZIP) or path.suffix.lower() in WORKBOOKS:
        grids = workbook_grids(read_bytes(path), name)
        return _sheet({g.sheet: [row.cells for row in g.rows] for g in grids}, name, header)
    if ZTREE.match(opening.decode(errors="replace")):
        # z-Tree writes what subjects type in the lab's own code page, and none of that is a move.
        text = read_text(path, errors="replace")
    else:
        text = read_text(path)
    if _RETURN_ENDS_LINES.match(text):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if export := ZTREE.match(text):
        return ztree_subjects(ztree_lines(text, export[1]), name)
    found = header.search(text, 0, MAX_PREAMBLE_CHARACTERS)
    start = text.rfind("\n", 0, found.start() + 1) + 1 if found else 0
    above, body = text.count("\n", 0, start), text[start:].encode()
    del text
    return _headed(_delimited(body, above, name), above, name)


def _opening(path: Path) -> bytes:
    """The first bytes of a file, or none if it is a pipe, which can be read only once."""
    with suppress(OSError, ValueError):
        if names_a_file(path):
            with path.open("rb") as file:
                return file.read(_OPENING_BYTES)
    return b""


def _delimited(body: bytes, above: int, name: str) -> pl.DataFrame:
    header = io.BytesIO(body).readline().decode()
    separator = delimiter_in(header.lstrip("# "))
    options: Any = {"separator": separator, "has_header": False}
    columns = pl.read_csv(header.encode(), infer_schema=False, **options).columns
    try:
        return pl.read_csv(body, schema=dict.fromkeys(columns, pl.Categorical), **options)
    except pl.exceptions.PolarsError:
        rows = csv.reader(io.StringIO(body.decode()), delimiter=separator)
        with suppress(csv.Error):
            for number, cells in enumerate(rows, above + 1):
                if len(cells) > len(columns):
                    raise InputError(f"{name}, row {number}: {OVERLONG}") from None
        raise


def _old_sheets(content: bytes, name: str) -> dict[Any, list[Any]]:
    """The rows of each visible sheet in the format of Excel 97."""
    import fastexcel

    try:
        book = fastexcel.read_excel(content)
        options: Any = {"header_row": None, "skip_rows": 0, "dtypes": "string"}
        sheets = [book.load_sheet(own, **options) for own in book.sheet_names]
    except fastexcel.FastExcelError:
        raise InputError(f"{name} is no workbook, or is damaged or locked by a password.") from None
    return {s.name: s.to_polars().fill_null("").rows() for s in sheets if s.visible == "visible"}


def _sheet(sheets: Mapping[Any, list[Any]], name: str, header: re.Pattern[str]) -> pl.DataFrame:
    logs = {}
    for sheet, rows in sheets.items():
        if rows and ZTREE.match("\t".join(rows[0])):
            width = max(map(len, rows))
            return ztree_subjects(([*cells, *[""] * (width - len(cells))] for cells in rows), name)
        for above, cells in enumerate(rows):
            if header.search("\t".join(cells)):
                logs[sheet] = above, rows[above:]
                break
    if len(logs) > 1:  # A codebook has the names of the columns too, but down its side.
        logs = {s: log for s, log in logs.items() if any(map(str.isdigit, log[1][-1]))} or logs
    if len(logs) != 1:
        has = f"several ({', '.join(map(quoted, logs))})" if logs else "none"
        raise InputError(f"{name} needs one sheet with a column for the round, and has {has}.")
    ((above, rows),) = logs.values()
    width = max(map(len, rows))
    padded = [[*cells, *[""] * (width - len(cells))] for cells in rows]
    return _headed(pl.DataFrame(padded, orient="row"), above, name)


def _stata(content: bytes, name: str) -> pl.DataFrame:
    import pyreadstat

    try:
        values, about = pyreadstat.read_dta(io.BytesIO(content), output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"{name} cannot be read as a Stata file: {error}.") from None
    # The library's own labelling loses a column in which only some values have labels.
    frame = pl.DataFrame(values)
    return frame.with_columns(
        tidied(frame[column]).cast(pl.String).replace({str(v): text for v, text in labels.items()})
        for column, labels in about.variable_value_labels.items()
    )


def _r_frame(content: bytes, name: str, header: re.Pattern[str]) -> Any:
    """The one data frame among R's saved objects that looks like a log. No code of R's is run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of classes that it takes as plain data.
            objects = dict(_r_lists(_unpacked(content)))
    except InputError:
        raise
    except ImportError:
        raise InputError(missing_extra(f"Reading {name}", "the rdata package", "r")) from None
    except Exception:  # The library raises whatever a damaged file happens to cause.
        raise InputError(f"{name} cannot be read as a file of R's data.") from None
    frames = {str(key): own for key, own in objects.items() if hasattr(own, "columns")}
    logs = {k: own for k, own in frames.items() if header.search("\t".join(map(str, own.columns)))}
    if len(found := logs or frames) != 1:
        has = f"several ({', '.join(map(quoted, found))})" if found else "none"
        raise InputError(f"{name} needs one data frame with the moves, and has {has}.")
    return next(iter(found.values()))


def _r_lists(content: bytes) -> Iterator[tuple[str, Any]]:
    """Each saved list or data frame. The library fails on some other things, such as functions."""
    from rdata.conversion import convert
    from rdata.parser import RObjectType, parse_data

    saved: Any = parse_data(content)
    if (link := saved.object).info.type is RObjectType.VEC:
        yield "", convert(saved)
    while link.info.type is RObjectType.LIST:
        name, (value, link) = link.tag, link.value
        if value.info.type is RObjectType.VEC:
            yield convert(replace(saved, object=name)), convert(replace(saved, object=value))


def _unpacked(content: bytes) -> bytes:
    """R compresses what it saves, and the library would unpack it without a limit."""
    for mark, module in _COMPRESSIONS.items():
        if content.startswith(mark):
            with import_module(module).open(io.BytesIO(content)) as file:
                content = file.read(MAX_UNPACKED_R_BYTES + 1)
            MAX_UNPACKED_R_BYTES.require(len(content), "Save the log as Parquet instead.")
            break
    if content.startswith(tuple(_COMPRESSIONS)):
        raise ValueError("R compresses just once.")
    return content


def _headed(frame: pl.DataFrame, above: int, source: str) -> pl.DataFrame:
    names = _distinct(((name or "").strip().strip('"') for name in frame.row(0)), source)
    named = (pl.nth(position).alias(name) for position, name in enumerate(names) if name)
    rows = frame.slice(1).select(named).with_row_index("#row", above + 2)
    if not (rest := [k for k, name in enumerate(names) if k and name][:_TELLING_COLUMNS]):
        return rows
    # Sessions that were joined end to end repeat the header. A comment has only a first cell.
    lone = frame.filter(pl.nth(k).is_null() for k in rest)[:, 0].unique().drop_nulls()
    idle = pl.all_horizontal(pl.nth(k).eq_missing(frame[0, k]) for k in rest)
    if comments := [text for text in lone if COMMENT.match(text)]:
        idle |= pl.nth(0).is_in(comments).fill_null(False)
    dropped = frame.slice(1).select(idle).to_series()
    return rows.filter(~dropped) if dropped.any() else rows


def _distinct(typed: Iterable[str], source: str) -> list[str]:
    names, seen = [column_name(name).lstrip("#") for name in typed], set()
    for name in filter(None, names):
        if name in seen:
            raise InputError(f"{source} has two columns named {quoted(name)}.")
        seen.add(name)
    return names
