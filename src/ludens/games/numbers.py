"""Exact numbers from what users give. A float means its shortest decimal, so 0.1 is 1/10."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.decimals import shortest_decimals
from ludens.games.sizes import check_exact_size
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_DIGITS, MAX_EXPONENT

Number = Fraction | float
Floats = NDArray[np.float64]
# 64-bit integers where every entry fits in 62 bits, and Python's own integers otherwise.
Integers = NDArray[Any]

_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?"
_WRITTEN_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")
_LARGEST = 10**MAX_EXPONENT
_SMALL_INTEGER = 2**62
# Two decimals of at most 15 digits never share a float, so one that rounds to it is its shortest.
_UNIQUE_DIGITS = 15
# Up to here a loop over numbers is quicker than the many array operations on their digits.
FEW_DECIMALS = 200
_NUMERATORS_AT_ONCE = 4_096


def exact(value: object) -> Fraction:
    """An integer, float, Fraction, Decimal or text such as ``-1/2`` or ``1e+3``, exactly.

    Raises:
        InputError: With a message that names the value, to which the caller adds the place.
    """
    if isinstance(value, Rational) and not isinstance(value, np.timedelta64):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, np.bool_):
        number = Fraction(int(value))
    elif isinstance(value, str | float | np.floating | Decimal):
        number = _parse(str(value))
    else:
        raise InputError(f"{quoted(value)} is not a number")
    if abs(number.numerator) > _LARGEST * number.denominator:
        raise InputError(f"a number is over the limit of 1e{MAX_EXPONENT}")
    return number


def exact_share(value: object) -> Fraction:
    """As `exact`, for a number too small to have thousands, so that ``0,25`` and ``25%`` pass."""
    if not isinstance(value, str):
        return exact(value)
    text = value.strip().replace(",", ".")
    return exact(text[:-1]) / 100 if text.endswith("%") else exact(text)


def exact_probability(value: object) -> Fraction:
    """An `exact_share` from 0 to 1. Raises `InputError` with a clause, as `exact` does."""
    if not 0 <= (number := exact_share(value)) <= 1:
        raise InputError(f"{quoted(value)} is not a probability from 0 to 1")
    return number


def chance(value: object) -> float:
    """A probability, as a number or as text such as ``1/3``, ``0,25`` or ``25%``."""
    # A large game or a long match has millions, and making each exact would be most of the work.
    if isinstance(value, float | int) and 0 <= value <= 1:
        return float(value)
    return float(exact_probability(value))


def _parse(text: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise InputError(f"a number has more than {MAX_DIGITS:,} digits")
    match = _WRITTEN_NUMBER.fullmatch(text.strip().replace("−", "-"))
    if not match:
        finite = text.strip().lower().lstrip("+-") in {"nan", "inf", "infinity", "∞"}
        raise InputError(f"{quoted(text)} is not a {'finite ' if finite else ''}number")
    top, bottom = Decimal(match[1]), Decimal(match[2] or 1)
    if not bottom:
        raise InputError(f"{quoted(text)} divides by zero")
    if max(abs(top.adjusted()), abs(bottom.adjusted())) > MAX_DIGITS:
        raise InputError(f"{quoted(text)} has more than {MAX_DIGITS:,} digits when written out")
    return Fraction(top) / Fraction(bottom) if match[2] else Fraction(top)


def widened(table: Integers, factor: int) -> Integers:
    """The table, in Python's integers if a sum of `factor` of its entries might overflow."""
    if table.dtype != object and (int(np.abs(table).max(initial=0)) + 1) * factor >= _SMALL_INTEGER:
        return table.astype(object)
    return table


def narrowed(integers: Integers) -> Integers:
    """Whole numbers as 64-bit integers if their differences fit, otherwise as Python's."""
    if integers.dtype == object:
        try:
            integers = integers.astype(np.int64)
        except OverflowError:
            return integers.copy(order="C")
    small = int(integers.min()) > -_SMALL_INTEGER and int(integers.max()) < _SMALL_INTEGER
    return integers.astype(np.int64 if small else object, order="C")


