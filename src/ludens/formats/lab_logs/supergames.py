"""Sorting rows into supergames, and setting each beside its partner's."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ludens.formats.lab_logs.decisions import refuse_rows
from ludens.formats.lab_logs.tables import tidied

# Labs number subjects, supergames and groups afresh within these.
SCOPES = ("treatment", "session")


def changes(columns: Sequence[str]) -> pl.Expr:
    """Whether a row differs in these columns from the one above."""
    differs = (pl.col(c).to_physical().ne_missing(pl.col(c).to_physical().shift()) for c in columns)
    return pl.any_horizontal(pl.int_range(pl.len(), dtype=pl.UInt32) == 0, *differs)


def numbered(frame: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """A number for each combination of these enumerations or counts, rising in their order."""
    key, size = np.zeros(frame.height, np.int64), 1
    for column in columns:
        codes = (frame[column].to_physical().cast(pl.Int32) + 1).fill_null(0).to_numpy()
        if size * (width := int(codes.max()) + 1) >= 2**63:
            key, size = np.unique(key, return_inverse=True)[1], frame.height
        key *= width
        key += codes
        size *= width
    return pl.Series(key)


def with_rounds(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """The frame with its rounds as numbers."""
    words = frame["round"].unique().drop_nulls()
    numbers = words.cast(pl.String).cast(pl.Int32, strict=False)
    rounds = frame["round"].replace_strict(words, numbers, default=None, return_dtype=pl.Int32)
    refuse_rows(frame, rounds.is_null(), name, "round", "not a whole number")
    return frame.with_columns(rounds)


def with_supergames(frame: pl.DataFrame, person: Sequence[str]) -> tuple[pl.DataFrame, str]:
    """Number the supergames of a log that does not, and say how."""
    now = pl.col("round")
    opens = now == now.min()
    if frame.select(opens.sum().over(person).max()).item() == 1:
        numbers, how = pl.lit(1), "each subject's rounds count as one supergame"
    else:
        numbers, how = opens.cum_sum().over(person), "one starts wherever the rounds start again"
    labels = frame.with_columns(supergame=numbers)["supergame"]
    note = f"The log has no column supergame, so {how}. --column supergame=NAME names one."
    return frame.with_columns(tidied(labels)), note


def _refuse_split_people(frame: pl.DataFrame, person: Sequence[str], name: str) -> None:
    """A blank or a change of letter case in these columns would make two subjects of one."""
    for column in dict.fromkeys(person):
        cell, rest = pl.col(column), [other for other in person if other != column]
        if rest and frame[column].has_nulls():
            wrong = cell.is_null() & (cell.count().over(rest) > 0)
            refuse_rows(
                frame, wrong, name, column, "unlike in other rows of this subject. Fill it in"
            )
        words = frame[column].unique().drop_nulls().cast(pl.String)
        if len(alike := words.filter(words.str.to_lowercase().is_duplicated())):
            rows = frame.filter(cell.is_in(alike.to_list()))
            folded = cell.cast(pl.String).str.to_lowercase()
            if column == "subject":  # Two who both have a round are two people.
                together = cell.n_unique().over(folded, *rest, "supergame", "round") > 1
                rows = rows.with_columns(together.alias("#two"))
                rows = rows.filter(~pl.col("#two").any().over(folded))
            odd = cell.cast(pl.String) != cell.cast(pl.String).max().over(folded)
            refuse_rows(rows, odd, name, column, "which other rows write in another letter case")


def in_order(frame: pl.DataFrame, person: Sequence[str], name: str) -> pl.DataFrame:
    """The rows by ``#person``, supergame and round, with every round from 1 there just once."""
    for column in "supergame", "choice":
        refuse_rows(frame, pl.col(column).is_null(), name, column, "but every row needs one")
    refuse_rows(frame, pl.col("round") < 0, name, "round", "but rounds count from 0 or 1")
    _refuse_split_people(frame, person, name)
    key = numbered(frame, [*person, "supergame", "round"])
    if not key.is_sorted():
        frame = frame[np.argsort(key.to_numpy(), kind="stable")]
    del key
    opens, now = changes([*person, "supergame"]), pl.col("round")
    why = "which its supergame {supergame} already has"
    advice = ". If subjects are numbered afresh in each session, say so with --column session=NAME"
    why += advice * ("session" not in person)
    refuse_rows(frame, ~opens & (now == now.shift()), name, "round", why)
    # A log counts from 0 only if most of its supergames do.
    firsts = frame.select(now.filter(opens))["round"]
    start = int(2 * (firsts == 0).sum() <= len(firsts))
    due = pl.when(opens).then(start).otherwise(now.shift() + 1)
    place = ", ".join(f"{key} {{{key}}}" for key in dict.fromkeys([*person, "supergame"]))
    why = f"but the rounds of {place} must count from {start} without gaps"
    refuse_rows(frame, now != due, name, "round", why)
    people = (changes(person).cum_sum() - 1).cast(pl.Int32)
    return frame.with_columns(now + 1 - start, people.alias("#person"))


