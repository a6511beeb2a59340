"""Evolution without a table."""

import json
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens import InputError, NormalForm, StochasticGame, chance, choice, evolve
from ludens.games.trees.normal_forms import reduced_normal_form
from ludens.games.trees.policies import uniform_policy


def among_plans(tree, **options):
    """The behaviour that evolution in the table comes to, from evenly mixed moves."""
    form = reduced_normal_form(tree)
    start, labels = (
        form.profile(uniform_policy(tree)),
        [*zip(tree.players, form.game.actions, strict=True)],
    )
    names = [[f"{player}/{plan}" for plan in own] for player, own in labels]
    counts = dict(zip(chain(*names), chain(*start), strict=True))
    final = evolve(counts, game=form.game, **options).final
    return form.policy([[final[name] for name in own] for own in names])


def by_moves(tree, **options):
    strategies = evolve(game=tree, by="moves", **options).strategies
    return np.concatenate([mixture for own in strategies for mixture in own.values()])


def test_the_replicator_dynamics_is_that_of_whole_plans():
    tree, options = ludens.load("kuhn"), {"dynamics": "replicator", "selection": 1}
    found = by_moves(tree, generations=40, **options)
    assert found == pytest.approx(among_plans(tree, generations=40, **options), abs=1e-6)
    assert np.abs(found - 0.5).max() > 0.4


def test_ecological_generations_are_those_of_whole_plans():
    def branch(shift):
        again = choice("A", {"u": (1 + shift, 2), "v": (4, 1)})
        reply = choice("B", {"l": again, "r": (2, 3 + shift)})
        return choice("A", {"stop": (3, 2), "go": reply})

    options = {"generations": 20}
    line = ludens.load(branch(0))
    assert by_moves(line, **options) == pytest.approx(among_plans(line, **options))
    # Selection ties together the moves at two parallel sets, which shares of moves forget.
    forked = ludens.load(chance({"x": (0.5, branch(0)), "y": (0.5, branch(5))}))
    assert by_moves(forked, generations=1) == pytest.approx(among_plans(forked, generations=1))


@pytest.mark.parametrize("dynamics", ["ecological", "replicator"])
def test_a_game_of_one_state_or_one_move_evolves_as_its_table(dynamics):
    payoffs = [[[3, 0], [1, 2]], [[1, 4], [2, 0]]]
    state = {"payoffs": payoffs[0], "column_payoffs": payoffs[1]}
    options = {"dynamics": dynamics, "generations": 10, "mutation": 0.01}
    if dynamics == "replicator":
        options["selection"] = 0.5
    expected = evolve(game=NormalForm(payoffs), **options).history
    for game in NormalForm(payoffs), StochasticGame({"On": state}, discount=0.9):
        assert evolve(game=game, by="moves", **options).history == pytest.approx(expected)


def test_leduc_evolves_and_counts_moves():
    result = evolve({"Player 1/Js/Check": 10}, game="leduc", generations=5)
    answer = json.loads(json.dumps(result.to_dict()))
    assert answer["counts"]["Player 1/Js/Bet"] == [0] * 6
    assert (
        answer["counts"]["Player 2/Ks: bet/Fold"][0] == 25 > result.final["Player 2/Ks: bet/Fold"]
    )
    assert answer["strategies"][0]["Js"] == [1, 0]
    assert min(answer["regret"]) > 0
    assert "move by move" in str(result)
    assert [figure.name for figure in result.figures()] == ["distance", "populations"]
    assert "<svg" in result.to_html()


def test_a_time_limit_leaves_the_generations_reached():
    result = evolve(game="leduc", generations=9_000, time_limit=0.1)
    assert result.stopped == "time limit"
    assert len(result.generations) == len(result.counts["Player 1/Js/Bet"]) < 9_000


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (None, {"dynamics": "moran"}, "whole plan.*reduced normal form would be"),
        (None, {"dynamics": "alpha-rank", "game": "big-match"}, "--by plans"),
        (None, {"noise": 0.1}, "option --noise"),
        ({"grim": 3}, {}, "move by move"),
        ({"Player 1/Js/Bet": 0}, {}, "count above 0"),
    ],
)
def test_refusals(counts, options, message):
    with pytest.raises(InputError, match=message):
        evolve(counts, **{"game": "leduc", **options})


@pytest.mark.parametrize("dynamics", ["ecological", "replicator"])
def test_drivers_in_a_continuum_evolve_into_braesss_paradox(dynamics):
    game = Path(__file__).parents[2] / "examples" / "braess.toml"
    result = evolve(game=game, dynamics=dynamics, generations=400)
    assert result.final["A → C → D → B"] == pytest.approx(4000, abs=1e-2)
    assert result.payoffs == pytest.approx([-80], abs=1e-3)
    closed = evolve({"A-C-B": 9, "A->D->B": 1}, game=game, dynamics=dynamics, generations=400)
    assert closed.final["A → C → B"] == pytest.approx(2000)
    assert (*closed.payoffs, *closed.regret) == pytest.approx((-65, 25))
    with pytest.raises(InputError, match="continuum"):
        evolve(game=game, dynamics="moran")
