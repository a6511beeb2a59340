"""`predict` in trees, groups, auctions and games with types or real choices."""

import json
from pathlib import Path

import numpy as np
import pytest

from ludens import NormalForm, Tree, TypedGame, chance, choice, load, predict, solve, verify
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.trees.normal_forms import simultaneous_tree
from ludens.kinds import as_form

EXAMPLES = Path(__file__).parents[3] / "examples"
FILES = ["patrol", "private-auction", "auction", "congestion", "drivers"]
FINITE = [
    "public-goods",
    "volunteers-dilemma:players=12",
    "kuhn",
    "meet-or-avoid",
    *(EXAMPLES / f"{name}.toml" for name in FILES),
]
OTHERS = [EXAMPLES / f"{name}.toml" for name in ("uniform-auction", "braess", "river")]


@pytest.fixture
def written(tmp_path):
    def read(text):
        (path := tmp_path / "own.game").write_text(text)
        return load(path)

    return read


def flat(game):
    return np.concatenate(predict(game).chances)


def outline(value):
    if isinstance(value, dict):
        return {key: outline(own) for key, own in value.items()}
    return [*map(outline, value)] if isinstance(value, list) else None


@pytest.mark.parametrize("game", FINITE, ids=str)
def test_probabilities_have_the_shape_of_strategies(game):
    expected = solve(game).to_dict()["equilibria"][0]["strategies"]
    assert outline(predict(game).to_dict()["probabilities"]) == outline(expected)


@pytest.mark.parametrize("game", [*FINITE, *OTHERS], ids=str)
def test_verify_reads_a_prediction(game):
    prediction = predict(game)
    found = verify(game, json.loads(json.dumps(prediction.to_dict()))["probabilities"])
    assert found.regret > 0
    assert prediction.figures()
    for chances, ends in zip(prediction.chances, prediction.bounds, strict=True):
        assert chances.sum() == pytest.approx(1)
        assert (ends[:, 0] < chances).all()
        assert (chances < ends[:, 1]).all()


@pytest.mark.parametrize(
    "game", ["public-goods", "volunteers-dilemma:players=12", "trust", *FINITE[-3:]], ids=str
)
def test_what_people_earn_is_what_verify_finds(game):
    prediction = predict(game)
    paid = verify(game, prediction.to_dict()["probabilities"]).payoffs[0]
    assert prediction.chances[0] @ prediction.earnings[0] == pytest.approx(float(paid))


def test_verify_reads_the_atoms_of_a_real_choice(written):
    game = written(
        "A chooses x from 0 to 6\nB chooses y from {0, 1}\nA gets x*(4 - x - y)\nB gets x*y"
    )
    prediction = predict(game)
    paid = verify(game, prediction.to_dict()["probabilities"]).payoffs[0]
    assert prediction.chances[0] @ prediction.earnings[0] == pytest.approx(float(paid))


@pytest.mark.parametrize("shape", [(2, 2), (3, 4), (9, 2), (2, 3, 2)])
def test_a_table_may_be_written_as_a_tree_or_with_types(shape):
    table = NormalForm(np.random.default_rng(0).integers(0, 20, (len(shape), *shape)))
    typed = TypedGame([table, table], [[0, 0]] * len(shape), ["1/3", "2/3"])
    assert flat(simultaneous_tree(table)) == pytest.approx(flat(table))
    assert flat(typed) == pytest.approx(flat(table))


def test_types_may_be_written_as_a_tree():
    game = load("sheriffs-dilemma")
    assert flat(game.tree()) == pytest.approx(flat(game))


@pytest.mark.parametrize("size", [3, 9])
def test_volunteers_are_the_same_however_they_are_written(size, written):
    named = predict(f"volunteers-dilemma:players={size},benefit=80,cost=20").probabilities
    group = written(
        f"{size} P each choose act from {{No, Yes}}\n"
        "P each get 0.8 if act == Yes else (1 if count(others.act == Yes) > 0 else 0.2)"
    )
    assert predict(group).probabilities[0][::-1] == pytest.approx(named[0])
    assert np.array(predict(as_form(group, NormalForm)).probabilities)[:, ::-1] == pytest.approx(
        np.array(named)
    )


