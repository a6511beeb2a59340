from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import Machine, load_strategy
from ludens.repeated.conditions import Conditions
from ludens.repeated.exact import outcome_frequencies
from ludens.repeated.sampling import machines as sampling
from ludens.repeated.sampling.batches import Batch, Tally, summed
from ludens.repeated.sampling.machines import sample_machines, sample_moves
from ludens.runtime.budget import Stopped, limited
from tests.generators import machines
from tests.repeated.tournaments.cases import random_machine

TIT_FOR_TAT = Machine(np.eye(2), [[[0, 1], [0, 1]]] * 2, name="tit-for-tat")
COIN = Machine([[0.3, 0.7]], [[[0, 0], [0, 0]]], name="coin")
WIDE = Conditions.of("random:size=2x3,seed=1", rounds=21)
TERMS = st.builds(
    lambda ending, noise, misperception: replace(
        WIDE, **ending, noise=noise, misperception=misperception
    ),
    st.sampled_from([{}, {"rounds": None, "continuation": 0.9}]),
    st.sampled_from([0.0, 0.05, 1.0]),
    st.sampled_from([0.0, 0.2]),
)


def estimate(first, second, conditions, samples):
    ((_, tally),) = sample_machines(
        [[first], [second]], np.zeros((1, 2), int), conditions, samples, 1
    )
    return SimpleNamespace(
        frequencies=tally.frequencies(conditions.game)[0],
        covariance=tally.covariances(conditions.units)[0],
    )


def moves(first, second, conditions, sample):
    return sample_moves(first, second, conditions, 1, sample, 10**6).swapaxes(0, 1)


@settings(max_examples=20)
@given(machines((2, 3)), machines((3, 2)), TERMS)
def test_the_estimate_is_that_of_the_replayed_matches(first, second, conditions):
    counts = np.zeros((40, 2, 3))
    for sample, own in enumerate(counts):
        chosen, played, seen = moves(first, second, conditions, sample)
        np.add.at(own, tuple(played.T), 1)
        for player, machine in enumerate((first, second) if sample < 3 else ()):
            state = 0
            for t in range(len(played)):
                assert machine.outputs[state, chosen[t, player]] > 0
                state = machine.transitions[state, played[t, player], seen[t, 1 - player]]
    sampled = estimate(first, second, conditions, len(counts))
    assert sampled.frequencies == pytest.approx(counts.sum(axis=0) / counts.sum())
    totals, lengths = np.einsum("sab,pab->ps", counts, conditions.game.floats), counts.sum((1, 2))
    residuals = totals - np.outer(totals.sum(axis=1) / lengths.sum(), lengths)
    expected = np.cov(residuals) / len(counts) / lengths.mean() ** 2
    assert sampled.covariance == pytest.approx(expected, abs=1e-8)


@settings(max_examples=20)
@given(machines((2, 3)), machines((3, 2)), TERMS)
def test_samples_approach_the_exact_expectation(first, second, conditions):
    sampled = estimate(first, second, conditions, 20_000)
    gap = sampled.frequencies - outcome_frequencies(first, second, conditions)
    errors = np.einsum("ab,pab->p", gap, conditions.game.floats)
    assert (np.abs(errors) <= 5 * np.sqrt(sampled.covariance.diagonal()) + 1e-9).all()


@pytest.mark.parametrize("noise", [0, 1e-3, 0.05, 1 / 8, 1 / 4, 0.3])
@pytest.mark.parametrize(
    ("states", "ending", "samples"),
    [(3, {"rounds": 203}, 50), (5, {"continuation": 0.9}, 40), (2, {"rounds": 140_001}, 1)],
)
def test_machines_that_only_slip_play_the_replayed_matches(states, ending, samples, noise):
    generator, conditions = np.random.default_rng(1), Conditions.of(noise=noise, **ending)
    pair = [random_machine(generator, states, name=name) for name in "ab"]
    played = np.vstack([moves(*pair, conditions, sample)[1] for sample in range(samples)])
    shares = np.bincount(played @ [2, 1], minlength=4) / len(played)
    assert estimate(*pair, conditions, samples).frequencies.ravel().tolist() == shares.tolist()


@pytest.mark.parametrize("noise", [0, 0.05, 0.7, 1])
@pytest.mark.parametrize(("rounds", "samples"), [(1, 9), (21, 300), (140_001, 1)])
def test_memory_one_machines_play_the_replayed_matches(rounds, samples, noise):
    conditions = Conditions.of(noise=noise, rounds=rounds)
    tables = "cc=0.9,cd=0,dc=1,dd=0.35,first=0.5", "cc=0.2,cd=0.61,dc=0.7,dd=0.1,first=1"
    pair = [load_strategy(f"memory-one:{own}") for own in tables]
    played = np.vstack([moves(*pair, conditions, sample)[1] for sample in range(samples)])
    shares = np.bincount(played @ [2, 1], minlength=4) / len(played)
    assert estimate(*pair, conditions, samples).frequencies.ravel().tolist() == shares.tolist()


def test_memory_one_machines_approach_the_exact_expectation_and_slip_at_the_rate():
    conditions = Conditions.of(noise=0.1, rounds=30)
    tables = "cc=0.9,cd=0,dc=1,dd=0.35,first=0.5", "cc=0.2,cd=0.61,dc=0.7,dd=0.1,first=1"
    pair = [load_strategy(f"memory-one:{own}") for own in tables]
    exact = outcome_frequencies(*pair, conditions)
    assert estimate(*pair, conditions, 50_000).frequencies == pytest.approx(exact, abs=0.002)
    chosen, played, _ = moves(*pair, Conditions.of(noise=0.1, rounds=50_000), 0)
    for move in 0, 1:
        slips = ((chosen != played) & (chosen == move)).sum(axis=0) / (chosen == move).sum(axis=0)
        assert slips == pytest.approx([0.1, 0.1], abs=0.01)


def test_noise_finer_than_a_byte_keeps_its_rate():
    cooperator = Machine([[1, 0]], [[[0, 0], [0, 0]]])
    sampled = estimate(cooperator, cooperator, Conditions.of(rounds=1000, noise=1e-4), 50_000)
    assert [sampled.frequencies[0, 1], sampled.frequencies[1, 0]] == pytest.approx([1e-4] * 2, 0.06)


def test_batches_add_up_alike_in_any_order():
    moments = np.random.default_rng(0).random((5, 1, 4, 3))

    def total(order):
        played = [(Batch(0, None, range(k, k + 1)), Tally(1, k, moments[k])) for k in order]
        ((_, tally),) = summed(played, 5)
        return tally.totals, tally.moments.tolist()

    assert total([3, 1, 0, 4, 2]) == total(range(5))


def test_a_match_resumes_across_slices(monkeypatch):
    conditions = Conditions.of(continuation=0.99, noise=0.05)
    whole = estimate(TIT_FOR_TAT, COIN, conditions, 70)
    monkeypatch.setattr(sampling, "_BATCH_ROUNDS", 16 * 32)
    sliced = estimate(TIT_FOR_TAT, COIN, conditions, 70)
    assert np.array_equal(whole.frequencies, sliced.frequencies)
    assert whole.covariance == pytest.approx(sliced.covariance)


def test_an_endless_match_can_be_stopped():
    with limited(0.05), pytest.raises(Stopped):
        estimate(COIN, COIN, Conditions.of(rounds=10**12), 2)
