"""The project's own file format: a JSON object that names its format and version."""

import json
from typing import Any

import numpy as np

from ludens.formats.cells import identifier
from ludens.formats.documents import VERSION
from ludens.formats.json_tree import TREE_FORMAT, tree_members
from ludens.formats.json_values import checked_object, json_number, json_text, texts_at
from ludens.formats.numerals import game_over, payoff_texts, read_numbers
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.results.values import exact_text
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_PLAYERS

TABLE_FORMAT = "ludens-normal-form"
_KEYS = ("format", "version", "title", "comment", "players", "actions", "payoffs")
TYPED_FORMAT = "ludens-typed-game"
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
