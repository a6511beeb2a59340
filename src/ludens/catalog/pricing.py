"""Price competition with logit demand, as in Calvano, Calzolari, Denicolò and Pastorello (2020)."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.catalog.entries import Entry, Parameter, not_negative, positive, whole
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.sizes import check_table_size
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_PLAYERS

# Profits are rounded, so that the table is the same with any processor's exponential.
_DECIMALS, _LARGEST = 12, 10**6
_LEAST_GAIN = 1e-8


class PricingGame(NormalForm):
    """A table of prices that knows the market of which it is a grid.

    Attributes:
        prices: The price of the Nash equilibrium, and of joint monopoly, if any price is allowed.
        profits: What each firm earns at those two.
    """

    prices: tuple[float, float]
    profits: tuple[float, float]


def _pricing(players: int, prices: int, **amounts: Fraction) -> PricingGame:
    check_table_size([prices] * players)
    for name, amount in amounts.items():
        if amount and not Fraction(1, _LARGEST) <= abs(amount) <= _LARGEST:
            raise InputError(f"The size of {name} must be from 0.000001 to {_LARGEST:,}.")
    cost, quality, outside, mu, margin = (
        float(amounts[name]) for name in ("cost", "quality", "outside", "differentiation", "margin")
    )

    def demand(asked: Floats) -> Floats:
        """``[firm, ...]``. Sorting makes the sum the same whichever firm asks which price."""
        appeal = (quality - outside - asked) / mu
        return np.exp(appeal - np.logaddexp.reduce(np.sort(appeal, axis=0), axis=0, initial=0))

    def sold(price: float) -> float:
        return float(demand(np.full(players, price))[0])

    # The first-order conditions of one firm, and of all firms together.
    highest = cost + abs(quality - outside - cost) + mu * (players + 2)
    nash = _root(lambda p: (p - cost) * (1 - sold(p)) - mu, cost, highest)
    monopoly = _root(lambda p: (p - cost) * (1 - players * sold(p)) - mu, cost, highest)
    profits = (nash - cost) * sold(nash), (monopoly - cost) * sold(monopoly)
    if profits[1] - profits[0] < _LEAST_GAIN:
        raise InputError(
            "The firms sell too little to affect each other, so the Nash and monopoly prices are "
            "all but equal. Raise the quality or lower the cost."
        )
    beyond = margin * (monopoly - nash)
    grid = np.linspace(nash - beyond, monopoly + beyond, prices)
    asked = grid[np.indices([prices] * players)]
    game = PricingGame(
        ((asked - cost) * demand(asked)).round(_DECIMALS),
        actions=[_labels(grid)] * players,
        players=[f"Firm {number + 1}" for number in range(players)],
        title="Pricing with logit demand",
    )
    vars(game).update(prices=(nash, monopoly), profits=profits)
    return game


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    """Of a rising function, by bisection. Importing SciPy would take longer than most answers."""
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if function(middle) < 0 else (low, middle)
    return middle


def _labels(grid: Floats) -> list[str]:
    """With enough decimals to show the step to two digits."""
    decimals = max(0, 1 - int(np.floor(np.log10(grid[1] - grid[0]))))
    return [f"{price:.{decimals}f}" for price in grid]


ENTRIES: list[Entry[Any]] = [
    Entry(
        "pricing",
        "Firms set prices under logit demand, on a grid around the Nash and monopoly prices.",
        _pricing,
        [
            Parameter("players", "2", "the number of firms", whole(2, MAX_PLAYERS), "n"),
            Parameter("prices", "15", "how many evenly spaced prices", whole(2, 10**4), "m"),
            Parameter("cost", "1", "the cost of each unit", not_negative, "c"),
            Parameter("quality", "2", "the quality of each firm's product", symbol="a"),
            Parameter("outside", "0", "the quality of the outside good", symbol="a0"),
            Parameter("differentiation", "0.25", "how unlike the products are", positive, "mu"),
            Parameter(
                "margin",
                "0.1",
                "how far the grid extends past those two prices, as a share of their gap",
                not_negative,
                "xi",
            ),
        ],
    )
]
