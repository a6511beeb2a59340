"""The partials ξ and the game Hessian H, in which row i differentiates player i's own payoff."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games.numbers import Floats
from ludens.games.profiles import contract
from ludens.learning.gradients.points import point_of
from ludens.library import load_table
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_HESSIAN_LOGITS

# A difference of normalised payoffs below this is rounding.
_ROUNDING = 1e-14


def partials(game: Any, profile: Any = None, *, logits: Any = None) -> Floats:
    """ξ: for each free logit, the derivative of its player's expected payoff.

    Args:
        game: Anything that `ludens.load` takes.
        profile: A list of probabilities for each player.
        logits: Instead of a profile, the free logits. They may be infinite.

    Example:
        >>> partials("prisoners-dilemma", logits=[0, 0]).tolist()
        [0.375, 0.375]
    """
    table = load_table(game)
    point = point_of(table, profile, logits)
    game = allowed_actions(table)
    return np.concatenate([own[1:] for own in slopes(game, point, advantages(game, point))])


def game_hessian(game: Any, profile: Any = None, *, logits: Any = None) -> Floats:
    """H: ``H[i, j]`` is the derivative of ``ξ[i]`` by free logit j. Arguments as for `partials`."""
    table = load_table(game)
    point = point_of(table, profile, logits)
    game = allowed_actions(table)
    return hessian_at(game, point, advantages(game, point))


def hessian_parts(hessian: Floats) -> tuple[Floats, Floats]:
    """The symmetric part S, which attracts or repels, and the antisymmetric A, which rotates."""
    matrix = np.asarray(hessian, float)
    return (matrix + matrix.T) / 2, (matrix - matrix.T) / 2


def advantages(game: Allowed, point: Sequence[Floats]) -> list[Floats]:
    """What each action earns above its player's strategy, as a share of the payoff range."""
    values = (contract(own, point, player) for player, own in enumerate(game.normalized))
    return [_centred(own, mixture) for own, mixture in zip(values, point, strict=True)]


def slopes(game: Allowed, point: Sequence[Floats], gains: Sequence[Floats]) -> list[Floats]:
    """Each player's partials by all of its logits, the pinned one included."""
    return [unit * p * gain for unit, p, gain in zip(game.spreads, point, gains, strict=True)]


def hessian_at(game: Allowed, point: Sequence[Floats], gains: Sequence[Floats]) -> Floats:
    ends = np.cumsum([0, *(len(own) - 1 for own in point)])
    if ends[-1] > MAX_HESSIAN_LOGITS:
        raise InputError(
            f"A Hessian has at most {MAX_HESSIAN_LOGITS:,} free logits, not {ends[-1]:,}."
        )
    hessian, units = np.zeros((ends[-1], ends[-1])), game.spreads
    spans = [slice(*ends[i : i + 2]) for i in range(len(point))]
    for span, p, slope in zip(spans, point, slopes(game, point, gains), strict=True):
        hessian[span, span] = (np.diag(slope) - np.outer(p, slope) - np.outer(slope, p))[1:, 1:]
    for i, j in permutations(range(len(point)), 2):
        pair = np.moveaxis(game.normalized[i], (i, j), (0, 1))
        for k in reversed(range(len(point))):
            if k not in (i, j):
                pair = pair @ point[k]
        interaction = _centred(_centred(pair, point[j]).T, point[i]).T
        interaction[np.abs(interaction) < _ROUNDING] = 0
        block = units[i] * np.outer(point[i], point[j]) * interaction
        hessian[spans[i], spans[j]] = block[1:, 1:]
    return hessian + 0.0


def _centred(values: Floats, mixture: Floats) -> Floats:
    """Less their mean along the last axis, without losing digits near a pure strategy."""
    gaps = values - values[..., mixture.argmax(), None]
    return gaps - (gaps @ mixture)[..., None]
