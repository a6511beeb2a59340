import math
import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludens import InputError, Machine, Strategy, load_strategy
from ludens.strategies.traits import Traits, traits
from tests.strategies.play import seat_for

CASES = [
    ("allc", True, False, True, 0),
    ("alld", False, False, False, 0),
    ("random", False, False, True, 0),
    ("tft", True, True, True, 1),
    ("stft", False, True, True, 1),
    ("gtft", True, True, True, 1),
    ("wsls", True, True, True, 1),
    ("reverse-tit-for-tat", False, False, True, 1),
    ("tf2t", True, True, True, 2),
    ("2tf2t", True, True, True, 3),
    ("grim", True, True, False, math.inf),
    ("grim2", True, True, False, math.inf),
    ("cycle:moves=CCD", False, False, True, math.inf),
    ("prober", False, True, False, math.inf),
    ("nydegger", True, True, True, 3),
]


class Hidden(Strategy):
    transparent = False

    def __init__(self, name):
        inner = load_strategy(name)
        self.start, self.probabilities, self.update = inner.start, inner.probabilities, inner.update


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_exact_and_probed_traits(case):
    assert traits(load_strategy(case[0]), seat_for(200)) == Traits(*case[1:], exact=True)
    assert traits(Hidden(case[0]), seat_for(200)) == Traits(*case[1:], exact=False)


def test_the_seat_matters():
    assert traits(load_strategy("grim"), seat_for(trembles=False)).memory_depth == 1
    assert traits(load_strategy("backstabber"), seat_for()).nice
    assert not traits(load_strategy("backstabber"), seat_for(200)).nice
    assert traits(load_strategy("cycle:moves=CCD"), seat_for(2)).nice
    copying = traits(load_strategy("tft"), seat_for(game="rock-paper-scissors"))
    assert copying == Traits(None, None, None, 1, exact=True)


@pytest.mark.parametrize("rounds", [1, 2, 3, None])
def test_short_matches_are_not_overrun(rounds):
    def strict(own, other):
        assert len(own) < (rounds or math.inf)
        return "C"

    found = traits(load_strategy(strict), seat_for(rounds))
    assert found.text() == "nice, forgiving, memory 0 (by probing)"


def test_dice_are_not_mistaken_for_character():
    dice = random.Random(0)
    coin = load_strategy(lambda own, other: dice.choice("CD"))
    joss = load_strategy(
        lambda own, other: "D" if other[-1:] == ["D"] else float(dice.random() < 0.9)
    )
    assert traits(coin, seat_for(200)) == Traits(False, False, True, None, exact=False)
    assert traits(joss, seat_for(200)) == Traits(False, True, True, None, exact=False)


def test_a_fault_in_a_trial_is_named():
    with pytest.raises(InputError, match="'lambda', in round 1 of a trial match: it raised Index"):
        traits(load_strategy(lambda own, other: other[-1]), seat_for())


@given(st.data(), st.booleans())
def test_memory_depth_against_listing_histories(data, trembles):
    plays = data.draw(st.lists(st.sampled_from([0, 0.5, 1]), min_size=3, max_size=3))
    targets = data.draw(st.lists(st.integers(0, 2), min_size=12, max_size=12))
    table = [[targets[at : at + 2], targets[at + 2 : at + 4]] for at in (0, 4, 8)]
    machine = Machine([[p, 1 - p] for p in plays], table)

    def after(states, own, other):
        return {table[s][own][other] for s in states if trembles or machine.outputs[s, own]}

    moves = list(product(range(2), repeat=2))
    reached = {0}
    for _ in range(2):
        reached = reached.union(*(after(reached, *move) for move in moves))
    possible, expected = [reached], math.inf
    for depth in range(5):
        if all(len({plays[s] for s in states}) <= 1 for states in possible):
            expected = depth
            break
        possible = [after(states, *move) for states in possible for move in moves]
    assert traits(machine, seat_for(trembles=trembles)).memory_depth == expected
