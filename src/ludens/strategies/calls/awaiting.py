"""Waiting for an async agent's answer, from code that is not async.

The agent runs on an event loop of its own, so this also works in a notebook.
"""

import asyncio
import os
from collections.abc import Awaitable
from concurrent.futures import wait
from functools import cache
from threading import Lock, Thread
from typing import Any

from ludens.runtime.budget import current_budget

_POLL_SECONDS = 0.05
_starting = Lock()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all runs, since a client's connections belong to the loop that opened them.

    It has a thread of its own, since in a notebook the caller's thread runs a loop already.
    """
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop


def awaited(answer: Awaitable[Any]) -> Any:
    """The answer, or `Stopped` if the budget ends first."""

    async def wanted() -> Any:
        return await answer

    with _starting:
        future = asyncio.run_coroutine_threadsafe(wanted(), _loop(os.getpid()))
    try:
        while not wait([future], _POLL_SECONDS).done:
            current_budget().check()
        return future.result()
    finally:
        future.cancel()
