"""Monte Carlo CFR beside OpenSpiel's C++, for equal iterations on one thread."""

from functools import partial

import pyspiel

import ludens
from benchmarks.timing import duration, print_headline, print_table, timed

GAMES = {"kuhn": "kuhn_poker", "leduc": "leduc_poker", "liars-dice": "liars_dice"}
SOLVERS = {
    "external-sampling": (pyspiel.ExternalSamplingMCCFRSolver, (2_000, 50_000)),
    "outcome-sampling": (pyspiel.OutcomeSamplingMCCFRSolver, (20_000, 200_000)),
}


def theirs(solver: type, game: object, iterations: int) -> None:
    own = solver(game)
    for _ in range(iterations):
        own.run_iteration()


def main() -> None:
    rows, ratios = [], {}
    jobs = [(name, name, spiel) for name, spiel in GAMES.items()]
    jobs.append(("liars-dice:dice=2, by its rules", "liars-dice:dice=2", "liars_dice(numdice=2)"))
    for title, name, spiel in jobs:
        for method, (solver, counts) in SOLVERS.items():
            for count in counts if title == name else [counts[0] // 4]:
                solve = partial(ludens.solve, name, method=method, iterations=count, seed=1)
                ours, _ = timed(solve, seconds=1)
                peer, _ = timed(partial(theirs, solver, pyspiel.load_game(spiel), count), seconds=1)
                ratios[name, count] = peer, ours
                times = duration(ours), duration(peer), f"{peer / ours:.2g}"
                rows.append([title, method, f"{count:,}", *times])
    columns = ["Game", "Method", "Iterations", "ludens", "OpenSpiel", "Times faster"]
    print_table("Monte Carlo CFR", columns, rows)
    peer, ours = ratios["liars-dice", 50_000]
    print_headline("Monte Carlo CFR of liar's dice", {"OpenSpiel": peer}, ours)
