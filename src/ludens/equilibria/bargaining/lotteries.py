"""The lottery over given points at which the product of the coordinates is greatest.

A mean x with n positive coordinates is that one just if no point p has Σ p_i / x_i > n, which is
the tangent to the product's level curve. Every answer is put to that test.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from math import prod
from operator import mul, truediv
from typing import Any

import numpy as np
from flint import fmpq_mat

from ludens.equilibria.linear.matrix_games import Saddle, saddle_point
from ludens.equilibria.linear.solver import best_point
from ludens.games.numbers import in_proportion, narrowed, whole_numbers
from ludens.games.rationals import rational
from ludens.numerics.polytopes import Lottery, Point, mean, polygon
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

_NEWTON_STEPS = 200
_SETTLED = 1e-13
_NEGLIGIBLE = 1e-9
_DENOMINATORS = (10**2, 10**4, 10**6)
# By how much, as a share, the product of an answer in floats may fall short.
_TOLERANCE = 1e-6


def best_lottery(points: Sequence[Point]) -> Lottery:
    """Its chances are floats if no exact ones were found.

    If no mean is positive throughout, it has the greatest total of those that are nowhere
    negative. It is empty if there are none.
    """
    single = max(range(len(points)), key=lambda k: prod(max(own, 0) for own in points[k]))
    if min(points[single]) > 0 and not excess(points, points[single]):
        return ((single, Fraction(1)),)
    found = _on_an_edge(points) if len(points[0]) == 2 else _in_space(points)
    middle = mean(points, found) if found else ()
    if middle and min(middle) > 0 and excess(points, middle) > _TOLERANCE:
        raise InputError("The payoffs differ too much in size to find the bargain in floats.")
    return ((points.index(middle), Fraction(1)),) if middle in points else found


def excess(points: Sequence[Point], middle: Point) -> Any:
    """How far the points go beyond the tangent at a mean. It bounds the log of what is missed."""
    current_budget().check()
    return max(sum(map(truediv, point, middle)) for point in points) - len(middle)


def fairest(points: Sequence[Point]) -> Saddle:
    """The lottery whose least coordinate is greatest, with weights on them that prove it."""
    table = whole_numbers(chain(*points))[0]
    return saddle_point(narrowed(table.reshape(len(points), -1)))


def _lottery(positions: Any, chances: Any) -> Lottery:
    return tuple((int(k), own) for k, own in zip(positions, chances, strict=True) if own)


def _on_an_edge(points: Sequence[Point]) -> Lottery:
    """Along an edge the product is a parabola, so it is greatest at its top or at an end."""
    corners, found = polygon(points), []
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        zeros = [a / (a - b) for a, b in zip(start, end, strict=True) if a != b]
        for share in (Fraction(0), *zeros, Fraction(sum(zeros), 2)):
            x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
            if 0 <= share <= 1 and min(x, y) >= 0:
                found.append((x * y, x + y, start, end, share))
    if not found:
        return ()
    *_, start, end, share = max(found)
    return tuple(sorted(_lottery(map(points.index, (start, end)), (1 - share, share))))


def _in_space(points: Sequence[Point]) -> Lottery:
    saddle, size = fairest(points), len(points)
    if saddle.value < 0:
        return ()
    if not saddle.value:
        rows = [[*(-own for own in axis), 0] for axis in zip(*points, strict=True)]
        rows += [[1] * (size + 1), [-1] * (size + 1)]
        return _lottery(range(size), best_point(rows, whole_numbers(map(sum, points))[0].tolist()))
    start = mean(points, _lottery(range(size), saddle.rows))
    scaled = np.array([[*map(truediv, point, start)] for point in points], float)
    chances = _by_newton(scaled, np.array(saddle.rows, float))
    used = np.flatnonzero(chances > _NEGLIGIBLE)
    for guess in _exact_guesses([points[k] for k in used.tolist()], chances[used]):
        middle = mean(points, lottery := _lottery(used, guess))
        if min(guess) >= 0 and min(middle) > 0 and not excess(points, middle):
            return lottery
    return _lottery(used, (chances[used] / chances[used].sum()).tolist())


def _by_newton(points: Any, chances: Any) -> Any:
    """Damped steps on the sum of logarithms, each to a nearest point of the hull."""
    from scipy.optimize import nnls

    goal = np.append(np.zeros(points.shape[1]), 1)
    for _ in range(_NEWTON_STEPS):
        current_budget().check()
        relative = points / (chances @ points)
        # To second order, log y is greatest where y is nearest to 2.
        nearest = nnls(np.vstack([relative.T - 2, np.ones(len(points))]), goal)[0]
        nearest /= nearest.sum()
        distance = np.linalg.norm(nearest @ relative - 1)
        chances = chances + (nearest - chances) / (1 + distance if distance > 1 / 4 else 1)
        if distance < _SETTLED:
            break
    return chances


def _exact_guesses(points: Sequence[Point], chances: Any) -> Iterator[Sequence[Fraction]]:
    """Inside a facet the answer is rational. On a lower face it is so only by luck."""
    if (size := len(points)) == len(points[0]):
        with suppress(ZeroDivisionError):
            inverse = fmpq_mat([[*map(rational, point)] for point in points]).inv().tolist()
            middle = [1 / (size * sum(row)) for row in inverse]
            weights = (sum(map(mul, middle, column)) for column in zip(*inverse, strict=True))
            yield [Fraction(str(own)) for own in weights]
    for most in _DENOMINATORS:
        if any(near := [Fraction(own).limit_denominator(most) for own in chances]):
            yield in_proportion(near)
