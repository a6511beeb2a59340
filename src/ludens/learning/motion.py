"""Two signs that play has converged: it has stopped moving, and nobody has a reason to move on.

Neither compares a payoff with the range of the payoffs. A gain that is small beside that range
still moves a learner all the way, only slowly.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats, quotients
from ludens.learning.job import independent
from ludens.learning.profiles import by_player

# The probability that play which has converged may still move.
NEAR = 0.05
# The share of points that must be near: explorers stray at times.
MOSTLY = 0.8
# Motion that does not die away is taken to last until the run is so many times as long.
_HORIZON = 1_000
# Rest is also small beside the way that play has come, or a slow learner would seem to be at it.
_SHARE_OF_WAY, _ROUNDING = 0.05, 1e-12
_STRAIGHT = 0.9
_FEWEST_CROSSINGS = 3
_MAX_RIVALS = 8

Flags = NDArray[np.bool_]


class Path:
    """``play[point, run, profile]`` after each of `rounds`, which grow about geometrically."""

    def __init__(self, rounds: Any, play: Floats, shape: Sequence[int]) -> None:
        self._rounds, self.play = np.asarray(rounds), play
        self._firsts = np.cumsum([0, *shape[:-1]])
        self.centre: Floats = np.median(self.since(2), axis=0)

    def since(self, factor: float, until: float = 1) -> Floats:
        """The points from the last round over `factor` to the last round over `until`."""
        first, last = self._rounds.searchsorted(self._rounds[-1] / np.array([factor, until]))
        return self.play[first : last + 1]

    def apart(self, first: Floats, second: Floats) -> Floats:
        """The most probability that any player must move to get from one profile to the other."""
        return np.add.reduceat(np.abs(first - second), self._firsts, axis=-1).max(axis=-1) / 2

    def stays(self, factor: float) -> Flags:
        """Whether play is near its `centre` at the end, and mostly `since` that factor."""
        close = self.apart(self.since(factor), self.centre) <= NEAR
        return close[-1] & (close.mean(axis=0) >= MOSTLY)

    def is_at_rest(self) -> Flags:
        """Whether all the motion that is to come, by extrapolation, leaves play near."""
        way = self.apart(self.play.max(axis=0), self.play.min(axis=0))
        small = _SHARE_OF_WAY * way + _ROUNDING
        tremor = np.median(self.apart(self.since(2), self.centre), axis=0)
        # Long stretches see through noise, and short ones see play that came to rest of late.
        slowed = self._slows(2, small) | self._slows(2 ** (1 / 3), small / 3)
        return slowed & (tremor <= 2 * small) & ~self._speeds_up()

    def _slows(self, factor: float, small: Floats) -> Flags:
        stretches = (self.since(factor ** (k + 1), factor**k) for k in range(3))
        last, middle, first = (np.median(stretch, axis=0) for stretch in stretches)
        late, early = self.apart(last, middle), self.apart(middle, first)
        # The sum of a geometric series, which fits a power of time and overrates an exponential.
        most = np.log(_HORIZON) / np.log(factor)
        steps = late / np.maximum(early - late, late / most + _ROUNDING)
        return (late * np.maximum(steps, 1) <= NEAR) & (late <= small)

    def _speeds_up(self) -> Flags:
        """Whether play ends in a straight line and ever faster, as it does on leaving a saddle."""
        points = np.array([self.since(2 ** (k / 6))[0] for k in range(3, -1, -1)])
        steps = self.apart(points[1:], points[:-1])
        straight = self.apart(points[0], points[-1]) >= _STRAIGHT * steps.sum(axis=0)
        return straight & (steps[-1] > steps[0] + _ROUNDING)

    def swing(self) -> Floats:
        """``[run, player]``: the widest late range over which a probability went to and fro."""
        late = self.since(4)
        low, swing = late.min(axis=0), np.ptp(late, axis=0)
        side, crossings = np.zeros((2, *low.shape), int)
        for point in self.since(100):
            now = (point >= low + 0.7 * swing).astype(int) - (point <= low + 0.3 * swing)
            crossings += now * side < 0
            side = np.where(now, now, side)
        recurring = swing * (crossings >= _FEWEST_CROSSINGS)
        recurring = np.maximum.reduceat(recurring, self._firsts, axis=1)
        # A tremor on top of a drift is no cycle.
        return recurring * (2 * recurring.max(axis=1) >= swing.max(axis=1))[:, None]


def shortfalls(game: NormalForm, player: int) -> Floats:
    """``[the others' joint move, own action]``: what the best reply pays more, from 0 to 1.

    The differences are exact, so an outlying payoff costs the others no digits.
    """
    table = np.moveaxis(game.comparable[player], player, -1).reshape(-1, game.shape[player])
    if table.dtype.kind == "f":
        gaps = table.max(axis=1, keepdims=True) / 2 - table / 2
        return gaps / (gaps.max() or 1)
    gaps = table.max(axis=1, keepdims=True) - table
    return quotients(gaps, int(gaps.max()) or 1)


def replies_well(game: NormalForm, play: Floats, floors: Sequence[float] | None = None) -> Flags:
    """``[run, player]``: whether nearly all its probability is on best replies to nearby play.

    Args:
        floors: Each player's chance of a random move, for which it is not blamed.
    """
    mixtures = by_player(play, game.shape)
    floors = floors or [0.0] * len(mixtures)
    meant = list(map(intended, mixtures, floors))
    # Actions that are dying out may be all that makes one reply better than another.
    limits = [
        _without_rare(own) * (1 - floor) + floor / own.shape[1]
        for own, floor in zip(meant, floors, strict=True)
    ]
    well = np.zeros((len(play), len(mixtures)), bool)
    for player, own in enumerate(meant):
        table = shortfalls(game, player)
        for others in mixtures, limits:
            if not (doubted := ~well[:, player]).any():
                break
            beliefs = independent([each[doubted] for each in others], player)
            well[doubted, player] = (own[doubted] * _inferior(table, beliefs)).sum(axis=1) <= NEAR
    return well


def intended(mixtures: Floats, floor: float) -> Floats:
    """The mixtures without a player's random moves."""
    if floor in (0, 1):
        return mixtures
    above = np.maximum(mixtures - floor / mixtures.shape[-1], _ROUNDING**2)
    return above / above.sum(axis=-1, keepdims=True)


def _without_rare(mixtures: Floats) -> Floats:
    rising = np.sort(mixtures, axis=1)
    rare = (rising.cumsum(axis=1) <= NEAR).sum(axis=1, keepdims=True)
    kept = mixtures * (mixtures >= np.take_along_axis(rising, rare, axis=1))
    return kept / kept.sum(axis=1, keepdims=True)


def _inferior(table: Floats, beliefs: Floats) -> Flags:
    """``[run, action]``: whether a rival pays more even if each belief is a tenth off."""
    met = np.flatnonzero(beliefs.any(axis=0))
    table, beliefs = table[met], beliefs[:, met]
    losses = beliefs @ table
    inferior = np.zeros(losses.shape, bool)
    rivals = np.argsort(losses, axis=1)[:, :_MAX_RIVALS]
    for rival in np.unique(rivals):
        runs, gaps = (rivals == rival).any(axis=1), table - table[:, [rival]]
        inferior[runs] |= beliefs[runs] @ (gaps - 2 * NEAR * np.abs(gaps)) > 0
    return inferior
