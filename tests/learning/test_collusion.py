"""Learning to collude. The reference values come from a program that shares no code with ours."""

import json
from itertools import product

import numpy as np
import pytest

import ludens
from ludens import InputError, learn
from ludens.games.profiles import pure_equilibria
from ludens.learning import stopping
from ludens.learning.collusion import learn_policies
from ludens.learning.normal_form import prepare
from ludens.strategies import Seat

PRICING = ludens.load("pricing")
QUICK = "calvano:decay=0.001"
# Its greedy actions change often from the first rounds on.
RESTLESS = "calvano:decay=0.01,rate=0.9,discount=0.5"
SMALL = PRICING.restricted([[2, 4, 7], [1, 3, 5, 8]])


@pytest.fixture(scope="module")
def study():
    return learn(PRICING, ["calvano"] * 2, runs=100, seed=1)


def test_the_pricing_game():
    assert PRICING.prices == pytest.approx((1.4729266600, 1.9249809190), abs=1e-9)
    assert PRICING.profits == pytest.approx((0.2229266600, 0.3374904595), abs=1e-9)
    profits = PRICING.floats[0, [0, 14, 0], [0, 0, 14]]
    assert profits == pytest.approx([0.2035453348, 0.0911431495, 0.3518747488], abs=1e-9)
    assert PRICING.actions[0][::14] == ("1.428", "1.970")
    assert pure_equilibria(PRICING).tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize("market", ["n=3", "n=4,mu=0.5,c=0", "mu=0.01,a=5,a0=1"])
def test_the_benchmarks_of_other_markets_fit_their_tables(market):
    game = ludens.load(f"pricing:{market},prices=13,margin=0.1")
    nash, monopoly = ((level,) * len(game.players) for level in (1, 11))
    assert game.is_symmetric
    assert list(nash) in pure_equilibria(game).tolist()
    assert (game.floats[0][nash], game.floats[0][monopoly]) == pytest.approx(game.profits)
    assert game.floats.mean(axis=0).max() == pytest.approx(game.profits[1])


def test_patient_firms_collude_and_punish(study):
    gain, rounds = study.profit_gain, [run.rounds for run in study.outcomes]
    assert (study.converged, study.verdict) == (100, "converged")
    assert 0.79 < gain.mean < 0.90
    assert gain.standard_deviation == pytest.approx(0.117, abs=0.03)
    assert np.mean(rounds) == pytest.approx(1.93e6, abs=0.15e6)
    assert study.cycle_lengths[1] == pytest.approx(64, abs=15)
    assert study.deviation.unprofitable == pytest.approx(0.96, abs=0.06)
    assert study.deviation.response[1] == pytest.approx(-0.232, abs=0.04)


def test_firms_that_ignore_the_future_do_neither():
    control = learn(PRICING, ["calvano:discount=0"] * 2, runs=20, seed=1)
    cut = control.force(discount=0.95)
    assert control.profit_gain.mean == pytest.approx(0.218, abs=0.07)
    assert control.profit_gain.standard_deviation == pytest.approx(0.105, abs=0.05)
    assert np.mean([run.rounds for run in control.outcomes]) == pytest.approx(2.14e6, abs=0.15e6)
    assert control.cycle_lengths[1] / 20 == pytest.approx(0.15, abs=0.2)
    assert (cut.gains < 0).mean() == pytest.approx(0.15, abs=0.25)
    assert cut.response[1] == pytest.approx(-0.012, abs=0.05)


def ends(result):
    return [
        (run.rounds, run.converged, run.cycle, [own.tolist() for own in run.ending.policies])
        for run in result.outcomes
    ]


@pytest.mark.parametrize(
    ("game", "names"),
    [
        (SMALL, [RESTLESS, f"{RESTLESS},memory=2"]),
        ("pricing:n=3,m=3", ["q-learning:decay=0.01", RESTLESS, RESTLESS]),
        ("prisoners-dilemma", ["tit-for-two-tats", RESTLESS]),
    ],
)
def test_the_kernel_stops_where_the_learners_themselves_do(game, names, monkeypatch):
    job = prepare(ludens.load(game), names, 5, 3)
    oracle = learn_policies(job, stable=60, rounds=700, plain=True)
    monkeypatch.setattr("ludens.learning.normal_form._PLAIN_SECONDS", 0)
    monkeypatch.setattr(stopping, "_LEG_SECONDS", 1e-5)
    assert ends(learn_policies(job, stable=60, rounds=700)) == ends(oracle)
    assert any(run.converged and run.rounds > 60 for run in oracle.outcomes)


def test_a_run_ends_with_its_first_stable_spell():
    def after(rounds, stable=10**6):
        job = prepare(SMALL, [RESTLESS] * 2, 1, 2)
        return ends(learn_policies(job, stable=stable, rounds=rounds, plain=True))[0]

    last, converged, _, policies = after(10_000, stable=40)
    assert converged
    assert last > 41
    assert after(last - 41)[3] != after(last - 40)[3] == policies
    assert not after(last - 1, stable=40)[1]


def test_workers_a_cluster_and_more_runs_change_no_run(cluster):
    def play(runs=9, **where):
        return ends(learn(SMALL, [QUICK] * 2, runs=runs, stable=2_000, seed=4, **where))

    assert play(workers=1) == play(workers=3) == play(cluster=cluster) == play(12)[:9]


def test_q_learning_with_a_decay_is_the_learner_of_the_paper():
    spelled = "q-learning:memory=1,alpha=0.15,gamma=0.95,beta=0.001"
    first, second = (learn(SMALL, [name] * 2, runs=4, seed=0) for name in (QUICK, spelled))
    assert ends(first) == ends(second)


