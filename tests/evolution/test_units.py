"""No default takes its units from an action that is out of play, or from another population."""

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


def gamble(cost, gift=0, prize=1):
    """A prisoner's dilemma with an action that is ruinous, though not dominated."""
    rows = np.array([[3, 0, gift], [5, 1, gift], [-cost, -cost, prize]])
    return ludens.NormalForm([rows, rows.T], [["C", "D", "X"]] * 2)


GAMBLES = [gamble(10**6), gamble(1000, prize=50), gamble(10**12, gift=-(10**11))]


@pytest.mark.parametrize("dynamics", DYNAMICS[:-1])
@pytest.mark.parametrize("game", [*GAMBLES, gamble(2), gamble(-(10**12))])
@pytest.mark.parametrize("counts", [{"C": 9, "D": 9}, {"Row/C": 9, "Column/C": 5, "D": 9}])
def test_an_absent_action_changes_no_count(dynamics, game, counts):
    options = {"dynamics": dynamics, "generations": 4, "seed": 0}
    plain = ludens.evolve(counts, **options)
    # Basins take long to measure beside a ruinous action.
    for absent in [{}] if dynamics == "replicator" and counts.get("Row/C") else [{}, {"X": 0}]:
        result = ludens.evolve(counts | absent, game=game, **options)
        for name, path in plain.counts.items():
            assert result.counts[name] == pytest.approx(path)


@pytest.mark.parametrize("dynamics", DYNAMICS[:2])
@pytest.mark.parametrize("game", GAMBLES[:2])
def test_an_absent_move_changes_no_count(dynamics, game):
    options = {"dynamics": dynamics, "generations": 4, "by": "moves"}
    plain = ludens.evolve(**options)
    result = ludens.evolve(dict.fromkeys(plain.names, 25), game=game, **options)
    for name, path in plain.counts.items():
        assert result.counts[name] == pytest.approx(path, abs=1e-5)


@pytest.mark.parametrize("dynamics", DYNAMICS[:-1])
@pytest.mark.parametrize("game", GAMBLES)
def test_a_ruinous_action_freezes_nobody(dynamics, game):
    result = ludens.evolve(game=game, dynamics=dynamics, seed=0)
    assert (result.final["D"] > 72, result.slow) == (True, False)


def test_slow_populations_say_so():
    result = ludens.evolve(dynamics="replicator", selection=1e-5)
    assert "still moving" in result.summary()
    assert "hardly move" in ludens.evolve(game="leduc").summary()
    assert not ludens.evolve(game="hawk-dove").slow
    assert not ludens.evolve(game="kuhn", by="moves").slow


def test_a_simulation_has_its_documented_attributes():
    result = ludens.evolve(game="hawk-dove", dynamics="moran", generations=5, runs=4, seed=0)
    for key in "takeovers", "takeover_errors", "standard_errors", "runs", "fixation", "stationary":
        assert np.array_equal(getattr(result, key), result.to_dict()[key])
    result = ludens.evolve(game="hawk-dove", dynamics="replicator", generations=1)
    assert (result.takeovers, result.standard_errors, result.fixation) == (None, None, None)
    assert (result.complete, result.rest_points[0].basin_error) == (True, 0)
