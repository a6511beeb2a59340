"""Repeated games: the set of equilibrium payoffs against QuantEcon's, and the other questions."""

import os
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from quantecon.game_theory import NormalFormGame, RepeatedGame

from benchmarks.timing import duration, print_headline, print_table, timed
from ludens import solve

GAMES = 5
ANGLES = np.linspace(0, 2 * np.pi, 360)
REWARDED = [[[4, 0, 0], [5, 1, 0], [0, 0, 3]], [[4, 5, 0], [0, 1, 0], [0, 0, 3]]]


def random_game(size: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).integers(0, 100, (2, size, size))


def quantecon(payoffs: np.ndarray, discount: float) -> np.ndarray:
    game = NormalFormGame(np.moveaxis(payoffs, 0, -1).astype(float))
    hull = RepeatedGame(game, discount).equilibrium_payoffs()
    return hull.points[hull.vertices]


def check_bounds() -> None:
    os.environ["NUMBA_BOUNDSCHECK"] = "1"


def reach(corners: np.ndarray) -> np.ndarray:
    return (np.array(corners, float) @ [np.cos(ANGLES), np.sin(ANGLES)]).max(axis=0)


def compared(trial: Executor, size: int, discount: float) -> tuple[float, float, list[str]]:
    """The mean times of ludens and QuantEcon on the games that both solve, and a row about them."""
    times, exact, differences = [], 0, []
    for seed in range(GAMES):
        payoffs = random_game(size, seed)
        if trial.submit(quantecon, payoffs, discount).exception():
            continue
        ours, found = timed(partial(solve, payoffs, repeat="inf", discount=discount), seconds=0.3)
        theirs, corners = timed(partial(quantecon, payoffs, discount), seconds=0.3)
        times.append((ours, theirs))
        exact += found.exact
        differences.append(np.abs(reach(found.payoff_set) - reach(corners)).max())
    ours, theirs = np.mean(times, axis=0)
    cells = [duration(ours), duration(theirs), f"{theirs / ours:.1f}", f"{exact} of {len(times)}"]
    return ours, theirs, [f"{size}×{size}", str(discount), *cells, f"{max(differences):.0e}"]


def main() -> None:
    jobs = [(5, 0.9), (15, 0.5), (15, 0.8), (15, 0.9), (15, 0.95), (40, 0.9)]
    # QuantEcon fails on flat sets, and on some others writes past the end of an array.
    with ProcessPoolExecutor(1, get_context("spawn"), check_bounds) as trial:
        measured = {job: compared(trial, *job) for job in jobs}
    columns = ["Game", "Discount", "ludens", "QuantEcon", "Ratio", "Exact", "Greatest difference"]
    rows = [row for _, _, row in measured.values()]
    print_table(
        f"Equilibrium payoffs of endless games: those of {GAMES} that QuantEcon solves",
        columns,
        rows,
    )
    endless = partial(solve, random_game(15, 0), repeat="inf")
    others = {
        "15×15 at 0.9, with punishments as machines": lambda: endless(discount=0.9).punishments,
        "15×15, the folk theorem with mixed minmax values": endless,
        "Public goods for 6, the folk theorem": partial(
            solve, "public-goods:players=6", repeat="inf"
        ),
        "3×3, every total of 50 rounds": partial(solve, REWARDED, repeat=50),
    }
    rows = [[name, duration(timed(job, seconds=0.5)[0])] for name, job in others.items()]
    print_table("Other questions about repeated games", ["Job", "Time"], rows)
    ours, theirs, _ = measured[15, 0.9]
    print_headline("Payoffs of an endless 15×15 game at 0.9", {"QuantEcon": theirs}, ours)
