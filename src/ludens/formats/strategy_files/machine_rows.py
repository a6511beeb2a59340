"""Machines in a table with a row per state: ``strategy, state, action, next_CC, next_CD, ...``."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ludens.formats.cells import identifier
from ludens.formats.grid import Grid, Row
from ludens.formats.records import Records, all_records
from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Strategy, state_machine
from ludens.strategies.notation import DILEMMA, Actions, StateError, chance, mixed_action
from ludens.strategies.seat import action_position
from ludens.strategies.strategy import blaming

_TITLES = {"strategy": "strategy", "name": "strategy", "state": "state"} | dict.fromkeys(
    ["action", "play", "probability"], "action"
)
_FAMILY = re.compile(r"(next|p|prob)[\s_.-]+(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class _Columns:
    """Where things are: by title, by the moves they follow, and by the action they weigh."""

    titled: dict[str, int]
    following: dict[str, int]
    chances: dict[str, int]

    @property
    def actions(self) -> Actions:
        """The labels that the transitions' titles use."""
        if all(re.fullmatch(r"(?i)[cd*](/?[cd*])?|else", moves) for moves in self.following):
            return DILEMMA
        pairs = [moves.rpartition("/") for moves in self.following]
        own = _distinct([*(pair[0] for pair in pairs), *self.chances])
        other = _distinct([pair[2] for pair in pairs])
        return own if any(pair[0] for pair in pairs) or len(own) > 1 else other, other


def _distinct(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(x.strip() for x in labels if x.strip() not in ("", "*", "else")))


def read_machines(grids: Sequence[Grid]) -> dict[str, Strategy] | None:
    """The machines under the header of each grid, or None if there is no such header.

    Other columns, such as notes, are passed over.
    """
    machines: dict[str, Strategy] = {}
    if not (found := all_records(grids, _is_header)):
        return None
    for records in found:
        grid, columns = records.grid, _columns(records.grid, records.header)
        for name, rows in _grouped(records, columns).items():
            if name in machines:
                raise InputError(f"{grid.place(rows[0])}: {quoted(name)} is on two sheets.")
            machines[name] = _machine(name, rows, grid, columns)
    return machines


def _is_header(row: Row) -> bool:
    return {"strategy", "state"} <= {_TITLES.get(cell.casefold()) for cell in row.cells}


def _columns(grid: Grid, header: Row) -> _Columns:
    columns = _Columns({}, {}, {})
    for position, title in enumerate(header.cells):
        if family := _FAMILY.fullmatch(title):
            found = columns.following if family[1].lower() == "next" else columns.chances
            key = family[2]
        elif title.casefold() in _TITLES:
            found, key = columns.titled, _TITLES[title.casefold()]
        else:
            continue
        if found.setdefault(key, position) != position:
            raise InputError(
                f"{grid.place(header, position)}: {quoted(title)} says the same as the column "
                f"{quoted(header.cells[found[key]])}. Keep one."
            )
    if not columns.following or not ("action" in columns.titled or columns.chances):
        raise InputError(
            f"{grid.place(header)}: the header needs a column action, and columns next_CC, "
            "next_CD, next_DC and next_DD for the state that follows the own and the other's move."
        )
    return columns


def _grouped(records: Records, columns: _Columns) -> dict[str, list[Row]]:
    """Each strategy's rows. A blank name continues the one above, as merged cells do."""
    groups: dict[str, list[Row]] = {}
    spellings: dict[str, str] = {}
    name = ""
    for row in records.rows:
        if not (name := row.cell(columns.titled["strategy"]) or name):
            raise InputError(f"{records.grid.place(row)}: the strategy has no name.")
        name = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        groups.setdefault(name, []).append(row)
    return groups


def _machine(name: str, rows: list[Row], grid: Grid, columns: _Columns) -> Strategy:
    own, other = columns.actions
    states: dict[str, tuple[Any, Any]] = {}
    places = {}
    try:
        for row in rows:
            state = identifier(row.cell(columns.titled["state"]))
            with blaming(name, state and f"in state {quoted(state)}"):
                if not state or state in states:
                    raise InputError("the state is given twice" if state else "the state is blank")
                cells = {moves: row.cell(at) for moves, at in columns.following.items()}
                following = {moves: identifier(cell) for moves, cell in cells.items() if cell}
                states[state], places[state] = (_play(row, columns, own), following), row
        if all(map(str.isdecimal, states)):
            # Sorting a sheet must not change where its machines start.
            states = {state: states[state] for state in sorted(states, key=float)}
        return state_machine(states, name=name, actions=own, other_actions=other)
    except InputError as error:
        row = places[error.state] if isinstance(error, StateError) else row
        raise InputError(f"{grid.place(row)}: {error}") from None


def _play(row: Row, columns: _Columns, own: tuple[str, ...]) -> Any:
    action = row.cell(columns.titled.get("action", -1))
    chances: dict[str, Any] = {
        label: row.cell(at) for label, at in columns.chances.items() if row.cell(at)
    }
    if not (action or chances):
        raise InputError("give an action or probabilities")
    if len(own) == 2 and len(chances) == 1:
        [(label, cell)] = chances.items()
        chances[own[1 - action_position(label, own)]] = 1 - chance(cell)
    if action and chances and mixed_action(action, own) != mixed_action(chances, own):
        raise InputError("its action and its probabilities disagree")
    return action or chances
