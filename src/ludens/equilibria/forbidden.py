"""Forbidden actions: dominated ones whose payoffs dwarf all the others.

People rule a move out by giving it a huge cost. Dynamics that take their units from the range of
the payoffs must not take them from such a move. Other dominated actions, such as cooperating in a
dilemma, are part of the story and stay.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.reduction import Reduction
from ludens.games import NormalForm
from ludens.games.numbers import Floats, quotients
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.learning import MAX_CELLS_WITH_TIES, MAX_SEARCHED_CELLS

# A payoff dwarfs the rest if it lies outside their range by more than this many times that range.
_FAR = 8
_WIDEST = 10**300

Kept = Sequence[Sequence[int]]


class Allowed(Reduction):
    """For each player of the `whole` game, the actions that are not forbidden."""

    @property
    def actions(self) -> Kept:
        return self.kept

    @cached_property
    def forbidden(self) -> list[str]:
        """The labels of the other actions, each once."""
        pairs = zip(self.whole.actions, map(set, self.game.actions), strict=True)
        return list(dict.fromkeys(a for own, kept in pairs for a in own if a not in kept))

    @cached_property
    def bounds(self) -> list[tuple[Fraction, Fraction]]:
        """Each player's least and greatest payoff in `game`, if floats can count in that unit."""
        pairs = zip(self.game.bounds, self.whole.bounds, strict=True)
        return [
            (a, b) if (b - a) * _WIDEST > high - low else (low, high)
            for (a, b), (low, high) in pairs
        ]

    @cached_property
    def spreads(self) -> Floats:
        return np.array([float(high - low) for low, high in self.bounds])

    @cached_property
    def normalized(self) -> Floats:
        """The whole game's payoffs, with each player's `bounds` mapped onto 0 and 1."""
        if self.game is self.whole:
            return self.whole.normalized
        unit = self.whole.denominator
        return np.stack(
            [
                quotients(own - int(low * unit), int((high - low) * unit) or 1)
                for own, (low, high) in zip(self.whole.numerators, self.bounds, strict=True)
            ]
        )

    def widened(self, profiles: Floats) -> Floats:
        """Profiles of `game`, end to end along the last axis, with zeros for the other actions."""
        firsts = np.cumsum([0, *self.whole.shape])
        places = [
            first + action
            for first, own in zip(firsts, self.actions, strict=False)
            for action in own
        ]
        wide = np.zeros((*profiles.shape[:-1], firsts[-1]))
        wide[..., places] = profiles
        return wide


def allowed_actions(game: NormalForm) -> Allowed:
    """Start from the undominated actions, and add dominated ones while they are in scale.

    Example:
        >>> rows = [[3, 0, 0], [5, 1, 0], [-999, -999, -999]]
        >>> allowed_actions(NormalForm([rows, np.transpose(rows)])).actions
        [[0, 1], [0, 1]]
    """
    everything = Allowed(game, [list(range(size)) for size in game.shape])
    searchable = max(game.shape) > 2 and prod(game.shape) <= MAX_SEARCHED_CELLS
    if not searchable or not any(map(_has_gap, game.floats)):
        return everything
    rational = _surviving(game)
    kept = _without_weakly_dominated(game, rational)
    while nearest := _nearest(game, kept, rational):
        for player, action in nearest:
            kept[player] = sorted([*kept[player], action])
    allowed = Allowed(game, kept)
    if allowed.game is game:
        return everything
    # An action that only a forbidden one dominates must not come back into play.
    places = zip(kept, _surviving(allowed.game), rational, strict=True)
    sound = all({own[place] for place in left} <= set(before) for own, left, before in places)
    return allowed if sound else everything


def originals(game: NormalForm) -> list[list[int]]:
    """For each action of each player, the first of its actions that pays everyone the same."""
    found = []
    for player in range(len(game.shape)):
        firsts: dict[Any, int] = {}
        sides = (side.ravel() for side in np.moveaxis(game.comparable, player + 1, 0))
        keys = (tuple(side) if side.dtype == object else (side + 0).tobytes() for side in sides)
        found.append([firsts.setdefault(key, action) for action, key in enumerate(keys)])
    return found


def _has_gap(payoffs: Floats) -> bool:
    """A quick test that spares most games the search."""
    gaps = np.diff(np.unique(payoffs / 2))
    return len(gaps) > 1 and gaps.max() > max(gaps.sum() / (4 * _FAR), _FAR * gaps.min())


def _surviving(game: NormalForm) -> Kept:
    from ludens.equilibria.elimination import surviving_actions

    surviving = surviving_actions(game)
    current_budget().report("Working")
    return surviving


def _without_weakly_dominated(game: NormalForm, kept: Kept) -> list[list[int]]:
    """A forbidden move deep in a tree leaves its plans only weakly dominated."""
    if prod(map(len, kept)) > MAX_CELLS_WITH_TIES:
        return [list(own) for own in kept]
    left = []
    for player, own in enumerate(kept):
        rows = own_rows(game.comparable[player][np.ix_(*kept)], player)
        beaten = (((rows >= row).all(axis=1) & (rows > row).any(axis=1)).any() for row in rows)
        left.append(
            [action for action, is_beaten in zip(own, beaten, strict=True) if not is_beaten]
        )
    return left


def _nearest(game: NormalForm, kept: Kept, rational: Kept) -> list[tuple[int, int]]:
    """The further actions that are in scale with those kept, each as a player and a position."""
    players = range(len(kept))
    inner = game.floats[np.ix_(players, *kept)].reshape(len(kept), -1) / 2
    low, high = inner.min(axis=1), inner.max(axis=1)
    others, rows = [], []
    for player, size in enumerate(game.shape):
        for action in sorted(set(range(size)) - set(kept[player])):
            index = np.ix_(players, *kept[:player], [action], *kept[player + 1 :])
            paid = game.floats[index].reshape(len(kept), -1) / 2
            below, above = low - paid.min(axis=1), paid.max(axis=1) - high
            # A weakly dominated action can be played in equilibrium, so only its cost tells.
            weak = action in rational[player]
            rows.append(below * np.equal(players, player) if weak else np.maximum(below, above))
            others.append((player, action))
    if not others:
        return []
    distances = np.maximum(rows, 0)
    # Where all kept cells pay the same, the nearest other payoff gives the unit.
    units = np.where(high > low, high - low, np.where(distances, distances, np.inf).min(axis=0))
    with np.errstate(over="ignore"):
        ratios = (distances / units).max(axis=1)
    chosen = ratios <= _FAR
    # What is left must be a game, in which everyone has a choice.
    needed = np.array([len(kept[player]) < 2 for player, _ in others])
    if needed.any() and not chosen.any():
        chosen = needed & (ratios <= ratios[needed].min() * (1 + 1e-9))
    return [other for other, is_chosen in zip(others, chosen, strict=True) if is_chosen]
