"""Groups held by counts, against published values and against their tables."""

import copy
import json
from fractions import Fraction
from itertools import product
from math import comb
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import InputError, NormalForm, solve
from ludens.games.groups import GroupGame
from ludens.games.profiles import assess, pure_equilibria
from ludens.library import load_table

TURNOUT = Path(__file__).parents[3] / "examples" / "turnout.game"


def volunteers(n):
    return f"""
        {n} Neighbours each choose act from {{Call, Wait}}
        Neighbours each get 4 when count(all.act == Call) > 0
        Neighbours each get -1 when act == Call
    """


def group(n, among, payoff):
    return f"{n} People each choose x from {among}\nPeople each get {payoff}"


def chances(answer, action=0):
    """The first player's, in the symmetric equilibria."""
    return [e.strategies[0][action] for e in answer.equilibria if getattr(e, "symmetric", True)]


def same_profiles(first, second):
    flat = [
        sorted(
            np.hstack([np.array(s, float).ravel() for s in e.strategies]).round(7).tolist()
            for e in own
        )
        for own in (first, second)
    ]
    return flat[0] == flat[1]


@pytest.mark.parametrize("n", [10, 1000])
def test_volunteers(n):
    answer = solve(volunteers(n))
    mixed, pure = answer.equilibria
    assert mixed.strategies[n - 1][0] == pytest.approx(1 - 0.25 ** (1 / (n - 1)), rel=1e-13)
    assert mixed.payoffs == pytest.approx([3] * n)
    assert mixed.regret < 1e-10
    assert list(mixed.choices) == ["act"]
    assert (pure.renamings, pure.regret, sorted(pure.payoffs)[:2]) == (n, 0, [3, 4])
    assert (pure.choices["act 1"], pure.choices[f"act {n}"]) == ("Call", "Wait")
    assert answer.all_symmetric
    assert answer.all_pure
    assert not answer.complete
    only = solve(volunteers(n), symmetric=True)
    assert only.complete
    assert only.equilibria == (mixed,)
    assert json.loads(json.dumps(answer.to_dict()))["equilibria"][1]["renamings"] == str(n)


def test_a_small_group_is_a_table_with_the_same_symmetric_equilibrium():
    assert isinstance(ludens.load(volunteers(3)), NormalForm)
    assert chances(solve(volunteers(3), symmetric=True)) == [Fraction(1, 2)]


@pytest.mark.parametrize("n", [300, 20_000])
def test_a_threshold_has_two_mixed_equilibria_that_make_a_gift_as_good_as_none(n):
    answer = solve(group(n, "{0, 1}", "20 * (sum(all.x) >= 10) - x"))
    nobody, *mixed = chances(answer, 1)
    assert nobody == 0
    assert answer.all_symmetric
    assert len(mixed) == 2
    for p in mixed:
        assert 20 * comb(n - 1, 9) * p**9 * (1 - p) ** (n - 10) == pytest.approx(1)
    assert answer.equilibria[-1].renamings == comb(n, 10)


def test_a_double_root_is_found_once_and_exactly():
    # The gain from 1 is (3p - 1)^2, as a polynomial of degree 40.
    payoff = "x * (9 * sum(others.x) * (sum(others.x) - 1) / (40*39) - 6 * mean(others.x) + 1)"
    answer = solve(group(41, "{0, 1}", payoff), symmetric=True)
    assert answer.complete
    assert chances(answer, 1) == [1, Fraction(1, 3)]


def test_market_entry_is_exact():
    answer = solve(group(100, "{In, Out}", "30.5 - count(all.x == In) when x == In"))
    assert chances(answer) == [Fraction(59, 198)]
    assert answer.exact
    assert [e.renamings for e in answer.equilibria] == [1, comb(100, 30)]


def test_minimum_effort_has_one_equilibrium_for_each_level_and_each_pair():
    answer = solve(group(16, "1 to 7 by 1", "0.2 * min(all.x) - 0.1 * x"), symmetric=True)
    assert answer.complete
    assert len(answer.equilibria) == 7 + 21
    assert [e.choices["x"] for e in answer.equilibria[:7]] == [*range(1, 8)]
    assert [max(e.strategies[0]) for e in answer.equilibria[7:]] == pytest.approx(
        [0.5 ** (1 / 15)] * 21
    )


