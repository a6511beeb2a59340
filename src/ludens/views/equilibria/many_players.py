"""A table's path of logit quantal responses."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ludens.equilibria.many_players import QuantalResponse
from ludens.equilibria.records import Equilibrium
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import number_text
from ludens.views import SolutionView
from ludens.views.equilibria.logit_paths import path_blocks, path_chart, points_to_show
from ludens.views.equilibria.wording import equilibrium_content, strategy_text

_ROWS = 10


class QuantalResponseView(SolutionView[QuantalResponse]):
    def content(self) -> Mapping[str, Any]:
        return {
            "concept": "quantal-response",
            "players": self.shown.game.players,
            "actions": self.shown.game.actions,
            "complete": False,
            "gap": self.shown.gap or None,
            "equilibria": list(map(equilibrium_content, self.shown.equilibria)),
            "path": [
                {
                    "precision": precision,
                    "strategies": [own[at] for own in self.details.probabilities],
                }
                for at, precision in enumerate(self.details.precisions)
            ],
        }

    def heading(self) -> str:
        return f"{self.shown.game.heading()}: logit quantal response"

    def describe(self) -> Sequence[Block]:
        parts: list[Block] = [Text(self.shown.gap, "warning")] if self.shown.gap else []
        for equilibrium in self.shown.equilibria:
            parts += self._describe_end(equilibrium)

        def strategy_at(point: int, player: int) -> str:
            own = self.details.probabilities[player][point]
            return strategy_text(self.shown.game, player, own.round(4).tolist())

        points = np.linspace(0, self._length() - 1, _ROWS, dtype=int)
        note = "Each action is played in proportion to exp(λ × its expected payoff)."
        return parts + path_blocks(
            self.details.precisions, points, self.shown.game.players, strategy_at, note
        )

    def _describe_end(self, end: Equilibrium) -> list[Block]:
        if (precision := self.shown.settings["precision"]) is None:
            lead = "As the precision λ grows, play moves from uniform to this profile."
            title = "The limit"
        else:
            lead = (
                f"At precision λ = {precision:g}, each strategy is the logit response to the "
                "others."
            )
            title = "The quantal response equilibrium"
        rows = [
            [name, strategy_text(self.shown.game, player, own), number_text(payoff, decimal=True)]
            for player, (name, own, payoff) in enumerate(
                zip(self.shown.game.players, end.strategies, end.payoffs, strict=True)
            )
        ]
        note = f"The most that a player gains by a best reply is {number_text(end.regret)}."
        return [Text(lead, "lead"), Table(title, ["Player", "Strategy", "Payoff"], rows, note=note)]

    def figures(self) -> Sequence[Figure]:
        if (shown := self._length()) < 2:
            return ()
        choices = zip(
            self.shown.game.players,
            self.shown.game.actions,
            self.details.probabilities,
            strict=True,
        )
        title = "Logit quantal response path"
        return [path_chart(title, self.details.precisions[:shown], choices, "player")]

    def _length(self) -> int:
        """How many points of the path are worth showing."""
        if self.shown.settings["precision"] is not None:
            return len(self.details.precisions)
        return points_to_show(np.hstack(self.details.probabilities), _ROWS)
