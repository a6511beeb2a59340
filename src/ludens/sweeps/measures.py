"""Picking the numbers out of a run's answer, as rows of the tidy table.

Everything under a measure's path is kept. Players and actions in `solve`, `analyze`, `predict` and
`learn`, and entrants in `tournament`, can be named as well as counted.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypedDict

from ludens.results import Block, Result, Section, Text
from ludens.runtime.errors import InputError, unknown_name
from ludens.runtime.names import column_name

_OF_A_GAME = {"analyze", "learn", "predict", "solve"}
_BY_PLAYER = {"payoffs", "regret"}
_BY_ACTION = {"average", "expected_payoffs", "final", "probabilities", "strategies"}
_BY_PAIR = {
    f"{side}{name}"
    for side in ("", "column_")
    for name in ("cooperation", "payoffs", "standard_errors")
}


class Labelled(list[Any]):
    """A list whose entries can be reached by name as well as by position."""

    def __init__(self, parts: list[Any], names: list[str]) -> None:
        super().__init__(parts)
        self.names = names


def labelled(command: str, answer: dict[str, Any]) -> dict[str, Any]:
    """The answer, with its lists over players, actions and entrants as `Labelled`."""
    if command == "tournament":
        names = answer.get("names", [])
        pairs = _BY_PAIR & answer.keys()
        return answer | {key: _named(answer[key], names, [names] * len(names)) for key in pairs}
    if command == "design" and "needed" in answer:
        # One size of session is no part of a name, since the size may be on the grid.
        sizes = [f"{own['subjects']} subjects" for own in answer["needed"]]
        trials = [
            f"{own['sessions']} sessions" + f" of {own['subjects']}" * (len(sizes) > 1)
            for own in answer["power"]
        ]
        needed = _named(answer["needed"], sizes if len(sizes) > 1 else ["needed"])
        return answer | {"needed": needed, "power": _named(answer["power"], trials)}
    if command not in _OF_A_GAME:
        return answer
    if {"players", "actions"} <= answer.keys():
        return _of_players(answer, answer["players"], answer["actions"])
    return {
        key: labelled(command, part) if isinstance(part, dict) else part
        for key, part in answer.items()
    }


def _of_players(entries: dict[str, Any], players: Any, actions: Any) -> dict[str, Any]:
    found = dict(entries)
    for key, part in entries.items():
        if key in _BY_PLAYER | _BY_ACTION:
            found[key] = _named(part, players, actions if key in _BY_ACTION else None)
        elif key == "equilibria" and isinstance(part, list):
            found[key] = [_of_players(each, players, actions) for each in part]
    return found


def _named(value: Any, names: Any, inner: Any = None) -> Any:
    """`inner` has the names within each entry. In a tree they go by information set."""
    if isinstance(value, dict) and isinstance(names, dict):
        return {key: _named(part, names.get(key)) for key, part in value.items()}
    if not (isinstance(value, list) and isinstance(names, list)):
        return value
    if not len(value) == len(names) == len(set(map(str, names))):
        return value
    if isinstance(inner, list) and len(inner) == len(value):
        value = list(map(_named, value, inner))
    return Labelled(value, names)


# Of the table and of its means, besides the parameters and the seed.
COLUMNS = ("run", "measure", "item", "number", "text", "warning", "mean", "standard_error", "count")
_ABOUT_THE_RUN = {"stopped", "settings", "seed", "version"}
_FRACTION = re.compile(r"-?\d+(/[1-9]\d*)?")


class Row(TypedDict):
    measure: str | None
    item: str | None
    number: float | None
    text: str | None


def measured(answer: Mapping[str, Any], named: Sequence[str], usual: Sequence[str]) -> list[Row]:
    """The rows of the `named` measures or, if there are none, of the `usual` ones or of all.

    A measure that this answer lacks has one empty row, so that no run goes missing.
    """
    keys = [key for key in answer if key not in _ABOUT_THE_RUN]
    for measure in named:
        if column_name(first := _path(measure).partition(".")[0]) not in answer:
            raise InputError(f"In measures: {unknown_name('entry of the answer', first, keys)}")
    present = [measure for measure in usual if measure.partition(".")[0] in answer]
    rows = []
    for measure in named or present or keys:
        found = list(_leaves(answer, _path(measure), "")) or [("", None)]
        rows += [_row(measure, item.removeprefix("."), value) for item, value in found]
    return rows


def _path(measure: str) -> str:
    return re.sub(r"\[(-?\d+|\*)\]", r".\1", measure)


def _leaves(value: Any, path: str, item: str) -> Iterator[tuple[str, Any]]:
    """What lies under a path. An item names the steps that the path leaves open."""
    step, _, rest = path.partition(".")
    if not isinstance(value, dict | list):
        if not path:
            yield item, value
    elif step in {"", "*"}:
        for name, part in _parts(value):
            yield from _leaves(part, rest, item + name)
    elif isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step):
        if -len(value) <= int(step) < len(value):
            yield from _leaves(value[int(step)], rest, item)
    else:
        # A name may itself hold a full stop, as random:p=0.3 does.
        parts = dict(_parts(value))
        names = [name for name in parts if f".{path}.".startswith(f"{name}.")]
        if names:
            name = max(names, key=len)
            yield from _leaves(parts[name], path[len(name) :], item)
        elif (name := f".{column_name(step)}") in parts:
            yield from _leaves(parts[name], rest, item)


def _parts(value: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        return ((f".{key}", part) for key, part in value.items())
    if isinstance(value, Labelled):
        return zip((f".{name}" for name in value.names), value, strict=True)
    # A ranking's order changes from run to run, so its entries go by name.
    if all(isinstance(part, dict) and "name" in part for part in value):
        by_name = {f".{part['name']}": part for part in value}
        if len(by_name) == len(value):
            return iter(by_name.items())
    return ((f"[{position}]", part) for position, part in enumerate(value))


def _row(measure: str, item: str, value: Any) -> Row:
    text = value if isinstance(value, str) else None
    number = math.nan
    if value is not None and (text is None or _FRACTION.fullmatch(text)):
        with suppress(OverflowError, ValueError):  # An exact number may be too long for a float.
            number = float(Fraction(value))
    return Row(
        measure=measure, item=item or None, number=None if math.isnan(number) else number, text=text
    )


def warning(result: Result, answer: Mapping[str, Any]) -> str | None:
    """What the answer says that it lacks, whichever measures are kept."""
    said = [*_warnings(result.describe()), *_unconverged(answer)]
    if answer.get("complete") is False:
        said.append("It may be incomplete.")
    if result.stopped:
        said.append(f"It was stopped ({result.stopped}).")
    return " ".join(dict.fromkeys(said)) or None


def _warnings(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _warnings(block.blocks)
        elif isinstance(block, Text) and block.role == "warning":
            yield block.text


def _unconverged(value: Any, place: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        if value.get("converged") is False:
            yield f"Its part {place[1:]} did not converge." if place else "It did not converge."
        for key, part in value.items():
            yield from _unconverged(part, f"{place}.{key}")
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for part in value:
            yield from _unconverged(part, place)
