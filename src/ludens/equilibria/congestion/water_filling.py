"""The symmetric equilibrium: every used resource has one price, and no unused one a lower."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ludens.equilibria.congestion.prices import Cost, reported
from ludens.games.numbers import Number
from ludens.runtime.budget import current_budget

Shares = tuple[Fraction, ...]

_MAX_GUESSED_DENOMINATOR = 10**5
_CLOSE = 1e-13
_MARGIN = 1e-9
# The regret allowed, as a part of what a player pays above the cheapest empty resource.
_TOLERANCE = Fraction(1, 10**9)


@dataclass(frozen=True)
class Symmetric:
    """One strategy for all `players`, and what it costs each of them.

    It is also the safety-level equilibrium when `players` is only a bound: no cost falls,
    so whatever a player does, the worst case is that all of them come.

    Attributes:
        shares: The chance of picking each resource, or the part of the job sent on it.
        regret: What a player saves by deviating; for split jobs, an upper bound on that.
        weights: `shares` as fractions that sum to exactly 1, even where they are approximate.
        routes: In a network, whose resources are its roads, the share of each route by name.
    """

    players: int
    shares: tuple[Number, ...]
    cost: Number
    regret: Number
    weights: Shares
    routes: Mapping[str, Number] = field(default_factory=dict, hash=False)

    @property
    def exact(self) -> bool:
        return isinstance(self.regret, Fraction)


def symmetric_equilibrium(costs: Sequence[Cost], players: int) -> Symmetric:
    """The equilibrium, which is unique but for ties between constant prices, as a lone player's."""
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


def proposals(costs: Sequence[Cost], players: int) -> list[Shares]:
    """Shares that sum to 1, for the caller to check. Those that may be exact come first."""
    slopes = [cost.slope(players) for cost in costs]
    bases = [cost.base for cost in costs]
    if None not in slopes:
        return [_straight(bases, [slope or Fraction(0) for slope in slopes])]
    least = min(bases)
    heights = [float(base - least) for base in bases]
    rises = [cost.rise(players) for cost in costs]
    shares = [Fraction(share) for share in _curved(heights, rises)]
    # Moving the rounding error to the largest share keeps the denominators powers of two.
    shares[shares.index(max(shares))] += 1 - sum(shares)
    short = [share.limit_denominator(_MAX_GUESSED_DENOMINATOR) for share in shares]
    near = all(abs(guess - share) < _CLOSE for guess, share in zip(short, shares, strict=True))
    return [tuple(short), tuple(shares)] if near and sum(short) == 1 else [tuple(shares)]


def _straight(bases: Sequence[Fraction], slopes: Sequence[Fraction]) -> Shares:
    """Water filling: take resources from the cheapest up while they lie below the level."""
    lines = list(zip(bases, slopes, strict=True))
    ceiling = min((base for base, slope in lines if not slope), default=None)
    level, width, volume = None, Fraction(0), Fraction(1)
    for base, slope in sorted(line for line in lines if line[1]):
        if level is not None and base > level:
            break
        width += 1 / slope
        volume += base / slope
        level = volume / width
    level = min(own for own in (level, ceiling) if own is not None)
    shares = [slope and max(level - base, Fraction(0)) / slope for base, slope in lines]
    return tuple(_overflowing(shares, [base == level and not slope for base, slope in lines]))


def _overflowing(shares: Sequence[Any], takers: Sequence[bool]) -> list[Any]:
    """The level cannot rise above a constant price, so those at it divide the rest evenly."""
    each = (1 - sum(shares)) / max(sum(takers), 1)
    return [each if takes else share for share, takes in zip(shares, takers, strict=True)]


def _curved(bases: Sequence[float], rises: Sequence[Callable[[float], float]]) -> list[float]:
    """Brent's method finds the level, and inside it each resource's share at that level."""
    curves = [(base, rise, rise(1.0)) for base, rise in zip(bases, rises, strict=True)]
    rising = [curve for curve in curves if curve[2]]
    tried: dict[float, list[float]] = {}

    def share(height: float, rise: Callable[[float], float], top: float) -> float:
        current_budget().check()
        if not 0 < height < top:
            return float(height > 0 and top > 0)
        return _root(lambda share: rise(share) / top - height / top, 0.0, 1.0)

    def excess(level: float) -> float:
        tried[level] = [share(level - base, rise, top) for base, rise, top in curves]
        return sum(tried[level]) - 1

    if constants := [base for base, _, top in curves if not top]:
        ceiling = min(constants)
        if excess(ceiling) <= 0:
            takers = [base == ceiling and not top for base, _, top in curves]
            return _overflowing(tried[ceiling], takers)
    even = [base + rise(1 / len(rising)) for base, rise, _ in rising]
    highest = min(max(even), *(base + top for base, _, top in rising))
    _root(excess, min(even) * (1 - _MARGIN), highest * (1 + _MARGIN))
    # A nearly flat cost's share can leap between neighbouring floats, so blend the two sides.
    under = tried[max(level for level, shares in tried.items() if sum(shares) <= 1)]
    over = tried[min(level for level, shares in tried.items() if sum(shares) >= 1)]
    weight = (1 - sum(under)) / (sum(over) - sum(under) or 1)
    return [low + weight * (high - low) for low, high in zip(under, over, strict=True)]


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    from scipy.optimize import brentq

    # Shares and levels of any size are wanted to full relative precision.
    return brentq(function, low, high, xtol=5e-324, rtol=1e-15, maxiter=10_000)
