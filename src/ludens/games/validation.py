"""Checking the payoffs, labels and keys that a game is built from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import exact, narrowed
from ludens.games.sizes import check_table_size
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_EXPONENT
from ludens.runtime.limits.games import MAX_PAYOFFS, MAX_PLAYERS
from ludens.runtime.names import choose

_LAYOUT = (
    "Give one table per player, as payoffs[player][a0][a1]…, "
    "or lists of cells that are tuples, as in [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]."
)


def payoff_array(payoffs: Any, *, cells: bool = False) -> NDArray[Any]:
    """A private array ``[player, a0, a1, ...]``, holding floats, whole numbers or Fractions.

    Args:
        cells: The innermost lists are cells, even if they are not tuples.
    """
    shape = declared_shape(payoffs)
    if len(shape) < 2:
        raise InputError(f"The payoffs are not a table. {_LAYOUT}")
    players = counted(len(shape) - 1, "player")
    if cells or _has_cells(payoffs, shape):
        if shape[-1] != len(shape) - 1:
            raise InputError(
                f"A cell has {counted(shape[-1], 'payoff')}, but the table is nested for "
                f"{players}. {_LAYOUT}"
            )
        check_table_size(shape[:-1])
        return np.ascontiguousarray(np.moveaxis(number_array(payoffs, shape), -1, 0))
    if shape[0] != len(shape) - 1:
        hint = ""
        if len(shape) == 2:
            hint = " For a zero-sum game give [A, -A], and for a symmetric one [A, A.T]."
        elif shape[-1] == len(shape) - 1:
            hint = " If the players are on the last axis, give np.moveaxis(payoffs, -1, 0)."
        raise InputError(
            f"Payoffs of shape {shape} have {shape[0]} tables for {players}. {_LAYOUT}{hint}"
        )
    check_table_size(shape[1:])
    return number_array(payoffs, shape)


def _has_cells(payoffs: Any, shape: tuple[int, ...]) -> bool:
    """Tuples inside lists are cells. Inside tuples, or beside lists, they may as well be rows."""
    if len(shape) < 3 or prod(shape) > MAX_PAYOFFS or _is_numeric(payoffs):
        return False
    holders = _tuple_holders(payoffs, len(shape))
    if holders == {None} or not holders & {None, tuple}:
        return None not in holders
    by_player, by_cell = (shape[axis] == len(shape) - 1 for axis in (0, -1))
    if not (by_player and by_cell):
        return by_cell
    if None in holders and shape == (2, 2, 2):
        first, second = number_array(payoffs, shape)
        if np.array_equal(first.T, second):
            return False  # As in [A, list(zip(*A))].
    raise InputError(
        f"Tuples {'mixed with lists' if None in holders else 'inside tuples'} have two readings: "
        f"the innermost may be cells or rows. {_LAYOUT}"
    )


def _tuple_holders(value: Any, depth: int) -> set[type | None]:
    """The types that hold the innermost tuples, and None if some innermost lists are no tuples.

    In an array of objects any list counts as a tuple.
    """
    value = _unwrapped(value)
    is_array = isinstance(value, np.ndarray)
    if not is_list(value) or (is_array and value.ndim >= depth):
        return {None}
    if depth > 2:
        return set().union(*(_tuple_holders(item, depth - 1) for item in value))
    kinds = set(map(type, value))
    return {type(value) if is_array or issubclass(kind, tuple) else None for kind in kinds}


def number_array(payoffs: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A private array of nested lists or arrays, whose `declared_shape` is within the limits."""
    array = _numeric_array(payoffs, shape)
    if array is None:
        entries: list[Any] = []
        _flatten(payoffs, shape, (), entries)
        array = _entry_array(entries, shape)
    if array.dtype.kind in "iub":
        return narrowed(array)
    if array.dtype.kind == "f":
        array = array.astype(np.float64, order="C")
        most = 10.0**MAX_EXPONENT
        if not -most <= array.min() <= array.max() <= most:
            bad = int(np.argmin(np.abs(array) <= most))
            _exact_at(array.flat[bad], bad, shape)
    return array


def is_frame(value: Any) -> bool:
    """Whether a value is a pandas or Polars data frame. Neither library is imported to tell."""
    kind = type(value)
    return hasattr(kind, "get_columns") or (hasattr(kind, "iloc") and hasattr(kind, "columns"))


def is_list(value: Any) -> bool:
    """Whether a value has entries by position, as a list or an array does.

    A data frame does not: its rows and columns go by their labels.
    """
    if type(value) is np.ndarray:
        return value.ndim > 0
    if hasattr(value, "__array__"):
        return bool(getattr(value, "shape", ())) and not is_frame(value)
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _unwrapped(value: Any) -> Any:
    """Matrices and series as plain arrays, records as tuples, and masked entries as None."""
    plain = type(value) is np.ndarray and not value.dtype.names
    if plain or not (hasattr(value, "__array__") and is_list(value)):
        return value
    array = np.asarray(value)
    if getattr(value, "recordmask", np.False_).any():
        return value.tolist()
    return array.tolist() if array.dtype.names else array


