"""Matches side by side, of which one runs while the others wait for their calls.

Each has a thread, but must hold the turn to run. So only the calls themselves overlap, and neither
the engines nor the other players need to be thread-safe. The order in which calls finish changes no
score, provided that no player keeps state from one match to another.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from threading import Lock
from typing import Any, TypeVar

from ludens.runtime.budget import current_budget, under
from ludens.runtime.executors import Run

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_turn: ContextVar[Any] = ContextVar("turn", default=None)


def taking_turns(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int
) -> Iterator[tuple[Task, Outcome]]:
    """Tasks and their outcomes as they finish. Raises `Stopped` if the budget ends first."""
    budget, turn = current_budget(), Lock()
    if threads == 1 or _turn.get():
        for task in tasks:
            budget.check()
            yield task, work(task)
        return

    def in_turn(task: Task) -> Outcome:
        _turn.set(turn)
        with turn:
            return work(task)

    finished = Run(in_turn, tasks).finished()
    while True:
        with under(replace(budget, workers=threads)):
            if (pair := next(finished, None)) is None:
                return
        yield pair


@contextmanager
def waiting() -> Iterator[None]:
    """Let other matches run during a block."""
    turn, token = _turn.get(), _turn.set(None)
    if turn:
        turn.release()
    try:
        yield
    finally:
        _turn.reset(token)
        if turn:
            turn.acquire()
