"""The default model of first play against its two targets, on games that it was not fitted on.

Run as ``python -m benchmarks.prediction [SEED]``. It needs ``../shared/data/initial-play``.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from ludens.people.first_play.data import Experiment, read_experiment
from ludens.people.first_play.estimator import floor_losses, hits, losses, ratio
from ludens.people.first_play.structural import LevelOneAlpha
from scripts.refit_default import families, folds_of, held_out, tuned

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "initial-play"
FOLDS = 10


def main(seed: int = 0) -> None:
    if not DATA.is_dir():
        print(f"\nThe benchmark of prediction needs {DATA}.")
        return
    zhu, lab, symmetric = (
        read_experiment(DATA / name / "games.csv", DATA / name / "choices.csv", **selection)
        for name, selection in (
            ("zhu2025", {}),
            ("lab", {}),
            ("lab", {"select": "fl86=1", "index": DATA / "lab" / "index.csv"}),
        )
    )
    data, chosen = Experiment(zhu + lab), {each.game_id for each in symmetric}
    in_zhu = np.arange(len(data)) < len(zhu)
    in_86 = np.array([each.game_id in chosen for each in data])
    groups = families(data)
    folds = folds_of(data, FOLDS, seed)
    predictions = held_out(tuned, data, folds)

    def estimate(tops, bottoms, kept, digits):
        units = np.unique(groups[kept], return_inverse=True)[1]
        return [f"{number:.{digits}f}" for number in ratio(tops[kept], bottoms[kept], units)]

    loss, floor = losses(predictions, data.y), floor_losses(data.y)
    choices, games = np.array([counts.sum() for counts in data.y]), np.ones(len(data))
    right, baseline = hits(predictions, data.y), np.zeros(len(data))
    simple = held_out(lambda part: LevelOneAlpha().fit(part.X, part.y), symmetric, folds[in_86])
    baseline[in_86] = hits(simple, symmetric.y)
    two, three = "967 of Zhu et al.", f"86 symmetric 3×3, in {len(set(groups[in_86]))} families"
    rows = [
        [two, "Log loss", *estimate(loss, choices, in_zhu, 4), ""],
        [two, "Noise floor", *estimate(floor, choices, in_zhu, 4), ""],
        [two, "Log loss above the floor", *estimate(loss - floor, choices, in_zhu, 4), "≤ 0.005"],
        [three, "Modal accuracy", *estimate(right, games, in_86, 3), "≥ 0.82"],
        [three, "Gain over level-1(α)", *estimate(right - baseline, games, in_86, 3), ""],
        [three, "Log loss above the floor", *estimate(loss - floor, choices, in_86, 4), ""],
    ]
    columns = ["Games", "Measure", "Value", "Standard error", "Target"]
    print_table(f"The default model of first play, in {FOLDS} folds by game", columns, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
