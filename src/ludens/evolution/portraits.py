"""The whole picture of the replicator equation: rest points, their stability and their basins.

SciPy's solvers share one step among all their equations and are slow to import, so basins come
from the Dormand-Prince pair with a step for each start. Next to a corner the logarithms change
steadily, and the steps grow geometrically.

A basin is exact for two strategies and where a theorem gives it. Otherwise 400 evenly spread starts
are followed for up to 2,000 steps, and one counts once it is within 0.0001 of a rest point that
cannot be invaded.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ludens.evolution.groups import InGroups
from ludens.evolution.populations import Populations
from ludens.evolution.replicator import Flow
from ludens.evolution.rest_points import (
    RestPoint,
    exact_rest_points,
    is_searchable,
    mutation_rest_points,
    resists_invasion,
)
from ludens.games.numbers import Floats
from ludens.results import Displayable
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.evolution import MAX_PORTRAYED_PROFILES, MAX_PORTRAYED_STRATEGIES

STARTS = 400
_ARRIVED = 1e-4
_ROUNDING = 1e-13
_TOLERANCE = 2e-5
_LONGEST_STEP = 1e12
_STEPS_PER_LOOK = 10
_STAGES = [
    [1 / 5],
    [3 / 40, 9 / 40],
    [44 / 45, -56 / 15, 32 / 9],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
]
_ERROR = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40]


def spread_starts(populations: Populations) -> Floats:
    """States spread evenly over all there are, as columns, by a Kronecker sequence."""
    primes = (n for n in range(2, 10**4) if all(n % k for k in range(2, n)))
    shares = []
    for size in populations.shape:
        strides = np.sqrt(list(islice(primes, size - 1)))
        cuts = np.sort(np.outer(strides, np.arange(1, STARTS + 1)) % 1, axis=0)
        shares.append(np.diff(cuts, axis=0, prepend=0, append=1))
    return np.concatenate(shares)


def follow(flow: Flow, starts: Floats) -> Iterator[Floats]:
    """The states after every few steps, for ever."""
    logs, step = np.log(starts), np.ones(starts.shape[1])
    slopes = np.empty((len(_ERROR), *logs.shape))
    slopes[0] = flow.growth(logs)
    flat = slopes.reshape(len(slopes), -1)
    while True:
        # A step that is too long may overflow. It is then rejected like any other.
        with np.errstate(all="ignore"):
            for _ in range(_STEPS_PER_LOOK):
                current_budget().check()
                for stage, weights in enumerate(_STAGES, 1):
                    trial = logs + step * (weights @ flat[:stage]).reshape(logs.shape)
                    slopes[stage] = flow.growth(trial)
                error = step * np.abs(_ERROR @ flat).reshape(logs.shape).max(axis=0) / _TOLERANCE
                logs = np.where(error <= 1, trial, logs)
                slopes[0] = np.where(error <= 1, slopes[-1], slopes[0])
                step = np.minimum(step * np.fmin(np.fmax(0.8 * error**-0.2, 0.1), 4), _LONGEST_STEP)
        yield flow.shares(logs)


def arrivals(flow: Flow, states: Floats, points: Sequence[RestPoint]) -> list[int]:
    """How many of the states have arrived at each rest point.

    Passing a saddle or a state that can be invaded is not arriving: cycles linger there.
    """
    waiting = np.ones(states.shape[1], dtype=bool)
    counts = [0] * len(points)
    for place, point in sorted(enumerate(points), key=lambda pair: pair[1].stability != "stable"):
        if point.invaded or (point.stability == "unstable" and not point.pure):
            continue
        corners = np.array(point.corners, dtype=np.float64).T
        nearest, span = corners[:, :1], corners - corners[:, :1]
        arrived = waiting.copy()
        if point.continuum:
            nearest = nearest + span @ np.linalg.lstsq(span, states - nearest, rcond=1e-12)[0]
            arrived &= flow.gains(nearest).max(axis=0) <= _ROUNDING
        arrived &= np.abs(states - nearest).max(axis=0) <= _ARRIVED
        counts[place] = int(arrived.sum())
        waiting &= ~arrived
    return counts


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


def is_portrayable(populations: Populations, mutation: float = 0.0) -> bool:
    shape = populations.shape
    profiles = math.prod(shape)
    # Two strategies in groups of any size have exact basins, so no start is followed.
    if isinstance(populations, InGroups) and (shape[0] > 2 or mutation):
        profiles = len(populations.others)
    return sum(shape) <= MAX_PORTRAYED_STRATEGIES and profiles <= MAX_PORTRAYED_PROFILES


def portrait(flow: Flow, *, patient: bool = False) -> Portrait:
    """Find the rest points and measure their basins, following starts for longer if `patient`.

    Raises:
        Stopped: If the budget ends first.
    """
    populations = flow.populations
    starts = spread_starts(populations)
    basins: Sequence[float] | None = None
    looks, complete = follow(flow, starts), False
    if flow.mutation:
        *_, ends = islice(looks, _LOOKS)
        points = list(mutation_rest_points(flow, np.hstack([ends[:, ::4], starts[:, ::4]])))
    elif isinstance(populations, InGroups):
        from ludens.evolution.group_rest_points import GroupSearch

        search = GroupSearch(flow, populations)
        points, basins, complete = search.points, search.basins(), search.complete
    else:
        points, complete = exact_rest_points(populations), is_searchable(populations)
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
    return Portrait(flow, tuple(points), complete, followed)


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
