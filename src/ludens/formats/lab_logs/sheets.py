"""Whatever a log may be, as a grid with one header, for the reader of choices."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from ludens.formats.grid import Row
from ludens.formats.lab_logs.decisions import FILE
from ludens.formats.lab_logs.exports import is_wide, own_fields_first, unpacked
from ludens.formats.lab_logs.groups import as_numbers
from ludens.formats.lab_logs.tables import read_table, source_name
from ludens.formats.records import Sheet, heading
from ludens.results.values import counted
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars


def read_sheet(source: Any, landmarks: Sequence[str], choices: Sequence[str]) -> Sheet:
    """An export has a row for each subject in each period that was played.

    Args:
        landmarks: Names of which the header has one.
        choices: The names of the columns that may hold choices.
    """
    check_polars()
    name = source_name(source, "The data frame")
    frame = read_table(source, name, [*landmarks, "participant.code"], thousands=True)
    one_round = any(is_wide(own) and heading(own) in choices for own in frame.columns)
    frame, short = unpacked(frame, choices, stacked=not one_round)
    names = {own: own for own in frame.columns} | short
    names = {ours: own for ours, own in names.items() if own in frame.columns and ours[0] != "#"}
    rows = frame.height
    if short:
        frame = _played(frame, [names[own] for own in names if heading(own) in choices], short)
        if frame.is_empty():
            raise InputError(f"{name} has no moves.")
        names = {ours: own for ours, own in names.items() if frame[own].count()}
    shortest = {own: ours for ours, own in names.items()}
    header = own_fields_first([*shortest.values()]) if short else [*names]
    cells = frame.select(
        pl.col(names[own]).cast(pl.String).fill_null("").alias(own) for own in header
    )
    note = f"Left out: {counted(rows - frame.height, 'row')} of practice or without a choice."
    return Sheet(
        name,
        [Row.of(line, own) for line, own in enumerate([header, *cells.iter_rows()])],
        numbers=frame["#row"].to_list(),
        files=frame[FILE].to_list() if FILE in frame.columns else (),
        aliases={heading(ours): heading(shortest[own]) for ours, own in names.items()},
        part=heading(short.get("#part", "")),
        of_groups=[heading(shortest[own]) for own in shortest if short and own[:6] == "group."],
        notes=[note] * (rows > frame.height),
    )


def _played(frame: pl.DataFrame, choices: Sequence[str], short: dict[str, str]) -> pl.DataFrame:
    if short["round"] in frame.columns:  # z-Tree numbers practice periods up to 0.
        frame = frame.filter(as_numbers(frame[short["round"]]).fill_null(1) > 0)
    return frame.filter(pl.any_horizontal(pl.col(choices).is_not_null())) if choices else frame
