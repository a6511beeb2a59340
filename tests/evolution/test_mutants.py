import math

import numpy as np
import pytest

from ludens import InputError, evolve, tournament
from ludens.evolution.mutants import Invasions
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.field import table_machine

STUDY = {"game": "donation", "rounds": math.inf, "noise": 0.01, "selection": 1}


def test_win_stay_lose_shift_holds_the_pure_tables():
    result = evolve(mutants="pure-memory-one", generations=2000, **STUDY)
    shares = dict(zip(result.states, result.stationary, strict=True))
    found = [shares[name] for name in ("win-stay-lose-shift", "always-defect", "grim")]
    assert len(shares) == 16
    assert found == pytest.approx([0.984732, 0.006769, 0.005482], abs=1e-6)
    assert result.stationary_cooperation == pytest.approx(0.9573260693, abs=1e-9)
    assert result.cooperation[0] == pytest.approx(0.01)
    assert "95.7%" in result.summary()


@pytest.mark.parametrize(("space", "tables"), [("pure-memory-one", 32), ("pure-reactive", 8)])
def test_the_first_move_counts_in_a_finite_match(space, tables):
    assert len(evolve({"tft": 10}, mutants=space, rounds=5, generations=0).names) == tables


@pytest.mark.parametrize("dynamics", ["moran", "pairwise-comparison"])
@pytest.mark.parametrize("length", [{"rounds": 7}, {"continuation": 0.8}, {"rounds": math.inf}])
def test_a_mixed_mutants_chance_is_that_of_the_same_table_counted(dynamics, length):
    terms = {"game": "donation", "noise": 0.02, "misperception": 0.05, **length}
    tables = np.random.default_rng(1).random((4, 5)).round(3)
    counts = dict.fromkeys(map(table_machine, tables), 5)
    exact = evolve(counts, dynamics=dynamics, selection=0.6, generations=0, **terms).fixation
    process = Invasions(Conditions.of(**terms), "", (), 20, dynamics, 0.6, 0)
    assert process.chances(tables[0], tables[1:]) == pytest.approx(exact[0, 1:])


def test_mixed_mutants_bring_cooperation_on_any_number_of_workers(cluster):
    options = {"mutants": "memory-one", "seed": 1, **STUDY}
    assert 0.45 < evolve(runs=2, generations=60_000, **options).mean_cooperation < 0.95
    here, there = (evolve(generations=300, **options, **own) for own in ({}, {"cluster": cluster}))
    assert here.to_dict() == there.to_dict()
    assert "Takeovers" in str(here)
    reactive = evolve(generations=2000, **options | {"mutants": "reactive"}).traits
    assert reactive["cc"] == reactive["dc"] != reactive["cd"]
    assert evolve(time_limit=1e-9, **options).stopped


def test_the_rate_of_cooperation_is_that_of_the_matches():
    names = ["tit-for-tat", "always-defect"]
    rates = tournament(names, rounds=10).cooperation
    smooth = evolve(dict(zip(names, (3, 1), strict=True)), rounds=10, generations=1)
    assert smooth.cooperation[0] == pytest.approx([0.75, 0.25] @ rates @ [0.75, 0.25])
    drawn = evolve(dict(zip(names, (3, 1), strict=True)), rounds=10, dynamics="moran", seed=1)
    assert drawn.cooperation[0] == pytest.approx(0.75 * (2 + 0.1) / 3)
    assert drawn.cooperation[-1] == pytest.approx(drawn.takeovers["tit-for-tat"])
    sides = evolve({"Row/tit-for-tat": 1, "Column/always-defect": 1}, rounds=10, generations=0)
    assert sides.cooperation == pytest.approx([0.05])


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({}, {"mutants": "memory-two"}, "space of mutants"),
        ({}, {"game": "rock-paper-scissors"}, "two actions"),
        ({}, {"dynamics": "replicator"}, "for these dynamics"),
        ({}, {"mutation": 0.1}, "not for mixed"),
        (["tft"], {"mutants": "pure-reactive"}, "as a mapping"),
        ({"tft": 5, "alld": 5}, {}, "one strategy"),
        ({"tit-for-two-tats": 5}, {}, "more than the last round"),
    ],
)
def test_bad_input(counts, options, message):
    with pytest.raises(InputError, match=message):
        evolve(counts, **{"mutants": "memory-one"} | options)
