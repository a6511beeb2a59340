import json
import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from ludens import congest
from ludens.cli import run
from ludens.equilibria.congestion import water_filling
from ludens.games.polynomials import first_fall, read_polynomial

LINES = st.lists(st.tuples(st.integers(0, 6), st.integers(1, 3)), min_size=2, max_size=3)


def typed(lines, splittable=False):
    return [f"{a} + {d}{'x' if splittable else '(x - 1)'}" for a, d in lines]


def told(costs, active, bound, **options):
    return congest(costs, active=active, bound=bound, up_to=active, **options).announced


def spread_and_reach(lines):
    mean = sum(F(a, d) for a, d in lines) / sum(F(1, d) for _, d in lines)
    top = max(a for a, _ in lines)
    return sum((a - mean) ** 2 / d for a, d in lines), sum(F(top - a, d) for a, d in lines)


def full_table(values, players):
    table = np.empty((players, *[len(values)] * players), object)
    for picks in product(range(len(values)), repeat=players):
        table[:, *picks] = [-values[pick][picks.count(pick) - 1] for pick in picks]
    return ludens.NormalForm(table)


@pytest.mark.parametrize(
    ("active", "costs", "best"),
    [
        (2, "2 37/18 17/8 20/9 73/32", 3),
        (3, "3 25/9 11/4 25/9 45/16", 5),
        (4, "- 7/2 27/8 10/3 107/32", 7),
    ],
)
@pytest.mark.parametrize("form", [["x", "x+2"], [range(1, 10), lambda load: load + 2]])
def test_reference_costs(form, active, costs, best):
    result = congest(form, active=active)
    tried = {one.bound: one for one in result.announcements}
    shares = (1, F(5, 6), F(3, 4), F(2, 3), F(5, 8))
    for bound, share, cost in zip((3, 4, 5, 7, 9), shares, costs.split(), strict=True):
        if bound >= active:
            assert (tried[bound].shares[0], tried[bound].cost) == (share, F(cost))
    assert (result.best.bound, result.best_is_proved) == (best, True)
    assert result.symmetric.cost == {2: 2, 3: 3, 4: F(7, 2)}[active]


def test_reference_costs_of_split_jobs():
    costs = [told(["1+x", "3+x"], 3, n, splittable=True).cost for n in (3, 5, 11, 12)]
    assert costs == [F(27, 8), F(10, 3), F(27, 8), F(1143, 338)]


def test_ignorance_can_hurt_a_few():
    assert told(["1+x", "6+x"], 3, 7, splittable=True).value < 0
    assert told(["x", "x+2"], 2, 4).value == F(-1, 18)


@settings(max_examples=12)
@given(LINES, st.integers(0, 3), st.integers(0, 30))
def test_value_of_ignorance_in_resource_selection(lines, extra, more):
    spread, reach = spread_and_reach(lines)
    k = max(2, math.ceil(reach + 1)) + extra
    n = k + more
    value = told(typed(lines), k, n).value
    assert value == spread * (n - k) / (n - 1) ** 2
    assert (value > 0) == (n > k and len({a for a, _ in lines}) > 1)


@settings(max_examples=12)
@given(LINES, st.integers(0, 3), st.integers(0, 60))
def test_value_of_ignorance_with_split_jobs(lines, extra, more):
    spread, reach = spread_and_reach(lines)
    k = max(1, math.ceil(reach - 1)) + extra
    n = k + more
    value = told(typed(lines, True), k, n, splittable=True).value
    assert value == spread * (F(n + 1 - k, (n + 1) ** 2) - F(1, (k + 1) ** 2))
    assert (value > 0) == (spread > 0 and k < n < k * k + k - 1)


@settings(max_examples=12)
@given(LINES, st.integers(1, 6), st.booleans(), st.lists(st.integers(1, 9), min_size=3, max_size=3))
def test_no_bound_or_symmetric_strategy_beats_2k_minus_1(lines, k, splittable, weights):
    result = congest(typed(lines, splittable), active=k, splittable=splittable, up_to=3 * k)
    assert result.best.bound == 2 * k - 1
    assert result.best.cost == min(one.cost for one in result.announcements)
    shares = [F(weight, sum(weights[: len(lines)])) for weight in weights[: len(lines)]]
    crowd = k if splittable else k - 1
    other = sum(p * (a + crowd * d * p) for p, (a, d) in zip(shares, lines, strict=True))
    assert result.best.cost <= other


