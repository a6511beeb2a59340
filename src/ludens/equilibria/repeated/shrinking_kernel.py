"""The iteration of Abreu and Sannikov (2014), on floats or on Decimals.

A polygon that holds every equilibrium payoff gives a smaller one. A cell needs a future that pays
each player the threat, their least payoff in the polygon, plus a premium for not deviating. If the
cell pays that much itself, it is repeated for ever. Otherwise only futures that leave a player just
indifferent can make a corner, and there are at most four of those.

Payoffs are scaled to [0, 1]. A polygon is its corners anticlockwise, and may have only one or two.
"""

from typing import Any

from ludens.runtime.jit import kernel

# A recipe is the cell, who is just indifferent, and the ends of the edge that the future is on.
NOBODY, BOTH = -1, 2


@kernel
def shrink(
    payoffs: Any,
    premiums: Any,
    discount: Any,
    corners: Any,
    count: int,
    threat: Any,
    points: Any,
    recipes: Any,
    noise: Any,
    rounds: int,
) -> tuple[int, bool]:
    """Overwrite `corners` and `threat`. Give the new count, and whether they have stopped moving.

    Args:
        points: Room for four points of each cell, as are `recipes` and `corners`.
        noise: The size of rounding errors.
    """
    before = corners.copy()
    for _ in range(rounds):
        old = count
        for k in range(old):
            before[k, 0], before[k, 1] = corners[k, 0], corners[k, 1]
        found = generate(
            payoffs, premiums, discount, before, old, threat, 1000 * noise, points, recipes
        )
        if found == 0:
            return 0, True
        count = hull(points, found, 4 * noise, corners)
        is_still = True
        for player in range(2):
            least = corners[0, player]
            for k in range(count):
                least = min(least, corners[k, player])
            is_still = is_still and least - threat[player] <= 20 * noise
            threat[player] = max(threat[player], least)
        for k in range(old):
            is_still = is_still and _is_near(before[k, 0], before[k, 1], corners, count, 20 * noise)
        if is_still:
            return count, True
    return count, False


@kernel
def generate(
    payoffs: Any,
    premiums: Any,
    discount: Any,
    corners: Any,
    count: int,
    threat: Any,
    slack: Any,
    points: Any,
    recipes: Any,
) -> int:
    """Fill `points` with the payoffs that may be corners next, and `recipes`. Give their number."""
    found = 0
    for cell in range(len(payoffs)):
        needs = threat[0] + premiums[cell, 0], threat[1] + premiums[cell, 1]
        if payoffs[cell, 0] >= needs[0] - slack and payoffs[cell, 1] >= needs[1] - slack:
            points[found, 0], points[found, 1] = payoffs[cell, 0], payoffs[cell, 1]
            _note(recipes, found, cell, NOBODY, 0, 0)
            found += 1
            continue
        for own in range(2):
            other = 1 - own
            low, low_from, low_to, high, high_from, high_to = _chord(
                corners, count, own, needs[own], slack
            )
            if high_from < 0 or high < needs[other] - slack:
                continue
            _note(recipes, found, cell, own, high_from, high_to)
            if low < needs[other] - slack:
                low = needs[other]
                _note(recipes, found + 1, cell, BOTH, 0, 0)
            else:
                _note(recipes, found + 1, cell, own, low_from, low_to)
            for future in (high, low):
                points[found, own] = (1 - discount) * payoffs[cell, own] + discount * needs[own]
                points[found, other] = (1 - discount) * payoffs[cell, other] + discount * future
                found += 1
    return found


@kernel(inline=True)
def _note(recipes: Any, row: int, cell: int, who: int, first: int, second: int) -> None:
    recipes[row, 0], recipes[row, 1], recipes[row, 2], recipes[row, 3] = cell, who, first, second


@kernel(inline=True)
def _chord(corners: Any, count: int, own: int, level: Any, slack: Any) -> Any:
    """The other's least and greatest payoff where the player gets `level`, each with its edge."""
    low = high = level
    low_from = low_to = high_from = high_to = -1
    for k in range(count):
        end = k + 1 if k + 1 < count else 0
        here, there = corners[k, own] - level, corners[end, own] - level
        if abs(here) <= slack:
            end, value = k, corners[k, 1 - own]
        elif here * there < 0 and abs(there) > slack:
            rise = corners[end, 1 - own] - corners[k, 1 - own]
            value = corners[k, 1 - own] + rise * here / (here - there)
        else:
            continue
        if low_from < 0 or value < low:
            low, low_from, low_to = value, k, end
        if high_from < 0 or value > high:
            high, high_from, high_to = value, k, end
    return low, low_from, low_to, high, high_from, high_to


@kernel
def hull(points: Any, found: int, slack: Any, corners: Any) -> int:
    """Fill `corners` with a polygon that misses no point by more than `slack`, by Quickhull."""
    first = _farthest(points, found, 0)
    second = _farthest(points, found, first)
    corners[0, 0], corners[0, 1] = points[first, 0], points[first, 1]
    if not abs(points[second, 0] - corners[0, 0]) + abs(points[second, 1] - corners[0, 1]) > slack:
        return 1
    corners[1, 0], corners[1, 1] = points[second, 0], points[second, 1]
    count, edge = 2, 0
    while edge < count < len(corners):
        end = (edge + 1) % count
        x, y = corners[edge, 0], corners[edge, 1]
        across, up = corners[end, 0] - x, corners[end, 1] - y
        outermost, most = -1, slack * (abs(across) + abs(up))
        for k in range(found):
            beyond = up * (points[k, 0] - x) - across * (points[k, 1] - y)
            if beyond > most:
                outermost, most = k, beyond
        if outermost < 0:
            edge += 1
            continue
        for k in range(count, edge + 1, -1):
            corners[k, 0], corners[k, 1] = corners[k - 1, 0], corners[k - 1, 1]
        corners[edge + 1, 0], corners[edge + 1, 1] = points[outermost, 0], points[outermost, 1]
        count += 1
    return count


@kernel
def _farthest(points: Any, found: int, origin: int) -> int:
    farthest, most = origin, 0 * points[0, 0]
    for k in range(found):
        across, up = points[k, 0] - points[origin, 0], points[k, 1] - points[origin, 1]
        if across * across + up * up > most:
            farthest, most = k, across * across + up * up
    return farthest


@kernel
def _is_near(x: Any, y: Any, corners: Any, count: int, slack: Any) -> bool:
    for k in range(count):  # noqa: SIM110
        if is_on_edge(x, y, corners, k, (k + 1) % count, slack):
            return True
    return False


@kernel
def is_on_edge(x: Any, y: Any, corners: Any, start: int, end: int, slack: Any) -> bool:
    """Whether the point is within `slack` of the segment between two corners."""
    across, up = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
    x, y = x - corners[start, 0], y - corners[start, 1]
    along, length = x * across + y * up, across * across + up * up
    if along >= length:
        x, y = x - across, y - up
    elif along > 0:
        x, y = x - across * along / length, y - up * along / length
    return bool(abs(x) + abs(y) <= slack)