@pytest.mark.parametrize(
    "game",
    [
        PublicValueAuction("first-price", [4, 3], bids="0..4"),
        PublicValueAuction("all-pay", [4, 4, 2], bids="0..3", ties="random"),
        PublicValueAuction("second-price", [4, 3, 1], bids="0..4", reserve=2),
        PublicValueAuction("gsp", [4, 3, 2], bids="0..4", clicks=[3, 1], qualities=[1, 2, 1]),
        PublicValueAuction("vcg", [4, 3, 2], bids="0..4", clicks=[3, 1], ties="random"),
        EXAMPLES / "congestion.toml",
        EXAMPLES / "drivers.toml",
    ],
    ids=repr,
)
def test_a_market_is_predicted_as_its_table(game):
    table = as_form(load(game), NormalForm)
    assert np.hstack(predict(game).probabilities) == pytest.approx(flat(table))


def test_a_real_choice_is_predicted_as_its_grid(written):
    text = (
        "A chooses x from 0 to 100{}\nB chooses r from {{Yes, No}} knowing x\n"
        "A gets 100 - x when r == Yes\nB gets x when r == Yes"
    )
    real, stepped = (written(text.format(step)) for step in ("", " by 0.5 "))
    assert flat(written(text.format(" by 1"))) == pytest.approx(flat("ultimatum:pie=100"))
    assert flat(real) == pytest.approx(flat(written(text.format(" by 1"))))
    assert predict(stepped).chances[0].argmax() == 100
    assert predict(real).probabilities[1]["r"]["x = 50"]["atoms"][0][0] == "Yes"


def response_game(out, left, right, unit=1, zero=0, order=1):
    out, left, right = ([unit * own + zero for own in pair] for pair in (out, left, right))
    reply = choice("B", dict([("Left", left), ("Right", right)][::order]))
    return Tree(choice("A", dict([("Out", out), ("In", reply)][::order])), ["A", "B"])


def test_units_and_order_do_not_matter_in_a_tree():
    ends = (60, 10), (40, 40), (70, 35)
    other = predict(response_game(*ends, unit=1e-3, zero=-5, order=-1)).chances
    assert np.array(other)[:, ::-1] == pytest.approx(
        np.array(predict(response_game(*ends)).chances)
    )


def test_people_punish_an_unkind_move_more_than_a_kind_one():
    kind, unkind = (flat(response_game(out, (80, 20), (10, 10)))[3] for out in ((90, 0), (50, 50)))
    assert kind < unkind


def test_a_forbidden_move_in_a_tree_changes_nothing():
    moves = {"Out": (6, 1), "In": choice("B", {"Left": (4, 4), "Right": (7, 3)})}
    ruin = chance({"Bad": (0.5, (-(10**6), 0)), "Worse": (0.5, (-(10**7), 0))})
    wider, plain = (flat(Tree(choice("A", own))) for own in ({"Jump": ruin, **moves}, moves))
    assert wider == pytest.approx([0, *plain])


def test_proposers_split_evenly_and_low_offers_are_refused():
    offers, *replies = predict("ultimatum:pie=100").chances
    assert (offers.argmax(), offers[40] > offers[41]) == (50, True)
    assert replies[10][0] < replies[40][0] < replies[50][0]


def test_few_proposers_hope_to_have_nothing_accepted():
    nothing, little, half, *_ = predict("ultimatum").chances[0]
    assert nothing < 0.15 < little < half


def test_fewer_volunteer_in_larger_groups():
    shares = [flat(f"volunteers-dilemma:players={size}")[0] for size in (2, 3, 4, 6, 12)]
    assert shares == sorted(shares, reverse=True)


def test_guesses_lie_between_equilibrium_and_the_middle():
    guesses, chances = np.array(
        predict("beauty-contest:players=6").probabilities[0]["guess"]["atoms"]
    ).T
    assert 25 < guesses @ chances < 50


def test_bids_rise_with_the_value_and_seldom_pass_it():
    prediction = predict(
        PrivateValueAuction("first-price", "uniform:0,100", bidders=3, ties="random")
    )
    bids, values = np.array(prediction.decisions[0].values), np.arange(5, 100, 10)
    assert (np.diff(np.array(prediction.chances) @ bids) > 0).all()
    assert (prediction.chances * (bids > values[:, None])).sum(axis=1).max() < 0.0501
    assert "have not been tested" in str(prediction)


@pytest.mark.parametrize("game", ["lemons", "alternating-offers", "war-of-attrition", "contest"])
def test_awkward_real_games(game):
    assert np.isfinite(flat(game)).all()


def test_a_game_without_choices():
    lottery = Tree(chance({"Win": (0.5, (1,)), "Lose": (0.5, (0,))}), ["A"])
    assert predict(lottery).probabilities == ({},)
    assert "Nobody has a choice" in str(predict(lottery))
