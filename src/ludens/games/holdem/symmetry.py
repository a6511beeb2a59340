"""Cards and hands that play alike, and so need to be solved only once.

Two suits play alike if exchanging them changes neither the board nor a range. So do two cards of
one rank, on the same terms, if neither suit can make a flush. Such exchanges generate a group,
whose orbits are the classes of cards and of hands.

On Ks 7s 2s 9s, for example, 22 rivers stand for all 48. Nothing is approximated.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ludens.games.holdem.spot import Spot

Indices = NDArray[np.intp]

# Cards are the items from 0 to 51, and all possible hands follow them.
_HANDS = np.array(list(combinations(range(52), 2)))
_ITEMS = np.zeros((52, 52), np.intp)
_ITEMS[*_HANDS.T] = _ITEMS.T[*_HANDS.T] = 52 + np.arange(len(_HANDS))
ITEMS = 52 + len(_HANDS)


def items_of(hands: NDArray[np.uint8]) -> Indices:
    return _ITEMS[*hands.T]


def places_of(items: Indices) -> Indices:
    """For every item, its position among these, or -1."""
    places = np.full(ITEMS, -1)
    places[items] = np.arange(len(items))
    return places


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A group, by exchanges that generate it, as ``[exchange, item]``."""

    exchanges: Indices

    @classmethod
    def of(cls, spot: Spot) -> "Symmetry":
        suited = np.bincount(np.array(spot.board) % 4, minlength=4)
        is_idle, exchanges = suited + 5 - len(spot.board) < 3, []
        for pair in combinations(range(4), 2):
            for ranks in [slice(None), *range(13 * is_idle[[*pair]].all())]:
                cards = np.arange(52).reshape(13, 4)
                cards[ranks, pair] = cards[ranks, pair[::-1]]
                exchanges.append(cards.ravel())
        moved = np.array(exchanges)
        moved = np.hstack([moved, _ITEMS[moved[:, _HANDS[:, 0]], moved[:, _HANDS[:, 1]]]])
        marks = np.zeros((2, ITEMS))
        marks[:, spot.board] = 1
        for own, hands, weights in zip(marks, spot.hands, spot.weights, strict=True):
            own[items_of(hands)] = weights
        return cls(moved[np.all([(own[moved] == own).all(axis=1) for own in marks], axis=0)])

    @cached_property
    def firsts(self) -> Indices:
        """For each item, the first of its class."""
        firsts = np.arange(ITEMS)
        while (firsts > (lower := firsts[self.exchanges].min(axis=0, initial=ITEMS))).any():
            firsts = np.minimum(firsts, lower)
        return firsts

    @cached_property
    def sizes(self) -> Indices:
        """For each item, how many its class has."""
        return np.bincount(self.firsts)[self.firsts]

    def fixing(self, card: int) -> "Symmetry":
        """What is left once a card is dealt."""
        stays = self.exchanges[:, card] == card
        return self if stays.all() else Symmetry(self.exchanges[stays])

    def to_first(self, card: int) -> Indices:
        """A member of the group that takes a card to the first of its class."""
        return self._to_firsts[card]

    @cached_property
    def _to_firsts(self) -> dict[int, Indices]:
        found = dict.fromkeys(queue := np.unique(self.firsts[:52]).tolist(), np.arange(ITEMS))
        for card in queue:
            for exchange in self.exchanges[self.exchanges[:, card] != card]:
                if (other := exchange.item(card)) not in found:
                    found[other] = found[card][exchange]
                    queue.append(other)
        return found
