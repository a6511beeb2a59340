"""Sharing out pairs of entrants among threads, or a cluster's workers.

Scores and logs are the same, digit for digit, on any number of threads or workers that have the
same libraries and kind of processor. The exception is a strategy that keeps state outside its
memory, or draws random numbers that ignore `seat.seed`, since each worker plays a copy of it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import Run
from ludens.strategies import Machine, Strategy
from ludens.strategies.strategy import Named

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# ``[pair, seat]``: the entrant's position.
Pairs = NDArray[np.int64]
# By seat, then by position.
Players = Sequence[Sequence[Strategy]]
Machines = Sequence[Sequence[Machine | None]]


def shared_out(
    work: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Outcome]]:
    """A `finished` portable run. With no tasks the work, which holds every entrant, is not sent."""
    rest = iter(tasks)
    for first in islice(rest, 1):
        yield from Run(work, chain([first], rest), portable=True).finished()


def unthreaded(
    work: Callable[[Task], Outcome], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Outcome]]:
    """The same for work that calls users' strategies, which need not be thread-safe.

    It goes to the cluster if there is one, and otherwise stays on the caller's thread.
    """
    budget = current_budget()
    if budget.cluster:
        yield from shared_out(work, tasks)
        return
    for task in tasks:
        budget.check()
        yield task, work(task)


def check_portable(strategy: Named) -> None:
    """Refuse a strategy that cannot be sent to a cluster."""
    import cloudpickle

    try:
        cloudpickle.dumps(strategy)
    except Exception as error:
        raise InputError(
            f"Strategy {quoted(strategy.name)} cannot be sent to a cluster, since it cannot be "
            f"pickled: {str(error).rstrip('.')}. Have it open files, locks and connections when "
            "a match starts, or play without a cluster."
        ) from None
