"""Groups of like players, in words."""

from collections.abc import Sequence

from ludens.games.groups import GroupGame
from ludens.results import Block, Table
from ludens.results.values import abridged
from ludens.views import View

_ACTIONS_NAMED = 6


class GroupGameView(View[GroupGame]):
    def heading(self) -> str:
        return self.shown.title or f"A game for {sum(self.shown.sizes):,} players"

    def describe(self) -> Sequence[Block]:
        game = self.shown
        rows = [
            [
                f"{size:,} {group}" if group in game.description.groups else group,
                f"{move.name}: {abridged(move.choices.labels, _ACTIONS_NAMED, 'or')}",
                str(game.description.payoffs[group]),
            ]
            for group, size, move in zip(game.groups, game.sizes, game.moves, strict=True)
        ]
        return [Table("All choose at once", ["Who", "Chooses", "Gets"], rows, 3)]
