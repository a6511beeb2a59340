"""One model fitted to an experiment and scored, and the paired test between two."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.clusters import GAME, Clusters
from ludens.people.first_play.data import Experiment
from ludens.people.first_play.estimator import Model, floor_losses, hits, log_chances, losses, ratio
from ludens.people.first_play.parametric import LAMBDA, PRECISION, Parametric
from ludens.people.first_play.type_mixture import TypeMixture, free_parameters
from ludens.people.first_play.uncertainty import Uncertainty
from ludens.runtime.budget import Stopped
from ludens.runtime.executors import Run

Estimate = tuple[float, float]
_NO_FOLD = -1


@dataclass(frozen=True)
class ModelFit:
    """A model fitted to all the games, and its scores, each with its standard error.

    Attributes:
        accuracy: The share of games and roles whose most frequent action is the predicted one.
            Tied predictions share the credit.
        log_loss: Minus the mean natural logarithm of the chance given to a choice. A choice that
            the model rules out counts as a chance of 1e-300.
        refitted: False for a saved or shipped model, which is scored as it is.
        held_out: Whether the scores are on games that the model was not fitted to.
        chances: For each observation, what the model that was fitted to all of them predicts.
        scored: The logarithm of the chance that the scores give each action of each observation.
        hits: For each observation, the chance that the predicted action is the most frequent.
        completeness: The share of the gap in log loss from guessing to the noise floor it closes.
        accuracy_completeness: The same for accuracy, from guessing to always being right.
        log_likelihood: The total in sample, or None for shares of unknown numbers of people.
        free_parameters: How many the data determine, or None for a model that does not count them.
        precision_per_payoff: The least and the greatest λ of any player.
    """

    model: Model
    refitted: bool
    held_out: bool
    chances: Sequence[Floats]
    scored: Floats
    hits: Floats
    accuracy: Estimate
    log_loss: Estimate
    completeness: Estimate
    accuracy_completeness: Estimate
    log_likelihood: float | None
    free_parameters: int | None
    choices: float
    uncertainty: Uncertainty
    precision_per_payoff: Sequence[float] | None

    @property
    def parameters(self) -> dict[str, float]:
        return self.model.parameters if isinstance(self.model, Parametric) else {}

    @property
    def estimated(self) -> list[str]:
        """The names of the parameters that were fitted."""
        return [*self._estimates]

    @property
    def at_bounds(self) -> list[str]:
        """Those that are identified, and came out at an end of their range."""
        unknown = self.uncertainty.unidentified
        return [name for name, at_end in self._estimates.items() if at_end and name not in unknown]

    @property
    def _estimates(self) -> dict[str, bool]:
        return self.model.estimated if self.refitted and isinstance(self.model, Parametric) else {}

    @property
    def intervals(self) -> Mapping[str, Sequence[float]]:
        return self.uncertainty.intervals

    @property
    def aic(self) -> float | None:
        return self._criterion(2)

    @property
    def bic(self) -> float | None:
        return self._criterion(math.log(self.choices))

    def _criterion(self, price: float) -> float | None:
        if self.log_likelihood is None or self.free_parameters is None:
            return None
        return price * self.free_parameters - 2 * self.log_likelihood


@dataclass(frozen=True)
class PairedTest:
    """Vuong's (1989) test of whether two models are equally near to the truth.

    Attributes:
        difference: How much less the first model's log loss is.
        statistic: That over its standard error, or None if there is too little to tell.
    """

    first: str
    second: str
    difference: float
    statistic: float | None
    p_value: float | None


def ranked(fits: Mapping[str, ModelFit]) -> list[str]:
    """By held-out log loss, with models that may have seen the games last; or else by AIC."""
    if any(fit.held_out for fit in fits.values()):
        return sorted(fits, key=lambda name: (not fits[name].held_out, fits[name].log_loss[0]))

    def merit(fit: ModelFit) -> tuple[bool, float, int]:
        price = (fit.free_parameters or 0) / fit.choices * (fit.log_likelihood is not None)
        loss = round(fit.log_loss[0] + price, 6)
        return fit.free_parameters is None, loss, fit.free_parameters or 0

    return sorted(fits, key=lambda name: merit(fits[name]))


def cross_validated(
    model: Model, experiment: Experiment, fold_of: Integers
) -> tuple[Model, list[Floats]]:
    """A copy fitted to everything, and each observation's chances from one that did not see it."""
    whole, options = None, {}
    if isinstance(model, Parametric) and not all(
        isinstance(g, NormalForm) for g, _ in experiment.X
    ):
        # A search of the grid is most of the work in these games, and only picks the hill to climb.
        whole = clone(model).fit(experiment.X, experiment.y)
        options = {"start": whole.estimates_}

    def work(fold: int) -> tuple[Model, dict[int, Floats]]:
        held = np.flatnonzero(fold_of == fold).tolist()
        rest = Experiment(experiment[place] for place in np.flatnonzero(fold_of != fold))
        fitted = clone(model).fit(rest.X, rest.y, **options)
        chances = fitted.predict_proba(Experiment(experiment[place] for place in held).X)
        return fitted, dict(zip(held, chances, strict=True))

    found: dict[int, Floats] = {}
    run = Run(work, [_NO_FOLD] * (whole is None) + np.unique(fold_of).tolist())
    for fold, (fitted, chances) in run:
        found |= chances
        if fold == _NO_FOLD:
            whole = fitted
    if run.stopped:
        raise Stopped(run.stopped)
    assert whole is not None
    return whole, [found[place] for place in range(len(experiment))]


