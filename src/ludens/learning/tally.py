"""Means over runs, and their standard errors."""

from typing import NamedTuple

import numpy as np

from ludens.games.numbers import Floats


def standard_error(values: Floats, axis: int = 0) -> Floats:
    """Of the mean over the runs along an axis. It is 0 for one run."""
    unit = max(1.0, values.max(), -values.min())  # Squares of huge payoffs would overflow.
    return (values / unit).std(axis=axis) * unit / max(values.shape[axis] - 1, 1) ** 0.5


def decimals_known(error: float, most: int) -> int:
    """The decimals of a mean probability that its standard error leaves, from 1 to `most`."""
    return int(np.clip(-np.floor(np.log10(max(error, 10.0**-most))), 1, most))


class Band(NamedTuple):
    """A mean over runs, and two standard errors either side of it. One run has no width."""

    mean: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, series: Floats, least: float = 0, most: float = 1) -> "Band":
        """From ``[point, run, ...]``, cut off where the quantity itself must end."""
        mean, margin = series.mean(axis=1), 2 * standard_error(series, axis=1)
        return cls(mean, *np.clip([mean - margin, mean + margin], least, most))


class Tally:
    """The running mean of arrays over runs, and its standard error, by Welford's recurrence."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(())
        self._spread: Floats = np.zeros(())

    def add(self, values: Floats) -> None:
        self.count += 1
        gap = values - self.mean
        self.mean = self.mean + gap / self.count
        # The root of the sum of squares, which itself could overflow.
        self._spread = np.hypot(self._spread, gap * (1 - 1 / self.count) ** 0.5)

    def error(self, sampled: bool = True) -> Floats:
        """Zero where nothing is sampled, and NaN after a single sampled run."""
        if self.count < 2:
            return np.full_like(self.mean, np.nan if sampled else 0.0)
        return self._spread / (self.count * (self.count - 1)) ** 0.5
