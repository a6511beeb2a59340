"""Road networks, against published values, a general optimiser and the game's own table."""

import json
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import minimize

import ludens
from ludens import InputError, congest, solve, verify
from ludens.cli import run
from ludens.equilibria.congestion import bushes_kernel

BRAESS = Path(__file__).resolve().parents[3] / "examples" / "braess.csv"
ROWS = [tuple(line.split(",")) for line in BRAESS.read_text().split()[1:]]
AFFINE = ["0", "1", "3", "x", "2x+1", "x/2", "x+4"]
# Each with its integral from 0, which sums to Beckmann's potential.
CURVED = {
    "0": (lambda x: 0 * x, lambda x: 0 * x),
    "2": (lambda x: 2, lambda x: 2 * x),
    "x": (lambda x: x, lambda x: x**2 / 2),
    "1+0.15(x/2)^4": (lambda x: 1 + 0.15 * (x / 2) ** 4, lambda x: x + 0.06 * (x / 2) ** 5),
    "sqrt(x)": (np.sqrt, lambda x: x**1.5 / 1.5),
    "exp(x/3)": (lambda x: np.exp(x / 3), lambda x: 3 * np.exp(x / 3)),
}


def parallel(*costs):
    return [("A", "B", cost) for cost in costs]


def random_roads(seed, costs, places=4, more=6):
    """A chain, and roads between any places: parallel ones, cycles and loops among them."""
    draw = random.Random(seed)
    ends = [(place, place + 1) for place in range(places - 1)]
    ends += [(draw.randrange(places), draw.randrange(places)) for _ in range(more)]
    return [(*pair, draw.choice(list(costs))) for pair in ends]


def grid(size):
    draw, graph = (
        random.Random(size),
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(size, size)),
    )
    for *_, data in graph.edges(data=True):
        data["cost"] = f"{draw.randint(2, 6)}(1+0.15(x/{draw.randint(3, 9)})^4)"
    return graph


def numbers(result):
    return result.equilibrium_cost, result.optimal_cost, result.price_of_anarchy


@pytest.mark.parametrize(
    ("roads", "traffic", "expected"),
    [
        (parallel("1", "x"), 1, "1 3/4 4/3"),
        (parallel(1, "x"), "1/2", "1/2 1/2 1"),
        (parallel("0", "x"), 1, "0 0 1"),
        (ROWS, 4000, "80 1035/16 256/207"),
        (ROWS[:-1], 4000, "65 65 1"),
        # Braess's own numbers of 1968.
        (
            [
                (*row[:2], c)
                for row, c in zip(ROWS, ["10x", "50+x", "50+x", "10x", "10+x"], strict=True)
            ],
            6,
            "92 83 92/83",
        ),
    ],
)
def test_published_values_are_exact(roads, traffic, expected):
    result = congest(network=roads, trips=f"A,B,{traffic}")
    assert " ".join(map(str, numbers(result))) == expected


@pytest.mark.parametrize("power", [0.5, 2, 4, 4.5, 30])
def test_pigous_bound_for_any_power(power):
    result = congest(network=parallel("1", f"x^{power}"), trips="A,B,1")
    assert result.price_of_anarchy == pytest.approx(
        1 / (1 - power * (power + 1) ** (-1 - 1 / power))
    )
    assert result.tolls.repair


