"""Arithmetic on several runs at once, each in a lane of the processor's vector registers.

A round of one run is too short a chain of small loops for the compiler to vectorise, so kernels
play `LANES` runs side by side instead. Lanes never meet, so a run's digits do not depend on its
neighbours. Here a value of lanes is a NumPy vector, or for one run a quicker scalar. `lanes_kernel`
teaches Numba the same functions, with ``+ - * /`` and `abs`. Arrays without an axis of lanes have a
kernel compiled for scalars, with the same digits.
"""

from math import prod
from typing import Any

import numpy as np

from ludens.games.numbers import Floats

LANES = 4
# What a kernel over lanes `needs`.
INSTRUCTIONS = ("ludens.learning.lanes_kernel",)
_CACHE_LINE = 64


def lanes_for(runs: int) -> int:
    """The lanes that a kernel should use. Vectors cost about as much as two and a half scalars."""
    return LANES if runs > 2 else 1


def blank(*shape: int) -> Floats:
    """Zeros that start on a line of the cache, so that no vector lies across two."""
    room = np.zeros(prod(shape) + _CACHE_LINE // 8)
    start = -room.ctypes.data % _CACHE_LINE // 8
    return room[start : start + prod(shape)].reshape(shape)


def narrowed(array: Floats) -> Floats:
    """``[group, row, lane]`` as a kernel takes it: a single lane has no axis."""
    return array if array.shape[2] > 1 else array[..., 0]


def width(array: Floats) -> int:
    """The lanes of a `narrowed` array. Compiled, it is a constant."""
    return prod(array.shape[2:])


def in_lane(value: Any, lane: int) -> Any:
    return np.ravel(value)[lane]


def rows(array: Floats, group: int) -> Any:
    """``array[group]`` of a `narrowed` array.

    Compiled, it is a bare pointer that keeps nothing alive, so the array must be an argument. It
    then takes ``[row, lane]`` even if there is one lane.
    """
    return array[group]


def packed(rows: Any) -> Any:
    """The same numbers in full vectors, which for one run hold `LANES` rows each."""
    return rows.reshape(-1, LANES)


def gather(array: Floats, group: int, places: Any, offset: int) -> Any:
    """For each lane, the number at its own place in ``array[group, offset:]``."""
    return array[group, np.int64(places) + offset]


def gather_packed(array: Floats, group: int, places: Any, pack: int) -> Any:
    """A `packed` vector of the rows that `gather` gives for offsets from 0."""
    offsets = pack if np.ndim(places) else pack * LANES + np.arange(LANES)
    return array[group, np.int64(places) + offsets]


def above(first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """For each lane, `then` if ``first > second``, and else `otherwise`."""
    if isinstance(exceeds := first > second, np.ndarray):
        return np.where(exceeds, then, otherwise)
    return then if exceeds else otherwise


def exponential(power: Any) -> Any:
    """exp(x) for x ≤ 0. Compiled, it has 13 digits, and is 0 below 2⁻⁵⁰⁰."""
    return np.exp(power)
