from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, TypedGame, load, solve
from ludens.equilibria.typed.adversaries import Adversaries
from ludens.equilibria.typed.criteria import assess
from tests.equilibria.typed.oracle import CAUTIOUS, gain, holds, pure_profiles, random_game

LEFT, RIGHT = [[2, 1], [2, 1]], [[1, 2], [1, 2]]
PENNIES = np.array([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]])


def found(game, concept, **options):
    return {each.strategies for each in solve(game, concept=concept, **options).equilibria}


@pytest.mark.parametrize(
    ("concept", "top", "guarantee"),
    [
        ("safety-level", "1/8", "11/4"),
        ("minimax-regret", "3/4", "3/2"),
        ("competitive-ratio", "9/17", "11/17"),
    ],
)
def test_the_unknown_opponent(concept, top, guarantee):
    answer = solve("unknown-opponent", concept=concept).to_dict()
    [only] = answer["equilibria"]
    assert answer["complete"]
    assert only["strategies"] == [[[top, str(1 - F(top))]], [["1", "0"], ["0", "1"]]]
    assert (only["guarantees"][0], only["regret"]) == ([guarantee], "0")


@pytest.mark.parametrize(
    ("corner", "second", "ex_post", "dominant"),
    [(1, RIGHT, 0, 0), (1, LEFT, 1, 0), (4, LEFT, 1, 1)],
)
def test_its_variations(corner, second, ex_post, dominant):
    row = [[8, corner], [2, 3]]
    game = TypedGame([[row, LEFT], [row, second]], [[0, 0], [0, 1]])
    for concept, count in ("ex-post", ex_post), ("dominant", dominant):
        answer = solve(game, concept=concept)
        assert answer.complete
        assert [e.strategies for e in answer.equilibria] == [(((1, 0),), ((1, 0), (1, 0)))] * count
        assert ("equilibrium exists" in answer.summary()) == (not count)


@pytest.mark.parametrize(
    ("concept", "regret"),
    [
        ("dominant", 2),
        ("ex-post", 2),
        ("safety-level", F(7, 4)),
        ("minimax-regret", F(1, 2)),
        ("competitive-ratio", F(11, 17) - F(1, 3)),
        ("bayes-nash", 1),
    ],
)
def test_the_check_measures_a_wrong_profile_by_its_own_criterion(concept, regret):
    game = load("unknown-opponent:left=1/8")
    assert assess(game, concept, (((1, 0),), ((1, 0), (0, 1)))).gains == ((regret,), (0, 0))


@pytest.mark.parametrize("concept", CAUTIOUS)
@pytest.mark.parametrize(
    ("shape", "kinds", "high"),
    [((2, 2), (2, 2), 3), ((3, 2), (1, 3), 999), ((2, 2, 2), (2, 1, 2), 9)],
)
def test_one_is_found_and_so_is_every_pure_one(concept, shape, kinds, high):
    game = random_game(1, shape, kinds, high)
    answer = solve(game, concept=concept)
    assert answer.equilibria
    assert all(holds(game, concept, each.strategies) for each in answer.equilibria)
    pure = {each.strategies for each in answer.equilibria if each.pure}
    assert pure == {each for each in pure_profiles(game) if holds(game, concept, each)}


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([((2, 2), (1, 2)), ((2, 2, 2), (1, 1, 2))]))
def test_dominant_implies_ex_post_which_implies_the_rest(seed, size):
    game = random_game(seed, *size, 2)
    ex_post = found(game, "ex-post")
    assert found(game, "dominant") <= ex_post
    assert {each for each in pure_profiles(game) if holds(game, "ex-post", each)} <= ex_post
    for profile in ex_post:
        assert all(holds(game, concept, profile) for concept in CAUTIOUS)


@pytest.mark.parametrize("concept", [*CAUTIOUS, "bayes-nash"])
def test_slopes_are_derivatives(concept):
    system = Adversaries(random_game(0, (2, 3, 2), (2, 1, 2), 9, prior=True), concept)
    point = np.random.default_rng(0).random(len(system.owner))
    steps = 1e-6 * np.eye(len(point))
    differences = [(system.values(point + h) - system.values(point - h)) / 2e-6 for h in steps]
    assert system.linearized(point)[1] == pytest.approx(np.transpose(differences), abs=1e-6)


def test_an_irrational_equilibrium_is_marked_and_long_fractions_are_found():
    answers = [solve(random_game(s, (3, 2), (2, 2), 10**4), concept=CAUTIOUS[1]) for s in (0, 1)]
    listed = [each for answer in answers for each in answer.equilibria]
    assert any(not each.exact and each.regret < 1e-9 for each in listed)
    assert any(each.exact and each.strategies[0][0][0].denominator > 10**4 for each in listed)
    assert not any(answer.complete for answer in answers if not answer.exact)


@pytest.mark.parametrize("concept", CAUTIOUS)
def test_units_change_nothing(concept):
    game = random_game(2, (2, 2), (2, 2), 9)
    shift = 0 if concept == "competitive-ratio" else -(10**9)
    assert found(TypedGame(game.payoffs / 10**12 + shift, game.types), concept) == found(
        game, concept
    )


def test_a_mixed_equilibrium_to_which_no_path_leads_is_found():
    meeting = np.array([[[2, 0], [0, 1]]] * 2)
    game = TypedGame([meeting, meeting + 1], [[0, 0], [0, 0]])
    assert (((F(1, 3), F(2, 3)),),) * 2 in found(game, "safety-level")


