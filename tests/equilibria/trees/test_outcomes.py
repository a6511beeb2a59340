"""One equilibrium for each outcome, where the equilibria are too many to list."""

from fractions import Fraction as F
from itertools import product
from math import prod
from pathlib import Path

import pytest

from ludens import Tree, chance, choice, load, solve
from ludens.equilibria.trees import enumeration, pure_outcomes, quantal_response, subgame_perfection
from ludens.runtime.limits import Limit
from tests.equilibria.trees import oracles
from tests.games.trees.generators import random_tree

HERE = Path(__file__).parent
PERFECT = "subgame-perfect"


def paid(solution):
    return [each.payoffs for each in solution.equilibria]


def repeated(table, times, earned=(0, 0), past=""):
    def after(a, b):
        total = earned[0] + table[a][b], earned[1] + table[b][a]
        return repeated(table, times - 1, total, f"{past}{a}{b}") if times > 1 else total

    actions = range(len(table))
    replies = {a: choice("B", {b: after(a, b) for b in actions}, knows=f"-{past}") for a in actions}
    return choice("A", replies)


def test_a_game_played_twice_can_begin_with_cooperation():
    solution = solve(HERE / "played-twice.efg", concept=PERFECT)
    assert paid(solution) == [(7, 7), (6, 6), (4, 4), (2, 2), (8, 3), (3, 8)]
    assert (solution.complete, solution.every_pure_outcome) == (False, True)
    assert solution.summary().startswith("Pure subgame-perfect equilibria have exactly 6 outcomes")


def test_votes_on_sharing_coins():
    names = ["A", "B", "C"]

    def vote(shares, ayes=0, voter=0):
        if voter == 3:
            return shares if ayes > 1 else (0, 0, 0)
        after = {"yes": vote(shares, ayes + 1, voter + 1), "no": vote(shares, ayes, voter + 1)}
        return choice(names[voter], after)

    offers = [own for own in product(range(4), repeat=3) if sum(own) == 3]
    tree = Tree(choice("A", {str(own): vote(own) for own in offers}), names)
    # Those who are offered nothing may vote either way, but one coin buys a vote for certain.
    expected = {(3, 0, 0), (2, 1, 0), (2, 0, 1)}
    assert set(paid(solve(tree, concept="backward-induction"))) == expected


@pytest.mark.parametrize(
    "options",
    [{"hidden": 0}, {"hidden": 0.25}, {"hidden": 0.25, "players": 3}, {"hidden": 0, "players": 3}],
)
def test_outcomes_agree_with_brute_force(monkeypatch, options):
    monkeypatch.setattr(subgame_perfection, "capacity", lambda _: 0)
    monkeypatch.setattr(enumeration, "MAX_SEARCHED_CELLS", 0)
    for seed in range(12):
        tree = random_tree(seed, payoffs=(0, 2), **options)
        sets = oracles.player_sets(tree)
        if prod(len(tree.moves_at(own)) for own in sets) > 150:
            continue
        plays = [list(play.values()) for play in oracles.pure_plays(tree, sets)]
        for concept, holds in (PERFECT, oracles.is_subgame_perfect), ("nash", oracles.is_nash):
            solution, players = solve(tree, concept=concept), range(len(tree.players))
            pure = [each for each in solution.equilibria if each.pure]
            assert solution.every_pure_outcome
            assert all(holds(tree, each.policy) for each in pure)
            assert {each.payoffs for each in pure} == {
                tuple(oracles.worth(tree, play, 0, k) for k in players)
                for play in plays
                if holds(tree, play)
            }


def test_the_symmetric_equilibrium_comes_first_even_if_it_is_mixed():
    solution = solve(Tree(repeated([[0, 3], [1, 2]], 3)))
    assert paid(solution)[0] == (F(9, 2), F(9, 2))


def test_jurors_keep_their_symmetric_mixed_equilibrium(public_data):
    first = solve(public_data / "game-files/gambit/contrib/jury_un.efg").equilibria[0]
    assert first.payoffs == pytest.approx([0.360499] * 3, abs=1e-6)


def test_that_no_pure_equilibrium_exists_is_said_first():
    def pennies(k):
        ends = {"h": (1, 0), "t": (0, 2)}, {"h": (0, 1), "t": (k, 0)}
        return choice("A", {a: choice("B", ends[a], knows=k) for a in (0, 1)})

    solution = solve(Tree(chance({k: ("1/12", pennies(k)) for k in range(1, 13)})))
    assert solution.summary().startswith("No pure Nash equilibrium exists.")
    assert [each.regret for each in solution.equilibria] == [0]


def test_a_list_of_outcomes_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(pure_outcomes, "MAX_EQUILIBRIA", 8)
    ties = {k: ("1/12", choice("A", {"l": (0, 0), "r": (0, 2**k)})) for k in range(12)}
    solution = solve(Tree(chance(ties), ["A", "B"]), concept=PERFECT)
    assert not solution.to_dict()["every_pure_outcome"]
    assert "outcomes may be missing" in solution.gap


def test_the_path_of_play_comes_first_and_sets_are_named_by_their_history():
    solution = solve(HERE / "pay-rise.efg")
    answer, text = solution.to_dict(), " ".join(str(solution).split())
    assert "only subgame-perfect equilibrium, A plays N, B plays Y and C" in answer["summary"]
    assert answer["summary"] in text
    assert "after Y: N; after N: Y" in text
    first = answer["equilibria"][0]
    assert first["path"][2] == {
        "player": "C",
        "set": "#3",
        "name": "after N, Y",
        "plays": {"Y": "1"},
    }
    assert list(first["strategies"][1]) == ["#1", "#2"]


def test_a_name_leaves_out_the_moves_that_are_not_seen(tmp_path):
    path = tmp_path / "signal.efg"
    ends = 't "" 1 "" { 0, 0 }\n' * 2
    sender = 'p "" 1 {} "" {{ "Beer" "Quiche" }} 0\n'
    hears = "".join(f'p "" 2 {k} "" {{ "Duel" "Leave" }} 0\n{ends}' for k in (1, 2))
    path.write_text(
        'EFG 2 R "" { "S" "R" }\n""\nc "" 1 "" { "Strong" 1/2 "Weak" 1/2 } 0\n'
        + "".join(sender.format(k) + hears for k in (1, 2))
    )
    names = list(map(load(path).set_name, range(4)))
    assert names == ["after Strong", "after Weak", "after Beer", "after Quiche"]


def test_three_players_get_an_equilibrium_even_if_the_logit_path_is_lost(monkeypatch):
    monkeypatch.setattr(enumeration, "MAX_SEARCHED_CELLS", 0)
    monkeypatch.setattr(pure_outcomes, "MAX_SEARCHED_CELLS", 0)
    monkeypatch.setattr(quantal_response, "MAX_MIXED_ACTIONS", Limit(0, "Moves."))
    tree = random_tree(1, players=3, hidden=1)
    (found,) = solve(tree).equilibria
    assert oracles.is_nash(tree, found.policy, slack=1e-6)
