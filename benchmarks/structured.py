"""Families of two-player games with the ties and patterns of a course's exercises."""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np


def _symmetric(payoff: Callable[[np.ndarray, np.ndarray, int], np.ndarray]) -> Callable:
    def family(size: int) -> np.ndarray:
        own = payoff(*np.indices((size, size)), size)
        return np.stack([own, own.T])

    return family


def _wins(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Twice the chance of winning, so that payoffs stay whole."""
    return 1 + np.sign(own - other)


def blotto(size: int) -> np.ndarray:
    """Each side has the first so many ways to split the fewest soldiers among three fields."""
    for soldiers in range(1, size):
        cuts = list(combinations_with_replacement(range(soldiers + 1), 2))
        if len(cuts) >= size:
            break
    splits = np.array([(a, b - a, soldiers - b) for a, b in cuts[:size]])
    lead = np.sign(splits[:, None] - splits).sum(axis=2)
    return np.stack([lead, -lead])


FAMILIES = {
    "First-price auction": _symmetric(lambda a, b, n: _wins(a, b) * (n - 1 - a)),
    "Second-price auction": _symmetric(lambda a, b, n: _wins(a, b) * (n // 2 - b)),
    "All-pay auction": _symmetric(lambda a, b, n: _wins(a, b) * (n - 1) - 2 * a),
    "Nash's demand game": _symmetric(lambda a, b, n: a * (a + b < n)),
    "War of attrition": _symmetric(lambda a, b, n: _wins(a, b) * (n // 2) - 2 * np.minimum(a, b)),
    "Minimum effort": _symmetric(lambda a, b, n: 2 * np.minimum(a, b) - a),
    "Bertrand": _symmetric(lambda a, b, n: _wins(b, a) * a * (n - a)),
    "Blotto": blotto,
}
