"""The answer of strategy frequency estimation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.formats.lab_logs.units import units_text
from ludens.people.inference.population.comparisons import Comparison
from ludens.people.inference.population.groups import Group
from ludens.results import Result
from ludens.results.blocks import Block, Figure, Section, Table, Text
from ludens.results.charts.heat import HeatMap
from ludens.results.charts.intervals import IntervalChart, Intervals
from ludens.results.values import counted, listed
from ludens.runtime.limits.people import MAX_SEARCHED_CANDIDATES

_MAX_GROUPS_DRAWN = 12
_MAX_SUBJECTS_DRAWN = 300
_MAX_MODELS_SHOWN = 6


@dataclass(frozen=True, kw_only=True, repr=False)
class Frequencies(Result):
    """How common each candidate is, in each of `groups`: a value of the column, or ``"all"``."""

    groups: Mapping[str, Group]
    comparison: Comparison | None = None
    notes: Sequence[str] = ()

    def content(self) -> Mapping[str, Any]:
        return {
            "groups": {name: group.content() for name, group in self.groups.items()},
            "comparison": self.comparison and vars(self.comparison),
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return f"<Frequencies of strategies in {counted(len(self.groups), 'group')}>"

    def heading(self) -> str:
        return "Which strategies the subjects play"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = []
        if self.stopped:
            lacks = "Groups, intervals or tests that were not reached are left out"
            blocks.append(Text(f"Stopped early ({self.stopped}). {lacks}.", "warning"))
        for name, group in self.groups.items():
            own, by = list(self._blocks(group)), "/".join(self.settings["by"])
            blocks += [Section(f"{by} {name}", own)] if by else own
        if self.comparison:
            blocks += _verdict(self.comparison, 1 - self.settings["level"])
        notes = list(self.notes)
        if any(group.samples for group in self.groups.values()):
            notes.append(f"Resampled with seed {self.seed}.")
        return [*blocks, *(Text(note, "note") for note in notes)]

    def _blocks(self, group: Group) -> Iterator[Block]:
        commonest = max(group.shares, key=group.shares.__getitem__)
        yield Text(
            f"Among {counted(len(group.subjects), 'subject')} with "
            f"{counted(group.decisions, 'decision')}, the largest share is "
            f"{group.shares[commonest]:.0%}, for {commonest}.",
            "lead",
        )
        if not group.converged:
            yield Text("EM did not converge, so these may not be the best estimates.", "warning")
        for names in group.indistinguishable.values():
            yield Text(f"The log cannot tell {listed(names)} apart, so their share is joint.")
        bounds, level = group.intervals, f"{100 * self.settings['level']:g}% interval"
        order = sorted(group.shares, key=lambda name: -round(group.shares[name], 4))
        rows = [[n, *_cells(group.shares[n], bounds, "shares", n)] for n in order]
        fit = (
            f"Log likelihood {group.log_likelihood:z.2f}, AIC {group.aic:.1f}, BIC {group.bic:.1f}."
        )
        if group.tremble is not None:
            value, *span = _cells(group.tremble, bounds, "tremble")
            fit = f"Tremble {value}{''.join(f' ({own})' for own in span)}. {fit}"
        if bounds:
            fit += f" Intervals come from resampling {units_text(group.units, group.unit)}."
        yield Table("", ["Strategy", "Share", *[level] * bool(bounds)], rows, note=fit)
        for name, free in group.probabilities.items():
            rows = [
                [key, *_cells(p, bounds, "probabilities", name, key)] for key, p in free.items()
            ]
            yield Table(name, ["Probability", "Estimate", *[level] * bool(bounds)], rows)
        if self.settings["samples"] and group.units == 1 < len(group.subjects):
            yield Text(
                f"Intervals cannot be made from {units_text(1, group.unit)}. If the subjects did "
                "not influence one another, use --unit subject.",
                "warning",
            )
        if bounds and (group.unconverged or group.samples < self.settings["samples"]):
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
            title = f"The best sets by {self.settings['select'].upper()}"
            yield Table(title, ["Strategies", "Log likelihood", "AIC", "BIC"], rows, note=note)

    def figures(self) -> Sequence[Figure]:
        drawn = list(self.groups.items())[:_MAX_GROUPS_DRAWN]
        if not drawn:
            return []
        panels = []
        for name, group in drawn:
            spans = group.intervals and list(group.intervals["shares"].values())
            title = name if self.settings["by"] else ""
            panels.append(
                Intervals(title, [*group.shares], [*group.shares.values()], spans or None)
            )
        caption = f"Bars are {100 * self.settings['level']:g}% intervals, where there are any."
        if len(drawn) < len(self.groups):
            caption += f" Only the first {len(drawn)} groups are drawn."
        shares = IntervalChart(
            name="shares", title="Shares", caption=caption, measure="Share", panels=panels
        )
        return [shares, *(self._posteriors(name, group) for name, group in drawn)]

    def _posteriors(self, name: str, group: Group) -> HeatMap:
        order = np.lexsort([-group.posteriors.max(axis=1), group.posteriors.argmax(axis=1)])
        step = -(-len(order) // _MAX_SUBJECTS_DRAWN)
        which = "a subject" if step == 1 else f"one subject in {step:,}"
        suffix = f" {name}" * bool(self.settings["by"])
        return HeatMap(
            name=f"posteriors{suffix}",
            title=f"Each subject's posterior{suffix and ':'}{suffix}",
            caption=f"Each row is {which}, in the order of their likeliest strategies.",
            rows=[group.subjects[subject] for subject in order[::step]],
            columns=list(group.shares),
            values=group.posteriors[order[::step]],
            scale=(0, 1),
        )


def _verdict(test: Comparison, size: float) -> list[Text]:
    question, units = f"Do {listed(test.groups)} differ?", units_text(test.units, test.unit)
    ways = (
        f"all {test.samples:,} permutations" if test.exact else counted(test.samples, "permutation")
    )
    lead = f"{question} The test cannot be made with {units}."
    if test.p_value is not None:
        lead = (
            f"{question} The likelihood ratio statistic is {test.statistic:.1f}, and "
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
    for key in keys:
        bounds = bounds and bounds[key]
    return [f"{value:.3f}", *([f"{bounds[0]:.3f} to {bounds[1]:.3f}"] if bounds else [])]
