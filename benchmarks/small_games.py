"""Many small games on one thread, where the cost of a call matters more than the mathematics."""

from functools import partial

import numpy as np
import pygambit
from quantecon.game_theory import NormalFormGame, Player, support_enumeration

import ludens
from benchmarks.release import now_and_then
from benchmarks.timing import duration, print_headline, print_table, timed

RANDOM = np.random.default_rng(3)
COLUMNS = ["Job", "ludens", "Peer", "Its time", "Times faster"]


def row(job: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [job, duration(ours), peer, duration(theirs), f"{theirs / ours:.2g}"]


def by_quantecon(payoffs: np.ndarray) -> list[int]:
    games = (NormalFormGame([Player(first), Player(second.T)]) for first, second in payoffs)
    return [len(support_enumeration(game)) for game in games]


def batches() -> list[list[str]]:
    rows = []
    for size, kind in (3, "floats"), (3, "whole numbers"), (2, "floats"), (5, "floats"):
        payoffs = RANDOM.random((10_000, 2, size, size))
        payoffs = payoffs if kind == "floats" else (100 * payoffs).astype(int)
        ours, many = timed(partial(ludens.solve_many, payoffs), seconds=0.5)
        theirs, counts = timed(partial(by_quantecon, payoffs.astype(float)))
        # With ties QuantEcon misses equilibria.
        assert kind != "floats" or counts == many.counts.tolist()
        rows.append(row(f"`solve_many`, 10,000 {size}x{size} of {kind}", ours, "QuantEcon", theirs))
        if len(rows) == 1:
            print_headline("All equilibria of 10,000 3x3 games", {"QuantEcon": theirs}, ours)
    games = "games = np.random.default_rng(3).integers(0, 100, (500, 2, 3, 3))"
    now, then = now_and_then("[*map(ludens.solve, games)]", games)
    rows.append(row("One `solve` of a 3x3 game", now.seconds / 500, "0.2.0", then.seconds / 500))
    now, then = now_and_then("[*map(ludens.predict, games)]", games)
    rows.append(row("One `predict`", now.seconds / 500, "0.2.0", then.seconds / 500))
    ours, _ = timed(partial(ludens.predict, RANDOM.integers(0, 100, (500, 2, 3, 3))))
    return [*rows, row("`predict` of 500 at once", ours, "0.2.0, in a loop", then.seconds)]


def beside_gambit() -> list[list[str]]:
    rows, qre = [], {"concept": "quantal-response"}
    jobs = [
        ("Logit path", qre, pygambit.nash.logit_solve, [(2, 2), (3, 3), (6, 6), (2, 2, 2)]),
        (
            "Quantal response at λ = 0.1",
            qre | {"precision": 0.1},
            partial(pygambit.qre.logit_solve_lambda, lam=0.1),
            [(2, 2), (4, 4), (3, 3, 3)],
        ),
        ("All equilibria", {}, pygambit.nash.enumpoly_solve, [(2, 2, 2), (3, 3, 2), (3, 3, 3)]),
    ]
    for name, options, peer, shapes in jobs:
        for shape in shapes:
            tables = RANDOM.integers(0, 100, (50, len(shape), *shape))
            games = [pygambit.Game.from_arrays(*own) for own in tables]
            solve = partial(ludens.solve, workers=1, **options)
            ours, _ = timed(lambda solve=solve, tables=tables: [*map(solve, tables)], seconds=1)
            theirs, _ = timed(lambda peer=peer, games=games: [*map(peer, games)], seconds=1)
            job = f"{name}, {'x'.join(map(str, shape))}"
            rows.append(row(job, ours / len(games), "Gambit", theirs / len(games)))
    return rows


def main() -> None:
    print_table("Small games", COLUMNS, batches() + beside_gambit())
