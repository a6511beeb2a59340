"""Converged means arrived, and a forbidden action changes no verdict."""

from dataclasses import replace

import numpy as np
import pytest

import ludens
from ludens.catalog.learners import LEARNERS
from ludens.learning.gradients import stability
from tests.forbidding import WAYS, doubled, forbidding

DILEMMA = ludens.load("prisoners-dilemma")
FORBIDDEN = forbidding(DILEMMA, 1000)


@pytest.mark.parametrize("game", [FORBIDDEN, "travellers-dilemma"])
def test_hedge_is_still_moving(game):
    result = ludens.learn(game, ["hedge"] * 2, runs=3, seed=1)
    assert (result.verdict, result.average_verdict, result.ends) == ("undecided", "undecided", [])
    assert result.summary().startswith("Play is still moving. So is its average")


@pytest.mark.parametrize("name", [entry.name for entry in LEARNERS])
def test_no_learner_converges_short_of_defection(name):
    result = ludens.learn(FORBIDDEN, [name] * 2, rounds=200, runs=3, stable=0, seed=0)
    assert all(own[1] > 0.85 for end in result.ends for own in end.strategies)


@pytest.mark.parametrize(
    ("game", "learner", "start"),
    [
        # Beside a saddle, at a slow pace and after a quick approach.
        ("stag-hunt", "hedge:rate=0.001", [0.67, 0.67]),
        ("stag-hunt", "hedge:rate=0.04", [0.8, 0.5]),
        ("stag-hunt", "smooth-fictitious-play:precision=50", [0.67, 0.67]),
        # A slow cycle, and a pause on the way down.
        ("matching-pennies", "hedge:rate=0.002", [0.52, 0.5]),
        ("travellers-dilemma:high=60", "fictitious-play", None),
    ],
)
def test_what_has_converged_stays(game, learner, start):
    learners = [f"{learner}{',' if ':' in learner else ':'}feedback=expected"] * 2
    short, long = (ludens.learn(game, learners, start=start, rounds=n) for n in (100, 2000))
    moved = np.abs(np.subtract(short.final, long.final)).max()
    assert short.verdict != "converged" or moved < 0.02


@pytest.mark.parametrize(
    ("game", "learner", "cell"),
    [
        (DILEMMA, "hedge", (1, 1)),
        (DILEMMA, "exp3:exploration=0.2", (1, 1)),
        (FORBIDDEN, "fictitious-play", (1, 1)),
        (doubled(DILEMMA, 1), "fictitious-play", (1, 1)),
        (doubled(DILEMMA, 1), "exp3:exploration=0.2", (1, 1)),
        ("entry-deterrence", "hedge", None),
    ],
)
def test_true_convergence_is_recognised(game, learner, cell):
    result = ludens.learn(game, [learner] * 2, runs=3, seed=0)
    assert result.verdict == "converged"
    assert all(end.equilibrium and cell in (None, end.cell) for end in result.ends)


@pytest.mark.parametrize("way", WAYS)
def test_a_precision_takes_no_units_from_a_forbidden_action(way):
    learners = ["smooth-fictitious-play:feedback=expected"] * 2
    game = forbidding(DILEMMA, *way)
    result = ludens.learn(game, learners, rounds=300)
    if not way[1]:
        assert result.final[0][game.actions[0].index("D")] == pytest.approx(0.9, abs=0.01)
    assert result.allowed.forbidden == ["X"]


@pytest.mark.parametrize("way", WAYS)
def test_gradient_play_ignores_a_forbidden_action(way):
    game = forbidding(plain := ludens.load("stag-hunt"), *way)
    before, after = (ludens.learn(g, ["gradient"] * 2, rounds=60, seed=0) for g in (plain, game))
    assert after.regret == pytest.approx(before.regret)
    assert dict(zip(game.actions[0], after.final[0], strict=True)) == pytest.approx(
        {"X": 0, **dict(zip(plain.actions[0], before.final[0], strict=True))}
    )
    for shares, verdict in ([0.5, 0.5], None), ([2 / 3, 1 / 3], "unstable"), ([1, 0], "stable"):
        chances = dict(zip(plain.actions[0], shares, strict=True))
        profile = [[chances.get(action, 0) for action in own] for own in game.actions]
        assert stability(game, profile).verdict == verdict


def symmetric(rows):
    return ludens.NormalForm([rows, np.transpose(rows)], [list("RPSX")] * 2)


REPELLING = symmetric([[0, -2, 1, 0], [1, 0, -2, 0], [-2, 1, 0, 0], [-1000] * 4])
RUINOUS = symmetric([[0, -1, 2, 0], [2, 0, -1, 0], [-1, 2, 0, 0], [-(10**6), -(10**6), 2.1, -1]])


