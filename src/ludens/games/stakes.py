"""The scale against which a player's regret is called small.

A share of the whole range of payoffs will not do: one forbidden move that costs a million would
make any play look like an equilibrium. So the range counts only as far as the play bears it out,
and as far as the player's own choices can change it: a lottery beside the game is not at stake.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Floats, Number
from ludens.games.profiles import centred, likeliest_cell

# In games without outlying payoffs, poker among them, the range is below this many spreads.
_SPREADS_PER_RANGE = 16
_CLIFF = 64
# In ordinary games, a player's own choices account for more than this share of the stakes.
_OWN_SHARE = 1 / 4
# Payoffs whose range is at most so many of their least difference have no outliers.
_FEW_STEPS = 64
# Of the range, what averaging in floats can leave of no difference at all.
_ROUNDING = 2e-15


def may_have_outliers(payoffs: NDArray[Any]) -> bool:
    """A quick test, which poker and other games of a few small payoffs fail."""
    whole = payoffs.max() - payoffs.min()
    if not whole or (payoffs.dtype.kind != "f" and whole <= _FEW_STEPS):
        return False
    return bool(whole > _FEW_STEPS * np.diff(np.unique(payoffs)).min(keepdims=True).item())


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


def stakes_of_differences(differences: Floats, chances: Floats, playing: float = 1.0) -> float:
    """The stakes of a player's choices, or 0 if they make no difference.

    Args:
        differences: How far each choice's worth is from the likeliest's, as a share of the range.
        chances: The probability that each choice is made.
        playing: The probability that anyone gets to choose.
    """
    steps = np.sort(differences[differences > _ROUNDING])
    if not len(steps):
        return 0.0
    # Nearly certain play has no spread of its own, so the lesser differences give the unit.
    unit = playing * steps[len(steps) // 4]
    return _SPREADS_PER_RANGE * float(max(np.einsum("i,i", differences, chances), unit))


def cut_to_choices(overall: float, own: float) -> float:
    """The stakes that a player's `own` choices make, if the `overall` ones dwarf them.

    A player whose choices change nothing keeps the overall stakes, as room for rounding.
    """
    return own if 0 < own < _OWN_SHARE * overall else overall


def choice_stakes(payoffs: NDArray[Any], chances: Floats, axis: int) -> float:
    """`stakes` in a table of a player who chooses along this axis. Whole payoffs lose no digits."""
    cell = np.unravel_index(chances.argmax(), chances.shape)
    overall, own = (
        stakes((payoffs - base).astype(np.float64, copy=False), chances)
        for base in (payoffs[cell], payoffs.take([cell[axis]], axis))
    )
    return cut_to_choices(overall, own)


def table_stakes(game: NormalForm, profile: Sequence[Sequence[Number]]) -> list[float]:
    """Each player's `stakes` when everybody plays as in the profile."""
    pairs = zip(game.bounds, stake_shares(game, profile), strict=True)
    return [float(high - low) * share for (low, high), share in pairs]


def stake_shares(game: NormalForm, profile: Sequence[Any]) -> list[float]:
    """`table_stakes` as shares of each player's range."""
    mixtures = [np.asarray(own, dtype=np.float64) for own in profile]
    chances, cell = reduce(np.multiply.outer, mixtures), likeliest_cell(mixtures)
    return [choice_stakes(centred(game, k, cell), chances, k) for k in range(len(mixtures))]
