"""Independent runs: how they are shared among workers, and their means and standard errors."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil, gcd
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from ludens.games.numbers import Floats
from ludens.runtime import executors
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, current_budget

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# A share has a fixed cost of some milliseconds.
_SHARE_SECONDS, _UNSHARED_SECONDS = 0.1, 0.03


def shares_of(runs: int, together: int, seconds: float, most: int) -> list[range]:
    """The runs' numbers in at most so many shares, each of a multiple of `together` but the last.

    Args:
        seconds: An estimate of all the work. It must depend on the job alone, as the shares do.
    """
    wanted = 2 * ceil(seconds / _SHARE_SECONDS / 2) if seconds > _UNSHARED_SECONDS else 1
    size = together * ceil(runs / together / min(wanted, most))
    return [range(first, min(first + size, runs)) for first in range(0, runs, size)]


def waves(shares: int, workers: int, most: int) -> tuple[int, list[range]]:
    """Into how many parts, at `most`, to cut each share's work so that no worker idles, and when.

    Task ``part * shares + share`` may begin when the waves before its own are over.
    """
    parts = min(most, workers // gcd(shares, workers)) if workers < shares < 8 * workers else 1
    size = shares - shares % workers if parts > 1 else shares
    tasks = range(parts * shares)
    return parts, [tasks[first : first + size] for first in tasks[::size]]


def in_order(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], *, compiled: bool = False
) -> Iterator[Outcome]:
    """The outcome of each task in turn, until the budget ends, which raises `Stopped`.

    The first task is always tried, so work that can cut itself short always gives an answer.

    Args:
        compiled: Whether threads can share the work. If not, and without a cluster, the caller does
            it, as far as it reads.
    """

    def alone(task: Task) -> Outcome:
        with on_one_thread():
            return work(task)

    budget, due = current_budget(), 0
    if compiled or budget.cluster:
        try:
            for outcome in executors.in_order(alone, tasks, portable=True):
                due += 1
                yield outcome
        except Stopped:
            if due:
                raise
    for task in tasks[due:]:
        if due:
            budget.check()
        yield alone(task)
        due += 1


class _Run(Protocol):
    """A run says whether chance had a part in it, and why it was cut short if it was."""

    @property
    def sampled(self) -> bool: ...
    @property
    def stopped(self) -> str | None: ...


AnyTrack = TypeVar("AnyTrack", bound=_Run)


def record_runs(
    play: Callable[[int], AnyTrack], runs: int, record: Callable[[AnyTrack], None]
) -> tuple[AnyTrack, str | None]:
    """Record the runs that are whole, or else the first. Without chance, one stands for all.

    Returns the first run, and the budget's reason if it ended the work.
    """
    done = 0
    try:
        for track in in_order(play, range(runs)):
            if not done:
                first = track
            elif track.stopped:
                break
            record(track)
            done += 1
            if track.stopped or not track.sampled:
                break
            current_budget().report(f"{done:,} of {runs:,} runs")
    except Stopped as stop:
        if not done:
            raise
        return first, str(stop)
    return first, track.stopped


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
