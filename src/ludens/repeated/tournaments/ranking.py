"""From the scores of pairs to a ranking."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.repeated.tournaments.scoring import Scores

_DIGITS = 12


@dataclass(frozen=True)
class Standing:
    """An entrant's mean per round over all its opponents, and over both roles.

    Attributes:
        rank: From 1, and shared in a tie. None if the entrant has no opponent, or if any match of
            the tournament is unfinished.
        score: NaN unless all of the entrant's matches are finished.
        cooperation: The share of its moves that were played as C, in a 2x2 game.
    """

    rank: int | None
    name: str
    score: float
    standard_error: float
    cooperation: float | None


def resolution(scores: Floats, stakes: Floats) -> Floats:
    """How much of each score may be nothing but rounding."""
    return np.maximum(stakes * 10.0**-_DIGITS, 4 * np.spacing(np.abs(scores) + stakes))


def rounded(scores: Floats, stakes: Floats) -> Floats:
    """A player's scores without the digits that may be rounding, so that ties are exact."""
    values, positions = np.unique(scores, return_inverse=True)
    doubts = np.zeros(len(values))
    np.maximum.at(doubts, positions, resolution(scores, stakes))
    places = np.minimum(300, -np.floor(np.log10(doubts))).astype(int)
    # Near twins are merged first, or they might fall on either side of a half.
    leads = np.diff(values, prepend=-np.inf) > 10.0 ** -(places + 1)
    leaders, places = values[leads], places[leads]
    for own in np.unique(places).tolist():
        leaders[places == own] = np.round(leaders[places == own], own)
    return leaders[np.cumsum(leads) - 1][positions]


def ranking(
    names: tuple[str, ...], game: NormalForm, meetings: NDArray[np.bool_], scores: Scores
) -> tuple[Standing, ...]:
    """The entrants from best to worst, and by name in a tie."""
    matches = np.where(meetings.any(axis=1), 2.0 * meetings.sum(axis=1), np.nan)

    def totals(matrices: Floats) -> Floats:
        # Sorted, so that even the rounding is the same in whatever order the entrants are given.
        both = np.where(meetings, matrices[0] + matrices[1].T, 0)
        return np.sort(both, axis=1).sum(axis=1)

    means, cooperation = totals(scores.payoffs) / matches, totals(scores.cooperation) / matches
    variances = totals(scores.errors**2)
    # In a symmetric game the two roles are one and the same match.
    variances += variances if game.is_symmetric else 2 * scores.twin_covariances
    errors = np.sqrt(np.maximum(variances, 0)) / matches
    ranks: dict[int, int] = {}
    if not np.isnan(scores.payoffs[0][meetings]).any():
        rank, best, doubt = 0, math.inf, 0.0
        doubts = totals(resolution(scores.payoffs, scores.stakes)) / matches
        for place, entrant in enumerate(np.argsort(-means)[: np.isfinite(means).sum()].tolist(), 1):
            if means[entrant] < best - max(doubt, doubts[entrant]):
                rank, best, doubt = place, means[entrant], doubts[entrant]
            ranks[entrant] = rank
    standings = (
        Standing(
            ranks.get(entrant),
            name,
            float(means[entrant]),
            float(errors[entrant]),
            float(cooperation[entrant]) if game.shape == (2, 2) else None,
        )
        for entrant, name in enumerate(names)
    )
    return tuple(sorted(standings, key=lambda standing: (standing.rank or math.inf, standing.name)))
