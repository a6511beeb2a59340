"""Work for the browser, done in other processes.

So a class is answered at once however hard the lecturer's analysis is, and work that does not stop
when it is asked to can be killed. Messages are lines of JSON.
"""

import asyncio
import json
import secrets
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import suppress
from typing import Any

from ludens.browser.events import Event
from ludens.runtime.limits.browser import MAX_JOB_SECONDS, MAX_RUNNING_JOBS, MAX_WAITING_JOBS

_LONGEST_LINE = 2**30
# How long a job has to end once it is cancelled, and to draw what it has once it is stopped.
_CANCEL_SECONDS, _GRACE_SECONDS = 5, 30
# A new worker takes about a second to start, and a cancelled job mostly ends well before that.
_PATIENCE_SECONDS = 1
_IDLE_SECONDS = 60


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, folder: str) -> None:
        self._process, self._folder = process, folder
        self._deadline: asyncio.TimerHandle | None = None

    @classmethod
    async def started(cls) -> "_Worker":
        folder = tempfile.mkdtemp(prefix="ludens-")
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "ludens.browser.worker", folder),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,  # Ctrl-C is for the server, which ends its workers.
        )
        return cls(process, folder)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._process.stdout.at_eof()  # type: ignore[union-attr]

    def send(self, message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    def begin(self, job: Mapping[str, Any]) -> None:
        self.send(job)
        self.kill_after(MAX_JOB_SECONDS + _GRACE_SECONDS)

    def stop(self, seconds: float) -> None:
        self.send("stop")
        self.kill_after(seconds)

    def kill_after(self, seconds: float | None) -> None:
        """This replaces any earlier deadline. None sets none."""
        if self._deadline:
            self._deadline.cancel()
        self._deadline = (
            None if seconds is None else asyncio.get_running_loop().call_later(seconds, self.kill)
        )

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)  # It cannot clear its uploads away now.

    async def next_event(self) -> Event | None:
        """None at the end of the job, or of the worker."""
        assert self._process.stdout
        line = await self._process.stdout.readline()
        return json.loads(line) if line.endswith(b"\n") else None

    async def close(self) -> None:
        self.kill_after(None)
        self.kill()
        await self._process.wait()


class Chores:
    """Coroutines that nobody waits for. The event loop alone would not keep them alive."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def add(self, chore: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._tasks.discard)

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()


class Jobs:
    """A few workers. One is kept ready, and others are started while it is busy."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._running: dict[str, _Worker] = {}
        self._turn, self._freed = asyncio.Lock(), asyncio.Event()
        self._waiting = 0
        self._chores = Chores()

    async def start(self) -> None:
        self._idle.append(await self._hired())

    async def close(self) -> None:
        self._chores.cancel()
        await asyncio.gather(*(worker.close() for worker in self._workers))

    async def run(
        self, task: str, arguments: Mapping[str, Any], files: Any = None
    ) -> AsyncIterator[Event]:
        """``{"job": its number}``, then the task's events, and any ``progress`` or ``error``."""
        if self._waiting >= MAX_WAITING_JOBS:
            yield {"error": "Too much work is waiting. Try again in a moment."}
            return
        worker, job, is_over = await self._free_worker(), secrets.token_hex(8), False
        try:
            self._running[job] = worker
            worker.begin({"task": task, "arguments": arguments, "files": files})
            yield {"job": job}
            while (event := await worker.next_event()) is not None:
                yield event
            is_over = True
            if not worker.is_alive:
                worker.kill()
                yield {
                    "error": "The work was ended before it had an answer, perhaps for lack of "
                    "time or memory. Try a smaller case."
                }
        finally:
            del self._running[job]
            self._chores.add(self._release(worker, is_over))

    def stop(self, job: str) -> None:
        """Ask a job to hand back what it has."""
        if worker := self._running.get(job):
            worker.stop(_GRACE_SECONDS)

    async def _hired(self) -> _Worker:
        self._workers.append(worker := await _Worker.started())
        return worker

    async def _free_worker(self) -> _Worker:
        self._waiting += 1
        try:
            async with self._turn:
                while not self._idle:
                    self._freed.clear()
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_PATIENCE_SECONDS * bool(self._workers)):
                            await self._freed.wait()
                    if not self._idle and len(self._workers) < MAX_RUNNING_JOBS:
                        await asyncio.shield(self.start())
                worker = self._idle.pop(0)
        finally:
            self._waiting -= 1
        if worker.is_alive:
            return worker
        self._workers.remove(worker)
        worker.kill()
        return await self._free_worker()

    async def _release(self, worker: _Worker, is_over: bool) -> None:
        if not is_over:
            worker.stop(_CANCEL_SECONDS)
            while await worker.next_event() is not None:
                pass
        # The oldest has compiled the most. The others give their memory back.
        worker.kill_after(None if worker is self._workers[0] else _IDLE_SECONDS)
        self._idle.append(worker)
        self._idle.sort(key=self._workers.index)
        self._freed.set()
