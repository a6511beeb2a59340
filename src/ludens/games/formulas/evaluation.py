"""Evaluating formulas in any arithmetic. This one is for arrays of floats."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ludens.games.formulas.formula import COMPARISONS, Formula
from ludens.runtime.errors import InputError


class Evaluation:
    """Formulas at one point, or at arrays of points. Parts that they share are worked out once.

    A subclass changes the arithmetic by overriding the methods, which get the parts unevaluated.
    Here whatever is undefined, and a move that was not made, is NaN. A label is its `code`.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self._done: dict[Formula, Any] = {}

    def __call__(self, node: Formula) -> Any:
        if node.operation == "name":
            return self.values[node.value]
        if (value := self._done.get(node)) is None:
            if not node.parts:
                value = self.constant(node)
            elif node.operation in COMPARISONS:
                value = self.comparison(node.operation, *node.parts)
            else:
                value = getattr(self, _METHODS[node.operation])(*node.parts)
            self._done[node] = value
        return value

    def constant(self, node: Formula) -> Any:
        return np.float64(code(node))

    def sum(self, *parts: Formula) -> Any:
        return reduce(operator.add, map(self, parts))

    def product(self, *parts: Formula) -> Any:
        factors = list(map(self, parts))
        total = reduce(operator.mul, factors)
        if np.isnan(total).any():
            return np.where(reduce(operator.or_, [own == 0 for own in factors]), 0.0, total)
        return total

    def quotient(self, top: Formula, bottom: Formula) -> Any:
        return self(top) / np.where(self(bottom) == 0, np.nan, self(bottom))

    def power(self, base: Formula, exponent: Formula) -> Any:
        return np.power(self(base), self(exponent))

    def least(self, *parts: Formula) -> Any:
        return reduce(np.minimum, map(self, parts))

    def greatest(self, *parts: Formula) -> Any:
        return reduce(np.maximum, map(self, parts))

    def absolute(self, part: Formula) -> Any:
        return abs(self(part))

    def log(self, part: Formula) -> Any:
        return np.log(np.where(self(part) > 0, self(part), np.nan))

    def exp(self, part: Formula) -> Any:
        return np.exp(self(part))

    def comparison(self, operation: str, left: Formula, right: Formula) -> Any:
        first, second = self(left), self(right)
        holds = COMPARISONS[operation](first, second)
        return 1.0 * (holds & ~np.isnan(first - second) if operation == "!=" else holds)

    def holds(self, condition: Formula) -> Any:
        return np.abs(self(condition)) > 0

    def both(self, *parts: Formula) -> Any:
        return 1.0 * reduce(operator.and_, map(self.holds, parts))

    def either(self, *parts: Formula) -> Any:
        return 1.0 * reduce(operator.or_, map(self.holds, parts))

    def negation(self, part: Formula) -> Any:
        return 1.0 - self.holds(part)

    def branch(self, condition: Formula, yes: Formula, no: Formula) -> Any:
        return np.where(self.holds(condition), self(yes), self(no))


_METHODS = {
    "+": "sum",
    "*": "product",
    "/": "quotient",
    "^": "power",
    "min": "least",
    "max": "greatest",
    "abs": "absolute",
    "log": "log",
    "exp": "exp",
    "and": "both",
    "or": "either",
    "not": "negation",
    "if": "branch",
}
_codes: dict[str, float] = {}


def code(constant: Formula) -> float:
    """A number as a float. A label gets a float of its own, which nothing does arithmetic on."""
    if constant.operation == "label":
        return _codes.setdefault(constant.value, float(len(_codes)))
    try:
        return float(constant.value) if constant.is_number else np.nan
    except OverflowError:
        raise InputError(
            "This needs floating-point arithmetic, and the game has a number above 1e308. "
            "Measure its choices and payoffs in larger units."
        ) from None


def floats(formulas: Sequence[Formula], values: Mapping[str, Any]) -> list[Any]:
    """The formulas where their names have these floats, or arrays that broadcast together."""
    with np.errstate(all="ignore"):
        return list(map(Evaluation(values), formulas))