@pytest.mark.parametrize("game", [REPELLING, RUINOUS])
@pytest.mark.parametrize("learner", ["hedge", "hedge:feedback=expected"])
def test_a_slowed_learner_has_not_converged_at_its_start(game, learner):
    result = ludens.learn(game, [learner] * 2, runs=4, seed=1)
    assert (result.verdict, result.average_verdict, result.ends) == ("undecided", "undecided", [])
    assert "X" in result.summary()


def test_one_equilibrium_is_one_place():
    result = ludens.learn("matching-pennies", ["fictitious-play"] * 2, runs=2, seed=0)
    end = result.ends[0]
    other = replace(end, strategies=[[0.53, 0.47]] * 2, only_on_average=not end.only_on_average)
    both = replace(result, details=replace(result.details, ends=[end, other]))
    assert "It ended at" in both.summary()


def test_a_best_reply_to_exploration_alone_is_no_equilibrium():
    payoffs = [[11, -30, 0], [-30, 7, 6], [0, 0, 5]]
    climbing = ludens.NormalForm([payoffs] * 2, [list("abc")] * 2)
    result = ludens.learn(climbing, ["q-learning"] * 2, rounds=2000, runs=4, seed=1)
    assert {(end.cell, end.equilibrium) for end in result.ends} == {((2, 2), False)}


def test_an_end_is_named_apart_from_exploration():
    result = ludens.learn(DILEMMA, ["q-learning:exploration=0.5"] * 2, runs=5, seed=1)
    assert "Apart from exploration, it ended near (D, D), which is a Nash" in result.summary()


def test_answers_to_random_moves_are_no_cycle():
    learner = "q-learning:memory=1,discount=0.9"
    resting, alternating = (
        ludens.learn(DILEMMA, [learner, other], rounds=4000, runs=5, seed=1)
        for other in ("tit-for-tat", "win-stay-lose-shift")
    )
    assert (resting.current_runs.cycling, alternating.current_runs.cycling) == (0, 5)


def test_an_equilibrium_against_a_strategy_is_said_to_be_of_one_round():
    result = ludens.learn(DILEMMA, ["fictitious-play", "grim"], runs=1, seed=1)
    assert "(D, D), which is a Nash equilibrium of a single round" in result.summary()
    assert "if the others' moves had stayed the same" in " ".join(str(result).split())


def test_gradient_play_in_a_corner_promises_no_fall_in_regret():
    payoffs = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])
    game = ludens.NormalForm([payoffs, -payoffs])
    result = ludens.learn(game, ["extragradient"] * 2, rounds=20_000, seed=1)
    assert min(run.regret for run in result.runs) > 2.8
    assert {run.finding for run in result.runs} == {"cornered", "spiralling out"}


def test_learning_without_chance_has_no_seed():
    assert ludens.learn(DILEMMA, ["hedge:feedback=expected"] * 2, rounds=5).seed is None
    assert ludens.learn(DILEMMA, ["gradient"] * 2, rounds=5, start=[0.5, 0.5]).seed is None


def test_gradient_play_judges_regret_by_the_stakes():
    result = ludens.learn(RUINOUS, ["gradient"] * 2, runs=1, seed=1)
    assert (result.regret, result.verdict) == (pytest.approx(2), "diverged")


def test_a_small_regret_is_no_convergence_of_gradient_play():
    game = "prisoners-dilemma:R=1000,T=1000.2,P=0.2,S=0"
    result = ludens.learn(game, ["gradient"] * 2, start=[0.5, 0.5], rounds=100)
    assert (result.verdict, result.runs[0].reason) == (
        "undecided",
        "regret is small, but play is still moving",
    )


@pytest.mark.parametrize("way", WAYS)
def test_a_forbidden_action_changes_no_deviation_test(way):
    for name in "prisoners-dilemma", "matching-pennies":
        game = forbidding(plain := ludens.load(name), *way)
        test = ludens.deviate(game, rounds=120, runs=2, seed=0)
        assert test.verdict == "passed"
        assert test.best.epsilon == pytest.approx(0.01 * np.ptp(plain.floats))
    game = forbidding(ludens.load("battle-of-the-sexes"), *way)
    assert ludens.deviate(game, "explore-then-reply", rounds=120).verdict == "failed"


def test_the_keys_of_json_are_attributes():
    result = ludens.learn(DILEMMA, ["hedge"] * 2, rounds=5, seed=0)
    assert {key for key in result.content() if not hasattr(result, key)} == {
        "verdicts",
        "trajectory",
    }
    climbed = ludens.learn(DILEMMA, ["gradient"] * 2, rounds=5, seed=0)
    assert climbed.hindsight_regret == climbed.to_dict()["hindsight_regret"]
    assert climbed.average_regret == climbed.to_dict()["average_regret"]
    test = ludens.deviate(DILEMMA, rounds=12)
    assert all(hasattr(test, key) for key in test.content())
