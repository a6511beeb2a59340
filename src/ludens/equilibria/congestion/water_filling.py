"""The symmetric equilibrium: every used resource has one price, and no unused one a lower."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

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


def proposals(costs: Sequence[Cost], players: int) -> list[Shares]:
    """Shares that sum to 1, for the caller to check. Those that may be exact come first."""
    slopes = [slope for cost in costs if (slope := cost.slope(players)) is not None]
    bases = [cost.base for cost in costs]
    if len(slopes) == len(costs):
        return [_straight(bases, slopes)]
    least = min(bases)
    rises = [cost.rise(players) for cost in costs]
    shares = [Fraction(share) for share in _curved([float(b - least) for b in bases], rises)]
    # Moving the rounding error to the largest share keeps the denominators powers of two.
    shares[shares.index(max(shares))] += 1 - sum(shares)
    short = [share.limit_denominator(_MAX_GUESSED_DENOMINATOR) for share in shares]
    near = all(abs(guess - share) < _CLOSE for guess, share in zip(short, shares, strict=True))
    return [tuple(short), tuple(shares)] if near and sum(short) == 1 else [tuple(shares)]


def _straight(bases: Sequence[Fraction], slopes: Sequence[Fraction]) -> Shares:
    """Water filling: take resources from the cheapest up while they lie below the level."""
    level = min(bases)
    if not any(slopes):  # A lone player, who divides ties evenly.
        return tuple(Fraction(base == level, bases.count(level)) for base in bases)
    width, volume = Fraction(0), Fraction(1)
    lines = list(zip(bases, slopes, strict=True))
    for base, slope in sorted(lines):
        if base > level:
            break
        width += 1 / slope
        volume += base / slope
        level = volume / width
    return tuple(max(level - base, Fraction(0)) / slope for base, slope in lines)


def _curved(bases: Sequence[float], rises: Sequence[Callable[[float], float]]) -> list[float]:
    """Brent's method finds the level, and inside it each resource's share at that level."""
    curves = [(base, rise, rise(1.0)) for base, rise in zip(bases, rises, strict=True)]
    tried: dict[float, list[float]] = {}

    def share(height: float, rise: Callable[[float], float], top: float) -> float:
        current_budget().check()
        if not 0 < height < top:
            return float(height > 0)
        return _root(lambda share: rise(share) / top - height / top, 0.0, 1.0)

    def excess(level: float) -> float:
        tried[level] = [share(level - base, rise, top) for base, rise, top in curves]
        return sum(tried[level]) - 1

    even = [base + rise(1 / len(curves)) for base, rise, _ in curves]
    highest = min(max(even), *(base + top for base, _, top in curves))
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
