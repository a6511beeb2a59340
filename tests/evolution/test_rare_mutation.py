import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from ludens import NormalForm, evolve
from ludens.evolution import chains, rare_mutation

# The answers of EGTtools 0.1.14.2 and OpenSpiel 2.0.2.
PEERS = json.loads((Path(__file__).parent / "peers.json").read_text())


def symmetric(table):
    return NormalForm([table, np.array(table, dtype=object).T])


def chain(game, size, dynamics, selection=None, single=True):
    players = [""] if single else [f"{player}/" for player in game.players]
    counts = {
        player + action: size * (action == own[0])
        for player, own in zip(players, game.actions, strict=False)
        for action in own
    }
    options = {"dynamics": dynamics, "selection": selection, "generations": 0}
    return evolve(counts, game=game, **options).rare_mutation


@pytest.mark.parametrize("case", PEERS["egttools"])
def test_pairwise_comparison_agrees_with_egttools(case):
    found = chain(
        symmetric(case["payoffs"]), case["size"], "pairwise-comparison", case["selection"]
    )
    assert found.fixation == pytest.approx(np.array(case["fixation"]), rel=1e-9, abs=1e-7)
    assert found.stationary == pytest.approx(case["stationary"], abs=1e-6)


@pytest.mark.parametrize("case", PEERS["open_spiel"])
def test_alpha_rank_agrees_with_open_spiel(case):
    single = len(case["payoffs"]) == 1
    game = symmetric(case["payoffs"][0]) if single else NormalForm(case["payoffs"])
    found = chain(game, case["size"], "alpha-rank", case["selection"], single)
    assert found.stationary == pytest.approx(case["stationary"], abs=1e-8)


def test_alpha_rank_in_one_population_says_what_it_compared():
    game = symmetric([[10, 2], [3, 1]])
    ranked = evolve(game=game, dynamics="alpha-rank")
    assert ranked.stationary == pytest.approx([0, 1])
    assert "can rank a dominated strategy first" in ranked.summary()
    assert "Alpha-rank, head to head" in str(ranked)
    assert "outscores" not in evolve(game="battle-of-the-sexes", dynamics="alpha-rank").summary()
    exact = evolve(game=game, dynamics="pairwise-comparison", selection=1, generations=0)
    assert (exact.stationary, exact.seed) == (pytest.approx([1, 0]), None)


@pytest.mark.parametrize("size", [2, 10, 10**6])
def test_constant_fitness_has_the_closed_form(size):
    found = chain(symmetric([[2, 2], [3, 3]]), size, "moran")
    taken = (1 - 2 / 3) / (1 - (2 / 3) ** size)
    assert found.fixation[0] == pytest.approx([1 / size, taken])
    assert found.log_fixation[1, 0] == pytest.approx(math.log(taken) - (size - 1) * math.log(1.5))


@pytest.mark.parametrize("terms", [2**18, 20])
@pytest.mark.parametrize("dynamics", ["moran", "pairwise-comparison"])
def test_fixation_is_the_sum_of_products(dynamics, terms, monkeypatch):
    monkeypatch.setattr(rare_mutation, "_TERMS_PER_SLICE", terms)
    (a, b), (c, d), size = (3, -1), (2, 1), 30
    total = product = 1
    for k in range(1, size):
        mutant = (a * (k - 1) + b * (size - k)) / (size - 1)
        resident = (c * k + d * (size - k - 1)) / (size - 1)
        moran = (0.7 + 0.3 * (resident + 1)) / (0.7 + 0.3 * (mutant + 1))
        product *= moran if dynamics == "moran" else math.exp(0.3 * (resident - mutant))
        total += product
    found = chain(symmetric([[a, b], [c, d]]), size, dynamics, 0.3)
    assert found.fixation[1, 0] == pytest.approx(1 / total, rel=1e-12)


def test_a_mutant_with_no_fitness_never_takes_over():
    found = chain(symmetric([[1, 0], [0, 1]]), 10, "moran")
    assert (found.fixation[0, 1], found.fixation[1, 0]) == (0, 0)
    assert found.stationary == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("selection", [1e3, 1e15, 1e308, math.inf])
def test_strong_selection_keeps_the_ratios_of_equal_routes(selection):
    sexes = NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])
    found = chain(sexes, 50, "alpha-rank", selection, single=False)
    assert found.stationary == pytest.approx([0.5, 0, 0, 0.5], abs=1e-12)
    biased = symmetric([[0, -0.5, 1], [0.5, 0, -0.1], [-1, 0.1, 0]])
    assert chain(biased, 50, "alpha-rank", selection).stationary == pytest.approx([1 / 3] * 3)
    hunt = chain(symmetric([[3, 0], [2, 2]]), 1000, "pairwise-comparison", selection)
    assert hunt.favourites == ["2"]
    assert hunt.stationary.tolist() == [0, 1]


def test_no_selection_is_neutral():
    found = chain(symmetric([[3, 0], [5, 1]]), 8, "pairwise-comparison", 0)
    assert found.fixation == pytest.approx(np.full((2, 2), 1 / 8))


@pytest.mark.parametrize("plain_states", [256, 0])
def test_the_stationary_distribution_matches_rational_arithmetic(plain_states, monkeypatch):
    monkeypatch.setattr(chains, "_MAX_PLAIN_STATES", plain_states)
    random, size = np.random.default_rng(1), 9
    costs, factors = random.integers(0, 4, (size, size)), random.integers(1, 9, (size, size))
    absent = (random.random((size, size)) < 0.5) & (np.roll(np.eye(size), 1, axis=1) == 0)
    rates = [
        [fmpq(int(factors[i, j] * ~absent[i, j]), 10 ** int(40 * costs[i, j])) for j in range(size)]
        for i in range(size)
    ]
    balance = [
        [rates[j][i] - sum(rates[i]) * int(i == j) for j in range(size)] for i in range(size)
    ]
    exact = fmpq_mat([[1] * size, *balance[1:]]).solve(fmpq_mat([[1]] + [[0]] * (size - 1)))
    expected = [float(Fraction(int(share.p), int(share.q))) for share in exact.entries()]
    weights = np.where(absent, -np.inf, np.log(factors))
    found = chains.stationary(np.where(absent, 1e200, costs), weights, 40 * math.log(10))
    assert found == pytest.approx(expected, rel=1e-10, abs=0)


def test_alpha_rank_counts_approach_the_stationary_distribution():
    each = {f"Player {k}/Give {gift}": 25 for k in (1, 2, 3) for gift in (0, 10)}
    result = evolve(each, game="public-goods", dynamics="alpha-rank", generations=300)
    assert result.rare_mutation.favourites == ["(Give 0, Give 0, Give 0)"]
    assert list(result.final.values()) == pytest.approx([50, 0] * 3)
