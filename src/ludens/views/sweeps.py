"""The view of a sweep: each measure's means, as a table for reading and as a picture."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import polars as pl

from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, LineChart, Panel, Series
from ludens.results.values import abridged, counted, listed
from ludens.sweeps.sweep import Sweep
from ludens.views import View

_MAX_ROWS, _MAX_COLUMNS = 30, 8
_MAX_LINES, _MAX_PANELS = 12, 6
_MAX_COLOURED = 200
_LOGARITHMIC_SPAN = 100

_Key = tuple[Any, ...]


_MAX_FIGURES = 6
_MAX_NAMED = 5


@dataclass(frozen=True)
class _Measure:
    """The rows of `means` that belong to a measure, and the parameters of the grid."""

    measure: str
    means: pl.DataFrame
    parameters: Sequence[str]

    @cached_property
    def _varying(self) -> list[str]:
        return [name for name in (*self.parameters, "item") if self.means[name].n_unique() > 1]

    @cached_property
    def _averaged(self) -> bool:
        return bool((self.means["count"] > 1).any())

    @property
    def _title(self) -> str:
        names = [name for name in self._varying if name != "item"]
        return self.measure + f" by {listed(names)}" * bool(names)

    def _split(self, frame: pl.DataFrame, names: Sequence[str]) -> dict[_Key, pl.DataFrame]:
        return frame.partition_by(names, as_dict=True) if names else {(): frame}

    def _crossed(self, across: Sequence[str], most: int) -> tuple[list[str], Any, Any, Any, bool]:
        """The other names, the first `most` of their keys, those of `across`, and the cells."""
        down = [name for name in self._varying if name not in across]
        rows, columns = (self._keys(names) for names in (down, across))
        kept = set(rows[:most])
        cells = {
            (row, tuple(entry[name] for name in across)): entry
            for entry in self.means.iter_rows(named=True)
            if (row := tuple(entry[name] for name in down)) in kept
        }
        return down, rows[:most], columns[:most], cells, max(len(rows), len(columns)) > most

    def _keys(self, names: Sequence[str]) -> list[_Key]:
        return self.means.select(names).unique(maintain_order=True).rows() if names else [()]

    def table(self) -> Table:
        last = self._varying[-1:]
        wide = len(self._varying) > 1 and self.means[last[0]].n_unique() <= _MAX_COLUMNS
        across = last if wide else []
        down, rows, columns, cells, cut = self._crossed(across, _MAX_ROWS)
        notes = ["Means over seeds, ± standard errors."] * self._averaged
        notes += [f"These are the first {_MAX_ROWS} rows."] * cut
        return Table(
            self._title,
            [*down, *(_named(across, column) or self.measure for column in columns)],
            [
                [*map(_text, row), *(_estimate(cells.get((row, column))) for column in columns)]
                for row in rows
            ],
            label_columns=len(down),
            note=" ".join(notes),
        )

    def figure(self) -> Figure:
        for name in self._varying:
            if self.means[name].dtype.is_numeric() and self.means[name].is_finite().all():
                return self._lines(name)
        return self._colours()

    def _lines(self, x: str) -> Figure:
        others = [name for name in self._varying if name != x]
        lined, panelled = others[:1], others[1:]
        if lined and lined != ["item"] and not panelled and len(self._keys(lined)) > _MAX_LINES:
            return self._colours()
        lines, groups = self._keys(lined), self._split(self.means, panelled)
        along = self.means[x].cast(pl.Float64).to_numpy()
        logarithmic = along.min() > 0 and along.max() >= _LOGARITHMIC_SPAN * along.min()
        panels = []
        for key, group in islice(groups.items(), _MAX_PANELS):
            parts = self._split(group.sort(x), lined)
            series = [
                own
                for colour, line in enumerate(lines[:_MAX_LINES])
                if line in parts
                for own in self._series(_named(lined, line), parts[line], x, colour)
            ]
            panels.append(Panel(_named(panelled, key), x, self.measure, series, bool(logarithmic)))
        cut = len(lines) > _MAX_LINES or len(groups) > _MAX_PANELS
        caption = "Means over seeds, with a band of one standard error." * self._averaged
        title = self._title + " (in part)" * cut
        return LineChart(name=self.measure, title=title, caption=caption, panels=panels)

    def _series(self, name: str, frame: pl.DataFrame, x: str, colour: int) -> list[Series]:
        along, mean, error = frame[x].to_list(), frame["mean"], frame["standard_error"].fill_null(0)
        low, high = ((mean + sign * error).to_list() * self._averaged for sign in (-1, 1))
        if "equilibria.*" in self.measure.replace("[*]", ".*"):
            # Equilibria come and go, so those at one position in the list need not form a curve.
            return [Series(name, along, mean.to_list(), "dots", colour)]
        line = Series(name, along, mean.to_list(), colour=colour, low=low, high=high)
        dots = Series("", along, mean.to_list(), "dots", colour)
        return [line, dots] if len(along) <= _MAX_ROWS else [line]

    def _colours(self) -> Figure:
        across = self._varying[1:][-1:]
        down, rows, columns, cells, cut = self._crossed(across, _MAX_COLOURED)
        blank = {"mean": math.nan}
        return HeatMap(
            name=self.measure,
            title=self._title + " (in part)" * cut,
            caption="Means over seeds." * self._averaged,
            rows=[_named(down, row) for row in rows],
            columns=[_named(across, column) for column in columns],
            values=[[cells.get((row, own), blank)["mean"] for own in columns] for row in rows],
        )


def _text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else "" if value is None else str(value)


def _named(names: Sequence[str], key: _Key) -> str:
    """Values in a heading. A number needs its parameter's name, and a label speaks for itself."""
    return ", ".join(
        _text(value) if isinstance(value, str | None) else f"{name} {_text(value)}"
        for name, value in zip(names, key, strict=True)
    )


