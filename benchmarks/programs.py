"""Correlated equilibria beside SciPy's programs, and how stochastic games scale."""

from functools import partial

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array

import ludens
from benchmarks.timing import duration, print_table, timed

SECONDS = 120


def by_scipy(payoffs: np.ndarray) -> list[float] | None:
    """The greatest and least welfare, from the textbook's sparse program."""
    size = payoffs.shape[1]
    told, played, other = np.indices((size,) * 3).reshape(3, -1)
    first = payoffs[0][played, other] - payoffs[0][told, other], told * size + other
    second = payoffs[1][other, played] - payoffs[1][other, told], other * size + told
    gains, cells = np.hstack([first[0], second[0]]), np.hstack([first[1], second[1]])
    rows = np.hstack([told * size + played, (size + told) * size + played])
    program = csr_array((gains, (rows, cells))), np.zeros(2 * size**2), np.ones((1, size**2)), [1]
    found = []
    for sign in -1, 1:
        answer = linprog(sign * payoffs.sum(0).ravel(), *program, options={"time_limit": SECONDS})
        if not answer.success:
            return None
        found.append(sign * answer.fun)
    return found


def correlated() -> None:
    rows, peer = [], True
    cases = [("floats", size) for size in (10, 20, 30, 50)]
    for kind, size in [*cases, ("whole", 10), ("whole", 20), ("whole", 30), ("floats", 100)]:
        payoffs = np.random.default_rng(size).random((2, size, size))
        payoffs = payoffs if kind == "floats" else (100 * payoffs).astype(int)
        solve = partial(ludens.solve, payoffs, concept="correlated", workers=1, time_limit=SECONDS)
        (ours, found), (theirs, peer) = timed(solve), timed(partial(by_scipy, payoffs))
        if peer and found.worst:
            assert np.allclose(peer, [float(found.best.welfare), float(found.worst.welfare)])
        times = (
            duration(t) if done else "unfinished"
            for t, done in ((ours, found.worst), (theirs, peer))
        )
        ratio = f"{ours / theirs:.2g}" if peer and found.worst else ""
        ends = {"best": found.details and found.best, "worst": found.details and found.worst}
        exact = " and ".join(name for name, own in ends.items() if own and own.exact)
        rows.append([f"{size}x{size}, {kind}", *times, ratio, exact or "neither"])
    columns = ["Random game", "ludens", "SciPy", "Share of its time", "Exact"]
    print_table(f"The best and worst correlated equilibria, given {SECONDS} s", columns, rows)


def walk(states: int) -> ludens.StochasticGame:
    """A zero-sum game in which each cell of each 2x2 state leads to two states at random."""
    random = np.random.default_rng(0)
    described = {
        f"s{state}": {
            "payoffs": random.integers(-9, 10, (2, 2)).tolist(),
            "next": [
                [{f"s{to}": 0.5 for to in random.choice(states, 2, replace=False)} for _ in "ab"]
                for _ in "ab"
            ],
        }
        for state in range(states)
    }
    return ludens.StochasticGame(described, discount=0.9)


def stochastic() -> None:
    rows = []
    for states in 1_000, 4_000, 16_000:
        seconds, found = timed(partial(ludens.solve, walk(states), workers=1))
        assert found.equilibria
        rows.append([f"{states:,}", duration(seconds), f"{seconds / states * 1e6:.0f} µs"])
    print_table("Zero-sum stochastic games", ["States", "`solve`", "Per state"], rows)


def main() -> None:
    correlated()
    stochastic()
