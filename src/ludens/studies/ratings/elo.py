"""Elo ratings by maximum likelihood, which is the model of Bradley and Terry.

The maximum exists just when every agent has taken points from every other, directly or through
others (Zermelo 1929, Ford 1957). Otherwise the likelihood keeps rising as some gaps grow.
"""

import math
from dataclasses import dataclass

import numpy as np

from ludens.formats.matches import Results
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.studies.ratings.graphs import components, reachable

POINTS = 400 / math.log(10)
_SETTLED = 1e-10


@dataclass(frozen=True)
class Elo:
    """The ratings average 0 over those that are finite.

    Attributes:
        ratings: Infinite for an agent that stands wholly above or below the largest set that has
            ratings, and NaN for one that cannot be placed at all.
        errors: Standard errors, which are NaN unless the matches were counted.
    """

    ratings: Floats
    errors: Floats


def elo(results: Results, prior: float) -> Elo:
    """With a prior, each agent has also drawn so many matches with one of average strength."""
    size = len(results.names)
    ratings, errors = np.full((2, size), np.nan)
    reach = reachable((results.points > 0) | (prior > 0))
    if len(rated := components(reach)[0]) > 1:
        ratings[reach[:, rated[0]]], ratings[reach[rated[0]]] = math.inf, -math.inf
        own = results.among(rated)
        fitted = strengths(own.points, prior)
        ratings[rated] = POINTS * (fitted - fitted.mean())
        if results.counted:
            errors[rated] = POINTS * _standard_errors(own, fitted, prior)
    return Elo(ratings, errors)


def chances(strength: Floats) -> Floats:
    """``[agent, opponent]``: the share of the points that the model expects."""
    return _logistic(strength[..., None] - strength[..., None, :])


def strengths(points: Floats, prior: float) -> Floats:
    """The maximum, in natural log-odds, by Newton's method. It must exist."""
    matches, strength = points + points.T, np.zeros(len(points))

    def slope(at: Floats) -> Floats:
        expected = chances(at)
        surprise = (points * expected.T - points.T * expected).sum(axis=1)
        return surprise + prior * (0.5 - _logistic(at))

    while True:
        current_budget().check()
        step = np.linalg.solve(information(matches, strength, prior), slope(strength))
        # The likelihood is concave, so a step that ends on a rising slope has gained.
        while (length := np.abs(step).max()) > _SETTLED and slope(strength + step) @ step < 0:
            step *= 0.9 if length < 0.1 else 0.5
        strength += step
        if not length > _SETTLED:
            return strength


def _logistic(odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -odds))


def _laplacian(weights: Floats) -> Floats:
    return np.diag(weights.sum(axis=1)) - weights


def information(matches: Floats, strength: Floats, prior: float) -> Floats:
    """Fisher's information about the strengths."""
    expected = chances(strength)
    among = _laplacian(matches * expected * expected.T)
    if prior:
        return among + np.diag(prior * _logistic(strength) * _logistic(-strength))
    # Only differences matter, and this term holds the mean still.
    return among + among.diagonal().mean() / len(strength)


def _standard_errors(results: Results, strength: Floats, prior: float) -> Floats:
    """The sandwich estimate, since matches that can be drawn vary less than the model's do."""
    expected = chances(strength)
    variances = results.matches * expected * expected.T
    # One more decisive match is imagined, so that a few draws do not pass for certainty.
    spared = variances * np.minimum(results.draws / (4 * variances + 1), 0.99)
    bend = information(results.matches, strength, prior)
    inverse = np.linalg.inv(bend)
    centred = inverse - inverse.mean(axis=0)
    return np.sqrt((centred @ (bend - _laplacian(spared)) * centred).sum(axis=1))
