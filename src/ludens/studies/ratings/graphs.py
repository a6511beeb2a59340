"""Who has met whom, who has beaten whom, and where that runs in a circle."""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from ludens.formats.matches import Results
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

Links = NDArray[np.bool_]


def reachable(links: Links) -> Links:
    """``[from, to]``: whether some path of links, perhaps of none, leads there."""
    reach = links | np.eye(len(links), dtype=bool)
    while True:
        paths = reach.astype(np.float32)
        if np.array_equal(further := paths @ paths > 0, reach):
            return reach
        reach = further


def components(reach: Links) -> list[list[int]]:
    """The sets whose members all reach one another, the largest first."""
    leaders = (reach & reach.T).argmax(axis=1)
    found = (np.flatnonzero(leaders == leader).tolist() for leader in sorted({*leaders.tolist()}))
    return sorted(found, key=len, reverse=True)


@dataclass(frozen=True)
class Circle:
    """Each agent beats the next more often than not, and the last beats the first.

    Attributes:
        rates: The share of the points that each takes from the next.
        beyond_chance: Whether every link is significant, allowing for all the pairs that met. None
            if the numbers of matches are unknown.
    """

    agents: tuple[str, ...]
    rates: tuple[float, ...]
    beyond_chance: bool | None


def clearest_circle(results: Results, confidence: float) -> Circle | None:
    """The circle whose weakest link is strongest, if there is any."""
    rates = results.rates
    evidence = np.nan_to_num(rates - 0.5).round(12)
    if results.counted:
        evidence *= 2 * np.sqrt(results.matches)
    levels = np.unique(evidence[evidence > 0])
    too_high = bisect_left(levels, True, key=lambda level: _has_no_circle(evidence >= level))
    if not too_high:
        return None
    weakest = float(levels[too_high - 1])
    agents = _shortest_circle(evidence, weakest)
    # If strength has no circle, then some pair's result is the wrong way round by this much.
    pairs = np.count_nonzero(results.matches) / 2
    is_significant = weakest > -NormalDist().inv_cdf((1 - confidence) / pairs)
    return Circle(
        tuple(results.names[agent] for agent in agents),
        tuple(rates[agents, np.roll(agents, -1)].tolist()),
        is_significant if results.counted else None,
    )


def _has_no_circle(links: Links) -> bool:
    """Whether taking away the unbeaten, again and again, leaves nobody."""
    current_budget().check()
    defeats, left = links.sum(axis=0), np.ones(len(links), bool)
    while (unbeaten := left & (defeats == 0)).any():
        defeats -= links[unbeaten].sum(axis=0)
        left &= ~unbeaten
    return not left.any()


def _shortest_circle(evidence: Floats, weakest: float) -> list[int]:
    """By a breadth-first search from the loser of the weakest link back to its winner."""
    links = evidence >= weakest
    winner, loser = np.argwhere((evidence == weakest) & reachable(links).T)[0].tolist()
    paths, queue = {loser: [loser]}, [loser]
    for agent in queue:
        for beaten in np.flatnonzero(links[agent]).tolist():
            if beaten not in paths:
                paths[beaten] = [*paths[agent], beaten]
                queue.append(beaten)
    circle = paths[winner]
    start = circle.index(min(circle))
    return circle[start:] + circle[:start]
