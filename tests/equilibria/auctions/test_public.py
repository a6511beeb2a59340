import json
import random
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import e

import pytest

from ludens import InputError, auction
from ludens.cli import run

SINGLE = ["first-price", "second-price", "all-pay"]
HALF = Fraction(1, 2)


def oracle(form, values, reserve=0, ties="lowest-index", clicks=(1,), qualities=None):
    """Payoffs by the definition: average over every order that the tie rule allows."""
    qualities = qualities or [1] * len(values)
    everyone = range(len(values))
    orders = list(permutations(everyone)) if ties == "random" else [everyone]

    @cache
    def payoffs(bids):
        scores = [bid * quality for bid, quality in zip(bids, qualities, strict=True)]
        totals = [0] * len(values)

        def welfare(ranked, without):
            # The seller values each slot's clicks at the reserve.
            rest = [scores[j] for j in ranked if j != without] + [reserve] * len(clicks)
            return sum(c * score for c, score in zip(clicks, rest, strict=False))

        for order in orders:
            ranked = sorted((i for i in order if scores[i] >= reserve), key=lambda i: -scores[i])
            for slot, i in enumerate(ranked):
                won = clicks[slot] if slot < len(clicks) else 0
                following = scores[ranked[slot + 1]] if slot + 1 < len(ranked) else reserve
                paid = {"first-price": won * bids[i], "all-pay": bids[i]}.get(form, won * following)
                if form == "vcg":
                    paid = welfare(ranked, i) - (welfare(ranked, None) - won * scores[i])
                totals[i] += won * qualities[i] * values[i] - paid
        return tuple(Fraction(total, len(orders)) for total in totals)

    return payoffs


def gains(payoffs, bids, grid):
    return [
        max(payoffs((*bids[:i], other, *bids[i + 1 :]))[i] for other in grid) - payoffs(bids)[i]
        for i in range(len(bids))
    ]


def is_stable(payoffs, bids, grid):
    return all(
        payoffs((*bids[:i], other, *bids[i + 1 :]))[i] <= earned
        for other in grid
        for i, earned in enumerate(payoffs(bids))
    )


def drawn(seed, forms):
    rng = random.Random(seed)
    form, count = forms[seed % len(forms)], rng.choice([2, 3, 3, 3, 4])
    options = {
        "values": [rng.choice([0, 1, 2, 3, 3, 4]) for _ in range(count)],
        "reserve": rng.choice([0, 0, 1, 2, 3]),
        "ties": rng.choice(["lowest-index", "random"]),
    }
    if form not in SINGLE:
        options["clicks"] = rng.choice([(3,), (3, 2), (4, 4), (5, 2, 1)])
        options["qualities"] = [rng.choice([1, 1, 2, HALF]) for _ in range(count)]
    return rng, form, options


@pytest.mark.parametrize(
    ("values", "count", "real"), [([4, 3, 1], 21, 16), ([3, 4, 1], 21, 7), ([1, 3, 4], 18, 0)]
)
def test_reference_counts(values, count, real):
    found = auction("first-price", values=values, bids=range(6))
    assert found.complete
    assert len(found.equilibria) == count
    profiles = product(range(6), repeat=3)
    assert (
        sum(auction("first-price", values=values, check=b).is_equilibrium for b in profiles) == real
    )
    if values == [3, 4, 1]:
        assert sum(outcome.clicks[0] for outcome in found.equilibria) == 7


@pytest.mark.parametrize("seed", range(45))
def test_lists_and_checks_match_brute_force(seed):
    rng, form, options = drawn(seed, [*SINGLE, "gsp", "vcg"])
    grid = sorted(rng.sample([0, 1, 2, 3, 4, 5, 3 * HALF], 7 - len(options["values"])))
    payoffs = oracle(form, **options)
    profiles = list(product(grid, repeat=len(options["values"])))
    expected = [(bids, payoffs(bids)) for bids in profiles if is_stable(payoffs, bids, grid)]
    found = auction(form, bids=grid, **options).equilibria
    assert [(outcome.bids, outcome.payoffs) for outcome in found] == expected
    for bids in rng.sample(profiles, 3):
        deviations = auction(form, bids=grid, check=bids, **options).deviations
        wanted = {i: gain for i, gain in enumerate(gains(payoffs, bids, grid)) if gain}
        assert {d.bidder: d.gain for d in deviations} == wanted
        for d in deviations:
            assert payoffs((*bids[: d.bidder], d.bid, *bids[d.bidder + 1 :]))[d.bidder] == d.payoff