def over_common_denominator(values: NDArray[Any]) -> tuple[Integers, int]:
    """Floats, integers or Fractions as whole numerators over their least common denominator."""
    if values.dtype.kind in "iub":
        return narrowed(values), 1
    if values.dtype.kind == "f":
        if short := short_decimals(values):
            return short
        if values.size > FEW_DECIMALS:
            flat = values.ravel()
            whole, common = over_power_of_ten(*shortest_decimals(np.abs(flat)), flat < 0)
            return whole.reshape(values.shape), common
        ratios = [Decimal(repr(value)).as_integer_ratio() for value in values.ravel().tolist()]
    else:
        ratios = [value.as_integer_ratio() for value in values.ravel().tolist()]
    denominators = {bottom for _, bottom in ratios}
    common = 1
    for denominator in denominators:
        common = math.lcm(common, denominator)
        check_exact_size(common.bit_length(), len(ratios))
    factors = {bottom: common // bottom for bottom in denominators}
    numerators = np.array([top * factors[bottom] for top, bottom in ratios], dtype=object)
    return narrowed(numerators.reshape(values.shape)), common


def over_power_of_ten(
    digits: Integers, exponents: Integers, negative: NDArray[np.bool_]
) -> tuple[Integers, int]:
    """`over_common_denominator` for a flat array of ``digits * 10**exponents``, with signs."""
    exponents = np.where(digits == 0, 0, exponents)
    places = max(0, -int(exponents.min()))
    factors = [10**shift for shift in range(int(exponents.max()) + places + 1)]
    small = digits.dtype != object and (int(digits.max()) + 1) * factors[-1] < _SMALL_INTEGER
    signed = np.array([factors, [-own for own in factors]], np.int64 if small else object)
    numerators = digits.astype(signed.dtype)
    numerators *= signed[negative.view(np.uint8), exponents + places]
    # A last digit such as 7 among the most places settles the denominator.
    if math.gcd(10**places, *digits[exponents == -places][:64].tolist()) == 1:
        numerators, common = narrowed(numerators), 10**places
    else:
        numerators, common = in_lowest_terms(numerators, 10**places)
    check_exact_size(common.bit_length(), len(numerators))
    return numerators, common


def in_lowest_terms(numerators: Integers, denominator: int) -> tuple[Integers, int]:
    """The same fractions in a new array, without a factor that all share."""
    shared, start = denominator, 0
    # A part of the numerators mostly shows that there is none.
    while shared > 1 and start < numerators.size:
        part = numerators.flat[start : (start := start + _NUMERATORS_AT_ONCE)]
        shared = math.gcd(shared, *(part if part.dtype == object else [np.gcd.reduce(part)]))
    if shared > 1:
        wide = shared >= _SMALL_INTEGER
        numerators = (numerators.astype(object) if wide else numerators) // shared
    return narrowed(numerators), denominator // shared


def short_decimals(values: Floats) -> tuple[Integers, int] | None:
    """`over_common_denominator` without a Python loop, for floats with few decimal places."""
    largest = float(np.abs(values).max())
    # A short decimal is also one of more places, so only the most that are safe need a try.
    places = next((n for n in range(18, -1, -1) if largest * 10**n < 10**_UNIQUE_DIGITS), None)
    if places is None:
        return None
    scale = 10.0**places
    if any((np.rint(part * scale) / scale != part).any() for part in (values.flat[:64], values)):
        return None
    numerators = np.rint(values * scale).astype(np.int64)
    shared = math.gcd(int(np.gcd.reduce(numerators, axis=None)), 10**places)
    return numerators // shared, 10**places // shared


def quotients(numerators: Integers, denominator: int) -> Floats:
    """Exact fractions, each rounded once."""
    if numerators.dtype != object and max(denominator, int(np.abs(numerators).max())) < 2**53:
        return numerators / denominator
    # Python divides integers of any size with a single rounding.
    return (numerators.astype(object) / denominator).astype(np.float64)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, made read-only."""
    array.flags.writeable = False
    return array


def whole_numbers(fractions: Iterable[Any]) -> tuple[Integers, int]:
    """A few fractions as Python's integers, which no product overflows, and their denominator."""
    ratios = [own.as_integer_ratio() for own in fractions]
    common = math.lcm(*[bottom for _, bottom in ratios])
    return np.array([top * (common // bottom) for top, bottom in ratios], object), common


def in_proportion(weights: Iterable[Any]) -> tuple[Fraction, ...]:
    """Exact shares of 1. A float counts as the binary fraction that it is."""
    given = [Fraction(own) if isinstance(own, float) else own for own in weights]
    total = sum(given)
    return tuple([Fraction(own, total) for own in given])
