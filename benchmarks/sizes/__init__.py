"""Each command on a usual job and at ten times its size, as whole processes.

A module here has ``CASES``, each of what grows and the two commands, and may have a ``prepare``
that writes their files in the current folder.
"""

import os
import pkgutil
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, print_table

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SHOWN = 15
# Reports its own peak, since the one that wait4 gives starts from the parent's size.
PROGRAM = """
import atexit, os, sys, ludens.cli
def report():
    peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
    open("peak", "w").write(peak)
atexit.register(report)
ludens.cli.main()
"""


def pair(what: str, command: str, usual: object, tenfold: object) -> tuple[str, str, str]:
    """A case whose two commands differ in one value."""
    return what, f"ludens {command.format(usual)}", f"ludens {command.format(tenfold)}"


def measured(command: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *shlex.split(command)[1:]],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    assert not done.returncode, f"{command}\n{done.stderr}"
    peak = int(Path("peak").read_text()) / 1024
    os.remove("peak")
    return seconds, peak


def compiled_kernels() -> int:
    return len(list((EXAMPLES.parent / "src").rglob("*.nbc")))


def warm(command: str) -> tuple[float, float]:
    """As `measured`, but again if the first run had to compile."""
    before, found = compiled_kernels(), measured(command)
    return found if compiled_kernels() == before else measured(command)


def main() -> None:
    rows: list[tuple[float, float, float, list[str]]] = []
    for module in pkgutil.iter_modules(__path__):
        area = import_module(f"{__name__}.{module.name}")
        with TemporaryDirectory() as folder, chdir(folder):
            shutil.copytree(EXAMPLES, "examples")
            if hasattr(area, "prepare"):
                area.prepare()
            for what, usual, tenfold in area.CASES:
                (short, small), (long, large) = warm(usual), warm(tenfold)
                name = f"`{usual.split()[1]}`"
                cells = [name, what, duration(short), duration(long), f"{large:.0f} MB"]
                rows.append((long, long / short, large, cells))
                print(*cells, f"(from {small:.0f} MB)", sep="  ", file=sys.stderr)
    times, ratios, memories, cells = zip(*sorted(rows, reverse=True), strict=True)
    columns = ["Command", "What grows", "Usual", "Tenfold", "Tenfold memory"]
    print_table("The slowest jobs at ten times their usual size", columns, list(cells[:SHOWN]))
    print(
        f"\nOf all {len(rows)} jobs, the median takes {duration(median(times))} at that size. The "
        f"greatest rise in time is {max(ratios):.1f}-fold, and the most memory is "
        f"{max(memories):.0f} MB."
    )
