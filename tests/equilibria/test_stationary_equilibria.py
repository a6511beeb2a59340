from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, StochasticGame, convert, load, save, solve, verify
from ludens import stochastic as run_stochastic
from ludens.equilibria.stochastic.stationary import action_values, layout
from tests.games.forms import table_of

PATROL = Path(__file__).parents[2] / "examples" / "patrol.toml"


def random_game(seed, discount, size=3):
    """Near enough to zero-sum that most have no pure equilibrium."""
    generator, states, dense = np.random.default_rng(seed), {}, []
    for state in range(size):
        shape = tuple(generator.integers(2, 4, 2))
        first = generator.integers(-5, 6, shape)
        second = generator.integers(-2, 3, shape) - first
        chances = generator.dirichlet(np.full(size, 0.4), shape)
        outcomes = [[dict(enumerate(cell)) for cell in row] for row in chances]
        states[state] = {"payoffs": first, "column_payoffs": second, "next": outcomes}
        dense.append((np.array([first, second]), chances))
    return StochasticGame(states, discount=discount), dense


def values_of(dense, profile, discount):
    """``[state, player]``, as means per step."""
    parts = [
        (np.einsum("pij,i,j", r, x, y), np.einsum("ijs,i,j", p, x, y))
        for (r, p), x, y in zip(dense, *profile, strict=True)
    ]
    rewards, chain = map(np.array, zip(*parts, strict=True))
    return np.linalg.solve(np.eye(len(dense)) - discount * chain, rewards) * (1 - discount)


@pytest.mark.parametrize("discount", [0.5, 0.99, None])
@pytest.mark.parametrize("seed", range(4))
def test_no_pure_reply_beats_an_equilibrium_from_any_state(seed, discount):
    game, dense = random_game(seed, discount)
    solution, factor = solve(game), discount or 1 - 1e-8
    assert solution.equilibria
    assert not solution.complete
    for equilibrium in solution.equilibria:
        profile = [list(own.values()) for own in equilibrium.strategies]
        earned = values_of(dense, profile, factor)
        assert equilibrium.payoffs == pytest.approx(earned[0] * game.horizon, abs=1e-5)
        for player in (0, 1):
            for reply in product(*(np.eye(len(own)) for own in profile[player])):
                changed = [profile[0], reply] if player else [reply, profile[1]]
                assert (values_of(dense, changed, factor) - earned)[:, player].max() < 1e-5


def best_values(dense, profile, player, discount):
    """A best reply's values as means per step, by plain value iteration."""
    against = "i,ij...->j..." if player else "j,ij...->i..."
    parts = [
        (np.einsum(against, mix, r[player]), np.einsum(against, mix, p))
        for (r, p), mix in zip(dense, profile[1 - player], strict=True)
    ]
    values = np.zeros(len(dense))
    for _ in range(250):
        values = np.array([((1 - discount) * r + discount * p @ values).max() for r, p in parts])
    return values


def test_larger_games_are_solved_by_either_method():
    methods = set()
    for seed in 0, 1, 20, 57:
        game, dense = random_game(seed, 0.9, size=16)
        solution = solve(game)
        methods.add(solution.method)
        profile = [list(own.values()) for own in solution.equilibria[0].strategies]
        earned = values_of(dense, profile, 0.9)
        for player in (0, 1):
            assert best_values(dense, profile, player, 0.9) == pytest.approx(
                earned[:, player], abs=1e-6
            )
    assert methods == {"policy-iteration", "logit"}


def test_pure_equilibria_are_listed():
    state = {"payoffs": [[2, 0], [0, 1]], "column_payoffs": [[1, 0], [0, 2]]}
    solution = solve(StochasticGame({"on": state}, discount=0.5))
    assert [each.payoffs for each in solution.equilibria] == [(4, 2), (2, 4)]
    assert "2 stationary equilibria" in str(solution)


def test_a_forbidden_move_changes_no_mixed_equilibrium():
    def found(rows):
        first = {
            "payoffs": [[2, 0], [0, 1], [-(10**9)] * 2][:rows],
            "column_payoffs": [[0, 3], [1, 0], [0, 0]][:rows],
            "next": {"a": 0.5, "b": 0.5},
        }
        states = {"a": first, "b": {"payoffs": 1, "column_payoffs": 2, "next": "a"}}
        return solve(StochasticGame(states, discount=0.9)).equilibria[0]

    assert found(3).strategies[0]["a"] == pytest.approx([1 / 4, 3 / 4, 0])
    assert found(3).payoffs == pytest.approx(found(2).payoffs)


