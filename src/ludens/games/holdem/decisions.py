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
from ludens.games.holdem.spot import Spot
from ludens.runtime.errors import InputError, quoted

# The river card if it was dealt after the turn, and the position of a hand in its player's range.
Holding = tuple[int | None, int]
Step = tuple[Node, int, int | None]


@dataclass(frozen=True)
class Line:
    """Where a line leads.

    Attributes:
        river: The card dealt on the way, if any.
        steps: Each decision on the way: its point, the action's position and the river so far.
    """

    moves: tuple[str, ...]
    point: Node
    river: int | None
    steps: tuple[Step, ...]


def follow(spot: Spot, line: str | Iterable[str]) -> Line:
    """An action may be cut short, as ``bet`` is enough where there is one size."""
    is_list = isinstance(line, Iterable) and not isinstance(line, str)
    typed = map(str, line) if is_list else re.split("[,;\n]", str(line))
    point, river = spot.root, None
    moves: list[str] = []
    steps: list[Step] = []

    def fault(problem: str) -> InputError:
        return InputError(f"{'After ' + ', '.join(moves) if moves else 'At the start'}: {problem}.")

    for move in filter(str.strip, typed):
        if point.river:
            try:
                (river,) = read_cards(move)
            except ValueError:
                raise fault(f"the river card comes next, not {quoted(move.strip())}") from None
            if river in spot.board:
                raise fault(f"the card {card_text(river)} is on the board already")
            point = point.river
            moves.append(card_text(river))
            continue
        labels, key = list(point.children), _squeezed(move)
        found = [own for own in labels if _squeezed(own) == key] or [
            own for own in labels if _squeezed(own).startswith(key) and key.isalpha()
        ]
        if len(found) != 1:
            choices = f"choose one of {', '.join(labels)}" if labels else "the hand is over"
            raise fault(f"{choices}, not {quoted(move.strip())}")
        steps.append((point, labels.index(found[0]), river))
        point = point.children[found[0]]
        moves.append(found[0])
    if moves and not point.children:
        raise fault("add the river card" if point.river else "the hand is over, and nobody acts")
    return Line(tuple(moves), point, river, tuple(steps))


def _squeezed(move: str) -> str:
    return re.sub(r"[\s-]", "", move.lower())


class InformationSets(Sequence[Observation]):
    """A player's hands at each of its points in the betting. Millions, so each is made on demand.

    A label is the hand and the line so far, as in ``AhKh after check, bet 50``.
    """

    def __init__(self, spot: Spot, player: int) -> None:
        self._spot, self._player = spot, player
        # The line to each point, in which the river card is a gap to fill.
        self._lines = {point: line for point, line in _lines(spot.root, "") if point.kind == player}
        self._points = list(self._lines)
        sizes = (len(self.holdings(point)) for point in self._points)
        self._starts = list(accumulate(sizes, initial=0))
        self._start_of = dict(zip(self._points, self._starts, strict=False))

    @cached_property
    def _holdings(self) -> list[list[Holding]]:
        """Before and after a river card is dealt: those that some hand of the other's can meet."""
        spot, player = self._spot, self._player
        meets = spot.compatible.T if player else spot.compatible
        first: list[Holding] = [(None, hand) for hand in np.flatnonzero(meets.any(axis=1)).tolist()]
        rivers = np.array(spot.rivers)
        own, other = (
            (spot.hands[p][..., None] != rivers).all(axis=1) for p in (player, 1 - player)
        )
        live = own & (meets.astype(np.float32) @ other.astype(np.float32) > 0)
        return [first, [(rivers.item(card), hand) for card, hand in np.argwhere(live.T).tolist()]]

    @cached_property
    def _places(self) -> dict[Holding, int]:
        return {holding: k for stage in self._holdings for k, holding in enumerate(stage)}

    def holdings(self, point: Node) -> list[Holding]:
        return self._holdings["{}" in self._lines[point]]

    def at(self, point: Node, holding: Holding) -> Observation:
        river, hand = holding
        line = self._lines[point].format(river is not None and card_text(river))
        cards = hand_text(self._spot.hands[self._player][hand].tolist())
        label = f"{cards} after {line}" if line else cards
        number = self._start_of[point] + self._places[holding]
        return Observation(number, label, tuple(point.children))

    def find(self, label: str) -> tuple[Node, Holding]:
        """Raises `KeyError` unless the label is one of these."""
        cards, _, moves = str(label).partition(" after ")
        try:
            line = follow(self._spot, moves)
            holding = line.river, self._hands[cards]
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
        return ((point, holding) for point in self._points for holding in self.holdings(point))

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Observation]:
        return (self.at(*place) for place in self.places())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(number := range(len(self))[index], range):
            return [self[each] for each in number]
        point = self._points[bisect_right(self._starts, number) - 1]
        return self.at(point, self.holdings(point)[number - self._start_of[point]])


def _lines(point: Node, line: str) -> Iterator[tuple[Node, str]]:
    yield point, line
    for move, child in ({"{}": point.river} if point.river else point.children).items():
        yield from _lines(child, f"{line}, {move}" if line else move)
