"""What a profile of mixed strategies is worth, and how much anyone gains by leaving it.

Solvers never certify themselves: their answers pass through `assess`, which reads only the game.
A profile of Fractions is assessed exactly, and one that holds a float in floating point.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, compress, count
from operator import mul
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, Number, quotients
from ludens.runtime.errors import InputError

if TYPE_CHECKING:
    from ludens.games.normal_form import NormalForm

Strategy = tuple[Number, ...]
Profile = tuple[Strategy, ...]
# A cell of a table, as an action position for each player.
Position = tuple[int, ...]

_ZERO, _ONE = Fraction(0), Fraction(1)
_FLOAT_SLACK = 1e-9
# Among more actions than this, floats first rule out those that trail by far more than rounding.
_MAX_ACTIONS_UNSCREENED = 40
_CLEARLY_WORSE = 1e-7
_MAX_ACTIONS_IN_LISTS = 20
# The equilibria of a game with many ties repeat a few fractions.
ratio: Callable[[int, int], Fraction] = lru_cache(maxsize=4096)(Fraction)


@dataclass(frozen=True)
class Assessment:
    """Each player's expected payoff, and the most that each gains by deviating alone."""

    payoffs: tuple[Number, ...]
    gains: tuple[Number, ...]

    @property
    def regret(self) -> Number:
        # Fractions compare slowly, and mostly there is nothing to compare.
        return max(self.gains) if any(self.gains) else self.gains[0]

    def stakes(self, game: Any) -> list[Fraction]:
        """For each player, the amount beside which a gain is called small."""
        return [high - low for low, high in game.bounds]


def is_exact(profile: Sequence[Sequence[Number]]) -> bool:
    """Whether no probability is a float."""
    kinds = set(map(type, chain(*profile)))
    return kinds == {Fraction} or not any(issubclass(kind, float) for kind in kinds)


def as_strategy(weights: Sequence[int]) -> Strategy:
    """Whole weights as probabilities."""
    total = sum(weights)
    return tuple([ratio(weight, total) if weight else _ZERO for weight in weights])


def support(strategy: Sequence[Number]) -> list[int]:
    """The positions of the actions that are played."""
    return list(compress(count(), strategy))


def pure_strategy(action: int, size: int) -> Strategy:
    """The strategy that plays one of `size` actions for certain."""
    return (_ZERO,) * action + (_ONE,) + (_ZERO,) * (size - action - 1)


def pure_profile(game: "NormalForm", cell: Sequence[int]) -> Profile:
    """The strategies that reach the cell for certain."""
    return tuple(map(pure_strategy, cell, game.shape))


def pure_profiles(game: "NormalForm", cells: NDArray[np.intp]) -> Iterator[Profile]:
    """`pure_profile` for each row. Equal strategies are one object."""
    strategy = cache(pure_strategy)
    return (tuple(map(strategy, cell.tolist(), game.shape)) for cell in cells)


def cell_payoffs(game: "NormalForm", cell: Sequence[int]) -> tuple[Fraction, ...]:
    """What each player earns in the cell."""
    numerators, denominator = game.exact_part((slice(None), *cell))
    return tuple(Fraction(numerator, denominator) for numerator in numerators.tolist())


def best_reply_marks(game: "NormalForm") -> NDArray[np.bool_]:
    """``marks[player, a0, a1, ...]``: whether the player's action is a best reply in that cell."""
    return np.array(
        [own == own.max(axis=player, keepdims=True) for player, own in enumerate(game.comparable)]
    )


def pure_equilibria(game: "NormalForm") -> NDArray[np.intp]:
    """The cells in which everyone plays a best reply, one row of action positions each."""
    return np.argwhere(best_reply_marks(game).all(axis=0))


def strict_equilibria(game: "NormalForm") -> NDArray[np.intp]:
    """As `pure_equilibria`, for the cells in which everyone plays their only best reply."""
    marks = enumerate(best_reply_marks(game))
    return np.argwhere(np.all([own & (own.sum(axis=p, keepdims=True) == 1) for p, own in marks], 0))


