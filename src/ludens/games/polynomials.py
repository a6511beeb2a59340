"""Polynomials in the load, read from text and held as exact coefficients from the constant up."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly
from lark import Lark, Transformer, UnexpectedInput, v_args

from ludens.games.numbers import exact
from ludens.games.rationals import fraction
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_COEFFICIENT_BITS, MAX_COST_CHARACTERS, MAX_DEGREE

_GRAMMAR = r"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed
    | product "*" signed -> multiply
    | product "/" signed -> divide
    | product factor -> multiply
?signed: factor | numeral | "-" signed -> negate | "+" signed
?factor: atom | atom ("^" | "**") NUMBER -> power
?numeral: number | number ("^" | "**") NUMBER -> power
?atom: ("x"i | "l"i | "load"i) -> load | "(" sum ")"
number: NUMBER
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
%ignore /\s+/
"""
_SYMBOLS = str.maketrans({"−": "-", "×": "*", "·": "*", "²": "^2", "³": "^3", "⁴": "^4"})


@v_args(inline=True)
class _Algebra(Transformer[Any, fmpq_poly]):
    def load(self) -> fmpq_poly:
        return fmpq_poly([0, 1])

    def number(self, text: str) -> fmpq_poly:
        return fmpq_poly([fmpq(*exact(text).as_integer_ratio())])

    def negate(self, term: fmpq_poly) -> fmpq_poly:
        return -term

    def add(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return left + right

    def subtract(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return left - right

    def multiply(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return _small(left * right)

    def divide(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        if right.degree():
            raise InputError("a polynomial can be divided only by a number other than 0")
        return _small(left / right[0])

    def power(self, base: fmpq_poly, text: str) -> fmpq_poly:
        exponent = exact(text)
        if exponent.denominator > 1 or exponent > MAX_DEGREE:
            raise InputError(f"a power is a whole number up to {MAX_DEGREE}, not {quoted(text)}")
        return _small(base ** int(exponent))


def _small(polynomial: fmpq_poly) -> fmpq_poly:
    MAX_DEGREE.require(polynomial.degree())
    for term in polynomial.coeffs():
        MAX_COEFFICIENT_BITS.require(term.height_bits())
    return polynomial


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Algebra())


def read_polynomial(text: str) -> tuple[Fraction, ...]:
    """The coefficients of text such as ``1 + 2(x - 1)^2``. The caller adds the place to errors.

    A constant has a slope of 0, so there are at least two.
    """
    MAX_COST_CHARACTERS.require(len(text))
    try:
        polynomial: Any = _parser().parse(text.translate(_SYMBOLS))
    except UnexpectedInput:
        raise InputError(
            f"{quoted(text)} is not a polynomial in the load x, such as 1+2x^2, "
            "or a list of values, such as 1,3,9"
        ) from None
    terms = (polynomial[power] for power in range(max(len(polynomial), 2)))
    return tuple(map(fraction, terms))


def first_fall(coefficients: Sequence[Fraction], last: int) -> int | None:
    """The least whole load from 1 to `last` at which the next load costs no more.

    Each finite difference is monotone between the sign changes of the next, so bisection finds all
    of them exactly, from the constant difference down, without visiting every load.
    """
    differences = [fmpq_poly([fmpq(*term.as_integer_ratio()) for term in coefficients])]
    for _ in coefficients[1:]:
        differences.append(differences[-1](fmpq_poly([1, 1])) - differences[-1])
    cuts = [1, last]
    for difference in reversed(differences[1:]):
        for low, high in pairwise(cuts):
            rising = difference(low) > 0
            if rising != (difference(high) > 0):
                while high - low > 1:
                    middle = (low + high) // 2
                    same = rising == (difference(middle) > 0)
                    low, high = (middle, high) if same else (low, middle)
                cuts = sorted({*cuts, low, high})
    return next((load for load in cuts if differences[1](load) <= 0), None)
