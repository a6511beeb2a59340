"""A game with free letters."""

from collections.abc import Sequence

from ludens.games.letters import GameWithLetters
from ludens.results import Block, Text
from ludens.results.values import listed
from ludens.views import View


class GameWithLettersView(View[GameWithLetters]):
    def heading(self) -> str:
        return self.shown.title or f"A game in {listed(self.shown.letters)}"

    def describe(self) -> Sequence[Block]:
        return [Text(f"There is one game for each value of {listed(self.shown.letters)}.")]
