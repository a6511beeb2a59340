"""Answers go to standard output, and everything else to standard error."""

import io
import json
import re
import sys

from ludens import report
from ludens.report.text import printable
from ludens.results import Result
from ludens.runtime.progress import aside

INTERRUPTED_STATUS = 130


def say(message: str) -> None:
    aside(printable(message))


def complain(message: str) -> None:
    say(f"Error: {message}")


def _print_file(text: str) -> None:
    """Print a file's text: to a terminal as harmless lines, and elsewhere exactly, in UTF-8."""
    if sys.stdout.isatty():
        text = re.sub(r"[^\t\r\n]+", lambda run: printable(run[0]), text)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    sys.stdout.write(text)


def answer(result: Result, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict()))
    elif (text := result.verbatim()) is None:
        report.show(result)
    else:
        _print_file(text)
    sys.stdout.flush()  # So that the two streams keep their order in one pipe.
    if result.stopped:
        say(f"Stopped early ({result.stopped}), so the answer is partial.")
