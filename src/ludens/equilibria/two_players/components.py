"""Grouping the extreme equilibria of two players into segments and connected components.

Link each strategy to those with which it forms an extreme equilibrium. The maximal complete
bipartite subgraphs are the maximal convex sets of equilibria, and the graph's components are the
components of the set of all equilibria (Avis, Rosenberg, Savani and von Stengel 2010).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ludens.games.profiles import Profile
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_SEGMENTS


@dataclass(frozen=True)
class Component:
    """A connected set of equilibria, by the positions of its extreme ones in the list.

    Attributes:
        segments: The maximal convex sets, each given by its corners. Within one, any mixture of
            the first player's strategies with any mixture of the second's is an equilibrium.
    """

    equilibria: tuple[int, ...]
    segments: tuple[tuple[int, ...], ...]


def components_of(profiles: Sequence[Profile]) -> tuple[Component, ...] | None:
    """The components of a complete list in which equal strategies are one object.

    None means that the segments are too many. Raises `Stopped` when the budget ends.
    """
    partners: tuple[dict[int, dict[int, int]], ...] = defaultdict(dict), defaultdict(dict)
    for position, (x, y) in enumerate(profiles):
        partners[0][id(x)][id(y)] = partners[1][id(y)][id(x)] = position
    components = []
    room: int = MAX_SEGMENTS
    seen: set[int] = set()
    for start in list(partners[0]):
        if start in seen:
            continue
        current_budget().check()
        xs, ys = _connected(partners, start, seen)
        edges = [partners[0][x] for x in xs]
        positions = tuple(sorted(position for own in edges for position in own.values()))
        if len(positions) == len(xs) * len(ys):
            components.append(Component(positions, (positions,)))
            continue
        segments = _segments(edges, ys, room)
        if segments is None:
            return None
        room -= len(segments)
        components.append(Component(positions, segments))
    return tuple(components)


def _connected(
    partners: tuple[dict[int, dict[int, int]], ...], start: int, seen: set[int]
) -> tuple[list[int], list[int]]:
    xs, ys = [start], dict[int, None]()
    seen.add(start)
    for x in xs:
        for y in partners[0][x]:
            if y not in ys:
                ys[y] = None
                fresh = [other for other in partners[1][y] if other not in seen]
                seen.update(fresh)
                xs.extend(fresh)
    return xs, list(ys)


def _segments(
    edges: list[dict[int, int]], ys: list[int], room: int
) -> tuple[tuple[int, ...], ...] | None:
    """A maximal biclique's second half is an intersection of neighbourhoods, kept as bits."""
    budget = current_budget()
    place = {y: index for index, y in enumerate(ys)}
    linked = [0] * len(ys)
    halves: set[int] = set()
    for index, own in enumerate(edges):
        budget.check()
        neighbourhood = sum(1 << place[y] for y in own)
        for y in own:
            linked[place[y]] |= 1 << index
        if neighbourhood not in halves:
            halves |= {half & neighbourhood for half in halves} | {neighbourhood}
            if len(halves) > room:
                return None
    segments = []
    for half in halves - {0}:
        budget.check()
        members = list(_bits(half))
        common = -1
        for member in members:
            common &= linked[member]
        segments.append(tuple(sorted(edges[x][ys[y]] for x in _bits(common) for y in members)))
    return tuple(sorted(segments))


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
