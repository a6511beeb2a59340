import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens.cli import run
from ludens.equilibria.linear.solver import best_point
from ludens.equilibria.repeated import shrinking_kernel
from tests.equilibria.repeated.oracles import abreu_pearce_stacchetti, reach

HERE = Path(__file__).resolve().parent
QUANTECON = json.loads((HERE / "quantecon_answers.json").read_text())["games"]
OUTPUTS = HERE.parents[2] / "examples" / "three-outputs.csv"
DILEMMA = [[[9, 1], [10, 3]], [[9, 10], [1, 3]]]
WHOLE = [(3, 3), (9.75, 3), (9, 9), (3, 9.75)]
UNEQUAL = [[[16, 3, 0], [21, 10, -1], [9, 5, -5]], [[9, 13, 3], [1, 4, 0], [0, -4, -15]]]


def endless(game, discount=None, **options):
    return ludens.solve(game, repeat=math.inf, discount=discount, **options)


def words(answer):
    return " ".join(str(answer).split())


def random_game(seed):
    rng = np.random.default_rng(seed)
    payoffs = rng.integers(0, rng.choice([4, 10, 50]), (2, *rng.integers(2, 4, 2)))
    return ludens.NormalForm(payoffs), Fraction(int(rng.integers(2, 7)), 10)


@pytest.mark.parametrize(
    ("discount", "corners"),
    [
        (0.9, WHOLE),
        (0.9999, WHOLE),
        (0.25, WHOLE),
        (None, WHOLE),
        (0.2, [(3, 3), (9, 9)]),
        ("1/7", [(3, 3), (9, 9)]),
        (Fraction(1, 7) - Fraction(1, 10**20), [(3, 3)]),
        (1e-300, [(3, 3)]),
    ],
)
def test_the_dilemma_at_and_beside_its_thresholds(discount, corners):
    solution = endless(DILEMMA, discount)
    assert solution.payoff_set == corners
    assert solution.exact


@pytest.mark.parametrize("cost", [10**4, 10**15])
def test_a_forbidden_action_blurs_nothing(cost):
    rows = np.array([[9, 1, 9], [10, 3, 9], [-cost] * 3])
    assert endless([rows, rows.T], 0.2).payoff_set == [(3, 3), (9, 9)]


@pytest.mark.parametrize("case", QUANTECON)
def test_quantecons_answers(case):
    solution = endless(case["payoffs"], case["discount"])
    assert solution.complete
    assert reach(solution.payoff_set) == pytest.approx(reach(case["corners"]), abs=1e-7)


@pytest.mark.parametrize("seed", range(25))
def test_the_whole_operator_agrees_on_flat_and_empty_sets_too(seed):
    game, discount = random_game(seed)
    ours = endless(game, discount).payoff_set
    plain = abreu_pearce_stacchetti(game, float(discount))
    assert bool(ours) == bool(plain)
    assert not ours or reach(ours) == pytest.approx(reach(plain), abs=1e-6)


def test_the_compiled_kernel_gives_the_plain_ones_digits():
    payoffs, gains = endless(UNEQUAL, 0.5).stage.scaled
    found = []
    for shrink in shrinking_kernel.shrink.plain, shrinking_kernel.shrink.compiled:
        corners, points, recipes = np.zeros((36, 2)), np.zeros((36, 2)), np.zeros((36, 4), np.int64)
        count = shrinking_kernel.hull.plain(payoffs, 9, 0.0, corners)
        threat = np.zeros(2)
        count, _ = shrink(payoffs, gains, 0.5, corners, count, threat, points, recipes, 1e-15, 20)
        found.append(corners[:count].tolist())
    assert found[0] == found[1]


def test_corners_without_fractions_come_with_an_error():
    solution = endless(UNEQUAL, 0.4)
    assert solution.complete
    assert not solution.exact
    assert solution.payoff_set[1] == (pytest.approx(6.17268, abs=1e-5), 0)
    assert 0 < solution.error < 1e-8
    assert max(own.regret for own in solution.equilibria) < 1e-20
    assert "No fractions were found" in words(solution)


def test_an_empty_set_is_an_answer():
    solution = endless("matching-pennies", 0.9, steps=True)
    assert (solution.payoff_set, solution.complete, solution.punishments) == ([], True, ())
    assert "no subgame-perfect equilibrium is in pure actions" in solution.summary()


@pytest.mark.parametrize("seed", range(20))
def test_sustain_confirms_the_punishments(seed):
    game, discount = random_game(seed)
    solution = endless(game, discount)
    assert solution.punishments or not solution.stage_equilibria
    for own in solution.punishments:
        assert ludens.sustain(*own.machines, game=game, continuation=discount).subgame_perfect
        assert own.payoffs[own.player] >= solution.worst_payoffs[own.player] - 1e-9


