"""Doubts about a table's layout.

The danger is to take a damaged row or column for a label, a title or a note, and so to solve a
smaller game without a word. Text is set aside only when it cannot well be payoffs, and numbers
are labels only when the corner cell or the other cells say so. Anything else is an error.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import is_escaped, is_letter_pair, payoffs_in, resembles_payoffs
from ludens.formats.grid import Grid, Row, Spot
from ludens.formats.layout import Layout, filled, text_of
from ludens.games.numbers import exact, quotients
from ludens.runtime.errors import InputError, quoted

_MARK_LABELS = "label both rows and columns, and leave the corner cell empty."
# A colon, a full stop, an opening footnote mark or bracket, or four words.
_PROSE = re.compile(r":|\.$|^[*(]|(?:\b[^\W\d]{2,}\W+){3}[^\W\d]")
_EXTREME = re.compile(r"(?i)(?:(?:min|max)(?:i?m[a-z]{1,3})?|worst|best|security)\b")
_TOTAL = re.compile(r"(?i)(?:tota[a-z]{1,3}|s[ou]m(?:a|m[ae])?|gesamt|avg)\b")
_CHANCE = re.compile(r"(?i)prob(?:s|a|abil[a-zé]*)?\b")
_FINAL_NUMBERS = re.compile(r"[^a-zA-Z]*$")


def check_layout(layout: Layout, kind: str | None) -> None:
    """Refuse a layout unless it is the only reasonable reading of the grid."""
    if not layout.marked:
        _check_labels(layout, layout.across, layout.down)
        _check_labels(layout, layout.down, layout.across)
        _check_edges(layout, kind)
    elif not layout.players and layout.per_cell > 1:
        for row, column in (*layout.across, *layout.down):
            if len(payoffs_in(row.cell(column))) > 1:
                raise InputError(
                    f"{layout.grid.place(row, column)}: {quoted(row.cell(column))} is where a "
                    "label belongs. Is a cell missing? If it is a label, name the players in the "
                    "corner, as in Row \\ Column."
                )
    for row in (*reversed(layout.above), *layout.below):
        if _may_be_payoffs(row, layout):
            raise _not_a_note(layout, row)
    _check_gaps(layout)
    if layout.down:
        header = [] if layout.across else _texts(layout.down)
        check_comments(layout.grid, len(layout.rows[0].cells), len(layout.columns), header)


def check_comments(grid: Grid, width: int, payoffs: int, header: Sequence[str] = ()) -> None:
    """Refuse a comment that ends as a row or the header would, as ``# of cars,3,0`` does."""
    for row in grid.comments:
        cells = [cell.strip('" ') for cell in row.cells[-payoffs:]]
        fits = all(map(payoffs_in, cells)) or sorted(cells) == sorted(header)
        if fits and len(row.cells) >= width and not row.cells[0].startswith("##"):
            raise InputError(
                f"{grid.place(row)}: {quoted(row.cells[0])} may start a comment or a row. Type an "
                "apostrophe before it if it is a label, and another # to leave the line out."
            )


def check_margins(layout: Layout, own: NDArray[Any], denominator: int) -> None:
    """Refuse a last row or column of single numbers that is headed and filled as workings are."""
    down, across = layout.down, layout.across
    for side, other, table in (down, across, own), (across, down, own.T):
        if len(side) > 2 and _is_margin(_texts(side), _texts(other), table, denominator):
            raise InputError(
                f"{layout.grid.place(*side[-1])}: {quoted(_texts(side)[-1])} looks like a summary. "
                "Delete it, or if it is an action type an apostrophe before it."
            )


def _is_margin(labels: list[str], others: list[str], table: NDArray[Any], denominator: int) -> bool:
    """Whether the last row holds what its label says. Max is an action if it ends a scale that
    starts at Min, or if the other player has it too."""
    label = labels[-1]
    extreme = _EXTREME.match(label) and not (label in others or _EXTREME.match(labels[0]))
    if not (extreme or _TOTAL.match(label) or _CHANCE.match(label)):
        return False
    numbers = table if table.dtype.kind == "f" else quotients(table, denominator)
    rest, last = numbers[:-1], numbers[-1]
    if _CHANCE.match(label):
        return bool(abs(last.sum() - 1) < 0.02)
    summaries = (np.min, np.max) if extreme else (np.sum, np.mean)
    rounding = 0 if extreme else (rest.max() - rest.min()) / 500
    return any(np.allclose(last, of(rest, axis=0), rtol=1e-12, atol=rounding) for of in summaries)


def _texts(spots: list[Spot]) -> list[str]:
    return [row.cell(column) for row, column in spots]


def _check_labels(layout: Layout, side: list[Spot], other: list[Spot]) -> None:
    """Without a telling corner, labels must not look like payoffs, unless they form a series."""
    cells = _texts(side)
    if len(cells) > 1 and (
        cells == _texts(other) or (all(map(str.isdigit, cells)) and _is_scale(cells))
    ):
        return
    for spot, cell in zip(side, cells, strict=True):
        if resembles_payoffs(cell, layout.per_cell):
            raise layout.fault(*spot, f"If it is a label, {_MARK_LABELS}")


