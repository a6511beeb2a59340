"""Whatever is typed as a name or a pattern gives a strategy or an InputError."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ludens
from ludens import InputError, load_strategy
from ludens.strategies import memory_table, state_machine
from tests.strategies.play import seat_for

LISTED = ludens.list("strategies").to_dict()["strategies"]
WORDS = [
    *("", " ", "0", "1", "2", "-1", "0.5", "1/3", "1/0", "0,5", "50%", "%", "1e-400", "1e300"),
    *("nan", "inf", "９", "²", "C", "D", "cd", "*", "/", "else", "both", "Rock", "Rock/Paper", "ß"),
    *("tft", "tft+grim", "+", ",", ":", "=", "#2", "\0", "\n", "\ud800", "inferring"),
]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map("".join)
PLAYS = TEXTS | st.floats() | st.none() | st.lists(TEXTS) | st.dictionaries(TEXTS, TEXTS)
SEATS = [seat_for(3), seat_for(3, "rock-paper-scissors"), seat_for(3, "stag-hunt")]


@st.composite
def names(draw):
    entry = draw(st.sampled_from([entry for entry in LISTED if entry["parameters"]]))
    # Some strategies need several parameters, which chance alone would seldom all give.
    whole = draw(st.booleans())
    keys = [own["name"] for own in entry["parameters"] if whole or draw(st.booleans())]
    values = st.sampled_from(["0", "1", "0.5"]) | TEXTS
    return f"{entry['name']}:" + ",".join(f"{key}={draw(values)}" for key in keys)


@given(names() | TEXTS, st.sampled_from(SEATS))
def test_names(name, seat):
    with suppress(InputError):
        strategy = load_strategy(name)
        assert sum(strategy.probabilities(strategy.start(seat), seat)) == pytest.approx(1)


@given(TEXTS, TEXTS, PLAYS, st.sampled_from([None, ["Rock", "Paper"], ["1/3", "C D", "*"]]))
def test_patterns(first, second, play, actions):
    usual = "C" if actions is None else actions[0]
    for pattern, move in ((first, usual), (f"{first},{second}", usual), ("*", play)):
        with suppress(InputError):
            assert len(memory_table({"else": usual, pattern: move}, actions=actions))
        with suppress(InputError):
            assert len(state_machine({0: (move, {"else": 0, pattern: 0})}, actions=actions)) == 1


@pytest.mark.parametrize("actions", [["C", "D"], ["C", "D", "Opt out"]])
def test_a_long_run_of_spaces_is_read_in_one_pass(actions):
    gap = " " * 1_000_000
    assert len(memory_table({f"C{gap}/D{gap},D": "D", "else": "C"}, actions=actions)) > 1
    with pytest.raises(InputError, match="not one of the actions"):
        memory_table({f"C{gap}X": "D"}, actions=actions)


def test_a_candidate_cannot_itself_infer():
    with pytest.raises(InputError, match="cannot be a candidate"):
        load_strategy("inferring:candidates=" * 2_000 + "tft")
