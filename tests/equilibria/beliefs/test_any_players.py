"""An equilibrium of each kind exists, so one is found; and forbidden moves change no verdict."""

from itertools import product

import numpy as np
import pytest

from ludens import NormalForm, Tree, choice, load, solve, talk, verify
from ludens.equilibria.beliefs.trembles import EvenTrembles
from tests.equilibria.beliefs import cases
from tests.equilibria.beliefs.cases import plays
from tests.games.forms import tree_of
from tests.games.trees.generators import random_tree

PERFECT = ["trembling-hand", "quasi-perfect"]


def tied_table(seed, *shape):
    return NormalForm(np.random.default_rng(seed).integers(0, 3, (len(shape), *shape)))


def with_forbidden(payoffs, cost):
    """The first player gets a last action that costs it this much, and pays it to the others."""
    payoffs = np.array(payoffs)
    extra = np.full_like(payoffs[:, :1], cost)
    extra[0] = -cost
    return NormalForm(np.concatenate([payoffs, extra], axis=1))


@pytest.mark.parametrize("concept", PERFECT)
@pytest.mark.parametrize("wishes", ["YYN", "YNYNY"])
def test_a_majority_votes_sincerely(concept, wishes):
    payoffs = np.zeros((len(wishes), *[2] * len(wishes)), int)
    for cell in product((0, 1), repeat=len(wishes)):
        result = "YN"[2 * sum(cell) > len(wishes)]
        payoffs[(slice(None), *cell)] = [wish == result for wish in wishes]
    game = NormalForm(payoffs, [["Y", "N"]] * len(wishes))
    assert plays(solve(game, concept=concept)) == {" ".join(wishes)}


@pytest.mark.parametrize("concept", PERFECT)
def test_mixed_perfect_equilibria_of_two_are_listed(concept):
    assert len(solve("battle-of-the-sexes", concept=concept).equilibria) == 3


@pytest.mark.parametrize("concept", ["sequential", *PERFECT])
@pytest.mark.parametrize("seed", range(3))
def test_one_is_found_despite_ties(concept, seed):
    for game in (tied_table(seed, 2, 2, 2), random_tree(seed, players=4, payoffs=(0, 1))):
        found = solve(game, concept=concept)
        assert all(verify(found.game, found.equilibria[0]).tests.values())


@pytest.mark.parametrize("seed", range(6))
def test_a_traced_equilibrium_is_perfect_by_the_test_for_tables(seed, monkeypatch):
    monkeypatch.setattr(EvenTrembles, "by_best_replies", lambda _: None)
    monkeypatch.setattr("ludens.equilibria.beliefs.refinements._Job.list_pure", lambda *_: True)
    monkeypatch.setattr("ludens.equilibria.beliefs.refinements._Job.offer", lambda *_: None)
    game = tied_table(seed, 2, 3, 2)
    (found,) = solve(game, concept="trembling-hand").equilibria
    assert verify(tree_of(game), found).tests["sequential"]
    for player, (strategy,) in enumerate(own.values() for own in found.strategies):
        rows = np.moveaxis(game.floats[player], player, 0).reshape(len(strategy), -1)
        for row in rows[np.array(strategy) > 0]:
            assert not ((rows >= row).all(axis=1) & (rows > row).any(axis=1)).any()


def test_an_answer_that_is_only_numerical_says_so():
    solution = solve(tied_table(0, 3, 3, 3), concept="trembling-hand")
    assert "found numerically" in solution.equilibria[0].notes[0]


def test_perfect_bayesian_outcomes_need_not_be_subgame_perfect():
    def reply(fight, share):
        return choice("I", {"Fight": fight, "Share": share}, knows="in")

    inside = choice("E", {"F": reply((-3, -1), (1, -2)), "S": reply((-2, -1), (3, 1))})
    tree = Tree(choice("E", {"Out": (0, 2), "In": inside}))
    solution = solve(tree, concept="perfect-bayesian")
    tags = {each.payoffs: set(each.tags) for each in solution.equilibria}
    assert tags == {
        (3, 1): {"perfect-bayesian", "subgame-perfect", "sequential"},
        (0, 2): {"perfect-bayesian"},
    }
    assert all(verify(tree, each).tests["weak_perfect_bayesian"] for each in solution.equilibria)
    assert verify(tree, ["start: Out; after In: S", "Fight"]).tests["weak_perfect_bayesian"]


def test_two_watchers_may_disagree_only_in_a_perfect_bayesian_equilibrium():
    tree = cases.two_watchers((1, -2), (-2, 1))
    weak, strong = (plays(solve(tree, concept=c)) for c in ("perfect-bayesian", "sequential"))
    assert weak - strong == {"Out Act Act"}


@pytest.mark.parametrize("name", ["beer-quiche", "meet-or-avoid"])
def test_with_types_perfect_bayesian_is_sequential(name):
    weak, strong = (solve(name, concept=c) for c in ("perfect-bayesian", "sequential"))
    assert plays(weak) == plays(strong)


@pytest.mark.parametrize("seed", range(6))
def test_every_pure_perfect_bayesian_equilibrium_is_listed(seed):
    tree = random_tree(seed, players=2 + seed % 2, hidden=0.8)
    listed = {tuple(e.policy) for e in solve(tree, concept="perfect-bayesian").equilibria}
    sets = [own for player in range(len(tree.players)) for own in tree.sets_of(player)]
    for _, moves in zip(range(24), product(*map(tree.moves_at, sets)), strict=False):
        policy = [int(move in moves) for move in range(tree.policy_size)]
        given = [
            {tree.labels[s]: [policy[m] for m in tree.moves_at(s)] for s in tree.sets_of(player)}
            for player in range(len(tree.players))
        ]
        assert verify(tree, given).tests["weak_perfect_bayesian"] == (tuple(policy) in listed)


@pytest.mark.parametrize("cost", [1_000, 999_999, 10**12])
@pytest.mark.parametrize("form", [load, tree_of])
@pytest.mark.parametrize(
    ("chance", "passes"),
    [(1 / 3, True), (0.3333333333, True), (0.333, False), (0.3 + 1e-11, False)],
)
def test_a_forbidden_move_changes_no_verdict(cost, form, chance, passes):
    payoffs, mixed = [[[2, 0], [0, 1]], [[2, 0], [0, 1]]], [chance, 1 - chance]
    assert verify(form(NormalForm(payoffs)), [mixed, mixed]).tests["nash"] == passes
    assert verify(form(with_forbidden(payoffs, cost)), [[*mixed, 0], mixed]).tests["nash"] == passes


@pytest.mark.parametrize("concept", ["sequential", *PERFECT])
def test_a_forbidden_move_hides_no_irrational_equilibrium(concept):
    payoffs = np.random.default_rng(11).integers(0, 20, (3, 2, 2, 2))
    plain, wider = (
        [each.payoffs for each in solve(game, concept=concept).equilibria]
        for game in (NormalForm(payoffs), with_forbidden(payoffs, 10**12))
    )
    assert np.array(wider, float) == pytest.approx(np.array(plain, float))


def test_a_forbidden_move_makes_no_promise_suspect():
    payoffs = np.array([[[2, 0], [0, 1], [-999_999, -(10**6)]], [[1, 0], [0, 2], [0, 1]]])
    assert [each.credible for each in talk(NormalForm(payoffs)).messages] == [True, True, False]
