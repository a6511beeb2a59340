"""Lists of amounts, from Python or from text such as ``4,3,1`` and ``0..1:0.05``."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise
from typing import Any

from ludens.equilibria.auctions.rules import Amount, amount, shown
from ludens.games.numbers import exact
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_BIDS, MAX_SLOTS

_RANGE = re.compile(r"(.+?)\.\.([^.:][^:]*)(?::(.+))?")
_THOUSANDS = re.compile(r"[0-9],0[0-9]")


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
