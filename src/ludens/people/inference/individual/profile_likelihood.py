"""Maximum likelihood in the unit cube, with intervals from the profile likelihood.

Unlike standard errors, profiles stay meaningful at a bound and where a parameter has no effect.
Choices within a unit depend on each other, so a value is rejected only if the units also agree on
its loss of log likelihood. Near the peak that is the t test with a cluster-robust standard error.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import optimize, stats

from ludens.games.numbers import Floats
from ludens.people.inference import sandwich
from ludens.runtime.budget import current_budget

# Half the 95% quantile of χ² with one degree of freedom.
DROP = 1.920729410347062
_STARTS, _CLIMBS, _MAX_RESTARTS = 32, 4, 20
_FIRST_STEP, _TOLERANCE, _IMPROVEMENT = 0.02, 1e-4, 1e-3


class Surface:
    """A log likelihood, and the highest `point` that has been seen on it.

    Args:
        function: Each decision's log likelihood, and its slopes as ``[coordinate, decision]``.
        units: Each decision's independent unit.
    """

    def __init__(
        self, function: Callable[[Floats], tuple[Floats, Floats]], size: int, units: Any
    ) -> None:
        self._function, self.point, self.height = function, np.full(size, 0.5), -np.inf
        self._units, self._shares, self.converged = units, np.bincount(units) / len(units), False
        count = len(self._shares)
        self._student = count > 1 and stats.t.ppf(0.975, count - 1) * np.sqrt(count / (count - 1))

    def _with_slopes(self, point: Floats) -> tuple[float, Floats]:
        current_budget().check()
        logs, slopes = self._function(point)
        if (height := float(logs.sum())) > self.height:
            self.point, self.height = point, height
        return height, slopes.sum(axis=1)

    def _at(self, point: Floats) -> float:
        return self._with_slopes(point)[0]

    def _by_unit(self, point: Floats) -> Floats:
        return np.asarray(np.bincount(self._units, self._function(point)[0]), float)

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

        def loss(values: Floats) -> tuple[float, Floats]:
            height, slopes = self._with_slopes(placed(values))
            return -height / scale, -slopes[free] / scale

        found = optimize.minimize(
            loss,
            start[free],
            jac=True,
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

    def standard_errors(self, determined: Any) -> Floats:
        """Clustered by unit. Coordinates at a bound or not `determined` are held, and get 0."""
        point, errors = self.point, np.zeros(len(self.point))
        if not (free := determined & sandwich.is_inside(point)).any():
            return errors
        hessian = sandwich.derivatives(lambda at: self._function(at)[1].sum(axis=1), point, free)
        if (covariance := sandwich.inverse_curvature(hessian[free])) is None:
            return errors
        if self._student:
            slopes = sandwich.unit_totals(self._function(point)[1][free], self._units)
            errors[free] = sandwich.standard_errors(covariance @ slopes)
        else:
            errors[free] = np.sqrt(covariance.diagonal())
        return errors

    def intervals(self) -> Floats:
        """``[parameter, end]``. A profile that finds a higher peak starts them all afresh."""
        while True:
            peak, height = self.point, self.height
            ends = [[self._end(peak, height, k, e) for e in (0, 1)] for k in range(len(peak))]
            if self.height < height + _IMPROVEMENT:
                return np.reshape(ends, (-1, 2))
            self._settle()

    def _end(self, peak: Floats, height: float, held: int, bound: int) -> float:
        inside, best = [peak], self._by_unit(peak)

        @cache
        def excess(value: float) -> float:
            start = inside[-1].copy()
            start[held] = value
            point, there, _ = self._climb(start, held)
            losses = best - self._by_unit(point)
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
