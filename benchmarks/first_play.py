"""Fitting models of first play: speed, the recovery of known parameters, and screening games."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pygambit
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array

from benchmarks.first_moves import RESPONSE, jobs
from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens import fit
from ludens.people.first_play.clusters import Clusters, by_choice
from ludens.people.first_play.data import read_experiment
from ludens.people.first_play.design import design
from ludens.people.first_play.models import MODELS
from ludens.people.first_play.power import decisions_in, positions_in
from ludens.people.first_play.quantal import QuantalResponse
from ludens.people.first_play.sessions import Laboratory

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "initial-play" / "zhu2025"
HUMAN_PLAY = DATA.parents[1] / "human-play"
_AMOUNTS = ("oa", "ob", "la", "lb", "ra", "rb")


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


def human_play() -> None:
    rows = []
    with TemporaryDirectory() as folder:
        for name, game, choices, options in jobs(HUMAN_PLAY, Path(folder)):
            start = time.process_time()
            answer = fit(game, choices, seed=1, **options).to_dict()
            seconds, scores = time.process_time() - start, answer["models"]
            best = min(scores, key=lambda own: scores[own]["log_loss"])
            sizes = answer["games"], answer["choices"] or "shares", len(scores)
            rows.append([name, *map(str, sizes), best, duration(seconds)])
    columns = ["Data", "Games", "Choices", "Models", "Least log loss", "CPU time"]
    print_table("`fit` with its usual models, intervals and folds", columns, rows)


def recovery(experiments: int = 200, sessions: int = 12) -> None:
    """Sessions of 12 subjects and 3 rounds, with the correlations that `design` assumes."""
    random = np.random.default_rng(0)
    outline = RESPONSE[RESPONSE.index("players") :]
    settings = (map("{} = {}\n".format, _AMOUNTS, random.integers(0, 10, 6)) for _ in range(12))
    trees = ["".join(own) + outline for own in settings]
    cases = [
        (
            "Groups",
            [f"volunteers-dilemma:players={n}" for n in (2, 3, 6)],
            "quantal-response:precision=6",
        ),
        ("A tree", ["centipede"], "quantal-response:precision=10"),
        ("Types", ["meet-or-avoid"], "quantal-response:precision=3"),
        ("A grid", ["cournot:step=2"], "quantal-response:precision=10"),
        ("Tables", [f"random:seed={k}" for k in range(12)], "quantal-hierarchy:τ=1.5,precision=10"),
        ("Trees", trees, "fehr-schmidt:α=0.5,β=0.3,precision=8"),
        ("Trees", trees, "charness-rabin:ρ=0.4,σ=-0.1,precision=8"),
    ]
    rows = []
    for kind, games, name in cases:
        X = [position for own in positions_in(games).values() for position in own]
        truth = MODELS.build(name).parameters
        # Each precision is taken on the widest range of payoffs, so that all share one λ.
        blank = MODELS.build(name.partition(":")[0])
        truth["lambda"] = truth.pop("precision") / blank.utility_range(X[0][0].span, truth)
        chances = type(blank).from_data(truth).predict_proba(X)
        scores = [np.arange(len(own), dtype=float) for own in chances]
        pool = Laboratory(3).sessions(decisions_in(X, chances, scores, 12), random).clip(min=0)
        cuts = np.cumsum(list(map(len, chances)))[:-1]
        found = []
        for _ in range(experiments):
            counts = random.choice(pool, sessions)
            y = np.split(counts.sum(axis=0) + 1e-9, cuts)
            model = MODELS.build(name.partition(":")[0]).fit(X, y)
            ways = Clusters("session", csr_array(counts)), by_choice(counts.sum(axis=0))
            found.append(
                (model.parameters, *(model.uncertainty(X, y, [w]).intervals for w in ways))
            )
        for parameter, value in truth.items():
            estimates, *intervals = (
                np.array([own[k][parameter] for own in found]) for k in range(3)
            )
            covered = [
                f"{np.mean((own[:, 0] <= value) & (value <= own[:, 1])):.0%}" for own in intervals
            ]
            label = f"{name.partition(':')[0]}, {parameter}"
            rows.append([kind, label, f"{value:.3g}", f"{np.median(estimates):.3g}", *covered])
    columns = ["Game", "Parameter", "True", "Median", "Covered", "Without clustering"]
    print_table(f"95% intervals in {experiments} experiments of {sessions} sessions", columns, rows)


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
        human_play()
    else:
        print("\nFitting is skipped: the public data folder ../shared/data is absent.")
    recovery()
    screening()
