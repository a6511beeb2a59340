import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens import learn
from ludens.catalog.learners import LEARNERS
from ludens.games.profiles import assess
from ludens.learning.normal_form import prepare
from ludens.learning.plain import PlainEngine
from ludens.learning.record import checkpoints

PRISON = "prisoners-dilemma:R=-2,S=-5,T=-1,P=-3"
NAMES = [entry.name for entry in LEARNERS]
LONG = 20_000


@pytest.mark.parametrize("rounds", [1, 2, 10, 1000, LONG])
def test_regret_matching_on_expected_payoffs(rounds):
    result = learn(PRISON, ["regret-matching:feedback=expected"] * 2, rounds=rounds)
    assert [own[1] for own in result.average] == pytest.approx([1 - 1 / (2 * rounds)] * 2)
    assert result.regret == pytest.approx([0.75 / rounds] * 2)
    assert result.runs == 1


def test_sampled_regret_matching_cooperates_exactly_once():
    result = learn(PRISON, ["regret-matching"] * 2, rounds=100, runs=300, seed=0)
    assert (result.record.average[-1] == [0.01, 0.99, 0.01, 0.99]).all()
    assert (result.verdict, result.average_verdict) == ("converged", "converged")
    assert "It ended at (D, D), which is a Nash equilibrium." in result.summary()


@pytest.mark.parametrize("name", ["q-learning", "q-learning:initial=0"])
def test_q_learning_defects_but_for_exploration(name):
    record = learn(PRISON, [name] * 2, runs=2000, seed=0).record
    late = 2 * record.average[-1] - record.average[record.rounds.index(500)]
    defection = late[:, [1, 3]].mean(axis=1)
    assert defection.mean() == pytest.approx(0.950, abs=0.001)
    assert defection.min() == pytest.approx(0.927, abs=0.012)


def test_q_values_come_to_rest():
    engine = PlainEngine(prepare(ludens.load(PRISON), ["q-learning:initial=0"] * 2, 100, 0))
    values = (state := engine.begin(range(100))).memories[0].scores
    assert (4 * values - 5 == 0).all()
    engine.advance(state, 0, 1500)
    assert 4 * values.mean(axis=(0, 1)) - 5 == pytest.approx([-4.85, -2.9], abs=0.05)


def test_the_column_player_is_not_transposed():
    """Nashpy's issue 238 answered (defect, cooperate)."""
    result = learn([[[3, 0], [5, 1]], [[3, 5], [0, 1]]], ["regret-matching"] * 2, seed=0)
    assert np.array(result.average) == pytest.approx(np.array([[0, 1], [0, 1]]), abs=0.002)


@pytest.mark.parametrize("rounds", [1000, 10**5])
def test_fictitious_play_cycles_in_shapleys_game(rounds):
    result = learn("shapley", ["fictitious-play"] * 2, rounds=rounds, runs=8, seed=0)
    assert (result.verdict, result.average_verdict) == ("cycling", "cycling")
    assert result.distances["nash"] > 0.1
    assert not result.ends


def test_internal_regret_reaches_correlated_equilibrium_where_plain_regret_does_not():
    plain, internal = (
        learn("shapley", [name] * 2, rounds=LONG, runs=4, seed=0).distances
        for name in ("regret-matching", "internal-regret-matching")
    )
    assert plain["coarse_correlated"] < 0.02 < 0.1 < plain["correlated"]
    assert internal["correlated"] < 0.02


@pytest.mark.parametrize("name", ["regret-matching", "fictitious-play", "regret-matching-plus"])
def test_in_a_zero_sum_game_only_the_average_converges(name):
    result = learn([[3, -1], [-2, 1]], [name] * 2, kind="zero-sum", rounds=LONG, seed=0)
    assert (result.verdict, result.average_verdict) == ("cycling", "converged")
    assert [own[0] for own in result.average] == pytest.approx([3 / 7, 2 / 7], abs=0.02)
    assert [end.only_on_average for end in result.ends] == [True]


