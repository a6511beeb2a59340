"""A game with real numbers to choose, as the lines that describe it."""

from collections.abc import Sequence

from ludens.games.continuous import ContinuousGame
from ludens.results import Block, Preformatted
from ludens.results.values import counted
from ludens.views import View


class ContinuousGameView(View[ContinuousGame]):
    def heading(self) -> str:
        return (
            self.shown.title
            or f"A game for {counted(len(self.shown.players), 'player')} with real numbers"
        )

    def describe(self) -> Sequence[Block]:
        return [Preformatted("The game", self.shown.description.text.strip().splitlines())]
