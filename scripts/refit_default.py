"""Refit the shipped model of first play: ``python scripts/refit_default.py DATA``.

DATA is a folder that holds ``lab/`` and ``zhu2025/``, each with ``games.csv`` and ``choices.csv``.
"""

import json
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from ludens.people.first_play import default
from ludens.people.first_play.data import Experiment, Observation, read_experiment
from ludens.people.first_play.default.blend import Blend
from ludens.people.first_play.estimator import Model, losses
from ludens.runtime.errors import InputError
from ludens.runtime.outputs import write_atomically

EMPHASES = (1, 4)
SOURCES = {
    "lab": "Ten studies collected by Wright and Leyton-Brown (2017)",
    "zhu2025": "Zhu, Peterson, Enke and Griffiths (2025)",
}


def families(data: Experiment) -> np.ndarray:
    """Groups of copies, joined where 3×3 games differ only by rounding or in one payoff.

    Some studies reran earlier games in other units, rounded, and a few tables have a misprint.
    """
    groups = data.groups
    tables = {
        group: each.game.normalized[0]
        for group, each in zip(groups, data, strict=True)
        if each.game.shape == (3, 3) and each.game.is_symmetric
    }
    links = np.eye(groups.max() + 1, dtype=bool)
    for (first, one), (second, other) in combinations(tables.items(), 2):
        links[first, second] = any(
            (np.abs(one - other[np.ix_(order, order)]) > 0.06).sum() <= 1
            for order in permutations(range(3))
        )
    return connected_components(links, directed=False)[1][groups]


def folds_of(data: Experiment, count: int, seed: int = 0) -> np.ndarray:
    """A fold for each observation, shared by its whole family."""
    groups = families(data)
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % count


def held_out(fit: Callable[[Experiment], Model], data: Experiment, folds: np.ndarray) -> list:
    """Each observation's prediction by the model that `fit` makes of the other folds."""
    found, positions = {}, data.X
    for fold in np.unique(folds):
        model = fit(Experiment(data[at] for at in np.flatnonzero(folds != fold)))
        tested = np.flatnonzero(folds == fold)
        found.update(zip(tested, model.predict_proba([positions[t] for t in tested]), strict=True))
    return [found[at] for at in range(len(data))]


def tuned(data: Experiment) -> Blend:
    """The model, with the few games of 3 to 8 actions weighted as predicts those games best."""
    folds = folds_of(data, 3)

    def loss(emphasis: int) -> float:
        found = held_out(lambda part: _fitted(Blend(members=1), part, emphasis), data, folds)
        return losses(found, data.y) @ [_is_scarce(each) for each in data]

    return _fitted(Blend(), data, min(EMPHASES, key=loss))


def _is_scarce(observation: Observation) -> bool:
    return 3 <= max(observation.game.shape) <= 8


def _fitted(model: Blend, data: Experiment, emphasis: int) -> Blend:
    return model.fit(data.X, [each.counts * (emphasis if _is_scarce(each) else 1) for each in data])


def refit(folder: Path, target: Path) -> None:
    data, sources = Experiment(), []
    for name, credit in SOURCES.items():
        part = read_experiment(folder / name / "games.csv", folder / name / "choices.csv")
        games, choices = len({each.game_id for each in part}), int(sum(map(sum, part.y)))
        sources.append({"credit": credit, "games": games, "choices": choices})
        data += part
    model = tuned(data)
    content = {"fitted_on": sources, **model.to_data()}
    write_atomically(target, json.dumps(content, separators=(",", ":")) + "\n")
    print(f"Wrote {target}. Log loss in sample: {-model.score(data.X, data.y):.4f}.")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path(default.__file__).parent / "weights.json")
    arguments = parser.parse_args()
    try:
        refit(arguments.data, arguments.out)
    except InputError as error:
        parser.error(str(error))
