import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from ludens import InputError, auction, verify
from ludens.equilibria.auctions import bayes_nash
from ludens.equilibria.auctions.bid_distributions import best_payoffs
from ludens.equilibria.auctions.regret_learning import Learners
from ludens.games.auctions.priors import prior_of
from ludens.runtime.streams import stream

FORMATS = ["first-price", "second-price", "all-pay"]
TIES = ["lowest-index", "random"]
UNIFORM = "uniform:0,1"
VALUES = np.linspace(0.05, 1, 20)
PRIORS = [{1: 0.5, 3: 0.5}, {0: 0.25, 2: 0.25, 4: 0.5}, {1: 0.5, 3: 0.5}]
SMALL = {"values": PRIORS, "bids": range(4), "reserve": 0.5}


def payoff(sale, bidder, value, choices):
    """By the definition. Choice 0 is staying out."""
    bids = np.append(sale.reserve, sale.grid)[list(choices)]
    if not choices[bidder]:
        return 0.0
    leaders = [i for i, choice in enumerate(choices) if choice == max(choices)]
    leaders = leaders if sale.rules.ties == "random" else leaders[:1]
    win = (bidder in leaders) / len(leaders)
    if sale.rules.format == "all-pay":
        return win * value - bids[bidder]
    return win * (value - sorted(bids)[-1 if sale.rules.format == "first-price" else -2])


def action_values(sale, tables, bidder):
    """``[value, choice]`` against the others' tables, by summing over every profile."""
    plays = [prior.masses @ table for prior, table in zip(sale.bidders, tables, strict=True)]
    values = sale.bidders[bidder].means
    earned = np.zeros((len(values), len(plays[0])))
    for choices in product(range(len(plays[0])), repeat=len(plays)):
        chance = np.prod([plays[j][c] for j, c in enumerate(choices) if j != bidder])
        earned[:, choices[bidder]] += chance * payoff(sale, bidder, values, choices)
    return earned


def true_gains(sale, tables):
    gains = []
    for bidder, (prior, table) in enumerate(zip(sale.bidders, tables, strict=True)):
        earned = action_values(sale, tables, bidder)
        gains.append(prior.masses @ (earned.max(axis=1) - (table * earned).sum(axis=1)))
    return gains


@pytest.mark.parametrize("n", [2, 5])
def test_uniform_closed_forms_and_revenue_equivalence(n):
    first, second, every = auction("compare", values=UNIFORM, bidders=n).outcomes
    assert first.bid(VALUES) == pytest.approx(VALUES * (n - 1) / n, abs=1e-6)
    assert second.bid(VALUES) == pytest.approx(VALUES)
    assert every.bid(VALUES) == pytest.approx(VALUES**n * (n - 1) / n, abs=1e-6)
    for found in first, second, every:
        assert found.regret < 1e-7
        assert found.revenue == pytest.approx((n - 1) / (n + 1), abs=1e-6)
        assert found.efficiency == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("values", "reserve", "revenue"),
    [
        (stats.uniform(), 0.5, 5 / 12),
        ("exponential", 1, 2 / np.e - 0.5 / np.e**2),
        ([{1: 0.5, 4: 0.5}], 4, 3),
    ],
)
def test_the_optimal_reserve_earns_myersons_revenue(values, reserve, revenue):
    for found in auction("compare", values=values, reserve="optimal").outcomes:
        assert found.converged
        assert found.optimal_reserves == pytest.approx([reserve] * 2, abs=1e-6)
        assert found.optimal_revenue == pytest.approx(revenue, abs=1e-5)
        if found.game.rules.format != "all-pay" or not found.game.priors[0].discrete:
            assert found.revenue == pytest.approx(revenue, abs=1e-5)


def test_first_price_with_a_reserve():
    found = auction("first-price", values=UNIFORM, reserve=0.3)
    assert np.isnan(found.bid(0.29))
    assert found.bid(VALUES[6:]) == pytest.approx((VALUES[6:] + 0.09 / VALUES[6:]) / 2, abs=1e-6)


