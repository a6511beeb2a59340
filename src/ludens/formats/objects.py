"""A game from payoffs that are Python objects, or that were pasted as Python prints them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby, zip_longest
from typing import Any

import numpy as np

from ludens.formats.cells import (
    BRACKETED,
    about_letters,
    escaped,
    is_escaped,
    payoffs_in,
    players_in,
)
from ludens.formats.grid import Grid, Row
from ludens.formats.kinds import PAIRS, both_tables
from ludens.formats.language import Letters
from ludens.formats.numerals import read_decimals
from ludens.formats.outcome_lists import is_outcome_header
from ludens.formats.tables import read_table
from ludens.games import NormalForm
from ludens.games.labelled import Frame, stacked, unlabelled
from ludens.games.numbers import Floats
from ludens.games.sizes import check_table_size
from ludens.games.validation import (
    declared_shape,
    is_frame,
    is_list,
    located,
    number_array,
    payoff_array,
)
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PLAYERS

_SKIPPED = r"""#[^\r\n]*+|```\w*+|dtype=[\w.'"<]++|\b\w++[ \t]*+=(?=\s*+[\[(amn])"""
_OPENER = r"(?:(?:np|numpy)\.)?(?:array|matrix)\(|[\[(]"
# Brackets inside brackets, or rows between semicolons. "[3, 3], [0, 5]" is a row of a CSV file.
_PASTED = re.compile(
    r"(?!\s*+\(\([^(),]*+\) *+[-+*/^\w])"
    rf"""(?:(?:\s|{_SKIPPED})*+(?:{_OPENER})){{2,}}+\s*+['"]?[-+−.0-9]"""
    rf"|(?:\s|{_SKIPPED})*+(?:[\w.]*\()?\[\s*+[\[(][\s\[(]*+[^\W\d]"
    rf"|(?:\s|{_SKIPPED})*+\[[^\[\];]++;[^\[\]]++\];?(?::[^\[\]]*+)?\s*+\Z"
)
_TOKEN = re.compile(
    rf"(?P<skipped>{_SKIPPED})|(?P<opener>{_OPENER})|(?P<closer>[\])])"
    r"|(?P<item>[,;]|[^\s\[\](),;#]++(?: / [0-9]++)?)"
)
# Among letters, spaces and brackets without a comma are part of an entry.
_ENTRY = rf"(?:(?:min|max){BRACKETED}|[^][(),;#=]|\((?:[^][(),;]|{BRACKETED})*+\))++"
_LETTERED_TOKEN = re.compile(
    rf"(?P<skipped>{_SKIPPED})|(?=\S)(?:(?![\w.]*(?:array|matrix)\()(?P<item>[,;]|{_ENTRY})"
    rf"|(?P<opener>{_OPENER})|(?P<closer>[\])]))"
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]{1,9}")
_PLAYER_WORDS = ("r row rows one first i", "c col cols column columns two second ii", "three third")
_PLAYER_NUMBERS = {word: n for n, words in enumerate(_PLAYER_WORDS, 1) for word in words.split()}
# No number starts as the 000 of 1,000 does, and no program divides entries by a narrow space.
_THOUSANDS = re.compile(r"\b[0-9]++(?:[, ]0[0-9]++|[\u2009\u202f\xa0][0-9]{3}\b)")
_GROUPED = r"[1-9][0-9]{0,2}(?:,[0-9]{3})++(?:\.[0-9]++)?"


class _FrameGrid(Grid):
    def place(self, row: Row, column: int | None = None) -> str:
        cell = "" if column is None else f", column {column + 1}"
        return f"{self.source}, {f'row {row.line}' if row.line else 'header'}{cell}"


def game_of(payoffs: Any, kind: str | None) -> NormalForm:
    """The game of arrays, nested lists, data frames or a dict of cells."""
    if type(payoffs) is np.ndarray and payoffs.ndim > 2 and kind != PAIRS:
        return NormalForm(payoffs)
    if is_frame(payoffs := stacked(payoffs)):
        frame = Frame.of(payoffs)
        if frame.down or frame.across or isinstance(frame.cells[0][0], str):
            return read_table([_grid(frame, kind)], "The data frame", kind)
    table, labels = unlabelled(payoffs)
    if len(shape := declared_shape(table)) != 2:
        is_cells = kind == PAIRS and is_list(payoffs) and not any(map(is_frame, payoffs))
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


def read_pasted(text: str, source: str, kind: str | None, letters: Letters | None = None) -> Any:
    """The game that the same brackets would be in Python. Several matrices are one list."""
    with located(source):
        if not letters and (floats := _dumped_floats(text)) is not None:
            return game_of(floats, kind)
        _check_separators(bare := re.sub(_SKIPPED, "", text))
    if letters:
        return _with_letters(text, source, kind, letters)
    try:
        with located(source):
            return game_of(_nested(text), kind)
    except InputError as error:
        if advice := about_letters(re.sub(_OPENER, " ", bare)):
            raise InputError(f"{error}{advice}") from None
        raise


