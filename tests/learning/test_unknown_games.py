import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ludens
from ludens import InputError, NormalForm, deviate, learn
from ludens.cli import run
from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.equilibria.stochastic.minimax_kernel import solve_tables
from ludens.games.environments import Monitoring, TablePlay
from ludens.learning.runs import Tally
from ludens.learning.unknown import POLICIES
from ludens.planners.unknown_games import Briefing
from ludens.strategies import Role

EXAMPLES = Path(__file__).parents[2] / "examples"
FIRST, SECOND = EXAMPLES / "unseen-1.csv", EXAMPLES / "unseen-2.csv"
DILEMMA = ludens.load("prisoners-dilemma")
TURNS = ludens.load([[3, 1], [7, 0]], kind="symmetric")
LOPSIDED = NormalForm([[[2, 2], [3, 0]], [[1, 1], [0, 10]]])
NEEDLE = NormalForm([[[1, 2, 3], [4, 9, 5], [6, 7, 8]]] * 2)


def tables(count, most=4):
    shapes = st.tuples(st.integers(1, most), st.integers(1, most))
    return shapes.flatmap(
        lambda shape: st.lists(
            st.integers(-5, 5), min_size=count * math.prod(shape), max_size=count * math.prod(shape)
        ).map(lambda entries: np.reshape(entries, (count, *shape)))
    )


def cheat(test, player, name):
    return next(each for each in test.deviations if (each.player, each.cheat) == (player, name))


@pytest.mark.parametrize("form", ["plain", "compiled"])
@given(tables(1, 7))
def test_quick_tables_agree_with_the_exact_solver(form, table):
    cells, (height, width) = table[0] / 5, table[0].shape
    value, rows, columns = np.empty(1), np.empty(height), np.empty(width)
    layout = np.array([[height, width, 0, 0, 0]])
    getattr(solve_tables, form)(cells.ravel(), layout, value, rows, columns)
    exact = float(saddle_point(table[0]).value / 5)
    assert [value[0], (rows @ cells).min(), (cells @ columns).max()] == pytest.approx([exact] * 3)
    assert [rows.sum(), columns.sum()] == pytest.approx([1, 1])
    assert min(rows.min(), columns.min()) >= 0


def test_the_dilemma_pays_one_and_five_over_t():
    result = learn(DILEMMA, ["efficient"] * 2, rounds=1000)
    assert result.curves[:4, 0] * [1, 2, 3, 4] == pytest.approx([3, 3, 8, 9])
    assert result.curves[3:, 0] == pytest.approx([1 + 5 / t for t in result.marks[3:]])
    assert (result.final, result.sampled, result.runs) == ([[0, 1], [0, 1]], False, 1)


def test_punishment_holds_a_deviator_to_one():
    test = deviate(DILEMMA, "efficient", cheats=["tit-for-tat"], rounds=100)
    assert test.verdict == "passed"
    assert max(each.late_payoff for each in test.deviations) == pytest.approx(1)
    assert cheat(test, "Row", "always D from round 1").late_payoff == pytest.approx(1)
    assert cheat(test, "Row", "always C from round 5").late_payoff == pytest.approx(0)


def test_unseen_payoffs_leave_no_efficient_equilibrium():
    honest = [
        learn(game, ["explore-then-reply"] * 2, monitoring="imperfect").late_payoffs
        for game in (FIRST, SECOND)
    ]
    assert np.array(honest) == pytest.approx(np.array([[1, 500], [6, 9]]))
    test = deviate(SECOND, "explore-then-reply", imitate=[FIRST], rounds=100)
    found = cheat(test, "Column", "plays as in Unseen payoffs 1")
    assert (found.late_payoff, found.late_gain) == pytest.approx((10, 1))
    assert (found.verdict, test.verdict) == ("failed", "failed")
    assert deviate(SECOND, "efficient", imitate=[FIRST], rounds=100).verdict == "passed"


def test_symmetric_players_take_turns_for_four_each():
    result = learn(TURNS, ["efficient-symmetric"] * 2, monitoring="imperfect")
    assert result.late_payoffs == pytest.approx([4, 4])
    test = deviate(TURNS, "efficient-symmetric", rounds=200, runs=4, seed=1)
    assert test.verdict == "passed"
    assert cheat(test, "Row", "always 2 from round 1").late_payoff < 3


