"""Quicker stand-ins for what an Axelrod player is given in a match. This imports the library.

The library's own history counts every move in two tables, which takes longer than most players
do to choose, and seeding its generator takes as long as a short match.
"""

# mypy: disable-error-code="import-not-found, import-untyped, misc"

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from axelrod import Action, Game, History, MetaPlayer, Player, RandomGenerator

from ludens.games.numbers import Floats

MOVES = Action.C, Action.D


class QuickHistory(list[Any], History):
    """The library's `History` as a list, which counts moves only when it is asked."""

    __str__, __eq__ = History.__str__, History.__eq__
    __ne__, __hash__ = object.__ne__, None

    def __init__(self, plays: Iterable[Any] | None = None, coplays: Any = None) -> None:
        list.__init__(self, plays or ())
        self._coplays = list(coplays or ())
        self._counted = self._defections = 0

    def append(self, play: Any, coplay: Any) -> None:  # type: ignore[override]
        list.append(self, play)
        self._coplays.append(coplay)

    def extend(self, plays: Any, coplays: Any) -> None:  # type: ignore[override]
        list.extend(self, plays)
        self._coplays.extend(coplays)

    def reset(self) -> None:
        self.__dict__.clear()
        QuickHistory.__init__(self)

    def copy(self) -> "QuickHistory":
        return QuickHistory(self, self._coplays)

    def __reduce__(self) -> tuple[Any, ...]:
        return QuickHistory, (self[:], self._coplays)

    @property
    def _plays(self) -> list[Any]:
        return self[:]

    @property
    def defections(self) -> int:
        if self._counted < len(self):
            self._defections += self[self._counted :].count(MOVES[1])
            self._counted = len(self)
        return self._defections

    @property
    def cooperations(self) -> int:
        return len(self) - self.defections

    @cached_property
    def _cells(self) -> Counter[Any]:
        return Counter()

    @property
    def state_distribution(self) -> Counter[Any]:
        counted = self._cells.total()
        self._cells.update(zip(self[counted:], self._coplays[counted:], strict=True))
        return self._cells


class Opponent(Player):
    """Holds the opponent's moves, and nothing else."""

    history: Any = None

    def __init__(self) -> None:
        self.history = self._history = QuickHistory()
        self.init_kwargs: dict[str, Any] = {}
        self.classifier: dict[str, Any] = {}
        self.set_match_attributes()


class QuickGame(Game):
    """A game that need not be symmetric. Players ask for R, P, S and T, which only `Game` has."""

    def __init__(self, own: Floats, other: Floats) -> None:
        self.A, self.B = own.copy(), other.copy()
        self._cells = [
            [*zip(*rows, strict=True)] for rows in zip(own.tolist(), other.tolist(), strict=True)
        ]
        self.scores = {pair: self.score(pair) for pair in product(MOVES, MOVES)}
        self._letters = super().RPST()

    def RPST(self) -> Any:
        return self._letters

    def score(self, pair: Any) -> Any:
        own, other = pair
        return self._cells[getattr(own, "_value_", own)][getattr(other, "_value_", other)]


class Dice(RandomGenerator):
    """Seeded when first thrown, which shows whether a match owes anything to chance."""

    def __init__(self, seed: int) -> None:
        self.original_seed = self._seed = seed
        self.thrown = False

    def seed(self, seed_: int | None = None) -> None:
        self._seed = seed_  # type: ignore[assignment]
        self.__dict__.pop("_random", None)

    def random(self, *shape: int) -> Any:
        return self._random.random_sample(shape or None)

    @cached_property
    def _random(self) -> np.random.RandomState:
        self.thrown = True
        return np.random.RandomState(np.random.PCG64(self._seed))


def made(kind: Any, arguments: dict[str, Any]) -> Any:
    """``kind(**arguments)`` for all of a player's arguments, without reading its signature."""
    if kind.__new__ is not Player.__new__ or type(kind) is not type(Player):
        return kind(**arguments)
    player = object.__new__(kind)
    player.init_kwargs = dict(arguments)
    player.__init__(**arguments)
    player._post_init()
    player._post_transform()
    return player


def equip(player: Any, dice: Dice) -> None:
    """Give a new player, and any team that it has, a quick history and the dice."""
    if type(getattr(player, "_history", None)) is History and not player._history:
        player._history = QuickHistory()
    seeding = type(player).set_seed
    if seeding is Player.set_seed or seeding is MetaPlayer.set_seed:
        player._seed, player._random = dice.original_seed, dice
        for member in player.team if seeding is MetaPlayer.set_seed else ():
            equip(member, dice)
    else:
        player.set_seed(int(dice.random_seed_int()))
