"""A typed game as a TOML file with a table for each state."""

from decimal import Decimal
from typing import Any

import numpy as np

from ludens.formats.cells import fault_in, payoffs_in
from ludens.formats.drawn_tables import text_grids
from ludens.formats.json_game import json_number, json_text, texts_at
from ludens.formats.numerals import payoff_texts
from ludens.formats.tables import read_table
from ludens.games import NormalForm
from ludens.games.numbers import exact
from ludens.games.signalling import signalling_game
from ludens.games.trees import Tree
from ludens.games.typed import UNINFORMED, TypedGame
from ludens.games.validation import distinct_labels, located, named_fields
from ludens.results.values import counted, exact_text, listed
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.names import choose

_KEYS = ("title", "comment", "players", "actions", "types", "states")
_STATE_KEYS = ("prior", "types", "payoffs")


def typed_in(document: dict[str, Any], kind: str | None) -> TypedGame:
    """The game of a parsed file. `kind` is for tables with one number per cell."""
    document = named_fields(document, _KEYS)
    states = document.get("states")
    if not (states and isinstance(states, dict)) or {type(s) for s in states.values()} != {dict}:
        raise InputError("Give each state a heading such as [states.Boom], with its payoffs below.")
    tables: list[NormalForm] = []
    kinds, prior = [], {}
    for name, entries in states.items():
        with located(f"In state {quoted(name)}"):
            state = named_fields(entries, _STATE_KEYS)
            table = _table(state.get("payoffs"), document, kind)
            tables.append(_aligned(table, tables[0]) if tables else table)
            kinds.append(_per_player(state.get("types", {}), tables[0].players, "types"))
        if "prior" in state:
            prior[name] = state["prior"]
    if prior and (lacking := [name for name in states if name not in prior]):
        raise InputError(f"State {quoted(lacking[0])} has no prior. Give all states one, or none.")
    players = tables[0].players
    declared = _per_player(document.get("types", {}), players, "types")
    numbered = [
        _numbered(dict(zip(states, own, strict=True)), names, player)
        for own, names, player in zip(zip(*kinds, strict=True), declared, players, strict=True)
    ]
    return TypedGame(
        tables,
        [numbers for numbers, _ in numbered],
        list(prior.values()) or None,
        states=states,
        type_names=[names for _, names in numbered],
        title=texts_at(document, "title", 0) or "",
        comment=texts_at(document, "comment", 0) or "",
    )


def _per_player(given: Any, players: tuple[str, ...], what: str) -> list[Any]:
    """From a list in the players' order, or from names, with None for a player left out."""
    if isinstance(given, dict):
        named = {choose("player", k, players): v for k, v in given.items()}
        if len(named) < len(given):
            raise InputError(f"The {what} name a player twice.")
        return [named.get(player) for player in players]
    if not isinstance(given, list) or len(given) != len(players):
        raise InputError(
            f"Give the {what} as a list for the {counted(len(players), 'player')}, or by name, "
            f"as in {what} = {{ {json_text(players[-1])} = ... }}."
        )
    return given


def _numbered(given: dict[str, Any], names: Any, player: str) -> tuple[list[int], list[str]]:
    """A player's type in each state as a number, and the names of the types."""
    if all(name is None for name in given.values()):
        given = dict.fromkeys(given, UNINFORMED)
    for state, name in given.items():
        if not isinstance(name, str | int | Decimal):
            raise InputError(
                f"State {quoted(state)} needs a name for the type of {quoted(player)}."
            )
    own, what = list(map(str, given.values())), f"the types of {quoted(player)}"
    if names is None:
        own = [" ".join(name.split()) for name in own]
        names = list(dict.fromkeys(own))
        if len({name.casefold() for name in names}) < len(names):
            # A slip of the shift key would tell the player something that it does not know.
            raise InputError(
                f"Two of {what} differ only in capitals. Spell them the same, or rename one."
            )
    labels = distinct_labels(names, len(names) if isinstance(names, list) else 0, what)
    numbers = {name: number for number, name in enumerate(labels)}
    if unknown := [name for name in own if name not in numbers]:
        raise unknown_name("type", unknown[0], labels)
    if unused := [name for name in labels if name not in own]:
        raise InputError(
            f"Among {what}, {quoted(unused[0])} is not used by any state. Use it or delete it."
        )
    return [numbers[name] for name in own], list(labels)


