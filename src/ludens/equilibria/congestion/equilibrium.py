"""The symmetric equilibrium, checked against its definition, and what it costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from ludens.equilibria.congestion.costs import Cost, reported
from ludens.equilibria.congestion.water_filling import Shares, proposals
from ludens.games.numbers import Number
from ludens.runtime.budget import current_budget

# The regret allowed, as a part of what a player pays above the cheapest empty resource.
_TOLERANCE = Fraction(1, 10**9)


@dataclass(frozen=True)
class Symmetric:
    """One strategy for all `players`, and what it costs each of them.

    It is also the safety-level equilibrium when `players` is only a bound: every cost increases,
    so whatever a player does, the worst case is that all of them come.

    Attributes:
        shares: The chance of picking each resource, or the part of the job sent on it.
        regret: What a player saves by deviating; for split jobs, an upper bound on that.
        weights: `shares` as fractions that sum to exactly 1, even where they are approximate.
    """

    players: int
    shares: tuple[Number, ...]
    cost: Number
    regret: Number
    weights: Shares

    @property
    def exact(self) -> bool:
        return isinstance(self.regret, Fraction)


def symmetric_equilibrium(costs: Sequence[Cost], players: int) -> Symmetric:
    """The equilibrium, which is unique for two or more players."""
    current_budget().check()
    for weights in proposals(costs, players):
        prices = [cost.price(share, players) for cost, share in zip(costs, weights, strict=True)]
        level = sum(share * price for share, price in zip(weights, prices, strict=True))
        # A player's own cost is convex in their own shares, so its tangent bounds any saving.
        regret = level - min(prices)
        if not regret:
            break
    if regret > _TOLERANCE * (level - min(cost.base for cost in costs)):
        raise ArithmeticError(f"The shares found for {players} players are not an equilibrium.")
    exactly = not regret and all(cost.is_exact(players) for cost in costs)
    return Symmetric(
        players,
        tuple(reported(share, exactly=exactly) for share in weights),
        reported(true_cost(costs, weights, players), exactly=exactly),
        reported(regret, exactly=exactly),
        weights,
    )


def true_cost(costs: Sequence[Cost], weights: Shares, active: int) -> Fraction:
    """What each of `active` players pays if all of them use `weights`."""
    pairs = zip(costs, weights, strict=True)
    return sum((share * cost.paid(share, active) for cost, share in pairs if share), Fraction(0))