def _check_edges(layout: Layout, kind: str | None) -> None:
    """Nor must the first row or column of single numbers look like labels."""
    if layout.per_cell > 1 or (layout.down and layout.across):
        return
    first = layout.rows[0]
    top = [first.cell(column) for column in layout.columns]
    side = [row.cell(layout.columns[0]) for row in layout.rows]
    if layout.down:
        doubtful = _is_scale(top) and (len(top) > 2 or len(side) > len(top))
    elif not payoffs_in(top[0]) and top[0] and len(top) > 1:
        advice = f"If the numbers beside and below it are labels, {_MARK_LABELS}"
        raise layout.fault(first, layout.columns[0], advice)
    elif layout.across:
        spread = len(top) != len(layout.across)
        doubtful = not spread and _is_scale(side) and (len(side) > 2 or len(top) > len(side))
    else:
        doubtful = _counts(top, len(side)) or _counts(side, len(top))
    # Without one of its edges, a square table could not be symmetric.
    doubtful &= kind != "symmetric" or len(top) != len(side)
    matching = top[1:] == side[1:] and len(top) > 3 and _is_scale(top[1:])
    if doubtful or (matching and not (layout.down or layout.across)):
        raise InputError(
            f"{layout.grid.place(first)}: the first row or column of numbers may be labels, "
            f"such as pandas writes. To settle it, {_MARK_LABELS}"
        )


def _is_scale(cells: list[str]) -> bool:
    """Whether the cells are numbers that only rise or only fall, as numeric labels do."""
    try:
        steps = {(low < high) - (low > high) for low, high in pairwise(map(exact, cells))}
    except InputError:
        return False
    return steps in ({1}, {-1})


def _counts(cells: list[str], across: int) -> bool:
    """Whether the cells number the other rows or columns: from 0, as pandas does, or from 1."""
    from_0, from_1 = (cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))
    return across > 2 and len(cells) > 1 and (from_0 or (from_1 and across - 1 == len(cells) > 2))


def _may_be_payoffs(row: Row, layout: Layout) -> bool:
    """Whether a row above or below the table may be a damaged row of it."""
    cells, text = [cell for cell in row.cells if cell], text_of(row)[-200:]
    below = row.line > layout.rows[-1].line
    if (len(cells) == 1 and is_escaped(cells[0])) or (layout.marked and not below):
        return sum(bool(payoffs_in(cell)) for cell in cells) > 1
    width = len(layout.columns)
    if all(map(is_letter_pair, cells[-width:])):
        return True
    prose = bool(_PROSE.search(text))
    numeric = any(resembles_payoffs(cell, layout.per_cell) for cell in cells[prose:])
    if len(cells) >= max(width, 2) and len(row.cells) == layout.columns[-1] + 1:
        # As wide as the table: a note only if its commas divide it into phrases.
        return not prose or not any(" " in cell for cell in cells[1:])
    final = _FINAL_NUMBERS.search(text)
    numbers = re.findall(r"[0-9][0-9.:/-]*", final[0] if final else "")
    if len(numbers) >= max(2, min(width * layout.per_cell, 8)) and (below or not layout.across):
        return True
    if not below:
        return numeric and not (prose or layout.across) and row.line + 1 == layout.rows[0].line
    if row.line == layout.rows[-1].line + 1:
        return not prose or bool(re.search(r"[(\[][^a-z)\]]*$", text))
    # After a gap, it may still be the start of a row whose label is among the columns'.
    unused = set(_texts(layout.across)) - set(_texts(layout.down))
    return cells[0] in unused or (numeric and len(cells) > 1 and not prose)


def _not_a_note(layout: Layout, row: Row) -> InputError:
    header = layout.across[0][0] if layout.across else None
    if header and row.line < header.line and not layout.marked and filled(row) == layout.columns:
        row = header  # The row above is the true header, and this one has lost its payoffs.
    wrong = (c for c in layout.columns if len(payoffs_in(row.cell(c))) != layout.per_cell)
    advice = f"If {quoted(text_of(row))} is a title or a note, start it with '# '."
    return layout.fault(row, next(wrong, layout.columns[0]), advice)


def _check_gaps(layout: Layout) -> None:
    """Unlabelled blocks with space between them may be a table for each player."""
    blank = {row.line for row in layout.grid.rows if not row.cells}
    rows, columns = layout.rows, layout.columns
    down = {n: (row, columns[0]) for n, row in enumerate(rows) if n and row.line - 1 in blank}
    across = {n: (rows[0], b) for n, (a, b) in enumerate(pairwise(columns), 1) if b > a + 1}
    for gaps, labels, side in (down, layout.down, rows), (across, layout.across, columns):
        if gaps and not labels and min(np.diff([0, *gaps, len(side)])) > 1:
            raise InputError(
                f"{layout.grid.place(*gaps[min(gaps)])}: a second table seems to start here. Close "
                "the gap if it is one table, and write each cell as a pair such as (3, 3)."
            )
