"""From the strategies that learners reach on a grid, to a value for each of the game's moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.description import Description, Move, numbered
from ludens.games.formulas import ZERO, Formula, make, name, rounded
from ludens.games.trees import Tree
from ludens.games.trees.policies import expected_payoffs, policy_from
from ludens.games.written import finite_game
from ludens.kinds import as_form
from ludens.learning.job import independent
from ludens.library.grids import OnGrid


def mean_choices(on_grid: OnGrid, game: Any, strategies: Sequence[Any]) -> dict[str, Any]:
    """A number's mean, when the move is made, over chance and members; or the likeliest label."""
    grid, found = on_grid.grid, dict[str, Any]()
    owners = np.repeat(list(grid.payoffs), list(map(grid.size, grid.payoffs)))
    for move in {own.name: own for own in grid.moves if not own.is_draw}.values():
        labels = [own for own in move.among.formulas if own.operation == "label"]
        if on_grid.is_table:
            seats = np.flatnonzero(owners == move.owner).tolist()
            chances = np.mean([_listed(strategies[k]) for k in seats], 0)
            values = move.choices.values
            mean = 0 if labels else chances @ [float(rounded(own)) for own in values]
            found[move.name] = move.choices.labels[chances.argmax()] if labels else float(mean)
            continue
        measures = list(_measures(grid, move, labels))
        made, *totals = _expected(grid.one_by_one(), type(game), strategies, measures)
        if made > 0:
            found[move.name] = labels[np.argmax(totals)].value if labels else totals[0] / made
    return found


def _listed(strategy: Any) -> Any:
    return next(iter(strategy.values())) if isinstance(strategy, dict) else strategy


def _measures(grid: Description, move: Move, labels: Sequence[Formula]) -> Iterator[Formula]:
    """How often a move is made, and then its total or how often each label is chosen."""
    names = [name(move.name)]
    if move.owner and move.owner in grid.groups:
        names = [name(numbered(move.name, k)) for k in range(grid.size(move.owner))]
    # A move equals itself only if it was made.
    yield make("+", *(make("==", own, own) for own in names))
    for label in labels:
        yield make("+", *(make("==", own, label) for own in names))
    if not labels:
        yield make("+", *(make("if", make("==", own, own), own, ZERO) for own in names))


def _expected(
    grid: Description, form: type, strategies: Sequence[Any], formulas: list[Formula]
) -> Iterator[float]:
    """Each formula's mean, as a payoff in a game with the same moves and the same strategies."""
    count = len(grid.payoffs)
    for first in range(0, len(formulas), count):
        some = formulas[first : first + count]
        payoffs = dict(zip(grid.payoffs, [*some, *[ZERO] * count], strict=False))
        probe: Any = as_form(finite_game(replace(grid, payoffs=payoffs)), form)
        yield from map(float, _payoffs(probe, strategies)[: len(some)])


def _payoffs(game: Any, strategies: Sequence[Any]) -> Any:
    if isinstance(game, NormalForm):
        return game.floats.reshape(len(strategies), -1) @ independent([*map(np.array, strategies)])
    tree = as_form(game, Tree)
    return expected_payoffs(tree, policy_from(tree, strategies))
