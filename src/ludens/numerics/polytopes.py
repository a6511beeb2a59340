"""Convex hulls of exact points, which may be flat: a segment, one point or nothing.

Qhull would work in floating point, and refuses flat sets, which games with ties often have.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from ludens.runtime.budget import current_budget
from ludens.runtime.limits.supergames import MAX_FACES

Point = tuple[Any, ...]
# Positions in some list, each with its probability.
Lottery = tuple[tuple[int, Fraction], ...]
_Vector = tuple[int, ...]


def _turn(origin: Point, first: Point, second: Point) -> Any:
    """Twice the area of the triangle, which is positive if its corners go anticlockwise."""
    (x, y), (x1, y1), (x2, y2) = origin, first, second
    return (x1 - x) * (y2 - y) - (y1 - y) * (x2 - x)


def polygon(points: Iterable[Point]) -> list[Point]:
    """The corners of the hull, anticlockwise from the least, by Andrew's monotone chain.

    Example:
        >>> polygon([(2, 0), (0, 2), (1, 1), (0, 0)])
        [(0, 0), (2, 0), (0, 2)]
    """
    ordered = sorted(set(points))
    corners: list[Point] = []
    for sweep in ordered, ordered[::-1]:
        chain: list[Point] = []
        for point in sweep:
            while len(chain) > 1 and _turn(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        corners += chain[:-1]
    return corners or ordered


def lottery(corners: Sequence[Point], point: Point) -> Lottery:
    """A lottery over at most three corners of a polygon, whose mean is any point inside."""
    if len(corners) == 1:
        weights = {0: Fraction(1)}
    elif len(corners) == 2:
        axis = int(corners[0][0] == corners[1][0])
        share = (point[axis] - corners[0][axis]) / (corners[1][axis] - corners[0][axis])
        weights = {0: 1 - share, 1: share}
    else:
        apex, last = corners[0], len(corners) - 1
        far = next((k for k in range(2, last) if _turn(apex, corners[k], point) <= 0), last)
        weights = {
            0: _turn(point, corners[far - 1], corners[far]),
            far - 1: _turn(apex, point, corners[far]),
            far: _turn(apex, corners[far - 1], point),
        }
    total = sum(weight for weight in weights.values() if weight > 0)
    return tuple((k, weight / total) for k, weight in weights.items() if weight > 0)


def mean(points: Sequence[Point], chances: Lottery) -> Point:
    """What a lottery over the points gives on average."""
    if len(chances) == 1:
        return points[chances[0][0]]
    weighted = ([chance * part for part in points[k]] for k, chance in chances)
    return tuple(map(sum, zip(*weighted, strict=True)))


def corners_above(points: Sequence[Point], floor: Point) -> list[Point]:
    """The corners of the part of the points' hull in which no coordinate is below the floor's.

    Example:
        >>> [tuple(map(int, own)) for own in corners_above([(0, 0), (4, 0), (0, 4)], (1, 1))]
        [(1, 1), (3, 1), (1, 3)]
    """
    size = len(floor)
    bounds = [
        _whole([-least, *(axis == other for other in range(size))])
        for axis, least in enumerate(floor)
    ]
    _, rays = _generators([*bounds, *_facets(points)])
    corners = [tuple(Fraction(part, ray[0]) for part in ray[1:]) for ray in rays]
    return polygon(corners) if size == 2 else sorted(corners)


def hull_contains(points: Sequence[Point], point: Point) -> bool:
    """Whether some lottery over the points has this mean."""
    return bool(points) and all(_dot(facet, (1, *point)) >= 0 for facet in _facets(points))


def _facets(points: Sequence[Point]) -> list[_Vector]:
    """Rows such that the hull is the set of x with ``row @ (1, *x) >= 0`` for each."""
    points = polygon(points) if len(points[0]) == 2 else sorted(set(points))
    equations, facets = _generators([_whole([1, *point]) for point in points])
    return [*equations, *(tuple(-part for part in own) for own in equations), *facets]


def _generators(rows: Sequence[_Vector]) -> tuple[list[_Vector], list[_Vector]]:
    """The lines and extreme rays of the cone ``rows @ x >= 0``, by double description (Motzkin)."""
    size = len(rows[0])
    lines = [tuple(int(axis == other) for other in range(size)) for axis in range(size)]
    # Each ray has a bit for each row so far that it meets with equality.
    rays: dict[_Vector, int] = {}
    for number, row in enumerate(rows):
        bit = 1 << number
        if pivot := next((line for line in lines if _dot(row, line)), None):
            lines.remove(pivot)
            pivot = pivot if _dot(row, pivot) > 0 else tuple(-part for part in pivot)
            lines = [_crossing(row, pivot, line) for line in lines]
            rays = {_crossing(row, pivot, ray): tight | bit for ray, tight in rays.items()}
            rays[pivot] = bit - 1
        else:
            rays = _cut(rays, row, bit, size - len(lines) - 2)
    return lines, list(rays)


def _cut(rays: dict[_Vector, int], row: _Vector, bit: int, edge_rank: int) -> dict[_Vector, int]:
    """The rays that satisfy the row, and a new one on each edge that it cuts."""
    sides = {ray: _dot(row, ray) for ray in rays}
    kept = {ray: rays[ray] | bit * (not side) for ray, side in sides.items() if side >= 0}
    inside = [(ray, rays[ray]) for ray, side in sides.items() if side > 0]
    for outer in (ray for ray, side in sides.items() if side < 0):
        current_budget().check()
        own = rays[outer]
        near = [own & tight for tight in rays.values() if (own & tight).bit_count() >= edge_rank]
        for inner, tight in inside:
            shared = own & tight
            if shared.bit_count() >= edge_rank and sum(shared & k == shared for k in near) == 2:
                kept[_crossing(row, inner, outer)] = shared | bit
        MAX_FACES.require(len(kept), "Try fewer players or actions.")
    return kept


def _crossing(row: _Vector, inner: _Vector, other: _Vector) -> _Vector:
    """`other`, moved along `inner` until it meets the row with equality."""
    up, down = _dot(row, inner), _dot(row, other)
    vector = [up * own - down * step for own, step in zip(other, inner, strict=True)]
    shared = math.gcd(*vector)
    return tuple(part // shared for part in vector)


def _dot(row: Sequence[Any], vector: Sequence[Any]) -> Any:
    return sum(map(mul, row, vector))


def _whole(vector: Sequence[Any]) -> _Vector:
    common = math.lcm(*(part.denominator for part in vector))
    return tuple(int(part * common) for part in vector)
