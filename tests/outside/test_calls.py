"""How often an outside agent is called, and what survives when a call fails."""

import asyncio
import json
import random
import threading
import time

import numpy as np
import pytest

import ludens
from ludens import InputError, OutsideAgent, battery, learn, tournament

FIELD = ["tft", "alld", "allc", "grim", "wsls"]
SHORT = {"rounds": 10, "samples": 1}


class Copier:
    """Copies the other's last move, and counts its calls."""

    def __init__(self, fails=(), seconds=0):
        self.calls, self.histories, self.fails, self.seconds = 0, set(), fails, seconds

    def __call__(self, own, other):
        self.calls += 1
        self.histories.add((*own, *other))
        if self.seconds:
            time.sleep(self.seconds)
        if self.calls in self.fails:
            raise ConnectionError("no reply")
        return other[-1] if other else "C"


def gambler(own, other):
    return random.choice("CD")


@pytest.mark.parametrize(("rounds", "calls"), [(None, 399), (10, 19)])
def test_a_deterministic_agent_is_asked_once_for_each_history(rounds, calls):
    result = tournament(
        [OutsideAgent(copier := Copier(), deterministic=True), *FIELD], rounds=rounds
    )
    assert copier.calls == len(copier.histories) == result.calls.made == calls
    assert result.payoffs == pytest.approx(tournament(["tft", *FIELD], rounds=rounds).payoffs)


def test_the_battery_asks_a_deterministic_agent_once_for_each_history():
    terms = {"game": "prisoners-dilemma", "rounds": 200, "samples": 10, "seed": 1}
    plain = battery(quick := Copier(), **terms)
    result = battery(OutsideAgent(copier := Copier(), deterministic=True), **terms)
    # The matches against `random` depend on the seed, and so do the first few of these.
    assert copier.calls == len(quick.histories) == pytest.approx(2_940, abs=15)
    assert result.dilemmas == plain.dilemmas


def test_a_quick_function_keeps_its_hundred_samples():
    result = tournament([copier := Copier(), *FIELD], rounds=10)
    assert (copier.calls, result.samples, result.calls) == (7_000, 100, None)


def test_a_slow_first_call_does_not_make_a_function_slow():
    def warming(own, other):
        if not warm:
            time.sleep(0.02)
            warm.append(True)
        return "C"

    warm = []
    assert tournament([warming, "random"], rounds=10).samples == 100


def test_a_slow_function_gets_the_modest_default_and_no_call_is_wasted(capsys):
    result = tournament([copier := Copier(seconds=0.0011), "alld"], rounds=10)
    assert copier.calls == result.calls.made == 300
    assert result.matches.tolist() == [[10, 10], [10, 0]]
    assert "'Copier' is slow" in capsys.readouterr().err


def test_a_slow_function_that_can_reach_nothing_is_cached():
    def pondering(own, other):
        sum(range(10**6))
        return other[-1] if other else "C"

    # The five calls that show it to be slow come before the cache.
    assert 19 <= tournament([pondering, *FIELD], rounds=10).calls.made < 19 + 5


def test_only_an_outside_agents_pairs_are_sampled_less():
    result = tournament([OutsideAgent(gambler), Copier(), "tft"], seed=1)
    assert result.matches.tolist() == [[3, 3, 3], [3, 100, 100], [3, 100, 0]]
    assert "Allow 4.3 of them" in " ".join(str(result).split())


def test_standard_errors_are_those_of_the_matches_that_were_played():
    result = tournament([OutsideAgent(gambler), "tft"], rounds=100)
    means = [result.transcript("gambler", "tft", sample=k).payoffs[0].mean() for k in range(6)]
    assert result.standard_errors[0, 1] == pytest.approx(np.std(means, ddof=1) / 6**0.5)


