"""The cases of a game with letters, each with its condition and its equilibria as formulas."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import isclose, isfinite
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.exact import (
    CAUTIOUS,
    NASH,
    PERFECT,
    Exact,
    check_prior,
    flattenings,
)
from ludens.equilibria.continuous.nash import in_order
from ludens.equilibria.continuous.plays import ends_of, representative
from ludens.equilibria.continuous.records import Recorder
from ludens.equilibria.letters.finite import Profile, TreeSolver, stable_profiles, table_equilibria
from ludens.games.description import Description
from ludens.games.formulas import UNMADE, ZERO, Formula, make, name, number
from ludens.games.formulas.parser import Span, free_scope
from ludens.games.letters import GameWithLetters
from ludens.games.profiles import assess
from ludens.games.rationals import rational
from ludens.games.trees.policies import as_policy, assess_policy
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.games.written import FormulaTable, FormulaTree, fault_in, is_simultaneous, written_form
from ludens.numerics.real_algebra.cases import EXCLUDED, Leaf, as_cases, decomposed
from ludens.numerics.real_algebra.cells import Range, moved, written
from ludens.numerics.real_algebra.formulas import Exactly, Unmade, approximate
from ludens.numerics.real_algebra.reals import Intractable, Undefined, Value, compare, exactly, sign
from ludens.results import Solution
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_LETTERS, MAX_SIGNS

Known = Mapping[str, Value]
STABLE = "ess"
_NOT_SYMMETRIC = (
    "With letters, 'ess' is for a symmetric table of two players, with their actions in the same "
    "order."
)


@dataclass(frozen=True)
class FormulaEquilibrium:
    """An equilibrium of a table or a tree, whose probabilities and payoffs may be formulas."""

    strategies: tuple[Any, ...]
    payoffs: tuple[Any, ...]
    regret: Fraction = Fraction(0)


@dataclass(frozen=True)
class LetterCase:
    """Where the letters meet a condition, the equilibria are these.

    A subgame-perfect case lists the extreme equilibria subgame by subgame. Where a player is
    indifferent, there may be mixed ones as well.

    Attributes:
        when: The condition, as a formula that can be called with values of the letters.
        equilibria: Their probabilities, choices and payoffs are numbers or such formulas.
        complete: Whether they are all the extreme ones, or with real choices all the pure ones.
        example: Values for the letters at which the formulas were checked.
        connected: Whether a table has infinitely many equilibria, between those listed.
    """

    when: Formula
    equilibria: tuple[Any, ...]
    complete: bool
    example: Mapping[str, Any]
    connected: bool = False


@dataclass(frozen=True, kw_only=True)
class Cases:
    """The cases do not overlap, and cover all values that are `assumed` and that make a game.

    Attributes:
        form: The table or tree, if the game is finite.
        alike: The groups whose members were held to playing alike.
    """

    cases: tuple[LetterCase, ...]
    assumed: Formula
    form: FormulaTable | FormulaTree | None = None
    alike: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Answer:
    equilibria: tuple[Any, ...]
    complete: bool
    concept: str
    connected: bool = False


@dataclass(frozen=True)
class _Method:
    """How to solve one form of the game, to hand over an equilibrium, and to check an answer."""

    solve: Callable[[Known], _Answer]
    record: Callable[[Any], Any]
    confirms: Callable[[Known, Sequence[Any]], bool]
    form: FormulaTable | FormulaTree | None = None
    alike: tuple[str, ...] = ()


def letter_cases(
    game: GameWithLetters,
    concept: str = NASH,
    *,
    assume: str | None = None,
    symmetric: bool = False,
) -> Solution[Cases]:
    MAX_LETTERS.require(len(game.letters))
    assumed, positive = assumptions(game, assume)
    obstacle = ""
    try:
        for method in _methods(game, concept, symmetric=symmetric):
            is_trial = (
                isinstance(game.written, Description)
                and game.written.groups
                and not (method.alike or method.form)
            )
            try:
                with exactly(MAX_SIGNS // (10 if is_trial else 1)):
                    return _solved(game, method, assumed, positive)
            except Intractable as error:
                obstacle = str(error)
    except Intractable as error:
        obstacle = str(error)
    except Unmade:
        raise InputError(f"A formula {fault_in(UNMADE)}.") from None
    raise cannot_be_free(obstacle)


def cannot_be_free(obstacle: str) -> InputError:
    return InputError(
        f"The letters cannot be left free, since {obstacle}. Leave fewer free, narrow them with "
        "--assume, or give them values and use `ludens sweep`."
    )


def assumptions(game: GameWithLetters, assume: str | None) -> tuple[Formula, set[str]]:
    """A letter is positive unless the user compares it with zero, or with less."""
    parts = Span(str(assume), "The assumption").split(",") if assume else ()
    given = make("and", *map(free_scope(game.letters).amount, parts))
    positive = set(game.letters) - set(game.signed)
    for node in given.nodes():
        if (
            node.is_condition
            and len(node.parts) == 2
            and any(own.is_number and own.value <= 0 for own in node.parts)
        ):
            positive -= node.names if len(node.names) == 1 else set()
    sizes = game.written.groups.values() if isinstance(game.written, Description) else ()
    conditions = [
        make(">", name(own), ZERO)
        for own in game.letters
        if own in positive and name(own) not in sizes
    ]
    conditions += [make(">=", size, number(2)) for size in sizes if size.names]
    every = (part for own in (given, *game.assumed, *conditions) for part in _conjuncts(own))
    return make("and", *dict.fromkeys(every)), positive


def _conjuncts(condition: Formula) -> list[Formula]:
    if condition.operation != "and":
        return [condition]
    return [part for own in condition.parts for part in _conjuncts(own)]


def _methods(game: GameWithLetters, concept: str, *, symmetric: bool) -> Iterator[_Method]:
    own = game.written
    if isinstance(own, Description):
        check_prior(own, concept if not own.is_finite else NASH)
    if concept == STABLE:
        yield _stable(written_form(own) if isinstance(own, Description) and own.is_finite else own)
    elif isinstance(own, Description) and not own.is_finite:
        yield from (
            _continuous(Exact(flat, concept, symmetric=symmetric))
            for flat in flattenings(own, symmetric=symmetric)
        )
    elif concept in CAUTIOUS:
        raise InputError("With letters, a finite game is solved for 'nash' or 'subgame-perfect'.")
    else:
        form = written_form(own) if isinstance(own, Description) else own
        is_typed = isinstance(own, Description) and is_simultaneous(own.one_by_one())
        method = (
            _table(form)
            if isinstance(form, FormulaTable)
            else _tree(form, concept, is_typed=is_typed)
        )
        yield _symmetric(method) if symmetric else method


def _continuous(solver: Exact) -> _Method:
    fixed = [
        move
        for move in solver.flat.game.moves
        if move.is_real and move.needs <= {*solver.flat.whole.letters}
    ]

    def solve(known: Known) -> _Answer:
        if any(
            low is not None and high is not None and compare(low, high) > 0
            for low, high in (ends_of(own, known) for own in fixed)
        ):
            raise Undefined
        found = solver(known)
        return _Answer(tuple(in_order(solver.flat, found.plays)), found.complete, found.concept)

    def confirms(point: Known, pieces: Sequence[Any]) -> bool:
        """Solving again with numbers must give the same payoffs."""
        first, second = (
            {
                f"{approximate(p):.9g}"
                for piece in own
                if not piece.ranges
                for p in representative(piece).payoffs
            }
            for own in (pieces, solve(point).equilibria)
        )
        return first <= second or any(piece.ranges for piece in solve(point).equilibria)

    return _Method(
        solve, Recorder(solver.flat).equilibrium, confirms, alike=tuple(solver.flat.alike)
    )


def _numbers(values: Sequence[Value]) -> list[Any]:
    own = [Recorder().amount(value) for value in values]
    return own if all(isinstance(value, Fraction) for value in own) else list(map(float, own))


def _is_right(worth: Any, profile: Profile) -> bool:
    scale = 1e-9 * (1 + max(abs(float(own)) for own in worth.payoffs))
    return worth.regret <= scale and all(
        isclose(a, approximate(b), abs_tol=scale)
        for a, b in zip(worth.payoffs, profile.payoffs, strict=True)
    )


def _finite(amount: Any) -> Fraction:
    if isinstance(amount, float) and not isfinite(amount):
        raise InputError("A case starts at a value above 1e308. Use smaller numbers in the game.")
    return Fraction(amount)


def _nearest(point: Known) -> dict[str, Formula]:
    return {letter: number(_finite(Recorder().amount(own))) for letter, own in point.items()}


def _table(table: FormulaTable) -> _Method:
    def record(own: Profile) -> FormulaEquilibrium:
        amount = Recorder().amount
        return FormulaEquilibrium(
            tuple(tuple(map(amount, each)) for each in own.strategies),
            tuple(map(amount, own.payoffs)),
        )

    def solve(known: Known) -> _Answer:
        profiles, complete = table_equilibria(table, known)
        strategies = Counter(
            (k, written(each)) for own in profiles for k, each in enumerate(own.strategies)
        )
        return _Answer(
            tuple(profiles), complete, NASH, complete and max(strategies.values(), default=0) > 1
        )

    def confirms(point: Known, profiles: Sequence[Profile]) -> bool:
        game = table.at(_nearest(point))
        return all(
            _is_right(assess(game, tuple(tuple(_numbers(each)) for each in own.strategies)), own)
            for own in profiles
        )

    return _Method(solve, record, confirms, table)


def _tree(tree: FormulaTree, concept: str, *, is_typed: bool) -> _Method:
    if fault := recall_fault(shape := tree.shape):
        raise ImperfectRecall(
            f"{fault} Letters can be left free only in a game with perfect recall."
        )
    solver = TreeSolver(tree, perfect=concept == PERFECT)

    def record(own: Profile) -> FormulaEquilibrium:
        amount = Recorder().amount
        plans = [
            {shape.labels[s]: tuple(map(amount, own.strategies[s])) for s in shape.sets_of(k)}
            for k in range(len(shape.players))
        ]
        return FormulaEquilibrium(
            tuple(tuple(plan.values()) if is_typed else plan for plan in plans),
            tuple(map(amount, own.payoffs)),
        )

    def solve(known: Known) -> _Answer:
        profiles, complete = solver(known)
        return _Answer(tuple(profiles), complete, "bayes-nash" if is_typed else concept)

    def confirms(point: Known, profiles: Sequence[Profile]) -> bool:
        game = tree.at(_nearest(point))
        policies = (
            _numbers([p for _, each in sorted(own.strategies.items()) for p in each])
            for own in profiles
        )
        return all(
            _is_right(assess_policy(game, as_policy(game, policy)), own)
            for policy, own in zip(policies, profiles, strict=True)
        )

    return _Method(solve, record, confirms, tree)


def _symmetric(method: _Method) -> _Method:
    table = method.form
    if not isinstance(table, FormulaTable) or len({*map(tuple, table.actions)}) > 1:
        raise InputError(
            "With letters, --symmetric is for a table whose players have the same actions."
        )

    def solve(known: Known) -> _Answer:
        answer = method.solve(known)
        kept = (
            own
            for own in answer.equilibria
            if not any(
                compare(a, b)
                for each in own.strategies
                for a, b in zip(each, own.strategies[0], strict=True)
            )
        )
        # In a degenerate game a symmetric equilibrium need not be extreme.
        return replace(answer, equilibria=tuple(kept), complete=False)

    return replace(method, solve=solve)


def _stable(table: Any) -> _Method:
    if not isinstance(table, FormulaTable):
        raise InputError(_NOT_SYMMETRIC)

    def solve(known: Known) -> _Answer:
        if (profiles := stable_profiles(table, known)) is None:
            raise InputError(_NOT_SYMMETRIC)
        return _Answer(tuple(profiles), True, STABLE)

    return replace(_table(table), solve=solve)


def _form(answer: _Answer) -> Hashable:
    return frozenset(Counter(map(written, answer.equilibria)).items()), answer.connected


def solved_throughout(
    letters: Sequence[str], solve: Callable[[Known], Any], assumed: Formula, positive: set[str]
) -> list[Leaf[Any]]:
    """The answer in each cell of the letters' values that meets the assumption."""

    def answer(known: Known) -> Any:
        try:
            return solve(known) if Exactly(known).holds(assumed) else None
        except Undefined:
            return EXCLUDED

    def domain(position: int, _: Known) -> tuple[Any, None]:
        return fmpq(0) if letters[position] in positive else None, None

    return list(decomposed(letters, domain, answer, (False, False)))


