import json
import warnings

import numpy as np
import pytest
from scipy import integrate, signal, special, stats

from ludens import Family, InputError, Machine
from ludens.people.inference.individual import infer_subject
from ludens.people.inference.individual import metropolis as diagnostics
from tests.people.individual.logs import log_of

LOG = log_of([("A", "C" * 10, "CDCDDCDDDC"), ("B", "CDCDDCDDDC", "C" * 10)])
FOUR = {
    "tft": "paranoid-tit-for-tat",
    "grim": "memory-one:cc=1,cd=0,dc=0,dd=0",
    "allc": "allc",
    "alld": "alld",
}
EVIDENCE = {"A": [2e-7, 6.561e-7, 0.9**10, 1e-10], "B": [1 / 2310, 6.561e-7, 6.561e-7, 5.31441e-5]}
POSTERIOR = {
    "A": [5.736e-7, 1.882e-6, 0.9999975, 2.868e-10],
    "B": [0.888262, 0.001346, 0.001346, 0.109046],
}
PARANOIA = {"A": (1, 5), "B": (7, 5)}


@pytest.mark.parametrize("subject", "AB")
def test_ten_rounds_exactly(subject):
    found = infer_subject(LOG, subject, FOUR, tremble=0.1)
    assert found.exact
    assert np.exp([found.log_evidence[n] for n in FOUR]) == pytest.approx(
        EVIDENCE[subject], 1e-9, 0
    )
    assert [found.probabilities[n] for n in FOUR] == pytest.approx(POSTERIOR[subject], 3e-4, 0)
    trait, truth = found.traits["tft"]["paranoia"], stats.beta(*PARANOIA[subject])
    assert trait.form == f"Beta{PARANOIA[subject]}"
    assert (trait.mean, trait.low, trait.high) == pytest.approx(
        (truth.mean(), *truth.interval(0.95))
    )


@pytest.fixture(scope="module")
def sampled():
    return {s: infer_subject(LOG, s, FOUR, tremble=0.1, method="sampled", seed=1) for s in "AB"}


@pytest.mark.parametrize("subject", "AB")
def test_ten_rounds_by_sampling(sampled, subject):
    found = sampled[subject]
    assert found.converged
    assert not found.exact
    assert [found.probabilities[n] for n in FOUR] == pytest.approx(POSTERIOR[subject], 0.06, 0)
    draws = found.traits["tft"]["paranoia"].draws.ravel()
    assert stats.kstest(draws, stats.beta(*PARANOIA[subject]).cdf).statistic < 0.04
    assert json.dumps(found.to_dict())


def test_export_and_diagnostics_agree_with_arviz(sampled):
    with warnings.catch_warnings(action="ignore"):
        arviz = pytest.importorskip("arviz")
    data, trait = sampled["B"].to_arviz(), sampled["B"].traits["tft"]["paranoia"]
    assert dict(data.posterior.sizes) == {"chain": 4, "draw": trait.draws.shape[1]}
    assert float(arviz.rhat(data)["tft.paranoia"]) == pytest.approx(trait.r_hat)
    for draws in (trait.draws, chains(0), chains(0.9), chains(-0.4), chains(0.5) + np.c_[:4] / 9):
        assert diagnostics.r_hat(draws) == pytest.approx(arviz.rhat(draws))
        size = min(arviz.ess(draws, method=method) for method in ("bulk", "tail"))
        assert diagnostics.effective_size(draws) == pytest.approx(size, 0.01)


def chains(correlation):
    return signal.lfilter([1], [1, -correlation], np.random.default_rng(0).normal(size=(4, 4000)))


def test_diagnostics_notice_each_kind_of_failure():
    good = chains(0)
    assert diagnostics.mixed(diagnostics.r_hat(good), diagnostics.effective_size(good))
    apart, wider, drifting = good + np.c_[:4], good * np.c_[1:5], good + np.linspace(0, 2, 4000)
    for bad in apart, wider, drifting, np.ones((4, 100)):
        assert diagnostics.r_hat(bad) > 1.02
    assert diagnostics.effective_size(chains(0.9)) == pytest.approx(16_000 * 0.1 / 1.9, 0.2)


