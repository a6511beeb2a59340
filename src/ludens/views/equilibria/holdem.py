"""A solved spot, shown at one decision."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.holdem.cfr import SolvedSpot, SpotEquilibrium
from ludens.games.holdem import Spot
from ludens.games.holdem.cards import grid_label, grid_place
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HandGrid
from ludens.results.values import counted, estimate_text
from ludens.runtime.limits.games import MAX_LISTED_HANDS
from ludens.views import SolutionView
from ludens.views.equilibria.cfr import convergence


def _is_short(equilibrium: SpotEquilibrium) -> bool:
    return sum(map(len, equilibrium.strategies)) <= MAX_LISTED_HANDS


class SolvedSpotView(SolutionView[SolvedSpot]):
    def content(self) -> dict[str, Any]:
        found = self.details
        spot = self.shown.game
        return {
            "board": spot.board_text,
            "pot": spot.pot,
            "stack": spot.stack,
            "converged": found.converged,
            "exploitability": found.exploitability,
            "payoffs": found.worth and found.worth.payoffs,
            "regret": found.worth and found.worth.regret,
            "iterations": found.iterations,
            "line": found.line.moves,
            "player": Spot.players[found.line.point.kind] if found.actions else None,
            "actions": found.actions,
            "frequencies": found.frequencies,
            "strategy": found.strategy,
            "history": found.history,
            "complete": False,
            "equilibria": [
                {**vars(each), "strategies": each.strategies if _is_short(each) else None}
                for each in self.shown.equilibria
            ],
        }

    def describe(self) -> Sequence[Block]:
        found = self.details
        verdict = "Solved" if found.converged else "Not converged"
        if found.exploitability is not None:
            work = counted(found.iterations if found.worth else found.history[-1][0], "iteration")
            verdict += f": exploitability is {found.exploitability:.3%} of the pot after {work}"
        blocks: list[Block] = [Text(verdict + ".", "lead")]
        if found.worth:
            regret = float(found.worth.regret)
            first, second = (estimate_text(float(own), regret) for own in found.worth.payoffs)
            opening = "Of the pot," if found.converged else "Under these strategies,"
            shares = (
                f"{opening} {first} goes to the player out of position and {second} to the player "
                "in position."
            )
            blocks.append(Text(shares))
        if self.shown.stopped:
            warning = (
                f"The run ended early ({self.shown.stopped}), and its exploitability was not "
                "rechecked."
            )
            blocks.append(Text(warning, "warning"))
        if found.reached:
            note = "--json gives each hand, --html the grid in colour, and --at a later decision."
            if "concept" in self.shown.settings:
                note = "--json gives each hand at each decision, and --html the grid in colour."
            rows = [[action, f"{share:.1%}"] for action, share in found.frequencies.items()]
            blocks += [Table(self._decision(), ["Action", "Of the range"], rows), self._table(note)]
        elif found.actions:
            blocks.append(Text("The strategies never lead to this decision.", "note"))
        return blocks

    def _decision(self) -> str:
        found = self.details
        when = f"after {', '.join(found.line.moves)}" if found.line.moves else "first to act"
        return f"{Spot.players[found.line.point.kind]}, {when}"

    @cached_property
    def _grid(self) -> Floats:
        """``[row, column, action]``: the chance of holding such a hand here and so acting."""
        found = self.details
        grid = np.zeros((13, 13, len(found.actions)))
        for hand, chance, play in found.reached:
            grid[grid_place(hand)] += chance * play
        return grid

    def _table(self, note: str) -> Table:
        found = self.details
        passive = found.actions[0]
        rows = [
            [
                "AKQJT98765432"[row],
                *(f"{1 - own[0] / own.sum():.0%}"[:-1] if own.any() else "" for own in cells),
            ]
            for row, cells in enumerate(self._grid)
        ]
        title = f"Percent of the time that a hand does not {passive} (suited above the diagonal)"
        return Table(title, ["", *"AKQJT98765432"], rows, note=note)

    def figures(self) -> Sequence[Figure]:
        found = self.details
        progress = convergence(
            [(t, 100 * e) for t, e in found.history], "Exploitability, % of the pot"
        )
        if not found.reached:
            return [progress]
        counts = np.zeros((13, 13))
        for hand, _, _ in found.reached:
            counts[grid_place(hand)] += 1
        grid = HandGrid(
            name="strategy",
            title=self._decision(),
            caption=(
                "Colours show how often a hand takes each action. Height is how often it reaches "
                "this decision."
            ),
            labels=[[grid_label(row, column) for column in range(13)] for row in range(13)],
            actions=found.actions,
            shares=(weights := self._grid / np.maximum(counts, 1)[..., None])
            / weights.sum(axis=2).max(),
        )
        return [grid, progress]
