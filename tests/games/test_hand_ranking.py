from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import numpy as np
import pytest

from ludens.games.holdem.ranking import hand_strengths

SHAPES = {(2, 1, 1, 1): 1, (2, 2, 1): 2, (3, 1, 1): 3, (3, 2): 6, (4, 1): 7}
# From a high card up to a straight flush: the hands of five cards, and those that differ in worth.
HANDS = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]
DISTINCT = [1_277, 2_860, 858, 858, 10, 1_277, 156, 156, 10]


def five(cards):
    """The class of five cards, and their ranks in the order that breaks ties."""
    counts = Counter(card // 4 for card in cards)
    shape, ranks = zip(
        *sorted(((n, rank) for rank, n in counts.items()), reverse=True), strict=True
    )
    if shape in SHAPES:
        return SHAPES[shape], ranks
    ranks = (3, 2, 1, 0, -1) if ranks == (12, 3, 2, 1, 0) else ranks
    is_straight, is_flush = ranks[0] - ranks[4] == 4, len({card % 4 for card in cards}) == 1
    return min(4 * is_straight + 5 * is_flush, 8), ranks


@cache
def best_five(cards):
    return max(map(five, combinations(cards, 5)))


def test_the_classes_have_their_published_sizes():
    hands, ways = [], []
    for ranks in combinations_with_replacement(range(13), 5):
        counts = Counter(ranks).values()
        if len(counts) == 5:
            hands.append([4 * rank for rank in ranks])
            ways.append(4)
        if len(counts) > 1:
            hands.append([4 * rank + place % 4 for place, rank in enumerate(ranks)])
            ways.append(prod(comb(4, n) for n in counts) - 4 * (len(counts) == 5))
    _, places = np.unique(hand_strengths(np.array(hands)), return_inverse=True)
    ends = np.cumsum(DISTINCT)
    assert places.max() + 1 == ends[-1]
    assert np.bincount(ends.searchsorted(places, "right"), ways).tolist() == HANDS


@pytest.mark.parametrize(
    "deck",
    [range(52), range(16), [*range(0, 28, 2), 48, 50]],
    ids=["whole", "four ranks", "two suits"],
)
def test_seven_cards_rank_as_their_best_five(deck):
    hands = np.random.default_rng(1).permuted(np.tile(deck, (500, 1)), axis=1)[:, :7]
    plain = [best_five(tuple(hand)) for hand in hands.tolist()]
    places = {worth: place for place, worth in enumerate(sorted(set(plain)))}
    found = np.unique(hand_strengths(hands), return_inverse=True)[1]
    assert found.tolist() == [places[worth] for worth in plain]
