"""A repeated table as a person faces it."""

from collections.abc import Sequence

from ludens.playing.matches import Stage
from ludens.results import Block, Table
from ludens.results.values import number_text
from ludens.views import View

_ACTIONS_TABULATED = 12


class StageView(View[Stage]):
    def heading(self) -> str:
        return self.shown.seat.game.heading() if self.shown.seat.game else ""

    def describe(self) -> Sequence[Block]:
        seat = self.shown.seat
        if max(seat.shape) > _ACTIONS_TABULATED:
            return []
        rows = [
            [action, *(", ".join(number_text(paid, decimal=True) for paid in cell) for cell in row)]
            for action, row in zip(seat.actions, seat.exact_payoffs.transpose(1, 2, 0), strict=True)
        ]
        return [Table("Your payoff, then theirs", ["You \\ They", *seat.other_actions], rows)]
