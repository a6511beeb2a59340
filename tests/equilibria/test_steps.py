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
PIE = "a = 1/2\nAnn chooses x from 0 to 1\nAnn gets x^a\nBob gets 1 - x"
WAGE = "Firm chooses w from 0 to 4\nFirm gets 10 - w\nUnion gets w"
DEMANDS = """
Ann chooses x from 0 to 1
Bob chooses y from 0 to 1
Ann gets x when x + y <= 1
Bob gets y when x + y <= 1
"""
# The good is made if at least k give.
THRESHOLD = """
n = 10, k = 1, v = 4, c = 1
n Folk each choose act from {Give, Keep}
Folk each get v when count(all.act == Give) >= k
Folk each get -c when act == Give
"""
ENTRY = """
10 Firms each choose act from {Enter, Out}
Firms each get 9 - 2 count(all.act == Enter) when act == Enter
"""
THREE_ENTRANTS = """
A chooses x from {In, Out}
B chooses y from {In, Out}
C chooses z from {In, Out}
A gets 2 - 2(y == In) - 2(z == In) when x == In
B gets 1 - 2(x == In) - (z == In) when y == In
C gets 3 - 2(x == In) - 3(y == In) when z == In
"""
TIED_TREE = """
Ann:
    Left: Bob:
        a: 4, 2
        b: 0, 2
    Right: Bob:
        c: 1, 0
        d: 2, 1
"""
BARGAIN = {"concept": "nash-bargaining"}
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
            "No action here is strictly dominated, even by a mixture.",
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
    (
        ludens.game(THRESHOLD),
        {},
        [
            "Equating, 3 = 4(1 - (1 - p)^9)",
            "so (1 - p)^9 = 1/4",
            "so p ≈ 0.142756",
            "Since 3 > 0, Folk 1 plays Give.",
            "Since 4 > 3, Folk 2 plays Keep.",
        ],
    ),
    # The symmetric one is the last of eleven mixed equilibria of a table.
    (ludens.game(THRESHOLD, n=4), {}, ["so (1 - p)³ = 1/4", "so p ≈ 0.370039"]),
    (ludens.game(THRESHOLD, n=4, v=4 * 10**6, c=10**6), {}, ["so p ≈ 0.370039"]),
    # A giver is pivotal with chance 21p²(1 - p)^5, and two values of p make that 1/10.
    (
        ludens.game(THRESHOLD, n=8, k=3, v=10),
        {},
        ["so 210p²(1 - p)^5 = 1", "which holds at p ≈ 0.0865268"],
    ),
    (ludens.game(ENTRY), {}, ["Enter earns 7 - 18p", "so p = 7/18"]),
    (
        ludens.game(THREE_ENTRANTS),
        {},
        [
            "Suppose that C plays In with probability p and Out with 1 - p. A plays Out. "
            "B plays In.",
            "Indifference alone does not settle the probabilities. This equilibrium has:",
            "These conditions are all met by:",
            "p = 3/8",
        ],
    ),
    ("entry-deterrence", {}, ["Enter earns (1/2)(-1) + (1/2)·1 = 0"]),
    (
        ludens.game(TIED_TREE),
        {"concept": "subgame-perfect"},
        ["This shares 1 step with the equilibria above. The rest follows."],
    ),
    (
        "chicken",
        {"concept": "correlated"},
        ["Row, told Straight, tries Swerve: 2 ≥ 1"],
    ),
    (
        ludens.game(PIE),
        BARGAIN,
        ["Nash product √x·(1 - x)", "First-order condition in x (1 - 3x)/(2√x) = 0"],
    ),
    (ludens.game(WAGE), BARGAIN, ["Derivative in w 2(5 - w) = 2 > 0", "The solution is w = 4"]),
    ("cournot", BARGAIN, ["Nash product (2q_1(6 - q_1))²", "The solution is q_1 = 3"]),
    (
        "battle-of-the-sexes",
        BARGAIN,
        ["First-order condition in p 1 - 2p = 0", "(Opera, Opera): 1.8/1.3 + 0.8/1.3 = 2"],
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


def test_a_bargain_is_worked_in_letters(tmp_path):
    (path := tmp_path / "pie.game").write_text(PIE)
    assert steps_of(path, free="a", **BARGAIN)[0]["solution"] == {"x": "a/(a + 1)"}


def test_a_bargaining_group_has_at_least_two_members(tmp_path):
    text = "n = 5\nn Firms each choose q from 0 to 20\nFirms each get (18 - sum(all.q)) q"
    (path := tmp_path / "cartel.game").write_text(text)
    (step,) = steps_of(path, free="n", **BARGAIN)
    assert step["solution"] == {"q 1": "9/n"}


def test_a_case_that_ends_at_a_rounded_root_is_left_out():
    lines = lines_of("distributed-dilemma", free="loss")
    assert any("its boundary is known only as a decimal" in own for own in lines)
    assert any(own.startswith("Equating,") for own in lines)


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
        (ludens.game(DEMANDS), BARGAIN, "a kink or a jump"),
        ("matching-pennies", BARGAIN, "no agreement makes the product"),
        (
            [[[[0] * 3] * 2] * 2] * 2 + [[[[6, 3.5, 0], [1, 0, 1]], [[1, 0, 1], [0, 3.5, 6]]]],
            {"concept": "rationalizable"},
            "only if the others can correlate",
        ),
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


def test_a_table_or_a_step_has_one_notation():
    lines = lines_of([[(0.5, 0.5), (0.95, 0.05)], [(0.9, 0.1), (0.6, 0.4)]])
    assert any(line.endswith("| 0.9, 0.1 | 0.6, 0.4") for line in lines)
    assert any("earns 0.9q + 0.6(1 - q)" in line for line in lines)
    assert lines_of([[(0.95, Fraction(1, 3))], [(0, 0)]])[1].endswith("| 19/20, 1/3")
    correlated = ludens.solve([[(0, 0), (8, 3)], [(3, 8), (7, 7)]], concept="correlated")
    assert "64/5 in total, and the worst 66/7" in " ".join(str(correlated).split())


def test_the_table_of_plans_says_which_move_comes_first():
    assert "Sender lists its moves at 'Strong' and at 'Weak'" in lines_of("beer-quiche")[0]
