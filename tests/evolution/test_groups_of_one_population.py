"""One population that meets in groups. Reference values were computed apart from ludens."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from ludens import InputError, NormalForm, analyze, evolve, load
from ludens.evolution.evolve import DYNAMICS

FERMI = {"dynamics": "pairwise-comparison", "selection": 1, "generations": 0}
PAIRS = np.array([[30, 1, 30], [50, 10, 14], [29.2, 8.3, 29.2]])


def symmetric(players, actions, paid):
    """The table in which `paid(own, sorted others)` is everybody's payoff."""
    payoffs = np.zeros((players, *[actions] * players))
    for cell in product(range(actions), repeat=players):
        for k in range(players):
            payoffs[k][cell] = paid(cell[k], tuple(sorted(cell[:k] + cell[k + 1 :])))
    return NormalForm(payoffs)


def random_game(players, actions, seed):
    draws, known = np.random.default_rng(seed), {}
    return symmetric(players, actions, lambda *key: known.setdefault(key, draws.integers(1, 30)))


def plain_chain(game, size, dynamics, selection, mutation):
    """The stationary distribution, from every group that each individual can be in."""
    actions, met = game.shape[0], len(game.players) - 1
    states = [own for own in product(range(size + 1), repeat=actions) if sum(own) == size]
    steps = np.zeros((len(states),) * 2)
    for row, state in enumerate(states):
        kinds = np.repeat(range(actions), state).tolist()
        earned = [
            np.mean([game.floats[0][own, *g] for g in combinations(np.delete(kinds, k), met)])
            for k, own in enumerate(kinds)
        ]
        fitness = 1 - selection + selection * np.array(earned)
        for who, model, new in product(range(size), range(size), range(actions)):
            if dynamics == "moran":
                born = 1 - mutation if new == kinds[model] else mutation / (actions - 1)
                chance = fitness[model] / fitness.sum() * born
            else:
                fermi = 1 / (1 + math.exp(selection * (earned[who] - earned[model])))
                chance = (1 - mutation) * fermi * (new == kinds[model]) / (size - 1)
                chance += mutation / (actions - 1) / size
            if new != kinds[who]:
                after = Counter([*kinds[:who], new, *kinds[who + 1 :]])
                steps[row, states.index(tuple(after[k] for k in range(actions)))] += chance
    system = (steps - np.diag(steps.sum(axis=1))).T
    system[0] = 1
    return dict(zip(states, np.linalg.solve(system, np.eye(len(states))[0]), strict=True))


def test_the_stag_hunts_rest_points():
    portrait = evolve(game="group-stag-hunt", dynamics="replicator").portrait
    found = sorted((p.shares[0], p.stability, p.basin) for p in portrait.rest_points)
    shares, stability, basins = zip(*found, strict=True)
    assert shares == pytest.approx([0, 0.3341687618, 0.7225201440, 1], abs=1e-10)
    assert stability == ("stable", "unstable", "stable", "unstable")
    assert basins == pytest.approx([0.3341687618, 0, 0.6658312382, 0])
    assert portrait.complete


def test_the_stag_hunt_among_fifty():
    result = evolve(game="group-stag-hunt", mutation=0.01, **FERMI)
    assert result.fixation[[1, 0], [0, 1]] == pytest.approx([7.2001027666e-07, 0.16354501285], 1e-9)
    assert result.long_run.shares["C"] == pytest.approx(0.024540914126, 1e-9)
    assert result.long_run.cooperation == pytest.approx(0.024540914126, 1e-9)
    assert result.to_dict()["long_run"]["alone"]["D"] == pytest.approx(0.4222395907, 1e-9)


@pytest.mark.parametrize("as_table", [False, True])
def test_loners_let_punishers_take_over(as_table):
    game = load("optional-public-goods")
    result = evolve(game=game.table() if as_table else game, **FERMI)
    expected = [0.0473300213, 0.0258868874, 0.8655116682, 0.0612714231]
    assert result.stationary == pytest.approx(expected, abs=1e-10)
    chances = result.fixation[[0, 1, 3, 3, 0, 2], [1, 3, 0, 2, 2, 0]]
    expected = [0.34573474708, 0.63212052835, 0.13353397159, 0.13353397159, 0.01, 0.01]
    assert chances == pytest.approx(expected, 1e-9)
    assert result.stationary_cooperation == pytest.approx(0.0473300213 + 0.8655116682)
    compulsory = evolve({"cooperate": 50, "defect": 25, "punish": 25}, game=result.game, **FERMI)
    assert compulsory.stationary == pytest.approx([5.0687e-12, 0.99999999981, 1.8031e-10], 1e-4, 0)


def test_pairs_at_a_finite_rate_of_mutation():
    options = FERMI | {"selection": 0.1, "mutation": 0.01, "game": [PAIRS, PAIRS.T]}
    exact = evolve({"1": 10, "2": 10, "3": 10}, **options).long_run
    assert len(exact.chances) == 496
    assert [*exact.shares.values()] == pytest.approx([0.11291127, 0.35319546, 0.53389327], abs=1e-8)


