"""An experiment's files: tables with named columns, and the one with a row for each cell."""

import csv
import io
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from ludens.formats.amounts import amounts_at
from ludens.formats.cells import escaped, label_in
from ludens.formats.conditions import Condition
from ludens.formats.grid import Grid, Row
from ludens.formats.numerals import game_over, payoff_texts, read_numbers
from ludens.formats.records import WORKBOOKS, Sheet, file_grids, heading, only_records
from ludens.games import NormalForm
from ludens.results.values import abridged
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.files import MAX_EXPERIMENT_ACTIONS

ROLES = ("row", "col")
_MAX_COLUMNS_LISTED = 15
_CELL_COLUMNS = ("game_id", "row", "col", "row_payoff", "col_payoff")
_SYNONYMS = {
    "game": "game_id",
    "column": "col",
    "column_payoff": "col_payoff",
    "choice": "action",
    "counts": "count",
    "n": "count",
    "freq": "count",
    "frequency": "count",
    "subject_id": "subject",
    "information_set": "observation",
    "shares": "share",
    "proportion": "share",
    "percentage": "percent",
    "%": "percent",
    "period": "round",
    **dict.fromkeys(("session_id", "session_code", "session_number"), "session"),
    **dict.fromkeys(("group_id", "pair", "pair_id", "dyad", "matching_group"), "group"),
}
_OF_LOGS = (".xls", ".parquet", ".dta", ".rda", ".rdata", ".rds")

File = str | os.PathLike[str]


class NamedColumns:
    """The rows under the first line that has the needed columns. Titles may precede it.

    Args:
        file: A table, or anything else that a lab's log may be.
        renamed: The file's names for columns, by ours.
        likely: Other names that mark the header. If it has none, it is the first of the longest
            lines.

    Attributes:
        headings: The file's own names, in lower case and with underscores for spaces.
    """

    def __init__(
        self,
        file: Any,
        needed: Sequence[str],
        renamed: Mapping[str, str] | None = None,
        likely: Sequence[str] = (),
    ) -> None:
        self.renamed = {_ours(str(o)): heading(str(t)) for o, t in (renamed or {}).items()}
        self.needed = [heading(name) for name in needed]
        if isinstance(file, list | tuple) and len(file) == 1:
            (file,) = file
        grids = self._grids(file, likely)
        sheet = grids[0] if grids and isinstance(grids[0], Sheet) else Sheet("", [])
        self._aliases, self.notes = sheet.aliases, sheet.notes
        self.part, self.of_groups = sheet.part, sheet.of_groups
        tops = [(g, row) for g in grids for row in islice((r for r in g.rows if r.cells), 50)]
        tops = tops[:1] if sheet.rows else tops
        if not tops:
            raise InputError(f"{os.fspath(file)} is empty.")
        wanted = [*(self.renamed.get(name, name) for name in self.needed), *self.renamed.values()]
        widest = max(len(row.cells) for _, row in tops)

        def merit(row: Row) -> tuple[int, int, bool]:
            names = self._positions(row).keys()
            # A lone word such as Subject may be a title's.
            known = len(names & {*likely}) * (2 * len(row.cells) > widest)
            return len(names & {*wanted}), known, len(row.cells) == widest

        grid, likeliest = max(tops, key=lambda top: merit(top[1]))
        if missing := [name for name in wanted if name not in self._positions(likeliest)]:
            has = abridged([quoted(cell) for cell in likeliest.cells], _MAX_COLUMNS_LISTED)
            advice = f"It has {has}" if likely else f"This file needs {', '.join(needed)}"
            raise InputError(
                f"{grid.place(likeliest)}: there is no column {quoted(missing[0])}. {advice}."
            )
        best = merit(likeliest)
        records = only_records(grids, lambda row: row.cells and merit(row) == best)
        assert records
        self.grid, self.rows, self.header = records.grid, records.rows, records.header
        self.source, self.headings = self.grid.source, list(map(heading, self.header.cells))
        self._columns = self._positions(self.header)
        for name, uses in Counter(filter(None, self.headings)).items():
            if uses > 1:
                raise self.fault(self.header, f"two columns are named {quoted(name)}")
        if not self.rows:
            raise InputError(f"{self.source} has nothing under its header.")

    def _grids(self, source: Any, likely: Sequence[str]) -> Sequence[Grid]:
        """A plain table is read here, since that needs no Polars and keeps a form's questions."""
        if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() not in _OF_LOGS:
            grids = file_grids(Path(os.path.expanduser(source)))
            if not any(_opens_export(row) for grid in grids for row in grid.rows[:1]):
                return grids
        from ludens.formats.lab_logs.sheets import read_sheet

        named = [
            own for ours, own in self.renamed.items() if ours == "action" or ours not in likely
        ]
        choices = named or ["action", "choice"]
        return [read_sheet(source, [*choices, *self.needed, *likely], choices)]

    def _positions(self, header: Row) -> dict[str, int]:
        """A column that is asked for by its own name, as ``n`` may be, is no synonym."""
        own = {heading(cell): position for position, cell in enumerate(header.cells)}
        own |= {name: own[shown] for name, shown in self._aliases.items() if shown in own}
        claimed = {*self.needed, *self.renamed.values()}
        found = {_ours(name): own[name] for name in reversed(own) if name not in claimed} | own
        if "game" in own and "game" in self.needed:
            found.setdefault("game_id", own["game"])
        given = {ours: own[theirs] for ours, theirs in self.renamed.items() if theirs in own}
        return found | given

    def has(self, name: str) -> bool:
        return name in self._columns

    def position(self, name: str) -> int:
        return self._columns[name]

    def cell(self, row: Row, name: str) -> str:
        """A row's text in a column, which is blank if there is no such column."""
        return label_in(row.cell(self._columns[name])) if name in self._columns else ""

    def filled(self, row: Row, name: str) -> str:
        if not (text := self.cell(row, name)):
            raise self.fault(row, f"{name} is missing")
        return text

    def fault(self, row: Row, clause: str) -> InputError:
        return InputError(f"{self.grid.place(row)}: {clause}.")


