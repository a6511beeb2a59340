"""The shipped model of first play, and `predict`."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import ludens
from ludens import InputError, NormalForm, design, predict, save_model
from ludens.people.first_play.data import read_experiment
from ludens.people.first_play.default.blend import Blend
from ludens.people.first_play.default.network import shipped
from ludens.people.first_play.default.population import Population
from ludens.people.first_play.default.training import WEIGHTS, Choices, Objective, Posterior
from ludens.people.first_play.estimator import floor_losses, losses, samples
from ludens.people.first_play.models import MODELS
from tests.generators import games

TABLES = st.one_of(games(), games(actions=(1, 6), payoffs=(-50, 50)))
few = settings(max_examples=25)


def chances(payoffs):
    return predict(NormalForm(payoffs)).probabilities


def shipped_model():
    return Blend.from_data({**Blend().get_params(), **shipped().to_data()})


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-9)


@few
@given(TABLES, st.randoms(use_true_random=False))
def test_labels_do_not_matter(game, random):
    rows, columns = (random.sample(range(size), size) for size in game.shape)
    first, second = predict(game).probabilities
    assert_same([first.sum(), second.sum()], [1, 1])
    swapped = game.payoffs[np.ix_([1, 0], rows, columns)].swapaxes(1, 2)
    assert_same(chances(swapped), [second[columns], first[rows]])


@few
@given(TABLES, st.floats(1e-30, 1e30), st.integers(-(10**20), 10**20))
def test_the_unit_and_the_zero_do_not_matter(game, factor, shift):
    expected = predict(game).probabilities
    assert_same(chances(game.floats * factor), expected)
    assert_same(chances(game.payoffs * Fraction(1, 7) + shift), expected)


@few
@given(TABLES)
def test_identical_actions_are_equally_likely(game):
    first, _ = chances(np.concatenate([game.payoffs, game.payoffs[:, :1]], axis=1))
    assert first[0] == pytest.approx(first[-1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (3, 2)])
def test_play_is_uniform_when_nothing_is_at_stake(shape):
    assert_same(chances(np.zeros((2, *shape))), [[1 / size] * size for size in shape])


@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (2, 30), (30, 2), (5, 1), (60, 60)])
@pytest.mark.parametrize("lead", [0.01, 0.3])
def test_a_dominant_action_that_is_best_for_both_gets_most_play(shape, lead):
    for payoffs in np.random.default_rng(1).random((4, 2, *shape)):
        payoffs[0, 0] = payoffs[0, 1:].max(axis=0) + lead
        payoffs[:, 0, 0] = 1 + 2 * lead
        assert chances(payoffs)[0][0] > 0.5


def test_it_does_so_with_slight_leads_and_lopsided_stakes():
    random = np.random.default_rng(0)
    mine, theirs = random.random((500, 3, 2)) ** 5, random.random((500, 2, 3))
    mine[:, 0] = mine[:, 1:].max(axis=1) + 0.001
    mine[:, 0, 0], theirs[:, 0, 0] = mine.max(axis=(1, 2)), 1
    theirs *= 10 ** random.uniform(-2, 2, (500, 1, 1))
    X = [(NormalForm([own, other.T]), 0) for own, other in zip(mine, theirs, strict=True)]
    found = np.array(shipped_model().predict_proba(X))
    assert found[:, 0].min() == pytest.approx(2 / 3)
    assert found.sum(axis=1) == pytest.approx(1)


def test_a_player_with_far_less_at_stake_keeps_their_preferences():
    rich = 10**20
    assert chances([[[rich + 1, rich + 1], [rich, rich]], [[1, 0], [0, 1]]])[0][0] > 0.6


@pytest.mark.parametrize(
    ("name", "action", "least", "most"),
    [
        ("prisoners-dilemma", 0, 0.2, 0.5),
        ("deadlock", 0, 0, 0.15),
        ("chicken", 0, 0.6, 0.9),
        ("stag-hunt", 0, 0.3, 0.7),
        ("rock-paper-scissors", 0, 0.333, 0.334),
    ],
)
def test_classics(name, action, least, most):
    assert least < predict(name).probabilities[0][action] < most


def test_travellers_claim_much_unless_the_fine_is_large():
    mild, harsh = (predict(f"travellers-dilemma:bonus={b}").probabilities[0] for b in (2, 80))
    assert mild[-25:].sum() > 0.5
    assert harsh.argmax() == 0


@pytest.mark.parametrize(
    ("payoffs", "clause"),
    [
        ([np.eye(5), np.eye(5)], "more than 4 actions"),
        ([[[1, 2]], [[2, 1]]], "only one action"),
        ([[[1, -1], [0, 2]], [[1, 0], [0, 2]]], "losses"),
        ([[[50, 0], [20, 30]], [[1, 0], [0, 2]]], "12 times"),
        ([[[11, 10], [10, 12]], [[1, 0], [0, 2]]], "far better off"),
        ([[[99, 0], [1, 2]], [[99, 1], [0, 2]]], "dwarfs"),
    ],
)
def test_it_says_why_a_game_is_unfamiliar(payoffs, clause):
    prediction = predict(NormalForm(payoffs))
    (reason,) = prediction.unfamiliar
    assert clause in reason
    assert "Likely range" in str(prediction)


@pytest.mark.parametrize(
    ("game", "model", "message"),
    [
        ("public-goods:players=3", "level-1", "two players"),
        ("centipede", "level-1", "not for trees"),
        ("chicken", "zzz", "Choose from: uniform, .*hybrid, default"),
        ("chicken", Blend(), "not fitted"),
        ("chicken", "defualt", "default"),
    ],
)
def test_refusals(game, model, message):
    with pytest.raises(InputError, match=message):
        predict(game, model=model)


def test_a_named_model_and_what_its_play_pays():
    answer = predict("prisoners-dilemma", model="level-1:tremble=0.2").to_dict()
    assert_same(answer["probabilities"], [[0.1, 0.9]] * 2)
    assert_same(answer["expected_payoffs"], [[0.3, 1.4]] * 2)
    assert (answer["best_replies"], answer["unfamiliar"]) == ([["D"], ["D"]], None)


def test_a_stopped_prediction_is_empty():
    stopped = predict("chicken", model="hybrid", time_limit=1e-9)
    assert stopped.to_dict().keys() == predict("chicken").to_dict().keys()
    assert (stopped.stopped, stopped.probabilities, stopped.figures()) == ("time limit", (), [])
    assert "before there was an answer" in str(stopped)


def test_no_page_replaces_a_saved_model(tmp_path):
    save_model(MODELS.build("uniform"), path := tmp_path / "model.json")
    for call in partial(predict, "chicken"), design:
        with pytest.raises(InputError, match="is being read"):
            call(model=path, html=path)


@pytest.mark.parametrize(
    ("tremble", "shown"),
    [(0, {"0%", "100%"}), (0.002, {"<1%", ">99%"}), (0.01, {"<1%", ">99%"}), (1, {"50%"})],
)
def test_only_certainty_is_shown_as_certain(tremble, shown):
    text = str(predict("prisoners-dilemma", model=f"level-1:tremble={tremble}"))
    assert set(re.findall(r"[<>]?\d+%", text)) == shown


def test_the_command_needs_only_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "ludens", "predict", "chicken", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert_same(json.loads(done.stdout)["probabilities"], predict("chicken").probabilities)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"sklearn", "numba", "scipy", "polars"}


def cautious_players(seed, count):
    tables = np.random.default_rng(seed).random((count, 2, 3, 2))
    weights = np.exp(6 * tables[:, 0].min(axis=2))
    return [(NormalForm(t), 0) for t in tables], 200 * weights / weights.sum(1, keepdims=True)


def cautious_choices():
    (part,) = samples(*cautious_players(0, 20))
    return Choices.in_tables(part.batch, part.counts)


def test_the_gradient_matches_differences():
    objective = Objective(cautious_choices(), Population.prior(), 3.0)
    point, *directions = np.random.default_rng(0).normal(0, 0.1, (4, WEIGHTS))
    for way in directions:
        rise = objective(point + 0.01 * way)[0] - objective(point - 0.01 * way)[0]
        assert objective(point)[1] @ way == pytest.approx(rise / 0.02, rel=2e-3)


def test_the_populations_gradient_matches_differences():
    random, data = np.random.default_rng(0), cautious_choices()
    noisy = {
        name: random.normal(0, 0.3, getattr(data, name).shape) for name in ("table", "context")
    }
    posterior = Posterior(replace(data, context=noisy["context"], table=-abs(noisy["table"])))
    point, *directions = random.normal(0, 0.3, (4, len(posterior.floors)))
    for way in directions:
        rise = posterior(point + 1e-5 * way)[0] - posterior(point - 1e-5 * way)[0]
        assert posterior(point)[1] @ way == pytest.approx(rise / 2e-5, rel=1e-5)


def test_a_refitted_model_learns_and_is_saved(tmp_path):
    model = clone(Blend(members=2, penalty=3)).fit(*cautious_players(0, 150))
    unseen, counts = cautious_players(1, 30)
    assert np.abs(model.predict_proba(unseen) - counts / 200).mean() < 0.05
    save_model(model, path := tmp_path / "model.json")
    saved = predict(unseen[0][0], model=path).probabilities[0]
    np.testing.assert_allclose(saved, model.predict_proba(unseen)[0], atol=1e-3)
    content = json.loads(path.read_text())
    content["data"]["bias"].pop()
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        predict("chicken", model=path)


def test_the_shipped_weights_suit_the_features(public_data):
    folder = public_data / "initial-play" / "zhu2025"
    data = read_experiment(folder / "games.csv", folder / "choices.csv")
    found = shipped_model().predict_proba(data.X)
    assert (losses(found, data.y) - floor_losses(data.y)).sum() / np.sum(data.y) < 0.003


@pytest.mark.parametrize("name", [entry.name for entry in MODELS if entry.name != "uniform"])
def test_every_model_predicts_by_its_bare_name(name):
    name += ":trees=2" * (name in ("bagged-trees", "hybrid"))
    dominant = NormalForm([[[9, 8, 7], [1, 2, 0]], [[1, 2, 9], [0, 1, 5]]])
    rows, columns = predict(dominant, model=name).probabilities
    assert (rows.argmax(), columns.argmax()) == (0, 2)
    assert (rows.sum(), columns.sum()) == pytest.approx((1, 1))


def test_a_named_rule_has_no_tremble_and_says_so():
    prediction = predict("prisoners-dilemma", model="level-1")
    assert prediction.probabilities[0].tolist() == [0, 1]
    assert prediction.to_dict()["parameters"] == {"tremble": 0}
    assert "tremble 0" in str(prediction)


@pytest.mark.parametrize("model", ["level-2", "pareto-nash", "cognitive-hierarchy:tau=1.5"])
def test_a_shift_too_large_for_floats_changes_nothing(model):
    payoffs = np.array([[[3, 0, 2], [5, 1, 0]], [[3, 5, 0], [0, 1, 4]]])
    near, far = (predict(NormalForm(payoffs + shift), model=model) for shift in (0, 10**18))
    for role in 0, 1:
        np.testing.assert_allclose(far.probabilities[role], near.probabilities[role])


@pytest.mark.parametrize("model", ["default", "level-1"])
def test_a_batch_gives_each_game_its_own_prediction(model):
    payoffs = np.random.default_rng(0).integers(-5, 60, (30, 2, 3, 2))
    payoffs[4, 0, 1] = -(10**6)
    mixed = ["chicken", *map(ludens.NormalForm, payoffs[:5]), "rock-paper-scissors"]
    for listed in payoffs, payoffs.tolist(), mixed:
        batch = ludens.predict(listed, model=model)
        for found, game in zip(batch, listed, strict=True):
            alone = ludens.predict(game, model=model)
            assert np.hstack(found.probabilities) == pytest.approx(np.hstack(alone.probabilities))
            assert (found.oddities, found.open_actions) == (alone.oddities, alone.open_actions)
    assert "First play in 7 games" in str(batch)
    assert len(batch.to_dict()["predictions"]) == 7
    with pytest.raises(ludens.InputError, match="If they are three games"):
        ludens.predict(payoffs[:3])
    with pytest.raises(ludens.InputError, match="Game 1 of the list"):
        ludens.predict(["chicken", "kuhn"], model="level-1")