def test_optimism_ends_the_cycling_of_hedge():
    plain, optimistic = (
        learn("matching-pennies", [f"{name}:rate=0.5,feedback=expected"] * 2, start=[0.8, 0.4])
        for name in ("hedge", "optimistic-hedge")
    )
    assert (plain.verdict, optimistic.verdict) == ("cycling", "converged")
    assert optimistic.distances["nash_final"] < 1e-6


def test_runs_that_end_apart_are_told_apart():
    result = learn("battle-of-the-sexes", ["regret-matching"] * 2, rounds=200, seed=0)
    assert {(end.cell, end.equilibrium) for end in result.ends} == {((0, 0), True), ((1, 1), True)}
    assert "different equilibria" in result.summary()
    assert result.distances["nash_final"] == 0


def test_little_play_and_slow_drift_are_undecided():
    assert learn(PRISON, ["regret-matching"] * 2, rounds=10).verdict == "undecided"
    assert learn(PRISON, ["hedge:rate=0.002"] * 2, seed=0).verdict == "undecided"


@pytest.mark.parametrize(
    "name", ["hedge:rate=1e-6", "hedge:rate=1e-9", "exp3:gamma=1e-5", "roth-erev:strength=1e6"]
)
def test_slow_learning_is_not_rest(name):
    assert learn(PRISON, [name] * 2, rounds=200, runs=5, seed=0).verdict == "undecided"


def test_rest_away_from_equilibrium():
    for name in "smooth-fictitious-play:precision=2,feedback=expected", "random":
        result = learn(PRISON, [name] * 2, rounds=300, runs=2, seed=0)
        assert (result.verdict, result.ends[0].equilibrium) == ("converged", False)


def test_a_q_learner_with_one_payoff_stays_indifferent():
    flat = ludens.NormalForm(np.zeros((2, 2, 2)))
    result = learn(flat, ["q-learning"] * 2, rounds=60, runs=1, seed=0)
    assert (result.verdict, result.final[0]) == ("converged", [0.5, 0.5])


def test_the_measures_against_their_definitions():
    game = ludens.NormalForm(np.random.default_rng(1).integers(-9, 9, (3, 2, 4, 3)))
    result = learn(game, ["exp3", "q-learning", "roth-erev"], rounds=30, runs=1, seed=2)
    spans = np.ptp(game.floats.reshape(3, -1), axis=1)
    regrets, swaps = [], []
    for player, table in enumerate(game.floats):
        gains = np.zeros((game.shape[player],) * 2)
        for cell, share in np.ndenumerate(result.joint):
            others = table[(*cell[:player], slice(None), *cell[player + 1 :])]
            gains[cell[player]] += share * (others - table[cell])
        regrets.append(gains.sum(axis=0).max())
        swaps.append(gains.max(axis=1).sum())
    assert result.regret == pytest.approx(regrets)
    assert result.payoffs == pytest.approx([(table * result.joint).sum() for table in game.floats])
    assert result.distances == pytest.approx(
        {
            "nash": max(assess(game, result.average).gains / spans),
            "nash_final": max(assess(game, result.final).gains / spans),
            "coarse_correlated": max(regrets / spans),
            "correlated": max(swaps / spans),
        }
    )


@pytest.mark.parametrize("name", NAMES)
def test_units_change_nothing_and_nothing_is_nan(name):
    payoffs = np.random.default_rng(0).integers(0, 6, (2, 2, 3)).astype(object)
    odd = [payoffs[0] * Fraction(1, 10**40) - 7, payoffs[1] * 10**30 - 10**35]
    usual, other, flat = (
        learn(game, [name] * 2, rounds=12, runs=3, stable=0, seed=0)
        for game in (payoffs, odd, 0 * payoffs)
    )
    assert (usual.average, usual.final) == (other.average, other.final)
    assert "null" not in json.dumps([flat.to_dict()["trajectory"], other.to_dict()["regret"]])


def test_a_patient_q_learner_cooperates_with_tit_for_tat():
    patient, hasty = (
        learn("prisoners-dilemma", [name, "tft"], rounds=LONG, runs=4, seed=0).average[0][0]
        for name in ("q-learning:memory=1,discount=0.9", "q-learning:memory=1")
    )
    assert hasty < 0.1 < 0.85 < patient