def _dumped_floats(text: str) -> Floats | None:
    """The array, if the text is many floats as `json.dump` or `print` writes their lists.

    With no whole number among them, no comma can mark thousands or decimals.
    """
    with suppress(ValueError, RecursionError):
        entries = np.array(json.loads(text, parse_float=str), object)
        texts = entries.ravel().tolist()
        read = '"' not in text and set(map(type, texts)) == {str} and read_decimals(texts)
        if read and read[0].dtype.kind == "f":
            return read[0].reshape(entries.shape)
    return None


def _with_letters(text: str, source: str, kind: str | None, letters: Letters) -> Any:
    """The entries are numbered from 1, and the game of those numbers tells where each belongs."""
    from ludens.formats.lettered import Formulas

    formulas, entries = Formulas(letters, source), list[str]()

    def numbered(entry: str) -> str:
        entries.append(formulas.plain(entry))
        return str(len(entries))

    with located(source):
        places = game_of(_nested(text, _LETTERED_TOKEN if "," in text else _TOKEN, numbered), kind)
    formulas.settle(entries)
    values, _ = formulas.read(entries, lambda k: f"{source}, in {quoted(entries[k])}")
    signed = np.concatenate([values[:1], values, -values[::-1]])
    return formulas.game(signed[places.numerators], 1, actions=places.actions)


def _check_separators(text: str) -> None:
    """Refuse ``[[1,500, 2], [3, 1,250]]``, which is also a matrix if only ``, `` divides it."""
    rows = [re.split(r",\s+", row.strip(", \t\r\n")) for row in re.split(r"[][();]", text)]
    widths = {len(row) for row in rows if re.search("[0-9]", row[0])}
    joined = [entry for row in rows for entry in row if "," in entry]
    # Columns that are padded to one width leave some commas without a space.
    number = _GROUPED if re.search(r"\[ +[0-9]|,  +[0-9]", text) else f"{_GROUPED}|[0-9]+,[0-9]+"
    doubtful = _THOUSANDS.findall(text)
    if len(widths) == 1 < min(widths) and all(
        re.fullmatch(f"[-−]?(?:{number})", e) for e in joined
    ):
        doubtful = joined + doubtful
    if doubtful:
        raise InputError(
            f"{quoted(doubtful[0])} may be one number or several. Write thousands with no "
            "separator and decimals with a point, or put a space after every comma"
        )


def _check_order(names: list[str]) -> None:
    """Refuse names, or comments, such as B before A or column before row."""
    words = [[word.casefold() for word in _NAME_WORD.findall(name)] for name in names]
    shared = set(words[0]).intersection(*words)
    numbers = (
        [int(w) if w.isdigit() else _PLAYER_NUMBERS.get(w) for w in own if w not in shared]
        for own in words
    )
    order: list[Any] = [next(filter(lambda n: n is not None, own), None) for own in numbers]
    if None in order:
        differing = sum(len(set(letters)) > 1 for letters in zip_longest(*names))
        order = [name.casefold() for name in names if differing == 1]
    if order != sorted(order) or (len(set(names)) < len(names) and names[0].isidentifier()):
        raise InputError(
            f"{quoted(names[0])} comes before {quoted(names[1])}, so it is unclear whose payoffs "
            "are whose. Put the row player's matrix first, and name them in order, as A and B"
        )


def _nested(text: str, tokens: re.Pattern[str] = _TOKEN, entry: Callable[[str], str] = str) -> Any:
    stack: list[tuple[str, list[Any]]] = [("", [])]
    names, remarks = list[str](), dict[int, str]()
    for token in tokens.finditer(text):
        opener, items = stack[-1]
        if token.lastgroup == "opener":
            stack.append((token[0], []))
            if len(stack) > MAX_PLAYERS + 3:
                raise InputError("the brackets are nested too deeply")
        elif token.lastgroup == "item" and opener:
            items.append(token[0] if token[0] in ",;" else entry(token[0].strip().strip("'\"")))
        elif token.lastgroup == "closer" and opener[-1:] + token[0] in ("()", "[]"):
            stack.pop()
            stack[-1][1].append(_closed(opener, items))
        elif token.lastgroup == "skipped":
            if token[0].startswith("#"):
                remarks |= {} if opener else {len(items): token[0]}
            elif token[0].endswith("="):
                names.append(token[0].rstrip("= \t"))
        elif token[0] not in (",", ";"):
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"{quoted(token[0])} on line {line} is outside the brackets")
    if len(stack) > 1:
        raise InputError("a bracket is never closed. Is the text cut short?")
    matrices = stack[0][1]
    if len(names) > 1:
        _check_order(names)
    elif len(remarks) >= len(matrices) > 1:
        _check_order(list(remarks.values())[-len(matrices) :])
    return matrices[0] if len(matrices) == 1 else matrices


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
