"""A move that nobody would take changes no answer of regret minimisation."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import ludens
from ludens import Tree, chance, choice
from ludens.equilibria.cfr import checkpoints
from ludens.equilibria.cfr.rules import RULES, SAMPLING_METHODS
from ludens.games.trees import CHANCE
from ludens.games.trees.policies import assess_policy
from ludens.games.trees.pruning import Pruning, pruned
from tests.games.trees.generators import random_tree


def paying(mover, own, other):
    return (other, own) if mover else (own, other)


# What follows the forbidden move, given the players' names, the mover and the cost.
FORBIDDEN = {
    "zero-sum": lambda names, k, cost: paying(k, -cost, cost),
    "fine": lambda names, k, cost: paying(k, -cost, 0),
    "both lose": lambda names, k, cost: (-cost, -cost),
    "lottery": lambda names, k, cost: chance(
        {"caught": (0.5, paying(k, -3 * cost, 0)), "free": (0.5, paying(k, cost, -cost))}
    ),
    "punished": lambda names, k, cost: choice(
        names[1 - k], {"forgive": paying(k, 50, -50), "punish": paying(k, -cost, 1)}
    ),
}


def extended(tree, extra):
    """The tree with one more move, last, wherever `extra(node, mover)` gives what follows it."""
    paid = dict(zip(tree.leaves.tolist(), tree.leaf_payoffs.T.tolist(), strict=True))

    def copy(node):
        if (own := tree.sets[node]) < 0:
            return tuple(Fraction(amount, tree.denominator) for amount in paid[node])
        follows = dict(zip(tree.actions(own), map(copy, tree.children(node)), strict=True))
        if (mover := tree.owners[own]) == CHANCE:
            pairs = zip(tree.menu(own).chances, follows.values(), strict=True)
            return chance(dict(zip(follows, pairs, strict=True)))
        added = extra(node, mover)
        follows |= {} if added is None else {"forbidden": added}
        return choice(tree.players[mover], follows, knows=tree.labels[own])

    return Tree(copy(0), tree.players)


@cache
def kuhn_with(kind, cost):
    kuhn = ludens.load("kuhn")
    return extended(kuhn, lambda node, mover: FORBIDDEN[kind](kuhn.players, mover, cost))


@pytest.mark.parametrize("method", [*RULES, *SAMPLING_METHODS])
@pytest.mark.parametrize("kind", FORBIDDEN)
@pytest.mark.parametrize("cost", [1000, 10**12])
def test_forbidden_moves_at_every_set_change_no_digit(method, kind, cost):
    plain, found = (
        ludens.solve(game, method=method, iterations=40, seed=1)
        for game in (ludens.load("kuhn"), kuhn_with(kind, cost))
    )
    assert (found.converged, found.guaranteed) == (plain.converged, True)
    (expected,), (profile,) = plain.equilibria, found.equilibria
    assert (profile.payoffs, profile.regret) == (expected.payoffs, expected.regret)
    for own, wanted in zip(profile.strategies, expected.strategies, strict=True):
        assert {label: own[label] for label in wanted} == {k: (*p, 0) for k, p in wanted.items()}


@pytest.mark.parametrize("other", [999_999, 0])
def test_leduc_below_a_forbidden_first_move(other):
    leduc = ludens.load("leduc:ranks=7")
    menu = type(leduc.menus[0])(("play", "forbidden"))
    forbidden = [[-999_999 * leduc.denominator, other * leduc.denominator]]
    game = Tree.from_arrays(
        players=leduc.players,
        sets=[len(leduc.owners), *leduc.sets, -1],
        outcomes=[0, *leduc.outcomes, len(leduc.numerators)],
        owners=[*leduc.owners, 0],
        set_menus=[*leduc.set_menus, len(leduc.menus)],
        menus=[*leduc.menus, menu],
        numerators=np.vstack([leduc.numerators, forbidden]),
        denominator=leduc.denominator,
    )
    found = ludens.solve(game)
    assert found.converged
    assert found.iterations < 500
    assert found.equilibria[0].payoffs[0] == pytest.approx(-0.102, abs=1e-3)
    assert "-0.102 " in found.summary()


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("loss", [1, 0.9])
def test_a_move_that_is_ruinous_against_only_some_cards(method, loss):
    kuhn = ludens.load("kuhn")
    first = {}

    def gamble(node, mover):
        is_lucky = first.setdefault(kuhn.sets[node], node) == node
        return paying(mover, *((-loss, loss) if is_lucky else (-999_999, 999_999)))

    found = ludens.solve(extended(kuhn, gamble), method=method)
    assert found.converged
    assert found.iterations < 20_000 or method != "blended-cfr"
    assert found.equilibria[0].regret < 5e-3
    assert found.equilibria[0].payoffs[0] == pytest.approx(-1 / 18, abs=5e-3)


@pytest.mark.parametrize("seed", range(30))
def test_regret_in_the_pruned_tree_is_regret_in_the_whole(seed):
    tree = random_tree(seed, players=2 + seed % 2, payoffs=(-200, 200), depth=4)
    game = extended(tree, lambda node, mover: (-(10**5),) * len(tree.players))
    found = ludens.solve(game, method="cfr", iterations=3).equilibria[0]
    worth = assess_policy(game, found.policy)
    assert (*worth.payoffs, worth.regret) == pytest.approx((*found.payoffs, found.regret), abs=1e-6)


@pytest.mark.parametrize("name", ["kuhn", "leduc", "centipede", "beer-quiche"])
def test_an_ordinary_game_is_left_whole(name):
    assert pruned(tree := ludens.load(name)).tree is tree


@pytest.mark.parametrize("method", ["cfr+", "external-sampling"])
def test_a_checkpoint_of_the_whole_tree_resumes(method, tmp_path, monkeypatch):
    game, options = kuhn_with("fine", 1000), {"method": method, "checkpoint": tmp_path / "a"}
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "pruned", lambda tree: Pruning(tree, tree))
        ludens.solve(game, iterations=20, **options)
    assert ludens.solve(game, iterations=5, **options).iterations == 20
