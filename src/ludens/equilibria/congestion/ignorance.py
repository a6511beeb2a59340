"""What players gain from knowing only a bound on their number, and which bound is best."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from heapq import heapify, heapreplace
from typing import Protocol

from ludens.equilibria.congestion.prices import priced, reported
from ludens.equilibria.congestion.water_filling import (
    Shares,
    Symmetric,
    symmetric_equilibrium,
    true_cost,
)
from ludens.games.congestion import CongestionGame
from ludens.games.numbers import Number
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.limits import markets as limits
from ludens.runtime.options import whole_number

_SEARCHED_MULTIPLE = 4
_LEAST_SEARCHED = 64
_GRID = 16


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


class Choice(Protocol):
    """What like players choose among: single resources, or the routes of a network.

    Attributes:
        reach: The most players for whom every cost is known and in order.
        floor: What the cheapest choice costs when it is empty.
        rounding: Approximate costs that differ by less than this part of their size count as equal.
    """

    reach: int
    floor: Fraction
    rounding: Fraction

    def equilibrium(self, players: int) -> Symmetric:
        """The symmetric one."""

    def cost(self, weights: Shares, active: int) -> Number:
        """What each of `active` players pays if all of them use `weights`."""

    def is_straight(self, players: int) -> bool:
        """Whether the prices that matter to so many players are straight lines."""


class _Resources:
    rounding = Fraction(1, 10**13)

    def __init__(self, game: CongestionGame, wanted: int) -> None:
        self._costs, self.reach = priced(game, wanted)
        self.floor = min(cost.base for cost in self._costs)

    def equilibrium(self, players: int) -> Symmetric:
        return symmetric_equilibrium(self._costs, players)

    def cost(self, weights: Shares, active: int) -> Fraction:
        return true_cost(self._costs, weights, active)

    def is_straight(self, players: int) -> bool:
        """A resource that is dearer than the others' level even when empty does not matter."""
        straight = [cost for cost in self._costs if cost.slope(players) is not None]
        if len(straight) == len(self._costs):
            return True
        if not straight or players > self.reach:
            return False
        pairs = zip(straight, symmetric_equilibrium(straight, players).weights, strict=True)
        level = min(cost.price(share, players) for cost, share in pairs)
        return all(cost.base >= level for cost in self._costs if cost.slope(players) is None)


class Survey:
    """The bounds tried so far for one number of active players."""

    def __init__(self, choice: Choice, informed: Symmetric) -> None:
        self._choice, self._informed, self._active = choice, informed, informed.players
        self._paid = Fraction(choice.cost(informed.weights, self._active))
        self._noise = choice.rounding * (self._paid - choice.floor)
        self.tried: dict[int, Announcement] = {}
        self.add(informed)

    @cached_property
    def proved_best(self) -> int | None:
        """2k - 1 if the prices that matter are straight lines up to there, and otherwise None.

        The prices for 2k - 1 players are then the gradient of the cost to k players, so levelling
        them minimises that convex cost over all symmetric strategies.
        """
        bound = 2 * self._active - 1
        return bound if bound == 1 or self._choice.is_straight(bound) else None

    def add(self, equilibrium: Symmetric) -> None:
        cost = self._choice.cost(equilibrium.weights, self._active)
        is_exact = equilibrium.exact and isinstance(cost, Fraction)
        exactly = is_exact and self._informed.exact
        value = self._paid - Fraction(cost)
        if not exactly and abs(value) <= self._noise:
            value = Fraction(0)
        self.tried[equilibrium.players] = Announcement(
            equilibrium.players,
            equilibrium.shares,
            reported(Fraction(cost), exactly=is_exact),
            reported(value, exactly=exactly),
        )

    def visit(self, bounds: Iterable[int]) -> None:
        for bound in bounds:
            if bound not in self.tried:
                self.add(self._choice.equilibrium(bound))

    def search(self, last: int) -> None:
        """Try every bound up to `last`, or if they are many, a grid and then close in."""
        first = self._active
        if last - first < limits.MAX_COMPARED_BOUNDS:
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


@dataclass(frozen=True)
class SymmetricProfile:
    """The same shares for each of `players`, who each expect to pay `cost`."""

    players: int
    shares: tuple[Number, ...]
    cost: Number
    regret: Number

    @property
    def _written(self) -> int:
        """In a crowd, one entry stands for all."""
        return self.players if self.players * len(self.shares) <= limits.MAX_WRITTEN_CHANCES else 1

    @property
    def strategies(self) -> tuple[tuple[Number, ...], ...]:
        return (self.shares,) * self._written

    @property
    def payoffs(self) -> tuple[Number, ...]:
        return (-self.cost,) * self._written


