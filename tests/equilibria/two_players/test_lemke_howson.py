import numpy as np
import pytest
from hypothesis import given

from ludens import NormalForm, solve, verify
from ludens.equilibria.two_players.lemke_howson import exact_path, float_paths
from ludens.equilibria.two_players.vertices import profile_on_supports
from tests.generators import games

EIGHT_BY_TWO = [
    [[9.5, -7.8], [-9.6, 0.3], [-7.1, -1.4], [5.9, 7.6], [9, 0.3], [7.5, 6.9],
     [-3.1, 3.6], [-8.4, -3.7]],
    [[0.2, 0.6], [0.4, 0.1], [0.9, 0], [0.4, 0.1], [0.1, 0.2], [0.2, 0.1], [0.8, 1], [0.2, 0.4]],
]  # fmt: skip


@given(games(actions=(1, 6), payoffs=(0, 2)))
def test_every_exact_path_ends_in_an_equilibrium_despite_ties(game):
    for label in range(sum(game.shape)):
        assert verify(game, profile_on_supports(game, *exact_path(game, label))).regret == 0


def test_every_path_of_a_game_with_one_equilibrium_finds_it():
    game = NormalForm(EIGHT_BY_TWO)
    assert [exact_path(game, label) for label in range(10)] == [([4, 5], [0, 1])] * 10


@pytest.mark.parametrize("shape", [(12, 12), (7, 19), (19, 7)])
def test_the_kernel_follows_the_exact_paths(shape):
    game = NormalForm(np.random.default_rng(1).integers(0, 10**6, (2, *shape)))
    labels = range(sum(shape))
    ends = float_paths(game, ((label, 10**4) for label in labels))
    assert list(ends) == [exact_path(game, label) for label in labels]


@pytest.mark.parametrize(
    "payoffs",
    [
        np.random.default_rng(0).random((2, 60, 45)),
        np.random.default_rng(1).integers(0, 2, (2, 50, 50)),
        np.zeros((2, 40, 40)),
        [np.eye(40), -np.eye(40)],
        [
            np.eye(35, dtype=int).astype(object) + 10**30 * np.eye(35, k=1, dtype=object),
            -np.eye(35),
        ],
    ],
)
def test_large_games_get_an_exact_equilibrium(payoffs):
    (found,) = solve(NormalForm(payoffs), method="lemke-howson").equilibria
    assert (found.regret, found.exact) == (0, True)