def _estimate(entry: dict[str, Any] | None) -> str:
    if entry is None:
        return ""
    mean, error = entry["mean"], entry["standard_error"]
    # Seeds that agree leave only rounding in the error.
    if not error or error < 1e-12 * abs(mean):
        return f"{mean:z.6g}"
    places = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:z.{places}f} ± {error:.{places}f}"


class SweepView(View[Sweep]):
    def content(self) -> Mapping[str, Any]:
        return {
            "command": self.shown.plan.command,
            "runs": self.shown.plan.runs,
            "finished": self.shown.finished,
            "resumed": self.shown.resumed,
            "complete": self.shown.complete,
            "refusals": [{"run": run, "reason": why} for run, why in self.shown.refusals.items()],
            "warnings": self.shown.warned.to_dicts(),
            "means": self.shown.means.to_dicts(),
            "out": self.shown.out,
            "picture": self.shown.picture,
        }

    def heading(self) -> str:
        return f"A sweep of {self.shown.plan.command}"

    def describe(self) -> Sequence[Block]:
        runs, seeds = self.shown.plan.runs, max(1, len(self.shown.plan.seeds))
        lead = counted(runs, "run") + (" is" if runs == 1 else " are") + " done"
        lead = lead if self.shown.complete else f"{self.shown.finished:,} of {lead}"
        lead += f": {counted(runs // seeds, 'point')} with {seeds:,} seeds each" * (seeds > 1)
        lead += (
            f". Of these, {self.shown.resumed:,} were saved earlier." if self.shown.resumed else "."
        )
        blocks: list[Block] = [Text(lead, "lead"), *(Text(w, "warning") for w in self._lacks())]
        views = self._measures(1)
        blocks += [view.table() for view in views]
        measures = self.shown.table["measure"].drop_nulls().unique(maintain_order=True).to_list()
        if others := [name for name in measures if not views or name != views[0].measure]:
            also = "also " * bool(views)
            blocks.append(Text(f"The table {also}has {abridged(others, _MAX_NAMED)}.", "note"))
        return blocks

    def _lacks(self) -> list[str]:
        said = []
        if self.shown.stopped:
            resume = " Run the same command to go on. The table is written at the end."
            said.append(
                f"Stopped early ({self.shown.stopped}).{resume * bool(self.shown.progress)}"
            )
        for problems, fate in (
            (list(self.shown.refusals.items()), "had no answer"),
            (self.shown.warned.rows(), "came with a warning"),
        ):
            if problems:
                run, reason = problems[0]
                place = f", at {self.shown.plan.place(run)}" * bool(self.shown.plan.axes)
                said.append(f"{counted(len(problems), 'run')} {fate}. The first{place}: {reason}")
        filled = self.shown.table.filter(pl.any_horizontal(pl.col("number", "text").is_not_null()))
        found = set(filled["measure"].unique())
        if self.shown.finished and (
            empty := [m for m in self.shown.plan.measures if m not in found]
        ):
            said.append(f"No run's answer has {abridged(empty, _MAX_NAMED, 'or')}.")
        if len(self.shown.versions) > 1:
            said.append(
                f"The runs were made by ludens {abridged(self.shown.versions, _MAX_NAMED)}."
            )
        return said

    def _measures(self, most: int) -> list[_Measure]:
        measures = self.shown.means["measure"].unique(maintain_order=True)[:most]
        grid = list(self.shown.plan.grid)
        return [
            _Measure(name, self.shown.means.filter(pl.col("measure") == name), grid)
            for name in measures
        ]

    def figures(self) -> Sequence[Figure]:
        return [view.figure() for view in self._measures(_MAX_FIGURES)]