def test_the_known_asymmetric_solution():
    found = auction("first-price", values=[stats.uniform(0, 1), "uniform:0,2"])
    assert found.converged
    for bidder, (top, k) in enumerate([(1, 0.75), (2, -0.75)]):
        values = top * VALUES
        exact = (1 - np.sqrt(1 - k * values**2)) / (k * values)
        assert found.bid(values, bidder) == pytest.approx(exact, abs=1e-5)
    assert found.efficiency < 0.99
    assert found.optimal_revenue == pytest.approx(31 / 48, abs=1e-6)


def test_all_pay_with_known_values_is_mixed():
    found = auction("all-pay", values=["sample:4", "sample:3", "sample:1"])
    assert found.converged
    assert found.assessment.payoffs == pytest.approx([1, 0, 0], abs=1e-5)
    assert found.revenue == pytest.approx(3 / 2 * (1 + 3 / 4), abs=1e-5)


@pytest.mark.parametrize(
    ("form", "values", "reserve"),
    [
        ("first-price", ["beta:2,2", "beta:1,3", "beta:5,1"], 0),
        ("first-price", ["expon", "lognorm:1"], 0.4),
        ("first-price", [UNIFORM, "uniform:10,11"], 0),
        ("first-price", ["uniform:1e6,1000001", "uniform:1e6,1000002"], 0),
        ("first-price", ["sample:4", "sample:3", "sample:1"], 0),
        ("first-price", ["sample:14,10", "sample:5,1", "sample:13,10,18"], 2),
        ("first-price", [stream(0).random(20_000), "poisson:1"], 0),
        ("all-pay", [UNIFORM, "uniform:0,2", "uniform:0,3"], 0.4),
        ("all-pay", ["sample:0,4,4,5", "sample:1,4,5"], 0),
        ("all-pay", ["sample:0,1,3,3", "sample:0,1,3,4"], 1),
    ],
)
def test_asymmetric_bidders_converge(form, values, reserve):
    found = auction(form, values=values, reserve=reserve)
    assert found.converged
    assert found.method == "first-order conditions"


def test_the_bound_for_real_bids_is_tight_on_a_wrong_strategy():
    # Against bids of 0.8v, v/2 wins v/1.6 of the time, and earns v²/3.2 instead of v²/5.
    sale = auction("first-price", values=UNIFORM).game
    found = verify(sale, ["0.8v"] * 2)
    gain = (1 / 3.2 - 1 / 5) / 3
    assert gain <= found.regret <= gain + 1e-4


def test_real_deviations_beat_a_tie():
    sale = auction("first-price", values="sample:1", ties="random").game
    failures = verify(sale, [{"quantiles": [0, 1], "bids": [0.5, 0.5]}] * 2).failures
    assert [each.gain for each in failures] == pytest.approx([0.25, 0.25])


def test_the_envelope_is_the_best_of_all_lines():
    rng = stream(1)
    for _ in range(20):
        wins, payments = np.sort(rng.integers(0, 20, (2, 30)) / 20)
        values = rng.normal(1, 2, 50)
        best = (np.outer(values, wins) - payments).max(axis=1).clip(0)
        assert best_payoffs(wins, payments, values) == pytest.approx(best)


@pytest.mark.parametrize(("form", "ties"), list(product(FORMATS, TIES)))
def test_on_a_grid_the_bound_is_the_true_gain(form, ties):
    solved = auction(form, ties=ties, **SMALL)
    assert solved.converged
    for found in solved, auction(form, ties=ties, learner="cfr", rounds=3, **SMALL):
        tables = [found.probabilities(bidder) for bidder in range(3)]
        assert found.assessment.gains == pytest.approx(true_gains(found.game, tables), abs=1e-12)


