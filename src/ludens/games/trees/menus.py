"""The actions on offer at an information set, with their probabilities if chance moves there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt, lcm

from ludens.games.numbers import exact_share
from ludens.results.values import number_text
from ludens.runtime.errors import InputError, quoted

# The owner of a chance move, where a player's position would stand.
CHANCE = -1
_ROUNDING = Fraction(1, 10**4)
_MAX_PLACES = 20
# A float's last two digits can be off.
_SURE_PLACES = 14
_SIMPLE = 1_000
_MAX_ACTIONS_QUOTED = 6


@dataclass(frozen=True)
class Menu:
    """Many information sets share one. Labels may be empty or repeat, as files allow."""

    actions: tuple[str, ...]
    chances: tuple[Fraction, ...] | None = None


def few_actions(actions: Sequence[str]) -> str:
    """The first few actions, for a message."""
    shown = ", ".join(map(quoted, actions[:_MAX_ACTIONS_QUOTED]))
    return f"({shown}{', …' * (len(actions) > _MAX_ACTIONS_QUOTED)})"


def distribution(given: Iterable[object]) -> tuple[Fraction, ...]:
    """Exact probabilities that sum to 1. Rounded ones, such as 0.333 three times, are restored.

    Raises:
        InputError: With a clause to which the caller adds the place.
    """
    chances = [exact_share(value) for value in given]
    if any(p < 0 for p in chances):
        raise InputError("a probability is negative")
    total = sum(chances, Fraction(0))
    if simple := _before_rounding(chances, complete=total == 1):
        return simple
    if abs(total - 1) > _ROUNDING:
        raise InputError(f"the probabilities sum to {number_text(total, decimal=True)}, not 1")
    return tuple(p / total for p in chances)


def _before_rounding(chances: Sequence[Fraction], *, complete: bool) -> tuple[Fraction, ...] | None:
    if any(10**_MAX_PLACES % p.denominator for p in chances):
        return None
    common = lcm(*(p.denominator for p in chances))
    places = next(count for count in range(_MAX_PLACES + 1) if 10**count % common == 0)
    # A single digit is too few to tell. Decimals that sum to 1 mean what they say, unless they are
    # a simple fraction's floats, whose errors have happened to cancel.
    if places <= (_SURE_PLACES if complete else 1):
        return None
    scale = 10 ** min(places, _SURE_PLACES)
    simple = tuple(p.limit_denominator(_SIMPLE if complete else isqrt(scale)) for p in chances)
    close = all(
        abs(p - q) * scale < 1 and (q or not p) for p, q in zip(chances, simple, strict=True)
    )
    return simple if close and sum(simple) == 1 else None
