"""Populations on networks. Reference values were computed apart from ludens."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from ludens import InputError, evolve
from ludens.cli import run
from ludens.evolution import critical_ratio, simulation

RULES = ["death-birth", "birth-death", "imitation"]
KITE = [(0, 1, 2), (1, 2, 1), (2, 0, 0.5), (2, 3, 3), (3, 4, 1), (4, 5, 4), (5, 6, 1), (6, 4, 1)]
PETERSEN = [e for k in range(5) for e in [(k, (k + 1) % 5), (k, k + 5), (k + 5, (k + 2) % 5 + 5)]]
NOWAK_MAY = {"game": "weak-dilemma", "update": "best-neighbour", "synchronous": True}
NOWAK_MAY |= {"network": "lattice:neighbours=8", "self_play": True}


def exactly(network, update="death-birth", **options):
    return evolve(network=network, update=update, generations=0, **options)


@pytest.mark.parametrize(
    ("update", "chances"),
    [
        ("death-birth", [0.1489204889, 0.0582460307]),
        ("birth-death", [0.0636798603, 0.1442098218]),
        ("imitation", [0.1012255219, 0.0935613071]),
    ],
)
def test_fixation_on_a_ring(update, chances):
    result = exactly("ring:size=10", update, game="donation:b=10", selection=0.05)
    assert result.fixation[[1, 0], [0, 1]] == pytest.approx(chances, abs=1e-10)
    assert result.fixation_intervals is None


@pytest.mark.parametrize(
    ("network", "ratio"),
    [
        ("ring:size=10", Fraction(8, 3)),
        (PETERSEN, 6),
        ("lattice:width=5", Fraction(92, 17)),
        ("lattice:width=1000,neighbours=8", Fraction(999_998, 124_998)),
        ("complete:size=5", -4),
    ],
)
def test_the_critical_ratio_of_a_regular_graph(network, ratio):
    result = exactly(network)
    assert (result.critical_fraction, result.critical_ratio) == (ratio, float(ratio))
    assert ("never favours" in result.summary()) == (ratio < 0)


def test_the_karate_club():
    club = pytest.importorskip("networkx").karate_club_graph()
    assert exactly([*club.edges()]).critical_ratio == pytest.approx(7.7678621116, abs=1e-9)
    weighted = exactly(club)
    assert weighted.critical_ratio == exactly([*club.edges(data="weight")]).critical_ratio
    assert "weight" in str(weighted)


@pytest.mark.parametrize("network", ["star:size=6", "star:size=300", "ring:size=4"])
def test_no_benefit_is_enough_on_some_graphs(network):
    result = exactly(network)
    assert result.critical_ratio == math.inf
    assert result.to_dict()["critical_ratio"] is None
    assert "infinite" in result.summary()


@pytest.mark.parametrize("self_play", [False, True])
@pytest.mark.parametrize("update", RULES)
@pytest.mark.parametrize("network", [KITE, "ring:size=7"])
def test_the_critical_ratio_is_where_exact_fixation_turns(network, update, self_play, monkeypatch):
    def gain(benefit, cost):
        own = np.array([[benefit - cost, -cost], [benefit, 0]])
        terms = {"game": [own, own.T], "selection": 1e-6, "self_play": self_play}
        chances = exactly(network, update, **terms).fixation
        return chances[1, 0] - chances[0, 1]

    ratio = exactly(network, update, self_play=self_play).critical_fraction
    assert float(ratio) == pytest.approx(-gain(0, 1) / gain(1, 0), 1e-4)
    monkeypatch.setattr(critical_ratio, "_MAX_EXACT_NODES", 0)
    assert exactly(network, update, self_play=self_play).critical_ratio == pytest.approx(
        ratio, 1e-10
    )


@pytest.mark.parametrize("rule", [*RULES, "pairwise-comparison"])
def test_trials_estimate_the_exact_chances(rule):
    options = {"update" if rule in RULES else "dynamics": rule, "game": "donation", "seed": 1}
    options |= {"network": KITE, "self_play": True, "generations": 0, "selection": 0.45}
    exact, sampled = (evolve({"C": 4, "D": 3}, trials=own, **options) for own in (None, 3000))
    low, high = np.moveaxis(sampled.fixation_intervals, -1, 0)
    assert (np.abs(sampled.fixation - exact.fixation) <= 0.85 * (high - low)).all()
    assert (high - low).max() < 0.04


def test_trials_are_the_same_on_a_cluster_and_are_given_up_if_nobody_takes_over(cluster):
    options = {"trials": 250, "seed": 1}
    here = exactly("ring:size=15", workers=1, **options).to_dict()
    assert here == exactly("ring:size=15", cluster=cluster, **options).to_dict()
    stuck = evolve(network="complete:size=32", update="death-birth", game=[1 - np.eye(2)] * 2)
    assert stuck.fixation is None
    assert "--trials" in stuck.omissions[0]


def test_separate_parts_have_no_ratio():
    result = evolve(network=[(0, 1), (1, 2), (3, 4)], update="death-birth")
    assert result.critical_ratio is result.fixation is None
    assert "separate parts" in result.omissions[0]


@pytest.mark.parametrize(
    "text",
    [
        "from,to,weight\n" + "".join(f"n{a},n{b},{w}\n" for a, b, w in KITE),
        "".join(f"{a + 1} {b + 1} {w}\n{b + 1} {a + 1} {w}\n" for a, b, w in KITE),
    ],
)
def test_a_file_alone_gives_the_ratio(text, tmp_path, capsys):
    (path := tmp_path / "links.csv").write_text(text)
    assert run(["evolve", "--network", str(path), "--update", "death-birth", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["critical_ratio"] == exactly(KITE).critical_ratio
    assert (answer["counts"]["C"][0], answer["counts"]["D"][0]) == (4, 3)


@pytest.mark.parametrize(
    ("last", "message"),
    [("BOB,Cy,1", "one node or two"), ('Bob,Cy,"1,200"', "without a comma"), ("Bob,Cy,", "number")],
)
def test_a_doubtful_line_is_refused(last, message, tmp_path):
    (path := tmp_path / "links.csv").write_text(f"from,to,weight\nAnn,Bob,2\n{last}\n")
    with pytest.raises(InputError, match=f"line 3.*{message}"):
        exactly(path)


def test_one_defector_makes_a_kaleidoscope():
    result = evolve({"C": 99 * 99 - 1, "D": 1}, generations=200, **NOWAK_MAY)
    steps = [1, 2, 3, 4, 5, 10, 20, 30, 45, 100, 200]
    defectors = [9, 25, 41, 81, 81, 253, 869, 2437, 3185, 6649, 6745]
    assert result.history[steps, 1].tolist() == defectors
    assert result.lattices[0][49, 49] == 1
    assert np.array_equal(result.lattices[200], np.rot90(result.lattices[200]))
    assert result.lattices[30].sum() == 2437
    assert result.plot("lattice")


def test_cooperators_hold_nearly_a_third_of_the_lattice():
    result = evolve({"C": 36_000, "D": 4_000}, generations=300, runs=4, seed=1, **NOWAK_MAY)
    assert np.mean(result.cooperation[101:]) == pytest.approx(0.315, abs=0.002)


@pytest.mark.parametrize("self_play", [False, True])
@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("actions", ["123", "12", "23"])
def test_the_lattices_kernel_agrees_with_the_general(actions, neighbours, self_play, monkeypatch):
    table = np.array([[2, 0, 1], [1, 1, 1], [0, 2, 1]])
    options = NOWAK_MAY | {"game": [table, table.T], "self_play": self_play, "seed": 1}
    options |= {"network": f"lattice:width=9,neighbours={neighbours}", "generations": 6}
    quick = evolve(dict.fromkeys(actions, 18), **options)
    monkeypatch.setattr(simulation.Process, "copies_best_at_once", False)
    general = evolve(dict.fromkeys(actions, 18), **options)
    assert quick.counts == general.counts
    assert np.array_equal(quick.lattices[6], general.lattices[6])


def test_synchronous_nodes_see_only_the_last_generation():
    # On a star the hub copies the leaves as they copy the hub, so the two sides swap for ever.
    options = {"network": "star", "update": "death-birth", "synchronous": True, "selection": 0}
    history = evolve({"C": 1, "D": 1}, generations=5, **options).history
    assert (history == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": None}, "needs a network"),
        ({"update": "death"}, "death-birth"),
        ({"dynamics": "replicator"}, "only one"),
        ({"update": "birth-death", "synchronous": True}, "one at a time"),
        ({"update": "best-neighbour", "selection": 1}, "changes nothing"),
        ({"update": "best-neighbour", "trials": 9}, "may never come"),
        ({"game": "donation", "selection": 0.6}, "above 0.5"),
        ({"game": "public-goods"}, "in pairs"),
        ({"game": "matching-pennies"}, "symmetric"),
        ({"network": "lattice:neighbours=6"}, "4 or 8"),
        ({"network": "ring:size=1"}, "at least 2"),
        ({"network": "ring:size=9", "counts": {"C": 5, "D": 5}}, "9 nodes for 10"),
        ({"network": [(0, 1, -1)]}, "from 0 up"),
        ({"network": [(0, 1, 1), (1, 0, 2)]}, "another weight"),
        ({"network": [(0, 1), (2, 2)]}, "Node 2 .* no neighbour"),
        ({"network": [(0, 1, 2, 3)]}, "two nodes"),
        ({"network": []}, "no edges"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        evolve(**{"network": "ring", "update": "death-birth"} | options)
