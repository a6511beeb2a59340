"""The grid on which a game with real numbers is played by whatever needs a list of actions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ludens.games.description import Description
from ludens.games.letters import game_written
from ludens.games.written import is_simultaneous


@dataclass(frozen=True)
class OnGrid:
    """An answer that holds this as `on_grid` opens by saying which grid it rests on.

    Attributes:
        whole: The game with real numbers.
        why: What the game itself lacks, as a clause, unless the user's method always needs a grid.
        choices: The mean of each move in the end, where the answer has no `choices` of its own.
    """

    whole: Description
    grid: Description
    why: str = ""
    choices: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, game: Any, why: str = "", points: int | None = None) -> "OnGrid":
        """By default the grid is as fine as every verb can afford."""
        from ludens.kinds.continuous import grid_of

        return cls(game.description, grid_of(game, points), why)

    @property
    def is_table(self) -> bool:
        """Whether each player makes one move, with no chance and no order of moves."""
        return is_simultaneous(self.grid) and not any(own.is_draw for own in self.grid.moves)

    @cached_property
    def game(self) -> Any:
        """The finite game."""
        return game_written(self.grid, ())
