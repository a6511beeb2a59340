"""One line of progress on standard error, for work that outlasts a second."""

import sys
import time
from contextlib import suppress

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

    def close(self) -> None:
        """Erase the line."""
        if self._width:
            aside("\r" + " " * self._width + "\r", end="")
