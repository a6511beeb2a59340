"""The section of `analyze` on what people play."""

import re

import numpy as np
import pytest

from ludens import NormalForm, analyze, predict


def test_people_cooperate_where_equilibrium_does_not():
    answer = analyze("prisoners-dilemma").to_dict()
    people = answer["people"]
    assert people["probabilities"] == predict("prisoners-dilemma").to_dict()["probabilities"]
    share, gap = people["probabilities"][0][0], people["departure"]
    assert (gap["action"], gap["people"], gap["equilibrium"]) == ("C", share, 0)
    assert gap["distance"] == pytest.approx(share)
    assert f"is that {share:.0%} of them play C, instead of 0%" in answer["summary"][-1]
    assert answer["summary"][-1].endswith("The best reply to them is D.")


def test_the_nearest_of_several_equilibria_is_compared():
    people = analyze("chicken").people
    assert not people.nash.equilibria[people.departure.nearest].pure


def test_the_player_who_parts_is_named():
    # Only Column's mixture moves in equilibrium, whereas people follow their own payoffs.
    people = analyze([[[320, 40], [40, 80]], [[40, 80], [80, 40]]]).people
    assert people.prediction.probabilities[0][0] > 0.6
    assert f"as {people.departure.player}, instead of" in people.summary()


@pytest.mark.parametrize("game", ["rock-paper-scissors", NormalForm(np.zeros((2, 2, 3)))])
def test_play_that_is_an_equilibrium_parts_from_none(game):
    people = analyze(game).people
    assert people.departure is None
    assert "That is an equilibrium." in people.summary()


def test_a_long_list_of_actions_is_cut_but_keeps_equilibrium_and_best_reply():
    people = analyze("travellers-dilemma:high=15").people
    rows = people.describe()[-1].rows
    assert (len(rows), rows[0][1], rows[0][3]) == (12, "2", "100%")
    assert any(row[-1].endswith("*") for row in rows)
    (panel,) = people.figures()[0].panels
    assert panel.parts[-1] == "7 more"
    assert np.sum(panel.values, axis=1) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("game", "is_compared"),
    [
        ("public-goods:players=3", True),
        ("volunteers-dilemma:players=12", True),
        ("entry-deterrence", True),
        ("meet-or-avoid", True),
        ("cournot", False),
    ],
)
def test_other_kinds_have_an_answer_and_a_picture(game, is_compared):
    answer = analyze(game, only="rational,people")
    people = answer.to_dict()["people"]
    assert people["probabilities"] == predict(game).to_dict()["probabilities"]
    assert (bool(people["departure"]), len(answer.people.figures())) == (is_compared, 1)


def test_a_large_game_has_a_reason():
    assert "10,000 cells" in analyze(np.zeros((2, 101, 100)), time_limit=1e-9).people.unavailable


def test_a_number_that_varies_widely_is_told_by_its_mean_and_range():
    found = predict("cournot")
    told = re.search(
        r"play (\S+) on average \((\d+)% of them between (\S+) and (\S+)\)",
        " ".join(str(found).split()),
    )
    mean, share, low, high = map(float, told.groups())
    amounts, chances = np.array(found.decisions[0].amounts), found.chances[0]
    assert mean == pytest.approx(amounts @ chances, abs=0.05)
    inside = chances[(low - 0.05 < amounts) & (amounts < high + 0.05)].sum()
    assert share == pytest.approx(100 * inside, abs=1)
    assert 2 / 3 <= inside < 0.9
    assert "most often" in str(predict("minimum-effort"))
