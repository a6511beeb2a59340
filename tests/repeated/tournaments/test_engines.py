"""Every way of playing a strategy that is no machine gives the matches of the agents' loop."""

import itertools
import math
import random
import sys
import time
from functools import partial

import numpy as np
import pytest

from ludens import NormalForm, load_strategy, tournament
from ludens.strategies.adapters import AgentStrategy, StrategyAgent
from ludens.strategies.snapshots import snapshot
from tests.repeated.tournaments.cases import Hidden, random_machine

UNEVEN = NormalForm([[[3, 0, 1], [5, 1, -2]], [[3, 5, 2], [0, 1, 4]]])
LEARNERS = [
    *("q-learning:memory=1", "exp3", "roth-erev", "ewa", "fictitious-play", "optimistic-hedge"),
    *("regret-matching", "internal-regret-matching"),
]
COUNTERS = [
    *("downing", "tideman-chieruzzi", "gradual", "shubik", "soft-majority", "backstabber"),
    *("champion", "eatherley", "feld", "tullock"),
]
TERMS = [{"rounds": 30, "noise": 0.1}, {"continuation": 0.9, "noise": 0.1, "misperception": 0.2}]


def assert_same_matches(field, disguise, **options):
    strategies = [*map(load_strategy, field)]
    options |= {"samples": 3, "seed": 1, "network": "ring"}
    found, expected = (
        tournament(own, **options) for own in (strategies, map(disguise, strategies))
    )
    assert found.log().frame.equals(expected.log().frame)
    assert np.array_equal(found.payoffs, expected.payoffs, equal_nan=True)
    assert found.standard_errors == pytest.approx(expected.standard_errors, nan_ok=True)


@pytest.mark.parametrize("terms", TERMS)
@pytest.mark.parametrize("game", ["prisoners-dilemma", UNEVEN])
def test_learners_side_by_side_play_as_one_at_a_time(game, terms):
    assert_same_matches([*LEARNERS, "random"], Hidden, game=game, **terms)


@pytest.mark.parametrize("terms", [{"rounds": 120, "noise": 0.3}, TERMS[1]])
@pytest.mark.parametrize("counters", [COUNTERS[:5], COUNTERS[5:]])
def test_counting_strategies_side_by_side_play_as_one_at_a_time(counters, terms):
    field = [own for name in counters for own in (name, load_strategy("exp3").named(f"{name}?"))]
    assert_same_matches([*field, "joss", "hedge"], Hidden, **terms)


def test_payoffs_too_long_for_arrays_are_still_compared_exactly():
    game = NormalForm(np.array([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], object) * 10**17)
    assert_same_matches(["downing", "exp3"], Hidden, game=game, rounds=40, noise=0.1)


@pytest.mark.parametrize("terms", [*TERMS, {"rounds": 300}])
def test_strategies_play_as_they_would_as_agents(terms):
    generator = np.random.default_rng(0)
    field = [Hidden(random_machine(generator, 3, (3, 3), mixed=True, name=n)) for n in "ab"]
    field.append(lambda own, other: other[-1] if other else [0.2, 0.3, 0.5])

    def agent(strategy):
        return AgentStrategy(StrategyAgent(strategy))

    assert_same_matches(field, agent, game="rock-paper-scissors", **terms)


def patient(own, other):
    return "D" if other.count("D") > math.sqrt(len(own)) and ANSWERS[other[-1]] else "C"


ANSWERS = {"C": False, "D": True}


@pytest.mark.parametrize("ending", [{"rounds": 1500}, {"continuation": 0.99}])
def test_a_match_that_cannot_differ_stands_for_all_samples(ending):
    def watched(own, other):
        time.time()
        return patient(own, other)

    options = {"samples": 22, "seed": 1, "network": "line", **ending}
    once, each = (tournament({"p": f, "c": "cycle"}, **options) for f in (patient, watched))
    assert np.array_equal(once.payoffs, each.payoffs, equal_nan=True)
    assert np.array_equal(once.standard_errors, each.standard_errors, equal_nan=True)
    assert once.log().frame.equals(each.log().frame)


def test_such_a_match_is_played_once():
    calls = []
    # Watched from outside, since a function that counted its own calls would have state.
    sys.setprofile(lambda frame, event, _: calls.append((frame.f_code, event)))
    try:
        result = tournament([patient], rounds=20, samples=600)
    finally:
        sys.setprofile(None)
    assert calls.count((patient.__code__, "call")) == 40
    assert not result.standard_errors.any()


def late_defectors():
    """Each plays C for at least its first match, and would pass any short trial."""
    count, seen, ticks, dice = 0, [], itertools.count(), random.Random(0)

    def by_closure(own, other):
        nonlocal count
        return "CD"[(count := count + 1) > 50]

    def by_list(own, other):
        seen.append(0)
        return "CD"[len(seen) > 50]

    def by_default(own, other, calls={}):  # noqa: B006
        calls["all"] = calls.get("all", 0) + 1
        return "CD"[calls["all"] > 50]

    def by_attribute(own, other):
        by_attribute.calls += 1
        return "CD"[by_attribute.calls > 50]

    class ByClass:
        calls = 0

        def __call__(self, own, other):
            ByClass.calls += 1
            return "CD"[self.calls > 50]

    def by_array(calls, own, other):
        calls += 1
        return "CD"[int(calls[0] > 50)]

    by_attribute.calls = 0
    return [
        *(by_closure, by_list, by_default, by_attribute, ByClass(), partial(by_array, np.zeros(1))),
        lambda own, other: "CD"[next(ticks) > 50],
        lambda own, other: "CD"[dice.random() < 0.01],
        lambda own, other: 0.99,
    ]


@pytest.mark.parametrize("number", range(len(late_defectors())))
def test_hidden_state_and_rare_dice_are_never_taken_for_certainty(number):
    result = tournament([late_defectors()[number]], rounds=4, samples=100, seed=1)
    assert 0 < result.cooperation[0, 0] < 1


@pytest.mark.parametrize(
    "function",
    [
        lambda: np.random.default_rng().random(),
        lambda: [random.random() for _ in "C"],
        lambda: __import__("time"),
        lambda: patient.__globals__["random"],
        lambda clock=time: clock.time(),
        lambda: id([]),
        lambda: input(),
        random.Random(0).choice,
    ],
)
def test_code_that_reaches_the_outside_has_no_snapshot(function):
    assert snapshot(function) is None
