"""An experiment's files: a row for each cell of each game, and a row for each choice or count."""

import csv
import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice, product
from pathlib import Path

import numpy as np

from ludens.formats.amounts import amounts_at
from ludens.formats.cells import ABSENT, escaped, identifier, label_in
from ludens.formats.grid import Row
from ludens.formats.numerals import game_over, payoff_texts, read_numbers
from ludens.formats.records import file_grids, heading, only_records
from ludens.games import NormalForm
from ludens.games.numbers import exact
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_COUNT, MAX_EXPERIMENT_ACTIONS

ROLES = ("row", "col")
_CELL_COLUMNS = ("game_id", "row", "col", "row_payoff", "col_payoff")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
_ROLE_NUMBERS = {"row": 0, "col": 1, "column": 1}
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
}

File = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Choice:
    """An action, counted from 0, that was taken `count` times. The subject may be blank."""

    game_id: str
    role: int
    action: int
    count: int
    subject: str


class _Records:
    """The rows under the first line that has the needed columns. Titles may precede it."""

    def __init__(self, file: File, needed: Sequence[str]) -> None:
        if not isinstance(file, str | os.PathLike):
            raise InputError(f"Give the path of a file, not a {type(file).__name__}.")
        grids = file_grids(Path(os.path.expanduser(file)))
        tops = [(g, row) for g in grids for row in islice((r for r in g.rows if r.cells), 50)]
        if not tops:
            raise InputError(f"{os.fspath(file)} is empty.")
        grid, likeliest = max(tops, key=lambda top: len({*needed} & {*_names(top[1])}))
        if missing := [name for name in needed if name not in _names(likeliest)]:
            raise InputError(
                f"{grid.place(likeliest)}: there is no column {quoted(missing[0])}. "
                f"This file needs {', '.join(needed)}."
            )
        records = only_records(grids, lambda row: {*needed} <= {*_names(row)})
        assert records
        self.grid, self.rows, self.names = records.grid, records.rows, _names(records.header)
        for name, uses in Counter(filter(None, self.names)).items():
            if uses > 1:
                raise self.fault(records.header, f"two columns are named {quoted(name)}")
        if not self.rows:
            raise InputError(f"{self.grid.source} has nothing under its header.")

    def cells(
        self, names: Sequence[str], *, blank: bool = False
    ) -> Iterator[tuple[Row, list[str]]]:
        """Each row with its cells in these columns, which are filled unless they may be `blank`."""
        columns = [self.names.index(name) for name in names]
        for row in self.rows:
            cells = [label_in(row.cell(column)) for column in columns]
            if not (blank or all(cells)):
                raise self.fault(row, f"{names[cells.index('')]} is missing")
            yield row, cells

    def fault(self, row: Row, clause: str) -> InputError:
        return InputError(f"{self.grid.place(row)}: {clause}.")


def _names(header: Row) -> list[str]:
    names = [heading(cell) for cell in header.cells]
    present = set(names)
    return [name if _SYNONYMS.get(name) in present else _SYNONYMS.get(name, name) for name in names]


def read_games(file: File) -> dict[str, NormalForm]:
    """Games by id. Numbered actions are put in order, and named ones come as they first appear."""
    records = _Records(file, _CELL_COLUMNS)
    tables: dict[str, dict[tuple[str, str], tuple[Row, list[str]]]] = {}
    paying = [records.names.index(name) for name in _CELL_COLUMNS[3:]]
    amounts = iter(amounts_at(records.grid, list(product(records.rows, paying)), "payoff"))
    for row, (game_id, top, side) in records.cells(_CELL_COLUMNS[:3]):
        table = tables.setdefault(game_id, {})
        if (top, side) in table:
            raise records.fault(row, f"line {table[top, side][0].line} already gives this cell")
        table[top, side] = row, [next(amounts), next(amounts)]
    return {game_id: _game(game_id, table, records) for game_id, table in tables.items()}


