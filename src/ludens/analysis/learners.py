"""The section on learning: where a few standard learners end up against copies of themselves."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from ludens.analysis.character import is_trivial
from ludens.analysis.parts import TOO_LARGE, ended, essential, leaving_out
from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.learning.description import end_text
from ludens.learning.figures import BANDS, banded, distance_panel
from ludens.learning.learning import prepare
from ludens.learning.outcome import Learning
from ludens.learning.plain import PlainEngine
from ludens.learning.profiles import by_player
from ludens.learning.record import record
from ludens.learning.verdicts import CONVERGED, CYCLING
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart
from ludens.results.values import listed
from ludens.runtime.limits import analysis as limits

_LEARNERS = {
    "regret-matching": "regret matching",
    "fictitious-play": "fictitious play",
    "q-learning": "Q-learning",
}
_ROUNDS, _RUNS, _SEED = 500, 25, 0
_MAX_NAMED = 3
# A share of the stakes.
_NEAR = 0.06
# What the section's JSON keeps of each learner's. None of it has units.
_KEPT = ("average", "final", "distances", "verdict", "average_verdict", "verdicts", "ends")


@dataclass(frozen=True, kw_only=True)
class Learners(Result):
    """Where learners end up in self-play.

    Attributes:
        outcomes: The answer of `learn` for each learner, by name.
        played: The actions that they have, which are neither forbidden nor copies.
        unavailable: The reason, if there are none.
    """

    outcomes: Mapping[str, Learning] | None = None
    played: Allowed | None = None
    unavailable: str | None = None

    def content(self) -> Mapping[str, Any]:
        if not (self.outcomes and self.played):
            return {"unavailable": self.unavailable}
        contents = {name: outcome.content() for name, outcome in self.outcomes.items()}
        kept = {name: {key: own[key] for key in _KEPT} for name, own in contents.items()}
        for own in kept.values():
            own |= {key: _widened(self.played, own[key]) for key in ("average", "final")}
            for end in own["ends"]:
                places = zip(self.played.actions, end["cell"] or (), strict=False)
                end["cell"] = end["cell"] and [actions[place] for actions, place in places]
                end["strategies"] = _widened(self.played, end["strategies"])
        terms = {"rounds": _ROUNDS, "runs": _RUNS, "seed": _SEED, "left_out": self.played.forbidden}
        return {**terms, "outcomes": kept}

    def heading(self) -> str:
        return "Where learners end up"

    def opening(self) -> Sequence[Text]:
        groups: dict[str, list[str]] = {}
        for name, outcome in (self.outcomes or {}).items():
            groups.setdefault(_course(outcome), []).append(name)
        sentences = []
        for course, names in groups.items():
            together = [self.outcomes[name] for name in names if self.outcomes]
            under = listed([_LEARNERS[name] for name in names])
            sentences.append(f"Under {under}, play {course or _settling(together)}.")
        return [Text(" ".join(sentences), "lead")] if sentences else []

    def describe(self) -> Sequence[Block]:
        if not (self.outcomes and self.played):
            return [Text(str(self.unavailable), "note")]
        rows = [
            [
                name,
                outcome.verdict,
                outcome.average_verdict,
                _shares([outcome]) or "none",
                f"{outcome.distances['nash']:.2g}",
            ]
            for name, outcome in self.outcomes.items()
        ]
        note = (
            f"{_RUNS} runs of {_ROUNDS} rounds in self-play. The distance is the most that anyone "
            "gains by leaving the average play, as a share of their payoff range. "
            "`ludens learn GAME LEARNER...` plays longer and has more learners."
        )
        columns = ["Learner", "Play", "Its average", "Settles at", "From Nash"]
        return [Table("", columns, rows, 4, note), *leaving_out(self.played.forbidden)]

    def figures(self) -> Sequence[Figure]:
        if not self.outcomes:
            return []
        lines = [
            banded(name, outcome.record.rounds, outcome.distance_bands()["nash"])
            for name, outcome in self.outcomes.items()
        ]
        title = "Learners' average play: distance from Nash"
        return [
            LineChart(name="learning", title=title, caption=BANDS, panels=[distance_panel(lines)])
        ]


def _widened(played: Allowed, profile: Sequence[Sequence[float]]) -> list[list[float]]:
    """The profile with zeros for the actions that were left out."""
    wide = played.widened(np.concatenate(profile))
    return [own.tolist() for own in by_player(wide, played.whole.shape)]


def _course(outcome: Learning) -> str:
    """What play does, or nothing if it settles, for then the places are told."""
    near = outcome.is_near("nash", _NEAR)
    if outcome.verdict == CYCLING:
        if outcome.average_verdict == CYCLING:
            return "keeps cycling, and so does its average"
        return "keeps cycling" + ", but its average nears a Nash equilibrium" * near
    if outcome.verdict == CONVERGED:
        return ""
    if outcome.current_runs.converged:
        return f"{_settling([outcome])}, and in the rest not within {_ROUNDS} rounds"
    return f"has not settled after {_ROUNDS} rounds"


def _places(outcomes: Sequence[Learning]) -> list[tuple[tuple[str, bool], int]]:
    """Where the current play settled, whether that is an equilibrium, and in how many runs."""
    runs: Counter[tuple[str, bool]] = Counter()
    for outcome in outcomes:
        for end in outcome.ends:
            if not end.only_on_average:
                place = end_text(outcome.game, end) if end.cell else "a mixture"
                runs[place, end.equilibrium] += end.runs
    return runs.most_common()


def _shares(outcomes: Sequence[Learning]) -> str:
    places, total = _places(outcomes), _RUNS * len(outcomes)
    parts = [f"{place} {runs / total:.0%}" for (place, _), runs in places[:_MAX_NAMED]]
    return ", ".join(parts + ["…"] * (len(places) > _MAX_NAMED))


def _settling(outcomes: Sequence[Learning]) -> str:
    places, total = _places(outcomes), _RUNS * len(outcomes)
    parts: list[str] = []
    for (place, equilibrium), runs in places[:_MAX_NAMED]:
        named = f"the equilibrium {place}" if place.startswith("(") else f"{place} near equilibrium"
        share = "every run" if runs == total else f"{runs / total:.0%}" + " of runs" * (not parts)
        parts.append(
            f"at {named if equilibrium else f'{place}, which is no equilibrium,'} in {share}"
        )
    if rest := sum(runs for _, runs in places[_MAX_NAMED:]):
        parts.append(f"elsewhere in {rest / total:.0%}")
    return f"settles {listed(parts)}"


def learners_play(game: NormalForm) -> Learners:
    """Play each learner against itself, from a fixed seed and without compiled code."""
    players = len(game.players)
    if players == 1:
        return Learners(unavailable="This needs at least two players.")
    played = essential(game)
    game = played.game
    if (
        players > limits.MAX_LEARNING_PLAYERS
        or sum(game.shape) > limits.MAX_LEARNING_ACTIONS
        or prod(game.shape) > limits.MAX_LEARNING_CELLS
    ):
        return Learners(unavailable=TOO_LARGE)
    if is_trivial(game):
        return Learners(unavailable="No choice changes a payoff, so there is nothing to learn.")
    outcomes = {}
    for name in _LEARNERS:
        job = prepare(game, [name] * players, _RUNS, _SEED)
        outcomes[name] = Learning.of(job, record(job, PlainEngine(job), _ROUNDS))
        if reason := outcomes[name].stopped:
            return Learners(unavailable=ended(reason), stopped=reason)
    return Learners(outcomes=outcomes, played=played)
