"""Keeping the rows of one game or treatment, from a file that holds several."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from ludens.formats.lab_logs.groups import as_numbers
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, column_name, plain_name

_SPAN = re.compile(r"(-?\d+(?:\.\d+)?)(?:\.\.(-?\d+(?:\.\d+)?))?")


def selected(
    frame: pl.DataFrame, conditions: Sequence[str], aliases: Mapping[str, str], name: str
) -> pl.DataFrame:
    """The rows that meet every condition, such as ``game=SH,BOS`` or ``supergame=1..10``.

    Args:
        aliases: Other names for the frame's columns.
    """
    columns = {own: own for own in frame.columns} | dict(aliases)
    known = [own for own in columns if columns[own] in frame.columns and own[0] != "#"]
    for condition in conditions:
        typed, _, wanted = condition.partition("=")
        if not (typed.strip() and wanted.strip()):
            raise InputError(f"Select rows as column=value, not as {quoted(condition)}.")
        column = frame[columns[choose(f"column of {name}", column_name(typed), known)]]
        cells, kept = column.unique().drop_nulls().sort().cast(pl.String), []
        for value in map(str.strip, wanted.split(",")):
            if not (matching := _matching(cells, value)):
                has = abridged(list(map(quoted, cells)), 8) or "blanks"
                raise InputError(
                    f"No selected row of {name} has {quoted(value)} under {quoted(typed.strip())}, "
                    f"which holds {has}."
                )
            kept += matching
        frame = frame.filter(column.cast(pl.String).is_in(kept))
    return frame


def _matching(cells: pl.Series, value: str) -> list[str]:
    if span := _SPAN.fullmatch(value):
        within = as_numbers(cells).is_between(float(span[1]), float(span[2] or span[1]))
        return cells.filter(within).to_list()
    if value in cells:
        return [value]
    return [cell for cell in cells if plain_name(cell) == plain_name(value)]
