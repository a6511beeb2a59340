"""A move that nobody would take changes no answer about a stochastic game."""

from pathlib import Path

import numpy as np
import pytest

from ludens import StochasticGame, stochastic

PATROL = Path(__file__).with_name("patrol-forbidden.toml")


def random_states(seed, *, zero_sum=True):
    generator = np.random.default_rng(seed)
    states = {}
    for name in "abc":
        shape = tuple(generator.integers(2, 4, 2))
        first, second = generator.integers(-5, 6, (2, *shape))
        chances = generator.dirichlet(np.ones(3), shape)
        states[name] = {
            "payoffs": first.tolist(),
            "column_payoffs": (-first if zero_sum else second).tolist(),
            "next": [[dict(zip("abc", cell, strict=True)) for cell in row] for row in chances],
        }
    return states


def with_move(state, player, own, other, then):
    """The state with one more action, which is the same against all of the other's."""
    entries = (other, own, then) if player else (own, other, then)
    return {
        key: [[*row, entry] for row in table] if player else [*table, [entry] * len(table[0])]
        for (key, table), entry in zip(state.items(), entries, strict=True)
    }


def ruin(player, cost, then):
    paid = (cost, -cost) if player else (-cost, cost)
    return {"payoffs": paid[0], "column_payoffs": paid[1], "next": then}


def both_everywhere(states, player, cost):
    return {
        name: with_move(
            with_move(state, player, -k * cost, k * cost, "a"), 1 - player, -1e3, 1e3, "b"
        )
        for k, (name, state) in enumerate(states.items(), 1)
    }


FORBIDDEN = {
    "costly": lambda s, p, cost: s | {"b": with_move(s["b"], p, -cost, cost, "a")},
    "everywhere": both_everywhere,
    "trap": lambda s, p, cost: (
        s
        | {"a": with_move(s["a"], p, 6, -6, {"jail": 0.5, "b": 0.5}), "jail": ruin(p, cost, "jail")}
    ),
    "fined later": lambda s, p, cost: (
        s | {"c": with_move(s["c"], p, 6, -6, "court"), "court": ruin(p, cost, "a")}
    ),
    "unreachable": lambda s, p, cost: {"hell": ruin(p, cost, {"hell": 0.9, "a": 0.1})} | s,
}


@pytest.mark.parametrize(("discount", "value"), [("average", 1 / 3), (0.9, 2.5533)])
def test_the_patrol_with_an_illegal_move(discount, value):
    result = stochastic(PATROL, discount=discount)
    assert result.converged
    assert result.value == pytest.approx(value, abs=5e-5)
    assert result.policies[0]["Alert"][2] == 0
    assert f"worth {value:.4f}" in str(result)


@pytest.mark.parametrize("kind", FORBIDDEN)
@pytest.mark.parametrize("discount", [None, 0.9])
@pytest.mark.parametrize(("player", "cost"), [(0, 1000), (1, 999_999), (0, 10**12), (1, 10**30)])
def test_values_and_policies_stay(kind, discount, player, cost):
    states = random_states(len(kind) + player)
    plain = stochastic(StochasticGame(states, discount=discount))
    game = StochasticGame(FORBIDDEN[kind](states, player, cost), start="a", discount=discount)
    found = stochastic(game)
    assert found.converged
    for name, value in plain.values.items():
        assert found.values[name] == pytest.approx(value, abs=1e-4)
        for own, wanted in zip(found.policies, plain.policies, strict=True):
            assert own[name][: len(wanted[name])] == pytest.approx(wanted[name], abs=1e-3)
    if kind == "trap":
        lost = (cost if player else -cost) / (1 - (discount or 0))
        assert found.values["jail"] == pytest.approx(lost)


@pytest.mark.parametrize("other", [0, -999_999])
def test_a_fine_that_nobody_receives_leaves_the_game_zero_sum(other):
    states = random_states(1)
    fined = states | {"b": with_move(states["b"], 0, -999_999, other, "a")}
    plain, found = (stochastic(StochasticGame(each, discount=0.9)) for each in (states, fined))
    assert (found.converged, found.values) == (True, plain.values)


@pytest.mark.parametrize("cost", [999_999, 10**12])
def test_a_move_that_is_ruinous_only_against_one_reply(cost):
    result = stochastic(StochasticGame({"a": {"payoffs": [[2, -1], [-3, 1], [-cost, 5]]}}))
    low, high = result.bounds["a"]
    assert low - 1e-9 <= -1 / 7 <= high + 1e-9
    assert result.converged
    assert result.value == pytest.approx(-1 / 7, abs=1e-5)


def test_a_large_cost_is_paid_once_for_a_better_average():
    states = {
        "a": {"payoffs": [[1], [0], [-999_999]], "next": [["a"], ["a"], ["b"]]},
        "b": {"payoffs": 2},
    }
    result = stochastic(StochasticGame(states), "shapley:sweeps=100")
    low, high = result.bounds["a"]
    assert low - 1e-6 <= 2 <= high + 1e-6
    assert not result.converged or result.value == pytest.approx(2, abs=1e-4)


@pytest.mark.parametrize("kind", ["costly", "trap", "unreachable"])
@pytest.mark.parametrize("method", ["minimax-q", "r-max:visits=3", "side-payments:visits=3"])
def test_learners_learn_the_same(kind, method):
    states = random_states(2, zero_sum=not method.startswith("side"))
    plain, found = (
        stochastic(StochasticGame(each, start="a", discount=0.5), method, steps=150, runs=1, seed=1)
        for each in (states, FORBIDDEN[kind](states, 1, 10**12))
    )
    for key in ("payoffs", "maximin", "targets", "guarantee"):
        assert getattr(found, key) == getattr(plain, key)
    assert "play without these moves" in found.notes[-1]


def test_a_ruinous_threat_still_lowers_the_others_maximin_value():
    game = [[[3, 1], [2, 4], [-999_999] * 2], [[3, 1], [2, 4], [-1, -1]]]
    result = stochastic(game, "side-payments:visits=1", steps=400)
    assert result.maximin == pytest.approx([2.5, -1], abs=1e-4)
    assert result.late_payoffs == pytest.approx(result.targets, abs=1e-3)


def test_a_cost_that_raises_the_total_is_paid():
    game = [[[3, 1], [2, 4], [-999_999] * 2], [[3, 1], [2, 4], [2 * 10**6] * 2]]
    result = stochastic(game, "side-payments:visits=1", steps=100)
    assert sum(result.targets) == pytest.approx(10**6 + 1, abs=2)
