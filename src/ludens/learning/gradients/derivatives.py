"""The partials and the game Hessian at a profile, and what they say about play near it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import contract
from ludens.learning.profiles import items_of, profile_of
from ludens.library import load_table
from ludens.results import Result
from ludens.results.values import counted
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_HESSIAN_LOGITS


def softmax(logits: Floats) -> Floats:
    """Probabilities. Logits of +∞ share all of it equally."""
    top = logits.max()
    with np.errstate(over="ignore"):
        weights = (logits == top).astype(float) if top == np.inf else np.exp(logits - top)
    return weights / weights.sum()


def point_of(game: NormalForm, profile: Any, logits: Any) -> list[Floats]:
    """The profile, given as itself or as its free logits, in one list or in one per player."""
    if (profile is None) == (logits is None):
        raise InputError("Give either a profile of probabilities or logits.")
    if logits is None:
        return [own / own.sum() for own in profile_of(game, profile, "The profile")]
    sizes = [size - 1 for size in game.shape]
    wrong = InputError(
        f"Give {counted(sum(sizes), 'logit')}: a number for each action but a player's first."
    )
    try:
        parts = [np.array(part, float, ndmin=1) for part in items_of(logits)]
        free = np.concatenate([[], *parts])
    except (TypeError, ValueError, OverflowError):
        raise wrong from None
    lengths = [len(part) for part in parts]
    if lengths not in (sizes, [1] * sum(sizes)) or np.isnan(free).any():
        raise wrong
    return [softmax(np.append(0, own)) for own in np.split(free, np.cumsum(sizes)[:-1])]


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
    allowed, point, gains = _located(game, profile, logits)
    return np.concatenate([own[1:] for own in slopes(allowed, point, gains)])


def game_hessian(game: Any, profile: Any = None, *, logits: Any = None) -> Floats:
    """H: ``H[i, j]`` is the derivative of ``ξ[i]`` by free logit j. Arguments as for `partials`."""
    return hessian_at(*_located(game, profile, logits))


def _located(game: Any, profile: Any, logits: Any) -> tuple[Allowed, list[Floats], list[Floats]]:
    """The user's game and point, and the `advantages` there."""
    table = load_table(game)
    point, allowed = point_of(table, profile, logits), allowed_actions(table)
    return allowed, point, advantages(allowed, point)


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
    MAX_HESSIAN_LOGITS.require(ends[-1])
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


