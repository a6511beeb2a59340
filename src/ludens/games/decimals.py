"""Between floats and decimals, for whole arrays. A decimal is ``digits * 10**exponent``.

A float is multiplied by a power of ten to 104 bits, as the sum of two floats (Dekker, 1971). That
settles its shortest decimal unless it is next to a tie, and Python's `repr` decides those few.
"""

from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Whole = NDArray[Any]

# Beyond this power of ten, the parts of a product could overflow or underflow.
_REACH = 250
_DIGITS = 17
# In units of the last digit, where the error of a product is under 1e-14.
_NEAR_A_TIE = 1e-9
_TENS = 10 ** np.arange(20, dtype=np.uint64)


@cache
def _powers() -> tuple[_Floats, _Floats]:
    """The powers of ten within reach, each as its float and what that leaves over."""
    powers = [Fraction(10) ** exponent for exponent in range(-_REACH, _REACH + 1)]
    return np.array(powers, float), np.array([own - Fraction(float(own)) for own in powers], float)


def _halves(values: _Floats) -> tuple[_Floats, _Floats]:
    """Two parts of at most 26 bits, whose products are therefore exact."""
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _shifted(values: _Floats, exponents: _Whole) -> tuple[_Floats, _Floats, _Floats]:
    """``values * 10**exponents`` as a float and what that leaves over; and the powers."""
    powers, rest = (part[exponents + _REACH] for part in _powers())
    product, (a, b), (c, d) = values * powers, _halves(values), _halves(powers)
    return product, a * c - product + a * d + b * c + b * d + values * rest, powers


def shortest_decimals(sizes: _Floats) -> tuple[_Whole, _Whole]:
    """The digits and exponents of what `repr` writes for a flat array of finite floats from 0 up.

    The digits may end in zeros.
    """
    reached = np.clip(sizes, 10.0 ** (_DIGITS - _REACH), 10.0**_REACH)
    exponents = np.floor(np.log10(reached)).astype(np.int64) - (_DIGITS - 1)
    high, low, powers = _shifted(reached, -exponents)
    whole = high.astype(np.int64)
    hundreds = whole // 100 * 100
    place = (whole - hundreds) + low
    # Decimals this near round to the float. It is from 0.5 to 12, so two hundreds never both do.
    near = np.spacing(reached) / 2 * powers
    by_1, by_10, by_100 = (np.rint(place / step) * step for step in (1, 10, 100))
    off_1, off_10, off_100 = (np.abs(place - own) for own in (by_1, by_10, by_100))
    last = np.where(off_100 < near, by_100, np.where(off_10 < near, by_10, by_1))
    digits = hundreds + last.astype(np.int64)

    doubtful = reached != sizes
    for tie in off_100 - near, off_10 - near, off_10 - 5, off_1 - 0.5:
        doubtful |= np.abs(tie) < _NEAR_A_TIE
    # Below a power of two, floats are twice as close together.
    doubtful |= (np.frexp(reached)[0] == 0.5) & (off_100 > _NEAR_A_TIE)
    zero = sizes == 0
    digits[zero] = exponents[zero] = 0
    for at in np.flatnonzero(doubtful & ~zero).tolist():
        _, written, exponents[at] = Decimal(repr(float(sizes[at]))).as_tuple()
        digits[at] = int("".join(map(str, written)))
    return digits, exponents


def floats_meaning(digits: _Whole, exponents: _Whole) -> _Floats | None:
    """The floats whose shortest decimals these are, or None if one is no float's.

    Args:
        digits: Unsigned, and under 1e19.
        exponents: From -200 to 200.
    """
    rounded = digits.astype(np.float64)
    high, low, powers = _shifted(rounded, exponents)
    floats = high + (low + (digits - rounded.astype(np.uint64)).view(np.int64) * powers)
    # This also catches a sum that was rounded the wrong way at a tie.
    shortest, own = shortest_decimals(floats)
    ours, theirs = (_TENS.take(gap, mode="clip") for gap in (exponents - own, own - exponents))
    return floats if np.array_equal(digits * ours, shortest.view(np.uint64) * theirs) else None
