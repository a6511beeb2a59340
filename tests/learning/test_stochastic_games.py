import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, StochasticGame, load, load_stochastic, stochastic, verify
from ludens.cli import run
from ludens.equilibria.linear.matrix_games import saddle_point
from ludens.equilibria.stochastic.best_replies import guarantee
from ludens.equilibria.stochastic.stages import Stages

PATROL = Path(__file__).parents[2] / "examples" / "patrol.toml"


def random_game(seed, discount, scale=1, shift=0):
    """Three states with few transitions, so that some cannot be reached from others."""
    generator = np.random.default_rng(seed)
    states, dense = {}, []
    for state in range(3):
        shape = tuple(generator.integers(1, 4, 2))
        payoffs = generator.integers(-5, 6, shape)
        targets = generator.integers(state if seed % 2 else 0, 3, (*shape, 2))
        chances = np.eye(3)[targets].mean(axis=2)
        outcomes = [[dict(enumerate(cell)) for cell in row] for row in chances]
        states[state] = {"payoffs": payoffs * scale + shift, "next": outcomes}
        dense.append((payoffs, chances))
    return StochasticGame(states, discount=discount), dense


@pytest.mark.parametrize("seed", range(12))
def test_values_solve_shapleys_equation_exactly_evaluated(seed):
    game, dense = random_game(seed, 0.8)
    result = stochastic(game, tolerance=1e-8)
    values = np.array(list(result.values.values()))
    for value, (payoffs, chances) in zip(values, dense, strict=True):
        table = np.rint((payoffs + 0.8 * chances @ values) * 1e10).astype(np.int64)
        assert float(saddle_point(table).value) / 1e10 == pytest.approx(value, abs=2e-8)
    assert result.converged
    assert result.exploitability < 1e-7
    for sweeps in (1, 3):
        rough = stochastic(game, f"shapley:sweeps={sweeps}")
        for state, (low, high) in rough.bounds.items():
            assert low - 1e-8 <= result.values[state] <= high + 1e-8
            assert abs(rough.values[state] - result.values[state]) <= rough.error_bound + 1e-8


@pytest.mark.parametrize("discount", [0.7, None])
@pytest.mark.parametrize("seed", range(12))
def test_a_guarantee_is_the_worst_of_all_pure_replies(seed, discount):
    game, dense = random_game(seed, discount)
    generator = np.random.default_rng(seed)
    policy = [generator.dirichlet(np.ones(len(payoffs))) for payoffs, _ in dense]
    worst, factor = np.full(3, np.inf), discount or 1 - 1e-8
    for reply in product(*(range(payoffs.shape[1]) for payoffs, _ in dense)):
        parts = [
            (x @ r[:, b], x @ p[:, b]) for x, (r, p), b in zip(policy, dense, reply, strict=True)
        ]
        rewards, chain = map(np.array, zip(*parts, strict=True))
        worst = np.minimum(
            worst, np.linalg.solve(np.eye(3) - factor * chain, rewards) * (1 - factor)
        )
    stages = Stages([table.shape for table in game.tables], 0)
    found = guarantee(game, stages, game.rewards[0], np.concatenate(policy), 0)
    assert found * float(game.scale) + float(game.bounds[0][0]) == pytest.approx(worst, abs=1e-5)


@pytest.mark.parametrize("discount", [0, 0.5, 0.9, 0.999999])
def test_the_big_match_is_worth_a_half(discount):
    result = stochastic("big-match", discount=discount)
    assert result.converged
    assert result.value * (1 - discount) == pytest.approx(0.5)
    assert result.policies[0]["Playing"][0] == pytest.approx(1 / (2 - discount))


def test_the_undiscounted_big_match_is_not_called_solved():
    result = stochastic("big-match", "shapley:sweeps=200", discount="average")
    assert not result.converged
    assert result.bounds["Playing"] == pytest.approx((0, 0.5))
    assert result.exploitability == pytest.approx(0.5)
    assert "Not converged" in str(result)


def test_average_reward_with_a_cycle_and_with_states_of_different_worth():
    states = {
        "choose": {"payoffs": 9, "next": [["tick"], ["low"]]},
        "tick": {"payoffs": 0, "next": "tock"},
        "tock": {"payoffs": 4, "next": "tick"},
        "low": {"payoffs": 1},
    }
    result = stochastic(StochasticGame(states))
    assert result.converged
    assert list(result.values.values()) == pytest.approx([2, 2, 2, 1])


