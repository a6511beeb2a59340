"""Keeping the rows of one game or treatment, from a file that holds several."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import polars as pl

from ludens.formats.conditions import Condition
from ludens.formats.moves import same
from ludens.games.labels import number_in
from ludens.runtime.names import choose, column_name, plain_name


def selected(
    frame: pl.DataFrame, conditions: Sequence[str], aliases: Mapping[str, str], name: str
) -> pl.DataFrame:
    """The rows that meet every condition, such as ``game=SH,BOS`` or ``supergame>4``.

    Args:
        aliases: Other names for the frame's columns.
    """
    columns = {own: own for own in frame.columns} | dict(aliases)
    known = [own for own in columns if columns[own] in frame.columns and own[0] != "#"]
    for condition in (Condition.read(text, column_name) for text in conditions):
        column = frame[columns[choose(f"column of {name}", condition.column, known)]]
        cells = dict.fromkeys(column.unique().sort().cast(pl.String).fill_null(""))
        kept = condition.among(cells, name, partial(_alike, cells))
        frame = frame.filter(column.cast(pl.String).fill_null("").is_in(kept))
    return frame


def _alike(cells: Collection[str], cell: str, value: str) -> bool:
    """Another spelling of a word counts only if no cell has the one that was typed."""
    if number_in(value) is not None:
        return same(cell, value)
    return cell == value if value in cells else plain_name(cell) == plain_name(value)
