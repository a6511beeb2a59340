"""Limits, integrals and global maxima of functions that are given cell by cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import factorial
from typing import Any, Generic, TypeVar

from flint import fmpq

from ludens.numerics.real_algebra.cells import Cell, End, Piece, Range, just_above, moved, sweep
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Real,
    Undefined,
    Value,
    Variable,
    at,
    coefficients,
    compare,
    denominator,
    derivative,
    factors,
    numerator,
    session,
    sign,
    sign_here,
    variables_of,
)
from ludens.numerics.real_algebra.roots import Exponential, Logarithm, Power, Radical, horner, log

Result = TypeVar("Result")

_MAX_ORDER = 4


def limit(value: Value, variable: Variable, end: End, side: int) -> Value | None:
    """A function's limit at its cell's low (-1) or high (1) end, or None if it has no bound."""
    if variable not in variables_of(value):
        return value
    top, bottom = numerator(value), denominator(value)
    if end is None:
        for own in _involved(top, variable):
            slope = (
                derivative(own.arguments[0], variable) if isinstance(own, Exponential) else fmpq(0)
            )
            if variable not in variables_of(slope) | variables_of(bottom) and sign(slope) == -side:
                return limit(coefficients(top, own)[0] / bottom, variable, end, side)
        if any(own is not variable for own in _involved(value, variable)):
            raise Intractable("a limit at infinity involves roots, logarithms or exponentials")
        above, below = coefficients(top, variable), coefficients(bottom, variable)
        if len(above) > len(below) and sign(above[-1]):
            return None
        return above[-1] / below[-1] if len(above) == len(below) and sign(below[-1]) else fmpq(0)
    try:
        for own in (own for own in _involved(top, variable) if isinstance(own, Power)):
            base, exponent = own.arguments
            plain, *parts = coefficients(top, own)
            if len(parts) != 1 or sign(at(base, {variable: end})):
                continue
            # The power outweighs a pole of a lower order.
            if (
                sign(exponent + _order(parts[0], base, variable) - _order(bottom, base, variable))
                > 0
            ):
                return limit(plain / bottom, variable, end, side)
        for own in (own for own in _involved(top, variable) if isinstance(own, Logarithm)):
            plain, *parts = coefficients(top, own)
            is_plain = len(parts) == 1 and not _involved(parts[0], variable)[1:]
            if (
                is_plain
                and not sign(at(own.arguments[0], {variable: end}))
                and not sign(at(parts[0], {variable: end}))
                and sign(at(bottom, {variable: end}))
            ):
                # As x log x tends to 0.
                return limit(plain / bottom, variable, end, side)
        for _ in range(_MAX_ORDER):
            upper, lower = at(top, {variable: end}), at(bottom, {variable: end})
            if sign(lower):
                return upper / lower
            if sign(upper):
                return None
            # L'Hôpital's rule.
            ratio = derivative(top, variable) / derivative(bottom, variable)
            top, bottom = numerator(ratio), denominator(ratio)
    except Undefined:
        pass
    raise Intractable("a limit is out of reach")


def _order(polynomial: Value, factor: Value, variable: Variable) -> int:
    """How often an irreducible polynomial in the variable divides another."""
    return sum(k for own, k in factors(polynomial)[1] if variable not in variables_of(own / factor))


def _involved(value: Value, variable: Variable) -> list[Any]:
    return (
        [own for own in value.symbols if variable in own.variables]
        if isinstance(value, Real)
        else []
    )


def antiderivative(value: Value, variable: Variable) -> Value:
    """For a polynomial times a power, root, logarithm or exponential of a linear function."""
    inner = [own for own in _involved(value, variable) if own is not variable]
    bottom = denominator(value)
    poles = [(own, k) for own, k in factors(bottom)[1] if variable in own.variables]
    if not inner and not poles:
        terms = coefficients(numerator(value), variable)
        return (
            horner([fmpq(0), *(own / (k + 1) for k, own in enumerate(terms))], variable.real)
            / bottom
        )
    if logarithm := next(
        (
            own
            for own in inner
            if isinstance(own, Logarithm) and own not in getattr(bottom, "symbols", ())
        ),
        None,
    ):
        plain, *parts = (own / bottom for own in coefficients(numerator(value), logarithm))
        if (
            len(parts) == 1
            and not _involved(whole := antiderivative(parts[0], variable), variable)[1:]
        ):
            # By parts.
            return whole * logarithm.real + antiderivative(
                plain - whole * logarithm.derivative(variable), variable
            )
    line = inner[0].arguments[0] if inner else poles[0][0]
    slope = derivative(line, variable)
    is_simple = len(inner) < 2 and len(poles) < 2 and variable not in variables_of(slope)
    if is_simple and inner and isinstance(inner[0], Exponential) and not poles:
        plain, *parts = (own / bottom for own in coefficients(numerator(value), inner[0]))
        total = antiderivative(plain, variable)
        for power, part in enumerate(parts, 1):
            while isinstance(part, Real) or part:  # By parts.
                total += inner[0].real ** power * (part := part / (slope * power))
                part = -derivative(part, variable)
        return total
    if is_simple and (not inner or isinstance(inner[0], Radical | Power)):
        return _of_powers(value, variable, line, inner[0] if inner else None)
    raise Intractable("an integral has no simple form")


def _of_powers(
    value: Value, variable: Variable, line: Value, root: Radical | Power | None
) -> Value:
    """The antiderivative of a sum of whole or fractional powers of a linear function."""
    slope, bottom, pole = derivative(line, variable), denominator(value), 0
    while variable in variables_of(bottom) and variable not in variables_of(
        denominator(bottom / line)
    ):
        bottom, pole = bottom / line, pole + 1
    if variable in variables_of(bottom):
        raise Intractable("an integral has no simple form")
    zero = {variable: variable.real - line / slope}
    total: Value = fmpq(0)
    for share, part in enumerate(
        coefficients(numerator(value), root) if root else [numerator(value)]
    ):
        for order in range(len(coefficients(part, variable))):
            # Taylor's expansion in the linear function.
            weight = at(part, zero) / (factorial(order) * slope ** (order + 1) * bottom)
            part, whole = derivative(part, variable), order - pole + 1
            if root and share:
                total += (
                    weight
                    * line**whole
                    * root.real**share
                    / (whole + share * (fmpq(1, root.degree) if root.degree else root.arguments[1]))
                )
            else:
                total += weight * (line**whole / whole if whole else log(line * sign(line)))
    return total


def integrals(
    name: str, low: End, high: End, function: Callable[[Value], tuple[Sequence[Value], Result]]
) -> tuple[list[Value], list[Cell[Result]]]:
    """The integral of each of the first things that a function returns, and the rest by cell."""

    def antiderivatives(point: Any) -> tuple[list[Value], Result]:
        values, result = function(point)
        return [antiderivative(value, point.symbols[0]) for value in values], result

    cells = sweep(name, low, high, antiderivatives, points=False)
    parts = ([_rise(whole, cell.range) for whole in cell.result[0]] for cell in cells if cell.range)
    totals = [sum(own, fmpq(0)) for own in zip(*parts, strict=True)]
    return totals, [Cell(cell.value, cell.result[1], cell.range) for cell in cells]


def stieltjes(
    name: str,
    ends: tuple[End, End],
    cdf: Callable[[Value], Value],
    atoms: Sequence[tuple[Value, Value]],
    function: Callable[[Value], Sequence[Value]],
) -> list[Value]:
    """The means of a function's values under a distribution with atoms, integrating by parts."""

    def parts(point: Any) -> tuple[list[Value], list[Value]]:
        values, tail = function(point), cdf(point) - 1
        return [derivative(own, point.symbols[0]) * tail for own in values], [
            own * tail for own in values
        ]

    slopes, cells = integrals(name, *ends, parts)
    terms = [[_rise(own, cell.range) for own in cell.result] for cell in cells if cell.range]
    terms += ([chance * own for own in function(point)] for point, chance in atoms)
    return [sum(own, -slope) for slope, *own in zip(slopes, *terms, strict=True)]


