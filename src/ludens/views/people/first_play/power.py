"""The view of an experiment's power."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.people.first_play.power import (
    FEWEST_APART,
    FEWEST_PAIRED,
    LEVEL,
    WANTED_POWER,
    Power,
    Trial,
)
from ludens.people.first_play.sessions import SIMULATED, SUBJECT_CORRELATION
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, percent
from ludens.runtime.limits.fitting import MAX_SESSIONS
from ludens.views import View, no_answer


class PowerView(View[Power]):
    def content(self) -> Mapping[str, Any]:
        shown = self.shown
        return {
            "aim": shown.aim,
            "names": shown.names,
            "outcome": shown.outcome and dict(zip(("role", "action"), shown.outcome, strict=True)),
            "means": shown.means,
            "parameters": shown.parameters,
            "grids": shown.grids,
            "paired": shown.is_paired,
            **asdict(shown.laboratory),
            "power": [
                {**asdict(own), "power": own.power, "total_subjects": self._total(own)}
                for own in shown.trials
            ],
            "needed": [{"subjects": n, "sessions": own} for n, own in shown.needed.items()],
        }

    def heading(self) -> str:
        if self.shown.stopped:
            return "The power of an experiment"
        if self.shown.aim == "models":
            return "Power to tell {} from {}".format(*self._names)
        return "Power to tell two treatments apart"

    def describe(self) -> Sequence[Block]:
        shown, lab = self.shown, self.shown.laboratory
        if shown.stopped:
            return no_answer(shown)
        grids = [Text(f"Play is on a grid: {own}.", "warning") for own in shown.grids[:1]]
        is_raised = lab.subject_correlation == lab.session_correlation > SUBJECT_CORRELATION
        raised = " The second is above its default, since it cannot be below the first." * is_raised
        assumed = (
            f"Each subject plays {counted(lab.rounds, 'round')}. Two choices have a correlation of "
            f"{lab.session_correlation:g} within a session and {lab.subject_correlation:g} "
            "within a subject; set these with --session-correlation and --subject-correlation."
            f"{raised} "
            f"Each figure is from {SIMULATED:,} simulated experiments, and is accurate to a few "
            "percentage points."
        )
        return [
            *grids,
            Text(self._lead(), "lead"),
            Text(self._truth()),
            self._table(),
            Text(assumed, "note"),
        ]

    def figures(self) -> Sequence[Figure]:
        if self.shown.stopped:
            return []
        series = [
            Series(
                f"{counted(subjects, 'subject')} in a session",
                [own.sessions for own in trials],
                [own.power for own in trials],
            )
            for subjects in self.shown.needed
            for trials in [[own for own in self.shown.trials if own.subjects == subjects]]
        ]
        ends = [series[0].x[0], series[0].x[-1]]
        series.append(Series(f"{WANTED_POWER:.0%}", ends, [WANTED_POWER] * 2, "band"))
        panel = Panel("", f"Sessions{self._each}", "Power", series)
        return [LineChart(name="power", title=self.heading(), panels=[panel])]

    def _lead(self) -> str:
        powers = self.shown.trials[0].powers
        if all(own is None for own in powers):
            return (
                "In these games each model can imitate the other exactly, so no experiment tells "
                "them apart. Add games, or change them."
            )
        advice = " ".join(self._advice(*pair) for pair in self.shown.needed.items())
        if None not in powers:
            return advice
        inner, outer = self._names[:: 1 if powers[0] is None else -1]
        mimicry = f"It can imitate {inner} exactly, so the test can never favour {inner}."
        return f"{advice} That is if {outer} is true. {mimicry}"

    def _advice(self, subjects: int, sessions: int | None) -> str:
        start = f"With {counted(subjects, 'subject')} in a session,"
        aim, each = f"{WANTED_POWER:.0%} power", self._each
        if sessions is None:
            return f"{start} even {MAX_SESSIONS} sessions{each} fall short of {aim}."
        total = sessions * subjects * (1 if self.shown.is_paired else 2)
        text = f"{start} {aim} takes {sessions} sessions{each}, or {total:,} subjects in all."
        is_fewest = sessions == (FEWEST_PAIRED if self.shown.is_paired else FEWEST_APART)
        floor = (
            " Fewer may seem enough below, but with fewer a permutation test could never reach "
            f"{LEVEL:.0%}."
        )
        return text + floor * is_fewest

    def _truth(self) -> str:
        shown = self.shown
        if shown.aim == "models":
            values = [
                f" When {name} is true, it has {', '.join(f'{k} {v:.3g}' for k, v in own.items())}."
                for name, own in zip(self._names, shown.parameters, strict=True)
                if own
            ]
            return (
                "Every subject plays all the games, and both models are fitted afresh."
                + "".join(values)
            )
        if shown.outcome is None:
            return "The shares to tell apart are {:.1%} and {:.1%}.".format(*shown.means)
        who, action = shown.outcome
        what, form = ("mean choice", ".4g") if action is None else (f"share of {action}", ".1%")
        first, second = (
            f"{m:{form}} in {n}" for m, n in zip(shown.means, shown.names, strict=True)
        )
        whose = f" ({who})" * (who != "Everybody")
        return f"The {what}{whose} is predicted to be {first}, and {second}."

    def _table(self) -> Table:
        shown = self.shown
        powers = [f"If {name}" for name in self._names] if shown.aim == "models" else ["Power"]
        rows = [
            [
                *(f"{count:,}" for count in (own.sessions, own.subjects, self._total(own))),
                *("" if power is None else percent(power) for power in own.powers),
                *(f"{rate:.1%}" for rate in (own.size, own.naive_size)),
            ]
            for own in shown.trials
        ]
        test = f"{'a paired' if shown.is_paired else 'a'} t test on the sessions' means"
        null = "there is no effect"
        if shown.aim == "models":
            test, null = "Vuong's, clustered by session", "the models are equally near to the truth"
        note = (
            f"The test is {test}, two-sided at {LEVEL:.0%}. Its power counts only rejections in "
            f"the right direction. Its size is how often it rejects, either way, when {null}. The "
            "naive size is that of a test that takes all choices as independent."
        )
        columns = ["Sessions", "Subjects in each", "In all", *powers, "Size", "Naive size"]
        return Table(f"Power by the number of sessions{self._each}", columns, rows, note=note)

    def _total(self, trial: Trial) -> int:
        return trial.sessions * trial.subjects * (1 if self.shown.is_paired else 2)

    @property
    def _names(self) -> Sequence[str]:
        """Without their parameters, unless only those differ."""
        bare = [name.partition(":")[0] for name in self.shown.names]
        return bare if bare[0] != bare[1] else self.shown.names

    @property
    def _each(self) -> str:
        return "" if self.shown.is_paired else " of each treatment"
