"""The numbers that labels stand for, as in ``5``, ``0,25`` or ``Offer 5``, and the reverse."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from ludens.games.numbers import exact
from ludens.results.values import exact_text, number_text
from ludens.runtime.errors import InputError

# A digit that is joined to a letter, as in A1, is part of a name.
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:/\d+)?")
_IN_FULL = {"cooperate": "C", "defect": "D"}


@lru_cache(10_000)
def number_in(text: str) -> Fraction | None:
    """The number that the whole text is. A comma is a decimal mark unless it may mark thousands."""
    try:
        return exact(re.sub(r"^(-?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", text))
    except InputError:
        return None


@lru_cache(10_000)
def words_and_numbers(text: str) -> tuple[str, tuple[Fraction, ...]]:
    """The words run together in lower case, and each number."""
    if (number := number_in(text)) is not None:
        return "", (number,)
    numbers = [number_in(own) for own in _NUMBER.findall(text)]
    words = re.sub(r"[\W_]", "", _NUMBER.sub("", text)).casefold()
    return words, tuple(own for own in numbers if own is not None)


def amounts_in(labels: Sequence[str]) -> list[float] | None:
    """The number in each label, if all are the same words around one number."""
    parts = list(map(words_and_numbers, labels))
    if len({words for words, _ in parts}) > 1 or any(len(own) != 1 for _, own in parts):
        return None
    return [float(own[0]) for _, own in parts]


def only_count(labels: Sequence[str]) -> bool:
    """Whether the labels are 1, 2, 3 and so on, as those of a game that was given none."""
    return {*labels} == {str(number + 1) for number in range(len(labels))}


def spells_out(text: str, label: str) -> bool:
    """Whether the text is the word for C or D."""
    return _IN_FULL.get(text.casefold()) == label


def amount_label(amount: Fraction | int) -> str:
    """A number in a label: as a decimal where that is exact, and never rounded."""
    text = number_text(amount, decimal=True)
    return exact_text(Fraction(amount)) if "≈" in text else text
