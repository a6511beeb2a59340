"""Covering an interval with cells, and sets of points as unions of cylindrical cells."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import count
from typing import Any, Generic, TypeVar

from flint import arb, ctx, fmpq

from ludens.numerics.real_algebra.reals import (
    Finding,
    Intractable,
    Real,
    Undefined,
    Value,
    Variable,
    at,
    ball,
    coefficients,
    compare,
    key,
    precisions,
    session,
    sign,
    sign_here,
)
from ludens.numerics.real_algebra.roots import cuts, plain_factors

Result = TypeVar("Result")
Given = TypeVar("Given", covariant=True)
Other = TypeVar("Other")
# None is an infinite end.
End = Value | None

# With so many random bits, a sample falls on a root about once in a million million tries.
_SAMPLE_BITS = 40
_TINY = fmpq(1, 2**90)


@dataclass(frozen=True)
class Range:
    """The values of a variable between two functions of the variables further out."""

    variable: Variable
    low: End
    high: End
    closed: tuple[bool, bool] = (False, False)

    @property
    def middle(self) -> Value:
        """Its midpoint, or if it has no end, a point within it."""
        if self.low is None:
            return fmpq(0) if self.high is None else self.high - 1
        return self.low + 1 if self.high is None else (self.low + self.high) / 2

    def holds(self, value: Value) -> bool:
        ends = zip((self.low, self.high), (1, -1), self.closed, strict=True)
        return all(
            end is None or compare(value, end) * side + is_in > 0 for end, side, is_in in ends
        )


@dataclass(frozen=True)
class Cell(Generic[Given]):
    """What a function gave at a point, or throughout an open `range`, whose variable is `value`."""

    value: Any
    result: Given
    range: Range | None = None


def variable_named(name: str) -> Variable:
    """One that no sweep is using."""
    own = session()
    made = (own.symbol((name, k), lambda: Variable(name)) for k in count())
    return next(variable for variable in made if variable.sample is None)


def _fraction(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def sample_between(low: End, high: End) -> fmpq:
    """A rational number strictly between the values of two functions at the samples."""
    ends: list[Any] = [low, high]
    for bits in precisions() if isinstance(low, Real) or isinstance(high, Real) else ():
        with ctx.workprec(bits):
            balls = [None if own is None else ball(own) for own in (low, high)]
            if all(own is None or own.is_finite() for own in balls):
                ends = [
                    None if own is None else _fraction(side(own))
                    for own, side in zip(balls, (arb.upper, arb.lower), strict=True)
                ]
                if ends[0] is None or ends[1] is None or ends[0] < ends[1]:
                    break
    least, most = ends
    if least is None:
        least = fmpq(-1) if most is None else most - 1 - abs(most)
    width = 1 + abs(least) if most is None else most - least
    unit = fmpq(2) ** int(width.p.bit_length() - width.q.bit_length() - _SAMPLE_BITS)
    share = fmpq(
        2 ** (_SAMPLE_BITS - 1) + session().generator.getrandbits(_SAMPLE_BITS),
        2 ** (_SAMPLE_BITS + 1),
    )
    return ((least + width * share) / unit).floor() * unit


@contextmanager
def sampled(variable: Variable, low: End, high: End) -> Iterator[Real]:
    """The variable as the innermost one, at a generic point of an open interval."""
    swept = session().swept
    variable.sample, variable.level, variable.noted = sample_between(low, high), len(swept), {}
    variable.is_positive = isinstance(low, fmpq) and low >= 0
    swept.append(variable)
    try:
        yield variable.real
    finally:
        swept.pop()
        variable.sample = None


def sweep(
    name: str,
    low: End,
    high: End,
    function: Callable[[Value], Result],
    closed: tuple[bool, bool] = (True, True),
    *,
    points: bool = True,
) -> list[Cell[Result]]:
    """Cells that cover an interval, from its low end, with the function's result in each.

    Args:
        points: Also run it where the open cells meet. An integral has no need to.
    """
    if low is not None and high is not None and (order := compare(low, high)) >= 0:
        return [Cell(low, function(low))] if points and not order and all(closed) else []
    variable, cells = variable_named(name), list[Cell[Result]]()
    roots: dict[Hashable, list[Value]] = {}
    waiting: list[Any] = [high] * (closed[1] and high is not None) + [Range(variable, low, high)]
    waiting += [low] * (closed[0] and low is not None)
    while waiting:
        if isinstance(own := waiting.pop(), Cell):
            cells.append(own)
        elif not isinstance(own, Range):
            cells += [Cell(own, function(own))] if points else []
        else:
            with sampled(variable, own.low, own.high) as value:
                try:
                    result = function(value)
                except Finding:
                    _nearest(own, roots)
                    raise
                below, above = _nearest(own, roots)
            waiting += [replace(own, low=above), above] * (above is not own.high)
            waiting.append(Cell(value, result, Range(variable, below, above)))
            waiting += [below, replace(own, high=below)] * (below is not own.low)
    return cells


def just_above(name: str, function: Callable[[Real], Result]) -> Result:
    """What a function gives for all positive numbers that are small enough."""
    with sampled(variable := variable_named(name), fmpq(0), _TINY) as value:
        try:
            return function(value)
        finally:
            for noted in list(variable.noted.values()):
                for factor in plain_factors(noted, variable):
                    lowest = next(filter(None, map(sign, coefficients(factor, variable))), 0)
                    if lowest != sign_here(factor):
                        raise Intractable("two numbers are too close to tell apart")


def _nearest(gap: Range, roots: dict[Hashable, list[Value]]) -> tuple[End, End]:
    """The nearest roots around the sample, or the gap's own ends. That they stay so is noted."""
    variable, found = gap.variable, dict[Hashable, Value]()
    for known, polynomial in list(variable.noted.items()):
        if known not in roots:
            roots[known] = list(cuts(polynomial, variable))
        found |= {key(root): root for root in roots[known]}
    sides: dict[int, list[Value]] = {-1: [], 1: []}
    for root in found.values():
        if not (side := sign_here(root - variable.sample)):
            raise Intractable("a sample fell on a root")
        sides[side].append(root)
    ends = []
    for side, end in ((-1, gap.low), (1, gap.high)):
        rivals = sides[side] if end is None else [end, *sides[side]]
        for root in sides[side]:
            end = root if end is None or sign_here(root - end) == -side else end
        for rival in rivals:
            if end is not None and rival is not end:
                compare(rival, end)
        ends.append(end)
    if ends[0] is not None and ends[1] is not None:
        compare(ends[0], ends[1])
    return ends[0], ends[1]