def test_a_beauty_contest_gives_its_symmetric_pure_equilibria_and_says_what_is_missing():
    game = """
        30 People each choose x from 0 to 100 by 1
        target = 2/3 * mean(all.x)
        best = min(abs(all.x - target))
        People each get 1 / count(abs(all.x - target) == best) when abs(x - target) == best
    """
    answer = solve(game, method="pure")
    assert [e.choices["x"] for e in answer.equilibria] == [0, 1]
    assert answer.all_symmetric_pure
    assert not answer.complete
    assert "too large to list" in answer.summary()


def test_turnout_has_the_equilibria_in_which_the_chances_of_voting_sum_to_one():
    """Palfrey and Rosenthal (1983)."""
    answer = solve(TURNOUT, symmetric=True)
    sums = [e.strategies[0][0] + e.strategies[-1][0] for e in answer.equilibria]
    assert answer.complete
    assert sums[1:] == pytest.approx([1, 1])
    assert answer.equilibria[0].choices["blue"] == "Vote"


def test_a_continuum_is_never_called_complete():
    answer = solve(group(12, "{0, 1}", "sum(others.x)"), symmetric=True)
    assert not answer.complete
    assert "infinitely many" in answer.summary()


def test_an_equilibrium_with_a_wide_support_is_found():
    answer = solve(group(3, "0 to 12 by 1", "12 * (x == max(all.x)) / count(all.x == x) - x"))
    found = answer.equilibria[0]
    assert assess(load_table(answer.game), found.strategies).regret < 1e-12
    assert np.count_nonzero(found.strategies[0]) > 8


@pytest.mark.parametrize("game", ["players=30", "players=1000", "players=40,levels=21"])
def test_public_goods_is_solved_by_dominance(game):
    answer = solve(f"public-goods:{game}")
    (found,) = answer.equilibria
    assert answer.complete
    assert found.choices == {"gift": 0}
    assert set(found.payoffs) == {10}


def test_the_catalogues_group_is_its_table_for_more_players(tmp_path):
    game = ludens.load("public-goods:players=15,endowment=1/3,multiplier=2")
    gifts = np.indices([2] * 15) / 3
    assert np.allclose(load_table(game).floats, 1 / 3 - gifts + 2 * gifts.mean(axis=0))
    ludens.save(game, tmp_path / "gifts.game")
    assert ludens.load(tmp_path / "gifts.game") == game == copy.deepcopy(game)


def random_groups(seed):
    a, b, c, d, e, f = np.random.default_rng(seed).integers(-4, 5, 6)
    return f"""
        3 Ants each choose x from {{0, 1, 3}}
        Boss chooses z from {{Up, Down}}
        2 Bees each choose y from 0 to 1 by 1
        Ants each get ({a}) * x * max(others.x) + ({b}) * abs(sum(all.x) - 3 - sum(all.y))
        Ants each get x when z == Up
        Boss gets ({c}) * (mean(all.x) - 1) + ({d}) * product(all.y) when z == Up
        Bees each get y * (({e}) * count(all.x == 1) + ({f}) / sum(all.y) + 1/2) when y > 0
    """


@pytest.mark.parametrize("seed", range(8))
def test_groups_beside_a_lone_player_agree_with_their_table(seed):
    game = ludens.load(random_groups(seed))
    assert isinstance(game, GroupGame)
    answer, table = solve(game), load_table(game)
    assert sum(e.renamings for e in answer.equilibria if e.pure) == len(pure_equilibria(table))
    assert any(e.symmetric for e in answer.equilibria)
    assert game.bounds == table.bounds
    for found in answer.equilibria:
        worth = assess(table, found.strategies)
        assert worth.regret < 1e-9
        assert found.payoffs == pytest.approx(worth.payoffs, abs=1e-9)
    weights = [np.random.default_rng(seed + k).integers(1, 4, n) for k, n in enumerate(table.shape)]
    profile = [[Fraction(int(w), int(own.sum())) for w in own] for own in weights]
    verdicts = [ludens.verify(own, profile) for own in (game, table)]
    assert len({(own.payoffs, own.regret) for own in verdicts}) == 1


def like_players(seed, kinds, actions):
    """A random table in which players of the same kind are interchangeable."""
    generator, paid = np.random.default_rng(seed), {}
    payoffs = np.zeros((len(kinds), *[actions] * len(kinds)), int)
    for player, *cell in np.ndindex(payoffs.shape):
        key = kinds[player], cell[player], *sorted(zip(kinds, cell, strict=True))
        payoffs[player, *cell] = paid.setdefault(key, generator.integers(1000))
    return NormalForm(payoffs)