def _needed_scopes(
    frame: pl.DataFrame, by: Sequence[str], misfits: Callable[[list[str]], Any]
) -> list[str]:
    """The `SCOPES`, and those of `by` within which partners or groups are numbered afresh.

    An arm of the experiment may be such a column, whereas a role parts the two partners.
    """
    fixed = [scope for scope in SCOPES if scope in frame.columns]
    if not (more := [column for column in by if column not in SCOPES]):
        return fixed
    but_one = ([own for own in more if own != column] for column in more)
    choices = dict.fromkeys(map(tuple, [[], *([own] for own in more), *but_one, more]))
    return min(([*fixed, *own] for own in choices), key=misfits)


def _sharers(frame: pl.DataFrame, scopes: Sequence[str], column: str) -> pl.DataFrame:
    """How many rows of a round have each row's label, and where the other is if there are two."""
    key = numbered(frame, [*scopes, "supergame", "round", column]).to_frame("key")
    return key.with_columns(place=pl.int_range(pl.len(), dtype=pl.Int64)).select(
        row=pl.col("place").sum().over("key") - pl.col("place"), size=pl.len().over("key")
    )


def scopes_for(frame: pl.DataFrame, by: Sequence[str], column: str, size: int) -> list[str]:
    """The scopes within which the most labels of a column are shared by so many rows of a round."""
    return _needed_scopes(frame, by, lambda s: (_sharers(frame, s, column)["size"] != size).sum())


def group_sizes(frame: pl.DataFrame, by: Sequence[str]) -> pl.Series:
    """The size of each row's group, if labels are read so as to give as many pairs as they can."""
    return _sharers(frame, scopes_for(frame, by, "group", 2), "group")["size"]


def changed(column: str) -> pl.Expr:
    """Whether a row differs in this column from the round before."""
    return (pl.col("round") > 1) & (pl.col(column) != pl.col(column).shift())


def with_partners(
    frame: pl.DataFrame, by: Sequence[str], name: str, may_change: bool
) -> pl.DataFrame:
    """The frame with ``#partner``, a ``#person``, and the other's moves filled in and checked."""
    recorded, scopes = "other_choice" in frame.columns, partial(scopes_for, frame, by)
    if "partner" in frame.columns:
        rows = _named_rows(frame, scopes("subject", 1), name)
        why = "who has no row for supergame {supergame}, round {round}"
        refuse_rows(frame, rows.is_null() & (not recorded), name, "partner", why)
    elif "group" in frame.columns:
        key = _sharers(frame, scopes("group", 2), "group")
        unpaired = (key["size"] != 2) | frame["group"].is_null()
        if recorded and 2 * unpaired.sum() > len(unpaired):
            return frame  # These groups are something other than pairs.
        why = "which does not have two members in supergame {supergame}, round {round}"
        refuse_rows(frame, unpaired & (not recorded), name, "group", why)
        rows = pl.select(pl.when(~unpaired).then(key["row"])).to_series()
    else:
        return frame
    theirs = frame.select(pl.col("#person", "#row", "played").gather(rows))
    frame = frame.with_columns(
        theirs["#person"].alias("#partner"), theirs["#row"].alias("#their_row")
    )
    why = (
        "where the partner changes. Say which column numbers matches with --column supergame=NAME, "
        "or write --column supergame= if partners were drawn afresh in each round"
    )
    refuse_rows(frame, changed("#partner") & (not may_change), name, "round", why)
    if not recorded:
        return frame.drop("#their_row").with_columns(other_choice=theirs["played"])
    column = "partner" if "partner" in frame.columns else "group"
    lost = pl.col("#partner").is_null() & pl.col("#partner").shift().is_not_null()
    why = "but the partner has no row for supergame {supergame}, round {round}"
    lost &= (pl.col("round") > 1) & pl.col(column).is_not_null()
    refuse_rows(frame, lost, name, column, why)
    differs = frame["other_choice"] != theirs["played"]
    why = "in which other_choice disagrees with the partner's own move, in row {#their_row}"
    refuse_rows(frame, differs, name, "round", why)
    return frame.drop("#their_row").with_columns(pl.col("other_choice").fill_null(theirs["played"]))


def _named_rows(frame: pl.DataFrame, scopes: Sequence[str], name: str) -> pl.Series:
    """For each row, where the named partner's row for that round is, if anywhere."""
    labels = frame["partner"].unique().drop_nulls()
    among = labels.cast(pl.String).cast(frame["subject"].dtype, strict=False)
    named = frame["partner"].replace_strict(labels, among, default=None)
    place = numbered(frame, [*scopes, "supergame", "round"])
    own, wanted = (
        place * len(frame["subject"].dtype.categories) + who.to_physical()  # type: ignore[attr-defined]
        for who in (frame["subject"], named)
    )
    order = own.arg_sort()
    rows = order.gather(own.gather(order).search_sorted(wanted).clip(0, len(own) - 1))
    rows = pl.select(pl.when(own.gather(rows) == wanted).then(rows)).to_series()
    refuse_rows(frame, own == wanted, name, "partner", "but a subject cannot be their own partner")
    why = "whose own row for supergame {supergame}, round {round} names another partner"
    another = wanted.gather(rows).ne_missing(own) & frame["partner"].gather(rows).is_not_null()
    refuse_rows(frame, another, name, "partner", why)
    return rows
