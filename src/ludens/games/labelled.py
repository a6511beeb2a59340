"""Payoffs that bring labels of their own: data frames, series, and mappings of cells."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.sizes import check_table_size
from ludens.games.validation import declared_shape, distinct_labels, is_frame, is_list
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PAYOFFS, MAX_PLAYERS

# What pandas and Polars call a column that came with no name.
_UNNAMED = ("Unnamed: 0", "")
_WORD = re.compile(r"(?<![0-9.])[^\W\d_]")


class Frame(NamedTuple):
    """A pandas or Polars frame. A side that is only numbered by default has no labels."""

    corner: str
    down: list[str]
    across: list[str]
    cells: list[list[Any]]

    @classmethod
    def of(cls, frame: Any) -> "Frame":
        """Rows are labelled by the index, unless it only counts them and a column has labels."""
        if 0 in frame.shape:
            raise InputError("The data frame is empty.")
        check_table_size(frame.shape)
        corner, index = "", list(range(len(frame)))
        if hasattr(frame, "iloc"):
            if frame.columns.nlevels > 1:
                raise InputError("The data frame has several levels of column labels. Keep one.")
            frame = frame.reset_index(allow_duplicates=True) if frame.index.nlevels > 1 else frame
            corner, index = str(frame.index.name or ""), list(frame.index)
            series = [column for _, column in frame.items()]
        else:
            series = frame.get_columns()
        columns = [_entries(column.to_numpy()) for column in series]
        down, across = list(map(str, index)), list(map(str, names := list(frame.columns)))
        counted = not corner and not any(isinstance(label, str) for label in index)
        if counted and (position := _label_column(columns, across)) is not None:
            corner, down = across.pop(position), list(map(str, columns.pop(position)))
            del names[position]
        elif index == [*range(len(index))] and not (corner or _is_shuffled(across, down)):
            down = []
        numbered = names == [*range(len(names))] and not _is_shuffled(down, across)
        if numbered or across == [f"column_{n}" for n in range(len(series))][-len(across) :]:
            across = []
        cells = list(map(list, zip(*columns, strict=True)))
        return cls("" if corner in _UNNAMED else corner, down, across, cells)

    def ordered(self, down: Sequence[str], across: Sequence[str]) -> list[list[Any]]:
        """The cells, with the rows and the columns matched by label to those given."""
        rows = _positions(self.down, down) or range(len(self.cells))
        columns = _positions(self.across, across) or range(len(self.cells[0]))
        return [[self.cells[row][column] for column in columns] for row in rows]


def _entries(column: NDArray[Any]) -> list[Any]:
    if column.ndim == 1 and column.dtype != object:
        # A short float keeps its type, which knows its shortest decimal.
        return column.tolist() if column.dtype in (int, float) else list(column)
    return [tuple(cell) if is_list(cell) else cell for cell in column]


def _label_column(columns: list[list[Any]], names: list[str]) -> int | None:
    """The first column if it is unlike the others, or else the first that holds words."""
    if len(columns) < 2:
        return None
    first, second = columns[:2]
    if (
        names[0] in _UNNAMED
        or (_WORD.search(names[0]) and sorted(map(str, first)) == sorted(names[1:]))
        or (is_list(second[0]) and not any(is_list(cell) or cell is None for cell in first))
    ):
        return 0
    words = (all(isinstance(c, str) and _WORD.search(c) for c in own) for own in columns)
    return next((position for position, found in enumerate(words) if found), None)


def _is_shuffled(labels: Sequence[str], others: Sequence[str]) -> bool:
    return list(labels) != list(others) and sorted(labels) == sorted(others)


def _in_order(own: list[str], given: list[str]) -> list[str]:
    """The labels in the order of `given`, if those are the same. Others only rename them."""
    if _is_shuffled(own, given):
        return given
    shared = set(own) & set(given)
    for label, name in zip(own, given, strict=False):
        if label != name and label in shared and not label.isdigit():
            raise InputError(
                f"The label {quoted(label)} is at another place in the two lists of actions, and "
                "the other labels do not match. Spell the labels alike in both."
            )
    return own


def _positions(own: Sequence[str], wanted: Sequence[str]) -> list[int]:
    positions = {label: n for n, label in enumerate(own)}
    return [positions[label] for label in wanted] if _is_shuffled(own, wanted) else []


def stacked(rows: Any) -> Any:
    """A list of labelled pandas Series as the frame whose rows they are. Anything else as it is."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(rows, list | tuple) and rows):
        return rows
    if not all(isinstance(row, pandas.Series) and len(row) for row in rows):
        return rows
    if any(is_list(row.iloc[0]) and not isinstance(row.iloc[0], tuple) for row in rows):
        return rows
    names, labels = [row.name for row in rows], rows[0].index
    named = None not in names and len(set(names)) == len(names)
    if not named and all(list(row.index) == [*range(len(row))] for row in rows):
        return rows
    if not all(row.index.is_unique and set(row.index) == set(labels) for row in rows):
        raise InputError(
            "Each Series is a row, and needs the same labels as the others, once each."
        )
    cells = [list(row.loc[labels].to_numpy()) for row in rows]
    return pandas.DataFrame(cells, names if named else None, labels, dtype=object)


