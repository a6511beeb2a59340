"""Best replies and gradient play on real choices, and the other learners on a grid."""

import pytest

import ludens

COURNOT = """
Ann chooses x from 0 to 13
Bob chooses y from 0 to 13
Ann gets (12 - x - y) * x
Bob gets (12 - x - y) * y
"""
RESEARCH = """
A chooses x from 0 to 10
A chooses u from 0 to 4
B chooses y from 0 to infinity
A gets (10 - x - y + u) * x - 2u^2
B gets (10 - x - y) * y
"""
TWO = "A chooses x from {0}\nB chooses y from {0}\nA gets {1}\nB gets {2}"
SADDLE = TWO.format("-1 to 1", "x * y", "-x * y")
RULES = ["best-reply", "gradient", "optimistic-gradient", "extragradient", "symplectic"]


def test_best_replies_follow_the_cobweb():
    learned = ludens.learn(COURNOT, ["best-reply"] * 2, start={"x": 0, "y": 8}, rounds=3)
    paths = learned.to_dict()["trajectory"]["choices"]
    assert paths == {"x": pytest.approx([0, 2, 3, 3.5]), "y": pytest.approx([8, 6, 5, 4.5])}
    assert learned.average == [{"x": pytest.approx(8.5 / 3)}, {"y": pytest.approx(15.5 / 3)}]
    assert learned.verdict == "undecided"


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_finds_the_equilibrium_with_two_choices_for_a_player(rule):
    learned = ludens.learn(RESEARCH, [rule] * 2, runs=2, seed=1)
    assert learned.verdict == "converged"
    assert learned.choices == pytest.approx({"x": 4, "u": 1, "y": 3}, abs=1e-4)
    assert "which is a Nash equilibrium" in learned.summary()


def test_three_firms_oscillate_unless_they_take_turns_or_go_slowly():
    def learn(rule):
        return ludens.learn("cournot:players=3", [rule], start=[1, 2, 5])

    assert [(own.verdict, own.period) for own in learn("best-reply").courses] == [("cycling", 2)]
    assert learn("best-reply").average == [{"q": pytest.approx(3, abs=0.01)}] * 3
    for rule in "best-reply:order=turns", "best-reply:rate=0.5":
        assert learn(rule).choices == {"q": pytest.approx(3, abs=1e-4)}


def test_a_large_group_moves_as_one():
    learned = ludens.learn("cournot:players=999", ["gradient:rate=0.001"], start="q=0.01")
    assert learned.choices == {"q": pytest.approx(0.012)}
    assert len(learned.final) == 999
    assert "move as one" in str(learned)


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [("gradient", "cycling"), *((own, "converged") for own in RULES[2:])],
)
def test_only_corrected_gradients_reach_a_saddle(rule, verdict):
    learned = ludens.learn(SADDLE, [f"{rule}:rate=0.3"] * 2, start=[0.5, 0.5])
    assert learned.verdict == verdict
    assert learned.courses[0].equilibrium is (verdict == "converged")


def test_rest_on_a_lesser_hill_is_no_equilibrium():
    hills = TWO.format("-2 to 2", "x/4 - (x^2 - 1)^2", "-y^2")
    learned = ludens.learn(hills, ["gradient"] * 2, start=[-1, 0])
    assert "not a Nash equilibrium" in learned.summary()
    assert learned.regret == pytest.approx(0.5, abs=0.01)


def test_an_arms_race_diverges():
    race = TWO.format("0 to infinity", "-(x - 2y)^2", "-(y - 2x)^2")
    assert ludens.learn(race, ["best-reply"] * 2, start=[1, 1]).verdict == "diverged"


def test_undercutting_goes_down_a_grid_and_says_so():
    learned = ludens.learn("bertrand:players=3", ["best-reply"], start="p=9")
    assert learned.summary().startswith("This answer rests on a grid (p from 0 to")
    cost = ludens.solve("bertrand").equilibria[0].choices["p"]
    assert 0 < learned.choices["p"] - cost <= 0.21


@pytest.mark.parametrize(
    ("game", "learners", "choices"),
    [
        (COURNOT, ["fictitious-play"] * 2, {"x": 4, "y": 4}),
        (
            "chance draws c from {0: 1/2, 6: 1/2}\nA chooses x from 0 to 12\n"
            "B chooses y from 0 to 12 knowing c\nA gets x*(12-x-y)\nB gets (12-x-y-c)*y",
            ["regret-matching"] * 2,
            {"x": 5, "y": 2},
        ),
        (
            "A chooses x from 0 to 4\nB chooses r from {Take, Leave} knowing x\n"
            "A gets -(x - 3)^2\nB gets x when r == Take",
            ["regret-matching"] * 2,
            {"x": 3, "r": "Take"},
        ),
    ],
)
def test_a_finite_learner_plays_on_a_grid_that_is_named_first(game, learners, choices):
    learned = ludens.learn(game, learners, rounds=200, runs=2, seed=1)
    assert learned.describe()[0].text.startswith("This answer rests on a grid (x")
    assert learned.to_dict()["choices"] == learned.choices == pytest.approx(choices, abs=0.5)


def test_a_start_on_a_grid_is_the_nearest_point():
    learned = ludens.learn(COURNOT, ["hedge:rate=1e-9"] * 2, start=[1.1, 9], rounds=1, seed=1)
    assert learned.choices == pytest.approx({"x": 1, "y": 9}, abs=0.1)


@pytest.mark.parametrize(
    ("start", "fragment"),
    [([20, 1], "from 0 to 13"), ([1], "each of 2 players"), ("z=1", "Unknown move")],
)
def test_a_bad_start_is_refused(start, fragment):
    with pytest.raises(ludens.InputError, match=fragment):
        ludens.learn(COURNOT, ["gradient"] * 2, start=start)


def test_a_time_limit_gives_what_there_is():
    learned = ludens.learn(COURNOT, ["best-reply"] * 2, time_limit=1e-9)
    assert (learned.stopped, learned.verdict) == ("time limit", "undecided")
    assert "time limit" in str(learned)
