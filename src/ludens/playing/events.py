"""What a person is told during play, as data. Each event's view gives its lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ludens.games.numbers import Number
from ludens.repeated.conditions import Conditions
from ludens.results import Displayable
from ludens.strategies import Seat


class Event(Displayable):
    def lines(self) -> list[str]:
        return list(self._view.lines())


@dataclass(frozen=True)
class Menu(Event):
    """The options to choose from, and for each the number that may be typed instead, if any."""

    options: Sequence[str]
    numbers: Sequence[str]


@dataclass(frozen=True)
class Unclear(Event):
    """A reply that fits several options, or none."""

    reply: str
    fitting: Sequence[str]


@dataclass(frozen=True)
class Turn:
    """One round, under the names of a log's columns."""

    supergame: int
    round: int
    choice: str
    other_choice: str
    played: str
    opponent: str
    payoff: Fraction
    other_payoff: Fraction


@dataclass(frozen=True)
class Stage(Event):
    """The game as the person faces it, without the marks that would hint at what to play."""

    seat: Seat
    conditions: Conditions


@dataclass(frozen=True)
class MatchBegins(Event):
    """The `opponent` is None while it is hidden."""

    number: int
    matches: int
    opponent: str | None


@dataclass(frozen=True)
class RoundBegins(Event):
    number: int
    rounds: int | None


@dataclass(frozen=True)
class RoundEnds(Event):
    """A round, and the match's totals so far: the person's, then the opponent's."""

    turn: Turn
    totals: tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Hand:
    """One play of the game, or one step of a game that never ends.

    Attributes:
        moves: Who moved and how, chance included.
        decisions: What the person saw and did, at each of their moves.
    """

    moves: tuple[tuple[str, str], ...]
    payoffs: tuple[Number, ...]
    decisions: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Seating:
    """The players, the person's position among them, and what a hand is called in their game."""

    players: Sequence[str]
    seat: int
    noun: str


@dataclass(frozen=True)
class SitsDown(Event):
    """Play begins, against a policy that has some `regret` or against agents.

    Attributes:
        opponents: The agents' names, unless they are hidden.
    """

    seating: Seating
    game: Displayable
    regret: float | None
    opponents: Sequence[str]


@dataclass(frozen=True)
class HandBegins(Event):
    seating: Seating
    number: int


@dataclass(frozen=True)
class Sight(Event):
    """What the person knows at a move: its `label` or, in a tree without one, the last moves.

    Attributes:
        moves: Who moved and how, or None for a move that the person cannot tell.
        earlier: Whether there were moves before those.
    """

    seating: Seating
    label: str = ""
    moves: Sequence[tuple[int, str] | None] = ()
    earlier: bool = False


@dataclass(frozen=True)
class HandEnds(Event):
    """A hand, and the person's winnings in it and in all so far.

    Attributes:
        moves: Who moved and how.
        seen: What the other players last saw, where that was their own.
        value: What the solution earns in the person's seat, if they play against one.
    """

    seating: Seating
    number: int
    moves: Sequence[tuple[int, str]]
    seen: Mapping[int, str]
    won: Number
    total: Number
    value: float | None
