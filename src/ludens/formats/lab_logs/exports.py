"""The layouts of oTree and z-Tree, as one row for each subject in each period.

Both count periods through a whole ``#part`` of a session: an app, or a z-Tree treatment.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ludens.formats.lab_logs.decisions import COLUMNS
from ludens.formats.records import heading
from ludens.runtime.errors import InputError

# Every line opens with the session, the treatment's number and the table's name. z-Tree writes
# tabs, and a spreadsheet program that saves the file again may write other separators.
ZTREE = re.compile(r'[^\t\n,;]*([\t,;])\d+\1"?globals"?\1"?Period\b')
_TABLES = ("globals", "subjects")
# The fields that the two programs add to those of the experiment.
_OTREE_FIELDS = re.compile(
    r".*\..*|_.*|id_in_\w+|round(_number)?|app|code|label|visited|time_started\w*|mturk_\w+|name|"
    r"participation_fee|real_world_currency_per_point|role|payoff|session|subject|group"
)
_ZTREE_FIELDS = re.compile(
    r"ztree\..*|time.*|session|subject|group|round|period|numperiods|repeattreatment|"
    r"(total)?profit|participate|(last)?clientnumber"
)
_WIDE = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\.\w+)")
_OTREE = {
    "subject": "participant.code",
    "session": "session.code",
    "round": "subsession.round_number",
    "group": "group.id_in_subsession",
}


def ztree_lines(text: str, separator: str) -> Iterator[list[str]]:
    """Each line's cells. Those of other tables are not parsed, as a chat may hold anything."""
    used = re.compile(rf'[^{separator}]*{separator}\d+{separator}"?({"|".join(_TABLES)})\b')
    for line in text.split("\n"):
        yield next(csv.reader([line], delimiter=separator)) if used.match(line) else []


def ztree_subjects(lines: Iterable[Sequence[str]], name: str) -> pl.DataFrame:
    """The subjects table, with each period's globals beside it."""
    headers: dict[str, list[str]] = {}
    shared: dict[tuple[str, ...], dict[str, str]] = {}
    rows = []
    for number, line in enumerate(lines, 1):
        if len(line) < 4 or line[2] not in _TABLES:
            continue
        session, part, table, *cells = line
        header = headers.get(table, [])
        if cells[0] == "Period":
            headers[table] = [*filter(None, cells)]
        elif len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(f"{name}, row {number} does not match the header of its table.")
        elif table == "globals":
            shared[session, part, cells[0]] = dict(zip(header, cells, strict=False))
        else:
            own = dict(zip(header, cells, strict=False))
            place = {"#row": number, "session": session, "ztree.treatment": part}
            rows.append(shared.get((session, part, cells[0]), {}) | own | place)
    return pl.DataFrame(rows, infer_schema_length=None)


def own_fields_first(columns: Sequence[str]) -> list[str]:
    """An export's columns, with those that the experimenter named in front."""
    built_in = _ZTREE_FIELDS if "ztree.treatment" in columns else _OTREE_FIELDS
    return sorted(columns, key=lambda column: bool(built_in.fullmatch(column)))


def is_wide(column: str) -> bool:
    """Whether it holds one round of one of oTree's apps."""
    return bool(_WIDE.fullmatch(column))


def unpacked(
    frame: pl.DataFrame, choices: Sequence[str], *, stacked: bool = True
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The frame in long form, and the column that each short name stands for in an export.

    Args:
        choices: The names of the columns that may hold choices.
        stacked: Whether the rounds of a wide export are put one under another.
    """
    if "ztree.treatment" in frame.columns:
        return frame, {"#part": "ztree.treatment", "round": "period"}
    if "participant.code" not in frame.columns:
        return frame, {}
    periods: dict[tuple[str, str], list[pl.Expr]] = defaultdict(list)
    for wide in filter(None, map(_WIDE.fullmatch, frame.columns * stacked)):
        periods[wide[1], wide[2]].append(pl.col(wide[0]).cast(pl.String).alias(wide[3]))
    common = [name for name in frame.columns if not _WIDE.fullmatch(name)]
    parts = [frame.select(*common, *own, app=pl.lit(app)) for (app, _), own in periods.items()]
    frame = pl.concat(parts, how="diagonal") if parts else frame.with_columns(app=pl.lit("app"))
    # Where names clash, a player's own field is the one that a user means.
    models = ("participant.", "session.config.", "subsession.", "group.", "player.")
    short = {c.removeprefix(m): c for m in models for c in frame.columns if c.startswith(m)}
    if len({app for app, _ in periods}) > 1:
        names, wanted = {own: own for own in frame.columns} | short, {*map(heading, choices)}
        frame = _with_other_apps(frame, [names[own] for own in names if heading(own) in wanted])
    return frame, short | _OTREE | {"#part": "app"}


def _with_other_apps(frame: pl.DataFrame, choices: Sequence[str]) -> pl.DataFrame:
    """A player's field that only other apps have, such as a questionnaire, goes in every row."""
    if not choices:
        return frame
    game = frame.filter(pl.any_horizontal(pl.col(choices).is_not_null()))
    carried = []
    for column in frame.columns:
        field = column.removeprefix("player.")
        # The roles and partners of another app say nothing about this one.
        is_ours = _OTREE_FIELDS.fullmatch(field) or field in {*COLUMNS} - {"treatment"}
        if not (field == column or is_ours or game[column].count()):
            values = pl.col(column).drop_nulls()
            only = pl.when(values.n_unique() == 1).then(values.first())
            carried.append(only.over("participant.code"))
    return frame.with_columns(carried) if game.height else frame