@pytest.mark.parametrize("seed", range(30))
def test_the_real_set_matches_deviations_by_a_hair(seed):
    _, form, options = drawn(seed, SINGLE)
    options["values"] = options["values"][: 2 + (options["ties"] != "random")]
    payoffs, count = oracle(form, **options), len(options["values"])
    # Deviations by a hundredth stand in for real ones.
    near = [*range(7), *(b + Fraction(1, 100) for b in range(7))]
    prices, unsold = {}, False
    for bids in product(range(6), repeat=count):
        if is_stable(payoffs, bids, near):
            unsold |= max(bids) < options["reserve"]
            leaders = [i for i in range(count) if bids[i] == max(bids) >= options["reserve"]]
            price = sorted(bids)[-2 if form == "second-price" else -1]
            for i in leaders if options["ties"] == "random" else leaders[:1]:
                prices.setdefault(i, []).append(max(price, options["reserve"]))
    found = auction(form, **options)
    assert found.unsold == unsold
    assert {w.winner: (w.lowest_price, w.highest_price) for w in found.wins} == {
        i: (min(paid), max(paid)) for i, paid in prices.items()
    }
    assert all(outcome.regret == 0 for outcome in found.equilibria)


def test_real_deviations_say_when_no_bid_is_best():
    (second,) = auction("first-price", values=[3, 5], check=[0, 0]).deviations
    assert (second.bidder, second.bid, second.gain, second.just_above) == (1, 0, 5, True)


def test_structure_spares_the_table():
    found = auction("all-pay", values=[50, *[1] * 9], bids="0..50")
    assert [outcome.bids for outcome in found.equilibria] == [(0,) * 10]
    with pytest.raises(InputError, match=r"at least [\d,]+ pure equilibria"):
        auction("first-price", values=range(100, 0, -10), bids="0..100")


def test_a_crowd_that_ties_at_random():
    found = auction("second-price", values=5, bidders=500, ties="random", check=[1] * 500)
    assert set(found.outcome.payoffs) == {Fraction(4, 500)}
    assert {deviation.payoff for deviation in found.deviations} == {4}


def test_reference_ad_auction():
    found = auction("gsp", values=[10, 4, 2], clicks=[200, 100])
    assert found.envy_free
    assert found.outcome.bids == (10, 3, 2)
    assert found.outcome.payments == (600, 200, 0)
    assert found.outcome.payoffs == (1400, 200, 0)
    truthful = auction("gsp", values=[10, 4, 2], clicks=[200, 100], check=[10, 4, 2])
    assert truthful.outcome.payments == (800, 200, 0)
    (first,) = auction("gsp", values="10,4,2", clicks="200,199", check="10,4,2").deviations
    assert (first.bidder, first.bid, first.payoff, first.gain) == (0, 3, 1592, 392)


@pytest.mark.parametrize("seed", range(20, 40))
def test_the_lowest_envy_free_equilibrium_pays_as_vcg(seed):
    _, _, options = drawn(seed, ["gsp"])
    options["clicks"] = sorted(set(options["clicks"]), reverse=True)
    found, vcg = auction("gsp", **options), auction("vcg", **options)
    assert found.is_equilibrium
    assert found.envy_free
    assert found.outcome.revenue == vcg.outcome.revenue
    assert found.outcome.payoffs == oracle("vcg", **options)(tuple(options["values"]))


@pytest.mark.parametrize(
    ("form", "reserve", "bid", "regret", "mixed"),
    [
        ("first-price", 0, 5, 5, 10 / e),
        ("first-price", 2, 6, 4, 8 / e),
        ("second-price", 2, 10, 0, 0),
        ("all-pay", 0, 0, 10, 5),
        ("all-pay", 2, 0, 8, 4.8),
    ],
)
def test_minimax_regret_formulas_are_the_limits_of_linear_programs(
    form, reserve, bid, regret, mixed
):
    options = {"values": [10, 10], "reserve": reserve, "concept": "minimax-regret"}
    real = auction(form, **options).bidders[0]
    assert (real.bid, real.regret, real.mixed_regret) == (bid, regret, pytest.approx(mixed))
    fine = auction(form, bids="0..10:0.25", **options).bidders[0]
    assert float(fine.regret) == pytest.approx(regret, abs=0.25)
    assert fine.mixed_regret == pytest.approx(mixed, abs=0.25)


