"""Maximum likelihood in the unit cube, with intervals from the profile likelihood.

Unlike standard errors, profiles stay meaningful at a bound and where a parameter has no effect.
Choices within a unit depend on each other, so a value is rejected only if the units also agree on
its loss of log likelihood. Near the peak that is the t test with a cluster-robust standard error.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import optimize, stats

from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

# Half the 95% quantile of χ² with one degree of freedom.
DROP = 1.920729410347062
_STARTS, _CLIMBS, _MAX_RESTARTS = 32, 4, 20
_FIRST_STEP, _TOLERANCE, _IMPROVEMENT = 0.02, 1e-4, 1e-3


class Surface:
    """A log likelihood, and the highest `point` that has been seen on it.

    Args:
        function: The log likelihood of each independent unit.
        weights: Each unit's number of decisions.
    """

    def __init__(self, function: Callable[[Floats], Floats], size: int, weights: Floats) -> None:
        self._function, self.point, self.height = function, np.full(size, 0.5), -np.inf
        self._shares, self.converged = weights / weights.sum(), False
        units = len(weights)
        self._student = units > 1 and stats.t.ppf(0.975, units - 1) * np.sqrt(units / (units - 1))

    def _at(self, point: Floats) -> float:
        current_budget().check()
        if (height := float(self._function(point).sum())) > self.height:
            self.point, self.height = point, height
        return height

    def _climb(self, start: Floats, held: int | None = None) -> tuple[Floats, float, bool]:
        free = np.arange(len(start)) != held

        def placed(values: Floats) -> Floats:
            point = start.copy()
            point[free] = values
            return point

        if not free.any():
            return start, self._at(start), True
        # The optimiser's first step is as long as the slope, so a steep start would hit a bound.
        scale = 1 + abs(self._at(start))
        found = optimize.minimize(
            lambda values: -self._at(placed(values)) / scale,
            start[free],
            method="L-BFGS-B",
            bounds=[(0, 1)] * int(free.sum()),
            options={"ftol": 1e-6 / scale, "gtol": 1e-3 / scale},
        )
        return placed(found.x), -found.fun * scale, found.status != 1

    def maximise(self) -> None:
        """Climb from the best of some evenly spread points."""
        size = len(self.point)
        starts = (
            stats.qmc.Halton(size, scramble=False).random(_STARTS + 1)[1:] if size else [self.point]
        )
        for start in sorted(starts, key=self._at)[-_CLIMBS:]:
            self._climb(start)
        self._settle()

    def _settle(self) -> None:
        """The optimiser may halt on a ridge, so it is trusted once a new start gains nothing."""
        for _ in range(_MAX_RESTARTS):
            before = self.height
            self.converged = self._climb(self.point)[2] and self.height < before + _IMPROVEMENT / 10
            if self.converged:
                return

    def rises_at_end(self, held: int) -> bool:
        """Whether the peak is at the top of this coordinate, and would be higher beyond it."""
        inward = self.point - _FIRST_STEP * (np.arange(len(self.point)) == held)
        return self.point[held] == 1 and self._climb(inward, held)[1] < self.height - _IMPROVEMENT

    def intervals(self) -> Floats:
        """``[parameter, end]``. A profile that finds a higher peak starts them all afresh."""
        while True:
            peak, height = self.point, self.height
            ends = [[self._end(peak, height, k, e) for e in (0, 1)] for k in range(len(peak))]
            if self.height < height + _IMPROVEMENT:
                return np.reshape(ends, (-1, 2))
            self._settle()

    def _end(self, peak: Floats, height: float, held: int, bound: int) -> float:
        inside, best = [peak], self._function(peak)

        @cache
        def excess(value: float) -> float:
            start = inside[-1].copy()
            start[held] = value
            point, there, _ = self._climb(start, held)
            losses = best - self._function(point)
            error = np.linalg.norm(losses - self._shares * losses.sum())
            allowed = max(DROP, self._student * error / 2)
            if height - there < allowed:
                inside.append(point)
            # The root of the drop is nearly linear in the value, which suits the root finder.
            return np.sqrt(max(height - there, 0)) - np.sqrt(allowed)

        near, step = float(peak[held]), _FIRST_STEP * (2 * bound - 1)
        while near != bound:
            far = min(max(near + step, 0.0), 1.0)
            if excess(far) > 0:
                return optimize.brentq(excess, near, far, xtol=_TOLERANCE)
            near, step = far, 2 * step
        return bound
