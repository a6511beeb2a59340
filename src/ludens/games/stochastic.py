"""Two players move through states, each a table whose cells also say where play goes next."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Floats, Integers, chance, exact, exact_share, frozen
from ludens.games.validation import distinct_labels, is_list, located, named_fields
from ludens.results import Displayable
from ludens.results.values import counted, number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.games import (
    MAX_STATE_ACTIONS,
    MAX_STATE_CELLS,
    MAX_STOCHASTIC_STATES,
    MAX_TRANSITIONS,
)

# Rounding errors grow as 1 / (1 - discount).
MAX_DISCOUNT = 0.999_999
_MOVES = ("sources", "successors", "chances")
_KEYS = ("payoffs", "column-payoffs", "next", "rows", "columns")
_SLACK, _ROUNDING = 1e-9, 1e-15


@dataclass(frozen=True, init=False, eq=False, repr=False)
class StochasticGame(Displayable):
    """A game in which two players move through states, each with its own payoff table.

    Args:
        states: For each state's name, a mapping with these keys. ``payoffs`` is Row's table, and
            ``column_payoffs`` is Column's, which a zero-sum game leaves out. ``next`` gives for
            each cell the next state, or a mapping of states to probabilities; by default the state
            stays the same. Any of the three may be one entry that stands for every cell. ``rows``
            and ``columns`` name the actions.
        start: The first state; by default the first that is listed.
        discount: From 0 up to 1. None, 1 or ``"average"`` means the long-run average reward.
        players: The two players' names.
        title: The game's name in answers.

    Attributes:
        tables: Each state's payoffs.
        sources: With `successors` and `chances`, the transitions. A source is a cell, numbered
            state by state and then row by row; sources are in order.

    Example:
        >>> StochasticGame({"on": {"payoffs": [[1, 0], [0, 1]], "next": {"on": 0.9, "off": 0.1}},
        ...                 "off": {"payoffs": 0}}, discount=0.5)
        <StochasticGame with 2 states>

    References:
        Shapley (1953).
    """

    states: tuple[str, ...]
    tables: tuple[NormalForm, ...]
    sources: Integers
    successors: Integers
    chances: Floats
    start: int
    discount: float | None
    players: tuple[str, ...]
    title: str

    def __init__(
        self,
        states: Mapping[Any, Mapping[str, Any]],
        *,
        start: object = None,
        discount: object = None,
        players: Iterable[object] = ("Row", "Column"),
        title: str = "",
    ) -> None:
        if not isinstance(states, Mapping) or not states:
            raise InputError("The states must be a mapping of one or more names to their tables.")
        MAX_STOCHASTIC_STATES.require(len(states))
        names = distinct_labels(states, len(states), "the states")
        owners = distinct_labels(players, 2, "the players")
        tables, moves = _read_states(dict(zip(names, states.values(), strict=True)), owners)
        sources, successors, chances = (frozen(np.array(part)) for part in zip(*moves, strict=True))
        if start is not None and str(start) not in names:
            raise InputError(f"The start: {unknown_name('state', str(start), names)}")
        self.__dict__.update(
            states=names,
            tables=tuple(tables),
            sources=sources,
            successors=successors,
            chances=chances,
            start=0 if start is None else names.index(str(start)),
            discount=_discount(discount),
            players=owners,
            title=str(title),
        )

    def discounted(self, discount: object) -> "StochasticGame":
        """The same game under another discount, or under ``"average"`` reward."""
        twin = object.__new__(StochasticGame)
        twin.__dict__.update(self.__dict__, discount=_discount(discount))
        return twin

    def restricted(self, tables: Mapping[int, NormalForm], cells: Integers) -> "StochasticGame":
        # The game of some states, with smaller tables, whose `cells` lead only to those states.
        part, states, moves = (
            object.__new__(StochasticGame),
            [*tables],
            np.isin(self.sources, cells),
        )
        part.__dict__.update(
            states=tuple(self.states[state] for state in states),
            tables=tuple(tables.values()),
            sources=frozen(cells.searchsorted(self.sources[moves])),
            successors=frozen(np.searchsorted(states, self.successors[moves])),
            chances=frozen(self.chances[moves]),
            start=states.index(self.start),
            discount=self.discount,
            players=self.players,
            title=self.title,
        )
        return part

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff."""
        players = zip(*(table.bounds for table in self.tables), strict=True)
        return tuple((min(low for low, _ in own), max(high for _, high in own)) for own in players)

    @cached_property
    def scale(self) -> Fraction:
        # The wider of the players' ranges of payoffs, or 1 if neither varies.
        return max(high - low for low, high in self.bounds) or Fraction(1)

    @cached_property
    def rewards(self) -> Floats:
        # ``[player, cell]``: the payoff less the player's least, over `scale`. These are free of
        # units, and since both share one scale they can still be added.
        parts: list[list[Floats]] = [[], []]
        for table in self.tables:
            for player, (low, high) in enumerate(table.bounds):
                offset, width = (low - self.bounds[player][0], high - low)
                own = table.normalized[player].ravel()
                parts[player].append(float(offset / self.scale) + float(width / self.scale) * own)
        return frozen(np.array([np.concatenate(own) for own in parts]))

    @cached_property
    def is_constant_sum(self) -> bool:
        """Whether the payoffs have the same total in every cell of every state."""
        totals = {table.bounds[0][0] + table.bounds[1][1] for table in self.tables}
        return len(totals) == 1 and all(table.is_constant_sum for table in self.tables)

    @property
    def horizon(self) -> float:
        # What a reward of 1 in every step is worth: 1 / (1 - discount), or 1 on average.
        return 1 / (1 - (self.discount or 0))

    @cached_property
    def floats(self) -> Floats:
        """``[player, cell]``: the payoffs."""
        return frozen(np.hstack([table.floats.reshape(2, -1) for table in self.tables]))

    def zero_sum(self, player: int) -> "StochasticGame":
        """The game in which the other player cares only to lower this one's payoffs."""
        signs = np.array([-1, 1] if player else [1, -1]).reshape(2, 1, 1)
        tables = {
            state: NormalForm.from_integers(
                signs * table.numerators[player],
                table.denominator,
                actions=table.actions,
                players=table.players,
            )
            for state, table in enumerate(self.tables)
        }
        return self.restricted(tables, np.arange(self.floats.shape[1]))

    def __eq__(self, other: object) -> bool:
        """Games are equal when all but their titles are."""
        parts, moves = attrgetter("states", "tables", "start", "discount"), attrgetter(*_MOVES)
        return (
            isinstance(other, StochasticGame)
            and parts(self) == parts(other)
            and all(map(np.array_equal, moves(self), moves(other)))
        )

    def __hash__(self) -> int:
        return hash((self.states, self.start, self.discount))

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<StochasticGame{title} with {counted(len(self.states), 'state')}>"


