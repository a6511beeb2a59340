"""Relations between players as bit matrices, 64 pairs to a word."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.societies.engine import bits_kernel
from ludens.runtime.jit import loaded

Words = NDArray[np.uint64]
ONES = ~np.uint64(0)
# Up to so many players, NumPy on unpacked bits costs less than loading Numba.
FEW_PLAYERS = 128
# A power of two, so that the low bits of a random word pick a gap.
_GAPS = 1024


def _is_plain(players: int) -> bool:
    """Once Numba is loaded, the kernels are the quicker at any size."""
    return players <= FEW_PLAYERS and not loaded()


@lru_cache(maxsize=8)
def _flip(players: int) -> Any:
    return bits_kernel.flip.often(100 + players**2)


def words_for(players: int) -> int:
    return -(-players // 64)


def pack(truths: NDArray[Any]) -> Words:
    """Truth values as words along the last axis, padded with zeros."""
    packed = np.zeros((*truths.shape[:-1], 8 * words_for(truths.shape[-1])), np.uint8)
    packed[..., : -(-truths.shape[-1] // 8)] = np.packbits(truths, axis=-1, bitorder="little")
    return packed.view("<u8")


def unpack(words: Words, count: int) -> NDArray[np.uint8]:
    """The first `count` bits along the last axis, as zeros and ones."""
    # A deep rule's table has more axes than unpackbits takes.
    rows = np.ascontiguousarray(words).view(np.uint8).reshape(-1, 8 * words.shape[-1])
    bits = np.unpackbits(rows, axis=-1, count=count, bitorder="little")
    return bits.reshape(*words.shape[:-1], count)


def identity(rows: range, players: int) -> Words:
    """Some rows of the relation that links each player to itself."""
    words = np.zeros((len(rows), words_for(players)), np.uint64)
    own = np.arange(rows.start, rows.stop, dtype=np.uint64)
    words[np.arange(len(rows)), own >> np.uint64(6)] = np.uint64(1) << (own & np.uint64(63))
    return words


def transposed(words: Words) -> Words:
    """A square relation, or a stack of them, with its two players exchanged."""
    players = words.shape[-2]
    if _is_plain(players):
        return pack(unpack(words, players).swapaxes(-1, -2))
    result = np.empty_like(words)
    shape = -1, players, words.shape[-1]
    bits_kernel.transpose(words.reshape(shape), result.reshape(shape))
    return result


def union(table: Words, chosen: Words) -> Words:
    """The union of a matrix's rows whose bits are set in `chosen`."""
    if _is_plain(len(table)):
        return np.bitwise_or.reduce(table[unpack(chosen, len(table)) == 1], axis=0)
    result = np.zeros(table.shape[1], np.uint64)
    bits_kernel.unite(np.ascontiguousarray(table), np.ascontiguousarray(chosen), result)
    return result


def flipped(words: Words, chance: float, key: int) -> Words:
    """A copy of a square relation in which each pair's bit is flipped with the given chance.

    The diagonal and the padding are cleared, in `words` too.
    """
    result = np.empty_like(words)
    _flip(len(words))(words.ravel(), len(words), *gap_table(chance), np.uint64(key), result.ravel())
    return result


@lru_cache(maxsize=8)
def gap_table(chance: float) -> tuple[Words, NDArray[np.uint16]]:
    """Walker's alias table for the bits skipped before a flip. The last gap ends in no flip.

    A random word picks a column by its low bits. It takes ``gaps[column, 1]`` if it is below the
    column's limit, and otherwise the alias ``gaps[column, 0]``.
    """
    weights = _GAPS * np.exp(np.arange(_GAPS) * np.log1p(-chance))
    weights[:-1] *= chance
    heights, aliases = weights.tolist(), np.arange(_GAPS)
    short, tall = ([k for k in range(_GAPS) if (heights[k] < 1) == low] for low in (True, False))
    while short and tall:
        gap = short.pop()
        aliases[gap] = donor = tall[-1]
        heights[donor] -= 1 - heights[gap]
        if heights[donor] < 1:
            short.append(tall.pop())
    columns = 2**64 // _GAPS
    limits = [min(round(height * columns), columns - 1) * _GAPS for height in heights]
    return np.array(limits, np.uint64), np.column_stack([aliases, range(_GAPS)]).astype(np.uint16)


def tally(moves: Words, received: Words, starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """``[0, g, h]`` counts defections by group g on group h, and ``[1, g, h]`` mutual ones.

    `starts` holds each group's first player, then the number of players.
    """
    if _is_plain(len(moves)):
        both = unpack(np.stack([moves, moves & received]), len(moves))
        by_target = np.add.reduceat(both, starts[:-1], axis=2, dtype=np.int64)
        return np.add.reduceat(by_target, starts[:-1], axis=1)
    counts = np.zeros((2, len(starts) - 1, len(starts) - 1), np.int64)
    bits_kernel.count(moves, received, starts, counts)
    return counts
