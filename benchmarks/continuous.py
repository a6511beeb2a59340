"""Games with real choices beside NashOpt, which finds one stationary point and checks nothing."""

import contextlib
import io
import os
from collections.abc import Callable
from functools import partial

import numpy as np

import ludens
from benchmarks.timing import duration, print_headline, print_table, timed

FIRMS = (2, 5, 20, 50, 200)
DEMAND = 1000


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


def general(count: int, payoff: Callable[..., object]) -> np.ndarray:
    from nashopt import GNEP

    costs = [
        partial(lambda k, c, x: -payoff(x[k], x.sum(), c), k, c)
        for k, c in enumerate(parameters(count))
    ]
    game = GNEP([1] * count, costs, lb=np.zeros(count), ub=np.full(count, float(DEMAND)))
    return np.asarray(quietly(lambda: game.solve(np.ones(count), max_nfev=20_000, verbose=0)).x)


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
    import jax.numpy as jnp

    games = {
        "Cournot": (
            f"({DEMAND} - total - {{c}}) * {{q}}",
            lambda q, total, c: (DEMAND - total - c) * q,
        ),
        "Cournot, price at least 0": (
            f"(max({DEMAND} - total, 0) - {{c}}) * {{q}}",
            lambda q, total, c: (jnp.maximum(DEMAND - total, 0) - c) * q,
        ),
        "Logarithms": (
            "{c} * log(1 + total) - {q}^2",
            lambda q, total, c: c * jnp.log(1 + total) - q**2,
        ),
    }
    rows, ratios = [], {}
    for name, (formula, function) in games.items():
        for count in FIRMS:
            seconds, (choices, complete) = timed(partial(ours, text(count, formula)), seconds=1)
            row = [name, str(count), duration(seconds), "yes" if complete else "no"]
            for peer in (partial(general, count, function), partial(quadratic, count)):
                if peer.func is quadratic and name != "Cournot":
                    row += ["", ""]
                    continue
                theirs, answer = timed(peer, seconds=1)
                agrees = np.allclose(answer, choices, atol=1e-4)
                row += [duration(theirs) + " (wrong)" * (not agrees), f"{theirs / seconds:.2g}"]
                ratios[name, count, peer.func] = theirs / seconds
            rows.append(row)
    columns = [
        "Game",
        "Players",
        "ludens",
        "Proved unique",
        "NashOpt",
        "Ratio",
        "Its quadratic solver",
        "Ratio",
    ]
    print_table("Unlike players, from the description to the answer", columns, rows)
    job = "Cournot with 200 unlike firms, exactly and with proof"
    print_headline(job, {"NashOpt": ratios["Cournot, price at least 0", 200, general]})
