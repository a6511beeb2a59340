"""A solved stochastic game, and the record of learners in one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludens.equilibria.records import strategy_text
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.unknown.deviations import DeviationTest
from ludens.learning.unknown.outcome import curve, runs_note
from ludens.learning.unknown.outcome import estimate_text as mean_text
from ludens.results import Block, Figure, Result, Section, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, estimate_text, listed, number_text

_MAX_STATES_SHOWN = 12

Policy = Mapping[str, Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class Unstarted(Result):
    """What is left if the budget ends before there is any answer."""

    def content(self) -> Mapping[str, Any]:
        return {"converged": False}

    def heading(self) -> str:
        return "A stochastic game"

    def describe(self) -> Sequence[Block]:
        return [Text(f"Stopped ({self.stopped}) before there was an answer.", "warning")]


@dataclass(frozen=True, kw_only=True)
class _Answer(Result):
    game: StochasticGame

    def heading(self) -> str:
        return self.game.heading()


@dataclass(frozen=True, kw_only=True)
class StochasticSolution(_Answer):
    """Row's values, as discounted sums or as average rewards, and a stationary policy for each.

    Attributes:
        bounds: For each state, two numbers between which its true value is proved to lie.
        error_bound: The furthest that any of `values` can be from the truth.
        exploitability: What best replies to the two policies gain together, from the worst state.
            It is None if the budget ended before that was known.
        history: The width of the bounds after some of the sweeps.
    """

    values: Mapping[str, float] = field(repr=False)
    bounds: Mapping[str, tuple[float, float]] = field(repr=False)
    policies: Sequence[Policy] = field(repr=False)
    error_bound: float
    exploitability: float | None
    converged: bool
    sweeps: int
    history: Sequence[tuple[int, float]] = field(repr=False)

    @property
    def value(self) -> float:
        """The value at the start."""
        return self.values[self.game.states[self.game.start]]

    def content(self) -> Mapping[str, Any]:
        keys = "value values bounds policies error_bound exploitability converged sweeps"
        return {key: getattr(self, key) for key in keys.split()}

    def describe(self) -> Sequence[Block]:
        game, sweeps = self.game, counted(self.sweeps, "sweep")
        unit = " a step" if game.discount is None else ""
        value = f"{self._estimate(game.states[game.start])}{unit}"
        if self.converged:
            lead = Text(f"The game is worth {value} to {game.players[0]}.", "lead")
        else:
            text = (
                f"Not converged{f' ({self.stopped})' if self.stopped else ''}. The estimate for "
                f"{game.players[0]} is {value}; all that is proved is "
                f"{self._interval(game.states[game.start])}."
            )
            if game.discount is None and not self.stopped:
                text += " Under average reward, no stationary policy need come near the value."
            lead = Text(text, "warning")
        shown = sorted(range(len(game.states)), key=lambda state: state != game.start)
        rows = []
        for state in shown[:_MAX_STATES_SHOWN]:
            name, table = game.states[state], game.tables[state]
            plays = [strategy_text(table, at, own[name]) for at, own in enumerate(self.policies)]
            worth = self._estimate(name) if self.converged else self._interval(name)
            rows.append([name, worth, *plays])
        note = f"After {sweeps}, every value is within {self.error_bound:.2g}."
        if self.exploitability is not None:
            note += f" Best replies to these policies gain {self.exploitability:.2g} in all."
        if len(rows) < len(shown):
            note += f" The JSON form has all {len(shown):,} states."
        columns = ["State", "Value", *game.players]
        return [lead, *game.describe(), Table("Values and policies", columns, rows, 1, note)]

    def _estimate(self, state: str) -> str:
        value, (low, high) = self.values[state], self.bounds[state]
        error = max(value - low, high - value)
        if not self.converged:
            return estimate_text(value, error)
        # It is shown without its bounds, so even its last digit should be nearly right.
        return estimate_text(0.0 if abs(value) <= error else value, 5 * error)

    def _interval(self, state: str) -> str:
        return " to ".join(dict.fromkeys(map(number_text, self.bounds[state])))

    def figures(self) -> Sequence[Figure]:
        sweeps, widths = zip(*self.history, strict=True)
        series = [Series("", sweeps, widths), Series("", sweeps, widths, "dots", 0)]
        panel = Panel("", "Sweeps", "Width of the bounds", series, True, min(widths) > 0)
        return [LineChart(name="convergence", title="The bounds closing", panels=[panel])]


@dataclass(frozen=True, kw_only=True)
class StochasticLearning(_Answer):
    """Means over runs. Every figure is a reward per step, side payments included.

    Attributes:
        curves: ``[mark, player]``, the mean reward over the steps up to each of `marks`.
        late_payoffs: The mean rewards in the second half of the steps.
        maximin: What each player could secure if it knew the game.
        targets: What the method should bring each player that it speaks for, by position.
        guarantees: At each mark, what the policy that Row has learned earns against a best reply.
        payment: What Column pays Row late on, net.
        known: The number of cells that R-max came to know.
        opening: Row's first rewards in the first run.
        notes: What else a reader should know.
    """

    names: Sequence[str]
    marks: Sequence[int] = field(repr=False)
    curves: Floats = field(repr=False)
    curve_errors: Floats = field(repr=False)
    late_payoffs: Sequence[float]
    late_errors: Sequence[float]
    maximin: Sequence[float]
    targets: Sequence[float]
    guarantees: Floats = field(repr=False)
    guarantee_errors: Floats = field(repr=False)
    policy: Policy | None = field(repr=False)
    payment: float
    known: float | None
    opening: Sequence[float]
    runs: int
    sampled: bool
    notes: Sequence[str]
    deviations: DeviationTest | None = None

    @property
    def payoffs(self) -> list[float]:
        """The mean rewards over all steps."""
        return self.curves[-1].tolist()

    @property
    def guarantee(self) -> float | None:
        """What Row's last policy earns against a best reply."""
        return float(self.guarantees[-1]) if len(self.guarantees) else None

    def content(self) -> Mapping[str, Any]:
        keys = (
            "names payoffs late_payoffs late_errors maximin targets guarantee policy payment known "
            "opening runs sampled notes"
        )
        return {
            **{key: getattr(self, key) for key in keys.split()},
            "standard_errors": self.curve_errors[-1],
            "trajectory": {
                "steps": self.marks,
                "payoffs": self.curves,
                "guarantees": self.guarantees,
            },
            "deviations": self.deviations and self.deviations.content(),
        }

    def describe(self) -> Sequence[Block]:
        game, steps = self.game, counted(self.marks[-1], "step")
        late = list(map(mean_text, self.late_payoffs, self.late_errors))
        players, targets = game.players[: len(self.targets)], map(number_text, self.targets)
        lead = (
            f"In the second half of {steps}, {listed(players)} earn{'s' * (len(players) == 1)} "
            f"{listed(late[: len(players)])} a step. The aim is {listed(list(targets))}."
        )
        if self.guarantee is not None:
            secured = mean_text(self.guarantee, float(self.guarantee_errors[-1]))
            lead += f" Against a best reply, the policy it has learned earns {secured}."
        if self.payment:
            payer, payee = game.players[:: -1 if self.payment > 0 else 1]
            lead += f" {payer} pays {payee} {abs(self.payment):.3g} a step."
        means = map(mean_text, self.payoffs, self.curve_errors[-1].tolist())
        rows = list(
            zip(game.players, self.names, means, late, map(number_text, self.maximin), strict=True)
        )
        note = runs_note(self.runs, self.sampled)
        columns = ["Player", "Plays", "All steps", "Second half", "Maximin value"]
        opening = ", ".join(map(number_text, self.opening))
        blocks: list[Block] = [
            Text(lead, "lead"),
            *game.describe(),
            Table("Reward per step", columns, rows, 2, note),
            Text(f"{game.players[0]}'s first rewards: {opening}.", "note"),
            *(Text(text, "note") for text in self.notes),
        ]
        if self.stopped:
            done = f"{counted(self.runs, 'run')} of {steps}"
            blocks.insert(0, Text(f"Stopped ({self.stopped}) after {done}.", "warning"))
        if self.deviations:
            blocks.append(Section(self.deviations.title, self.deviations.describe()))
        return blocks

    def figures(self) -> Sequence[Figure]:
        ends, series = [self.marks[0], self.marks[-1]], []
        for at, name in enumerate(self.game.players[: len(self.targets)]):
            means, errors = self.curves[:, at], self.curve_errors[:, at]
            series.append(curve(f"{name}'s mean so far", self.marks, means, errors))
        if len(self.guarantees):
            label = "its policy against a best reply"
            series.append(curve(label, self.marks, self.guarantees, self.guarantee_errors))
        for at, target in enumerate(self.targets):
            series.append(Series(f"{self.game.players[at]}'s aim", ends, [target] * 2, "band", at))
        panel = Panel("", "Steps", "Reward per step", series, log_x=True)
        chart = LineChart(name="learning", title="Rewards as the game is learned", panels=[panel])
        return [chart, *(self.deviations.figures() if self.deviations else ())]
