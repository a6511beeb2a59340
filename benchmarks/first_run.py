"""Every command in the manual with no compiled kernel on disk, beside a later run of it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, print_table

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r'(?ms)^(`{3,})(console|\w+ title="[\w.-]+")\n(.*?)^\1$')
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)$", re.MULTILINE)
# Jobs that the manual does not have, and that need a kernel.
OTHERS = [
    "ludens solve random:size=12",
    "ludens solve random:size=18",
    "ludens solve random:size=4,players=5",
    "ludens solve leduc",
    "ludens learn chicken q-learning q-learning",
]
SHOWN = 6
# It says whether Numba was loaded, and leaves no compiler behind to slow the next command.
PROGRAM = """
import atexit, os, sys, ludens.cli
try:
    ludens.cli.main()
finally:
    if compiler := sys.modules.get("ludens.runtime.compiler"):
        print("\\nkernels")
        atexit.unregister(compiler.background.start)
        for request in [*compiler.background.requests] * ("NUMBA_CACHE_DIR" not in os.environ):
            compiler.background.wait(request)
        if compiler.background._process:
            compiler.background._process.kill()
"""


def commands(page: Path, folder: Path) -> Iterator[str]:
    for _, kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            yield from (own.replace("\\\n", " ") for own in COMMAND.findall(text))
        else:
            (folder / kind.split('"')[1]).write_text(text, "utf-8")


def measured(command: str, folder: Path, *, is_first: bool) -> tuple[float, bool]:
    """Seconds, and whether it loaded Numba."""
    with TemporaryDirectory() as cache:
        environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if is_first else {})
        line = [sys.executable, "-c", PROGRAM, *shlex.split(command, comments=True)[1:]]
        start = time.perf_counter()
        done = subprocess.run(
            line, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        seconds = time.perf_counter() - start
        # The manual shows some refusals.
        assert not done.returncode or (b"Error:" in done.stderr and command not in OTHERS), command
        return seconds, done.stdout.rstrip().endswith(b"\nkernels")


def first_and_later(command: str, folder: Path) -> tuple[float, float] | None:
    """None if the command needs no kernel. Each run finds the folder as the first did."""
    with TemporaryDirectory() as spare:
        copies = [Path(shutil.copytree(folder, Path(spare, name))) for name in "ab"]
        first, has_kernels = measured(command, folder, is_first=True)
        if not has_kernels:
            return None
        return first, min(measured(command, own, is_first=False)[0] for own in copies)


def main() -> None:
    times = {}
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), None]:
        with TemporaryDirectory() as name:
            shutil.copytree(ROOT / "examples", (folder := Path(name)) / "examples")
            for command in commands(page, folder) if page else OTHERS:
                times[" ".join(command.split())] = first_and_later(command, folder)
    slowed = {command: own for command, own in times.items() if own}
    worst = sorted(slowed, key=lambda command: slowed[command][1] / slowed[command][0])
    rows = []
    for command in worst[:SHOWN]:
        (first, later), text = slowed[command], command[:70] + "…" * (len(command) > 70)
        rows.append([f"`{text}`", duration(first), duration(later), f"{first / later:.1f}"])
    print_table("The slowest first runs", ["Command", "First", "Later", "Times slower"], rows)
    ratios = [first / later for first, later in slowed.values()]
    over = sum(ratio > 2 for ratio in ratios)
    print(
        f"\nOf {len(times)} commands, {len(slowed)} load a kernel. Their first run takes a median "
        f"of {median(ratios):.1f} times as long as a later one, and for {over} it is over twice."
    )