@pytest.mark.parametrize(("form", "ties"), list(product(FORMATS, TIES)))
def test_the_kernels_match_plain_learners(form, ties):
    # Values with no round ratios, lest rounding decide between equal regrets.
    priors = [{value * 1.013 + 0.07: p for value, p in prior.items()} for prior in PRIORS]
    sale = auction(form, ties=ties, **SMALL | {"values": priors}, tolerance=10).game

    def matched(regrets):
        positive = np.where(regrets.max(axis=1, keepdims=True) > 0, regrets.clip(0), 1)
        return positive / positive.sum(axis=1, keepdims=True)

    for rule, rounds in ("cfr", 3), ("regret-matching", 40):
        regrets = [np.zeros((len(prior), 4)) for prior in priors]
        sums = [np.zeros_like(table) for table in regrets]
        for draws in stream(5, "auction", 0).random((rounds, 2, 3)):
            if rule == "cfr":
                for i in range(3):
                    play = [matched(table) for table in regrets]
                    earned = action_values(sale, play, i)
                    regrets[i] += earned - (play[i] * earned).sum(axis=1, keepdims=True)
                    sums[i] += play[i]
                continue
            types = [np.searchsorted(p.edges[1:], draws[0, i]) for i, p in enumerate(sale.bidders)]
            play = [matched(table)[kind] for table, kind in zip(regrets, types, strict=True)]
            made = [int(np.searchsorted(p.cumsum(), draws[1, i])) for i, p in enumerate(play)]
            for i, kind in enumerate(types):
                value = sale.bidders[i].means[kind]
                earned = [payoff(sale, i, value, [*made[:i], c, *made[i + 1 :]]) for c in range(4)]
                regrets[i][kind] += np.array(earned) - earned[made[i]]
                sums[i][kind] += play[i]
        learners = Learners(sale, sale.grid, rule, 50, solving=False)
        learners.play(rounds, 5)
        for table, total in zip(learners.average().tables, sums, strict=True):
            assert table[: len(total)] == pytest.approx(total / total.sum(axis=1, keepdims=True))


def test_learners_approach_the_equilibrium():
    options = {"values": UNIFORM, "bids": "0..1:0.05", "ties": "random", "seed": 1}
    for learner, rounds in ("regret-matching", 100_000), ("cfr+", 500):
        found = auction("first-price", learner=learner, rounds=rounds, **options)
        assert found.regret < 0.004
        assert found.revenue == pytest.approx(1 / 3, abs=0.03)


def test_a_large_grid():
    found = auction("first-price", values="sample:1..1000", bidders=10, bids=range(1000))
    assert found.regret < 1e-5 * 1000
    assert found.bid(500) == pytest.approx(450, abs=2)


@pytest.mark.parametrize("limit", ["MAX_REGRET_UPDATES", "MAX_SOLVING_ROUNDS"])
def test_a_missed_tolerance_is_said(monkeypatch, limit):
    monkeypatch.setattr(bayes_nash, limit, 1)
    found = auction("all-pay", values="sample:1..9", bids="0..9", tolerance=1e-15)
    assert not found.converged
    assert found.to_dict()["equilibria"] == []
    assert "Not converged" in str(found)


@pytest.mark.parametrize("form", ["first-price", "compare"])
@pytest.mark.parametrize("seconds", [1e-6, 0.05])
def test_the_time_limit(form, seconds):
    options = {"values": "sample:1..99", "bids": "0..99", "tolerance": 0}
    found = auction(form, time_limit=seconds, **options)
    assert json.loads(json.dumps(found.to_dict()))["stopped"] == "time limit"
    assert "time limit" in " ".join(str(found).split())
    assert type(found) is type(auction("all-pay", values=[2, 1]))


