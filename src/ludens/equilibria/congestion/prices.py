"""What a resource costs when each of so many players puts the same share on it.

The *price* of a resource is what a player pays for moving a little more weight there: its expected
cost when players pick one resource, and its marginal cost when they split a job. Prices rise with
the share, and a symmetric equilibrium levels them.

For a polynomial the work is the same for any number n of players: a closed form if it is linear,
and otherwise binomial moments. A list of costs takes about √n terms for each expectation. A Python
function is called once for each load up to the largest bound, and is then treated as a list.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ludens.games.congestion import CongestionGame, Polynomial, Schedule, each_cost, evaluate
from ludens.games.numbers import Number, exact
from ludens.runtime.limits.markets import MAX_SUMMED_EXACTLY

# Binomial tails are dropped where they add less than e to the minus this of the smallest step.
_NEGLIGIBLE = 45


class Cost(ABC):
    """One resource's cost.

    Attributes:
        base: The price at a share of 0.
    """

    base: Fraction

    @abstractmethod
    def slope(self, players: int) -> Fraction | None:
        """The price's slope in the share if it is a straight line, and otherwise None."""

    @abstractmethod
    def rise(self, players: int) -> Callable[[float], float]:
        """The price less `base`, as a quick function of the share."""

    @abstractmethod
    def paid(self, share: Fraction, players: int) -> Fraction:
        """The cost to one player, per unit of weight put here."""

    def price(self, share: Fraction, players: int) -> Fraction:
        return self.paid(share, players)

    def is_exact(self, players: int) -> bool:
        """Whether `paid` and `price` are free of rounding."""
        return True


class PolynomialPrice(Cost):
    @abstractmethod
    def _prices(self, players: int) -> list[Fraction]:
        """The coefficients of the price as a polynomial in the share."""

    def slope(self, players: int) -> Fraction | None:
        _, slope, *higher = self._prices(players)
        return None if any(higher) else slope

    def rise(self, players: int) -> Callable[[float], float]:
        terms = [Fraction(0), *self._prices(players)[1:]]
        if min(terms) < 0:  # Terms of both signs would cancel in floating point.
            return lambda share: float(evaluate(terms, Fraction(share)))
        return partial(evaluate, [float(term) for term in terms])


class PolynomialResource(PolynomialPrice):
    """Newton's series writes the cost in binomial coefficients of the number of other users, X,
    and the binomial moments ``E C(X, r) = C(players - 1, r) share^r`` give its expectation.
    """

    def __init__(self, coefficients: Sequence[Fraction]) -> None:
        values = [evaluate(coefficients, load) for load in range(1, len(coefficients) + 1)]
        self._differences = []
        while values:
            self._differences.append(values[0])
            values = [after - before for before, after in pairwise(values)]
        self.base = self._differences[0]

    def _prices(self, players: int) -> list[Fraction]:
        return [step * math.comb(players - 1, r) for r, step in enumerate(self._differences)]

    def paid(self, share: Fraction, players: int) -> Fraction:
        return evaluate(self._prices(players), share)


class Link(PolynomialPrice):
    """A link that costs f(load) per unit, so that its price is ``f(load) + share f'(load)``."""

    def __init__(self, coefficients: Sequence[Fraction]) -> None:
        self._coefficients = coefficients
        self._derivative = [r * term for r, term in enumerate(coefficients)][1:]
        self.base = coefficients[0]

    def _prices(self, players: int) -> list[Fraction]:
        terms = enumerate(self._coefficients)
        return [term * (players + r) * players**r / players for r, term in terms]

    def paid(self, share: Fraction, players: int) -> Fraction:
        return evaluate(self._coefficients, players * share)

    def price(self, share: Fraction, players: int) -> Fraction:
        return self.paid(share, players) + share * evaluate(self._derivative, players * share)


class TabulatedResource(Cost):
    """A value for each load from 1, which never falls."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._first = [exact(value) for value in values[:MAX_SUMMED_EXACTLY]]
        self.base = self._first[0]
        self._rises = np.fromiter((value - values[0] for value in values), np.float64)
        steps = enumerate((after - before for before, after in pairwise(values)), 1)
        bends = (load for load, step in steps if step != values[1] - values[0])
        self._straight_to = next(bends, len(values))

    def slope(self, players: int) -> Fraction | None:
        if players > self._straight_to:
            return None
        return (self._first[min(players - 1, 1)] - self.base) * (players - 1)

    def rise(self, players: int) -> Callable[[float], float]:
        others, rises = players - 1, self._rises
        if not rises[others] > 0:
            return lambda share: 0.0
        # By Hoeffding's inequality. A cost that grows quickly needs more of the tail.
        growth = math.log(rises[others]) - math.log(rises[rises > 0][0])
        radius = math.sqrt(others * (_NEGLIGIBLE + growth) / 2) + 1

        def expected(share: float) -> float:
            if not 0 < share < 1:
                return float(rises[others]) if share > 0 else 0.0
            low = max(0, int(others * share - radius))
            high = min(others, int(others * share + radius))
            counts = np.arange(low, high)
            ratios = np.log((others - counts) / (counts + 1)) + math.log(share / (1 - share))
            logs = np.append(0.0, np.cumsum(ratios))
            weights = np.exp(logs - logs.max())
            return float((weights / weights.sum() * rises[low : high + 1]).sum())

        return expected

    def paid(self, share: Fraction, players: int) -> Fraction:
        if (slope := self.slope(players)) is not None:
            return self.base + slope * share
        if players > MAX_SUMMED_EXACTLY:
            return self.base + Fraction(self.rise(players)(float(share)))
        others, (top, bottom) = players - 1, share.as_integer_ratio()
        total: Any = sum(
            value * (math.comb(others, count) * top**count * (bottom - top) ** (others - count))
            for count, value in enumerate(self._first[:players])
        )
        return total / bottom**others

    def is_exact(self, players: int) -> bool:
        return players <= max(MAX_SUMMED_EXACTLY, self._straight_to)


def priced(game: CongestionGame, wanted: int) -> tuple[tuple[Cost, ...], int]:
    """The game's costs, and the load up to which, at most `wanted`, all are known and increase."""
    needed = game.bound or game.size

    def read(cost: Polynomial | Schedule) -> Cost:
        nonlocal wanted
        if isinstance(cost, Polynomial):
            wanted = cost.reach(needed, wanted)
            return (Link if game.splittable else PolynomialResource)(cost.terms)
        values = cost.extended(needed, wanted).values
        wanted = min(wanted, len(values))
        return TabulatedResource(values)

    return each_cost(read, game.resources, game.costs), wanted


def reported(value: Fraction, *, exactly: bool) -> Number:
    """A number as users receive it: a fraction only if nothing in it was rounded."""
    return value if exactly else float(value)
