"""One equilibrium of random games with many players, beside Gambit's IPA."""

import time
from collections.abc import Callable
from itertools import count, islice
from statistics import mean, median
from typing import Any

import numpy as np
import pygambit

import ludens
from benchmarks.timing import duration, print_headline, print_table
from ludens.games.profiles import pure_equilibria

GAMES = 20
TOLERANCE = 1e-8
SIZES = [(5, 5), (6, 4)]


def random_payoffs(players: int, actions: int, *, without_pure: bool) -> list[np.ndarray]:
    """Payoffs drawn uniformly from [0, 1), so that the tolerance is a share of their range."""
    shape = (players, *[actions] * players)
    drawn = (np.random.default_rng(seed).random(shape) for seed in count())
    wanted = (p for p in drawn if not (without_pure and len(pure_equilibria(ludens.NormalForm(p)))))
    return list(islice(wanted, GAMES))


def regret(payoffs: np.ndarray, profile: Any) -> float:
    """The greatest gain from deviating as a share of the range, using neither library."""
    mixtures = [np.array(own, dtype=float) for own in profile]
    if not all(own.min() >= 0 and abs(own.sum() - 1) < 1e-9 for own in mixtures):
        return np.inf
    gains = []
    for player, table in enumerate(payoffs):
        others = [x for k, own in enumerate(mixtures) if k != player for x in (own, [k])]
        values = np.einsum(table, range(len(mixtures)), *others, [player])
        gains.append((values.max() - values @ mixtures[player]) / np.ptp(table))
    return max(gains)


def by_solve(game: ludens.NormalForm) -> list[Any]:
    return [
        found.strategies for found in ludens.solve(game, workers=1, tolerance=TOLERANCE).equilibria
    ]


def by_gambit(game: Any) -> list[Any]:
    return [
        [[float(found[action]) for action in player.strategies] for player in game.players]
        for found in pygambit.nash.ipa_solve(game).equilibria
    ]


def measure(
    build: Callable[[np.ndarray], Any], solve: Callable[[Any], list[Any]], tables: list[np.ndarray]
) -> tuple[list[float], list[float]]:
    """The time and the worst regret on each game. Every run gets a game with nothing cached."""
    solve(build(tables[0]))
    times, regrets = [], []
    for payoffs in tables:
        game = build(payoffs)
        start = time.perf_counter()
        profiles = solve(game)
        times.append(time.perf_counter() - start)
        regrets.append(max((regret(payoffs, profile) for profile in profiles), default=np.inf))
    return times, regrets


def main() -> None:
    solvers = {
        "Gambit IPA": (lambda payoffs: pygambit.Game.from_arrays(*payoffs), by_gambit),
        "`ludens.solve`": (ludens.NormalForm, by_solve),
    }
    rows = []
    for players, actions in SIZES:
        for without_pure in (False, True):
            tables = random_payoffs(players, actions, without_pure=without_pure)
            label = f"{players} players x {actions}" + ", no pure equilibrium" * without_pure
            results = {name: measure(*solver, tables) for name, solver in solvers.items()}
            peer = median(results["Gambit IPA"][0])
            if (players, without_pure) == (5, False):
                job = "One equilibrium, 5 players with 5 actions"
                alone = median(results["`ludens.solve`"][0])
                print_headline(job, {"Gambit's IPA": peer}, alone)
            for name, (times, regrets) in results.items():
                solved = sum(value <= TOLERANCE for value in regrets)
                speeds = (
                    duration(median(times)),
                    duration(mean(times)),
                    f"{peer / median(times):.1f}",
                )
                rows.append([label, name, *speeds, f"{solved}/{GAMES}", f"{max(regrets):.0e}"])
    columns = ["Games", "Solver", "Median", "Mean", "Speed-up", "Regret ≤ 1e-8", "Worst regret"]
    print_table("One equilibrium with many players", columns, rows)
