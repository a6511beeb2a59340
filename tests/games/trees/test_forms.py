from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings

from ludens import InputError, NormalForm, Tree, chance, choice, verify
from ludens.games.trees import normal_forms
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape, simultaneous_tree
from ludens.games.trees.policies import assess_policy, expected_payoffs
from ludens.games.trees.sequence_form import sequence_form
from tests.equilibria.trees.oracles import player_sets
from tests.games.trees.generators import random_tree, trees


def mixtures(sizes, seed=0):
    random = Random(seed)
    weights = [[random.randint(0, 2) + (k == 0) for k in range(size)] for size in sizes]
    return [[Fraction(weight, sum(own)) for weight in own] for own in weights]


def some_policy(tree):
    sizes = np.diff(tree.first_moves[: len(player_sets(tree)) + 1])
    return np.array([p for own in mixtures(sizes) for p in own], dtype=object)


def forgetful(tree):
    """The tree with each player's sets merged wherever the actions allow."""
    keys = list(zip(tree.owners.tolist(), tree.set_menus.tolist(), strict=True))
    names = ["players", "outcomes", "owners", "set_menus", "menus", "numerators", "denominator"]
    sets = np.array([*map(keys.index, keys), -1])[tree.sets]
    return Tree.from_arrays(sets=sets, **{name: getattr(tree, name) for name in names})


@settings(max_examples=25)
@given(trees(players=2) | trees(players=3))
def test_mixed_and_behavioural_strategies_earn_the_same(tree):
    form = reduced_normal_form(tree)
    assert form.game.shape == reduced_shape(tree)
    profile, policy = mixtures(form.game.shape), some_policy(tree)
    for mixed, behaviour in (profile, form.policy(profile)), (form.profile(policy), policy):
        verdict, worth = verify(form.game, mixed), assess_policy(tree, behaviour)
        gains = {failure.player: failure.gain for failure in verdict.failures}
        assert verdict.payoffs == worth.payoffs
        assert tuple(gains.get(name, 0) for name in tree.players) == worth.gains
    rounded = form.policy([list(map(float, own)) for own in profile])
    assert rounded.tolist() == pytest.approx(form.policy(profile).tolist())


@settings(max_examples=25)
@given(trees(players=2).map(forgetful))
def test_without_recall_the_table_has_every_pure_strategy_once(tree):
    form = reduced_normal_form(tree)
    assert form.game.shape == reduced_shape(tree)
    for moves in product(*map(tree.moves_at, player_sets(tree))):
        cell = [np.flatnonzero(np.isin(own, [*moves, -1]).all(axis=1)).item() for own in form.plans]
        policy = np.array([Fraction(m in moves) for m in range(tree.policy_size)], dtype=object)
        assert tuple(form.game.payoffs[:, *cell]) == expected_payoffs(tree, policy)


def test_without_recall_only_pure_strategies_become_behaviour():
    last = choice("Driver", {"Exit": [4], "On": [1]}, knows="junction")
    form = reduced_normal_form(Tree(choice("Driver", {"Exit": [0], "On": last}, knows="junction")))
    assert form.game == NormalForm([[0, 1]], [["Exit", "On"]], ["Driver"])
    assert form.policy([[0, 1]]).tolist() == [0, 1]
    with pytest.raises(InputError, match=r"imperfect recall.*junction"):
        form.policy([[0.5, 0.5]])
    with pytest.raises(InputError, match=r"imperfect recall.*junction"):
        form.profile([0.5, 0.5])


@settings(max_examples=25)
@given(trees(players=2) | trees(players=3))
def test_the_sequence_form_is_linear_in_each_plan(tree):
    form, policy = sequence_form(tree), some_policy(tree)
    plans = [form.plan(policy, player) for player in range(len(tree.players))]
    weights = prod(plan[own] for plan, own in zip(plans, form.entries, strict=True))
    numerators, denominator = form.payoffs
    assert tuple(numerators @ weights / denominator) == expected_payoffs(tree, policy)
    for player, plan in enumerate(plans):
        assert form.plan(form.policy(plans), player).tolist() == plan.tolist()
        sums = form.constraints(player) @ plan.astype(float)
        assert sums == pytest.approx(np.eye(len(sums))[0])
    assume(len(plans) == 2)
    first, second = (form.plan(policy.astype(float), player) for player in range(2))
    low, high = tree.bounds[1]
    worth = low + (high - low) * (first @ form.matrix(1) @ second)
    assert worth == pytest.approx(expected_payoffs(tree, policy)[1])


def test_the_table_is_the_same_when_filled_in_small_parts(monkeypatch):
    whole = reduced_normal_form(random_tree(5, depth=4)).game
    monkeypatch.setattr(normal_forms, "_CELLS_AT_ONCE", 3)
    assert reduced_normal_form(random_tree(5, depth=4)).game == whole


def test_huge_payoffs_stay_exact():
    lottery = chance({"a": ("1/3", [2**61]), "b": ("2/3", [2**61 + 3])})
    assert reduced_normal_form(Tree(lottery, ["A"])).game.payoffs.tolist() == [[2**61 + 2]]


@pytest.mark.parametrize(
    ("states", "message"),
    [(30, "1,073,741,824, which"), (21, "at most 952,380"), (90, r"1.2e\+27"), (999, "over 1")],
)
def test_a_large_table_is_refused_with_its_size(states, message):
    move = choice("A", {"x": [0], "y": [1]})
    tree = Tree(chance({k: (Fraction(1, states), move) for k in range(states)}))
    with pytest.raises(InputError, match=message):
        reduced_normal_form(tree)


@pytest.mark.parametrize("shape", [(3,), (2, 3), (2, 1, 4)])
def test_a_table_survives_becoming_a_tree(shape):
    game = NormalForm(np.random.default_rng(0).integers(-99, 99, (len(shape), *shape)) / 4)
    assert reduced_normal_form(simultaneous_tree(game)).game == game
