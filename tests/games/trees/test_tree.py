from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings

from ludens import InputError, Tree, chance, choice, verify
from ludens.games.trees import sequences, walks
from ludens.games.trees.policies import (
    assess_policy,
    behaviour_of,
    policy_from,
    uniform_policy,
)
from ludens.runtime import jit
from tests.games.trees.generators import random_tree, trees

STOP = {"a": (0, 0), "b": (1, 1)}


class Nim:
    players = ("First", "Second")

    def __init__(self, stones, takes=(1, 2)):
        self.stones, self.takes = stones, takes

    def start(self):
        return self.stones, 0

    def mover(self, state):
        return state[1] if state[0] else None

    def actions(self, state):
        return [take for take in self.takes if take <= state[0]]

    def after(self, state, action):
        return state[0] - action, 1 - state[1]

    def information(self, state):
        return None

    def payoffs(self, state):
        return (1, -1) if state[1] else (-1, 1)


def value(tree, policy, player, node=0):
    here = Fraction(int(tree.numerators[tree.outcomes[node], player]), tree.denominator)
    if (own := tree.sets[node]) < 0:
        return here
    chances = tree.menu(own).chances or [policy[move] for move in tree.moves_at(own)]
    below = (value(tree, policy, player, child) for child in tree.children(node))
    return here + sum(p * worth for p, worth in zip(chances, below, strict=True))


@settings(max_examples=25)
@given(trees(players=2) | trees(players=3))
def test_regret_is_that_of_the_best_pure_strategy(tree):
    random, policy = Random(0), []
    for own in range(tree.sets_of(-1).start):
        weights = [random.randint(0, 2) + (k == 0) for k in range(len(tree.moves_at(own)))]
        policy += [Fraction(weight, sum(weights)) for weight in weights]
    assume(policy)
    worth, rounded = assess_policy(tree, policy), assess_policy(tree, np.array(policy, float))
    for player in range(len(tree.players)):
        options, own = list(map(tree.moves_at, tree.sets_of(player))), tree.moves_of(player)
        assume(prod(map(len, options)) <= 100)
        best = max(
            value(tree, [m in plan if m in own else p for m, p in enumerate(policy)], player)
            for plan in product(*options)
        )
        assert worth.payoffs[player] == value(tree, policy, player)
        assert worth.gains[player] == best - worth.payoffs[player]
    assert rounded.payoffs + rounded.gains == pytest.approx(worth.payoffs + worth.gains)


def test_the_compiled_walks_agree_with_the_plain_ones(monkeypatch):
    plain = random_tree(5, depth=6)
    expected = assess_policy(plain, uniform_policy(plain))
    monkeypatch.setattr(jit, "_FEW_STEPS", 0)
    monkeypatch.setattr(walks, "_SORTED_NODES", ())
    monkeypatch.setattr(sequences, "_LEVELLED_NODES", ())
    compiled = random_tree(5, depth=6)
    assert assess_policy(compiled, uniform_policy(compiled)) == expected
    assert np.array_equal(compiled.ends, plain.ends)
    assert compiled == plain != random_tree(6, depth=6)


@pytest.mark.parametrize("seed", range(8))
def test_array_walks_agree_with_the_plain_ones(seed, monkeypatch):
    answers = []
    monkeypatch.setattr(sequences, "_LEAST_WIDTH", 0)
    for sizes in ((), range(10**6)):
        monkeypatch.setattr(walks, "_SORTED_NODES", sizes)
        monkeypatch.setattr(sequences, "_LEVELLED_NODES", sizes)
        tree = random_tree(seed, depth=1 + seed % 5)
        links = [own.tolist() for own in (tree.parents, tree.moves, tree.ends)]
        answers.append((links, assess_policy(tree, uniform_policy(tree))))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("link", [walks.link.plain, walks.link_by_sorting])
@pytest.mark.parametrize("sets", [[0], [0, -1], [0, -1, -1, -1], [-1, 0, -1], [0, -1, -1, 0, -1]])
def test_nodes_that_make_no_single_tree_are_not_linked(link, sets):
    assert not link(np.array(sets), np.array([0, 2]), *np.empty((3, len(sets)), np.int32))


