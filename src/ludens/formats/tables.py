"""A game from a typed table: a matrix for two players, or a row for each outcome."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ludens.formats.amounts import check_points, with_decimal_points
from ludens.formats.cells import PLAIN, Lettered, doubt_about, label_in, payoffs_in
from ludens.formats.grid import Grid, Row, Spot
from ludens.formats.kinds import PAIRS, both_tables
from ludens.formats.language import Letters
from ludens.formats.layout import Layout, captions, find_layout
from ludens.formats.layout_checks import check_layout, check_margins
from ludens.formats.numerals import Numbers, read_decimals
from ludens.formats.outcome_lists import check_not_outcomes, is_outcome_header, read_outcome_list
from ludens.games.sizes import check_table_size
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted

_PLAIN_PAIR = rf"(?:\({PLAIN}, ?{PLAIN}\)|(?!-0,){PLAIN}, ?{PLAIN})"
_PLAIN_ROW = {1: re.compile(rf"(?:{PLAIN}\t)*+"), 2: re.compile(rf"(?:{_PLAIN_PAIR}\t)*+")}
_TITLE_ROWS = 10
_PUNCTUATION = str.maketrans("(),", "   ")


def read_table(
    grids: Sequence[Grid], source: str, kind: str | None, letters: Letters | None = None
) -> Any:
    """The game in the one grid of a file that holds payoffs."""
    payoffs: Any = Numbers
    if letters:
        from ludens.formats.lettered import Formulas

        grids = (payoffs := Formulas(letters, source)).marked(grids)
    grid = _only_table(grids, source)
    for row, column in grid.hidden:
        if payoffs_in(row.cell(column)):
            raise InputError(
                f"{grid.place(row, column)}: these payoffs are in a hidden row or column. "
                "Unhide it if it is part of the game, and otherwise delete it."
            )
    for position, row in enumerate(grid.rows):
        if is_outcome_header(row):
            return read_outcome_list(grid, position, payoffs)
        if position < _TITLE_ROWS and {*map(str.casefold, row.cells)} >= {"from", "to", "cost"}:
            raise InputError(
                f"{source} is a list of roads, which needs trips to be a game. Use `ludens congest "
                "--network FILE --trips A,B,100`, whose --save-game writes a file for any command."
            )
    layout = find_layout(grid := with_decimal_points(grid, kind))
    check_not_outcomes(layout)
    check_layout(layout, kind)
    layout = _paired(layout) if kind in (None, PAIRS) else layout
    _check_widths(layout)
    check_table_size(shape := (len(layout.rows), len(layout.columns)))

    def place(position: int) -> str:
        row, column = divmod(position // layout.per_cell, shape[1])
        return grid.place(layout.rows[row], layout.columns[column])

    # If every cell is one plain number, none needs a closer look.
    texts = list(chain.from_iterable(map(layout.cells, layout.rows)))
    if not (plain := layout.per_cell == 1 and not letters and read_decimals(texts)):
        texts = list(chain.from_iterable(_payoffs(layout, row) for row in layout.rows))
    labels = [_labels(grid, layout.down), _labels(grid, layout.across)]
    values, denominator = plain or payoffs.read(texts, place)
    check_points(grid, texts, place)
    if layout.per_cell == 2:
        tables = np.moveaxis(values.reshape(*shape, 2), 2, 0)
    else:
        own = values.reshape(shape)
        if not letters:
            check_margins(layout, own, denominator)
        tables, labels = both_tables(own, labels, kind, source, _hint(layout, texts))
    if layout.players and layout.players[0] == layout.players[1]:
        raise InputError(f"{source}: both players are called {quoted(layout.players[0])}.")
    actions = [own or range(1, n + 1) for own, n in zip(labels, shape, strict=True)]
    text = captions(grid, layout.above, layout.below)
    return payoffs.game(tables, denominator, actions=actions, players=layout.players, **text)


def _only_table(grids: Sequence[Grid], source: str) -> Grid:
    """The grid with payoffs in it. A stray number in a sheet of notes does not make a table."""
    tables = [g for g in grids if _has_row_of(g, 2)] or [g for g in grids if _has_row_of(g, 1)]
    if len(tables) > 1:
        first, second = (g.place(next(row for row in g.rows if row.cells)) for g in tables[:2])
        raise InputError(
            f"{second}: this is a second table, after {first.removeprefix(f'{source}, ')}. "
            "Keep one game in a file, with both players' payoffs in each cell."
        )
    return [*tables, *grids, Grid(source, [])][0]


def _has_row_of(grid: Grid, numbers: int) -> bool:
    return any(sum(len(payoffs_in(cell)) for cell in row.cells) >= numbers for row in grid.rows)


def _paired(layout: Layout) -> Layout:
    """Join the two numbers under each column label, if unquoted ``3,3`` has left them so."""
    labels = len(layout.across)
    whole = all(len(row.cells) == layout.columns[-1] + 1 for row in layout.rows)
    if not (layout.per_cell == 1 and labels > 1 and len(layout.columns) == 2 * labels and whole):
        return layout
    rows = [Row(row.line, row.cells.copy()) for row in layout.rows]
    for left, right in zip(layout.columns[::2], layout.columns[1::2], strict=True):
        for row in rows:
            first, second = row.cells[left], row.cells[right]
            pair = f"{first},{second}"
            if isinstance(first, Lettered) or isinstance(second, Lettered):
                pair = Lettered.of(
                    pair, [*(payoffs_in(first) or [first]), *(payoffs_in(second) or [second])]
                )
            row.cells[left], row.cells[right] = pair, ""
    return replace(layout, rows=rows, columns=layout.columns[::2], per_cell=2)


def _check_widths(layout: Layout) -> None:
    """Blame a ragged table on the first row that differs from the header, or from most rows."""
    widths = [
        len(cells) - (0 if all(cells) else cells.count(""))
        for cells in (row.cells[layout.columns[0] :] for row in layout.rows)
    ]
    labels, place = len(layout.across), layout.grid.place
    usual = labels if labels in widths else int(np.bincount(widths[:-1] or widths).argmax())
    for row, width in zip(layout.rows, widths, strict=True):
        if width > usual and (labels == usual or widths.count(usual) > 1 or widths[0] == usual):
            raise InputError(
                f"{place(row)}: the row has {width} cells of payoffs where others have "
                f"{usual}. Is there a stray cell, an unquoted pair or a decimal comma?"
            )
    if labels and labels != len(layout.columns) and len(set(widths)) == 1:
        raise InputError(
            f"{place(layout.across[0][0])}: found {counted(labels, 'column label')} "
            f"above {counted(len(layout.columns), 'column')} of payoffs. Label every column, "
            "write pairs as (3, 3), and start a line that is not part of the table with '# '."
        )
    first = layout.rows[0]
    if len(first.cells) == 1 and re.fullmatch(r"[^,;( ]*(?: [^,;]*|,[^ ]+ .*)", first.cells[0]):
        raise InputError(f"{place(first)}: divide cells by commas or tabs, not by spaces.")


def _payoffs(layout: Layout, row: Row) -> list[str]:
    cells = layout.cells(row)
    line = "\t".join(cells) + "\t"
    if _PLAIN_ROW[layout.per_cell].fullmatch(line) and line.count("\t") == len(cells):
        return line.translate(_PUNCTUATION).split()
    texts = []
    for column, cell in zip(layout.columns, cells, strict=True):
        numbers = payoffs_in(cell)
        if len(numbers) != layout.per_cell:
            raise layout.fault(row, column)
        texts += numbers
    return texts


def _labels(grid: Grid, spots: list[Spot]) -> list[str]:
    labels: dict[str, None] = {}
    for row, column in spots:
        label, place = label_in(cell := row.cell(column)), grid.place(row, column)
        if doubt := doubt_about(cell):
            raise InputError(f"{place}: {doubt} type an apostrophe before it.")
        if not label.strip():
            raise InputError(f"{place}: the label is missing.")
        if label in labels:
            raise InputError(f"{place}: the label {quoted(label)} is used twice. Rename one.")
        labels[label] = None
    return list(labels)


def _hint(layout: Layout, texts: list[str]) -> str:
    """How pairs of payoffs may have come to be single numbers."""
    if layout.grid.sheet is not None and any("." in text for text in texts):
        return " If you typed pairs, the spreadsheet turned 3,3 into 3.3: type them as (3, 3)."
    if len(layout.columns) % 2 == 0 and len(layout.columns) > 2 and not layout.across:
        return " If the numbers are pairs, write each as (3, 3)."
    return ""
