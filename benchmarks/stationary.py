"""One stationary equilibrium of a random general-sum stochastic game, beside sGameSolver.

The games are sGameSolver's own random ones, and it uses its quickest method, logarithmic tracing.
Our time includes the check by best replies, and neither's includes building the game.
"""

import time
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

import ludens
from benchmarks.timing import duration, print_headline, print_table, timed

DISCOUNT = 0.95
# States, actions and the number of games.
SIZES = [(16, 4, 5), (64, 2, 5), (64, 4, 3)]


def ours(peers_game) -> ludens.StochasticGame:
    states = {
        state: {
            "payoffs": first,
            "column_payoffs": second,
            "next": [[dict(enumerate(cell)) for cell in row] for row in peers_game.phi[state]],
        }
        for state, (first, second) in enumerate(peers_game.u)
    }
    return ludens.StochasticGame(states, discount=DISCOUNT)


def times(states: int, actions: int, seed: int) -> tuple[float, float]:
    import sgamesolver

    theirs = sgamesolver.SGame.random_game(states, 2, actions, delta=DISCOUNT, seed=seed)
    game, start = ours(theirs), time.perf_counter()
    homotopy = sgamesolver.homotopy.LogTracing(theirs)
    homotopy.solver_setup()
    homotopy.solver.verbose = 0
    homotopy.solve()
    peer = time.perf_counter() - start
    own, solution = timed(lambda: ludens.solve(game, workers=1), seconds=0.3)
    assert homotopy.equilibrium
    assert solution.equilibria[0].regret < 1e-6
    return peer, own


def main() -> None:
    vars(np)["NaN"] = np.nan  # sGameSolver 1.0.2 still uses this name.
    rows = []
    with threadpool_limits(1):
        for states, actions, count in SIZES:
            peer, own = zip(*(times(states, actions, seed) for seed in range(count)), strict=True)
            ratios = np.divide(peer, own)
            size = f"{count} games of {states} states, {actions} actions each"
            spread = f"{ratios.min():.0f} to {ratios.max():.0f}"
            rows.append([size, duration(median(own)), duration(median(peer)), spread])
    columns = ["Games", "ludens, median", "sGameSolver, median", "Times faster"]
    print_table("A stationary equilibrium of a general-sum game", columns, rows)
    job = "A stationary equilibrium of a random game of 64 states"
    print_headline(job, {"sGameSolver": median(peer)}, median(own))
