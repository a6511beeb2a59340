"""Fitted models as a table for a paper."""

from collections.abc import Sequence

from ludens.games.labels import number_in
from ludens.people.first_play.clusters import CHOICE, GAME
from ludens.people.first_play.cross_validation import Comparison
from ludens.people.first_play.parametric import LAMBDA, PRECISION, Parametric
from ludens.people.first_play.scores import ModelFit
from ludens.people.first_play.type_mixture import Persons, TypeMixture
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
    columns = {name: _column(part, models) for name, (part, models) in cases.items()}

    kinds = dict.fromkeys(own.name for part, _ in cases.values() for own in part.clusterings)
    kinds.pop(CHOICE, None)
    notes = [f"They are clustered by {listed([*kinds], 'or')}."] if kinds else []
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
    if whole.persons and any(isinstance(own.model, TypeMixture) for own in whole.fits.values()):
        columns["Types"] = _types(whole.persons, whole)
        notes.append(
            "Types is the mixture in which each subject keeps one type. Its errors are posterior "
            "standard deviations, which take subjects as independent."
        )
    return PaperTable(title, columns, " ".join(notes))


def with_unit(fit: ModelFit, parameter: str) -> str:
    """A parameter's name, and for a logit's factor what it multiplies."""
    is_curved = isinstance(fit.model, Parametric) and fit.model.is_risk_averse
    units = {PRECISION: "payoff range", LAMBDA: f"unit of {'utility' if is_curved else 'payoff'}"}
    return f"{parameter} (per {units[parameter]})" if parameter in units else parameter


def _row(model: str, label: str, models: Sequence[str]) -> str:
    return label if len(models) == 1 else f"{model}: {label}"


def _types(persons: Persons, whole: Comparison) -> Column:
    return Column(
        estimates={
            **{f"share of {name}": own for name, own in persons.shares.items()},
            "tremble": persons.model.tremble_,
        },
        errors={f"share of {name}": own for name, own in persons.errors.items()},
        subjects=len(persons.subjects),
        observations=round(sum(row.count for row in whole.experiment.decisions)),
        log_likelihood=persons.log_likelihood,
    )


def _column(part: Comparison, models: Sequence[str]) -> Column:
    estimates, errors, totals = {}, {}, {}
    fits = {name: part.fits[name] for name in models if name in part.fits}
    for name, fit in fits.items():
        for parameter in fit.estimated:
            row = _row(name, with_unit(fit, parameter), models)
            is_known = parameter not in fit.uncertainty.unidentified
            estimates[row] = fit.parameters[parameter] if is_known else None
            if parameter in fit.uncertainty.errors:
                errors[row] = fit.uncertainty.errors[parameter]
        if len(models) > 1:
            totals[f"{name}: log likelihood"] = fit.log_likelihood
        else:
            totals |= {"AIC": fit.aic, "BIC": fit.bic}
    people = [len(own) for own in part.clusterings if own.name not in (GAME, CHOICE, "subject")]
    return Column(
        estimates=estimates,
        errors=errors,
        in_any_unit=[row for row in estimates if f"{LAMBDA} (" in row],
        subjects=len({row.subject for row in part.experiment.decisions}) or None,
        observations=part.experiment.choices,
        log_likelihood=fits[models[0]].log_likelihood if len(models) == len(fits) == 1 else None,
        totals={"Clusters": people[0] if people else None, **totals},
    )
