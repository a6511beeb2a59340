"""Mixed profiles as one vector of floats: their values, Newton's polish, and the way to an answer.

The vector holds the first player's probabilities, then the second's, and so on.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.linear.matrix_games import whole_payoffs
from ludens.equilibria.records import Search, are_allowed
from ludens.games import NormalForm
from ludens.games.numbers import Floats, in_proportion, quotients
from ludens.games.profiles import Profile, assess, contract, is_exact
from ludens.games.stakes import stake_shares
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_MIXED_ACTIONS

# The regret, as a share of the payoff range, that rounding alone can account for.
ROUNDING_REGRET = 1e-14
_NEGLIGIBLE_PROBABILITIES = (1e-4, 1e-7, 1e-10, 1e-14)
_POLISHING_STEPS = 12
# Stakes below this share of the range cost `NormalForm.normalized` too many of their digits.
SMALL_STAKES = 1e-3
# An exact check cannot be interrupted, so it may read only this many payoffs.
_MAX_CHECKED_PAYOFFS = 200_000
_APPROXIMATE = "The closest profile found misses the tolerance, so it is only approximate."


def blocks(shape: Sequence[int]) -> list[slice]:
    """Where each player's probabilities lie in the vector."""
    return [slice(*ends) for ends in pairwise(accumulate(shape, initial=0))]


def check_actions(game: NormalForm) -> None:
    """Refuse a game whose Jacobian, with a row and a column per action, would be too large."""
    MAX_MIXED_ACTIONS.require(sum(game.shape))


def outlying(game: NormalForm, profile: Floats) -> tuple[Floats, Floats] | None:
    """If the range dwarfs someone's stakes: the payoffs less a best reply's, and the stakes.

    Both are shares of the range. What the others' choices alone pay a player cancels exactly.
    """
    # No stakes are less than one step of whole payoffs.
    if game.comparable.dtype == np.int64 and game.canonical.max() * SMALL_STAKES < 1:
        return None
    mixtures = [profile[block] for block in blocks(game.shape)]
    shares = np.array([share or 1.0 for share in stake_shares(game, mixtures)])
    if shares.min() > SMALL_STAKES:
        return None
    tables = [
        quotients(own - own.max(axis=player, keepdims=True), int(own.max()) or 1)
        for player, own in enumerate(whole_payoffs(game))
    ]
    return np.stack(tables), shares.reshape(-1, *[1] * len(shares))


def at_stake(game: NormalForm, profile: Floats) -> Floats:
    """The payoffs in units in which each player's stakes at the profile are about 1."""
    found = outlying(game, profile)
    return found[0] / found[1] if found else game.normalized


def polished(game: NormalForm, profile: Floats) -> Floats:
    """The profile after Newton's polish."""
    return Expectation(at_stake(game, profile)).polished(profile)[0]


