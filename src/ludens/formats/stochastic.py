"""A stochastic game in TOML or JSON, whose keys are the arguments of `StochasticGame`."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

from ludens.formats.documents import VERSION, check_version
from ludens.games.numbers import exact
from ludens.games.stochastic import StochasticGame
from ludens.games.validation import named_fields
from ludens.results.values import jsonable
from ludens.runtime.errors import InputError
from ludens.runtime.names import plain_name

STOCHASTIC_FORMAT = "ludens-stochastic"
_KEYS = ("version", "title", "states", "start", "discount", "players", "format")
_STATE_KEYS = {*map(plain_name, ("rows", "columns", "next", "column_payoffs"))}
_LARGEST_WHOLE = 2**53
_SIMPLE_DENOMINATOR = 10**6
_SHORT_DECIMAL = 8


def is_stochastic(document: Mapping[str, Any]) -> bool:
    """Whether it has a key that no other game with states has."""
    states = next((own for key, own in document.items() if plain_name(key) == "states"), None)
    tables = states.values() if isinstance(states, dict) else ()
    inner = {plain_name(key) for own in tables if isinstance(own, dict) for key in own}
    return bool({*map(plain_name, document)} & {"discount", "start"} or inner & _STATE_KEYS)


def stochastic_in(document: Mapping[str, Any]) -> StochasticGame:
    fields = named_fields(document, _KEYS)
    check_version(fields.pop("version", VERSION))
    fields.pop("format", None)
    if missing := [key for key in ("discount", "states") if key not in fields]:
        raise InputError(
            f"A stochastic game needs {' and '.join(missing)}. Put discount = 0.9 or "
            'discount = "average" first, then a [states.NAME] heading for each state.'
        )
    return StochasticGame(**fields)


def stochastic_fields(game: StochasticGame) -> dict[str, Any]:
    return {
        "title": game.title or None,
        "players": game.players,
        "discount": "average" if game.discount is None else _chance(game.discount),
        "start": game.states[game.start],
        "states": dict(zip(game.states, _states(game), strict=True)),
    }


def write_toml(game: StochasticGame) -> str:
    """With a heading for each state and a line for each row of `next`, as people write it."""
    fields = {"version": VERSION, **stochastic_fields(game)}
    states = fields.pop("states")
    lines = [f"{key} = {_inline(value)}" for key, value in fields.items() if value is not None]
    for name, state in states.items():
        rows = state.pop("next")
        lines += ["", f"[states.{_inline(name)}]"]
        lines += [f"{key} = {_inline(value)}" for key, value in state.items()]
        lines += ["next = [", *(f"  {_inline(row)}," for row in rows), "]"]
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_inline(k)} = {_inline(v)}' for k, v in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    # The one character that TOML must escape and JSON does not.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _states(game: StochasticGame) -> Iterator[dict[str, Any]]:
    outcomes: list[dict[str, Any]] = [{} for _ in game.floats[0]]
    moves = (game.sources.tolist(), game.successors.tolist(), game.chances.tolist())
    written = {chance: _chance(chance) for chance in set(moves[2])}
    for cell, state, chance in zip(*moves, strict=True):
        outcomes[cell][game.states[state]] = written[chance]
    cells = (next(iter(own)) if [*own.values()] == [1] else own for own in outcomes)
    is_zero_sum = game.is_constant_sum and game.bounds[0][0] == -game.bounds[1][1]
    keys = ("payoffs", "column_payoffs")[: 1 if is_zero_sum else 2]
    for table in game.tables:
        rows, columns = table.actions
        payoffs = ([list(map(_payoff, row)) for row in own] for own in table.payoffs)
        yield {
            "rows": rows,
            "columns": columns,
            **dict(zip(keys, payoffs, strict=False)),
            "next": [list(islice(cells, len(columns))) for _ in rows],
        }


def _payoff(number: Fraction) -> int | float | str:
    if abs(number) < _LARGEST_WHOLE and number.denominator == 1:
        return int(number)
    return float(number) if exact(float(number)) == number else jsonable(number)


def _chance(chance: float) -> float | str:
    """A long decimal is written as the simple fraction that gives the same float, if any."""
    simple = Fraction(chance).limit_denominator(_SIMPLE_DENOMINATOR)
    return str(simple) if len(repr(chance)) > _SHORT_DECIMAL and float(simple) == chance else chance
