"""Tables, equations and typed lines. What is too wide or too long continues in another part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from textwrap import wrap

from ludens.formats.latex import latex_text
from ludens.report.columns import fitted_widths, least_width, parts
from ludens.report.latex.text import environment, fitted, payoff, width, words
from ludens.report.text import numeric_columns, printable
from ludens.results import Cell, Equations, Marked, Math, Preformatted, Table

# In digits, which are half an em wide. The page holds 90, and a fuller table shrinks a little.
_ROOM = 100
_ROOM_FOR_PAYOFFS = 130
_MAX_LINES = 32
# A paper's table is pasted as one piece, so it may fill its page and shrink a little.
_MAX_LINES_OF_ESTIMATES, _HEIGHT_OF_ESTIMATES = 64, 0.85
_DECIMALS = re.compile(r"(\.[0-9]+)?\)?$")
_MAX_EQUATIONS = 10
_LONGEST_PLAYER = 24
_ROOMY = r"\renewcommand{\arraystretch}{1.5}%"
_ALIGNMENTS = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


@dataclass(frozen=True)
class _Column:
    """Its width in digits, and whether some cell is wider and so wraps."""

    width: int
    wraps: bool

    def format(self, alignment: str) -> str:
        if not self.wraps:
            return alignment
        return rf">{{{_ALIGNMENTS[alignment]}\arraybackslash}}p{{{self.width / 2:g}em}}"


def has_payoffs(table: Table) -> bool:
    return any(isinstance(cell, Marked) for row in table.rows for cell in row)


def tabulars(table: Table) -> Iterator[list[str]]:
    """The table in as many parts as it needs, each with the headings and the rows' labels."""
    is_matrix, numeric = has_payoffs(table), numeric_columns(table)
    room = _ROOM_FOR_PAYOFFS if is_matrix else _ROOM
    cells = list(zip(table.columns, *table.rows, strict=True))
    for part in parts(list(map(_least_width, cells)), table.label_columns, room):
        columns = _columns([cells[index] for index in part], room)
        headings = [table.columns[index] for index in part]
        whole = [[row[index] for index in part] for row in table.rows]
        if table.foot:
            yield from _estimates(replace(table, columns=headings, rows=whole), columns)
            continue
        for rows in _pages(whole, columns):
            page = replace(table, columns=headings, rows=rows)
            if is_matrix:
                yield fitted(_matrix(page, columns))
            else:
                yield fitted(_ruled(page, columns, [numeric[index] for index in part]))


def equations(block: Equations) -> Iterator[list[str]]:
    """The mathematics lined up after the words."""
    for start in range(0, len(block.lines), _MAX_EQUATIONS):
        lines = block.lines[start : start + _MAX_EQUATIONS]
        labels, formulas = _columns(list(zip(*lines, strict=True)), _ROOM)
        rows = [
            rf"{words(label)} & {_displayed(line)} \\ \addlinespace[1ex]" for label, line in lines
        ]
        formats = rf"{{@{{\quad}}{labels.format('l')}{formulas.format('l')}}}"
        yield fitted(environment("tabular", formats, rows))


def typed(block: Preformatted) -> Iterator[list[str]]:
    """Not ``verbatim``, which a line could end and a plain beamer frame cannot hold."""
    rows = [
        _row([latex_text(part).replace(" ", "~")])
        for line in block.lines
        for part in wrap(printable(line), _ROOM, subsequent_indent="    ") or [""]
    ]
    for start in range(0, len(rows), _MAX_LINES):
        yield fitted(environment("tabular", r"{>{\ttfamily}l}", rows[start : start + _MAX_LINES]))


def _displayed(line: str) -> str:
    return (
        rf"$\displaystyle {line.latex}$" if isinstance(line, Math) and line.latex else words(line)
    )


def _least_width(column: Sequence[Cell]) -> int:
    """What is underlined, shaded or crossed out cannot wrap."""
    whole = (width(_plain(cell)) for cell in column if isinstance(cell, Marked))
    return max([least_width(list(map(_plain, column)), width), *whole])


def _columns(cells: Sequence[Sequence[Cell]], room: int) -> list[_Column]:
    natural = [max(1, *(width(_plain(cell)) for cell in own)) for own in cells]
    widths = fitted_widths(list(map(_least_width, cells)), natural, room)
    return [_Column(own, own < full) for own, full in zip(widths, natural, strict=True)]