def test_rules_build_a_tree_of_any_depth():
    assert len(Tree(Nim(5))) == 20
    assert Tree(Nim(20_000, [1])).depths.max() == 20_000


def test_labels_that_are_empty_or_repeated_get_their_numbers():
    tree = Tree(choice("A", {"x": choice("B", STOP), "y": choice("B", STOP, knows="y")}))
    assert tree.labels == ("#1", "#1", "y")
    policy = policy_from(tree, [{"#1": "X"}, {"#1": {"b": 1}, "y": [0.5, "1/2"]}])
    assert behaviour_of(tree, policy) == ({"#1": (1, 0)}, {"#1": (0, 1), "y": (0.5, 0.5)})


@pytest.mark.parametrize(
    ("given_chances", "expected"),
    [
        (["0.3333333333333333"] * 3, ["1/3"] * 3),
        (["0.33"] * 3, ["1/3"] * 3),
        ([1 / 6, 1 / 3, 0.5], ["1/6", "1/3", "1/2"]),
        (["0.1666666666666667", "0.3333333333333333", "0.5"], ["1/6", "1/3", "1/2"]),
        (["1e-15", "0.999999999999999"], ["1e-15", "0.999999999999999"]),
        (["1e-16", "1"], [f"1/{10**16 + 1}", f"{10**16}/{10**16 + 1}"]),
        (["0.333", "0.666"], ["1/3", "2/3"]),
        (["0.333", "0.667"], ["0.333", "0.667"]),
    ],
)
def test_rounded_chances_are_restored(given_chances, expected):
    tree = Tree(chance({k: (p, [k]) for k, p in enumerate(given_chances)}), ["A"])
    assert list(tree.chances(exact=True)) == list(map(Fraction, expected))


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (chance({"h": (0.5, (0, 0)), "t": (0.49, (0, 0))}), "At the root: .*sum to 0.99"),
        (chance({"h": (1.5, (0, 0)), "t": (-0.5, (0, 0))}), "negative"),
        (choice("A", {"x": (1, 2, 3)}), "After 'x': it has 3 payoffs for 2 players"),
        (choice("A", {"x": (1, float("nan"))}), "not a finite number"),
        (choice("A", {"x": 3}), "neither a move nor a payoff"),
        (choice("A", {"x": {0: (1, 1), 1: (2, 2)}}), "neither a move nor a payoff"),
        (choice("A", {}), "no actions"),
        (choice("C", STOP), "Unknown player 'C'"),
        (
            choice(
                "A", {"x": choice("B", STOP, knows=0), "y": choice("B", {"a": (0, 0)}, knows=0)}
            ),
            r"After 'y': the information set '0' of 'B' has the actions \('a'\) here",
        ),
        (Nim("five"), "the rules raised TypeError"),
    ],
)
def test_bad_trees_name_the_place(root, message):
    with pytest.raises(InputError, match=message):
        Tree(root, ["A", "B"])


def test_a_doubling_tree_is_refused_before_it_is_built():
    node = (0, 0)
    for _ in range(24):
        node = choice("A", {"x": node, "y": node})
    with pytest.raises(InputError, match="Nodes in a tree: 67,108,863"):
        choice("A", {"x": node, "y": node})


def test_imperfect_recall_is_explained():
    later = choice("A", STOP, knows="later")
    forgetful = Tree(choice("A", {"x": later, "y": later}, knows="first"), ["A", "B"])
    message = "'later', 'A' cannot tell whether it last chose 'x' at 'first' or"
    with pytest.raises(InputError, match=message):
        verify(forgetful, ["x; a", {}])
    driver = Tree(choice("A", {"a": (0, 0), "b": later}, knows="later"), ["A", "B"])
    with pytest.raises(InputError, match="has not moved yet or last chose 'b' at this very set"):
        assess_policy(driver, [1, 0])
