from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from ludens import NormalForm, solve
from ludens.equilibria.linear import matrix_games
from ludens.equilibria.two_players.zero_sum import solve_zero_sum
from ludens.games.profiles import assess, is_exact
from ludens.runtime.budget import limited
from tests.generators import games


def zero_sum(table):
    return NormalForm([table, -table])


@given(games(actions=(1, 6)))
def test_small_games_are_solved_exactly(game):
    game = NormalForm([game.numerators[0], 7 - game.numerators[0]])
    (profile,) = solve_zero_sum(game).profiles
    assert is_exact(profile)
    assert assess(game, profile).regret == 0


@pytest.mark.parametrize(("scale", "shift"), [(Fraction(1, 10**12), 0), (10**30, 0), (1, 10**9)])
def test_units_change_nothing(scale, shift):
    table = np.random.default_rng(0).integers(0, 1000, (40, 30))
    (profile,) = solve_zero_sum(zero_sum(table)).profiles
    assert assess(zero_sum(table), profile).regret == 0
    assert solve_zero_sum(zero_sum(table.astype(object) * scale + shift)).profiles == [profile]


def test_a_costly_answer_is_in_floats_unless_the_tolerance_forbids(monkeypatch):
    monkeypatch.setattr(matrix_games, "_MAX_CHEAP_BITS", 0)
    game = zero_sum(np.random.default_rng(0).random((30, 30)) * 1e-12)
    (rounded,) = solve_zero_sum(game).profiles
    assert not is_exact(rounded)
    assert assess(game, rounded).regret <= 1e-18
    (exact,) = solve_zero_sum(game, 1e-40).profiles
    assert is_exact(exact)
    assert assess(game, exact).regret == 0


def test_a_stopped_search_claims_nothing():
    with limited() as budget:
        budget.interrupt.set()
        solution = solve(zero_sum(np.eye(40)), method="linear-program")
    assert (solution.equilibria, solution.stopped, solution.complete) == ((), "interrupted", False)
