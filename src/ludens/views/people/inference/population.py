"""The view of how common each strategy is among the subjects."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.formats.lab_logs.units import units_text
from ludens.library.strategies import left_out_note
from ludens.people.inference.population.fit import Group
from ludens.people.inference.population.frequencies import Frequencies
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import (
    HeatMap,
    IntervalChart,
    Intervals,
)
from ludens.results.values import counted, listed, percent
from ludens.runtime.limits.people import MAX_SEARCHED_CANDIDATES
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

_MAX_SUBJECTS_DRAWN = 300
_MAX_MODELS_SHOWN = 6
_GRIMS = {
    "both": "As in Dal Bó and Fréchette (2011), this grim is triggered by either player's "
    "defection. To name it in --strategies, write grim:watch=both.",
    "other": "This grim is triggered only by the partner's defection. The grim of the default "
    "candidates, and of most laboratory studies, is grim:watch=both.",
}


class FrequenciesView(InferredView[Frequencies]):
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
        lacks = "Groups, intervals or tests that were not reached are left out."
        blocks: list[Block] = [*stop_warning(self.shown, lacks)]
        for name, group in self.shown.groups.items():
            own, by = list(self._blocks(group)), "/".join(self.shown.settings["by"])
            blocks += [Section(f"{by} {name}", own)] if by else own
        if test := self.shown.comparison:
            blocks += comparison_blocks(self.shown, test, 1 - self.shown.settings["level"])
        notes = list(self.shown.notes)
        if self.shown.grim_watches:
            notes.append(_GRIMS[self.shown.grim_watches])
        if any(group.samples for group in self.shown.groups.values()):
            notes.append(f"Resampled with seed {self.shown.seed}.")
        return [*blocks, *(Text(note, "note") for note in notes)]

    def paper_table(self) -> PaperTable:
        columns = {
            group_label(self.shown, name): Column(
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
        note = errors_note(method, [own.unit for own in groups if own.standard_errors])
        if self.shown.stopped or not all(own.converged for own in groups):
            note += " The work did not finish, so these may not be the best estimates."
        return PaperTable(paper_title(self.shown), columns, note.strip())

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
        drawn = list(self.shown.groups.items())[:MAX_GROUPS_DRAWN]
        if not drawn:
            return []
        panels = []
        for name, group in drawn:
            spans = group.intervals and list(group.intervals["shares"].values())
            title = group_label(self.shown, name) if self.shown.settings["by"] else ""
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
        label = suffix and f": {group_label(self.shown, name)}"
        return HeatMap(
            name=f"posteriors{suffix}",
            title=f"Each subject's posterior{label}",
            caption=f"Each row is {which}, in the order of their likeliest strategies.",
            rows=[group.subjects[subject] for subject in order[::step]],
            columns=list(group.shares),
            values=group.posteriors[order[::step]],
            scale=(0, 1),
            measure="Posterior probability",
            row_axis="Subjects, by likeliest strategy",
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


def _cells(value: float | None, bounds: Any, *keys: str) -> list[str]:
    """An estimate, and its interval if there are any."""
    if value is None:
        return ["unknown", *[""] * bool(bounds)]
    span = bounds
    for key in keys:
        span = span and span[key]
    return [f"{value:z.3f}", *[f"{span[0]:z.3f} to {span[1]:z.3f}" if span else ""] * bool(bounds)]
