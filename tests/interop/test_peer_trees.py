"""Trees of pygambit and OpenSpiel. Each test skips where its library is not installed."""

import io
from fractions import Fraction
from math import prod

import numpy as np
import pytest

from ludens import InputError, convert, load
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.trees.policies import assess_policy, expected_payoffs, uniform_policy


def assert_same_game(tree, theirs):
    nodes = list(theirs.nodes)
    assert len(nodes) == len(tree)
    pairs = set()
    for node, own, row in zip(nodes, tree.sets.tolist(), tree.outcomes.tolist(), strict=True):
        paid = [Fraction(node.outcome[p] or 0) if node.outcome else 0 for p in theirs.players]
        assert paid == [Fraction(int(top), tree.denominator) for top in tree.numerators[row]]
        assert node.is_terminal == (own < 0)
        if own >= 0:
            owner, actions = node.player, list(node.infoset.actions)
            chances = tuple(Fraction(a.prob) for a in actions) if owner.is_chance else None
            assert (chances, len(actions)) == (tree.menu(own).chances, len(tree.actions(own)))
            assert tree.owners[own] == (-1 if owner.is_chance else owner.number)
            pairs.add((own, node.infoset))
    assert len(pairs) == len({infoset for _, infoset in pairs}) == len(tree.owners)


def test_pygambit_reads_the_public_files_as_we_do_and_reads_what_we_write(public_data):
    gambit = pytest.importorskip("pygambit")
    compared = 0
    for path in sorted(public_data.glob("game-files/**/*.efg")):
        tree = load(path)
        theirs = gambit.read_efg(io.StringIO(convert(tree, to="efg").text))
        assert_same_game(tree, theirs)
        back = load(theirs)
        assert_same_game(back, theirs)
        assert back.node_labels == {k: n.label for k, n in enumerate(theirs.nodes) if n.label}
        if theirs.is_perfect_recall and prod(reduced_shape(tree)) < 2_000:
            table = reduced_normal_form(tree).game
            assert table.payoffs.tolist() == np.array(theirs.to_arrays()).tolist()
        try:
            original = gambit.read_efg(path)
        except ValueError:  # It refuses repeated labels, and sets without one.
            continue
        assert_same_game(tree, original)
        compared += 1
    assert compared >= 120


def test_a_tree_built_in_pygambit():
    gambit = pytest.importorskip("pygambit")
    game = gambit.Game.new_tree(["Ann", "Bob"], title="Built")
    game.append_move(game.root, "Ann", ['say "no"', "b\\", "c\\\\d"])
    game.set_outcome(game.root, game.add_outcome(label="fee", payoffs=["1/3", 0.1]))
    tree = load(game)
    assert_same_game(tree, game)
    assert (tree.title, tree.actions(0)) == ("Built", ('say "no"', "b\\", "c\\\\d"))


@pytest.mark.parametrize(
    "name",
    [
        "kuhn_poker",
        "kuhn_poker(players=3)",
        "leduc_poker",
        "tiny_hanabi",
        "goofspiel(num_cards=3,imp_info=True)",
        "oshi_zumo(coins=3,size=1,horizon=3)",
    ],
)
def test_open_spiel_agrees_on_what_uniform_play_earns_and_risks(name):
    spiel = pytest.importorskip("pyspiel")
    game = spiel.load_game(name)
    tree = load(game)
    if game.get_type().dynamics.name == "SIMULTANEOUS":
        game = spiel.convert_to_turn_based(game)
    else:
        labels = set(tree.labels[: tree.sets_of(-1).start])
        assert labels == set(spiel.UniformRandomPolicy(game).policy_table())
    uniform, worth = spiel.UniformRandomPolicy(game), assess_policy(tree, uniform_policy(tree))
    earned = spiel.expected_returns(game.new_initial_state(), uniform, -1, True)
    assert worth.payoffs == pytest.approx(earned)
    assert sum(worth.gains) == pytest.approx(spiel.nash_conv(game, uniform))


def test_open_spiels_export_is_the_same_game_and_it_reads_ours(tmp_path):
    spiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms.gambit import export_gambit

    game = spiel.load_game("leduc_poker")
    (tmp_path / "leduc.efg").write_text(export_gambit(game))
    exported, direct = load(tmp_path / "leduc.efg"), load(game)
    assert (exported.sets == direct.sets).all()
    assert (exported.chances(exact=True) == direct.chances(exact=True)).all()
    ours = load("beer-quiche")
    back = load(spiel.load_efg_game(convert(ours, to="efg").text))
    earned = expected_payoffs(back, uniform_policy(back))
    assert earned == pytest.approx(expected_payoffs(ours, uniform_policy(ours)))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chess", "too large"),
        ("oshi_zumo", "too large"),
        ("hanabi", "too large"),
        ("negotiation", "does not give their probabilities"),
        ("crossword", "cannot be unfolded"),
        ("deep_sea", "no information-state strings"),
        ("mfg_crowd_modelling", "mean-field"),
    ],
)
def test_open_spiel_games_that_have_no_tree_to_hold(name, message):
    spiel = pytest.importorskip("pyspiel")
    with pytest.raises(InputError, match=message):
        load(spiel.load_game(name))
