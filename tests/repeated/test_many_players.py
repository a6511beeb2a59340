import json
from fractions import Fraction as F

import numpy as np
import pytest

import ludens

LEVELS = "public-goods:levels=3"


def sustained(*strategies, **options):
    found = ludens.sustain(*strategies, steps=True, **options)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["steps"]
    assert str(found)
    found.figures()
    return found


@pytest.mark.parametrize("players", [3, 5, 40, 2000])
def test_grim_in_the_public_good(players):
    found = sustained(game=f"public-goods:players={players}")
    assert found.threshold == (players - F(3, 2)) / (F(3, 2) * (players - 1))
    assert found.threshold in found.subgame_perfect_factors


@pytest.mark.parametrize(("discount", "holds"), [(0.5, True), (0.499, False)])
def test_the_verdict_on_each_side(discount, holds):
    assert sustained(game="public-goods", continuation=discount).subgame_perfect is holds


def test_a_punishment_that_is_no_equilibrium_is_never_subgame_perfect():
    game = "public-goods:levels=11,multiplier=2"
    found = sustained("grim:punish=Give 1", game=game, continuation=0.9)
    assert (found.nash, found.subgame_perfect) == (True, False)
    # Whoever is punished gives nothing, and earns 10 + 4/3 where a punisher earns 11.
    assert found.threshold == F(10, 3) / (F(70, 3) - F(34, 3))
    assert not found.subgame_perfect_factors


@pytest.mark.parametrize("seed", range(25))
def test_machines_for_two_agree(seed):
    rng = np.random.default_rng(seed)
    table = ludens.NormalForm(rng.integers(0, 7, (2, 3, 3)), [["A", "B", "C"]] * 2)
    crowd = ludens.NormalForm(
        np.array([*table.payoffs, 0 * table.payoffs[0]])[..., None].repeat(3, -1),
        [["A", "B", "C"]] * 3,
    )
    name = "grim:cooperate=A,punish=B,watch=both"
    for ending in {}, {"rounds": 1}, {"rounds": 4}, {"rounds": np.inf}, {"continuation": 0.6}:
        pair, many = (sustained(name, game=own, **ending) for own in (table, crowd))
        assert (pair.nash, pair.subgame_perfect) == (many.nash, many.subgame_perfect)
        assert pair.nash_factors == many.nash_factors
        assert pair.subgame_perfect_factors == many.subgame_perfect_factors


def test_limited_punishment():
    low = sustained("limited-punishment", game="public-goods").nash_factors.intervals[0].low
    assert low.origin() == "δ^2 + δ - 1"
    short = sustained("limited-punishment:length=1", game="public-goods")
    assert short.threshold is None
    assert "at least 2 rounds" in str(short)
    long = sustained("limited-punishment:length=60", game="cournot", continuation=0.53)
    assert long.subgame_perfect
    assert long.threshold == pytest.approx(9 / 17)


@pytest.mark.parametrize(
    ("game", "collude"),
    [
        (LEVELS, "Give 5"),
        (LEVELS, ["give 5"] * 3),
        (LEVELS, "Player 1=Give 5, Player 2=Give 5, Player 3=Give 5"),
        (LEVELS + ",players=30,multiplier=15", {"gift": 5}),
    ],
)
def test_a_named_agreement(game, collude):
    assert sustained(game=game, collude=collude).payoffs[0] in (F(25, 2), 80)


def test_a_mixed_equilibrium_can_be_the_punishment():
    found = sustained(game="volunteers-dilemma:players=30")
    assert found.threshold is None
    assert not found.equilibrium.pure


@pytest.mark.parametrize(
    ("strategies", "options", "fragment"),
    [
        (["tit-for-tat"], {}, "only grim or limited-punishment"),
        (["grim", "limited-punishment"], {}, "one strategy"),
        (["grim"], {"noise": 0.1}, "noise"),
        (["grim:watch=other"], {}, "whoever deviates"),
        (["grim:punish=Give 3"], {}, "Give 0"),
        (["grim"], {"collude": "Give 0,Give 10"}, "there are 3"),
        (["grim"], {"assume": "a > 1"}, "--free"),
        (["grim"], {"free": "multiplier", "rounds": 3}, "δ is free"),
    ],
)
def test_refusals(strategies, options, fragment):
    with pytest.raises(ludens.InputError, match=fragment):
        ludens.sustain(*strategies, game="public-goods", **options)
