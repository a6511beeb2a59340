"""The whole picture of the replicator equation: rest points, their stability and their basins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ludens.evolution.basins import STARTS, arrivals, follow, spread_starts
from ludens.evolution.populations import Populations
from ludens.evolution.replicator import Flow
from ludens.evolution.rest_points import (
    RestPoint,
    exact_rest_points,
    is_searchable,
    mutation_rest_points,
)
from ludens.evolution.stability import resists_invasion
from ludens.results import Displayable
from ludens.runtime.limits.evolution import MAX_PORTRAYED_PROFILES, MAX_PORTRAYED_STRATEGIES

_LOOKS, _PATIENT_LOOKS = 20, 200
_ORDER = ("stable", "neutral", "varies", "undecided", "unstable")


@dataclass(frozen=True)
class Portrait(Displayable):
    """Rest points, those with the largest basins first.

    Attributes:
        complete: Whether it is proved that there is no other rest point.
        starts: The number of evenly spread states that were followed; 0 if the basins are exact.
    """

    flow: Flow
    rest_points: tuple[RestPoint, ...]
    complete: bool
    starts: int

    @property
    def unsettled(self) -> float:
        """The share of starting states that were not seen to end at a listed rest point."""
        return round(1 - math.fsum(point.basin for point in self.rest_points), 12) + 0.0

    @property
    def cycles(self) -> bool:
        """Whether it is proved that mixed populations circle a rest point for ever."""
        return self.centre is not None

    @property
    def centre(self) -> RestPoint | None:
        """The rest point around which they do."""
        return next(filter(_is_centre, self.rest_points), None)

    def summary(self) -> str:
        """Where evolution leads, in a sentence or two."""
        return self._view.summary()


def is_portrayable(shape: Sequence[int]) -> bool:
    return sum(shape) <= MAX_PORTRAYED_STRATEGIES and math.prod(shape) <= MAX_PORTRAYED_PROFILES


def portrait(flow: Flow, *, patient: bool = False) -> Portrait:
    """Find the rest points and measure their basins, following starts for longer if `patient`.

    Raises:
        Stopped: If the budget ends first.
    """
    populations = flow.populations
    starts = spread_starts(populations)
    basins: Sequence[float] | None = None
    looks = follow(flow, starts)
    if flow.mutation:
        *_, ends = islice(looks, _LOOKS)
        points = list(mutation_rest_points(flow, np.hstack([ends[:, ::4], starts[:, ::4]])))
    else:
        points = exact_rest_points(populations)
        basins = _proved_basins(populations, points)
    followed = STARTS if basins is None else 0
    if basins is None:
        for states in islice(looks, _PATIENT_LOOKS if patient else _LOOKS):
            if sum(arrived := arrivals(flow, states, points)) == STARTS:
                break
        basins = [count / STARTS for count in arrived]
    points = [
        replace(
            point, basin=basin, basin_error=math.sqrt(basin * (1 - basin) / (followed or np.inf))
        )
        for point, basin in zip(points, basins, strict=True)
    ]
    points.sort(key=lambda p: (-p.basin, _ORDER.index(p.stability), [-x for x in p.shares]))
    if not populations.exact:
        points = [
            replace(p, corners=tuple(tuple(map(float, c)) for c in p.corners)) for p in points
        ]
    return Portrait(flow, tuple(points), is_searchable(populations) and not flow.mutation, followed)


def _proved_basins(populations: Populations, points: list[RestPoint]) -> list[float] | None:
    """The basins where a theorem gives them."""
    inner = next((point for point in points if all(point.shares)), None)
    if inner and inner.stability == "neutral":
        return [float(point is inner and inner.continuum) for point in points]
    if not populations.single:
        return None
    table = populations.game.canonical[0].astype(object)
    if inner and resists_invasion(table, list(range(len(table))), []):
        return [float(point is inner) for point in points]
    if len(table) != 2:
        return None
    # On a line, the stable ends share it at the unstable point between them.
    return [
        float(inner.shares[point.shares.index(0)] if inner else 1)
        if point.stability == "stable"
        else 0.0
        for point in points
    ]


def _is_centre(point: RestPoint) -> bool:
    return point.stability == "neutral" and not point.continuum and all(point.shares)
