"""The card games and their solvers beside OpenSpiel: its recorded figures, then the library."""

import json

import numpy as np
import pytest

from ludens import InputError, Tree, load, solve, to_openspiel
from ludens.catalog.cards import card_rules
from ludens.equilibria.sampled_regret import sample_regret
from ludens.games.trees.policies import assess_policy, uniform_policy
from ludens.library.policies import TreePolicy
from tests.interop import record_openspiel_cards as recorder
from tests.interop.record_openspiel_cards import ITERATIONS, TWINS, twin

RECORD = json.loads(recorder.RECORD.read_text())
SMALL = [name for name in TWINS if RECORD["uniform"][name]["nodes"] < 10_000]


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


@pytest.mark.parametrize("name", TWINS)
def test_sizes_and_uniform_play(name):
    tree, theirs = load(name), RECORD["uniform"][name]
    assert (len(tree), len(tree.leaves)) == (theirs["nodes"], theirs["leaves"])
    assert [len(tree.sets_of(k)) for k in range(len(tree.players))] == theirs["sets"]
    worth = assess_policy(tree, uniform_policy(tree))
    assert worth.payoffs == pytest.approx(theirs["values"], abs=1e-11)
    assert sum(worth.gains) == pytest.approx(theirs["nash_conv"], abs=1e-11)


@pytest.mark.parametrize("method", ["cfr", "cfr+"])
@pytest.mark.parametrize("name", ITERATIONS)
def test_iterations_agree(name, method):
    ours = solve(name, method=method, iterations=ITERATIONS[name])
    assert ours.exploitability == pytest.approx(RECORD["exploitability"][name][method], rel=1e-8)


@pytest.mark.parametrize("method", RECORD["sampled_kuhn"])
def test_sampling_is_no_worse_at_equal_iterations(method):
    theirs, count = RECORD["sampled_kuhn"][method], recorder.SAMPLED_ITERATIONS
    runs = [solve("kuhn", method=method, iterations=count, seed=k) for k in range(4)]
    ours = np.mean([np.log(run.exploitability) for run in runs])
    assert ours < theirs["mean_log"] + 2.5 * theirs["deviation"] / len(runs) ** 0.5


@pytest.mark.parametrize("name", SMALL)
def test_live_trees_match_node_for_node(pyspiel, name):
    ours, theirs = load(name), load(twin(name))
    for array in ("sets", "owners", "first_moves", "leaf_payoffs"):
        assert np.array_equal(getattr(ours, array), getattr(theirs, array))
    assert ours.chances() == pytest.approx(theirs.chances())


@pytest.mark.parametrize(
    "name", ["kuhn", "kuhn:players=3", "leduc", "liars-dice:sides=3", "goofspiel"]
)
@pytest.mark.parametrize("native", [True, False])
def test_live_exploitability_of_an_exported_policy(pyspiel, name, native):
    from open_spiel.python.policy import python_policy_to_pyspiel_policy

    game = twin(name)
    ours = solve(name if native else load(game), method="blended-cfr", iterations=15)
    exported = python_policy_to_pyspiel_policy(to_openspiel(ours, game))
    theirs = pyspiel.nash_conv(game, exported) / game.num_players()
    assert ours.exploitability == pytest.approx(theirs, abs=1e-12)


def test_live_simultaneous_moves_are_exported(pyspiel):
    game = pyspiel.load_game(TWINS["goofspiel:cards=3"])
    solution = solve("goofspiel:cards=3", method="blended-cfr", iterations=3)
    opening = to_openspiel(solution, game).action_probabilities(game.new_initial_state(), 1)
    assert tuple(opening.values()) == solution.equilibria[0].strategies[1]["Prize 3"]


def test_live_another_game_is_refused(pyspiel):
    tree = load("goofspiel:cards=3")
    policy = TreePolicy(tree, uniform_policy(tree))
    with pytest.raises(InputError, match="67 nodes, not 58"):
        to_openspiel(policy, twin("kuhn"))
    ascending = TWINS["goofspiel"].replace("descending", "ascending")
    tree = Tree(card_rules("goofspiel"))
    with pytest.raises(InputError, match="payoffs differ"):
        to_openspiel(TreePolicy(tree, uniform_policy(tree)), pyspiel.load_game(ascending))


def test_live_games_are_sampled(pyspiel):
    ours, theirs = (sample_regret(g, iterations=200, seed=3) for g in ("kuhn", twin("kuhn")))
    assert np.array_equal(ours.equilibria[0].policy, theirs.equilibria[0].policy)
    large = sample_regret(pyspiel.load_game("leduc_poker(players=4)"), seed=1, time_limit=1)
    assert large.game is None
    assert large.sets_met


def test_only_an_openspiel_game_is_taken():
    with pytest.raises(InputError, match="the OpenSpiel game itself"):
        to_openspiel(sample_regret("kuhn", iterations=1), "kuhn_poker")
