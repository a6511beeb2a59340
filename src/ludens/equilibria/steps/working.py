"""Which steps lead to a solution, for each kind of game and concept."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.bargaining.records import CONCEPT as BARGAINING
from ludens.equilibria.steps import tables
from ludens.equilibria.steps.bargaining import bargaining_steps, sure_agreement
from ludens.equilibria.steps.calculus import FAILURES, Omission, WorkedChoices, plans_in
from ludens.equilibria.steps.choices import Mixture
from ludens.equilibria.steps.claims import PRECISE, as_formula, is_rounded
from ludens.equilibria.steps.groups import group_steps
from ludens.equilibria.steps.regions import Region
from ludens.equilibria.steps.signals import signalling_steps
from ludens.equilibria.steps.tables import Matrix
from ludens.equilibria.steps.trees import Behaviour, WorkedTree
from ludens.equilibria.tree_records import PERFECT
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description
from ludens.games.formulas import ZERO, Formula, make
from ludens.games.groups import GroupGame
from ludens.games.letters import GameWithLetters
from ludens.games.trees import Tree
from ludens.games.trees.sequences import recall_fault
from ludens.games.typed import TypedGame
from ludens.games.written import FormulaTable, FormulaTree
from ludens.numerics.real_algebra.reals import Intractable, exactly
from ludens.results import Solution, Step
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.steps import MAX_WORKED_CELLS, MAX_WORKED_EQUILIBRIA, MAX_WORKED_NODES

_NASH_OR_FINER = ("nash", "trembling-hand", "proper", "ess")
_BY_DOMINANCE = ("iterated-dominance", "iterated-weak-dominance", "rationalizable")
_WITH_BELIEFS = ("perfect-bayesian", "sequential", "trembling-hand", "quasi-perfect")
_IN_TREES = ("nash", "bayes-nash", PERFECT, "backward-induction", *_WITH_BELIEFS)
_WORKED = {*_NASH_OR_FINER, *_BY_DOMINANCE, *_IN_TREES, "maximin", "correlated", BARGAINING}
# The plans of a game with types multiply quickly, and each type's own choice tells more.
_MAX_CELLS_OF_TYPES = 36
_NO_METHOD = "ludens has no worked solution for this concept in this kind of game"


@dataclass(frozen=True)
class Case(Step):
    """The steps that follow hold where the letters meet this condition."""

    number: int
    condition: Formula


@dataclass(frozen=True)
class NextEquilibrium(Step):
    """The steps that follow are those of one equilibrium among several."""

    number: int
    count: int


@dataclass(frozen=True)
class AsBefore(Step):
    """Steps that are not repeated, since an earlier equilibrium has the same."""

    count: int


def worked(solution: Solution[Any]) -> Solution[Any]:
    """The solution with its `working`, unless its solver gave it one."""
    if solution.working or solution.details is None:
        return solution
    if solution.concept not in _WORKED:
        return replace(solution, working=(Omission("this answer", _NO_METHOD),))
    steps: list[Step] = []
    try:
        steps.extend(
            _cases(solution)
            if isinstance(solution.game, GameWithLetters)
            else _guarded(lambda: _steps(solution, solution.game, solution.equilibria, Region()))
        )
    except Stopped as stop:
        steps.append(Omission("the rest", f"it was stopped early ({stop})"))
    return replace(
        solution,
        working=tuple(
            steps or [Omission("this game", "it has no choice or no equilibrium to go through")]
        ),
    )


def _guarded(steps: Callable[[], Iterator[Step]]) -> list[Step]:
    """The steps as far as they go, and then why they go no further."""
    found: list[Step] = []
    try:
        with exactly():
            found.extend(steps())
    except FAILURES as error:
        found.append(Omission("the rest" if found else "this answer", str(error)))
    return found


def _cases(solution: Solution[Any]) -> Iterator[Step]:
    cases, game = solution.details, solution.game
    for number, case in enumerate(cases.cases, 1):
        if cases.cases[1:]:
            yield Case(number, case.when)
        region = Region(game.letters, make("and", cases.assumed, case.when))
        if region.has_rounded_boundary:
            yield Omission("this case", "its boundary is known only as a decimal")
            continue
        form = getattr(cases, "form", None) or game.written
        yield from _guarded(partial(_steps, solution, form, case.equilibria, region))


def _steps(
    solution: Solution[Any], game: Any, equilibria: Sequence[Any], region: Region
) -> Iterator[Step]:
    if solution.concept == BARGAINING:
        return _of_bargain(solution, game, equilibria, region)
    match game:
        case GroupGame() if solution.concept == "nash":
            return _in_turn(equilibria, partial(group_steps, game))
        case NormalForm() | FormulaTable():
            return _of_table(solution, _matrix(game, region), equilibria, region)
        case TypedGame() if solution.concept == "bayes-nash":
            return _of_tree(solution.concept, game.tree(), equilibria, region, game)
        case Tree() | FormulaTree():
            return _of_tree(solution.concept, game, equilibria, region)
        case ContinuousGame() if solution.details.grid:
            raise Intractable("the answer rests on a grid")
        case ContinuousGame():
            return _of_real_choices(solution.concept, game.description, equilibria, region)
        case Description():
            return _of_real_choices(solution.concept, game, equilibria, region)
    raise Intractable(_NO_METHOD)


def _of_bargain(
    solution: Solution[Any], game: Any, agreements: Sequence[Any], region: Region
) -> Iterator[Step]:
    if not region.letters:
        yield from bargaining_steps(solution)
        return
    floors = dict(zip(game.payoffs, solution.details.disagreement, strict=True))
    for own in agreements:
        yield from sure_agreement(game, floors, own.choices, region)


def _in_turn(
    equilibria: Sequence[Any], steps: Callable[[int, Any], Iterator[Step]]
) -> Iterator[Step]:
    """The steps of the first few equilibria, each numbered as in the answer."""
    for number, equilibrium in enumerate(equilibria[:MAX_WORKED_EQUILIBRIA], 1):
        if (found := list(steps(number, equilibrium))) and equilibria[1:]:
            yield NextEquilibrium(number, len(equilibria))
        yield from found
    if len(equilibria) > MAX_WORKED_EQUILIBRIA:
        yield Omission("the other equilibria", "they are too many for a board")


def _formulas(amounts: Sequence[Any], digits: int = 6) -> Mixture:
    return tuple(as_formula(own, digits) for own in amounts)


def _rounded_as(region: Region, mixtures: Sequence[Sequence[Any]]) -> Region:
    return replace(region, is_rounded=True) if any(map(is_rounded, mixtures)) else region


def _matrix(game: NormalForm | FormulaTable, region: Region) -> Matrix:
    if prod(map(len, game.actions)) > MAX_WORKED_CELLS:
        raise Intractable(f"a table of over {MAX_WORKED_CELLS} cells is too large for a board")
    if isinstance(game, NormalForm):
        return Matrix.of(game)
    labelled = game.at(region.example)
    values = np.array(game.payoffs.values, object)
    return Matrix(labelled.players, labelled.actions, values[game.payoffs.positions])


def _of_table(
    solution: Solution[Any], table: Matrix, equilibria: Sequence[Any], region: Region
) -> Iterator[Step]:
    concept = solution.concept
    if concept in _BY_DOMINANCE:
        yield from tables.dominance(table, region, weak=concept == "iterated-weak-dominance")
        if concept == "rationalizable" and solution.surviving != solution.dominance.surviving:
            reason = "they are best replies only if the others can correlate their actions"
            yield Omission("the other actions that are not rationalizable", reason)
    elif concept == "maximin":
        for player, pair in enumerate(zip(solution.strategies, solution.values, strict=True)):
            strategy, value = _formulas(pair[0]), as_formula(pair[1])
            yield tables.guarantee(table, player, strategy, value, _rounded_as(region, pair[:1]))
    elif concept == "correlated":
        for number, found in enumerate(equilibria, 1):
            lottery = {cell: as_formula(chance) for cell, chance in found.distribution.items()}
            own = _rounded_as(region, [list(found.distribution.values())])
            yield tables.obedience(number, table, lottery, own)
    elif concept in _NASH_OR_FINER:
        yield from _nash_in_table(table, equilibria, region)
        if concept != "nash":
            yield Omission("the refinement", "the steps above cover only Nash equilibrium")
    else:
        raise Intractable(_NO_METHOD)


def _nash_in_table(table: Matrix, equilibria: Sequence[Any], region: Region) -> Iterator[Step]:
    *rounds, last = tables.dominance(table, region)
    yield from rounds
    yield last if prod(last.table.shape) == 1 else tables.best_replies(last.table, region)
    profiles = {
        number: [_formulas(own, PRECISE) for own in found.strategies]
        for number, found in enumerate(equilibria, 1)
    }
    mixed = [k for k, own in profiles.items() if any(len(m) - m.count(ZERO) > 1 for m in own)]
    # If some must be left out, one in which all play alike is the one that a course wants.
    mixed.sort(key=lambda number: len(set(profiles[number])) > 1)
    for number in sorted(mixed[:MAX_WORKED_EQUILIBRIA]):
        own = _rounded_as(region, equilibria[number - 1].strategies)
        yield tables.mixed_equilibrium(number, table, last.table, profiles[number], own)
    if len(mixed) > MAX_WORKED_EQUILIBRIA:
        yield Omission("the other mixed equilibria", "they are too many for a board")


def _of_tree(
    concept: str,
    game: Tree | FormulaTree,
    equilibria: Sequence[Any],
    region: Region,
    typed: TypedGame | None = None,
) -> Iterator[Step]:
    tree = game if isinstance(game, Tree) else game.shape
    if len(tree) > MAX_WORKED_NODES:
        raise Intractable(f"a tree of over {MAX_WORKED_NODES} nodes is too large for a board")
    if concept not in _IN_TREES:
        raise Intractable(_NO_METHOD)
    whole, shown = WorkedTree(game, region), set[object]()
    if concept == "bayes-nash":
        yield from whole.about_chance()
    plans = whole.plans() if concept.endswith("nash") or recall_fault(tree) else None
    if plans and not (typed and prod(plans.table.shape) > _MAX_CELLS_OF_TYPES):
        yield plans
    if recall_fault(tree):
        raise Intractable("a player forgets what it knew or did")

    def steps(number: int, found: Any) -> Iterator[Step]:
        chances = _by_set(tree, found.strategies, typed)
        play: Behaviour = {own: _formulas(mixture) for own, mixture in chances.items()}
        board = WorkedTree(game, _rounded_as(region, list(chances.values())))
        is_perfect = tree.has_perfect_information and PERFECT in getattr(found, "tags", ())
        if concept in (PERFECT, "backward-induction") or (concept == "nash" and is_perfect):
            found = dict(board.backwards(number, play))
            if repeated := found.keys() & shown:
                yield AsBefore(len(repeated))
            yield from (step for key, step in found.items() if key not in repeated)
            shown.update(found)
            return
        is_mixed = any(len(own) - own.count(ZERO) > 1 for own in play.values())
        precise = {own: _formulas(mixture, PRECISE) for own, mixture in chances.items()}
        has_equations = is_mixed and (equations := board.mixed(number, precise)).unknowns
        if has_equations:
            yield equations
        is_in_table = plans and tree.has_perfect_information and not is_mixed
        if concept in _WITH_BELIEFS and found.beliefs is not None:
            yield from board.at_each_set(play, _formulas(found.beliefs.tolist()))
        elif concept == "bayes-nash" and not has_equations:
            yield from board.at_each_set(play, with_bayes=False)
        elif concept != "bayes-nash" and not is_in_table:
            yield from board.at_each_set(play)

    yield from _in_turn(equilibria, steps)


def _by_set(tree: Tree, strategies: Sequence[Any], typed: TypedGame | None) -> dict[int, Any]:
    """An answer gives each player's play by the labels of its sets, or type by type."""
    found: dict[int, Any] = {}
    for player, plan in enumerate(strategies):
        sets = tree.sets_of(player)
        if not isinstance(plan, Mapping):
            names = typed.type_names[player] if typed else [tree.labels[own] for own in sets]
            plan = dict(zip(names, plan, strict=True))
        found |= {own: plan[tree.labels[own]] for own in sets}
    return found


def _of_real_choices(
    concept: str, game: Description, equilibria: Sequence[Any], region: Region
) -> Iterator[Step]:
    def steps(_: int, found: Any) -> Iterator[Step]:
        own = _rounded_as(region, [list(each.values()) for each in found.strategies])
        if concept == "perfect-bayesian":
            return signalling_steps(game, found, own)
        return WorkedChoices(*plans_in(game, found), own).steps()

    return _in_turn(equilibria, steps)
