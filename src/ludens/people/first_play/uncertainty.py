"""Standard errors and intervals of estimates, and which parameters the data leave open.

Parameters on a grid, which are the α of `level-1-alpha` and the τ of `cognitive-hierarchy`, get
intervals by resampling clusters. The others get sandwich errors and intervals by Student's t.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.clusters import GAME, Clusters, by_choice
from ludens.runtime.streams import stream

_RESAMPLES = 1_000
_NORMAL_QUANTILE = 1.96
# Less information than this, as a share of what could be, is none.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Uncertainty:
    """By parameter. Where the data say nothing, the interval is the parameter's whole range.

    Attributes:
        unidentified: Those for which other values would fit as well. They have no error.
        rank: How many parameters, or combinations of them, the data determine.
    """

    errors: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, list[float]] = field(default_factory=dict)
    unidentified: Sequence[str] = ()
    rank: int = 0

    def beside(self, other: "Uncertainty") -> "Uncertainty":
        return Uncertainty(
            self.errors | other.errors,
            self.intervals | other.intervals,
            [*self.unidentified, *other.unidentified],
            self.rank + other.rank,
        )


@dataclass(frozen=True)
class Derivatives:
    """Of the log likelihood: ``slopes[cell, parameter]`` for one choice, and the total curvature.

    Attributes:
        expected: The number of choices that the model expects in each cell.
    """

    slopes: Floats
    curvature: Floats
    expected: Floats


def sandwich(
    estimates: Mapping[str, float],
    ranges: Mapping[str, tuple[float, float]],
    derivatives: Derivatives,
    clusterings: Sequence[Clusters],
) -> Uncertainty:
    """The widest of the clustered errors (Liang and Zeger 1986) and that of independent choices."""
    slopes, sizes = derivatives.slopes, np.array([abs(estimates[name]) + 0.1 for name in ranges])
    information = (slopes.T * derivatives.expected) @ slopes
    basis, is_open = _determined(information, sizes, derivatives.expected.sum())
    curvature = basis.T @ -derivatives.curvature @ basis
    # At the end of a range the likelihood need not curve downwards.
    if not (np.linalg.eigvalsh(curvature) > _NEGLIGIBLE).all():
        curvature = basis.T @ information @ basis
    inverse = basis @ np.linalg.inv(curvature) @ basis.T
    # A few clusters can agree by chance, which must not beat independent choices.
    errors = np.sqrt(inverse.diagonal())
    margins = _NORMAL_QUANTILE * errors
    for clusters in _usable(clusterings, basis.shape[1]):
        own = clusters.error(slopes @ inverse)
        errors, margins = np.maximum(errors, own), np.maximum(margins, clusters.quantile * own)
    margins[is_open] = np.inf
    intervals = {
        name: [
            float(max(low, estimates[name] - margin)),
            float(min(high, estimates[name] + margin)),
        ]
        for (name, (low, high)), margin in zip(ranges.items(), margins, strict=True)
    }
    rows = list(zip(ranges, errors.tolist(), is_open, strict=True))
    return Uncertainty(
        {name: error for name, error, unknown in rows if not unknown},
        intervals,
        [name for name, _, unknown in rows if unknown],
        basis.shape[1],
    )


def _determined(information: Floats, sizes: Floats, choices: float) -> tuple[Floats, Any]:
    """The directions in which the chances change, and the parameters that have a part in others.

    The parameters are locally identified just where Fisher's information is regular (Rothenberg
    1971).
    """
    matters = information.diagonal() * sizes**2 > _NEGLIGIBLE * choices
    scales = matters / np.sqrt(np.where(matters, information.diagonal(), 1))
    amounts, directions = np.linalg.eigh(information * np.outer(scales, scales))
    is_flat = amounts < _NEGLIGIBLE
    is_open = (np.abs(directions[:, is_flat]) > 0.01).any(axis=1)
    return scales[:, None] * directions[:, ~is_flat], is_open


def _usable(clusterings: Sequence[Clusters], parameters: int) -> list[Clusters]:
    """A model can pass through as many games as it has parameters, which then show no error."""
    return [own for own in clusterings if len(own) > (parameters if own.name == GAME else 1)]


def bootstrap(
    name: str,
    grid: Sequence[float],
    merits: Floats,
    counts: Floats,
    clusterings: Sequence[Clusters],
    is_likelihood: bool,
) -> Uncertainty:
    """The widest range of the best value on a grid, when the clusters are drawn afresh.

    Choices that all agree would leave that no width. So it takes in every value that a likelihood
    ratio test would accept, if the merits are log likelihoods.
    """
    if np.ptp(counts @ merits) < 1e-9:
        return Uncertainty({}, {name: [grid[0], grid[-1]]}, [name])
    ends, errors, values = [], [], np.array(grid)
    if is_likelihood:
        whole = counts @ merits
        ends += values[whole >= whole.max() - _NORMAL_QUANTILE**2 / 2].tolist()
        errors.append((max(ends) - min(ends)) / (2 * _NORMAL_QUANTILE))
    for clusters in _usable(clusterings, 1) or [by_choice(counts)]:
        chances = clusters.sizes / clusters.sizes.sum()
        draws = stream(0, "interval").multinomial(len(clusters), chances, _RESAMPLES)
        totals = draws @ (clusters.counts @ merits)
        tied = totals >= totals.max(axis=1, keepdims=True) - 1e-9
        lows, highs = tied.argmax(axis=1), len(grid) - 1 - tied[:, ::-1].argmax(axis=1)
        ends += [grid[int(np.quantile(lows, 0.025))], grid[int(np.quantile(highs, 0.975))]]
        errors.append(float(np.std(values[[lows, highs]])))
    return Uncertainty({name: max(errors)}, {name: [float(min(ends)), float(max(ends))]}, (), 1)