def _rise(value: Value, over: Range) -> Value:
    """How much more a function is at the high end of its cell than at the low end."""
    upper, lower = (
        limit(value, over.variable, over.high, 1),
        limit(value, over.variable, over.low, -1),
    )
    if upper is None or lower is None:
        raise Undefined
    return upper - lower


@dataclass(frozen=True)
class Height(Generic[Result]):
    """A function's value in a cell, or None if it has none, and the sign of its slope there."""

    value: Value | None
    slope: int
    result: Result | None


@dataclass(frozen=True)
class Maximum(Generic[Result]):
    """The supremum of a function, its cells, and the positions of those in which it is reached.

    The supremum is None if there is no bound, or `is_empty` since the function has no value.
    """

    value: Value | None
    cells: Sequence[Cell[Height[Result]]]
    reached: Sequence[int]

    @property
    def is_empty(self) -> bool:
        return all(cell.result.value is None for cell in self.cells)


def measured(
    function: Callable[[Any], tuple[Value | None, Result]], point: Any, swept: bool
) -> Height[Result]:
    try:
        value, result = function(point)
    except Undefined:
        return Height(None, 0, None)
    slope = sign(derivative(value, point.symbols[0])) if swept and value is not None else 0
    return Height(value, slope, result)


def maximum(
    name: str,
    low: End,
    high: End,
    function: Callable[[Value], tuple[Value | None, Result]],
    closed: tuple[bool, bool] = (True, True),
    *,
    locally: bool = False,
) -> Maximum[Result]:
    """The global maximum of the first thing that a function returns, over an interval.

    Args:
        locally: Count every local maximum as reached, and so compare none with another.
    """
    depth = len(session().swept)
    cells = sweep(
        name, low, high, lambda x: measured(function, x, len(session().swept) > depth), closed
    )
    return highest(cells, is_interval=True, locally=locally)


