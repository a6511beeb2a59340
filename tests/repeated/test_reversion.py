"""Nash reversion on real choices, against the textbooks' thresholds."""

from fractions import Fraction
from math import log

import numpy as np
import pytest

import ludens
from ludens.cli import run

DUOPOLY = """
Ann chooses x from 0 to 13
Bob chooses y from 0 to 13
Ann gets (max(13 - x - y, 0) - {}) * x
Bob gets (max(13 - x - y, 0) - {}) * y
"""
COURNOT, UNLIKE = DUOPOLY.format(1, 1), DUOPOLY.format(1, 2)
GIFTS = "2 Friends each choose g from 0 to 10\nFriends each get 3 log(1 + sum(all.g)) - g"


@pytest.mark.parametrize("n", [2, 3, 5, 100])
def test_the_thresholds_of_cournot_and_bertrand(n):
    cournot = ludens.sustain("grim", game=f"cournot:players={n}")
    assert cournot.threshold == Fraction((n + 1) ** 2, (n + 1) ** 2 + 4 * n)
    assert cournot.collusion == {"q": Fraction(6, n)}
    assert ludens.sustain(game=f"bertrand:players={n}").threshold == 1 - Fraction(1, n)


def test_the_json_has_the_keys_that_it_has_for_a_table():
    answer = ludens.sustain("grim", game=COURNOT).to_dict()
    assert ludens.sustain("grim").to_dict().keys() <= answer.keys()
    assert answer["nash_factors"] == answer["subgame_perfect_factors"]
    assert [own["low"]["exact"] for own in answer["nash_factors"]] == ["9/17"]
    assert answer["counterexample"]["action"] == {"x": "9/2"}


@pytest.mark.parametrize(
    ("ending", "holds"),
    [
        ({"continuation": 9 / 17}, True),
        ({"continuation": 0.529}, False),
        ({"rounds": 1000}, False),
        ({"rounds": float("inf")}, True),
    ],
)
def test_an_ending_is_judged(ending, holds):
    answer = ludens.sustain(game=COURNOT, **ending)
    assert answer.nash is answer.subgame_perfect is holds
    assert (answer.to_dict()["deviation"] is None) is holds
    assert ("is not an equilibrium" in str(answer)) is not holds


def test_unlike_firms_need_an_agreement_that_pays_both(tmp_path, capsys):
    assert not ludens.sustain(game=UNLIKE).subgame_perfect_factors
    (path := tmp_path / "firms.game").write_text(UNLIKE)
    assert run(["sustain", "--game", str(path), "--collude", "3.5,2.5"]) == 0
    # Bob earns 25/2 by the agreement, 225/16 by straying and 100/9 in the equilibrium.
    assert "δ ≥ 9/17" in capsys.readouterr().out


def test_a_harsher_equilibrium_is_mentioned_but_not_assumed():
    answer = ludens.sustain(game=DUOPOLY.format(0, 0))
    assert (answer.threshold, answer.harsher) == (Fraction(9, 17), Fraction(1, 9))


def test_an_irrational_threshold_is_not_passed_off_as_a_fraction():
    low = ludens.sustain(game=GIFTS).to_dict()["nash_factors"][0]["low"]
    agreed, straying, punished = 3 * log(6) - 2.5, 3 * log(3.5), 3 * log(3) - 1
    assert low["exact"] is None
    assert low["value"] == pytest.approx((straying - agreed) / (straying - punished))


@pytest.mark.parametrize(
    ("first", "options", "fragment"),
    [
        ("tit-for-tat", {}, ":step=1"),
        ("grim:punish=4", {}, "--collude"),
        ("grim", {"noise": 0.1}, ":grid=11"),
        ("grim", {"collude": "x=20,y=1"}, "not in its set"),
        ("grim", {"game": "stackelberg"}, "at once"),
        ("grim", {"game": "chicken", "collude": "x=1"}, "Unknown player 'x'"),
        ("tit-for-tat", {"game": "chicken", "collude": "Swerve"}, "without --collude"),
    ],
)
def test_refusals(first, options, fragment):
    with pytest.raises(ludens.InputError, match=fragment):
        ludens.sustain(first, **{"game": COURNOT, **options})


@pytest.mark.parametrize(
    "command", ["tournament tit-for-tat random", "reply grim:cooperate=6,punish=2"]
)
def test_the_advice_for_strategies_in_a_table_works(command, capsys):
    assert run([*command.split(), "--game", "bertrand"]) == 2
    assert ":step=1" in capsys.readouterr().err
    assert run([*command.split(), "--rounds", "3", "--game", "bertrand:step=1"]) == 0


@pytest.mark.parametrize("options", [{}, {"free": "c"}])
def test_a_member_of_a_group_is_not_called_by_its_number(options):
    found = ludens.sustain(game="cournot", steps=True, **options)
    text = " ".join(str(found).split())
    assert "Firms 1 " not in text
    assert "What each of the Firms earns in a round" in text
    assert "If one of the Firms deviates" in text
    assert "Each of the Firms" in text
    content = found.to_dict()
    assert content["players"][0] == "Firms 1"
    assert {own["player"] for own in content["steps"] if "player" in own} == {"Firms 1"}


def test_the_default_strategy_is_the_textbooks_trigger(tmp_path):
    (table := tmp_path / "game.csv").write_text(",Quiet,Fink\nQuiet,(R,R),(0,T)\nFink,(T,0),(1,1)")
    in_numbers = ludens.sustain(game=f"{table}:T=9,R=3")
    assert str(in_numbers.subgame_perfect_factors) == "δ ≥ 3/4"
    in_letters = ludens.sustain(game=table, free="T,R", assume="T > R > 1")
    assert str(in_letters.threshold) == "(T - R)/(T - 1)"


@pytest.mark.parametrize("options", [{}, {"first": "grim"}, {"collude": "C,M"}])
def test_a_larger_table_for_two_has_nash_reversion(options):
    rows = np.array([[1, 6, 0], [0, 5, 0], [0, 0, 3]])
    table = ludens.NormalForm([rows, rows.T], [list("TCB"), list("LMR")])
    answer = ludens.sustain(game=table, **options)
    assert (answer.threshold, answer.harsher) == (Fraction(1, 3), Fraction(1, 5))
