"""Convex sets of subgame-perfect equilibria, and how one move joins those of its subgames.

Where a later player is indifferent, its mixing moves an earlier player's payoffs. The earlier
player's choice then cuts the later sets along hyperplanes, and the cuts add corners. This is the
double description method: two corners span an edge if no third meets every bound that both meet.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations, product
from math import prod

from ludens.equilibria.trees.subgames import Values, average
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.trees import MAX_LISTING_STEPS

Play = tuple[Fraction | int, ...]

# What making one corner costs, in probabilities copied.
_CORNER_STEPS = 200


class TooMany(Exception):
    """The list would be too long, or take too long to make."""


@dataclass(frozen=True)
class Corner:
    """Play in a subgame, stage by stage from the top, and a bit for each bound that it meets."""

    play: Play
    values: Values
    bounds: int = 0


@dataclass(frozen=True)
class Cell:
    """The corners of a convex set. Payoffs take their extremes at corners.

    Attributes:
        linear: Whether payoffs are linear in the probabilities, so that a cut leaves a polytope.
    """

    corners: Sequence[Corner]
    linear: bool = True

    def span(self, player: int) -> tuple[Fraction | int, Fraction | int]:
        own = [corner.values[player] for corner in self.corners]
        return min(own), max(own)

    @property
    def is_flat(self) -> bool:
        """Whether all its equilibria pay the same."""
        return all(corner.values == self.corners[0].values for corner in self.corners)


# A corner of the product of the subgames' cells, and the bounds that it meets.
_Point = tuple[tuple[Corner, ...], int]


class Joiner:
    """Makes cells for one listing. `curved` says whether a set was met that is no polytope."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.curved = capacity, False
        self._steps = self._bits = 0

    def spend(self, steps: int) -> None:
        current_budget().check()
        self._steps += steps
        if self._steps > MAX_LISTING_STEPS:
            raise TooMany

    def points(self, cells: Sequence[Cell]) -> list[_Point]:
        if prod(len(cell.corners) for cell in cells) > self.capacity:
            raise TooMany
        corners = product(*(cell.corners for cell in cells))
        # Bits are never shared between subgames, so their sum is their union.
        return [(parts, sum(part.bounds for part in parts)) for parts in corners]

    def simplex(self, size: int) -> list[int]:
        """The bounds that each corner of a new simplex meets."""
        start, self._bits = self._bits, self._bits + size * (size > 1)
        return [(2**size - 1 - 2**k) << start for k in range(size)]

    def corner(self, own: Play, parts: Sequence[Corner], values: Values, bounds: int) -> Corner:
        play = own + tuple(chain.from_iterable(part.play for part in parts))
        self.spend(len(play) + _CORNER_STEPS)
        return Corner(play, values, bounds)

    def mixed(self, own: Play, odds: Play, cells: Sequence[Cell], points: list[_Point]) -> Cell:
        """The cell in which the subgames are entered with fixed odds."""
        corners = [
            self.corner(own, parts, average(odds, [part.values for part in parts]), bounds)
            for parts, bounds in points
        ]
        return Cell(corners, all(cell.linear for cell, p in zip(cells, odds, strict=True) if p))

    def chosen(self, player: int, cells: Sequence[Cell], given: Play | None) -> Iterator[Cell]:
        """The cells in which a player chooses best among subgames, or in which `given` is best."""
        spans = [cell.span(player) for cell in cells]
        floor = max(low for low, _ in spans)
        rivals = [k for k, (_, high) in enumerate(spans) if high >= floor]
        if given is not None:
            supports: Iterator[list[int]] = iter([[k for k, p in enumerate(given) if p]])
        else:
            # Rivals whose payoff cannot vary tie with one another, so they come and go together.
            steady = [k for k in rivals if spans[k][0] == spans[k][1]]
            groups = [[k] for k in rivals if k not in steady] + [steady] * bool(steady)
            sizes = range(len(groups), 0, -1)
            supports = ([*chain(*some)] for n in sizes for some in combinations(groups, n))
        straight = [
            cell.linear or low == high for cell, (low, high) in zip(cells, spans, strict=True)
        ]
        whole = self.points(cells)
        for support in supports:
            points, convex, lead = whole, True, support[0]
            for better, worse in [(lead, k) for k in rivals] + [(k, lead) for k in support]:
                if better != worse and spans[better][0] < spans[worse][1]:
                    margins = [
                        p[better].values[player] - p[worse].values[player] for p, _ in points
                    ]
                    crossing = convex and straight[better] and straight[worse]
                    # Past a curved cut, the corners that are left no longer bound the payoffs.
                    if not crossing and margins and min(margins) < 0 <= max(margins):
                        convex, self.curved = False, True
                    points = self._cut(points, margins, crossing)
            for part in [points] if convex and points else [[point] for point in points]:
                if given is None:
                    yield self._free(support, cells, part)
                else:
                    yield self.mixed(given, given, cells, part)

    def _free(self, support: list[int], cells: Sequence[Cell], points: list[_Point]) -> Cell:
        if len(support) * len(points) > self.capacity:
            raise TooMany
        corners = []
        for action, own in zip(support, self.simplex(len(support)), strict=True):
            play = (0,) * action + (1,) + (0,) * (len(cells) - action - 1)
            corners += [self.corner(play, p, p[action].values, own | b) for p, b in points]
        if len(support) == 1:
            return Cell(corners, cells[support[0]].linear or Cell(corners).is_flat)
        first = points[0][0]
        return Cell(
            corners, all(p[k].values == first[k].values for p, _ in points for k in support)
        )

    def _cut(
        self, points: list[_Point], margins: Sequence[Fraction | int], crossing: bool
    ) -> list[_Point]:
        """The points whose margin is not negative, with those where edges cross zero if asked."""
        self.spend(len(points) + _CORNER_STEPS)
        bit, self._bits = 1 << self._bits, self._bits + 1
        marked = list(zip(points, margins, strict=True))
        kept = [(parts, bounds | bit * (not m)) for (parts, bounds), m in marked if m >= 0]
        inside = [each for each in marked if each[1] > 0 and crossing]
        for (near, up), (far, down) in product(inside, [each for each in marked if each[1] < 0]):
            self.spend(len(points))
            shared = near[1] & far[1]
            if sum(bounds & shared == shared for _, bounds in points) == 2:
                share = Fraction(up) / (up - down)
                parts = (_between(a, b, share) for a, b in zip(near[0], far[0], strict=True))
                kept.append((tuple(parts), shared | bit))
        return kept


def _between(near: Corner, far: Corner, share: Fraction) -> Corner:
    def blend(first: Play, second: Play) -> Play:
        return tuple(
            a if a == b else a + share * (b - a) for a, b in zip(first, second, strict=True)
        )

    if near is far:
        return near
    return Corner(blend(near.play, far.play), blend(near.values, far.values))
