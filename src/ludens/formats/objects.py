"""A game from payoffs that are Python objects, or that were pasted as Python prints them."""

import re
from itertools import groupby
from typing import Any

from ludens.formats.cells import escaped, is_escaped, payoffs_in, players_in
from ludens.formats.grid import Grid, Row
from ludens.formats.kinds import PAIRS, both_tables
from ludens.formats.outcome_lists import is_outcome_header
from ludens.formats.tables import read_table
from ludens.games import NormalForm
from ludens.games.labelled import Frame, unlabelled
from ludens.games.sizes import check_table_size
from ludens.games.validation import (
    declared_shape,
    is_frame,
    located,
    number_array,
    payoff_array,
)
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PLAYERS

_SKIPPED = r"""#[^\r\n]*+|```\w*+|\w++[ \t]*+=(?=\s*+[\[(amn])|dtype=[\w.'"<]++"""
_OPENER = r"(?:(?:np|numpy)\.)?(?:array|matrix)\(|[\[(]"
# Brackets inside brackets, or rows between semicolons. "[3, 3], [0, 5]" is a row of a CSV file.
_PASTED = re.compile(
    rf"""(?:(?:\s|{_SKIPPED})*+(?:{_OPENER})){{2,}}+\s*+['"]?[-+−.0-9]"""
    rf"|(?:\s|{_SKIPPED})*+\[[^\[\];]++;[^\[\]]++\];?\s*+\Z"
)
_TOKEN = re.compile(
    rf"(?P<skipped>{_SKIPPED})|(?P<opener>{_OPENER})|(?P<closer>[\])])"
    r"|(?P<item>[,;]|[^\s\[\](),;#]++(?: / [0-9]++)?)"
)


class _FrameGrid(Grid):
    def place(self, row: Row, column: int | None = None) -> str:
        cell = "" if column is None else f", column {column + 1}"
        return f"{self.source}, {f'row {row.line}' if row.line else 'header'}{cell}"


def game_of(payoffs: Any, kind: str | None) -> NormalForm:
    """The game of arrays, nested lists, data frames or a dict of cells."""
    if is_frame(payoffs):
        frame = Frame.of(payoffs)
        if frame.down or frame.across or isinstance(frame.cells[0][0], str):
            return read_table([_grid(frame, kind)], "The data frame", kind)
    table, labels = unlabelled(payoffs)
    if len(shape := declared_shape(table)) != 2:
        is_cells = kind == PAIRS and not labels
        return NormalForm(payoff_array(table, cells=True) if is_cells else payoffs)
    check_table_size(shape)
    tables, sides = both_tables(number_array(table, shape), labels or [[], []], kind, "The table")
    return NormalForm(tables, [own or range(1, n + 1) for own, n in zip(sides, shape, strict=True)])


def _grid(frame: Frame, kind: str | None) -> Grid:
    """The frame as its CSV has it, but with no doubt left about which cells are labels."""
    rows = [[_text(cell) for cell in row] for row in frame.cells]
    header = list(map(_label, frame.across))
    if frame.down:
        rows = [[_label(label), *row] for label, row in zip(frame.down, rows, strict=True)]
        named = players_in(frame.corner) or is_outcome_header(Row(0, [frame.corner, *header]))
        numbers = [str(n) for n in range(1, len(rows[0]))]
        shared = kind == "symmetric" and len(numbers) == len(rows)
        header = header or ([row[0] for row in rows] if shared else numbers)
        header.insert(0, frame.corner if named else "")
    lines = [Row.of(line, cells) for line, cells in enumerate([header, *rows])]
    return _FrameGrid("The data frame", lines)


def _label(text: str) -> str:
    doubtful = (payoffs_in(text) or text.startswith("#")) and not is_escaped(text)
    return escaped(text, formulas=False, alone=True) if doubtful else text


def _text(cell: Any) -> str:
    if isinstance(cell, tuple):
        return f"({', '.join(map(_text, cell))})"
    # An empty cell must not pass for the table's edge.
    text = "" if cell is None else str(cell).strip()
    return {"": "nan", "True": "1", "False": "0"}.get(text, text)


def is_pasted(text: str) -> bool:
    """Whether text opens as a matrix does in Python, in NumPy's output or in MATLAB."""
    return bool(_PASTED.match(text))


def read_pasted(text: str, source: str, kind: str | None) -> NormalForm:
    """The game that the same brackets would be in Python. Several matrices are one list."""
    with located(source):
        return game_of(_nested(text), kind)


def _nested(text: str) -> Any:
    stack: list[tuple[str, list[Any]]] = [("", [])]
    for token in _TOKEN.finditer(text):
        opener, items = stack[-1]
        if token.lastgroup == "opener":
            stack.append((token[0], []))
            if len(stack) > MAX_PLAYERS + 3:
                raise InputError("the brackets are nested too deeply")
        elif token.lastgroup == "item" and opener:
            items.append(token[0].strip("'\""))
        elif token.lastgroup == "closer" and opener[-1:] + token[0] in ("()", "[]"):
            stack.pop()
            stack[-1][1].append(_closed(opener, items))
        elif token.lastgroup != "skipped" and token[0] not in (",", ";"):
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"{quoted(token[0])} on line {line} is outside the brackets")
    if len(stack) > 1:
        raise InputError("a bracket is never closed. Is the text cut short?")
    return stack[0][1][0] if len(stack[0][1]) == 1 else stack[0][1]


def _closed(opener: str, items: list[Any]) -> Any:
    """What a pair of brackets stands for, given the entries and the marks between them."""
    if opener == "[" and ";" in items:
        rows = groupby(items, lambda item: item == ";")
        return [_closed(opener, list(row)) for is_mark, row in rows if not is_mark]
    entries = [item for item in items if item != ","]
    if "," in items and entries != items[::2]:
        shown = " ".join(item if isinstance(item, str) else "[…]" for item in items[:9])
        raise InputError(
            f"in {quoted(shown.replace(' ,', ','))}, put one comma between all entries or between "
            "none. Write decimals with a point, and pairs as (3, 3)"
        )
    if opener == "[":
        return entries
    # Round brackets around one list are a call such as array(...).
    return entries[0] if len(entries) == 1 and isinstance(entries[0], list) else tuple(entries)
