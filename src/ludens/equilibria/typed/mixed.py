"""Every pure equilibrium and some mixed ones, for any number of players."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ludens.equilibria.typed.adversaries import Adversaries, Array, unknowns
from ludens.equilibria.typed.backtracking import list_pure
from ludens.equilibria.typed.criteria import TypedProfile, by_player
from ludens.equilibria.typed.listing import ALL_PURE, Claim, TypedListing
from ludens.equilibria.typed.paths import path_points, settled
from ludens.equilibria.typed.recognition import Equations
from ludens.games.numbers import Floats
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_UNKNOWNS

_MAX_PATHS = 30
# Newton's method starts from this many points, and from fewer as the unknowns pass `_FEW`.
_STARTS, _FEW = 24, 50
_SAME, _DUST = 1e-6, 1e-4


def pure_and_mixed(game: TypedGame, listing: TypedListing) -> Claim:
    """A path leads to one equilibrium. Newton's method also finds those to which no path leads."""
    size = unknowns(game, listing.concept)
    if size > MAX_UNKNOWNS:
        limit = f"that takes {size:,} unknowns, and the limit is {MAX_UNKNOWNS:,}"
        return Claim("pure", remark=f"{_pure(game, listing)} Mixed ones were not sought: {limit}.")
    current_budget().report("Seeking mixed equilibria")
    search = _Search(game, listing)
    # The path goes first, because it is sure to give something and the other searches are not.
    for _ in range(_MAX_PATHS):
        search.follow_path()
        if listing.equilibria:
            break
    starts = min(_STARTS, _STARTS * _FEW**2 // size**2)
    # Newton's method keeps a start's symmetry. These go before pure ones can fill the list.
    if listing.alike != list(range(len(game.players))):
        for start in search.symmetric_points(max(starts, 4)):
            search.try_newton(start)
    pure = _pure(game, listing)
    for _ in range(starts):
        search.try_newton(search.random_point(spread=1.0))
    return Claim("homotopy", remark=f"{pure} The search for mixed ones is not exhaustive.")


def _pure(game: TypedGame, listing: TypedListing) -> str:
    current_budget().report("Listing pure equilibria")
    every = list_pure(game, listing)
    return ALL_PURE if every else "Not every pure profile could be tried."


class _Search:
    def __init__(self, game: TypedGame, listing: TypedListing) -> None:
        self._system, self._listing = Adversaries(game, listing.concept), listing
        # A fixed seed keeps the answer a function of the game.
        self._generator = np.random.default_rng(0)
        self._seen: list[Floats] = []
        self._continua: set[bytes] = set()

    def random_point(self, spread: float) -> Floats:
        draws = self._generator.normal(0, spread, len(self._system.owner))
        return self._system.normalized(np.exp(draws))

    def symmetric_points(self, count: int) -> Iterator[Floats]:
        """Players who can trade places play alike. Wide spreads leave some types nearly pure."""
        system, game = self._system, self._system.game
        for turn in range(2 * count):
            point = np.ones(len(system.owner))
            draws = [
                self._generator.normal(0, 1 + turn % 3, size * len(own))
                for size, own in zip(game.shape, game.possible, strict=True)
            ]
            point[: system.played] = np.exp(np.concatenate([draws[k] for k in self._listing.alike]))
            yield system.normalized(point)

    def follow_path(self) -> None:
        last = None
        for last in path_points(self._system, self.random_point(spread=0.3)):
            if self.try_newton(last):
                return
        if last is not None and not self._listing.equilibria:
            self._offer(last)

    def try_newton(self, start: Floats) -> bool:
        """Whether an equilibrium was reached, which is listed if it is a new one."""
        if (point := settled(self._system, start)) is None:
            return False
        # At a multiple root, probabilities that should be zero are only small.
        if (dust := point < _DUST)[point > 0].any():
            start = self._system.normalized(np.where(dust, 0.0, point))
            swept = settled(self._system, start, np.flatnonzero(dust).tolist())
            point = point if swept is None else swept
        if self._is_known(point):
            return True
        equations = Equations(self._system, point, {})
        if equations.loose_entry() is not None:
            # One point of a continuum stands for the rest.
            if (used := (point[: self._system.played] > 0).tobytes()) in self._continua:
                return True
            self._continua.add(used)
            equations = equations.pinned()
            if self._is_known(equations.point):
                return True
        if not (any(map(self._offer, equations.guesses())) or self._offer(equations.point)):
            return False
        self._seen.append(equations.point[: self._system.played])
        return True

    def _is_known(self, point: Floats) -> bool:
        return any(np.abs(point[: len(own)] - own).max() < _SAME for own in self._seen)

    def _offer(self, point: Array) -> bool:
        system = self._system
        cuts = system.starts[(system.starts > 0) & (system.starts < system.played)]
        strategies: list[Any] = [tuple(x.tolist()) for x in np.split(point[: system.played], cuts)]
        if point.dtype == object and any(sum(own) != 1 or min(own) < 0 for own in strategies):
            return False
        profile: TypedProfile = by_player(system.game, strategies)
        return self._listing.offer(profile) is not None
