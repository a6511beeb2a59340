import numpy as np
import pytest

import ludens
from ludens import InputError, design, fit
from ludens.people.first_play.data import copy_groups
from ludens.people.first_play.design import subjects_needed
from ludens.people.first_play.models import MODELS

PEOPLE = "quantal-hierarchy:tau=1.1,precision=20"


@pytest.mark.parametrize("people", [PEOPLE, "default"])
def test_level_1_is_predicted_to_fail(people):
    result = design(people=people, candidates=2_000, games=4, seed=0)
    assert len(result.found) == 4 < result.qualified < result.screened == 2_000
    for each in result.found:
        means = each.game.floats[0].mean(axis=1)
        assert each.game.is_symmetric
        assert each.second[0][means == means.max()].sum() == pytest.approx(1 - each.merit)
        assert each.merit > 0.5
    assert "under half" in str(result)


def test_the_best_of_a_small_family_are_found_without_copies():
    names = "quantal-level-1:alpha=1,precision=5", "quantal-response:precision=5"
    result = design(
        *names, people=PEOPLE, shape="2x2", payoffs="0..2", candidates=900, games=3, seed=0
    )
    tables = [np.reshape(cells, (2, 2)) for cells in np.ndindex(3, 3, 3, 3)]
    X = [(ludens.NormalForm([table, table.T]), 0) for table in tables]
    first, second = (np.array(MODELS.build(name).predict_proba(X)) for name in names)
    distances = dict(zip(copy_groups(X), np.abs(first - second)[:, 0], strict=True))
    assert [each.merit for each in result.found] == pytest.approx(
        sorted(distances.values())[:-4:-1]
    )


def test_workers_change_no_design():
    # Enough for three batches.
    options = {"people": PEOPLE, "shape": "2x2", "payoffs": "0..3", "candidates": 50_000, "seed": 0}
    names = "level-1:tremble=0.5", "level-2:tremble=0.5"
    one, many = (design(*names, games=3, workers=n, **options).to_dict() for n in (1, 3))
    assert one == many
    assert one["screened"] == 50_000


def test_exported_games_load_and_fit_and_are_never_overwritten(tmp_path):
    folder = tmp_path / "next"
    options = {"people": PEOPLE, "shape": "2x3", "payoffs": "-9..9", "candidates": 500, "seed": 0}
    result = design("level-1", "level-2", games=3, out=folder, **options)
    assert ludens.load(folder / "game-2.csv") == result.games[1]
    choices = folder / "choices.csv"
    choices.write_text(choices.read_text().replace(",0\n", ",2\n"))
    fitted = fit(folder / "games.csv", choices, models="level-1")
    assert [each.game for each in fitted.experiment if each.role == 0] == result.games
    assert fitted.to_dict()["choices"] == 30
    with pytest.raises(InputError, match="already in use"):
        design(out=folder, **options)


def test_subjects_suffice_and_far_fewer_do_not():
    first = [np.array([0.5, 0.3, 0.2]), np.array([0.6, 0.4])]
    second = [np.array([0.4, 0.35, 0.25]), np.array([0.5, 0.5])]
    random = np.random.default_rng(0)

    def error_rate(subjects, truth, rival):
        evidence = 0
        for true, false in zip(truth, rival, strict=True):
            moves = random.choice(len(true), (4_000, subjects), p=true)
            evidence = evidence + np.log(true / false)[moves].sum(axis=1)
        return np.mean(evidence <= 0)

    needed = subjects_needed(first, second, 0, correlation=0)
    assert max(error_rate(needed, first, second), error_rate(needed, second, first)) < 0.065
    assert error_rate(needed * 2 // 3, first, second) > 0.065
    assert subjects_needed(first, first, 0) is None


def test_nothing_is_offered_when_nothing_qualifies_or_time_runs_out():
    same = design(PEOPLE, PEOPLE, people=PEOPLE, candidates=100)
    assert (same.games, same.qualified, same.subjects) == ([], 0, None)
    stopped = design(people=PEOPLE, time_limit=1e-9)
    assert (stopped.stopped, stopped.screened) == ("time limit", 0)
    assert "Stopped early" in str(stopped)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "3"}, "as in 3x3"),
        ({"shape": "3x99"}, "from 2 to 20"),
        ({"payoffs": "9..1"}, "greatest payoff"),
        ({"people": "level-2"}, "needs all its parameters"),
        ({"model": "levl-1"}, "Did you mean 'level-1'"),
        ({"model": "level-1:tremble=2"}, "from 0 to 1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        design(**{"people": PEOPLE, **options})
