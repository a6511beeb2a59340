"""Shares that depend on covariates, through a multinomial logit: latent class regression.

A point holds the coefficients, as ``[entry but the first, covariate]`` on standardised covariates,
and then the mixture's rates. Standard errors are clustered by unit. Those of the mean shares also
allow for the sampling of the covariates.

The tests compare these estimates with those recorded in the tests of the R package stratEst (Dvorak
2023), but not its standard errors. It records none with several trembles, so those are checked
against a general optimiser and simulated logs.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, special

from ludens.formats.lab_logs import Decisions
from ludens.formats.lab_logs.decisions import refuse_rows
from ludens.formats.lab_logs.groups import as_numbers
from ludens.formats.lab_logs.units import Units
from ludens.games.numbers import Floats
from ludens.numerics.statistics import student
from ludens.people.inference import sandwich
from ludens.people.inference.population.fit import Fit, Group
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.people import MAX_COVARIATES
from ludens.runtime.names import choose, column_name
from ludens.runtime.streams import stream

INTERCEPT = "intercept"
_EDGE = 1e-9
_MAX_STARTS = 5
# An entry that is expected to explain fewer subjects than this is taken to explain none.
_FEWEST_SUBJECTS = 0.05
# A coefficient is running off to infinity if its curvature allows it to move farther than this.
_WIDEST_ERROR = 30.0
_FARTHEST = 50.0


def covariates_of(log: Decisions, columns: Sequence[str]) -> dict[str, Floats]:
    """Each subject's values. A column of words gives an indicator for each word but the first."""
    known = [column for column in log.frame.columns if column[0] != "#"]
    firsts, found = log.subject.searchsorted(np.arange(len(log.subjects))), {}
    for name in (choose("covariate", column_name(own), known) for own in columns):
        column, numbers = log.frame[name].gather(firsts), as_numbers(log.frame[name])
        check = partial(refuse_rows, log.frame, name=log.name, column=name)
        check(log.frame[name].is_null(), why="but a covariate needs a value")
        if is_numeric := numbers.count() or column.cast(str).str.contains(r"^-?[\d,.]+$").all():
            check(numbers.is_null(), why="not a plain number")
        why = "unlike in the subject's first row. If it changes between supergames, add --switching"
        check(column.gather(log.subject) != log.frame[name], why=why)
        if is_numeric:
            found[name] = numbers.gather(firsts).to_numpy()
            continue
        words = column.unique().sort().to_list()
        MAX_COVARIATES.require(len(words) - 1)
        found |= {f"{name}={w}": (column == w).to_numpy() * 1.0 for w in words[1:] or words}
    MAX_COVARIATES.require(len(found))
    return found


