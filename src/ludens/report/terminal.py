"""Descriptions as lines of text. Users' text reaches Rich only as `Text`, never as markup.

Left to itself Rich squeezes columns until their numbers are cut short. So widths are settled
here: text wraps between words, and columns that still do not fit continue in a table below.
"""

import sys
from collections.abc import Iterator, Sequence
from io import StringIO

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text as Line

from ludens.report.columns import WIDEST_UNBROKEN, fitted_widths, least_width, parts, span
from ludens.report.text import numeric_columns, printable
from ludens.results import (
    Block,
    Cell,
    Displayable,
    Equations,
    Figure,
    Marked,
    Preformatted,
    Section,
    SideBySide,
    Table,
    Text,
)


def table_lines(table: Table, console: Console, rule: str) -> Iterator[Line]:
    """The table's lines, with `rule` as the character under its headings."""
    columns = [
        [Line(printable(heading), "bold"), *_cells([row[index] for row in table.rows])]
        for index, heading in enumerate(table.columns)
    ]
    natural = [max(1, *(line.cell_len for line in column)) for column in columns]
    least = [least_width([line.plain for line in column]) for column in columns]
    numeric = numeric_columns(table)
    box = Box(f"    \n    \n {rule}{rule} \n" + "    \n" * 5, ascii=True)
    for number, part in enumerate(parts(least, table.label_columns, console.width)):
        widths = fitted_widths([least[i] for i in part], [natural[i] for i in part], console.width)
        grid = Grid(box=box, show_edge=False, padding=(0, 1), pad_edge=False, border_style="dim")
        for index, width in zip(part, widths, strict=True):
            grid.add_column(
                columns[index][0],
                width=width,
                justify="right" if numeric[index] else "left",
                overflow="fold",
            )
        for row in list(zip(*(columns[index] for index in part), strict=True))[1:]:
            grid.add_row(*row)
        if number:
            yield Line()
        room = console.options.update_width(span(widths))
        for segments in console.render_lines(grid, room, pad=False):
            yield Line.assemble(*((text, style or "") for text, style, _ in segments))


def _cells(cells: Sequence[Cell]) -> list[Line]:
    """One column's cells, with the values of marked cells lined up under each other."""
    widths: dict[int, int] = {}
    for cell in cells:
        for place, value in enumerate(cell.values if isinstance(cell, Marked) else ()):
            widths[place] = max(widths.get(place, 0), cell_len(value))
    return [
        _marked(cell, widths) if isinstance(cell, Marked) else Line(printable(cell))
        for cell in cells
    ]


def _marked(cell: Marked, widths: dict[int, int]) -> Line:
    line = Line(style="dim strike" if cell.struck else "green" if cell.highlighted else "")
    for place, (value, marked) in enumerate(zip(cell.values, cell.marks, strict=True)):
        line.append(printable(value).rjust(widths[place]) + "*" * marked, "bold" * marked)
        if place + 1 < len(cell.values):
            line.append(", " if marked else ",  ")
    return line


_PIPE_WIDTH = 100
_PROSE_WIDTH = 88
_STYLES = {"lead": "bold", "body": "", "note": "dim", "warning": "yellow"}
# Escaped, these signs would run into the digits beside them, or break up an outline.
_ASCII_SIGNS = str.maketrans("≈×−…’λ→├└│─·", "~x-.'L>|`|-*")


def plain_text(shown: Displayable) -> str:
    console = Console(file=StringIO(), width=_PIPE_WIDTH, force_jupyter=False)
    return _document(shown, console, "-").plain


def show(shown: Displayable) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    unicode = console.encoding.startswith("utf")
    document = _document(shown, console, "─" if unicode and sys.stdout.isatty() else "-")
    if not unicode:
        document.plain = document.plain.translate(_ASCII_SIGNS)
    with console.capture() as capture:
        console.print(document, soft_wrap=True)
    sys.stdout.write(capture.get())


def _document(shown: Displayable, console: Console, rule: str) -> Line:
    lines = _wrapped(shown.heading(), "bold cyan", console)
    lines.append(Line("=" * max(line.cell_len for line in lines), "cyan"))
    lines.extend(_lines(shown.describe(), console, rule, depth=0))
    for line in lines:
        line.rstrip()
    return Line("\n").join(lines)


def _lines(blocks: Sequence[Block], console: Console, rule: str, depth: int) -> Iterator[Line]:
    for block in blocks:
        if isinstance(block, Figure):
            continue
        if isinstance(block, SideBySide):
            yield from _lines(block.blocks, console, rule, depth)
            continue
        yield Line()
        match block:
            case Text():
                yield from _wrapped(block.text, _STYLES[block.role], console)
            case Table() | Preformatted():
                if block.title:
                    yield from _wrapped(block.title, "italic", console)
                if isinstance(block, Table):
                    yield from table_lines(block, console, rule)
                else:
                    yield from (Line(printable(line)) for line in block.lines)
                if block.note:
                    yield from _wrapped(block.note, _STYLES["note"], console)
            case Equations():
                yield from _equations(block, console)
            case Section():
                title = _wrapped(block.title, "bold cyan", console)
                yield from title
                underline = rule if depth else "="
                yield Line(underline * max(line.cell_len for line in title), "cyan")
                yield from _lines(block.blocks, console, rule, depth + 1)


def _equations(block: Equations, console: Console) -> Iterator[Line]:
    """Indented, with the mathematics lined up after the words."""
    labels = [Line(printable(label)) for label, _ in block.lines]
    width = max(label.cell_len for label in labels)
    for label, (_, mathematics) in zip(labels, block.lines, strict=True):
        label.align("left", width + 2 * bool(width))
        room = max(console.width - 4 - label.cell_len, WIDEST_UNBROKEN)
        for number, line in enumerate(Line(printable(mathematics)).wrap(console, room)):
            yield Line.assemble("    ", " " * label.cell_len if number else label, line)


def _wrapped(text: str, style: str, console: Console) -> list[Line]:
    width = min(console.width, _PROSE_WIDTH)
    return list(Line(printable(text), style).wrap(console, width, overflow="fold"))
