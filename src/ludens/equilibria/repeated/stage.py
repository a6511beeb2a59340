"""What repetition needs to know of the stage game: what each cell pays, and how it tempts."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, quotients
from ludens.games.profiles import Position
from ludens.numerics.polytopes import Point


class Stage:
    """A table as a list of cells, which are known by their numbers.

    Attributes:
        earned: ``[cell, player]``, the payoffs times the game's denominator.
        best: Likewise, what the player's best reply to the others' actions in the cell earns.
    """

    def __init__(self, game: NormalForm) -> None:
        self.game, self.players = game, range(len(game.players))
        replies = [
            np.broadcast_to(own.max(axis=player, keepdims=True), game.shape)
            for player, own in enumerate(game.numerators)
        ]
        self.earned: Integers = game.numerators.reshape(len(replies), -1).T
        self.best: Integers = np.reshape(replies, (len(replies), -1)).T
        self.gains: Integers = self.best - self.earned

    def position(self, cell: int) -> Position:
        return tuple(map(int, np.unravel_index(cell, self.game.shape)))

    def number(self, position: Position) -> int:
        return int(np.ravel_multi_index(position, self.game.shape))

    def exactly(self, numerators: Integers) -> Point:
        return tuple(Fraction(own, self.game.denominator) for own in numerators.tolist())

    def payoffs(self, cell: int) -> Point:
        return self.exactly(self.earned[cell])

    @cached_property
    def equilibria(self) -> list[int]:
        """The cells that are Nash equilibria."""
        return np.flatnonzero((self.gains == 0).all(axis=1)).tolist()

    @cached_property
    def worst_equilibria(self) -> list[int]:
        """For each player, the one of those that pays them least, if there are any."""
        if not self.equilibria:
            return []
        return [self.equilibria[k] for k in self.earned[self.equilibria].argmin(axis=0)]

    @cached_property
    def minmax(self) -> Point:
        """How low the others' pure actions can hold each player."""
        return self.exactly(self.best.min(axis=0))

    @cached_property
    def points(self) -> list[Point]:
        """The different payoffs of the cells."""
        distinct = sorted(set(map(tuple, self.earned.tolist())))
        return [self.exactly(np.array(own, object)) for own in distinct]

    @cached_property
    def lows(self) -> list[int]:
        return self.earned.min(axis=0).tolist()

    @cached_property
    def spans(self) -> list[int]:
        """The range of each player's numerators, or 1 if they are all the same."""
        return [own or 1 for own in (self.earned.max(axis=0) - self.earned.min(axis=0)).tolist()]

    @cached_property
    def scaled(self) -> tuple[Floats, Floats]:
        """`earned` and `gains`, with each player's payoffs mapped onto [0, 1]."""
        payoffs, gains = (
            np.column_stack([quotients(table[:, p], self.spans[p]) for p in self.players])
            for table in (self.earned - self.earned.min(axis=0), self.gains)
        )
        return payoffs, gains

    def scale(self, point: Point) -> Floats:
        """Payoffs in the units of `scaled`."""
        parts = zip(point, self.lows, self.spans, strict=True)
        return np.array([float((x * self.game.denominator - low) / span) for x, low, span in parts])

    def unscale(self, point: Point) -> Point:
        """The exact payoffs that a point in the units of `scaled` stands for."""
        parts = zip(point, self.lows, self.spans, strict=True)
        return tuple((Fraction(x) * span + low) / self.game.denominator for x, low, span in parts)
