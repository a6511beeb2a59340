from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import InputError, load, solve, verify

GAMES = ludens.list("games").to_dict()["games"]


@pytest.mark.parametrize(
    ("name", "rstp", "mixed"),
    [
        ("prisoners-dilemma", [3, 0, 5, 1], 0),
        ("Prisoner's Dilemma: R=-1, S=-3, temptation=0, p=-2", [-1, -3, 0, -2], 0),
        ("deadlock", [1, 0, 3, 2], 0),
        ("stag-hunt", [3, 0, 2, 2], Fraction(2, 3)),
        ("chicken", [1, -1, 2, -10], Fraction(9, 10)),
        ("hawk-dove", [1, 0, 2, -2], Fraction(2, 3)),
        ("hawk_dove:value=1/2,cost=2.5", [0.25, 0, 0.5, -1], Fraction(4, 5)),
        ("split-or-steal", [6800, 0, 13600, 0], 0),
    ],
)
def test_symmetric_classics(name, rstp, mixed):
    game = load(name)
    assert game.payoffs[0].ravel().tolist() == rstp
    assert game.is_symmetric
    assert verify(game, [(Fraction(mixed), 1 - Fraction(mixed))] * 2).regret == 0


def test_other_classics():
    assert load("prisoners-dilemma").actions == (("C", "D"), ("C", "D"))
    assert load("battle-of-the-sexes").payoffs.tolist() == [[[3, 0], [0, 2]], [[2, 0], [0, 3]]]
    assert load("matching-pennies").payoffs.tolist() == [[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]
    game = load("rock-paper-scissors:win=2")
    assert game.payoffs[0].tolist() == [[0, -1, 2], [2, 0, -1], [-1, 2, 0]]
    assert game.is_symmetric


def traveller(own, claims):
    other = sum(claims) - own
    return min(own, other) + Fraction(5, 2) * ((own < other) - (own > other))


@pytest.mark.parametrize(
    ("name", "shape", "payoff"),
    [
        ("travellers-dilemma:low=3,high=6,bonus=2.5", (4, 4), traveller),
        ("public-goods", (2, 2, 2), lambda own, gifts: 10 - own + sum(gifts) / 2),
        (
            "public-goods:players=4,levels=4,endowment=1,multiplier=1.6",
            (4, 4, 4, 4),
            lambda own, gifts: 1 - own + sum(gifts) * Fraction(2, 5),
        ),
        ("cournot:step=1", (7, 7), lambda own, made: own * (12 - sum(made))),
        (
            "cournot:players=3,intercept=4,slope=2,cost=1/3,step=0.5,capacity=1.7",
            (4, 4, 4),
            lambda own, made: own * (max(0, 4 - 2 * sum(made)) - Fraction(1, 3)),
        ),
        (
            "cournot:intercept=1e30,capacity=2,step=1",
            (3, 3),
            lambda own, made: own * (10**30 - 1 - sum(made)),
        ),
    ],
)
def test_families_follow_their_formulas(name, shape, payoff):
    game = load(name)
    assert game.shape == shape
    amounts = [Fraction(label.removeprefix("Give ")) for label in game.actions[0]]
    for cell in product(*map(range, shape)):
        chosen = [amounts[action] for action in cell]
        assert game.payoffs[:, *cell].tolist() == [payoff(own, chosen) for own in chosen]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("travellers-dilemma", [[0, 0]]), ("cournot:step=1", [[3, 5], [4, 4], [5, 3]])],
)
def test_textbook_equilibria(name, cells):
    found = solve(name, method="pure").equilibria
    assert sorted([own.index(1) for own in each.strategies] for each in found) == cells


@pytest.mark.parametrize(
    ("name", "seed", "low", "high", "shape"),
    [
        ("random:size=16,seed=16", 16, 0, 1000, (2, 16, 16)),
        ("random:size=2x3x4,high=2", 0, 0, 3, (3, 2, 3, 4)),
        ("random:players=4,size=2,low=-5,high=5,seed=1", 1, -5, 6, (4, 2, 2, 2, 2)),
    ],
)
def test_random_games_are_numpys(name, seed, low, high, shape):
    expected = np.random.default_rng(seed).integers(low, high, shape)
    assert np.array_equal(load(name).numerators, expected)


@pytest.mark.parametrize("entry", GAMES, ids=lambda entry: entry["name"])
def test_listed_defaults_are_the_defaults(entry):
    name, parameters = entry["name"], entry["parameters"]
    spelled = ",".join(f"{own['name']}={own['default']}" for own in parameters if own["default"])
    assert load(f"{name}:{spelled}") == load(name)
    assert load(name).title


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stag-hnt", "Unknown game 'stag-hnt'. Did you mean 'stag-hunt'"),
        ("hawk-dov:value=1/2", "Did you mean 'hawk-dove'"),
        ("hawk-dove:valeu=1", "Unknown parameter 'valeu'. Did you mean 'value'"),
        ("hawk-dove:value=nan", "For value, 'nan' is not a finite number"),
        ("hawk-dove:cost=0", "For cost, '0' is not above zero"),
        ("hawk-dove:value=1,v=2", "value is given twice"),
        ("hawk-dove:2", "as parameter=value"),
        ("prisoners-dilemma:t=2", "needs T > R > P > S, but R, S, T, P are 3, 0, 2, 1"),
        ("battle-of-the-sexes:other=3", "needs favourite > other, but favourite, other are 3, 3"),
        ("travellers-dilemma:low=100", "must be above the lowest"),
        ("travellers-dilemma:high=1e12", "over the limit"),
        ("public-goods:players=2,levels=10000", "over the limit"),
        ("public-goods:players=2.5", "not a whole number from 2 to 1,000,000"),
        ("cournot:step=1e-200", "over the limit"),
        ("cournot:step=1,cost=13", "below the intercept"),
        ("cournot:step=1,capacity=0.5", "at least one step"),
        ("random:size=100000", "over the limit"),
        ("random:size=2x2,players=3", "for 2 players, not 3"),
        ("random:low=5,high=4", "below the lowest"),
    ],
)
def test_bad_names_and_parameters(name, message):
    with pytest.raises(InputError, match=message):
        load(name)


def test_the_manual_has_every_parameter_and_default():
    page = (Path(__file__).parents[2] / "docs/reference/catalogue.md").read_text(encoding="utf-8")
    games = page.partition("\n## Games\n")[2].partition("\n## ")[0]
    for entry in GAMES:
        (line,) = [own for own in games.splitlines() if own.startswith(f"- `{entry['name']}`")]
        for own in entry["parameters"]:
            assert f"`{own['name']}" + f"={own['default']}" * bool(own["default"]) + "`" in line
            # A meaning that several games share is given once.
            assert own["meaning"] in games


def test_the_list_gives_the_symbols_that_stand_for_parameters():
    (hawks,) = [entry for entry in GAMES if entry["name"] == "hawk-dove"]
    assert [own["symbol"] for own in hawks["parameters"]] == ["V", "C"]
    assert load("hawk-dove:V=4,C=10") == load("hawk-dove:value=4,cost=10")