def assessed(
    model: Model,
    experiment: Experiment,
    clusterings: Sequence[Clusters],
    fold_of: Integers | None,
    *,
    refit: bool,
) -> ModelFit:
    """A model's scores, which are in sample if there are no folds."""
    X, y, predictions = experiment.X, experiment.y, None
    if refit and fold_of is not None:
        model, predictions = cross_validated(model, experiment, fold_of)
    elif refit:
        model = clone(model).fit(X, y)
    chances = model.predict_proba(X)
    predictions = predictions or chances
    uncertainty, free = Uncertainty(), None if refit else 0
    if refit and isinstance(model, Parametric):
        uncertainty = _uncertainty(model, experiment, clusterings)
        free = uncertainty.rank
    elif refit and isinstance(model, TypeMixture):
        free = free_parameters(X)
    groups = experiment.groups
    sizes, widths = np.array([(counts.sum(), len(counts)) for counts in y]).T
    right, lost, guessed = hits(predictions, y), losses(predictions, y), sizes * np.log(widths)
    lucky = hits([np.ones(len(counts)) for counts in y], y)
    scored = log_chances(np.concatenate(predictions))
    error = max((float(own.error(scored)) for own in clusterings), default=np.nan)
    return ModelFit(
        model=model,
        refitted=refit,
        held_out=refit and fold_of is not None,
        chances=chances,
        scored=scored,
        hits=right,
        accuracy=ratio(right, np.ones(len(y)), groups),
        log_loss=(float(lost.sum() / sizes.sum()), error / sizes.sum()),
        completeness=ratio(guessed - lost, guessed - floor_losses(y), groups),
        accuracy_completeness=ratio(right - lucky, 1 - lucky, groups),
        log_likelihood=-float(losses(chances, y).sum()) if experiment.are_counted else None,
        free_parameters=free,
        choices=float(sizes.sum()),
        uncertainty=uncertainty,
        precision_per_payoff=_per_payoff(model, experiment),
    )


def _uncertainty(
    model: Parametric, experiment: Experiment, clusterings: Sequence[Clusters]
) -> Uncertainty:
    """Shares of unknown numbers of people show their error only by differing between clusters."""
    found = model.uncertainty(experiment.X, experiment.y, clusterings)
    if experiment.are_counted or any(c.name != GAME or len(c) > found.rank for c in clusterings):
        return found
    return Uncertainty(unidentified=found.unidentified, rank=found.rank)


def _per_payoff(model: Model, experiment: Experiment) -> list[float] | None:
    if not isinstance(model, Parametric) or PRECISION not in model.ranges:
        return None
    if LAMBDA in (values := model.parameters):
        return [values[LAMBDA]] * 2
    ranges = model.utility_range(experiment.bounds.T, values)
    each = values[PRECISION] / np.where(ranges > 0, ranges, 1.0)
    return [float(each.min()), float(each.max())]


def paired_test(
    names: tuple[str, str],
    fits: Mapping[str, ModelFit],
    counts: Floats,
    clusterings: Sequence[Clusters],
) -> PairedTest:
    """By the clustering that gives the greatest p-value.

    In sample a lead counts only as far as it survives both with and without Akaike's price for
    parameters. So a model never wins by that price alone, and nested models are tested cautiously.
    """
    first, second = (fits[name] for name in names)
    leads = first.scored - second.scored
    total = float(counts @ leads)
    prices = [0 if fit.held_out else fit.free_parameters for fit in (first, second)]
    difference = total / counts.sum()
    # Without numbers of people, a parameter has no price.
    is_priced = first.log_likelihood is not None or prices[0] == prices[1]
    if prices[0] is None or prices[1] is None or not is_priced or not clusterings:
        return PairedTest(*names, difference, None, None)
    lead = float(np.median([0, total, total - prices[0] + prices[1]]))
    if np.abs(leads[counts > 0]).max() < 1e-4:
        return PairedTest(*names, difference, 0.0, 1.0)
    # A few clusters can agree by chance, which must not beat independent choices.
    chance = math.sqrt(counts @ (leads - difference) ** 2) or math.sqrt(counts @ leads**2)
    statistics = [(lead / max(float(own.error(leads)), chance), own) for own in clusterings]
    p_value, statistic = max((own.p_value(value), value) for value, own in statistics)
    return PairedTest(*names, difference, statistic, p_value)
