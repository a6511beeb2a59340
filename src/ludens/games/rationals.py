"""Between Python's fractions and FLINT's. It is apart from `numbers`, which loads no FLINT."""

from fractions import Fraction
from typing import Any

from flint import fmpq


def rational(value: Any) -> fmpq:
    return fmpq(*Fraction(value).as_integer_ratio())


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