def test_a_function_plays_as_its_machine_in_any_order_of_actions():
    def copy(own, other):
        return other[-1] if other else "C"

    game = ludens.load("prisoners-dilemma").restricted([[1, 0], [1, 0]])
    first, second = (
        learn(game, ["exp3", each], rounds=50, runs=3, seed=0) for each in (copy, "tit-for-tat")
    )
    assert (first.average, first.final) == (second.average, second.final)
    assert learn(game, ["hedge", "always-cooperate"], rounds=5).average[1] == [0, 1]


def test_a_time_limit_keeps_the_rounds_played():
    result = learn(PRISON, ["hedge"] * 2, rounds=10**12, time_limit=0.1)
    assert result.stopped == "time limit"
    assert 0 < result.rounds == result.record.rounds[-1] < 10**12
    assert np.sum(result.average) == pytest.approx(2)
    assert "The time limit ended play" in str(result)
    assert len(checkpoints(10**12)) <= 450


def test_bands_are_two_standard_errors():
    result = learn("chicken", ["exp3"] * 2, rounds=20, runs=30, seed=0)
    band = result.to_dict()["trajectory"]["average"][0]
    error = result.record.average[-1, :, 0].std(ddof=1) / 30**0.5
    assert band["mean"][-1] == pytest.approx(result.average[0])
    assert band["high"][-1][0] - band["low"][-1][0] == pytest.approx(4 * error)
    assert len(result.plot("average").axes[0].collections) == 2
    assert [figure.name for figure in result.figures()][-1] == "orbit"


@pytest.mark.parametrize(
    ("learners", "options", "message"),
    [
        ("hedge", {}, r"name it twice, or in Python write \['hedge'\] \* 2"),
        (["hedge"] * 3, {}, "3 were given"),
        (["symplectc:rate=1"] * 2, {}, "Did you mean 'symplectic'"),
        (["gradient", "extragradent"], {}, "Did you mean 'extragradient'"),
        (["efficient", "efficent"], {}, "Did you mean 'efficient'"),
        (["hedge", 5], {}, "not a strategy"),
        (["hedge"] * 2, {"rounds": 0}, "Rounds must"),
        (["hedge"] * 2, {"runs": 1.5}, "Runs must"),
        (["q-learning:memory=8"] * 2, {"runs": 1000}, "at most 227 runs"),
        (["hedge"] * 2, {"start": [[1, 0]]}, "each of the 2 players"),
        (["hedge"] * 2, {"start": [[1, 0], [0.5, 0.6]]}, "start, for 'Column'"),
        (["hedge"] * 2, {"monitoring": "none"}, "Unknown monitoring"),
        (
            ["exp3", "hedge"],
            {"monitoring": "strictly-imperfect"},
            "'hedge' needs the others' moves",
        ),
        (["exp3", "tft"], {"monitoring": "strictly-imperfect"}, "'tft' needs"),
        (["q-learning:memory=1"] * 2, {"monitoring": "strictly-imperfect"}, "needs"),
        (["hedge:feedback=expected"] * 2, {"monitoring": "imperfect"}, "probabilities"),
        (["gradient"] * 2, {"monitoring": "imperfect"}, "probabilities"),
        (["hedge", lambda own, other: 1 / 0], {}, "in round 1: it raised ZeroDivisionError"),
        (["hedge"] * 3 + ["tft"], {"game": "public-goods:players=4"}, "games for two"),
    ],
)
def test_refusals(learners, options, message):
    with pytest.raises(ludens.InputError, match=message):
        learn(**{"game": PRISON, "learners": learners, **options})


def test_learners_from_own_payoffs_play_alike_under_any_monitoring():
    seen, blind = (
        learn("chicken", ["q-learning", "roth-erev"], rounds=30, seed=0, monitoring=mode).average
        for mode in ("perfect", "strictly-imperfect")
    )
    assert seen == blind


def test_the_command_needs_no_numba():
    arguments = "learn stag-hunt hedge q-learning --json --start 1/4,3/4 --start 1,0 --rounds 1e3"
    command = [sys.executable, "-X", "importtime", "-m", "ludens", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "numba" not in done.stderr
    assert json.loads(done.stdout)["settings"]["start"] == [[0.25, 0.75], [1, 0]]