def test_average_reward_is_the_limit_of_discounting():
    patient = stochastic(PATROL, discount=0.999999).value * 1e-6
    assert [stochastic(PATROL).value, patient] == pytest.approx([1 / 3] * 2, abs=1e-5)


def test_units_change_no_policy():
    plain, moved = (stochastic(random_game(4, 0.5, *units)[0]) for units in [(), (1000, 10**12)])
    assert moved.policies == plain.policies
    assert (moved.value - 2e12) / 1000 == pytest.approx(plain.value, abs=1e-5)


def test_soccer_is_fair_when_turned_around():
    result = stochastic("soccer:rows=2,columns=2")
    turned = dict(zip("ab12", "ba21", strict=True))
    for state, value in result.values.items():
        mirror = " ".join(state.translate(str.maketrans(turned)).split()[::-1])
        assert result.values[mirror] == pytest.approx(-value, abs=1e-4)
    assert result.values["b2* a2"] >= 0.9


def test_a_table_is_a_game_of_one_state():
    assert stochastic([[[2, -1], [-3, 1]], [[-2, 1], [3, -1]]]).value == pytest.approx(-1 / 7)


def test_r_max_in_two_rooms():
    result = stochastic("two-rooms", "r-max:horizon=10,visits=1,bound=3", steps=100)
    assert result.opening == [1, 0, 2, 0, 0] + [2] * 15
    assert (result.payoffs[0], result.known) == pytest.approx((1.93, 4))


@pytest.mark.parametrize("opponent", ["self", "adversary"])
def test_r_max_reaches_the_value(opponent):
    result = stochastic(
        PATROL, "r-max:visits=300,horizon=6", opponent=opponent, steps=20000, runs=2, seed=1
    )
    assert result.targets == pytest.approx([1 / 3], abs=1e-6)
    assert result.late_payoffs[0] == pytest.approx(1 / 3, abs=0.07)
    assert result.guarantees[0] < 0 < 1 / 3 - 0.04 < result.guarantee <= 1 / 3 + 1e-9


def test_discounted_r_max_solves_a_deterministic_game():
    result = stochastic("big-match", "r-max:visits=1,bound=2", opponent="random", steps=200, seed=1)
    assert result.guarantee == pytest.approx(0.5, abs=2e-3)


def test_minimax_q_learns_a_safe_policy():
    result = stochastic(PATROL, "minimax-q", discount=0.5, steps=8000, runs=1, seed=1)
    assert result.targets[0] - 0.06 < result.guarantee <= result.targets[0] + 1e-6
    assert result.to_dict()["late_errors"] == [None, None]


def test_side_payments_share_the_best_total():
    result = stochastic("fishery", "side-payments:visits=80", steps=5000, runs=2, seed=1)
    assert sum(result.late_payoffs) == pytest.approx(10)
    assert result.late_payoffs == pytest.approx(result.targets, abs=0.15)
    assert result.payment == pytest.approx(result.late_payoffs[0] - 2)


def test_side_payments_in_one_state_are_those_of_the_table():
    game = [[[2, 2], [3, 0]], [[1, 1], [0, 10]]]
    result = stochastic(game, "side-payments:visits=1,horizon=2,share=0", steps=200, deviate=True)
    assert (result.payment, *result.maximin) == pytest.approx((2, 2, 1))
    assert result.deviations.verdict == "passed"


