"""The pictures of evolution, as data."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ludens.evolution.portraits import Portrait
from ludens.games.numbers import Floats, Integers
from ludens.results.charts.flows import FlowChart, Rest
from ludens.results.charts.stacks import Stack, StackChart

_GRID = 61
_MAX_POINTS = 2_000
_MAX_LAYERS = 16
_HEIGHT = math.sqrt(3) / 2
# The place in the plane of each strategy's share, by the numbers of strategies.
_PLANES = {
    (2,): [[0, 1], [0, 0]],
    (3,): [[0, 1, 0.5], [0, 0, _HEIGHT]],
    (2, 2): [[1, 0, 0, 0], [0, 0, 1, 0]],
}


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


def flow_charts(portrait: Portrait, history: Floats | None = None) -> list[FlowChart]:
    """The flow on a line, a triangle or a square, if the states fit one."""
    flow = portrait.flow
    populations = flow.populations
    if populations.shape not in _PLANES:
        return []
    plane = np.array(_PLANES[populations.shape])
    x, y = np.meshgrid(*(np.linspace(0, top, _GRID if top else 1) for top in plane.max(axis=1)))
    x, y = x.ravel(), y.ravel()
    labels = populations.game.actions[0]
    if not populations.single:
        states = np.array([x, 1 - x, y, 1 - y])
        pairs = zip(populations.game.players, populations.game.actions, strict=True)
        labels = tuple(f"Share of {own[0]} among {player}" for player, own in pairs)
    else:
        top = y / _HEIGHT
        states = np.array([1 - x - top / 2, x - top / 2, top])[: len(labels)]
    velocity = np.where(states.min(axis=0) > -1e-9, plane @ flow.velocity(states), np.nan)
    rests = [
        Rest((plane @ np.array(point.corners, dtype=np.float64).T).T.tolist(), point.stability)
        for point in portrait.rest_points
    ]
    path = []
    if history is not None and len(history) > 1:
        path = (history[:_MAX_POINTS] / populations.totals(history[0]) @ plane.T).tolist()
    return [
        FlowChart(
            name="flow",
            title="How a population moves",
            caption="Arrows follow the replicator dynamics.",
            shape="square" if not populations.single else "triangle" if labels[2:] else "line",
            labels=labels,
            velocity=velocity.reshape(2, -1, _GRID).tolist(),
            rests=rests,
            path=path,
        )
    ]