def _table(payoffs: Any, document: dict[str, Any], kind: str | None) -> NormalForm:
    if isinstance(payoffs, str) and payoffs.strip():
        table = read_table(text_grids(payoffs, "its table"), "its table", kind)
    elif isinstance(payoffs, list):
        table = NormalForm(np.moveaxis(_cells(payoffs, "payoffs", 0), -1, 0))
    else:
        raise InputError("The payoffs are missing. Give a table between ''' and ''', or lists.")
    players = texts_at(document, "players", 1) or table.players
    if (
        isinstance(payoffs, str)
        and tuple(players) != table.players
        and {*players} == {*table.players}
    ):
        raise InputError(f"The table's players are in another order: {listed(table.players)}.")
    players = distinct_labels(players, len(table.shape), "the players")
    given = _per_player(document.get("actions", {}), players, "actions")
    actions = []
    for own, read in zip(given, table.actions, strict=True):
        # Labels in the table itself say which row is which, whatever order is declared.
        labelled = read != tuple(str(k) for k in range(1, len(read) + 1))
        if labelled and isinstance(own, list) and set(map(str, own)) != set(read):
            raise InputError(
                f"The table's labels {listed(list(map(quoted, read)))} differ from those listed "
                "under actions. Make them agree."
            )
        actions.append(read if own is None or labelled else own)
    return NormalForm(table.payoffs, actions, players)


def _cells(given: Any, place: str, depth: int) -> Any:
    """Nested lists as an array whose last axis is the payoffs of a cell."""
    if isinstance(given, str):
        if not (numbers := payoffs_in(given)):
            raise InputError(f"{place}: {fault_in(given, 2)}")
        given = numbers
    if not isinstance(given, list) or not given or depth > MAX_PLAYERS:
        raise InputError(f'{place} is not a row of cells, or a cell such as [3, 1] or "3, 1".')
    if depth and not any(isinstance(k, list) or _is_cell(k) for k in given):
        with located(place):
            return np.array([exact(number) for number in given], dtype=object)
    parts = [_cells(part, f"{place}[{k}]", depth + 1) for k, part in enumerate(given)]
    for position, part in enumerate(parts):
        if part.shape != parts[0].shape:
            raise InputError(f"{place}[{position}] is not as long as {place}[0].")
    cells = np.stack(parts)
    if not depth and cells.shape[-1] != cells.ndim - 1:
        raise InputError(
            f"A cell has {counted(cells.shape[-1], 'payoff')}, but the lists are nested for "
            f"{counted(cells.ndim - 1, 'player')}. Write rows of cells: [[[3, 1], [0, 0]], ...]."
        )
    return cells


def _is_cell(entry: Any) -> bool:
    return isinstance(entry, str) and len(payoffs_in(entry)) > 1


def _aligned(table: NormalForm, first: NormalForm) -> NormalForm:
    """The table with its actions in the order of the first state's."""
    if table.players != first.players:
        raise InputError(
            f"The players are {listed(table.players)}, but in the first state they are "
            f"{listed(first.players)}. Name them alike in every state."
        )
    for player, own, wanted in zip(table.players, table.actions, first.actions, strict=True):
        if odd := sorted(set(own) ^ set(wanted)):
            raise InputError(
                f"The action {quoted(odd[0])} of {quoted(player)} is not in every state's table."
            )
    pairs = zip(table.actions, first.actions, strict=True)
    return table.restricted([[own.index(action) for action in wanted] for own, wanted in pairs])


def write_toml(game: TypedGame) -> str:
    """The text of a file, with lists for payoffs, so that any label reads back as it is."""
    header = {"title": game.title, "comment": game.comment, "players": game.players}
    header |= {"actions": game.actions, "types": game.type_names}  # type: ignore[dict-item]
    lines = [f"{key} = {_text(value)}" for key, value in header.items() if value]
    for state, (name, table) in enumerate(zip(game.states, game.tables, strict=True)):
        lines += ["", f"[states.{_text(name)}]"]
        if game.prior:
            lines.append(f"prior = {json_number(exact_text(game.prior[state]))}")
        kinds = [names[own[state]] for names, own in zip(game.type_names, game.types, strict=True)]
        rows = np.moveaxis(payoff_texts(table), 0, -1).tolist()
        lines += [f"types = {_text(kinds)}", "payoffs = ["]
        lines += [*(f"  {_row(row)}," for row in rows), "]"]
    return "\n".join(lines) + "\n"


def _text(value: Any) -> str:
    # TOML's strings are JSON's, except that they may not hold the delete character.
    return json_text(value).replace("\x7f", "\\u007f")


def _row(row: Any) -> str:
    return json_number(row) if isinstance(row, str) else f"[{', '.join(map(_row, row))}]"


SIGNALLING_KEYS = ("types", "prior", "messages", "actions", "payoffs")
_OPTIONAL_KEYS = ("costs", "channel", "players", "title")


def signalling_in(document: dict[str, Any]) -> Tree:
    """The tree of the game in a parsed file."""
    arguments = named_fields(document, SIGNALLING_KEYS + _OPTIONAL_KEYS)
    if missing := [key for key in SIGNALLING_KEYS if key not in arguments]:
        raise InputError(
            f"A signalling game needs {', '.join(missing)}. Keys such as types and prior go above "
            "the first [heading]."
        )
    return signalling_game(**arguments)
