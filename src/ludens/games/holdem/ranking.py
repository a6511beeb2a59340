"""The strength of poker hands, many at once. A set of ranks is 13 bits, with the ace highest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ranks = NDArray[np.int32]

_SETS = np.arange(1 << 14, dtype=np.int32)
_HIGHEST = ((1 << np.frexp(_SETS)[1]) >> 1).astype(np.int32)


def hand_strengths(cards: NDArray[Any]) -> Ranks:
    """A positive number for the best five of each row's five to seven cards. Higher is better.

    Its bits hold the class of the hand, then the ranks that make it, and then the kickers.
    """
    held = np.bitwise_or.reduce(1 << cards.astype(np.int64) % 4 * 13 + cards // 4, axis=1)
    ones, twos, threes, fours, suited = np.zeros((5, len(cards)), np.int32)
    for suit in range(4):
        ranks = (held >> 13 * suit & 0x1FFF).astype(np.int32)
        fours |= threes & ranks
        threes |= twos & ranks
        twos |= ones & ranks
        ones |= ranks
        suited |= ranks * (np.bitwise_count(ranks) >= 5)
    three, pairs = _HIGHEST[threes], _top(twos, 2)
    # From a high card up to a straight flush. A class that is not held is made of no ranks.
    classes: list[tuple[Ranks, Ranks | int]] = [
        (_top(ones, 5), 0),
        (twos, _top(ones ^ twos, 3)),
        (pairs * (np.bitwise_count(pairs) == 2), _HIGHEST[ones ^ pairs]),
        (three, _top(ones ^ three, 2)),
        (_straight(ones), 0),
        (_top(suited, 5), 0),
        (three * (twos != three), _HIGHEST[twos ^ three]),
        (fours, _HIGHEST[ones ^ fours]),
        (_straight(suited), 0),
    ]
    scores = [(made > 0) * (k << 26 | made << 13 | rest) for k, (made, rest) in enumerate(classes)]
    return np.max(scores, axis=0)


def _top(ranks: Ranks, count: int) -> Ranks:
    rest = ranks
    for _ in range(count):
        rest = rest ^ _HIGHEST[rest]
    return ranks ^ rest


def _straight(ranks: Ranks) -> Ranks:
    """One bit that grows with the best straight, or none. The ace also counts as lowest."""
    row = ranks << 1 | ranks >> 12
    return _HIGHEST[row & row >> 1 & row >> 2 & row >> 3 & row >> 4]
