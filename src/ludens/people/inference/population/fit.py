"""One group's estimates, and their intervals by resampling units of subjects.

Intervals are percentiles of the resamples. Units larger than a subject are often few, so for n of
those the intervals are stretched by the ratio of Student's t to the normal quantile, and by
√(n / (n − 1)). A share's interval is also widened to Wilson's, which is the doubt that would remain
if every subject's strategy were known. So a strategy that nobody played is not ruled out.

The manual's figures for coverage come from drawing sessions or pairs with replacement from a data
set 150 times, and asking whether the interval holds the whole set's estimate. If subjects are taken
as independent, that of always-defect does so 61% of the time with 3 sessions and 74% with 12, and
that of `ewa`'s imagination 71% with 12 inspectors.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from ludens.formats.lab_logs.units import Units
from ludens.games.numbers import Floats
from ludens.numerics.statistics import student, wilson
from ludens.people.inference.population.candidates import Evidence
from ludens.people.inference.population.mixture import LOOSE, Maxima, Mixture
from ludens.runtime.streams import stream

# Shares can be traded for one another if that costs less log likelihood than this.
_FLAT = 1e-3
# A rate is unknown if fewer decisions than this are expected to depend on it.
_LEAST_TRIALS = 1e-3
_DIGITS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class Group:
    """The estimates for some subjects. The JSON has these fields, and `aic` and `bic`.

    Those criteria count all shares but one, the trembles and any free probabilities, and BIC takes
    the subjects as its cases. The seed affects the intervals, but not the estimates.

    Attributes:
        shares: By candidate. Those that the log cannot tell apart have one entry, ``"a or b"``,
            and `indistinguishable` lists them under the same name.
        tremble: The chance of another move than the prescribed one, or None if every probability
            is free or each candidate has its own. Those are the `trembles`.
        probabilities: By candidate, its free probabilities, which include any trembles. One that
            the log never calls on is None.
        posteriors: ``[subject, entry of shares]``.
        intervals: Bounds for ``shares``, ``tremble`` and ``probabilities``, laid out like them.
        standard_errors: The standard deviations over the resamples, laid out in the same way.
        unit: What is resampled, such as ``"session"``. There are `units` of them.
        samples: The bootstrap samples behind the intervals. EM fell short in `unconverged` of them.
        coefficients: With covariates, each one's effect on the log odds of each candidate against
            the `reference`. The shares are then means over the subjects.
        selection: The best set of candidates of each size that was tried, best first.
    """

    shares: Mapping[str, float]
    tremble: float | None
    log_likelihood: float
    converged: bool
    parameters: int
    probabilities: Mapping[str, Mapping[str, float | None]]
    indistinguishable: Mapping[str, Sequence[str]]
    subjects: Sequence[str]
    decisions: int
    posteriors: Floats
    unit: str
    units: int
    intervals: Mapping[str, Any] | None = None
    standard_errors: Mapping[str, Any] | None = None
    samples: int = 0
    unconverged: int = 0
    selection: Sequence[Mapping[str, Any]] = field(default=())
    trembles: Mapping[str, float | None] = field(default_factory=dict)
    coefficients: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    reference: str | None = None
    log_likelihood_without_covariates: float | None = None

    @property
    def aic(self) -> float:
        return criteria(self.log_likelihood, self.parameters, len(self.subjects))["aic"]

    @property
    def bic(self) -> float:
        return criteria(self.log_likelihood, self.parameters, len(self.subjects))["bic"]


def criteria(log_likelihood: float, parameters: int, subjects: int) -> dict[str, float]:
    """Akaike's and Schwarz's criteria. Subjects, not decisions, are the independent cases."""
    prices = {"aic": 2, "bic": math.log(subjects)}
    return {name: price * parameters - 2 * log_likelihood for name, price in prices.items()}


class Fit:
    """The best of several starts, for some of a log's subjects.

    Attributes:
        members: ``[entry, candidate]``, where an entry is a set that the log cannot tell apart.
        known: Whether any decision depends on each rate.
    """

    def __init__(self, evidence: Sequence[Evidence], subjects: Any, actions: int, starts: int):
        self.evidence, self.subjects = evidence, subjects
        self.mixture = mixture = Mixture(evidence, subjects, actions)
        found = mixture.best(mixture.starts(starts))
        values = found.log_likelihoods
        best = int(np.argmax(values + 1e-6 * found.converged))
        self.point, self.converged = found.points[:, best], bool(found.converged[best])
        self.log_likelihood = min(float(values[best]), 0.0)
        ratios = mixture.ratios(self.point[:, None])[0]
        self.members = _entries(ratios[..., 0], mixture)
        posteriors = ratios * self.point[: mixture.size, None, None]
        self._posteriors = self.members @ posteriors[..., 0]
        trials = mixture.expected(posteriors * mixture.weights[:, None], self.point[:, None])[1]
        self.known = self.known_rates(trials[:, 0])
        self._sets = [
            [evidence[k].name for k in np.flatnonzero(row).tolist()] for row in self.members
        ]
        self.names = [" or ".join(names) for names in self._sets]

    @staticmethod
    def known_rates(trials: Floats) -> Any:
        return trials > _LEAST_TRIALS

    def parameters(self, kept: Any) -> int:
        """How many numbers are estimated when these entries are the candidates."""
        candidates = self.members[kept].any(axis=0)
        chosen = [self.evidence[k] for k in np.flatnonzero(candidates).tolist()]
        guess = 1 / self.mixture.actions
        trembles = {own.tremble for own in chosen if not np.allclose(own.levels, guess)}
        return int(np.sum(kept) - 1 + len(trembles) + candidates[self.mixture.owners].sum())

    def group(self, labels: Sequence[str], units: Units) -> Group:
        """The estimates, without intervals. `labels` names all of the log's subjects."""
        sets = zip(self.names, self._sets, strict=True)
        return Group(
            **self.laid_out(self._summed(self.point).round(_DIGITS).tolist()),
            log_likelihood=self.log_likelihood,
            converged=self.converged,
            parameters=self.parameters(np.ones(len(self.names), bool)),
            indistinguishable={name: names for name, names in sets if len(names) > 1},
            subjects=[labels[subject] for subject in self.subjects.tolist()],
            decisions=int(self.evidence[0].counts[self.subjects].sum()),
            posteriors=self._posteriors.T.round(_DIGITS)[self.mixture.patterns],
            unit=units.name,
            units=len(units),
        )

    def with_intervals(
        self, group: Group, units: Units, samples: int, level: float, *key: Any
    ) -> Group:
        """The group with percentile intervals, from the samples that end within the budget."""
        mixture, people, start = self.mixture, len(self.subjects), self.mixture.near(self.point)
        drawn = len(units)

        def refit(block: slice) -> Maxima:
            generator, size = stream(*key, block.start), block.stop - block.start
            if drawn == people:
                weights = generator.multinomial(people, mixture.weights / people, size)
            else:
                times = (generator.multinomial(drawn, [1 / drawn] * drawn) for _ in range(size))
                weights = np.array([mixture.tally(own[units.numbers]) for own in times])
            return mixture.climb(start, weights.T, LOOSE)

        # One unit resampled would give intervals of no width.
        if not (parts := [*mixture.in_blocks(refit, samples if drawn > 1 else 0)]):
            return group
        found = Maxima.joined(parts)
        bounds = np.quantile(self._summed(found.points), [(1 - level) / 2, (1 + level) / 2], axis=1)
        estimate = self._summed(self.point)
        # Samples are fitted less tightly, which must not leave an estimate of 0 just outside.
        bounds = np.where(np.abs(bounds - estimate) < 1e-4, estimate, bounds)
        if drawn < people:
            bounds = (estimate + (bounds - estimate) * _widening(drawn, level)).clip(0, 1)
        bounds = self.allowing_for_few(bounds, estimate, level)
        errors = self._summed(found.points).std(axis=1) * math.sqrt(drawn / (drawn - 1))
        return replace(
            group,
            standard_errors=self.laid_out(errors.round(_DIGITS).tolist()),
            intervals=self.laid_out([*map(tuple, bounds.T.round(_DIGITS).tolist())]),
            samples=len(found.converged),
            unconverged=int((~found.converged).sum()),
        )

    def allowing_for_few(self, bounds: Floats, estimate: Floats, level: float) -> Floats:
        """Resamples miss what few subjects play. Even known strategies leave Wilson's doubt."""
        if (count := len(self.names)) > 1:
            low, high = wilson(estimate[:count], len(self.subjects), level)
            bounds[0, :count] = np.minimum(bounds[0, :count], low)
            bounds[1, :count] = np.maximum(bounds[1, :count], high)
        return bounds

    def _summed(self, points: Floats) -> Floats:
        size = self.mixture.size
        return np.concatenate([self.members @ points[:size], points[size:]])

    def laid_out(self, values: list[Any], are_known: Any = None) -> dict[str, Any]:
        """Values for the entries and then the rates, in the shape of a `Group`'s fields."""
        are_known = self.known if are_known is None else are_known
        rates = zip(values[len(self.names) :], are_known, strict=True)
        known = (value if is_known else None for value, is_known in rates)
        trembling = [own.name for own in self.evidence if own.tremble is not None]
        return {
            "shares": dict(zip(self.names, values, strict=False)),
            "tremble": None if trembling else next(known),
            "trembles": {name: next(known) for name in trembling},
            "probabilities": {
                own.name: {key: next(known) for key in own.free}
                for own in self.evidence
                if own.free
            },
        }


def _widening(units: int, level: float) -> float:
    """Student's interval over the bootstrap's, which is much too narrow for a few sessions."""
    normal = NormalDist().inv_cdf((1 + level) / 2)
    return student(units - 1, level) / normal * math.sqrt(units / (units - 1))


def _entries(ratios: Floats, mixture: Mixture) -> Any:
    """Join candidates that predict alike, and those between which the likelihood is flat.

    The second is wider: two may differ only on subjects whom neither explains, or two pairs may
    explain the same subjects between them. Such trades are null vectors of the information matrix.
    """
    linked = np.equal.outer(mixture.twins, mixture.twins)
    viable = np.flatnonzero(ratios @ mixture.weights > mixture.weights.sum() - _FLAT)
    curvatures, trades = np.linalg.eigh((ratios[viable] * mixture.weights) @ ratios[viable].T)
    flat = trades[:, curvatures < _FLAT]
    linked[np.ix_(viable, viable)] |= np.abs(flat @ flat.T) > 0.1 / len(ratios)
    for _ in range(len(linked).bit_length()):
        linked = linked @ linked
    return linked[np.unique(linked.argmax(axis=1))]