def _series_labels(value: Any, series: type[Any], depth: int = 0) -> Iterator[tuple[int, Any]]:
    """The labels of every Series in nested lists, each with its depth."""
    if isinstance(value, series):
        yield depth, tuple(value.index)
        value = list(value)
    if isinstance(value, list | tuple) and value and is_list(value[0]) and depth <= MAX_PLAYERS:
        for item in value:
            yield from _series_labels(item, series, depth + 1)


def _check_series(payoffs: Any) -> None:
    """Series that make up no frame are read by position, so their labels must agree."""
    if (pandas := sys.modules.get("pandas")) and prod(declared_shape(payoffs)) <= MAX_PAYOFFS:
        found = set(_series_labels(payoffs, pandas.Series))
        if len(found) > len(dict(found)):
            raise InputError(
                "The Series have different labels, or the same in another order. Give each the "
                "same index, or give a data frame for each player."
            )


def unlabelled(payoffs: Any, actions: Sequence[Sequence[object]] = ()) -> tuple[Any, list[Any]]:
    """The payoffs as lists, and each player's labels that came with them, if any did.

    Args:
        actions: Labels that the caller has. Where they are the same ones, they give the order.
    """
    if type(payoffs) is np.ndarray:
        return payoffs, []
    payoffs = stacked(payoffs)
    is_pair = isinstance(payoffs, list | tuple) and len(payoffs) == 2
    parts = list(map(stacked, payoffs)) if is_pair else [payoffs]
    _check_series(parts if is_pair else payoffs)
    frames = {n: Frame.of(part) for n, part in enumerate(parts) if is_frame(part)}
    if not (frames or isinstance(payoffs, Mapping)):
        return payoffs, []
    wanted = [list(map(str, own)) if is_list(own) else [] for own in actions]
    if not frames:
        return _mapping(payoffs, wanted)
    down = _shared([frame.down for frame in frames.values()], "rows")
    across = _shared([frame.across for frame in frames.values()], "columns")
    order = [_in_order(*pair) for pair in zip((down, across), [*wanted, [], []], strict=False)]
    tables = [frames[n].ordered(*order) if n in frames else part for n, part in enumerate(parts)]
    return tables[0] if is_frame(payoffs) else tables, order if down or across else []


def _shared(sides: list[list[str]], what: str) -> list[str]:
    first = next(filter(None, sides), [])
    for labels in filter(None, sides):
        distinct_labels(labels, len(labels), f"the data frame's {what}")
        if odd := sorted(set(labels) ^ set(first)):
            raise InputError(
                f"{quoted(odd[0])} labels the {what} of only one of the data frames. In each "
                "player's frame, the rows are the first player's actions and the columns the "
                "second's."
            )
    return first


def _mapping(cells: Mapping[Any, Any], wanted: list[list[str]]) -> tuple[Any, list[Any]]:
    lengths = {len(key) if isinstance(key, tuple) else 0 for key in cells}
    if len(lengths) != 1 or min(lengths) < 2:
        raise InputError(
            "This dict is not a game. Give it a key for each outcome, with an action for each "
            "player, as in {('C', 'C'): (3, 3), ('C', 'D'): (0, 5), ...}."
        )
    named = {tuple(map(str, key)): tuple(c) if is_list(c) else c for key, c in cells.items()}
    if len(named) < len(cells):
        raise InputError("Two keys of the dict differ only in type, as 1 and '1' do.")
    actions, table = in_table_order(named, "The dict", wanted)
    for own in actions[:0:-1]:
        table = [table[start : start + len(own)] for start in range(0, len(table), len(own))]
    return table, actions


def in_table_order(
    cells: Mapping[tuple[str, ...], Any], source: str, wanted: Sequence[list[str]] = ()
) -> tuple[list[list[str]], list[Any]]:
    """Each player's actions, and the cells with the last player's action changing fastest."""
    actions = [list(dict.fromkeys(own)) for own in zip(*cells, strict=True)]
    actions[: len(wanted)] = map(_in_order, actions, wanted)
    if len(cells) < prod(map(len, actions)):
        missing = next(key for key in product(*actions) if key not in cells)
        raise InputError(
            f"{source} has no entry for {', '.join(map(quoted, missing))}. "
            "Is an action mistyped, or an outcome left out?"
        )
    check_table_size(list(map(len, actions)))
    return actions, [cells[key] for key in product(*actions)]
