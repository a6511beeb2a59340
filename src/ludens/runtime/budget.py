"""The driver's limits: time, workers, Ctrl-C and progress.

A public function opens a budget with `limited`. Code beneath it, on any of the run's threads,
finds that budget with `current_budget` and asks at least every few tens of milliseconds whether
to stop. A budget opened inside another ends no later than the outer one.
"""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.runs import MAX_WORKERS

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 5.0


def aside(text: str, end: str = "\n") -> None:
    """Print to standard error. If nobody reads that any more, the work must still go on."""
    with suppress(OSError):
        print(text, end=end, file=sys.stderr, flush=True)


class Progress:
    """Redraws a line in a terminal or notebook. Elsewhere it is silent unless `logged` is set."""

    logged = False

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = self._start + _QUIET_SECONDS
        self._width = 0
        self._text = "Working"

    def update(self, text: str | None = None) -> None:
        """Say what is being done, or with no text keep the clock running."""
        self._text = text or self._text
        now = time.monotonic()
        if now < self._due or sys.stderr is None:
            return
        line = f"{self._text} ({now - self._start:.0f} s)"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            aside("\r" + line.ljust(self._width), end="")
            self._width = len(line)
            self._due = now + _REDRAW_SECONDS
        else:
            if self.logged:
                aside(line)
            self._due = now + _LOG_SECONDS

    def announce(self, text: str) -> None:
        """Say at once what is being done, since a wait is certain."""
        if text != self._text:
            self._due = 0.0
            self.update(text)

    def close(self) -> None:
        """Erase the line."""
        if self._width:
            aside("\r" + " " * self._width + "\r", end="")


if TYPE_CHECKING:
    from ludens.runtime.clusters import Cluster

TIME_LIMIT = "time limit"
INTERRUPTED = "interrupted"
CALL_LIMIT = "call limit"
AGENT_FAILED = "agent failed"
COMPILING = "Compiling for this kind of job, which happens only once"


class Stopped(Exception):
    """Raised by work that has no partial answer. Public functions catch it and say so."""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Budget:
    """How long work may go on, and on how many threads of this process or of a cluster."""

    deadline: float = math.inf
    workers: int = field(default_factory=_cores)
    interrupt: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    cluster: "Cluster | None" = None

    @property
    def threads(self) -> int:
        """The threads for work that stays in this process."""
        return min(self.workers, _cores()) if self.cluster else self.workers

    @property
    def stopped(self) -> str | None:
        """Why work must stop now, or None while it may go on."""
        if self.interrupt.is_set():
            return INTERRUPTED
        if time.monotonic() >= self.deadline:
            return TIME_LIMIT
        self.report()
        return None

    @property
    def remaining(self) -> float:
        """Seconds until the time limit."""
        return max(0.0, self.deadline - time.monotonic())

    def check(self) -> None:
        """Raise `Stopped`, with the reason as its message, if work must stop."""
        if reason := self.stopped:
            raise Stopped(reason)

    def report(self, text: str | None = None) -> None:
        """Say what is being done. The text is the program's own, never the user's."""
        if self.progress:
            self.progress.update(text)

    def announce(self, text: str) -> None:
        """As `report`, but without the usual second of silence."""
        if self.progress:
            self.progress.announce(text)


_UNLIMITED = Budget()
_current: ContextVar[Budget] = ContextVar("budget", default=_UNLIMITED)


def current_budget() -> Budget:
    """The budget of the innermost `limited` block, or one without limits."""
    return _current.get()


@contextmanager
def limited(
    time_limit: float | None = None, workers: int | None = None, cluster: Any = None
) -> Iterator[Budget]:
    """Run a block under a budget. Inside it Ctrl-C asks work to stop; a second one raises.

    Args:
        cluster: Where portable runs go: ``"local"``, a scheduler's address or a Dask client.
    """
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError(
            f"The time limit is a positive number of seconds, not {quoted(time_limit)}."
        )
    if workers is not None and not (isinstance(workers, Integral) and 1 <= workers <= MAX_WORKERS):
        raise InputError(
            f"Workers is a whole number from 1 to {MAX_WORKERS}, not {quoted(workers)}."
        )
    outer = current_budget()
    outermost = outer is _UNLIMITED
    progress = Progress() if outermost else outer.progress
    budget = Budget(
        deadline=min(outer.deadline, time.monotonic() + (time_limit or math.inf)),
        workers=int(workers or outer.workers),
        interrupt=threading.Event() if outermost else outer.interrupt,
        progress=progress,
        cluster=outer.cluster,
    )
    with ExitStack() as stack:
        if outermost and progress:
            stack.callback(progress.close)
        if cluster is not None:
            from ludens.runtime.clusters import joined

            found = stack.enter_context(joined(cluster, budget.workers))
            budget = replace(budget, cluster=found, workers=max(1, found.threads))
        with under(budget), _interrupts_set(budget.interrupt):
            yield budget


@contextmanager
def under(budget: Budget) -> Iterator[Budget]:
    """Make a budget the current one."""
    token = _current.set(budget)
    try:
        yield budget
    finally:
        _current.reset(token)


@contextmanager
def _interrupts_set(event: threading.Event) -> Iterator[None]:
    # A program that installed its own handler keeps it, and only the main thread may install one.
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return

    def handle(*_: object) -> None:
        if event.is_set():
            raise KeyboardInterrupt
        event.set()

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def half_the_time() -> AbstractContextManager[Budget]:
    """The other half of a time limit is kept for a method that is sure to find something."""
    return limited(max(current_budget().remaining / 2, 1e-9))
