import math
from itertools import product

import numpy as np
import pytest

import ludens
from ludens import reply
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies import memory_one
from ludens.repeated.replies.field import Field, table_machine
from ludens.runtime.budget import Stopped
from tests.repeated.replies.oracles import CHALLENGE, random_game, random_machine

SCORES = {
    "random": 0.09625,
    "always-cooperate": -0.125,
    "tit-for-tat": 0.390625,
    "win-stay-lose-shift": 0.450625,
    "always-defect": 0.5,
    "grim": 0.7375,
}


@pytest.fixture(scope="module")
def challenge():
    options = {"game": CHALLENGE, "rounds": 100, "round_zero": "CC"}
    return reply("deterministic-tables", compare=list(SCORES), **options)


def test_the_challenge_scores(challenge):
    assert {one.name: one.payoff for one in challenge.compared} == pytest.approx(SCORES, abs=1e-12)


def test_grim_wins_the_challenge_without_a_claim_of_proof(challenge):
    assert challenge.best.table == challenge.deterministic.table == (1, 0, 0, 0, 1)
    assert challenge.payoff == pytest.approx(0.7375, abs=1e-12)
    assert not challenge.optimal
    assert "evidence, not proof" in " ".join(str(challenge).split())
    assert challenge.to_dict()["deterministic"]["table"]["cc"] == 1


def test_climbs_stall_at_the_known_local_optima(challenge):
    ends = {round(summit.score.payoff, 6): summit.table for summit in challenge.summits}
    assert ends[0.672246] == pytest.approx((0, 0, 0, 0.19639, 0), abs=1e-5)
    assert ends[0.390625] == (1, 0, 1, 0, 1)


def test_one_simulation_of_a_coin_has_the_known_spread(challenge):
    payoffs, variance = challenge.seat.payoffs[0], 0
    for opponent in challenge.field.machines:
        # From each state: the mean of the total still to come, and the mean of its square.
        first, second = np.zeros((2, len(opponent)))
        chances, after = opponent.outputs[:, None] / 2, opponent.transitions.swapaxes(1, 2)
        for _ in range(100):
            second = (chances * (payoffs**2 + 2 * payoffs * first[after] + second[after])).sum(
                (1, 2)
            )
            first = (chances * (payoffs + first[after])).sum((1, 2))
        variance += second[0] - first[0] ** 2
    assert math.sqrt(variance) / 1600 == pytest.approx(0.025, abs=5e-4)


@pytest.mark.parametrize("dense", [96, 0])
@pytest.mark.parametrize("ending", [{"rounds": 1}, {"rounds": 45}, {"continuation": 0.9}])
@pytest.mark.parametrize("seed", range(4))
def test_scores_and_gradients_match_the_joint_chain(seed, ending, dense, monkeypatch):
    monkeypatch.setattr(memory_one, "_LARGEST_DENSE", dense)
    generator = np.random.default_rng(seed)
    faults = {"noise": 0.05, "misperception": 0.1} if seed > 1 else {}
    conditions = Conditions.of(random_game(generator, (2, 2)), **ending, **faults)
    opponents = [random_machine(generator, size, (2, 2)) for size in (1, 2, 6)]
    field = Field.of(opponents, [1, 2, 3], conditions, seed % 2, None)
    table = generator.uniform(0.1, 0.9, 5)

    def merit(point):
        return field.merit(field.shares(table_machine(point)))

    mean, gradient = memory_one.Landscape(field)(table)
    assert mean == pytest.approx(merit(table), abs=1e-12)
    slopes = [(merit(table + step) - merit(table - step)) / 2e-5 for step in np.eye(5) * 1e-5]
    assert gradient == pytest.approx(slopes, abs=1e-7)


def test_a_randomised_table_can_beat_every_deterministic_one():
    found = reply(["tit-for-tat", "always-defect", "suspicious-tit-for-tat"], rounds=20)
    grid = [table_machine(table) for table in product((0, 0.5, 1), repeat=5)]
    scores = {t: found.field.score("", found.field.shares(t)).payoff for t in grid}
    corners = max(score for table, score in scores.items() if table.deterministic)
    assert found.deterministic.score.payoff == pytest.approx(corners)
    assert found.payoff >= max(scores.values()) > corners + 0.05


def test_in_the_long_run_one_round_of_memory_suffices_against_one():
    lone = reply("tit-for-tat", memory=1, rounds=math.inf, noise=0.02)
    assert lone.payoff == pytest.approx(reply("tit-for-tat", rounds=math.inf, noise=0.02).payoff)


def test_the_name_of_the_reply_builds_it():
    found = reply(["tit-for-two-tats", "grim"], weights=[3, 1], rounds=20, misperception=0.05)
    again = found.field.shares(ludens.load_strategy(found.strategy.name))
    assert found.field.score("", again).payoff == pytest.approx(found.payoff, abs=1e-12)
    assert found.payoff == pytest.approx(np.dot(found.score.payoffs, [0.75, 0.25]))


def test_a_stopped_search_hands_back_the_corners(monkeypatch):
    def interrupted(landscape, table):
        raise Stopped("interrupted")

    monkeypatch.setattr(memory_one.Landscape, "__call__", interrupted)
    found = reply("tit-for-tat", memory=1)
    assert (found.stopped, found.climbs, found.payoff) == ("interrupted", 0, 3)
    assert "Stopped (interrupted)" in str(found)


def test_round_zero_is_seen_from_each_side():
    # The reply defected and tit for tat cooperated, so tit for tat opens with D.
    assert reply("tit-for-tat", rounds=1, round_zero="DC").payoff == 1
    assert reply("tit-for-tat", rounds=1, round_zero="c, d", player="column").payoff == 5
