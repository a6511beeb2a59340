"""All equilibria of games with the ties and patterns of a course's exercises, beside lrsnash."""

import subprocess
from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

import ludens
from benchmarks import lrsnash
from benchmarks.timing import duration, print_headline, print_table, timed

SIZES = (4, 6, 8, 11, 14, 18, 24, 30)
SECONDS = 10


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


def by_lrsnash(payoffs: np.ndarray) -> tuple[float, set] | None:
    with lrsnash.running(payoffs, SECONDS) as run:
        try:
            seconds, output = timed(run, seconds=0.1)
        except subprocess.TimeoutExpired:
            return None
    return seconds, lrsnash.equilibria_in(output)


def main() -> None:
    # As in a process that has solved a larger game before.
    timed(partial(ludens.solve, np.random.default_rng(0).random((2, 16, 16))), seconds=0.1)
    rows = []
    for name, family in FAMILIES.items():
        cells, peer, is_done = [], True, True
        for payoffs in map(family, SIZES):
            solve = partial(ludens.solve, payoffs, method="enumeration", time_limit=SECONDS)
            peer = peer and by_lrsnash(payoffs)
            if is_done:
                ours, found = timed(partial(solve, workers=1), seconds=0.1)
            if not (is_done := is_done and found.complete and not found.stopped):
                cells.append(f"unfinished; lrsnash {duration(peer[0])}" if peer else "neither")
                continue
            assert not peer or peer[1] == {own.strategies for own in found.equilibria}
            ratio = float(f"{(peer[0] if peer else SECONDS) / ours:.2g}")
            cells.append(f"{duration(ours)}, {'' if peer else 'over '}{ratio:,g}x")
            if (name, len(payoffs[0])) == ("Second-price auction", 14):
                job = "All equilibria of a 14x14 second-price auction"
                print_headline(job, {"lrsnash": peer[0]}, ours)
        rows.append([name, *cells])
    title = f"Structured games: our time and how many times faster, given {SECONDS} s each"
    print_table(title, ["Family", *(f"{size}x{size}" for size in SIZES)], rows)
