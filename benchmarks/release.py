"""Timing a job in this version and in release 0.2.0, each in a process of its own."""

import io
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "66e46d8"
PROGRAM = """
import sys, time
import numpy as np, ludens
def memory():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
{setup}
before, times = memory(), []
while len(times) < 2 or (sum(times) < 3 and len(times) < 9):
    start = time.perf_counter()
    {job}
    times.append(time.perf_counter() - start)
    if compiler := sys.modules.get("ludens.runtime.compiler"):
        for request in list(compiler.background.requests):
            compiler.background.wait(request)
    if len(times) == 1:
        grown = memory() - before
print(min(times), grown)
"""


class Cost(NamedTuple):
    """The best of a few runs, and the megabytes by which the first raised the peak."""

    seconds: float
    megabytes: float


@cache
def _released() -> TemporaryDirectory:
    archive = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall((folder := TemporaryDirectory()).name, filter="data")
    return folder


def cost(job: str, setup: str = "", *, released: bool = False) -> Cost:
    source = Path(_released().name if released else ROOT, "src")
    environment = os.environ | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
    program = [sys.executable, "-c", PROGRAM.format(setup=setup, job=job)]
    return Cost(*map(float, subprocess.check_output(program, env=environment).split()[-2:]))


def now_and_then(job: str, setup: str = "") -> tuple[Cost, Cost]:
    return cost(job, setup), cost(job, setup, released=True)
