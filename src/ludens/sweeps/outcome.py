"""The result of `sweep`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from ludens.results import Block, Figure, Result, Text
from ludens.results.values import abridged, counted
from ludens.sweeps.plans import Plan
from ludens.sweeps.tables import means
from ludens.sweeps.views import View

_MAX_FIGURES = 6
_MAX_NAMED = 5


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sweep(Result):
    """The runs of a sweep.

    Attributes:
        table: A Polars frame with a row for each number of each run.
        resumed: How many of the `finished` runs were done before this call.
        refusals: Why the command refused a run, by the run's number.
        versions: The versions of ludens that made the runs.
        out, picture: The files, if they were written.
        progress: The file from which the sweep resumes.
    """

    plan: Plan
    table: pl.DataFrame
    finished: int
    resumed: int
    refusals: Mapping[int, str]
    versions: Sequence[str]
    out: Path | None = None
    picture: Path | None = None
    progress: Path | None = None

    @property
    def complete(self) -> bool:
        """Whether every run has an answer."""
        return self.finished == self.plan.runs

    @cached_property
    def means(self) -> pl.DataFrame:
        """Each number's ``mean`` over seeds, its ``standard_error`` and the ``count`` of seeds."""
        return means(self.table, list(self.plan.grid))

    @cached_property
    def _warned(self) -> pl.DataFrame:
        answered = self.table.drop_nulls(["measure", "warning"])
        return answered.select("run", "warning").unique("run", maintain_order=True)

    def content(self) -> Mapping[str, Any]:
        return {
            "command": self.plan.command,
            "runs": self.plan.runs,
            "finished": self.finished,
            "resumed": self.resumed,
            "complete": self.complete,
            "refusals": [{"run": run, "reason": why} for run, why in self.refusals.items()],
            "warnings": self._warned.to_dicts(),
            "means": self.means.to_dicts(),
            "out": self.out,
            "picture": self.picture,
        }

    def __repr__(self) -> str:
        return f"<{self.heading()}: {self.finished:,} of {counted(self.plan.runs, 'run')}>"

    def heading(self) -> str:
        return f"A sweep of {self.plan.command}"

    def describe(self) -> Sequence[Block]:
        runs, seeds = self.plan.runs, max(1, len(self.plan.seeds))
        lead = counted(runs, "run") + (" is" if runs == 1 else " are") + " done"
        lead = lead if self.complete else f"{self.finished:,} of {lead}"
        lead += f": {counted(runs // seeds, 'point')} with {seeds:,} seeds each" * (seeds > 1)
        lead += f". Of these, {self.resumed:,} came from before." if self.resumed else "."
        blocks: list[Block] = [Text(lead, "lead"), *(Text(w, "warning") for w in self._lacks())]
        views = self._views(1)
        blocks += [view.table() for view in views]
        measures = self.table["measure"].drop_nulls().unique(maintain_order=True).to_list()
        if others := [name for name in measures if not views or name != views[0].measure]:
            also = "also " * bool(views)
            blocks.append(Text(f"The table {also}has {abridged(others, _MAX_NAMED)}.", "note"))
        return blocks

    def _lacks(self) -> list[str]:
        said = []
        if self.stopped:
            resume = " Run the same command to go on. The table is written at the end."
            said.append(f"Stopped early ({self.stopped}).{resume * bool(self.progress)}")
        for problems, fate in (
            (list(self.refusals.items()), "had no answer"),
            (self._warned.rows(), "came with a warning"),
        ):
            if problems:
                run, reason = problems[0]
                place = f", at {self.plan.place(run)}" * bool(self.plan.axes)
                said.append(f"{counted(len(problems), 'run')} {fate}. The first{place}: {reason}")
        filled = self.table.filter(pl.any_horizontal(pl.col("number", "text").is_not_null()))
        found = set(filled["measure"].unique())
        if self.finished and (empty := [m for m in self.plan.measures if m not in found]):
            said.append(f"No run's answer has {abridged(empty, _MAX_NAMED, 'or')}.")
        if len(self.versions) > 1:
            said.append(f"The runs were made by ludens {abridged(self.versions, _MAX_NAMED)}.")
        return said

    def _views(self, most: int) -> list[View]:
        measures = self.means["measure"].unique(maintain_order=True)[:most]
        grid = list(self.plan.grid)
        return [View(name, self.means.filter(pl.col("measure") == name), grid) for name in measures]

    def figures(self) -> Sequence[Figure]:
        return [view.figure() for view in self._views(_MAX_FIGURES)]
