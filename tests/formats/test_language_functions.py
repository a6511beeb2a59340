"""`ludens.game`, from text and from plain functions."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import ludens
from ludens import InputError, game, load
from ludens.games.formulas import number

COURNOT = """
    a = 13
    Ann chooses x from 0 to 13
    Bob chooses y from 0 to 13
    Ann gets (max(a - x - y, 0) - 1) * x
    Bob gets (max(a - x - y, 0) - 1) * y
"""


def cournot(x, y, a=13):
    return (max(a - x - y, 0) - 1) * x, (max(a - x - y, 0) - 1) * y


@pytest.mark.parametrize("values", [{}, {"a": 20}, {"a": 0.1}, {"a": Fraction(1, 3)}])
def test_a_function_builds_the_game_of_the_text(values, tmp_path):
    built = game(cournot, x=(0, 13), y=(0, 13), players=["Ann", "Bob"], **values)
    ludens.save(built, tmp_path / "c.game")
    assert built == game(COURNOT, **values) == load(tmp_path / "c.game")


def bertrand(x, y):
    if x < y:
        return (x - 1) * (5 - x), 0
    if y < x:
        return 0, (y - 1) * (5 - y)
    if x == y:
        return ((x - 1) * (5 - x) / 2,) * 2
    return None


def capped(value):
    return min(value, 3)


FUNCTIONS = [
    cournot,
    bertrand,
    lambda x, y: (capped(x + y), capped(2 * x) - capped(y)),
    lambda x, y: (x / (x + y) if x + y else 0.5, abs(x - y) ** 2),
    lambda x, y: (1 < x <= y or not y, (x > 1) & (y > 1) | (x == 0)),
    lambda x, y: (np.log(1 + x) - np.sqrt(y), np.exp(-x) * np.float64(2) ** y),
    lambda x, y: (np.maximum(x, y), np.where(x > y, x, 2 * y) + np.clip(x, 1, 2)),
    lambda x, y: np.array([[1, 2], [3, 4]]) @ np.array([x, y]) + np.mean([x, y]) * np.ones(2),
    lambda x, y: ([5, 3, 8, 1][x], {0: 1, 1: 4, 2: 9, 3: 7}[y] + (x + y) % 3),
    lambda x, y: (sorted([x, y, 2])[1], x in (1, 3)),
    lambda x, y: (x ** (1 / 3), max(own * y for own in (x, 1)) / 3),
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_payoffs_are_those_that_the_function_returns(function):
    table = game(function, x=range(4), y=[0, 1, 2, 3])
    for x, y in product(range(4), repeat=2):
        assert table.floats[:, x, y] == pytest.approx([float(own) for own in function(x, y)])


def test_words_are_compared_or_looked_up():
    cells = {("C", "C"): (3, 3), ("C", "D"): (0, 5), ("D", "C"): (5, 0), ("D", "D"): (1, 1)}
    built = game(lambda a, b: cells[a, b], a=("C", "D"), b=["C", "D"], players=["Row", "Column"])
    assert built == load(cells)


def test_draws_and_knowledge_make_a_tree():
    def payoffs(t, meal, reply):
        sender = ((t == "Strong") == (meal == "Beer")) + 2 * (reply == "Retreat")
        return sender, (t == "Weak") == (reply == "Duel")

    built = game(
        payoffs,
        t={"Strong": 0.9, "Weak": 0.1},
        meal=["Beer", "Quiche"],
        reply=["Duel", "Retreat"],
        players={"Sender": "meal", "Receiver": ["reply"]},
        knows={"meal": "t", "reply": "meal"},
    )
    assert (
        ludens.solve(built).to_dict()["equilibria"]
        == (ludens.solve("beer-quiche").to_dict()["equilibria"])
    )


def test_a_finite_game_can_have_its_letters_freed():
    family = load(game(cournot, x=range(5), y="0 to 2 by 1/2"), free=["a"])
    assert family.at({"a": number(3)}) == game(cournot, x=range(5), y="0 to 2 by 1/2", a=3)


def test_ends_may_be_infinite_or_formulas():
    built = game(cournot, x=(0, "a"), y=(0, math.inf), knows={"y": "x"}, players=["A", "B"])
    assert "A chooses x from 0 to a\nB chooses y from 0 to infinity knowing x\n" in (
        ludens.convert(built, to="game").text
    )


@pytest.mark.parametrize(
    ("function", "options", "fragment"),
    [
        (lambda x: math.log(x), {}, "Use numpy.log"),
        (lambda x: np.array([x], float), {}, "Use numpy.log"),
        (lambda x: np.sin(x), {}, "may use arithmetic"),
        (lambda x: round(x), {}, "value of x itself"),
        (lambda x: None, {}, "returns nothing"),
        (lambda x: {"a": x}, {}, "is not a number"),
        (lambda x: (x, x), {}, "2 payoffs for Player 1"),
        (lambda x: (x, x) if x > 0 else x, {}, "2 payoffs or 1"),
        (lambda x, y: x, {}, "Give y a set"),
        (lambda x, cost=1: x, {"cots": 2}, "Did you mean 'cost'"),
        (lambda x, y: x, {"y": (0, 1, 2)}, "two ends"),
        (lambda x, y: x, {"y": [1, "a"]}, "only numbers or only words"),
        (lambda x, y: (x, y), {"y": (0, 1), "knows": {"x": "y"}}, "time order"),
        (lambda x, y: (x, y), {"y": (0, 1), "players": ["A"]}, "each of x and y"),
        (lambda *x: x, {}, "named argument"),
    ],
)
def test_what_cannot_be_traced_is_refused(function, options, fragment):
    with pytest.raises(InputError, match=fragment):
        game(function, x=(0, 1), **options)
