"""Fitting quantal response against a loop over pygambit, and screening games for a design."""

import time
from pathlib import Path

import pygambit
from scipy.optimize import minimize_scalar

from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens.people.first_play.data import read_experiment
from ludens.people.first_play.design import design
from ludens.people.first_play.quantal import QuantalResponse

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "initial-play" / "zhu2025"


def fitting() -> None:
    experiment = read_experiment(DATA / "games.csv", DATA / "choices.csv")
    X, y = experiment.X, experiment.y
    seconds, model = timed(lambda: QuantalResponse().fit(X, y))
    precision = model.parameters["precision"]
    # Brent's method, to three decimals, is the fewest evaluations that a loop could fairly use.
    search = minimize_scalar(
        lambda value: -QuantalResponse(precision=value).score(X, y),
        bounds=(0, 100),
        options={"xatol": 1e-3},
    )
    games = {each.game_id: each.game for each in experiment}
    theirs = {name: pygambit.Game.from_arrays(*game.normalized) for name, game in games.items()}
    start = time.perf_counter()
    found = {name: pygambit.qre.logit_solve_lambda(g, precision)[0] for name, g in theirs.items()}
    one_pass = time.perf_counter() - start
    gap = max(
        abs(found[each.game_id].profile[strategy] - chance)
        for each, chances in zip(experiment, model.predict_proba(X), strict=True)
        for strategy, chance in zip(
            list(theirs[each.game_id].players)[each.role].strategies, chances, strict=True
        )
    )
    loop = one_pass * search.nfev
    print_table(
        f"Fitting logit quantal response to {len(games)} games",
        ["ludens, whole fit", "pygambit, one pass", "Passes", "pygambit, estimated", "Ratio"],
        [
            [
                duration(seconds),
                duration(one_pass),
                str(search.nfev),
                duration(loop),
                f"{loop / seconds:.0f}×",
            ]
        ],
    )
    print(
        "\npygambit's time is one timed pass at the fitted precision, times the likelihood "
        f"evaluations that Brent's method needs. The precision is {precision:.3f} (Brent: "
        f"{search.x:.3f}), and probabilities differ from pygambit's by at most {gap:.1g}."
    )


def screening() -> None:
    models = ("level-1:tremble=0.5", "quantal-hierarchy:tau=1.1,precision=20")
    rows = []
    for label, arguments, sizes in (
        ("level-1 against quantal-hierarchy", models, (10**5, 10**6)),
        ("level-1 fails, by the default model", models[:1], (10**5, 10**6)),
    ):
        for candidates in sizes:
            call = f"design(*{arguments!r}, candidates={candidates}, seed=1)"
            memory = peak_memory(f"from {design.__module__} import design\n{call}")
            start = time.perf_counter()
            design(*arguments, candidates=candidates, seed=1)
            rows.append([label, f"{candidates:,}", duration(time.perf_counter() - start), memory])
    print_table("Screening 3×3 games", ["Aim", "Candidates", "Time", "Peak memory"], rows)


def main() -> None:
    if DATA.is_dir():
        fitting()
    else:
        print("\nFitting is skipped: the public data folder ../shared/data is absent.")
    screening()
