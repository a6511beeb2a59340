"""What regret minimisation arrived at, and how it got there."""

from collections.abc import Sequence
from typing import Any

from ludens.equilibria.cfr.targets import Convergence, History
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, estimate_text, listed
from ludens.views.equilibria.tree_records import ListView

_MAX_MOVES_SHOWN = 100


class ConvergenceView(ListView[Convergence]):
    def content(self) -> dict[str, Any]:
        return {
            **super().content(),
            "converged": self.details.converged,
            "nash_guarantee": self.details.guaranteed,
            "iterations": self.details.iterations,
            "exploitability": self.details.exploitability,
            "history": self.details.history,
        }

    def summary(self) -> str:
        title = self.shown.method.replace("-", " ").replace("cfr", "CFR")
        work = f"{counted(self.details.iterations, 'iteration')} of {title}"
        (found,) = self.shown.equilibria
        regret = float(found.regret)
        if not self.details.converged:
            return f"Not converged: after {work}, deviating still gains {regret:.2g}."
        payoffs = [
            f"{name} {estimate_text(float(payoff), regret)}"
            for name, payoff in zip(self.shown.game.players, found.payoffs, strict=True)
        ]
        return (
            f"After {work}, no player gains more than {regret:.2g} by deviating. "
            f"That pays {listed(payoffs)}."
        )

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        note = (
            f"Exploitability, the mean of the players' gains, is {self.details.exploitability:.2g}."
        )
        advice = Text("--json prints the strategies, and --policy FILE saves them.", "note")
        small = self.shown.game.policy_size <= _MAX_MOVES_SHOWN
        return [*blocks, Text(note), *([self._moves()] if small else []), advice]

    def _moves(self) -> Table:
        tree, policy = self.shown.game, self.shown.equilibria[0].policy
        rows = [
            [
                name,
                tree.set_name(own),
                ", ".join(
                    f"{chance:.3f} {action}"
                    for chance, action in zip(
                        policy[tree.moves_at(own)], tree.actions(own), strict=True
                    )
                ),
            ]
            for player, name in enumerate(tree.players)
            for own in tree.sets_of(player)
        ]
        return Table("Strategies", ["Player", "At", "Plays"], rows, label_columns=3)

    def figures(self) -> Sequence[Figure]:
        return [convergence(self.details.history, "Exploitability")]


def convergence(history: History, measure: str) -> Figure:
    """The figures of a run's checks, on logarithmic axes."""
    points = [point for point in history if point[1] > 0]
    series = Series("", [point[0] for point in points], [point[1] for point in points])
    panel = Panel("", "Iterations", measure, [series], log_x=True, log_y=True)
    return LineChart(name="convergence", title="Convergence", panels=[panel])
