"""Numbers and lists as text, for programs and for people."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from os import PathLike, fspath
from typing import Any

_LONGEST_FRACTION = 13
_LONGEST_DECIMAL = 18
# From this denominator on, a decimal such as 2.37 stays one even beside 1/3.
_UNWIELDY = 100


def exact_text(number: Fraction) -> str:
    """A fraction such as ``2/3`` or ``5``, however long."""
    try:
        return str(number)
    except ValueError:  # Python refuses to print integers of thousands of digits; Decimal does not.
        return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")


def jsonable(value: Any) -> Any:
    """The value in JSON's types. Fractions become strings, and NaN and infinities become None."""
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], Fraction):
            # A long strategy is mostly one object, zero, over and over.
            last = text = None
            return [text if item is last else (text := jsonable(last := item)) for item in value]
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, PathLike):
        return fspath(value)
    return jsonable(value.tolist())


def number_text(number: Fraction | float, *, decimal: bool = False) -> str:
    """A number for reading. An exact one that is too long to read is rounded and marked ``≈``.

    Args:
        decimal: Prefer ``1.25`` to ``5/4``, as suits payoffs but not probabilities.
    """
    if isinstance(number, float):
        return f"{number + 0.0:.{12 if abs(number) >= 1e6 else 6}g}"
    number = Fraction(number)
    fraction = exact_text(number)
    if number.denominator == 1 and len(fraction) <= _LONGEST_DECIMAL:
        return fraction
    if not decimal and len(fraction) <= _LONGEST_FRACTION:
        return fraction
    if Fraction(short := _rounded(number, _LONGEST_DECIMAL - 3)) == number:
        return short
    if len(fraction) <= _LONGEST_FRACTION:
        return fraction
    return "≈" + _rounded(number, 12 if abs(number) >= 10**6 else 6)


def payoff_text(*payoffs: Fraction | float) -> str:
    """One payoff, or one for each player, for reading."""
    return payoff_writer(payoffs)(*payoffs)


def prefers_fractions(numbers: Iterable[Fraction | float]) -> bool:
    """Whether one of these has no decimal, and the others are as easily read as fractions."""
    exact = [own for own in numbers if isinstance(own, Fraction) and own.denominator > 1]
    bottoms = {own.denominator for own in exact if not 10**12 % own.denominator}
    return max(bottoms, default=1) < _UNWIELDY and any(
        own.denominator not in bottoms and len(exact_text(own)) <= _LONGEST_FRACTION
        for own in exact
    )


def payoff_writer(payoffs: Iterable[Fraction | float]) -> Callable[..., str]:
    """As `payoff_text`, in one notation for all these payoffs, so that they can be compared.

    Example:
        >>> half = Fraction(1, 2)
        >>> payoff_writer([half, Fraction(9, 10)])(half), payoff_writer([half, half / 3])(half)
        ('0.5', '1/2')
    """
    decimal = not prefers_fractions(payoffs)
    return lambda *own: ", ".join(number_text(payoff, decimal=decimal) for payoff in own)


def percent(share: float) -> str:
    """A share in whole percent, which is 0% or 100% only if it is exactly so."""
    if 0 < share <= 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def estimate_text(number: float, error: float) -> str:
    """A number that is known to within `error`, without the digits that the error leaves open.

    Example:
        >>> estimate_text(-0.0856064, 0.002), estimate_text(1234.5678, 30), estimate_text(0.5, 0)
        ('-0.086', '1230', '0.5')
    """
    if 0 < error < math.inf:
        number = round(number, -math.floor(math.log10(error)))
    return number_text(float(number))


def _rounded(number: Fraction, digits: int) -> str:
    context = Context(prec=digits)
    value = context.divide(number.numerator, number.denominator).normalize(context)
    return format(value, "f" if -7 < value.adjusted() < digits else "e")


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """A count with its noun, such as ``3 equilibria``."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Items in a sentence, such as ``a, b and c``."""
    if len(items) <= 2:
        return f" {conjunction} ".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def abridged(items: Sequence[str], most: int, conjunction: str = "and", rest: str = "more") -> str:
    """As `listed`, counting the items after the first `most`, unless there is only one such."""
    more = len(items) - most
    return listed([*items[:most], f"{more:,} {rest}"] if more > 1 else items, conjunction)
