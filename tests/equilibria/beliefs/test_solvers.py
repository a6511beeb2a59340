from fractions import Fraction
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from ludens import InputError, Tree, choice, verify
from ludens.equilibria.beliefs.backtracking import Effort, sequential_with_outcome
from ludens.equilibria.beliefs.play import Layout, Play
from ludens.equilibria.beliefs.trembles import by_induction, by_pivoting, limit_of
from ludens.runtime.limits import beliefs
from tests.equilibria.beliefs import cases
from tests.equilibria.beliefs.cases import plays, quasi_perfect, sequential, trembling_hand
from tests.games.trees.generators import random_tree, trees

SOLVERS = [sequential, trembling_hand, quasi_perfect]


@pytest.mark.parametrize("solve", SOLVERS)
def test_entry_has_no_empty_threat(solve):
    solution = solve(cases.entry())
    assert plays(solution) == {"In Share"}
    assert solution.complete


@pytest.mark.parametrize("solve", SOLVERS)
def test_beer_quiche_pools_both_ways(solve):
    solution = solve(cases.beer_quiche())
    assert plays(solution) >= {"Beer Beer Leave Duel", "Quiche Quiche Duel Leave"}
    assert {e.payoffs[0] for e in solution.equilibria} == {Fraction(29, 10), Fraction(21, 10)}
    assert not solution.complete


@pytest.mark.parametrize("solve", SOLVERS)
def test_the_horse_keeps_one_kind(solve):
    edge = {"C c 1/4L 3/4R"} if solve is sequential else set()
    assert plays(solve(cases.horse())) == {"C c R", *edge}


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_type_of_probability_zero_still_plays_its_best(solve):
    found = plays(solve(cases.beer_quiche(prior=(1, 0))))
    assert found == {"Beer Quiche Leave Leave"}


def test_an_outcome_that_only_a_mixed_threat_supports():
    def kind(left, right, odd):
        replies = {"l": left, "r": right}
        return {"Stay": {"ok": (0, 0)}, "Go": replies, "Odd": {"ok": (odd, 0)}}

    tree = cases.signalling(
        ("1/2", "1/2"), {"A": kind((1, 0), (-2, 1), -9), "B": kind((-2, 1), (1, 0), -9)}
    )
    pooled = [e for e in sequential(tree).equilibria if e.payoffs == (0, 0)]
    assert pooled
    assert all(Fraction(1, 3) <= e.strategies[1]["Go"][0] <= Fraction(2, 3) for e in pooled)


def test_a_nash_outcome_is_refuted_by_a_dominated_threat():
    def reply(gain):
        return choice("2", {"Fight": (0, 0), "Share": (gain, 1)}, knows="in")

    solution = sequential(Tree(choice("1", {"Out": (1, 2), "A": reply(2), "B": reply(2)})))
    assert plays(solution) == {"A Share", "B Share"}
    assert solution.to_dict()["remarks"] == [
        "No sequential equilibrium supports 1 Nash outcome paying (1, 2)."
    ]


def test_only_trembling_hand_fears_its_own_mistakes():
    # Doing it oneself weakly dominates delegating, but one's own slip would cost more.
    own = choice("1", {"good": (1, 1), "bad": (-5, 0)})
    other = choice("2", {"good": (1, 1), "bad": (0, 0)})
    tree = Tree(choice("1", {"Do": own, "Delegate": other}))
    assert plays(quasi_perfect(tree)) == {"Do good good"}
    assert plays(trembling_hand(tree)) == {"Delegate good good"}
    assert plays(sequential(tree)) == {"Do good good", "Delegate good good"}


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_third_player_who_is_indifferent_only_without_trembles(solve):
    """1 and 2 play matching pennies. 3's Risky ties with Safe unless 1 slips into Off."""

    def second(first):
        def third(side):
            won = {side: 1, "Off": -9}.get(first, -1)
            paid = {"Safe": 0, "Risky": -(first == "Off")}
            return choice("3", {k: (won, -won, own) for k, own in paid.items()}, knows="z")

        return choice("2", {side: third(side) for side in "HT"}, knows="y")

    found = plays(solve(Tree(choice("1", {k: second(k) for k in ("H", "T", "Off")}))))
    if solve is sequential:
        assert "1/2H 1/2T 1/2H 1/2T Safe" in found
    else:
        assert not any("Risky" in each for each in found)