@pytest.mark.parametrize("players", [2, 3])
def test_mixed_ex_post_equilibria_are_found_or_ruled_out(players):
    def game(second):
        states = np.array([PENNIES, second])
        if players == 3:
            extra = np.broadcast_to([1, 0], (2, 1, 2, 2, 2))
            states = np.concatenate([np.repeat(states[..., None], 2, axis=-1), extra], axis=1)
        return TypedGame(states, [[0, 0]] * players)

    answer = solve(game(3 * PENNIES + 1), concept="ex-post")
    assert answer.complete
    assert [each.strategies[:2] for each in answer.equilibria] == [(((0.5, 0.5),),) * 2]
    tilted = solve(game([[[2, -1], [-1, 1]], PENNIES[1]]), concept="ex-post")
    assert (tilted.complete, tilted.equilibria) == (True, ())


def test_an_ex_post_equilibrium_inside_two_continua_is_found():
    # Row is indifferent. Column plays Left only if Top has at least, or at most, a third.
    zero = [[0, 0], [0, 0]]
    states = [[[[1, 0], [1, 5]], [[2, 0], [0, 1]]], [[[1, 5], [1, 0]], [[0, 2], [1, 0]]]]
    answer = solve(TypedGame(states, [[0, 0], [0, 0]]), concept="ex-post")
    assert answer.complete
    assert [e.strategies for e in answer.equilibria] == [(((F(1, 3), F(2, 3)),), ((1, 0),))]
    free = solve(TypedGame([[zero, LEFT], [zero, RIGHT]], [[0, 0], [0, 1]]), concept="ex-post")
    assert free.segments == ((0, 1),)
    assert "infinitely many" in free.summary()


def test_meet_or_avoid():
    answer = solve("meet-or-avoid")
    third, rest = F(1, 3), F(2, 3)
    assert answer.complete
    assert {each.strategies for each in answer.equilibria} == {
        (((1, 0),), ((1, 0), (0, 1))),
        (((rest, third),), ((rest, third), (0, 1))),
        (((third, rest),), ((0, 1), (rest, third))),
    }
    assert answer.equilibria[0].payoffs == (1, F(3, 2))


@pytest.mark.parametrize(("chance", "shoots"), [(0, {0}), (0.3, {0}), ("1/3", {0, 1}), (1, {1})])
def test_the_sheriff_shoots_from_a_third_and_impossible_types_add_nothing(chance, shoots):
    answer = solve(f"sheriffs-dilemma:criminal={chance}")
    assert answer.complete
    assert sorted(each.strategies[1][0][0] for each in answer.equilibria) == sorted(shoots)
    assert answer.equilibria[0].strategies[0] == ((1, 0), (0, 1))
    assert (None in answer.equilibria[0].guarantees[0]) == (chance in (0, 1))


@pytest.mark.parametrize("seed", range(8))
def test_listing_by_types_agrees_with_the_bayesian_normal_form(seed):
    game = random_game(seed, (2, 3), (2, 2), 3 if seed % 2 else 50, prior=True)
    listed = found(game, "bayes-nash")
    assert listed == found(game, "nash", method="enumeration")
    assert all(holds(game, "nash", each) for each in listed)


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [((3,), (2,)), ((2, 2, 2), (2, 1, 1)), ((3, 3, 3), (2, 2, 1)), ((3, 3), (4, 2))],
)
def test_bayes_nash_for_other_sizes(shape, kinds):
    game = random_game(0, shape, kinds, 20, prior=True)
    listed = found(game, "nash")
    assert listed
    assert all(holds(game, "nash", each) for each in listed)
    assert found(game, "nash", method="pure") <= listed


def test_the_oracle_can_fail():
    profile = (((1, 0),), ((1, 0), (0, 1)))
    assert gain(load("unknown-opponent"), "safety-level", profile, 0, 0) == pytest.approx(1.75)


def test_dominant_strategies_of_a_table():
    [only] = solve("prisoners-dilemma", concept="dominant").to_dict()["equilibria"]
    assert (only["strategies"], only["payoffs"]) == ([["0", "1"]] * 2, ["1", "1"])
    none = solve("stag-hunt", concept="dominant")
    assert (none.complete, none.equilibria) == (True, ())


def test_a_search_that_is_stopped_claims_nothing():
    answer = solve(random_game(0, (3, 3), (3, 3), 9), concept="ex-post", time_limit=1e-9)
    assert (answer.stopped, answer.complete) == ("time limit", False)
    assert "does not show" in answer.summary()


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("unknown-opponent", {}, "no prior.*safety-level"),
        ("unknown-opponent", {"concept": "correlated"}, "no prior"),
        ("unknown-opponent", {"method": "cfr"}, "no prior"),
        ("meet-or-avoid", {"concept": "competitive-ratio"}, "'Row' gets 0 in state 'Meet' from"),
        ("meet-or-avoid", {"concept": "ex-post", "method": "pure"}, "does not apply"),
        ("stag-hunt", {"concept": "ex-post"}, "this is a table"),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(InputError, match=message):
        solve(game, **options)


def test_other_concepts_take_the_tree_or_the_table():
    assert len(solve("meet-or-avoid", concept="subgame-perfect").equilibria) == 3
    assert solve("meet-or-avoid", concept="pareto").game.shape == (2, 4)
