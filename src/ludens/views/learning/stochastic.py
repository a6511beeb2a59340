"""Learners in a stochastic game."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.learning.stochastic.training import FAILURE, StochasticLearning
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import abridged, counted, listed, number_text
from ludens.views import View
from ludens.views.learning.unknown import curve, mean_text, runs_note
from ludens.views.sentences import if_stopped

_MAX_NAMED = 6


class StochasticLearningView(View[StochasticLearning]):
    def heading(self) -> str:
        return self.shown.game.heading()

    def content(self) -> Mapping[str, Any]:
        run = self.shown
        keys = (
            "names payoffs late_payoffs late_errors maximin targets guarantee policy payment known "
            "opening runs sampled notes"
        )
        return {
            **{key: getattr(run, key) for key in keys.split()},
            "standard_errors": run.curve_errors[-1],
            "trajectory": {
                "steps": run.marks,
                "payoffs": run.curves,
                "guarantees": run.guarantees,
            },
            "deviations": run.deviations and run.deviations.content(),
        }

    def describe(self) -> Sequence[Block]:
        run = self.shown
        if not run.runs:
            return if_stopped(run, "before there was an answer")
        game, steps = run.game, counted(run.marks[-1], "step")
        late = list(map(mean_text, run.late_payoffs, run.late_errors))
        players, targets = game.players[: len(run.targets)], map(number_text, run.targets)
        lead = (
            f"In the second half of {steps}, {listed(players)} earn{'s' * (len(players) == 1)} "
            f"{listed(late[: len(players)])} a step. In theory the method should reach "
            f"{listed(list(targets))}."
        )
        if run.guarantee is not None:
            secured = mean_text(run.guarantee, float(run.guarantee_errors[-1]))
            lead += f" Against a best reply, the policy it has learned earns {secured}."
        if run.payment:
            payer, payee = game.players[:: -1 if run.payment > 0 else 1]
            lead += f" {payer} pays {payee} {abs(run.payment):.3g} a step."
        means = map(mean_text, run.payoffs, run.curve_errors[-1].tolist())
        rows = list(
            zip(game.players, run.names, means, late, map(number_text, run.maximin), strict=True)
        )
        note = runs_note(run.runs, run.sampled)
        columns = ["Player", "Plays", "All steps", "Second half", "Maximin value"]
        opening = ", ".join(map(number_text, run.opening))
        blocks: list[Block] = [
            *if_stopped(run, f"after {counted(run.runs, 'run')} of {steps}"),
            Text(lead, "lead"),
            *game.describe(),
            Table("Reward per step", columns, rows, 2, note),
            Text(f"{game.players[0]}'s first rewards: {opening}.", "note"),
            *(Text(text, "note") for text in self.notes()),
        ]
        if run.deviations:
            blocks.append(Section(run.deviations.heading(), run.deviations.describe()))
        return blocks

    def notes(self) -> Iterator[str]:
        run = self.shown
        if not run.runs:
            return
        if not run.converged:
            yield (
                "The maximin values and the targets are estimates, because value iteration did "
                "not converge."
            )
        if run.known is not None:
            text = f"R-max came to know {run.known:,.6g} of {run.cells:,} cells."
            if (error := run.chance_error) is not None:
                text += (
                    f" With {1 - FAILURE:.0%} confidence, its estimates of the transition "
                    f"probabilities are within {error:.2g} of the true ones."
                )
            yield text
        if exploration := run.settings.get("exploration"):
            yield (
                f"The rewards include the cost of exploring: at least {exploration:.0%} of the "
                "moves are random."
            )
        if (discount := run.game.discount) is not None:
            yield (
                f"Play restarts with chance {1 - discount:.6g} a step, so a reward per step is "
                f"the discounted value times {1 - discount:.6g}."
            )
        if run.omitted:
            names = abridged(run.omitted, _MAX_NAMED)
            yield (
                "The learners play without these moves and states, which optimal play avoids: "
                f"{names}."
            )

    def figures(self) -> Sequence[Figure]:
        run = self.shown
        if not run.runs:
            return ()
        ends, series = [run.marks[0], run.marks[-1]], []
        for at, name in enumerate(run.game.players[: len(run.targets)]):
            means, errors = run.curves[:, at], run.curve_errors[:, at]
            series.append(curve(f"{name}'s mean so far", run.marks, means, errors))
        if len(run.guarantees):
            label = "its policy against a best reply"
            series.append(curve(label, run.marks, run.guarantees, run.guarantee_errors))
        for at, target in enumerate(run.targets):
            series.append(
                Series(f"{run.game.players[at]}'s target", ends, [target] * 2, "band", at)
            )
        panel = Panel("", "Steps", "Reward per step", series, log_x=True)
        chart = LineChart(name="learning", title="Rewards as the game is learned", panels=[panel])
        return [chart, *(run.deviations.figures() if run.deviations else ())]
