"""Strategies as users write them in Python: tables, named states and functions."""

import copy
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludens import InputError, Machine, Strategy, load_strategy
from ludens.library.strategies import load_strategies
from ludens.strategies import Seat, memory_table, state_machine
from ludens.strategies.strategy import minimal
from tests.strategies.play import chances, match

ROUNDS = ["CC", "CD", "DC", "DD"]
ODDS = st.sampled_from([0, 0.25, 1])
HANDS = ["Rock", "Paper", "Scissors"]


@given(st.data(), st.integers(1, 3), st.lists(ODDS, max_size=4), st.lists(st.sampled_from(ROUNDS)))
def test_a_table_plays_what_it_says(data, depth, opening, history):
    table = {", ".join(key): data.draw(ODDS) for key in product(ROUNDS, repeat=depth)}
    padded = ["CC"] * depth + history
    expected = [table[", ".join(padded[at : at + depth])] for at in range(len(history) + 1)]
    expected = (opening + expected[len(opening) :])[: len(expected)]
    assert chances(memory_table(table, opening=opening), " ".join(history)) == expected


def test_labels_are_matched_in_any_order():
    beats = {"Rock": "Paper", "*/paper": "Scissors", "else": "Rock"}
    table = memory_table(beats, opening=["Rock"], actions=HANDS[::-1])
    assert match(table, "cycle", 4, "rock-paper-scissors")[0] == "RPSR"


def test_labels_with_spaces_and_slashes():
    labels = ["Give 0", "Give 1/3"]
    table = memory_table({"Give 1/3/Give 0, Give 1/3": 0, "else": 1}, actions=labels)
    seat = Seat(tuple(labels), tuple(labels))
    assert chances(table, "DC CD CD", seat) == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"CC": 1, "CD": 0, "DD": 1}, "'table': there is no entry after 'DC'"),
        ({"D*": 1, "*D": 0, "else": 1}, "disagree"),
        ({"CC CC": 1, "D": 0}, "'D' does not have 2 rounds"),
        ({"CX": 1}, "'X' is not one of the actions"),
        ({"CC": -0.1}, r"after 'CC': '-0.1' is not a probability from 0 to 1"),
        ({"CC " * 40: 1}, "over the limit"),
        ({}, "no entry"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        memory_table(table)


def test_overlapping_patterns_that_agree_or_are_settled():
    machine = state_machine({0: (1, {"D*": 1, "*D": 1, "CC": 0}), 1: (0, 1)})
    assert machine.transitions[0].tolist() == [[0, 1], [1, 1]]
    table = memory_table({"D*": 1, "*D": 0, "DD": 0.5, "CC": 1})
    assert chances(table, "CD DC DD") == [1, 0, 1, 0.5]


def test_minimal_drops_unreachable_states():
    machine = state_machine({"a": (1, "c"), "b": (0.5, "a"), "c": (0, "a")})
    assert minimal(machine).states == ("a", "c")


@pytest.mark.parametrize(
    "play",
    [0.25, "1/4", "25%", Fraction(1, 4), np.float32(0.25), [0.25, 0.75], {"d": 0.75, "C": 0.25}],
)
def test_ways_to_give_a_mixed_action(play):
    assert chances(lambda own, other: play, "") == [0.25]


@pytest.mark.parametrize(
    ("play", "labels", "expected"),
    [
        (True, "CD", [1, 0]),
        (np.True_, "CD", [1, 0]),
        (0, "CD", [0, 1]),
        (np.int64(3), "234", [0, 1, 0]),
    ],
)
def test_whole_numbers(play, labels, expected):
    assert state_machine({0: (play, 0)}, actions=list(labels)).outputs.tolist() == [expected]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda own, other: None, "returned None"),
        (lambda own, other: 2, "not a probability"),
        (lambda own, other: float("nan"), "not a finite number"),
        (lambda own, other: "maybe", "not one of the actions"),
        (lambda own, other: [0.5, 0.4], "sum to 0.9"),
        (lambda own, other: other.append("D"), "change a history"),
    ],
)
def test_bad_functions(function, message):
    with pytest.raises(InputError, match=message):
        chances(function, "CC")


def test_a_function_sees_the_same_two_growing_lists():
    seen = []

    def tally(own, other):
        seen.append((own, other.count("Hawk"), "Hawk" in other, other[-1:], copy.copy(own)))
        return "C"

    assert match(tally, "cycle", 3, "hawk-dove")[0] == "DDD"
    assert seen[0][0] is seen[2][0]
    assert seen[1][1:] == (0, False, ["Dove"], ["Dove"])
    assert seen[2][1:] == (1, True, ["Hawk"], ["Dove", "Dove"])


def test_names():
    class Mine(Strategy):
        pass

    def helpful(own, other):
        return "C"

    sources = ["TFT", "TFT", {"TFT#2": "alld"}, "Tit for Tat", Mine, helpful, "Joss: p=0.8"]
    names = ["TFT", "TFT#3", "TFT#2", "Tit for Tat", "Mine", "helpful", "Joss: p=0.8"]
    assert [strategy.name for strategy in load_strategies(sources)] == names
    machine = Machine([[1, 0]], [[[0, 0], [0, 0]]])
    assert [s.name for s in load_strategies([machine, machine])] == ["machine", "machine#2"]
    assert machine.name == "machine"
    assert chances(load_strategies("tft", defined={"tft": "alld"})[0], "") == [0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("tit-for-tad", "Did you mean 'tit-for-tat'"),
        ("all", "strategies, not one"),
        ("absent.toml", "Cannot read absent.toml"),
        (__file__, "Name the function, as in .*py:test_a_table_plays_what_it_says"),
        ("absent.json", "There is no file 'absent.json'"),
        (3, "type int is not a strategy"),
        ("", "Unknown strategy"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(InputError, match=message):
        load_strategy(source)
