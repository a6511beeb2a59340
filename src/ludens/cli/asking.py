"""Asking the user what only they can know."""

import signal
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import typer

from ludens.cli.output import say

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
