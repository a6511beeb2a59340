"""A stochastic game."""

from collections.abc import Sequence

from ludens.games.stochastic import StochasticGame
from ludens.results import Block, Text
from ludens.results.values import counted
from ludens.views import View


class StochasticGameView(View[StochasticGame]):
    def heading(self) -> str:
        return self.shown.title or "A stochastic game"

    def describe(self) -> Sequence[Block]:
        game = self.shown
        terms = "average reward" if game.discount is None else f"discount {game.discount:g}"
        size = counted(len(game.states), "state")
        return [Text(f"{size}, {terms}, starting in {game.states[game.start]}.", "note")]
