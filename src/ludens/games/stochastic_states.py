"""The states of a stochastic game, from the mappings that users write."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import exact, exact_probability
from ludens.games.validation import is_list, located, named_fields
from ludens.results.values import counted, number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.games import MAX_STATE_ACTIONS, MAX_STATE_CELLS, MAX_TRANSITIONS

_KEYS = ("payoffs", "column-payoffs", "next", "rows", "columns")
_SLACK, _ROUNDING = 1e-9, 1e-15


def read_states(
    states: Mapping[str, Any], players: Sequence[str]
) -> tuple[list[NormalForm], list[tuple[int, int, float]]]:
    """Each state's table, and each transition as a cell, the next state and its chance."""
    numbers = {name: number for number, name in enumerate(states)}
    tables, cells = [], count()
    moves: list[tuple[int, int, float]] = []
    for name, outline in zip(states, _outlines(states), strict=True):
        current_budget().check()
        with located(f"State {quoted(name)}"):
            tables.append(_table(outline, players))
            for outcome, cell in zip(_outcomes(outline.outcomes, numbers), cells, strict=False):
                moves += [(cell, *move) for move in outcome]
    return tables, moves


def _grid(value: Any, shape: Sequence[int], key: str) -> list[list[Any]]:
    height, width = shape
    if not is_list(value):
        return [[value] * width] * height
    if len(value) != height or not all(is_list(row) and len(row) == width for row in value):
        size = f"{counted(height, 'row')} of {counted(width, 'entry', 'entries')}"
        raise InputError(f"{key} must be a list of {size}, or one entry for every cell")
    return [list(row) for row in value]


class _Outline(NamedTuple):
    """A state whose size is known, but whose numbers are not yet read."""

    fields: dict[str, Any]
    actions: list[Any]
    outcomes: list[list[Any]]


def _outlines(states: Mapping[str, Any]) -> list[_Outline]:
    outlines: list[_Outline] = []
    cells = transitions = 0
    for name, given in states.items():
        with located(f"State {quoted(name)}"):
            fields = named_fields(given, _KEYS)
            actions = _actions(fields)
            outcomes = _grid(fields.get("next", name), list(map(len, actions)), "next")
            outlines.append(_Outline(fields, actions, outcomes))
            if ("column-payoffs" in fields) != ("column-payoffs" in outlines[0].fields):
                raise InputError("Give column_payoffs in every state, or for zero-sum in none.")
        cells += len(outcomes) * len(outcomes[0])
        transitions += sum(len(o) if isinstance(o, Mapping) else 1 for row in outcomes for o in row)
        if cells > MAX_STATE_CELLS or transitions > MAX_TRANSITIONS:
            raise InputError(
                f"A game has at most {MAX_STATE_CELLS:,} cells and "
                f"{MAX_TRANSITIONS:,} transitions in all."
            )
    return outlines


def _actions(fields: Mapping[str, Any]) -> list[Any]:
    if "payoffs" not in fields:
        raise InputError("It needs payoffs")
    grids = (fields.get(key) for key in ("payoffs", "column-payoffs", "next"))
    model: Any = next(filter(is_list, grids), [[0]])
    shape = len(model), len(model[0]) if len(model) and is_list(model[0]) else 1
    actions = []
    for size, key in zip(shape, ("rows", "columns"), strict=True):
        labels = fields.get(key, range(1, size + 1))
        if not is_list(labels) or not 0 < len(labels) <= MAX_STATE_ACTIONS:
            raise InputError(f"Its {key} must be a list of 1 to {MAX_STATE_ACTIONS} actions")
        actions.append(labels)
    return actions


def _table(outline: _Outline, players: Sequence[str]) -> NormalForm:
    fields, shape = outline.fields, list(map(len, outline.actions))
    first = _payoffs(fields["payoffs"], shape, "payoffs")
    if "column-payoffs" in fields:
        second = _payoffs(fields["column-payoffs"], shape, "column_payoffs")
    else:
        second = [[-entry for entry in row] for row in first]
    return NormalForm([first, second], outline.actions, players)


def _payoffs(value: Any, shape: Sequence[int], key: str) -> list[list[Any]]:
    grid = _grid(value, shape, key)
    if any(is_list(entry) for row in grid for entry in row):
        raise InputError(f"A cell of {key} is one number. Column's go in column_payoffs")
    with located(key):
        return [[entry if type(entry) is int else exact(entry) for entry in row] for row in grid]


def _number(name: object, numbers: Mapping[str, int]) -> int:
    if str(name) not in numbers:
        raise unknown_name("state", str(name), numbers)
    return numbers[str(name)]


def _outcomes(
    grid: Sequence[Sequence[Any]], numbers: Mapping[str, int]
) -> Iterator[list[tuple[int, float]]]:
    for i, row in enumerate(grid, 1):
        for j, outcome in enumerate(row, 1):
            with located(f"next, row {i}, column {j}"):
                pairs = outcome.items() if isinstance(outcome, Mapping) else [(outcome, 1)]
                found = [(_number(name, numbers), _chance(chance)) for name, chance in pairs]
                total = math.fsum(chance for _, chance in found)
                if abs(total - 1) > _SLACK:
                    sum_text = number_text(exact(round(total, 10)), decimal=True)
                    raise InputError(f'The chances sum to {sum_text}, not 1. A third is "1/3"')
            # Chances that were scaled once stay as they are, so that a saved game reads back equal.
            total = 1 if abs(total - 1) < _ROUNDING else total
            yield [(state, chance / total) for state, chance in found if chance]


def _chance(value: object) -> float:
    # A large game has millions, and making each exact would be most of the work.
    if isinstance(value, int | float) and 0 <= value <= 1:
        return float(value)
    return float(exact_probability(value))
