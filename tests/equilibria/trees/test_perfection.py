from fractions import Fraction as F
from itertools import combinations_with_replacement, islice, product
from math import lcm

import numpy as np
import pytest
from hypothesis import assume, given, settings

from benchmarks.tree_solvers import bushy, chain
from ludens import Tree, chance, choice, solve
from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.trees.backward_induction import backward_induction
from ludens.equilibria.trees.subgames import subgame_roots
from ludens.runtime import jit
from tests.equilibria.trees import oracles
from tests.games.trees.generators import random_tree, trees


def perfect(tree):
    return solve(tree, concept="subgame-perfect")


def test_mixing_in_a_tie_makes_the_proposer_indifferent():
    solution = perfect(oracles.ultimatum(10))
    corners = [(list(e.policy).index(1), e.policy[11]) for e in solution.equilibria]
    assert sorted(corners) == [(0, F(9, 10)), (0, 1), (1, 0), (1, F(9, 10))]
    assert solution.complete
    assert len(solution.segments) == 3


def test_hidden_moves_in_a_subgame():
    def reply(left, right):
        return choice("B", {"l": left, "r": right}, knows="in")

    battle = choice("A", {"l": reply((3, 1), (0, 0)), "r": reply((0, 0), (1, 3))})
    solution = perfect(Tree(choice("A", {"out": (2, 2), "in": battle})))
    assert solution.complete
    assert sorted(each.payoffs for each in solution.equilibria) == [(2, 2), (2, 2), (3, 1)]
    assert list(solution.equilibria[-1].policy) == [1, 0, F(3, 4), F(1, 4), F(1, 4), F(3, 4)]


def test_a_curved_set_is_not_called_complete():
    # A goes in when the product of two mixing probabilities is at least 1/2.
    last = choice("B", {"give": (2, 0), "keep": (0, 0)})
    solution = perfect(
        Tree(choice("A", {"out": (1, 0), "in": choice("B", {"on": last, "end": (0, 0)})}))
    )
    assert not solution.complete
    assert "products" in solution.gap
    assert sum(each.pure for each in solution.equilibria) == 4


def test_too_many_gives_one_and_says_so():
    ties = {k: ("1/20", choice("A", {"l": (0,), "r": (0,)})) for k in range(20)}
    solution = perfect(Tree(chance(ties)))
    assert (len(solution.equilibria), solution.complete) == (1, False)
    assert "pays the same" in solution.gap


def lies_between(policy, corners):
    table = np.array([policy, *corners], dtype=object)
    table = table * lcm(*(F(p).denominator for p in table.flat)) // 1
    return maximize(Program(table[1:].T, table[0], np.ones(len(corners), int))).value == 1


@settings(max_examples=12)
@given(trees(hidden=0, payoffs=(0, 2)) | trees(hidden=0.3) | trees(players=3, hidden=0))
def test_lists_agree_with_brute_force(tree):
    assume(0 < tree.policy_size <= 12)
    solution = perfect(tree)
    listed = [each.policy for each in solution.equilibria]
    assert all(oracles.is_subgame_perfect(tree, policy) for policy in listed[-6:])
    if tree.has_perfect_information and solution.complete:
        groups = [[listed[k] for k in group] for group in solution.segments]
        assert all(oracles.is_subgame_perfect(tree, sum(group) / len(group)) for group in groups)
        halves = [
            [
                tuple(F(pair.count(m), 2) for m in at)
                for pair in combinations_with_replacement(at, 2)
            ]
            for at in map(tree.moves_at, oracles.player_sets(tree))
        ]
        for parts in islice(product(*halves), 120):
            if oracles.is_subgame_perfect(tree, policy := sum(parts, ())):
                assert policy in map(tuple, listed) or any(lies_between(policy, g) for g in groups)


@settings(max_examples=25)
@given(trees(hidden=0.2, depth=4))
def test_subgames_are_found(tree):
    deciding = [n for n in np.flatnonzero(subgame_roots(tree)) if tree.sets[n] >= 0]
    expected = [node for node, _ in oracles.subgames(tree)]
    assert set(expected) <= set(deciding)
    assert not any(tree.sets[n] in oracles.player_sets(tree) for n in set(deciding) - set(expected))


@pytest.mark.parametrize("room", [2**62, 200])
@pytest.mark.parametrize("compiled", [False, True])
def test_backward_induction_compiled_and_past_64_bits(monkeypatch, room, compiled):
    games = [random_tree(seed, players=3, depth=5, hidden=0, payoffs=(-9, 9)) for seed in range(3)]
    monkeypatch.setattr("ludens.equilibria.trees.backward_induction._ROOM", room)
    monkeypatch.setattr(jit, "_FEW_STEPS", 0 if compiled else 10**9)
    for tree in games:
        found = backward_induction(tree)
        play = {move: int(move in found.moves) for move in range(tree.policy_size)}
        assert found.payoffs == tuple(oracles.worth(tree, play, 0, k) for k in range(3))
        for node in np.flatnonzero((tree.sets >= 0) & (tree.sets < len(found.moves))):
            mover = tree.owners[tree.sets[node]]
            best = max(oracles.worth(tree, play, child, mover) for child in tree.children(node))
            assert best == oracles.worth(tree, play, node, mover) - F(
                int(tree.numerators[tree.outcomes[node], mover]), tree.denominator
            )


def test_a_margin_far_below_floating_point_decides():
    node = (1,)
    for _ in range(200):
        node = chance({"on": ("1/3", node), "off": ("2/3", (0,))})
    solution = perfect(Tree(choice("A", {"safe": (0,), "lottery": node})))
    assert solution.complete
    assert solution.equilibria[0].payoffs == (F(1, 3**200),)


@pytest.mark.parametrize("build", [chain, bushy])
def test_large_trees_make_no_labels(build):
    tree = build(120_000)
    solution = solve(tree)
    assert (solution.method, solution.exact) == ("backward-induction", True)
    assert "more" in str(solution)
    assert "labels" not in vars(tree)