def _pages(rows: Sequence[list[Cell]], columns: Sequence[_Column]) -> Iterator[list[list[Cell]]]:
    page: list[list[Cell]] = []
    used = 0
    for row in rows:
        cells = zip(row, columns, strict=True)
        lines = max(1, *(ceil(width(_plain(cell)) / own.width) for cell, own in cells))
        if page and used + lines > _MAX_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def _ruled(table: Table, columns: Sequence[_Column], numeric: Sequence[bool]) -> list[str]:
    formats = [
        own.format("r" if flush else "l") for own, flush in zip(columns, numeric, strict=True)
    ]
    heading, *rows = (_row([*map(_cell, row)]) for row in (table.columns, *table.rows))
    lines = [r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"]
    is_tall = any(
        isinstance(cell, Math) or r"\frac" in _cell(cell) for row in table.rows for cell in row
    )
    return [*[_ROOMY] * is_tall, *environment("tabular", f"{{{''.join(formats)}}}", lines)]


def _estimates(table: Table, columns: Sequence[_Column]) -> Iterator[list[str]]:
    """Decimal points in line, and a rule above the totals. An error stays under its estimate."""
    ends = [_decimals(cell) for row in table.rows for cell in row[1:]]
    longest = max(ends, key=len, default="")
    entries: list[list[str]] = []
    for number, (label, *cells) in enumerate(table.rows):
        line = _row([_cell(label), *(_padded(cell, longest) for cell in cells)])
        if label and number <= len(table.rows) - table.foot:
            entries.append([])
        entries[-1] += [*[r"\midrule"] * (0 < number == len(table.rows) - table.foot), line]
    pages: list[list[str]] = [[]]
    share = len(table.rows) / ceil(len(table.rows) / _MAX_LINES_OF_ESTIMATES)
    for entry in entries:
        if len(pages[-1]) >= share:
            pages.append([])
        pages[-1] += entry
    formats = "".join(own.format("r" if k else "l") for k, own in enumerate(columns))
    heading = _row([*map(_cell, table.columns)])
    for page in pages:
        lines = [r"\toprule", heading, r"\midrule", *page, r"\bottomrule"]
        yield fitted(environment("tabular", f"{{{formats}}}", lines), height=_HEIGHT_OF_ESTIMATES)


def _decimals(cell: Cell) -> str:
    """What follows a number's units, with its closing parenthesis."""
    found = _DECIMALS.search(_plain(cell))
    return found[0] if found else ""


def _padded(cell: Cell, longest: str) -> str:
    missing = re.sub("[0-9]", "0", longest[len(_decimals(cell)) :])
    return _cell(cell) + rf"\phantom{{{missing}}}" * bool(cell and missing)


def _matrix(table: Table, columns: Sequence[_Column]) -> list[str]:
    """Payoffs in a grid, with one player's name above it and the other's to its left."""
    labels, count = table.label_columns, len(columns)
    headings, above, beside = list(map(words, table.columns)), "", ""
    players = table.columns[labels - 1].split(" \\ ") if labels else []
    if len(players) == 2 and max(map(width, players)) <= _LONGEST_PLAYER:
        beside, above = (rf"\textbf{{{words(name)}}}" for name in players)
        headings[labels - 1] = words(players[0]) if labels > 1 else ""
    formats = [own.format("r" if k < labels else "c") for k, own in enumerate(columns)]
    unruled = [
        rf"\multicolumn{{1}}{{{own}}}{{{text}}}"
        for own, text in zip(formats, headings, strict=True)
    ]
    rule = rf" \cline{{{labels + 2}-{count + 1}}}"
    lines = [_row(["", *unruled]) + rule]
    if above:
        name = rf"\multicolumn{{{count - labels}}}{{c}}{{\makebox[0pt]{{{above}}}}}"
        lines.insert(0, _row([rf"\multicolumn{{{labels + 1}}}{{c}}{{}}", name]))
    side = rf"\multirow{{{len(table.rows)}}}{{*}}{{{beside}}}" if beside and labels == 1 else ""
    for number, row in enumerate(table.rows):
        lines.append(_row(["" if number else side, *map(_cell, row)]) + rule)
    grid = f"{{@{{}}r{''.join(formats[:labels])}|{'|'.join(formats[labels:])}|}}"
    return [_ROOMY, *environment("tabular", grid, lines)]


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _plain(cell: Cell) -> str:
    return printable(cell if isinstance(cell, str) else ", ".join(cell.values))


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return words(cell)
    values = zip(map(payoff, cell.values), cell.marks, strict=True)
    text = ", ".join(rf"\underline{{{own}}}" if marked else own for own, marked in values)
    if cell.struck:
        return rf"\textcolor{{gray}}{{$\cancel{{\mbox{{{text}}}}}$}}"
    return rf"\colorbox{{teal!15}}{{{text}}}" if cell.highlighted else text
