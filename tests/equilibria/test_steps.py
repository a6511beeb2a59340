"""Worked solutions, against the working of textbooks and on games that nobody chose."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from tests.exercises.test_exercises import EXERCISES

COURNOT = """
a = 13
c = 1
Ann chooses x from 0 to a
Bob chooses y from 0 to a
price = max(a - x - y, 0)
Ann gets (price - c) * x
Bob gets (price - c) * y
"""
# Row's third action loses only to a mixture of the other two.
BY_MIXTURE = [[[3, 0], [0, 3], [1, 1]], [[1, 0], [0, 1], [0, 0]]]

# A game, its options, and lines that its working must have, in this order.
BOARDS = [
    ("prisoners-dilemma", {}, ["For Row, C is strictly dominated by D.", "Against C: 5 > 3"]),
    (
        "battle-of-the-sexes",
        {},
        ["Opera earns 3q + 0(1 - q) = 3q", "Equating, 3q = 2(1 - q)", "so q = 2/5", "so p = 3/5"],
    ),
    (
        ludens.NormalForm(BY_MIXTURE),
        {"concept": "iterated-dominance"},
        [
            "For Row, 3 is strictly dominated by 1 with probability 1/2 and 2 with 1/2.",
            "Against 1: (1/2)·3 + (1/2)·0 = 3/2 > 1",
            "No action here is dominated, even by a mixture.",
        ],
    ),
    (
        "hawk-dove",
        {"free": "value,cost"},
        ["Against Hawk: (value - cost)/2 > 0", "so q = (cost - value)/cost"],
    ),
    ("matching-pennies", {"concept": "maximin"}, ["Heads earns at worst -1"]),
    (
        "entry-deterrence",
        {"concept": "subgame-perfect"},
        ["Since 1 > -1, Incumbent plays Accommodate.", "Since 1 > 0, Entrant plays Enter."],
    ),
    (
        "beer-quiche",
        {"concept": "sequential"},
        [
            "Receiver's choice is best if the belief in Strong → Beer is from 0 to 1/2.",
            "Strong → Quiche: (9/10)·1/((9/10)·1 + (1/10)·1) = 9/10",
        ],
    ),
    ("meet-or-avoid", {}, ["Equating, q = (2 - q)/2", "so q = 2/3"]),
    (
        "stackelberg",
        {},
        ["so q = (12 - lead)/2", "First-order condition 6 - lead = 0", "q = (12 - lead)/2 = 3"],
    ),
    ("bertrand", {}, ["0 < p_1 < 1 | (p_1 - 1)(13 - p_1) | rises", "So p_1 = 1 is a best reply."]),
    (
        ludens.game(COURNOT),
        {},
        ["First-order condition 12 - 2x - y = 0", "x = (12 - y)/2 if y < 12, else 0", "x = 4"],
    ),
    (
        ludens.game(EXERCISES["reference/first-price"]["game"]),
        {},
        ["Expected payoff 9b_1²(v_1 - b_1)/4", "so b_1 = 2v_1/3"],
    ),
    (
        ludens.game(EXERCISES["private/spence"]["game"]),
        {},
        ["e = 0 (met by 1) earns 1", "e = 1 (met by 2) earns 3/2"],
    ),
]


def steps_of(game, **options):
    return ludens.solve(game, steps=True, **options).to_dict()["steps"]


def lines_of(game, **options):
    return [line for step in steps_of(game, **options) for line in step["lines"]]


@pytest.mark.parametrize(("game", "options", "expected"), BOARDS)
def test_the_working_is_the_textbooks(game, options, expected):
    found = lines_of(game, **options)
    rest = iter(found)
    assert all(line in rest for line in expected), found


def test_each_case_of_the_letters_has_its_own_conditions(tmp_path):
    (path := tmp_path / "cournot.game").write_text(COURNOT)
    steps = [own for own in steps_of(path, free="a,c") if own.get("move") == "x"]
    assert [(own["corner"], own["solution"]) for own in steps] == [
        (False, "(a - c - y)/2"),
        (True, "0"),
    ]


def test_a_step_holds_for_every_value_of_the_letters(tmp_path):
    # Column never plays R, so a decides no case. It does decide whether T dominates B at once.
    (path := tmp_path / "game.csv").write_text(",L,R\nT,(3, 1),(a, 0)\nB,(0, 1),(1, 0)\n")

    def first_round(**options):
        return [own["action"] for own in steps_of(path, free="a", **options)[0]["removed"]]

    assert first_round(assume="a > 1") == ["B", "R"]
    assert first_round() == first_round(assume="a >= 1") == ["R"]


SAMPLED = [name for name in EXERCISES if not name.startswith(("private", "groups"))][::6]


@pytest.mark.parametrize("name", SAMPLED)
def test_exercises_are_worked_and_keep_their_answer(name, tmp_path):
    exercise = EXERCISES[name]
    path = tmp_path / ("game.csv" if "table" in exercise else "game.game")
    path.write_text(exercise.get("table") or exercise["game"], encoding="utf-8")
    values = ",".join(f"{key}={value}" for key, value in exercise.get("values", {}).items())
    source, options = f"{path}:{values}".removesuffix(":"), exercise.get("options", {})
    answer = ludens.solve(source, steps=True, **options).to_dict()
    assert all(step["lines"] and step["title"] for step in answer.pop("steps"))
    assert answer == ludens.solve(source, **options).to_dict()


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([3, 30]), st.integers(2, 4), st.integers(2, 4))
def test_the_steps_of_any_table_reach_its_equilibria(seed, top, rows, columns):
    game = ludens.NormalForm(np.random.default_rng(seed).integers(0, top, (2, rows, columns)))
    answer = ludens.solve(game, steps=True)
    steps = answer.to_dict()["steps"]
    last = [own for own in steps if "actions" in own][-1]
    cells = {
        tuple(int(own[k]) - 1 for own, k in zip(last["actions"], cell, strict=True))
        for cell in last.get("cells", [(0, 0)])
    }
    assert cells == {
        tuple(np.argmax(own) for own in e.strategies) for e in answer.equilibria if e.pure
    }
    for step in (own for own in steps if own["kind"] == "indifference"):
        mixtures = answer.equilibria[step["equilibrium"] - 1].strategies
        free = [p for own in mixtures for p in [*filter(None, own)][:-1]]
        assert sorted(map(Fraction, step["solution"].values())) == sorted(free)


@pytest.mark.parametrize(
    ("game", "options", "reason"),
    [
        ("travellers-dilemma", {}, "too large for a board"),
        ("chicken", {"concept": "pareto"}, "no worked solution for this concept"),
    ],
)
def test_what_is_left_out_is_said(game, options, reason):
    assert reason in lines_of(game, **options)[-1]


@pytest.mark.parametrize(
    ("game", "strategies", "place", "earnings"),
    [
        ("chicken", ["Swerve", "1/2 Swerve, 1/2 Straight"], 0, {"Swerve": "0", "Straight": "-4"}),
        ("entry-deterrence", ["Stay out", "Fight"], 1, {"Fight": "-1", "Accommodate": "1"}),
        ("beer-quiche", ["Beer; Beer", "Retreat; Duel"], 2, {"Duel": "1/10", "Retreat": "9/10"}),
        (ludens.game(COURNOT), ["3", "3"], 0, {"x = 9/2": "81/4", "0 < x < 9/2": "x(9 - x)"}),
    ],
)
def test_verify_shows_what_every_action_earns(game, strategies, place, earnings):
    found = ludens.verify(game, strategies).to_dict()["earnings"][place]["earnings"]
    assert earnings.items() <= found.items()
