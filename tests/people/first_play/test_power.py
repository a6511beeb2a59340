import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from ludens import InputError, design
from ludens.cli import run
from ludens.people.first_play.design import subjects_needed
from ludens.people.first_play.sessions import Decision, Laboratory

GAMES = Path(__file__).parents[3] / "examples" / "first-play-games.csv"
PEOPLE = "quantal-hierarchy:tau=1.1,precision=20"


@pytest.mark.parametrize("chances", [[0.5, 0.5], [0.9, 0.1], [0.2, 0, 0.5, 0.3]])
@pytest.mark.parametrize(("shared", "personal"), [(0.1, 0.6), (0, 0.9)])
def test_choices_vary_as_their_correlations_say(chances, shared, personal):
    own, scores = np.array(chances), np.arange(len(chances)) ** 2.0
    laboratory, random = Laboratory(5, shared, personal), np.random.default_rng(0)
    totals = laboratory.sessions([Decision(own, scores, people=10)], random) @ scores
    expected = 50 * own @ (scores - own @ scores) ** 2 * (1 + 4 * personal + 45 * shared)
    assert (totals.mean(), totals.var()) == pytest.approx((50 * own @ scores, expected), rel=0.08)


def test_the_sessions_needed_are_those_of_the_design_effect():
    # A session's mean has variance 0.24 (0.05 + 0.45/20 + 0.5/200), so 8 give 79% and 9 give 84%.
    assert design(shares=[0.6, 0.4], subjects=20, rounds=10, seed=1).needed == {20: 9}


def test_each_game_keeps_its_own_name_for_the_player():
    dictator = "Dictator chooses give from 0 to 4 by 1\nDictator gets 4 - give\n"
    assert design(game=["ultimatum", dictator], seed=0).outcome == ("Proposer or Dictator", None)


@pytest.mark.parametrize("shared", [0, 0.2])
def test_power_is_that_of_the_noncentral_t_and_the_size_is_five_percent(shared):
    result = design(
        shares=[0.6, 0.4], sessions=[4, 12], subjects=20, session_correlation=shared, seed=0
    )
    variance = 0.24 / 20 * (1 + 19 * shared)
    for own in result.trials:
        freedom, shift = 2 * own.sessions - 2, 0.2 / np.sqrt(2 * variance / own.sessions)
        expected = stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, shift)
        assert own.power == pytest.approx(expected, abs=0.04)
        assert own.size == pytest.approx(0.05, abs=0.015)
        assert (own.naive_size > 0.2) == bool(shared)


@pytest.mark.parametrize("within", [False, True])
def test_no_effect_has_no_power_and_a_huge_one_still_needs_sessions(within):
    none = design(shares=[0.3, 0.3], sessions=8, rounds=10, within=within, seed=0)
    assert none.needed == {12: None}
    assert none.trials[0].power < 0.05
    assert none.trials[0].size == pytest.approx(0.05, abs=0.015)
    assert design(shares=[0, 1], within=within, seed=0).needed == {12: 6 if within else 4}


def test_games_as_treatments_are_their_predicted_shares():
    games = ["volunteers-dilemma:players=2", "volunteers-dilemma:players=6"]
    found = design(game=games, people="quantal-response:precision=5", action="wait", seed=0)
    assert found.outcome == ("Everybody", "Wait")
    assert found.needed[12] == pytest.approx(design(shares=found.means, seed=0).needed[12], abs=1)
    assert "share of Wait" in str(found)


def test_a_late_node_is_seen_only_when_play_reaches_it():
    games = ["entry-deterrence:war=-3", "entry-deterrence:war=-1"]
    options = {"people": "quantal-response:lambda=0.6", "sessions": 10, "seed": 0}
    found = design(game=games, action="Fight", **options)
    always = design(shares=found.means, subjects=6, sessions=10, seed=0)
    assert found.trials[0].power < always.trials[0].power - 0.05


def test_telling_models_apart(capsys):
    models = ["level-1:tremble=0.4", "quantal-response:precision=4"]
    assert not run(
        ["design", *models, "--game", str(GAMES), "--sessions=4,24", "--seed=0", "--json"]
    )
    few, many = json.loads(capsys.readouterr().out)["power"]
    assert few["power"] < 0.5 < 0.9 < many["power"]
    assert many["size"] == pytest.approx(0.05, abs=0.02)
    assert many["naive_size"] > 0.2


def test_models_that_can_mimic_each_other_are_never_told_apart():
    found = design("level-1", "quantal-response", game="prisoners-dilemma", people=PEOPLE, seed=0)
    assert (found.needed, found.trials[0].powers) == ({12: None}, [None, None])
    assert "no experiment tells them apart" in " ".join(str(found).split())


def test_one_subject_is_never_enough():
    sure, opposite = [np.array([1.0, 0.0])] * 10, [np.array([0.0, 1.0])] * 10
    assert subjects_needed(sure, opposite, 0) == 6
    # Forty games by one person are not forty people.
    first, second = [np.array([0.6, 0.4])] * 40, [np.array([0.4, 0.6])] * 40
    assert subjects_needed(first, second, 0) > 3 * subjects_needed(first, second, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shares": [0.5]}, "two treatments"),
        ({"shares": [50, 30]}, "A share"),
        ({"shares": [0.5, 0.3], "sessions": 1}, "from 2"),
        ({"shares": [0.5, 0.3], "subject_correlation": 0}, "at least 0.05"),
        ({"shares": [0.5, 0.3], "role": "Row"}, "does not apply"),
        ({"game": "chicken"}, "two games"),
        ({"game": ["chicken", "stag-hunt"]}, "has no action"),
        ({"game": ["chicken", "chicken"], "model": "level-2"}, "second model"),
        ({"game": ["trust", "trust"], "subjects": 1, "people": PEOPLE}, "each of the 2 players"),
        ({"sessions": 5}, "needs --game"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        design(**options)
