"""The boards that a spot can come to, one of each class, and the classes of hands on each."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.holdem.spot import Dealt, Spot
from ludens.games.holdem.symmetry import ITEMS, Indices, Symmetry, items_of


class Side(NamedTuple):
    """A player's classes of hands, on the river in rising strength.

    Attributes:
        cards: ``[class, 3]``: the classes of its two cards, and 52 for all cards.
        shares: Likewise, how many of its hands hold any one card of that class, or exist at all.
        twins: The same class in the other range, or -1.
        parents: The class that holds it on the board before.
        chances: The chance of this class of boards, times its share of that parent.
    """

    cards: NDArray[np.uint8]
    shares: NDArray[np.float32]
    strengths: NDArray[np.int32]
    twins: NDArray[np.int32]
    parents: NDArray[np.uint32]
    chances: NDArray[np.float32]


class Board:
    """The spot after some cards. It stands for all boards that play alike."""

    def __init__(self, spot: Spot, before: "Board | None" = None, card: int = 0) -> None:
        self.spot, self._before = spot, before
        self.dealt: Dealt = (*before.dealt, card) if before else ()
        self.symmetry: Symmetry = before.symmetry.fixing(card) if before else Symmetry.of(spot)
        self.items: list[Indices] = before.items if before else list(map(items_of, spot.hands))

    @cached_property
    def following(self) -> dict[int, "Board"]:
        """By the first card of each class that can come next."""
        deck = self.spot.deck(self.dealt) if len(self.spot.board + self.dealt) < 5 else []
        return {c: Board(self.spot, self, c) for c in deck if self.symmetry.firsts[c] == c}

    def below(self) -> Iterator["Board"]:
        yield self
        for board in self.following.values():
            yield from board.below()

    def find(self, dealt: Dealt) -> tuple["Board", Indices]:
        """The board that stands for one with these further cards, and what becomes of each item."""
        board, moved = self, np.arange(ITEMS)
        for card in dealt:
            moved = board.symmetry.to_first(moved.item(card))[moved]
            board = board.following[moved.item(card)]
        return board, moved

    def firsts(self, player: int) -> Indices:
        """The position in the player's range of the first hand of each class that is live."""
        items = self.items[player]
        is_first = self.symmetry.firsts[items] == items
        return np.flatnonzero(is_first & self.spot.live(player, self.dealt))

    def strengths(self, player: int) -> NDArray[np.int32]:
        """As `Spot.strengths`, where all live hands are equal until the river."""
        if self.following:
            return self.spot.live(player, self.dealt).astype(np.int32)
        return self.spot.strengths(player, self.dealt)

    @cached_property
    def orders(self) -> list[Indices]:
        """The `firsts` in the order of the player's `Side`."""
        pairs = ((self.firsts(player), self.strengths(player)) for player in (0, 1))
        return [firsts[strengths[firsts].argsort(kind="stable")] for firsts, strengths in pairs]

    @cached_property
    def classes(self) -> NDArray[np.int16]:
        """``[player, item]``: the place of a hand's class in that order, or -1."""
        places = np.full((2, ITEMS), -1, np.int16)
        for own, items, order in zip(places, self.items, self.orders, strict=True):
            own[items[order]] = np.arange(len(order))
        return places[:, self.symmetry.firsts]

    @cached_property
    def sides(self) -> list[Any]:
        """Plain tuples, which a kernel takes sooner than named ones."""
        return [tuple(self._side(player)) for player in (0, 1)]

    def _side(self, player: int) -> Side:
        order, sizes, before = self.orders[player], self.symmetry.sizes, self._before or self
        hands, items = self.spot.hands[player][order], self.items[player][order]
        cards = np.column_stack([self.symmetry.firsts[hands], np.full(len(order), 52)])
        shares = sizes[items, None] / np.column_stack([sizes[hands], np.ones(len(order))])
        chances = sizes[items] / before.symmetry.sizes[items]
        if self.dealt:
            # The players hold four of the cards that are left.
            chances *= before.symmetry.sizes[self.dealt[-1]] / (
                len(self.spot.deck(before.dealt)) - 4
            )
        return Side(
            cards.astype(np.uint8, order="C"),
            shares.astype(np.float32, order="C"),
            self.strengths(player)[order],
            self.classes[1 - player, items].astype(np.int32),
            before.classes[player, items].astype(np.uint32),
            chances.astype(np.float32),
        )
