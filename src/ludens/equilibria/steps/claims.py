"""The lines of a worked solution, each of which is checked by putting numbers into it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import isclose
from typing import Any

from ludens.games.formulas import ONE, UNMADE, ZERO, Formula, label, number
from ludens.numerics.real_algebra.formulas import Exactly, approximate
from ludens.numerics.real_algebra.reals import Intractable, exactly

Point = Mapping[str, Formula]

# The relation between numbers that were found numerically, and are shown to six digits.
NEARLY = "≈"
_ROUNDING = 1e-4
# The digits that are kept of a number which is put into formulas, but not shown.
PRECISE = 15


@dataclass(frozen=True)
class Claim:
    """Terms with a relation between each and the next, such as ``3p = 2 - p`` or ``5 > 3``."""

    terms: tuple[Formula, ...]
    relations: tuple[str, ...]

    def holds(self, point: Point) -> bool:
        """Whether it is true, exactly, where its names have these values."""
        with exactly():
            value = exactly_at(point)
            links = zip(self.relations, pairwise(self.terms), strict=True)
            return all(
                are_near(*(approximate(value(term)) for term in pair))
                if relation == NEARLY
                else value.comparison(relation, *pair)
                for relation, pair in links
            )


def exactly_at(point: Point) -> Exactly:
    """Exact arithmetic in which the names have these values."""
    return Exactly({k: None if own is UNMADE else Exactly({})(own) for k, own in point.items()})


def are_near(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=_ROUNDING, abs_tol=_ROUNDING)


def claim(*chain: Any, at: Point | None = None) -> Claim:
    """A line such as ``claim(left, "==", right, ">", 0)``, which must be true at the point.

    An equal term that only repeats the one before it is left out.
    """
    terms, relations = [number(chain[0])], list[str]()
    for relation, term in zip(chain[1::2], map(number, chain[2::2]), strict=True):
        if relation not in ("==", NEARLY) or term is not terms[-1]:
            terms.append(term)
            relations.append(relation)
    line = Claim(tuple(terms), tuple(relations))
    if not line.holds(at or {}):
        if NEARLY in relations:
            raise Intractable("the answer is not precise enough")
        raise AssertionError(f"A step failed its check: {line}")
    return line


def as_formula(amount: Any, digits: int = 6) -> Formula:
    """A number of an answer. A float that stands for no known root is rounded for reading."""
    if isinstance(amount, str):
        return label(amount)
    if isinstance(amount, float):
        return getattr(amount, "formula", None) or number(Fraction(f"{amount:.{digits}g}"))
    return number(amount)


def is_rounded(amounts: Iterable[Any]) -> bool:
    return any(isinstance(own, float) and not getattr(own, "formula", None) for own in amounts)


def weighted(pairs: Iterable[tuple[Any, Any]]) -> Formula:
    """The sum of weights times amounts with nothing worked out, such as ``3p + 0(1 - p)``."""
    terms = []
    for weight, amount in ((number(first), number(second)) for first, second in pairs):
        factors = (amount, weight) if weight.names and not amount.names else (weight, amount)
        if weight is not ZERO:
            terms.append(amount if weight is ONE else Formula("*", factors))
    return Formula("+", tuple(terms)) if terms[1:] else terms[0] if terms else ZERO
