"""The scale against which a player's regret is called small.

A share of the whole range of payoffs will not do: one forbidden move that costs a million would
make any play look like an equilibrium. So the range counts only as far as the play bears it out.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Floats, Number
from ludens.games.profiles import centred, likeliest_cell

# In games without outlying payoffs, poker among them, the range is below this many spreads.
_SPREADS_PER_RANGE = 16
_CLIFF = 64


def stakes(payoffs: Floats, chances: Floats) -> float:
    """The range of a player's payoffs, cut down where most of it lies far from the play.

    Args:
        payoffs: What the player gets in each outcome of the game.
        chances: The probability of each outcome under the play that is being judged.

    Example:
        >>> stakes(np.array([3.0, 0, 5, 1]), np.array([0.0, 0, 0, 1]))
        5.0
        >>> stakes(np.array([3.0, 0, 5, 1, -999_999]), np.array([0.0, 0, 0, 1, 0]))
        16.0
        >>> stakes(np.array([1.0, -1, *range(10**6, 10**6 + 8)]), np.repeat([0.5, 0], [2, 8]))
        32.0
    """
    payoffs, chances = np.ravel(payoffs), np.ravel(chances)
    whole = float(np.ptp(payoffs))
    # A long dot product would wake BLAS's threads, which costs more than the sum itself.
    distances = np.abs(payoffs - np.einsum("i,i", payoffs, chances))
    spread = float(np.einsum("i,i", distances, chances))
    if _SPREADS_PER_RANGE * spread < whole:
        # Nearly certain play has no spread of its own, so the payoffs near to it give the unit.
        steps = np.sort(np.abs(np.unique(payoffs) - payoffs[distances.argmin()]))[1:]
        # However many payoffs lie beyond a cliff, none is near. The least step may be a fluke.
        cliffs = steps[1:] > _CLIFF * steps[:-1]
        cliffs[:1] = steps[1:2] > _CLIFF**2 * steps[:1]
        steps = steps[: cliffs.argmax() + 1] if cliffs.any() else steps
        spread = max(spread, float(steps[len(steps) // 4 if len(steps) > 4 else 0]))
    return min(whole, _SPREADS_PER_RANGE * spread)


def table_stakes(game: NormalForm, profile: Sequence[Sequence[Number]]) -> list[float]:
    """Each player's `stakes` when everybody plays as in the profile."""
    pairs = zip(game.bounds, stake_shares(game, profile), strict=True)
    return [float(high - low) * share for (low, high), share in pairs]


def stake_shares(game: NormalForm, profile: Sequence[Any]) -> list[float]:
    """`table_stakes` as shares of each player's range."""
    mixtures = [np.asarray(own, dtype=np.float64) for own in profile]
    chances, cell = reduce(np.multiply.outer, mixtures), likeliest_cell(mixtures)
    return [stakes(centred(game, player, cell), chances) for player in range(len(mixtures))]
