"""A situation after the flop: the board, the money, the ranges and the bets allowed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import permutations
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ludens.games.holdem.betting import Betting, Node, Street, read_sizes
from ludens.games.holdem.cards import card_text, read_cards, read_range
from ludens.games.holdem.ranking import hand_strengths
from ludens.games.numbers import Floats, exact, frozen
from ludens.games.validation import located
from ludens.results import Displayable
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_RAISES
from ludens.runtime.options import real_number, whole_number

# The cards that have been dealt since the spot began, in order.
Dealt = tuple[int, ...]


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Spot(Displayable):
    """A situation in heads-up hold'em: the board, the chips, both ranges and the bet sizes.

    The arguments are those of `holdem`, and a `title`. Player 0 is out of position, and acts first
    in each round. A payoff is the chips that a player takes from the pot, less those that it adds.

    Attributes:
        hands: Each player's hands, as ``[hand, card]``, without those that the board rules out.
        weights: How likely each of those is, before the other player's cards are removed.

    Example:
        >>> Spot("Ks 7d 2c 9h 3s", out_of_position="AA,65s", in_position="QQ", bets="all-in")
        <Spot on Ks 7d 2c 9h 3s>
    """

    board: tuple[int, ...]
    ranges: tuple[str, ...]
    pot: float
    stack: float
    betting: Betting
    title: str
    hands: tuple[NDArray[np.uint8], ...]
    weights: tuple[Floats, ...]
    root: Node

    players: ClassVar[tuple[str, ...]] = ("Out of position", "In position")

    def __init__(
        self,
        board: str | Iterable[str],
        *,
        out_of_position: Any,
        in_position: Any,
        pot: float = 100,
        stack: float | Sequence[float] = 100,
        bets: Any = "50%,100%",
        raises: Any = "100%",
        most_raises: int = 2,
        title: str = "",
    ) -> None:
        with located("The board"):
            cards = read_cards("".join(map(str, board if isinstance(board, Iterable) else [board])))
            if len(cards) not in (3, 4, 5):
                raise InputError(
                    f"it has {len(cards)} cards; give 3 for the flop, 4 for the turn or 5 for the "
                    "river"
                )
        ranges, hands, weights = (_range_text(out_of_position), _range_text(in_position)), [], []
        for name, text in zip(self.players, ranges, strict=True):
            with located(f"The range {name.lower()}"):
                if not (given := read_range(text)):
                    raise InputError("it is empty")
                if not (live := sorted((h for h in given if not {*h} & {*cards}), reverse=True)):
                    raise InputError("every hand in it holds a card of the board")
            hands.append(np.array(live, np.uint8))
            shares_held = np.array([given[hand] for hand in live])
            weights.append(shares_held / shares_held.max())
        with located("The bet sizes"):
            shares = read_sizes(bets)
        with located("The raise sizes"):
            raise_shares = read_sizes(raises)
        betting = Betting(shares, raise_shares, whole_number("Raises", most_raises, 0, MAX_RAISES))
        pot = real_number("The pot", pot, 1e-9, 1e15)
        # Chips that the other player cannot match are never in play.
        stacks = np.ravel(np.array(stack, object)).tolist()
        if not 1 <= len(stacks) <= 2:
            raise InputError("Give one stack, or one for each player.")
        least = min(real_number("A stack", own, 0, 1e6 * pot) for own in stacks)
        self.__dict__.update(
            board=tuple(cards),
            ranges=ranges,
            pot=pot,
            stack=least,
            betting=betting,
            title=str(title),
            hands=tuple(map(frozen, hands)),
            weights=tuple(map(frozen, weights)),
            root=betting.tree(pot, least, 5 - len(cards)),
        )
        if not self.compatible.any():
            raise InputError("The ranges cannot meet: every pair of hands shares a card.")

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """What a player has after losing, and after winning, the largest pot."""
        half, most = exact(self.pot) / 2, exact(max(point.stake for point in self.root.below()))
        return ((half - most, half + most),) * 2

    @cached_property
    def streets(self) -> list[Street]:
        # The betting before each card that is to come, and after the last.
        streets = [Street([self.root])]
        while roots := [point.following for point in streets[-1].points if point.following]:
            streets.append(Street(roots))
        return streets

    def deck(self, dealt: Dealt = ()) -> list[int]:
        # The cards that are not on the board. Four of them are in the players' hands.
        return sorted(set(range(52)).difference(self.board, dealt))

    def boards(self, cards: int) -> list[Dealt]:
        # Every way to deal so many more cards.
        return list(permutations(self.deck(), cards))

    @property
    def board_text(self) -> str:
        return " ".join(map(card_text, self.board))

    @cached_property
    def compatible(self) -> NDArray[np.bool_]:
        # ``[first hand, second hand]``: whether they share no card.
        return self._bits[0][:, None] & self._bits[1] == 0

    @cached_property
    def deals(self) -> float:
        # The total weight of the pairs of hands that can be dealt.
        return float(self.weights[0] @ (self.compatible * self.weights[1]).sum(axis=1))

    def live(self, player: int, dealt: Dealt) -> NDArray[np.bool_]:
        # Which hands hold none of these cards.
        return self._bits[player] & sum(1 << card for card in dealt) == 0

    def strengths(self, player: int, dealt: Dealt) -> NDArray[np.int32]:
        # Each hand's strength on a full board, higher being better, or 0 if it is not `live`.
        return self._strengths(frozenset(dealt))[player]

    @cached_property
    def _bits(self) -> list[NDArray[np.int64]]:
        return [np.bitwise_or.reduce(1 << own.astype(np.int64), axis=1) for own in self.hands]

    @cached_property
    def _strengths(self) -> Callable[[frozenset[int]], list[NDArray[np.int32]]]:
        hands, places = np.unique(np.vstack(self.hands), axis=0, return_inverse=True)
        parts = np.split(places.ravel(), [len(self.hands[0])])

        def ranked(dealt: frozenset[int]) -> list[NDArray[np.int32]]:
            board = np.tile([*self.board, *dealt], (len(hands), 1))
            strengths = hand_strengths(np.hstack([board, hands]))
            return [strengths[own] * self.live(k, (*dealt,)) for k, own in enumerate(parts)]

        return cache(ranked)

    def __getstate__(self) -> dict[str, Any]:
        return {name: own for name, own in vars(self).items() if name != "_strengths"}

    def _key(self) -> tuple[Any, ...]:
        held = [part.tobytes() for parts in (self.hands, self.weights) for part in parts]
        return self.board, self.pot, self.stack, self.betting, *held

    def __eq__(self, other: object) -> bool:
        """Spots are equal when all but their titles are, however their ranges were written."""
        return isinstance(other, Spot) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Spot on {self.board_text}>"


def _range_text(given: object) -> str:
    """A range that is text already, a list of items, or a mapping from items to weights."""
    if isinstance(given, Mapping):
        return " ".join(f"{item}:{weight}" for item, weight in given.items())
    return " ".join(map(str, given)) if isinstance(given, list | tuple | set) else str(given)
