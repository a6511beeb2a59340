"""A hold'em spot."""

from collections.abc import Sequence

from ludens.games.holdem import Spot
from ludens.results import Block, Text
from ludens.results.values import counted
from ludens.views import View


class SpotView(View[Spot]):
    def heading(self) -> str:
        spot = self.shown
        return spot.title or self._situation()

    def _situation(self) -> str:
        spot = self.shown
        return f"Hold'em on {spot.board_text}, pot {spot.pot:g}, stacks {spot.stack:g}"

    def describe(self) -> Sequence[Block]:
        spot = self.shown
        first, second = (counted(len(own), "hand") for own in spot.hands)
        opening = f"{self._situation()}. " if spot.title else ""
        return [Text(f"{opening}{first} out of position against {second} in position.", "note")]
