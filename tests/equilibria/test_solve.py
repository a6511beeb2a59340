import copy
import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import ludens
from ludens import InputError, NormalForm
from ludens.equilibria import listing, nash
from ludens.equilibria.nash import METHODS
from ludens.kinds import normal_form, tree, typed
from ludens.runtime.budget import TIME_LIMIT, Stopped, current_budget, limited
from tests.generators import games

CONCEPTS = [*(normal_form.KIND.solvers | tree.KIND.solvers | typed.KIND.solvers)]
ONLY_TYPED = dict.fromkeys(
    typed.KIND.solvers.keys() - normal_form.KIND.solvers.keys(), "unknown-opponent"
)
TIED = [[-1, -1, -1], [0, 0, 0], [-1, -1, -10000]]
KNOWN = [
    ("prisoners-dilemma", {"0 1 | 0 1"}),
    ("deadlock", {"0 1 | 0 1"}),
    ("stag-hunt", {"1 0 | 1 0", "0 1 | 0 1", "2/3 1/3 | 2/3 1/3"}),
    ("chicken", {"1 0 | 0 1", "0 1 | 1 0", "9/10 1/10 | 9/10 1/10"}),
    ("hawk-dove:value=2,cost=6", {"1 0 | 0 1", "0 1 | 1 0", "2/3 1/3 | 2/3 1/3"}),
    ("split-or-steal", {"1 0 | 0 1", "0 1 | 1 0", "0 1 | 0 1"}),
    ("matching-pennies", {"1/2 1/2 | 1/2 1/2"}),
    ("battle-of-the-sexes", {"1 0 | 1 0", "0 1 | 0 1", "3/5 2/5 | 2/5 3/5"}),
    ([TIED, TIED], {"0 1 0 | 1 0 0", "0 1 0 | 0 1 0", "0 1 0 | 0 0 1"}),
    (
        [[[3, 3], [2, 5], [0, 6]], [[3, 2], [2, 6], [3, 1]]],
        {"0 1/3 2/3 | 1/3 2/3", "4/5 1/5 0 | 2/3 1/3", "1 0 0 | 1 0"},
    ),
    ([[[-3, 3], [-3, 5]], [[2, 7], [4, 2]]], {"0 1 | 1 0", "2/7 5/7 | 1 0"}),
    (np.zeros((2, 2, 2)), {"1 0 | 1 0", "1 0 | 0 1", "0 1 | 1 0", "0 1 | 0 1"}),
    ([[[1, 2, 3]], [[5, 5, 4]]], {"1 | 1 0 0", "1 | 0 1 0"}),
    (NormalForm([[1, 3, 3]]), {"0 1 0", "0 0 1"}),
]


def written(solution):
    equilibria = solution.to_dict()["equilibria"]
    return [" | ".join(map(" ".join, record["strategies"])) for record in equilibria]


def random_table(size, values=1000):
    return np.random.default_rng(size).integers(0, values, (2, size, size))


@pytest.mark.parametrize(("game", "expected"), KNOWN)
def test_known_equilibria(game, expected):
    solution = ludens.solve(game)
    assert solution.complete
    assert sorted(written(solution)) == sorted(expected)
    assert {record["regret"] for record in solution.to_dict()["equilibria"]} == {"0"}


@pytest.mark.parametrize(("scale", "shift"), [(Fraction(1, 10**12), 0), (10**12, 0), (1, 10**9)])
@pytest.mark.parametrize("table", [random_table(4, 3), random_table(12), random_table(121)])
def test_units_change_nothing(table, scale, shift):
    plain = ludens.solve(table)
    changed = ludens.solve(table.astype(object) * scale + shift)
    assert written(changed) == written(plain)
    assert [e.tags for e in changed.equilibria] == [e.tags for e in plain.equilibria]


def test_a_float_is_its_shortest_decimal():
    # In binary these payoffs are unevenly spaced, which would move the equilibrium.
    table = [[1e9 + 0.3, 1e9], [1e9 + 0.1, 1e9 + 0.2]]
    assert "1/2 1/2 | 1/2 1/2" in written(ludens.solve([table, np.transpose(table)]))


