import json
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

from ludens import InputError, NormalForm, solve
from ludens.equilibria import concepts
from ludens.equilibria.concepts import correlation, pareto
from tests.generators import games

DILEMMA = NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 1]]])
CHICKEN = NormalForm([[[6, 2], [7, 0]], [[6, 7], [2, 0]]])
SEXES = NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])
COMMITMENT = NormalForm([[[2, 4], [1, 3]], [[1, 0], [0, 1]]])
CONCEPTS = [
    "iterated-dominance",
    "iterated-weak-dominance",
    "maximin",
    "correlated",
    "coarse-correlated",
    "stackelberg",
    "pareto",
]


def best_mixture(objective, losses):
    """The greatest value over distributions with no positive loss, by SciPy."""
    size = len(objective)
    found = linprog(-objective, losses, np.zeros(len(losses)), np.ones((1, size)), [1])
    return -found.fun if found.success else -np.inf


@pytest.mark.parametrize("concept", CONCEPTS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (4, 5)])
@pytest.mark.parametrize("top", [1, 9])
def test_every_result_prints_and_ignores_units(concept, shape, top):
    table = np.random.default_rng(4).integers(0, top, (2, *shape))
    result = solve(NormalForm(table), concept=concept)
    content = json.loads(json.dumps(result.to_dict()))
    assert {"complete", "exact", "equilibria"} <= set(content)
    assert all({"strategies", "payoffs", "regret"} <= set(e) for e in content["equilibria"])
    assert result.describe()[0].role == "lead"
    for moved in table.astype(object) * 10**25 - 7, table / 10**12, table + 10**9, table * 2**58:
        entries = solve(NormalForm(moved), concept=concept).to_dict()["equilibria"]
        assert [e["strategies"] for e in entries] == [
            e["strategies"] for e in content["equilibria"]
        ]


@pytest.mark.parametrize("concept", CONCEPTS)
def test_a_spent_budget_is_never_hidden(concept):
    table = np.random.default_rng(0).integers(0, 99, (240, 240))
    size = 240 if concept == "pareto" else 25
    game = NormalForm(np.stack([table, -table])[:, :size, :size])
    assert solve(game, concept=concept, time_limit=1e-9).stopped == "time limit"


def test_maximin_in_the_battle_of_the_sexes():
    result = solve(SEXES, concept="maximin")
    assert result.strategies == ((F(2, 5), F(3, 5)), (F(3, 5), F(2, 5)))
    assert (result.values, result.pure_values) == ((F(6, 5),) * 2, (0, 0))
    assert result.outcome.regret == F(3, 5)


@given(games(players=(1, 3), payoffs=(-4, 4)))
def test_maximin_values_agree_with_scipy(game):
    for player, value in enumerate(solve(game, concept="maximin").values):
        table = np.moveaxis(game.floats[player], player, 0).reshape(game.shape[player], -1) + 5
        total = linprog(np.ones(len(table)), -table.T, -np.ones(table.shape[1])).fun
        assert float(value) == pytest.approx(1 / total - 5)


def test_rounded_maximin_strategies_are_marked():
    table = np.random.default_rng(0).integers(0, 99, (2, 30, 30)).astype(object)
    exact = solve(NormalForm(table), concept="maximin")
    # One long payoff would make every exact probability thousands of digits long.
    table[:, 0, 0] += F(1, 10**150)
    rounded = solve(NormalForm(table), concept="maximin")
    assert (exact.to_dict()["exact"], rounded.to_dict()["exact"]) == (True, False)
    assert rounded.values == pytest.approx([float(value) for value in exact.values])


def test_correlation_in_chicken():
    result = solve(CHICKEN, concept="correlated")
    assert result.best.distribution == {(0, 0): F(1, 2), (0, 1): F(1, 4), (1, 0): F(1, 4)}
    assert result.worst.distribution == {(0, 1): F(2, 5), (1, 0): F(2, 5), (1, 1): F(1, 5)}
    assert result.to_dict()["equilibria"][0]["distribution"] == [["1/2", "1/4"], ["1/4", "0"]]


def check_correlated(game, coarse):
    cells = list(np.ndindex(game.shape))
    losses = []
    for player, (own, size) in enumerate(zip(game.floats, game.shape, strict=True)):
        for told, played in product([None] if coarse else range(size), range(size)):
            moved = [own[*c[:player], played, *c[player + 1 :]] - own[c] for c in cells]
            losses.append(np.where([told in (None, c[player]) for c in cells], moved, 0))
    welfare = game.floats.sum(axis=0).ravel()
    result = solve(game, concept="coarse-correlated" if coarse else "correlated")
    assert float(result.best.welfare) == pytest.approx(best_mixture(welfare, losses))
    assert float(result.worst.welfare) == pytest.approx(-best_mixture(-welfare, losses))


@pytest.mark.parametrize("coarse", [False, True])
@settings(max_examples=25)
@given(game=games(players=(1, 3), actions=(1, 3), payoffs=(-3, 5)))
def test_correlated_welfare_agrees_with_scipy(coarse, game):
    check_correlated(game, coarse)


@pytest.mark.parametrize("coarse", [False, True])
def test_correlated_welfare_in_a_larger_game(coarse):
    check_correlated(NormalForm(np.random.default_rng(0).random((2, 9, 8))), coarse)


