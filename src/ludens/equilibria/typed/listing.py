"""The list that solvers fill, which admits only what passes the definition."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, is_same
from ludens.equilibria.typed.criteria import (
    TypedEquilibrium,
    TypedProfile,
    assess,
    gains_are_within,
)
from ludens.equilibria.typed.symmetry import first_alike
from ludens.games.profiles import Profile, is_exact
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_EQUILIBRIA

Item = TypeVar("Item")
ALL_PURE = "Every pure one is listed."

# A solver that was stopped hands back what it has. This many are still checked and listed.
_LAST_CHECKED = 3


@dataclass(frozen=True)
class Claim:
    """What a solver says of the list that it has filled.

    Attributes:
        complete: Whether it is proved that every equilibrium is listed or lies in a segment.
        remark: Why the list may be incomplete, or why a complete one is empty.
        segments: Groups of positions in the list, such that every mixture of a group's members
            is an equilibrium too. None if they were not worked out.
    """

    method: str
    complete: bool = False
    remark: str = ""
    segments: tuple[tuple[int, ...], ...] | None = None


class ListIsFull(Exception):
    """There are more equilibria than a list may hold."""


class Listing:
    """Checked equilibria, each once.

    Attributes:
        solved: The game whose profiles are offered, which may be a part of `game`.
        widen: Turns one of its profiles into one of `game`.
        missed: Whether a solver's profile has failed its check.
        all_pure: Whether it is proved that every pure equilibrium is listed.
    """

    def __init__(self, game: TypedGame, concept: str, tolerance: float | None) -> None:
        self.game, self.concept, self.tolerance = game, concept, tolerance
        self.equilibria: list[TypedEquilibrium] = []
        self.solved = game
        self.widen: Callable[[TypedProfile], TypedProfile] = lambda profile: profile
        self.missed = self.all_pure = False
        self._profiles: list[TypedProfile] = []
        self._by_support: dict[tuple[bool, ...], list[tuple[Profile, int]]] = defaultdict(list)

    @cached_property
    def alike(self) -> list[int]:
        """For each player, the first one with whom it can trade places."""
        return first_alike(self.solved)

    def offer(self, profile: TypedProfile) -> int | None:
        """The profile's position in the list, or None if it is no equilibrium."""
        exact, flat = all(map(is_exact, profile)), tuple(chain(*profile))
        similar = self._by_support[tuple(map(bool, chain(*flat)))]
        same = next((position for own, position in similar if is_same(own, flat)), None)
        # Fractions take the place of floats that all but agree with them.
        if same is not None and (self.equilibria[same].exact or not exact):
            return same
        if len(self.equilibria) >= _LAST_CHECKED:
            current_budget().check()
        found = assess(self.game, self.concept, self.widen(profile))
        if not self._passes(found):
            return None
        if same is not None:
            self.equilibria[same] = found
            similar[:] = [(flat if k == same else own, k) for own, k in similar]
            return same
        if (position := len(self.equilibria)) == MAX_EQUILIBRIA:
            raise ListIsFull
        similar.append((flat, position))
        self._profiles.append(profile)
        self.equilibria.append(found)
        return position

    def _passes(self, found: TypedEquilibrium) -> bool:
        if found.exact or self.tolerance:
            return found.regret <= (0 if found.exact else self.tolerance or 0)
        return gains_are_within(DEFAULT_RELATIVE_TOLERANCE, self.game, self.concept, found)

    def by_outcome(self) -> list[int]:
        """The positions: one for each outcome and then the rest, with symmetric ones first."""

        def rank(position: int) -> tuple[bool, bool]:
            own = self._profiles[position]
            symmetric = all(is_same(own[k], own[first]) for k, first in enumerate(self.alike))
            return not symmetric, not self.equilibria[position].pure

        order = sorted(range(len(self.equilibria)), key=rank)
        return firsts_first(order, lambda position: self.equilibria[position].outcome)

    def extend(self, profiles: Iterable[TypedProfile]) -> tuple[int, ...]:
        """The positions of profiles that a solver says are equilibria."""
        positions = [self.offer(profile) for profile in profiles]
        self.missed |= None in positions
        return tuple(position for position in positions if position is not None)


def firsts_first(items: Sequence[Item], key: Callable[[Item], object]) -> list[Item]:
    """The first item with each key, and then the others."""
    firsts: dict[object, Item] = {}
    for item in items:
        firsts.setdefault(key(item), item)
    return list(dict.fromkeys([*firsts.values(), *items]))
