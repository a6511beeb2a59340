"""A typed game as one in which each type faces an adversary, who picks the state.

A type's least score is what it gets when an adversary picks the worst case, so an equilibrium is
a point at which every type and every adversary mixes only its best choices. For safety levels a
case is a state. The best payoff in a state is a maximum, and so not linear in the others'
strategies: for regret and ratio a case is therefore a state together with the action to be
compared with. Either way the type just maximises its payoff, with states weighted as its
adversary picks them. For Bayes-Nash the prior gives the weights, and there is no adversary.

One vector holds every type's probabilities, and then every adversary's.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.typed.criteria import BAYES, RATIO, SAFETY, agents
from ludens.games.numbers import Floats
from ludens.games.typed import TypedGame

Array = NDArray[Any]
# A range of so many times what own actions change would drown those changes.
_DWARFING = 16
# Keeps divisors within floating point. A game this lopsided is still checked exactly.
_TINY = Fraction(1, 10**100)


@dataclass(frozen=True)
class _Stakes:
    """One player's payoffs, moved into [0, 1] in ways that change no best choice.

    Attributes:
        tables: ``[state, a0, a1, ...]``.
        chances: For Bayes-Nash, each state's probability given the player's type in it.
        slope, floors: For ratios. With U earned and V the compared action's value, the adversary
            gets ``(V - U) / (slope * (V + U) + floors[state])``, which falls as the ratio rises.
    """

    tables: Array
    chances: Array
    slope: Array
    floors: Array

    def floats(self) -> "_Stakes":
        return replace(self, **{key: own.astype(np.float64) for key, own in vars(self).items()})


def unknowns(game: TypedGame, concept: str) -> int:
    """The length of the vector."""
    own = sum(game.shape[player] for player, _ in agents(game))
    return own + len(game.states) * sum(_cases(concept, size) for size in game.shape)


def _cases(concept: str, actions: int) -> int:
    return {BAYES: 0, SAFETY: 1}.get(concept, actions)


class Adversaries:
    """The value of every choice as a function of the vector.

    Attributes:
        owner: For each entry, the number of the type or adversary whose choice it is.
        played: How many entries belong to types.
    """

    def __init__(self, game: TypedGame, concept: str) -> None:
        self.game, self._concept = game, concept
        owner: list[int] = []
        # For each player, ``[state, choice]``: the entries of its type and of the adversary.
        self._actions = [np.zeros((len(game.states), size), np.intp) for size in game.shape]
        self._cases = [own[:, : _cases(concept, own.shape[1])].copy() for own in self._actions]
        for player, kind in agents(game):
            self._actions[player][list(game.possible[player][kind])] = _claimed(
                owner, (game.shape[player],)
            )
        self.played = len(owner)
        for player, kind in agents(game) if concept != BAYES else ():
            states = list(game.possible[player][kind])
            self._cases[player][states] = _claimed(owner, self._cases[player][states].shape)
        self.owner = np.array(owner)
        self.membership = np.eye(owner[-1] + 1)[self.owner]
        self.starts = self.membership.argmax(axis=0)
        self._exact = [self._stakes(player) for player in range(len(game.shape))]

    @cached_property
    def _floats(self) -> list[_Stakes]:
        return [own.floats() for own in self._exact]

    def _stakes(self, player: int) -> _Stakes:
        game = self.game
        tables = game.payoffs[:, player].copy()
        chances = np.array(game.prior or [Fraction(1)] * len(tables), dtype=object)
        lows, highs = np.array([own.bounds[player] for own in game.tables], dtype=object).T
        if self._concept not in (SAFETY, RATIO):
            # Only differences between own actions count here, so what others alone move can go.
            differences = tables - tables.min(axis=1 + player, keepdims=True)
            widths = differences.reshape(len(tables), -1).max(axis=1)
            if 0 < _DWARFING * widths.max() < (highs - lows).max():
                tables, lows, highs = differences, 0 * widths, widths
        slope, floors = np.zeros((2, len(tables), 1), object)
        for states in map(list, game.possible[player]):
            low, spans = lows[states], highs[states] - lows[states]
            if self._concept == SAFETY:
                low[:] = low.min()
                spans[:] = highs[states].max() - low[0]
            if self._concept == RATIO:
                spans = np.where(spans > 0, spans, low)
                # Payoffs far from zero have ratios close together, which this spreads out.
                gain = 1 + (low / spans).min()
                slope[states, 0] = 1 / gain
                floors[states, 0] = [min(max(2 * k / gain, _TINY), 1 / _TINY) for k in low / spans]
            else:
                spans[:], floors[states] = spans.max() or 1, 1
            tables[states] = ((tables[states].T - low) / spans).T
            chances[states] /= chances[states].sum() or 1
        return _Stakes(tables, chances, slope, floors)

    def values(self, point: Array) -> Array:
        """What each choice is worth to its owner; exactly, at a point of Fractions."""
        return self._evaluated(point, None)

    def linearized(self, point: Floats) -> tuple[Floats, Floats]:
        """The values, and ``slopes[j, k]``: how value j grows with entry k."""
        slopes = np.zeros((len(point), len(point)))
        return self._evaluated(point, slopes), slopes

    def _evaluated(self, point: Array, slopes: Floats | None) -> Array:
        values = np.zeros(len(point), point.dtype)
        mixtures = [point[own] for own in self._actions]
        for player, stakes in enumerate(self._exact if point.dtype == object else self._floats):
            own, cases = self._actions[player], self._cases[player]
            weights = (stakes.chances if self._concept == BAYES else point[cases].sum(1))[:, None]
            worth = _averaged(stakes.tables, mixtures, [player])
            np.add.at(values, own, weights * worth)
            earned = (worth * mixtures[player]).sum(axis=1, keepdims=True)
            compares = int(self._concept != SAFETY)
            compared = compares * worth[:, : cases.shape[1]]
            divisors = stakes.slope * (compared + earned) + stakes.floors
            values[cases] = harm = (compared - earned) / divisors
            if slopes is None:
                continue
            by_compared = (compares * (1 - stakes.slope * harm) / divisors)[..., None]
            by_earned = ((-1 - stakes.slope * harm) / divisors)[..., None]
            slopes[own[..., None], cases[:, None]] = worth[..., None]
            slopes[cases[..., None], own[:, None]] = by_earned * worth[:, None]
            for other, theirs in enumerate(self._actions):
                if other != player:
                    pairs = _averaged(stakes.tables, mixtures, [player, other])
                    np.add.at(slopes, (own[..., None], theirs[:, None]), weights[..., None] * pairs)
                    slopes[cases[..., None], theirs[:, None]] = (
                        by_earned * (mixtures[player][:, None] @ pairs)
                        + by_compared * pairs[:, : cases.shape[1]]
                    )
        return values

    def shortfalls(self, values: Floats) -> Floats:
        """How far each choice's value is below the best of its owner's."""
        return np.asarray(np.maximum.reduceat(values, self.starts)[self.owner] - values)

    def normalized(self, weights: Floats) -> Floats:
        return weights / (weights @ self.membership)[self.owner]


def _claimed(owner: list[int], shape: tuple[int, ...]) -> Array:
    """Entries at the end of the vector, for a new owner."""
    entries = len(owner) + np.arange(np.prod(shape)).reshape(shape)
    owner += [owner[-1] + 1 if owner else 0] * entries.size
    return entries


def _averaged(tables: Array, mixtures: list[Array], kept: list[int]) -> Array:
    """``[state, kept players' actions]``, with the others playing their mixtures."""
    operands: list[Any] = [tables, list(range(tables.ndim))]
    for player, mixture in enumerate(mixtures):
        if player not in kept:
            operands += [mixture, [0, player + 1]]
    return np.asarray(np.einsum(*operands, [0, *(player + 1 for player in kept)]))
