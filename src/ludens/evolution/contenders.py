"""The strategies among which selection goes on, and from whose payoffs it takes its units.

One that is absent takes no part. Nor, for long, does one that is ruined by meeting the others, even
if it is not dominated. Units taken from either would leave the rest all but frozen.

An absent strategy has a count of 0 and cannot arise by mutation. It changes no other count, but
still appears in the rest points, the fixation probabilities and alpha-rank. A ruinous strategy is
behind at the start, and against an even mixture of the others earns less than their least payoff by
over 32 times their range. Every population keeps at least two strategies. If an absent, ruinous or
forbidden strategy earns less than the least payoff of the rest, its fitness is taken as 0.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.populations import Populations
from ludens.games.numbers import Floats

# A strategy is ruinous if it earns less than the others by this many times their range.
_FAR = 32
# One in so many is set aside at each step of the search.
_PEELED = 8

Flags = NDArray[np.bool_]


def contenders(populations: Populations, counts: Floats, present: Flags, stage: Floats) -> Flags:
    """Which of the strategies that are `present` are not ruinous.

    Args:
        stage: The payoffs of one meeting. Close scores of matches make no other score ruinous.
    """
    gaps = np.diff(np.unique(stage / 2))
    if not len(gaps) or gaps.max() / _FAR <= gaps.min():
        return present
    at_start = populations.earnings(counts)
    behind = np.concatenate(
        [at_start[part] < at_start[part][present[part]].max() for part in populations.parts]
    )
    kept, core = present, present.copy()
    while True:
        size, earned = core.sum(), populations.earnings(core.astype(float))
        for part in populations.parts:
            own = part.start + np.flatnonzero(core[part])
            if len(own) > 2:
                core[own[np.argsort(earned[own])[: 1 + len(own) // _PEELED]]] = False
        if core.sum() == size:
            return kept
        ruined = kept & behind & _far_below(populations, core)
        if ruined.any() and _far_below(populations, kept & ~ruined)[ruined].all():
            kept = kept & ~ruined


def _far_below(populations: Populations, core: Flags) -> Flags:
    """Whether each strategy earns far less against an even mixture of the core than it does."""
    earned, far = populations.earnings(core.astype(float)) / 2, np.zeros_like(core)
    cells = np.ix_(*populations.positions(core))
    for own, part in zip(populations.game.floats, populations.parts, strict=False):
        inner = own[cells] / 2
        if spread := np.ptp(inner):
            far[part] = (inner.min() - earned[part]) / _FAR > spread
    return far
