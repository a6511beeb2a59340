"""Views of strategies, traits and learning rules inferred from a log."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ludens.formats.lab_logs.units import unit_noun, units_text
from ludens.library.strategies import left_out_note
from ludens.people.inference.individual.attractions import POSITIVE, WIDEST
from ludens.people.inference.individual.conjugate import Trait
from ludens.people.inference.individual.subject import Posterior
from ludens.people.inference.learners import LearnerFit, LearnerFits
from ludens.people.inference.population.bootstrap import Group
from ludens.people.inference.population.frequencies import Frequencies
from ludens.people.inference.result import Inferred
from ludens.people.inference.societies import RulePosteriors
from ludens.people.inference.treatments import Comparison
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import (
    HeatMap,
    IntervalChart,
    Intervals,
    LineChart,
    Panel,
    RankingChart,
    Series,
)
from ludens.results.values import counted, listed, percent
from ludens.runtime.limits.people import MAX_SEARCHED_CANDIDATES
from ludens.views import View
from ludens.views.people.paper_table import Column, PaperTable
from ludens.views.repeated.conditions import cooperation_note
from ludens.views.sentences import if_stopped

_MAX_GROUPS_DRAWN = 12
_MAX_SUBJECTS_DRAWN = 300
_MAX_MODELS_SHOWN = 6
_LEAST_DRAWN = 0.01


Answer = TypeVar("Answer", bound=Inferred)


class _InferredView(View[Answer]):
    def notes(self) -> Iterator[str]:
        yield from self.shown.log_notes
        if self.shown.stage and (note := cooperation_note(self.shown.stage)):
            yield note


class FrequenciesView(_InferredView[Frequencies]):
    def notes(self) -> Iterator[str]:
        yield from super().notes()
        if self.shown.left_out:
            yield left_out_note(self.shown.left_out)
        yield from self.shown.unit_notes
        if self.shown.pools_roles:
            yield "The log's roles are estimated together. --by role keeps them apart."

    def content(self) -> Mapping[str, Any]:
        return {
            "groups": {name: _group_content(group) for name, group in self.shown.groups.items()},
            "comparison": self.shown.comparison and vars(self.shown.comparison),
            "notes": self.shown.notes,
        }

    def heading(self) -> str:
        return "Which strategies the subjects play"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = []
        if self.shown.stopped:
            lacks = "Groups, intervals or tests that were not reached are left out"
            blocks.append(Text(f"Stopped early ({self.shown.stopped}). {lacks}.", "warning"))
        for name, group in self.shown.groups.items():
            own, by = list(self._blocks(group)), "/".join(self.shown.settings["by"])
            blocks += [Section(f"{by} {name}", own)] if by else own
        if self.shown.comparison:
            blocks += _verdict(self.shown.comparison, 1 - self.shown.settings["level"])
        notes = list(self.shown.notes)
        if any(group.samples for group in self.shown.groups.values()):
            notes.append(f"Resampled with seed {self.shown.seed}.")
        return [*blocks, *(Text(note, "note") for note in notes)]

    def paper_table(self) -> PaperTable:
        columns = {
            name: Column(
                estimates=_in_rows(vars(group), group.reference),
                errors=_in_rows(group.standard_errors, group.reference)
                if group.standard_errors
                else {},
                subjects=len(group.subjects),
                observations=group.decisions,
                log_likelihood=group.log_likelihood,
                totals={"Independent units": group.units},
            )
            for name, group in self.shown.groups.items()
        }
        method = (
            "are clustered" if self.shown.settings.get("covariates") else "come from resampling"
        )
        groups = self.shown.groups.values()
        note = _errors_note(method, [own.unit for own in groups if own.standard_errors])
        if self.shown.stopped or not all(own.converged for own in groups):
            note += " The work did not finish, so these may not be the best estimates."
        return PaperTable(_title(self.shown), columns, note.strip())

    def _blocks(self, group: Group) -> Iterator[Block]:
        commonest = max(group.shares, key=group.shares.__getitem__)
        yield Text(
            f"Among {counted(len(group.subjects), 'subject')} with "
            f"{counted(group.decisions, 'decision')}, the largest share is "
            f"{percent(group.shares[commonest])}, for {commonest}.",
            "lead",
        )
        if not group.converged:
            yield Text("EM did not converge, so these may not be the best estimates.", "warning")
        for names in group.indistinguishable.values():
            yield Text(f"The log cannot tell {listed(names)} apart, so their share is joint.")
        bounds, level = group.intervals, f"{100 * self.shown.settings['level']:g}% interval"
        order = sorted(group.shares, key=lambda name: -round(group.shares[name], 4))
        rows = [[n, *_cells(group.shares[n], bounds, "shares", n)] for n in order]
        fit = (
            f"Log likelihood {group.log_likelihood:z.2f}, AIC {group.aic:.1f}, BIC {group.bic:.1f}."
        )
        if group.tremble is not None:
            value, *span = _cells(group.tremble, bounds, "tremble")
            fit = f"Tremble {value}{''.join(f' ({own})' for own in span if own)}. {fit}"
        if bounds:
            how = "standard errors clustered in" if group.reference else "resampling"
            fit += f" Intervals come from {how} {units_text(group.units, group.unit)}."
        yield Table("", ["Strategy", "Share", *[level] * bool(bounds)], rows, note=fit)
        if group.trembles:
            rows = [[n, *_cells(p, bounds, "trembles", n)] for n, p in group.trembles.items()]
            yield Table("Trembles", ["Strategy", "Tremble", *[level] * bool(bounds)], rows)
        if group.reference:
            yield from _coefficients(group, level)
        elif self.shown.settings["covariates"]:
            yield Text("These estimates are still without the covariates.", "warning")
        for name, free in group.probabilities.items():
            rows = [
                [key, *_cells(p, bounds, "probabilities", name, key)] for key, p in free.items()
            ]
            yield Table(name, ["Probability", "Estimate", *[level] * bool(bounds)], rows)
        if self.shown.settings["samples"] and group.units == 1 < len(group.subjects):
            yield Text(
                f"Intervals cannot be made from {units_text(1, group.unit)}. If the subjects did "
                "not influence one another, use --unit subject.",
                "warning",
            )
        if group.unconverged or 0 < group.samples < self.shown.settings["samples"]:
            short = f", in {group.unconverged:,} of which EM did not converge" * (
                group.unconverged > 0
            )
            yield Text(
                f"The intervals rest on {counted(group.samples, 'sample')}{short}.", "warning"
            )
        if group.selection:
            rows = [
                [
                    ", ".join(m["strategies"]),
                    *(f"{m[k]:z.2f}" for k in ("log_likelihood", "aic", "bic")),
                ]
                for m in group.selection[:_MAX_MODELS_SHOWN]
            ]
            note = "Each is the best of its size, out of every set of candidates."
            if len(group.shares) > MAX_SEARCHED_CANDIDATES:
                note = "Candidates were dropped one at a time, so a better set may exist."
            title = f"The best sets by {self.shown.settings['select'].upper()}"
            yield Table(title, ["Strategies", "Log likelihood", "AIC", "BIC"], rows, note=note)

    def figures(self) -> Sequence[Figure]:
        drawn = list(self.shown.groups.items())[:_MAX_GROUPS_DRAWN]
        if not drawn:
            return []
        panels = []
        for name, group in drawn:
            spans = group.intervals and list(group.intervals["shares"].values())
            title = name if self.shown.settings["by"] else ""
            panels.append(
                Intervals(title, [*group.shares], [*group.shares.values()], spans or None)
            )
        caption = (
            f"Bars are {100 * self.shown.settings['level']:g}% intervals, where there are any."
        )
        if len(drawn) < len(self.shown.groups):
            caption += f" Only the first {len(drawn)} groups are drawn."
        shares = IntervalChart(
            name="shares", title="Shares", caption=caption, measure="Share", panels=panels
        )
        return [shares, *(self._posteriors(name, group) for name, group in drawn)]

    def _posteriors(self, name: str, group: Group) -> HeatMap:
        order = np.lexsort([-group.posteriors.max(axis=1), group.posteriors.argmax(axis=1)])
        step = -(-len(order) // _MAX_SUBJECTS_DRAWN)
        which = "a subject" if step == 1 else f"one subject in {step:,}"
        suffix = f" {name}" * bool(self.shown.settings["by"])
        return HeatMap(
            name=f"posteriors{suffix}",
            title=f"Each subject's posterior{suffix and ':'}{suffix}",
            caption=f"Each row is {which}, in the order of their likeliest strategies.",
            rows=[group.subjects[subject] for subject in order[::step]],
            columns=list(group.shares),
            values=group.posteriors[order[::step]],
            scale=(0, 1),
        )


def _group_content(group: Group) -> dict[str, Any]:
    rows = zip(group.subjects, group.posteriors.tolist(), strict=True)
    return vars(group) | {
        "aic": group.aic,
        "bic": group.bic,
        "subjects": len(group.subjects),
        "posteriors": {who: dict(zip(group.shares, row, strict=True)) for who, row in rows},
    }


def _in_rows(values: Mapping[str, Any], reference: str | None) -> dict[str, float | None]:
    """A group's estimates or errors, under the names of a table's rows."""
    free = values["probabilities"]
    chances = {f"{key} of {name}": free[name][key] for name in free for key in free[name]}
    trembles = {f"Tremble of {name}": own for name, own in values["trembles"].items()}
    effects = {
        f"Log odds of {name} against {reference}: {key}": value
        for name, own in values.get("coefficients", {}).items()
        for key, value in own.items()
    }
    return {
        **values["shares"],
        **chances,
        **(trembles or {"Tremble": values["tremble"]}),
        **effects,
    }


def _title(answer: Inferred) -> str:
    by = answer.settings.get("by")
    return f"{answer.heading()}, by {listed(by)}" if by else answer.heading()


def _errors_note(method: str, units: Sequence[str]) -> str:
    names = [unit_noun(unit) for unit in dict.fromkeys(units)]
    return (
        f"They {method}, with each {listed(names, 'or')} as an independent unit." if names else ""
    )


def _coefficients(group: Group, level: str) -> Iterator[Block]:
    if not group.coefficients:
        yield Text(f"Everybody is taken to play {group.reference}, whatever the covariates.")
        return
    bounds = group.intervals
    rows = [
        [name, key, *_cells(value, bounds, "coefficients", name, key)]
        for name, own in group.coefficients.items()
        for key, value in own.items()
    ]
    note = (
        "The shares above are means over the subjects. Without the covariates the log likelihood "
        f"is {group.log_likelihood_without_covariates:z.2f}."
    )
    columns = ["Strategy", "Covariate", "Coefficient", *[level] * bool(bounds)]
    yield Table(f"Effects on the log odds against {group.reference}", columns, rows, 2, note)
    if bounds and any(not row[-1] for row in rows):
        yield Text(
            "The log does not pin down a coefficient that has no interval, as when nobody in some "
            "treatment plays a strategy. Do not rely on its size.",
            "warning",
        )


def _verdict(test: Comparison, size: float, statistic: str = "likelihood ratio") -> list[Text]:
    question, units = f"Do {listed(test.groups)} differ?", units_text(test.units, test.unit)
    ways = (
        f"all {test.samples:,} permutations" if test.exact else counted(test.samples, "permutation")
    )
    lead = f"{question} The test cannot be made with {units}."
    if test.p_value is not None:
        lead = (
            f"{question} The {statistic} statistic is {test.statistic:.1f}, and "
            f"p = {test.p_value:.3g} over {ways} of {units}."
        )
    blocks = [Text(lead, "lead")]
    if test.exact and test.least_p_value > size + 1e-9:
        few = (
            f"A test at {100 * size:g}% cannot be made with so few: p cannot be below "
            f"{test.least_p_value:.3g}, however much the groups differ. "
        )
        remedy = (
            "That does not show that they are alike. If smaller units were independent, name "
            "their column with --unit, as in --unit partner or --unit subject."
        )
        blocks.append(Text(few * (test.p_value is not None) + remedy, "warning"))
    if test.paired:
        pairing = (
            f"The comparison is paired, since the log has {units_text(test.paired, test.unit)} in "
            "more than one of the groups. If a number stands for other people in each group, put "
            "the column of --by in --unit too, as in --unit treatment,session."
        )
        blocks.append(Text(pairing, "note"))
    return blocks


def _cells(value: float | None, bounds: Any, *keys: str) -> list[str]:
    """An estimate, and its interval if there are any."""
    if value is None:
        return ["unknown", *[""] * bool(bounds)]
    span = bounds
    for key in keys:
        span = span and span[key]
    return [f"{value:z.3f}", *[f"{span[0]:z.3f} to {span[1]:z.3f}" if span else ""] * bool(bounds)]


class PosteriorView(_InferredView[Posterior]):
    def content(self) -> dict[str, Any]:
        plain = "subject decisions exact converged probabilities log_evidence alike r_hat"
        return {
            **{
                name: getattr(self.shown, name)
                for name in (*plain.split(), "effective_size", "notes")
            },
            "traits": {
                n: {k: _trait_content(t) for k, t in own.items()}
                for n, own in self.shown.traits.items()
            },
        }

    def heading(self) -> str:
        return f"The strategy of subject {self.shown.subject}"

    def describe(self) -> Sequence[Block]:
        if not self.shown.probabilities:
            return if_stopped(self.shown, "before there was a posterior")
        best = next(iter(self.shown.probabilities))
        tied = next((group for group in self.shown.alike if best in group), [best])
        total = sum(self.shown.probabilities[name] for name in tied)
        lead = (
            f"After {counted(self.shown.decisions, 'decision')} the likeliest candidate is "
            f"{listed(tied, 'or')}, with probability {total:.3g}."
        )
        digits = 6 if self.shown.exact else 3
        rows = [[name, f"{chance:.{digits}g}"] for name, chance in self.shown.probabilities.items()]
        blocks: list[Block] = [Text(lead, "lead"), self._method()]
        blocks.append(Table("Candidates", ["Strategy", "Posterior"], rows))
        if traits := [
            [name, key, *_trait_cells(trait)] for name, key, trait in self.shown.each_trait()
        ]:
            last = ["Posterior"] if self.shown.exact else ["R-hat", "Effective draws"]
            columns = ["Strategy", "Trait", "Mean", "95% interval", *last]
            blocks.append(Table("Traits, if that strategy is the true one", columns, traits, 2))
        blocks += [
            Text(f"This log cannot tell {listed(g)} apart.", "warning") for g in self.shown.alike
        ]
        return [*blocks, *(Text(note, "note") for note in self.shown.notes)]

    def _method(self) -> Text:
        if self.shown.exact:
            return Text("The posterior is exact.")
        chains, draws = self.shown.draws.shape
        text = (
            f"{chains} chains of {draws:,} draws, from seed {self.shown.seed}: R-hat is at most "
            f"{self.shown.r_hat:.3f}, and the effective sample size at least "
            f"{self.shown.effective_size:,.0f}."
        )
        if self.shown.converged:
            return Text(text)
        advice = "more time" if self.shown.stopped else "more draws, or narrow the priors"
        return Text(f"Not converged, so do not rely on this. {text} Allow {advice}.", "warning")

    def figures(self) -> Sequence[Figure]:
        if not self.shown.probabilities:
            return []
        curves: dict[str, list[Series]] = {}
        for name, key, trait in self.shown.each_trait():
            if self.shown.probabilities[name] >= _LEAST_DRAWN:
                curves.setdefault(key, []).append(Series(name, *(v.tolist() for v in trait.curve)))
        panels = [Panel("", key, "Density", series) for key, series in curves.items()]
        ranking = RankingChart(
            name="strategies",
            title="Posterior over strategies",
            measure="Probability",
            labels=list(self.shown.probabilities),
            values=list(self.shown.probabilities.values()),
            margins=[0.0] * len(self.shown.probabilities),
        )
        traits = LineChart(name="traits", title="Posterior of each trait", panels=panels)
        return [ranking, traits] if panels else [ranking]


def _trait_content(trait: Trait) -> dict[str, Any]:
    return {key: value for key, value in vars(trait).items() if key not in ("draws", "curve")}


def _trait_cells(trait: Trait) -> list[str]:
    last = [trait.form] if trait.form else [f"{trait.r_hat:.3f}", f"{trait.effective_size:,.0f}"]
    return [f"{trait.mean:.3g}", f"{trait.low:.3g} to {trait.high:.3g}", *last]


class LearnerFitView(View[LearnerFit]):
    def notes(self) -> Iterator[str]:
        fit = self.shown
        for name in fit.rising:
            yield f"The likelihood still rises where the search for {name} ends, at {WIDEST:,.0f}."
        yield from fit.log_notes
        if fit.left_out:
            other = 3 - int(fit.settings["player"])
            yield f"Left out: {counted(fit.left_out, 'decision')} of player {other}."
        yield from fit.unit_notes

    def content(self) -> dict[str, Any]:
        plain = "learner decisions fixed log_likelihood guessing aic bic converged undetermined"
        return {
            **{
                name: getattr(self.shown, name)
                for name in (*plain.split(), "subjects", "unit", "units", "notes")
            },
            "parameters": {name: vars(own) for name, own in self.shown.parameters.items()},
        }

    def heading(self) -> str:
        return f"A fit of {self.shown.learner}"

    def paper_table(self) -> PaperTable:
        return _learners_table(self.heading(), {"all": self.shown})

    def describe(self) -> Sequence[Block]:
        lead = (
            f"On {counted(self.shown.decisions, 'decision')} the log likelihood is "
            f"{self.shown.log_likelihood:,.2f}, against {self.shown.guessing:,.2f} for guessing. "
            f"AIC is {self.shown.aic:,.1f} and BIC {self.shown.bic:,.1f}."
        )
        rows = [
            [
                name,
                f"{own.value:.3g}",
                "" if own.low is None else f"{own.low:.3g} to {own.high:.3g}",
            ]
            for name, own in self.shown.parameters.items()
        ]
        rows += [[name, f"{value:.3g}", "fixed"] for name, value in self.shown.fixed.items()]
        warnings = ["Not converged: these are the best values so far."] * (not self.shown.converged)
        if self.shown.stopped:
            warnings.append(f"Stopped ({self.shown.stopped}) before the intervals were found.")
        if self.shown.undetermined:
            warnings.append(f"This log does not determine {listed(self.shown.undetermined)}.")
        units = units_text(self.shown.units, self.shown.unit)
        note = f"Intervals take the {units} as the independent observations."
        if self.shown.units == 1:
            note = (
                f"With just {units}, the intervals assume that this learner is exactly right, and "
                "say nothing about other people."
            )
        return [
            Text(lead, "lead"),
            Table("Parameters", ["Parameter", "Estimate", "95% interval"], rows, note=note),
            *(Text(warning, "warning") for warning in warnings),
            *(Text(note, "note") for note in self.shown.notes),
        ]


def _learners_table(title: str, fits: Mapping[str, LearnerFit]) -> PaperTable:
    columns = {
        name: Column(
            estimates={key: own.value for key, own in fit.parameters.items()}
            | {f"{key} (fixed)": float(value) for key, value in fit.fixed.items()},
            errors={key: own.standard_error for key, own in fit.parameters.items()},
            subjects=fit.subjects,
            observations=fit.decisions,
            log_likelihood=fit.log_likelihood,
            totals={"Independent units": fit.units},
        )
        for name, fit in fits.items()
    }
    notes = [_errors_note("are clustered", [fit.unit for fit in fits.values() if fit.units > 1])]
    if lone := [name for name, fit in fits.items() if fit.units == 1]:
        notes.append(f"With just one unit, they are not clustered for {listed(lone)}.")
    if any(None in column.errors.values() for column in columns.values()):
        notes.append(
            "An estimate without one is at the end of its range or is not determined, and the "
            "other errors take it as known."
        )
    if unsettled := [name for name, fit in fits.items() if not fit.converged]:
        notes.append(f"The fit did not converge for {listed(unsettled)}.")
    return PaperTable(title, columns, " ".join(notes))


class LearnerFitsView(_InferredView[LearnerFits]):
    def notes(self) -> Iterator[str]:
        yield from super().notes()
        yield from self.shown.unit_notes

    def content(self) -> dict[str, Any]:
        return {
            "learner": self.shown.learner,
            "groups": {name: fit.content() for name, fit in self.shown.groups.items()},
            "comparison": self.shown.comparison and vars(self.shown.comparison),
            "notes": self.shown.notes,
        }

    def heading(self) -> str:
        return f"Fits of {self.shown.learner}"

    def paper_table(self) -> PaperTable:
        return _learners_table(_title(self.shown), self.shown.groups)

    def describe(self) -> Sequence[Block]:
        by, blocks = "/".join(self.shown.settings["by"]), list[Block]()
        if self.shown.stopped:
            lacks = "Groups or tests that were not reached are left out"
            blocks.append(Text(f"Stopped early ({self.shown.stopped}). {lacks}.", "warning"))
        blocks += [Section(f"{by} {n}", fit.describe()) for n, fit in self.shown.groups.items()]
        if test := self.shown.comparison:
            blocks += _verdict(test, 0.05, "score")
            if each := [f"{p:.3g} for {name}" for name, p in test.p_values.items() if p]:
                blocks.append(Text(f"For each parameter on its own, p is {listed(each)}."))
        return [*blocks, *(Text(note, "note") for note in self.shown.notes)]

    def figures(self) -> Sequence[Figure]:
        fits = dict(list(self.shown.groups.items())[:_MAX_GROUPS_DRAWN])
        panels = []
        for name in next(iter(fits.values())).parameters if fits else ():
            if name not in POSITIVE:
                found = [fit.parameters[name] for fit in fits.values()]
                spans = [(own.low or 0, 1 if own.high is None else own.high) for own in found]
                panels.append(Intervals(name, list(fits), [own.value for own in found], spans))
        chart = IntervalChart(
            name="parameters",
            title="The parameters that run from 0 to 1",
            caption="Bars are 95% intervals.",
            measure="Estimate",
            panels=panels,
        )
        return [chart] if panels else []


class RulePosteriorsView(_InferredView[RulePosteriors]):
    def content(self) -> dict[str, Any]:
        members = {
            n: {**vars(own), "credible": own.credible} for n, own in self.shown.members.items()
        }
        return {"members": members, "notes": self.shown.notes}

    def heading(self) -> str:
        return "The rules of a society's members"

    def describe(self) -> Sequence[Block]:
        if not self.shown.members:
            return if_stopped(self.shown, "before there was a posterior")
        rows, ties = [], dict[str, int]()
        for name, own in self.shown.members.items():
            chance = sum(own.probabilities[rule] for rule in own.credible)
            rows.append(
                [name, listed(own.credible, "or"), f"{chance:.3g}", f"{own.unexplained:.1%}"]
            )
            for group in (listed(group) for group in own.alike if group[0] in own.credible):
                ties[group] = ties.get(group, 0) + 1
        known = sum(len(own.credible) == 1 for own in self.shown.members.values())
        lead = f"The log singles out a rule for {known:,} of {counted(len(rows), 'member')}."
        columns = ["Member", "Rule", "Posterior", "Unexplained"]
        note = "Unexplained is the share of choices that the likeliest rule forbids."
        why = "they prescribe the same at every decision"
        return [
            Text(lead, "lead"),
            Table("Members", columns, rows, 2, note),
            *(
                Text(f"For {counted(n, 'member')} it cannot tell {group} apart: {why}.", "warning")
                for group, n in ties.items()
            ),
            *(Text(note, "note") for note in self.shown.notes),
        ]

    def figures(self) -> Sequence[Figure]:
        rules = self.shown.settings["strategies"]
        values = [
            [own.probabilities[rule] for rule in rules] for own in self.shown.members.values()
        ]
        chart = HeatMap(
            name="members",
            title="Each member's posterior",
            rows=list(self.shown.members),
            columns=rules,
            values=np.array(values),
            scale=(0, 1),
        )
        return [chart] if values else []
