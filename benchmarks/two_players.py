"""Two-player solvers beside lrsnash and QuantEcon, and start-up beside Nashpy.

ludens is timed from the payoff array to the checked, tagged and grouped result.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import quantecon.game_theory as quantecon

import ludens
from benchmarks import lrsnash
from benchmarks.timing import duration, peak_memory, print_headline, print_table, timed


def _game(size: int, values: int, seed: int | None = None) -> np.ndarray:
    return np.random.default_rng(size if seed is None else seed).integers(
        0, values, (2, size, size)
    )


def _peer_game(payoffs: np.ndarray) -> quantecon.NormalFormGame:
    return quantecon.NormalFormGame(np.moveaxis(payoffs, 0, -1).astype(float))


def all_equilibria(title: str, values: int, sizes: list[int], *, with_quantecon: bool) -> None:
    quantecon.vertex_enumeration(_peer_game(_game(4, 1000)))
    rows = []
    for size in sizes:
        payoffs = _game(size, values)
        ours, solution = timed(partial(ludens.solve, payoffs))
        alone, _ = timed(partial(ludens.solve, payoffs, workers=1))
        exact, expected = timed(partial(lrsnash.extreme_equilibria, payoffs))
        assert solution.complete
        assert {equilibrium.strategies for equilibrium in solution.equilibria} == expected
        row = [f"{size}x{size}", f"{len(expected):,}", duration(ours), duration(alone)]
        row += [duration(exact), f"{exact / ours:.1f}"]
        if with_quantecon:
            inexact, _ = timed(partial(quantecon.vertex_enumeration, _peer_game(payoffs)))
            row += [duration(inexact), f"{inexact / ours:.1f}"]
            if size == 16:
                job = f"Every equilibrium of a random 16x16 game, exactly ({duration(alone)})"
                print_headline(job, {"lrsnash": exact, "QuantEcon, inexactly": inexact}, alone)
        rows.append(row)
    columns = ["Size", "Equilibria", "ludens", "One thread", "lrsnash", "Ratio"]
    print_table(title, columns + ["QuantEcon", "Ratio"] * with_quantecon, rows)


def larger_games() -> None:
    rows = []
    for size, values in ((20, 1000), (20, 3), (24, 1000), (28, 1000)):
        solve = partial(ludens.solve, _game(size, values), method="enumeration")
        seconds, solution = timed(solve)
        assert solution.complete
        memory = peak_memory(
            "import ludens, numpy; ludens.solve(numpy.random.default_rng"
            f"({size}).integers(0, {values}, (2, {size}, {size})), method='enumeration')"
        )
        count = f"{len(solution.equilibria):,}"
        rows.append([f"{size}x{size}", f"0 to {values - 1}", count, duration(seconds), memory])
    columns = ["Size", "Payoffs", "Equilibria", "ludens", "Peak memory of the process"]
    print_table("All equilibria, larger games", columns, rows)


def one_equilibrium() -> None:
    quantecon.lemke_howson(_peer_game(_game(4, 1000)))
    games = [_game(300, 1000, seed) for seed in range(300, 320)]
    times = []
    for payoffs in games:
        ours, solution = timed(partial(ludens.solve, payoffs), seconds=0.2)
        assert solution.equilibria[0].regret == 0
        peer, _ = timed(partial(quantecon.lemke_howson, _peer_game(payoffs)), seconds=0.2)
        capped, _ = timed(
            partial(quantecon.lemke_howson, _peer_game(payoffs), capping=10), seconds=0.2
        )
        times.append((ours, peer, capped, not solution.equilibria[0].pure))
    groups = {
        "Seed 300": times[:1],
        "Median of seeds 300 to 319": times,
        "Median of those with no pure equilibrium": [entry for entry in times if entry[3]],
    }
    rows = []
    for name, group in groups.items():
        ours, peer, capped = (median(entry[k] for entry in group) for k in range(3))
        rows.append([name, duration(ours), duration(peer), f"{peer / ours:.1f}"])
        rows[-1] += [duration(capped), f"{capped / ours:.1f}"]
    columns = ["Games", "ludens", "QuantEcon", "Ratio", "With `capping=10`", "Ratio"]
    print_table("One equilibrium, 300x300", columns, rows)


def start_up() -> None:
    run = partial(subprocess.run, check=True, capture_output=True)
    ours, _ = timed(partial(run, [Path(sys.executable).with_name("ludens"), "solve", "stag-hunt"]))
    peer, _ = timed(partial(run, [sys.executable, "-c", "import nashpy"]), seconds=4)
    row = [duration(ours), duration(peer), f"{peer / ours:.1f}"]
    print_table("A whole process", ["`ludens solve stag-hunt`", "`import nashpy`", "Ratio"], [row])


def main() -> None:
    all_equilibria(
        "All equilibria, payoffs 0 to 999", 1000, [12, 13, 14, 16, 18], with_quantecon=True
    )
    all_equilibria("All equilibria, payoffs 0 to 2", 3, [14, 16, 18], with_quantecon=False)
    larger_games()
    one_equilibrium()
    start_up()
