"""What the program prints and asks. Only answers go to standard output."""

import io
import json
import re
import signal
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import typer

from ludens import report
from ludens.report.text import printable
from ludens.results import Result, Text
from ludens.runtime.budget import aside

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
        for block in result.describe():
            if isinstance(block, Text) and block.role == "warning":
                say(block.text)
    sys.stdout.flush()  # So that the two streams keep their order in one pipe.
    if result.stopped:
        say(f"Stopped early ({result.stopped}), so the answer is partial.")


Outcome = TypeVar("Outcome")


def with_kind(function: Callable[..., Outcome], keywords: Mapping[str, Any]) -> Outcome:
    """Call a function. If it lacks the kind of a table, ask a user at a terminal for that."""
    from ludens.library import AmbiguousTable

    try:
        return function(**keywords)
    except AmbiguousTable as error:
        if not (sys.stdin and sys.stdin.isatty()):
            raise
        say(str(error))
        kinds = error.kinds
    if hasattr(signal, "siginterrupt"):
        # Polars, once loaded, has reads resume after Ctrl-C, which would then wait for Enter.
        signal.siginterrupt(signal.SIGINT, True)
    question = (
        f"Is the game zero-sum or symmetric{', or are the cells pairs' * ('pairs' in kinds)}?"
    )
    initials = "/".join(kind[0] for kind in kinds)
    while True:
        reply = typer.prompt(f"{question} [{initials}]", err=True).strip().lower()
        for known in kinds:
            if reply and known.startswith(reply.replace(" ", "-")):
                return function(**{**keywords, "kind": known})
