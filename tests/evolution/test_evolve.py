import json
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from ludens import InputError, Machine, Rule, Strategy, evolve, society, tournament
from ludens.cli import run
from ludens.evolution.evolve import DYNAMICS
from ludens.evolution.graphs import Graph

CLASSICS = {"always-cooperate": 30, "always-defect": 50, "tit-for-tat": 20}
DOVES = {"hawk": 4, "dove": 12}


def test_repeated_strategies_grow_by_their_scores():
    offspring = np.array([30, 50, 20]) * np.dot([[3, 0, 3], [5, 1, 1.02], [3, 0.995, 3]], [3, 5, 2])
    result = evolve(CLASSICS, generations=1)
    assert list(result.final.values()) == pytest.approx(100 * offspring / offspring.sum())
    assert (result.sampled_payoffs, result.seed) == (False, None)


def test_the_least_stage_payoff_counts_even_if_nobody_earns_it():
    game = "prisoners-dilemma:reward=-1,sucker=-3,temptation=0,punishment=-2"
    result = evolve({"grim": 1, "always-defect": 1}, game=game, rounds=2, generations=1)
    assert result.final["grim"] == pytest.approx(2 * 2.5 / (2.5 + 3))


def test_an_asymmetric_game_has_a_population_for_each_seat():
    game, names = [[[3, 0], [5, 1]], [[4, 9], [0, 2]]], ["grim", "random"]
    result = evolve({"grim": 1, "Row/random": 1, "Column/random": 3}, game=game, generations=1)
    played = tournament(names, game=game)
    rows, columns = played.payoffs @ [1, 3], [1, 3] * played.column_payoffs.sum(axis=0)
    assert result.names == ("Row/grim", "Row/random", "Column/grim", "Column/random")
    assert result.history[1] == pytest.approx(
        [*2 * rows / rows.sum(), *4 * columns / columns.sum()]
    )


def test_strategies_that_never_differ_form_a_continuum():
    found = evolve(CLASSICS, dynamics="replicator", continuation=0.9).portrait.rest_points
    assert [set(p.corners) for p in found if p.continuum] == [{(1, 0, 0), (0, 0, 1)}]


def test_objects_defined_names_and_sampled_payoffs():
    kind = Machine([[1, 0]], [[[0, 0], [0, 0]]], name="kind")
    assert evolve({kind: 1, "mine": 1}, strategies={"mine": "random"}).names == ("kind", "mine")

    class Opaque(Strategy):
        transparent = False

        def probabilities(self, memory, seat):
            return [0.5, 0.5]

    result = evolve({Opaque(): 1}, rounds=3, samples=5, seed=2)
    assert (result.sampled_payoffs, result.seed) == (True, 2)
    assert "sampled matches" in str(result)


def test_calls_on_threads_at_once_do_not_disturb_each_other():
    def answer(number):
        counts, rule = {"hawk": 2 + number, "dove": 9}, f"exists j{number}: D(you, j{number}, last)"
        dynamics = ["replicator", "replicator", "moran", "ecological"][number % 4]
        with pytest.raises(InputError, match=f"column {len(rule)} "):
            Rule(rule[:-1])
        town = society({"own": 2 + number, "bully": 2}, define={"own": rule}, generations=3)
        return town.counts, evolve(counts, game="hawk-dove", dynamics=dynamics, seed=0).counts

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(answer, range(6)))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(answer, range(6)))


def test_no_page_replaces_the_game(tmp_path):
    (file := tmp_path / "game.csv").write_text(",C,D\nC,3;3,0;5\nD,5;0,1;1\n")
    with pytest.raises(InputError, match="is being read"):
        evolve(game=file, html=file)


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_every_dynamics_prints_counts_for_every_generation(dynamics, capsys):
    arguments = ["evolve", "grim=7", "random:p=0.3=3", "--dynamics", dynamics, "--generations", "5"]
    assert run([*arguments, "--json"]) == 0
    counts = json.loads(capsys.readouterr().out)["counts"]
    assert (counts["grim"][0], counts["random:p=0.3"][0]) == (7, 3)
    assert np.sum(list(counts.values()), axis=0) == pytest.approx([10] * 6)


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_each_population_has_a_panel_of_its_counts(dynamics):
    result = evolve(game="battle-of-the-sexes", dynamics=dynamics, generations=2, seed=0)
    rows, columns = result.figures()[0].panels
    assert (rows.title, columns.title) == ("Row", "Column")
    assert [*rows.counts, *columns.counts] == list(result.counts.values())


def test_the_page_has_the_counts_and_the_flow():
    assert evolve(game="stag-hunt", dynamics="replicator").to_html().count("<figure") == 2


