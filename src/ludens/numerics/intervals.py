"""Interval arithmetic with outward rounding, and a bound on a formula's maximum over a box."""

import heapq
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from itertools import count
from typing import NamedTuple

from ludens.games.formulas import Formula
from ludens.games.formulas.derivatives import derivative
from ludens.games.formulas.evaluation import Evaluation, code
from ludens.games.formulas.formula import COMPARISONS
from ludens.runtime.budget import current_budget

_MAX_BOXES = 4_000
# More than the error of any function in the C library.
_ROUNDING = 2.0**-50


class Interval(NamedTuple):
    low: float
    high: float


_ALL = Interval(-math.inf, math.inf)


class _Nowhere(Exception):
    """The formula has no value anywhere in the box."""


def _around(*values: float) -> Interval:
    if any(map(math.isnan, values)):
        return _ALL
    low, high = min(values), max(values)
    return Interval(
        low * (1 - math.copysign(_ROUNDING, low)), high * (1 + math.copysign(_ROUNDING, high))
    )


def _times(first: Interval, second: Interval) -> Interval:
    return _around(*(a * b if a and b else 0.0 for a in first for b in second))


def _exp(value: float) -> float:
    return math.exp(max(value, -700)) if value < 700 else math.inf


def _pow(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        return -math.inf if base < 0 and exponent % 2 else math.inf


class Enclosure(Evaluation):
    """An interval that holds all the values of a formula in a box.

    Attributes:
        is_continuous: Whether everything so far has a value, and no jump, throughout the box.
    """

    is_continuous = True

    def constant(self, node: Formula) -> Interval:
        if node.value is None:
            raise _Nowhere
        value = code(node)
        return (
            Interval(value, value) if value.is_integer() and abs(value) < 2**53 else _around(value)
        )

    def sum(self, *parts: Formula) -> Interval:
        lows, highs = zip(*map(self, parts), strict=True)
        if -math.inf in lows or math.inf in highs or math.inf in lows or -math.inf in highs:
            low, high = (
                end if end in ends else math.fsum(e for e in ends if math.isfinite(e))
                for ends, end in ((lows, -math.inf), (highs, math.inf))
            )
            return _around(low, high)
        return _around(math.fsum(lows), math.fsum(highs))

    def product(self, *parts: Formula) -> Interval:
        return reduce(_times, map(self, parts))

    def quotient(self, top: Formula, bottom: Formula) -> Interval:
        low, high = self(bottom)
        if low == high == 0:
            raise _Nowhere
        self.is_continuous &= not low <= 0 <= high
        if low < 0 < high:
            return _ALL
        return _times(
            self(top), _around(1 / high if high else -math.inf, 1 / low if low else math.inf)
        )

    def power(self, base: Formula, exponent: Formula) -> Interval:
        (low, high), powers = self(base), self(exponent)
        if powers.low == powers.high and powers.low % 1 == 0:
            self.is_continuous &= powers.low >= 0 or not low <= 0 <= high
            if low <= 0 <= high and powers.low < 0:
                return _ALL
            return _around(*(_pow(own, powers.low) for own in (low, high, *[0] * (low < 0 < high))))
        if high < 0:
            raise _Nowhere
        self.is_continuous &= low > 0 or (low == 0 < powers.low)
        return _around(*(_pow(own, power) for own in (max(low, 0), high) for power in powers))

    def least(self, *parts: Formula) -> Interval:
        return Interval(*map(min, zip(*map(self, parts), strict=True)))

    def greatest(self, *parts: Formula) -> Interval:
        return Interval(*map(max, zip(*map(self, parts), strict=True)))

    def absolute(self, part: Formula) -> Interval:
        low, high = self(part)
        return Interval(max(low, -high, 0), max(-low, high))

    def log(self, part: Formula) -> Interval:
        low, high = self(part)
        if high <= 0:
            raise _Nowhere
        self.is_continuous &= low > 0
        return _around(math.log(low) if low > 0 else -math.inf, math.log(high))

    def exp(self, part: Formula) -> Interval:
        low, high = self(part)
        return _around(_exp(min(low, 699)) if low > -700 else 0.0, _exp(high))

    def comparison(self, operation: str, left: Formula, right: Formula) -> Interval:
        first, second = self(left), self(right)
        orders = [-1] * (first.low < second.high) + [1] * (first.high > second.low)
        orders += [0] * (first.low <= second.high and second.low <= first.high)
        return self._truth({COMPARISONS[operation](order, 0) for order in orders})

    def _truth(self, possible: set[bool]) -> Interval:
        self.is_continuous &= len(possible) == 1
        return Interval(min(possible), max(possible))

    def holds(self, condition: Formula) -> Interval:
        low, high = self(condition)
        return self._truth({low != 0 or high != 0, not low <= 0 <= high})

    def both(self, *parts: Formula) -> Interval:
        return Interval(*map(min, zip(*map(self.holds, parts), strict=True)))

    def either(self, *parts: Formula) -> Interval:
        return Interval(*map(max, zip(*map(self.holds, parts), strict=True)))

    def negation(self, part: Formula) -> Interval:
        low, high = self.holds(part)
        return Interval(1 - high, 1 - low)

    def branch(self, condition: Formula, yes: Formula, no: Formula) -> Interval:
        low, high = self.holds(condition)
        found = []
        for part in [yes] * int(high) + [no] * (not low):
            with suppress(_Nowhere):
                found.append(self(part))
        if not found:
            raise _Nowhere
        return Interval(min(own.low for own in found), max(own.high for own in found))


def _middle(side: Interval) -> float:
    low, high = side
    if math.isinf(low) or math.isinf(high):
        end = low if math.isfinite(low) else high if math.isfinite(high) else None
        return 0.0 if end is None else end + math.copysign(1 + abs(end), low + high)
    return (low + high) / 2


def maximum_bound(
    formula: Formula,
    box: Mapping[str, Interval],
    reached: float,
    tolerance: float,
    *,
    until_beaten: bool,
) -> float:
    """A proved upper bound on a formula over a box, by branch and bound (Moore and Skelboe).

    It is within `tolerance` of a value that is reached, unless the work runs out or, with
    `until_beaten`, some point is found to beat `reached` by that much.
    """
    slopes = {name: derivative(formula, name) for name in box}
    heap: list[tuple[float, int, dict[str, Interval]]] = []
    order, best = count(), reached

    def add(box: dict[str, Interval]) -> None:
        nonlocal best
        try:
            bound = (whole := Enclosure(box))(formula).high
        except _Nowhere:
            return
        centre = {name: Interval(_middle(own), _middle(own)) for name, own in box.items()}
        with suppress(_Nowhere):
            value = Enclosure(centre)(formula)
            best = max(best, value.low)
            if whole.is_continuous and bound > best + tolerance:
                steep = {
                    name: whole(slopes[name]) for name, own in box.items() if own.low < own.high
                }
                for name, (least, most) in steep.items():
                    # On a slope, the maximum is at one side of the box.
                    end = box[name].high if least >= 0 else box[name].low if most <= 0 else math.inf
                    if math.isfinite(end):
                        return add({**box, name: Interval(end, end)})
                reaches = (
                    _around(*(end - centre[name].low for end in box[name])) for name in steep
                )
                bound = min(
                    bound,
                    _around(
                        value.high
                        + sum(
                            _times(*pair).high for pair in zip(steep.values(), reaches, strict=True)
                        )
                    ).high,
                )
        heapq.heappush(heap, (-bound, next(order), box))

    add(dict(box))
    for step in range(_MAX_BOXES):
        if (
            not heap
            or -heap[0][0] <= best + tolerance
            or (until_beaten and best > reached + tolerance)
        ):
            break
        if not step % 64:
            current_budget().check()
        own = heap[0][2]
        name, side = max(own.items(), key=lambda pair: pair[1].high - pair[1].low)
        if not side.low < (middle := _middle(side)) < side.high:
            break
        heapq.heappop(heap)
        add({**own, name: Interval(side.low, middle)})
        add({**own, name: Interval(middle, side.high)})
    return max(-heap[0][0], best) if heap else best
