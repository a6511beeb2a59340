"""Games with real choices beside NashOpt, which finds one stationary point and checks nothing."""

import contextlib
import io
import multiprocessing
import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import ludens
from benchmarks.timing import duration, print_table, timed

FIRMS = (2, 5, 20, 200)
DEMAND = 1000
PATIENCE = 40
GAMES = {
    "Cournot": (
        f"({DEMAND} - total - {{c}}) * {{q}}",
        lambda _, q, total, c: (DEMAND - total - c) * q,
    ),
    "Cournot, price at least 0": (
        f"(max({DEMAND} - total, 0) - {{c}}) * {{q}}",
        lambda jnp, q, total, c: (jnp.maximum(DEMAND - total, 0) - c) * q,
    ),
    "Logarithms": (
        "{c} * log(1 + total) - {q}^2",
        lambda jnp, q, total, c: c * jnp.log(1 + total) - q**2,
    ),
}


def parameters(count: int) -> list[float]:
    return np.round(np.random.default_rng(count).uniform(1, 40, count), 2).tolist()


def text(count: int, payoff: str) -> str:
    lines = [f"Firm {k} chooses q{k} from 0 to {DEMAND}" for k in range(count)]
    lines.append(f"total = {' + '.join(f'q{k}' for k in range(count))}")
    lines += (
        f"Firm {k} gets {payoff.format(q=f'q{k}', c=c)}" for k, c in enumerate(parameters(count))
    )
    return "\n".join(lines)


def ours(game: str) -> tuple[list[float], bool]:
    solution = ludens.solve(game, workers=1)
    return [float(own) for own in solution.equilibria[0].choices.values()], solution.complete


def quietly(call: Callable[[], object]) -> object:
    with contextlib.redirect_stdout(io.StringIO()):
        return call()


def general(name: str, count: int) -> tuple[float, float, np.ndarray]:
    """The seconds of a first solve and of a second, and the answer."""
    import jax.numpy as jnp
    from nashopt import GNEP

    payoff = partial(GAMES[name][1], jnp)
    costs = [
        partial(lambda k, c, x: -payoff(x[k], x.sum(), c), k, c)
        for k, c in enumerate(parameters(count))
    ]
    jnp.ones(2).sum().block_until_ready()
    start = time.perf_counter()
    game = GNEP([1] * count, costs, lb=np.zeros(count), ub=np.full(count, float(DEMAND)))
    solve = partial(quietly, lambda: game.solve(np.ones(count), max_nfev=20_000, verbose=0))
    solve()
    first = time.perf_counter() - start
    again, answer = timed(solve, seconds=0.5)
    return first, again, np.asarray(answer.x)


def quadratic(count: int) -> np.ndarray:
    from nashopt import GNEP_LQ

    unit = np.eye(count)
    matrices = [np.add.outer(own, own) for own in unit]
    vectors = [own * (c - DEMAND) for own, c in zip(unit, parameters(count), strict=True)]
    bounds = {"lb": np.zeros(count), "ub": np.full(count, float(DEMAND))}
    # Its quick solvers insist on a shared constraint, so they get one that never binds.
    bounds |= {"A": np.ones((1, count)), "b": np.array([2.0 * count * DEMAND])}
    game = GNEP_LQ([1] * count, matrices, vectors, **bounds, variational=True, solver="lemke")
    return np.asarray(quietly(game.solve).x)


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # JAX has no setting for one thread.
    rows = []
    quadratic(2)  # Imports the peer.
    for name, (formula, _) in GAMES.items():
        for count in FIRMS:
            seconds, (choices, complete) = timed(partial(ours, text(count, formula)), seconds=1)
            assert complete

            def cell(
                theirs: float,
                answer: np.ndarray,
                ours: float = seconds,
                right: list[float] = choices,
            ) -> str:
                wrong = "" if np.allclose(answer, right, atol=1e-4) else ", wrong"
                return f"{duration(theirs)} ({float(f'{theirs / ours:.2g}'):g}×{wrong})"

            with multiprocessing.get_context("spawn").Pool(1) as pool:
                try:
                    first, again, answer = pool.apply_async(general, (name, count)).get(PATIENCE)
                    cells = [cell(first, answer), cell(again, answer)]
                except multiprocessing.TimeoutError:
                    cells = [f"not done in {PATIENCE} s", ""]
            cells.append(
                cell(*timed(partial(quadratic, count), seconds=1)) if name == "Cournot" else ""
            )
            rows.append([name, str(count), duration(seconds), *cells])
    columns = ["Game", "Players", "ludens", "NashOpt", "A second time", "Its quadratic solver"]
    print_table("Unlike players", columns, rows)
