"""From a log's words for moves to positions among the actions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from ludens.formats.lab_logs.decisions import refuse_rows
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_LOGGED_ACTIONS
from ludens.runtime.names import plain_name
from ludens.strategies.seat import action_position

MOVES = ("choice", "played", "other_choice")
# Each of these holds a move of the round before.
LAGGED = {"last_choice": "played", "last_other": "other_choice"}
_RANGE = re.compile(r"(-?\d+)\.\.(-?\d+)")
_ADVICE = (
    "State the coding with --cooperate WORD or as in --coding 1=C,0=D, or name other moves with "
    "--actions. If the log has several games, keep one with --select"
)


def coded(
    frame: pl.DataFrame, name: str, actions: tuple[str, ...], coding: Any, cooperate: Any
) -> pl.DataFrame:
    """The frame with each move as its position in `actions`."""
    if not 2 <= len(set(map(plain_name, actions))) == len(actions) <= MAX_LOGGED_ACTIONS:
        raise InputError(f"Name from 2 to {MAX_LOGGED_ACTIONS} actions, and none twice.")
    columns = [column for column in (*MOVES, *LAGGED) if column in frame.columns]
    if "cooperative_action" in frame.columns and len(actions) == 2 and not coding:
        # Our own logs have this column where a label misleads, as C for Confess does.
        label = pl.col("cooperative_action").cast(pl.String)
        frame = frame.with_columns(
            (pl.col(column).cast(pl.String) == label)
            .replace_strict({True: actions[0], False: actions[1]}, default=None)
            .fill_null(pl.col(column).cast(pl.String))
            for column in (columns if cooperate is None else ())
        )
    words = {w: plain_name(w) for c in columns for w in frame[c].unique().drop_nulls()}
    stated = _stated(coding, actions)
    if cooperate is not None:
        if stated or len(actions) != 2:
            raise InputError(
                "The option --cooperate needs a game of two actions, and cannot be combined with "
                "--coding."
            )
        kind = plain_name(str(cooperate))
        if kind not in words.values():
            some = ", ".join(map(quoted, sorted(words)[:4]))
            raise InputError(f"{name} has no move {quoted(cooperate)}. Its moves include {some}.")
        commonest = (w for c in columns for w in frame[c].value_counts(sort=True)[c].drop_nulls())
        # Beside a code such as 1, a C is no word for defecting.
        same = {kind}
        if _position(kind, {}, actions) != 1:
            same |= {word for word in words.values() if _position(word, {}, actions) == 0}
        rival = next((words[word] for word in commonest if words[word] not in same), "")
        stated = dict.fromkeys(sorted(same), 0) | {rival: 1}
    positions = {word: _position(plain, stated, actions) for word, plain in words.items()}
    known = {word: position for word, position in positions.items() if position is not None}
    why = f"not {' or '.join(map(quoted, stated or actions))}. {_ADVICE}"
    for column in columns:
        refuse_rows(frame, ~pl.col(column).cast(pl.String).is_in(list(known)), name, column, why)
    return frame.with_columns(
        frame[column].cast(pl.String).replace_strict(known, return_dtype=pl.Int8)
        for column in columns
    )


def _stated(coding: Any, actions: tuple[str, ...]) -> dict[str, int]:
    if not isinstance(coding or {}, Mapping):
        raise InputError("Give the coding as a mapping, such as {1: 'C', 0: 'D'}.")
    pairs: Sequence[tuple[Any, Any]] = list((coding or {}).items())
    if all(_position(plain_name(str(action)), {}, actions) is None for _, action in pairs) and all(
        _position(plain_name(str(word)), {}, actions) is not None for word, _ in pairs
    ):
        pairs = [pair[::-1] for pair in pairs]  # C=1 says the same as 1=C.
    try:
        return {plain_name(str(word)): action_position(action, actions) for word, action in pairs}
    except InputError as error:
        raise InputError(f"In the coding, {error}.") from None


def _position(word: str, stated: Mapping[str, int], actions: tuple[str, ...]) -> int | None:
    if word in stated:
        return stated[word]
    number = re.fullmatch(r"-?\d{1,15}(\.\d+)?", word)
    for key, position in stated.items():
        if (
            number
            and (span := _RANGE.fullmatch(key))
            and int(span[1]) <= float(word) <= int(span[2])
        ):
            return position
    # Which of 0 and 1, or of 1 and 2, means cooperating is never safe to guess.
    # A game's actions are 1 and 2 unless it names them, so those labels settle nothing.
    named = word in actions and {*actions} != {"1", "2"}
    if stated or (number and len(actions) == 2 and not named):
        return None
    try:
        return action_position(word, actions)
    except InputError:
        return None
