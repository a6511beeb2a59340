"""The view of a sweep: each measure's means, as a table for reading and as a picture."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import polars as pl

from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, LineChart, Panel, Series
from ludens.results.values import abridged, counted, listed
from ludens.sweeps.placeholders import filled, is_mentioned, texts_in
from ludens.sweeps.plans import Plan
from ludens.sweeps.sweep import Sweep, means
from ludens.views import View

_MAX_ROWS, _MAX_COLUMNS = 30, 8
_MAX_LINES, _MAX_PANELS = 12, 6
_MAX_COLOURED = 200
_LOGARITHMIC_SPAN = 100

_Key = tuple[Any, ...]


_MAX_FIGURES = 6
_MAX_NAMED = 5
_MAX_PLACES = 6
# The commands' usual measures, where the last step of the path would not say enough.
_CAPTIONS = {
    "average": "Average play",
    "counts.*[-1]": "Final count",
    "final": "Final play",
    "needed.*.sessions": "Sessions needed",
    "profit_gain.mean": "Profit gain",
    "traits.*[-1]": "Final trait",
}


@dataclass(frozen=True)
class _Measure:
    """The rows of `means` that belong to a measure, and the parameters of the grid."""

    measure: str
    caption: str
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
        return self.caption + f" by {listed(names)}" * bool(names)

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
            [*down, *(_named(across, column) or self.caption for column in columns)],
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
        lines, groups = self._lines_apart(lined, panelled), self._split(self.means, panelled)
        along = self.means[x].cast(pl.Float64).to_numpy()
        logarithmic = along.min() > 0 and along.max() >= _LOGARITHMIC_SPAN * along.min()
        panels = []
        for key, group in islice(groups.items(), _MAX_PANELS):
            parts = self._split(group.sort(x), lined)
            series = [
                own
                for colour, (line, label) in enumerate(lines[:_MAX_LINES])
                if line in parts
                for own in self._series(label, parts[line], x, colour)
            ]
            panels.append(Panel(_named(panelled, key), x, self.caption, series, bool(logarithmic)))
        cut = len(lines) > _MAX_LINES or len(groups) > _MAX_PANELS
        caption = "Means over seeds, with a band of one standard error." * self._averaged
        title = self._title + " (in part)" * cut
        return LineChart(name=self.measure, title=title, caption=caption, panels=panels)

    def _lines_apart(self, names: Sequence[str], panelled: Sequence[str]) -> list[tuple[_Key, str]]:
        """Each line's key and label. Lines that would hide each other are drawn as one."""
        alike: dict[Any, list[_Key]] = {}
        mean = pl.col("mean")
        height = ((mean - mean.min()) / (mean.max() - mean.min())).fill_nan(0).round(4)
        drawn = self.means.with_columns(height.over(panelled) if panelled else height)
        for key, part in self._split(drawn, names).items():
            points = part.drop(*names, "standard_error", "count")
            alike.setdefault(frozenset(points.rows()), []).append(key)
        return [
            (keys[0], abridged([_named(names, key) for key in keys], 3)) for keys in alike.values()
        ]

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
    if places > _MAX_PLACES:
        return f"{mean:z.6g} ± {error:.2g}"
    return f"{mean:z.{places}f} ± {error:.{places}f}"


def _with_braces(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """The rows, in which an item that a parameter renames, as ``joss:p={p}``, keeps one name."""
    texts = [
        text for text in texts_in(plan.options) if any(is_mentioned(n, text) for n in plan.axes)
    ]
    most: Any = rows.group_by("run").len()["len"].max()
    if not texts or rows["item"].n_unique() <= most:
        return rows
    # A count may follow the name.
    templates = [own for text in texts for own in (text, text.rpartition("=")[0]) if "{" in own]

    def renamed(run: int, item: str | None) -> str | None:
        for template in templates if item else ():
            if isinstance(name := filled(template, plan.point(run)), str):
                parts = re.split(rf"(?<![^.]){re.escape(name)}(?=$|\[|\.\D)", item or "")
                item = template.join(parts)
        return item

    items = [renamed(*row) for row in rows.select("run", "item").rows()]
    return rows.with_columns(pl.Series("item", items, pl.String))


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
            f". Of these, {self.shown.resumed:,} came from before." if self.shown.resumed else "."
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
        known = self.shown.table.filter(pl.any_horizontal(pl.col("number", "text").is_not_null()))
        found = set(known["measure"].unique())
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
        return list(map(self._measure, measures))

    def _measure(self, name: str) -> _Measure:
        plan = self.shown.plan
        rows = _with_braces(self.shown.table.filter(pl.col("measure") == name), plan)
        typed = {own: plan.spellings.get(own, own) for own in plan.grid}
        usual = _CAPTIONS.get(name, name.rpartition(".")[2].replace("_", " ").capitalize())
        found = means(rows, list(typed)).rename(typed)
        return _Measure(name, name if plan.measures else usual, found, list(typed.values()))

    def figures(self) -> Sequence[Figure]:
        return [view.figure() for view in self._measures(_MAX_FIGURES)]
