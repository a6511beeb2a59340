"""Arrays of small fractions over one denominator, on which most operations are exact and quick."""

from collections.abc import Sequence
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from ludens.games.formulas.formula import COMPARISONS, Formula

_LARGEST = 2**60


class Scaled(NamedTuple):
    """``tops / bottom``, in 64-bit integers. No top is further from zero than `most`."""

    tops: Any
    bottom: int
    most: int


def scaled(values: Sequence[Formula]) -> Scaled | None:
    """None unless they are all numbers, and small enough."""
    bottom = 1
    for own in values:
        if not own.is_number or (bottom := lcm(bottom, int(own.value.q))) > _LARGEST:
            return None
    tops = [int(own.value * bottom) for own in values]
    most = max(map(abs, tops))
    return Scaled(np.array(tops, np.int64), bottom, most) if most <= _LARGEST else None


def applied_to_scaled(operation: str, parts: Sequence[Scaled]) -> Scaled | None:
    """None if the operation may leave the fractions, or 64 bits."""
    first, last = parts[0], parts[-1]
    if operation == "abs":
        return first._replace(tops=np.abs(first.tops))
    if operation in ("and", "or", "not"):
        holds = first.tops != 0, last.tops != 0
        joined = holds[0] & holds[1] if operation == "and" else holds[0] | holds[1]
        return _truths(~joined if operation == "not" else joined)
    if operation == "/" and (top := int(np.max(last.tops))) and top == np.min(last.tops):
        return _product(first, Scaled(np.sign(top) * last.bottom, abs(top), last.bottom))
    if operation == "^" and np.ndim(last.tops) == 0 and last.tops == 2 * last.bottom:
        return _product(first, first)
    if operation == "*":
        return _product(first, last)
    if operation not in ("+", "min", "max", "if", *COMPARISONS):
        return None
    bottom = lcm(parts[-2].bottom, last.bottom)
    sizes = [own.most * (bottom // own.bottom) for own in parts[-2:]]
    if max(bottom, most := sum(sizes) if operation == "+" else max(sizes)) > _LARGEST:
        return None
    left, right = (
        own.tops if own.bottom == bottom else own.tops * (bottom // own.bottom)
        for own in parts[-2:]
    )
    if operation in COMPARISONS:
        return _truths(COMPARISONS[operation](left, right))
    if operation == "if":
        return Scaled(np.where(first.tops, left, right), bottom, most)
    join = {"+": np.add, "min": np.minimum, "max": np.maximum}[operation]
    return Scaled(join(left, right), bottom, most)


def _truths(holds: Any) -> Scaled:
    return Scaled(np.asarray(holds, np.int64), 1, 1)


def _product(first: Scaled, second: Scaled) -> Scaled | None:
    bottom, most = first.bottom * second.bottom, first.most * second.most
    return Scaled(first.tops * second.tops, bottom, most) if max(bottom, most) <= _LARGEST else None
