import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ludens
from ludens import InputError, Tree, chance, choice, solve
from ludens.equilibria.trees import enumeration, lemke, one_equilibrium, sequence_programs
from ludens.equilibria.trees import nash as solving
from ludens.runtime.budget import TIME_LIMIT, current_budget
from tests.equilibria.trees import oracles
from tests.games.trees.generators import random_tree, trees

PERFECT = "subgame-perfect"


def policies(solution):
    return {tuple(map(str, each.policy)) for each in solution.equilibria}


def expected(*lines):
    return {tuple(line.split()) for line in lines}


def test_a_zero_payoff_on_the_way_changes_nothing():
    first = choice("B", {"h": (1, -1), "t": (-1, 1)}, knows="", payoffs=(0, 0))
    second = choice("B", {"h": (-1, 1), "t": (1, -1)}, knows="")
    tree = Tree(choice("A", {"h": first, "t": second}))
    for method in ("auto", "linear-program", "lemke", "logit"):
        assert policies(solve(tree, method=method)) == expected("1/2 1/2 1/2 1/2")


def test_play_off_the_path_supports_the_equilibrium():
    tree = Tree(choice("A", {"in": choice("B", {"l": (1, 1), "r": (-1, 2)}), "out": (0, 0)}))
    everything = solve(tree)
    assert policies(everything) == expected("0 1 0 1", "0 1 1/2 1/2")
    assert everything.complete
    assert everything.segments == ((0, 1),)
    assert [each.tags for each in everything.equilibria] == [(PERFECT,), ()]
    for method in ("lemke", "logit", "backward-induction"):
        assert oracles.is_nash(tree, solve(tree, method=method).equilibria[0].policy)


def test_noisy_commitment():
    def seen(odds, left, right):
        replies = (choice("B", {"s": left, "c": right}, knows=signal) for signal in "sc")
        return chance(dict(zip("sc", zip(odds, replies, strict=True), strict=True)))

    moves = {
        "S": seen(["99/100", "1/100"], (5, 2), (3, 1)),
        "C": seen(["1/100", "99/100"], (6, 3), (4, 4)),
    }
    assert policies(solve(Tree(choice("A", moves)))) == expected(
        "0 1 0 1 0 1", "1/100 99/100 25/49 24/49 0 1", "99/100 1/100 1 0 24/49 25/49"
    )


@pytest.mark.parametrize("players", [["A", "B"], ["B", "A"], ["Idle", "B", "A"]])
def test_the_linear_program_with_forced_moves_and_idle_players(players):
    def paid(amount):
        return [{"A": amount, "B": -amount}.get(name, 0) for name in players]

    def solved(root):
        return solve(Tree(root, players), method="linear-program").equilibria[0].payoffs

    def reply(left, right):
        ends = {"l": paid(left), "r": choice("A", {"on": paid(right)})}
        return choice("B", ends, knows="")

    hidden = choice("A", {"on": choice("A", {"t": reply(3, 0), "b": reply(0, 1)})})
    assert solved(hidden) == tuple(paid(F(3, 4)))
    if len(players) == 2:
        assert solved(choice("A", {"on": paid(2)})) == tuple(paid(2))
        assert solved(choice("B", {"l": paid(2), "r": paid(1)})) == tuple(paid(1))


def test_goofspiel_with_four_cards_is_fair():
    (found,) = solve(oracles.goofspiel(4), method="linear-program").equilibria
    assert abs(found.payoffs[0]) < 1e-12
    assert found.regret < 1e-12


def test_kuhn_poker_has_one_segment_of_bluffing_rates():
    solution = solve(oracles.kuhn_poker())
    assert solution.complete
    assert solution.segments == ((0, 1),)
    assert {each.strategies[0]["0"][1] for each in solution.equilibria} == {0, F(1, 3)}
    assert {each.payoffs[0] for each in solution.equilibria} == {F(-1, 18)}


def test_an_empty_threat_is_named():
    reply = choice("Incumbent", {"Fight": (-1, -1), "Share": (1, 1)}, knows="entry")
    threat = solve(Tree(choice("Entrant", {"Out": (0, 2), "In": reply}))).equilibria[0]
    assert threat.notes == (
        "Empty threat: at 'entry', Incumbent plans 'Fight', but 'Share' would pay 1 instead of "
        "-1 there.",
    )


