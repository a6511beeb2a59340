"""A TOML file with one table per strategy. The table's telling key picks its reader."""

from collections.abc import Callable, Sequence
from typing import Any

from ludens.formats.documents import VERSION, check_version, toml_document
from ludens.games.validation import located
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name
from ludens.strategies import Strategy, memory_table, state_machine
from ludens.strategies.rules import Rule
from ludens.strategies.strategy import blaming

Fields = dict[str, Any]
Catalogue = Callable[[str], Strategy]


def read_toml(text: str, source: str, catalogue: Catalogue) -> dict[str, Strategy]:
    """The strategies in the text of the file `source`."""
    document = toml_document(text, source)
    with located(source):
        check_version(document.pop("version", VERSION))
        return {name: _strategy(name, entry, catalogue) for name, entry in document.items()}


def _strategy(name: str, entry: Any, catalogue: Catalogue) -> Strategy:
    with blaming(name):
        if not name.strip():
            raise InputError("it needs a name")
        fields = _fields({"catalogue": entry} if isinstance(entry, str) else entry)
        kinds = [key for key in _READERS if key in fields]
        if len(kinds) != 1:
            raise InputError(
                f"it needs exactly one of the keys {', '.join(_READERS)}. Each strategy is a table "
                'of its own, headed [name], or ["name"] if that has dots or spaces'
            )
    return _READERS[kinds[0]](name, fields, catalogue)


def _machine(name: str, fields: Fields, _: Catalogue) -> Strategy:
    with blaming(name):
        labels = _labels(fields, ["states", "start"])
        written = _typed(fields, "states", dict)
        start = str(fields.get("start", next(iter(written), "")))
        if "start" in fields and start not in written:
            raise InputError(f"it starts in {quoted(start)}, which is not one of its states")
    states = {}
    for state in sorted(written, key=lambda state: state != start):
        with blaming(name, f"in state {quoted(state)}"):
            parts = _fields(written[state])
            _check_keys(parts, ["play", "next"])
            if "play" not in parts:
                raise InputError('it needs a move, such as play = "C"')
            states[state] = parts["play"], parts.get("next", {})
    return state_machine(states, name=name, **labels)


def _table(name: str, fields: Fields, _: Catalogue) -> Strategy:
    with blaming(name):
        labels = _labels(fields, ["table", "opening"])
        table = _typed(fields, "table", dict)
    opening = fields.get("opening", [])
    moves = opening if isinstance(opening, list) else [opening]
    return memory_table(table, opening=moves, name=name, **labels)


def _from_catalogue(name: str, fields: Fields, catalogue: Catalogue) -> Strategy:
    with blaming(name):
        text = _typed(fields, "catalogue", str)
        parameters = [
            f"{key}={'/'.join(map(str, value)) if isinstance(value, list) else value}"
            for key, value in fields.items()
            if key != "catalogue"
        ]
        return catalogue(text + ("," if ":" in text else ":") + ",".join(parameters)).named(name)


def _rule(name: str, fields: Fields, _: Catalogue) -> Strategy:
    with blaming(name):
        _check_keys(fields, ["rule", "announce"])
        # TOML reads the rules `true` and `false` as truth values unless they are quoted.
        texts = {
            k: str(v) if isinstance(v, bool) else _typed(fields, k, str) for k, v in fields.items()
        }
    return Rule(texts["rule"], name=name, announcement=texts.get("announce"))


_READERS: dict[str, Callable[[str, Fields, Catalogue], Strategy]] = {
    "states": _machine,
    "table": _table,
    "rule": _rule,
    "catalogue": _from_catalogue,
}


def _fields(entry: Any) -> Fields:
    if not isinstance(entry, dict):
        raise InputError(f"it must be a table of keys and values, not {quoted(entry)}")
    fields = {plain_name(key): value for key, value in entry.items()}
    if len(fields) < len(entry):
        raise InputError("one of its keys is given twice")
    return fields


def _check_keys(fields: Fields, known: Sequence[str]) -> None:
    for key in fields:
        choose("key", key, known)


def _typed(fields: Fields, key: str, kind: type) -> Any:
    if not isinstance(fields[key], kind):
        wanted = {"dict": "a table", "list": "a list", "str": "text"}[kind.__name__]
        raise InputError(f"{key} must be {wanted}, not {quoted(fields[key])}")
    return fields[key]


def _labels(fields: Fields, other_keys: Sequence[str]) -> dict[str, Any]:
    keys = ["actions", "other-actions"]
    _check_keys(fields, [*other_keys, *keys])
    return {key.replace("-", "_"): _typed(fields, key, list) for key in keys if key in fields}