def alike(equilibria, kinds):
    return [
        e
        for e in equilibria
        if all(
            np.allclose(*np.array([own, e.strategies[kinds.index(kind)]], float))
            for own, kind in zip(e.strategies, kinds, strict=True)
        )
    ]


@pytest.mark.parametrize(("kinds", "actions"), [("aa", 5), ("aaa", 3), ("abab", 2), ("aba", 3)])
@pytest.mark.parametrize("seed", range(3))
def test_symmetry_is_detected_in_a_table(kinds, actions, seed):
    table = like_players(seed, kinds, actions)
    every, answer = solve(table), solve(table, symmetric=True)
    assert every.complete
    assert answer.complete
    assert same_profiles(answer.equilibria, alike(every.equilibria, kinds))


def test_like_players_may_have_other_units_and_another_order_of_actions():
    table = NormalForm([[[2, -2], [1, 0]], [[0, -20], [10, 20]]], [["H", "D"], ["D", "H"]])
    (found,) = solve(table, symmetric=True).equilibria
    assert found.strategies == ((Fraction(1, 3), Fraction(2, 3)), (Fraction(2, 3), Fraction(1, 3)))


def test_two_players_have_segments_of_symmetric_equilibria():
    answer = solve([[1, 1, 0], [1, 1, 0], [0, 0, -1]], kind="symmetric", symmetric=True)
    assert answer.complete
    assert answer.segments == ((0, 1),)
    assert "infinitely many symmetric" in answer.summary()


@pytest.mark.parametrize("game", ["matching-pennies", "random:size=2x2x2", "unknown-opponent"])
def test_a_game_without_like_players_is_refused(game):
    with pytest.raises(InputError, match="no interchangeable players"):
        solve(game, symmetric=True)


@pytest.mark.parametrize(("n", "chance"), [(2, 1), (3, 1), (5, Fraction(1, 2))])
def test_entry_with_private_costs(n, chance):
    """A firm of high cost is indifferent when each rival enters with chance 3/4."""
    game = f"""
        {n} Firms each draw c from {{Low: 1/2, High: 1/2}}
        {n} Firms each choose a from {{In, Out}}
        Firms each get 4 - count(others.a == In) - (c == High) when a == In
    """
    answer = solve(game, symmetric=True)
    assert answer.complete
    assert "exactly 1 symmetric" in answer.summary()
    assert answer.equilibria[0].strategies[-1] == ((1, 0), (chance, 1 - chance))


def test_a_population_settles_at_the_symmetric_equilibrium():
    for dynamics in "ecological", "replicator":
        result = ludens.evolve(
            {"call": 1, "wait": 99}, game=volunteers(50), dynamics=dynamics, generations=400
        )
        assert result.final["Call"] == pytest.approx(100 * (1 - 0.25 ** (1 / 49)), rel=1e-4)


def test_a_large_group_learns_from_its_rules():
    exact = ludens.learn("public-goods:players=40", ["regret-matching"], rounds=50)
    assert exact.final == [[1, 0]] * 40
    assert len(exact.regret) == 40
    givers = [lambda seen, k=k: "10" if k < 10 else "0" for k in range(40)]
    assert ludens.learn("public-goods:players=40", givers, rounds=2).payoffs[9:11] == [3.75, 13.75]


def test_verify_takes_a_strategy_for_each_group():
    verdict = ludens.verify(TURNOUT, {"Reds": "Vote", "Blues": "Abstain"})
    assert (verdict.regret, verdict.payoffs[0]) == (Fraction(3, 100), Fraction(97, 100))


def test_an_undefined_payoff_is_named_by_its_counts():
    with pytest.raises(
        InputError, match="When 50 of the People take 0, the payoff of People for 0"
    ):
        solve(group(50, "{0, 1}", "x / sum(all.x)"))


@pytest.mark.parametrize("payoff", ["(x - y/3)^2 / 7", "x * 10^17 * y + x", "max(x, y) / (y or 2)"])
def test_quick_arithmetic_is_exact(payoff):
    table = ludens.load(
        f"A chooses x from -3 to 3 by 3/2\nB chooses y from -99 to 99 by 33\nA gets {payoff}"
    )
    for (i, x), (j, y) in product(*map(enumerate, table.actions)):
        one = ludens.load(f"A chooses z from {{0}}\nx = {x}\ny = {y}\nA gets {payoff}")
        assert table.payoffs[0, i, j] == one.payoffs.item()