def test_the_command_tells_of_braess_and_of_tolls(capsys):
    command = ["congest", "--network", str(BRAESS), "--trips", "A,B,1000", "--trips", "A,B,3000"]
    assert run([*command, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["equilibrium_cost"], answer["optimal_cost"]) == ("80", "1035/16")
    assert answer["closures"] == [{"road": "C → D", "cost": "65", "helps_everybody": True}]
    assert answer["tolls"]["amounts"] == ["45/2", "0", "0", "45/2", "0"]
    assert answer["tolls"]["flow"]["loads"] == answer["optimum"]["loads"]
    assert answer["selfish"]["routes"] == [
        [{"route": "A → C → D → B", "roads": [0, 4, 3], "flow": "4000", "cost": "80"}]
    ]


def test_a_closure_that_hurts_one_trip_does_not_help_everybody():
    result = congest(network=[*ROWS, ("C", "D", "30")], trips=["A,B,4000", "C,D,1"])
    assert [own.helps_everybody for own in result.closures] == [False]
    assert "not everybody's" in " ".join(str(result).split())


@pytest.mark.parametrize("seed", range(15))
def test_flows_agree_with_a_general_optimiser(seed):
    roads, trips = random_roads(seed, CURVED), [(0, 3, 3), (1, 2, 1)]
    graph = nx.MultiDiGraph([(a, b, key, {}) for key, (a, b, _) in enumerate(roads)])
    routes = [
        (k, way) for k, t in enumerate(trips) for way in nx.all_simple_edge_paths(graph, *t[:2])
    ]
    uses = np.array([np.isin(range(len(roads)), [key for *_, key in way]) for _, way in routes])
    serves = np.array([[own == trip for own, _ in routes] for trip in range(2)], float)

    def potential(loads):
        return sum(CURVED[road[2]][1](load) for road, load in zip(roads, loads, strict=True))

    def total(loads):
        return sum(x * CURVED[road[2]][0](x) for road, x in zip(roads, loads, strict=True))

    result = congest(network=roads, trips=trips)
    for objective, flow in (potential, result.selfish), (total, result.optimum):
        least = minimize(
            lambda flows, objective=objective: objective(np.abs(flows) @ uses),
            np.ones(len(routes)),
            bounds=[(0, None)] * len(routes),
            constraints={"type": "eq", "fun": lambda flows: serves @ flows - [3, 1]},
            tol=1e-12,
        )
        assert objective(np.array(flow.loads, float)) == pytest.approx(least.fun, abs=1e-6)
    assert result.converged
    assert not result.is_wasteful or result.tolls.repair


@pytest.mark.parametrize("splittable", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_affine_costs_give_fractions(seed, splittable):
    roads = random_roads(seed, AFFINE, 6, 12)
    result = congest(network=roads, trips=["0,5,4", "1,4,2"], splittable=splittable)
    assert result.exact
    assert 1 <= result.price_of_anarchy <= (Fraction(3, 2) if splittable else Fraction(4, 3))
    assert verify(result.game, result).regret == 0


def test_a_bush_may_have_to_grow_twice_before_any_traffic_moves():
    roads = [("A", "B", "x"), ("A", "C", "1"), ("C", "D", "0"), ("B", "D", "0"), ("D", "B", "0")]
    assert congest(network=roads, trips="A,B,4").equilibrium_cost == 1


def test_the_best_flow_may_stop_at_a_kink():
    result = congest(network=parallel("max(1, 3x-2)", "2"), trips="A,B,2")
    assert numbers(result) == pytest.approx((2, 1.5, 4 / 3))
    assert result.converged


def test_without_convexity_the_optimum_is_not_called_proved():
    result = congest(network=parallel("min(2x, 1)", "0.9"), trips="A,B,1")
    assert result.optimal_cost == pytest.approx(0.225 * 0.45 + 0.775 * 0.9)
    assert not result.optimum_is_proved
    assert "at least" in result.summary()


def test_a_cost_that_jumps_over_the_equilibrium_is_not_called_converged():
    result = congest(network=parallel("1 if x < 1/2 else 3", "2"), trips="A,B,1")
    assert not result.converged
    assert not result.equilibria
    assert result.summary().startswith("No equilibrium was found.")


def test_a_grid_needs_no_list_of_routes():
    result = congest(network=grid(7), trips=[(0, 48, 40), (6, 42, 30)])
    assert result.game.routes is None
    assert max(result.selfish.gap, result.optimum.gap) < 1e-10
    assert result.tolls.repair
    assert verify(result.game, result).tests["nash"]
    assert len(result.plot().axes) == 2


def test_compiled_kernels_give_the_digits_of_plain_ones(monkeypatch):
    answers = []
    for form in "plain", "compiled":
        for own in bushes_kernel.grow, bushes_kernel.level:
            monkeypatch.setattr(own, "often", lambda _, chosen=getattr(own, form): chosen)  # noqa: B008
        answers.append(congest(network=grid(3), trips=[(0, 8, 20), (2, 6, 9)]).to_dict())
    assert answers[0] == answers[1]


def test_a_time_limit_is_reported():
    result = solve(congest(network=ROWS, trips="A,B,1").game, time_limit=1e-9)
    assert result.stopped
    assert result.to_dict()["price_of_anarchy"] is None
    assert "ended" in str(result)


@pytest.mark.parametrize("trips", [["0,3,3"], ["0,3,2", "1,3,1"]])
@pytest.mark.parametrize("seed", range(10))
def test_whole_players_agree_with_the_table(seed, trips):
    roads = random_roads(seed, [*AFFINE, "x^2", "max(2, x)"])
    result = congest(network=roads, trips=trips, whole=True)
    table = result.game.table()
    pure = solve(table, method="pure").equilibria
    taken = (
        Counter(names[own.index(1)] for names, own in zip(table.actions, e.strategies, strict=True))
        for e in pure
    )
    assert {frozenset(own.items()) for own in taken} == {
        frozenset((r.route, r.flow) for routes in flow.routes for r in routes)
        for flow in result.pure
    }
    assert result.equilibrium_cost == max(-sum(e.payoffs) for e in pure) / 3
    assert float(result.optimal_cost) == pytest.approx(-table.floats.mean(axis=0).max())
    for equilibrium in result.equilibria:
        assert verify(table, equilibrium.strategies, tolerance=1e-8).tests["nash"]
    even = [[Fraction(1, size)] * size for size in table.shape]
    by_rules, by_table = verify(result.game, even), verify(table, even)
    assert (by_rules.payoffs, by_rules.regret) == (by_table.payoffs, by_table.regret)


def test_a_crowd_of_whole_players_gets_one_equilibrium_and_says_so():
    result = congest(network=ROWS, trips="A,B,4000", whole=True)
    assert numbers(result)[:2] == (80, Fraction(1035, 16))
    assert (result.listed, result.optimum_is_proved) == (False, True)
    assert result.closures[0].helps_everybody
    assert "at least" in result.summary()


def test_among_very_many_ties_only_the_worst_and_best_are_given():
    result = congest(network=parallel(1, 1, 1), trips="A,B,30", whole=True)
    assert (result.listed, result.pure_count, len(result.pure)) == (True, None, 2)


@pytest.mark.parametrize("splittable", [False, True])
@pytest.mark.parametrize("costs", [("x", "x+2"), ("x^2", "3+x", "4"), ("2", "x", "2")])
def test_parallel_roads_are_resources(costs, splittable):
    options = {"active": 3, "bound": 5, "up_to": 8, "splittable": splittable}
    results = congest(costs, **options), congest(network=parallel(*costs), trips="A,B", **options)
    plain, routed = results[0].details, results[1].ignorance
    assert [own.cost for own in routed.announcements] == pytest.approx(
        [own.cost for own in plain.announcements]
    )
    assert routed.best.value == pytest.approx(plain.best.value)
    assert "ignorance" in str(results[1])


@pytest.mark.parametrize(
    "costs", [("1", "x"), ("3", "x^2", "3"), ("0", "x"), ("2", "5"), ("9", "x^2")]
)
def test_constant_resources_agree_with_the_table(costs):
    result = congest(costs, active=3)
    table = result.game.table()
    verdict = verify(table, result.equilibria[0].strategies, tolerance=1e-12)
    assert verdict.tests["nash"]
    assert verdict.payoffs[0] == pytest.approx(-result.symmetric.cost)


def test_mixing_with_irrational_costs_is_not_called_exact():
    result = congest(network=parallel("sqrt(x)", "3/2"), trips="A,B", active=4)
    assert not result.ignorance.symmetric.exact
    assert verify(result.game, result.equilibria[-1]).tests["nash"]


@pytest.mark.parametrize("players", [1, 2, 10])
def test_more_players_who_split_come_closer_to_the_continuum(players):
    result = congest(network=parallel(1, "x"), trips="A,B,1", active=players, splittable=True)
    assert result.selfish.loads[1] == Fraction(players, players + 1)
    assert players == 1 or result.tolls.flow.cost == Fraction(3, 4)


@pytest.mark.parametrize(
    ("options", "play", "payoff", "regret"),
    [
        ({}, "A-C-D-B", -80, 0),
        ({}, "1/2 A->C->B, 1/2 A → D → B", -65, 25),
        ({}, {"A → C → B": 1}, -85, 45),
        ({}, "1/2,0,1/2", -65, 25),
        ({"active": 1, "splittable": True}, "A-C-D-B", -80, 80 - Fraction(1035, 16)),
    ],
)
def test_verify_takes_routes_by_name(options, play, payoff, regret):
    verdict = verify(congest(network=ROWS, trips="A,B,4000", **options).game, [play])
    assert (verdict.payoffs, verdict.regret) == ((payoff,), regret)


def test_verify_refuses_what_is_no_route():
    with pytest.raises(InputError, match="not a route of this trip, such as 'A → C → B'"):
        verify(congest(network=ROWS, trips="A,B,1").game, ["A-D-C-B"])


@pytest.mark.parametrize("suffix", ["json", "toml"])
@pytest.mark.parametrize(
    "options",
    [
        {"trips": ["A,B,1/3", "B,A,2"]},
        {"trips": "A,B,2", "whole": True},
        {"trips": "A,B,5", "active": 2, "bound": 3, "splittable": True, "up_to": 3},
        {"trips": "A,B", "bound": 3},
    ],
)
def test_a_saved_network_is_the_same_game(tmp_path, suffix, options):
    roads = [("A", "B", "x^2", "", True), ("A", "B", "1+sqrt(x)"), ("A", "B", "2", "Ferry")]
    path = tmp_path / f"roads.{suffix}"
    result = congest(network=roads, save_game=path, **options)
    assert ludens.load(path) == result.game
    assert result.equilibria


def test_networks_and_trips_in_python():
    columns = ["From", "To", "Cost"]
    graph = nx.DiGraph([(a, b, {"cost": cost}) for a, b, cost in ROWS])
    frames = pd.DataFrame(ROWS, columns=columns), pl.DataFrame(ROWS, columns, orient="row")
    named = [dict(zip(columns, row, strict=True)) for row in ROWS]
    for network in BRAESS, str(BRAESS), graph, named, *frames:
        assert congest(network=network, trips="A,B,4000").equilibrium_cost == 80
    table = pd.DataFrame(
        {"origin": ["A", "A", "B"], "destination": ["B", "A", "A"], "demand": [4e3, 7, 0]}
    )
    for trips in ("A", "B", 4000), [("A", "B", 4000)], {("A", "B"): 4000}, "A, B, 4e3", table:
        assert congest(network=ROWS, trips=trips).equilibrium_cost == 80


@pytest.mark.parametrize(
    "text",
    [
        "Roads of 2026\n\nFROM;TO;Cost (min)\nA;B;1,5\nA;B;0,5x + max(0,5; x)\n",
        "source\ttarget\tlatency\nA\tB\t3/2\nA\tB\tX/2 + max(0.5, X)\n",
        "from,to,cost,Two way\nB,A,1.5,yes\nA,B,x/2 + max(0.5, x),\n",
        "from,to,cost,oneway\nB,A,1.5,no\nA,B,x/2 + max(1/2,x),yes\n",
    ],
)
def test_files_as_people_write_them(tmp_path, text):
    (tmp_path / "roads.csv").write_text(text)
    (tmp_path / "trips.csv").write_text("From;To;Drivers\nA;B;1,5\n")
    result = congest(network=tmp_path / "roads.csv", trips=tmp_path / "trips.csv")
    assert result.selfish.loads[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": parallel("5-x")}, "is 5 at load 0 and .* never fall"),
        ({"network": parallel("x-1")}, "is -1 at load 0"),
        ({"network": parallel("1/(1-x)")}, "undefined or too large at load 1"),
        ({"network": parallel("2y")}, "line 1, cell 3: .*one letter, the load x"),
        ({"network": parallel("x/1,000")}, "two readings"),
        ({"network": parallel("")}, "cost is missing"),
        ({"network": parallel(abs)}, "not a Python function"),
        ({"network": [("A", "", "x")]}, "place under to is missing"),
        ({"network": [("A", "B", "x", "", "maybe")]}, "write yes or no"),
        ({"network": [{"from": "A", "to": "B", "cost": 1, "tow-way": 1}]}, "head it two-way"),
        ({"network": [{"from": "A", "to": "B"}]}, "needs columns headed from, to, cost"),
        ({"network": nx.DiGraph([("A", "B")])}, "no attribute named cost"),
        ({"network": [("A", "Mill", 1), ("MILL", "B", 1)]}, "line 2: is 'MILL' the same place"),
        ({"network": 3}, "list of rows"),
        ({"trips": None}, "Say who travels"),
        ({"trips": "A,B"}, "how many travellers"),
        ({"trips": "A,B,4,000"}, "no comma in the number"),
        ({"trips": "A,Z,1"}, "Unknown place 'Z'"),
        ({"trips": "B,A,1"}, "No route leads from 'B' to 'A'"),
        ({"trips": "A,B,-1"}, "cannot have"),
        ({"trips": "A,A,1"}, "Nobody travels"),
        ({"trips": "A,B,1.5", "whole": True}, "not a whole number of players"),
        ({"trips": ["A,B,1", "A,C,1"], "active": 2}, "single trip"),
        ({"active": 3, "bound": 2}, "at least 3"),
        ({"up_to": 5}, "whole or splitting players"),
        ({"network": parallel("min(x, 1)"), "splittable": True}, "not convex"),
        ({"costs": ["x"]}, "Give either"),
        ({"costs": ["x"], "network": None, "active": 2}, "trips needs a network"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        congest(**{"network": ROWS, "trips": "A,B,2", **options})


def test_names_stay_text_on_the_page():
    page = congest(network=[("<b>$a", "$b_", "x", "<i>")], trips=("<b>$a", "$b_", 1)).to_html()
    assert "<svg" in page
    assert "<b>$a" not in page
    assert "(<i>)" not in page
