"""Auctions and congestion as kinds of game: their files, and the forms that they take."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from ludens import InputError, NormalForm, TypedGame, load, save
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.congestion import CongestionGame
from ludens.games.environments import Environment
from ludens.kinds import as_form

THIRD = Fraction(1, 3)
GAMES = [
    PublicValueAuction("first-price", [4, 3, 1], bids="0..5", title='A "sale"'),
    PublicValueAuction("all-pay", [THIRD, 0.25], reserve=0.1, ties="random"),
    PublicValueAuction("gsp", "9,4", bids="1/3..2:1/3", clicks="2,1", qualities=[1, THIRD]),
    PublicValueAuction("vcg", 5, bidders=2, bids=[0, 1, 5], players=["Ann", "Bo"]),
    PrivateValueAuction("first-price", "uniform:0,1", bidders=3),
    PrivateValueAuction("all-pay", [stats.uniform(1, 2), stats.beta(2, b=3), stats.uniform(1, 2)]),
    PrivateValueAuction("vcg", [{1: 0.25, THIRD: 0.75}, [2, 2, -0.5], "sample:1..3"], bids="0..2"),
    CongestionGame({"A=b": "x^2 + 1/3", "Ferry": [1, 2.5, 7]}, active=2, bound=3),
    CongestionGame(["x", "2x"], bound=10**12, splittable=True),
]


@pytest.mark.parametrize("suffix", ["json", "toml"])
@pytest.mark.parametrize("game", GAMES, ids=repr)
def test_a_saved_game_reads_back_and_writes_again(game, suffix, tmp_path):
    first, second = (tmp_path / f"{name}.{suffix}" for name in "ab")
    save(game, first)
    save(again := load(first), second)
    assert (again, hash(again), again.title) == (game, hash(game), game.title)
    assert first.read_bytes() == second.read_bytes()
    assert len(again.bounds) == len(again.players)
    assert again.heading() in str(again)


@pytest.mark.parametrize(
    "game",
    [
        PrivateValueAuction("first-price", stats.rv_histogram(([1, 2], [0, 1, 2]))),
        CongestionGame([math.sqrt, "x"], active=2),
    ],
)
def test_python_objects_are_not_saved(game, tmp_path):
    with pytest.raises(InputError, match="no written form"):
        save(game, tmp_path / "game.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"ludens-auction"\nvalues = [1, 2]', '"auction" is missing'),
        ('"ludens-auction"\nauction = "vcg"\nvalues = [1, 2]\nbid = 3', "Did you mean 'bids'"),
        ('"ludens-private-auction"\nauction = "vcg"\nvalues = []', "Give a distribution"),
        ('"ludens-private-auction"\nauction = "vcg"\nvalues = [4, 3]', "not a distribution"),
        ('"ludens-congestion"\ncosts = ["x"]\nactive = "few"', '"active".* not a number'),
        ('"ludens-congestion"\ncosts = ["x"]\nactive = 2\nsplittable = "no"', "true or false"),
    ],
)
def test_bad_files(text, message, tmp_path):
    (path := tmp_path / "game.toml").write_text(f"version = 1\nformat = {text}")
    with pytest.raises(InputError, match=message):
        load(path)


def assert_play_pays_as_the_table(game, table, state):
    environment = as_form(game, Environment)
    assert tuple(seen.actions for seen in environment.observe(state)) == table.actions
    for cell in product(*map(range, table.shape)):
        _, seen = environment.step(state, cell, iter(random.random, None))
        assert [own.payoff for own in seen] == table.payoffs[:, *cell].tolist()
    for (least, most), (low, high) in zip(game.bounds, table.bounds, strict=True):
        assert least <= low <= high <= most


@pytest.mark.parametrize("ties", ["lowest-index", "random"])
@pytest.mark.parametrize("form", ["first-price", "second-price", "all-pay", "gsp", "vcg"])
@pytest.mark.parametrize(("reserve", "unit"), [(0, 1), (0.75, 1), (1, 10**30)])
def test_the_table_of_an_auction_follows_its_rules(form, ties, reserve, unit):
    slots = {"clicks": [3, 1.5], "qualities": [1, 2, 0.5]} if form in ("gsp", "vcg") else {}
    values, bids = [4 * unit, THIRD, 1], [0, 0.5, 1, 2 * unit]
    game = PublicValueAuction(form, values, bids=bids, reserve=reserve, ties=ties, **slots)
    assert_play_pays_as_the_table(game, as_form(game, NormalForm), (0, 0, 0))


@pytest.mark.parametrize("form", ["first-price", "second-price", "all-pay"])
def test_private_values_become_types(form):
    values = ["binom:2,0.5", {THIRD: 1 / 3, 3: 2 / 3}]
    game = PrivateValueAuction(form, values, bids="0..2", reserve=0.5, ties="random")
    typed = as_form(game, TypedGame)
    assert typed.actions[0] == ("Out", "1", "2")
    assert [12 * chance for chance in typed.prior] == [1, 2, 2, 4, 1, 2]
    for table, state in zip(typed.tables, zip(*typed.types, strict=True), strict=True):
        assert_play_pays_as_the_table(game, table, state)
    environment, draws = as_form(game, Environment), iter(random.Random(0).random, None)
    drawn = [environment.start(draws) for _ in range(2_000)]
    assert np.mean(drawn, axis=0) == pytest.approx([1, 2 / 3], abs=0.05)


def test_the_table_of_a_congestion_game():
    game = CongestionGame(["x^2", [0.5, 3, 4], lambda load: 2**load], active=3)
    table = as_form(game, NormalForm)
    assert table.payoffs[:, 0, 1, 0].tolist() == [-4, -0.5, -4]
    assert_play_pays_as_the_table(game, table, None)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (GAMES[1], "Give the auction a grid"),
        (PrivateValueAuction("all-pay", "poisson:2", bids="0..3"), "infinitely many values"),
        (GAMES[-1], "split in any proportions"),
    ],
)
@pytest.mark.parametrize("form", [NormalForm, Environment])
def test_a_continuum_has_no_table(game, form, message):
    with pytest.raises(InputError, match=message):
        as_form(game, form)


@pytest.mark.parametrize(
    "game",
    [
        PublicValueAuction("first-price", range(25), bids="0..50"),
        PrivateValueAuction("first-price", "sample:1..9", bidders=40, bids="0..9"),
        CongestionGame(["x", "2x"], active=500),
    ],
)
def test_a_crowd_plays_without_a_table(game):
    with pytest.raises(InputError, match="over the limit"):
        as_form(game, NormalForm)
    assert as_form(game, NormalForm, Environment).game is game