@pytest.mark.parametrize(
    "run",
    [
        lambda agent, **options: tournament([agent, *FIELD], rounds=10, **options),
        lambda agent, **options: tournament([agent, "random"], continuation=0.8, **options),
        lambda agent, **options: battery(agent, game="stag-hunt", **options),
        lambda agent, **options: learn("prisoners-dilemma", [agent, "hedge"], rounds=20, **options),
        lambda agent, **options: learn(
            "stag-hunt", [agent, agent], rounds=9, by="moves", **options
        ),
    ],
)
def test_the_estimate_makes_no_call_and_is_right(run):
    estimate = run(copier := Copier(), estimate=True, seed=1)
    assert copier.calls == estimate.to_dict()["calls"]["made"] == 0
    assert f"about {estimate.calls.estimate:,} calls" in str(estimate)
    assert "No call was made" in estimate.to_html()
    assert run(OutsideAgent(copier), seed=1).calls.made == copier.calls == estimate.calls.estimate


def test_an_estimate_calls_no_other_function_either():
    tournament([OutsideAgent(gambler), other := Copier()], estimate=True)
    assert other.calls == 0


def test_an_estimate_stops_counting(monkeypatch):
    monkeypatch.setattr("ludens.strategies.calls.ledger.MAX_ESTIMATED_CALLS", 50)
    assert "more than 50 calls" in str(tournament([gambler], samples=10**5, estimate=True))


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_cap_is_kept(concurrency):
    agent = OutsideAgent(copier := Copier(), concurrency=concurrency)
    result = tournament([agent, *FIELD], **SHORT, max_calls=45)
    assert (copier.calls, result.stopped, result.complete) == (45, "call limit", False)


def test_an_unfinished_agent_is_not_said_to_have_an_exact_score():
    result = tournament([OutsideAgent(lambda own, other: "C"), "tft"], rounds=10, max_calls=1)
    assert "The payoffs so far are exact" in " ".join(str(result).split())


def test_transcripts_and_logs_add_no_calls():
    dice, calls = random.Random(1), []

    def moody(own, other):
        calls.append(1)
        return dice.choice("CD")

    result = tournament([OutsideAgent(moody), *FIELD], **SHORT)
    assert result.transcript("moody", "tft").payoffs[0].mean() == pytest.approx(
        result.payoffs[0, 1]
    )
    assert (len(result.log()), len(calls)) == (2 * 10 * 21, 70)


def test_a_card_game_is_logged_from_the_record(tmp_path):
    agent = OutsideAgent(lambda seen: random.choice(seen.actions), name="moody")
    for _ in range(2):  # The second run may replace the first one's log.
        result = tournament([agent, "random"], game="kuhn", **SHORT, log=tmp_path / "hands.csv")
    rows = result.log().frame.filter(subject="moody", opponent="random", role=1)
    assert rows.unique("round")["payoff"].mean() == pytest.approx(result.payoffs[0, 1])
    assert len(result.log().frame.filter(strategy="moody")) == result.calls.made


def test_a_failed_call_is_tried_again_after_growing_waits():
    began = time.monotonic()
    agent = OutsideAgent(copier := Copier(fails={65, 66, 67}), backoff=0.01)
    result = tournament([agent, *FIELD], **SHORT)
    assert (result.complete, copier.calls, result.calls.agents["Copier"].errors) == (True, 73, 3)
    assert time.monotonic() - began >= 0.01 + 0.02 + 0.04


def test_a_bug_is_not_tried_again():
    result = tournament([OutsideAgent(lambda own, other: missing)])  # noqa: F821
    assert (result.calls.made, type(result.calls.error)) == (1, NameError)


def test_a_failure_loses_no_finished_match_and_a_rerun_resumes(tmp_path):
    options = {**SHORT, "journal": tmp_path / "run.jsonl", "log": tmp_path / "moves.csv"}
    first = tournament([OutsideAgent(Copier(fails={65}), retries=0), *FIELD], **options)
    assert (first.stopped, np.isfinite(first.payoffs[0]).sum()) == ("agent failed", 5)
    assert "ConnectionError: no reply" in str(first)
    assert len(options["log"].read_text().splitlines()) == 1 + 2 * 10 * 20
    second = tournament([copier := Copier(), *FIELD], **options)
    assert copier.calls == second.calls.estimate == 6
    assert second.payoffs == pytest.approx(tournament(["tft", *FIELD], rounds=10).payoffs)


