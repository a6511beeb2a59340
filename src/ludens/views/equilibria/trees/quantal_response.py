"""The path of agent quantal responses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.equilibria.trees.quantal_response import ResponsePath
from ludens.games.trees import CHANCE
from ludens.games.trees.policies import behaviour_of
from ludens.results import Block, Figure
from ludens.views.equilibria.logit_paths import path_blocks, path_chart, points_to_show
from ludens.views.equilibria.tree_records import ListView
from ludens.views.games.trees import strategy_text

_ROWS = 8


class ResponsePathView(ListView[ResponsePath]):
    def content(self) -> dict[str, Any]:
        path = [
            {"precision": precision, "strategies": behaviour_of(self.shown.game, policy)}
            for precision, policy in zip(
                self.details.precisions, self.details.policies, strict=True
            )
        ]
        return {**super().content(), "path": path}

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: agent quantal response"

    def summary(self) -> str:
        if not self.shown.equilibria:
            return "The path of quantal response equilibria was not followed to its end."
        if self.details.precision is None:
            return "As the precision λ grows, play moves from uniform to this equilibrium."
        return (
            "This is the agent quantal response equilibrium at precision λ = "
            f"{self.details.precision:g}."
        )

    def describe(self) -> Sequence[Block]:
        def strategy_at(point: int, player: int) -> str:
            return strategy_text(self.shown.game, self.details.policies[point].round(3), player)

        points = np.linspace(0, self._shown() - 1, _ROWS, dtype=int)
        note = (
            "At each information set, an action is played in proportion to exp(λ × its expected "
            "payoff)."
        )
        along = path_blocks(
            self.details.precisions, points, self.shown.game.players, strategy_at, note
        )
        return [*super().describe(), *along]

    def figures(self) -> Sequence[Figure]:
        tree, shown = self.shown.game, self._shown()
        sets = [s for s in range(tree.sets_of(CHANCE).start) if len(tree.moves_at(s)) > 1]
        if shown < 2 or not sets:
            return super().figures()
        choices = (
            (
                f"{tree.players[tree.owners[own]]} {tree.set_place(own)}",
                tree.actions(own),
                self.details.policies[:shown, tree.moves_at(own)],
            )
            for own in sets
        )
        title = "Agent quantal response path"
        chart = path_chart(title, self.details.precisions[:shown], choices, "information set")
        return [chart, *super().figures()]

    def _shown(self) -> int:
        """How many points of the path are worth showing."""
        if self.details.precision is not None:
            return len(self.details.precisions)
        return points_to_show(self.details.policies, _ROWS)
