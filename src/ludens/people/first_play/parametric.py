"""Models with a few named parameters, fitted by maximum likelihood.

A search starts from the best point of a grid. Parameters on which the likelihood depends smoothly
are then polished by L-BFGS-B; those that only flip best replies keep their grid value.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.data import Position, copy_groups
from ludens.people.first_play.estimator import Model, Sample, log_chances, samples
from ludens.runtime.budget import current_budget
from ludens.runtime.options import real_number
from ludens.runtime.streams import stream

_RESAMPLES = 1_000
_NORMAL_QUANTILE = 1.96

Likelihood = Callable[[Mapping[str, Floats]], Floats]


@dataclass(frozen=True)
class Range:
    """The values that a parameter may take, from the first of `grid` to the last."""

    grid: Sequence[float]
    smooth: bool = True


class Parametric(Model):
    """A model whose parameters are fitted where they are None and fixed where they are given."""

    ranges: ClassVar[Mapping[str, Range]] = {}

    def chances(self, batch: Batch, values: Mapping[str, Floats]) -> Floats:
        """``[game, action, setting]`` for equally long arrays of each parameter's values."""
        raise NotImplementedError

    @property
    def parameters(self) -> dict[str, float]:
        """The fitted and the fixed values."""
        values = {**getattr(self, "estimates_", {}), **self._fixed()}
        if len(values) < len(self.ranges):
            raise NotFittedError(f"Fit {self!r} first, or give all of: {', '.join(self.ranges)}.")
        return {name: values[name] for name in self.ranges}

    def respond(self, batch: Batch) -> Floats:
        values = {name: np.array([value]) for name, value in self.parameters.items()}
        return self.chances(batch, values)[:, :, 0]

    def fit(self, X: Sequence[Position], y: Sequence[Floats]) -> Self:
        data, values = samples(X, y), self._fixed()
        free = [name for name in self.ranges if name not in values]
        if free:
            values |= self._settled(data)
            likelihood = self._likelihood(data)
            grid = _mesh(
                {n: [values[n]] if n in values else r.grid for n, r in self.ranges.items()}
            )
            top = middle_best(likelihood(grid).sum(axis=0))
            values = {name: float(axis[top]) for name, axis in grid.items()}
            if smooth := [name for name in free if self.ranges[name].smooth]:
                values |= self._polished(likelihood, values, smooth, sum(map(np.sum, y)))
        self.estimates_ = {name: values[name] for name in free}
        return self

    def intervals(
        self, X: Sequence[Position], y: Sequence[Floats], owners: csr_array | None = None
    ) -> dict[str, list[float]]:
        """95% intervals for what `fit` estimated from these data.

        Smooth parameters get sandwich errors, and the others a bootstrap over their grid. Where the
        data say nothing, the interval is the parameter's whole range.

        Args:
            owners: ``[unit, observation]``, the share of each observation that belongs to each
                independent unit. By default the units are the distinct games.
        """
        data, found = samples(X, y), {}
        if owners is None:
            owners = csr_array((np.ones(len(X)), (copy_groups(X), np.arange(len(X)))))
        units, shares = owners.shape[0], owners[:, np.concatenate([part.places for part in data])]

        if smooth := [name for name in self.estimates_ if self.ranges[name].smooth]:
            slopes, curvature = self._derivatives(self._likelihood(data), smooth)
            errors = np.full(len(smooth), np.inf)
            if units > len(smooth) and np.linalg.eigvalsh(-curvature).min() > 1e-9:
                inverse = np.linalg.inv(-curvature)
                sandwich = (shares @ slopes @ inverse).var(axis=0, ddof=1) * units
                # A few units can agree by chance, which must not beat independent choices.
                errors = np.sqrt(np.maximum(sandwich, inverse.diagonal()))
            for name, margin in zip(smooth, _NORMAL_QUANTILE * errors, strict=True):
                value, grid = self.estimates_[name], self.ranges[name].grid
                found[name] = [max(grid[0], value - margin), min(grid[-1], value + margin)]
        for name in self.estimates_.keys() - smooth:
            grid = self.ranges[name].grid
            axes = {other: [value] for other, value in self.parameters.items()}
            merits = shares @ self._merits(data, _mesh({**axes, name: grid}))
            draws = stream(0, "interval").multinomial(units, [1 / units] * units, _RESAMPLES)
            totals = draws @ merits
            tied = totals >= totals.max(axis=1, keepdims=True) - 1e-9
            lows, highs = tied.argmax(axis=1), len(grid) - 1 - tied[:, ::-1].argmax(axis=1)
            found[name] = [
                grid[int(np.quantile(lows, 0.025))],
                grid[int(np.quantile(highs, 0.975))],
            ]
        return {name: [float(end) for end in found[name]] for name in self.estimates_}

    def to_data(self) -> dict[str, Any]:
        return {**self.get_params(), **self.parameters}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls(**data)
        model.respond(Batch(np.eye(2)[None], np.eye(2)[None]))  # Refuses bad values now.
        return model

    def _fixed(self) -> dict[str, float]:
        return {
            name: real_number(f"The parameter {name}", value, span.grid[0], span.grid[-1])
            for name, span in self.ranges.items()
            if (value := getattr(self, name)) is not None
        }

    def _settled(self, data: Sequence[Sample]) -> dict[str, float]:
        """Estimates that come from another criterion than the likelihood."""
        return {}

    def _merits(self, data: Sequence[Sample], values: Mapping[str, Floats]) -> Floats:
        """Each observation's part in the criterion that chooses a parameter that is not smooth."""
        return self._likelihood(data)(values)

    def _likelihood(self, data: Sequence[Sample]) -> Likelihood:
        """The function that gives log likelihoods as ``[observation, setting]``."""

        def likelihood(values: Mapping[str, Floats]) -> Floats:
            rows = []
            for part in data:
                current_budget().check()
                logs = log_chances(self.chances(part.batch, values))
                rows.append((part.counts[:, None] @ logs)[:, 0])
            return np.concatenate(rows)

        return likelihood

    def _polished(
        self, likelihood: Likelihood, start: Mapping[str, float], names: list[str], choices: float
    ) -> dict[str, float]:
        # In the logarithm of a value's distance from just below zero, all scales are alike.
        offset, step = 1e-2, 1e-7
        moves = np.vstack([np.zeros(len(names)), step * np.eye(len(names))])
        still = {name: np.full(len(moves), value) for name, value in start.items()}

        def loss(point: Floats) -> tuple[float, Floats]:
            moved = dict(zip(names, np.exp(point - moves).T - offset, strict=True))
            totals = -likelihood(still | moved).sum(axis=0) / choices
            return totals[0], (totals[0] - totals[1:]) / step

        ends = np.array([[self.ranges[name].grid[end] for end in (0, -1)] for name in names])
        found = minimize(
            loss,
            np.log([start[name] + offset for name in names]),
            jac=True,
            method="L-BFGS-B",
            bounds=np.log(ends + offset) + np.array([2 * step, 0]),
            options={"ftol": 1e-11, "gtol": 1e-6},
        )
        values = np.clip(np.exp(found.x) - offset, ends[:, 0], ends[:, 1])
        return dict(zip(names, values.tolist(), strict=True))

    def _derivatives(self, likelihood: Likelihood, names: list[str]) -> tuple[Floats, Floats]:
        """Each observation's slopes, and the total curvature, by differences within the ranges."""
        values, steps = self.parameters, []
        axes: dict[str, Sequence[float]] = {name: [values[name]] for name in values}
        for name in names:
            step, grid = 1e-3 * (values[name] + 0.1), self.ranges[name].grid
            centre = min(max(values[name], grid[0] + 2 * step), grid[-1] - 2 * step)
            axes[name] = [centre + step * away for away in range(-2, 3)]
            steps.append(step)
        table = likelihood(_mesh(axes)).reshape(-1, *[5] * len(names))
        middle: Any = (2,) * len(names)
        slopes = [np.gradient(table, step, axis=1 + at) for at, step in enumerate(steps)]
        curvature = [
            [np.gradient(slope.sum(axis=0), step, axis=at)[middle] for at, step in enumerate(steps)]
            for slope in slopes
        ]
        return np.column_stack([slope.T[middle] for slope in slopes]), np.array(curvature)


def middle_best(totals: Floats) -> int:
    """The middle of the places that tie for the best, so that silent data give no extreme value."""
    tied = np.flatnonzero(totals >= totals.max() - 1e-9)
    return int(tied[len(tied) // 2])


def _mesh(axes: Mapping[str, Sequence[float]]) -> dict[str, Floats]:
    return dict(zip(axes, np.array([*product(*axes.values())], dtype=float).T, strict=True))