def test_too_few_draws_are_not_called_converged():
    found = infer_subject(LOG, "B", "alld", method="sampled", draws=40, seed=1)
    assert not found.converged
    assert "Not converged" in str(found)


def test_a_strategy_of_ones_own_matches_quadrature():
    def build(warmth):
        return Machine([special.expit([warmth, -warmth])], np.zeros((1, 2, 2)))

    def joint(x):
        return stats.norm.pdf(x, 1, 2) * np.exp(-6 * x) / (1 + np.exp(-x)) ** 10

    family = Family("warm", build, {"warmth": stats.norm(1, 2)})
    found = infer_subject(LOG, "B", [family, "random"], tremble=0, seed=2)
    evidence = integrate.quad(joint, -20, 20)[0]
    mean = integrate.quad(lambda x: x * joint(x), -20, 20)[0] / evidence
    assert found.converged
    assert found.probabilities["warm"] == pytest.approx(evidence / (evidence + 0.5**10), abs=0.02)
    assert found.traits["warm"]["warmth"].mean == pytest.approx(mean, abs=0.06)


def test_open_parameters_priors_and_weights():
    shared = "reactive:first=?trust,p=?trust,q=?"
    found = infer_subject(LOG, "A", shared, priors={"trust": "beta:2,2", "q": stats.beta(b=3, a=1)})
    assert [found.traits[shared][n].form for n in ("trust", "q")] == ["Beta(6, 2)", "Beta(7, 3)"]
    tied = infer_subject(LOG, "B", ["allc", "tft"], weights={"tft": 3})
    assert tied.probabilities["tft"] == pytest.approx(0.75)
    assert "cannot tell allc and tft apart" in str(tied)


def test_a_long_log_that_contradicts_every_candidate_does_not_underflow():
    found = infer_subject(log_of([("X", "D" * 3000, "C" * 3000)]), "X", ["allc", "stft"])
    expected = np.log(2) + 3001 * np.log(0.5) - np.log(3001)
    assert found.log_evidence["allc"] == pytest.approx(expected, abs=1e-6)


def test_intervals_cover_at_their_rate():
    dice = np.random.default_rng(3)
    trembles = dice.uniform(0, 0.5, 80)
    moves = np.where(dice.random((80, 30)) < trembles[:, None], "D", "C").tolist()
    log = log_of((n, own, "C" * 30) for n, own in enumerate(moves))
    found = [infer_subject(log, n, "allc").traits["allc"]["tremble"] for n in range(80)]
    covered = [own.low <= truth <= own.high for own, truth in zip(found, trembles, strict=True)]
    assert 0.88 <= np.mean(covered) < 1


def test_a_time_limit_leaves_no_claim():
    found = infer_subject(LOG, "B", FOUR, time_limit=1e-9)
    assert (found.stopped, found.converged, found.probabilities) == ("time limit", False, {})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subject": "Z"}, "Unknown subject 'Z'. The log's include 'A', 'B'"),
        ({"strategies": []}, "at least one"),
        ({"strategies": ["tft", "tft"]}, "given twice"),
        ({"priors": {"paranoya": "beta:2,2"}}, "Did you mean 'paranoia'"),
        ({"priors": {"paranoia": "beta:2"}}, "beta:a,b"),
        ({"priors": {"paranoia": "beta:-1,2"}}, "impossible parameters"),
        ({"priors": {"paranoia": stats.randint(0, 2)}}, "continuous"),
        ({"priors": {"paranoia": "normal:0,1"}, "seed": 1}, "with paranoia="),
        ({"priors": {"paranoia": "normal:0,1"}, "method": "exact"}, "no closed form"),
        ({"tremble": "normal:0,1"}, "between 0 and 1"),
        ({"strategies": "allc", "tremble": 0}, "No candidate"),
        ({"strategies": "allc", "tremble": 0, "method": "sampled"}, "No candidate"),
        ({"weights": {"tft": -1}}, "weight of 'tft'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        infer_subject(LOG, **{"subject": "B", "strategies": FOUR, **options})
