"""Excel workbooks as grids of text cells, and rows of text as a workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from ludens.formats.grid import Grid, Row
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.files import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES

_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_REFERENCE = rb"""<(?:\w+:)?(?:c|row)\b[^<>]*?[\s"']r\s*+=\s*+"""
_FILLED_CELL = re.compile(_REFERENCE + rb"""["']([A-Z]+)([0-9]+)["'][^<>]*+(?<!/)>""")
# The reader ends the whole process when it cannot allocate the area that a reference implies.
_BAD_REFERENCE = re.compile(_REFERENCE + rb"""(?!["'][A-Z]{0,3}[1-9][0-9]{0,6}["'])""")
_HIDDEN = re.compile(
    rb"""<(?:\w+:)?(row|col)\b(?=[^<>]*?\s(?:hidden=["'](?:1|true)|(?:ht|width)=["']0)["'])[^<>]*"""
)
_POSITION = re.compile(rb"""\s(?:r|min|max)=["']([0-9]{1,9})["']""")
_VALUELESS_CELL = re.compile(
    rb'<c r="(\w+)"(?:[^<>]* t="e"|(?![^<>]* t="str")[^<>]*><f[^<>]*>[^<]*</f>(?!\s*<v>[^<]))'
)


def workbook_grids(content: bytes, source: str) -> list[Grid]:
    """Each visible sheet. A number is its shortest decimal, and a date is written out."""
    import fastexcel
    import polars

    check_polars()
    grids = []
    try:
        _check_sheets(content, source)
        book = fastexcel.read_excel(content)
        for name, (lines, spans) in zip(book.sheet_names, _hidden(content), strict=True):
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible != "visible" or not sheet.width:
                continue
            numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
            columns = []
            for text, number in zip(sheet.to_polars(), numbers.to_polars(), strict=True):
                # The reader rounds numbers to nine places when it turns them into text.
                rounded = (text.cast(polars.Float64, strict=False) != number).fill_null(False)
                columns.append(number.cast(str).zip_with(rounded, text).fill_null("").to_list())
            margin = [""] * sheet.selected_columns[0].absolute_index
            numbered = enumerate(zip(*columns, strict=True), 1)
            rows = [Row.of(n, [*margin, *cells] if any(cells) else []) for n, cells in numbered]
            unseen = {n for n in range(len(margin) + sheet.width) for s in spans if n + 1 in s}
            hidden = [
                (row, column)
                for row in rows
                for column in (range(len(row.cells)) if row.line in lines else sorted(unseen))
            ]
            grids.append(Grid(source, rows, sheet=name, hidden=hidden))
    except InputError:
        raise
    except (fastexcel.FastExcelError, ElementTree.ParseError, KeyError, *_ARCHIVE_ERRORS):
        raise InputError(
            f"{source} is not an Excel workbook, or is damaged, cut short or locked by a password."
        ) from None
    return grids


def _hidden(content: bytes) -> Iterator[tuple[set[int], list[range]]]:
    """Each sheet's hidden rows and runs of hidden columns, counted from 1. The reader shows all."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{name}"))
            for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        parts = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            part = parts[next((v for key, v in sheet.items() if key.endswith("}id")), None)]
            lines, spans = set[int](), []
            for tag in _HIDDEN.finditer(archive.read(f"xl/{part.lstrip('/').removeprefix('xl/')}")):
                places = list(map(int, _POSITION.findall(tag[0])))
                if tag[1] == b"row":
                    lines.update(places)
                elif places:
                    spans.append(range(min(places), max(places) + 1))
            yield lines, spans


def _check_sheets(content: bytes, source: str) -> None:
    """Refuse what the reader would run out of memory on, or would pass off as an empty cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{source} unpacks to over {MAX_WORKBOOK_BYTES // 2**20} MB.")
        for name in archive.namelist():
            if "worksheets/" not in name:
                continue
            sheet = archive.read(name)
            if valueless := _VALUELESS_CELL.search(sheet):
                raise InputError(
                    f"{source}, cell {valueless[1].decode()}: a formula has an error or no saved "
                    "value. Mend it in a spreadsheet program and save the file again."
                )
            if _BAD_REFERENCE.search(sheet):
                raise zipfile.BadZipFile
            columns, last_row = {b"A"}, 0
            for cell in _FILLED_CELL.finditer(sheet):
                columns.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            last = max(columns, key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            if width * last_row > MAX_SHEET_CELLS:
                raise InputError(
                    f"{source}: a sheet is filled as far as column {last.decode()} and row "
                    f"{last_row:,}, which is over the limit of {MAX_SHEET_CELLS:,} cells."
                )


def workbook_bytes(rows: Sequence[Sequence[str]]) -> bytes:
    """A workbook of one sheet, in which every cell is text, so none is a formula or a date."""
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Game")
        sheet.set_column(0, len(rows[-1]), 16, book.add_format({"num_format": "@"}))
        for line, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if cell and sheet.write_string(line, column, cell):
                    raise InputError(
                        "The game does not fit a sheet, which has 1,048,576 rows, 16,384 columns "
                        "and 32,767 characters in a cell. Save it as .csv, .nfg or .json."
                    )
    return output.getvalue()
