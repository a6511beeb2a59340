"""Proper equilibria and evolutionarily stable strategies."""

from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens import NormalForm
from ludens.equilibria.refinements.rankings import proper_of_two
from tests.equilibria.many_players.test_short_lists import symmetric_game, volunteers

MYERSON = [[1, 0, -9], [0, 0, -7], [-9, -7, -7]]
PERFECT = "trembling-hand perfect"


def firsts(result):
    return {tuple(map(str, equilibrium.strategies[0])) for equilibrium in result.equilibria}


def test_myersons_game_has_two_perfect_equilibria_and_one_proper():
    game = NormalForm([MYERSON, MYERSON])
    assert sum(PERFECT in e.tags for e in ludens.solve(game).equilibria) == 2
    result = ludens.solve(game, concept="proper")
    assert (result.complete, firsts(result)) == (True, {("1", "0", "0")})


def test_a_third_player_does_not_save_myersons_other_equilibrium():
    table = np.repeat(np.array(MYERSON)[:, :, None], 2, axis=2)
    result = ludens.solve(NormalForm([table, table, np.indices(table.shape)[2]]), concept="proper")
    assert firsts(result) == {("1", "0", "0")}


def test_a_proper_equilibrium_can_lie_inside_a_segment():
    # After quiche, both types' mistakes cost the same if beer meets a duel 5/8 of the time.
    result = ludens.solve("beer-quiche", concept="proper")
    assert result.complete
    assert sorted(max(e.strategies[1]) for e in result.equilibria) == [Fraction(5, 8), 1, 1]


@pytest.mark.parametrize("seed", range(40))
def test_the_path_and_the_search_agree_on_games_with_ties(seed):
    generator = np.random.default_rng(seed)
    game = NormalForm(generator.integers(3, size=(2, *generator.integers(2, 5, size=2))))
    result = ludens.solve(game, concept="proper")
    assert result.exact
    assert {e.regret for e in result.equilibria} == {0}
    end = proper_of_two(game, [generator.dirichlet(np.ones(size)) for size in game.shape])
    assert not result.complete or end in [e.strategies for e in result.equilibria]


@pytest.mark.parametrize("seed", range(20))
def test_three_players_always_get_a_proper_equilibrium(seed):
    game = NormalForm(np.random.default_rng(seed).integers(2, size=(3, 3, 3, 2)))
    result = ludens.solve(game, concept="proper")
    assert result.equilibria
    assert all("proper" in e.tags + e.undecided and e.regret < 1e-9 for e in result.equilibria)


def test_only_sincere_voting_is_proper():
    passes = np.indices((2, 2, 2)).sum(axis=0) < 2
    result = ludens.solve(NormalForm([passes, passes, ~passes]), concept="proper")
    assert [e.strategies for e in result.equilibria] == [((1, 0), (1, 0), (0, 1))]


@pytest.mark.parametrize(
    ("table", "stable"),
    [
        ([[-2, 2], [0, 1]], {("1/3", "2/3")}),
        ([[3, 0], [2, 2]], {("1", "0"), ("0", "1")}),
        ([[1, 1], [1, 0]], {("1", "0")}),
        ([[1, 1], [1, 1]], set()),
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], set()),
        ([[0, -1, 2], [2, 0, -1], [-1, 2, 0]], {("1/3", "1/3", "1/3")}),
        # Each pure mutant fails against the first action, but their mixture invades it.
        ([[1, 1, 1], [1, 0, 3], [1, 3, 0]], {("0", "1/2", "1/2")}),
    ],
)
def test_every_stable_strategy_is_listed(table, stable):
    result = ludens.solve(NormalForm([table, np.transpose(table)]), concept="ess")
    assert (result.complete, firsts(result)) == (True, stable)


def test_with_two_roles_only_strict_equilibria_are_stable():
    assert firsts(ludens.solve("battle-of-the-sexes", concept="ess")) == {("1", "0"), ("0", "1")}
    assert ludens.solve("matching-pennies", concept="ess").summary().startswith("The game has no")


def test_stable_strategies_of_groups():
    (only,) = ludens.solve(volunteers(8), concept="ess").equilibria
    assert only.strategies[0][1] == pytest.approx(0.3 ** (1 / 7))
    crowding = symmetric_game(4, 3, lambda own, counts: -np.choose(own, counts))
    assert firsts(ludens.solve(crowding, concept="ess")) == {("1/3", "1/3", "1/3")}
    herding = symmetric_game(3, 3, lambda own, counts: np.choose(own, counts))
    assert [e.pure for e in ludens.solve(herding, concept="ess").equilibria] == [True] * 3
