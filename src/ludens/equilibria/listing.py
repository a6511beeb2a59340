"""Collecting solvers' profiles into a list, each checked against the game as it arrives.

Checking on arrival means that a run which is stopped has nothing left to do but print.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, Generic, TypeVar

from ludens.equilibria.records import Checked, Equilibrium, are_allowed, is_same
from ludens.games import NormalForm
from ludens.games.profiles import Assessor, Profile, Strategy, support
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_LISTED_PROBABILITIES

Item = TypeVar("Item")
Found = TypeVar("Found", bound=Checked)
_Order = tuple[int, list[int], list[float]]


class ListIsFull(Exception):
    """The game has more equilibria than one list may hold."""


class Listing(ABC, Generic[Found]):
    """Equilibria that passed a check, which each kind of game defines.

    Attributes:
        closest: The best of the profiles that a solver called equilibria, and that failed.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.equilibria: list[Found] = []
        self.closest: Found | None = None

    @abstractmethod
    def checked(self, profile: Any) -> tuple[Found, bool]:
        """The profile with its worth recomputed from the game, and whether it passes."""

    def require_room(self) -> None:
        if len(self.equilibria) >= self.capacity:
            raise ListIsFull

    def reject(self, found: Found) -> None:
        if self.closest is None or found.regret < self.closest.regret:
            self.closest = found


class TableListing(Listing[Equilibrium]):
    """Nash equilibria of a table."""

    def __init__(self, game: NormalForm, tolerance: float | None) -> None:
        super().__init__(max(1, MAX_LISTED_PROBABILITIES // sum(game.shape)))
        self.assessor = Assessor(game)
        self._game, self._tolerance = game, tolerance
        self._orders: list[tuple[int, list[Any]]] = []

    def checked(self, profile: Profile) -> tuple[Equilibrium, bool]:
        worth = self.assessor(profile)
        found = Equilibrium(profile, worth.payoffs, worth.regret)
        if found.exact:
            return found, not found.regret
        return found, are_allowed(worth.gains, self._game, profile, self._tolerance)

    def extend(self, profiles: Iterable[Profile]) -> None:
        """Check and add profiles. Raises `ListIsFull`, or `Stopped` when the budget ends."""
        budget = current_budget()
        for count, profile in enumerate(profiles, 1):
            self.require_room()
            self._add(profile)
            # What a stopped solver hands back, a handful of profiles, is still taken in.
            if count % 64 == 0:
                budget.report(f"Listing equilibria: {len(self.equilibria):,} so far")
                budget.check()

    def include(self, profiles: Iterable[Profile]) -> None:
        """Check and add a few profiles, even to a full list, unless they are there already."""
        for profile in profiles:
            played = support(profile[0])
            if not any(
                is_same(profile, old.strategies)
                for (_, orders), old in zip(self._orders, self.equilibria, strict=True)
                if not old.exact or orders[0][1] == played
            ):
                self._add(profile)

    def _add(self, profile: Profile) -> None:
        found, passed = self.checked(profile)
        if passed:
            orders = list(map(self._exact_order if found.exact else _rough_order, profile))
            self._orders.append((sum(map(itemgetter(0), orders)), orders))
            self.equilibria.append(found)
        else:
            self.reject(found)

    def _exact_order(self, strategy: Strategy) -> _Order:
        own = self.assessor.weights(strategy)
        return len(own.actions), own.actions, list(map((-own.total).__rtruediv__, own.weights))

    def simplest_first(self) -> list[Equilibrium]:
        """The list in an order that does not depend on how its entries were found."""
        places = sorted(range(len(self._orders)), key=self._orders.__getitem__)
        return [self.equilibria[place] for place in places]


def _rough_order(strategy: Strategy) -> _Order:
    played = support(strategy)
    return len(played), played, [-float(strategy[action]) for action in played]


def by_outcome(
    items: Sequence[Item],
    outcome: Callable[[Item], Hashable],
    *,
    rank: Callable[[Item], Any] | None = None,
    favoured: Callable[[Item], bool] | None = None,
    mirrored: Callable[[Item], Hashable] | None = None,
) -> tuple[list[Item], int]:
    """The list with one item for each outcome at its head, and the length of that head.

    Args:
        rank: Orders the head, and picks the item for each outcome. The rest keep their order.
        favoured: Such items come first of all, even if they share an outcome.
        mirrored: An outcome whatever the order of the players. One that only exchanges the
            players of an earlier one waits for the others.

    Example:
        >>> by_outcome(["a1", "a2", "b1", "b2"], lambda item: item[0])
        (['a1', 'b1', 'a2', 'b2'], 2)
    """
    places = list(range(len(items)))
    if rank:
        places.sort(key=lambda place: rank(items[place]))
    firsts = dict.fromkeys(place for place in places if favoured and favoured(items[place]))
    new, exchanged = list[int](), list[int]()
    seen, seen_mirrored = set(), set()
    for place in dict.fromkeys([*firsts, *places]):
        if (own := outcome(items[place])) not in seen:
            either = mirrored(items[place]) if mirrored else own
            if place not in firsts:
                (exchanged if either in seen_mirrored else new).append(place)
            seen.add(own)
            seen_mirrored.add(either)
    head = [*firsts, *new, *exchanged]
    return [items[place] for place in dict.fromkeys([*head, *range(len(items))])], len(head)
