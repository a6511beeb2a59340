"""The public way in, which checks its arguments before Polars is loaded."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ludens.formats.lab_logs.decisions import Decisions
from ludens.runtime.errors import InputError
from ludens.runtime.files import decoding
from ludens.runtime.forks import check_polars
from ludens.runtime.limits.files import MAX_LOGGED_ACTIONS
from ludens.runtime.names import choose, column_name


def read_decisions(
    source: Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    coding: Mapping[Any, Any] | None = None,
    cooperate: Any = None,
    actions: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    select: str | Sequence[str] | None = None,
    others: str | None = None,
    encoding: str | None = None,
) -> Decisions:
    """Read and check a log of repeated play once, to pass to `infer` many times.

    Args:
        source: A text table, a workbook, a file of Stata or Parquet, an export of oTree or z-Tree,
            a Polars or pandas frame, or a tournament's log. R's files need the extra `r`.
            A list of files is read as one, with a session in each unless a column says otherwise.
        columns: What the source calls a column such as ``choice``, or None to do without it.
        coding: The action that each of the log's words, or a range like ``"0..9"``, stands for.
        cooperate: The log's word for the first of two actions. Its other word is the second.
        actions: The moves, by default C and D. ``"0..20"`` stands for those whole numbers.
        by: Other columns that must be there, within which subjects are numbered afresh.
        select: Conditions that the rows must meet, such as ``"game=SH"`` or ``"match>4"``.
        others: In groups, which move stands for the others': their ``mean``, ``min`` or ``max``.
        encoding: The encoding of a text file that is not UTF-8, such as ``"cp1252"``.

    Returns:
        The decisions as arrays, with the `subjects`, the `actions` and `notes` on what was assumed.

    Example:
        >>> log = read_decisions("examples/ten-rounds.csv")
        >>> log.subjects, log.actions
        (('A', 'B'), ('C', 'D'))
    """
    from ludens.formats.lab_logs.columns import read
    from ludens.formats.lab_logs.tables import source_name

    check_polars()
    if not isinstance(columns or {}, Mapping):
        raise InputError("Give columns as a mapping, such as {'choice': 'coop'}.")
    name = source_name(source, "The log")
    groups = [*dict.fromkeys(map(column_name, names_in(by)))]
    if fixed := {*groups} & {"round", "choice", "other_choice", "played"}:
        raise InputError(f"Subjects cannot be grouped by {min(fixed)}, which changes as they play.")
    moves = tuple(move for own in names_in(actions) for move in _spelled_out(own)) or ("C", "D")
    conditions = select if isinstance(select, list | tuple) else [select] * bool(select)
    summary = others and choose("summary of the others", others, ("mean", "min", "max"))
    with decoding(encoding):
        return read(
            source,
            name,
            columns or {},
            groups,
            moves,
            coding,
            cooperate,
            select=list(map(str, conditions)),
            summary=summary,
        )


def _spelled_out(action: str) -> list[str]:
    if not (span := re.fullmatch(r"(-?[0-9]{1,9})\.\.(-?[0-9]{1,9})", action)):
        return [action]
    # One too many is enough for the reader to refuse them.
    return list(map(str, range(int(span[1]), int(span[2]) + 1)[: MAX_LOGGED_ACTIONS + 1]))


def names_in(given: Any) -> list[str]:
    """The names in a list, or in text with commas between them."""
    names = given if isinstance(given, list | tuple) else str(given or "").split(",")
    return [name for name in (str(name).strip() for name in names) if name]