def _game(
    game_id: str, table: Mapping[tuple[str, str], tuple[Row, list[str]]], records: _Records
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


def read_choices(file: File, games: Mapping[str, NormalForm]) -> list[Choice]:
    """The rows of a file of choices. Without a ``count`` column each row is one decision."""
    needed = ("game_id", "role", "action")
    records, number = _Records(file, needed), cache(_number)
    given = [*needed, *(name for name in ("count", "subject") if name in records.names)]
    # Labs number their subjects afresh in each session.
    scopes = [name for name in ("study", "treatment", "session") if name in records.names]
    ids = {identifier(game_id): game_id for game_id in games}
    choices, distinct, subjects = [], set(), dict[tuple[str, ...], str]()
    for (row, cells), (_, scope) in zip(
        records.cells(given), records.cells(scopes, blank=True), strict=True
    ):
        game_id, role, action = cells[:3]
        game_id = game_id if game_id in games else ids.get(identifier(game_id), game_id)
        if game_id not in games:
            raise records.fault(row, f"the file of games has no game {quoted(game_id)}")
        if (player := _ROLE_NUMBERS.get(role.lower())) is None:
            raise records.fault(row, f"the role is row or col, not {quoted(role)}")
        labels = games[game_id].actions[player]
        if action not in labels:
            alike = [label for label in labels if _same(label, action)]
            if len(alike) != 1:
                known = ", ".join(map(quoted, labels[:8])) + ", …" * (len(labels) > 8)
                lack = f"has no action {quoted(action)} for {ROLES[player]}, only {known}"
                raise records.fault(row, f"game {quoted(game_id)} {lack}")
            action = alike[0]
        count = number(cells[3]) if "count" in given else Fraction(1)
        if count is None or count.denominator != 1 or not 0 <= count <= MAX_COUNT:
            span = f"a whole number from 0 to {MAX_COUNT:,}"
            raise records.fault(row, f"the count must be {span}, not {quoted(cells[3])}")
        if "count" in given and _THOUSANDS.fullmatch(cells[3]):
            raise records.fault(row, f"write the count {quoted(cells[3])} without its point")
        distinct.add((game_id, player, action, *scope))
        subject = ""
        if "subject" in given:
            if row.cell(records.names.index("subject")) in ABSENT:
                raise records.fault(
                    row, "subject is missing. Put an apostrophe before a name such as NA"
                )
            who = (*scope, cells[-1])
            subject = subjects.setdefault(tuple(map(identifier, who)), "/".join(who))
        choices.append(Choice(game_id, player, labels.index(action), int(count), subject))
    _check_letter_case(choices, records)
    others = [name for name in records.names if name and name not in (*needed, *scopes)]
    if others and len(given) == len(needed) and len(distinct) == len(choices):
        raise InputError(
            f"{records.grid.source} names no action twice, so it seems to hold counts, but it has "
            f"no column 'count'. If {quoted(others[-1])} holds them, rename it."
        )
    return choices


def _check_letter_case(choices: Sequence[Choice], records: _Records) -> None:
    """A slip of the shift key would make two subjects of one. Two who share a game are two."""
    played: dict[str, set[str]] = defaultdict(set)
    for choice in choices:
        played[choice.subject].add(choice.game_id)
    spellings: dict[str, str] = {}
    for row, choice in zip(records.rows, choices, strict=True):
        first = spellings.setdefault(choice.subject.casefold(), choice.subject)
        if first != choice.subject and not played[first] & played[choice.subject]:
            raise records.fault(row, f"{quoted(choice.subject)} is in another letter case above")


def _number(text: str) -> Fraction | None:
    try:
        return exact(text)
    except InputError:
        return None


def _same(first: str, second: str) -> bool:
    """Whether two cells differ only in letter case or in how they spell a number."""
    number = _number(first)
    return first.casefold() == second.casefold() or (
        number is not None and number == _number(second)
    )


def selected_games(file: File, condition: str) -> set[str]:
    """The ids of the games with a row that meets ``column=value`` or ``column=value,value``."""
    column, _, wanted = str(condition).partition("=")
    if not (column.strip() and wanted.strip()):
        raise InputError(f"Select games as column=value, not as {quoted(condition)}.")
    needed = ("game_id", _SYNONYMS.get(heading(column), heading(column)))
    rows = [cells for _, cells in _Records(file, needed).cells(needed, blank=True)]
    present, kept = {value for _, value in rows}, set()
    for value in map(str.strip, wanted.split(",")):
        if not (alike := {cell for cell in present if _same(cell, value)}):
            raise InputError(f"No game in {file} has {quoted(value)} under {quoted(needed[1])}.")
        kept |= alike
    return {game_id for game_id, value in rows if value in kept}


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
