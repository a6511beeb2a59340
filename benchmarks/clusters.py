"""Two worker processes against one, and what a task costs the caller and the scheduler."""

import os
import tempfile
import time
from collections.abc import Callable
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

import ludens
from benchmarks.inference import TWENTY, simulated
from benchmarks.timing import duration, print_table
from ludens import sweep as sweeping
from ludens.runtime import bundles, executors
from ludens.runtime.budget import limited
from ludens.runtime.executors import Run

CLASSICS = ["always-cooperate", "always-defect", "tit-for-tat", "grim", "win-stay-lose-shift"]
SOCIETIES = {
    "command": "society",
    "seeds": 25,
    "options": {"counts": {"police": "{n}", "always-cooperate": "{450 - n}", "bully": 50}},
    "grid": {"n": [100, 200, 300, 400], "noise": [0.001, 0.01]},
}
TRIALS = 2


def jobs() -> dict[str, Callable[..., Any]]:
    """Each gives the part of its answer that must be the same on any workers."""
    log = simulated(dict.fromkeys(["tft", "alld", "wsls", "grim:watch=both"], 50))
    learners = ["hedge", "exp3", "q-learning", "roth-erev", "regret-matching", "fictitious-play"]
    play = partial(ludens.tournament, noise=0.05, seed=1)
    learn = partial(ludens.learn, "rock-paper-scissors", ["hedge", "exp3"], seed=1)
    return {
        "Sweep of 200 noisy societies": lambda **on: ludens.sweep(SOCIETIES, **on).table.rows(),
        "Tournament of machines": lambda **on: play(CLASSICS, samples=2_500_000, **on).to_dict(),
        "Tournament of learners": lambda **on: play(learners, samples=25, **on).to_dict(),
        "Learning, 160 runs": lambda **on: learn(rounds=1_200_000, runs=160, **on).to_dict(),
        "Bootstrap": lambda **on: ludens.infer(log, TWENTY, samples=8_000, seed=1, **on).to_dict(),
    }


def speed_up() -> None:
    rows = []
    with limited(workers=1, cluster="local") as one, limited(workers=2, cluster="local") as two:
        ways = [
            {"workers": 1},
            {"workers": 2},
            *({"cluster": b.cluster.client} for b in (one, two)),
        ]
        for name, job in jobs().items():
            # In turn, so that a slow spell of the machine falls on all four alike.
            runs = [[once(job, way) for way in ways] for _ in range(TRIALS)]
            assert all(answer == runs[0][0][1] for trial in runs for _, answer in trial), name
            times = [min(seconds for seconds, _ in column) for column in zip(*runs, strict=True)]
            rows.append([name, *map(duration, times), f"{times[2] / times[3]:.2f}"])
    columns = ["Job", "1 thread", "2 threads", "1 process", "2 processes", "Speed-up of processes"]
    print_table("Two workers against one", columns, rows)


def once(job: Callable[..., Any], way: dict[str, Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    # A new context, or the threads' turns would inherit the open cluster.
    answer = Context().run(job, **way)
    return time.perf_counter() - start, answer


def costs() -> None:
    start = time.perf_counter()
    with limited(workers=2, cluster="local") as budget, tempfile.TemporaryDirectory() as folder:
        starting, client = time.perf_counter() - start, budget.cluster.client
        processes = [psutil.Process(), psutil.Process(client.run_on_scheduler(os.getpid))]

        def each(call: Callable[[], Any], count: int) -> list[float]:
            before = [sum(process.cpu_times()[:2]) for process in processes]
            call()
            after = [sum(process.cpu_times()[:2]) for process in processes]
            return [(end - begun) / count for begun, end in zip(before, after, strict=True)]

        def send(count: int) -> None:
            assert len(list(Run(abs, range(count), portable=True))) == count

        def sweep(count: int) -> None:
            plan = {"command": "compute", "options": {"function": "a or b{n}"}}
            plan |= {"grid": {"n": range(count)}, "measures": "version"}
            # Text has no picture, whose fixed cost would be counted against the runs.
            assert ludens.sweep(plan, out=Path(folder) / f"{count}.parquet").complete

        send(10)
        sweep(10)
        with mock.patch.object(bundles, "_GROWTH", 1):
            bundle = each(partial(send, 1_000), 1_000)
        task, run = each(partial(send, 10**6), 10**6), each(partial(sweep, 5_000), 5_000)
    named = {"A bundle": bundle, "A task in a bundle": task, "A sweep's run, saved": run}
    rows = [[name, *(f"{own * 1e6:,.1f} µs" for own in cost)] for name, cost in named.items()]
    print_table("Processor time outside the workers", ["For each", "Caller", "Scheduler"], rows)
    rows = []
    for seconds in 0.001, 0.01, 0.25, 1, 10:
        most = []
        for aim, own in (executors.BUNDLE_SECONDS, task), (sweeping.BUNDLE_SECONDS, run):
            caller, scheduler = (cost / max(1, aim / seconds) for cost in bundle)
            # The caller and the scheduler are separate processes, so the busier is the bound.
            most.append(seconds / max(caller + own[0], scheduler))
        rows.append([duration(seconds), *(f"{float(f'{own:.2g}'):,.0f}" for own in most)])
    columns = ["A task takes", "Workers kept busy", "In a sweep"]
    print_table("How far that goes, by calculation", columns, rows)
    print(f"\nA local cluster of two starts in {duration(starting)}.")


def main() -> None:
    speed_up()
    costs()
