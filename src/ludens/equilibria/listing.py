"""Collecting solvers' profiles into a list, each checked against the game as it arrives.

Checking on arrival means that a run which is stopped has nothing left to do but print.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from ludens.equilibria.records import Equilibrium, are_allowed, is_same
from ludens.equilibria.reduction import Reduction
from ludens.games import NormalForm
from ludens.games.profiles import Assessor, Profile, Strategy, support
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_LISTED_PROBABILITIES

_Order = tuple[int, list[int], list[float]]


class ListIsFull(Exception):
    """The game has more equilibria than one list may hold."""


class Listing:
    """Equilibria that passed the check, and the best of the profiles that did not."""

    def __init__(self, game: NormalForm, tolerance: float | None) -> None:
        self.capacity = max(1, MAX_LISTED_PROBABILITIES // sum(game.shape))
        self.closest: Equilibrium | None = None
        self.assessor = Assessor(game)
        self._game, self._tolerance = game, tolerance
        self._entries: list[tuple[tuple[int, list[_Order]], Equilibrium]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def extend(self, profiles: Iterable[Profile]) -> None:
        """Check and add profiles. Raises `ListIsFull`, or `Stopped` when the budget ends."""
        budget = current_budget()
        for count, profile in enumerate(profiles, 1):
            if len(self) == self.capacity:
                raise ListIsFull
            self._add(profile)
            # What a stopped solver hands back, a handful of profiles, is still taken in.
            if count % 64 == 0:
                budget.report(f"Listing equilibria: {len(self):,} so far")
                budget.check()

    def include(self, profiles: Iterable[Profile]) -> None:
        """Check and add a few profiles, even to a full list, unless they are there already."""
        for profile in profiles:
            played = [support(strategy) for strategy in profile]
            if not any(
                is_same(profile, old.strategies)
                for (_, orders), old in self._entries
                if not old.exact or orders[0][1] == played[0]
            ):
                self._add(profile)

    def _add(self, profile: Profile) -> None:
        worth = self.assessor(profile)
        record = Equilibrium(profile, worth.payoffs, worth.regret)
        if isinstance(record.regret, Fraction):
            passed = record.regret == 0
        else:
            passed = are_allowed(worth.gains, self._game, profile, self._tolerance)
        if passed:
            orders = [self._order(strategy, record.exact) for strategy in profile]
            self._entries.append(((sum(order[0] for order in orders), orders), record))
        elif self.closest is None or record.regret < self.closest.regret:
            self.closest = record

    def _order(self, strategy: Strategy, exact: bool) -> _Order:
        if exact:
            own = self.assessor.weights(strategy)
            return len(own.actions), own.actions, [-weight / own.total for weight in own.weights]
        played = support(strategy)
        return len(played), played, [-float(strategy[action]) for action in played]

    def equilibria(self) -> list[Equilibrium]:
        """The simplest first, in an order that does not depend on how they were found."""
        return [record for _, record in sorted(self._entries, key=lambda entry: entry[0])]


def by_outcome(
    equilibria: Sequence[Equilibrium], symmetric: Reduction | None
) -> tuple[list[Equilibrium], int]:
    """The list with one equilibrium for each outcome at its head, and how many those are.

    An outcome is a payoff for each player. The symmetric equilibria come first of all, and an
    outcome that only exchanges the players of an earlier one waits for the others.
    """
    ranks = [
        0 if symmetric and is_symmetric(equilibrium.strategies, symmetric) else 3
        for equilibrium in equilibria
    ]
    seen: set[Any] = set()
    for place in sorted(range(len(ranks)), key=ranks.__getitem__):
        payoffs = equilibria[place].payoffs
        rounded = tuple([f"{float(payoff) + 0.0:.11g}" for payoff in payoffs])
        paid = (
            tuple([p.as_integer_ratio() for p in payoffs]) if equilibria[place].exact else rounded
        )
        shuffled = (tuple(sorted(rounded)) if symmetric else rounded,)
        if ranks[place] and paid not in seen:
            ranks[place] = 2 if shuffled in seen else 1
        seen.update([paid, rounded, shuffled])
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    return [equilibria[place] for place in order], len(ranks) - ranks.count(3)


def is_symmetric(profile: Profile, symmetric: Reduction) -> bool:
    """Whether all play alike, in a game whose actions match as in `symmetric`."""
    first, *rest = (
        ([own[action] for action in order],)
        for own, order in zip(profile, symmetric.kept, strict=True)
    )
    return all(first == other or is_same(first, other) for other in rest)
