"""Roots of polynomials in Bernstein form, whose coefficients are payoffs by the others' count.

Such a polynomial is a weighted mean of its coefficients. So it has no root where they share a sign,
and in one variable no more roots than they have changes of sign (Descartes).
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from math import comb
from operator import itemgetter
from typing import Any

import numpy as np
from flint import arb, arb_poly, ctx, fmpq, fmpz, fmpz_poly

from ludens.games.counts import count_vectors, log_factorials
from ludens.games.numbers import Floats, frozen
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.groups import MAX_ISOLATED_DEGREE

# An interval around a root, and whether the polynomial is positive below that root.
_Bracket = tuple[Fraction, Fraction, bool]

_MAX_PROBES = 100
_BITS = 192
_NARROW = Fraction(1, 2**80)
_MAX_DENOMINATOR = 10**9


def sign_changes(coefficients: Sequence[Any]) -> int:
    return sum(a != b for a, b in pairwise([own > 0 for own in coefficients if own]))


def value(coefficients: Sequence[int], point: Fraction | float) -> Fraction:
    p, degree = Fraction(point), len(coefficients) - 1
    terms = enumerate(coefficients)
    return Fraction(sum(own * comb(degree, k) * p**k * (1 - p) ** (degree - k) for k, own in terms))


def roots(coefficients: Sequence[int]) -> list[Fraction | float]:
    """The roots between 0 and 1, in order. A Fraction is a guess that is right to 22 digits.

    Past `MAX_ISOLATED_DEGREE`, they are sure to be all only if they are as many as `sign_changes`.
    """
    degree, changes = len(coefficients) - 1, sign_changes(coefficients)
    if not changes:
        return []
    may_isolate = changes > 1 and degree <= MAX_ISOLATED_DEGREE
    with ctx.workprec(_BITS + 4 * degree * may_isolate):
        in_odds = arb_poly(_in_odds(coefficients, arb(1)))
        brackets = _bracketed(coefficients, in_odds)
        if len(brackets) < changes and may_isolate:
            whole = fmpz_poly([own.p for own in _in_odds(coefficients, fmpq(1))])
            terms = (whole // whole.gcd(whole.derivative())).coeffs()
            in_odds, brackets = arb_poly(terms), sorted(_isolated(terms))
        return [_narrowed(in_odds, *bracket) for bracket in brackets]


def _in_odds(coefficients: Sequence[int], factor: Any) -> list[Any]:
    """As a polynomial in the odds p/(1 - p), each coefficient takes its binomial factor."""
    terms, budget = [], current_budget()
    for k, own in enumerate(coefficients):
        budget.check()
        terms.append(own * factor)
        factor = factor * (len(coefficients) - 1 - k) / (k + 1)
    return terms


def _at(in_odds: arb_poly, point: Fraction) -> arb:
    current_budget().check()
    return in_odds(arb(point.numerator) / (point.denominator - point.numerator))


def _bracketed(coefficients: Sequence[int], in_odds: arb_poly) -> list[_Bracket]:
    """The changes of sign that show from the middle of one run of coefficients to the next."""
    signed = [(k, own > 0) for k, own in enumerate(coefficients) if own]
    runs = [[k for k, _ in run] for _, run in groupby(signed, itemgetter(1))]
    signs = [(Fraction(0), signed[0][1])]
    for run in runs[1:-1][:_MAX_PROBES]:
        found = _at(in_odds, point := Fraction(run[0] + run[-1], 2 * (len(coefficients) - 1)))
        signs += [(point, found > 0)] * (0 not in found)
    signs.append((Fraction(1), signed[-1][1]))
    return [(low, high, first) for (low, first), (high, last) in pairwise(signs) if first != last]


def _isolated(terms: list[fmpz]) -> Iterator[_Bracket]:
    """By bisection, for a polynomial without a repeated root (Collins and Akritas 1976)."""

    def upper_half(own: list[fmpz]) -> list[fmpz]:
        moved = fmpz_poly(own)(fmpz_poly([1, 2])).coeffs()
        return moved + [fmpz(0)] * (len(own) - len(moved))

    waiting = [(Fraction(0), Fraction(1), terms)]
    while waiting:
        current_budget().check()
        low, high, own = waiting.pop()
        if (changes := sign_changes(own)) == 1:
            yield low, high, next(filter(None, own)) > 0
        elif changes:
            middle, lower = (low + high) / 2, upper_half(own[::-1])[::-1]
            waiting.append((low, middle, lower))
            if not lower[-1]:
                yield middle, middle, True
            if sign_changes(lower) < changes:
                waiting.append((middle, high, upper_half(own)))


def _narrowed(in_odds: arb_poly, low: Fraction, high: Fraction, falls: bool) -> Fraction | float:
    while high - low > _NARROW * min(low, 1 - high):
        found = _at(in_odds, middle := (low + high) / 2)
        if 0 in found:
            low = high = middle
        elif (found > 0) == falls:
            low = middle
        else:
            high = middle
    simple = low.limit_denominator(_MAX_DENOMINATOR)
    return simple if low <= simple <= high else float(low)


def _log_binomials(totals: Any, counts: Any) -> Floats:
    """Minus infinity where the count is not from 0 to the total."""
    logs, fits = log_factorials(int(np.max(totals))), (counts >= 0) & (counts <= totals)
    return np.where(
        fits, logs[totals] - logs[counts * fits] - logs[(totals - counts) * fits], -np.inf
    )


def _basis(degrees: Any, point: float) -> Floats:
    """The binomial distribution, for one degree or for a column of them."""
    counts, point = np.arange(np.max(degrees) + 1), min(max(point, 1e-300), 1 - 1e-16)
    logs = counts * np.log(point) + (degrees - counts) * np.log1p(-point)
    return np.exp(_log_binomials(degrees, counts) + logs)


def _elevation(degree: int, higher: int) -> Floats:
    new, old = np.ogrid[: higher + 1, : degree + 1]
    logs = _log_binomials(degree, old) + _log_binomials(higher - degree, new - old)
    return np.exp(logs - _log_binomials(higher, new))


def on_cube(coefficients: Floats, total: int, actions: int, degree: int) -> Floats:
    """A polynomial on a simplex as one of this degree in each of the coordinates of `on_simplex`.

    The first axis, that of the count vectors, gives way to `actions` - 1 axes at the end.
    """
    cube = np.zeros((*[degree + 1] * (actions - 1), *coefficients.shape[1:]))
    cube[*count_vectors(total, actions).T[:-1]] = coefficients if actions > 1 else coefficients[0]
    for axis in reversed(range(actions - 1)):
        for *before, left in count_vectors(total, axis + 1).tolist():
            cube[*before] = np.tensordot(_elevation(left, degree), cube[*before][: left + 1], 1)
    return np.moveaxis(cube, range(actions - 1), range(1 - actions, 0))


def on_simplex(point: Floats) -> Floats:
    """Each coordinate is the chance of an action, given that no earlier one is taken."""
    return np.append(point, 1) * np.append(1, np.cumprod(1 - point))


# Off the middle, so that a root at a simple fraction lies inside one box.
_CUT = 0.4937
# A coefficient's sign is sure if it is this share of the sizes of the terms that made it.
_SURE = 1e-10
_EDGE = 1e-12
_SMALLEST_BOX = 1e-7


@lru_cache(16)
def _halving(degree: int) -> list[Floats]:
    """De Casteljau's algorithm as two matrices."""
    degrees = np.arange(degree + 1)[:, None]
    halves = _basis(degrees, _CUT), _basis(degrees, 1 - _CUT)[::-1, ::-1]
    # Products of lesser weights would be subnormal floats, which are many times slower.
    return [frozen(np.where(own > 1e-60, own, 0)) for own in halves]


