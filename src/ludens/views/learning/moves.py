"""Learning move by move."""

from collections.abc import Mapping
from typing import Any

from ludens.learning.convergence import CONVERGED, FEWEST_ROUNDS
from ludens.learning.moves import MoveByMove
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel
from ludens.results.values import counted
from ludens.views.equilibria.moves import basis, regret_text, strategy_table
from ludens.views.learning.result import (
    BANDS,
    LearningView,
    banded,
    course,
    distance_panel,
    verdicts_content,
)

_MAX_ROWS = 16
_CURVES = {"nash": "Average play from Nash", "nash_final": "Current play from Nash"}


class MoveByMoveView(LearningView[MoveByMove]):
    def content(self) -> Mapping[str, Any]:
        play = self.details
        keys = "runs sampled payoffs regret earned distances"
        return {
            **super().content(),
            **{key: getattr(play, key) for key in keys.split()},
            **verdicts_content(play),
            "trajectory": {
                "rounds": play.marks,
                "distances": {key: band._asdict() for key, band in play.paths.items()},
                "earned": play.earnings and play.earnings._asdict(),
            },
        }

    def summary(self) -> str:
        play = self.details
        if play.regret is None:
            return (
                "This game is played without its best replies being worked out, so nothing here "
                "says how near play is to an equilibrium."
            )
        gain = f"From the average strategies {regret_text(play.regret)}."
        if self.shown.rounds < FEWEST_ROUNDS:
            return f"Play is undecided: a verdict takes at least {FEWEST_ROUNDS} rounds. {gain}"
        current, average = (
            course(verdict, play.runs, "has not settled at an equilibrium")
            for verdict in (play.current_runs, play.average_runs)
        )
        if play.verdict == play.average_verdict == CONVERGED:
            return f"Play {current}. {gain}"
        if current == average:
            return f"Play, like its average over time, {current}. {gain}"
        return f"Play {current}. Its average over time {average}. {gain}"

    def describe(self) -> list[Block]:
        result, play, seats = self.shown, self.details, self.details.moves.seats
        profiles = {"Average": result.average, "Final": result.final}
        figures = {"Earned": play.earned}
        if play.regret is not None:
            figures |= {"Payoff": play.payoffs, "Regret": play.regret}
        columns = {name: own for name, own in figures.items() if own}
        rows = [
            [name, result.names[player], *(f"{own[player]:.3g}" for own in columns.values())]
            for player, name in zip(seats[:_MAX_ROWS], play.moves.players, strict=False)
        ]
        notes = ["Earned is the mean of the rounds that were played."] * play.sampled
        if len(seats) < len(result.players):
            notes.append("A group's members learn from the same expected payoffs, and stay alike.")
        if len(rows) < len(seats):
            notes.append(f"The JSON has {len(seats) - len(rows):,} more.")
        if play.regret is not None:
            notes.append(
                f"Payoff and regret are those of the average strategies{basis(play.moves)}."
            )
        notes.append(f"Seed {result.seed}." if play.sampled else "No move was drawn.")
        title = f"After {counted(result.rounds, 'round')}, move by move"
        title += f", mean of {play.runs:,} runs" * (play.runs > 1)
        return [
            Text(self.summary(), "lead"),
            *self.stop_warning(),
            Table(title, ["Player", "Learner", *columns], rows, 2, " ".join(notes)),
            strategy_table(
                play.moves, {key: [own[k] for k in seats] for key, own in profiles.items()}
            ),
        ]

    def figures(self) -> list[Figure]:
        play, panels = self.details, {}
        if lines := [banded(_CURVES[key], play.marks, band) for key, band in play.paths.items()]:
            panels["distance", "Distance from equilibrium"] = distance_panel(lines)
        if play.earnings:
            lines = [
                banded(name, play.marks, [path[:, player] for path in play.earnings])
                for player, name in enumerate(self.shown.players[:_MAX_ROWS])
            ]
            panels["payoffs", "Earnings"] = Panel("", "Round", "Mean so far", lines, log_x=True)
        return [
            LineChart(name=name, title=title, caption=BANDS * (play.runs > 1), panels=[panel])
            for (name, title), panel in panels.items()
        ]