def test_distributions_in_every_form(tmp_path):
    (tmp_path / "values.csv").write_text("value\n0\n1\n1\n2\n")
    forms = [
        "sample:0,1,1,2",
        f"sample:{tmp_path / 'values.csv'}",
        "binom:2,0.5",
        stats.binom(2, 0.5),
        stats.rv_discrete(values=([0, 1, 2], [0.25, 0.5, 0.25])),
        {0: Fraction(1, 4), 1: 0.5, 2: 0.25},
        [np.array([2, 1, 0, 1])],
    ]
    for values in forms:
        assert auction("first-price", values=values).revenue == pytest.approx(0.625, abs=1e-6)
    assert auction("first-price", values="uniform:1,2").bid(2) == pytest.approx(1.5)


def test_a_family_without_a_quick_cumulative_chance():
    # With both shapes 1 the values are uniform, and the lower of two averages a third of the top.
    found = auction("second-price", values="betabinom:30000,1,1")
    assert found.revenue == pytest.approx(10_000, abs=1)


def test_the_page_has_bid_functions(tmp_path):
    auction("first-price", values=UNIFORM, html=tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": {1: 0.5, 2: 0.6}}, "sum to 1.1, not 1"),
        ({"values": "unifrom:0,1"}, "Did you mean 'uniform'"),
        ({"values": "uniform:1,0"}, "LOW below HIGH"),
        ({"values": "gamma:2,3"}, "Write gamma:2,scale=3 to multiply .* gamma:2,loc=3 to add 3"),
        ({"values": "exponential:1/2"}, "two readings. Write exponential:scale=1/2 to"),
        ({"values": "beta:2"}, "parameters of beta are a, b, loc, scale"),
        ({"values": "norm:0,-1"}, "impossible parameters"),
        ({"values": stats.beta}, "missing or impossible"),
        ({"values": "norm:2**3"}, "not a number"),
        ({"values": "binom:1e300,0.5"}, "too large"),
        ({"values": "nbinom:1e300,0.5"}, "too large"),
        ({"values": "zipf:2.5"}, "likely values"),
        ({"values": "betabinom:1e9,1,1"}, "likely values"),
        ({"values": "norm:10,1e300"}, "beyond floating point"),
        ({"values": "norm:10,1e-320"}, "beyond floating point"),
        ({"values": "cauchy"}, "no finite mean"),
        ({"values": [UNIFORM, 4]}, "sample:4"),
        ({"values": [[1, np.nan]]}, "finite numbers"),
        ({"values": [UNIFORM, "expon"], "reserve": "optimal"}, "same distribution"),
        ({"values": [UNIFORM] * 2, "bidders": 3}, "3 bidders but 2"),
        ({"bids": "0..1", "reserve": 2}, "below the reserve"),
        ({"check": [1, 1]}, "needs public values"),
        ({"rounds": 10}, "needs a learner"),
        ({"learner": "q-learning"}, "Unknown learner"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        auction("first-price", **{"values": UNIFORM, **options})


def test_all_pay_bids_with_a_gap():
    found = auction("all-pay", values=["sample:1,18,16", "sample:11", "sample:13"])
    assert (found.converged, found.method) == (True, "an interior-point path")
    # Apart from the checker: no value earns more with any of a thousand bids.
    bids = np.linspace(0, 18, 1_000)
    beaten = np.array([np.interp(bids, found.bidding.levels, own) for own in found.bidding.up_to])
    for bidder, prior in enumerate(found.game.bidders):
        wins = np.delete(beaten, bidder, 0).prod(axis=0)
        best = (np.outer(prior.means, wins) - bids).max(axis=1) @ prior.masses
        assert best == pytest.approx(found.assessment.payoffs[bidder], abs=1e-4)


def test_regret_minimisation_takes_over_from_the_path(monkeypatch):
    monkeypatch.setattr(bayes_nash, "MAX_PATH_VALUES", 0)
    values = ["sample:2,8,19,19", "sample:1", "sample:1,6,10", "sample:2,3,11,13"]
    found = auction("all-pay", values=values, reserve=2, tolerance=0.1)
    assert found.converged
    assert found.method == "regret minimisation"


@pytest.mark.parametrize("low", [1, 2])
def test_unlike_lowest_values(low):
    # The highest bid, in closed form by Kaplan and Zamir (2012).
    found = auction("first-price", values=["uniform:0,1", f"uniform:{low},{low + 1}"])
    assert found.converged
    assert found.bid(low + 1, bidder=1) == pytest.approx((low + 1 - low**2 / 4) / 2, abs=1e-5)


def test_real_bids_give_up_once_the_stand_in_grid_is_the_error(monkeypatch):
    monkeypatch.setattr(bayes_nash, "MAX_PATH_VALUES", 0)
    rounds, play = [], Learners.play
    monkeypatch.setattr(bayes_nash.Learners, "play", lambda s, n: (rounds.append(n), play(s, n)))
    found = auction("all-pay", values=["sample:19,8", "sample:5,18", "sample:3,3,11,17"])
    assert not found.converged
    assert found.regret < 0.005
    assert max(rounds) < 2_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": "uniform(0,1)"}, "with a colon"),
        ({"values": "uniform:0,1,uniform:0,2"}, "Repeat --values"),
        ({"values": UNIFORM, "concept": "minimax-regret"}, "uses no distribution"),
    ],
)
def test_near_misses_get_advice(options, message):
    with pytest.raises(InputError, match=message):
        auction("first-price", **options)


