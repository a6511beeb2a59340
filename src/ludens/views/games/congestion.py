"""A congestion game, in words."""

from collections.abc import Sequence

from ludens.games.congestion import CongestionGame, Polynomial, Schedule
from ludens.results import Block, Table, Text
from ludens.results.values import counted, payoff_text
from ludens.views import View

_LOADS_SHOWN = 6


class CongestionGameView(View[CongestionGame]):
    def heading(self) -> str:
        game = self.shown
        usual = "Splittable jobs on parallel links" if game.splittable else "Resource selection"
        return game.title or usual

    def describe(self) -> Sequence[Block]:
        game = self.shown
        crowd = ("" if game.active else "At most ") + counted(game.size, "player")
        told = f", told only 'at most {game.bound:,}'" if game.active and game.bound else ""
        move = "divides one unit among the resources" if game.splittable else "picks one resource"
        rows = list(zip(game.resources, map(_text, game.costs), strict=True))
        return [
            Text(f"{crowd}{told}. Each {move}, and its payoff is minus its cost."),
            Table("Resources", ["", "Cost at load x"], rows, 2),
        ]


def _text(cost: Polynomial | Schedule) -> str:
    if isinstance(cost, Polynomial):
        return cost.text
    first = payoff_text(*cost.values[:_LOADS_SHOWN])
    return first + ", …" * (len(cost.values) > _LOADS_SHOWN)
