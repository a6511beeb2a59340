"""Compare both searches with lrsnash on thousands of small games full of ties."""

import numpy as np

import ludens
from benchmarks import lrsnash
from benchmarks.timing import print_table
from ludens.equilibria.two_players.steered_search import SteeredSearch
from ludens.games.profiles import as_strategy

GAMES = 5_000


def tied_game(seed: int) -> np.ndarray:
    """A game of up to 7x7 whose payoffs take two to five values."""
    random = np.random.default_rng(seed)
    return random.integers(0, random.integers(2, 6), (2, *random.integers(2, 8, 2)))


def main() -> None:
    equilibria = 0
    differing = []
    for seed in range(GAMES):
        game = ludens.NormalForm(payoffs := tied_game(seed))
        expected = lrsnash.extreme_equilibria(payoffs)
        equilibria += len(expected)
        default = [equilibrium.strategies for equilibrium in ludens.solve(game).equilibria]
        compiled = [tuple(map(as_strategy, pair)) for pair in SteeredSearch(game)]
        if not sorted(default) == sorted(set(compiled)) == sorted(expected):
            differing.append(seed)
    row = [f"{GAMES:,}", f"{equilibria:,}", ", ".join(map(str, differing)) or "none"]
    print_table(
        "Agreement with lrsnash", ["Games", "Extreme equilibria", "Seeds that differ"], [row]
    )
