"""What the views of counts over the generations share."""

from collections.abc import Mapping, Sequence

import numpy as np

from ludens.games.numbers import Floats, Integers
from ludens.results.charts import Stack, StackChart

_MAX_POINTS = 2_000
_MAX_LAYERS = 16


def stacked(
    populations: Mapping[str, Sequence[str]], generations: Integers, history: Floats
) -> StackChart:
    """Counts over the generations. Past the palette's reach, the rarest strategies are merged.

    Args:
        populations: Each one's title and strategies, in the order of the history's columns.
    """
    shown = np.unique(np.linspace(0, len(history) - 1, _MAX_POINTS).round().astype(int))
    panels, rest = [], history[shown].T
    for title, labels in populations.items():
        counts, rest = np.split(rest, [len(labels)])
        if len(labels) > _MAX_LAYERS:
            kept = np.sort(np.argsort(-counts.max(axis=1), kind="stable")[: _MAX_LAYERS - 1])
            labels = [*(labels[k] for k in kept), f"{len(labels) - len(kept):,} others"]
            counts = np.vstack([counts[kept], np.delete(counts, kept, axis=0).sum(axis=0)])
        panels.append(Stack(title, labels, counts.tolist()))
    return StackChart(
        name="populations",
        title="The population over time",
        generations=generations[shown].tolist(),
        panels=panels,
    )
