"""Tables, trees and games with types whose payoffs are written as formulas.

Each stays in formulas while it has letters, and `at` gives the ordinary game once they have values.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.description import Choices, Description, Interval, Move
from ludens.games.formulas import ONE, UNDEFINED, UNMADE, Formula, name, rounded, substituted
from ludens.games.formulas.tabulation import Column, tabulated
from ludens.games.histories import History, Labeller, Memory, joined
from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Integers, exact, over_common_denominator
from ludens.games.sizes import check_table_size
from ludens.games.trees import Tree
from ludens.games.trees.builder import Assembler
from ludens.games.trees.estimates import refuse_if_surely_over
from ludens.games.trees.menus import Menu, distribution
from ludens.games.trees.tree import made_distinct
from ludens.games.typed import UNINFORMED, TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import Limit
from ludens.runtime.limits.games import MAX_PLAYERS, MAX_TYPED_STATES
from ludens.runtime.limits.language import MAX_WRITTEN_CELLS, MAX_WRITTEN_NODES

Values = Mapping[str, Formula]
_NODES_BEFORE_PROBING = 2_000
_LONGER_STEP = "Use a larger step, or no step."
# The bits of a number that needs no check against the limit on payoffs.
_SURELY_IN_RANGE = 900


def fault_in(payoff: Formula) -> str:
    """Why a payoff has no value, as the end of a sentence."""
    if payoff is UNMADE:
        return "uses a move that was not made. Add `when`, or write `x if CONDITION else 0`"
    if payoff is UNDEFINED:
        return "is undefined, as a division by zero is. Cover the case with `A if CONDITION else B`"
    return ""


def exact_payoffs(payoffs: Column, values: Values, place: Any) -> tuple[Integers, int]:
    """Numerators and their denominator. `place` names a payoff by its index, for a message."""
    numbers = np.empty(len(payoffs.values), object)
    for k, formula in enumerate(payoffs.values):
        if formula.is_number and formula.value.height_bits() < _SURELY_IN_RANGE:
            numbers[k] = int(formula.value.p) if formula.value.q == 1 else rounded(formula)
        elif fault := fault_in(own := substituted(formula, values)):
            raise InputError(f"{place(*np.argwhere(payoffs.positions == k)[0])} {fault}.")
        else:
            numbers[k] = exact(rounded(own))
    numerators, denominator = over_common_denominator(numbers)
    return numerators[payoffs.positions], denominator


def stacked(columns: Sequence[Column], shape: Sequence[int]) -> Column:
    """One column, whose first axis tells these apart."""
    starts = np.cumsum([0, *(len(own.values) for own in columns)])
    positions = [
        np.broadcast_to(own.positions + k, shape) for own, k in zip(columns, starts, strict=False)
    ]
    return Column([value for own in columns for value in own.values], np.stack(positions))


@dataclass(frozen=True)
class FormulaTable:
    """A table with ``payoffs[player, a0, a1, ...]`` as formulas."""

    payoffs: Column
    actions: Sequence[Sequence[str]]
    players: Sequence[str] | None = None
    title: str = ""
    comment: str = ""

    def at(self, values: Values) -> NormalForm:
        def place(player: int, *cell: int) -> str:
            who = self.players[player] if self.players else f"player {player + 1}"
            actions = ", ".join(own[k] for own, k in zip(self.actions, cell, strict=True))
            return f"At ({actions}), the payoff of {who}"

        labels: dict[str, Any] = {
            "actions": self.actions,
            "players": self.players,
            "title": self.title,
            "comment": self.comment,
        }
        return NormalForm.from_integers(*exact_payoffs(self.payoffs, values, place), **labels)


@dataclass(frozen=True)
class FormulaTree:
    """A tree with formulas for its payoffs and probabilities.

    Attributes:
        arrays: What an `Assembler` gave for the tree, with no payoffs and with even chances.
        payoffs: ``[player, leaf]``, with the leaves in depth-first order.
        chances: For each of chance's sets, in that order, the probability of each branch.
        by_node: ``[player, node]``, if some of `payoffs` is paid on the way to the leaves.
    """

    arrays: Mapping[str, Any]
    payoffs: Column
    chances: Sequence[Sequence[Formula]] = ()
    title: str = ""
    comment: str = ""
    by_node: Column | None = None

    @cached_property
    def shape(self) -> Tree:
        """Its moves and information sets, with no payoffs and with even chances."""
        return Tree.from_arrays(**self.arrays, title=self.title)

    def at(self, values: Values) -> Tree:
        def place(player: int, position: int) -> str:
            path = self.shape.node_name(int(np.flatnonzero(pays)[position]))
            return f"After {path}, the payoff of {self.shape.players[player]}"

        arrays, sets = dict(self.arrays), np.asarray(self.arrays["sets"])
        pays = (sets < 0) | bool(self.by_node)
        numerators, arrays["denominator"] = exact_payoffs(
            self.by_node or self.payoffs, values, place
        )
        arrays["numerators"] = np.vstack([0 * numerators.T[:1], numerators.T])
        arrays["outcomes"] = np.cumsum(pays) * pays
        menus, offered = list(arrays["menus"]), list(arrays["set_menus"])
        known: dict[Any, int] = {}
        draws = [own for own, owner in enumerate(arrays["owners"]) if owner < 0]
        for own, formulas in zip(draws, self.chances, strict=True):
            if (key := (actions := menus[offered[own]].actions, *formulas)) not in known:
                known[key] = len(menus)
                menus.append(Menu(actions, probabilities(actions, formulas, values)))
            offered[own] = known[key]
        arrays |= {"menus": menus, "set_menus": offered}
        return Tree.from_arrays(**arrays, title=self.title, comment=self.comment)


def probabilities(
    labels: Sequence[str], chances: Sequence[Formula], values: Values
) -> tuple[Fraction, ...]:
    try:
        formulas = [substituted(own, values) for own in chances]
        if any(map(fault_in, formulas)):
            raise InputError("a probability is undefined")
        return distribution(map(rounded, formulas))
    except InputError as error:
        raise InputError(f"Where chance draws one of {', '.join(labels[:6])}, {error}.") from None


def _one_by_one(game: Description) -> Description:
    """The players are counted first, since spelling out a large group is slow."""
    MAX_PLAYERS.require(sum(map(game.size, game.payoffs)))
    return game.one_by_one()


def finite_game(game: Description) -> NormalForm | Tree | TypedGame:
    """A table if all move at once, a game with types if they do so after draws, or else a tree."""
    game = _one_by_one(game)
    if is_simultaneous(game) and any(move.is_draw for move in game.moves):
        return _typed(game)
    return written_form(game).at({})


def written_form(game: Description) -> FormulaTable | FormulaTree:
    """The table or tree of a finite game, which may have letters."""
    game = _one_by_one(game)
    if is_simultaneous(game) and not any(move.is_draw for move in game.moves):
        return _table(game, {})
    return _Unfolding(game).tree()


def is_simultaneous(game: Description) -> bool:
    """Whether each player has one move, always from the same set, and sees no other's."""
    choices = [move for move in game.moves if not move.is_draw]
    chosen, made = {move.name for move in choices}, {move.name for move in game.moves}
    return sorted(str(move.owner) for move in choices) == sorted(game.payoffs) and all(
        move.needs.isdisjoint(chosen if move.is_draw else made)
        and (move.is_draw or move.when is ONE)
        and all(known.names.isdisjoint(chosen) for known in move.knows)
        for move in game.moves
    )


