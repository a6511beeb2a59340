"""Small polyhedral cones held by their extreme rays, and cut by the double description method.

Every question about a signalling game is a linear program in a few variables whose whole set of
solutions is wanted. Rays are whole numbers, so the answers are exact.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from math import gcd
from operator import or_
from typing import NamedTuple

from ludens.equilibria.linear.solver import best_point
from ludens.games.numbers import in_proportion, whole_numbers
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.beliefs import MAX_CORNERS

Point = tuple[Fraction, ...]
Ray = tuple[int, ...]
Row = Mapping[int, int]


class TooManyTies(Exception):
    """A polytope, or the list of equilibria, has more extreme points than the limit."""


class Cone(NamedTuple):
    """A cone of vectors without negative entries, whose inequalities are numbered by bits.

    Attributes:
        rays: Each extreme ray, with the inequalities that it meets strictly. Those on its own
            entries come first.
        strict: The inequalities that must hold strictly inside the cone, or it counts as empty.
    """

    size: int
    rays: Sequence[tuple[Ray, int]]
    inequalities: int
    strict: int = 0

    @classmethod
    def origin(cls, size: int) -> "Cone":
        return cls(size, [], size)

    def __bool__(self) -> bool:
        slack = reduce(or_, (own for _, own in self.rays), 0)
        return bool(self.rays) and not self.strict & ~slack

    def freeing(self, entries: Iterable[int], *, strict: bool = False) -> "Cone":
        """With these entries, which no inequality has involved so far, free to be positive."""
        units = [(tuple(int(k == own) for k in range(self.size)), 1 << own) for own in entries]
        bits = strict * sum(bit for _, bit in units)
        return self._replace(rays=[*self.rays, *units], strict=self.strict | bits)

    def mixing(self, entries: Iterable[int]) -> "Cone":
        """The product with a simplex: the entries, unused so far, add up to entry 0."""
        rays = [
            ((*ray[:own], ray[0], *ray[own + 1 :]), slack | 1 << own)
            for own in entries
            for ray, slack in self.rays
        ]
        if len(rays) > MAX_CORNERS:
            raise TooManyTies
        return self._replace(rays=rays)

    def cut(self, row: Row, *, equal: bool = False, strict: bool = False) -> "Cone":
        """The part where ``row @ x >= 0``, or where it is `equal` to 0."""
        bit, terms = 1 << self.inequalities, row.items()
        above, on, below = [], [], []
        for ray, slack in self.rays:
            value = sum([ray[k] * coefficient for k, coefficient in terms])
            if value > 0:
                above.append((ray, slack, value))
            elif value < 0:
                below.append((ray, slack, value))
            else:
                on.append((ray, slack))
        for high, high_slack, up in above if below else ():
            current_budget().check()
            for low, low_slack, down in below:
                slack = high_slack | low_slack
                # Two rays share an edge when the least face that holds them holds no third.
                if sum([own | slack == slack for _, own in self.rays]) == 2:
                    between = [up * b - down * a for a, b in zip(high, low, strict=True)]
                    shared = gcd(*between)
                    on.append((tuple([entry // shared for entry in between]), slack))
            if len(on) > MAX_CORNERS:
                raise TooManyTies
        rays = on if equal else [(ray, slack | bit) for ray, slack, _ in above] + on
        return Cone(self.size, rays, self.inequalities + 1, self.strict | bit * strict)

    def points(self) -> list[Point]:
        """The vertices of the polytope in which entry 0 is 1."""
        return [tuple(Fraction(entry, ray[0]) for entry in ray) for ray, _ in self.rays]


def whole(numbers: Iterable[Fraction | int]) -> list[int]:
    """A positive multiple of the numbers that makes them whole."""
    return whole_numbers(numbers)[0].tolist()


def mixture(points: Sequence[Point], weights: Sequence[Fraction]) -> Point:
    return tuple(
        sum((w * entry for w, entry in zip(weights, column, strict=True) if entry), Fraction(0))
        for column in zip(*points, strict=True)
    )


def centre(points: Sequence[Point]) -> Point:
    return mixture(points, in_proportion([1] * len(points)))


def within(point: Point, corners: Sequence[Point]) -> bool:
    """Whether a point is a mixture of the corners. Entry 0 of all of them is 1."""
    if point in corners or len(corners) < 2:
        return point in corners
    rows = [entries for entries in zip(*corners, point, strict=True) if any(entries)]
    opposites = [[-entry for entry in row] for row in rows]
    return best_point([*rows, *opposites], [0] * len(corners)) is not None


def extreme(points: Iterable[Point]) -> list[Point]:
    """The points that are no mixture of the others."""
    kept = sorted(set(points), reverse=True)
    for point in list(kept):
        if within(point, others := [other for other in kept if other != point]):
            kept = others
    return kept
