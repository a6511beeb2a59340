"""How play in an unknown game went."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.equilibria.records import strategy_text
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, listed, number_text


def estimate_text(mean: float, error: float) -> str:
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


@dataclass(frozen=True, kw_only=True)
class UnknownPlay(Result):
    """Means over runs. Payoffs are per round, with side payments included.

    Attributes:
        average: How often each player used each action.
        final: Each player's mixture in the last round.
        curves: ``[mark, player]``, the mean payoff over the rounds up to each of `marks`.
        late_payoffs: The mean payoffs in the second half of the rounds.
        late_errors: Their standard errors.
        payments: What each player paid in the last round.
        phases: For each policy, the number of runs that it ended in each phase.
        sampled: Whether chance had a part. If not, one run stands for all.
    """

    game: NormalForm
    names: Sequence[str]
    average: Sequence[Sequence[float]]
    final: Sequence[Sequence[float]]
    marks: Sequence[int]
    curves: Floats = field(repr=False)
    curve_errors: Floats = field(repr=False)
    late_payoffs: Sequence[float]
    late_errors: Sequence[float]
    payments: Sequence[float]
    phases: Sequence[Mapping[str, int]]
    runs: int
    sampled: bool

    @property
    def payoffs(self) -> list[float]:
        """The mean payoffs over all rounds."""
        return self.curves[-1].tolist()

    @property
    def standard_errors(self) -> list[float]:
        """Those of `payoffs`."""
        return self.curve_errors[-1].tolist()

    def content(self) -> Mapping[str, Any]:
        plain = "names average final payoffs late_payoffs payments phases runs sampled"
        return {
            **{key: getattr(self, key) for key in plain.split()},
            "standard_errors": self.standard_errors,
            "trajectory": {"rounds": self.marks, "payoffs": self.curves},
        }

    def heading(self) -> str:
        return f"Learning an unknown game: {self.game.heading()}"

    def describe(self) -> Sequence[Block]:
        game, rounds = self.game, counted(self.marks[-1], "round")
        late = listed(list(map(estimate_text, self.late_payoffs, self.late_errors)))
        lead = f"In the second half of {rounds}, the players earn {late} a round."
        for name, amount in zip(game.players, self.payments, strict=True):
            lead += f" {name} ends up paying {number_text(amount)} a round." if amount else ""
        rows = [
            [
                game.players[player],
                name,
                estimate_text(self.payoffs[player], float(self.curve_errors[-1, player])),
                strategy_text(game, player, self.final[player]),
                self._phase_text(self.phases[player]),
            ]
            for player, name in enumerate(self.names)
        ]
        note = runs_note(self.runs, self.sampled)
        columns = ["Player", "Policy", "Mean payoff", "Last round", "Ends"]
        title = f"Under {self.settings['monitoring']} monitoring"
        blocks: list[Block] = [Text(lead, "lead"), Table(title, columns, rows, 2, note)]
        if self.stopped:
            done = f"{counted(self.runs, 'run')} of {rounds}"
            blocks.insert(0, Text(f"Stopped ({self.stopped}) after {done}.", "warning"))
        return blocks

    def _phase_text(self, phases: Mapping[str, int]) -> str:
        if len(phases) < 2:
            return "".join(phases)
        return ", ".join(f"{phase} in {counted(runs, 'run')}" for phase, runs in phases.items())

    def figures(self) -> Sequence[Figure]:
        series = [
            curve(name, self.marks, self.curves[:, at], self.curve_errors[:, at])
            for at, name in enumerate(self.game.players)
        ]
        panel = Panel("", "Rounds", "Mean payoff so far", series, log_x=True)
        return [LineChart(name="payoffs", title="Payoffs as the game is learned", panels=[panel])]