def test_a_symmetric_punisher_learns_enough_to_stop_exploitation():
    result = learn(
        "rock-paper-scissors",
        ["efficient-symmetric", "fictitious-play"],
        rounds=1500,
        runs=1,
        seed=1,
    )
    assert result.final[0] == pytest.approx([1 / 3] * 3)


def test_common_interest_explores_27_rounds_and_misses_one_time_in_24():
    policy = POLICIES.build("efficient-common-interest")
    length = policy.start(Role(TablePlay(NEEDLE), 0)).length
    assert (length, round((8 / 9) ** length, 4)) == (27, 0.0416)
    result = learn(
        NEEDLE,
        ["efficient-common-interest"] * 2,
        monitoring="strictly-imperfect",
        rounds=28,
        runs=600,
        seed=3,
    )
    assert 1 - result.final[0][1] == pytest.approx(0.0416, abs=3 * math.sqrt(0.04 / 600))


def test_common_interest_breaks_ties_alike_among_three_players():
    table = np.full((2, 3, 2), -4)
    table[0, 1, 1] = table[1, 2, 0] = -1
    policies = ["efficient-common-interest:failure=1e-6"] * 3
    result = learn(NormalForm([table] * 3), policies, rounds=400, runs=8, seed=1)
    assert result.late_payoffs == pytest.approx([-1] * 3)
    assert 0 < result.final[0][0] < 1


@pytest.mark.parametrize(("share", "payment"), [("0", 2), ("1/2", 5.5), ("1", 9)])
def test_column_pays_between_two_and_nine(share, payment):
    result = learn(LOPSIDED, [f"efficient-side-payments:share={share}"] * 2, rounds=50)
    assert result.payments == [0, payment]
    assert result.late_payoffs == pytest.approx([payment, 10 - payment])


def test_a_debtor_is_held_to_its_maximin_value():
    test = deviate(LOPSIDED, "efficient-side-payments", rounds=100)
    assert test.verdict == "passed"
    for name in ("refuses to pay", "pays half"):
        assert cheat(test, "Column", name).late_payoff == pytest.approx(1)


@settings(max_examples=25)
@given(tables(2))
def test_any_table_ends_at_the_best_equilibrium_or_the_best_cell(payoffs):
    game = NormalForm(payoffs)
    result = learn(game, ["efficient"] * 2, rounds=20, runs=1, seed=0)
    rows, columns = result.final
    best = max(sum(each.payoffs) for each in ludens.solve(game).equilibria)
    assert rows @ payoffs.sum(axis=0) @ columns == pytest.approx(float(best))
    assert (payoffs[0] @ columns).max() == pytest.approx(rows @ payoffs[0] @ columns)
    assert (rows @ payoffs[1]).max() == pytest.approx(rows @ payoffs[1] @ columns)
    shared = learn(game, ["efficient-side-payments"] * 2, rounds=40).late_payoffs
    assert sum(shared) == pytest.approx(payoffs.sum(axis=0).max())
    for earned, table in zip(shared, (payoffs[0], payoffs[1].T), strict=True):
        assert earned >= saddle_point(table).value - 1e-9


def test_a_mixed_equilibrium_passes_without_noise():
    test = deviate([[[2, -1], [-3, 1]], [[-2, 1], [3, -1]]], rounds=60, runs=2, seed=1)
    found = cheat(test, "Row", "always 1 from round 5")
    assert (found.late_payoff, found.late_gain, found.late_error) == pytest.approx((-1 / 7, 0, 0))
    assert test.verdict == "passed"


def test_units_change_no_gain():
    moved = NormalForm(LOPSIDED.payoffs * Fraction(1, 1000) + np.reshape([10**15, -7], (2, 1, 1)))
    plain, scaled = (
        deviate(g, "efficient-side-payments", rounds=40, runs=2, seed=1) for g in (LOPSIDED, moved)
    )
    for one, two in zip(plain.deviations, scaled.deviations, strict=True):
        assert np.multiply(two.gains, 1000) == pytest.approx(one.gains)