@pytest.mark.parametrize("dynamics", DYNAMICS)
def test_rescaling_payoffs_changes_nothing(dynamics):
    games = (f"hawk-dove:value=2e{power},cost=6e{power}" for power in (0, 12, -12))
    first, *others = (evolve(DOVES, game=g, dynamics=dynamics, seed=1).history for g in games)
    assert all(other == pytest.approx(first) for other in others)


@pytest.mark.parametrize("dynamics", DYNAMICS)
@pytest.mark.parametrize("counts", [{"1": 2, "2": 0}, {"1": 2}])
def test_a_game_without_payoffs_is_described(dynamics, counts):
    result = evolve(counts, game=np.zeros((2, 2, 2)), dynamics=dynamics, generations=3)
    assert result.history.sum(axis=1) == pytest.approx(2)
    assert "Evolution" in str(result)


def test_a_regular_graph_is_isothermal():
    options = {"game": [[2, 2], [3, 3]], "kind": "symmetric", "dynamics": "moran", "seed": 0}
    ring = SimpleNamespace(nodes="abcde", edges=lambda: ["ab", "bc", "cd", "de", "ea"])
    sample = evolve({"1": 4, "2": 1}, network=ring, runs=2000, **options).sample
    assert abs(sample.takeovers[1] - (1 / 3) / (1 - (2 / 3) ** 5)) < 4 * sample.takeover_errors[1]


@pytest.mark.parametrize(
    ("network", "neighbours"),
    [
        ("ring:reach=2", [1, 2, 19_998, 19_999]),
        ("lattice:width=50", [1, 49, 50, 19_950]),
        ("line", [1]),
        ([(k, k // 2) for k in range(20_000)], [1]),
    ],
)
def test_a_network_takes_memory_by_its_edges(network, neighbours):
    starts, others, _ = Graph.of(network, 20_000, "death-birth").adjacency
    assert others[: starts[1]].tolist() == neighbours


def test_defined_strategies_are_not_taken_for_actions_of_the_same_name():
    result = evolve({"C": 5, "D": 5}, strategies={"C": "alld", "D": "allc"}, generations=1)
    assert result.final["C"] == pytest.approx(10 * 6 / 9)


def test_all_is_those_that_can_play_the_game():
    result = evolve({"all": 1}, game="rock-paper-scissors", generations=0)
    assert list(result.counts) == ["tit-for-tat", "random", "cycle", "myopic-best-reply"]
    assert "grim, " in result.omissions[0]


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (["grim"], {}, "as a mapping"),
        ({"grim": -1}, {}, "count of 'grim'"),
        ({"grim": 0}, {}, "is empty"),
        ({"grimm": 1}, {}, "Did you mean 'grim'"),
        ({"hwak": 1, "dove": 1}, {"game": "hawk-dove"}, "Did you mean 'Hawk'"),
        ({"grim": 1, "dove": 1}, {"game": "hawk-dove"}, "only actions or only strategies"),
        ({}, {"strategies": {"mine": "grim"}}, "how many"),
        ({"C": 10**5}, {"dynamics": "moran", "network": "complete"}, "over the limit"),
        ({"C": 1, "c": 1}, {}, "twice"),
        ({"Row/C": 1}, {}, "of 'Column' is empty"),
        ({"C": 1}, {"noise": 0.1}, "not actions"),
        ({"grim": 1}, {"noise": 2}, "from 0 to 1"),
        ({}, {"dynamics": "moron"}, "Did you mean 'moran'"),
        ({}, {"network": "ring"}, "is for these dynamics"),
        ({}, {"dynamics": "moran", "selection": 2}, "from 0 to 1"),
        ({}, {"dynamics": "moran", "network": [(0, 1)]}, "Node 2 .* no neighbour"),
        ({"C": 1.5, "D": 1.5}, {"dynamics": "moran"}, "whole number"),
    ],
)
def test_bad_input(counts, options, message):
    with pytest.raises(InputError, match=message):
        evolve(counts, **options)


def test_a_name_may_hold_equals_signs_and_colons(capsys):
    name = "memory-one:cc=1,cd=0,dc=1,dd=0"
    assert run(["evolve", f"{name}=5", "grim = 1e3", "--generations=0", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["counts"] == {name: [5], "grim": [1000]}


@pytest.mark.parametrize("arguments", ["grim", "=3", "grim=x", "random:p=0.3", "grim=1 grim=2"])
def test_bad_counts(arguments, capsys):
    assert run(["evolve", *arguments.split()]) == 2
    assert "Invalid value for 'NAME=COUNT'" in capsys.readouterr().err