def test_free_play_is_completed_to_be_subgame_perfect():
    # B's threat is credible only if A, who stays out, would break its own later tie against B.
    last = choice("A", {"kind": (3, 3), "cruel": (3, -1)})
    reply = choice("B", {"stop": (-1, 0), "go": last})
    solution = solve(Tree(choice("A", {"out": (0, 0), "in": reply})))
    assert ("1", "0", "1/4", "3/4", "3/4", "1/4") in policies(solution)
    assert all(PERFECT in each.tags for each in solution.equilibria)


def test_an_equilibrium_is_kept_if_time_ends_while_it_is_completed(monkeypatch):
    def run_out(*_):
        monkeypatch.setattr(type(current_budget()), "stopped", TIME_LIMIT)
        current_budget().check()

    monkeypatch.setattr(solving, "settle", run_out)
    entry = choice("A", {"out": (0, 2), "in": choice("B", {"fight": (-1, -1), "share": (1, 1)})})
    solution = solve(Tree(entry), method="lemke")
    assert (solution.stopped, solution.complete) == (TIME_LIMIT, False)
    assert [each.regret for each in solution.equilibria] == [0]


@settings(max_examples=12)
@given(trees() | trees(hidden=0) | trees(players=3, hidden=0.2) | trees(players=1))
def test_lists_agree_with_brute_force(tree):
    assume(tree.policy_size <= 14)
    solution = solve(tree)
    for each in solution.equilibria[-6:]:
        slack = 0 if each.exact else 1e-6
        assert oracles.is_nash(tree, each.policy, slack=slack)
        assert (PERFECT in each.tags) == oracles.is_subgame_perfect(tree, each.policy, slack)
        assert each.tags or each.notes
    paid = {each.payoffs for each in solution.equilibria}
    for play in oracles.pure_plays(tree, oracles.player_sets(tree)):
        if oracles.is_nash(tree, list(play.values())):
            assert tuple(oracles.worth(tree, play, 0, k) for k in range(len(tree.players))) in paid


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_the_sequence_form_methods_are_exact_and_agree(seed):
    tree = random_tree(seed, depth=5, zero_sum=True)
    first, second = (solve(tree, method=m).equilibria[0] for m in ("linear-program", "lemke"))
    assert (first.exact, second.exact) == (True, True)
    assert first.payoffs == second.payoffs
    assert solve(random_tree(seed, depth=4, payoffs=(0, 1)), method="lemke").equilibria[0].exact


@pytest.mark.parametrize("method", ["auto", "lemke", "logit"])
def test_units_change_no_answer(method):
    def game(a, b):
        def pay(x, y):
            return a * x + b, y / F(a) - b

        def reply(*cells):
            return choice("B", dict(zip("lr", (pay(*c) for c in cells), strict=True)), knows="")

        moves = {"t": reply((3, 1), (0, 0)), "b": reply((0, 0), (1, 4)), "out": pay(2, 2)}
        return Tree(choice("A", moves))

    assert policies(solve(game(1, 0), method=method)) == policies(
        solve(game(10**20, -7), method=method)
    )


def test_large_trees_get_one_equilibrium_and_say_so():
    for tree, method in [
        (oracles.kuhn_poker(13), "linear-program"),
        (oracles.kuhn_poker(8, bonus=F(1, 4)), "lemke"),
        (random_tree(3, players=3, depth=5, hidden=1), "subgames"),
    ]:
        solution = solve(tree)
        assert (solution.method, solution.complete) == (method, False)
        assert "one equilibrium" in solution.gap or solution.every_pure_outcome
        assert solution.equilibria[0].regret <= (1e-6 if method == "logit" else 0)


def test_floats_give_way_to_fractions_when_they_miss_the_tolerance(monkeypatch):
    monkeypatch.setattr(sequence_programs, "MAX_CHEAP_SEQUENCES", 0)
    tree = oracles.kuhn_poker(7)
    rough = solve(tree).equilibria[0]
    monkeypatch.setattr(one_equilibrium, "is_equilibrium", lambda *_: False)
    fine = solve(tree).equilibria[0]
    assert (fine.exact, rough.exact) == (True, False)
    assert rough.payoffs[0] == pytest.approx(float(fine.payoffs[0]), abs=1e-12)


@pytest.mark.parametrize("astray", [lambda *_: None, lambda table, _: np.zeros(len(table), bool)])
def test_the_exact_path_takes_over_from_lost_floats(monkeypatch, astray):
    monkeypatch.setattr(lemke, "_float_path", astray)
    assert solve(oracles.kuhn_poker(4, bonus=F(1, 4)), method="lemke").equilibria[0].regret == 0


