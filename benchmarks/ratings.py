"""Alpha-rank beside OpenSpiel, and a log of a million matches from the file to its intervals."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from open_spiel.python.egt import alpharank

import ludens
from benchmarks.timing import duration, print_table, timed
from ludens.studies.ratings.alpha_rank import alpha_rank

AGENTS = 200
MATCHES = 1_000_000
ALPHA, POPULATION = 1.0, 50


def win_rates(size: int) -> np.ndarray:
    """A ladder of strength, with a circle of styles on top."""
    rng = np.random.default_rng(size)
    strength, style = rng.normal(size=size), rng.uniform(0, 2 * np.pi, size)
    odds = strength[:, None] - strength + np.sin(style[:, None] - style)
    return 1 / (1 + np.exp(-odds))


def compare(size: int) -> list[str]:
    rates = win_rates(size)
    peer = partial(alpharank.compute, [rates], m=POPULATION, alpha=ALPHA)
    theirs, (_, _, expected, _, _) = timed(peer, seconds=1)
    ours, [shares] = timed(partial(alpha_rank, rates[None], ALPHA, POPULATION), seconds=1)
    whole, _ = timed(partial(ludens.rate, rates), seconds=1)
    times = [f"{duration(own)} ({theirs / own:,.0f}x)" for own in (ours, whole)]
    return [str(size), duration(theirs), *times, f"{np.abs(shares - expected).max():.0e}"]


def write_log(path: Path) -> None:
    rng, names = np.random.default_rng(0), np.array([f"agent {k}" for k in range(AGENTS)])
    first = rng.integers(0, AGENTS, MATCHES)
    second = (first + rng.integers(1, AGENTS, MATCHES)) % AGENTS
    results = rng.binomial(1, win_rates(AGENTS)[first, second])
    log = {"first": names[first], "second": names[second], "result": results}
    pl.DataFrame(log).write_csv(path)


def main() -> None:
    columns = ["Agents", "OpenSpiel", "Alpha-rank", "All of `rate`", "Largest difference"]
    print_table("Alpha-rank of a table of win rates", columns, list(map(compare, (50, 200, 500))))
    with TemporaryDirectory() as folder:
        write_log(path := Path(folder, "matches.csv"))
        rows = [
            [what, duration(timed(partial(ludens.rate, path, samples=samples, seed=0))[0])]
            for what, samples in [("Elo only", 0), ("Every measure", None)]
        ]
    print_table(f"Rating {MATCHES:,} matches among {AGENTS} agents", ["Intervals", "Time"], rows)
