from dataclasses import FrozenInstanceError
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, NormalForm, solve, verify
from ludens.games.profiles import assess
from tests.generators import games

DILEMMA = [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
FINITE = st.floats(-1e300, 1e300) | st.integers(-(10**6), 10**6).map(lambda n: n / 1000)


@settings(max_examples=25)
@given(st.lists(FINITE, min_size=1, max_size=6))
def test_floats_mean_their_shortest_decimals(values):
    expected = [Fraction(repr(value)) for value in values]
    game = NormalForm(np.array([values]))
    numerators, denominator = game.exact_part((0, [0]))
    assert Fraction(int(numerators[0]), denominator) == expected[0]
    assert game.bounds == ((min(expected), max(expected)),)
    spread = max(expected) - min(expected) or 1
    shares = [float((value - min(expected)) / spread) for value in expected]
    assert game.normalized[0] == pytest.approx(shares, abs=1e-14)
    assert game.payoffs[0].tolist() == expected


@pytest.mark.parametrize(
    ("given_value", "value"),
    [
        (np.float32(0.1), Fraction(1, 10)),
        ("−1/2", Fraction(-1, 2)),
        ("1e+3", 1000),
        (2**53 + 1, 2**53 + 1),
        (np.uint64(2**64 - 1), 2**64 - 1),
    ],
)
def test_nothing_is_rounded_beside_a_float(given_value, value):
    assert NormalForm([[given_value, 0.5]]).payoffs[0, 0] == value


@pytest.mark.parametrize(
    ("payoffs", "message"),
    [
        ([[[1, 2], [3, np.nan]], [[1, 2], [3, 4]]], r"payoffs\[0\]\[1\]\[1\].*not a finite"),
        (np.full((2, 2, 2), np.inf), r"payoffs\[0\]\[0\]\[0\].*not a finite"),
        ([[[1, 2], [3]], [[1, 2], [3, 4]]], r"ragged: payoffs\[0\]\[1\] has length 1"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], "ragged"),
        ([[[]], [[]]], "empty"),
        ([], "empty"),
        (3, "not a table"),
        ([[1, 2], [3, 4]], "zero-sum"),
        ([[1, None]], "not a number"),
        ([["1/0"]], "divides by zero"),
        ([["1e9999"]], "digits"),
        ([[10**400]], "over the limit"),
        ([[[0] * 10**5] * 10**5] * 2, "over the limit"),
        (np.broadcast_to(0, (2, 10**6, 10**6)), "over the limit"),
    ],
)
def test_bad_payoffs_are_named(payoffs, message):
    with pytest.raises(InputError, match=message):
        NormalForm(payoffs)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"actions": [["C", "C"], ["C", "D"]]}, "'C' is used twice"),
        ({"actions": [["C"], ["C", "D"]]}, "1 labels"),
        ({"actions": ["CD", "CD"]}, "list of labels"),
        ({"players": ["Ann", " "]}, "blank"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        NormalForm(DILEMMA, **labels)


def test_a_game_cannot_be_changed():
    source = np.array(DILEMMA)
    game = NormalForm(source)
    source[:] = 0
    assert game == NormalForm(DILEMMA)
    with pytest.raises(FrozenInstanceError):
        game.title = "other"
    with pytest.raises(ValueError, match="read-only"):
        game.payoffs[0, 0, 0] = 1


def test_traits():
    assert NormalForm(DILEMMA).is_symmetric
    assert not NormalForm(DILEMMA).is_constant_sum
    assert NormalForm([[[0.1, 0.3]], [[0.2, 0.0]]]).is_constant_sum
    a, b, c = np.indices((2, 2, 2))
    assert NormalForm([a * (b + c), b * (a + c), c * (a + b)]).is_symmetric
    assert not NormalForm([a * b, b * c, c * a]).is_symmetric


@settings(max_examples=25)
@given(games(players=(1, 3), actions=(1, 3)), st.randoms(use_true_random=False))
def test_assessment_is_the_sum_over_cells(game, random):
    weights = [[random.randint(0, 3) + (k == 0) for k in range(size)] for size in game.shape]
    profile = [tuple(Fraction(w, sum(own)) for w in own) for own in weights]

    def worth(player, strategies):
        return sum(
            game.payoffs[player][cell]
            * np.prod([s[a] for s, a in zip(strategies, cell, strict=True)])
            for cell in np.ndindex(game.shape)
        )

    payoffs = [worth(player, profile) for player in range(len(profile))]
    gains = [
        max(
            worth(k, [*profile[:k], pure, *profile[k + 1 :]])
            for pure in np.eye(size, dtype=int).tolist()
        )
        - payoffs[k]
        for k, size in enumerate(game.shape)
    ]
    exact = assess(game, profile)
    assert (list(exact.payoffs), list(exact.gains)) == (payoffs, gains)
    rounded = assess(game, [[float(p) for p in strategy] for strategy in profile])
    assert [*rounded.payoffs, *rounded.gains] == pytest.approx([*payoffs, *gains], abs=1e-12)


@pytest.mark.parametrize("strategy", [(1, 1), (2, -1), (0.5, 0.6), (np.nan, 1.0), (1,)])
def test_only_distributions_are_assessed(strategy):
    with pytest.raises(InputError):
        assess(NormalForm(DILEMMA), [strategy, (1, 0)])


def test_pure_equilibria():
    (only,) = solve(DILEMMA, method="pure").equilibria
    assert only.strategies == ((0, 1), (0, 1))


def test_payoffs_of_very_different_sizes_survive_restriction():
    game = NormalForm([["1e265", "1e-40", "0"]]).restricted([[0, 1]])
    assert game.payoffs[0].tolist() == [10**265, Fraction(1, 10**40)]


@settings(max_examples=25)
@given(st.lists(FINITE, min_size=1, max_size=6))
def test_part_of_a_large_table_of_floats_is_exact(values):
    game = NormalForm(np.array([values + [0.1 + 0.2] * 1000]))
    numerators, denominator = game.exact_part((0, slice(len(values))))
    assert [Fraction(int(n), denominator) for n in numerators] == [
        Fraction(repr(v)) for v in values
    ]


def test_a_gain_too_small_for_floats_is_found_among_many_actions():
    table = np.random.default_rng(0).random((2, 60, 60))
    table[0, :2, :2] = [[2.0, 3.0], [3.0000000000000004, 2.0]]
    half, rest = Fraction(1, 2), [0] * 58
    verdict = verify(NormalForm(table), [[1, 0, *rest], [half, half, *rest]])
    assert (verdict.payoffs[0], verdict.failures[0].gain) == (Fraction(5, 2), Fraction("2e-16"))
