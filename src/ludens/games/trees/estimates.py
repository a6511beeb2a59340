"""The size of a tree from samples, so that one far too long to walk is refused at once."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from random import Random
from statistics import fmean, stdev
from typing import Any

from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

# A node's number of children, and the function that gives one by its position.
Branches = Callable[[Any], tuple[int, Callable[[int], Any]]]

_SAMPLES = (100, 2_000)
_DEEPEST = 500
_ESTIMATES = 8
_STANDARD_ERRORS = 5
# Every sample may miss a rare small subtree, and then the estimates agree and are all too high.
_MARGIN = 0.01


class TooLarge(InputError):
    """A whole sentence, about the tree and no one place in it."""


def estimated_nodes(
    root: Any, branches: Branches, sample: int, most: int, seed: int = 0
) -> tuple[int, float]:
    """The nodes that were counted, and an estimate of all, either of which may stop past `most`.

    Each depth's width comes from a sample of the one before, which is exact while that is narrow.
    The estimate is unbiased, except that it leaves out the end of a very deep tree.
    """
    random, budget = Random(seed), current_budget()
    level, width, counted, total, visited = [root], 1.0, 1, 1.0, 0
    while level and (visited := visited + len(level)) < _DEEPEST * sample:
        budget.check()
        sizes, children = zip(*map(branches, level), strict=True)
        starts = [0, *accumulate(sizes)]
        counted += starts[-1] if width == len(level) and counted == total else 0
        total += (width := width * starts[-1] / len(level))
        if total > most:
            break
        chosen = random.sample(range(starts[-1]), min(starts[-1], sample))
        level = [children[at := bisect(starts, own) - 1](own - starts[at]) for own in chosen]
    return counted, total


def refuse_if_surely_over(limit: int, root: Any, branches: Branches, advice: str = "") -> None:
    """Refuse a tree that samples put over the limit beyond doubt. A closer case must be walked."""
    for sample in _SAMPLES:
        totals: list[float] = []
        for seed in range(_ESTIMATES):
            counted, total = estimated_nodes(root, branches, sample, 2 * limit, seed)
            if not totals and total < limit / 10:
                return
            totals.append(min(total, 2 * limit))
            if counted > limit:
                break
        doubt = 0 if counted > limit else _STANDARD_ERRORS * stdev(totals) / _ESTIMATES**0.5
        if counted > limit or fmean(totals) - doubt > limit * (1 + _MARGIN):
            raise TooLarge(
                f"Samples of the tree put it over the limit of {limit:,} nodes. {advice}".strip()
            )
        if fmean(totals) + doubt < limit:
            return
