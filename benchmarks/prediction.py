"""The default model of first play on games, and on whole studies, that it was not fitted on.

Run as ``python -m benchmarks.prediction [SEED]``. It needs ``../shared/data``.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.base import clone

from benchmarks.timing import print_table
from ludens.people.first_play.estimator import floor_losses, hits, losses, ratio
from ludens.people.first_play.models import MODELS
from scripts.human_play import Played, read_all
from scripts.refit_default import Data, coverages, held_out, prepared

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FOLDS = 10
COMPARED = ("level-1-alpha", "pareto-nash", "hybrid")


def folds_of(data: Data, seed: int) -> np.ndarray:
    """A fold for each decision, shared by a game's kin. Each data set is spread over the folds."""
    random, folds = np.random.default_rng(seed), np.zeros(data.kin.max() + 1, int)
    for name in np.unique(data.sets):
        kin = random.permutation(np.unique(data.kin[data.sets == name]))
        folds[kin] = (np.arange(len(kin)) + random.integers(FOLDS)) % FOLDS
    return folds[data.kin]


def accuracy(data: Data, by_game: list, by_study: list) -> None:
    counts, rows = data.choices.decisions.split(data.choices.counts), []
    evenly, people = [np.full(len(own), 1 / len(own)) for own in counts], data.people

    def mean(totals: np.ndarray, weights: np.ndarray, kept: np.ndarray) -> str:
        return f"{totals[kept].sum() / weights[kept].sum():.3f}"

    def moved(chances: list) -> np.ndarray:
        pairs = zip(chances, counts, strict=True)
        return np.array([np.abs(own * seen.sum() - seen).sum() / 2 for own, seen in pairs])

    lost = [*(losses(own, counts) for own in (evenly, by_game, by_study)), floor_losses(counts)]
    strayed, right = (
        [moved(by_game), moved(by_study)],
        [hits(by_game, counts), hits(by_study, counts)],
    )
    for name in dict.fromkeys(data.sets):
        kept = data.sets == name
        rows.append(
            [
                name,
                str(len(set(data.kin[kept]))),
                *(mean(own, people, kept) for own in lost),
                *(mean(own, people, kept) for own in strayed),
                *(f"{own[kept].mean():.0%}" for own in right),
            ]
        )
    columns = ["Data", "Distinct games", "Log loss, guessing", "New game", "New study", "Floor"]
    columns += ["Miss, new game", "New study", "Commonest, new game", "New study"]
    print_table("The default model of first play", columns, rows)


def coverage(data: Data, by_study: list) -> None:
    """Each study is judged by a width from the others, and by a model that never saw it."""
    rows = []
    for family in np.unique(data.families):
        overall, covered = coverages(data, by_study, family)
        shares = (f"{own:.0%}" for own in (overall, np.median(covered), min(covered)))
        rows.append([family, str(len(covered)), *shares])
    print_table(
        "Intervals of 90%", ["Games", "Studies", "Coverage", "Median study", "Worst study"], rows
    )


def boxes(data: Data, by_game: list, by_study: list) -> None:
    """Only prizes were recorded. The rival is a logit of the prize, fitted to the other games."""
    places, counts = (
        np.flatnonzero(data.sets == "boxes"),
        data.choices.decisions.split(data.choices.counts),
    )
    prizes = {at: np.array(data.names[at].split()[1:], float) for at in places}

    def loss(at: int, chances: np.ndarray) -> float:
        by_prize = (prizes[at][:, None] == prizes[at]) @ chances / chances.sum()
        return -counts[at] @ np.log(by_prize) / data.people[places].sum()

    table = np.array(
        [[loss(at, np.exp(p * prizes[at])) for at in places] for p in np.linspace(0, 1, 201)]
    )
    rival = table[
        (table.sum(axis=1, keepdims=True) - table).argmin(axis=0), range(len(places))
    ].sum()
    ours = [sum(loss(at, own[at]) for at in places) for own in (by_game, by_study)]
    columns = ["New game", "New study", "A logit of the prizes"]
    print_table("Boxes: log loss of the prize", columns, [[f"{own:.3f}" for own in (*ours, rival)]])


def hybrid(played: list[Played], seed: int) -> None:
    """Fudenberg and Liang's (2019) comparison, in ten folds of games as in their paper."""
    index = (DATA / "initial-play" / "lab" / "index.csv").read_text().splitlines()
    column = index[0].split(",").index("fl86")
    chosen = {row[0] for row in (line.split(",") for line in index) if row[column] == "1"}
    games = [own for own in played if own.data_set.endswith("3×3") or own.name in chosen]
    X, y = [(own.game, 0) for own in games], [own.counts[0] for own in games]
    sets, rows = np.array([own.data_set for own in games]), []
    folds = np.random.default_rng(seed).permutation(len(games)) % FOLDS
    for name in COMPARED:
        right = np.zeros(len(games))
        for fold in range(FOLDS):
            seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            model = clone(MODELS.build(name)).fit([X[k] for k in seen], [y[k] for k in seen])
            right[unseen] = hits(
                model.predict_proba([X[k] for k in unseen]), [y[k] for k in unseen]
            )
        overall = ratio(right, np.ones(len(games)), np.arange(len(games)))
        by_set = (f"{right[sets == own].mean():.2f}" for own in dict.fromkeys(sets))
        rows.append([name, *by_set, "{:.2f} ({:.2f})".format(*overall)])
    columns = ["Model", *(f"{own} ({(sets == own).sum()})" for own in dict.fromkeys(sets)), "All"]
    print_table("Share of 3×3 games whose commonest action is named", columns, rows)


def main(seed: int = 0) -> None:
    if not (DATA / "human-play").is_dir():
        print(f"\nThe benchmark of prediction needs {DATA}.")
        return
    data = prepared(played := read_all(DATA))
    by_game, by_study = (
        held_out(data, folds_of(data, seed)),
        held_out(data, data.studies, members=1),
    )
    accuracy(data, by_game, by_study)
    boxes(data, by_game, by_study)
    coverage(data, by_study)
    hybrid(played, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