def _opens_export(row: Row) -> bool:
    return "participant.code" in row.cells or row.cells[2:4] == ["globals", "Period"]


def _ours(typed: str) -> str:
    return _SYNONYMS.get(heading(typed), heading(typed))


def is_games_file(file: object) -> bool:
    """Whether it is a table with a row for each cell, to judge by most of the columns of one."""
    if not isinstance(file, str | os.PathLike):
        return False
    if Path(file).suffix.lower() not in ("", ".csv", ".tsv", ".txt", ".dat", *WORKBOOKS):
        return False
    if not names_a_file(path := Path(os.path.expanduser(file))):
        return False
    rows = (row for grid in file_grids(path) for row in islice(grid.rows, 100))
    return any(len({*_CELL_COLUMNS} & {*map(_ours, row.cells)}) > 2 for row in rows)


def read_games(file: File) -> dict[str, NormalForm]:
    """Games by id. Numbered actions are put in order, and named ones come as they first appear."""
    records = NamedColumns(file, _CELL_COLUMNS)
    tables: dict[str, dict[tuple[str, str], tuple[Row, list[str]]]] = {}
    paying = [records.position(name) for name in _CELL_COLUMNS[3:]]
    amounts = iter(amounts_at(records.grid, list(product(records.rows, paying)), "payoff"))
    for row in records.rows:
        game_id, top, side = (records.filled(row, name) for name in _CELL_COLUMNS[:3])
        table = tables.setdefault(game_id, {})
        if (top, side) in table:
            raise records.fault(
                row,
                f"line {table[top, side][0].line} already gives the payoffs for this pair of "
                "actions",
            )
        table[top, side] = row, [next(amounts), next(amounts)]
    return {game_id: _game(game_id, table, records) for game_id, table in tables.items()}


def _game(
    game_id: str, table: Mapping[tuple[str, str], tuple[Row, list[str]]], records: NamedColumns
) -> NormalForm:
    actions = [list(dict.fromkeys(labels)) for labels in zip(*table, strict=True)]
    first = next(iter(table.values()))[0]
    for labels in actions:
        if len(labels) > MAX_EXPERIMENT_ACTIONS:
            raise records.fault(first, f"a player has over {MAX_EXPERIMENT_ACTIONS} actions")
        if all(map(str.isdecimal, labels)):
            labels.sort(key=lambda label: (len(label), label))
    cells = []
    for top, side in product(*actions):
        if (top, side) not in table:
            near = next(row for (own, _), (row, _) in table.items() if own == top)
            lack = f"has no cell for row {quoted(top)} and col {quoted(side)}"
            raise records.fault(near, f"game {quoted(game_id)} {lack}")
        cells.append(table[top, side])
    values, denominator = read_numbers(
        [payoffs[player] for player in (0, 1) for _, payoffs in cells],
        lambda position: records.grid.place(cells[position % len(cells)][0]),
    )
    shaped = values.reshape(2, *map(len, actions))
    return game_over(shaped, denominator, actions=actions, title=game_id)


def selected_games(table: NamedColumns, condition: Condition) -> set[str]:
    """The ids of the games with a row that meets the condition."""
    cells = [table.cell(row, condition.column) for row in table.rows]
    kept, rows = (
        condition.among(dict.fromkeys(cells), table.source),
        zip(table.rows, cells, strict=True),
    )
    return {table.cell(row, "game_id") for row, cell in rows if cell in kept}


def games_text(games: Sequence[NormalForm]) -> str:
    """The file of games that `read_games` reads, with their titles as ids."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CELL_COLUMNS)
    for game in games:
        payoffs = payoff_texts(game)
        (game_id,), tops, sides = (
            [escaped(text, formulas=True) for text in own] for own in ([game.title], *game.actions)
        )
        writer.writerows(
            [game_id, tops[i], sides[j], *payoffs[:, i, j]] for i, j in np.ndindex(game.shape)
        )
    return text.getvalue()
