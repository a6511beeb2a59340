"""The project's own file format: a JSON object that names its format and version."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ludens.formats.cells import identifier
from ludens.formats.documents import TABLE_FORMAT, TREE_FORMAT, TYPED_FORMAT, VERSION
from ludens.formats.gambit import number_in_file, outcome_texts, read_outcomes
from ludens.formats.numerals import game_over, payoff_texts, read_numbers
from ludens.games import NormalForm
from ludens.games.trees import CHANCE, Menu, Tree
from ludens.games.trees.menus import distribution
from ludens.games.typed import TypedGame
from ludens.games.validation import distinct_labels, located
from ludens.results.values import counted, exact_text
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.games import MAX_PLAYERS

# JSON can spell half of a surrogate pair, which no file or terminal can hold.
_SURROGATE = re.compile("[\ud800-\udfff]")

json_text = json.JSONEncoder(ensure_ascii=False).encode


def json_number(text: str) -> str:
    """A number as it is, or as a string if a double might not hold it exactly."""
    return f'"{text}"' if len(text) > 15 or "/" in text else text


def checked_object(value: Any, keys: Sequence[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("This must be an object.")
    for key in value:
        if key not in keys:
            raise unknown_name("key", key, keys)
    return value


def texts_at(entries: dict[str, Any], key: str, depth: int) -> Any:
    """Text within so many levels of lists, or None if the key is not given."""
    value = entries.get(key)
    if value is not None and not _is_text(value, depth):
        form = ("text", "a list of texts", "a list of lists of texts")[depth]
        raise InputError(f'"{key}" must be {form}.')
    return value


def _is_text(value: Any, depth: int) -> bool:
    if depth:
        return isinstance(value, list) and all(_is_text(item, depth - 1) for item in value)
    return isinstance(value, str) and not _SURROGATE.search(value)


_TREE_KEYS = ("format", "version", "title", "comment", "players", "sets", "nodes")
_SET_KEYS = ("player", "number", "label", "actions", "chances")
_NODE_KEYS = ("set", "label", "payoffs", "outcome")
_WHOLE = re.compile(r"([0-9]{1,18})(?:\.0)?")


def tree_in(document: dict[str, Any]) -> Tree:
    """The tree in a document whose numbers are still text."""
    checked_object(document, _TREE_KEYS)
    names = texts_at(document, "players", 1) or []
    if not names:
        raise InputError('The "players" are missing.')
    parts = _Parts(distinct_labels(names, len(names), "the players"))
    _read_each(document, "sets", _SET_KEYS, parts.add_set)
    _read_each(document, "nodes", _NODE_KEYS, parts.add_node)
    if parts.awaited:
        raise InputError(f'The "nodes" end at least {counted(parts.awaited, "node")} too soon.')
    numerators, denominator = read_outcomes(
        [word for payoffs, _ in parts.rows for word in payoffs],
        len(names),
        lambda row: f"nodes[{parts.outcomes.index(row)}]",
    )
    return Tree.from_arrays(
        players=parts.players,
        sets=parts.sets,
        outcomes=parts.outcomes,
        owners=[owner for owner, _ in parts.set_labels],
        numbers=[number for _, number in parts.set_labels],
        labels=list(parts.set_labels.values()),
        set_menus=parts.set_menus,
        menus=list(parts.menus),
        numerators=numerators,
        denominator=denominator,
        node_labels=parts.node_labels,
        outcome_labels={row: label for (_, label), row in parts.rows.items() if label},
        title=texts_at(document, "title", 0) or "",
        comment=texts_at(document, "comment", 0) or "",
    )


def _read_each(
    document: dict[str, Any], key: str, keys: Sequence[str], add: Callable[[Any], None]
) -> None:
    if not isinstance(document.get(key), list):
        raise InputError(f'"{key}" must be a list.')
    for position, entry in enumerate(document[key]):
        try:
            add(checked_object(entry, keys))
        except InputError:
            # Naming the place beforehand would slow a million nodes down.
            with located(f"{key}[{position}]"):
                raise


def _whole(entry: dict[str, Any], key: str) -> int:
    if not isinstance(entry[key], str) or not (found := _WHOLE.fullmatch(entry[key])):
        raise InputError(f'"{key}" must be a whole number')
    return int(found[1])


def _numbers(entry: dict[str, Any], key: str, count: int) -> tuple[str, ...]:
    given = entry[key]
    if not isinstance(given, list) or list(map(type, given)) != [str] * count:
        raise InputError(f'"{key}" must be a list of {counted(count, "number")}')
    return tuple(given)


class _Parts:
    def __init__(self, players: tuple[str, ...]) -> None:
        self.players, self.awaited = players, 1
        self.set_labels: dict[tuple[int, int], str] = {}
        self.highest_numbers = [0] * (len(players) + 1)
        self.menus: dict[Menu, int] = {}
        self.set_menus: list[int] = []
        self.sizes: list[int] = []
        self.sets: list[int] = []
        self.outcomes: list[int] = []
        self.node_labels: dict[int, str] = {}
        self.rows: dict[tuple[tuple[str, ...], str | None], int] = {(("0",) * len(players), ""): 0}

    def add_set(self, entry: dict[str, Any]) -> None:
        player, actions = texts_at(entry, "player", 0), texts_at(entry, "actions", 1)
        if not actions:
            raise InputError("there are no actions to choose from")
        if (player is None) == (entry.get("chances") is None):
            raise InputError('give either a "player" or "chances"')
        if player is None:
            owner, chances = CHANCE, distribution(_numbers(entry, "chances", len(actions)))
        elif player in self.players:
            owner, chances = self.players.index(player), None
        else:
            raise unknown_name("player", player, self.players)
        number = _whole(entry, "number") if "number" in entry else self.highest_numbers[owner] + 1
        if (owner, number) in self.set_labels:
            raise InputError(
                f"{quoted(player or 'chance')} has two information sets numbered {number}"
            )
        self.highest_numbers[owner] = max(self.highest_numbers[owner], number)
        self.set_labels[owner, number] = texts_at(entry, "label", 0) or ""
        self.set_menus.append(self.menus.setdefault(Menu(tuple(actions), chances), len(self.menus)))
        self.sizes.append(len(actions))

    def add_node(self, entry: dict[str, Any]) -> None:
        if not self.awaited:
            raise InputError("the tree is complete before this node")
        own, row = -1 if entry.get("set") is None else _whole(entry, "set"), 0
        if own >= len(self.sizes):
            raise InputError(f"there is no sets[{own}]")
        if entry.get("payoffs") is not None:
            key = _numbers(entry, "payoffs", len(self.players)), texts_at(entry, "outcome", 0)
            row = self.rows.setdefault(key, len(self.rows))
        if label := texts_at(entry, "label", 0):
            self.node_labels[len(self.sets)] = label
        self.sets.append(own)
        self.outcomes.append(row)
        self.awaited += (self.sizes[own] if own >= 0 else 0) - 1


def tree_members(tree: Tree) -> str:
    """The sets and nodes as members of an object, with a line for each."""
    menus = list(map(_menu_members, tree.menus))
    movers = [*(f'"player": {json_text(name)}, ' for name in tree.players), ""]
    sets = [
        f'{movers[owner]}"number": {number}{_member("label", tree.given_label(own))}, {menus[menu]}'
        for own, (owner, number, menu) in enumerate(
            zip(tree.owners.tolist(), tree.numbers.tolist(), tree.set_menus.tolist(), strict=True)
        )
    ]
    outcomes = [
        f', "payoffs": [{text}]{_member("outcome", tree.outcome_labels.get(row))}' if row else ""
        for row, text in enumerate(outcome_texts(tree, json_number))
    ]
    nodes = []
    for node, (own, row) in enumerate(zip(tree.sets.tolist(), tree.outcomes.tolist(), strict=True)):
        where = f', "set": {own}' if own >= 0 else ""
        nodes.append(f"{where}{_member('label', tree.node_labels.get(node))}{outcomes[row]}"[2:])
    return f'"sets": {_objects(sets)},\n  "nodes": {_objects(nodes)}'


def _member(key: str, text: str | None) -> str:
    return f', "{key}": {json_text(text)}' if text else ""


def _menu_members(menu: Menu) -> str:
    chances = [json_number(number_in_file(*p.as_integer_ratio())) for p in menu.chances or ()]
    odds = f', "chances": [{", ".join(chances)}]' if chances else ""
    return f'"actions": {json_text(menu.actions)}{odds}'


def _objects(members: list[str]) -> str:
    return "[\n    {" + "},\n    {".join(members) + "}\n  ]" if members else "[]"


_KEYS = ("format", "version", "title", "comment", "players", "actions", "payoffs")
_TYPE_KEYS = ("states", "type_names", "types")


def _labels(document: dict[str, Any], *more_keys: str) -> dict[str, Any]:
    checked_object(document, (*_KEYS, *more_keys))
    if document.get("payoffs") is None:
        raise InputError('The "payoffs" are missing.')
    depths = {"title": 0, "comment": 0, "players": 1, "actions": 2, "states": 1, "type_names": 2}
    found = {key: texts_at(document, key, depth) for key, depth in depths.items()}
    return {key: given for key, given in found.items() if given is not None}


def typed_game_in(document: dict[str, Any]) -> TypedGame:
    labels = _labels(document, *_TYPE_KEYS, "prior")
    types = [
        [
            int(text) if text.isdecimal() and len(text) < 10 else text
            for text in map(identifier, own)
        ]
        for own in texts_at(document, "types", 2) or ()
    ]
    return TypedGame(document["payoffs"], types, document.get("prior"), **labels)


def table_in(document: dict[str, Any]) -> NormalForm:
    labels = _labels(document)
    shape, texts = _table(document["payoffs"])

    def place(position: int) -> str:
        return "payoffs" + "".join(f"[{index}]" for index in np.unravel_index(position, shape))

    if not texts:
        return NormalForm(document["payoffs"])  # Which says what is wrong, and where.
    values, denominator = read_numbers(texts, place)
    return game_over(values.reshape(shape), denominator, **labels)


def _table(payoffs: Any) -> tuple[list[int], list[str]]:
    """The shape and entries of nested lists, with no entries if they are ragged or empty."""
    shape: list[int] = []
    level = [payoffs]
    while level and isinstance(level[0], list) and len(shape) <= MAX_PLAYERS:
        shape.append(len(level[0]))
        if not all(isinstance(row, list) and len(row) == shape[-1] for row in level):
            return shape, []
        level = [item for row in level for item in row]
    if not shape or (level and isinstance(level[0], list)):
        return shape, []
    return shape, [item if isinstance(item, str) else json.dumps(item) for item in level]


def write_table(game: NormalForm) -> str:
    """The text of a file. Numbers that a double might not hold exactly are strings."""
    payoffs = _nested(payoff_texts(game).tolist(), "  ")
    return _file(
        game, TABLE_FORMAT, f'"actions": {json_text(game.actions)},\n  "payoffs": {payoffs}'
    )


def write_tree(game: Tree) -> str:
    return _file(game, TREE_FORMAT, tree_members(game))


def write_typed(game: TypedGame) -> str:
    members = {key: json_text(getattr(game, key)) for key in ("actions", *_TYPE_KEYS)}
    members["prior"] = _nested(list(map(exact_text, game.prior)), "") if game.prior else "null"
    members["payoffs"] = _nested([payoff_texts(own).tolist() for own in game.tables], "  ")
    body = ",\n  ".join(f'"{key}": {value}' for key, value in members.items())
    return _file(game, TYPED_FORMAT, body)


def _file(game: NormalForm | Tree | TypedGame, name: str, body: str) -> str:
    header = zip(_KEYS, (name, VERSION, game.title, game.comment, game.players), strict=False)
    lines = "".join(f'  "{key}": {json_text(value)},\n' for key, value in header)
    return f"{{\n{lines}  {body}\n}}\n"


def _nested(rows: list[Any], indent: str) -> str:
    if isinstance(rows[0], str):
        return f"[{', '.join(map(json_number, rows))}]"
    inner = indent + "  "
    return "[\n" + ",\n".join(inner + _nested(row, inner) for row in rows) + f"\n{indent}]"
