"""The section of an analysis on learners."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ludens.analysis.learners import RUNS, SEED, Learners
from ludens.equilibria.forbidden import Allowed
from ludens.learning.convergence import CONVERGED, CYCLING
from ludens.learning.profiles import by_player
from ludens.learning.result import Learning
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart
from ludens.results.values import counted, listed, percent
from ludens.views.analysis.parts import PartView, leaving_out, tables_of
from ludens.views.learning.normal_form import end_text
from ludens.views.learning.result import BANDS, banded, distance_panel

_LEARNERS = {
    "regret-matching": "regret matching",
    "fictitious-play": "fictitious play",
    "q-learning": "Q-learning",
}
_MORE = "`ludens learn GAME LEARNER...` plays longer and has more learners."
_MAX_NAMED = 3
# A share of the stakes.
_NEAR = 0.06
# What the section's JSON keeps of each learner's. In a table, none of it has units.
_KEPT = ("average", "final", "distances", "verdict", "average_verdict", "verdicts")


class LearnersView(PartView[Learners]):
    def content(self) -> Mapping[str, Any]:
        if not self.shown.outcomes:
            return {"unavailable": self.shown.unavailable}
        keys = (*_KEPT, "ends") if self.shown.played else (*_KEPT, "payoffs", "regret")
        contents = {name: outcome.content() for name, outcome in self.shown.outcomes.items()}
        kept = {name: {key: own[key] for key in keys} for name, own in contents.items()}
        terms = {**self.terms(), "rounds": self.shown.rounds, "seed": SEED}
        if not self.shown.played:
            return {**terms, "runs": 1, "outcomes": kept}
        for own in kept.values():
            own |= {key: _widened(self.shown.played, own[key]) for key in ("average", "final")}
            for end in own["ends"]:
                places = zip(self.shown.played.actions, end["cell"] or (), strict=False)
                end["cell"] = end["cell"] and [actions[place] for actions, place in places]
                end["strategies"] = _widened(self.shown.played, end["strategies"])
        left_out = self.shown.played.forbidden
        return {**terms, "runs": RUNS, "left_out": left_out, "outcomes": kept}

    def heading(self) -> str:
        return "Where learners end up"

    def summary(self) -> str:
        if self.shown.outcomes and not self.shown.played:
            ((name, outcome),) = self.shown.outcomes.items()
            rounds = counted(self.shown.rounds, "round")
            return f"Everyone uses {_LEARNERS[name]} for {rounds}. {outcome.summary()}"
        groups: dict[str, list[str]] = {}
        for name, outcome in (self.shown.outcomes or {}).items():
            groups.setdefault(_course(outcome, self.shown.rounds), []).append(name)
        sentences = []
        for course, names in groups.items():
            together = [self.shown.outcomes[name] for name in names if self.shown.outcomes]
            under = listed([_LEARNERS[name] for name in names])
            sentences.append(f"Under {under}, play {course or _settling(together)}.")
        return " ".join(sentences)

    def describe(self) -> Sequence[Block]:
        if not self.shown.outcomes:
            return [Text(str(self.shown.unavailable), "note")]
        if not self.shown.played:
            (outcome,) = self.shown.outcomes.values()
            return [*self.gist(_MORE), *tables_of(outcome)]
        rows = [
            [
                name,
                outcome.verdict,
                outcome.average_verdict,
                _shares([outcome]) or "none",
                f"{outcome.distances['nash']:.2g}",
            ]
            for name, outcome in self.shown.outcomes.items()
        ]
        note = (
            f'{RUNS} runs of {self.shown.rounds} rounds in self-play. "From Nash" is the most '
            "that anyone gains by deviating from the average play, as a share of their payoff "
            f"range. {_MORE}"
        )
        columns = ["Learner", "Play", "Its average", "Settles at", "From Nash"]
        return [
            *self.gist(),
            Table("", columns, rows, 4, note),
            *leaving_out(self.shown.played.forbidden),
        ]

    def figures(self) -> Sequence[Figure]:
        if not self.shown.outcomes:
            return []
        lines = [
            banded(name, outcome.record.rounds, outcome.distance_bands()["nash"])
            if self.shown.played
            else banded(name, outcome.marks, outcome.paths["nash"])
            for name, outcome in self.shown.outcomes.items()
        ]
        title = "Learners' average play: distance from Nash"
        return [
            LineChart(
                name="learning",
                title=title,
                caption=BANDS * bool(self.shown.played),
                panels=[distance_panel(lines)],
            )
        ]


def _widened(played: Allowed, profile: Sequence[Sequence[float]]) -> list[list[float]]:
    """The profile with zeros for the actions that were left out."""
    wide = played.widened(np.concatenate(profile))
    return [own.tolist() for own in by_player(wide, played.whole.shape)]


def _course(outcome: Learning[Any], rounds: int) -> str:
    """What play does, or nothing if it settles, for then the places are told."""
    near = outcome.is_near("nash", _NEAR)
    if outcome.verdict == CYCLING:
        if outcome.average_verdict == CYCLING:
            return "keeps cycling, and so does its average"
        return "keeps cycling" + ", but its average nears a Nash equilibrium" * near
    if outcome.verdict == CONVERGED:
        return ""
    if outcome.current_runs.converged:
        return f"{_settling([outcome])}, and in the rest not within {rounds} rounds"
    return f"has not settled after {rounds} rounds"


def _places(outcomes: Sequence[Learning[Any]]) -> list[tuple[tuple[str, bool], int]]:
    """Where the current play settled, whether that is an equilibrium, and in how many runs."""
    runs: Counter[tuple[str, bool]] = Counter()
    for outcome in outcomes:
        for end in outcome.ends:
            if not end.only_on_average:
                place = end_text(outcome.game, end) if end.cell else "a mixture"
                runs[place, end.equilibrium] += end.runs
    return runs.most_common()


def _shares(outcomes: Sequence[Learning[Any]]) -> str:
    places, total = _places(outcomes), RUNS * len(outcomes)
    parts = [f"{place} {percent(runs / total)}" for (place, _), runs in places[:_MAX_NAMED]]
    return ", ".join(parts + ["…"] * (len(places) > _MAX_NAMED))


def _settling(outcomes: Sequence[Learning[Any]]) -> str:
    places, total = _places(outcomes), RUNS * len(outcomes)
    parts: list[str] = []
    for (place, equilibrium), runs in places[:_MAX_NAMED]:
        named = f"the equilibrium {place}" if place.startswith("(") else f"{place} near equilibrium"
        share = "every run" if runs == total else percent(runs / total) + " of runs" * (not parts)
        parts.append(
            f"at {named if equilibrium else f'{place}, which is no equilibrium,'} in {share}"
        )
    if rest := sum(runs for _, runs in places[_MAX_NAMED:]):
        parts.append(f"elsewhere in {percent(rest / total)}")
    return f"settles {listed(parts)}"