class Expectation:
    """The expected payoff of every action, as a function of the profile."""

    def __init__(self, tables: Floats, shape: tuple[int, ...] = ()) -> None:
        self.tables = tables
        self.shape = shape or tables.shape[1:]
        self.blocks = blocks(self.shape)
        self.starts = np.array([block.start for block in self.blocks])
        self.owner = np.repeat(np.arange(len(self.shape)), self.shape)

    @cached_property
    def _own_axis_first(self) -> list[Floats]:
        return [np.ascontiguousarray(np.moveaxis(own, k, 0)) for k, own in enumerate(self.tables)]

    def within(self, supports: Sequence[Any]) -> "Expectation":
        """The same function of only these actions of each player."""
        return Expectation(self.tables[np.ix_(range(len(supports)), *supports)])

    def totals(self, vector: Floats) -> Floats:
        """For each action, the sum of `vector` over the actions of its player."""
        return np.add.reduceat(vector, self.starts)[self.owner]

    def linearized(self, profile: Floats) -> tuple[Floats, Floats]:
        """The actions' values, and ``slopes[a, b]``: how a's value grows with b's probability."""
        values, slopes = np.empty(len(profile)), np.zeros((len(profile), len(profile)))
        for own, table in zip(self.blocks, self._own_axis_first, strict=True):
            others = [block for block in self.blocks if block is not own]
            chances = [np.ones(1)]
            for other in others[:-1]:
                chances.append((chances[-1][:, None] * profile[other]).ravel())
            for other, earlier in zip(others[::-1], chances[::-1], strict=False):
                table = table.reshape(len(table), len(earlier), -1)
                slopes[own, other] = earlier @ table
                table = table @ profile[other]
            values[own] = table.ravel()
        return values, slopes

    def regret(self, profile: Floats) -> float:
        """The most that any one player gains by deviating."""
        mixtures = [profile[block] for block in self.blocks]
        values = [contract(own, mixtures, player) for player, own in enumerate(self.tables)]
        return max(float((v.max() - v) @ p) for v, p in zip(values, mixtures, strict=True))

    def polished(self, profile: Floats) -> tuple[Floats, float]:
        """The best profile that Newton's method finds close by, and its regret.

        Which small probabilities are really zero is unknown, so the boldest guess is tried first.
        """
        best = profile, self.regret(profile)
        tried = 0
        for negligible in _NEGLIGIBLE_PROBABILITIES:
            played = profile > negligible
            if played.sum() > tried:
                tried = played.sum()
                candidate = self._indifferent(np.where(played, profile, 0.0))
                if (regret := self.regret(candidate)) <= ROUNDING_REGRET:
                    return candidate, regret
                if regret < best[1]:
                    best = candidate, regret
        return best

    def _indifferent(self, profile: Floats) -> Floats:
        """Newton's method for equal values within the support, by least squares where singular."""
        part = self.within([np.flatnonzero(profile[block]) for block in self.blocks])
        point = profile[profile > 0]
        point /= part.totals(point)
        first = part.starts[part.owner]
        centring = np.eye(len(point)) - (first[:, None] == first) / np.take(part.shape, part.owner)
        for _ in range(_POLISHING_STEPS):
            values, slopes = part.linearized(point)
            excess = values - values[first]
            if np.abs(excess).max() <= 2e-16 or current_budget().stopped:
                break
            step = centring @ np.linalg.lstsq((slopes - slopes[first]) @ centring, excess, 1e-13)[0]
            if (step >= point).any():
                break
            point -= step
            if np.abs(step).max() < 1e-12:
                break
        result = np.zeros(len(profile))
        result[profile > 0] = point / part.totals(point)
        return result


def simple_fractions(
    game: NormalForm, profile: Floats, denominator: int, distance: float
) -> Profile | None:
    """The profile rounded to fractions, if that moves it little and is an exact equilibrium."""
    sizes = [np.count_nonzero(profile[block]) for block in blocks(game.shape)]
    read = sum(prod(sizes) * size // own for size, own in zip(game.shape, sizes, strict=True))
    if read > _MAX_CHECKED_PAYOFFS:
        return None
    strategies = []
    for block in blocks(game.shape):
        strategy = []
        for chance in profile[block].tolist():
            fraction = Fraction(chance).limit_denominator(denominator)
            if abs(fraction - chance) > distance or bool(fraction) != bool(chance):
                return None
            strategy.append(fraction)
        strategies.append(in_proportion(strategy))
    return None if assess(game, strategies).regret else tuple(strategies)


def as_profile(shape: Sequence[int], profile: Floats) -> Profile:
    """The vector as one tuple of floats per player."""
    return tuple(tuple(profile[block].tolist()) for block in blocks(shape))


def meets_tolerance(game: NormalForm, profile: Profile, tolerance: float | None) -> bool:
    """Whether a solver's profile is exact, or lets no player gain more than their tolerance."""
    return is_exact(profile) or are_allowed(assess(game, profile).gains, game, profile, tolerance)


def single_answer(
    game: NormalForm, profile: Floats, tolerance: float | None, stopped: str | None = None
) -> Search:
    """The claim of a method that looks for one equilibrium and has got as far as `profile`."""
    # A singular equilibrium is known only roughly, so only a short fraction is worth checking.
    found = (
        simple_fractions(game, profile, 100, 1e-6)
        or simple_fractions(game, profile, 100_000, 1e-13)
        or as_profile(game.shape, profile)
    )
    gap = "" if meets_tolerance(game, found, tolerance) else _APPROXIMATE
    return Search([found], gap=gap, stopped=stopped)
