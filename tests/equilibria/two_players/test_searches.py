import hashlib
import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.agreement import tied_game
from ludens import NormalForm
from ludens.equilibria.two_players import minors, steered_search
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.equilibria.two_players.exact_search import search_exactly, sides_of
from ludens.equilibria.two_players.steered_search import SteeredSearch
from ludens.games.numbers import narrowed
from ludens.games.profiles import as_strategy
from tests.equilibria.two_players.oracle import extreme_equilibria
from tests.generators import games


def exactly(game):
    return list(search_exactly(sides_of(game.canonical), np.zeros((2, sum(game.shape)), np.int8)))


def profiles(pairs):
    return sorted(tuple(map(as_strategy, pair)) for pair in pairs)


def digest(found):
    text = ";".join(",".join(str(p) for strategy in pair for p in strategy) for pair in found)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


@given(games(actions=(1, 5), payoffs=(0, 2)) | games(actions=(1, 5), payoffs=(-50, 50)))
def test_every_search_meets_each_extreme_equilibrium_once(game):
    expected = sorted(extreme_equilibria(game))
    assert profiles(exactly(game)) == expected
    assert profiles(SteeredSearch(game)) == expected
    assert profiles(minors.extreme_equilibria(game.canonical)) == expected


@given(games(actions=(1, 7), payoffs=(0, 2)))
def test_starting_among_the_optima_loses_no_equilibrium_of_a_constant_sum_game(game):
    game = NormalForm([game.numerators[0], 5 - game.numerators[0]])
    with patch.object(minors, "_MAX_WORK", 0):
        assert sorted(Enumeration(game).profiles()) == profiles(SteeredSearch(game))


def test_recorded_answers_of_lrsnash():
    recorded = json.loads(Path(__file__).with_name("lrsnash.json").read_text())["digests"].split()
    assert len(recorded) == 1000
    for seed, expected in enumerate(recorded):
        game = NormalForm(tied_game(seed))
        found = exactly(game) if seed % 8 == 0 else SteeredSearch(game)
        assert digest(profiles(found)) == expected, seed
        if seed % 4 == 1:
            assert digest(sorted(Enumeration(game).profiles())) == expected, seed


@pytest.mark.parametrize(
    ("size", "values", "count"),
    [(14, 1000, 11), (16, 1000, 47), (18, 1000, 117), (14, 3, 468), (16, 3, 707)],
)
def test_counts_that_lrsnash_gives(size, values, count):
    game = NormalForm(np.random.default_rng(size).integers(0, values, (2, size, size)))
    found = list(SteeredSearch(game))
    assert len(found) == len(set(found)) == count


@given(st.integers(0, 10**6), st.sampled_from([3, 6, 8, 9, 10, 11, 12, 14, 16, 20, 40]))
def test_ties_broken_at_any_depth_are_settled_exactly(seed, digits):
    random = np.random.default_rng(seed)
    coarse, fine = random.integers(0, 3, (2, 2, 6, 6)).astype(object)
    game = NormalForm(coarse * 10**digits + fine * (random.random((2, 6, 6)) < 0.3))
    assert set(SteeredSearch(game)) == set(exactly(game))


@pytest.mark.parametrize("seed", range(10))
def test_ties_among_large_payoffs_need_many_primes(seed):
    random = np.random.default_rng(seed)
    payoffs = random.integers(0, 10**15, (2, 5, 5))
    payoffs = payoffs[:, random.integers(0, 5, 7)][:, :, random.integers(0, 5, 7)]
    game = NormalForm(payoffs)
    assert sorted(SteeredSearch(game)) == sorted(exactly(game))


def test_a_gap_that_is_a_multiple_of_the_first_prime_is_no_tie():
    gap = steered_search._primes()[0]
    table = [[10**18, 10**18 + gap, 1], [0, gap, 10**18 + 1]]
    game = NormalForm([[[1, 0, 0], [0, 0, 1]], table])
    assert profiles(set(SteeredSearch(game))) == sorted(extreme_equilibria(game))


def test_the_shortest_slices_lose_and_repeat_nothing(monkeypatch):
    game = NormalForm(np.random.default_rng(8).integers(0, 3, (2, 8, 8)))
    monkeypatch.setattr(steered_search, "_SLICE_WORK", 1)
    monkeypatch.setattr(steered_search, "_NODES_PER_SLICE", 6)
    assert sorted(SteeredSearch(game)) == sorted(exactly(game))


@pytest.mark.parametrize("scale", [1, 2**31, 2**61, 10**40 + 1])
def test_residues_of_long_payoffs(scale):
    table = narrowed(np.array([[0, scale], [scale - 1, scale // 3]], dtype=object))
    primes = [2**26 - 5, 2**26 - 27]
    expected = [((table.astype(object) + p // 2) % p - p // 2).tolist() for p in primes]
    assert steered_search._residues(table, primes).tolist() == expected


def test_huge_outliers_among_ties():
    table = np.random.default_rng(77).integers(0, 6, (2, 9, 9)).astype(object)
    table[0, 3, 4], table[1, 5, 2] = -(10**30), 10**30
    game = NormalForm(table)
    assert profiles(set(SteeredSearch(game))) == profiles(exactly(game))


def test_a_trial_counts_the_work_of_settling_vertices():
    found = []
    with pytest.raises(steered_search.OutOfSteps):
        found.extend(SteeredSearch(NormalForm([np.eye(25)] * 2), 5e7))
    assert len(found) <= 500
