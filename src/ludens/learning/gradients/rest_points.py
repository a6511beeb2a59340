"""`stability`: what the derivatives at a profile say about gradient play near it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import allowed_actions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.gradients.derivatives import advantages, hessian_at, hessian_parts, slopes
from ludens.learning.gradients.points import point_of
from ludens.library import load_table
from ludens.results import Result
from ludens.runtime.errors import quoted

# As a share of a player's payoff range, forbidden actions aside.
_TIE = 1e-9
# As shares of the matrix. A repeated eigenvalue of H is known only to the root of the rounding.
_ZERO_IN_S, _ZERO_IN_H = 1e-12, 1e-6


@dataclass(frozen=True, kw_only=True, eq=False)
class Stability(Result):
    """The derivatives at a profile, over the free logits.

    Attributes:
        classification: By the eigenvalues of S: ``"stable"``, ``"unstable"``, ``"marginal"``,
            ``"indefinite"`` or ``"semidefinite"``. It concerns stability only at rest.
        verdict: For the gradient flow at a rest point: ``"stable"``, ``"unstable"``, ``"neutral"``
            or ``"undecided"``. Elsewhere None.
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
    verdict: str | None
    reason: str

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
    table = load_table(game)
    point = point_of(table, profile, logits)
    allowed = allowed_actions(table)
    gains = advantages(allowed, point)
    played = [np.where(p > 0, gain, 0) for p, gain in zip(point, gains, strict=True)]
    at_rest = all(np.abs(own).max() <= _TIE for own in played)
    # At rest the diagonal blocks are zero, and rounding must not make S definite.
    kept = [0 * own for own in played] if at_rest else played
    hessian = hessian_at(allowed, point, kept)
    symmetric, antisymmetric = hessian_parts(hessian)
    spectrum = np.linalg.eigvalsh(symmetric).astype(np.float64)
    eigenvalues = np.sort_complex(np.linalg.eigvals(hessian)).astype(np.complex128)
    verdict, reason = None, "some logit is still moving"
    if at_rest:
        verdict, reason = _verdict(table, point, gains, hessian, eigenvalues)
    result = Stability(
        game=table,
        profile=point,
        partials=np.concatenate([own[1:] for own in slopes(allowed, point, kept)]) + 0.0,
        hessian=hessian,
        symmetric=symmetric,
        antisymmetric=antisymmetric,
        symmetric_eigenvalues=spectrum,
        eigenvalues=eigenvalues,
        classification=_classified(spectrum, _ZERO_IN_S * np.abs(hessian).max(initial=0)),
        verdict=verdict,
        reason=reason,
    )
    if html is not None:
        result.to_html(html)
    return result


def _classified(spectrum: Floats, zero: float) -> str:
    negative, positive = spectrum < -zero, spectrum > zero
    if negative.any() == positive.any():
        return "indefinite" if negative.any() else "marginal"
    return "stable" if negative.all() else "unstable" if positive.all() else "semidefinite"


def _verdict(
    game: NormalForm,
    point: Sequence[Floats],
    gains: Sequence[Floats],
    hessian: Floats,
    eigenvalues: NDArray[np.complex128],
) -> tuple[str, str]:
    """H is blind along an infinite logit, so there the payoffs of the unplayed actions decide."""
    for player, actions, own in zip(game.players, game.actions, gains, strict=True):
        if own.max() > _TIE:
            better = quoted(actions[own.argmax()])
            return "unstable", f"{quoted(player)} does better by {better}, once it is ever tried"
    if all(np.count_nonzero(own >= -_TIE) == 1 for own in gains):
        return "stable", "it is a strict equilibrium"
    if not hessian.any():
        return "undecided", "the Hessian is zero, and a player has more than one best reply"
    from scipy.linalg import matrix_balance

    # Balanced, so that one player's large units do not hide the growth.
    with np.errstate(invalid="ignore"):
        zero = _ZERO_IN_H * np.abs(matrix_balance(hessian, permute=False)[0]).max()
    if eigenvalues.real.max() > zero:
        return "unstable", "an eigenvalue of the Hessian has a positive real part"
    close = sum(np.count_nonzero(own >= -_TIE) - 1 for own in gains)
    if np.count_nonzero(np.abs(eigenvalues.imag) > zero) < close:
        return "undecided", "no eigenvalue of the Hessian has a positive real part, but one is zero"
    return "neutral", "the Hessian's eigenvalues are imaginary, so to first order play circles it"
