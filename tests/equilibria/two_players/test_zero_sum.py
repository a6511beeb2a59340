from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from ludens import NormalForm, solve, verify
from tests.generators import games


def zero_sum(table):
    return NormalForm([table, -table])


def optimum(game, **options):
    (found,) = solve(game, method="linear-program", **options).equilibria
    return found


@given(games(actions=(1, 6)))
def test_small_games_are_solved_exactly(game):
    game = NormalForm([game.numerators[0], 7 - game.numerators[0]])
    found = optimum(game)
    assert found.exact
    assert verify(game, found).regret == 0


@pytest.mark.parametrize(("scale", "shift"), [(Fraction(1, 10**12), 0), (10**30, 0), (1, 10**9)])
def test_units_change_nothing(scale, shift):
    table = np.random.default_rng(0).integers(0, 1000, (40, 30))
    found = optimum(zero_sum(table))
    assert verify(zero_sum(table), found).regret == 0
    assert optimum(zero_sum(table.astype(object) * scale + shift)).strategies == found.strategies


def test_a_costly_answer_is_in_floats_unless_the_tolerance_forbids():
    table = np.random.default_rng(0).random((30, 30)) * 1e-12
    table[0, 0] = 1e-150
    game = zero_sum(table)
    rounded = optimum(game)
    assert not rounded.exact
    assert rounded.regret <= 1e-18
    exact = optimum(game, tolerance=1e-40)
    assert exact.exact
    assert exact.regret == 0


def test_a_stopped_search_claims_nothing():
    solution = solve(zero_sum(np.eye(40)), method="linear-program", time_limit=1e-9)
    assert (solution.equilibria, solution.stopped, solution.complete) == ((), "time limit", False)
