"""The scores of pairs, and the ranking that they give."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.dispatch import Pairs
from ludens.runtime.budget import current_budget

_DIGITS = 12


class Scores:
    """What is known so far, as ``[player, first entrant, second entrant]``; NaN where nothing is.

    Attributes:
        matches: ``[first entrant, second entrant]``, how many a sampled score rests on, or else 0.
        stakes: The size of the payoffs behind a score, and so of its rounding errors.
        twin_covariances: Of the two seats' estimates when an entrant meets itself.
    """

    def __init__(self, size: int, total: int, *, symmetric: bool) -> None:
        self.payoffs, self.cooperation, self.errors, self.stakes = np.full(
            (4, 2, size, size), np.nan
        )
        self.exact = np.zeros((size, size), bool)
        self.matches = np.zeros((size, size), int)
        self.twin_covariances = np.zeros(size)
        self.symmetric, self._done, self._total = symmetric, 0, total

    def enter(
        self,
        pairs: Pairs,
        payoffs: Floats,
        stakes: Floats,
        covariances: Floats | None = None,
        cooperation: Floats | None = None,
        matches: int = 0,
    ) -> None:
        """Enter pairs that are exact or, with the covariances of their two payoffs, sampled.

        Payoffs, stakes and cooperation are ``[player, pair]``.
        """
        first, second = pairs.T
        cooperation = np.full_like(payoffs, np.nan) if cooperation is None else cooperation
        variances, twins = np.zeros((2, len(pairs))), first == second
        if covariances is not None:
            variances += covariances.diagonal(axis1=1, axis2=2).T
            self.twin_covariances[first[twins]] = covariances[twins, 0, 1]
        if self.symmetric and twins.any():
            # Both seats estimate the same score.
            payoffs[:, twins] = payoffs[:, twins].mean(axis=0)
            cooperation[:, twins] = cooperation[:, twins].mean(axis=0)
            stakes[:, twins] = stakes[:, twins].max(axis=0)
            if covariances is not None:
                pooled = covariances[twins].mean(axis=(1, 2))
                variances[:, twins] = self.twin_covariances[first[twins]] = pooled
        for matrix, values in (
            (self.payoffs, payoffs),
            (self.stakes, stakes),
            (self.cooperation, np.minimum(cooperation, 1)),
            (self.errors, np.sqrt(np.maximum(variances, 0))),
        ):
            matrix[:, first, second] = values
            if self.symmetric:
                matrix[:, second, first] = values[::-1]
        for cells in [(first, second), (second, first)][: 1 + self.symmetric]:
            self.exact[cells], self.matches[cells] = covariances is None, matches
        self._done += len(pairs)
        current_budget().report(f"{self._done:,} of {self._total:,} pairs")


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
    names: tuple[str, ...], meetings: NDArray[np.bool_], scores: Scores, *, two_actions: bool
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
    variances += variances if scores.symmetric else 2 * scores.twin_covariances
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
            float(cooperation[entrant]) if two_actions else None,
        )
        for entrant, name in enumerate(names)
    )
    return tuple(sorted(standings, key=lambda standing: (standing.rank or math.inf, standing.name)))