@pytest.mark.parametrize("dynamics", ["moran", "pairwise-comparison"])
@pytest.mark.parametrize(("players", "actions"), [(2, 4), (3, 2), (3, 3), (4, 3)])
def test_the_long_run_is_that_of_the_definition(dynamics, players, actions):
    game = random_game(players, actions, 1)
    counts = dict.fromkeys(game.actions[0], 0) | {"1": 5}
    terms = {"dynamics": dynamics, "selection": 0.3, "mutation": 0.1}
    result = evolve(counts, game=game, generations=200, runs=600, seed=1, **terms)
    plain, exact = plain_chain(game, 5, **terms), result.long_run
    assert exact.chances == pytest.approx([plain[tuple(own)] for own in exact.counts.tolist()])
    misses = result.history[-1] - 5 * np.array([*exact.shares.values()])
    assert (np.abs(misses) < 4 * result.sample.standard_errors[-1]).all()


@pytest.mark.parametrize("dynamics", ["moran", "pairwise-comparison"])
def test_the_long_run_tends_to_the_chain_of_rare_mutations(dynamics):
    counts = dict.fromkeys(load("optional-public-goods").actions[0], 4)
    options = FERMI | {"dynamics": dynamics, "selection": 0.8, "mutation": 1e-30}
    result = evolve(counts, game="optional-public-goods", **options)
    assert [*result.long_run.alone.values()] == pytest.approx(result.stationary, 1e-9, 0)


def test_stable_states_are_weighed_truly_or_not_at_all():
    options = FERMI | {"game": [np.eye(3), np.eye(3)], "mutation": 1e-6}
    alike = evolve(dict.fromkeys("123", 20), **options | {"selection": 20}).long_run
    assert [*alike.shares.values()] == pytest.approx([1 / 3] * 3, 1e-10)
    frozen = evolve(dict.fromkeys("123", 50), **options | {"selection": 500})
    assert frozen.long_run is None
    assert "floating point" in frozen.omissions[0]


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_a_table_and_a_group_have_one_population_unless_players_are_named(dynamics):
    group, options = load("optional-public-goods"), {"dynamics": dynamics, "generations": 3}
    counts = {"Cooperate": 9, "Defect": 3, "Punish": 5}
    counted, table = (evolve(counts, game=own, seed=1, **options) for own in (group, group.table()))
    assert counted.names == table.names == tuple(counts)
    assert counted.history == pytest.approx(table.history)
    assert "groups of 5" in str(counted)
    named = {f"{group.players[0]}/Defect": 5, "Cooperate": 5}
    apart = evolve(named, game=group, dynamics=dynamics, generations=0)
    assert len(apart.populations.shape) == 5


@pytest.mark.parametrize("dynamics", ["ecological", "replicator"])
@pytest.mark.parametrize("mutation", [0, 0.05])
def test_one_population_moves_as_like_ones_do(dynamics, mutation):
    game, start = random_game(3, 3, 2), {"1": 10, "2": 30, "3": 60}
    options = {"game": game, "dynamics": dynamics, "mutation": mutation, "generations": 9}
    each = {f"{player}/{k}": count for player in game.players for k, count in start.items()}
    assert evolve(start, **options).history == pytest.approx(evolve(each, **options).history[:, :3])


@pytest.mark.parametrize("seed", range(6))
def test_rest_points_among_three_strategies_account_for_every_start(seed):
    portrait = evolve(game=random_game(3, 3, seed), dynamics="replicator", generations=0).portrait
    states = np.array([point.shares for point in portrait.rest_points], float).T
    assert np.abs(portrait.flow.velocity(states)).max() < 1e-10
    assert portrait.complete
    assert all(point.stability == "stable" for point in portrait.rest_points if point.basin)
    assert portrait.unsettled == 0 or not any(point.basin for point in portrait.rest_points)


def test_a_rational_rest_point_is_exact_and_analyze_finds_it():
    found = analyze("volunteers-dilemma").population
    assert found.portrait.rest_points[0].shares == (Fraction(1, 2), Fraction(1, 2))
    assert found.to_dict()["populations"] == 1
    assert analyze("optional-public-goods").population.rare_mutation.favourites == ["Punish"]


def test_a_tables_action_keeps_the_name_that_was_typed():
    table = load("optional-public-goods").table()
    result = evolve({"punish": 1, "DEFECT": 3}, game=table, generations=0)
    assert (result.counts, result.cooperation) == ({"punish": [1], "DEFECT": [3]}, [0.25])


def test_a_group_needs_a_population_that_is_larger():
    with pytest.raises(InputError, match="group of 6 cannot be drawn from 5"):
        evolve({"C": 2, "D": 3}, game="group-stag-hunt", dynamics="moran")