# As a share of a player's payoff range, forbidden actions aside.
_TIE = 1e-9
# As shares of the matrix. A repeated eigenvalue of H is known only to the root of the rounding.
_ZERO_IN_S, _ZERO_IN_H = 1e-12, 1e-6
_VERDICTS = {
    "moving": None,
    "better action": "unstable",
    "strict": "stable",
    "zero Hessian": "undecided",
    "growing": "unstable",
    "zero eigenvalue": "undecided",
    "circling": "neutral",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Stability(Result):
    """The derivatives at a profile, over the free logits.

    Attributes:
        classification: By the eigenvalues of the Hessian's symmetric part: ``"stable"`` if all are
            negative, ``"unstable"`` if all are positive, ``"marginal"`` if all are zero,
            ``"indefinite"`` if they have both signs, and else ``"semidefinite"``. It concerns
            stability only at rest, and an interior equilibrium is never definite.
        verdict: The sharper test, for the gradient flow at a rest point. ``"stable"`` is a strict
            equilibrium. ``"unstable"`` means that an eigenvalue of the Hessian has a positive real
            part, or that an unplayed action earns more. ``"neutral"`` means that the eigenvalues
            are imaginary, though steps of finite size still spiral outwards. ``"undecided"`` means
            that one is zero in a direction that matters. Away from rest it is None.
        finding: What the verdict rests on, which `reason` puts in words.
        better: The player and the action that would pay more, if that is the finding.
    """

    game: NormalForm
    profile: Sequence[Floats]
    partials: Floats
    hessian: Floats
    symmetric: Floats
    antisymmetric: Floats
    symmetric_eigenvalues: Floats
    eigenvalues: NDArray[np.complex128]
    classification: str
    finding: str
    better: tuple[int, int] | None

    @property
    def verdict(self) -> str | None:
        return _VERDICTS[self.finding]

    @property
    def reason(self) -> str:
        return self._view.reason()

    @property
    def at_rest(self) -> bool:
        return self.verdict is not None

    @property
    def labels(self) -> list[str]:
        """The player and action of each free logit."""
        pairs = zip(self.game.players, self.game.actions, strict=True)
        return [f"{player}: {action}" for player, own in pairs for action in own[1:]]


def stability(game: Any, profile: Any = None, *, logits: Any = None, html: Any = None) -> Stability:
    """The partials, the game Hessian and its parts at a profile, and its stability if at rest.

    Args:
        game: Anything that `ludens.load` takes.
        profile: A list of probabilities for each player.
        logits: Instead of a profile, the free logits. They may be infinite.

    Example:
        >>> found = stability("chicken", [[0.9, 0.1], [0.9, 0.1]])
        >>> found.classification, found.verdict
        ('indefinite', 'unstable')
    """
    allowed, point, gains = _located(game, profile, logits)
    played = [np.where(p > 0, gain, 0) for p, gain in zip(point, gains, strict=True)]
    at_rest = all(np.abs(own).max() <= _TIE for own in played)
    # At rest the diagonal blocks are zero, and rounding must not make S definite.
    kept = [0 * own for own in played] if at_rest else played
    hessian = hessian_at(allowed, point, kept)
    symmetric, antisymmetric = hessian_parts(hessian)
    spectrum = np.linalg.eigvalsh(symmetric).astype(np.float64)
    eigenvalues = np.sort_complex(np.linalg.eigvals(hessian)).astype(np.complex128)
    finding, better = _finding(gains, hessian, eigenvalues) if at_rest else ("moving", None)
    result = Stability(
        game=allowed.whole,
        profile=point,
        partials=np.concatenate([own[1:] for own in slopes(allowed, point, kept)]) + 0.0,
        hessian=hessian,
        symmetric=symmetric,
        antisymmetric=antisymmetric,
        symmetric_eigenvalues=spectrum,
        eigenvalues=eigenvalues,
        classification=_classified(spectrum, _ZERO_IN_S * np.abs(hessian).max(initial=0)),
        finding=finding,
        better=better,
    )
    if html is not None:
        result.to_html(html)
    return result


def _classified(spectrum: Floats, zero: float) -> str:
    negative, positive = spectrum < -zero, spectrum > zero
    if negative.any() == positive.any():
        return "indefinite" if negative.any() else "marginal"
    return "stable" if negative.all() else "unstable" if positive.all() else "semidefinite"


def _finding(
    gains: Sequence[Floats], hessian: Floats, eigenvalues: NDArray[np.complex128]
) -> tuple[str, tuple[int, int] | None]:
    """H is blind along an infinite logit, so there the payoffs of the unplayed actions decide."""
    for player, own in enumerate(gains):
        if own.max() > _TIE:
            return "better action", (player, int(own.argmax()))
    if all(np.count_nonzero(own >= -_TIE) == 1 for own in gains):
        return "strict", None
    if not hessian.any():
        return "zero Hessian", None
    from scipy.linalg import matrix_balance

    # Balanced, so that one player's large units do not hide the growth.
    with np.errstate(invalid="ignore"):
        zero = _ZERO_IN_H * np.abs(matrix_balance(hessian, permute=False)[0]).max()
    if eigenvalues.real.max() > zero:
        return "growing", None
    close = sum(np.count_nonzero(own >= -_TIE) - 1 for own in gains)
    if np.count_nonzero(np.abs(eigenvalues.imag) > zero) < close:
        return "zero eigenvalue", None
    return "circling", None