def _table(game: Description, state: Values) -> FormulaTable:
    moves = {move.owner: move for move in game.moves if not move.is_draw}
    _require_product(MAX_WRITTEN_CELLS, moves.values())
    sets = [moves[player].choices for player in game.payoffs]
    check_table_size(shape := [len(own.values) for own in sets])
    axes = np.ix_(*map(np.arange, shape))
    columns = {
        moves[who].name: Column(own.values, axis)
        for who, own, axis in zip(game.payoffs, sets, axes, strict=True)
    }
    payoffs = tabulated([substituted(own, state) for own in game.payoffs.values()], columns)
    return FormulaTable(
        stacked(payoffs, shape), [own.labels for own in sets], game.players, game.title
    )


def states(draws: Sequence[Move]) -> Iterator[tuple[History, list[tuple[Choices, int]]]]:
    """Each way that finite draws can fall, with the set and the position of each."""
    waiting: list[tuple[History, list[tuple[Choices, int]]]] = [(History(), [])]
    while waiting:
        history, path = waiting.pop()
        history, move = history.next(draws)
        if move is None:
            yield history, path
        else:
            positions = reversed(range(len(move.choices.values)))
            waiting += [(history.after(move, k), [*path, (move.choices, k)]) for k in positions]


def _typed(game: Description) -> TypedGame:
    draws = [move for move in game.moves if move.is_draw]
    if len({move.has_prior for move in draws}) > 1:
        lacking = next(move for move in draws if not move.has_prior)
        raise lacking.place.error("give probabilities for every draw, or for none")
    _require_product(MAX_TYPED_STATES, draws)
    found: list[History] = []
    prior = []
    for history, path in states(draws):
        found.append(history)
        MAX_TYPED_STATES.require(len(found))
        if draws[0].has_prior:
            prior.append(
                prod(probabilities(own.labels, own.chances or (), {})[k] for own, k in path)
            )
    moves = {move.owner: move for move in game.moves if not move.is_draw}
    _require_product(MAX_WRITTEN_CELLS, moves.values())
    MAX_WRITTEN_CELLS.require(len(found) * prod(len(own.choices.values) for own in moves.values()))
    labeller = Labeller(game.moves)
    # How far the draws went is no part of what a player knows.
    facts = [[replace(own, line=0).knowledge(moves[who]) for own in found] for who in game.payoffs]
    kinds = [{known: k for k, known in enumerate(dict.fromkeys(own))} for own in facts]
    unmade = {move.name: UNMADE for move in draws}

    def labels(texts: Iterable[str]) -> tuple[str, ...]:
        own = [text or UNINFORMED for text in texts]
        return made_distinct(own, range(1, len(own) + 1))

    return TypedGame(
        [_table(game, {**unmade, **own.values}).at({}) for own in found],
        [[numbers[known] for known in own] for own, numbers in zip(facts, kinds, strict=True)],
        prior or None,
        states=labels(labeller.text(own.facts(map(name, unmade))) for own in found),
        type_names=[labels(map(labeller.known, own)) for own in kinds],
        title=game.title,
    )


