"""Groups of like players who all choose at once from finite sets, held by counts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from math import prod
from typing import Any, TypeVar

import numpy as np

from ludens.games.counts import Counted, Counts
from ludens.games.description import Description, Move, numbered
from ludens.games.environments import Actions, Draws, Feedback, OneShotPlay
from ludens.games.formulas import Formula, make, name, number, rounded
from ludens.games.formulas.scaled import Scaled
from ludens.games.formulas.tabulation import Column, tabulated
from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Integers
from ludens.games.sizes import check_table_size
from ludens.games.written import exact_payoffs, fault_in, is_simultaneous, written_form
from ludens.results import Displayable
from ludens.results.values import abridged
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.groups import MAX_COUNTED_PAYOFFS, MAX_SEATED_MEMBERS
from ludens.runtime.limits.tables import MAX_SEARCHED_SUPPORT_CELLS, MAX_SEARCHED_SUPPORTS

Entry = TypeVar("Entry")
_REMEMBERED_STEPS = 10_000


def is_for_counting(game: Description) -> bool:
    """Whether a finite game has groups who move at once, and is too large to search as a table."""
    sizes = {owner: game.size(owner) for owner in game.payoffs}
    if max(sizes.values()) < 2 or sum(sizes.values()) < 3:
        return False
    if not is_simultaneous(game) or any(move.is_draw for move in game.moves):
        return False
    if sum(sizes.values()) > MAX_PLAYERS:
        return True
    shape = [len(own.choices.values) for own in game.moves for _ in range(sizes[str(own.owner)])]
    supports = prod(2**size - 1 for size in shape)
    return supports > MAX_SEARCHED_SUPPORTS or supports * prod(shape) > MAX_SEARCHED_SUPPORT_CELLS


@dataclass(frozen=True, repr=False)
class GroupGame(Displayable, Counted):
    """Made by `ludens.load` from the game language. Its payoffs are worked out as they are needed.

    The members of a group are neighbours among the `players`.
    """

    description: Description

    def __post_init__(self) -> None:
        owners = tuple(self.description.payoffs)
        self.__dict__.update(groups=owners, sizes=tuple(map(self.description.size, owners)))
        self.__dict__.update(labels=tuple(move.choices.labels for move in self.moves))

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Each group's."""
        moves = {move.owner: move for move in self.description.moves}
        return tuple(moves[group] for group in self.groups)

    @property
    def title(self) -> str:
        return self.description.title

    @cached_property
    def players(self) -> tuple[str, ...]:
        return self.description.players

    @cached_property
    def members(self) -> list[range]:
        return [range(*ends) for ends in pairwise(accumulate(self.sizes, initial=0))]

    def per_player(self, entries: Sequence[Entry]) -> tuple[Entry, ...]:
        """Each group's entry for each of its members."""
        return tuple(chain(*([own] * size for own, size in zip(entries, self.sizes, strict=True))))

    @cached_property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.per_player(self.labels)

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff.

        If the `cases` are too many, only those in which a group's others agree are looked at.
        """
        ends = []
        for group in range(len(self.groups)):
            cases = self.cases(group, self.every_action)
            found, unit = self.earnings(group, cases) if cases else self.against_agreed(group)
            ends.append((Fraction(int(found.min()), unit), Fraction(int(found.max()), unit)))
        return self.per_player(ends)

    def cases(self, group: int, supports: Sequence[Sequence[int]]) -> list[Counts] | None:
        """Where only a group's total matters, one count vector for each total will do."""
        if (every := super().cases(group, supports)) or not all(self._are_summed):
            return every
        spans = [
            (met, own[0], own[-1]) for met, own in zip(self.met_by(group), supports, strict=True)
        ]
        totals = prod(met * (high - low) + 1 for met, low, high in spans)
        if totals * max(map(len, self.labels)) > MAX_COUNTED_PAYOFFS:
            return None
        found = []
        for labels, (met, low, high) in zip(self.labels, spans, strict=True):
            # The players are as near to equal as the total allows.
            level, above = np.divmod(np.arange(met * low, met * high + 1)[:, None], met or 1)
            offsets = np.arange(len(labels)) - level
            found.append((met - above) * (offsets == 0) + above * (offsets == 1))
        return found

    @cached_property
    def _are_summed(self) -> list[bool]:
        """Whether each group's actions are evenly spaced, and matter to others only as a sum."""
        nodes = [node for own in self.description.payoffs.values() for node in own.nodes()]
        tangled = {
            part.value
            for node in nodes
            for part in node.parts
            if part.operation in ("all", "others") and node.value not in ("sum", "mean")
        }
        return [
            move.owner not in self.description.groups
            or (
                move.name not in tangled
                and all(own.is_number for own in move.choices.values)
                and len({b.value - a.value for a, b in pairwise(move.choices.values)}) < 2
            )
            for move in self.moves
        ]

    def table(self) -> NormalForm:
        try:
            check_table_size(list(map(len, self.actions)))
        except InputError as error:
            raise InputError(f"This needs a table with a cell for every profile. {error}") from None
        return written_form(self.description).at({})  # type: ignore[return-value]

    @cached_property
    def _in_classes(self) -> Callable[..., list[list[Formula]]]:
        """Each group's payoffs, class by class, when it has so many classes of unknown size."""

        @lru_cache(256)
        def in_classes(*classes: int) -> list[list[Formula]]:
            game = self.description
            sizes = {
                group: [name(_size_of(move, k)) for k in range(count)]
                for group, move, count in zip(self.groups, self.moves, classes, strict=True)
                if group in game.groups
            }
            payoffs = iter(game.in_classes(sizes).payoffs.values())
            return [[next(payoffs) for _ in range(count)] for count in classes]

        return in_classes

    def _choice_of(self, group: int, position: int) -> str:
        move = self.moves[group]
        return numbered(move.name, position) if move.owner in self.description.groups else move.name

    def _evaluated(self, group: int, others: Sequence[Counts]) -> tuple[Integers, int]:
        """The player is a class of its own. The others are in as few classes as will do."""
        *axes, own = np.ix_(*(range(len(each)) for each in others), self.every_action[group])
        columns, classes = dict[str, Column | Scaled](), []
        for other, (move, vectors, axis) in enumerate(zip(self.moves, others, axes, strict=True)):
            used, most = np.flatnonzero(vectors.any(axis=0)), (vectors > 0).sum(axis=1).max()
            parts = [(np.array(1), own)] * (other == group)
            if len(used) <= 2 * most and self.sizes[other] > 1:
                parts += [(vectors[axis, action], np.array(action)) for action in used]
            else:
                taken = (vectors == 0).argsort(axis=1, kind="stable")[:, :most]
                parts += [(vectors[axis, action[axis]], action[axis]) for action in taken.T]
            for k, (counts, actions) in enumerate(parts):
                columns[_size_of(move, k)] = Scaled(counts, 1, int(counts.max()))
                columns[self._choice_of(other, k)] = Column(move.choices.values, actions)
            classes.append(len(parts))
        values, positions = tabulated(self._in_classes(*classes)[group][:1], columns)[0]

        def place(*cell: int) -> str:
            counts = [vectors[k].copy() for vectors, k in zip(others, cell, strict=False)]
            counts[group][cell[-1]] += 1
            return self._place(counts, group, cell[-1])

        shape = (*map(len, others), own.size)
        return exact_payoffs(Column(values, np.broadcast_to(positions, shape)), {}, place)

    def paid(self, counts: Sequence[Sequence[int]]) -> list[dict[int, Fraction]]:
        """For each group, the payoff of each action that some take when these are the counts."""
        taken, values = [[k for k, count in enumerate(own) if count] for own in counts], {}
        for group, move in enumerate(self.moves):
            for k, action in enumerate(taken[group]):
                values[_size_of(move, k)] = number(counts[group][action])
                values[self._choice_of(group, k)] = move.choices.values[action]

        @cache
        def value(node: Formula) -> Formula:
            if node.operation == "name":
                return values[node.value]
            return make(node.operation, *map(value, node.parts)) if node.names else node

        found: list[dict[int, Fraction]] = [{} for _ in counts]
        for group, payoffs in enumerate(self._in_classes(*map(len, taken))):
            for action, payoff in zip(taken[group], map(value, payoffs), strict=True):
                if fault := fault_in(payoff):
                    raise InputError(f"{self._place(counts, group, action)} {fault}.")
                found[group][action] = rounded(payoff)
        return found

    def _place(self, counts: Sequence[Any], group: int, action: int) -> str:
        parts = [
            f"{count:,} of the {who} take{'s' * (count == 1)} {text}"
            if who in self.description.groups
            else f"{who} takes {text}"
            for who, labels, own in zip(self.groups, self.labels, counts, strict=True)
            for text, count in zip(labels, map(int, own), strict=True)
            if count
        ]
        payoff = f"the payoff of {self.groups[group]} for {self.labels[group][action]}"
        return f"When {abridged(parts, 6)}, {payoff}"

    def __reduce__(self) -> tuple[Any, ...]:
        return GroupGame, (self.description,)

    def __repr__(self) -> str:
        title = f" {self.title!r}" if self.title else ""
        return f"<GroupGame{title} with {sum(self.sizes):,} players>"


def _size_of(move: Move, position: int) -> str:
    return numbered(f"taking {move.name}", position)


@dataclass(frozen=True, eq=False)
class GroupPlay(OneShotPlay):
    """Groups who play again and again, and are paid by the rules."""

    game: GroupGame

    def __post_init__(self) -> None:
        MAX_SEATED_MEMBERS.require(sum(self.game.sizes), "`solve` and `evolve` take more players.")

    @cached_property
    def _paid(self) -> Callable[..., list[dict[int, Fraction]]]:
        return lru_cache(_REMEMBERED_STEPS)(self.game.paid)

    def step(self, state: None, actions: Actions, draws: Draws) -> tuple[None, Sequence[Feedback]]:
        game = self.game
        chosen: list[Any] = [actions[own.start : own.stop] for own in game.members]
        counts = zip([Counter[int](own) for own in chosen], game.every_action, strict=True)
        paid = self._paid(tuple(tuple(own[k] for k in every) for own, every in counts))
        payoffs = tuple(pay[k] for pay, own in zip(paid, chosen, strict=True) for k in own)
        seen = [{k: Feedback(k, own, actions, payoffs) for k, own in pay.items()} for pay in paid]
        return None, [each[k] for each, own in zip(seen, chosen, strict=True) for k in own]
