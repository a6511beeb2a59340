"""What a road costs at each load: a polynomial, or any other formula that never falls."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ludens.games.congestion import Polynomial, evaluate
from ludens.games.formulas import Formula, name
from ludens.games.formulas.derivatives import derivative, is_smooth
from ludens.games.formulas.evaluation import floats
from ludens.games.numbers import Floats, Number
from ludens.games.rationals import fraction
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_COST_CHARACTERS

_LOAD = frozenset("x")


@dataclass(frozen=True)
class Curve:
    """A cost that is no polynomial. Its values are fractions wherever they are rational."""

    formula: Formula
    text: str = field(compare=False)

    def __call__(self, load: Any) -> Number:
        return _value(self.formula, load)

    def floats(self, loads: Floats) -> Floats:
        return floats([self.formula], {"x": loads})[0] + np.zeros(len(loads))

    def slope(self, load: Any) -> Number:
        """The derivative, which at a kink is that of one side."""
        return _value(self._derivative, load)

    @cached_property
    def _derivative(self) -> Formula:
        return derivative(self.formula, "x")


RoadCost = Polynomial | Curve


def _value(formula: Formula, load: Any) -> Number:
    value = formula(x=load)
    return np.nan if value is None else value


@lru_cache(maxsize=4096)
def read_cost(text: str) -> RoadCost:
    """The cost that a formula in the load x stands for. The caller adds the place to errors."""
    # The parsers are slow to load, and every kind of game is imported to read any file.
    from ludens.games.formulas.parser import Scope, Span
    from ludens.games.polynomials import read_polynomial

    if not text:
        raise InputError("the cost is missing. For a road that is free, write 0.")
    MAX_COST_CHARACTERS.require(len(text))
    try:
        return Polynomial(read_polynomial(text), text)
    except InputError:
        scope = Scope(dict.fromkeys(("x", "X", "load"), name("x")))
    try:
        return Curve(scope.amount(Span(text, f"the cost {quoted(text)}")), text)
    except InputError as error:
        # The game language's advice on parameters does not apply here.
        said, parameter, _ = str(error).partition(" If it is a parameter")
        raise InputError(said + " A cost has one letter, the load x." * bool(parameter)) from None


class CostTable:
    """The costs of many roads in floating point. The last axis of an array of loads is the road.

    Formulas that differ only in their numbers are evaluated together.

    Attributes:
        kinked: Which roads' costs may have a kink or a jump.
    """

    def __init__(self, costs: Sequence[RoadCost]) -> None:
        terms = [cost.terms if isinstance(cost, Polynomial) else () for cost in costs]
        self._terms = np.zeros((max(2, *map(len, terms)), len(costs)))
        alike = defaultdict(list)
        for road, cost in enumerate(costs):
            self._terms[: len(terms[road]), road] = list(map(float, terms[road]))
            if isinstance(cost, Curve):
                numbers: list[float] = []
                alike[_pattern(cost.formula, numbers)].append((road, numbers))
        self._rises = self._terms[1:] * np.arange(1, len(self._terms))[:, None]
        self.kinked = np.zeros(len(costs), bool)
        self._groups = []
        for pattern, members in alike.items():
            roads, rows = map(np.array, zip(*members, strict=True))
            named = {str(place): column for place, column in enumerate(rows.T)}
            self._groups.append((roads, (pattern, derivative(pattern, "x")), named))
            self.kinked[roads] = not is_smooth(pattern, _LOAD)

    def values(self, loads: Floats) -> Floats:
        return self._evaluated(self._terms, 0, loads)

    def slopes(self, loads: Floats, width: float = 0) -> Floats:
        """The derivatives. Those of kinked costs are averaged over `width` on either side."""
        slopes = self._evaluated(self._rises, 1, loads)
        if width and self.kinked.any():
            low, high = np.maximum(loads - width, 0), loads + width
            averaged = (self.values(high) - self.values(low)) / (high - low)
            slopes = np.where(self.kinked, averaged, slopes)
        # A root is infinitely steep on an empty road, where nobody is there to be delayed.
        return np.where(np.isfinite(slopes), slopes, 0)

    def _evaluated(self, terms: Any, order: int, loads: Floats) -> Floats:
        with np.errstate(all="ignore"):
            found = evaluate(terms, loads)
        for roads, formulas, named in self._groups:
            [found[..., roads]] = floats([formulas[order]], {**named, "x": loads[..., roads]})
        return found


def _pattern(formula: Formula, numbers: list[float]) -> Formula:
    """The formula with a name in the place of each number, which is appended to `numbers`."""
    if formula.is_number:
        numbers.append(float(fraction(formula.value)))
        return name(str(len(numbers) - 1))
    parts = tuple(_pattern(part, numbers) for part in formula.parts)
    return Formula(formula.operation, parts, formula.value)