def repeated_table(table: NormalForm) -> StochasticGame:
    """A table as a game of one state."""
    if len(table.shape) != 2:
        raise InputError(f"A stochastic game has two players, not {len(table.shape)}.")
    keys = ("rows", "columns", "payoffs", "column_payoffs")
    state = dict(zip(keys, (*table.actions, *table.payoffs), strict=True))
    return StochasticGame({"Playing": state}, players=table.players, title=table.title)


def _discount(value: object) -> float | None:
    if value is None or str(value).strip().casefold() == "average":
        return None
    with located("The discount"):
        number = float(exact_share(value))
        if number != 1 and not 0 <= number <= MAX_DISCOUNT:
            raise InputError(f"{quoted(value)} must be from 0 to {MAX_DISCOUNT}, or 'average'")
    return None if number == 1 else number


def _read_states(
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
        MAX_STATE_CELLS.require(cells)
        MAX_TRANSITIONS.require(transitions)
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
                found = [(_number(name, numbers), chance(own)) for name, own in pairs]
                total = math.fsum(own for _, own in found)
                if abs(total - 1) > _SLACK:
                    sum_text = number_text(exact(round(total, 10)), decimal=True)
                    raise InputError(f'The chances sum to {sum_text}, not 1. A third is "1/3"')
            # Chances that were scaled once stay as they are, so that a saved game reads back equal.
            total = 1 if abs(total - 1) < _ROUNDING else total
            yield [(state, own / total) for state, own in found if own]
