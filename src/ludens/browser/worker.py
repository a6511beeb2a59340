"""The process that does the browser's jobs, one at a time, in a folder that holds only uploads.

A task is a generator of events, which takes the job's arguments as keywords. The process's
one argument is the folder in which it makes those of its jobs.
"""

import json
import os
import queue
import shutil
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import chdir, suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, TextIO

from ludens.browser.uploads import save_uploads
from ludens.runtime.budget import Budget, Progress, Stopped, under
from ludens.runtime.errors import InputError
from ludens.runtime.files import confined
from ludens.runtime.limits.browser import MAX_JOB_SECONDS

_PROGRESS_SECONDS = 0.3
_NICENESS = 5
# Loaded before the first job, so that the first answer is as quick as the later ones.
_USUAL = ("analysis.analyze", "views.analysis.analyze", "report.html", "formats.objects")


class _Channel(Progress):
    """The way back to the server, which also carries the budget's progress."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream, self._lock = stream, threading.Lock()
        self._is_open = False

    def open(self) -> None:
        self._is_open, self._text = True, "Working"
        self._due = time.monotonic() + _PROGRESS_SECONDS

    def send(self, event: Mapping[str, Any] | None) -> None:
        """None ends the job. A thread that outlives it is heard no more."""
        with self._lock:
            if self._is_open:
                print(json.dumps(event), file=self._stream, flush=True)
            self._is_open &= event is not None

    def update(self, text: str | None = None) -> None:
        self._text = text or self._text
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PROGRESS_SECONDS
            self.send({"progress": self._text})


def _listen(jobs: "queue.Queue[tuple[Any, threading.Event]]") -> None:
    interrupt = threading.Event()
    for line in sys.stdin:
        with suppress(ValueError):  # The server died in the middle of a line.
            if (message := json.loads(line)) == "stop":
                interrupt.set()
            else:
                jobs.put((message, interrupt := threading.Event()))
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)  # The server is gone, and so is any reason to go on.


def _perform(job: Mapping[str, Any], interrupt: threading.Event, channel: _Channel) -> None:
    budget = Budget(time.monotonic() + MAX_JOB_SECONDS, interrupt=interrupt, progress=channel)
    try:
        scratch = tempfile.TemporaryDirectory(dir=sys.argv[1])
        with scratch as folder, chdir(folder), confined(), under(budget):
            save_uploads(job["files"])
            for event in resolve_name(f"ludens.browser.{job['task']}")(**job["arguments"]):
                channel.send(event)
    except InputError as error:
        channel.send({"error": str(error)})
    except Stopped as stop:
        channel.send({"error": f"The work was stopped ({stop}) before it had any answer."})
    except Exception:
        traceback.print_exc()
        channel.send({"error": "This failed inside ludens. The server's terminal has the details."})


def main() -> None:
    channel = _Channel(os.fdopen(os.dup(sys.stdout.fileno()), "w"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nothing else may print into the channel.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    jobs: queue.Queue[tuple[Any, threading.Event]] = queue.Queue()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    for module in _USUAL:
        import_module(f"ludens.{module}")
    while True:
        job, interrupt = jobs.get()
        channel.open()
        _perform(job, interrupt, channel)
        channel.send(None)


if __name__ == "__main__":
    main()
