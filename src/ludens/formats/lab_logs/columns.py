"""The steps from a source to `Decisions`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from ludens.formats.lab_logs.decisions import COLUMNS, Decisions, columns_naming, refuse_rows
from ludens.formats.lab_logs.exports import own_fields_first, unpacked
from ludens.formats.lab_logs.moves import MOVES, coded
from ludens.formats.lab_logs.supergames import (
    SCOPES,
    changes,
    in_order,
    numbered,
    with_partners,
    with_rounds,
)
from ludens.formats.lab_logs.tables import read_table, tidied
from ludens.results.values import counted, listed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, column_name

_MAX_COLUMNS_LISTED = 15
_SESSIONS = "(?:exp(?:eriment(?:al)?)?|lab)?sess(?:ion)?(?:name|label)?"


def read(
    source: Any,
    name: str,
    columns: Mapping[str, Any],
    by: Sequence[str],
    actions: tuple[str, ...],
    *coding: Any,
) -> Decisions:
    """See `read_decisions`."""
    theirs = {choose("column", o, COLUMNS): column_name(str(t or "")) for o, t in columns.items()}
    landmarks = [theirs.get("round") or "round", "round_number", "participant.code"]
    frame, short = unpacked(
        read_table(source, name, [*landmarks, theirs.get("choice") or "choice"])
    )
    current_budget().check()
    frame, notes = _renamed(frame, short, theirs, by, name), list[str]()
    if short:
        frame, notes = _played_periods(frame, "round" not in theirs, name)
    else:
        frame = with_rounds(frame, name)
    scopes = [scope for scope in dict.fromkeys([*SCOPES, *by]) if scope in frame.columns]
    if frame["subject"].count():
        refuse_rows(frame, pl.col("subject").is_null(), name, "subject", "unlike in other rows")
        who = "subject"
    else:
        who = "supergame"
        notes.append("The log names no subjects, so each supergame counts as a subject of its own.")
    if "role" in frame.columns and "role" not in scopes:
        # Buyer 1 and seller 1 are two people if both have a row in one round.
        key = [*scopes, who, "supergame", "round"]
        if numbered(frame, [*key, "role"]).n_unique() > numbered(frame, key).n_unique():
            scopes.append("role")
    frame = in_order(coded(frame, name, actions, *coding), [*scopes, who], name)
    current_budget().check()
    if "played" not in frame.columns:
        frame = frame.with_columns(played="choice")
    frame = with_partners(frame, by, name)
    goes_on = pl.col("round").shift(-1) > 1
    for column in MOVES[1:]:
        why = "which it may be only in a supergame's last round"
        refuse_rows(frame, goes_on & pl.col(column).is_null(), name, column, why)
    people = frame.filter(changes(["#person"]))
    if people[who].is_duplicated().any():
        within = [scope for scope in scopes if scope != who and people[scope].n_unique() > 1]
        notes.append(f"Names recur, so each {listed(within)} is taken to have its own subjects.")
        label = pl.concat_str(pl.col(*within, who).cast(pl.String).fill_null(""), separator="/")
        people = people.with_columns(label.alias(who))
    choice, played, other = (frame[move].fill_null(-1).to_numpy() for move in MOVES)
    return Decisions(
        name=name,
        actions=actions,
        subjects=tuple(people[who].to_list()),
        subject=frame["#person"].to_numpy(),
        starts=np.flatnonzero(frame["round"].to_numpy() == 1),
        choice=choice,
        played=played,
        other=other,
        partner=frame["#partner"].fill_null(-1).to_numpy() if "#partner" in frame.columns else None,
        frame=frame.drop(*MOVES, "#person", "#partner", "#part", strict=False),
        notes=tuple(notes),
    )


def _renamed(
    frame: pl.DataFrame,
    short: Mapping[str, str],
    theirs: Mapping[str, str],
    by: Sequence[str],
    name: str,
) -> pl.DataFrame:
    """Our names for the columns. An optional one that is blank throughout counts as absent."""
    found = {column: column for column in frame.columns}
    found |= {ours: own for ours, own in short.items() if own in found}
    if "other.choice" in found:  # R writes "other choice" with a point.
        found.setdefault("other_choice", "other.choice")
    sessions = columns_naming(_SESSIONS, frame.columns)
    if sessions and "session" not in found:
        # A label may be blank or shared by several sessions, where a code is not.
        found["session"] = max(sorted(sessions), key=lambda own: frame[own].drop_nulls().n_unique())
    known = [column for column in found if not column.startswith("#")]
    known = own_fields_first(known) if short else known
    given = {o: t and found[choose(f"column of {name}", t, known)] for o, t in theirs.items()}
    names = {ours: own for ours, own in (found | given).items() if own in frame.columns}
    # A column that the user gave one meaning does not keep another, as with supergame=group.
    names = {
        o: t for o, t in names.items() if o in given or o not in COLUMNS or t not in given.values()
    }
    optional = {"played", "other_choice", "partner", "group", "role", *SCOPES} - {*by}
    names = {o: t for o, t in names.items() if o not in optional or frame[t].count()}
    needed = [*["subject"] * (given.get("subject") != ""), "round", "choice"]
    needed += ["supergame"] * (not short)
    if not ("subject" in names and frame[names["subject"]].count()):
        names.pop("partner", None)
    needed += ["other_choice"] * ("group" not in names and "partner" not in names)
    for column in [*needed, *by]:
        if column not in names:
            has = ", ".join(map(quoted, known[:_MAX_COLUMNS_LISTED]))
            if (more := len(known) - _MAX_COLUMNS_LISTED) > 0:
                has += f" and {more:,} more"
            advice = f" Say which it is, as in --column {column}=NAME" * (column in COLUMNS)
            advice += ", or name a partner or group column" * (column == "other_choice")
            raise InputError(
                f"{name} has no column {quoted(column)}. It has {has}.{advice}{advice and '.'}"
            )
    frame = pl.DataFrame(
        (tidied(frame[own]) if frame[own].dtype == pl.String else frame[own]).alias(ours)
        for ours, own in names.items()
    )
    return frame if "subject" in names else frame.with_columns(subject=pl.lit(None, pl.Enum([])))


def _played_periods(frame: pl.DataFrame, run_on: bool, name: str) -> tuple[pl.DataFrame, list[str]]:
    """An export has a row for every period that was planned, whether or not it was played."""
    rows, now = frame.height, pl.col("round")
    # Another app, such as a questionnaire, has neither the game's rounds nor its choices.
    frame = frame.filter(now.is_not_null() | pl.col("choice").is_not_null())
    frame = with_rounds(frame, name).filter(now > 0)  # z-Tree numbers practice periods up to 0.
    if "supergame" not in frame.columns:
        frame = frame.with_columns(supergame="#part")
    elif frame["#part"].n_unique() > 1:
        label = frame.select(pl.concat_str("#part", "supergame", separator="/")).to_series()
        frame = frame.with_columns(supergame=tidied(label))
    if run_on:
        key = [column for column in ("session", "subject", "supergame") if column in frame.columns]
        frame = frame.with_columns(now + 1 - now.min().over(key))
    frame = frame.filter(pl.col("choice").is_not_null())
    if frame.is_empty():
        raise InputError(f"{name} has no moves.")
    note = f"Left out: {counted(rows - frame.height, 'row')} of practice or without a choice."
    return frame, [note] * (rows > frame.height)
