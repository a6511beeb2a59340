"""Who chooses what, knowing what, and what each gets: a game as lines of moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ludens.games.formulas import (
    ONE,
    UNDEFINED,
    UNMADE,
    ZERO,
    Formula,
    make,
    name,
    number,
    rounded,
    substituted,
)
from ludens.games.formulas.parser import Span, unbound_members
from ludens.games.labels import amount_label
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_GROUP, MAX_MEMBERS, MAX_SET

_QUICK_CLASSES = 100
# In a payoff, what that player gets when the game starts over.
AGAIN = "again"

Change = Callable[[Formula], Formula]


@dataclass(frozen=True)
class Choices:
    """A finite set. For a draw, `chances` is None if there is no prior."""

    labels: tuple[str, ...]
    values: tuple[Formula, ...]
    chances: tuple[Formula, ...] | None = None

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return *self.values, *(self.chances or ())

    def changed(self, change: Change) -> "Choices":
        chances = self.chances and tuple(map(change, self.chances))
        return Choices(self.labels, tuple(map(change, self.values)), chances)


@dataclass(frozen=True)
class Interval:
    """The real numbers from `low` to `high`, or with a `step` the multiples of it from `low`.

    An end that is None is infinite. A draw is `uniform` on the set, or else has no prior.
    """

    low: Formula | None
    high: Formula | None
    step: Formula | None = None
    uniform: bool = False

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return tuple(own for own in (self.low, self.high, self.step) if own)

    def changed(self, change: Change) -> "Interval":
        low, high, step = (own and change(own) for own in (self.low, self.high, self.step))
        return Interval(low, high, step, self.uniform)


@dataclass(frozen=True)
class Move:
    """A player's choice, or a draw by chance.

    Attributes:
        owner: The player or group who chooses, or who alone sees the draw. None for chance's.
        knows: The moves, or formulas of moves, that the line names after ``knowing``.
        when: The condition under which it is made.
        place: Its line, for messages.
    """

    name: str
    owner: str | None
    among: Choices | Interval
    is_draw: bool = False
    knows: tuple[Formula, ...] = ()
    when: Formula = ONE
    place: Span = field(default=Span(""), compare=False)

    @property
    def is_real(self) -> bool:
        return isinstance(self.among, Interval) and self.among.step is None

    @property
    def has_prior(self) -> bool:
        return self.among.uniform if isinstance(self.among, Interval) else bool(self.among.chances)

    @cached_property
    def needs(self) -> frozenset[str]:
        """The names on which its set and its condition depend."""
        return self.when.names.union(*(own.names for own in self.among.formulas))

    def changed(self, change: Change) -> "Move":
        """With every formula changed, except what the mover knows."""
        return replace(self, among=self.among.changed(change), when=change(self.when))

    def given(self, values: Mapping[str, Formula]) -> "Move":
        if self.needs.isdisjoint(values):
            return self
        return self.changed(lambda own: substituted(own, values))

    @cached_property
    def choices(self) -> Choices:
        """Its finite set, value by value. A stepped set must no longer depend on a name."""
        among = self.among
        if any(own is UNMADE or own is UNDEFINED for own in among.formulas):
            raise self.place.error(
                f"the set of {self.name} uses a move that was not made, or is undefined"
            )
        if isinstance(among, Choices):
            return among
        if names := sorted(frozenset().union(*(own.names for own in among.formulas))):
            raise self.place.error(f"a set with steps needs a number for {names[0]}")
        low, high, step = map(rounded, among.formulas)
        if step <= 0 or high < low:
            raise self.place.error(
                f"the set of {self.name} is empty, or its step is not above zero"
            )
        try:
            MAX_SET.require(count := (high - low) // step + 1, "Use a larger step, or no step.")
        except InputError as error:
            raise self.place.error(error) from None
        amounts = [low + step * k for k in range(count)]
        chances = (ONE / count,) * count if among.uniform else None
        return Choices(tuple(map(amount_label, amounts)), tuple(map(number, amounts)), chances)


@dataclass(frozen=True)
class Description:
    """Moves in time order, and payoffs. Parameters have their values, unless they are `letters`.

    Attributes:
        payoffs: For each player or group, in the order of the game's payoffs.
        groups: Each group's number of members.
        text: The game in the language, with the values that were given for its parameters.
    """

    moves: tuple[Move, ...]
    payoffs: Mapping[str, Formula]
    groups: Mapping[str, Formula] = field(default_factory=dict)
    letters: tuple[str, ...] = ()
    title: str = ""
    text: str = field(default="", compare=False)

    @property
    def is_finite(self) -> bool:
        return not self.is_endless and not any(move.is_real for move in self.moves)

    @property
    def is_endless(self) -> bool:
        """Whether it may start over."""
        is_free = AGAIN not in (*self.letters, *(move.name for move in self.moves))
        return is_free and any(AGAIN in own.names for own in self.payoffs.values())

    def size(self, owner: str) -> int:
        """The number of members of a group, or 1 for a player."""
        size = self.groups.get(owner, ONE)
        if size.names:
            raise InputError(f"This needs a number for the size of {owner}, in place of {size}.")
        if not size.is_number or size.value.q != 1 or size.value < 1:
            raise InputError(f"The size of {owner} is a whole number from 1, not {size}.")
        MAX_GROUP.require(int(size.value))
        return int(size.value)

    def members(self, owner: str) -> list[str]:
        if owner not in self.groups:
            return [owner]
        return [numbered(owner, k) for k in range(self.size(owner))]

    @property
    def players(self) -> tuple[str, ...]:
        """Every member of every group is a player."""
        return tuple(member for owner in self.payoffs for member in self.members(owner))

    def given(self, values: Mapping[str, Formula]) -> "Description":
        """With values for some of its letters."""
        return replace(
            self,
            moves=tuple(move.given(values) for move in self.moves),
            payoffs={who: substituted(own, values) for who, own in self.payoffs.items()},
            groups={who: substituted(own, values) for who, own in self.groups.items()},
            letters=tuple(letter for letter in self.letters if letter not in values),
        )

    def one_by_one(self) -> "Description":
        """The same game, with each member of a group as a player who has moves of its own."""
        MAX_MEMBERS.require(sum(map(self.size, self.groups)))
        return self.in_classes({group: [ONE] * self.size(group) for group in self.groups})

    def in_classes(self, sizes: Mapping[str, Sequence[Formula]]) -> "Description":
        """The game without groups in which one player stands for each class of a group's members.

        All members of a class play alike. The second class of ``Firms`` is ``Firms 2``, its move
        ``q`` is ``q 2``, and its payoff is that of each of its members. A class may be empty.
        """
        if not self.groups:
            return self
        classes = _Classes(self, sizes)
        moves = tuple(
            classes.move(move, seat) for move in self.moves for seat in classes.seats(move.owner)
        )
        payoffs = {
            numbered(*seat) if seat else owner: classes.formula(payoff, seat)
            for owner, payoff in self.payoffs.items()
            for seat in classes.seats(owner)
        }
        return replace(self, moves=moves, payoffs=payoffs, groups={})


def numbered(text: str, position: int) -> str:
    """The name of a member, or of a member's move. No name in a formula has a space."""
    return f"{text} {position + 1}"


