"""Refusing to use Polars in a forked process where it would wait for ever.

A fork copies only the calling thread. If the parent has started Polars' pool of threads, the child
hands its work to threads that are not there, and Polars has no way to start them again.
"""

import os
import sys
import threading
from functools import cache

from ludens.runtime.errors import InputError

_IMPORTED_IN = os.getpid()
# Threads that are alive answer within a few milliseconds.
_PATIENCE_SECONDS = 2.0


def check_polars() -> None:
    """Call this before working with a frame."""
    pools = sys.modules.get("multiprocessing")
    forked = os.getpid() != _IMPORTED_IN or (
        pools and pools.parent_process() and pools.get_start_method(allow_none=True) == "fork"
    )
    if forked and "polars" in sys.modules and not _answers(os.getpid()):
        raise InputError(
            "This process was forked from one that had already used Polars, which cannot work "
            "after a fork. Start the workers afresh, as in "
            "multiprocessing.get_context('spawn').Pool(), or use threads."
        )


@cache
def _answers(_process: int) -> bool:
    """Whether Polars finishes a trifling job. It does if the parent only imported it."""
    import polars as pl

    probe = threading.Thread(target=lambda: pl.select(pl.lit(1) + 1, b=2), daemon=True)
    probe.start()
    probe.join(_PATIENCE_SECONDS)
    return not probe.is_alive()
