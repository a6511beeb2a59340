"""The private-value first-price auction beside OpenSpiel's C++ CFR+, and at a large size.

In `first_sealed_auction` values are 1..N, bids are whole numbers below the value, and ties are
random. CFR+ runs until it reaches the target or its time is up; ludens must then reach whatever
NashConv it did, as judged by OpenSpiel. Only CFR+'s iterations are timed, and not its checks.
ludens's time runs from the description of the auction to an answer with its bound.
"""

import time
from functools import partial

import numpy as np
import pyspiel

from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens import auction

# Bidders, and the highest value.
SIZES = [(2, 10), (2, 20), (3, 8)]
TARGET = 1e-4
PEER_SECONDS = 10


def _peer(game: pyspiel.Game) -> tuple[float, int, float]:
    """The time, iterations and NashConv of its best checkpoint."""
    solver, seconds, done = pyspiel.CFRPlusSolver(game), 0.0, 0
    best = 0.0, 0, np.inf
    while best[2] > TARGET and seconds < PEER_SECONDS:
        start = time.perf_counter()
        for _ in range(batch := max(5, done // 10)):
            solver.evaluate_and_update_policy()
        seconds, done = seconds + time.perf_counter() - start, done + batch
        if (gap := pyspiel.nash_conv(game, solver.average_policy())) < best[2]:
            best = seconds, done, gap
    return best


def _judged_by_openspiel(game: pyspiel.Game, found) -> float:
    policy = {}
    for player in range(game.num_players()):
        for value, row in enumerate(found.probabilities(player), 1):
            legal = row[1 : value + 1]
            assert abs(legal.sum() - 1) < 1e-9
            policy[f"p{player} val {value}"] = list(enumerate(legal / legal.sum()))
    return pyspiel.nash_conv(game, policy)


def _against_openspiel(bidders: int, highest: int) -> list[str]:
    game = pyspiel.load_game("first_sealed_auction", {"players": bidders, "max_value": highest})
    theirs, iterations, reached = _peer(game)
    solve = partial(
        auction,
        "first-price",
        values=f"sample:1..{highest}",
        bidders=bidders,
        bids=range(highest),
        ties="random",
        tolerance=reached / bidders,
    )
    solve()  # Compiles.
    ours, found = timed(solve, seconds=1)
    confirmed = _judged_by_openspiel(game, found)
    assert confirmed <= reached
    assert abs(confirmed - found.assessment.gains.sum()) < 1e-9
    return [
        f"{bidders} bidders, values 1..{highest}",
        f"{duration(theirs)} ({iterations} iterations)",
        f"{reached:.1e}",
        duration(ours),
        f"{confirmed:.1e}",
        f"{theirs / ours:,.0f}x",
    ]


def _solve_large(name: str):
    values = np.arange(1, 1001)
    powers = np.arange(10) / 10
    priors = [dict(zip(values, values**p / (values**p).sum(), strict=True)) for p in powers]
    given = "sample:1..1000" if name == "alike" else priors
    return auction("first-price", values=given, bidders=10, bids=range(1000))


def _large(name: str) -> list[str]:
    _solve_large(name)  # Compiles.
    seconds, found = timed(partial(_solve_large, name))
    assert found.converged
    memory = peak_memory(f"from benchmarks.auctions import _solve_large; _solve_large({name!r})")
    return [name, duration(seconds), memory, f"{found.regret / 1000:.1e}"]


def main() -> None:
    print_table(
        "First-price auction with private values",
        ["Auction", "OpenSpiel CFR+", "NashConv", "ludens", "NashConv, by OpenSpiel", "Speed-up"],
        [_against_openspiel(*size) for size in SIZES],
    )
    print_table(
        "1,000 values, 1,000 bids and 10 bidders",
        ["Distributions", "Time", "Peak memory", "Regret / highest value"],
        [_large(name) for name in ("alike", "all different")],
    )
