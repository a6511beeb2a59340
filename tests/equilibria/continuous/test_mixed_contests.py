"""Contests with more than two players or with private types, against their closed forms."""

from fractions import Fraction

import numpy as np
import pytest

import ludens
from tests.exercises.brute_force import value

FIRST_PRICE = """
{n} Bidders each draw v from {{1: {low}, 2: 1 - {low}}}
{n} Bidders each choose b from 0 to 2
Bidders each get (v - b) / count(all.b == b) when b == max(all.b)
"""
ALL_PAY = """
chance draws v from {1: 1/2, 2: 1/2}
chance draws w from {1: 1/2, 2: 1/2}
A chooses x from 0 to 3 knowing v
B chooses y from 0 to 3 knowing w
A gets v * ((x > y) + (x == y)/2) - x
B gets w * ((y > x) + (x == y)/2) - y
"""


def only(text):
    (found,) = ludens.solve(ludens.game(text)).equilibria
    assert not found.pure
    return found


@pytest.mark.parametrize("n", [2, 3, 4])
@pytest.mark.parametrize("low", [Fraction(1, 2), Fraction(1, 5)])
def test_a_bidder_of_high_value_mixes_above_the_low_value(n, low):
    found = only(FIRST_PRICE.format(n=n, low=low))
    rule, rent = found.choices["b"], low ** (n - 1)
    assert rule["v = 1"] == 1
    assert (rule["v = 2"].low, rule["v = 2"].high) == (1, 2 - rent)
    assert found.payoffs == ((1 - low) * rent,) * n
    bids = np.linspace(1, float(2 - rent), 9)
    below = float(low) + float(1 - low) * value(str(rule["v = 2"].cdf), {"b": bids})
    assert np.allclose((2 - bids) * below ** (n - 1), float(rent))


def test_the_types_of_an_all_pay_auction_take_intervals_that_adjoin():
    found = only(ALL_PAY)
    for rule in found.choices.values():
        assert [(own.low, own.high) for own in rule.values()] == [(0, 0.5), (0.5, 1.5)]
    assert found.payoffs == (Fraction(1, 4),) * 2


def test_a_rival_with_another_payoff_does_not_get_the_same_mixture():
    solution = ludens.solve(ludens.game(ALL_PAY.replace("B gets w", "B gets 2 * w")))
    assert solution.method == "grid" or not solution.equilibria


def test_a_firm_of_low_cost_mixes_below_the_high_cost():
    found = only(
        "2 Firms each draw c from {0: 1/2, 1: 1/2}\n2 Firms each choose p from 0 to 2\n"
        "Firms each get (p - c) / count(all.p == p) when p == min(all.p)"
    )
    rule = found.choices["p"]
    assert (rule["c = 0"].low, rule["c = 0"].high, rule["c = 1"]) == (0.5, 1, 1)


@pytest.mark.parametrize("values", [(4, 3, 1), (1, 4, 3), (3, 1, 4)])
def test_only_the_two_keenest_bid_in_an_all_pay_auction(values):
    """Baye, Kovenock and de Vries (1996)."""
    rivals = {"x": "y, z", "y": "x, z", "z": "x, y"}
    lines = [f"P{own} chooses {own} from 0 to 5" for own in rivals]
    for (own, others), prize in zip(rivals.items(), values, strict=True):
        lines.append(f"P{own} gets {prize} * ({own} > max({others})) - {own}")
    found = only("\n".join(lines))
    bids = dict(zip(values, found.choices.values(), strict=True))
    assert found.payoffs == tuple(int(own == 4) for own in values)
    assert (bids[4].atoms, bids[3].atoms, bids[1]) == ((), ((0, Fraction(1, 4)),), 0)
    assert bids[4].high == bids[3].high == 3
