"""Seeded games with kinks, ratios and jumps, against scans."""

import numpy as np
import pytest

import ludens
from tests.exercises.brute_force import Game, faults, value, without_grid
from tests.exercises.random_games import random_game


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("seed", range(1, 7))
def test_simultaneous_choices(players, seed):
    text = random_game(seed, players)
    answer = without_grid(ludens.solve(ludens.game(text)).to_dict())
    assert answer["all_pure_listed"]
    assert list(faults(Game(text), answer)) == []


# After some first moves in the other seeds, the follower has no best reply.
@pytest.mark.parametrize("seed", [1, 4, 5, 6, 8, 9])
def test_a_leader_gets_what_nested_scans_give_it(seed):
    text = random_game(seed, in_order=True)
    game, answer = Game(text), ludens.solve(ludens.game(text)).to_dict()
    assert list(faults(game, answer)) == []
    leader, follower = game.moves
    grid = {"x": leader.options({}, 121)[:, None], "y": follower.options({}, 2881)}
    replies = game.payoff("Y", grid)
    best = np.where(replies >= replies.max(1, keepdims=True) - 1e-9, game.payoff("X", grid), -1e9)
    got = max(value(each["payoffs"][0]) for each in answer["equilibria"])
    assert got == pytest.approx(best.max(), abs=0.05)


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_each_value_of_a_letter_falls_in_one_case_that_is_right(seed):
    text = random_game(seed, letter=True)
    answer = ludens.solve(ludens.game(text), free="k").to_dict()
    for k in (0.3, 2, 5.5):
        (case,) = [case for case in answer["cases"] if value(case["when"], {"k": k})]
        claims = {"all_pure_listed": case["complete"], "symmetric": False}
        assert list(faults(Game(text, k=k), answer | case | claims)) == []