class Regression:
    """The maximum for a group, sought from its fit without covariates."""

    def __init__(self, fit: Fit, covariates: dict[str, Floats], starts: int) -> None:
        self.fit, self.names = fit, [INTERCEPT, *(n for n in covariates if n != INTERCEPT)]
        values = np.array(
            [np.ones(len(fit.subjects)), *(covariates[n][fit.subjects] for n in self.names[1:])]
        )
        self._raw = _standardising(values, self.names)
        self._values = self._raw @ values
        # Candidates that the log cannot tell apart keep their proportions within their entry.
        within = fit.members * (fit.point[: fit.mixture.size] + _EDGE)
        self._within = within / within.sum(axis=1, keepdims=True)
        self.kept = np.arange(len(within))
        runs = (self._climb(start) for start in self._starts(min(starts, _MAX_STARTS)))
        self.point, self.log_likelihood, self.converged = max(runs, key=lambda run: run[1])
        played = self._evaluated(self.point)[1].sum(axis=1) > _FEWEST_SUBJECTS
        logits, rates = self._split(self.point)
        self.kept, logits = self.kept[played], logits[played]
        start = np.r_[(logits[1:] - logits[0]).ravel(), rates]
        self.point, self.log_likelihood, self.converged = self._climb(start)

    def _starts(self, count: int) -> list[Floats]:
        fit, size = self.fit, self.fit.mixture.size
        near = fit.mixture.near(fit.point)[:, 0]
        logits = np.zeros((count, len(self.kept), len(self.names)))
        logits[1:] = stream(0, "coefficients").normal(0, 0.5, logits[1:].shape)
        logits[:, :, 0] = np.log(fit.members @ near[:size])
        return [np.r_[(own[1:] - own[0]).ravel(), near[size:]] for own in logits]

    def _split(self, point: Floats) -> tuple[Floats, Floats]:
        count = (len(self.kept) - 1) * len(self.names)
        logits = np.r_[np.zeros(len(self.names)), point[:count]].reshape(len(self.kept), -1)
        return logits, point[count:]

    def _priors(self, point: Floats) -> Floats:
        return special.softmax(self._split(point)[0] @ self._values, axis=0)

    def _evaluated(self, point: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """By subject the log likelihood and posteriors, then the slopes and the rates' trials."""
        current_budget().check()
        mixture, rates, priors = self.fit.mixture, self._split(point)[1], self._priors(point)
        evenly = np.r_[self._within[self.kept].mean(axis=0), rates][:, None]
        ratios, logs = (own[..., 0][..., mixture.patterns] for own in mixture.ratios(evenly))
        joint = (self._within[self.kept].T @ priors) * ratios
        joint /= (total := joint.sum(axis=0))
        weighted = sandwich.unit_totals(joint, mixture.patterns)[..., None]
        hits, trials = (own[:, 0] for own in mixture.expected(weighted, evenly))
        posteriors = self.fit.members[self.kept] @ joint
        by_logits = ((posteriors - priors) @ self._values.T)[1:].ravel()
        by_rates = (hits - trials * rates) / (rates * (1 - rates))
        return logs + np.log(total), posteriors, np.r_[by_logits, by_rates], trials

    @on_one_thread()
    def _climb(self, start: Floats) -> tuple[Floats, float, bool]:
        """The rates are searched as log odds, since the likelihood is steep near 0 and 1."""
        mixture, first = self.fit.mixture, len(start) - len(self._split(start)[1])

        def placed(free: Floats) -> Floats:
            return np.r_[free[:first], special.expit(free[first:])]

        def loss(free: Floats) -> tuple[float, Floats]:
            logs, _, slopes, _ = self._evaluated(point := placed(free))
            slopes[first:] *= point[first:] * (1 - point[first:])
            return -logs.mean(), -slopes / len(logs)

        ceilings = special.logit(np.minimum(mixture.ceilings, 1 - _EDGE))
        bounds = [(-_FARTHEST, _FARTHEST)] * first + [(special.logit(_EDGE), c) for c in ceilings]
        options = {"ftol": 1e-14, "gtol": 1e-9, "maxiter": 5_000, "maxcor": 30}
        free = np.r_[start[:first], special.logit(start[first:])]
        found = optimize.minimize(loss, free, jac=True, bounds=bounds, options=options)
        return placed(found.x), -found.fun * len(self.fit.subjects), found.status != 1

    def _estimates(self, point: Floats) -> Floats:
        """The mean shares of all entries, the rates, and the coefficients in the log's units."""
        (logits, rates), shares = self._split(point), np.zeros(len(self.fit.names))
        shares[self.kept] = self._priors(point).mean(axis=1)
        return np.r_[shares, rates, (logits[1:] @ self._raw).ravel()]

    @on_one_thread()
    def _errors(self, units: Units, known: Any) -> Floats:
        """Those of the `_estimates`, with NaN for any that cannot be found."""
        point, (logits, rates) = self.point, self._split(self.point)
        movable = known & sandwich.is_inside(rates / self.fit.mixture.ceilings)
        free = np.r_[np.ones(logits[1:].size, bool), movable]
        errors = np.full(len(self._estimates(point)), np.nan)
        if len(units) < 2 or not free.any():
            return errors
        hessian = sandwich.derivatives(lambda at: self._evaluated(at)[2], point, free)[free]
        curvatures, directions = np.linalg.eigh(-(hessian + hessian.T) / 2)
        firm = curvatures > _WIDEST_ERROR**-2
        covariance = (directions[:, firm] / curvatures[firm]) @ directions[:, firm].T
        slopes = sandwich.derivatives(lambda at: self._evaluated(at)[0], point, free)
        effects = sandwich.derivatives(self._estimates, point, free)
        influences, priors = effects @ covariance @ slopes.T, self._priors(point)
        influences[self.kept] += (priors - priors.mean(axis=1, keepdims=True)) / priors.shape[1]
        errors = sandwich.standard_errors(sandwich.unit_totals(influences, units.numbers))
        loose = np.linalg.norm(effects @ directions[:, ~firm], axis=1)
        is_loose = loose > 0.05 * np.linalg.norm(effects, axis=1)
        is_loose[: len(self.fit.names)] = False
        return np.where(is_loose | (errors == 0), np.nan, errors)

    def group(self, plain: Group, units: Units, level: float) -> Group:
        """The estimates, in place of those without covariates."""
        fit, estimates = self.fit, self._estimates(self.point)
        _, posteriors, _, trials = self._evaluated(self.point)
        known, count = fit.known_rates(trials), len(fit.names) + len(trials)
        errors = self._errors(units, known)
        reach = student(max(len(units) - 1, 1), level) * errors
        bounds = np.array([estimates - reach, estimates + reach])
        rates = np.where(np.isnan(bounds), estimates, bounds)[:, :count].clip(0, 1)
        spans = fit.allowing_for_few(rates, estimates, level).T.tolist()
        spans[len(fit.names) :] = bounds[:, len(fit.names) : count].clip(0, 1).T.tolist()
        spans += bounds[:, count:].T.tolist()

        def laid_out(values: Any) -> dict[str, Any]:
            cells = [None if np.isnan(own).any() else own for own in values]
            rest = iter(cells[count:])
            table = {fit.names[k]: {n: next(rest) for n in self.names} for k in self.kept[1:]}
            return fit.laid_out(cells[:count], known) | {"coefficients": table}

        everyone = np.zeros_like(plain.posteriors)
        everyone[:, self.kept] = posteriors.T
        return replace(
            plain,
            **laid_out(estimates.tolist()),
            reference=fit.names[self.kept[0]],
            log_likelihood=self.log_likelihood,
            log_likelihood_without_covariates=plain.log_likelihood,
            converged=self.converged,
            parameters=plain.parameters + (len(fit.names) - 1) * (len(self.names) - 1),
            posteriors=everyone,
            standard_errors=laid_out(errors.tolist()) if len(units) > 1 else None,
            intervals=laid_out(list(map(tuple, spans))) if len(units) > 1 else None,
        )


def _standardising(values: Floats, names: Sequence[str]) -> Floats:
    """The matrix that gives each covariate but the intercept a mean of 0 and a deviation of 1."""
    with np.errstate(all="ignore"):
        spreads = np.r_[1, values[1:].std(axis=1)]
        matrix = np.diag(1 / spreads)
        matrix[1:, 0] = -values[1:].mean(axis=1) / spreads[1:]
    for count, name in enumerate(names[1:], 2):
        is_varied = np.ptp(values[count - 1]) > 0 and 0 < spreads[count - 1] < np.inf
        if not is_varied or np.linalg.matrix_rank(matrix[:count] @ values, rtol=1e-9) < count:
            raise InputError(
                f"The covariate {quoted(name)} is the same for all the subjects of a group, or "
                "follows from the other covariates. Leave it out."
            )
    return matrix
