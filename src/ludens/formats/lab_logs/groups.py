"""Play in groups of more than two: what the others did, and one move that stands for them all."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ludens.formats.lab_logs.decisions import Others, amounts_of, refuse_rows
from ludens.formats.lab_logs.supergames import numbered
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError

TOTALS = ("others_total", "group_total")
_ROUNDING = 1e-6
_THOUSANDS = r"^-?[1-9]\d{0,2},\d{3}$"


def with_others(
    frame: pl.DataFrame, scopes: Sequence[str], actions: tuple[str, ...], summary: str, name: str
) -> tuple[pl.DataFrame, Others]:
    """The frame with ``other_choice`` as the `summary` of the others' moves, and those moves.

    ``#amount`` holds each choice as the log wrote it, if that is a number.
    """
    played = frame["played"].fill_null(frame["choice"]).to_numpy()
    members = None
    if "group" in frame.columns:
        refuse_rows(frame, pl.col("group").is_null(), name, "group", "but every row needs one")
        key = numbered(frame, [*scopes, "supergame", "round", "group"]).to_numpy()
        members = np.unique(key, return_inverse=True)[1]
    if members is not None and not set(TOTALS) & set(frame.columns):
        other, others = _from_members(frame, members, played, actions, summary, name)
    else:
        other, others = _from_totals(frame, members, actions, summary, name)
    return frame.with_columns(other_choice=pl.Series(other, dtype=pl.Int8)), others


def _from_members(
    frame: pl.DataFrame,
    members: np.ndarray,
    played: np.ndarray,
    actions: tuple[str, ...],
    summary: str,
    name: str,
) -> tuple[np.ndarray, Others]:
    counts = _among_the_rest(members, played, len(actions))
    number = counts.sum(axis=1)
    why = "which has no other member in supergame {supergame}, round {round}"
    refuse_rows(frame, pl.Series(number == 0), name, "group", why)
    others = Others(number=number, counts=counts)
    if frame["#amount"].has_nulls() or not frame["choice"].equals(frame["played"]):
        if (amounts := amounts_of(actions)) is None:
            if summary != "mean":
                raise InputError(f"The moves of {name} are not numbers, so they have no {summary}.")
            return counts.argmax(axis=1), others
        written = amounts[played]
    else:
        written = frame["#amount"].to_numpy()
    levels, firsts, places = np.unique(written, return_index=True, return_inverse=True)
    if summary == "mean":
        total = np.bincount(members, written)[members] - written
        return played[firsts][_nearest(levels, total / number)], others
    return played[firsts][_extreme(members, places, summary)], others


def _from_totals(
    frame: pl.DataFrame,
    members: np.ndarray | None,
    actions: tuple[str, ...],
    summary: str,
    name: str,
) -> tuple[np.ndarray, Others]:
    column = next(own for own in TOTALS if own in frame.columns)
    if frame["#amount"].has_nulls():
        raise InputError(f"{name} has a column {column}, so its choices must be numbers.")
    written, choice = frame["#amount"].to_numpy(), frame["choice"].to_numpy()
    total = numbers_in(frame, column, name) - written * (column == "group_total")
    number = _sizes(frame, members, name) - 1
    levels, firsts = np.unique(written, return_index=True)
    mean, meanings = total / number, choice[firsts]
    amounts = amounts_of(actions)
    is_uncoded = amounts is not None and (amounts[choice] == written).all()
    if amounts is not None and is_uncoded:
        levels, meanings = np.sort(amounts), amounts.argsort()
    beyond = (mean < levels[0] - _ROUNDING) | (mean > levels[-1] + _ROUNDING)
    why = f"which the others cannot have reached with choices from {levels[0]:g} to {levels[-1]:g}"
    refuse_rows(frame, pl.Series(beyond), name, column, why)
    if len(levels) == 2:
        high = np.rint(number * (mean - levels[0]) / (levels[1] - levels[0])).astype(int)
        taken = np.eye(len(actions), dtype=np.int32)[meanings]
        others = Others(number=number, counts=np.c_[number - high, high] @ taken)
        if summary != "mean":
            mean = levels[(high > 0 if summary == "max" else high == number) * 1]
    elif summary != "mean":
        raise InputError(
            f"{name} gives only each group's total, from which the {summary} of the others' "
            "choices cannot be found. Use --others mean."
        )
    else:
        others = Others(number=number, total=total if is_uncoded else None)
    return meanings[_nearest(levels, mean)], others


def _sizes(frame: pl.DataFrame, members: np.ndarray | None, name: str) -> np.ndarray:
    if "group_size" in frame.columns:
        column, sizes = "group_size", numbers_in(frame, "group_size", name)
    elif members is not None:
        column, sizes = "group", np.bincount(members)[members]
    else:
        raise InputError(
            f"{name} gives the groups' totals, but not their sizes. Name that column, as in "
            "--column group_size=NAME."
        )
    wrong = pl.Series((sizes < 2) | (sizes > 1e9) | (sizes % 1 != 0))
    refuse_rows(frame, wrong, name, column, "but a group has two or more members")
    return sizes.astype(np.int64)


def numbers_in(frame: pl.DataFrame, column: str, name: str) -> Floats:
    """A column that must hold a number in every row."""
    numbers = as_numbers(frame[column])
    refuse_rows(frame, numbers.is_null(), name, column, "not a number")
    return numbers.to_numpy()


def as_numbers(column: pl.Series) -> pl.Series:
    """With a blank for whatever is not a finite number, or is in doubt, as 1,234 is."""
    text = column.cast(pl.String)
    pointed = text.zip_with(text.str.contains(_THOUSANDS), text.str.replace(",", "."))
    numbers = pointed.cast(pl.Float64, strict=False)
    return pl.select(pl.when(numbers.is_finite()).then(numbers)).to_series()


def _among_the_rest(members: np.ndarray, moves: np.ndarray, size: int) -> np.ndarray:
    """``[row, move]``: how many of the row's group made the move, without the row itself."""
    counts = np.zeros((members.max() + 1, size), np.int32)
    np.add.at(counts, (members, moves), 1)
    return counts[members] - np.eye(size, dtype=np.int32)[moves]


def _extreme(members: np.ndarray, ranks: np.ndarray, summary: str) -> np.ndarray:
    """For each row, the least or greatest rank among the rest of its group."""
    order = np.lexsort([ranks if summary == "min" else -ranks, members])
    start = members[order].searchsorted(members)
    is_leader = order[start] == np.arange(len(members))
    return ranks[order[start + is_leader]]


def _nearest(levels: Floats, values: Floats) -> np.ndarray:
    """Positions among rising levels. Halfway goes to the lower."""
    return ((levels[1:] + levels[:-1]) / 2).searchsorted(values - _ROUNDING)
