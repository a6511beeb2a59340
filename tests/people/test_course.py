"""The course of play over rounds."""

import json
from itertools import product

import numpy as np
import pytest

from ludens import InputError, NormalForm, predict
from ludens.cli import run
from ludens.people.course import People, feedback, shipped_weights
from ludens.people.rounds import load_round

GAMES = ["stag-hunt", "battle-of-the-sexes", "random:players=3", "volunteers-dilemma:players=12"]


@pytest.mark.parametrize("game", GAMES)
def test_the_course_starts_from_first_play_and_is_the_same_each_time(game):
    course = predict(game, rounds=4, partners="changing")
    for shares, first in zip(course.shares, predict(game).probabilities, strict=True):
        assert shares[0] == pytest.approx(first)
        assert shares.sum(axis=1) == pytest.approx([1] * 4)
    assert (predict(game, rounds=6, partners="changing").shares[0][:4] == course.shares[0]).all()


def exact_shares(game, rounds, fixed):
    """The first player's, summed over every history. Changing partners come from a large crowd."""
    game, first = load_round(game), predict(game).probabilities
    histories, found = [((), 1.0)], []

    def chances(history, player):
        people = People(shipped_weights(), first[player][:, None], fixed and game.is_symmetric)
        for moves in history:
            marks = np.eye(2)[:, [moves[player]]], np.eye(2)[:, [moves[1 - player]]]
            table = game.normalized[player].T if player else game.normalized[player]
            people.learn(marks[0], table @ marks[1], marks[1])
        return people.chances[:, 0]

    for _ in range(rounds):
        found.append(sum(weight * chances(own, 0) for own, weight in histories))
        histories = [
            (
                (*own, (a, b)),
                weight * chances(own, 0)[a] * (chances(own, 1) if fixed else found[-1])[b],
            )
            for (own, weight), a, b in product(histories, range(2), range(2))
        ]
    return np.array(found)


@pytest.mark.parametrize(
    ("game", "partners"),
    [("chicken", "fixed"), ("battle-of-the-sexes", "fixed"), ("prisoners-dilemma", "changing")],
)
def test_the_shares_are_those_of_a_sum_over_histories(game, partners):
    found = predict(game, rounds=4, partners=partners).shares[0]
    assert found == pytest.approx(exact_shares(game, 4, partners == "fixed"), abs=0.012)


def test_a_group_held_by_counts_is_paid_as_its_table():
    game = load_round("volunteers-dilemma:players=12")
    moves = (np.random.default_rng(0).random((30, 12)) < 0.9) * 1
    ((_, by_counts, _),), ((_, by_table, _),) = feedback(game, moves), feedback(game.table(), moves)
    assert by_counts == pytest.approx(by_table)


def test_strangers_learn_to_defect_and_nobody_takes_a_forbidden_action():
    shares = predict("prisoners-dilemma", rounds=30, partners="changing").shares[0]
    assert shares[-1, 0] < shares[0, 0]
    table = np.array([[3, 0, 3], [2, 2, 2], [-(10**6)] * 3])
    game = NormalForm([table.tolist(), table.T.tolist()])
    assert not predict(game, rounds=20).shares[0][:, 2].any()


def test_the_command_gives_shares_and_a_picture(capsys, tmp_path):
    page = tmp_path / "course.html"
    assert run(["predict", "stag-hunt", "--rounds", "3", "--json", "--html", str(page)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert np.shape(found["shares"]) == (2, 3, 2)
    assert found["probabilities"][0] == found["shares"][0][0]
    assert "Expected shares with fixed partners" in page.read_text()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("stag-hunt", {"rounds": 0}, "from 1 to"),
        ("stag-hunt", {"partners": "fixed"}, "needs --rounds"),
        ("stag-hunt", {"rounds": 2, "partners": "few"}, "Unknown kind of partners"),
        ("stag-hunt", {"rounds": 2, "model": "level-1"}, "the default model"),
        (["stag-hunt", "chicken"], {"rounds": 2}, "one game"),
        ("ultimatum", {"rounds": 2}, "at the same time"),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(InputError, match=message):
        predict(game, **options)