def harshest_cell(table: Any, player: int) -> Position:
    """In a player's table, the others' actions that leave it the least, with a best reply."""
    ceilings = table.max(axis=player, keepdims=True)
    cell = list(map(int, np.unravel_index(ceilings.argmin(), ceilings.shape)))
    cell[player] = int(table[*cell[:player], :, *cell[player + 1 :]].argmax())
    return tuple(cell)


def contract(table: NDArray[Any], weights: Sequence[NDArray[Any]], kept: int) -> NDArray[Any]:
    """Weigh and sum `table` along every axis but `kept`."""
    for axis in reversed(range(kept + 1, table.ndim)):
        table = table @ weights[axis]
    for axis in range(kept):
        table = (weights[axis] @ table.reshape(len(table), -1)).reshape(table.shape[1:])
    return table


def centred(game: "NormalForm", player: int, cell: Sequence[int]) -> Floats:
    """The player's payoffs less that in the cell, as shares of their range.

    Payoffs near the cell's keep all their digits, however large an offset or an outlier is.
    """
    low, high = game.bounds[player]
    own = game.comparable[player]
    if own.dtype.kind == "f" and high - low > max(abs(own[*cell]) / 8, 1e-250):
        return (own - own[*cell]) / float(high - low)
    own = game.numerators[player]
    return quotients(own - own[*cell], int((high - low) * game.denominator) or 1)


def likeliest_cell(profile: Sequence[Any]) -> list[int]:
    """Each player's likeliest action."""
    return [int(np.argmax(strategy)) for strategy in profile]


def action_values(
    game: "NormalForm", profile: Sequence[Sequence[Number]], player: int
) -> tuple[Number, ...]:
    """What each of the player's actions earns against the others' strategies."""
    if is_exact(profile):
        assessor = Assessor(game)
        weights = [assessor.weights(strategy) for strategy in profile]
        values, denominator = assessor.values(weights, player, range(game.shape[player]))
        return tuple(Fraction(value, denominator) for value in values)
    mixtures = [np.asarray(strategy, dtype=np.float64) for strategy in profile]
    return tuple(contract(game.floats[player], mixtures, player).tolist())


def assess(game: "NormalForm", profile: Sequence[Sequence[Number]]) -> Assessment:
    """The payoffs and regrets of a profile, which holds a distribution for each player."""
    return Assessor(game)(profile)


@dataclass(eq=False, slots=True)
class WholeWeights:
    """An exact strategy as whole numbers on its support."""

    strategy: Sequence[Number]
    actions: list[int]
    weights: list[int]
    total: int

    def floats(self) -> Floats:
        """The probability of every action."""
        floats = np.zeros(len(self.strategy))
        floats[self.actions] = [weight / self.total for weight in self.weights]
        return floats