def test_a_punishment_says_when_the_coin_would_be_harsher():
    solution = endless(UNEQUAL, 0.4)
    assert [own.is_harshest for own in solution.punishments] == [False, True]
    assert "With the coin, an equilibrium can hold Row to 0.431697" in words(solution)


@pytest.mark.parametrize("game", [str(OUTPUTS), str(UNEQUAL), "prisoners-dilemma", "chicken"])
def test_saved_punishments_go_to_sustain(game, tmp_path, capsys):
    file = str(tmp_path / "threats.toml")
    assert not run(["solve", game, "--repeat", "inf", "--discount", "0.4", "--punishments", file])
    capsys.readouterr()
    names = [f"{file}:row-punishing", f"{file}:column-punished"]
    assert not run(["sustain", *names, "--game", game, "--continuation", "0.4", "--json"])
    assert json.loads(capsys.readouterr().out)["subgame_perfect"]


def test_labels_that_a_file_would_misread_are_refused(tmp_path):
    game = ludens.NormalForm(UNEQUAL, [["*", "a, b", "c"]] * 2)
    with pytest.raises(ludens.InputError, match="plainer names"):
        endless(game, 0.4, punishments=tmp_path / "threats.toml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("game", "aim", "least"),
    [
        ("prisoners-dilemma", {"outcome": "C,C"}, Fraction(1, 2)),
        ("prisoners-dilemma", {"outcome": "D,D"}, 0),
        ("prisoners-dilemma", {"outcome": "C,D"}, None),
        ("prisoners-dilemma", {"payoff": "4,4"}, None),
        (DILEMMA, {"payoff": (6, 6)}, Fraction(1, 7)),
        (DILEMMA, {"payoff": "3,9.75"}, Fraction(1, 4)),
        # Nash reversion would need 5/8.
        (OUTPUTS, {"outcome": "L,L"}, Fraction(1, 3)),
        ("public-goods", {"outcome": ["Give 10"] * 3}, Fraction(1, 2)),
    ],
)
def test_least_discounts(game, aim, least):
    solution = endless(game, steps=True, **aim)
    assert solution.least_discount == least
    assert all(own.regret == 0 for own in solution.equilibria)
    assert ("at any discount factor" in words(solution)) == (least is None)


def test_a_least_discount_that_is_no_tidy_fraction_is_rounded_up():
    least = endless(DILEMMA, payoff="5,9").least_discount
    assert isinstance(least, float)
    assert endless(DILEMMA, least, payoff="5,9").sustained.payoffs == (5, 9)
    assert endless(DILEMMA, round(least - 2e-6, 6), payoff="5,9").sustained is None


def test_steps_have_the_minmax_values_and_the_inequality():
    steps = endless("prisoners-dilemma", steps=True).to_dict()["steps"]
    assert "Row, at (D, D): min(5, 1) = 1" in steps[0]["lines"]
    assert {"Row, tempted by D: 3 ≥ 5(1 - δ) + 1δ", "so δ ≥ 1/2"} <= set(steps[1]["lines"])


def test_the_folk_theorem_gives_pure_and_mixed_minmax_values():
    answer = endless("battle-of-the-sexes").to_dict()
    assert answer["payoff_set"] == [["2", "2"], ["3", "2"], ["2", "3"]]
    assert (answer["minmax"], answer["mixed_minmax"]) == (["2", "2"], ["6/5", "6/5"])
    assert len(answer["mixed_payoff_set"]) == 5


@pytest.mark.parametrize("seed", range(20))
def test_the_folk_theorems_set_reaches_as_far_as_a_linear_program(seed):
    rng, count = np.random.default_rng(seed), 2 + seed % 2
    payoffs = rng.integers(0, 4, (count, *[2] * count))
    if seed % 5 == 0:
        payoffs[-1] = payoffs[0]
    solution, cells = endless(payoffs), payoffs.reshape(count, -1).tolist()
    ones = [1] * (len(cells[0]) + 1)
    rows = [[-x for x in (*own, least)] for own, least in zip(cells, solution.minmax, strict=True)]
    rows += [ones, [-x for x in ones]]
    for direction in rng.integers(-9, 10, (8, count)):
        worth = (direction @ cells).tolist()
        chances = best_point(rows, worth)
        reached = max((direction @ np.array(own) for own in solution.payoff_set), default=None)
        assert reached == (chances and np.dot(worth, chances))


def test_the_folk_theorem_is_not_promised_to_players_with_the_same_interests():
    same = np.zeros((3, 2, 2, 2), int)
    same[:, 0, 0, 0] = same[:, 1, 1, 1] = 1
    assert "does not promise all of it" in words(endless(same))


def test_the_picture_has_every_part():
    (figure,) = endless(DILEMMA, 0.9).figures()
    feasible, minmax, found, stage = figure.panels[0].series
    assert list(zip(found.x, found.y, strict=True)) == WHOLE
    assert (len(feasible.x), minmax.x[0], stage.x) == (4, 3, [3])