def _solved(
    game: GameWithLetters, method: _Method, assumed: Formula, positive: set[str]
) -> Solution[Cases]:
    leaves = solved_throughout(game.letters, method.solve, assumed, positive)
    if all(leaf.result is EXCLUDED for leaf in leaves):
        raise InputError(
            f"No values of the letters make a game and meet the assumption {assumed}. A letter is "
            "positive unless you compare it with 0 or less."
        )
    cases = []
    for case in as_cases(leaves, _form):
        point = example_in(case.leaves[0])
        named = {own.name: value for own, value in point.items()}
        if not method.confirms(named, moved(case.result, point).equilibria):
            if not all(isinstance(own, fmpq) for own in point.values()):
                raise Intractable("rounding spoils the check of a case at an irrational value")
            raise AssertionError("A case failed its check.")
        cases.append(
            LetterCase(
                case.when if case.when.names else assumed,
                tuple(map(method.record, case.result.equilibria)),
                all(leaf.result.complete for leaf in case.leaves),
                {letter: Recorder().amount(own) for letter, own in named.items()},
                case.result.connected,
            )
        )
    concept = next(leaf.result.concept for leaf in leaves if leaf.result is not EXCLUDED)
    details = Cases(cases=tuple(cases), assumed=assumed, form=method.form, alike=method.alike)
    return Solution(
        game=game,
        concept=concept,
        complete=all(own.complete for own in cases),
        method="algebra",
        details=details,
    )


def example_in(leaf: Leaf[Any]) -> dict[Any, Value]:
    """A point of the cell, in numbers that are as round as it allows."""
    point: dict[Any, Value] = {}
    for letter, place in zip(leaf.letters, leaf.places, strict=True):
        if not isinstance(own := moved(place, point), Range):
            point[letter] = own
            continue
        middle = own.middle
        if own.low is not None and own.high is None:
            middle = 2 * own.low * sign(own.low) + 2
        rough = _finite(approximate(middle))
        nearest = (rational(Fraction(round(rough * 2**k), 2**k)) for k in range(200))
        point[letter] = next((value for value in nearest if own.holds(value)), middle)
    return point