@settings(max_examples=20)
@given(games(actions=(1, 3)))
def test_every_method_finds_an_equilibrium(game):
    for method in set(METHODS) - {"pure", "linear-program"}:
        solution = ludens.solve(game, method=method)
        assert solution.equilibria, method
        assert all(record.regret <= 3e-6 for record in solution.equilibria)


@pytest.mark.parametrize("concept", CONCEPTS)
def test_every_concept_has_the_promised_keys(concept):
    game = ONLY_TYPED.get(concept, "chicken")
    answer = json.loads(json.dumps(ludens.solve(game, concept=concept).to_dict()))
    assert isinstance(answer["complete"], bool)
    assert all({"strategies", "payoffs", "regret"} <= set(e) for e in answer["equilibria"])
    assert answer["settings"]["concept"] == concept


def test_the_order_does_not_depend_on_the_workers():
    table = random_table(14, 3)
    assert ludens.solve(table, workers=1).to_dict() == ludens.solve(table, workers=3).to_dict()


def test_swapping_the_players_swaps_the_strategies():
    table = np.random.default_rng(0).integers(0, 9, (2, 9, 16))
    wide, tall = ludens.solve(table), ludens.solve(table[::-1].swapaxes(1, 2))
    assert {e.strategies for e in wide.equilibria} == {e.strategies[::-1] for e in tall.equilibria}


def test_a_large_game_says_that_its_list_may_be_incomplete():
    solution = ludens.solve(random_table(300))
    assert (solution.complete, solution.method, solution.exact) == (False, "lemke-howson", True)
    assert solution.equilibria
    assert "may be missing" in str(solution)


def test_structure_lets_a_large_game_be_solved_in_full():
    solution = ludens.solve("travellers-dilemma")
    assert solution.complete
    assert [record.payoffs for record in solution.equilibria] == [(2, 2)]


def test_both_kinds_of_dominance_leave_the_right_actions():
    table = ludens.load("travellers-dilemma").numerators
    padded = np.pad(table, [(0, 0), (2, 0), (3, 0)], constant_values=-9)
    padded[0, 2:, :3] = padded[1, :2, 3:] = 0
    (only,) = (solution := ludens.solve(padded)).equilibria
    assert (solution.complete, only.payoffs) == (True, (2, 2))


def test_a_regular_optimum_of_a_zero_sum_game_is_the_only_one():
    assert ludens.solve("rock-paper-scissors", method="linear-program").complete
    assert not ludens.solve(
        [[[1, 1], [0, 0]], [[-1, -1], [0, 0]]], method="linear-program"
    ).complete


def test_the_time_limit_hands_back_a_list_marked_incomplete():
    solution = ludens.solve([np.eye(30)] * 2, method="enumeration", time_limit=0.3)
    assert (solution.complete, solution.stopped) == (False, "time limit")
    assert sum(record.pure for record in solution.equilibria) == 30
    assert solution.components is None


@pytest.mark.parametrize("concept", CONCEPTS)
def test_an_interrupted_concept_still_gives_a_result(concept):
    with limited() as budget:
        budget.interrupt.set()
        result = ludens.solve(ONLY_TYPED.get(concept, random_table(9)), concept=concept)
    assert result.stopped == "interrupted" or result.to_dict()["complete"]
    assert str(result)


# Minors give no pure equilibrium first, so a symmetric one joins the list when it is full.
@pytest.mark.parametrize(("by_minors", "listed"), [(False, 5), (True, 6)])
def test_a_full_list_is_not_complete(by_minors, listed, monkeypatch):
    monkeypatch.setattr("ludens.equilibria.two_players.minors.are_few", lambda *_: by_minors)
    monkeypatch.setattr(listing, "MAX_LISTED_PROBABILITIES", 40)
    solution = ludens.solve([np.eye(4)] * 2)
    assert (solution.complete, len(solution.equilibria)) == (False, listed)
    assert "limit of 5" in solution.gap


def test_a_solvers_wrong_answer_is_never_listed(monkeypatch):
    monkeypatch.setattr(nash, "lemke_howson", lambda game: ((1, 0), (1, 0)))
    solution = ludens.solve("matching-pennies", method="lemke-howson")
    assert solution.equilibria == ()
    assert solution.closest.regret == 2