def declared_shape(payoffs: Any) -> tuple[int, ...]:
    """The lengths of nested lists, by their first entries."""
    if _is_numeric(payoffs) and payoffs.size and payoffs.ndim <= MAX_PLAYERS + 1:
        return tuple(payoffs.shape)
    shape: list[int] = []
    while is_list(payoffs := _unwrapped(payoffs)):
        if not len(payoffs):
            raise InputError(f"The table is empty: payoffs{'[0]' * len(shape)} has no entries.")
        shape.append(len(payoffs))
        if len(shape) > MAX_PLAYERS + 1:
            raise InputError(f"A game has at most {MAX_PLAYERS} players.")
        payoffs = payoffs[0]
    return tuple(shape)


def _is_numeric(value: Any) -> bool:
    """Whether it is a plain array whose entries NumPy holds as they are meant."""
    return type(value) is np.ndarray and (value.dtype.kind in "iub" or value.dtype == np.float64)


def _numeric_array(payoffs: Any, shape: tuple[int, ...]) -> NDArray[Any] | None:
    """The payoffs without a Python loop, if they are arrays that stack with nothing rounded."""
    if _is_numeric(payoffs):
        return payoffs
    parts = list(map(_unwrapped, _unwrapped(payoffs)))
    if not all(isinstance(part, np.ndarray) and part.shape == shape[1:] for part in parts):
        return None
    if _is_numeric(parts[0]) and all(part.dtype == parts[0].dtype for part in parts):
        return np.asarray(payoffs)
    return None


def _flatten(value: Any, shape: tuple[int, ...], place: tuple[int, ...], out: list[Any]) -> None:
    value = _unwrapped(value)
    if not is_list(value) or len(value) != shape[0]:
        found = f"has length {len(value)}" if is_list(value) else "is a single value"
        raise InputError(
            f"The table is ragged: {_name(place)} {found}, "
            f"but {_name([0] * len(place))} has length {shape[0]}."
        )
    if len(shape) > 1:
        for index, item in enumerate(value):
            _flatten(item, shape[1:], (*place, index), out)
    else:
        out.extend(value)


def _entry_array(entries: list[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    kinds = set(map(type, entries))
    if kinds <= {float, np.float64}:
        return np.array(entries, dtype=np.float64).reshape(shape)
    if kinds <= {int, np.int64} and min(entries) > -(2**62) and max(entries) < 2**62:
        return np.array(entries, dtype=np.int64).reshape(shape)
    numbers = [_exact_at(entry, index, shape) for index, entry in enumerate(entries)]
    return np.array(numbers, dtype=object).reshape(shape)


def _exact_at(entry: Any, index: int, shape: tuple[int, ...]) -> Fraction:
    try:
        return exact(entry)
    except InputError as error:
        raise InputError(f"{_name(np.unravel_index(index, shape))}: {error}.") from None


def _name(place: Iterable[Any]) -> str:
    return "payoffs" + "".join(f"[{index}]" for index in place)


def distinct_labels(labels: Iterable[object], count: int, what: str) -> tuple[str, ...]:
    """Labels as text, checked to be `count` different ones. `what` names them in messages."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"Give {what} as a list of labels, not {quoted(labels)}.")
    texts = tuple(map(str, labels))
    if len(texts) != count:
        raise InputError(f"There are {len(texts)} labels for {what}, but there should be {count}.")
    positions: dict[str, int] = {}
    for position, text in enumerate(texts, 1):
        if not text.strip():
            raise InputError(f"Among {what}, label {position} is blank.")
        if positions.setdefault(text, position) != position:
            raise InputError(
                f"Among {what}, the label {quoted(text)} is used twice "
                f"(positions {positions[text]} and {position})."
            )
    return texts


def numbered_labels(labels: Iterable[str], blank: str = "") -> tuple[str, ...]:
    """Labels from a program that lets them repeat or be blank.

    Repeats become ``x_1`` and ``x_2``, as in Gambit. A blank becomes `blank` and its position.
    """
    texts = [text if text.strip() else f"{blank}{n}" for n, text in enumerate(labels, 1)]
    uses, last = Counter(texts), Counter[str]()
    for position, text in enumerate(texts):
        while uses[text] > 1 and texts[position] in uses:
            last[text] += 1
            texts[position] = f"{text}_{last[text]}"
    return tuple(texts)


def named_fields(given: object, keys: Sequence[str]) -> dict[str, Any]:
    """A mapping with its keys spelled as in `keys`, whatever their case and spacing."""
    if not isinstance(given, Mapping):
        raise InputError(f"Give keys such as {keys[0]} with their values, not {quoted(given)}.")
    fields = {}
    for key, value in given.items():
        if (name := choose("key", key, keys)) in fields:
            raise InputError(f"The key {quoted(name)} is given twice.")
        fields[name] = value
    return fields


@contextmanager
def located(place: object) -> Iterator[None]:
    """Open the message of any `InputError`, be it a clause or a sentence, with its place."""
    try:
        yield
    except InputError as error:
        stop = "" if str(error).endswith((".", "?")) else "."
        raise type(error)(f"{place}: {error}{stop}") from None
