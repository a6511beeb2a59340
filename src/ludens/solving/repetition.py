"""`solve --repeat`: reading its options, and choosing the solver."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.repeated.endless import discounted, folk_theorem
from ludens.equilibria.repeated.finite import finitely_repeated
from ludens.equilibria.repeated.patience import Outcome
from ludens.equilibria.repeated.stage import Stage
from ludens.games import NormalForm
from ludens.games.numbers import exact, exact_share
from ludens.games.trees import Tree
from ludens.games.validation import located
from ludens.kinds import as_form, forms
from ludens.numerics.polytopes import Point
from ludens.results import Solution
from ludens.results.values import number_text
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.supergames import MAX_EXPECTED_ROUNDS, MAX_REPETITIONS, MAX_STAGE_CELLS
from ludens.runtime.options import one_or_several, refuse_options, whole_number
from ludens.runtime.outputs import File
from ludens.strategies.seat import action_position
from ludens.verbs.spellings import length


def solve_repeated(
    game: Any,
    *,
    repeat: Any,
    discount: Any,
    payoff: Any,
    outcome: Any,
    punishments: File | None,
    steps: bool,
) -> Solution[Any]:
    """The pure subgame-perfect equilibria of a loaded game that is played `repeat` times."""
    rounds = _rounds(repeat)
    factor = None if discount is None else _discount(discount, rounds)
    if rounds:
        refuse_options(
            "is for --repeat inf. With a fixed number of rounds, give the total payoffs with "
            "--payoff",
            outcome=outcome,
        )
    if rounds or factor is None:
        refuse_options("needs --repeat inf and --discount", punishments=punishments)
    if payoff is not None:
        refuse_options("cannot be combined with --payoff. Give only one of them", outcome=outcome)
    settings = {"concept": "subgame-perfect", "repeat": rounds or "inf", "discount": factor}
    try:
        stage = Stage(_table(game))
        if payoff is None:
            aim = _outcome(stage, outcome, by_default=steps and not rounds)
        else:
            aim = Outcome(_payoffs(stage, payoff))
        result = _solved(stage, rounds, factor, aim)
        if _hides_plans(game, stage.game):
            result = replace(result, details=replace(result.details, hides_plans=True))
        if punishments is not None:
            _save(result, punishments)
        if steps:
            from ludens.equilibria.repeated.steps import with_steps

            result = with_steps(result)
    except Stopped as stop:
        result = Solution(game=game, concept="subgame-perfect", stopped=str(stop))
    aims = {"payoff": payoff, "outcome": outcome}
    return replace(result, settings=settings | {k: v for k, v in aims.items() if v is not None})


def _solved(
    stage: Stage, rounds: int | None, factor: Fraction | None, aim: Outcome | None
) -> Solution[Any]:
    if rounds:
        return finitely_repeated(stage, rounds, factor or Fraction(1), aim.payoffs if aim else None)
    return discounted(stage, factor, aim) if factor else folk_theorem(stage, aim)


def _rounds(repeat: Any) -> int | None:
    """The number of rounds, or None if there is no end."""
    with located("The option --repeat"):
        rounds = length(repeat) if isinstance(repeat, str) else repeat
    if isinstance(rounds, float) and rounds == math.inf:
        return None
    rounds = whole_number("Unless it is inf, the number of rounds", rounds, 1)
    MAX_REPETITIONS.require(rounds, "Try --repeat inf.")
    return rounds


def _discount(given: Any, rounds: int | None) -> Fraction:
    with located("The discount factor"):
        factor = exact_share(given)
    if not 0 < factor <= 1:
        shown = number_text(factor, decimal=True)
        raise InputError(f"The discount factor must be above 0 and at most 1, not {shown}.")
    if not rounds:
        advice = "Leave out --discount for the folk theorem's set."
        if factor == 1:
            raise InputError(f"An endless game needs a discount factor below 1. {advice}")
        MAX_EXPECTED_ROUNDS.require(math.ceil(1 / (1 - factor)), advice)
    return factor


def _table(game: Any) -> NormalForm:
    if not isinstance(game, NormalForm):
        from ludens.games.continuous import ContinuousGame

        if isinstance(game, ContinuousGame):
            raise InputError(
                "A game with real numbers to choose has no table to repeat. `ludens sustain grim "
                "--game GAME` tells when Nash reversion holds on the numbers themselves. For a "
                "table, put :grid=11 or :step=1 after the game's name."
            )
    table = as_form(game, NormalForm)
    if len(table.players) < 2:
        raise InputError("A repeated game needs two or more players.")
    MAX_STAGE_CELLS.require(math.prod(table.shape))
    return table


def _hides_plans(game: Any, table: NormalForm) -> bool:
    """Whether the table comes from a tree in which play does not show everyone's whole plan."""
    for form, make in forms(game):
        if issubclass(form, NormalForm):
            return False
        if issubclass(form, Tree):
            tree = make()
            movers = range(len(tree.players))
            moves = [[len(tree.moves_at(own)) for own in tree.sets_of(p)] for p in movers]
            is_simultaneous = moves == [[size] for size in table.shape]
            return not (is_simultaneous and len(tree.leaves) == math.prod(table.shape))
    return False


def _parts(stage: Stage, given: Any, option: str, what: str) -> list[Any]:
    parts = (
        given.strip().strip("()").split(",") if isinstance(given, str) else one_or_several(given)
    )
    if len(parts) != len(stage.players):
        raise InputError(
            f"The option --{option} takes {what} for each of the {len(stage.players)} players, "
            f"with commas between, not {quoted(given)}."
        )
    return [part.strip() if isinstance(part, str) else part for part in parts]


def _payoffs(stage: Stage, given: Any) -> Point:
    parts = _parts(stage, given, "payoff", "a number")
    with located("The option --payoff"):
        return tuple(map(exact, parts))


def _outcome(stage: Stage, given: Any, *, by_default: bool) -> Outcome | None:
    """The cell that was named, or by default the best that pays everyone their minmax value."""
    if given is not None:
        labels = _parts(stage, given, "outcome", "an action")
        with located("The option --outcome"):
            cell = stage.number(tuple(map(action_position, labels, stage.game.actions)))
    elif not by_default:
        return None
    else:
        above = stage.earned - stage.best.min(axis=0)
        cells = np.flatnonzero(((above > 0) | (stage.gains == 0)).all(axis=1)).tolist()
        if not cells:
            return None
        cell = max(cells, key=lambda k: (sum(stage.payoffs(k)), min(stage.payoffs(k))))
    return Outcome(stage.payoffs(cell), stage.position(cell))


def _save(result: Solution[Any], path: File) -> None:
    from ludens.formats.strategy_files.machine_writer import write_machines

    if not (found := result.details.punishments):
        raise InputError(
            "No equilibrium without public randomisation was found at this discount factor, so "
            "there are no punishments to save."
        )
    write_machines(path, [machine for own in found for machine in own.machines])
