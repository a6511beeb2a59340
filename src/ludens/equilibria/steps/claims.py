"""The lines of a worked solution, each of which is checked by putting numbers into it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ludens.games.formulas import ONE, ZERO, Formula, number
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import exactly

Point = Mapping[str, Formula]


@dataclass(frozen=True)
class Claim:
    """Terms with a relation between each and the next, such as ``3p = 2 - p`` or ``5 > 3``."""

    terms: tuple[Formula, ...]
    relations: tuple[str, ...]

    def holds(self, point: Point) -> bool:
        """Whether it is true, exactly, where its names have these values."""
        with exactly():
            value = Exactly({name: Exactly({})(own) for name, own in point.items()})
            links = zip(self.relations, pairwise(self.terms), strict=True)
            return all(value.comparison(relation, *pair) for relation, pair in links)


def claim(*chain: Any, at: Point | None = None) -> Claim:
    """A line such as ``claim(left, "==", right, ">", 0)``, which must be true at the point.

    An equal term that only repeats the one before it is left out.
    """
    terms, relations = [number(chain[0])], list[str]()
    for relation, term in zip(chain[1::2], map(number, chain[2::2]), strict=True):
        if relation != "==" or term is not terms[-1]:
            terms.append(term)
            relations.append(relation)
    line = Claim(tuple(terms), tuple(relations))
    if not line.holds(at or {}):
        raise AssertionError(f"A step failed its check: {line}")
    return line


def weighted(pairs: Iterable[tuple[Any, Any]]) -> Formula:
    """The sum of weights times amounts with nothing worked out, such as ``3p + 0(1 - p)``."""
    terms = []
    for weight, amount in ((number(first), number(second)) for first, second in pairs):
        factors = (amount, weight) if weight.names and not amount.names else (weight, amount)
        if weight is not ZERO:
            terms.append(amount if weight is ONE else Formula("*", factors))
    return Formula("+", tuple(terms)) if terms[1:] else terms[0] if terms else ZERO
