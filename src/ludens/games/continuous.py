"""A game in which somebody chooses, or chance draws, a real number."""

from dataclasses import dataclass
from functools import cached_property

from ludens.games.description import Description
from ludens.results import Displayable


@dataclass(frozen=True, repr=False)
class ContinuousGame(Displayable):
    """Made by `ludens.load` from the game language, or by `ludens.game` from a function."""

    description: Description

    @cached_property
    def players(self) -> tuple[str, ...]:
        return self.description.players

    @property
    def title(self) -> str:
        return self.description.title

    @property
    def is_simultaneous(self) -> bool:
        """Whether chance has no part, and all choose at once from sets that are fixed."""
        moves = self.description.moves
        made = {move.name for move in moves}
        return not any(move.is_draw or move.knows or move.needs & made for move in moves)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<ContinuousGame{title} for {', '.join(self.description.payoffs)}>"
