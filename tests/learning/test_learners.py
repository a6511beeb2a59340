"""Each learner against its published formula, and as an ordinary strategy."""

import math

import numpy as np
import pytest

import ludens
from ludens import list as list_names
from ludens.catalog.learners import LEARNERS
from ludens.strategies import Seat

NAMES = [entry.name for entry in LEARNERS]
SEAT = Seat.at(ludens.load("prisoners-dilemma"), 0)
# Own and other moves. As shares of the range C and D pay 3/5 and 1 against C, 0 and 1/5 against D.
HISTORY = [(0, 0), (1, 1), (1, 0)]


def logit(lead):
    return 1 / (1 + math.exp(-lead))


def chance_of_d(name, history=HISTORY, seat=SEAT):
    strategy = ludens.load_strategy(name)
    memory = strategy.start(seat)
    for own, other in history:
        memory = strategy.update(memory, own, other, seat)
    return strategy.probabilities(memory, seat)[1]


def exp3(exploration):
    weights = [1.0, 1.0]
    for own, payoff in (0, 0.6), (1, 0.2), (1, 1.0):
        chance = (1 - exploration) * weights[own] / sum(weights) + exploration / 2
        weights[own] *= math.exp(exploration * payoff / chance / 2)
    return (1 - exploration) * weights[1] / sum(weights) + exploration / 2


def attraction(delta, phi, kappa):
    attractions, experience = [0, 0], 1
    for own, other in HISTORY:
        later = phi * (1 - kappa) * experience + 1
        for action, payoff in enumerate([(0.6, 1), (0, 0.2)][other]):
            gain = (1 if action == own else delta) * payoff
            attractions[action] = (phi * experience * attractions[action] + gain) / later
        experience = later
    return logit(10 * (attractions[1] - attractions[0]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("regret-matching", 1),
        ("internal-regret-matching", 1),
        ("fictitious-play", 1),
        ("smooth-fictitious-play:precision=3", logit(3 * 1.0 / 3)),
        ("hedge:rate=0.5", logit(0.5 * 1.0)),
        ("hedge", logit(math.sqrt(8 * math.log(2) / 4))),
        ("optimistic-hedge:eta=0.5", logit(0.5 * 1.4)),
        ("exp3:exploration=0.3", exp3(0.3)),
        ("q-learning", 0.05),
        ("q-learning:initial=0", 0.95),
        ("roth-erev", 1.7 / 2.8),
        ("roth-erev:forgetting=1/2,experimentation=25%", 0.925 / 1.375),
        ("ewa", attraction(0.5, 0.9, 0)),
        ("ewa:delta=0,phi=0.7,kappa=0.4", attraction(0, 0.7, 0.4)),
    ],
)
def test_three_rounds_by_hand(name, expected):
    assert chance_of_d(name) == pytest.approx(expected)


def test_regret_matching_plus_forgets_negative_regret():
    seat = Seat.at(ludens.load("matching-pennies"), 0)
    history = [(0, 0), (0, 0), (1, 0), (0, 1)]
    assert chance_of_d("regret-matching", history, seat) == 0
    assert chance_of_d("regret-matching-plus", history, seat) == 0.5


def test_internal_regret_matching_balances_the_flows():
    learner = ludens.load_strategy("internal-regret-matching")
    memory = learner.start(Seat.at(ludens.load(np.zeros((2, 5, 2))), 0))
    memory.scores[0] = np.random.default_rng(0).normal(0.5, 1, (5, 5))
    flows, chances = memory.scores[0].clip(0), learner.chances(memory)[0]
    assert chances @ flows == pytest.approx(chances * flows.sum(axis=1))


def test_the_second_seat_reads_its_own_payoffs():
    game = ludens.NormalForm([[[1, 0, 0], [0, 0, 0]], [[0, 1, 0], [0, 0, 1]]])
    assert chance_of_d("fictitious-play", [(0, 0)], Seat.at(game, 1)) == 1


def test_every_learner_enters_a_tournament():
    for name in NAMES:
        result = ludens.tournament([name, "always-defect"], rounds=40, samples=2, seed=1)
        assert 0.3 < result.to_dict()["payoffs"][0][1] <= 1, name


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("q-learning:rate=0", "rate, '0' is not above 0"),
        ("q-learning:rate=1.5", "at most 1"),
        ("q-learning:discount=1", "below 1"),
        ("q-learning:exploration=-1", "from 0 to 1"),
        ("q-learning:memory=10", "limit of 1,048,576. That is with memory=10"),
        ("hedge:rate=nan", "For rate"),
        ("hedge:rate=1e300", "positive number from"),
        ("exp3:exploration=0", "above 0"),
        ("regret-matching:feedback=x", "neither sampled nor expected"),
        ("regret-matching:feedback=expected", "a match shows only moves"),
        ("regret-maching", "Did you mean 'regret-matching'"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(ludens.InputError, match=message):
        ludens.tournament([name, "tft"])


def test_the_listing_gives_sources():
    records = list_names("learners").to_dict()["learners"]
    assert [record["name"] for record in records if record["source"]] == NAMES
