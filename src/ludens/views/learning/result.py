"""What the views of all kinds of learning share."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ludens.learning.convergence import CONVERGED, CYCLING, UNDECIDED, JudgedRuns, Verdict
from ludens.learning.result import Learning
from ludens.results import Text
from ludens.results.charts import Panel, Series
from ludens.results.values import counted, listed
from ludens.runtime.budget import AGENT_FAILED, CALL_LIMIT, TIME_LIMIT
from ludens.views import Shown, View

BANDS = "Lines are means over runs, and bands reach two standard errors either side."
_CAUSES = {TIME_LIMIT: "The time limit", CALL_LIMIT: "The cap on calls", AGENT_FAILED: "A failure"}
_VERBS = {CONVERGED: "converged", CYCLING: "kept cycling"}


class LearningView(View[Learning[Shown]]):
    """Subclass ``LearningView[X]`` to describe a `Learning` whose details are an X."""

    @property
    def details(self) -> Shown:
        return self.shown.details

    def heading(self) -> str:
        return f"Learning: {self.shown.game.heading()}"

    def content(self) -> Mapping[str, Any]:
        keys = ("players", "learners", "rounds", "average", "final")
        return {key: getattr(self.shown, key) for key in keys}

    def stop_warning(self) -> list[Text]:
        if not self.shown.stopped:
            return []
        cause = _CAUSES.get(self.shown.stopped, "An interruption")
        return [Text(f"{cause} ended play after {counted(self.shown.rounds, 'round')}.", "warning")]


def verdicts_content(play: JudgedRuns) -> dict[str, Any]:
    return {
        "verdict": play.verdict,
        "average_verdict": play.average_verdict,
        "verdicts": {"current": asdict(play.current_runs), "average": asdict(play.average_runs)},
    }


def course(verdict: Verdict, runs: int, otherwise: str = "is still moving") -> str:
    """What play did in so many runs, as the rest of a sentence."""
    counts = {CONVERGED: verdict.converged, CYCLING: verdict.cycling}
    if runs in counts.values():
        return _VERBS[verdict.word] + " in every run" * (runs > 1)
    if verdict.word != UNDECIDED:
        return f"{_VERBS[verdict.word]} in {counts[verdict.word]:,} of {runs:,} runs"
    if parts := [f"{_VERBS[word]} in {count:,}" for word, count in counts.items() if count]:
        parts += [f"{otherwise} in {verdict.undecided:,}"] * bool(verdict.undecided)
        return f"is undecided: of {runs:,} runs it {listed(parts)}"
    return otherwise


def banded(label: str, rounds: Any, band: Any) -> Series:
    """A line for the mean of a `Band`, and the band around it."""
    mean, low, high = (path.tolist() for path in band)
    return Series(label, rounds, mean, low=low, high=high)


def distance_panel(series: list[Series]) -> Panel:
    return Panel("", "Round", "Gain from deviating / payoff range", series, log_x=True)
