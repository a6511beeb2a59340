"""Play in an unknown game, and what cheats gain there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.learning.unknown.deviations import (
    ERRORS,
    FAILED,
    PASSED,
    UNDECIDED,
    DeviationTest,
    standing,
)
from ludens.learning.unknown.unknown_play import UnknownPlay
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, estimate_text, listed, number_text
from ludens.views import View
from ludens.views.equilibria.wording import strategy_text
from ludens.views.learning.result import LearningView
from ludens.views.sentences import if_stopped

_MAX_CURVES = 6


def mean_text(mean: float, error: float) -> str:
    """A mean with its standard error, to the digits that the error leaves meaningful."""
    if not error > 1e-12 * abs(mean):
        return number_text(mean)
    places = 1 - math.floor(math.log10(error))
    return f"{number_text(round(mean, places))} ± {number_text(round(error, places))}"


def runs_note(runs: int, sampled: bool) -> str:
    """What the figures in a table rest on."""
    if not sampled:
        return "Chance had no part, so every run is the same."
    if runs == 1:
        return "One run, which gives no standard error."
    return f"Means over {runs:,} runs; ± is one standard error."


def curve(label: str, x: Sequence[int], mean: Floats, error: Floats) -> Series:
    """A line, in a band of two standard errors either way."""
    low, high = (mean - 2 * error).tolist(), (mean + 2 * error).tolist()
    return Series(label, x, mean.tolist(), low=low, high=high)


class UnknownPlayView(LearningView[UnknownPlay]):
    def content(self) -> Mapping[str, Any]:
        shown = self.shown
        plain = "names payoffs late_payoffs payments phases runs sampled"
        return {
            **super().content(),
            **{key: getattr(shown, key) for key in plain.split()},
            "standard_errors": shown.standard_errors,
            "trajectory": {"rounds": shown.marks, "payoffs": shown.curves},
        }

    def heading(self) -> str:
        return f"Learning an unknown game: {self.shown.game.heading()}"

    def describe(self) -> Sequence[Block]:
        shown = self.shown
        game, rounds = shown.game, counted(shown.marks[-1], "round")
        late = listed(list(map(mean_text, shown.late_payoffs, shown.late_errors)))
        lead = f"In the second half of {rounds}, the players earn {late} a round."
        for name, amount in zip(game.players, shown.payments, strict=True):
            lead += f" {name} ends up paying {number_text(amount)} a round." if amount else ""
        rows = [
            [
                game.players[player],
                name,
                mean_text(shown.payoffs[player], float(shown.curve_errors[-1, player])),
                strategy_text(game, player, shown.final[player]),
                self._phase_text(shown.phases[player]),
            ]
            for player, name in enumerate(shown.names)
        ]
        note = runs_note(shown.runs, shown.sampled)
        columns = ["Player", "Policy", "Mean payoff", "Last round", "Last phase"]
        title = f"Under {shown.settings['monitoring']} monitoring"
        warning = if_stopped(shown, f"after {counted(shown.runs, 'run')} of {rounds}")
        return [*warning, Text(lead, "lead"), Table(title, columns, rows, 2, note)]

    def _phase_text(self, phases: Mapping[str, int]) -> str:
        if len(phases) < 2:
            return "".join(phases)
        return ", ".join(f"{phase} in {counted(runs, 'run')}" for phase, runs in phases.items())

    def figures(self) -> Sequence[Figure]:
        shown = self.shown
        series = [
            curve(name, shown.marks, shown.curves[:, at], shown.curve_errors[:, at])
            for at, name in enumerate(shown.game.players)
        ]
        panel = Panel("", "Rounds", "Mean payoff so far", series, log_x=True)
        return [LineChart(name="payoffs", title="Payoffs as the game is learned", panels=[panel])]


class DeviationTestView(View[DeviationTest]):
    def content(self) -> Mapping[str, Any]:
        test = self.shown
        return {
            "verdict": test.verdict,
            "complete": test.complete,
            "horizons": test.horizons,
            "best": test.best and asdict(test.best),
            "deviations": [asdict(deviation) for deviation in test.deviations],
        }

    def heading(self) -> str:
        if policy := self.shown.settings.get("policy"):
            return f"Cheating on {policy}: {self.shown.game.heading()}"
        return "Cheating on the side payments"

    def describe(self) -> Sequence[Block]:
        test = self.shown
        done = f"{len(test.deviations)} of {counted(test.planned, 'cheat')}"
        blocks = if_stopped(test, f"after {done}")
        if (best := test.best) is None:
            return blocks
        opening = {
            PASSED: f"None of {counted(test.planned, 'cheat')} pays in the long run. The best",
            FAILED: "Cheating pays. The best cheat",
            UNDECIDED: "The test is undecided. The most promising cheat",
        }[test.verdict]
        late = partial(estimate_text, error=best.late_error)
        lead = (
            f"{opening} ({best.player}: {best.cheat}) earns {late(best.late_payoff)} a round in "
            f"the second half, where honest play earns {late(best.late_payoff - best.late_gain)}."
        )
        rounds = test.horizons[-1]
        rows = [
            [
                each.player,
                each.cheat,
                mean_text(each.gains[-1], each.standard_errors[-1]),
                mean_text(each.late_gain, each.late_error),
                str(each.runs) if each.sampled else "exact",
                {PASSED: "no", FAILED: "yes", UNDECIDED: "?"}[each.verdict],
            ]
            for each in test.deviations
        ]
        note = (
            f"The late gain is the gain after round {rounds // 2:,}, and ± is one standard error. "
            f"A cheat pays if its late gain is above ε ({number_text(best.epsilon)} for "
            f"{best.player}) by {ERRORS} standard errors. Cheats outside this list are not tested."
        )
        columns = ["Player", "Cheat", "Gain", "Late gain", "Runs", "Pays"]
        table = Table(f"Gain per round over {counted(rounds, 'round')}", columns, rows, 2, note)
        return [*blocks, Text(lead, "lead"), table]

    def figures(self) -> Sequence[Figure]:
        test, panels = self.shown, []
        for player in dict.fromkeys(each.player for each in test.deviations):
            own = (each for each in test.deviations if each.player == player)
            curves = {tuple(each.gains): each for each in sorted(own, key=standing)}
            shown = list(curves.values())[: -_MAX_CURVES - 1 : -1]
            ends = [test.horizons[0], test.horizons[-1]]
            series = [
                curve(each.cheat, test.horizons, *map(np.array, (each.gains, each.standard_errors)))
                for each in shown
            ]
            series.append(Series("honest play", ends, [0, 0], "band"))
            panels.append(Panel(player, "Horizon", "Gain per round", series, log_x=True))
        title = "What the best cheats gain, against the horizon"
        return [LineChart(name="gains", title=title, panels=panels)] if panels else []
