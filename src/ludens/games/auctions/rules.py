"""The rules of a sealed-bid auction, and amounts from text such as ``4,3,1`` and ``0..1:0.05``.

Rules are worked in *scores*, bids times qualities. A bidder of quality q in a slot of c clicks gets
cq clicks, and pays for them c times a score, so it behaves as one of value qv bidding a score.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from ludens.games.labels import amount_label
from ludens.games.numbers import exact
from ludens.games.validation import distinct_labels
from ludens.results import Displayable
from ludens.results.values import number_text
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_BIDDERS, MAX_BIDS, MAX_SLOTS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import whole_number

# Whole numbers stay integers, with which Python is many times quicker.
Amount = int | Fraction
# The rivals who can affect a bidder, from the top: a score, whether it wins a tie, and how many
# make it. Only the last entry may stand for several, and at most one slot takes its price.
Rivals = tuple[tuple[Amount, bool, int], ...]

FIRST_PRICE = "first-price"
SECOND_PRICE = "second-price"
ALL_PAY = "all-pay"
GENERALISED = "generalised-second-price"
VCG = "vcg"
SINGLE_ITEM = (FIRST_PRICE, SECOND_PRICE, ALL_PAY)
FORMATS = (*SINGLE_ITEM, GENERALISED, VCG)
LOWEST_INDEX = "lowest-index"
RANDOM = "random"

_ALIASES = {"gsp": GENERALISED, "generalized-second-price": GENERALISED, "vickrey": SECOND_PRICE}
_RANGE = re.compile(r"(.+?)\.\.([^.:][^:]*)(?::(.+))?")
_THOUSANDS = re.compile(r"[0-9],0[0-9]")


@dataclass(frozen=True)
class Rules(Displayable):
    """Who wins and who pays.

    Attributes:
        reserve: A lower bid wins nothing and costs nothing. It is also the least price.
        clicks: What each slot is worth, from the top. A single item is one slot of one click.
    """

    format: str
    reserve: Amount = 0
    ties: str = LOWEST_INDEX
    clicks: tuple[Amount, ...] = (1,)

    @classmethod
    def read(cls, format: object, reserve: object, ties: object) -> "Rules":
        """The rules for one item, from what a user gave."""
        least = one_amount("The reserve", reserve or 0)
        return cls(format_named(format), least, choose("tie rule", ties, [LOWEST_INDEX, RANDOM]))

    @property
    def pays_own_bid(self) -> bool:
        return self.format in (FIRST_PRICE, ALL_PAY)

    def rivals(self, scores: Sequence[Amount]) -> list[Rivals]:
        """What each bidder faces."""
        slots, random = len(self.clicks), self.ties == RANDOM
        eligible = [i for i, score in enumerate(scores) if score >= self.reserve]
        eligible.sort(key=scores.__getitem__, reverse=True)
        leaders = eligible[: slots + 1]
        # Under random ties, every tied bidder dilutes the others' chances.
        tied = {i for i in eligible[slots + 1 :] if random and scores[i] == scores[leaders[slots]]}
        faced = []
        for i in range(len(scores)):
            rivals = [(scores[j], j < i and not random, 1) for j in leaders if j != i]
            if more := len(tied) - (i in tied):
                rivals.append((scores[leaders[slots]], False, more))
            faced.append(tuple(rivals))
        return faced

    def price(self, slot: int, rivals: Rivals) -> Amount:
        """The score that must be matched to take a slot."""
        return rivals[slot][0] if slot < len(rivals) else self.reserve

    def terms(self, rivals: Rivals, score: Amount, *, above: bool = False) -> tuple[Amount, Amount]:
        """The slot's clicks and the payment for a score, or for one just `above` it."""
        clicks = self.clicks
        if score < self.reserve:
            return 0, 0
        first = tied = 0
        for other, precedes, count in rivals:
            if other > score or (other == score and precedes and not above):
                first += count
            elif other == score and not above and self.ties == RANDOM:
                tied += count
            else:
                break
        won: Amount = 0
        paid: Amount = 0
        for slot in range(first, min(first + tied + 1, len(clicks))):
            won += clicks[slot]
            if self.format == VCG:
                drops = enumerate(pairwise((*clicks[slot:], 0)), slot)
                paid += sum((upper - lower) * self.price(s, rivals) for s, (upper, lower) in drops)
            else:
                unit = score if self.format == FIRST_PRICE else self.price(slot, rivals)
                paid += clicks[slot] * unit
        if tied:
            won, paid = Fraction(won, tied + 1), Fraction(paid, tied + 1)
        return won, score if self.format == ALL_PAY else paid


