"""The list that solvers fill, which admits only what passes the definition."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import gcd, lcm

import numpy as np

from ludens.equilibria.listing import Listing, by_outcome
from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, is_same
from ludens.equilibria.typed.criteria import (
    Agent,
    TypedEquilibrium,
    TypedProfile,
    assess,
    gains_are_within,
)
from ludens.games.numbers import Integers
from ludens.games.profiles import Profile, is_exact
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_EQUILIBRIA


def first_alike(game: TypedGame) -> list[int]:
    """For each player, the first one with whom it can trade places, which may be itself.

    Types and actions are matched by position, and each player's payoffs may have any units.
    """
    sizes = [(size, len(own)) for size, own in zip(game.shape, game.possible, strict=True)]
    if len(set(sizes)) == len(sizes):
        return list(range(len(sizes)))
    payoffs, firsts = _without_units(game), list[int]()
    plain = _states(game, payoffs, 0, 0)
    for player, size in enumerate(sizes):
        rivals = (other for other in dict.fromkeys(firsts) if sizes[other] == size)
        alike = (other for other in rivals if _states(game, payoffs, other, player) == plain)
        firsts.append(next(alike, player))
    return firsts


def weighted_tables(game: TypedGame, weights: Sequence[int]) -> list[Integers]:
    """Each state's payoffs times its weight, as whole numbers in one unit."""
    common = lcm(*(table.denominator for table in game.tables))
    return [
        table.numerators.astype(object) * (weight * common // table.denominator)
        for table, weight in zip(game.tables, weights, strict=True)
    ]


def _without_units(game: TypedGame) -> Integers:
    """``[state, player, a0, a1, ...]``: each distinct number as its place in one list of them."""
    payoffs = np.stack(weighted_tables(game, [1] * len(game.tables)))
    for own in payoffs.swapaxes(0, 1):
        own -= own.min()
        own //= gcd(*set(own.flat)) or 1
    places: dict[int, int] = {}
    return np.reshape([places.setdefault(own, len(places)) for own in payoffs.flat], payoffs.shape)


def _states(game: TypedGame, payoffs: Integers, first: int, second: int) -> Counter[object]:
    """The states, in no order, once two players have traded places."""
    order = list(range(len(game.players)))
    order[first], order[second] = second, first
    tables = payoffs[:, order].swapaxes(first + 2, second + 2)
    types = zip(*(game.types[player] for player in order), strict=True)
    chances = game.prior or [None] * len(tables)
    return Counter(zip(types, chances, (table.tobytes() for table in tables), strict=True))


ALL_PURE = "Every pure equilibrium is listed."

# A solver that was stopped hands back what it has. This many are still checked and listed.
_LAST_CHECKED = 3


@dataclass(frozen=True)
class Claim:
    """What a solver says of the list that it has filled.

    Attributes:
        complete: Whether it is proved that every equilibrium is listed or lies in a segment.
        gap: Why the list may be incomplete.
        segments: Groups of positions in the list, such that every mixture of a group's members
            is an equilibrium too. None if they were not worked out.
        lacking: The types that have no dominant action, where one is needed.
    """

    method: str
    complete: bool = False
    gap: str = ""
    segments: tuple[tuple[int, ...], ...] | None = None
    lacking: tuple[Agent, ...] = ()


class TypedListing(Listing[TypedEquilibrium]):
    """Checked equilibria, each once.

    Attributes:
        solved: The game whose profiles are offered, which may be a part of `game`.
        widen: Turns one of its profiles into one of `game`.
        all_pure: Whether it is proved that every pure equilibrium is listed.
    """

    def __init__(self, game: TypedGame, concept: str, tolerance: float | None) -> None:
        super().__init__(MAX_EQUILIBRIA)
        self.game, self.concept, self.tolerance = game, concept, tolerance
        self.solved = game
        self.widen: Callable[[TypedProfile], TypedProfile] = lambda profile: profile
        self.all_pure = False
        self._profiles: list[TypedProfile] = []
        self._by_support: dict[tuple[bool, ...], list[tuple[Profile, int]]] = defaultdict(list)

    @cached_property
    def alike(self) -> list[int]:
        """For each player, the first one with whom it can trade places."""
        return first_alike(self.solved)

    def checked(self, profile: TypedProfile) -> tuple[TypedEquilibrium, bool]:
        found = assess(self.game, self.concept, self.widen(profile))
        if found.exact or self.tolerance:
            return found, found.regret <= (0 if found.exact else self.tolerance or 0)
        return found, gains_are_within(DEFAULT_RELATIVE_TOLERANCE, self.game, self.concept, found)

    def offer(self, profile: TypedProfile, *, claimed: bool = False) -> int | None:
        """The profile's position in the list, or None if it is no equilibrium.

        Args:
            claimed: Whether a solver says that it is one, so that a failure spoils the list.
        """
        exact, flat = all(map(is_exact, profile)), tuple(chain(*profile))
        similar = self._by_support[tuple(map(bool, chain(*flat)))]
        same = next((position for own, position in similar if is_same(own, flat)), None)
        # Fractions take the place of floats that all but agree with them.
        if same is not None and (self.equilibria[same].exact or not exact):
            return same
        if len(self.equilibria) >= _LAST_CHECKED:
            current_budget().check()
        found, passed = self.checked(profile)
        if not passed:
            if claimed:
                self.reject(found)
            return None
        if same is not None:
            self.equilibria[same] = found
            similar[:] = [(flat if k == same else own, k) for own, k in similar]
            return same
        self.require_room()
        position = len(self.equilibria)
        similar.append((flat, position))
        self._profiles.append(profile)
        self.equilibria.append(found)
        return position

    def outcomes_first(self) -> list[int]:
        """The positions: one for each outcome and then the rest, with symmetric ones first."""

        def rank(position: int) -> tuple[bool, bool]:
            own = self._profiles[position]
            symmetric = all(is_same(own[k], own[first]) for k, first in enumerate(self.alike))
            return not symmetric, not self.equilibria[position].pure

        order = sorted(range(len(self.equilibria)), key=rank)
        return by_outcome(order, lambda position: self.equilibria[position].outcome)[0]

    def extend(self, profiles: Iterable[TypedProfile]) -> tuple[int, ...]:
        """The positions of profiles that a solver says are equilibria."""
        positions = [self.offer(profile, claimed=True) for profile in profiles]
        return tuple(position for position in positions if position is not None)
