"""`solve_many`: the Nash equilibria of many two-player tables of one shape."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.two_players import minors
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.games import NormalForm
from ludens.games.numbers import Floats, frozen, over_common_denominator, short_decimals
from ludens.games.validation import declared_shape, number_array
from ludens.results import Solution
from ludens.results.values import counted
from ludens.runtime.errors import InputError
from ludens.runtime.limits.tables import MAX_BATCH_NUMBERS, MAX_ENUMERATED_SUPPORTS
from ludens.solving.solve import solve

Indices = NDArray[np.intp]
# For each equilibrium: its game, both players' probabilities, and both payoffs.
_Rows = tuple[Indices, Floats, Floats, Floats]

# So many minors at a time stay in the processor's cache.
_WORK_AT_ONCE = 2**17
# Of a player's largest payoff, the regret that rounding an equilibrium to floats may leave.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Solutions(Sequence[Solution[Any]]):
    """Every extreme equilibrium of every game.

    ``[k]`` is what `solve` gives for game k, and is worked out when you ask for it.

    Attributes:
        counts: The exact number of extreme equilibria of each game.
        games: For each equilibrium, the position of its game.
        strategies: For each player, ``[equilibrium, action]`` as floats, in the order of `games`.
        payoffs: ``[equilibrium, player]`` as floats, in the order of `games`.
    """

    counts: Indices
    games: Indices
    strategies: tuple[Floats, Floats]
    payoffs: Floats
    _tables: NDArray[Any] = field(repr=False)

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, game: int) -> Solution[Any]: ...
    @overload
    def __getitem__(self, game: slice) -> list[Solution[Any]]: ...
    def __getitem__(self, game: Any) -> Any:
        if isinstance(own := range(len(self))[game], range):
            return [self[each] for each in own]
        return solve(NormalForm(self._tables[own]))

    def __repr__(self) -> str:
        found = counted(len(self.games), "extreme equilibrium", "extreme equilibria")
        return f"<{found} of {counted(len(self), 'game')}>"


def solve_many(payoffs: Any) -> Solutions:
    """Find every extreme Nash equilibrium of many two-player games of one shape.

    Args:
        payoffs: ``payoffs[game, player, row, column]``, as an array or as nested lists.

    Returns:
        A sequence with the `Solution` of each game. Its `counts` are the numbers of equilibria, and
        its arrays `games`, `strategies` and `payoffs` have one row for each equilibrium.

    Example:
        >>> dilemma, stag_hunt = [[3, 0], [5, 1]], [[4, 0], [3, 2]]
        >>> games = [[own, np.transpose(own)] for own in (dilemma, stag_hunt)]
        >>> solve_many(games).counts.tolist()
        [1, 3]
    """
    shape = declared_shape(payoffs)
    if len(shape) != 4 or shape[1] != 2:
        raise InputError(
            f"Payoffs of shape {shape} are not a list of two-player tables. Give them as "
            "payoffs[game, player, row, column], or call solve for each game."
        )
    MAX_BATCH_NUMBERS.require(math.prod(shape), "Give fewer games.")
    MAX_ENUMERATED_SUPPORTS.require(
        math.comb(sum(shape[2:]), shape[2]), "Call solve for each game."
    )
    tables, parts = number_array(payoffs, shape), list[_Rows]()
    step = max(1, _WORK_AT_ONCE // minors.work(shape[2:]))
    numbers = tables.size
    for start in range(0, len(tables), step):
        for games, x, y, earned in _equilibria(tables[start : start + step]):
            parts.append((start + games, x, y, earned))
            MAX_BATCH_NUMBERS.require(numbers := numbers + x.size + y.size, "Give fewer games.")
    games, x, y, earned = map(np.concatenate, zip(*parts, strict=True))
    if (games[1:] < games[:-1]).any():
        order = games.argsort(kind="stable")
        games, x, y, earned = games[order], x[order], y[order], earned[order]
    counts = np.bincount(games, minlength=len(tables))
    return Solutions(counts, games, (x, y), earned, frozen(tables))


def _equilibria(tables: NDArray[Any]) -> Iterator[_Rows]:
    """Floats settle most games of long numbers, with a bound on their error. The rest are exact."""
    shape, left = tables.shape[2:], np.arange(len(tables))
    floats = np.ascontiguousarray(np.moveaxis(tables, 0, -1), np.float64)
    sizes = np.maximum.reduce(np.abs(floats).reshape(2, -1, len(tables)), 1, initial=1e-290)
    unit = floats / sizes[:, None, None]

    def checked(games: Indices, weights: Sequence[Any]) -> tuple[_Rows, Indices]:
        """The rows, with payoffs from the games alone, and the games in which one has regret."""
        x, y = (np.asarray(own.T / own.T.sum(axis=0), np.float64, "C") for own in weights)
        first, second = unit.take(games, -1)
        values = np.einsum("rce,ce->re", first, y), np.einsum("rce,re->ce", second, x)
        earned = np.array([(x * values[0]).sum(axis=0), (y * values[1]).sum(axis=0)])
        regrets = np.array([own.max(axis=0) for own in values]) - earned
        rows = games, x.T, y.T, (earned * sizes.take(games, -1)).T
        return rows, games[~(regrets <= _ROUNDING).all(axis=0)]

    def exactly(games: Indices, weights: Sequence[Any]) -> _Rows:
        rows, failed = checked(games, weights)
        if len(failed):
            raise ArithmeticError("A profile that was found to be an equilibrium is not one.")
        return rows

    whole = short_decimals(tables) if tables.dtype.kind == "f" else None
    whole = whole or (None if tables.dtype != np.int64 else (tables, 1))
    largest = int(np.abs(whole[0]).max()) if whole else 2**63
    if minors.are_few(shape, 0) and (2 * largest).bit_length() * (min(shape) - 1) > 60:
        batch = minors.batch_of(unit)
        with np.errstate(invalid="ignore"):  # Rounding can leave a singular basis no weights.
            rows, failed = checked(batch.games, batch.weights)
        batch.doubtful[failed] = True
        left = np.flatnonzero(batch.doubtful)
        sure: Any = [own[~batch.doubtful[batch.games]] for own in rows] if len(left) else rows
        yield sure
    if not len(left):
        return
    numerators = whole[0][left] if whole else over_common_denominator(tables[left])[0]
    if minors.are_few(shape, np.abs(numerators).max()):
        batch = minors.batch_of(np.ascontiguousarray(np.moveaxis(numerators, 0, -1)))
        yield exactly(left[batch.games], batch.weights)
        return
    for game in left:
        profiles = list(Enumeration(NormalForm(tables[game])).profiles())
        sides = [np.array(own, np.float64) for own in zip(*profiles, strict=True)]
        yield exactly(np.full(len(profiles), game), sides)
