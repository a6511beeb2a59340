"""Millions of payoffs from text and to text, exactly, at the speed their spelling allows."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.decimals import floats_meaning
from ludens.games.numbers import (
    FEW_DECIMALS,
    exact,
    narrowed,
    over_common_denominator,
    over_power_of_ten,
)
from ludens.results.values import exact_text
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_DIGITS, MAX_EXPONENT

_NOT_IN_DECIMALS = re.compile(r"[^0-9.eE+-]")
# Spellings that are within every limit, and so need none of the checks that `exact` makes.
_SAFE_DECIMAL = re.compile(
    r"[+-]?(?=\.?[0-9])[0-9]{0,99}(?:\.([0-9]{0,99}))?(?:[eE]([+-]?[0-9]{1,2}))?"
)
_SAFE_RATIO = re.compile(r"([+-]?[0-9]{1,99})/([1-9][0-9]{0,99})")
# A decimal this short is the shortest one of its float.
_SHORT = 15
_MAX_PLACES = 20
# So few that the arrays of one batch stay in the processor's cache.
_DECIMALS_AT_ONCE = 8_192
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_EXPONENTS_APART = bytes.maketrans(b"eE", b"  ")


def read_numbers(texts: Sequence[str], place: Callable[[int], str]) -> tuple[NDArray[Any], int]:
    """Numerators and their denominator, or floats that mean the same and 1, for `game_over`.

    Args:
        place: Names the place of the text at a position, for messages.
    """
    if many := read_decimals(texts):
        return many
    letters = "".join(texts)
    if not _NOT_IN_DECIMALS.search(letters):
        with suppress(ValueError, OverflowError):
            return narrowed(np.fromiter(map(int, texts), np.int64, len(texts))), 1
        with suppress(ValueError):
            floats = np.fromiter(map(float, texts), np.float64, len(texts))
            short = max(map(len, texts)) <= _SHORT and "e" not in letters.lower()
            if np.abs(floats).max() < 10.0**MAX_EXPONENT and (
                short or all(map(_is_shortest, texts, floats.tolist()))
            ):
                return floats, 1
    positions = {text: position for position, text in enumerate(dict.fromkeys(texts))}
    distinct = np.empty(len(positions), dtype=object)
    for text, position in positions.items():
        try:
            distinct[position] = _number(text)
        except InputError as error:
            raise InputError(f"{place(texts.index(text))}: {error}.") from None
    return over_common_denominator(distinct[[positions[text] for text in texts]])


def read_decimals(texts: Sequence[str]) -> tuple[NDArray[Any], int] | None:
    """As `read_numbers`, or None unless the texts are many and all spelled as programs do."""
    if len(texts) <= FEW_DECIMALS:
        return None
    batches, patterns = [], _Patterns()
    try:
        for start in range(0, len(texts), _DECIMALS_AT_ONCE):
            batches.append(_decimals(texts[start : start + _DECIMALS_AT_ONCE], patterns))
    except ValueError:
        return None
    if any(pattern.strip(b"+-0") for pattern in patterns):
        floats = []
        for digits, exponents, negative in batches:
            if digits.dtype == object or (sizes := floats_meaning(digits, exponents)) is None:
                break
            floats.append(np.where(negative, -sizes, sizes))
        else:
            return np.concatenate(floats), 1
    return over_power_of_ten(*map(np.concatenate, zip(*batches, strict=True)))


class _Patterns(dict[bytes, int]):
    """Numbers with 0 for every digit. A million numbers have only a few, so each is parsed once.

    Attributes:
        parsed: At a pattern's position, its sign, that of its exponent or else 0, and its places.
    """

    def __init__(self) -> None:
        self.parsed: list[tuple[int, ...]] = []

    def __missing__(self, pattern: bytes) -> int:
        if not (found := _SAFE_DECIMAL.fullmatch(pattern.decode())):
            raise ValueError(pattern)
        signs = [-1 if text.startswith("-") else bool(text) for text in (found[0], found[2] or "")]
        self.parsed.append((*signs, len(found[1] or "")))
        return self.setdefault(pattern, len(self))


def _decimals(texts: Sequence[str], patterns: _Patterns) -> tuple[NDArray[Any], ...]:
    """The digits, the exponents, and which are negative. Raises `ValueError` for other text."""
    line = "\n".join(texts).encode("ascii")
    zeroed = line.translate(_AS_ZEROS).split(b"\n")
    if len(zeroed) != len(texts):
        raise ValueError("A text has several lines.")
    positions = np.fromiter(map(patterns.__getitem__, zeroed), np.intp, len(texts))
    signs, exponent_signs, places = np.array(patterns.parsed).T.take(positions, axis=1)
    bare = line.translate(_EXPONENTS_APART, b".+-")
    whole = np.fromstring(bare, np.uint64, sep=" ")
    if whole.max() >= 10**19:  # Longer numbers are read as the greatest that fits.
        whole = np.array(list(map(int, bare.split())), object)
    lasts = np.cumsum(1 + np.abs(exponent_signs)) - 1
    exponents = (whole[lasts] * (exponent_signs != 0)).astype(np.int64) * exponent_signs - places
    return whole[lasts - np.abs(exponent_signs)], exponents, signs < 0


def _is_shortest(text: str, value: float) -> bool:
    return repr(value) == text or (len(text) <= _SHORT and "e" not in text.lower())


def _number(text: str) -> Decimal | Fraction:
    if _SAFE_DECIMAL.fullmatch(text):
        return Decimal(text)
    if ratio := _SAFE_RATIO.fullmatch(text):
        return Fraction(int(ratio[1]), int(ratio[2]))
    return exact(text)


def game_over(values: NDArray[Any], denominator: int, **labels: Any) -> NormalForm:
    """The game whose payoffs are what `read_numbers` returned, once they are arranged."""
    if values.dtype.kind == "f":
        return NormalForm(values, **labels)
    return NormalForm.from_checked(values, denominator, **labels)


class Numbers:
    """Reads a table's payoffs and makes its game. `lettered.Formulas` does so if it has letters."""

    read = staticmethod(read_numbers)
    game = staticmethod(game_over)


def payoff_texts(game: NormalForm) -> NDArray[Any]:
    """The payoffs as exact integers, decimals or fractions. Gambit reads no exponents."""
    values = game.comparable
    flat = values.ravel().tolist()
    if values.dtype.kind == "f":
        texts = [_float_text(value) for value in flat]
    else:
        spelled = {top: ratio_text(top, game.denominator) for top in set(flat)}
        if max(map(len, spelled.values())) > MAX_DIGITS:
            raise InputError(f"A payoff has over {MAX_DIGITS:,} digits, too many for a file.")
        texts = [spelled[top] for top in flat]
    return np.array(texts, dtype=object).reshape(values.shape)


def _float_text(value: float) -> str:
    text = repr(value + 0.0)
    return format(Decimal(text), "f") if "e" in text else text.removesuffix(".0")


def ratio_text(top: int, bottom: int) -> str:
    number = Fraction(top, bottom)
    if number.denominator == 1 or 10**_MAX_PLACES % number.denominator:
        return exact_text(number)
    whole, part = divmod(int(abs(number) * 10**_MAX_PLACES), 10**_MAX_PLACES)
    return f"{'-' if top < 0 else ''}{whole}.{part:0{_MAX_PLACES}}".rstrip("0")
