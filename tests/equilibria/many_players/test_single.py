from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from ludens import NormalForm, solve
from ludens.equilibria.many_players import newton_kernel, one_equilibrium, single
from ludens.equilibria.many_players.mixtures import ROUNDING_REGRET, Expectation
from ludens.runtime.budget import limited
from tests.equilibria.many_players.cases import (
    IRRATIONAL,
    action_values,
    flat,
    profiles,
    pure_cells,
    random_game,
    relative_regret,
    solved,
)
from tests.generators import games


@pytest.mark.parametrize("shape", [(5,) * 5, (4,) * 6, (2,) * 10, (12,) * 3, (40, 1, 30)])
@pytest.mark.parametrize("below", [3, 10**6])
def test_newton_alone_solves_large_games(shape, below):
    for seed in range(2):
        game = random_game(shape, seed, below)
        candidates = single.newton_candidates(Expectation(game.normalized))
        assert any(regret <= ROUNDING_REGRET for _, regret in candidates)


@pytest.mark.parametrize("shape", [(8,) * 3, (5,) * 5])
def test_the_slower_logit_path_is_not_begun_where_newton_succeeds(shape, monkeypatch):
    monkeypatch.setattr(single, "Branch", None)
    game = random_game(shape, 0)
    assert relative_regret(game, one_equilibrium(game, None).profiles[0]) < 1e-13


@settings(max_examples=30)
@given(games(players=(2, 4), actions=(1, 3), payoffs=(0, 2)))
def test_games_full_of_ties(game):
    solution = solved(game, "homotopy")
    assert "misses the tolerance" not in solution.gap
    assert relative_regret(game, profiles(solution)[0]) < 1e-13


@pytest.mark.parametrize("below", [4, 1000])
def test_subdivision_alone_solves_games_without_a_pure_equilibrium(below, monkeypatch):
    monkeypatch.setattr(single, "logit_candidates", lambda _: ())
    drawn = (random_game((3, 3, 3), seed, below) for seed in range(200))
    hard = [game for game in drawn if not len(pure_cells(game))][:10]
    assert hard
    for game in [IRRATIONAL, *hard]:
        assert relative_regret(game, one_equilibrium(game, None).profiles[0]) < 1e-13


def test_units_change_nothing():
    game = random_game((5,) * 4, 1)
    moved = NormalForm(game.payoffs * Fraction(1, 10**12) + 10**9)
    assert profiles(solved(moved, "homotopy")) == profiles(solved(game, "homotopy"))


def test_a_tolerance_beyond_floating_point_is_reported():
    drawn = (random_game((3, 3, 3), seed) for seed in range(8))
    gaps = (solve(game, method="homotopy", tolerance=1e-40).gap for game in drawn)
    assert any("misses the tolerance" in gap for gap in gaps)


def test_a_stopped_search_returns_its_best():
    with limited(time_limit=1e-9):
        search = one_equilibrium(IRRATIONAL, None)
    assert search.stopped == "time limit"
    assert "misses the tolerance" in search.gap
    assert flat(search.profiles[0]).sum() == pytest.approx(3)


def test_the_kernel_agrees_with_plain_arithmetic():
    game = random_game((4, 3, 1, 5), 0)
    plain = Expectation(game.normalized)
    scores = np.random.default_rng(0).random(13)
    starts, strides = np.append(plain.starts, 13), np.array([15, 5, 5, 1])
    profile, played, ends = np.empty(13), np.empty(13, np.int64), np.zeros(5, np.int64)
    assert newton_kernel.project(scores, starts, profile, played, ends)
    for block in plain.blocks:
        level = max((np.cumsum(-np.sort(-scores[block])) - 1) / (1 + np.arange(len(scores[block]))))
        assert profile[block] == pytest.approx(np.maximum(scores[block] - level, 0))

    values, slopes = np.empty(13), np.empty((13, 13))
    tables, digits = game.normalized.reshape(4, -1), np.empty(4, np.int64)
    newton_kernel.linearize(tables, starts, strides, profile, played, ends, values, slopes, digits)
    mixtures = [profile[block] for block in plain.blocks]
    assert values == pytest.approx(
        flat([action_values(game.normalized[k], mixtures, k) for k in range(4)])
    )
    support = played[: ends[-1]]
    expected = plain.linearized(profile)[1][:, support] * (profile[support] < 1 - 1e-9)
    np.testing.assert_allclose(slopes[: len(support)].T, expected, atol=1e-14)