def test_a_run_without_a_journal_can_still_be_resumed(tmp_path):
    first = tournament([OutsideAgent(Copier(fails={65}), retries=0), *FIELD], **SHORT)
    first.calls.save(path := tmp_path / "run.jsonl")
    assert tournament([Copier(), *FIELD], **SHORT, journal=path).calls.made == 6


def test_a_plain_functions_fault_carries_the_finished_pairs():
    with pytest.raises(InputError, match="ConnectionError") as caught:
        tournament([Copier(fails={65}), *FIELD], **SHORT)
    assert np.isfinite(caught.value.result.payoffs[0]).sum() == 5


@pytest.mark.parametrize(
    "run",
    [
        lambda agent, **options: tournament([agent, "random"], rounds=10, noise=0.1, **options),
        lambda agent, **options: tournament([agent, "random"], game="kuhn", rounds=9, **options),
        lambda agent, **options: battery(agent, game="chicken", samples=2, **options),
        lambda agent, **options: learn("chicken", [agent, "exp3"], rounds=30, **options),
        lambda agent, **options: learn("kuhn", [agent, "q-learning"], rounds=30, **options),
    ],
)
def test_a_journal_repeats_an_agent_with_dice_at_any_concurrency(run, tmp_path):
    def moody(prompt):
        return random.choice(prompt.actions)

    def answer(result):
        return {key: value for key, value in result.to_dict().items() if key != "calls"}

    path, agent = tmp_path / "run.jsonl", OutsideAgent(moody, text=True, concurrency=5)
    assert run(agent, journal=path, max_calls=60).stopped == "call limit"
    whole = run(agent, journal=path)
    again = run(OutsideAgent(moody, text=True), journal=path)
    assert (whole.calls.agents["moody"].resumed, again.calls.made) == (60, 0)
    assert answer(again) == answer(whole)


@pytest.mark.parametrize("deterministic", [False, True])
def test_the_order_of_completion_changes_nothing(deterministic):
    async def jittery(own, other):
        busy.append(busy[-1] + 1)
        await asyncio.sleep(random.random() / 1000)
        busy.append(busy[-1] - 1)
        return 0.9 if other[-1:] == ["C"] else 0.3

    found = []
    for concurrency in (1, 6):
        busy = [0]
        agent = OutsideAgent(jittery, concurrency=concurrency, deterministic=deterministic)
        result = tournament([agent, "random", "grim"], rounds=6, samples=4, noise=0.1, seed=3)
        found.append((result.payoffs.tolist(), result.log().frame.rows(), result.calls.made))
        assert concurrency / 2 <= max(busy) <= concurrency
    assert found[0] == found[1]


def test_calls_overlap_and_nothing_else_does():
    def waits_for_others(own, other):
        barrier.wait(timeout=5)
        return "C"

    class Fragile(ludens.Strategy):
        transparent = False

        def probabilities(self, memory, seat):
            assert alone.acquire(blocking=False)
            time.sleep(0.0001)
            alone.release()
            return [1, 0]

    barrier, alone = threading.Barrier(4), threading.Lock()
    agent = OutsideAgent(waits_for_others, concurrency=4, retries=0)
    assert tournament([agent, Fragile()], rounds=5, samples=4, network=[(0, 1)]).complete


def test_an_async_function_plays_inside_a_running_loop():
    async def kind(own, other):
        return "C"

    async def notebook():
        return tournament([kind, "alld"], **SHORT)

    assert asyncio.run(notebook()).payoffs[0].tolist() == [3, 0]


def test_the_time_limit_ends_a_call_that_hangs():
    async def silent(own, other):
        await asyncio.sleep(60)

    assert tournament([silent], rounds=5, time_limit=0.2).stopped == "time limit"


