"""What the exact solvers hand each other: plays, and the sets that moves range over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from flint import fmpq

from ludens.games.description import Interval, Move
from ludens.games.formulas import Formula
from ludens.numerics.real_algebra.calculus import (
    Maximum,
    highest,
    integrals,
    maximum,
    measured,
    stieltjes,
)
from ludens.numerics.real_algebra.cells import (
    Cell,
    End,
    Piece,
    Range,
    joined,
    moved,
    sweep,
    written,
)
from ludens.numerics.real_algebra.formulas import Exactly, formula_of
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    compare,
    sign,
    variables_of,
)

INTUITIVE = "intuitive criterion"

Result = TypeVar("Result")
# By name: a function, a label, or None for a move that was not made.
Known = Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    """A choice where some draws have these values, and others lie in these ranges."""

    choice: Any
    values: dict[str, Any] = field(default_factory=dict)
    ranges: tuple[Range, ...] = ()


@dataclass(frozen=True)
class Rule:
    """A choice that depends on chance."""

    cases: tuple[Case, ...]

    def at(self, value: Value) -> Any:
        """The choice of a rule of one real draw, whose cases are in order."""
        for case in self.cases:
            own = case.ranges[0]
            if case is self.cases[-1] or own.high is None or compare(value, own.high) < 0:
                return moved(case.choice, {own.variable: value})


@dataclass(frozen=True, kw_only=True)
class Spread(Interval):
    """A draw with a distribution function, in the name of its move, and with atoms."""

    cdf: Formula
    atoms: tuple[tuple[Formula, Formula], ...]


@dataclass(frozen=True)
class Play:
    """The choices from some point on, and each player's expected payoff once all are known.

    Attributes:
        tags: Refinements that it meets.
    """

    choices: dict[str, Any] = field(default_factory=dict)
    payoffs: tuple[Value, ...] = ()
    tags: tuple[str, ...] = ()


Plays = list[Piece[Play]]


def preceded(choices: Known, plays: Sequence[Piece[Play]]) -> Plays:
    return [
        Piece(
            Play({**choices, **own.result.choices}, own.result.payoffs, own.result.tags), own.ranges
        )
        for own in plays
    ]


def rule_of(cases: Sequence[Case]) -> Any:
    """The rule, with rules inside it spelled out, or the choice itself if it is always the same."""
    flat: list[Case] = []
    for case in cases:
        for inner in case.choice.cases if isinstance(case.choice, Rule) else [Case(case.choice)]:
            flat.append(
                Case(inner.choice, {**case.values, **inner.values}, case.ranges + inner.ranges)
            )
    first = flat[0].choice
    used = variables_of(first) & {own.variable for case in flat for own in case.ranges}
    is_constant = not used and len({written(case.choice) for case in flat}) == 1
    return first if is_constant else Rule(tuple(flat))


def rules_of(cases: Sequence[Case]) -> dict[str, Any]:
    """From all the choices in each case, to each choice in all the cases."""
    names = dict.fromkeys(name for case in cases for name in case.choice)
    return {
        name: rule_of([Case(own.choice.get(name), own.values, own.ranges) for own in cases])
        for name in names
    }


def finite_values(known: Known) -> dict[str, Formula]:
    """The labels and fractions among the values, as formulas."""
    return {move: formula_of(own) for move, own in known.items() if isinstance(own, str | fmpq)}


def ends_of(move: Move, known: Known) -> tuple[End, End]:
    assert isinstance(move.among, Interval)
    value = Exactly(known)
    low, high = (None if end is None else value(end) for end in (move.among.low, move.among.high))
    return low, high


def options_of(move: Move, known: Known) -> list[tuple[Any, Formula | None]]:
    """The values of a finite move, each with its probability if it has one."""
    if isinstance(move.among, Interval):
        used = {name: known[name] for own in move.among.formulas for name in own.names}
        move = move.given({name: formula_of(value) for name, value in used.items()})
    own = move.choices
    return list(
        zip(map(Exactly(known), own.values), own.chances or [None] * len(own.values), strict=True)
    )


def each_choice(
    move: Move, known: Known, function: Callable[[Any], Sequence[Piece[Result]]]
) -> list[Piece[Result]]:
    """The pieces that a function gives, over everything that the mover can choose."""
    if not Exactly(known).holds(move.when):
        return list(function(None))
    if move.is_real:
        return joined(sweep(move.name, *ends_of(move, known), function))
    return [piece for value, _ in options_of(move, known) for piece in function(value)]


def best_choices(
    move: Move,
    known: Known,
    function: Callable[[Any], tuple[Value | None, Result]],
    *,
    locally: bool = False,
) -> Maximum[Result]:
    """The maximum of a function over everything that the mover can choose."""
    is_made = Exactly(known).holds(move.when)
    if is_made and move.is_real:
        return maximum(move.name, *ends_of(move, known), function, locally=locally)
    values = [value for value, _ in options_of(move, known)] if is_made else [None]
    return highest([Cell(own, measured(function, own, False)) for own in values], is_interval=False)


def is_among(choice: Any, best: Maximum[Any]) -> bool:
    """Whether the maximum is reached at this choice."""
    for cell in (best.cells[k] for k in best.reached):
        if own := cell.range:
            if own.holds(choice):
                return True
        elif isinstance(choice, Value) and isinstance(cell.value, Value):
            if not compare(choice, cell.value):
                return True
        elif choice == cell.value:
            return True
    return False


def chances_of(draw: Move, known: Known) -> list[tuple[Any, Value]]:
    """The values of a finite draw that can come up, with their probabilities."""
    found = [(value, Exactly(known)(chance)) for value, chance in options_of(draw, known) if chance]
    if any(sign(chance) < 0 for _, chance in found) or compare(
        sum((p for _, p in found), fmpq(0)), fmpq(1)
    ):
        raise Undefined
    return [(value, chance) for value, chance in found if sign(chance)]


def averaged(
    draw: Move, known: Known, function: Callable[[Any], tuple[Sequence[Value], Result]]
) -> tuple[list[Value], list[Case]]:
    """The means of the first things that a function returns of a draw, and the rest by case."""
    if not Exactly(known).holds(draw.when):
        values, rest = function(None)
        return list(values), [Case(rest)]
    if isinstance(spread := draw.among, Spread):
        exactly, stem = Exactly(known), draw.name.partition(" ")[0]
        atoms = [(exactly(point), exactly(chance)) for point, chance in spread.atoms]
        means = stieltjes(
            draw.name,
            ends_of(draw, known),
            lambda x: Exactly({stem: x})(spread.cdf),
            atoms,
            lambda x: function(x)[0],
        )
        return means, []
    if not draw.is_real:
        found = [(chance, *function(value), value) for value, chance in chances_of(draw, known)]
        weighted = ([chance * own for own in values] for chance, values, _, _ in found)
        totals = [sum(own, fmpq(0)) for own in zip(*weighted, strict=True)]
        return totals, [Case(rest, {draw.name: value}) for _, _, rest, value in found]
    low, high = ends_of(draw, known)
    assert low is not None
    assert high is not None
    if (order := compare(high, low)) < 0:
        raise Undefined
    if not order:
        values, rest = function(low)
        return list(values), [Case(rest)]
    totals, cells = integrals(draw.name, low, high, function)
    cases = [Case(cell.result, ranges=(cell.range,)) for cell in cells if cell.range]
    return [own / (high - low) for own in totals], cases


def expected(
    draws: Sequence[Move], known: Known, function: Callable[[Known], Sequence[Value]]
) -> Sequence[Value]:
    """The means of a function's values over draws that follow each other."""
    if not draws:
        return function(known)
    first, *rest = draws
    # A line that does not apply leaves the value that an earlier line of its name drew.
    if known.get(first.name) is not None and not Exactly(known).holds(first.when):
        return expected(rest, known, function)
    return averaged(
        first, known, lambda own: (expected(rest, {**known, first.name: own}, function), None)
    )[0]


def only(plays: Sequence[Piece[Play]], why: str) -> Play:
    if len(plays) != 1 or plays[0].ranges:
        raise Intractable(why)
    return plays[0].result


def representative(piece: Piece[Play]) -> Play:
    """The play in the middle of its ranges."""
    while piece.ranges:
        own = piece.ranges[0]
        piece = moved(Piece(piece.result, piece.ranges[1:]), {own.variable: own.middle})
    return piece.result
