"""No default takes its units from a forbidden action or from another population."""

import numpy as np
import pytest

import ludens
from ludens.evolution.evolve import DYNAMICS
from tests.forbidding import WAYS, forbidding


@pytest.mark.parametrize("dynamics", DYNAMICS)
@pytest.mark.parametrize("name", ["stag-hunt", "matching-pennies"])
def test_a_forbidden_action_changes_nothing(name, dynamics):
    game, options = ludens.load(name), {"dynamics": dynamics, "generations": 3, "seed": 0}
    for counts in None, dict(zip(game.actions[0], (30, 10), strict=True)):
        plain = ludens.evolve(counts, game=game, **options)
        for way in WAYS:
            result = ludens.evolve(counts, game=forbidding(game, *way), **options)
            assert result.history == pytest.approx(plain.history)
            assert result.rest_points == plain.rest_points
            assert [result.final[name] for name in result.left_out] == [0] * len(result.left_out)
            assert bool(result.left_out) == bool(result.omissions) == (counts is None)


@pytest.mark.parametrize("dynamics", ["ecological", "replicator"])
@pytest.mark.parametrize("cost", [1000, 10**12])
def test_a_forbidden_action_that_is_counted_freezes_nobody(dynamics, cost):
    game = forbidding(ludens.load("prisoners-dilemma"), cost)
    result = ludens.evolve({"C": 45, "D": 45, "X": 10}, game=game, dynamics=dynamics)
    assert result.final["D"] == pytest.approx(100)


@pytest.mark.parametrize("dynamics", DYNAMICS[:-1])
def test_one_players_units_change_nothing(dynamics):
    game, counts = ludens.load("matching-pennies"), {"Heads": 30, "Tails": 10}
    other = ludens.NormalForm([game.floats[0], 1000 * game.floats[1] - 10**6], game.actions)
    plain, scaled = (
        ludens.evolve(counts, game=each, dynamics=dynamics, generations=5, seed=0).history
        for each in (game, other)
    )
    assert scaled == pytest.approx(plain)
    assert np.abs(plain[-1] - plain[0]).max() > 1


def test_a_simulation_has_its_documented_attributes():
    result = ludens.evolve(game="hawk-dove", dynamics="moran", generations=5, runs=4, seed=0)
    for key in "takeovers", "takeover_errors", "standard_errors", "runs", "fixation", "stationary":
        assert np.array_equal(getattr(result, key), result.to_dict()[key])
    result = ludens.evolve(game="hawk-dove", dynamics="replicator", generations=1)
    assert (result.takeovers, result.standard_errors, result.fixation) == (None, None, None)
    assert (result.complete, result.rest_points[0].basin_error) == (True, 0)
