"""Equilibria of a grid, for games that neither algebra nor interval arithmetic can solve."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ludens.equilibria.continuous.deviations import best_payoff, deviators
from ludens.equilibria.continuous.grids import on_grid, points_within
from ludens.equilibria.continuous.groups import Flat, one_by_one
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Distribution, Recorder
from ludens.games import NormalForm
from ludens.games.description import Choices, Description, Move
from ludens.games.formulas import Formula, number, rounded
from ludens.games.histories import History
from ludens.games.profiles import assess, pure_equilibria, pure_strategy, support
from ludens.games.trees import Tree
from ludens.games.written import FormulaTable, is_simultaneous, written_form
from ludens.numerics.real_algebra.formulas import approximate
from ludens.numerics.real_algebra.reals import Intractable, Undefined, exactly
from ludens.runtime.errors import InputError

_CELLS, _POINTS, _POINTS_TO_MIX = 41_000, 201, 61
_LEAVES, _FEWEST_POINTS = 15_000, 4
_LISTED = 3
_ITERATIONS = 3_000
# Regret minimisation leaves traces on choices that are no part of the play.
_LEAST_PLAYED = 0.005


def grid_equilibria(
    game: Description, why: str, *, pure: bool
) -> tuple[Description, list[ContinuousEquilibrium], bool, int]:
    """The grid, some of its equilibria, and whether their regret is that in the game itself.

    Last comes the number of the grid's pure equilibria, or 0 if they were not counted.
    """
    try:
        if (
            points := points_within(game, _CELLS if is_simultaneous(game) else _LEAVES, _POINTS)
        ) < _FEWEST_POINTS:
            raise InputError("It has too many choices for a useful grid.")
        form = written_form(grid := on_grid(game, points=points))
        if isinstance(form, FormulaTable) and not len(pure_equilibria(form.at({}))):
            form = written_form(grid := on_grid(game, points=min(points, _POINTS_TO_MIX)))
        finite = form.at({})
    except InputError as error:
        raise InputError(f"This game is beyond the exact methods, since {why}. {error}") from None
    if isinstance(finite, Tree):
        return grid, list(_of_tree(one_by_one(grid), finite)), False, 0
    found = list(_of_table(one_by_one(game), grid.one_by_one(), finite, pure=pure))
    count = len(pure_equilibria(finite))
    return grid, [own for own, _ in found], all(is_true for _, is_true in found), count


def _value(formula: Formula) -> Any:
    return formula.value if formula.operation == "label" else float(rounded(formula))


def _lottery(chances: Mapping[Formula, Any]) -> Any:
    total = sum(chances.values())
    kept = {
        own: float(p / total)
        for own, p in chances.items()
        if p > _LEAST_PLAYED * total * isinstance(p, float)
    }
    if len(kept) == 1:
        return _value(*kept)
    return Distribution(
        tuple(sorted((_value(own), p / sum(kept.values())) for own, p in kept.items()))
    )


def _of_table(
    flat: Flat, grid: Description, table: NormalForm, *, pure: bool
) -> Iterator[tuple[ContinuousEquilibrium, bool]]:
    from ludens.equilibria.nash import nash_equilibria

    cells = sorted(pure_equilibria(table).tolist(), key=lambda cell: -table.floats[:, *cell].sum())
    profiles: list[Any] = [tuple(map(pure_strategy, cell, table.shape)) for cell in cells[:_LISTED]]
    if not profiles and not pure:
        method = "lemke-howson" if len(table.shape) == 2 else "homotopy"
        profiles = [own.strategies for own in nash_equilibria(table, method).equilibria]
    moves = [next(move for move in grid.moves if move.owner == who) for who in table.players]
    for profile in profiles:
        lotteries = {
            move.name: {move.choices.values[k]: own[k] for k in support(own)}
            for move, own in zip(moves, profile, strict=True)
        }
        worth = assess(table, profile)
        regret = _true_regret(flat, lotteries, worth.payoffs)
        choices = {move: _lottery(own) for move, own in lotteries.items()}
        yield (
            _record(
                flat, choices, worth.payoffs, float(worth.regret) if regret is None else regret
            ),
            regret is not None,
        )


def _true_regret(
    flat: Flat, lotteries: Mapping[str, Mapping[Formula, Any]], payoffs: Sequence[Any]
) -> float | None:
    """What a player gains by any choice, on the grid or off it."""
    strategies = {}
    for move, own in lotteries.items():
        chances = [Fraction(p) / sum(map(Fraction, own.values())) for p in own.values()]
        strategies[move] = Choices(tuple(map(str, own)), tuple(own), tuple(map(number, chances)))
    with suppress(Intractable, Undefined), exactly():
        best = [best_payoff(flat, strategies, player) for player in deviators(flat)]
        gains = (
            float("inf") if most is None else approximate(most) - float(own)
            for most, own in zip(best, payoffs, strict=True)
        )
        return max(0.0, *gains)
    return None


def _record(
    flat: Flat, choices: Mapping[str, Any], payoffs: Sequence[Any], regret: float
) -> ContinuousEquilibrium:
    recorder = Recorder(flat)
    return ContinuousEquilibrium(
        recorder.choices(choices),
        tuple(round(float(own), 12) + 0.0 for own in payoffs),
        regret,
        recorder.strategies(choices),
    )


def _of_tree(flat: Flat, tree: Tree) -> Iterator[ContinuousEquilibrium]:
    from ludens.equilibria.cfr.minimisation import minimise_regret
    from ludens.equilibria.trees.nash import nash

    if tree.has_perfect_information:
        solution: Any = nash(tree, method="backward-induction")
    else:
        solution = minimise_regret(tree, iterations=_ITERATIONS)
    for found in solution.equilibria[:1]:
        yield _record(
            flat, _on_path(flat.game.moves, tree, found.policy), found.payoffs, float(found.regret)
        )


def _on_path(moves: Sequence[Move], tree: Tree, policy: Any) -> dict[str, Any]:
    """Each move's distribution on the path of play, by the draws that its mover knows."""
    weights: Any = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    waiting = [(0, History(), 1.0)]
    for node, history, reach in waiting:
        history, move = history.next(moves)
        if move is None:
            continue
        own = int(tree.sets[node])
        chances = tree.menu(own).chances or policy[tree.moves_at(own)]
        named = {
            known.value
            for each in (*history.made, move)
            if each.owner == move.owner
            for known in each.knows
        }
        seen = ", ".join(
            f"{each.name} = {history.labels[each.name]}"
            for each in history.made
            if each.is_draw and (each.name in named or each.owner == move.owner)
        )
        for position, (child, chance) in enumerate(zip(tree.children(node), chances, strict=True)):
            if chance > _LEAST_PLAYED**2:
                waiting.append((child, history.after(move, position), reach * float(chance)))
                weights[move.name][seen][move.choices.values[position]] += reach * float(chance)
    lotteries = {
        move: {seen: _lottery(own) for seen, own in cases.items()}
        for move, cases in weights.items()
    }
    return {move: own.get("", own) for move, own in lotteries.items()}
