"""Minmax values and rationalizability, which depend on whether the others can correlate."""

from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens import NormalForm


def third_player(*tables):
    """A game in which only the third player's payoffs vary, with a 2x2 table for each action."""
    own = np.stack(tables, axis=2)
    return NormalForm([0 * own, 0 * own, own])


@pytest.mark.parametrize(
    ("game", "values", "pure"),
    [
        ("prisoners-dilemma", (1, 1), (1, 1)),
        ("matching-pennies", (0, 0), (1, 1)),
        ("battle-of-the-sexes", (Fraction(6, 5),) * 2, (2, 2)),
        ("public-goods:players=6", (10,) * 6, (10,) * 6),
    ],
)
def test_minmax_values(game, values, pure):
    result = ludens.solve(game, concept="minmax")
    assert (result.values, result.pure_values, result.exact) == (values, pure, True)


def test_independent_punishment_is_milder_than_correlated():
    result = ludens.solve(third_player([[-1, 0], [0, 0]], [[0, 0], [0, -1]]), concept="minmax")
    found = result.pure_values[2], result.values[2], result.correlated_values[2]
    assert found == (0, Fraction(-1, 4), Fraction(-1, 2))
    assert result.lower_bounds[2] == pytest.approx(-0.25, abs=1e-6)


def test_a_minmax_value_can_be_irrational():
    result = ludens.solve(third_player([[-1, 0], [0, 0]], [[0, 0], [0, -2]]), concept="minmax")
    assert result.lower_bounds[2] <= 4 * 2**0.5 - 6 == pytest.approx(result.values[2], abs=1e-9)
    assert not result.exact


@pytest.mark.parametrize("seed", range(6))
def test_no_punishment_on_a_grid_is_harsher(seed):
    own = np.random.default_rng(seed).integers(20, size=(3, 2, 2))
    grid = np.linspace([0, 1], [1, 0], 201)
    least = np.einsum("aij,pi,qj->apq", own, grid, grid).max(axis=0).min()
    result = ludens.solve(third_player(*own), concept="minmax")
    assert least - 0.1 <= result.lower_bounds[2] <= result.values[2] <= least + 1e-9


@pytest.mark.parametrize(
    ("matching", "surviving"),
    # Against even mixtures the second action earns half of `matching`, and the others 2.
    [(3.5, (0, 2)), (4, (0, 1, 2)), (5, (0, 1, 2))],
)
def test_beliefs_are_independent(matching, surviving):
    game = third_player([[6, 1], [1, 0]], np.eye(2) * matching, [[0, 1], [1, 6]])
    result = ludens.solve(game, concept="rationalizable")
    assert (result.complete, result.surviving[2]) == (True, surviving)
    assert result.dominance.surviving[2] == (0, 1, 2)


def test_with_two_players_the_undominated_actions_are_rationalizable():
    game = NormalForm([[[3, 0], [0, 3], [1, 1]], [[0, 1], [1, 0], [9, 0]]])
    result = ludens.solve(game, concept="rationalizable")
    assert (result.surviving, len(result.equilibria)) == (((0, 1), (0, 1)), 4)