def test_every_published_table_is_solved(public_data):
    counts = {}
    for path in (public_data / "game-files").rglob("*.nfg"):
        if len((game := ludens.load(path)).players) == 2:
            solution = ludens.solve(game)
            assert solution.complete, path
            counts[path.stem] = len(solution.equilibria)
    stated = {"6x6_game_with_75_eq": 75, "winkels": 12, "8x8": 5, "coord3": 7, "coord4": 15}
    assert {name: counts[name] for name in stated} == stated


@pytest.mark.parametrize("concept", ["nash", "maximin"])
def test_no_method_means_the_default(concept):
    given = ludens.solve("stag-hunt", concept=concept, method=None)
    assert given.to_dict() == ludens.solve("stag-hunt", concept=concept).to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"concept": "nahs"}, "Did you mean 'nash'"),
        ({"method": "lemke"}, "Did you mean 'lemke-howson'"),
        ({"method": "linear-program"}, "same sum"),
        ({"tolerance": 0}, "positive number"),
        ({"tolerance": float("nan")}, "positive number"),
        ({"leader": "Row"}, "--leader does not apply .* It is for the concept 'stackelberg'"),
        ({"concept": "maximin", "method": "cfr"}, "--method does not apply to the concept"),
        ({"method": "pure", "iterations": 5}, "--iterations does not apply to the method 'pure'"),
        ({"method": "outcome-sampling", "exploitability": 1}, "without sampling"),
        ({"policy": "a.csv"}, "for the equilibria of a tree"),
        ({"concept": "ex-post"}, "private types, and this is a table"),
        ({"time_limit": -1}, "positive number"),
        ({"workers": 0}, "whole number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        ludens.solve("chicken", **options)


def test_a_misspelt_method_for_a_tree_may_be_one_of_regret_minimisation():
    with pytest.raises(InputError, match="Did you mean 'discounted-cfr'"):
        ludens.solve("kuhn", method="discount-cfr")


def test_sampling_heeds_the_kind_of_a_table():
    options = {"method": "outcome-sampling", "iterations": 50, "seed": 1}
    told = ludens.solve([[1, 0], [0, 2]], kind="zero-sum", **options)
    whole = ludens.solve([[[1, 0], [0, 2]], [[-1, 0], [0, -2]]], **options)
    assert told.to_dict() == whole.to_dict()


def test_two_player_methods_refuse_three():
    with pytest.raises(InputError, match="for two players"):
        ludens.solve(NormalForm(np.zeros((3, 2, 2, 2))), method="enumeration")


def test_moderate_games_load_no_heavy_library():
    program = """
import ludens, numpy, sys
print(ludens.solve('random:size=11'), ludens.solve('travellers-dilemma'), ludens.solve('kuhn'))
print(ludens.solve(ludens.NormalForm(numpy.random.default_rng(0).integers(0, 99, (3, 7, 7, 7)))))
print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert not {"numba", "scipy", "matplotlib", "polars"} & set(done.stdout.split())


def test_a_trial_of_enumeration_leaves_time_to_find_one_equilibrium(monkeypatch):
    allowed = []

    def endless(_, *, trial):
        allowed.append(current_budget().remaining)
        raise Stopped(TIME_LIMIT)

    monkeypatch.setattr(nash.Enumeration, "profiles", endless)
    solution = ludens.solve(random_table(25), time_limit=1000)
    assert allowed[0] <= 500
    assert (solution.method, solution.stopped, solution.complete) == ("lemke-howson", None, False)
    assert solution.equilibria


@pytest.mark.parametrize(
    ("game", "concept"),
    [("stag-hunt", concept) for concept in normal_form.KIND.solvers]
    + [("sheriffs-dilemma", concept) for concept in typed.KIND.solvers if "ratio" not in concept]
    + [("unknown-opponent", "competitive-ratio")],
)
def test_every_concept_returns_a_solution(game, concept):
    solution = ludens.solve(game, concept=concept)
    assert type(solution) is ludens.Solution
    assert solution.concept in (concept, "bayes-nash")
    assert len(solution.to_dict()["equilibria"]) == len(solution.equilibria)
    assert all(
        each.strategies and each.payoffs and each.regret >= 0 for each in solution.equilibria
    )
    assert solution.summary()
    assert copy.deepcopy(solution).to_dict() == solution.to_dict()