def test_runs_that_did_not_converge_say_so(study):
    cap = sorted(run.rounds for run in study.outcomes[:4])[1]
    some = learn(PRICING, ["calvano"] * 2, runs=4, rounds=cap, seed=1)
    assert (some.converged, some.verdict, len(some.profit_gain.by_run)) == (2, "undecided", 2)
    assert "converged in 2 of 4 runs" in some.summary()
    hurried = learn(PRICING, ["calvano:decay=1e-9"] * 2, time_limit=0.01)
    assert hurried.stopped == "time limit"
    assert hurried.summary().startswith("No run converged")


def test_a_pause_amid_exploration_is_flagged():
    assert "still above 25%" in str(learn("prisoners-dilemma", ["calvano", "alld"], runs=4, seed=0))


def replay(machines, game, rounds, forced=None):
    seats, states, cells = [Seat.at(game, player) for player in (0, 1)], [0, 0], []
    for _ in range(rounds):
        cell = [int(own.outputs[at].argmax()) for own, at in zip(machines, states, strict=True)]
        if forced and not cells:
            cell[forced[0]] = forced[1]
        cells.append(cell)
        states = [machines[p].update(states[p], cell[p], cell[1 - p], seats[p]) for p in (0, 1)]
    return np.array(cells)


@pytest.mark.parametrize("memory", [0, 1, 2])
def test_machines_replay_every_deviation(memory):
    result = learn(SMALL, [QUICK, f"{QUICK},memory={memory}"], runs=4, stable=500, seed=0)
    for player, action in product(range(2), range(3)):
        forced = result.force(player, SMALL.actions[player][action], discount=0.7)
        for run in range(4):
            paths = [replay(result.machines(run), SMALL, 90, f) for f in (None, (player, action))]
            usual, got = (SMALL.floats[player][*own.T] @ 0.7 ** np.arange(90) for own in paths)
            assert (forced.moves[run, 1:] == paths[1][:15]).all()
            assert (forced.usual[run, 1:] == paths[0][:15]).all()
            assert forced.gains[run] == pytest.approx(got - usual, abs=1e-9)


def test_inspect_and_sustain_take_the_policies_and_their_file(study, tmp_path):
    run = max(range(100), key=lambda run: len(set(zip(*labels(study, run), strict=True))))
    study.save_policies(path := tmp_path / "firms.toml", run)
    saved = [f"{path}:firm-1", f"{path}:firm-2"]
    first, second = (
        ludens.sustain(*pair, game="pricing", continuation=0.95).verdict
        for pair in (study.machines(run), saved)
    )
    assert first.payoffs == second.payoffs
    limit = study.outcomes[run].limit
    assert float(first.payoffs[1]) == pytest.approx(0.05 * limit.value(PRICING.floats[1], 0.95))
    page = ludens.inspect(saved[1], game="pricing", player="column")
    assert (len(page.machine) <= 15, page.traits.memory_depth) == (True, 1)
    assert str(page).count("1.428/1.428") == 1


def labels(study, run):
    """Both players' actions after each cell. Their distinct pairs are what `sustain` visits."""
    first, second = study.outcomes[run].ending.policies
    return first.tolist(), second.reshape(15, 15).T.ravel().tolist()


@pytest.mark.parametrize(
    ("game", "scale"),
    [
        ("prisoners-dilemma", (1, 3)),
        ("cournot:step=1", (16, 18)),
        ("stag-hunt", None),
        ("matching-pennies", None),
    ],
)
def test_the_profit_gain_in_other_games(game, scale):
    settled = learn(game, [QUICK] * 2, runs=4, stable=500, seed=0)
    plain = learn(game, ["regret-matching"] * 2, rounds=50, runs=4, seed=0)
    for result, gain in (settled, settled.profit_gain), (plain, plain.average_profit_gain):
        assert (gain and (gain.nash, gain.monopoly)) == scale
        if gain:
            assert np.mean(result.payoffs) == pytest.approx(scale[0] + gain.mean * np.ptp(scale))


def test_the_answer_as_json_and_figures(study):
    answer = json.loads(json.dumps(study.to_dict(), allow_nan=False))
    assert answer["profit_gain"]["mean"] == study.profit_gain.mean
    assert np.sum([answer["average"], answer["final"]], axis=2) == pytest.approx(1)
    assert np.shape(answer["deviation"]["actions"]) == (2, 16)
    assert len(answer["outcomes"]) == 100
    assert [figure.name for figure in study.figures()] == ["deviation", "profit-gain"]


@pytest.mark.parametrize(
    ("game", "names", "options", "message"),
    [
        ("pricing", ["q-learning"] * 2, {"stable": 10}, "exploration decays"),
        ("pricing", ["calvano", "hedge"], {"stable": 10}, "Every other player"),
        ("prisoners-dilemma", ["calvano", "joss"], {"save_policies": "a.toml"}, "deterministic"),
        ("cournot", ["best-reply"], {"stable": 10}, "exploration decays"),
        ("pricing", ["calvano"] * 2, {"stable": -1}, "Stable"),
        ("pricing", ["calvano:decay=0"] * 2, {}, "from 1e-12 to 1"),
        ("pricing", ["calvano:memory=2"] * 2, {"save_policies": "a.toml"}, "limit of 1,000,000"),
        ("pricing:n=3,m=3", ["calvano"] * 3, {"save_policies": "a.toml"}, "two players"),
        ("stag-hunt", ["calvano"] * 2, {"start": [[1, 0]] * 2}, "no start"),
        ("pricing:cost=50", ["calvano"] * 2, {}, "sell too little"),
        ("pricing:mu=1e-30", ["calvano"] * 2, {}, "size of differentiation"),
    ],
)
def test_refusals(game, names, options, message):
    with pytest.raises(InputError, match=message):
        learn(game, names, **options)