@dataclass(frozen=True, kw_only=True)
class Congestion:
    """Equilibria of a congestion game, and the value of ignorance.

    Fractions are exact, and linear costs always give them. Decimals have a regret below 1e-9 of
    what a player pays above the cheapest empty resource. In a large crowd, the solution's
    `strategies` and `payoffs` have one entry, which stands for every player.

    Attributes:
        symmetric: The symmetric equilibrium of `active` players who know their number. It is
            unique, except that ties between constant costs, or a lone player's, are divided evenly.
        pure_loads: How many of those players pick each resource in one pure equilibrium. It is
            empty for a large crowd, for divided jobs and on a network.
        safety_level: The equilibrium of players who know only `bound`. Its cost and regret are
            those of the worst case, in which all of them come.
        announced: The true `cost` when the active players use that strategy, and the `value` of
            ignorance, which can be negative.
        announcements: The same for every bound that was tried, in order.
        best: The bound that an organiser should announce. With k active players and linear costs it
            is 2k - 1, also beside other resources that are too dear to use even when empty.
        best_is_proved: Whether no bound at all does better. Otherwise it is the best one tried.
        searched_to: The end of the range of bounds that was searched: `up_to`, or as far as every
            cost is known and increases.
    """

    active: int | None = None
    bound: int | None = None
    splittable: bool = False
    resources: tuple[str, ...] = ()
    symmetric: Symmetric | None = None
    pure_loads: tuple[int, ...] = ()
    safety_level: Symmetric | None = None
    announcements: tuple[Announcement, ...] = ()
    best: Announcement | None = None
    best_is_proved: bool = False
    searched_to: int | None = None

    @property
    def announced(self) -> Announcement | None:
        """The true cost and the value of ignorance under `bound`."""
        return next((tried for tried in self.announcements if tried.bound == self.bound), None)

    def under(self, concept: str) -> Symmetric | None:
        """The equilibrium that answers `nash` or `safety-level`."""
        is_known = not self.bound or (self.active and concept == "nash")
        return self.symmetric if is_known else self.safety_level


def congestion_equilibria(
    game: CongestionGame, concept: str, up_to: int | None = None
) -> Solution[Congestion]:
    """The symmetric equilibrium, as `nash` or `safety-level`, and the bounds up to `up_to`."""
    asked = Congestion(
        active=game.active, bound=game.bound, splittable=game.splittable, resources=game.resources
    )
    found, stopped = surveyed(asked, partial(_Resources, game), up_to)
    if game.active and game.active <= limits.MAX_SEATED and not game.splittable:
        found = replace(found, pure_loads=_pure_loads(game))
    own = found.under(concept)
    return Solution(
        game=game,
        concept=concept,
        equilibria=[SymmetricProfile(game.size, own.shares, own.cost, own.regret)] if own else [],
        method="water filling",
        gap="Only the symmetric equilibrium is sought.",
        stopped=stopped,
        details=found,
    )


def _pure_loads(game: CongestionGame) -> tuple[int, ...]:
    """The players take the cheapest resource in turn. No cost falls, so none then wants to move."""
    loads = [0] * len(game.costs)
    offers = [(cost(1), resource) for resource, cost in enumerate(game.costs)]
    heapify(offers)
    for _ in range(game.size):
        resource = offers[0][1]
        loads[resource] += 1
        if loads[resource] < game.size:
            heapreplace(offers, (game.cost_to(resource, loads[resource] + 1), resource))
    return tuple(loads)


def surveyed(
    found: Congestion,
    choice_for: Callable[[int], Choice],
    up_to: int | None,
    most: int = limits.MAX_CROWD,
) -> tuple[Congestion, str | None]:
    """The answers for `active` and `bound`, and why the work ended early if it did.

    Args:
        choice_for: Prepares the costs for up to so many players.
        most: The largest bound that may be asked for.
    """
    active, bound = found.active, found.bound
    last = bound or active or 1
    if up_to is not None:
        if not active:
            raise InputError("Bounds can be compared only for a given number of active players.")
        up_to = whole_number("The largest bound to compare", up_to, active, most)
    if active:
        last = up_to or max(_SEARCHED_MULTIPLE * active, active + _LEAST_SEARCHED - 1)
    survey = stopped = None
    try:
        choice = choice_for(max(bound or 1, last, 2 * (active or 1) - 1))
        if bound:
            found = replace(found, safety_level=choice.equilibrium(bound))
        if active:
            informed = choice.equilibrium(active)
            survey, last = Survey(choice, informed), min(last, choice.reach)
            found = replace(found, symmetric=informed)
            if found.safety_level:
                survey.add(found.safety_level)
            if best := survey.proved_best:
                survey.visit([best])
                found = replace(found, best=survey.tried[best], best_is_proved=True)
            survey.search(last)
    except Stopped as stop:
        stopped = str(stop)
    if survey:
        tried = tuple(survey.tried[bound] for bound in sorted(survey.tried))
        best_known = found.best or survey.best()
        found = replace(found, announcements=tried, best=best_known, searched_to=last)
    return found, stopped