@pytest.mark.parametrize("monitoring", ["perfect", "imperfect", "strictly-imperfect"])
def test_a_policy_is_told_only_the_bounds_of_payoffs_that_it_will_see(monitoring):
    bounds = Briefing.of(LOPSIDED, 0, Monitoring.named(monitoring)).bounds
    assert (1 in bounds) == (monitoring == "perfect")


def test_a_strategy_that_ignores_the_other_needs_no_monitoring():
    game, terms = NormalForm([[[2, 0], [0, 1]]] * 2), {"monitoring": "strictly-imperfect"}
    result = ludens.learn(game, ["efficient-common-interest", "always-defect"], seed=1, **terms)
    assert result.final[1] == [0, 1]
    with pytest.raises(InputError, match="other's moves"):
        ludens.learn(game, ["efficient-common-interest", "tit-for-tat"], **terms)


@pytest.mark.parametrize(
    ("game", "names", "monitoring", "message"),
    [
        (DILEMMA, ["efficient"] * 2, "imperfect", "other's payoffs"),
        (DILEMMA, ["efficient-side-payments"] * 2, "imperfect", "other's payoffs"),
        (DILEMMA, ["efficient-symmetric"] * 2, "strictly-imperfect", "other's moves"),
        (NEEDLE, ["efficient-common-interest", "hedge"], "strictly-imperfect", "other's moves"),
        (LOPSIDED, ["efficient-symmetric"] * 2, "perfect", "symmetry"),
        (DILEMMA, ["efficient-common-interest"] * 2, "perfect", "alike"),
        (NormalForm(np.zeros((3, 2, 2, 2))), ["efficient"] * 3, "perfect", "two players"),
        (NormalForm([np.eye(30)] * 2), ["efficient"] * 2, "perfect", "out of reach"),
        (DILEMMA, ["efficient"], "perfect", "2 players"),
        (NEEDLE, ["efficient-common-interest:failure=0"] * 2, "perfect", "between 0 and 1"),
    ],
)
def test_refusals_give_the_reason(game, names, monitoring, message):
    with pytest.raises(InputError, match=message):
        learn(game, names, monitoring=monitoring)


def test_a_learner_that_sees_only_its_payoff_can_join():
    names = ["efficient-common-interest", "q-learning"]
    game = NormalForm([[[0, 1], [0, 2]]] * 2)
    result = learn(game, names, monitoring="strictly-imperfect", rounds=300, runs=1, seed=2)
    assert result.final[1][1] > 0.9


def test_policies_enter_tournaments():
    efficient = POLICIES.build("efficient")
    result = ludens.tournament([efficient, "always-cooperate"], rounds=100, samples=2, seed=1)
    assert result.to_dict()["payoffs"][0][0] == pytest.approx(1.05)
    with pytest.raises(InputError, match="side payments"):
        ludens.tournament([POLICIES.build("efficient-side-payments"), "tit-for-tat"])


def test_standard_errors_are_the_usual_ones():
    values, tally = np.array([1.0, 4.0, 9.0, 2.0]), Tally()
    for value in values:
        tally.add(np.array(value * 1e200))
    assert tally.error() / 1e200 == pytest.approx(values.std(ddof=1) / 2)


def test_stopped_work_says_so():
    result = learn(DILEMMA, ["efficient"] * 2, rounds=10**9, time_limit=1e-9)
    assert result.stopped == "time limit"
    assert result.payoffs[0] == pytest.approx(1 + 5 / result.marks[-1])
    test = deviate(DILEMMA, time_limit=1e-9)
    assert (test.verdict, test.to_dict()["complete"]) == ("undecided", False)
    assert "Stopped" in str(test)


def test_the_command(capsys):
    arguments = [
        "deviate",
        "stag-hunt",
        "efficient-symmetric",
        "--rounds",
        "40",
        "--runs",
        "3",
        "--seed",
        "1",
    ]
    answers = []
    for _ in range(2):
        assert run([*arguments, "--cheat", "hedge", "--json"]) == 0
        answers.append(json.loads(capsys.readouterr().out))
    assert answers[0] == answers[1]
    assert answers[0]["deviations"][-1]["cheat"] == "hedge"
    assert answers[0]["deviations"][-1]["standard_errors"][-1] > 0
    assert run(["deviate", "stag-hunt", "--imitate", "rock-paper-scissors"]) == 2
