"""The steps from a source to `Decisions`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ludens.formats.lab_logs.decisions import (
    COLUMNS,
    SESSIONS,
    Decisions,
    columns_naming,
    refuse_rows,
)
from ludens.formats.lab_logs.exports import own_fields_first, unpacked
from ludens.formats.lab_logs.groups import TOTALS, as_numbers, with_others
from ludens.formats.lab_logs.moves import LAGGED, MOVES, coded
from ludens.formats.lab_logs.selection import selected
from ludens.formats.lab_logs.supergames import (
    SCOPES,
    changed,
    changes,
    group_sizes,
    in_order,
    numbered,
    scopes_for,
    with_partners,
    with_rounds,
    with_supergames,
)
from ludens.formats.lab_logs.tables import read_table, tidied
from ludens.results.values import counted, listed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, column_name

_MAX_COLUMNS_LISTED = 15


def read(
    source: Any,
    name: str,
    columns: Mapping[str, Any],
    by: Sequence[str],
    actions: tuple[str, ...],
    *coding: Any,
    select: Sequence[str],
    summary: str | None,
) -> Decisions:
    """See `read_decisions`."""
    theirs = {choose("column", o, COLUMNS): column_name(str(t or "")) for o, t in columns.items()}
    landmarks = [theirs.get("round") or "round", "round_number", "participant.code"]
    moves = theirs.get("choice") or "choice"
    frame, short = unpacked(read_table(source, name, [*landmarks, moves]), [moves])
    current_budget().check()
    frame = selected(frame, select, {**short, **theirs}, name)
    frame, notes = _renamed(frame, short, theirs, by, name), list[str]()
    # An export that seems to have no supergames may only lack the name of their column.
    may_change = "supergame" not in frame.columns and (not short or "supergame" in theirs)
    if short:
        frame, notes = _played_periods(frame, "round" not in theirs, name)
    else:
        frame = with_rounds(frame, name)
    scopes = [scope for scope in dict.fromkeys([*SCOPES, *by]) if scope in frame.columns]
    if frame["subject"].count():
        refuse_rows(
            frame, pl.col("subject").is_null(), name, "subject", "unlike in other rows. Fill it in"
        )
        who = "subject"
    else:
        who = "supergame"
        notes.append("The log names no subjects, so each supergame counts as a subject of its own.")
    if "supergame" not in frame.columns:
        frame, note = with_supergames(frame, [*scopes, "subject"])
        notes.append(note)
    if "role" in frame.columns and "role" not in scopes:
        # Buyer 1 and seller 1 are two people if both have a row in one round.
        key = [*scopes, who, "supergame", "round"]
        if numbered(frame, [*key, "role"]).n_unique() > numbered(frame, key).n_unique():
            scopes.append("role")
    frame = _prepared(frame, [*scopes, who])
    frame = _unlagged(in_order(coded(frame, name, actions, *coding), [*scopes, who], name))
    current_budget().check()
    if "played" not in frame.columns:
        frame = frame.with_columns(played="choice")
    others = None
    if _is_in_groups(frame, by):
        within = scopes_for(frame, by, "subject", 1)
        frame, others = with_others(frame, within, actions, summary or "mean", name)
        low, high = others.number.min() + 1, others.number.max() + 1
        notes.append(
            f"The log is read as play in groups of {low}{f' to {high}' * bool(high > low)}."
        )
    elif summary:
        raise InputError(f"The option --others is for groups, and {name} shows play in pairs.")
    else:
        frame = with_partners(frame, by, name, may_change)
    company = "group" if others else "#partner"
    rematched = company in frame.columns and frame.select(changed(company).any()).item()
    if rematched:
        notes.append("Partners change between rounds. What a subject has seen is carried over.")
    goes_on = pl.col("round").shift(-1) > 1
    for column in MOVES[1:]:
        why = "which it may be only in a supergame's last round"
        refuse_rows(frame, goes_on & pl.col(column).is_null(), name, column, why)
    people = frame.filter(changes(["#person"]))
    if people[who].is_duplicated().any():
        within = [scope for scope in scopes if scope != who and people[scope].n_unique() > 1]
        notes += _recurrence(people, who, within, by)
        label = pl.concat_str(pl.col(*within, who).cast(pl.String).fill_null(""), separator="/")
        people = people.with_columns(label.alias(who))
    choice, played, other = (frame[move].fill_null(-1).to_numpy() for move in MOVES)
    decisions = Decisions(
        name=name,
        actions=actions,
        subjects=tuple(people[who].to_list()),
        subject=frame["#person"].to_numpy(),
        starts=np.flatnonzero(frame["round"].to_numpy() == 1),
        choice=choice,
        played=played,
        other=other,
        partner=frame["#partner"].fill_null(-1).to_numpy() if "#partner" in frame.columns else None,
        frame=frame.drop(*MOVES, "#person", "#partner", "#part", "#amount", strict=False),
        notes=tuple(notes),
        others=others,
        rematched=rematched,
    )
    return _without_robots(decisions) if "robot" in frame.columns else decisions


def _recurrence(
    people: pl.DataFrame, who: str, within: Sequence[str], by: Sequence[str]
) -> Iterator[str]:
    """Why subjects who have the same label count as several."""
    fixed = [scope for scope in within if scope not in by or scope in SCOPES]
    distinct = people.n_unique([who, *fixed])
    if distinct > people[who].n_unique():
        yield f"Subjects' numbers or names are taken to start again in each {listed(fixed)}."
    if distinct < people.height:
        rest = listed([scope for scope in within if scope not in fixed])
        yield f"A subject who appears under several values of {rest} is estimated in each."


def _without_robots(decisions: Decisions) -> Decisions:
    """A stand-in's move is not the subject's, who may not even have seen what followed it."""
    is_robots = pl.col("robot").cast(pl.String).str.to_lowercase().is_in(["1", "true", "yes"])
    supergame = (pl.col("round") == 1).cum_sum()
    since = is_robots.fill_null(False).cum_sum().over(supergame) > 0
    left_out = decisions.frame.select(since).to_series().to_numpy()
    if left_out.all():
        raise InputError(f"In {decisions.name}, robots made the first move of every supergame.")
    if not left_out.any():
        return decisions
    note = (
        f"Each supergame ends where a robot first stood in, which leaves out "
        f"{counted(int(left_out.sum()), 'decision')}."
    )
    return replace(decisions.where(~left_out), notes=(*decisions.notes, note))


def _prepared(frame: pl.DataFrame, person: Sequence[str]) -> pl.DataFrame:
    """Ready for coding, which loses the choices' numbers and would refuse a lag's filler."""
    if "other_choice" not in frame.columns and "partner" not in frame.columns:
        frame = frame.with_columns(as_numbers(frame["choice"]).alias("#amount"))
    is_later = pl.col("round") > pl.col("round").min().over(*person, "supergame")
    return frame.with_columns(pl.when(is_later).then(own) for own in LAGGED if own in frame.columns)


def _unlagged(frame: pl.DataFrame) -> pl.DataFrame:
    """Each lagged move in the row of its own round. That of a last round stays unknown."""
    lagged = [own for own in LAGGED if own in frame.columns]
    return frame.with_columns(pl.col(own).shift(-1).alias(LAGGED[own]) for own in lagged).drop(
        lagged
    )


def _is_in_groups(frame: pl.DataFrame, by: Sequence[str]) -> bool:
    """Whether the others' moves must come from totals, or from groups that are mostly no pairs."""
    if "other_choice" in frame.columns or "partner" in frame.columns:
        return False
    if "group" not in frame.columns:
        return True
    sizes = group_sizes(frame, by)
    if any(own in frame.columns for own in TOTALS):
        return bool((sizes != 2).any())
    return bool(2 * (sizes > 2).sum() > len(sizes))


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
    for ours in COLUMNS:
        if (dotted := ours.replace("_", ".")) in found:  # R writes "other choice" with a point.
            found.setdefault(ours, dotted)
    sessions = columns_naming(SESSIONS, frame.columns)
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
    optional = {"played", "other_choice", "partner", "group", "role", *SCOPES, *TOTALS} - {*by}
    names = {o: t for o, t in names.items() if o not in optional or frame[t].count()}
    needed = [*["subject"] * (given.get("subject") != ""), "round", "choice"]
    if not ("subject" in names and frame[names["subject"]].count()):
        names.pop("partner", None)
        needed += ["supergame"] * (not short)
    shows_others = not names.keys().isdisjoint(["other_choice", "group", "partner", *TOTALS])
    for lagged, move in LAGGED.items():
        if move in names or (shows_others and not given.get(lagged)):
            names.pop(lagged, None)
    needed += ["other_choice"] * (not shows_others and "last_other" not in names)
    for column in [*needed, *by]:
        if column not in names:
            has = ", ".join(map(quoted, known[:_MAX_COLUMNS_LISTED]))
            if (more := len(known) - _MAX_COLUMNS_LISTED) > 0:
                has += f" and {more:,} more"
            advice = f" Say which it is, as in --column {column}=NAME" * (column in COLUMNS)
            advice += ", or name a partner or group column, or last_other or group_total" * (
                column == "other_choice"
            )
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
