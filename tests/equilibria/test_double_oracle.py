"""The double oracle, against the solvers that see the whole game."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import ludens
from ludens.cli import run

METHOD = {"method": "double-oracle"}


@pytest.mark.parametrize("seed", range(10))
def test_tables_get_exact_equilibria(seed):
    payoffs = np.random.default_rng(seed).integers(-3, 4, (2, 7, 9))
    for game in payoffs, [payoffs[0], -payoffs[0]]:
        solution = ludens.solve(game, **METHOD)
        (found,) = solution.equilibria
        assert (found.regret, found.exact, solution.complete) == (0, True, False)
        assert ludens.verify(game, found.strategies).tests["nash"]
    assert found.payoffs == ludens.solve(game).equilibria[0].payoffs


def test_a_large_table_is_solved_from_a_small_part():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(400, 3)) @ rng.normal(size=(3, 400))
    solution = ludens.solve([table, -table], **METHOD)
    rows, columns = (np.array(own, float) for own in solution.equilibria[0].strategies)
    assert (table @ columns).max() - (rows @ table).min() < 1e-9
    assert max(solution.sizes) < 30


def test_kuhn_poker(tmp_path):
    solution = ludens.solve("kuhn", policy=tmp_path / "policy.json", **METHOD)
    (found,) = solution.equilibria
    assert (found.payoffs[0], found.regret, solution.checked) == (Fraction(-1, 18), 0, True)
    assert (tmp_path / "policy.json").exists()


def test_a_run_that_is_cut_short_lists_no_equilibrium():
    solution = ludens.solve("leduc", iterations=3, **METHOD)
    assert not solution.equilibria
    assert solution.closest.regret == pytest.approx(solution.history[-1][1])
    assert "Not converged" in str(solution)
    assert ludens.solve("leduc", tolerance=2, **METHOD).equilibria[0].regret <= 2


PLANS = [plan for plan in product(range(7), repeat=3) if sum(plan) == 6]


def blotto(own, other):
    return int(np.sign(np.subtract(own, other)).sum())


def best_plan(mixture):
    return max(PLANS, key=lambda plan: sum(p * blotto(plan, other) for other, p in mixture))


def test_supplied_replies_solve_blotto_and_claim_no_more():
    solution = ludens.solve(blotto, replies=best_plan, start=[PLANS[0]] * 2, **METHOD)
    (found,) = solution.equilibria
    mixture = list(zip(found.supports[0], found.strategies[0], strict=True))
    assert sum(p * blotto(best_plan(mixture), other) for other, p in mixture) == found.regret == 0
    assert solution.to_dict()["checked"] is False
    assert "only relative to the replies" in " ".join(str(solution).split())


def test_real_valued_strategies_end_at_the_tolerance():
    """A hider on [0, 1] gains the squared distance from a seeker, so the value is 1/4."""

    def mean(mixture):
        return float(sum(point * p for point, p in mixture))

    replies = (lambda mixture: float(mean(mixture) < 0.5), mean)
    solution = ludens.solve(lambda x, y: (x - y) ** 2, replies=replies, start=(0.3, 0.9))
    assert solution.equilibria[0].payoffs[0] == pytest.approx(0.25, abs=1e-5)


def test_functions_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "def pay(a, b): return int(a == b)\n"
        "def match(mix): return max('HT', key=lambda a: dict(mix).get(a, 0))\n"
        "def dodge(mix): return min('HT', key=lambda a: dict(mix).get(a, 0))\n"
    )
    replies = "--replies=mine.py:match,mine.py:dodge"
    assert run(["solve", "mine.py:pay", replies, "--start=H,H"]) == 0
    assert "1/2 H, 1/2 T" in capsys.readouterr().out
    assert run(["rate", "mine.py:pay", "--agents", "H,T", "--budget", "10"]) == 0
    assert "from 10 matches" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (np.zeros((3, 2, 2, 2)), {}, "for two players"),
        ("chicken", {"replies": best_plan}, "the game is a function"),
        ("chicken", {"symmetric": True}, "does not apply"),
        (blotto, {}, "Give replies"),
        (blotto, {"replies": best_plan}, "Give start"),
        (blotto, {"replies": lambda mixture: 1 / 0, "start": PLANS[:2]}, "ZeroDivisionError"),
        (lambda a, b: None, {"replies": best_plan, "start": PLANS[:2]}, "is 'None'"),
    ],
)
def test_bad_input(game, options, message):
    with pytest.raises(ludens.InputError, match=message):
        ludens.solve(game, **options, **METHOD)
