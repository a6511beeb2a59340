"""Every main verb on every kind of game, small and large, in Python and on the command line."""

import io
import json
import subprocess
import sys
import time
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

import ludens
from benchmarks.programs import walk
from benchmarks.timing import duration, print_table, timed

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SECONDS, SHOWN = 20, 12


def typed(types: int, actions: int) -> ludens.TypedGame:
    payoffs = np.random.default_rng(0).integers(0, 100, (types**2, 2, actions, actions))
    states = np.indices((types, types)).reshape(2, -1).tolist()
    return ludens.TypedGame(payoffs, states, [f"1/{types**2}"] * types**2)


def edited(name: str, *changes: tuple[str, str]) -> str:
    text = (EXAMPLES / name).read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    Path(name).write_text(text, "utf-8")
    return name


def games() -> dict[str, list[Any]]:
    """Of each kind a game from a course, and one from a paper."""
    ranges = {"out_of_position": "77+,AT+,KQ", "in_position": "22-JJ,A8-AQ,KJ+"}
    return {
        "table": ["chicken", "random:size=100"],
        "table for more": ["public-goods", "random:size=6,players=4"],
        "group": ["public-goods:players=40", "public-goods:players=1000"],
        "tree": ["entry-deterrence", "leduc"],
        "types": ["meet-or-avoid", typed(6, 4)],
        "real choices": ["cournot", "cournot:players=20"],
        "real choices in order": ["stackelberg", "alternating-offers:rounds=6"],
        "stochastic game": [EXAMPLES / "patrol.toml", walk(200)],
        "auction": [
            EXAMPLES / "auction.toml",
            edited("auction.toml", ("[4, 3, 1]", "[20, 15, 9]"), ("0..5", "0..20")),
        ],
        "private auction": [
            EXAMPLES / "private-auction.toml",
            edited("private-auction.toml", ("1,3", "1,3,5,7,9"), ("0..2", "0..9")),
        ],
        "congestion": [
            EXAMPLES / "congestion.toml",
            edited("congestion.toml", ("active = 3", "active = 30"), ("bound = 5", "bound = 50")),
        ],
        "hold'em": [EXAMPLES / "river.toml", ludens.Spot("Ks 7d 2c 9h 3s", **ranges)],
    }


def calls(game: str) -> dict[str, tuple[Any, list[str]]]:
    """Each verb as a function and as a command line."""
    learners, limit = ["q-learning"] * len(ludens.load(game).players), {"time_limit": SECONDS}
    limited = ["--time-limit", str(SECONDS)]
    sweep = f'command = "solve"\n[options]\ntime_limit = {SECONDS}\n[grid]\ngame = ["{game}"]\n'
    Path("study.toml").write_text(sweep, "utf-8")
    return {
        "solve": (partial(ludens.solve, game, **limit), [game, *limited]),
        "analyze": (partial(ludens.analyze, game, **limit), [game, *limited]),
        "verify": (partial(ludens.verify, game, "solution.json"), [game, "solution.json"]),
        "learn": (
            partial(ludens.learn, game, learners, seed=1, **limit),
            [game, *learners, *limited],
        ),
        "evolve": (partial(ludens.evolve, game=game, **limit), ["--game", game, *limited]),
        "play": (partial(ludens.play, game, hands=1, seed=1), [game, "--hands", "1"]),
        "convert": (partial(ludens.convert, game, to="json"), [game, "--to", "json"]),
        "sweep": (partial(ludens.sweep, "study.toml", restart=True), ["study.toml", "--restart"]),
    }


def measured(verb: str, call: Any, line: list[str]) -> tuple[float, float] | str:
    """Seconds in Python and as a command, or why there are none."""
    answers = "1\n0\nch\nf\n" * 9
    try:
        with patch("sys.stdin", io.StringIO(answers * 99)), redirect_stdout(io.StringIO()):
            seconds, result = timed(lambda: (own := call(), str(own))[0], seconds=0.3)
    except ludens.InputError:
        return "refused"
    if result.stopped and verb != "play":
        return f"over {SECONDS} s"
    start, command = time.perf_counter(), [sys.executable, "-m", "ludens", verb, *line]
    subprocess.run(command, input=answers, text=True, capture_output=True, check=True)
    return seconds, time.perf_counter() - start


def main() -> None:
    found: dict[tuple[str, str, str], Any] = {}
    with TemporaryDirectory() as folder, chdir(folder):
        for kind, pair in games().items():
            for size, game in zip(("small", "large"), pair, strict=True):
                if not isinstance(game, str | Path):
                    ludens.save(game, game := f"{len(found)}.json")
                solution = ludens.solve(str(game), time_limit=SECONDS)
                Path("solution.json").write_text(json.dumps(solution.to_dict()), "utf-8")
                for verb, own in calls(str(game)).items():
                    found[verb, size, kind] = measured(verb, *own)
    times = {job: own for job, own in found.items() if not isinstance(own, str)}
    usual = {
        job[:2]: median(own[0] for other, own in times.items() if other[:2] == job[:2])
        for job in times
    }
    ratios = {job: own[0] / usual[job[:2]] for job, own in times.items() if own[0] > 0.5}
    rows = [
        [f"`{verb}`", f"{size} {kind}", *map(duration, times[verb, size, kind]), f"{ratio:,.0f}"]
        for (verb, size, kind), ratio in sorted(ratios.items(), key=lambda own: -own[1])[:SHOWN]
    ]
    columns = ["Verb", "Game", "Python", "Command", "Times the verb's median at that size"]
    print_table("The worst ratios among jobs of over half a second", columns, rows)
    for size in "small", "large":
        python, command = zip(*(own for job, own in times.items() if job[1] == size), strict=True)
        usual_times = f"{duration(median(python))} in Python and {duration(median(command))}"
        print(
            f"\nOf {len(python)} {size} jobs, the median takes {usual_times} as a command, and the "
            f"slowest command {duration(max(command))}."
        )
    for reason in sorted({own for own in found.values() if isinstance(own, str)}):
        jobs = [
            f"`{v}` of the {size} {kind}" for (v, size, kind), own in found.items() if own == reason
        ]
        print(f"\n{reason.capitalize()}: {', '.join(jobs)}.")