# A group and one of its classes, or None for somebody who is in no group.
_Seat = tuple[str, int] | None


class _Classes:
    def __init__(self, game: Description, sizes: Mapping[str, Sequence[Formula]]) -> None:
        self.sizes, self.totals = sizes, game.groups
        self.moves = {move.name: move for move in game.moves if move.owner in game.groups}
        self.conditional = {move.name for move in game.moves if move.when is not ONE}
        self.done: dict[tuple[Formula, _Seat, int | None], Formula] = {}

    def seats(self, owner: str | None) -> list[_Seat]:
        if owner is None or owner not in self.sizes:
            return [None]
        return [(owner, k) for k in range(len(self.sizes[owner]))]

    def move(self, move: Move, seat: _Seat) -> Move:
        knows: list[Formula] = []
        for known in move.knows:
            theirs = None if known.parts else self.moves.get(known.value)
            if theirs and not (
                theirs.is_draw and known.operation == "name" and theirs.owner == move.owner
            ):
                knows += [
                    name(numbered(theirs.name, k)) for k in range(len(self.seats(theirs.owner)))
                ]
            else:
                knows.append(self.formula(known, seat))
        move = replace(move.changed(lambda own: self.formula(own, seat)), knows=tuple(knows))
        return (
            replace(move, name=numbered(move.name, seat[1]), owner=numbered(*seat))
            if seat
            else move
        )

    def formula(self, node: Formula, seat: _Seat, member: int | None = None) -> Formula:
        """As the player in `seat` sees it. `member` is the class that ``all.q`` now stands for."""
        if node.names.isdisjoint(self.moves):
            return node
        if node.operation == "over":
            is_own = any(
                n.operation == "others" or (n.operation == "name" and n.value in self.moves)
                for n in node.nodes()
            )
            # What is the same for everyone is made once, so that n players cost n and not n².
            seat, member = seat if is_own else None, None
        if (key := (node, seat, member)) not in self.done:
            if node.operation == "over":
                self.done[key] = self._over(node, seat)
            elif node.parts:
                parts = (self.formula(part, seat, member) for part in node.parts)
                self.done[key] = make(node.operation, *parts)
            else:
                position = seat[1] if seat and node.operation == "name" else member
                assert position is not None
                self.done[key] = name(numbered(node.value, position))
        return self.done[key]

    def _over(self, node: Formula, seat: _Seat) -> Formula:
        members = unbound_members(body := node.parts[0])
        group = self.moves[members[0].value].owner
        assert group
        # A small game is always set up, so that a run with no time still has its start to show.
        if len(self.sizes[group]) > _QUICK_CLASSES:
            current_budget().check()
        terms = []
        for k, size in enumerate(self.sizes[group]):
            count = size - int(members[0].operation == "others" and seat == (group, k))
            for own in members:
                if own.value in self.conditional:
                    # A move equals itself only if it was made.
                    made = self.formula(own, seat, k)
                    count *= make("==", made, made)
            if count is not ZERO:
                terms.append((count, self.formula(body, seat, k)))
        if node.value == "product":
            return make("*", *(make("if", count, term**count, ONE) for count, term in terms))
        if node.value in ("sum", "mean"):
            total = make("+", *(count * term for count, term in terms))
            return total if node.value == "sum" else total / make("+", *(own for own, _ in terms))
        # A class that may be empty gives way to one that is not.
        present = next((term for count, term in terms if not count.names), UNMADE)
        if present is UNMADE and terms:
            size, is_sure = self.totals[group], self.conditional.isdisjoint(body.names)
            if is_sure and size.is_number and size.value > 1:
                present = terms[0][1]
            for count, term in terms:
                present = make("if", count, term, present)
        return make(node.value, *(make("if", count, term, present) for count, term in terms))