def test_a_lottery_with_very_long_fractions_comes_in_floats_unless_they_miss_the_tolerance():
    game = NormalForm(np.random.default_rng(0).random((2, 14, 14)))
    rough, fine = (solve(game, concept="correlated", tolerance=t) for t in (None, 1e-20))
    assert (rough.worst.exact, rough.to_dict()["exact"]) == (False, False)
    assert (fine.worst.exact, fine.worst.regret) == (True, 0)
    assert rough.worst.regret < 1e-9
    assert rough.worst.payoffs == pytest.approx(tuple(map(float, fine.worst.payoffs)))
    assert "floating" in str(rough)
    assert "floating" not in str(fine)


@pytest.mark.parametrize("fault", ["disobeyed", "not extreme"])
def test_a_wrong_estimate_of_a_lottery_is_never_returned(fault, monkeypatch):
    game = NormalForm(np.random.default_rng(0).random((2, 7, 7)))
    expected, estimate = solve(game, concept="correlated").worst, correlation.estimate

    def wrong(matrix, bounds, objective, pivots):
        if fault == "not extreme":
            return estimate(matrix, bounds, 2 - objective)
        return estimate(replace(matrix, entries=matrix.entries - 0.01), bounds, objective)

    monkeypatch.setattr(correlation, "MAX_EXACT_LOTTERY_BITS", 0)
    monkeypatch.setattr(correlation, "estimate", wrong)
    assert solve(game, concept="correlated").worst == expected


def test_a_disobeyed_lottery_is_caught_whatever_the_program_says(monkeypatch):
    monkeypatch.setattr(correlation, "_temptations", lambda *_: np.zeros((0, 4), dtype=int))
    with pytest.raises(ArithmeticError):
        solve(CHICKEN, concept="correlated")


def test_mixed_commitment_can_beat_pure():
    result = solve(COMMITMENT, concept="stackelberg")
    assert result.mixed.strategies == ((F(1, 2), F(1, 2)), (0, 1))
    assert (result.mixed.payoffs[0], result.pure.payoffs[0]) == (F(7, 2), 3)
    assert solve(COMMITMENT, concept="stackelberg", leader="column").leader == 1


@pytest.mark.parametrize("leader", [2, -1, 0.5, None, "Nobody"])
def test_an_unknown_leader_is_refused(leader):
    with pytest.raises(InputError):
        concepts.stackelberg(COMMITMENT, leader=leader)


@pytest.mark.parametrize("leader", [0, 1])
@settings(max_examples=25)
@given(game=games(actions=(1, 7), payoffs=(-5, 5)))
def test_commitment_agrees_with_one_program_per_reply(leader, game):
    own, other = (game.floats[p].T if leader else game.floats[p] for p in (leader, 1 - leader))
    replies = range(own.shape[1])
    value = max(best_mixture(own[:, reply], other.T - other[:, reply]) for reply in replies)
    result = solve(game, concept="stackelberg", leader=leader)
    assert float(result.mixed.payoffs[leader]) == pytest.approx(value)
    assert result.pure.payoffs[leader] == own[other == other.max(axis=1, keepdims=True)].max()


def check_pareto(game):
    points = game.numerators.reshape(len(game.shape), -1).T
    beaten = [((points >= p).all(axis=1) & (points > p).any(axis=1)).any() for p in points]
    expected = np.argwhere(~np.reshape(beaten, game.shape))
    assert solve(game, concept="pareto").cells.tolist() == expected.tolist()


@given(games(players=(1, 4)))
def test_pareto_cells_agree_with_the_definition(game):
    check_pareto(game)


def test_a_wide_pareto_front(monkeypatch):
    monkeypatch.setattr(pareto, "_BATCH", 300)
    table = np.random.default_rng(0).integers(0, 30, (3, 11, 11, 11))
    table[2] = table[2] % 3 - table[0] - table[1]
    check_pareto(NormalForm(table))


def test_of_very_many_efficient_cells_only_the_first_are_equilibria():
    table = np.arange(2_500).reshape(50, 50)
    front = solve(NormalForm([table, -table]), concept="pareto")
    assert (front.complete, len(front.equilibria), len(front.cells)) == (False, 2_000, 2_500)


def judged(game, *firsts, complete=True):
    found = {tuple(own[0] for own in each.strategies): each for each in solve(game).equilibria}
    return concepts.efficiency(game, [found[tuple(map(F, pair))] for pair in firsts], complete)


def test_efficiency_of_the_classics():
    dilemma = judged(DILEMMA, (0, 0))
    assert (dilemma.efficient, dilemma.better_cells) == ((False,), ((0, 0),))
    assert (dilemma.price_of_anarchy, dilemma.price_of_stability) == (3, 3)
    sexes = judged(SEXES, (1, 1), (0, 0), ("3/5", "2/5"))
    assert sexes.efficient == (True, True, False)
    assert (sexes.price_of_anarchy, sexes.price_of_stability) == (F(25, 12), 1)


def test_a_mixed_equilibrium_that_only_a_lottery_beats():
    result = judged(NormalForm([[[9, 0], [0, 1]], [[0, 1], [3, 2]]]), ("1/2", "1/10"))
    assert result.better_cells == ((1, 1),)
    result = judged(NormalForm([[[9, 0], [0, 1]], [[0, 1], [9, 0]]]), ("9/10", "1/10"))
    assert (result.efficient, result.better_cells) == ((False,), (None,))


def test_prices_need_positive_welfare_and_a_complete_list():
    assert judged(NormalForm(DILEMMA.numerators - 2), (0, 0)).price_of_anarchy is None
    assert "is at least 1." in judged(SEXES, (1, 1), complete=False).describe()[-1].text
    pennies = judged(NormalForm([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]), ("1/2", "1/2"))
    assert (pennies.efficient, pennies.price_of_anarchy) == ((True,), None)
