"""Which amounts catch the eye, when a decision is among many numbers."""

from collections.abc import Sequence

import numpy as np

from ludens.games.numbers import Floats, Integers

SALIENT = ("round", "rounder", "lowest", "highest", "middle")
# Among fewer, every amount is looked at.
LEAST_AMOUNTS = 8
# A number is round if it is a multiple of a round step that cuts the range into so many parts.
_PARTS = (20, 5)


def salience(amounts: Sequence[Sequence[float] | None], sizes: Integers) -> dict[str, Floats]:
    """Marks for each move, given each decision's amounts if it has any."""
    marks = [
        np.zeros((len(SALIENT), size))
        if own is None or size < LEAST_AMOUNTS
        else _marks(np.array(own))
        for own, size in zip(amounts, sizes, strict=True)
    ]
    return dict(zip(SALIENT, np.hstack(marks), strict=True))


def round_step(width: float, parts: int, digits: Sequence[float] = (1, 5)) -> float:
    """The least round number that cuts the width into at most so many parts."""
    power = int(np.floor(np.log10(width / parts)))
    steps = (float(f"{digit}e{own}") for own in (power, power + 1) for digit in digits)
    return next(step for step in steps if width / step <= parts * (1 + 1e-9))


def round_numbers(low: float, high: float, parts: int) -> Floats:
    """The ends of a range, and the multiples of a round step between them."""
    if low == high:
        return np.array([low])
    step = round_step(high - low, parts, (1, 5) if parts >= 50 else (1, 2, 2.5, 5))
    inner = range(int(np.ceil(low / step + 1e-6)), int(np.floor(high / step - 1e-6)) + 1)
    return np.array([low, *(float(f"{k * step:.14g}") for k in inner), high])


def _marks(amounts: Floats) -> Floats:
    """A mark is larger the fewer have it, so that a finer grid leaves their share much the same."""
    low, high = amounts.min(), amounts.max()
    if low == high:
        return np.zeros((len(SALIENT), len(amounts)))
    multiples = [amounts / round_step(high - low, parts) for parts in _PARTS]
    places = (amounts - low) / (high - low)
    misses = [*(own - own.round() for own in multiples), places, places - 1, places - 0.5]
    marked = np.abs(misses) < 1e-9
    return marked * np.log(len(amounts) / np.maximum(marked.sum(axis=1, keepdims=True), 1))
