"""An action that nobody would take changes no prediction and no fit."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ludens import NormalForm, fit, predict
from ludens.people import forbidden

EXAMPLES = Path(__file__).parents[3] / "examples"
GAMES, CHOICES = EXAMPLES / "first-play-games.csv", EXAMPLES / "first-play-choices.csv"


@pytest.mark.parametrize("cost", [1_000, 999_999, 10**12])
@pytest.mark.parametrize(
    "model", ["default", "level-2:tremble=0.1", "quantal-hierarchy:tau=1,precision=5"]
)
def test_predictions(cost, model):
    dice = np.random.default_rng(0)
    for _ in range(10):
        plain = dice.integers(0, 10, (2, *dice.integers(2, 5, 2)))
        wider = np.pad(plain, [(0, 0), (1, 0), (1, 0)], constant_values=-cost)
        # The other player may gain or lose as much.
        wider[1, 0, 1:] = dice.choice([0, cost, -cost], plain.shape[2])
        wider[0, 1:, 0] = dice.choice([0, cost], plain.shape[1])
        wider[:, 0, 0] *= 2
        before, after = (predict(NormalForm(own), model=model) for own in (plain, wider))
        for old, new in zip(before.probabilities, after.probabilities, strict=True):
            assert new == pytest.approx([0, *old])
        assert after.best_replies == tuple([at + 1 for at in own] for own in before.best_replies)


def test_an_action_that_only_a_mixture_dominates():
    own = np.array([[4, 0, 2], [0, 4, 2], [1, 1, 3], [-999_999, 3, 2.1]])
    other = np.array([[0, 4, 1], [4, 0, 1], [1, 1, 3], [0, 0, 0]])
    before, after = (predict(NormalForm([own[:n], other[:n]])).probabilities for n in (3, 4))
    assert np.concatenate(after) == pytest.approx([*before[0], 0, *before[1]])


def test_a_risky_action_that_may_be_best_is_kept():
    own = np.array([[4, 0], [0, 4], [5, -999_999]])
    assert predict(NormalForm([own, [[1, 0], [0, 1], [1, 0]]])).probabilities[0].all()


def test_fits(tmp_path):
    games = pl.read_csv(GAMES, comment_prefix="#")
    extra = games.filter(row="A").with_columns(row=pl.lit("Z"), row_payoff=-999_999)
    pl.concat([games, extra], how="vertical_relaxed").write_csv(tmp_path / "games.csv")
    before, after = (
        fit(own, CHOICES, models="quantal-level-1", folds=2, seed=1).to_dict()["models"]
        for own in (GAMES, tmp_path / "games.csv")
    )
    assert before == after


def test_errors_allow_for_the_same_people_in_every_game(tmp_path):
    """Some always follow level 1 and the rest never do, so every game gives the same tremble."""
    dice, cells, moves = np.random.default_rng(0), [], []
    for game in range(40):
        payoffs = dice.random((2, 2, 2)) + np.array([[1], [0]])
        cells += [(game, i, j, *payoffs[:, i, j]) for i, j in np.ndindex(2, 2)]
        moves += [(game, "row", int(who < 4), who) for who in range(20)]
    paths = tmp_path / "games.csv", tmp_path / "choices.csv"
    names = "game_id row col row_payoff col_payoff", "game_id role action subject"
    for rows, columns, path in zip([cells, moves], names, paths, strict=True):
        pl.DataFrame(rows, columns.split(), orient="row").write_csv(path)
    found = fit(*paths, models="level-1", folds=2, seed=1).fits["level-1"]
    # Four of twenty people err, which is a tremble of 0.4 with twice the binomial's error.
    # Student's t for twenty people is 2.093.
    error = 0.4 / 19**0.5
    assert found.intervals["tremble"] == pytest.approx(
        0.4 + 2.093 * 2 * error * np.array([-1, 1]), abs=0.01
    )
    assert found.log_loss[1] == pytest.approx(np.log(4) * error, abs=0.01)


def test_the_quick_test_of_small_tables_changes_nothing(monkeypatch):
    tables = np.random.default_rng(0).integers(-3, 4, (300, 2, 3, 2)) ** 3
    quick = [forbidden.open_actions(NormalForm(own)) for own in tables]
    monkeypatch.setattr(forbidden, "_FEW_ACTIONS", 0)
    assert quick == [forbidden.open_actions(NormalForm(own)) for own in tables]
    assert any(len(rows) < 3 for rows, _ in quick)
