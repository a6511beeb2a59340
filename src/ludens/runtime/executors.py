"""The executor seam: slices of work on threads made for one run, or on a cluster.

The caller's thread only waits, so it can honour Ctrl-C and the time limit even while a kernel is
being compiled or a library call cannot be interrupted. Such a call is left to finish by itself.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ludens.runtime.budget import Budget, Stopped, current_budget

if TYPE_CHECKING:
    from ludens.runtime.bundles import Bundles

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

BUNDLE_SECONDS = 1.0
_MAX_SHRINKING = 8
_POLL_SECONDS = 0.05
_abandoned: list[Future[Any]] = []


class _Threads:
    """Runs bundles of one task each on threads made for one run."""

    size = 1
    grace_seconds = 0.2

    def __init__(self, work: Callable[[Any], Any], workers: int) -> None:
        self.workers = workers
        self._work, self._pool = work, ThreadPoolExecutor(workers)

    def submit(self, tasks: list[Any]) -> Future[Any]:
        return self._pool.submit(copy_context().run, self._work, *tasks)

    def collect(self, future: Future[Any]) -> tuple[list[Any], str | None]:
        """The outcomes of a bundle's first tasks, and the reason if the next was stopped."""
        try:
            return [future.result()], None
        except Stopped as stop:
            return [], str(stop)

    def halt(self) -> None:
        """Threads see for themselves that the budget has ended."""

    def close(self, running: list[Future[Any]]) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        _abandoned[:] = [future for future in (*_abandoned, *running) if not future.done()]


class Run(Generic[Task, Outcome]):
    """Apply `work` to tasks on the budget's workers; iterate for ``(task, outcome)`` pairs.

    Pairs come in order of completion, so reduce them by task where order matters. Tasks are drawn
    lazily, and more can be added while iterating. If the budget ends first, iteration stops and
    `stopped` gives the reason. An exception in `work` is raised to the caller.

    Args:
        portable: Use the budget's cluster, if it has one. The work, tasks and outcomes must then
            pickle, and `work` must be a pure function, since a task may be run twice.
        bundle_seconds: On a cluster, about how long outcomes may wait to travel together.
    """

    def __init__(
        self,
        work: Callable[[Task], Outcome],
        tasks: Iterable[Task],
        *,
        portable: bool = False,
        bundle_seconds: float = BUNDLE_SECONDS,
    ) -> None:
        self.stopped: str | None = None
        self._work, self._portable, self._bundle_seconds = work, portable, bundle_seconds
        self._tasks = iter(tasks)
        self._added: deque[Task] = deque()
        self._ahead: deque[Task] = deque()

    def add(self, tasks: Iterable[Task]) -> None:
        """Queue more tasks. The newest runs first, which keeps a tree search's queue short."""
        self._added.extend(tasks)

    def __iter__(self) -> Iterator[tuple[Task, Outcome]]:
        budget = current_budget()
        pool = self._pool(budget)
        running: dict[Future[Any], list[Task]] = {}
        give_up = math.inf
        try:
            while True:
                # Twice the workers, so that none idles while the caller digests an outcome.
                while not self.stopped and len(running) < 2 * pool.workers:
                    if not (tasks := self._take(pool.size, pool.workers)):
                        break
                    self.stopped = budget.stopped
                    if not self.stopped:
                        running[pool.submit(tasks)] = tasks
                if not running:
                    return
                if reason := budget.stopped:
                    if time.monotonic() >= give_up:
                        self.stopped = reason
                        return
                    pool.halt()
                    give_up = min(give_up, time.monotonic() + pool.grace_seconds)
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    tasks = running.pop(future)
                    outcomes, reason = pool.collect(future)
                    if reason:
                        self.stopped = budget.stopped or reason
                    self.add(reversed(tasks[len(outcomes) :]))
                    yield from zip(tasks, outcomes, strict=False)
        finally:
            pool.close(list(running))

    def finished(self) -> Iterator[tuple[Task, Outcome]]:
        """The same pairs, raising `Stopped` if the budget ends first."""
        yield from self
        if self.stopped:
            raise Stopped(self.stopped)

    def _pool(self, budget: Budget) -> "_Threads | Bundles":
        if self._portable and budget.cluster:
            from ludens.runtime.bundles import Bundles

            return Bundles(self._work, budget.cluster, budget, self._bundle_seconds)
        return _Threads(self._work, budget.threads)

    def _take(self, most: int, workers: int) -> list[Task]:
        if most > 1:
            # Bundles shrink towards the end, so that the workers finish together.
            parts = 2 * workers
            self._ahead.extend(islice(self._tasks, max(0, parts * most - len(self._ahead))))
            share = math.ceil((len(self._added) + len(self._ahead)) / parts)
            most = min(most, max(share, most // _MAX_SHRINKING))
        tasks = [self._added.pop() for _ in range(min(most, len(self._added)))]
        tasks += [self._ahead.popleft() for _ in range(min(most - len(tasks), len(self._ahead)))]
        return tasks + list(islice(self._tasks, most - len(tasks)))


def in_order(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], *, portable: bool = False
) -> Iterator[Outcome]:
    """As `Run`, but each task's outcome in turn. Raises `Stopped` if the budget ends first."""
    run = Run(lambda pair: work(pair[1]), enumerate(tasks), portable=portable)
    waiting: dict[int, Outcome] = {}
    due = 0
    for (number, _), outcome in run.finished():
        waiting[number] = outcome
        while due in waiting:
            yield waiting.pop(due)
            due += 1


def interruptibly(call: Callable[[], Outcome]) -> Outcome:
    """Make a call that cannot stop by itself, raising `Stopped` if the budget ends first."""
    [outcome] = in_order(lambda _: call(), [None])
    return outcome


@contextmanager
def in_step(most: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """An ordered `map` over up to `most` of the budget's workers, for brief tasks.

    Unlike `Run` it never drops a task, which would leave an update in place half done.
    """
    workers = min(current_budget().threads, most)
    if workers < 2:
        yield map
    else:
        with ThreadPoolExecutor(workers) as pool:
            yield pool.map


def work_is_abandoned() -> bool:
    """Whether a thread is still in a call that its run gave up on, and would delay exit."""
    return not all(future.done() for future in _abandoned)
