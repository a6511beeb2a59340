"""Timing shared by the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import TypeVar

Answer = TypeVar("Answer")

HEADLINE = "<!-- headline: {} -->"


def timed(call: Callable[[], Answer], *, seconds: float = 2.0) -> tuple[float, Answer]:
    """The median wall time of a call and its answer, repeating it for about `seconds`.

    The first call only warms up, unless it takes longer than `seconds` without compiling.
    """
    # Not at the top, where it would count in the memory of programs that import a benchmark.
    from numba.core.event import install_recorder

    from ludens.runtime.compiler import background

    start, requests = time.perf_counter(), len(background.requests)
    with install_recorder("numba:compile") as compilations:
        answer = call()
    first = time.perf_counter() - start
    for request in list(background.requests):
        background.wait(request)
    if compilations.buffer or len(background.requests) > requests:
        return timed(call, seconds=seconds)
    if first > seconds:
        return first, answer
    times: list[float] = []
    while len(times) < 3 or (sum(times) < seconds and len(times) < 50):
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
    return median(times), answer


def peak_memory(program: str) -> str:
    """The most memory that a new Python process holds while it runs a program, on Linux."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    done = subprocess.run([sys.executable, "-c", program + report], check=True, capture_output=True)
    return f"{int(done.stdout.split()[-1]) / 1024:.0f} MB"


def duration(seconds: float) -> str:
    """A time to three significant figures, in a fitting unit."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def print_table(title: str, columns: list[str], rows: list[list[str]]) -> None:
    """Print results as Markdown, for docs/benchmarks.md."""
    print(f"\n### {title}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def print_headline(job: str, peers: dict[str, float], ours: float) -> None:
    """Print a row for the README, from the peers' times and ours, all on one thread."""
    peer = min(peers, key=peers.__getitem__)
    ratio = float(f"{peers[peer] / ours:.2g}")
    print("\n" + HEADLINE.format(f"{job} | {peer} | {ratio:,g}"), flush=True)
