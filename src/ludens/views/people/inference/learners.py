"""Views of learning rules fitted to a log."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.formats.lab_logs.units import units_text
from ludens.people.inference.individual.attractions import POSITIVE, WIDEST
from ludens.people.inference.learners import LearnerFit, LearnerFits
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import (
    IntervalChart,
    Intervals,
)
from ludens.results.values import counted, listed
from ludens.views import View
from ludens.views.people.inference.base import (
    MAX_GROUPS_DRAWN,
    InferredView,
    comparison_blocks,
    errors_note,
    group_label,
    paper_title,
)
from ludens.views.people.paper_table import Column, PaperTable
from ludens.views.sentences import stop_warning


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
    notes = [errors_note("are clustered", [fit.unit for fit in fits.values() if fit.units > 1])]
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


class LearnerFitsView(InferredView[LearnerFits]):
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
        return _learners_table(paper_title(self.shown), self._labelled())

    def _labelled(self) -> dict[str, LearnerFit]:
        return {group_label(self.shown, name): fit for name, fit in self.shown.groups.items()}

    def describe(self) -> Sequence[Block]:
        by, blocks = "/".join(self.shown.settings["by"]), list[Block]()
        blocks += stop_warning(self.shown, "Groups or tests that were not reached are left out.")
        blocks += [Section(f"{by} {n}", fit.describe()) for n, fit in self.shown.groups.items()]
        if test := self.shown.comparison:
            blocks += comparison_blocks(self.shown, test, 0.05, "score")
            if each := [f"{p:.3g} for {name}" for name, p in test.p_values.items() if p]:
                blocks.append(Text(f"For each parameter on its own, p is {listed(each)}."))
        return [*blocks, *(Text(note, "note") for note in self.shown.notes)]

    def figures(self) -> Sequence[Figure]:
        fits = dict(list(self._labelled().items())[:MAX_GROUPS_DRAWN])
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