def test_a_game_with_no_stationary_equilibrium_gets_none():
    """The Big Match under average reward, with Column's payoffs doubled."""
    playing = {
        "payoffs": [[1, 0], [0, 1]],
        "column_payoffs": [[0, 2], [2, 0]],
        "next": [["on", "on"], ["lost", "won"]],
    }
    ends = {"won": {"payoffs": 1, "column_payoffs": 0}, "lost": {"payoffs": 0, "column_payoffs": 2}}
    game = StochasticGame({"on": playing, **ends})
    solution = solve(game)
    assert (solution.equilibria, solution.complete) == ((), False)
    assert "need be none" in str(solution)
    assert solve(game.discounted(0.9)).equilibria[0].payoffs == pytest.approx((5, 10))


def test_the_big_match_is_not_its_table():
    (equilibrium,) = solve("big-match", tolerance=1e-9).equilibria
    assert equilibrium.strategies[0]["Playing"] == pytest.approx([10 / 11, 1 / 11])
    assert equilibrium.payoffs == pytest.approx((5, -5))
    assert table_of("big-match").floats[0].tolist() == [[10, 0], [0, 10]]
    # Even odds are optimal in that table. In each step, they let Column wait for the commitment.
    verdict = verify("big-match", ["Playing: 1/2, 1/2", "1/2 Left, 1/2 Right"])
    assert verdict.regret == pytest.approx(5 - 10 / 11)
    with pytest.raises(InputError, match="not the same as mixing in each state"):
        solve("big-match", concept="correlated")


@pytest.mark.parametrize("game", ["fishery", "soccer:rows=1,columns=3", PATROL])
def test_verify_agrees_with_solve(game):
    solution = solve(game)
    verdict, equilibrium = verify(game, solution), solution.equilibria[0]
    assert (*verdict.payoffs, verdict.regret) == pytest.approx(
        (*equilibrium.payoffs, equilibrium.regret), abs=1e-12
    )


@pytest.mark.parametrize(
    ("strategies", "message"),
    [
        (["Calm: Road", "Road"], "'Alert': nothing is given"),
        (["Clam: Road", "Road"], "Did you mean 'Calm'"),
        ([[[1, 0]], "Road"], "each of its 2 decisions"),
        (["Road", "Hide"], "'Calm'"),
    ],
)
def test_faulty_strategies(strategies, message):
    with pytest.raises(InputError, match=message):
        verify(PATROL, strategies)


def test_maximin_values_are_those_of_the_learners():
    wanted = run_stochastic("fishery", steps=10, runs=1).maximin
    assert solve("fishery", concept="maximin").values == pytest.approx(wanted, abs=1e-4)


def test_action_values_and_visits():
    game, dense = random_game(1, 0.8)
    evenly = [np.repeat(1 / sizes, sizes) for sizes in map(np.diff, layout(game).starts)]
    found = action_values(game, evenly)
    profile = [[np.full(n := r.shape[1 + p], 1) / n for r, _ in dense] for p in (0, 1)]
    values = values_of(dense, profile, 0.8)[:, 1] / 0.2
    cells = [r[1] + 0.8 * p @ values - value for (r, p), value in zip(dense, values, strict=True)]
    assert found.values[1] == pytest.approx(np.concatenate([own.mean(axis=0) for own in cells]))
    assert found.visits @ [r[1].mean() for r, _ in dense] == pytest.approx(0.2 * values[0])


ODD = StochasticGame(
    {
        'a "b".c': {
            "payoffs": [[Fraction(1, 3), 10**30], [0.1, -2]],
            "next": {"é": 0.7000000001, 'a "b".c': 0.3},
        },
        "é": {"payoffs": 0, "next": {"é": "1/7", 'a "b".c': "6/7"}},
    },
    start="é",
    discount="2/3",
)


@pytest.mark.parametrize("suffix", ["toml", "json"])
@pytest.mark.parametrize("game", ["fishery", PATROL, ODD, random_game(0, 0.9)[0]])
def test_files_read_back_equal(game, suffix, tmp_path):
    save(game, path := tmp_path / f"game.{suffix}")
    assert load(path) == load(game) != load(game).discounted(0.1)
    assert convert(path, to=suffix).text == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("game", ["big-match", "fishery"])
@pytest.mark.parametrize("verb", [solve, run_stochastic])
def test_a_time_limit_changes_no_type(verb, game):
    options = {"steps": 10} if (verb, game) == (run_stochastic, "fishery") else {}
    cut = verb(game, time_limit=1e-9, **options)
    assert type(cut) is type(verb(game, **options))
    assert cut.to_dict()["stopped"] == "time limit"
    assert "time limit" in cut.to_html()