def mapped(thing: Any, change: Callable[[Any], Any]) -> Any:
    """Tuples, mappings and data classes, with each function and variable in them changed."""
    if isinstance(thing, Real | fmpq | Variable):
        return change(thing)
    if isinstance(thing, tuple | list):
        return tuple(mapped(own, change) for own in thing)
    if isinstance(thing, dict):
        return {name: mapped(own, change) for name, own in thing.items()}
    if is_dataclass(thing) and not isinstance(thing, type):
        return replace(
            thing, **{own.name: mapped(getattr(thing, own.name), change) for own in fields(thing)}
        )
    return thing


def moved(thing: Result, values: Mapping[Variable, Value]) -> Result:
    """`at`, for everything in a structure."""
    return mapped(thing, lambda own: own if isinstance(own, Variable) else at(own, values))


def written(thing: Any) -> Hashable:
    """Equal for structures whose functions are written alike."""
    if isinstance(thing, tuple | list):
        return tuple(map(written, thing))
    if isinstance(thing, dict):
        return frozenset((name, written(own)) for name, own in thing.items())
    if is_dataclass(thing):
        return tuple(written(getattr(thing, own.name)) for own in fields(thing))
    return key(thing)


@dataclass(frozen=True)
class Piece(Generic[Result]):
    """Something that is a function of variables, each in a range that may depend on those before.

    With no ranges it stands for one thing.
    """

    result: Result
    ranges: tuple[Range, ...] = ()

    def within(
        self, function: Callable[[Result], Sequence["Piece[Other]"]]
    ) -> list["Piece[Other]"]:
        """The pieces that a function gives for the things in this one, over all of its points."""
        if not self.ranges:
            return list(function(self.result))
        first, rest = self.ranges[0], Piece(self.result, self.ranges[1:])

        def inner(value: Value) -> list[Piece[Other]]:
            return moved(rest, {first.variable: value}).within(function)

        return joined(sweep(first.variable.name, first.low, first.high, inner, first.closed))

    def where(self, test: Callable[[Result], bool]) -> list["Piece[Result]"]:
        return self.within(lambda own: [Piece(own)] if test(own) else [])


def joined(cells: Sequence[Cell[Sequence[Piece[Result]]]]) -> list[Piece[Result]]:
    """The pieces of a sweep's cells, with those that continue each other made one."""
    pieces: list[Piece[Result]] = []
    # The positions of the pieces that reach the last cell, with the forms that they have there.
    reaching: dict[Hashable, int] = {}
    before: Cell[Any] | None = None
    for cell in cells:
        now: dict[Hashable, int] = {}
        if cell.range is None:
            ends = _at_end(pieces, reaching, cell.value) if before and before.range else {}
            for piece in cell.result:
                if (position := ends.get(form := written(piece))) is None:
                    position = len(pieces)
                    pieces.append(piece)
                else:
                    pieces[position] = _extended(pieces[position], cell.value, closed=True)
                now[form] = position
        for piece in cell.result if cell.range else ():
            assert cell.range
            whole = Piece(piece.result, (cell.range, *piece.ranges))
            start = (
                None
                if before is None or before.range
                else _form_at(piece, cell.range.variable, before.value)
            )
            position = reaching.pop(start, None)
            if position is not None and before and written(pieces[position]) == start:
                pieces[position] = Piece(
                    piece.result, (replace(cell.range, closed=(True, False)), *piece.ranges)
                )
            elif position is not None and written(_inner(pieces[position])) == written(piece):
                pieces[position] = _extended(pieces[position], cell.range.high, closed=False)
            else:
                position = len(pieces)
                pieces.append(whole)
            now[written(piece)] = position
        reaching, before = now, cell
    return pieces


def _inner(piece: Piece[Result]) -> Piece[Result]:
    return Piece(piece.result, piece.ranges[1:])


def _extended(piece: Piece[Result], high: End, *, closed: bool) -> Piece[Result]:
    first = replace(piece.ranges[0], high=high, closed=(piece.ranges[0].closed[0], closed))
    return Piece(piece.result, (first, *piece.ranges[1:]))


def _at_end(
    pieces: Sequence[Piece[Any]], reaching: Mapping[Hashable, int], end: Value
) -> dict[Hashable, int]:
    return {
        _form_at(_inner(pieces[k]), pieces[k].ranges[0].variable, end): k for k in reaching.values()
    }


def _form_at(piece: Piece[Any], variable: Variable, point: Value) -> Hashable:
    try:
        return written(moved(piece, {variable: point}))
    except (Undefined, Intractable):
        return None
