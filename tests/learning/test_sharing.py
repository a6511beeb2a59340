"""Neither the workers nor the clock change a digit."""

from pathlib import Path

import numpy as np
import pytest

import ludens
from ludens.learning import record
from ludens.learning import runs as sharing
from ludens.runtime.budget import TIME_LIMIT, Stopped

GAME = ludens.NormalForm(np.random.default_rng(0).integers(-3, 4, (2, 3, 4)))
LOG = Path(__file__).parents[2] / "examples" / "lab-log.csv"


class Gambler(ludens.Strategy):
    """Has dice of its own, which must follow the run and not the share."""

    transparent = False

    def start(self, seat):
        return np.random.default_rng(seat.seed)

    def probabilities(self, memory, seat):
        return memory.dirichlet([1, 1])

    def update(self, memory, own, other, seat):
        return memory


JOBS = {
    "compiled": (ludens.learn, GAME, ["hedge", "exp3"], {"rounds": 9_000, "runs": 10}),
    "plain": (ludens.learn, "chicken", ["hedge", "exp3"], {"rounds": 3, "runs": 1_100}),
    "gradient": (ludens.learn, GAME, ["symplectic", "gradient"], {"rounds": 2_000, "runs": 10}),
    "unknown": (ludens.learn, GAME, ["efficient", "hedge"], {"rounds": 40, "runs": 5}),
    "unsampled": (ludens.learn, "stag-hunt", ["efficient"] * 2, {"rounds": 40, "runs": 5}),
    "deviate": (ludens.deviate, "chicken", "efficient-symmetric", {"rounds": 20, "runs": 2}),
    "stochastic": (ludens.stochastic, "big-match", "minimax-q", {"steps": 10, "runs": 3}),
    "cheats": (
        *(ludens.stochastic, "fishery", "side-payments:horizon=3"),
        {"steps": 10, "runs": 2, "deviate": True},
    ),
    "bootstrap": (ludens.infer, LOG, None, {"by": "treatment", "samples": 520, "compare": "all"}),
}


@pytest.fixture(autouse=True)
def _small_shares(monkeypatch):
    monkeypatch.setattr(sharing, "_SHARE_SECONDS", 1e-4)
    monkeypatch.setattr(sharing, "_UNSHARED_SECONDS", 0)


@pytest.mark.parametrize("name", JOBS)
def test_threads_and_a_cluster_give_the_digits_of_one_thread(name, cluster):
    call, *arguments, options = JOBS[name]
    alone, *others = (
        call(*arguments, **options, seed=1, **where).to_dict()
        for where in ({"workers": 1}, {"workers": 3}, {"cluster": cluster})
    )
    assert others == [alone, alone]


def test_a_strategy_takes_its_dice_to_any_share(cluster, monkeypatch):
    def average(**where):
        players = [Gambler(), "hedge"]
        return ludens.learn("chicken", players, rounds=6, runs=25, seed=1, **where).record.average

    shared = average(cluster=cluster)
    monkeypatch.setattr(sharing, "_UNSHARED_SECONDS", np.inf)
    assert (average() == shared).all()


@pytest.mark.parametrize("rounds", [60, 9_000])
def test_the_legs_change_nothing(rounds, monkeypatch):
    def answer():
        options = {"rounds": rounds, "runs": 9, "seed": 1, "workers": 2}
        return ludens.learn(GAME, ["hedge", "ewa"], **options).to_dict()

    whole = answer()
    monkeypatch.setattr(record, "_LEG_GROWTH", 1.5)
    monkeypatch.setattr(record, "SLICE_SECONDS", 1e-4)
    assert answer() == whole


@pytest.mark.parametrize(("workers", "parts"), [(1, 1), (2, 2), (3, 3), (4, 4), (8, 1)])
def test_five_shares_keep_all_workers_busy(workers, parts):
    found, waves = sharing.waves(5, workers, 100)
    assert (found, [task for wave in waves for task in wave]) == (parts, list(range(5 * parts)))
    assert all(len(wave) <= 5 and len(wave) % min(workers, 5) == 0 for wave in waves)


def test_a_stop_reports_every_run_at_the_last_round_that_all_had_reached(monkeypatch):
    def leg(job, engine, done, points, share):
        if points[-1] > 5_000 and share.runs.start:
            raise Stopped(TIME_LIMIT)
        return whole_leg(job, engine, done, points, share)

    def learn(rounds):
        return ludens.learn(GAME, ["fictitious-play"] * 2, rounds=rounds, runs=9, seed=1)

    whole_leg = record._leg
    monkeypatch.setattr(record, "_leg", leg)
    monkeypatch.setattr(record, "SLICE_SECONDS", 1e-4)
    stopped = learn(10**6)
    assert (stopped.stopped, 1 < stopped.rounds <= 5_000) == (TIME_LIMIT, True)
    shorter = learn(stopped.rounds).record
    assert (stopped.record.joint == shorter.joint).all()
    assert stopped.record.current[-1] == pytest.approx(shorter.current[-1])


@pytest.mark.parametrize("name", ["hedge", "gradient", "efficient"])
def test_no_time_at_all_still_gives_an_answer(name):
    result = ludens.learn("chicken", [name] * 2, rounds=10**9, runs=9, time_limit=1e-9)
    assert result.stopped == TIME_LIMIT
    assert np.sum(result.average) == pytest.approx(2)


def test_a_stop_before_the_kernel_is_ready_is_answered_without_it(monkeypatch):
    monkeypatch.setattr(record, "_STOPGAP_SECONDS", 60)
    monkeypatch.setattr("ludens.learning.normal_form._PLAIN_SECONDS", 0)
    result = ludens.learn("chicken", ["hedge"] * 2, rounds=30, runs=3, time_limit=1e-9)
    assert (result.rounds, result.stopped) == (30, None)