def revenue_text(found):
    return found.describe()[-1].text.split(",")[0]


THIRDS = {1: 1 / 3, 2: 1 / 3, 3: 1 / 3}
QUARTERS = [k / 4 for k in range(13)]


@pytest.mark.parametrize("form", ["first-price", "all-pay"])
@pytest.mark.parametrize("options", [{}, {"bids": QUARTERS}, {"learner": "cfr+"}])
@pytest.mark.parametrize("count", [1, 50])
def test_huge_values_that_hardly_occur_change_no_answer(form, options, count):
    rare = THIRDS | {k * 10**6: 1e-11 / count for k in range(1, count + 1)}
    plain, found = (auction(form, values=values, **options) for values in (THIRDS, rare))
    assert (found.converged, found.tolerance) == (plain.converged, plain.tolerance)
    assert found.bid([1, 2, 3]) == pytest.approx(plain.bid([1, 2, 3]), abs=1e-4)
    assert revenue_text(found) == revenue_text(plain)


def test_a_rare_huge_value_is_solved_as_closely_as_the_others():
    found = auction("first-price", values={1: 0.5, 2: 0.499, 10**6: 0.001})
    assert found.converged
    assert found.regret <= 1e-6


def test_a_bid_far_above_every_value_changes_no_learner():
    plain, found = (
        auction("first-price", values=THIRDS, bids=QUARTERS + more, learner="cfr+")
        for more in ([], [999_999])
    )
    assert (found.revenue, found.regret) == pytest.approx((plain.revenue, plain.regret))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("gamma:2,scale=3", 6),
        ("gamma:2,loc=3", 5),
        ("gamma:2,3,scale=4", 11),
        ("gamma:2,0", 2),
        ("exponential:scale=2", 2),
        ("norm:10", 10),
        ("norm:10,2", 10),
        ("beta:2,5", 2 / 7),
        ("beta:2,5,0,10", 20 / 7),
        ("poisson:4", 4),
    ],
)
def test_a_distribution_with_one_reading_is_taken(text, mean):
    prior = prior_of(text)
    assert prior.masses @ prior.means == pytest.approx(mean, rel=1e-4)


def test_revenue_at_the_optimal_reserve_reads_as_myersons():
    # Both are 17/32, which is half way between two figures of four places.
    text = str(auction("first-price", values="uniform:0,1", bidders=3, reserve=0.5))
    assert "Revenue is 0.5312, against 0.5312" in text
