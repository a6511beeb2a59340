from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, Tree, convert, load, save
from ludens.games.typed import TypedGame
from ludens.library import load_table

EXAMPLES = Path(__file__).parents[2] / "examples"
ENTRY = (EXAMPLES / "entry.toml").read_text()
LISTS = """
players = ["Entrant", "Incumbent"]
actions = { Entrant = ["Enter", "Stay out"], Incumbent = ["Fight", "Share"] }
[states."Low costs"]
types = ["Any", "Lean"]
payoffs = [["1, 6", "(9, 4)"], [[4, 9], ["8/2", 8.0]]]
[states."High costs"]
Types = ["Any", "Bloated"]
payoffs = '''
| Entrant \\ Incumbent | Share | Fight |
|---|---|---|
| Stay out | 4, 7 | 4, 5 |
| Enter | 10, 3 | 2, 1 |
'''
"""
CELL = [[[1]], [[2]]]


def read(folder, text):
    (folder / "game.toml").write_text(text, encoding="utf-8")
    return load(folder / "game.toml")


def test_tables_and_lists_give_the_same_game(tmp_path):
    game = load(EXAMPLES / "entry.toml")
    assert game.payoffs[:, 0].tolist() == [[[1, 9], [4, 4]], [[2, 10], [4, 4]]]
    assert (game.types, game.prior) == (((0, 0), (0, 1)), None)
    assert read(tmp_path, LISTS) == game
    assert read(tmp_path, "\ufeff" + ENTRY.replace("\n", "\r\n")) == game


def test_version_1_is_still_read():
    assert load(Path(__file__).with_name("typed-version-1.json")) == load("meet-or-avoid:meet=1/3")


@settings(max_examples=15)
@given(
    st.lists(st.text().filter(str.strip), min_size=2, max_size=2, unique=True),
    st.integers(1, 3),
    st.sampled_from([None, ["1/3", "2/3"], [0, 1]]),
)
def test_what_is_written_reads_back(tmp_path_factory, names, players, prior):
    shape = (2, players, *[2] * players)
    payoffs = (np.arange(np.prod(shape)).reshape(shape) - 3) * Fraction(1, 6)
    labels = {"states": names, "actions": [names] * players, "type_names": [names] * players}
    game = TypedGame(payoffs, [[1, 0]] * players, prior, title=names[0], **labels)
    for name in "game.toml", "game.json":
        save(game, path := tmp_path_factory.mktemp("typed") / name)
        assert (load(path), load(path).title) == (game, game.title)


def test_conversions_need_a_prior():
    table = load_table("meet-or-avoid")
    assert table.payoffs[0].tolist() == [[2, 1, 1, 0], [0, 0.5, 0.5, 1]]
    assert convert("meet-or-avoid", to="efg").text.startswith("EFG")
    with pytest.raises(InputError, match="no prior, so it cannot be turned into"):
        convert("unknown-opponent", to="csv")
    with pytest.raises(InputError, match="Only a game with states"):
        convert("stag-hunt", to="toml")


def test_a_signalling_game_loads_as_its_tree():
    assert isinstance(load(EXAMPLES / "warranty.toml"), Tree)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (ENTRY, "types =", "prior = 0.6\ntypes =", "sum to 1.2, not 1"),
        (ENTRY, "types =", "prior = 1/2\ntypes =", "straight quotes"),
        (ENTRY, '"Lean" }', '"Lean" }\nprior = 1', "'High costs' has no prior"),
        (ENTRY, 'types = { Incumbent = "Lean" }', "", "'Low costs' needs a name for the type"),
        (ENTRY, "{ Incumbent", "{ Incumbant", "Did you mean 'Incumbent'"),
        (ENTRY, "Bloated", "lean", "differ only in capitals"),
        (ENTRY, "(10, 3)", "(1O, 3)", "state 'High costs'.*line 2"),
        (ENTRY, "Enter   , (2", "Entry, (2", "'Enter' of 'Entrant' is not in every"),
        (ENTRY, "payoffs", "payofs", "Did you mean 'payoffs'"),
        (ENTRY, "states.", "cases.", "holds no game"),
        (LISTS, '"1, 6", ', "", r"payoffs\[1\] is not as long as payoffs\[0\]"),
        (LISTS, "8.0", "nan", r"payoffs\[1\]\[1\]: 'NaN' is not a finite"),
        (LISTS, '"1, 6"', "1", r"payoffs\[0\]\[0\] is not a row of cells"),
        (LISTS, "Entrant \\ Incumbent", "Incumbent \\ Entrant", "another order"),
    ],
    ids=lambda value: value[:12],
)
def test_slips_are_named(tmp_path, text, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text.replace(old, new))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "at least 1 state"),
        (([CELL, [[[1, 2]], [[1, 2]]]], [[0, 0]] * 2), "State '2' has a 1×2 table"),
        (([CELL, [[["x"]], [[2]]]], [[0, 0]] * 2), "In state '2'.*not a number"),
        (([CELL] * 2, [[0, 0]]), "1 entry, for 2 players"),
        (([CELL] * 2, [[0, 0], [1, 2]]), "0 is in no state"),
        (([CELL] * 2, [[0, 0], [0, 0.5]]), "whole numbers from 0"),
        (([CELL] * 2, [[0, 0]] * 2, [0.5, 0.4]), "sum to 0.9, not 1"),
        (([CELL] * 2, [[0, 0]] * 2, [2, -1]), "negative"),
        (([CELL] * 2, [[0, 0]] * 2, [1]), "1 entry, for 2 states"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        TypedGame(*arguments)