def format_named(name: object, *others: str) -> str:
    return choose("format", _ALIASES.get(plain_name(str(name)), name), [*FORMATS, *others])


def for_each_bidder(given: Sequence[Any], bidders: object) -> list[Any]:
    """The bidders' values, given one each or one for all."""
    if bidders is not None:
        bidders = whole_number("The number of bidders", bidders, 2, MAX_BIDDERS)
    if len(given) == 1:
        return [*given] * (bidders or 2)
    if bidders not in (None, len(given)):
        raise InputError(
            f"There are {bidders:,} bidders but {len(given):,} values. Give one each, or one for "
            "all. A sample for all is written sample:1,2,3, or in Python as a list within a list."
        )
    return list(given)


def bidder_names(given: Iterable[object] | None, count: int) -> tuple[str, ...]:
    numbered = (f"Bidder {number}" for number in range(1, count + 1))
    return distinct_labels(numbered if given is None else given, count, "the bidders")


def amount(number: Amount) -> Amount:
    """The number, as an integer if it is whole."""
    return number.numerator if number.denominator == 1 else number


def shown(number: Amount | float) -> str:
    """An amount of money for reading."""
    return number_text(number, decimal=True)


def one_amount(name: str, value: object) -> Amount:
    """An exact number of at least 0. `name` opens the message, as in ``"The reserve"``."""
    try:
        number = exact(value)
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None
    if number < 0:
        raise InputError(f"{name} cannot be negative, as {shown(number)} is.")
    return amount(number)


def amounts(name: str, given: Any, most: int) -> tuple[Amount, ...]:
    """At least one and at most `most` exact numbers, none of them negative."""
    too_many = InputError(f"{name}: there are more than the limit of {most:,}.")
    if isinstance(given, Mapping):
        raise InputError(f"{name} must be a list of numbers, not a mapping.")
    if isinstance(given, str):
        if _THOUSANDS.search(given):
            raise InputError(f"{name}: write {quoted(given)} without thousands separators.")
        given = re.sub(r" ?(\.\.|:) ?", r"\1", given)
        given = re.split(r"\s*[,;]\s*|\s+", given.strip("[]() \t").removesuffix(","))
    elif not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        given = [given]
    elif isinstance(given, Sequence) and given[most : most + 1]:
        raise too_many
    found: list[Amount] = []
    for item in islice(given, most + 1):
        if isinstance(item, str) and (span := _RANGE.fullmatch(item)):
            first, last, step = (one_amount(name, part) for part in span.groups("1"))
            if not step or last < first or (last - first) % step:
                raise InputError(
                    f"{name}: {quoted(item)} does not climb to its end in steps of {shown(step)}. "
                    "Write a range as 0..5, or with a step as 0..1:0.05."
                )
            if len(found) + (count := (last - first) // step + 1) > most:
                raise too_many
            found += (amount(first + step * position) for position in range(count))
        else:
            found.append(one_amount(name, item))
    if len(found) > most:
        raise too_many
    if not found:
        raise InputError(f"{name}: there are none.")
    return tuple(found)


def bid_grid(given: Any) -> tuple[Amount, ...]:
    """The permitted bids, in ascending order."""
    return tuple(sorted(set(amounts("The bids", given, MAX_BIDS))))


def grid_text(grid: Sequence[Amount] | None) -> str | list[str] | None:
    """What `bid_grid` reads back."""
    if grid is None:
        return None
    steps = {upper - lower for lower, upper in pairwise(grid)}
    if len(grid) < 3 or len(steps) > 1:
        return [*map(amount_label, grid)]
    return "{}..{}:{}".format(*map(amount_label, (grid[0], grid[-1], *steps))).removesuffix(":1")


def click_rates(given: Any) -> tuple[Amount, ...]:
    """The clicks of each slot that gets any, from the top of the page."""
    rates = amounts("The click rates", given, MAX_SLOTS)
    for slot, (upper, lower) in enumerate(pairwise(rates), 1):
        if lower > upper:
            raise InputError(
                f"Click rates cannot rise down the page, but slot {slot + 1} has {shown(lower)} "
                f"and slot {slot} only {shown(upper)}. List them from the top."
            )
    if not rates[0]:
        raise InputError("The click rates are all 0, so there is nothing to sell.")
    return tuple(rate for rate in rates if rate)
