"""What the course exercises do not reach: the other methods, `verify`, files and pictures."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from ludens import InputError

COURNOT = """
Ann chooses x from 0 to 13
Bob chooses y from 0 to 13
Ann gets (max(13 - x - y, 0) - 1) * x
Bob gets (max(13 - x - y, 0) - 1) * y
"""
STACKELBERG = COURNOT.replace("y from 0 to 13", "y from 0 to 13 knowing x")
BIDDERS = """
n = 3
n Bidders each draw v from uniform(0, 1)
n Bidders each choose b from 0 to 1
Bidders each get (v - b) / count(all.b == b) when b == max(all.b)
"""
ALL_PAY = """
A chooses x from 0 to 3
B chooses y from 0 to 3
A gets 3 * ((x > y) + (x == y)/2) - x
B gets 2 * ((y > x) + (x == y)/2) - y
"""
TRANSCENDENTAL = """
A chooses x from 0 to infinity
B chooses y from 0 to infinity
A gets 10x * exp(-x - y) - x^2
B gets 5 log(1 + y) * exp(-x) - y
"""
UNLIKE_BERTRAND = """
A chooses p from 0 to 10
B chooses q from 0 to 10
A gets (p - 2) * (10 - p) * ((p < q) + (p == q)/2)
B gets (q - 3) * (10 - q) * ((q < p) + (p == q)/2)
"""


def firms(costs, price):
    lines = [f"F{k} chooses q{k} from 0 to 100" for k in range(len(costs))]
    lines.append("total = " + " + ".join(f"q{k}" for k in range(len(costs))))
    return "\n".join(lines + [f"F{k} gets ({price} - {c}) * q{k}" for k, c in enumerate(costs)])


@pytest.mark.parametrize("price", ["100 - total", "max(100 - total, 0)"])
@pytest.mark.parametrize("count", [2, 3, 4, 25])
def test_unlike_firms_against_the_formula(count, price):
    costs = np.random.default_rng(count).integers(1, 60, count).tolist()
    # The price is the least mean of the intercept and the costs of the cheapest firms.
    paid = min(Fraction(100 + sum(sorted(costs)[:k]), k + 1) for k in range(count + 1))
    solution = ludens.solve(firms(costs, price))
    assert solution.complete
    (found,) = solution.equilibria
    assert list(found.choices.values()) == [max(paid - c, 0) for c in costs]


def test_a_numerical_answer_says_so_and_bounds_its_regret():
    solution = ludens.solve(TRANSCENDENTAL)
    (found,) = solution.equilibria
    x, y = found.choices.values()
    assert (solution.method, solution.exact, solution.complete) == (
        "interval-arithmetic",
        False,
        False,
    )
    assert 10 * (1 - x) * math.exp(-x - y) == pytest.approx(2 * x)
    assert 5 * math.exp(-x) == pytest.approx(1 + y)
    assert 0 <= found.regret < 1e-8


def test_a_local_maximum_is_no_equilibrium():
    game = "A chooses x from 0 to 9\nA gets x * exp(-x) + 0.4 exp(-50 (x - 7)^2) - x/1000"
    assert [round(own.choices["x"], 2) for own in ludens.solve(game).equilibria] == [7]
    assert float(ludens.verify(game, "x=1").regret) == pytest.approx(0.0325, abs=1e-4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(-4, 4), min_size=5, max_size=5), st.integers(0, 8))
def test_the_gain_that_verify_reports_is_that_of_a_fine_scan(weights, start):
    a, b, c, d, e = weights
    game = f"""
    A chooses x from 0 to 2
    A gets {a} x exp(-x) + {b} log(1 + x^2) + {c} abs(x - 0.7) + {d} (x > 1.3) + {e} sqrt(x)
    """
    x = np.append(np.linspace(0, 2, 200_001), start / 4)
    payoffs = (
        a * x * np.exp(-x) + b * np.log1p(x**2) + c * abs(x - 0.7) + d * (x > 1.3) + e * x**0.5
    )
    gain = float(ludens.verify(game, f"x={start}/4").regret)
    assert gain == pytest.approx(payoffs.max() - payoffs[-1], abs=1e-3)


def test_a_grid_is_named_first_and_is_never_exact():
    solution = ludens.solve(UNLIKE_BERTRAND)
    assert solution.summary().startswith("This answer rests on a grid")
    assert not solution.complete
    assert not solution.exact
    # At a price of 3 the cheaper firm earns 7. Just under the rival's 3.05 it would earn more.
    assert solution.equilibria[0].regret == pytest.approx(1.05 * 6.95 - 7)
    pure = ludens.solve(UNLIKE_BERTRAND, method="pure")
    assert pure.complete
    assert not pure.equilibria


def test_a_grid_says_how_many_of_its_equilibria_are_listed():
    # The cheaper firm may charge anything from its cost of 2 to the rival's 3, in steps of 0.05.
    solution = ludens.solve(UNLIKE_BERTRAND)
    grid = ludens.game(UNLIKE_BERTRAND.replace("0 to 10", "0 to 10 by 0.05"))
    pure = ludens.solve(grid, method="pure", time_limit=10)
    assert (len(pure.equilibria), pure.stopped) == (20, None)
    assert "The grid has 20 pure equilibria, of which the 3 with" in solution.summary()
    # The dearer firm's prices up to its cost are dominated.
    perfect = [own for own in pure.equilibria if "trembling-hand perfect" in own.tags]
    assert [own.payoffs for own in perfect] == [(7, 0)]


def test_a_grid_on_request(tmp_path):
    (path := tmp_path / "cournot.game").write_text(COURNOT)
    table = ludens.load(f"{path}:step=1")
    assert "grid" in table.title
    assert len(ludens.solve(table).equilibria) == 3
    assert ludens.load(f"{path}:grid=27").shape == (27, 27)


@pytest.mark.parametrize(
    ("game", "strategies", "regret"),
    [
        (COURNOT, ["4", "4"], 0),
        (COURNOT, "x=3, y=3", Fraction(9, 4)),
        (STACKELBERG, ["6", "max(0, (12 - x)/2)"], 0),
        (STACKELBERG, ["6", "3"], Fraction(9, 4)),
        (BIDDERS, "b=2v/3", 0),
        (BIDDERS, "b=v", Fraction(1, 27)),
    ],
)
def test_verify(game, strategies, regret):
    verdict = ludens.verify(game, strategies)
    assert (verdict.regret, verdict.tests["nash"]) == (regret, not regret)


@pytest.mark.parametrize("game", [COURNOT, STACKELBERG, BIDDERS, ALL_PAY, TRANSCENDENTAL])
def test_a_solution_survives_json_and_verify(game, tmp_path):
    (path := tmp_path / "solution.json").write_text(json.dumps(ludens.solve(game).to_dict()))
    assert ludens.verify(game, path).tests["nash"]


@pytest.mark.parametrize(
    ("strategies", "message"),
    [
        (["4", "14"], "not in its set"),
        (["4", "x"], "does not know x"),
        ("z=1", "Unknown move"),
        ("x=1", "The move 'y' needs one choice"),
    ],
)
def test_verify_refuses(strategies, message):
    with pytest.raises(InputError, match=message):
        ludens.verify(COURNOT, strategies)


def test_what_a_formula_tells_is_known():
    game = """
    chance draws shock from {-1: 1/2, 1: 1/2}
    chance draws noise from {-1: 1/2, 1: 1/2}
    A chooses x from -2 to 2 knowing shock + noise
    A gets -(x - shock)^2
    """
    (found,) = ludens.solve(game).equilibria
    assert found.payoffs == (Fraction(-1, 2),)
    assert [found.choices["x"](shock=s, noise=e) for s, e in ((1, 1), (1, -1), (-1, -1))] == [
        1,
        0,
        -1,
    ]


def test_a_condition_tells_only_that_it_holds():
    game = """
    chance draws t from uniform({1, 2, 3})
    A chooses x from 0 to 3 when t > 1
    A gets -(x - t)^2 when t > 1
    """
    assert ludens.solve(game).equilibria[0].choices["x"](t=3) == Fraction(5, 2)


def test_symmetric_needs_like_players():
    demands = "2 Sides each choose x from 0 to 1\nSides each get x when sum(all.x) <= 1"
    assert {own.choices["x"] for own in ludens.solve(demands, symmetric=True).equilibria} == {
        0.5,
        1,
    }
    with pytest.raises(InputError, match="No two players of this game are interchangeable"):
        ludens.solve(UNLIKE_BERTRAND, symmetric=True)


def test_a_root_is_a_float_with_its_formula():
    (found,) = ludens.solve("A chooses x from 0 to 2\nA gets 6x - x^3").to_dict()["equilibria"]
    assert found["choices"] == {"x": pytest.approx(math.sqrt(2), rel=1e-15)}
    assert found["formulas"] == {"choices": {"x": "sqrt(2)"}, "payoffs": ["4*sqrt(2)"]}


def test_starting_over_must_be_discounted():
    game = "A chooses x from 0 to 1\nA gets x + d * again\nd = 1/2"
    assert ludens.solve(game).equilibria[0].payoffs == (2,)
    with pytest.raises(InputError, match="Discount"):
        ludens.solve(game.replace("1/2", "1"))


@pytest.mark.parametrize(
    ("game", "options", "name"),
    [
        (COURNOT, {}, "reaction-curves"),
        (STACKELBERG, {}, "strategies"),
        (BIDDERS, {}, "strategies"),
        (ALL_PAY, {}, "distributions"),
        ("hawk-dove", {"free": "value,cost"}, "regions"),
    ],
)
def test_pictures(game, options, name):
    solution = ludens.solve(game, **options)
    assert name in [figure.name for figure in solution.figures()]
    assert "<svg" in solution.to_html()


def test_reaction_curves_are_best_replies():
    ann, bob, _ = ludens.solve(COURNOT).figures()[0].panels[0].series
    assert np.allclose(bob.y, np.maximum(0, 6 - np.array(bob.x) / 2), atol=1e-6)
    assert np.allclose(ann.x, bob.y, atol=1e-6)


def test_like_players_mix_independently():
    game = "3 Folk each choose x from 0 to 1\nFolk each get max(all.x) - x/4"
    verdict = ludens.verify(game, {"x": {"atoms": [[0, "1/2"], [1, "1/2"]]}})
    assert verdict.payoffs == (Fraction(3, 4),) * 3
    assert verdict.tests["nash"]


def test_four_shops_pair_off():
    (found,) = ludens.solve("hotelling:players=4").equilibria
    (places,) = found.choices.values()
    assert [4 * own / (min(places) + max(places)) for own in places] == [1, 1, 3, 3]


def test_a_long_chain_of_moves_is_refused_without_a_traceback():
    lines = [
        f"P{k % 2} chooses x{k} from 0 to 1" + f" knowing x{k - 1}" * bool(k) for k in range(200)
    ]
    with pytest.raises(InputError, match="too many moves"):
        ludens.solve("\n".join([*lines, "P0 gets -x199", "P1 gets -x199"]))


def test_a_falling_rule_is_not_judged_by_the_highest_type_alone():
    with pytest.raises(InputError, match="rules that rise"):
        ludens.verify(BIDDERS, "b=(1 - v)/2")


@pytest.mark.parametrize("count", [2, 5])
def test_volunteers_with_private_costs(count):
    game = f"""
    {count} Folk each draw cost from uniform(0, 1)
    {count} Folk each choose act from {{Help, Wait}}
    Folk each get (count(all.act == Help) > 0) - cost * (act == Help)
    """
    (found,) = ludens.solve(game).equilibria
    cutoff = float(found.choices["act"].parts[0].parts[1]())
    assert cutoff == pytest.approx((1 - cutoff) ** (count - 1))


def lines(text):
    return text.replace("; ", "\n")


TWO_SETS = "B chooses y from 0 to 1 when e == H; B chooses y from 2 to 3 when e == L; "


def test_a_move_has_one_set_for_each_type():
    game = f"chance draws e from {{H: 1/2, L: 1/2}}; {TWO_SETS}A chooses x from 0 to 5; "
    (found,) = ludens.solve(lines(game + "A gets -(x - y)^2; B gets -(y - x)^2")).equilibria
    assert found.choices["x"] == Fraction(3, 2)


def test_a_move_with_two_sets_is_not_taken_for_unmade():
    seen = lines(f"A chooses e from {{H, L}}; {TWO_SETS}A gets -y; B gets y")
    assert ludens.verify(seen, "e=H, y=1 if e == H else 3").regret == 0
    unseen = f"B chooses e from {{H, L}}; {TWO_SETS}A chooses x from 0 to 1; A gets x; B gets y"
    with pytest.raises(InputError, match="set of y is not settled"):
        ludens.verify(lines(unseen), "e=L, y=3, x=1")


@pytest.mark.parametrize(
    ("game", "strategies", "regret"),
    [
        # Nobody foresees its own later draw.
        (
            "2 F each choose x from 0 to 1; 2 F each draw v from {0: 1/2, 1: 1/2}; "
            "F each get -(x - v)^2",
            "x=1/2",
            0,
        ),
        # A threat goes no further than the set does.
        (
            "A chooses x from 0 to 1; B chooses y from 0 to 1 knowing x; A gets 2x - y; B gets 0",
            "x=0, y=100x",
            1,
        ),
        (
            "chance draws s from {H: 1/2, L: 1/2}; chance draws t from uniform(0, 1) when s == H; "
            "chance draws t from uniform(2, 3) when s == L; A chooses x from 0 to 3; "
            "A gets -(x - t)^2",
            "x=1",
            Fraction(1, 4),
        ),
    ],
)
def test_verify_keeps_to_what_players_know_and_can_do(game, strategies, regret):
    assert ludens.verify(lines(game), strategies).regret == regret


@pytest.mark.parametrize("extra", ["-50 * max(y - 25, 0)", "20 * (y == 0)"])
def test_players_who_differ_at_a_threshold_are_not_alike(extra):
    game = "A chooses x from 0 to infinity; B chooses y from 0 to infinity; p = 100 - x - y; "
    with pytest.raises(InputError, match="No two players"):
        ludens.solve(lines(game + f"A gets x * p; B gets y * p; B gets {extra}"), symmetric=True)


def test_a_total_does_not_tell_whether_one_part_is_past_a_far_threshold():
    game = (
        "A chooses x from 0 to infinity; B chooses y from 0 to infinity; "
        "C chooses z from 0 to 1 knowing x + y; A gets -x; B gets -y; C gets z if x > 25 else -z"
    )
    with pytest.raises(InputError, match="learns only part"):
        ludens.verify(lines(game), "x=0, y=0, z=0")


def test_the_worst_type_may_lie_beyond_a_jump():
    game = (
        "chance draws t from uniform(0, 1); A chooses x from 0 to 2 knowing t; "
        "B chooses y from 0 to 2; A gets -(x - (2 if t > 1/4 and t < 1/2 else t))^2; "
        "B gets y * (3/2 - x)"
    )
    with pytest.raises(InputError, match="not at the ends"):
        ludens.solve(lines(game), concept="safety-level")


def test_tiny_payoffs_do_not_pass_for_indifference():
    game = (
        "k = 1e-12; A chooses x from 0 to 1; B chooses y from 0 to 1; "
        "A gets k * x * exp(-3x - y * x); B gets k * y * (exp(-2y) + x^2.5/100)"
    )
    (found,) = ludens.solve(lines(game)).equilibria
    assert found.choices["x"] == pytest.approx(1 / (3 + found.choices["y"]))


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (
            "A chooses x from 0 to 1; B chooses y from 0 to 1; "
            "chance draws t from {1: x, 0: 1 - x}; C chooses z from 0 to 1 knowing x + y; "
            "A gets z - x/2; B gets -y; C gets -(z - t)^2",
            "learns only part",
        ),
        (
            "chance draws t from {0: 1/3, 1: 1/3, 2: 1/3}; A chooses x from 0 to 1 when t == 0; "
            "A chooses y from 0 to 2; B chooses z from 0 to 1; A gets -(y - t)^2; B gets z",
            "only in some plays",
        ),
        (
            "chance draws t from {0: 1/2, 1: 1/2}; A chooses x from {0, 1} knowing t; "
            "B chooses y from 0 to 1 knowing t when x == 1; B chooses z from 0 to 1 knowing x; "
            "A gets -x; B gets -(z - t)^2",
            "only in some plays",
        ),
    ],
)
def test_algebra_does_not_tell_a_mover_more_than_the_game_does(game, reason):
    with pytest.raises(InputError, match=reason):
        ludens.verify(lines(game), "x=0, y=0, z=0")


@pytest.mark.parametrize(
    ("assume", "choice"),
    [
        ("max(a, 1) < 2, a > 1", 0),
        ("a > 1e30 and a < 1e30 + 1", 1),
        ("a < 1e-70", 0),
        ("a < -1e20", 0),
    ],
)
def test_an_assumption_may_hold_commas_and_numbers_of_any_size(assume, choice):
    game = lines("a = 1; A chooses x from 0 to 1; A gets x * (a - 3)")
    (case,) = ludens.solve(game, free="a", assume=assume).details.cases
    assert [own.choices["x"] for own in case.equilibria] == [choice]


def test_free_probabilities_must_come_to_one():
    game = (
        "p = 1/2; chance draws t from {0: p, 1: 1/2}; A chooses x from 0 to 1 knowing t; "
        "B chooses y from 0 to 1; A gets -(x - t)^2; B gets -(y - x)^2"
    )
    (case,) = ludens.solve(lines(game), free="p").details.cases
    assert case.example == {"p": Fraction(1, 2)}


def test_a_check_that_rounding_spoils_is_a_refusal():
    game = (
        "a = 1; A chooses x from {0, 1}; B chooses y from {0, 1}; "
        "A gets (a^2 - 2) * 1e12 * (x == y); B gets (x != y) + a * y/3"
    )
    with pytest.raises(InputError, match="rounding spoils"):
        ludens.solve(lines(game), free="a")


@pytest.mark.parametrize(
    ("game", "fault"),
    [
        (
            "A chooses x from 0 to 1; chance draws t from {1: x, 0: x}; A gets t - x^2",
            "do not sum to 1 after some choices, such as x = ",
        ),
        (
            "A chooses x from 0 to 2; B chooses y from x to 1 knowing x; A gets x; B gets y",
            "the set of y is empty after some choices",
        ),
        ("A chooses x from -2 to -1; A gets log(x)", "payoff of A is undefined"),
    ],
)
def test_a_fault_that_shows_only_in_play_is_named(game, fault):
    with pytest.raises(InputError, match=fault):
        ludens.solve(lines(game))


def test_an_effort_that_is_a_probability_need_not_be_capped():
    game = "A chooses e from 0 to infinity; chance draws t from {1: e, 0: 1 - e}; A gets t - e^2"
    (found,) = ludens.solve(lines(game)).equilibria
    assert found.choices["e"] == Fraction(1, 2)


def test_a_threat_outside_a_finite_set_deters_nobody():
    game = lines(
        "A chooses x from 0 to 1; B chooses y from {0, 1} knowing x; A gets 2x - y; B gets 0"
    )
    assert ludens.verify(game, "x=0, y=100x").regret == 1


def test_a_grid_always_gives_its_reason():
    game = lines(
        "chance draws t from {1: 1/2, 2: 1/2}; S chooses e from {0, 1} knowing t; "
        "R chooses w from 0 to infinity knowing e; S gets -w; R gets -(w-t)^2 + 2e*w^2"
    )
    assert "since its search for a pure equilibrium found none" in str(ludens.solve(game))


ENTRY = """
A chooses x from 0 to 12
B chooses m from {In, Out} knowing x
B chooses y from 0 to 12 when m == In
price = 12 - x - (y if m == In else 0)
A gets price * x
B gets price * y - 4 when m == In
"""
FOLLOWERS = """
A chooses x from 0 to 12
3 Firms each choose y from 0 to 12 knowing x
A gets (12 - x - sum(all.y)) * x
Firms each get (12 - x - sum(all.y)) * y
"""
SCREENING = """
chance draws t from {1: 1/2, 3: 1/2}
A chooses x from 0 to 1
B chooses y from 0 to 3 knowing x, t
A gets -x
B gets -(y - t x)^2
"""
SPENCE = """
chance draws t from {2: 3/4, 5: 1/4}
Worker chooses e from 0 to infinity knowing t
Firm chooses w from 0 to infinity knowing e
Worker gets w - e^2/t
Firm gets -(w - t)^2
"""
IN_TURN = "A chooses x from 0 to 2\nB chooses y from 0 to 5 knowing x\nA gets {}\nB gets {}"
LOGARITHM = IN_TURN.format("-(x - 1)^2", "log(y) - y")
UNSEEN_DEMAND = "chance draws a from {2: 1/2, 4: 1/2}\n" + IN_TURN.format(
    "(a - x - y) x", "(a - x - y) y"
)


@pytest.mark.parametrize(
    ("game", "strategies", "verdicts"),
    [
        (STACKELBERG, "x=6, y=(12 - x)/2", (True, True)),
        (STACKELBERG, "x=0, y=6 if x == 0 else 13", (True, False)),
        (STACKELBERG, "x=6, y=1 if x == 1 else (12 - x)/2", (True, False)),
        (STACKELBERG, "x=5, y=(12 - x)/2", (False, False)),
        (STACKELBERG, "x=6, y=3", (False, False, True)),
        (STACKELBERG, "x=4, y=4", (True, False, False)),
        (ENTRY, "x=8, m=In if x < 8 else Out, y=(12 - x)/2", (True, True)),
        (ENTRY, "x=8, m=In if x < 8 else Out, y=(12 - x)/2 if x < 9 else 0", (True, False)),
        (FOLLOWERS, "x=6, y=(12 - x)/4", (True, True)),
        (FOLLOWERS, "x=0, y=3 if x == 0 else 12", (True, False)),
        (SCREENING, "x=0, y=t x", (True, True)),
        (SCREENING, "x=0, y=x", (True, False)),
        (STACKELBERG, "x=6, y=9 if x^2 == 2 else (12 - x)/2", (True, False)),
        (LOGARITHM, "x=1, y=1 if x == 1 else 0", (True, False)),
        (IN_TURN.format("-(x - 1)^2", "log(y) - x y"), "x=1, y=min(5, 1/x)", (True, True)),
        (IN_TURN.format("log(x) - x", "-(y - 1)^2"), "x=1, y=3 if x == 0 else 1", (True, False)),
        (IN_TURN.format("log(x - 1) - x", "-(y - x)^2"), "x=2, y=2", (True, False, True)),
        (UNSEEN_DEMAND, "x=3/2, y=3/4", (False, False, True)),
        (SPENCE, "e=0, w=11/4", (True, None)),
        (COURNOT, "x=4, y=4", (True,)),
    ],
)
def test_verify_tests_replies_off_the_path(game, strategies, verdicts):
    names = ("nash", "subgame_perfect", "subgame_perfect_outcome")
    assert ludens.verify(game, strategies).tests == dict(zip(names, verdicts, strict=False))


def test_verify_tells_an_outcome_from_a_strategy():
    outcome = ludens.verify(STACKELBERG, "x=6, y=3")
    assert outcome.summary().startswith("This is a subgame-perfect outcome.")
    assert "y was read as the reply to every x" in outcome.notes[0]
    # After x = 1, Bob earns 10 with y = 1 and 30.25 with y = 5.5.
    slip = "x=6, y=1 if x == 1 else (12 - x)/2"
    (failure,) = ludens.verify(STACKELBERG, slip).failures
    assert failure.reason == "In the subgame after x = 1, Bob gains 20.25 by deviating."
    assert ludens.verify(STACKELBERG, slip, tolerance=21).tests["subgame_perfect"]


def test_an_undefined_payoff_is_no_credible_threat():
    (failure,) = ludens.verify(LOGARITHM, "x=1, y=1 if x < 3/2 else 0").failures
    assert failure.reason.endswith("these strategies leave the payoff of B undefined.")


def test_an_outcome_claims_nothing_that_is_undecided():
    game = (
        "3 Firms each choose x from 0 to 2\nB chooses y from 0 to 2 knowing x\n"
        "Firms each get -(x - 1)^2\nB gets -(y - 1)^2 - sum(all.x)"
    )
    verdict = ludens.verify(game, "x=1, y=1")
    assert verdict.tests["subgame_perfect"] is None
    assert verdict.summary().endswith("Read as whole strategies, it is a Nash equilibrium.")
    near = ludens.verify(STACKELBERG, "x=6, y=3.001", tolerance=0.01)
    assert "subgame_perfect_outcome" not in near.tests


def test_a_reply_to_a_total_is_verified_and_may_not_use_its_parts():
    game = (
        "A chooses x from 0 to 12\nB chooses y from 0 to 12\n"
        "C chooses z from 0 to 12 knowing x + y\np = 12 - x - y - z\n"
        "A gets p x\nB gets p y\nC gets p z"
    )
    assert ludens.verify(game, "x=4, y=4, z=(12 - x - y)/2").tests["subgame_perfect"]
    with pytest.raises(InputError, match="only on the total"):
        ludens.verify(game, "x=4, y=4, z=6 - x")


def test_many_rounds_of_offers_are_verified():
    game = ludens.load("alternating-offers:rounds=6")
    assert ludens.verify(game, ludens.solve(game), time_limit=20).tests["subgame_perfect"]


def test_a_receiver_replies_to_the_signal():
    (table,) = (own for own in ludens.solve(SPENCE).describe() if hasattr(own, "rows"))
    assert table.rows[0][1].endswith("w = 2 after e = 0, 5 after e = sqrt(6)")
    assert "e_5 is the e of type 5." in table.note


def test_a_group_is_named_once():
    solution = ludens.solve(BIDDERS, steps=True)
    assert "Member 1 of the Bidders chooses b_1" in str(solution)
    assert "Payoffs are to each of the Bidders." in str(solution)


def test_a_population_on_a_grid_gives_its_reason_and_its_mean():
    summary = ludens.analyze(SCREENING, only=["population"]).population.summary()
    assert summary.startswith("Because the game has a chance move, the population plays on a grid")
    assert "On average, it then plays x = 0.0" in summary


def test_a_concept_that_does_not_apply_says_what_does():
    with pytest.raises(InputError, match=r"finitely many.*'knowing x'.*:grid=11.*nash-bargaining"):
        ludens.solve(COURNOT, concept="stackelberg")
    with pytest.raises(InputError, match="'perfect-bayesian' does not work with --free"):
        ludens.solve("hawk-dove", concept="pbe", free="cost")
    with pytest.raises(InputError, match="'ess' is for a symmetric table"):
        ludens.solve("cournot", concept="ess", free="cost")


@settings(max_examples=25)
@given(payoffs=st.lists(st.integers(0, 2), min_size=9, max_size=9), place=st.integers(0, 8))
def test_stable_strategies_in_a_letter_are_those_at_its_values(tmp_path_factory, payoffs, place):
    payoffs[place] = "a"
    rows = (
        f"{own}," + ",".join(f"({payoffs[3 * i + j]},{payoffs[3 * j + i]})" for j in range(3))
        for i, own in enumerate("XYZ")
    )
    (path := tmp_path_factory.mktemp("ess") / "table.csv").write_text("\n".join([",X,Y,Z", *rows]))
    cases = ludens.solve(path, concept="ess", free="a").cases
    for value in (Fraction(1, 2), 1, 2, 3):
        (case,) = (own for own in cases if own.when(a=value))
        mixtures = (own.strategies[0] for own in case.equilibria)
        found = {tuple(p(a=value) if callable(p) else p for p in own) for own in mixtures}
        plain = ludens.solve(f"{path}:a={value}", concept="ess")
        assert found == {own.strategies[0] for own in plain.equilibria}


@pytest.mark.parametrize(
    ("leader", "follower", "outcome"),
    [
        ("log(x - 1) - x/2", "-(y - x)^2", (3, 3)),
        ("log(y - 1) - x/2", "-(y - x)^2", (3, 3)),
        ("sqrt(x - 1) * (6 - y)", "-(y - x)^2", (Fraction(8, 3), Fraction(8, 3))),
        ("-y", "log(x - 1) - (y - (x - 3)^2)^2", (3, 0)),
    ],
)
def test_a_first_move_that_leaves_a_payoff_undefined_is_passed_over(leader, follower, outcome):
    moves = "Ann chooses x from 0 to 5\nBob chooses y from 0 to 5 knowing x"
    (found,) = ludens.solve(f"{moves}\nAnn gets {leader}\nBob gets {follower}").equilibria
    assert (found.choices["x"], found.choices["y"]) == outcome
