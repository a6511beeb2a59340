import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given

import ludens
from ludens import NormalForm
from ludens.equilibria.many_players import search_supports
from tests.equilibria.many_players.cases import (
    CONTINUUM,
    IRRATIONAL,
    NINE,
    flat,
    profiles,
    pure_cells,
    random_game,
    relative_regret,
    solved,
)
from tests.generators import games


def first_actions(solution):
    return sorted(" ".join(str(own[0]) for own in profile) for profile in profiles(solution))


def test_roots_on_the_edge_of_a_support_are_listed_once_and_exactly():
    solution = solved(NINE, "supports")
    assert solution.complete
    assert first_actions(solution) == [
        *("0 0 1", "0 1 0", "0 1/4 1/3", "1 0 0", "1 1 1"),
        *("1/2 1/2 1", "1/2 2/5 1/4", "1/3 1 1/4", "2/5 1/2 1/3"),
    ]


def test_an_irrational_equilibrium_has_full_precision():
    solution = solved(IRRATIONAL, "supports")
    root = 601**0.5
    (profile,) = profiles(solution)
    assert solution.complete
    expected = [(53 - root) / 46, (root - 13) / 24, (root - 23) / 4]
    assert [own[0] for own in profile] == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize(("factor", "shift"), [(F(1, 10**12), 0), (10**40, 0), (1, 10**9)])
def test_units_change_nothing(factor, shift):
    payoffs = NINE.payoffs.copy()
    payoffs[1] = payoffs[1] * factor + shift
    moved, plain = (solved(game, "supports") for game in (NormalForm(payoffs), NINE))
    assert (profiles(moved), moved.complete) == (profiles(plain), plain.complete)


def test_long_fractions_are_recognised():
    big = 10**40 + 7
    solution = solved(NormalForm([[[big, 0], [0, 2 * big + 1]], [[0, 1], [1, 0]]]), "supports")
    assert profiles(solution) == [
        ((F(1, 2),) * 2, (F(2 * big + 1, 3 * big + 1), F(big, 3 * big + 1)))
    ]


@pytest.mark.parametrize("game", [CONTINUUM, NormalForm(np.zeros((3, 3, 3, 3), int))])
def test_a_continuum_gets_a_few_representatives(game):
    # The search alone, since `solve` adds the symmetric equilibria.
    search = search_supports(game, None)
    assert not search.complete
    assert "continuum" in search.gap
    assert 1 <= len(search.profiles) - len(pure_cells(game)) <= 6
    assert any(flat(profile).min() > 0 for profile in search.profiles)


def test_a_mixture_pinned_by_two_ties_is_proved_isolated():
    solution = solved(random_game((2, 2, 2), 22, below=3), "supports")
    assert solution.complete
    assert first_actions(solution) == ["0 1/2 0", "1 1 1", "1/2 0 1/2"]


def test_a_double_root_is_listed_without_a_claim_of_completeness():
    # With x, y, z the chances of first actions, indifference needs y = z, x = z, x(1 - y) = 1/4.
    x, y, z = 1 - np.indices((2, 2, 2))
    game = NormalForm([x * (y - z), y * (x - z), z * (4 * x * (1 - y) - 1)])
    solution = solved(game, "supports")
    assert "1/2 1/2 1/2" in first_actions(solution)
    assert not solution.complete
    assert "singular" in solution.gap


@given(games(players=(2, 3), actions=(1, 3), payoffs=(0, 6)))
def test_lists_are_sound_and_complete_ones_miss_nothing(game):
    solution = solved(game, "supports")
    assert len(set(profiles(solution))) == len(profiles(solution)) > 0
    assert solution.complete != bool(solution.gap)
    for each in solution.equilibria:
        assert relative_regret(game, each.strategies) <= (0 if each.exact else 1e-13)
    if solution.complete:
        other = flat(profiles(solved(game, "homotopy"))[0])
        assert min(np.abs(flat(profile) - other).max() for profile in profiles(solution)) < 1e-5


@pytest.mark.parametrize("shape", [(3, 3, 3), (2,) * 5, (6, 2, 2), (5, 5)])
@pytest.mark.parametrize("seed", range(4))
def test_generic_games_have_an_odd_number_of_equilibria(shape, seed):
    solution = solved(random_game(shape, seed, below=10**9), "supports")
    assert solution.complete
    assert len(profiles(solution)) % 2 == 1


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *[("2x2x2x2", 3), ("2x2x2x2x2", 5), ("3x3x3", 5), ("5x4x3", 3), ("8x2x2", 5)],
        *[("coord333", 13), ("g1", 1), ("g2", 1), ("g3", 5)],
    ],
)
def test_public_games(public_data, name, count):
    game = ludens.load(public_data / f"game-files/gambit/contrib/{name}.nfg")
    solution = ludens.solve(game)
    assert solution.method == "supports"
    assert (len(profiles(solution)), solution.complete) == (count, True)


def test_dominance_brings_a_large_game_within_reach():
    gifts = np.indices((6,) * 4)
    game = NormalForm(gifts.sum(axis=0) - 2 * gifts)
    solution = ludens.solve(game)
    assert solution.method == "supports"
    assert ludens.solve(random_game(game.shape, 0)).method == "homotopy"
    assert (first_actions(solution), solution.complete) == (["1 1 1 1"], True)


def test_a_stopped_search_says_so():
    solution = ludens.solve(random_game((5,) * 5, 0), method="supports", time_limit=0.05)
    assert (solution.stopped, solution.complete) == ("time limit", False)


def test_small_games_load_no_heavy_library():
    script = """
import sys, numpy as np, ludens
for below in (3, 100):
    game = ludens.NormalForm(np.random.default_rng(0).integers(0, below, (3, 3, 3, 3)))
    ludens.solve(game, method="supports"), ludens.solve(game, method="homotopy")
    ludens.solve(game, concept="quantal-response")
print({"numba", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_game_beyond_proof_still_gets_an_equilibrium():
    payoffs = random_game((2, 2, 2), 16).numerators.copy()
    payoffs[0, 0, 0, 0], payoffs[1, 1, 1, 0] = -(10**11), 10**11
    game = NormalForm(payoffs)
    solution = solved(game, "supports")
    assert profiles(solution)
    assert all(relative_regret(game, profile) < 1e-13 for profile in profiles(solution))