def test_floats_steer_lemke_s_path(monkeypatch):
    monkeypatch.delattr(lemke, "lemke")
    assert solve(oracles.kuhn_poker(9, bonus=F(1, 4)), method="lemke").equilibria[0].regret == 0


def test_a_long_path_is_left_for_one_from_a_better_prior(monkeypatch):
    monkeypatch.delattr(lemke, "lemke")
    monkeypatch.setattr(lemke, "_FEW_PIVOTS", 1)
    assert solve(oracles.kuhn_poker(12, bonus=F(1, 4)), method="lemke").equilibria[0].regret == 0


def test_a_list_that_is_cut_short_is_not_complete(monkeypatch):
    monkeypatch.setattr(enumeration, "MAX_EQUILIBRIA", 2)
    solution = solve(oracles.ultimatum(2))
    assert not solution.complete
    assert solution.gap
    assert solve(oracles.ultimatum(2), method="enumeration").complete


def test_the_time_limit_is_reported():
    solution = solve(oracles.kuhn_poker(8, bonus=1), time_limit=1e-6)
    assert (solution.stopped, solution.complete) == ("time limit", False)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("linear-program", "same sum"),
        ("backward-induction", "perfect information"),
        ("best-reply", "one player"),
        ("lemke-howson", "lemke"),
    ],
)
def test_a_method_that_does_not_fit_is_refused(method, message):
    with pytest.raises(InputError, match=message):
        solve(oracles.kuhn_poker(bonus=1), method=method)


def test_tables_and_trees_take_each_other_s_concepts():
    assert len(solve("stag-hunt", concept=PERFECT).equilibria) == 3
    assert solve(oracles.ultimatum(1), concept="maximin").game.shape == (2, 4)


def test_the_answer_as_json_and_as_text():
    solution = solve(oracles.ultimatum(2))
    first = json.loads(json.dumps(solution.to_dict()))["equilibria"][0]
    assert [len(own) for own in first["strategies"]] == [1, 3]
    assert first["regret"] == "0"
    assert "Empty threat" in str(solve(oracles.ultimatum(1)))


# The payoffs of the solutions that the sources give.
@pytest.mark.parametrize(
    ("name", "concept", "payoffs"),
    [
        ("books/myerson1991/fig2_1", "nash", {"1/3 -1/3"}),
        ("journals/other/reiley2008/fig1", "nash", {"1/3 -1/3"}),
        ("books/shohamleytonbrown2008/fig5_2", "nash", {"3 8", "5 5"}),
        ("books/shohamleytonbrown2008/fig5_2", PERFECT, {"3 8"}),
        ("books/shohamleytonbrown2008/fig5_9", PERFECT, {"1 0"}),
        ("books/shohamleytonbrown2008/fig6_2", PERFECT, {"-6 -6"}),
        ("journals/ijgt/selten1975/fig1", "nash", {"1 1 1", "3 2 2"}),
    ],
)
def test_textbook_games(public_data, name, concept, payoffs):
    solution = solve(public_data / f"game-files/gambit/catalog/{name}.efg", concept=concept)
    assert {" ".join(map(str, each.payoffs)) for each in solution.equilibria} == payoffs


def test_leduc_poker(public_data):
    tree = ludens.load(public_data / "game-files/open-spiel/leduc_poker.efg")
    (found,) = solve(tree, method="linear-program").equilibria
    assert found.payoffs[0] == pytest.approx(-0.085606424, abs=1e-8)
    assert np.isclose(found.regret, 0, atol=1e-9)
    assert found.policy[found.policy > 0].min() > 1e-9


def test_corners_of_the_table_that_are_none_of_the_tree_never_enter_a_list():
    # 2 keeps 1 out if its two threats add up to enough. In the table, 2/3 (Fight, Fight) with
    # 1/3 (Share, Share) is a corner. In the tree it lies midway between two others.
    def reply(name):
        return choice("2", {"Fight": (-1, 0), "Share": (2, 0)}, knows=name)

    tree = Tree(choice("1", {"Out": (0, 0), "In": chance({k: ("1/2", reply(k)) for k in "ab"})}))
    fights = {tuple(e.policy[2::2]) for e in solve(tree).equilibria if e.policy[0]}
    assert fights == {(1, 1), (1, F(1, 3)), (F(1, 3), 1)}
