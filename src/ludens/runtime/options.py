"""Checks on the options that users give."""

import math
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeGuard, cast

from ludens.runtime.errors import InputError, quoted


def _is_finite(value: Any) -> TypeGuard[Real]:
    """Whether it is a number that a float can hold. A whole number may be too large for one."""
    return isinstance(value, Real) and abs(cast(float, value)) <= sys.float_info.max


def whole_number(name: str, value: object, least: int, most: float = math.inf) -> int:
    """The value as an integer in a range. `name` opens the message, as in ``"The seed"``."""
    if _is_finite(value) and value % 1 == 0 and least <= float(value) <= most:
        return int(math.floor(value))  # noqa: RUF046
    span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {quoted(value)}.")


def real_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf
) -> float:
    """The value as a finite float in a closed range."""
    if _is_finite(value) and least <= float(value) <= most:
        return float(value)
    span = f"a number of at least {least:g}" if least > -math.inf else "a finite number"
    if most < math.inf:
        span = f"a number from {least:g} to {most:g}"
    raise InputError(f"{name} must be {span}, not {quoted(value)}.")


def probability(name: str, value: object) -> float:
    """The value as a float from 0 to 1."""
    return real_number(name, value, 0, 1)


def one_or_several(given: Any) -> list[Any]:
    """The things that were given, as a list. Text and a mapping are each one thing."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return list(given) if is_several else [given]


def flag(name: str) -> str:
    """An option as it is typed on the command line. A flag is left as it is."""
    return name if name.startswith("--") else "--" + name.replace("_", "-")


def refuse_options(why: str, **options: object) -> None:
    """Refuse the first of these that was given. `why` ends the message, as in "needs a log"."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"The option {flag(name)} {why}.")
