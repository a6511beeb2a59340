import numpy as np
import pytest

import ludens
from tests.forbidding import WAYS, doubled, forbidding


@pytest.mark.parametrize(
    ("game", "phrase"),
    [
        ("deadlock", "settles at the equilibrium (D, D) in"),
        ("matching-pennies", "keeps cycling, but its average nears a Nash equilibrium"),
        ("shapley", "keeps cycling, and so does its average"),
    ],
)
def test_the_opening(game, phrase):
    assert phrase in ludens.analyze(game).learners.summary()


def test_the_section_is_what_learn_gives_in_any_units():
    game = ludens.load("stag-hunt")
    scaled = ludens.NormalForm([game.floats[0] * 1e-9, game.floats[1] - 1e9], game.actions)
    section = ludens.analyze(game).to_dict()["learners"]
    assert section == ludens.analyze(scaled).to_dict()["learners"]
    again = ludens.learn(
        game, ["q-learning"] * 2, rounds=section["rounds"], runs=section["runs"], seed=0
    )
    assert section["outcomes"]["q-learning"]["average"] == again.average


def test_a_tree_is_learnt_by_whole_plans():
    outcomes = ludens.analyze("entry-deterrence").learners.outcomes
    assert outcomes["fictitious-play"].ends[0].equilibrium


def test_what_is_left_out_says_why():
    large = ludens.NormalForm(np.arange(2 * 40 * 40).reshape(2, 40, 40))
    assert "too large" in ludens.analyze(large).learners.content()["unavailable"]
    assert ludens.analyze("chicken", time_limit=1e-9).learners.stopped == "time limit"


@pytest.mark.parametrize("name", ["prisoners-dilemma", "matching-pennies"])
def test_forbidden_actions_and_copies_leave_the_story_as_it_is(name):
    def story(game):
        analysis = ludens.analyze(game)
        return analysis.learners.summary(), analysis.population.summary()

    game = ludens.load(name)
    others = [doubled(game, 1), *(forbidding(game, *way) for way in WAYS)]
    assert [*map(story, others)] == [story(game)] * len(others)


def test_json_keeps_the_places_of_actions_that_are_left_out():
    game = forbidding(ludens.load("prisoners-dilemma"), 1000, first=True)
    section = ludens.analyze(game).to_dict()["learners"]
    outcome = section["outcomes"]["fictitious-play"]
    assert (section["left_out"], outcome["final"][0]) == (["X"], [0, 0, 1])
    assert outcome["ends"][0]["cell"] == [2, 2]


def test_learners_of_real_numbers_that_agree_share_a_sentence():
    opening = " ".join(ludens.analyze("cournot").to_dict()["summary"])
    assert "Under best replies and gradient play alike, play converged in every run." in opening
    assert opening.count("came to rest") == 1
