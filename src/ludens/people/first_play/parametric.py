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
from ludens.people.first_play.data import Position, copy_groups, form_of, widest
from ludens.people.first_play.estimator import (
    Model,
    Sample,
    log_chances,
    samples,
    table_batches,
    widths_of,
)
from ludens.people.first_play.stacks import Cases, Span, Stack, Values, stacks
from ludens.people.first_play.uncertainty import Derivatives, Uncertainty, bootstrap, sandwich
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.options import real_number

Likelihood = Callable[[Values], Floats]
PRECISION, LAMBDA = "precision", "lambda"
# A shared span may be far wider than the stakes of most choices, as it is in an auction.
_MAX_ON_SHARED_SPAN = 1_000.0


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

    A logit's factor is either a `precision`, on each player's own range of payoffs, or `lambda_`,
    on one unit of everybody's utility. If neither is given, `fit` estimates λ in games that share
    a span, and otherwise the precision. Either way the search is for a factor on a whole span,
    which has the same size in any currency.

    Attributes:
        is_risk_averse: Whether its `alpha` is the power in the utility x^α.
    """

    ranges: ClassVar[Mapping[str, Range]] = {}
    is_risk_averse: ClassVar[bool] = False
    lambda_: float | None = None
    _span: Span | None = None
    _is_everybodys_span = False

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
        fixed = self._fixed()
        return [name for name in self.ranges if name not in fixed]

    @property
    def parameters(self) -> dict[str, float]:
        """The fitted and the fixed values. Beside λ there is a precision only if it is the same."""
        return self._stated(self._values)

    @property
    def estimated(self) -> dict[str, bool]:
        """The names of what `fit` estimated, and whether each is at an end of its range."""
        return {
            LAMBDA if name == PRECISION and self._span else name: value in self._ends(name)
            for name, value in self.estimates_.items()
        }

    def utility_range(self, span: Any, values: Mapping[str, Any]) -> Any:
        """How much utility rises from the least payoff of a span to the greatest."""
        power = values["alpha"] if self.is_risk_averse else 1
        low, high = (np.sign(end) * np.abs(end) ** power for end in span)
        return high - low

    def respond(self, batch: Batch) -> Floats:
        values = {name: np.array([value]) for name, value in self._values.items()}
        return self._chances(self._measured(batch), values)[:, :, 0]

    def predict_proba(self, X: Sequence[Position]) -> list[Floats]:
        values = {name: np.array([value]) for name, value in self._values.items()}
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
        values, free = self._fixed(), self.free
        self._take_span(X)
        data = samples(X, y, self._batches)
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
            ends = {name: self._ends(name) for name in smooth}
            found = sandwich(self.estimates_, ends, self._derivatives(X, y, smooth), clusterings)
        for name in (each for each in self.estimates_ if each not in smooth):
            grid = self.ranges[name].grid
            axes = {other: [value] for other, value in self._values.items()}
            merits = self._merits(X, y, mesh({**axes, name: grid}))
            is_likelihood = type(self)._merits is Parametric._merits
            own = bootstrap(name, grid, merits, np.concatenate(y), clusterings, is_likelihood)
            found = own.beside(found)
        unknown = self._stated(dict.fromkeys(found.unidentified, 0.0))
        intervals = self._stated({name: np.array(own) for name, own in found.intervals.items()})
        return Uncertainty(
            self._stated(found.errors),
            {name: own.tolist() for name, own in intervals.items()},
            [name for name in self.estimated if name in unknown],
            found.rank,
        )

    def to_data(self) -> dict[str, Any]:
        data = {**self.get_params(), **self.parameters}
        data.pop("lambda_", None)
        if LAMBDA in data:
            del data[PRECISION]
        return data

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls(**{name + "_" * (name == LAMBDA): value for name, value in data.items()})
        model.respond(Batch(np.eye(2)[None], np.eye(2)[None]))  # Refuses bad values now.
        return model

    @property
    def _values(self) -> dict[str, float]:
        """The fitted and the fixed values, as `at_settings` takes them."""
        values = {**getattr(self, "estimates_", {}), **self._fixed()}
        if len(values) < len(self.ranges):
            raise NotFittedError(f"Fit {self!r} first, or give all of: {', '.join(self.ranges)}.")
        return {name: values[name] for name in self.ranges}

    def _stated(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The same, with a factor on a shared span turned into λ."""
        found = dict(values)
        if PRECISION in found and self.lambda_ is not None:
            found[LAMBDA] = found.pop(PRECISION)
        elif PRECISION in found and self._span:
            found[LAMBDA] = found[PRECISION] / float(self.utility_range(self._span, self._values))
            if self.is_risk_averse or not self._is_everybodys_span:
                del found[PRECISION]
        return found

    def _fixed(self) -> dict[str, float]:
        """A given λ takes the place of the precision."""
        fixed = {
            name: real_number(f"The parameter {name}", value, *span.ends)
            for name, span in self.ranges.items()
            if (value := getattr(self, name)) is not None
        }
        if self.lambda_ is None:
            return fixed
        if PRECISION in fixed:
            raise InputError("Give either precision or lambda, not both.")
        return fixed | {PRECISION: real_number("The parameter lambda", self.lambda_, 0, np.inf)}

    def _ends(self, name: str) -> tuple[float, float]:
        is_shared = name == PRECISION and self._span
        return (0.0, _MAX_ON_SHARED_SPAN) if is_shared else self.ranges[name].ends

    def _take_span(self, X: Sequence[Position]) -> None:
        """Remember the span that the games share, if a precision is to be fitted on it."""
        self._span = getattr(X[0][0], "span", None) if len(X) and PRECISION in self.free else None
        if self._span:
            ranges = np.ptp(np.vstack([form_of(game).bounds for game, _ in X]), axis=1)
            self._is_everybodys_span = np.allclose(ranges, np.ptp(self._span), atol=0)

    def _span_for(self, bounds: Callable[[], Floats]) -> Span | None:
        if self.lambda_ is not None:
            return widest(bounds())
        return self._span if PRECISION in self.free else None

    def _measured(self, batch: Batch) -> Batch | Stack:
        def bounds() -> Floats:
            tables = batch.mine, batch.theirs
            return np.hstack([[own.min(axis=(1, 2)), own.max(axis=(1, 2))] for own in tables]).T

        return Stack.of_tables(batch, span) if (span := self._span_for(bounds)) else batch

    def _settled(self, data: Sequence[Sample]) -> dict[str, float]:
        """Estimates that come from another criterion than the likelihood."""
        return {}

    def _merits(self, X: Sequence[Position], y: Sequence[Floats], values: Values) -> Floats:
        """``[cell, setting]``: a choice's part in what picks a parameter that is not smooth."""
        return log_chances(np.concatenate(self.at_settings(X, values)))

    def _batches(self, X: Sequence[Position]) -> Iterator[tuple[list[int], Batch | Stack]]:
        forms = {k: own for k, own in enumerate(X) if isinstance(own[0], AgentForm)}
        forms = forms if self.has_policy else {}
        if PRECISION in self.ranges and any(form.is_simulated for form, _ in forms.values()):
            raise InputError(
                "This group has too many outcomes for a model with a precision. Levels and the "
                "cognitive hierarchy can be fitted, or take a coarser grid, as in GAME:grid=5."
            )
        rest = [place for place in range(len(X)) if place not in forms]
        if forms:
            span = self._span_for(lambda: np.vstack([form.bounds for form, _ in forms.values()]))
            yield from stacks(forms, span)
        for places, batch in table_batches([X[place] for place in rest]):
            yield [rest[place] for place in places], self._measured(batch)

    def _chances(self, batch: Batch | Stack, values: Values) -> Floats:
        current_budget().check()
        if isinstance(batch, Batch):
            return self.chances(batch, values)
        if self.lambda_ is not None:
            values = {
                **values,
                PRECISION: values[PRECISION] * self.utility_range(batch.span, values),
            }
        return batch.chances(self.policy, values)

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
        ends = np.array([*map(self._ends, names)])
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
        values = self._values
        ends = np.array([*map(self._ends, names)]).T
        centre = np.array([values[name] for name in names])
        steps = 1e-3 * (np.abs(centre) + 0.1)
        centre = centre.clip(ends[0] + 2 * steps, ends[1] - 2 * steps)
        units, count = np.eye(len(names)), len(names)
        first, second = np.triu_indices(count, 1)
        moves = np.vstack([units, units[first] + units[second]])
        points = centre + steps * np.vstack([0 * centre, moves, -moves])
        settings = {name: np.full(len(points), value) for name, value in values.items()}
        settings |= dict(zip(names, points.T, strict=True))
        if self._span:  # The errors are to be those of λ, which must not move with α.
            moved, still = (self.utility_range(self._span, own) for own in (settings, values))
            settings[PRECISION] = settings[PRECISION] * moved / still
        chances = self.at_settings(X, settings)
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


class RiskAverse(Parametric):
    """A logit model with the utility x^α."""

    is_risk_averse = True

    def __init__(
        self,
        *,
        alpha: float | None = None,
        precision: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        self.alpha, self.precision, self.lambda_ = alpha, precision, lambda_


def middle_best(totals: Floats) -> int:
    """The middle of the places that tie for the best, so that silent data give no extreme value."""
    tied = np.flatnonzero(totals >= totals.max() - 1e-9)
    return int(tied[len(tied) // 2])


def mesh(axes: Mapping[str, Sequence[float]]) -> dict[str, Floats]:
    return dict(zip(axes, np.array([*product(*axes.values())], dtype=float).T, strict=True))