@pytest.mark.parametrize(
    "values",
    [
        [[1, 2], [F(3, 2), 7], [1, 5]],
        [[1, 2, 3], [2, 4, 6]],
        [[1, 4, 9], [2, 3, 5]],
        [[1, 2, 9, 10], [2, 3, 4, 20]],
    ],
)
def test_the_full_table_has_just_this_symmetric_equilibrium(values):
    players = len(values[0])
    ours = congest(values, active=players).symmetric
    found = ludens.solve(full_table(values, players)).equilibria
    [theirs] = [e for e in found if np.ptp(np.array(e.strategies, float), axis=0).max() < 1e-7]
    assert np.array(ours.shares, float) == pytest.approx(np.array(theirs.strategies[0], float))
    assert float(ours.cost) == pytest.approx(-float(theirs.payoffs[0]))


@settings(max_examples=12)
@given(st.lists(st.lists(st.integers(1, 9), min_size=4, max_size=4), min_size=2, max_size=3))
def test_no_deviation_has_a_better_worst_case(steps):
    values = np.cumsum(steps, axis=1).tolist()
    result = congest(values, active=2, bound=4)
    shares = result.safety_level.weights
    found = [ludens.verify(full_table(values, k), [shares] * k) for k in (2, 3, 4)]
    assert float(result.announced.cost) == pytest.approx(-float(found[0].payoffs[0]))
    worst = max(-one.payoffs[0] for one in found)
    assert float(result.safety_level.cost) == pytest.approx(float(worst))
    assert worst - (-found[-1].payoffs[0] - found[-1].regret) < 1e-12


@pytest.mark.parametrize("bound", [3, 40, 5_000])
def test_binomial_moments_agree_with_sums_over_loads(bound):
    texts = ["x^3 - 2x^2 + 9x", "5 + 2x^2"]
    functions = [lambda x: x**3 - 2 * x**2 + 9 * x, lambda x: 5.0 + 2 * x**2]
    first, second = (congest(costs, bound=bound).safety_level for costs in (texts, functions))
    assert first.shares == pytest.approx(second.shares, rel=1e-9)
    assert first.cost == pytest.approx(second.cost, rel=1e-9)


def test_the_tail_of_an_exponential_cost_counts():
    # E 2^X = (1 + p)^(n - 1), so the two shares differ by a factor known in closed form.
    first, second = congest([lambda x: 2**x, lambda x: 2 ** (x + 9)], bound=901).safety_level.shares
    assert (1 + first) / (1 + second) == pytest.approx(2**0.01, rel=1e-12)


def test_no_split_of_a_job_does_better():
    found = congest(["1+x^2", "2+3x+x^3/9"], active=4, splittable=True).symmetric
    own = np.linspace(0, 1, 10_001)
    first, second = 3 * found.shares[0] + own, 3 * found.shares[1] + 1 - own
    costs = own * (1 + first**2) + (1 - own) * (2 + 3 * second + second**3 / 9)
    assert costs.min() == pytest.approx(found.cost, abs=1e-6)


def test_units_change_no_answer():
    plain = congest(["x^2", "4+x"], active=5)
    moved = congest(["1e20 + x^2/1e9", "1e20 + (4+x)/1e9"], active=5)
    assert moved.symmetric.shares == pytest.approx(plain.symmetric.shares)
    assert moved.best.bound == plain.best.bound


def test_a_search_says_what_it_tried():
    assert "Every bound from 3 to 5 was tried" in " ".join(
        str(congest([[1, 4, 9, 16, 25], "x+3"], active=3)).split()
    )
    costs = ["x^2", "3000+x^2"]
    wide = congest(costs, active=100)
    assert wide.best == congest(costs, active=100, up_to=250).best
    assert "another may do better" in " ".join(str(wide).split())
    assert congest([lambda x: 1 / (10 - x), "x/9"], active=4).searched_to == 9


@pytest.mark.parametrize("costs", [["x", "x+2"], ["x^2", "50+3x^2"]])
def test_a_million_players_need_no_more_equilibria_than_ten(costs):
    few, many = (congest(costs, active=k).announcements for k in (10, 10**6))
    assert len(many) <= len(few)


def test_shares_that_are_no_equilibrium_are_not_returned(monkeypatch):
    monkeypatch.setattr(water_filling, "proposals", lambda *_: [(F(1, 2), F(1, 2))])
    with pytest.raises(ArithmeticError):
        congest(["x", "x+2"], bound=5)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("1+2(x-1)", (-1, 2)),
        ("-x^2 + 1/2x", (0, F(1, 2), -1)),
        ("0.1*LOAD**2 − 2^3", (-8, 0, F(1, 10))),
        ("3l² + 1e2", (100, 0, 3)),
        ("x -1", (-1, 1)),
    ],
)
def test_polynomials_as_typed(text, terms):
    assert read_polynomial(text) == terms