def cube_roots(system: Floats, most_boxes: int) -> tuple[list[Floats], list[Floats], int]:
    """The roots inside the cube, the centres of the boxes left unsettled, and the boxes tried.

    Args:
        system: ``[0, row, ...]`` are coefficients, with an axis for each unknown, and ``[1]`` has
            the same for the sizes of their terms. As many rows as unknowns must be zero, and the
            rows after those must not be negative.
    """
    size = system.ndim - 2
    waiting, found, unsettled, tried = [(np.zeros(size), np.ones(size), system)], [], [], 0
    while waiting:
        current_budget().check()
        corner, widths, box = waiting.pop(0)
        flat = box.reshape(*box.shape[:2], -1)
        if _is_negative(*flat).any() or _is_negative(-flat[0, :size], flat[1, :size]).any():
            continue
        tried += 1
        # With the inverse Jacobian, equations that nearly coincide are told apart.
        inverse = np.linalg.pinv(_linearized(box[0, :size], np.full(size, 0.5))[1])
        mixed, sizes = inverse @ flat[0, :size], np.abs(inverse) @ flat[1, :size]
        if (_is_negative(mixed, sizes) | _is_negative(-mixed, sizes)).any():
            continue
        if (root := _only_root(mixed.reshape(size, *box.shape[2:]), sizes.max())) is not None:
            point = corner + widths * root
            found += [point] * bool(min(point.min(), 1 - point.max()) > _EDGE)
        elif tried > most_boxes or widths.max() < _SMALLEST_BOX:
            unsettled.append(corner + widths / 2)
        else:
            axis = int(widths.argmax())
            cut = np.eye(size)[axis] * widths * _CUT
            ends = (corner, np.where(cut, cut, widths)), (corner + cut, widths - cut)
            for part, matrix in zip(ends, _halving(box.shape[axis + 2] - 1), strict=True):
                half = (box.swapaxes(axis + 2, -1) @ matrix.T).swapaxes(axis + 2, -1)
                waiting.append((*part, half))
    return found, unsettled, tried


def _is_negative(rows: Floats, sizes: Floats) -> Any:
    """Whether each row is negative throughout the inside of its box."""
    return (rows <= -_SURE * sizes).all(axis=1) & (rows < 0).any(axis=1)


def _linearized(rows: Floats, point: Floats) -> tuple[Floats, Floats]:
    parts = rows[None]
    for degree, x in zip(np.array(rows.shape[:0:-1]) - 1, point[::-1], strict=True):
        slope = degree * np.diff(parts[:1]) @ _basis(degree - 1, x)
        parts = np.concatenate([parts @ _basis(degree, x), slope])
    return parts[0], parts[:0:-1].T


def _only_root(rows: Floats, scale: float) -> Floats | None:
    """A root in the box, if the Jacobian is so near the identity throughout that it is alone."""
    size, drift = len(rows), np.zeros(len(rows))
    for axis, degree in enumerate(np.array(rows.shape[1:]) - 1):
        slopes = degree * np.diff(rows, axis=axis + 1).reshape(size, -1)
        drift += np.abs(slopes - np.eye(size)[:, [axis]]).max(axis=1) + 2 * degree * _SURE * scale
    if not drift.max() < 1:
        return None
    point = np.full(size, 0.5)
    for _ in range(20):
        values, slopes = _linearized(rows, point)
        step = np.linalg.solve(slopes, values)
        before, point = point, (point - step).clip(0, 1)
        if np.abs(step).max() < 1e-13 * max(scale, 1):
            return point
        if np.abs(point - before).max() < 1e-13:
            break
    return None
