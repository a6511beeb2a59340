"""A game in which every player chooses one action, all at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.labelled import unlabelled
from ludens.games.numbers import (
    Floats,
    Integers,
    exact,
    frozen,
    in_lowest_terms,
    narrowed,
    over_common_denominator,
    quotients,
)
from ludens.games.validation import distinct_labels, payoff_array
from ludens.results import Displayable
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_EXPONENT

_FLOATS_CONVERTED_AT_ONCE = 1_000


@dataclass(frozen=True, init=False, eq=False, repr=False)
class NormalForm(Displayable):
    """A game in normal form: an immutable table of exact payoffs for any number of players.

    Args:
        payoffs: ``payoffs[player][a0][a1]...``, as arrays or nested lists of integers, floats,
            Fractions or text such as ``"1/2"``. A float means its shortest decimal. Tuples inside
            lists are cells, as in ``[[(3, 3), (0, 5)], [(5, 0), (1, 1)]]``. A player's table
            may be a data frame, and cells may be in a data frame or in a dict by actions.
        actions: A list of labels for each player; by default those of the data frame or dict,
            or else ``"1"``, ``"2"`` and so on.
        players: A name for each player.
        title: The name of the game.
        comment: Free text, kept by the file formats that have a place for it.

    Example:
        >>> game = NormalForm([[[3, 0], [5, 1]], [[3, 5], [0, 0.1]]], [["C", "D"], ["C", "D"]])
        >>> game.payoffs[1, 1, 1]
        Fraction(1, 10)
    """

    actions: tuple[tuple[str, ...], ...]
    players: tuple[str, ...]
    title: str
    comment: str
    # Floats stay floats until exact values are asked for: most work on a large game needs none.
    _given: NDArray[Any] = field(repr=False)

    def __init__(
        self,
        payoffs: Any,
        actions: Iterable[Iterable[object]] | None = None,
        players: Iterable[object] | None = None,
        title: str = "",
        comment: str = "",
    ) -> None:
        lists: list[Any] = list(actions) if isinstance(actions, Iterable) else []
        payoffs, brought = unlabelled(payoffs, lists)
        given = frozen(payoff_array(payoffs))
        shape = given.shape[1:]
        if players is None:
            numbered = [f"Player {number}" for number in range(1, len(shape) + 1)]
            players = ("Row", "Column") if len(shape) == 2 else numbered
        names = distinct_labels(players, len(shape), "the players")
        if actions is None:
            lists = [own or range(1, size + 1) for own, size in zip_longest(brought, shape)]
        if len(lists) != len(shape):
            raise InputError(f"Give a list of action labels for each of the {len(shape)} players.")
        labels = tuple(
            distinct_labels(own, size, f"the actions of {quoted(name)}")
            for own, size, name in zip(lists, shape, names, strict=True)
        )
        self.__dict__.update(
            actions=labels, players=names, title=str(title), comment=str(comment), _given=given
        )
        if given.dtype == object:
            _ = self._scaled  # Refuses unwieldy denominators now instead of in a solver.

    @classmethod
    def from_integers(cls, numerators: Integers, denominator: int, **labels: Any) -> "NormalForm":
        """The game that pays ``numerators / denominator``, without making a Fraction of each."""
        wide = numerators.dtype == object
        if wide and max(map(abs, numerators.flat)) > 10**MAX_EXPONENT:
            # The limit is on payoffs, and must not be applied to their numerators.
            return cls(numerators * Fraction(1, denominator), **labels)
        game = cls(np.zeros(numerators.shape, np.int8) if wide else numerators, **labels)
        game._hold(numerators if wide else game.numerators, denominator)
        return game

    @classmethod
    def from_checked(cls, numerators: Integers, denominator: int, **labels: Any) -> "NormalForm":
        # `from_integers` for a private array that is `in_lowest_terms` and within the limits.
        game, held = (
            cls(np.zeros(numerators.shape, bool), **labels),
            np.ascontiguousarray(numerators),
        )
        game.__dict__.update(_given=frozen(held), _scaled=(held, denominator))
        return game

    def _hold(self, whole: Integers, denominator: int) -> None:
        """Take these payoffs, in their lowest terms."""
        scaled = in_lowest_terms(whole, denominator)
        self.__dict__.update(_given=frozen(scaled[0]), _scaled=scaled)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each player."""
        return self._given.shape[1:]

    @cached_property
    def _scaled(self) -> tuple[Integers, int]:
        numerators, denominator = over_common_denominator(self._given)
        return frozen(numerators), denominator

    @property
    def numerators(self) -> Integers:
        """The payoffs times `denominator`, as whole numbers."""
        return self._scaled[0]

    @property
    def denominator(self) -> int:
        """The least common denominator of the payoffs."""
        return self._scaled[1]

    @cached_property
    def payoffs(self) -> NDArray[Any]:
        """``payoffs[player, a0, a1, ...]`` as Fractions."""
        flat = [Fraction(top, self.denominator) for top in self.numerators.ravel().tolist()]
        return frozen(np.array(flat, dtype=object).reshape(self._given.shape))

    @cached_property
    def floats(self) -> Floats:
        """The payoffs, each rounded to a float."""
        if self._given.dtype.kind == "f":
            return self._given
        return frozen(quotients(self.numerators, self.denominator))

    @property
    def comparable(self) -> NDArray[Any]:
        # An array whose entries compare exactly as the payoffs do, and are quick to compare.
        return self._given if self._given.dtype.kind == "f" else self.numerators

    def exact_part(self, index: Any) -> tuple[Integers, int]:
        # ``payoffs[index]`` as numerators and a denominator, without converting a large game.
        costly = self._given.dtype.kind == "f" and self._given.size > _FLOATS_CONVERTED_AT_ONCE
        if costly and "_scaled" not in self.__dict__:
            return over_common_denominator(np.asarray(self._given[index]))
        return np.asarray(self.numerators[index]), self.denominator

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff."""
        unit = 1 if self._given.dtype.kind == "f" else self.denominator
        return tuple(
            (_unscaled(own.min(), unit), _unscaled(own.max(), unit)) for own in self.comparable
        )

    @cached_property
    def canonical(self) -> Integers:
        # Each player's payoffs as the least whole numbers from 0 with the same preferences.
        # Rescaling or shifting a player's payoffs leaves this array as it is, so solvers that read
        # only this or `normalized` cannot be affected by units.
        rows = self.numerators.reshape(len(self.shape), -1)
        rows = rows - np.minimum.reduce(rows, 1, keepdims=True)
        rows //= np.maximum(np.gcd.reduce(rows, 1, keepdims=True), 1)
        return frozen(narrowed(rows.reshape(self._given.shape)))

    @cached_property
    def normalized(self) -> Floats:
        """Each player's payoffs mapped onto [0, 1], to within 1e-14 of the exact values."""
        if self._given.dtype == np.int64:
            rows = self.canonical.reshape(len(self.shape), -1)
            return frozen(
                (rows / rows.max(1, keepdims=True, initial=1))
                .astype(float)
                .reshape(self._given.shape)
            )
        tables = np.empty(self._given.shape)
        for player, (low, high) in enumerate(self.bounds):
            # Far from zero, a float's distance from its shortest decimal is too much of the range.
            safe = max(-low, high) <= 8 * (high - low) and high - low > 1e-250
            if self._given.dtype.kind == "f" and safe:
                own = self._given[player]
                tables[player] = (own - own.min()) / (own.max() - own.min())
            else:
                own = self.numerators[player] - self.numerators[player].min()
                tables[player] = quotients(own, int(own.max()) or 1)
        return frozen(tables)

    @cached_property
    def is_constant_sum(self) -> bool:
        """Whether the players' payoffs have the same total in every cell."""
        if self._given.dtype.kind == "f" and len(self.players) == 2:
            first, second = self._given
            if np.array_equal(first, -second):
                return True
            if np.ptp(first + second) > 1e-9 * np.abs(self._given).max():
                return False
        small = self.numerators.dtype != object and np.abs(self.numerators).max() < 2**56
        totals = self.numerators.sum(axis=0, dtype=np.int64 if small else object)
        return bool((totals == totals.flat[0]).all())

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether the players are interchangeable, with their actions in the same order."""
        table = self.comparable
        return len(set(self.shape)) == 1 and all(
            np.array_equal(table[player], table[0].swapaxes(0, player))
            and (player < 2 or np.array_equal(table[0], table[0].swapaxes(1, player)))
            for player in range(1, len(self.players))
        )

    def restricted(self, kept: Sequence[Sequence[int]]) -> "NormalForm":
        """The game in which each player has only the actions at the positions in `kept`."""
        if all(list(keep) == [*range(size)] for keep, size in zip(kept, self.shape, strict=True)):
            return self
        index = np.ix_(range(len(self.players)), *kept)
        actions = [[own[k] for k in keep] for own, keep in zip(self.actions, kept, strict=True)]
        if not all(0 < len(own) == len(set(own)) for own in actions):
            raise InputError("Keep at least one action of each player, and none twice.")
        # A part of a valid game is valid, and checking it again would cost more than a small solve.
        part = object.__new__(NormalForm)
        part.__dict__.update(
            actions=tuple(map(tuple, actions)), players=self.players, title=self.title, comment=""
        )
        if self._given.dtype.kind == "f":
            part.__dict__.update(_given=frozen(np.ascontiguousarray(self._given[index])))
        else:
            part._hold(self.numerators[index], self.denominator)
        return part

    def __eq__(self, other: object) -> bool:
        """Games are equal when their payoffs, players and actions are, whatever their titles."""
        return (
            isinstance(other, NormalForm)
            and (self.players, self.actions) == (other.players, other.actions)
            and self.denominator == other.denominator
            and np.array_equal(self.numerators, other.numerators)
        )

    def __hash__(self) -> int:
        return hash((self.players, self.actions, self.bounds))

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<NormalForm{title} {'x'.join(map(str, self.shape))}>"


def _unscaled(entry: Any, unit: int) -> Fraction:
    return exact(entry) if isinstance(entry, float) else Fraction(int(entry), unit)
