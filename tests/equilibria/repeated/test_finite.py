import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens.cli import run
from ludens.library.loading import load_tree
from tests.equilibria.repeated.oracles import totals_by_brute_force

REWARDS = Path(__file__).resolve().parents[3] / "examples" / "rewards.csv"


def words(answer):
    return " ".join(str(answer).split())


def test_a_good_equilibrium_rewards_a_round_that_is_none(capsys):
    assert not run(["solve", str(REWARDS), "--repeat", "2", "--json"])
    answer = json.loads(capsys.readouterr().out)
    totals = [(2, 2), (3, 8), (4, 4), (6, 6), (7, 7), (8, 3)]
    assert answer["payoff_set"] == [list(map(str, own)) for own in totals]
    assert answer["complete"]
    assert len(answer["equilibria"]) == 6
    assert answer["equilibria"][0]["payoffs"] == ["7", "7"]
    first = answer["phases"][0]
    following = [first["then"][0]["phase"], *first["threats"]]
    assert [answer["phases"][k]["play"] for k in following] == [["C", "C"], ["B", "B"], ["B", "B"]]


@pytest.mark.parametrize("seed", range(40))
def test_totals_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    shape = [(2, 2), (2, 3), (2, 2, 2), (2, 2)][seed % 4]
    game = ludens.NormalForm(rng.integers(0, 4, (len(shape), *shape)))
    discount = Fraction(2, 3) if seed % 3 == 0 else 1
    # The oracle's work is the number of shorter totals to the power of the number of cells.
    sizes = {n: len(ludens.solve(game, repeat=n, discount=discount).payoff_set) for n in (1, 2)}
    rounds = 1 + sum(size ** np.prod(shape) <= 1_500 for size in sizes.values())
    solution = ludens.solve(game, repeat=rounds, discount=discount)
    assert solution.payoff_set == totals_by_brute_force(game, rounds, discount)
    assert {own.payoffs for own in solution.equilibria} <= set(solution.payoff_set)


def test_numbers_too_long_for_64_bits_stay_exact():
    scale = 10**30 + 1
    large = ludens.solve(ludens.load(REWARDS).payoffs * scale, repeat=3)
    small = ludens.solve(REWARDS, repeat=3)
    assert large.payoff_set == [(x * scale, y * scale) for x, y in small.payoff_set]


@pytest.mark.parametrize(("discount", "holds"), [("1/2", True), ("0.499", False)])
def test_the_reward_must_be_worth_waiting_for(discount, holds):
    total = 4 + 3 * Fraction(discount)
    assert (
        (total, total) in ludens.solve(REWARDS, repeat=2, discount=discount).payoff_set
    ) == holds


def test_a_chosen_payoff_gets_its_plan():
    solution = ludens.solve(REWARDS, repeat=2, payoff="3,8")
    assert solution.equilibria[0].payoffs == (3, 8)
    assert "Play (A, B), then (C, C)." in words(solution)
    assert "Row plays B (B, B) 1 2" in words(solution)


def test_the_check_catches_an_empty_threat():
    plan = ludens.solve(REWARDS, repeat=2).equilibria[0].plan
    lenient = replace(plan.phases[0], threats=(None, None))
    assert plan.regret == 0
    assert replace(plan, phases=[lenient, *plan.phases[1:]]).regret == 1


def test_many_totals_are_all_listed_though_not_all_have_plans():
    solution = ludens.solve(REWARDS, repeat=10)
    assert (len(solution.payoff_set), len(solution.equilibria)) == (225, 100)
    assert not solution.complete
    assert solution.equilibria[0].payoffs == (39, 39)


def test_without_a_pure_equilibrium_it_says_so():
    solution = ludens.solve("matching-pennies", repeat=3, steps=True)
    assert solution.payoff_set == []
    assert "no Nash equilibrium in pure actions" in solution.summary()


def test_steps_go_back_from_the_last_round():
    steps = ludens.solve(REWARDS, repeat=3, steps=True).to_dict()["steps"]
    titles = ["The last round", "Round 2: (A, A)", "Round 1: (A, A)"]
    assert [own["title"] for own in steps] == titles
    assert "Row, tempted by B: 4 + 7 = 11 ≥ 7 = 5 + 2" in steps[2]["lines"]


def test_a_table_of_plans_is_flagged_unless_moves_are_simultaneous():
    assert "see each other's plans in full" in words(ludens.solve("entry-deterrence", repeat=2))
    assert not ludens.solve(load_tree("chicken"), repeat=2).hides_plans


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("chicken", {"repeat": 0}, "whole number of at least 1"),
        ("chicken", {"repeat": "often"}, "not a whole number"),
        ("chicken", {"discount": 0.5}, "Add --repeat"),
        ("chicken", {"repeat": 2, "discount": 0}, "above 0"),
        ("chicken", {"repeat": "inf", "discount": 1}, "folk theorem"),
        ("chicken", {"repeat": 2, "payoff": "7"}, "each of the 2 players"),
        ("prisoners-dilemma", {"repeat": 2, "payoff": "6,6"}, "The nearest are 2,2"),
        ("chicken", {"repeat": 2, "outcome": "C,C"}, "is for --repeat inf"),
        ("prisoners-dilemma", {"repeat": "inf", "outcome": "C,Z"}, "not one of the actions"),
        ("chicken", {"repeat": "inf", "outcome": "C,C", "payoff": "1,1"}, "Give only one"),
        ("chicken", {"repeat": 2, "concept": "ess"}, "Leave out the concept"),
        ("chicken", {"repeat": 2, "method": "pure"}, "does not apply to a repeated game"),
        ("cournot", {"repeat": 2}, "sustain.*:grid="),
        ("public-goods", {"repeat": "inf", "discount": 0.9}, "two players.*sustain"),
    ],
)
def test_bad_options(game, options, message):
    with pytest.raises(ludens.InputError, match=message):
        ludens.solve(game, **options)


def test_a_time_limit_gives_no_partial_set():
    solution = ludens.solve(REWARDS, repeat=100, time_limit=1e-9)
    assert solution.stopped
    assert not solution.complete


def test_nash_reversion_is_the_threat_wherever_it_is_enough():
    assert "Row or Column plays B (B, B) for 7 rounds" in words(ludens.solve(REWARDS, repeat=8))
