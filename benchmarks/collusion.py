"""A hundred runs of Q-learners in the pricing game, beside the loop that one would write in NumPy.

No library offers the study. The loop plays all runs side by side for a few thousand rounds, and its
time is scaled to the rounds that our runs took. Ours are whole calls of `learn`.
"""

import time
from functools import partial

import numpy as np

import ludens
from benchmarks.timing import print_table, timed

RUNS, NUMPY_ROUNDS = 100, 5_000


def numpy_round_seconds(profits: np.ndarray) -> float:
    """For one round of one run. It makes no test of convergence."""
    generator, size = np.random.default_rng(0), len(profits)
    values = np.tile(profits.mean(axis=1) / 0.05, (2, RUNS, size**2, 1))
    (firms, runs), states = np.indices((2, RUNS)), np.zeros(RUNS, int)
    start = time.thread_time()
    for number in range(NUMPY_ROUNDS):
        explores = generator.random((2, RUNS)) < np.exp(-4e-6 * number)
        greedy = values[firms, runs, states].argmax(axis=2)
        moves = np.where(explores, generator.integers(size, size=(2, RUNS)), greedy)
        played, states = (firms, runs, states, moves), moves[0] * size + moves[1]
        target = profits[moves, moves[::-1]] + 0.95 * values[firms, runs, states].max(axis=2)
        values[played] += 0.15 * (target - values[played])
    return (time.thread_time() - start) / NUMPY_ROUNDS / RUNS


def main() -> None:
    game = ludens.load("pricing")
    play = partial(ludens.learn, game, ["calvano"] * 2, seed=1)
    play(runs=4)
    theirs, rows = numpy_round_seconds(game.floats[0]), []
    for workers in 1, 2:
        seconds, result = timed(partial(play, runs=RUNS, workers=workers))
        rounds, gain = sum(run.rounds for run in result.outcomes), result.profit_gain.mean
        assert result.converged == RUNS
        assert 0.79 < gain < 0.90
        loop = f"{theirs * rounds:.0f} s ({theirs * rounds / seconds:.0f}x)"
        rows.append([str(workers), f"{seconds:.1f} s", loop, f"{rounds:,}", f"{gain:.3f}"])
    columns = ["Threads", "ludens", "NumPy, scaled", "Rounds", "Profit gain"]
    print_table("A hundred runs of the pricing game, to convergence", columns, rows)