def test_no_cheat_beats_the_side_payments():
    method = "side-payments:visits=10,horizon=10"
    test = stochastic("fishery", method, steps=600, runs=2, seed=1, deviate=True).deviations
    assert test.verdict == "passed"
    debtor = next(d for d in test.deviations if (d.player, d.cheat) == ("Fleet", "refuses to pay"))
    assert debtor.late_gain < -2 < 0 < debtor.late_error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version '2'"),
        ('discount = "average"', "", "needs discount"),
        ('discount = "average"', "discount = 1.5", "The discount"),
        ('start = "Calm"', 'start = "Clam"', "Did you mean 'Calm'"),
        ('"1/3", Alert = "2/3"', "0.33, Alert = 0.66", "'Alert': next, row 1, column 1.*0.99"),
        ('"1/3", Alert = "2/3"', "-1, Alert = 2", "from 0 to 1"),
        ('"1/3"', "1/3", "straight quotes"),
        ("[[2, -1], [-3, 1]]", "[[2, -1], [-3]]", "'Calm': payoffs must be a list of 2 rows"),
        ("[[2, -1], [-3, 1]]", "[[[2, 1], [0, 1]], [[3, 1], [1, 1]]]", "column_payoffs"),
        ("[[2, -1], [-3, 1]]", "[[2, nan], [-3, 1]]", "finite"),
        ("[[2, -1], [-3, 1]]", "2\ncolumn_payoffs = 1", "every state"),
        ("next = {", "nxet = {", "Did you mean 'next'"),
        ('"River", "Hide"', '"River", "River"', "twice"),
    ],
)
def test_faults_in_a_file_are_placed(tmp_path, old, new, message):
    path = tmp_path / "game.toml"
    path.write_text(PATROL.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_stochastic(path)


def test_solve_says_where_a_discount_can_be_changed(capsys):
    assert run(["solve", "big-match", "--discount", "0.5"]) == 2
    assert "`ludens stochastic GAME --discount 1/2`" in capsys.readouterr().err


@pytest.mark.parametrize("opening", ["", "gamma = 0.8"])
def test_a_file_without_a_discount_is_still_read_as_stochastic(tmp_path, opening):
    path = tmp_path / "game.toml"
    path.write_text(f'{opening}\n[states.Calm]\npayoffs = 1\nnext = "Calm"\n')
    with pytest.raises(InputError, match="discount"):
        load(path)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["fishery", "shapley"], {}, "same sum"),
        (["two-rooms", "minimax-q"], {}, "discount"),
        (["two-rooms", "r-max:bound=1"], {}, "at least 2"),
        (["big-match", "minimax-q:decay=0.3"], {}, "above 1/2"),
        (["big-match"], {"steps": 5}, "no option --steps"),
        (["big-match", "r-max"], {"deviate": True}, "side-payments"),
        (["socer"], {}, "soccer"),
        (["public-goods"], {}, "two players"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(InputError, match=message):
        stochastic(*arguments, **options)


def test_games_are_immutable():
    game = load_stochastic("big-match")
    with pytest.raises(AttributeError):
        game.discount = 0.5
    with pytest.raises(ValueError, match="read-only"):
        game.chances[0] = 0
    assert (game.discounted(0.5).discount, game.discount) == (0.5, 0.9)


def test_time_limits():
    assert stochastic("soccer", time_limit=1e-9).to_dict()["converged"] is False
    result = stochastic("two-rooms", "r-max", steps=10**9, time_limit=0.2)
    assert result.stopped == "time limit"
    assert "Stopped" in str(result)


def test_the_command(capsys):
    assert run(["stochastic", "two-rooms", "--discount", "1/2", "--json"]) == 0
    values = json.loads(capsys.readouterr().out)["values"]
    assert values == pytest.approx({"Poor room": 2, "Rich room": 4}, abs=1e-5)


def wide_game(size, reach, discount, ruin=0):
    """States on a ring whose cells lead to three others within reach. The last has no way out."""
    generator = np.random.default_rng(size)
    payoffs = generator.integers(-5, 6, (size, 2, 2))
    targets = np.arange(size)[:, None, None, None] + generator.integers(1, reach, (size, 2, 2, 1))
    targets = (targets - [0, reach // 2, reach - 1]) % (size - 1)
    targets[-1], payoffs[-1] = [size - 1] * 3, ruin
    states = {
        state: {
            "payoffs": own,
            "next": [[dict.fromkeys(cell, 1 / 3) for cell in row] for row in to],
        }
        for state, (own, to) in enumerate(zip(payoffs[:-1], targets.tolist(), strict=False))
    }
    game = StochasticGame(states | {size - 1: {"payoffs": payoffs[-1]}}, discount=discount)
    return game, payoffs, targets


@pytest.mark.parametrize(("reach", "discount"), [(7, 0.9), (900, 0.9), (900, 0.99999)])
def test_policies_of_many_states_are_valued_as_by_a_dense_system(reach, discount):
    game, payoffs, targets = wide_game(1000, reach, discount, ruin=-(10**9))
    steps = np.zeros((1000, 1000))
    np.add.at(steps, (np.arange(1000)[:, None], targets.reshape(1000, -1)), 1 / 12)
    system = np.eye(1000) - discount * steps
    expected = np.linalg.solve(system[:-1, :-1], payoffs[:-1].mean(axis=(1, 2)))
    assert verify(game, ["1/2 1, 1/2 2"] * 2).payoffs[0] == pytest.approx(expected[0])


@pytest.mark.parametrize("discount", [0.9, "average"])
def test_a_game_of_many_states_is_solved_and_checked(discount):
    game = wide_game(1000, 900, discount)[0]
    result = stochastic(game)
    assert result.converged
    assert result.exploitability <= 1e-5 * game.horizon