def test_an_agent_subclass_can_be_an_outside_agent():
    class Restless(ludens.Agent):
        def start(self, role):
            return 0

        def probabilities(self, losses, observation):
            return losses % len(observation.actions)

        def update(self, losses, feedback):
            return losses + (feedback.payoff < 0)

    terms = {"game": "kuhn", "rounds": 10, "samples": 3, "seed": 1}
    result = tournament([OutsideAgent(Restless(), deterministic=True), "random"], **terms)
    assert result.payoffs == pytest.approx(tournament([Restless(), "random"], **terms).payoffs)
    assert result.calls.made > 0


def test_a_function_plays_in_a_group():
    agent = OutsideAgent(lambda own, *others: "Give 10", deterministic=True)
    result = learn("public-goods", [agent] * 3, rounds=5)
    assert (result.average, result.calls.made) == ([[0, 1]] * 3, 6)


def test_learning_that_fails_at_once_says_why():
    with pytest.raises(InputError, match="ConnectionError"):
        learn("prisoners-dilemma", [OutsideAgent(Copier(fails={1}), retries=0), "hedge"])


@pytest.fixture
def journal(tmp_path):
    tournament([Copier(), *FIELD], **SHORT, journal=tmp_path / "run.jsonl")
    return tmp_path / "run.jsonl"


@pytest.mark.parametrize("cut", [1, 2, 40])
def test_a_torn_last_line_costs_one_call_at_most(journal, cut):
    journal.write_bytes(journal.read_bytes()[:-cut])
    made = [tournament([Copier(), *FIELD], **SHORT, journal=journal).calls.made for _ in range(2)]
    assert made == [cut > 1, 0]


@pytest.mark.parametrize("move", [7, -1, [0.5], [2, -1], "C", {"C": 1}])
def test_a_line_with_no_legal_move_is_asked_again(journal, move):
    *lines, last = journal.read_text().splitlines()
    journal.write_text("\r\n".join([*lines, json.dumps(json.loads(last) | {"move": move}), "[]"]))
    made = [tournament([Copier(), *FIELD], **SHORT, journal=journal).calls.made for _ in range(2)]
    assert made == [1, 0]


def test_a_journal_serves_a_larger_tournament(journal):
    result = tournament([Copier(), *FIELD, "alternator"], rounds=10, samples=2, journal=journal)
    assert result.calls.made == 2 * 80 - 70


@pytest.mark.parametrize(
    ("agent", "game", "message"),
    [
        (gambler, "prisoners-dilemma", "journal of 'Copier', not of 'gambler'"),
        (Copier(), "stag-hunt", "another game"),
        (Copier(), "prisoners-dilemma:reward=4", "another game"),
    ],
)
def test_another_runs_journal_is_refused_and_left_alone(journal, agent, game, message):
    before = journal.read_bytes()
    with pytest.raises(InputError, match=message):
        tournament([agent], game=game, journal=journal, overwrite=True)
    assert journal.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "not a journal"),
        ('{"format": "ludens journal", "version": 2}\n', "format '2'"),
        ('{"format": "ludens journal", "version": 1}\n', "not a journal"),
    ],
)
def test_a_file_that_is_no_journal_is_refused(tmp_path, text, message):
    (path := tmp_path / "run.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        tournament([gambler], journal=path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tournament(FIELD, estimate=True), "needs an agent of your own"),
        (lambda: tournament([gambler], max_calls=-1), "number of calls"),
        (lambda: tournament([gambler], journal="missing/run.jsonl"), "no folder"),
        (lambda: tournament([OutsideAgent(gambler)], rounds=np.inf), "Endless"),
        (lambda: tournament([lambda own, other: asyncio.sleep(0)]), "coroutine"),
        (lambda: OutsideAgent("tft"), "made from a function"),
        (lambda: OutsideAgent(gambler, rules="Be kind."), "needs text=True"),
        (lambda: OutsideAgent(gambler, backoff=-1), "backoff"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
