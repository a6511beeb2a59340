"""The chance in a match, which depends on the seed, the two names and the sample alone.

A match has a stream of its own. Counter ``6 * round + 2 * stage + player`` decides a move as it is
chosen, played and seen, counter -1 the length, and counters -2 and -3 the players' own dice. So
matches come out the same whether they are played one at a time or side by side.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.runtime.random_kernel import random_bits, random_uniform
from ludens.runtime.streams import stream_key

Keys = NDArray[np.uint64]
Counts = NDArray[np.int64]

_LONGEST = 2**62


def match_keys(seed: int, names: Sequence[str], samples: range) -> Keys:
    key = np.uint64(stream_key(seed, "match", *names))
    return random_bits.plain(key, np.arange(samples.start, samples.stop))


def match_lengths(keys: Keys, conditions: Conditions) -> Counts:
    if conditions.rounds or conditions.continuation in (0, 1):
        return np.full(len(keys), conditions.horizon or _LONGEST)
    more = np.log1p(-random_uniform.plain(keys, -1)) / np.log(conditions.continuation)
    return 1 + np.minimum(more, _LONGEST).astype(np.int64)


def dice_seeds(keys: Keys) -> Keys:
    """``[match, player]``, of 32 bits."""
    return random_bits.plain(keys[:, None], np.array([-2, -3])) >> np.uint64(32)


def uniforms(keys: Keys, rounds: range, stage: int) -> Floats:
    """``[round, player, match]``, for choices at stage 0, noise at 1 and misperception at 2."""
    counters = 6 * np.arange(rounds.start, rounds.stop)[:, None] + (2 * stage, 2 * stage + 1)
    return random_uniform.plain(keys, counters[..., None])


def mistakes(keys: Keys, rounds: range, stage: int, conditions: Conditions) -> NDArray[Any] | None:
    """``[round, player, match]``: how many places further a move comes out, if any can."""
    if not (rate := conditions.noise if stage == 1 else conditions.misperception):
        return None
    draws, shape = uniforms(keys, rounds, stage), conditions.game.shape
    if max(shape) <= 2:
        return (draws < rate).view(np.int8)
    others = np.array(shape)[:, None] - 1
    return (draws < rate) * (1 + (np.minimum(draws, rate) / rate * others).astype(np.int64))