@pytest.mark.parametrize("seed", range(12))
def test_minimax_regret_against_every_profile_of_rivals(seed):
    _, form, options = drawn(seed, SINGLE)
    options["values"], grid = options["values"][:3], range(4)
    payoffs = oracle(form, **options)
    found = auction(form, bids=grid, concept="minimax-regret", **options)
    for i, answer in enumerate(found.bidders):
        regrets = []
        for rivals in product(grid, repeat=len(options["values"]) - 1):
            earned = [payoffs((*rivals[:i], bid, *rivals[i:]))[i] for bid in grid]
            regrets.append([max(earned) - payoff for payoff in earned])
        worst = [max(column) for column in zip(*regrets, strict=True)]
        assert answer.regret == worst[answer.bid] == min(worst)
        mixed = [sum(map(float.__mul__, answer.probabilities, map(float, row))) for row in regrets]
        assert answer.mixed_regret == pytest.approx(max(mixed))


def test_minimax_regret_with_a_value_of_many_digits():
    found = auction("first-price", values="1e-999,2", bids="0..2", concept="minimax-regret")
    assert (found.bidders[0].bid, found.bidders[0].mixed_regret) == (0, 0)


def test_the_command(capsys):
    assert run(["auction", "first-price", "--values", "4,3,1", "--bids", "0..5", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == auction("first-price", values=[4, 3, 1], bids=range(6)).to_dict()
    assert printed["equilibria"][0]["bids"] == [2, 0, 2]


def test_units_change_nothing():
    whole = auction("first-price", values=[4, 3, 1], bids=range(6)).equilibria
    tenths = auction("first-price", values=[0.4, 0.3, 0.1], bids="0..0.5:0.1").equilibria
    assert [tuple(10 * bid for bid in o.bids) for o in tenths] == [o.bids for o in whole]


def test_a_stopped_list_is_not_complete():
    found = auction("second-price", values=[40, 30, 10], bids="0..50", time_limit=1e-4)
    assert found.stopped == "time limit"
    assert not found.to_dict()["complete"]


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        ("gsp", {"clicks": "100,200"}, "cannot rise down the page"),
        ("gsp", {}, "clicks of each slot"),
        ("gsp", {"values": [2, 4, 10], "clicks": [5, 5]}, "equal click rates"),
        ("gsp", {"clicks": [2, 1], "bids": "0..500"}, "125,751,501 is over"),
        ("vcg", {"qualities": [1, 0, 1]}, "quality above 0"),
        ("first-prize", {}, "Did you mean 'first-price'"),
        ("first-price", {"clicks": [2, 1]}, "needs the format gsp or vcg"),
        ("first-price", {"values": [4, -1]}, "cannot be negative"),
        ("first-price", {"values": [4, float("nan")]}, "not a finite number"),
        ("first-price", {"values": "4,,1"}, "not a number"),
        ("first-price", {"values": "1,000,2,000"}, "thousands"),
        ("first-price", {"values": [4]}, "two bidders"),
        ("first-price", {"values": "missing.csv"}, "Cannot read"),
        ("first-price", {"bids": "5..0"}, "does not climb"),
        ("first-price", {"bids": "0..1e9"}, "limit of 100,000"),
        ("first-price", {"bids": range(10**12)}, "limit of 100,000"),
        ("first-price", {"bids": []}, "there are none"),
        ("first-price", {"check": [1, 2]}, "3 bidders, but 2 bids"),
        ("first-price", {"check": [1, 2, 9], "bids": "0..5"}, "9 is not one of"),
        ("first-price", {"ties": "coin"}, "Unknown tie rule"),
        ("first-price", {"learner": "cfr"}, "needs private values"),
        ("compare", {}, "needs private values"),
    ],
)
def test_bad_input(form, options, message):
    with pytest.raises(InputError, match=message):
        auction(form, **{"values": [4, 3, 1], **options})


def test_a_range_may_have_spaces():
    assert len(auction("first-price", values="4 3 1", bids="0 .. 5 : 1").equilibria) == 21
