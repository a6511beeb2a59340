"""Best replies and gradient play on real choices."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ludens.learning.continuous.paths import DIVERGED, Course, RealRuns
from ludens.learning.continuous.rules import BEST
from ludens.learning.convergence import CONVERGED, CYCLING, UNDECIDED
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, listed
from ludens.runtime.limits.learning import MAX_ORBITS, MAX_POINTS
from ludens.views.grids import choices_text
from ludens.views.learning.result import LearningView

_MAX_LINES = 8
_DIGITS = 5
_VERBS = {
    CONVERGED: "converged",
    CYCLING: "kept cycling",
    DIVERGED: "grew without bound",
    UNDECIDED: "was still moving",
}


def _outcome(course: Course) -> str:
    return _VERBS[course.verdict] + f", with period {course.period}" * bool(course.period)


class RealRunsView(LearningView[RealRuns]):
    def summary(self) -> str:
        courses, runs = self.details.courses, self.details.runs
        counts = Counter(own.verdict for own in courses)
        if len(counts) > 1:
            parts = [f"{_VERBS[word]} in {count:,}" for word, count in counts.most_common()]
            opening = f"Of {runs:,} runs, play {listed(parts)}."
        else:
            periods = {own.period for own in courses}
            period = f", repeating itself every {courses[0].period} rounds"
            opening = f"Play {_VERBS[courses[0].verdict]}{' in every run' * (runs > 1)}"
            opening += period * (len(periods) == 1 and None not in periods) + "."
        return " ".join([opening, *self._ends()])

    def _ends(self) -> Iterator[str]:
        rests = [own for own in self.details.courses if own.verdict == CONVERGED]
        noun = "a Nash equilibrium" + " of the grid" * bool(self.shown.on_grid)
        places = {choices_text(own.choices, _DIGITS - 1) for own in rests}
        if len(places) == 1:
            where, regret = choices_text(rests[0].choices, _DIGITS), rests[0].regret
            standing = f"not {noun}: a player gains {regret:.3g} by another choice"
            standing = noun if rests[0].equilibrium else standing
            yield f"It came to rest at {where}, which is {standing}."
        elif places:
            count = sum(own.equilibrium for own in rests)
            which = "each time" if count == len(rests) else f"in {count:,} of {len(rests):,} runs"
            yield f"Where it comes to rest depends on the start, and is {noun} {which}."

    def _advice(self) -> Iterator[str]:
        details, verdicts = self.details, {own.verdict for own in self.details.courses}
        replies = [rule for rule in details.rules if rule.code == BEST]
        if CYCLING in verdicts and replies and not all(rule.takes_turns for rule in replies):
            slower = ", or go part of the way with best-reply:rate=0.5" * (not self.shown.on_grid)
            yield (
                "Players who reply at once can overshoot for ever. They can take turns with "
                f"best-reply:order=turns{slower}."
            )
        elif verdicts & {CYCLING, DIVERGED} and not replies:
            rate = min(rule.rate for rule in details.rules) / 10
            yield f"Long steps can overshoot. Try a smaller rate, as in gradient:rate={rate:g}."
        elif UNDECIDED in verdicts and not self.shown.stopped:
            yield "More --rounds may settle it."
        if details.alike:
            yield f"The {listed(details.alike)} start alike and move as one."

    def describe(self) -> list[Block]:
        result, courses = self.shown, self.details.courses
        rows = [
            [
                str(number),
                choices_text(own.start, 3),
                _outcome(own),
                choices_text(own.choices, _DIGITS),
                "0" if own.equilibrium else f"{own.regret:.2g}",
            ]
            for number, own in enumerate(courses[:MAX_ORBITS], 1)
        ]
        note = (
            "Regret is the most that a player could gain by deviating at the end. It is found by "
            "trying closely spaced choices."
        )
        note += f" {len(courses) - len(rows):,} more runs are in the JSON." * (
            len(courses) > len(rows)
        )
        note += f" Seed {result.seed}." * (result.seed is not None)
        title = f"After {counted(result.rounds, 'round')}"
        return [
            Text(self.summary(), "lead"),
            *self.stop_warning(),
            Table(title, ["Run", "Start", "Play", "End", "Regret"], rows, 4, note),
            *(Text(own, "note") for own in self._advice()),
        ]

    def _thinned(self) -> tuple[Any, Any]:
        """An odd step keeps both sides of an oscillation."""
        path = self.details.path[:, :, :MAX_ORBITS]
        rounds = np.arange(0, len(path), len(path) // MAX_POINTS + 1 | 1)
        return rounds, path[rounds]

    def figures(self) -> list[Figure]:
        (rounds, path), names = self._thinned(), self.details.rows
        lines = [
            Series(name, rounds.tolist(), path[:, row, 0].tolist())
            for row, name in enumerate(names[:_MAX_LINES])
        ]
        title = "The choices" + " in the first run" * (self.details.runs > 1)
        panel = Panel("", "Round", "Choice", lines)
        found: list[Figure] = [LineChart(name="paths", title=title, panels=[panel])]
        if len(names) == 2:
            x, y = path.transpose(1, 2, 0)
            orbits = [Series("", x[k].tolist(), y[k].tolist(), colour=k) for k in range(len(x))]
            orbits += [
                Series("Start", x[:, 0].tolist(), y[:, 0].tolist(), "dots", 0),
                Series("End", x[:, -1].tolist(), y[:, -1].tolist(), "answers"),
            ]
            panel = Panel("", names[0], names[1], orbits)
            found.append(LineChart(name="orbit", title="The path of each run", panels=[panel]))
        return found

    def content(self) -> Mapping[str, Any]:
        details, (rounds, path) = self.details, self._thinned()
        return {
            **super().content(),
            **{key: getattr(details, key) for key in ("choices", "payoffs", "regret", "verdict")},
            "runs": [asdict(own) for own in details.courses],
            "trajectory": {
                "rounds": rounds,
                "choices": dict(zip(details.rows, path[:, :, 0].T, strict=True)),
            },
            "summary": self.summary(),
        }
