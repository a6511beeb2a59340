"""Auctions and congestion as kinds of game: their files, and the forms that they take."""

import json
import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from ludens import (
    CongestionGame,
    InputError,
    NormalForm,
    PrivateValueAuction,
    PublicValueAuction,
    TypedGame,
    auction,
    congest,
    load,
    save,
    solve,
    verify,
)
from ludens.games.environments import Environment
from ludens.kinds import as_form
from tests.games.forms import table_of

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
    table = table_of(game)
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
        table_of(game)
    assert as_form(game, NormalForm, Environment).game is game


@pytest.mark.parametrize(
    ("verb", "first", "options"),
    [
        (auction, "first-price", {"values": "4,3,1", "bids": "0..5"}),
        (auction, "second-price", {"values": "4,3,1/3"}),
        (auction, "gsp", {"values": "10,4,2", "clicks": "200,100"}),
        (auction, "first-price", {"values": "uniform:0,1", "reserve": "optimal"}),
        (auction, "first-price", {"values": ["uniform:0,1", "uniform:0,2"]}),
        (auction, "second-price", {"values": "expon", "bidders": 3}),
        (auction, "all-pay", {"values": "beta:2,3", "bidders": 3}),
        (auction, "first-price", {"values": "sample:1,2,5"}),
        (auction, "first-price", {"values": "sample:1..3", "bids": "0..3", "tolerance": 1e-7}),
        (auction, "first-price", {"values": "uniform:0,1", "bids": "0..1:0.1"}),
        (congest, ["x", "x+2"], {"active": 4, "bound": 5}),
        (congest, ["x^2", "3+x"], {"active": 200}),
        (congest, ["x^2", "3+x"], {"active": 3, "splittable": True}),
    ],
)
def test_a_saved_game_is_solved_alike_and_its_answer_verified(verb, first, options, tmp_path):
    game, answer = tmp_path / "game.toml", tmp_path / "answer.json"
    direct = verb(first, save_game=game, **options)
    found = solve(game, tolerance=options.get("tolerance"))
    assert type(found) is type(direct)
    assert found.to_dict()["equilibria"] == direct.to_dict()["equilibria"]
    assert not found.complete
    answer.write_text(json.dumps(found.to_dict()))
    verdict = verify(game, [str(answer)], tolerance=getattr(found, "tolerance", None))
    assert verdict.tests["nash"], verdict.regret
    assert verdict.payoffs == pytest.approx(found.equilibria[0].payoffs, abs=1e-5)


def test_a_sample_is_saved_without_its_file(tmp_path):
    (sample := tmp_path / "values.csv").write_text("value\n1\n1\n2.5\n")
    found = auction("all-pay", values=f"sample:{sample}", save_game=tmp_path / "game.json")
    sample.unlink()
    assert load(tmp_path / "game.json") == found.game


def test_mixed_equilibria_come_from_the_table():
    game = PublicValueAuction("all-pay", [3, 3], bids="0..2", ties="random")
    assert not solve(game, method="pure").equilibria
    found = solve(game)
    assert found.equilibria
    assert verify(game, found).regret == 0


@pytest.mark.parametrize(
    ("game", "strategies"),
    [
        (GAMES[0], ["4", "3.0", 1]),
        (GAMES[0], ["1/2 on 2, 1/2 on 3", "2", "0"]),
        (CongestionGame({"A": "x^2", "B": [2, 3, 9]}, active=3), ["A", "1/3 A, 2/3 B", "1/2,1/2"]),
        (
            PrivateValueAuction("all-pay", "sample:1,3", bids="0..2"),
            ["Out; 2", "0; 1/2 on 1, 1/2 on 2"],
        ),
    ],
)
def test_the_rules_judge_as_the_table_or_tree_does(game, strategies):
    own = verify(game, strategies)
    plain = [str(play).removesuffix(".0") for play in strategies]
    other = verify(as_form(game, NormalForm, TypedGame), plain)
    assert (*own.payoffs, own.regret) == pytest.approx((*other.payoffs, other.regret))
    assert own.regret > 0


@pytest.mark.parametrize(
    ("form", "bid", "gain"),
    [
        ("first-price", "v/2", 0),
        ("first-price", "0.8v", (1 / 3.2 - 1 / 5) / 3),
        ("all-pay", "v^2/2", 0),
        ("second-price", "v", 0),
        ("second-price", "v/2", 1 / 24),
    ],
)
def test_bid_functions_are_verified(form, bid, gain):
    verdict = verify(PrivateValueAuction(form, "uniform:0,1"), [bid, bid])
    assert verdict.regret == pytest.approx(gain, abs=1e-4)
    assert verdict.tests["nash"] == (not gain)


def test_the_best_split_of_a_job():
    # Beside a rival on A, a share y there costs y(1 + y) + (1 - y)², which is least at 1/4.
    game = CongestionGame({"A": "x", "B": "x"}, active=2, splittable=True)
    assert verify(game, ["A"]).regret == 2 - Fraction(7, 8)


@pytest.mark.parametrize(
    ("game", "play", "message"),
    [
        (GAMES[0], "9", "not one of the permitted"),
        (GAMES[1], "high", "not a number"),
        (GAMES[4], "0.5", "polynomial in the value"),
        (GAMES[4], "1-v", "never fall"),
        (GAMES[4], "sqrt(v)", "not a polynomial in v"),
        (GAMES[6], "v/7", "not among the permitted"),
        (GAMES[6], "0", "has 2 values"),
    ],
)
def test_bad_profiles(game, play, message):
    with pytest.raises(InputError, match=message):
        verify(game, [play] * len(game.players))


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("first-price", {"values": "4,3,1", "bids": "0..5"}),
        ("all-pay", {"values": "4,3"}),
        ("vcg", {"values": "4,3", "check": "1,2"}),
        ("all-pay", {"values": "4,3", "reserve": 1, "concept": "minimax-regret"}),
        ("compare", {"values": "sample:1..3", "learner": "cfr", "rounds": 5}),
    ],
)
def test_every_answer_has_a_page_and_the_keys_of_a_solution(form, options):
    found = auction(form, **options)
    assert found.heading() in found.to_html()
    assert found.to_dict()["complete"] == found.complete
    for listed in found.to_dict()["equilibria"]:
        assert {"strategies", "payoffs", "regret"} <= listed.keys()
