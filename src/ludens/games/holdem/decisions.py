"""A spot's decisions: where a line such as ``check, bet 50`` leads, and who knows what."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from ludens.games.environments import Observation
from ludens.games.holdem.betting import Node
from ludens.games.holdem.cards import card_text, hand_text, read_cards
from ludens.games.holdem.spot import Dealt, Spot
from ludens.runtime.errors import InputError, quoted

# The cards dealt so far, and the position of a hand in its player's range.
Holding = tuple[Dealt, int]
Step = tuple[Node, int, Dealt]


@dataclass(frozen=True)
class Line:
    """Where a line leads.

    Attributes:
        dealt: The cards on the way.
        steps: Each decision on the way: its point, the action's position and the cards so far.
    """

    moves: tuple[str, ...]
    point: Node
    dealt: Dealt
    steps: tuple[Step, ...]


def follow(spot: Spot, line: str | Iterable[str]) -> Line:
    """An action may be cut short, as ``bet`` is enough where there is one size."""
    is_list = isinstance(line, Iterable) and not isinstance(line, str)
    typed = map(str, line) if is_list else re.split("[,;\n]", str(line))
    point = spot.root
    dealt: Dealt = ()
    moves: list[str] = []
    steps: list[Step] = []

    def fault(problem: str) -> InputError:
        return InputError(f"{'After ' + ', '.join(moves) if moves else 'At the start'}: {problem}.")

    def next_card() -> str:
        return "the turn card" if len(spot.board + dealt) == 3 else "the river card"

    for move in filter(str.strip, typed):
        if point.following:
            try:
                (card,) = read_cards(move)
            except ValueError:
                raise fault(f"{next_card()} comes next, not {quoted(move.strip())}") from None
            if card in spot.board + dealt:
                raise fault(f"the card {card_text(card)} is on the board already")
            point, dealt = point.following, (*dealt, card)
            moves.append(card_text(card))
            continue
        labels, key = list(point.children), _squeezed(move)
        found = [own for own in labels if _squeezed(own) == key] or [
            own for own in labels if _squeezed(own).startswith(key) and key.isalpha()
        ]
        if len(found) != 1:
            choices = f"choose one of {', '.join(labels)}" if labels else "the hand is over"
            raise fault(f"{choices}, not {quoted(move.strip())}")
        steps.append((point, labels.index(found[0]), dealt))
        point = point.children[found[0]]
        moves.append(found[0])
    if moves and not point.children:
        raise fault(
            f"add {next_card()}" if point.following else "the hand is over, and nobody acts"
        )
    return Line(tuple(moves), point, dealt, tuple(steps))


def _squeezed(move: str) -> str:
    return re.sub(r"[\s-]", "", move.lower())


class InformationSets(Sequence[Observation]):
    """A player's hands at each of its points in the betting. Millions, so each is made on demand.

    A label is the hand and the line so far, as in ``AhKh after check, bet 50``.
    """

    def __init__(self, spot: Spot, player: int) -> None:
        self._spot, self._player = spot, player
        # The line to each point, in which each card is a gap to fill.
        self._lines = {point: line for point, line in _lines(spot.root, "") if point.kind == player}
        self._points, self._by_street = list(self._lines), dict[int, _Holdings]()
        sizes = (len(self._holdings(point).places) for point in self._points)
        self._starts = list(accumulate(sizes, initial=0))
        self._start_of = dict(zip(self._points, self._starts, strict=False))

    def _holdings(self, point: Node) -> "_Holdings":
        if (cards := self._lines[point].count("{}")) not in self._by_street:
            self._by_street[cards] = _Holdings(self._spot, self._player, cards)
        return self._by_street[cards]

    def at(self, point: Node, holding: Holding) -> Observation:
        dealt, hand = holding
        line = self._lines[point].format(*map(card_text, dealt))
        cards = hand_text(self._spot.hands[self._player][hand].tolist())
        label = f"{cards} after {line}" if line else cards
        number = self._start_of[point] + self._holdings(point).index(holding)
        return Observation(number, label, tuple(point.children))

    def find(self, label: str) -> tuple[Node, Holding]:
        """Raises `KeyError` unless the label is one of these."""
        cards, _, moves = str(label).partition(" after ")
        try:
            line = follow(self._spot, moves)
            holding = line.dealt, self._hands[cards]
            if self.at(line.point, holding).label == label:
                return line.point, holding
        except InputError:
            pass
        raise KeyError(label)

    @cached_property
    def _hands(self) -> dict[str, int]:
        return {hand_text(own): k for k, own in enumerate(self._spot.hands[self._player].tolist())}

    def places(self) -> Iterator[tuple[Node, Holding]]:
        """The sets in order."""
        return ((point, holding) for point in self._points for holding in self._holdings(point))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Observation]:
        return (self.at(*place) for place in self.places())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(number := range(len(self))[index], range):
            return [self[each] for each in number]
        point = self._points[bisect_right(self._starts, number) - 1]
        return self.at(point, self._holdings(point)[number - self._start_of[point]])


class _Holdings:
    """Those of a player after so many cards that some hand of the other's can meet, in order."""

    def __init__(self, spot: Spot, player: int, cards: int) -> None:
        self._boards, self._hands = spot.boards(cards), len(spot.hands[player])
        self._numbers = {dealt: number for number, dealt in enumerate(self._boards)}
        meets = (spot.compatible if player else spot.compatible.T).astype(np.float32)
        own, other = ([spot.live(k, dealt) for dealt in self._boards] for k in (player, 1 - player))
        self.places = np.flatnonzero(np.array(own) & (np.array(other, np.float32) @ meets > 0))

    def __getitem__(self, number: int) -> Holding:
        board, hand = divmod(self.places.item(number), self._hands)
        return self._boards[board], hand

    def __iter__(self) -> Iterator[Holding]:
        return map(self.__getitem__, range(len(self.places)))

    def index(self, holding: Holding) -> int:
        number = (
            bisect_right(self.places.data, self._numbers[holding[0]] * self._hands + holding[1]) - 1
        )
        if number < 0 or self[number] != holding:
            raise KeyError(holding)
        return number


def _lines(point: Node, line: str) -> Iterator[tuple[Node, str]]:
    yield point, line
    for move, child in ({"{}": point.following} if point.following else point.children).items():
        yield from _lines(child, f"{line}, {move}" if line else move)
