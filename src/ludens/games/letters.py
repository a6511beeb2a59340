"""A game as it was written, with or without letters that are left free."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description
from ludens.games.formulas import Formula
from ludens.games.groups import GroupGame, is_for_counting
from ludens.games.written import FormulaTable, FormulaTree, finite_game
from ludens.results import Displayable

Written = Description | FormulaTable | FormulaTree


@dataclass(frozen=True, repr=False)
class GameWithLetters(Displayable):
    """One game for each value of its `letters`.

    Attributes:
        assumed: The game's own conditions on them, such as the order of a dilemma's payoffs.
        signed: Those that are not taken to be positive.
    """

    written: Written
    letters: tuple[str, ...]
    assumed: tuple[Formula, ...] = ()
    signed: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.written.title

    def at(self, values: Mapping[str, Formula]) -> Any:
        """The game in which the letters have these values, as the kind of game that it then is."""
        if not isinstance(self.written, Description):
            return self.written.at(values)
        game = self.written.given(values) if values else self.written
        if not game.is_finite:
            return ContinuousGame(game)
        return GroupGame(game) if is_for_counting(game) else finite_game(game)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<GameWithLetters{title} in {', '.join(self.letters)}>"


def game_written(written: Written, letters: tuple[str, ...]) -> Any:
    """The game itself, unless some letters are free."""
    family = GameWithLetters(written, letters)
    return family if letters else family.at({})
