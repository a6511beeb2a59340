"""Models with a few named parameters, fitted by maximum likelihood.

A search starts from the best point of a grid. Parameters on which the likelihood depends smoothly
are then polished by L-BFGS-B; those that only flip best replies keep their grid value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import NotFittedError

from ludens.games.numbers import Floats
from ludens.people.first_play.agent_form import AgentForm
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.clusters import Clusters, by_game
from ludens.people.first_play.data import Position, copy_groups
from ludens.people.first_play.estimator import (
    Model,
    Sample,
    log_chances,
    samples,
    table_batches,
    widths_of,
)
from ludens.people.first_play.stacks import Cases, Stack, Values, stacks
from ludens.people.first_play.uncertainty import Derivatives, Uncertainty, bootstrap, sandwich
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.options import real_number

Likelihood = Callable[[Values], Floats]


@dataclass(frozen=True)
class Range:
    """The values that a parameter may take, from the first of `grid` to the last.

    Attributes:
        starts: Where a search begins, if not at every point of the grid.
    """

    grid: Sequence[float]
    smooth: bool = True
    starts: Sequence[float] = ()

    @property
    def ends(self) -> tuple[float, float]:
        return self.grid[0], self.grid[-1]


class Parametric(Model):
    """A model whose parameters are fitted where they are None and fixed where they are given.

    One with a `policy` is for any game. `chances` is its quick form for two-player tables.
    """

    ranges: ClassVar[Mapping[str, Range]] = {}

    def policy(self, cases: Cases) -> Floats:
        """The chance of each move, as ``[move, case]``."""
        raise NotImplementedError

    def chances(self, batch: Batch, values: Values) -> Floats:
        """``[game, action, setting]`` for equally long arrays of each parameter's values."""
        return Stack.of_tables(batch).chances(self.policy, values)

    @property
    def has_policy(self) -> bool:
        return type(self).policy is not Parametric.policy

    def takes(self, X: Sequence[Position]) -> bool:
        return self.has_policy or super().takes(X)

    @property
    def free(self) -> list[str]:
        """The parameters that are to be fitted."""
        return [name for name in self.ranges if getattr(self, name) is None]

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

    def predict_proba(self, X: Sequence[Position]) -> list[Floats]:
        values = {name: np.array([value]) for name, value in self.parameters.items()}
        return [own[:, 0] for own in self.at_settings(X, values)]

    def at_settings(self, X: Sequence[Position], values: Values) -> list[Floats]:
        """For each position, the chances as ``[action, setting]``."""
        found: dict[int, Floats] = {}
        for places, batch in self._batches(X):
            rows = zip(places, self._chances(batch, values), widths_of(batch), strict=True)
            found |= {place: chances[:width] for place, chances, width in rows}
        return [found[place] for place in range(len(X))]

    def fit(
        self, X: Sequence[Position], y: Sequence[Floats], start: Mapping[str, float] | None = None
    ) -> Self:
        """Given a `start`, smooth parameters are polished from there without a search."""
        data, values, free = samples(X, y, self._batches), self._fixed(), self.free
        if free:
            values |= self._settled(data)
            likelihood = self._likelihood(data)
            smooth = [name for name in free if self.ranges[name].smooth]
            values |= {name: start[name] for name in smooth if start}
            grid = mesh(
                {
                    n: [values[n]] if n in values else r.starts or r.grid
                    for n, r in self.ranges.items()
                }
            )
            top = 0 if len(values) == len(grid) else middle_best(likelihood(grid).sum(axis=0))
            values = {name: float(axis[top]) for name, axis in grid.items()}
            if smooth:
                values |= self._polished(likelihood, values, smooth, sum(map(np.sum, y)))
        self.estimates_ = {name: values[name] for name in free}
        return self

    def intervals(self, X: Sequence[Position], y: Sequence[Floats]) -> dict[str, list[float]]:
        """95% intervals for what `fit` estimated from these data, with games as the clusters."""
        return self.uncertainty(X, y, [by_game(copy_groups(X), y)]).intervals

    def uncertainty(
        self, X: Sequence[Position], y: Sequence[Floats], clusterings: Sequence[Clusters]
    ) -> Uncertainty:
        """Sandwich errors for smooth parameters, and for the others a bootstrap over their grid."""
        found = Uncertainty()
        if smooth := [name for name in self.estimates_ if self.ranges[name].smooth]:
            ends = {name: self.ranges[name].ends for name in smooth}
            found = sandwich(self.estimates_, ends, self._derivatives(X, y, smooth), clusterings)
        for name in (each for each in self.estimates_ if each not in smooth):
            grid = self.ranges[name].grid
            axes = {other: [value] for other, value in self.parameters.items()}
            merits = self._merits(X, y, mesh({**axes, name: grid}))
            is_likelihood = type(self)._merits is Parametric._merits
            own = bootstrap(name, grid, merits, np.concatenate(y), clusterings, is_likelihood)
            found = own.beside(found)
        return found

    def to_data(self) -> dict[str, Any]:
        return {**self.get_params(), **self.parameters}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls(**data)
        model.respond(Batch(np.eye(2)[None], np.eye(2)[None]))  # Refuses bad values now.
        return model

    def _fixed(self) -> dict[str, float]:
        return {
            name: real_number(f"The parameter {name}", value, *span.ends)
            for name, span in self.ranges.items()
            if (value := getattr(self, name)) is not None
        }

    def _settled(self, data: Sequence[Sample]) -> dict[str, float]:
        """Estimates that come from another criterion than the likelihood."""
        return {}

    def _merits(self, X: Sequence[Position], y: Sequence[Floats], values: Values) -> Floats:
        """``[cell, setting]``: a choice's part in what picks a parameter that is not smooth."""
        return log_chances(np.concatenate(self.at_settings(X, values)))

    def _batches(self, X: Sequence[Position]) -> Iterator[tuple[list[int], Batch | Stack]]:
        forms = {k: own for k, own in enumerate(X) if isinstance(own[0], AgentForm)}
        forms = forms if self.has_policy else {}
        if "precision" in self.ranges and any(form.is_simulated for form, _ in forms.values()):
            raise InputError(
                "This group has too many outcomes for a model with a precision. Levels and the "
                "cognitive hierarchy can be fitted, or take a coarser grid, as in GAME:grid=5."
            )
        rest = [place for place in range(len(X)) if place not in forms]
        yield from stacks(forms)
        for places, batch in table_batches([X[place] for place in rest]):
            yield [rest[place] for place in places], batch

    def _chances(self, batch: Batch | Stack, values: Values) -> Floats:
        current_budget().check()
        if isinstance(batch, Stack):
            return batch.chances(self.policy, values)
        return self.chances(batch, values)

    def _likelihood(self, data: Sequence[Sample]) -> Likelihood:
        """The function that gives log likelihoods as ``[observation, setting]``."""

        def likelihood(values: Values) -> Floats:
            logs = (log_chances(self._chances(part.batch, values)) for part in data)
            pairs = zip(data, logs, strict=True)
            return np.concatenate([(part.counts[:, None] @ own)[:, 0] for part, own in pairs])

        return likelihood

    def _polished(
        self, likelihood: Likelihood, start: Mapping[str, float], names: list[str], choices: float
    ) -> dict[str, float]:
        ends = np.array([self.ranges[name].ends for name in names])
        # In the logarithm of a value's distance from just below zero, all scales are alike.
        offset, step = np.where(ends[:, 0] < 0, 1 - ends[:, 0], 1e-2), 1e-7
        moves = np.vstack([np.zeros(len(names)), step * np.eye(len(names))])
        still = {name: np.full(len(moves), value) for name, value in start.items()}

        def loss(point: Floats) -> tuple[float, Floats]:
            moved = dict(zip(names, (np.exp(point - moves) - offset).T, strict=True))
            totals = -likelihood(still | moved).sum(axis=0) / choices
            return totals[0], (totals[0] - totals[1:]) / step

        found = minimize(
            loss,
            np.log([start[name] for name in names] + offset),
            jac=True,
            method="L-BFGS-B",
            bounds=np.log(ends + offset[:, None]) + np.array([2 * step, 0]),
            options={"ftol": 1e-11, "gtol": 1e-6},
        )
        values = np.exp(found.x) - offset
        for end in ends.T:
            values = np.where(np.abs(values - end) < 1e-6 * (1 + end**2) ** 0.5, end, values)
        return dict(zip(names, values.tolist(), strict=True))

    def _derivatives(
        self, X: Sequence[Position], y: Sequence[Floats], names: list[str]
    ) -> Derivatives:
        """By central differences, about a point that is moved just inside the ranges."""
        values = self.parameters
        ends = np.array([self.ranges[name].ends for name in names]).T
        centre = np.array([values[name] for name in names])
        steps = 1e-3 * (np.abs(centre) + 0.1)
        centre = centre.clip(ends[0] + 2 * steps, ends[1] - 2 * steps)
        units, count = np.eye(len(names)), len(names)
        first, second = np.triu_indices(count, 1)
        moves = np.vstack([units, units[first] + units[second]])
        points = centre + steps * np.vstack([0 * centre, moves, -moves])
        settings = {name: np.full(len(points), value) for name, value in values.items()}
        chances = self.at_settings(X, settings | dict(zip(names, points.T, strict=True)))
        middle, up, down = np.split(
            log_chances(np.concatenate(chances)), [1, 1 + len(moves)], axis=1
        )
        bends = np.concatenate(y) @ (up + down - 2 * middle)
        curvature = np.diag(bends[:count])
        curvature[first, second] = (bends[count:] - bends[first] - bends[second]) / 2
        curvature[second, first] = curvature[first, second]
        expected = [np.sum(seen) * own[:, 0] for seen, own in zip(y, chances, strict=True)]
        slopes = (up - down)[:, :count] / (2 * steps)
        return Derivatives(slopes, curvature / np.outer(steps, steps), np.concatenate(expected))


def middle_best(totals: Floats) -> int:
    """The middle of the places that tie for the best, so that silent data give no extreme value."""
    tied = np.flatnonzero(totals >= totals.max() - 1e-9)
    return int(tied[len(tied) // 2])


def mesh(axes: Mapping[str, Sequence[float]]) -> dict[str, Floats]:
    return dict(zip(axes, np.array([*product(*axes.values())], dtype=float).T, strict=True))
