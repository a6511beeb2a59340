"""A game whose payoffs depend on a state, of which each player learns only a type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import frozen
from ludens.games.sizes import check_tree_size
from ludens.games.trees import Tree, chance, choice
from ludens.games.trees.menus import distribution
from ludens.games.validation import distinct_labels, is_list, located
from ludens.results import Displayable
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PAYOFFS, MAX_TYPED_STATES

# The name of the one type of a player who learns nothing.
UNINFORMED = "Any"


@dataclass(frozen=True, init=False, eq=False, repr=False)
class TypedGame(Displayable):
    """A game of incomplete information: Bayesian if it has a prior, and otherwise pre-Bayesian.

    A state fixes the payoffs and each player's type. Each player learns only its own type, and
    then all move at once. The game is immutable.

    Args:
        payoffs: A payoff table for each state, as a `NormalForm` or as
            ``payoffs[state][player][a0][a1]...``. Labels come from the first state by default.
        types: ``types[player][state]``, counting from 0. A player cannot tell apart the states
            in which its type is the same.
        prior: Each state's probability.
        actions: A list of labels for each player, the same in every state.
        players: The players' names.
        states: A name for each state.
        type_names: A list of names for each player's types.
        title: The heading of the game's answers.
        comment: A note that is kept with the game.

    Attributes:
        tables: The game that is played in each state.

    Example:
        >>> row = [[8, 1], [2, 3]]
        >>> TypedGame([[row, [[2, 1], [2, 1]]], [row, [[1, 2], [1, 2]]]], [[0, 0], [0, 1]])
        <TypedGame 2x2 with 2 states and no prior>
    """

    tables: tuple[NormalForm, ...]
    types: tuple[tuple[int, ...], ...]
    prior: tuple[Fraction, ...] | None
    states: tuple[str, ...]
    type_names: tuple[tuple[str, ...], ...]
    title: str
    comment: str

    def __init__(
        self,
        payoffs: Any,
        types: Any,
        prior: Any = None,
        *,
        actions: Iterable[Iterable[object]] | None = None,
        players: Iterable[object] | None = None,
        states: Iterable[object] | None = None,
        type_names: Iterable[Iterable[object]] | None = None,
        title: str = "",
        comment: str = "",
    ) -> None:
        given = _entries(payoffs, None, "payoffs", "state")
        if not given:
            raise InputError("A game needs at least 1 state.")
        MAX_TYPED_STATES.require(len(given))
        numbered = range(1, len(given) + 1)
        names = distinct_labels(numbered if states is None else states, len(given), "the states")
        tables = _tables(given, names, actions, players)
        players = tables[0].players
        numbers = tuple(
            _type_numbers(own, len(names), player)
            for own, player in zip(
                _entries(types, len(players), "types", "player"), players, strict=True
            )
        )
        if type_names is None:
            type_names = [range(1, max(own) + 2) if any(own) else [UNINFORMED] for own in numbers]
        lists = _entries(type_names, len(players), "type names", "player")
        self.__dict__.update(
            tables=tables,
            types=numbers,
            prior=None if prior is None else _prior(prior, len(names)),
            states=names,
            type_names=tuple(
                distinct_labels(labels, max(own) + 1, f"the types of {quoted(player)}")
                for labels, own, player in zip(lists, numbers, players, strict=True)
            ),
            title=str(title),
            comment=str(comment),
        )

    @property
    def players(self) -> tuple[str, ...]:
        return self.tables[0].players

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.tables[0].actions

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each player."""
        return self.tables[0].shape

    @cached_property
    def payoffs(self) -> NDArray[Any]:
        """``payoffs[state, player, a0, a1, ...]`` as Fractions."""
        return frozen(np.stack([table.payoffs for table in self.tables]))

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff in any state."""
        per_player = zip(*(table.bounds for table in self.tables), strict=True)
        return tuple((min(own)[0], max(high for _, high in own)) for own in per_player)

    @cached_property
    def possible(self) -> tuple[tuple[tuple[int, ...], ...], ...]:
        """``possible[player][type]``: the states in which the player has that type."""
        groups: list[list[list[int]]] = [[[] for _ in own] for own in self.type_names]
        for own, kinds in zip(groups, self.types, strict=True):
            for state, kind in enumerate(kinds):
                own[kind].append(state)
        return tuple(tuple(map(tuple, own)) for own in groups)

    def name_of(self, player: int, kind: int) -> str:
        # A type for reading: ``Column (Likes left)``, or the player's name if it has no other.
        name, own = self.players[player], self.type_names[player]
        return f"{name} ({own[kind]})" if len(own) > 1 else name

    def tree(self) -> Tree:
        """Chance draws the state, and then each player moves, knowing only its own type."""
        if self.prior is None:
            raise InputError(
                "The game has no prior, so it cannot be turned into the payoff table or tree "
                "that this needs. Give each state a probability. Without a prior you can use "
                "`ludens analyze`, or `ludens solve` with a concept such as safety-level and no "
                "method."
            )
        count = len(self.players)
        check_tree_size(len(self.states) * sum(prod(self.shape[:k]) for k in range(count + 1)))

        def play(state: int, cell: tuple[int, ...]) -> Any:
            if (player := len(cell)) == count:
                return self.tables[state].payoffs.T[cell[::-1]].tolist()
            moves = {name: play(state, (*cell, k)) for k, name in enumerate(self.actions[player])}
            knows = self.type_names[player][self.types[player][state]]
            return choice(self.players[player], moves, knows=knows)

        draws = {name: (self.prior[k], play(k, ())) for k, name in enumerate(self.states)}
        return Tree(chance(draws), self.players, self.title, self.comment)

    def _identity(self) -> tuple[object, ...]:
        return self.tables, self.types, self.prior, self.states, self.type_names

    def __eq__(self, other: object) -> bool:
        """Games are equal when all but their titles and comments are."""
        return isinstance(other, TypedGame) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    @property
    def outline(self) -> str:
        # As in ``2 states and no prior``.
        return f"{counted(len(self.states), 'state')} and {'a' if self.prior else 'no'} prior"

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<TypedGame{title} {'x'.join(map(str, self.shape))} with {self.outline}>"


def _entries(given: Any, count: int | None, what: str, per: str) -> list[Any]:
    if not is_list(given):
        raise InputError(f"Give the {what} as a list with an entry for each {per}.")
    if count is not None and len(given) != count:
        found = counted(len(given), "entry", "entries")
        raise InputError(f"The list of the {what} has {found}, for {counted(count, per)}.")
    return list(given)


def _tables(
    given: list[Any], states: Sequence[str], actions: Any, players: Any
) -> tuple[NormalForm, ...]:
    tables: list[NormalForm] = []
    given_first: object = None
    for state, payoffs in zip(states, given, strict=True):
        with located(f"In state {quoted(state)}"):
            table = payoffs if isinstance(payoffs, NormalForm) else NormalForm(payoffs)
        MAX_PAYOFFS.require(len(given) * len(table.shape) * prod(table.shape))
        if tables and table.shape != tables[0].shape:
            own, first = ("×".join(map(str, each.shape)) for each in (table, tables[0]))
            raise InputError(
                f"State {quoted(state)} has a {own} table, but {quoted(states[0])} a {first} one. "
                "The players must have the same actions in every state."
            )
        if tables and table is payoffs and table.actions != given_first:
            raise InputError(
                f"State {quoted(state)} labels its actions differently from the first state. Use "
                "the same labels in every state."
            )
        given_first = given_first if tables else table.actions
        actions = table.actions if actions is None else actions
        players = table.players if players is None else players
        if not (actions is table.actions and players is table.players):
            table = NormalForm(table.payoffs if table is payoffs else payoffs, actions, players)
        tables.append(table)
        actions, players = table.actions, table.players
    return tuple(tables)


def _type_numbers(given: Any, states: int, player: str) -> tuple[int, ...]:
    what = f"types of {quoted(player)}"
    numbers = _entries(given, states, what, "state")
    for number in numbers:
        if not isinstance(number, Integral) or int(number) < 0:
            raise InputError(f"The {what} must be whole numbers from 0, not {quoted(number)}.")
    used = set(numbers)
    if missing := set(range(len(used))) - used:
        raise InputError(
            f"The {what} must count from 0 with no gap, but {min(missing)} is in no state."
        )
    return tuple(map(int, numbers))


def _prior(given: Any, states: int) -> tuple[Fraction, ...]:
    chances = _entries(given, states, "prior's probabilities", "state")
    try:
        return distribution(chances)
    except InputError as error:
        raise InputError(f"In the prior, {error}.") from None