@given(st.lists(st.integers(-3000, 3000), min_size=1, max_size=4), st.sampled_from([-1, 1]))
def test_the_first_fall_is_found(lower, leading):
    terms = [F(term, 4**power) for power, term in enumerate(lower)] + [F(leading)]
    costs = [sum(term * x**power for power, term in enumerate(terms)) for x in range(62)]
    falls = (x for x in range(1, 61) if costs[x + 1] <= costs[x])
    assert first_fall(terms, 60) == next(falls, None)


@pytest.mark.parametrize(
    ("costs", "options", "message"),
    [
        (["x"], {"active": 6, "bound": 5}, "more than the bound of 5"),
        (["x"], {}, "Give the number"),
        (["x"], {"active": 2.5}, "whole number"),
        (["x", "Tram=3-x"], {"bound": 3}, "'Tram': it is 2 at load 1 and 1 at load 2"),
        (["1,3,3"], {"bound": 2}, "3 at load 2 and 3 at load 3"),
        (["x(2000-x)"], {"bound": 10**6}, "at load 1,000 and"),
        ([lambda x: min(x, 4)], {"bound": 9}, "must strictly increase"),
        ([lambda x: 1 / (3 - x)], {"bound": 3}, "at load 3, division by zero"),
        ([lambda x: math.nan], {"bound": 3}, "not a finite number"),
        ([math.sqrt], {"bound": 10**7}, "limit of 4,000,000"),
        (["1,2"], {"bound": 3}, "stops at load 2"),
        (["1,2"], {"bound": 2, "splittable": True}, "fractional loads"),
        (["5-x"], {"bound": 2, "splittable": True}, "must increase"),
        (["sqrt(x)"], {"bound": 2}, "not a polynomial"),
        (["x 2"], {"bound": 2}, "not a polynomial"),
        (["1/x"], {"bound": 2}, "divided only"),
        (["x^0.5"], {"bound": 2}, "whole number"),
        (["(((9^20)^20)^20)x"], {"bound": 2}, "over the limit"),
        ("x", {"bound": 2}, "list of costs"),
        ([], {"bound": 2}, "at least 1"),
    ],
)
def test_bad_input(costs, options, message):
    with pytest.raises(ludens.InputError, match=message):
        congest(costs, **options)


def test_a_time_limit_is_reported():
    result = congest(["x^2", "x+2"], active=5, time_limit=1e-9)
    assert (result.stopped, result.best) == ("time limit", None)
    assert "ended early" in str(result)


def test_the_command_and_its_page(capsys, tmp_path):
    page = tmp_path / "page.html"
    arguments = ["congest", "<b>=x", "x+2", "--active", "3", "--bound", "5", "--html", str(page)]
    assert run([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["announced"]["value"] == "1/4"
    assert "<svg" in page.read_text()
    assert "<b>" not in page.read_text()


@pytest.mark.parametrize("splittable", [False, True])
@pytest.mark.parametrize("road", ["x+999999", "x^2+1000000000000", "1000000000000x^2+50"])
def test_a_road_that_nobody_would_take_changes_no_answer(road, splittable):
    plain, found = (
        congest(["x", "x+2", *more], active=3, bound=5, splittable=splittable)
        for more in ([], [road])
    )
    assert found.symmetric.shares == (*plain.symmetric.shares, 0)
    assert (found.best.bound, found.best.value) == (plain.best.bound, plain.best.value)
    assert found.best_is_proved


def test_the_mixed_equilibrium_is_called_so_beside_a_pure_one():
    found = congest(["Road=2x", "Train=7"], active=5)
    text = " ".join(str(found).split())
    assert "each pays 7 in the symmetric mixed equilibrium" in text
    assert "3 on Road pay 6 and 2 on Train pay 7" in text


@pytest.mark.parametrize("costs", [["x", "x+2"], ["1,3,9,27", "x^2", "4"], ["2", "2"], ["x", "9"]])
def test_the_pure_loads_are_an_equilibrium(costs):
    found = congest(costs, active=4)
    names = zip(found.resources, found.pure_loads, strict=True)
    assert ludens.verify(found.game, [own for own, load in names for _ in range(load)]).regret == 0
