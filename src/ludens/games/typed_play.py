"""A game with types in which all move at once. In its tree they would wait for each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ludens.games.environments import Actions, Draws, Environment, Feedback, Observation, TablePlay
from ludens.games.typed import TypedGame
from ludens.runtime.streams import pick


@dataclass(frozen=True, eq=False)
class TypedPlay(Environment):
    """The game must have a prior. A state is the position of one of the game's own."""

    game: TypedGame

    @cached_property
    def _observed(self) -> list[list[Observation]]:
        return [
            [Observation(k, name, actions) for k, name in enumerate(names)]
            for names, actions in zip(self.game.type_names, self.game.actions, strict=True)
        ]

    @cached_property
    def _tables(self) -> list[TablePlay]:
        return [TablePlay(table) for table in self.game.tables]

    def observations(self, player: int) -> Sequence[Observation]:
        return self._observed[player]

    def start(self, draws: Draws) -> int:
        return pick([float(chance) for chance in self.game.prior or ()], next(draws))

    def observe(self, state: int) -> Sequence[Observation]:
        pairs = zip(self._observed, self.game.types, strict=True)
        return [own[types[state]] for own, types in pairs]

    def step(self, state: int, actions: Actions, draws: Draws) -> tuple[int, Sequence[Feedback]]:
        return self.start(draws), self._tables[state].feedback(actions)
