"""Cards, boards and ranges in the usual notation. A card is 4 times its rank plus its suit."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from ludens.games.numbers import exact_share
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_RANGE_CHARACTERS

RANKS, SUITS = "23456789TJQKA", "cdhs"
# The higher card first.
Hand = tuple[int, int]

_CLASS = rf"([{RANKS}])([{RANKS}])([SO]?)"
_CARD = rf"[{RANKS}][CDHS]"
_SPELLINGS = str.maketrans("♣♦♥♠–", "CDHS-")


def card_text(card: int) -> str:
    return RANKS[card // 4] + SUITS[card % 4]


def hand_text(hand: Hand) -> str:
    return "".join(map(card_text, hand))


def grid_place(hand: Hand) -> tuple[int, int]:
    """The row and column in the 13x13 grid: aces first, and suited hands above the diagonal."""
    high, low = 12 - hand[0] // 4, 12 - hand[1] // 4
    return (high, low) if hand[0] % 4 == hand[1] % 4 else (low, high)


def grid_label(row: int, column: int) -> str:
    high, low = RANKS[12 - min(row, column)], RANKS[12 - max(row, column)]
    return high + low + ("" if row == column else "s" if row < column else "o")


def _plain(text: str) -> str:
    return text.upper().translate(_SPELLINGS).replace("10", "T")


def read_cards(text: str) -> list[int]:
    """Different cards, written as in ``Ks 7d 2c 9h`` with or without spaces or commas."""
    cards: list[int] = []
    for written in re.findall("..?", re.sub(r"[\s,]", "", _plain(text))):
        if not re.fullmatch(_CARD, written):
            raise InputError(f"{quoted(written)} is not a card such as Ks or Td")
        card = 4 * RANKS.index(written[0]) + SUITS.index(written[1].lower())
        if card in cards:
            raise InputError(f"the card {card_text(card)} appears twice")
        cards.append(card)
    return cards


def read_range(text: str) -> dict[Hand, float]:
    """The weight of each hand in a range such as ``QQ+,AKs,A5s:0.5``. A later item overrides."""
    MAX_RANGE_CHARACTERS.require(len(text))
    if doubtful := re.search(r":0,\d+(?![\w+:-])", text):
        advice = "write a decimal point, or a space if the comma ends the item"
        raise InputError(f"in {quoted(doubtful[0])}, {advice}")
    # By name, so that repeating a wide item costs no more than giving it once.
    items: dict[str, tuple[list[Hand], float]] = {}
    tight = re.sub(r" ?([:–-]) ?", r"\1", " ".join(text.split()))
    for item in filter(None, re.split("[,; ]", tight)):
        typed, colon, share = item.partition(":")
        name = _plain(typed)
        try:
            weight = float(exact_share(share)) if colon else 1.0
            if not 0 <= weight <= 1:
                raise InputError("a weight lies between 0 and 1, or is a percentage such as 50%")
            items[name] = items.pop(name)[0] if name in items else list(_hands(name)), weight
        except InputError as error:
            raise InputError(f"in {quoted(item)}, {error}") from None
    weights = {hand: weight for hands, weight in items.values() for hand in hands}
    return {hand: weight for hand, weight in weights.items() if weight}


def _hands(name: str) -> Iterator[Hand]:
    if name in ("ANY", "ALL", "RANDOM", "T0%"):  # The last is how 100% arrives.
        yield from combinations(range(51, -1, -1), 2)
    elif re.fullmatch(_CARD * 2, name):
        low, high = sorted(read_cards(name))
        yield high, low
    elif match := re.fullmatch(rf"{_CLASS}(?:(\+)|-{_CLASS})?", name):
        for high, low in _ranks(match):
            for first, second in product(range(4), repeat=2):
                suited = first == second
                if 4 * high + first > 4 * low + second and match[3] in ("", "OS"[suited]):
                    yield 4 * high + first, 4 * low + second
    else:
        raise InputError("expected hands such as QQ+, AKs, A2s-A5s or AhKh")


def _ranks(match: re.Match[str]) -> list[tuple[int, int]]:
    low, high = sorted(map(RANKS.index, match.group(1, 2)))
    if low == high and match[3]:
        raise InputError("a pair is neither suited nor offsuit")
    if match[4] and high - low <= 1:
        # With no room for the lower card to rise alone, both do.
        return [(r + high - low, r) for r in range(low, 13 - high + low)]
    if match[4]:
        return [(high, r) for r in range(low, high)]
    if not match[5]:
        return [(high, low)]
    other_low, other_high = sorted(map(RANKS.index, match.group(5, 6)))
    lows = range(min(low, other_low), max(low, other_low) + 1)
    if match[3] == match[7] and high - low == other_high - other_low:
        return [(r + high - low, r) for r in lows]
    if match[3] == match[7] and high == other_high > lows[-1]:
        return [(high, r) for r in lows]
    raise InputError(
        "both ends of a span need the same suffix, and either the same high card, as in A2s-A5s, "
        "or the same gap, as in T9s-65s"
    )
