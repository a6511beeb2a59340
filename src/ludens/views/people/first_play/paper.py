"""Fitted models as a table for a paper."""

import math
from collections.abc import Sequence

from ludens.games.labels import number_in
from ludens.people.first_play.clusters import CHOICE, GAME
from ludens.people.first_play.cross_validation import Comparison
from ludens.results.values import listed
from ludens.views.people.paper_table import Column, PaperTable


def paper_table(title: str, whole: Comparison) -> PaperTable:
    """A column for each treatment, or without treatments for each model."""
    if whole.groups:
        by = whole.settings["by"]
        parts = {
            name if number_in(name) is None and name != "All" else f"{by} = {name}": own
            for name, own in whole.groups.items()
        }
        cases = {name: (own, [*whole.fits]) for name, own in {**parts, "All": whole}.items()}
    else:
        cases = {name: (whole, [name]) for name in whole.fits}
    divisor, unit = _unit_of_precision(whole)
    columns = {name: _column(part, models, divisor) for name, (part, models) in cases.items()}

    kinds = dict.fromkeys(own.name for part, _ in cases.values() for own in part.clusterings)
    kinds.pop(CHOICE, None)
    notes = [f"They are clustered by {listed([*kinds], 'or')}."] if kinds else []
    if any("precision" in own.estimated for own in whole.fits.values()):
        notes.append(f"Precision is per {unit}.")
    if any(None in own.estimates.values() for own in columns.values()):
        notes.append("A parameter that is not identified is left blank.")
    ends = [
        f"{_row(model, parameter, models)} under {name}"
        for name, (part, models) in cases.items()
        for model in models
        for parameter in (part.fits[model].at_bounds if model in part.fits else ())
    ]
    if ends:
        notes.append(f"At an end of its range: {'; '.join(ends)}.")
    return PaperTable(title, columns, " ".join(notes))


def _unit_of_precision(whole: Comparison) -> tuple[float, str]:
    """What divides a precision, and its name. Three decimals must be enough for large payoffs."""
    least, greatest = whole.experiment.spans
    if not math.isclose(least, greatest):
        return 1.0, "payoff range"
    if least < 100:
        return least, "unit of payoff"
    units = 10 ** math.floor(math.log10(least))
    return least / units, f"{units:,} units of payoff"


def _row(model: str, label: str, models: Sequence[str]) -> str:
    return label if len(models) == 1 else f"{model}: {label}"


def _column(part: Comparison, models: Sequence[str], divisor: float) -> Column:
    estimates, errors, totals = {}, {}, {}
    fits = {name: part.fits[name] for name in models if name in part.fits}
    for name, fit in fits.items():
        for parameter in fit.estimated:
            row, unit = _row(name, parameter, models), divisor if parameter == "precision" else 1
            is_known = parameter not in fit.uncertainty.unidentified
            estimates[row] = fit.parameters[parameter] / unit if is_known else None
            if parameter in fit.uncertainty.errors:
                errors[row] = fit.uncertainty.errors[parameter] / unit
        if len(models) > 1:
            totals[f"{name}: log likelihood"] = fit.log_likelihood
        else:
            totals |= {"AIC": fit.aic, "BIC": fit.bic}
    people = [len(own) for own in part.clusterings if own.name not in (GAME, CHOICE, "subject")]
    return Column(
        estimates=estimates,
        errors=errors,
        subjects=len({row.subject for row in part.experiment.decisions}) or None,
        observations=part.experiment.choices,
        log_likelihood=fits[models[0]].log_likelihood if len(models) == len(fits) == 1 else None,
        totals={"Clusters": people[0] if people else None, **totals},
    )
