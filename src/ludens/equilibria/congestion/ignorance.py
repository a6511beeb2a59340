"""What players gain from knowing only a bound on their number, and which bound is best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ludens.equilibria.congestion.costs import Cost, reported
from ludens.equilibria.congestion.equilibrium import Symmetric, symmetric_equilibrium, true_cost
from ludens.games.numbers import Number
from ludens.runtime.limits.markets import MAX_COMPARED_BOUNDS

_GRID = 16
# Approximate costs that differ by less than this part of their size count as equal.
_ROUNDING = Fraction(1, 10**13)


@dataclass(frozen=True)
class Announcement:
    """What happens when the active players are told only a bound.

    Attributes:
        cost: The true cost to each, c(active, bound).
        value: The value of ignorance, c(active, active) - c(active, bound).
    """

    bound: int
    shares: tuple[Number, ...]
    cost: Number
    value: Number


class Survey:
    """The bounds tried so far for one number of active players."""

    def __init__(self, costs: Sequence[Cost], informed: Symmetric, reach: int) -> None:
        self._reach = reach
        self._costs, self._informed, self._active = costs, informed, informed.players
        self._paid = true_cost(costs, informed.weights, self._active)
        self._noise = _ROUNDING * (self._paid - min(cost.base for cost in costs))
        self.tried: dict[int, Announcement] = {}
        self.add(informed)

    @cached_property
    def proved_best(self) -> int | None:
        """2k - 1 if the prices that matter are straight lines up to there, and otherwise None.

        The prices for 2k - 1 players are then the gradient of the cost to k players, so levelling
        them minimises that convex cost over all symmetric strategies. A resource that is dearer
        than that level even when empty cannot help, whatever its shape.
        """
        bound = 2 * self._active - 1
        straight = [cost for cost in self._costs if cost.slope(bound) is not None]
        if len(straight) == len(self._costs) or bound == 1:
            return bound
        if not straight or bound > self._reach:
            return None
        pairs = zip(straight, symmetric_equilibrium(straight, bound).weights, strict=True)
        level = min(cost.price(share, bound) for cost, share in pairs)
        curved = (cost for cost in self._costs if cost.slope(bound) is None)
        return bound if all(cost.base >= level for cost in curved) else None

    def add(self, equilibrium: Symmetric) -> None:
        cost = true_cost(self._costs, equilibrium.weights, self._active)
        exactly = equilibrium.exact and self._informed.exact
        value = self._paid - cost
        if not exactly and abs(value) <= self._noise:
            value = Fraction(0)
        self.tried[equilibrium.players] = Announcement(
            equilibrium.players,
            equilibrium.shares,
            reported(cost, exactly=equilibrium.exact),
            reported(value, exactly=exactly),
        )

    def visit(self, bounds: Iterable[int]) -> None:
        for bound in bounds:
            if bound not in self.tried:
                self.add(symmetric_equilibrium(self._costs, bound))

    def search(self, last: int) -> None:
        """Try every bound up to `last`, or if they are many, a grid and then close in."""
        first = self._active
        if last - first < MAX_COMPARED_BOUNDS:
            self.visit(range(first, last + 1))
            return
        self.visit(round(first * (last / first) ** (step / _GRID)) for step in range(_GRID + 1))
        while not self.proved_best:
            best = self.best().bound
            below = max((bound for bound in self.tried if bound < best), default=best)
            above = min((bound for bound in self.tried if best < bound <= last), default=best)
            halfway = {(below + best) // 2, (best + above) // 2} - self.tried.keys()
            if not halfway or best > last:
                return
            self.visit(sorted(halfway))

    def best(self) -> Announcement:
        """The best bound that was tried, and of equals the least."""
        return max(self.tried.values(), key=lambda tried: (tried.value, -tried.bound))