def _require_product(limit: Limit, moves: Iterable[Move], *, nodes: bool = False) -> None:
    """Of the moves that are always made. A set is listed only if those before it have passed.

    Args:
        nodes: Count the plays at every depth, and not only the whole ones.
    """
    count, earlier = 1, 0
    for move in (own for own in moves if own.when is ONE and not own.needs):
        count, earlier = count * len(move.choices.values), earlier + count * nodes
        limit.require(count + earlier, _LONGER_STEP * isinstance(move.among, Interval))


def _branches(moves: Sequence[Move], history: History) -> tuple[int, Callable[[int], History]]:
    history, move = history.next(moves)
    if move is None:
        return 0, lambda _: history
    return len(move.choices.values), partial(history.after, move)


class _Unfolding:
    """The tree of a game's lines, depth first. Payoffs are worked out for all leaves at once."""

    def __init__(self, game: Description) -> None:
        self.game, self.players = game, game.players
        self.assembler = Assembler(self.players)
        self.chances: list[Sequence[Formula]] = []
        self.values: dict[str, dict[Formula, int]] = {move.name: {} for move in game.moves}
        self.leaves: list[list[int]] = []
        self.memories: list[dict[Memory, None]] = [{} for _ in self.players]

    def tree(self) -> FormulaTree:
        moves, budget = self.game.moves, current_budget()
        _require_product(MAX_WRITTEN_NODES, moves, nodes=True)
        waiting: list[Iterator[History]] = [iter([History()])]
        while waiting:
            if (history := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            if len(self.assembler) % 4096 == 4095:
                budget.check()
                MAX_WRITTEN_NODES.require(len(self.assembler))
            if len(self.assembler) == _NODES_BEFORE_PROBING:
                branches = partial(_branches, moves)
                refuse_if_surely_over(MAX_WRITTEN_NODES, History(), branches, _LONGER_STEP)
            history, move = history.next(moves)
            if move is None:
                self._leaf(history)
            else:
                self._fork(history, move, known := history.knowledge(move))
                after = partial(history.after, move, known=known)
                waiting.append(map(after, range(len(move.choices.values))))
        positions: NDArray[np.intp] = np.array(self.leaves, np.intp).T
        columns = {
            move: Column(list(own), at)
            for (move, own), at in zip(self.values.items(), positions, strict=True)
        }
        payoffs = stacked(tabulated(list(self.game.payoffs.values()), columns), [len(self.leaves)])
        arrays, labeller = self.assembler.arrays(), Labeller(moves)
        labels = [iter(labeller.sets(list(own))) for own in self.memories]
        arrays["labels"] = [
            text if owner < 0 else next(labels[owner])
            for owner, text in zip(arrays["owners"], arrays["labels"], strict=True)
        ]
        return FormulaTree(arrays, payoffs, self.chances, self.game.title)

    def _leaf(self, history: History) -> None:
        self.assembler.leaf(None)
        played = history.values
        self.leaves.append(
            [
                own.setdefault(played.get(move, UNMADE), len(own))
                for move, own in self.values.items()
            ]
        )

    def _fork(self, history: History, move: Move, known: Memory) -> None:
        labels = move.choices.labels
        if move.is_draw:
            if not move.choices.chances:
                raise move.place.error(
                    "a game whose moves come in order needs the probabilities of each draw, as in "
                    "{High: 0.5, Low: 0.5} or uniform({High, Low})"
                )
            self.chances.append(move.choices.chances)
            self.assembler.chance(
                labels, (Fraction(1, len(labels)),) * len(labels), label=joined(move.name)
            )
            return
        player = self.players.index(str(move.owner))
        self.memories[player][known] = None
        try:
            self.assembler.decision(player, labels, known, label=joined(move.name))
        except InputError as error:
            raise move.place.error(error) from None