class Assessor:
    """Assesses many profiles of one game, sharing work where they share strategy objects."""

    def __init__(self, game: "NormalForm") -> None:
        self._game, self._shape = game, game.shape
        # For each of two players, the payoffs against each opposing action. NumPy's calls would
        # cost more than the sums of a small table.
        self._lines: list[list[list[int]]] = []
        if len(self._shape) == 2 and max(self._shape) <= _MAX_ACTIONS_IN_LISTS:
            self._lines = [game.numerators[0].T.tolist(), game.numerators[1].tolist()]
        # Keyed by identity, because hashing a tuple of Fractions costs more than it would save.
        self._weights: dict[int, WholeWeights] = {}
        self._replies: dict[tuple[object, ...], tuple[list[int], Fraction]] = {}

    def __call__(self, profile: Sequence[Sequence[Number]]) -> Assessment:
        if tuple(map(len, profile)) != self._shape:
            raise InputError(f"Give one strategy per player, of lengths {self._shape}.")
        if not is_exact(profile):
            return self._in_floats([np.asarray(strategy, dtype=np.float64) for strategy in profile])
        mixtures = list(map(self.weights, profile))
        payoffs, gains = [], []
        for player, own in enumerate(mixtures):
            replies, best = self.best_replies(mixtures, player)
            earned, gain = best, _ZERO
            if not set(replies).issuperset(own.actions):
                values, denominator = self.values(mixtures, player, own.actions)
                earned = Fraction(sum(map(mul, values, own.weights)), denominator * own.total)
                gain = best - earned
            payoffs.append(earned)
            gains.append(gain)
        return Assessment(tuple(payoffs), tuple(gains))

    def weights(self, strategy: Sequence[Any]) -> WholeWeights:
        """A strategy of Fractions or integers, checked to be a distribution."""
        if known := self._weights.get(id(strategy)):
            return known
        actions, tops, bottoms = [], [], []
        for action, share in enumerate(strategy):
            if share is not _ZERO and (top := share.numerator):
                actions.append(action)
                tops.append(int(top))
                bottoms.append(int(share.denominator))
        total = math.lcm(*bottoms)
        weights = list(map(mul, tops, map(total.__floordiv__, bottoms)))
        if sum(weights) != total or min(weights) < 0:
            raise InputError("A strategy's probabilities must not be negative, and must sum to 1.")
        known = self._weights[id(strategy)] = WholeWeights(strategy, actions, weights, total)
        return known

    def best_replies(
        self, mixtures: Sequence[WholeWeights], player: int
    ) -> tuple[list[int], Fraction]:
        """The player's best replies to the others' strategies, and what they earn."""
        key = (player, *mixtures[:player], *mixtures[player + 1 :])
        if known := self._replies.get(key):
            return known
        game = self._game
        actions: Sequence[int] = range(self._shape[player])
        if len(actions) > _MAX_ACTIONS_UNSCREENED and game.comparable.dtype.kind == "f":
            rough = contract(game.normalized[player], [m.floats() for m in mixtures], player)
            actions = np.flatnonzero(rough > rough.max() - _CLEARLY_WORSE).tolist()
        values, denominator = self.values(mixtures, player, actions)
        best = max(values)
        replies = list(compress(actions, map(best.__eq__, values)))
        known = self._replies[key] = replies, ratio(best, denominator)
        return known

    def values(
        self, mixtures: Sequence[WholeWeights], player: int, actions: Sequence[int]
    ) -> tuple[list[int], int]:
        """What some of the player's actions earn, as numerators and their denominator."""
        if self._lines:
            other = mixtures[1 - player]
            lines = zip(*map(self._lines[player].__getitem__, other.actions), strict=False)
            values = [sum(map(mul, line, other.weights)) for line in lines]
            return list(map(values.__getitem__, actions)), self._game.denominator * other.total
        axes: list[Any] = [mixture.actions for mixture in mixtures]
        axes[player] = actions
        # As `np.ix_`, whose checks would cost more than the rest of a small assessment.
        index = [np.array(own, ndmin=len(axes) - axis).T for axis, own in enumerate(axes)]
        table, denominator = self._game.exact_part((player, *index))
        weights = [np.array(mixture.weights, dtype=object) for mixture in mixtures]
        denominator *= math.prod(mixture.total for mixture in mixtures) // mixtures[player].total
        return contract(table.astype(object), weights, player).tolist(), denominator

    def _in_floats(self, mixtures: list[Floats]) -> Assessment:
        if not all(p.min() >= 0 and abs(p.sum() - 1) <= _FLOAT_SLACK for p in mixtures):
            raise InputError("A strategy's probabilities must not be negative, and must sum to 1.")
        payoffs, gains = [], []
        game, cell = self._game, likeliest_cell(mixtures)
        for player, (low, high) in enumerate(game.bounds):
            values = contract(centred(game, player, cell), mixtures, player)
            spread, there = float(high - low), float(game.floats[player, *cell])
            payoffs.append(there + spread * float(values @ mixtures[player]))
            gains.append(spread * float((values.max() - values) @ mixtures[player]))
        return Assessment(tuple(payoffs), tuple(gains))