def highest(
    cells: Sequence[Cell[Height[Result]]], *, is_interval: bool, locally: bool = False
) -> Maximum[Result]:
    """Only local maxima are compared, so that one hump needs no comparison of logarithms."""
    peaks: list[tuple[Value, int | None]] = []
    beaten, unknown = set(), None
    for position, cell in enumerate(cells if is_interval else ()):
        if not cell.range or cell.result.value is None or not cell.result.slope:
            continue
        for side, end in ((-1, cell.range.low), (1, cell.range.high)):
            near = cells[position + side] if 0 <= position + side < len(cells) else None
            point, rises = near.result.value if near else None, side == cell.result.slope
            if point is None and not rises:
                continue
            try:
                edge = limit(cell.result.value, cell.range.variable, end, side)
            except Intractable as error:
                if rises and point is not None:
                    raise
                unknown = error if rises else unknown
                continue
            if rises and edge is None:
                return Maximum(None, cells, ())
            order = 1 if point is None else -1 if edge is None else compare(edge, point)
            if order > 0 or (order == 0 and not rises):
                beaten.add(position + side)
            if rises and order > 0 and edge is not None:
                peaks.append((edge, None))
    for position, cell in enumerate(cells):
        if cell.result.value is not None and not cell.result.slope and position not in beaten:
            peaks.append((_level(cell), position))
    if not peaks:
        return Maximum(None, cells, ())
    if unknown and not locally:
        raise unknown
    top = peaks[0][0]
    if locally:
        return Maximum(top, cells, [k for _, k in peaks if k is not None])
    for value, _ in peaks[1:]:
        top = value if sign_here(value - top) > 0 else top
    reached = [
        k for value, k in peaks if (value is top or not compare(value, top)) and k is not None
    ]
    return Maximum(top, cells, reached)


def rises_from(point: Value, side: int, function: Callable[[Value], Value]) -> bool:
    """Whether a function is proved to be higher just below (-1) or just above (1) a point."""
    here = function(point)

    def is_higher(step: Any) -> bool:
        try:
            value = function(point + side * step)
            edge = limit(value, step.symbols[0], fmpq(0), -1)
        except Undefined:
            return False
        return (
            edge is not None
            and (compare(edge, here) or sign(derivative(value, step.symbols[0]))) > 0
        )

    return just_above("step", is_higher)


def _level(cell: Cell[Height[Any]]) -> Value:
    """The value in a cell where it is constant, though its formula may not show that."""
    value, own = cell.result.value, cell.range
    assert value is not None
    if not own or own.variable not in variables_of(value):
        return value
    return at(value, {own.variable: own.middle})


def supremum(piece: Piece[Value]) -> Value | None:
    """The least upper bound of a function over its ranges, or None if there is none."""
    if not variables_of(piece.result) & {own.variable for own in piece.ranges}:
        return piece.result
    first, rest = piece.ranges[0], Piece(piece.result, piece.ranges[1:])

    def inner(value: Value) -> tuple[Value, None]:
        if (found := supremum(moved(rest, {first.variable: value}))) is None:
            raise Intractable("payoffs have no bound")
        return found, None

    return maximum(first.variable.name, first.low, first.high, inner, first.closed).value