def assert_perturbed_equilibrium(layout, trembling, own_trembles):
    """The definitions of Selten and of van Damme, at one small ε."""
    epsilon = Fraction(1, 10**15)

    def at(polynomial):
        return sum(int(c) * epsilon**k for k, c in enumerate(polynomial.coeffs()))

    near = Play(layout, [at(top) / at(bottom) for top, bottom in trembling])
    limit, beliefs = limit_of(layout, trembling)
    assert min(near.policy, default=1) > 0
    for own, moves in enumerate(layout.moves_at):
        player, belief = layout.owners[own], near.bayes[own]
        assert sum(near.policy[move] for move in moves) == 1
        assert all(abs(p - beliefs[own].get(node, 0)) < 1e-9 for node, p in belief.items())
        if own_trembles:
            gains = near.gains(own, belief)
            assert all(g == max(gains) for g, m in zip(gains, moves, strict=True) if limit[m])
        else:
            mine = layout.tree.moves_of(player)
            steady = [limit[m] if m in mine else p for m, p in enumerate(near.policy)]
            assert Play(layout, steady).better_plan(player, belief).gain == 0


@settings(max_examples=20)
@given(trees(depth=4), st.booleans(), st.integers(0, 99))
def test_pivoting_meets_the_definitions(tree, own_trembles, seed):
    layout, random = Layout(tree), Random(seed)
    defaults = [random.choice(moves) for moves in layout.moves_at]
    trembling = by_pivoting(layout, defaults, own_trembles=own_trembles)
    assert_perturbed_equilibrium(layout, trembling, own_trembles)
    # The outcome of a sequential equilibrium must never be refuted.
    play = Play(layout, limit_of(layout, trembling)[0])
    assert sequential_with_outcome(play, [play], Effort())


@settings(max_examples=15)
@given(trees(players=3, depth=4, hidden=0, payoffs=(0, 1)), st.booleans())
def test_induction_meets_the_definitions(tree, own_trembles):
    layout = Layout(tree)
    trembling = by_induction(layout, own_trembles=own_trembles)
    assert_perturbed_equilibrium(layout, trembling, own_trembles)


@settings(max_examples=14)
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 2, 3]), st.sampled_from(SOLVERS))
def test_every_answer_is_verified_with_and_without_its_beliefs(seed, players, solve):
    tree = random_tree(seed, players=players)
    solution = solve(tree)
    assert solution.equilibria
    for each in solution.equilibria[:4]:
        assert each.regret <= (0 if each.exact else 1e-9)
        assert all(verify(tree, each).tests.values())
        assert verify(tree, each.strategies).tests["sequential"]


@settings(max_examples=5)
@given(st.integers(0, 10**6), st.sampled_from([2, 3]))
def test_no_pure_equilibrium_of_random_trembles_is_missed(seed, players):
    tree, random = random_tree(seed, players=players, hidden=0.7), Random(seed)
    layout, solution = Layout(tree), sequential(tree)
    assert "Every pure one" in solution.gap or solution.complete
    found = {tuple(each.policy) for each in solution.equilibria}
    for _, moves in zip(range(64), product(*layout.moves_at), strict=False):
        play = Play(layout, [Fraction(move in moves) for move in range(layout.size)])
        for _ in range(4):
            orders = [0 if p else random.randint(1, 3) for p in play.policy]
            factors = [p or Fraction(random.randint(1, 4)) for p in play.policy]
            beliefs = layout.limit_beliefs(orders, factors)
            if not any(play.better_action(own, belief).gain for own, belief in beliefs.items()):
                assert tuple(play.policy) in found


@pytest.mark.parametrize("solve", SOLVERS)
def test_units_change_nothing(solve):
    for seed in range(3):
        plain = random_tree(seed, payoffs=(0, 3))
        parts = ("players", "sets", "outcomes", "owners", "set_menus", "menus")
        scaled = Tree.from_arrays(
            **{name: getattr(plain, name) for name in parts},
            numerators=plain.numerators * [10**12, 3],
            denominator=7,
        )
        assert plays(solve(scaled)) == plays(solve(plain))


def chain(depth, tie):
    node = (0, 0)
    for k in range(depth):
        node = choice("12"[k % 2], {"Stop": (0, 0) if tie else (k + 1, k + 1), "Go": node})
    return Tree(node)


def test_deep_trees_need_no_recursion():
    assert trembling_hand(chain(1100, tie=False)).complete
    tied = chain(1100, tie=True)
    assert len(sequential(tied).equilibria) == 1
    with pytest.raises(InputError, match="1,100 is over the limit"):
        quasi_perfect(tied)


def test_limits_and_recall(monkeypatch):
    forgot = choice("1", {"l": (0,), "r": (1,)}, knows="lost")
    with pytest.raises(InputError, match=r"imperfect recall.*'lost'"):
        sequential(Tree(choice("1", {"a": forgot, "b": forgot})))
    monkeypatch.setattr(beliefs, "MAX_SEARCHED_NODES", 5)
    assert "more than one" in sequential(cases.beer_quiche()).gap
    with pytest.raises(InputError, match="9 nodes and 6 moves"):
        sequential(cases.horse())


def test_a_stopped_search_claims_nothing():
    solution = ludens.solve(cases.beer_quiche(), concept="sequential", time_limit=1e-9)
    assert (solution.stopped, solution.complete, solution.gap) == ("time limit", False, "")
