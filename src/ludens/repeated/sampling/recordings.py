"""The moves of sampled matches, since a strategy with hidden state might not make them again."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ludens.repeated import plain
from ludens.repeated.conditions import Conditions

_ROUNDS_AT_ONCE = 2**14


@dataclass(frozen=True, slots=True)
class Recording:
    """Some samples of one pair.

    Attributes:
        checksum: Of the moves and the matches' lengths, by which to know them if played again.
        packed: The lengths and the moves, compressed, or None if there was no room for them.
    """

    samples: range
    checksum: int
    packed: tuple[bytes, bytes] | None

    @property
    def size(self) -> int:
        return sum(map(len, self.packed or ()))

    def matches(self, conditions: Conditions, most: int) -> list[plain.Moves]:
        """The first `most` rounds of each match."""
        assert self.packed
        lengths = np.frombuffer(zlib.decompress(self.packed[0]), np.int64)
        kind, starts = _kind(conditions), np.cumsum(lengths) - lengths
        wanted = 6 * kind.itemsize * int(starts[-1] + min(lengths[-1], most))
        moves = np.frombuffer(zlib.decompressobj().decompress(self.packed[1], wanted), kind)
        matches = np.split(moves.reshape(-1, 3, 2).astype(np.int32), starts[1:])
        return [match[:most] for match in matches]


def record(
    matches: Iterable[Iterator[plain.Round]], samples: range, conditions: Conditions
) -> tuple[Recording, NDArray[np.int64]]:
    """Play the matches. With their recording comes ``[match, cell]``, the rounds played."""
    rows, columns = conditions.game.shape
    counts = np.zeros((len(samples), rows * columns), np.int64)
    packer, parts, checksum, kind = zlib.compressobj(3), [], 0, _kind(conditions)
    for own, match in zip(counts, matches, strict=True):
        while len(moves := plain.recorded(islice(match, _ROUNDS_AT_ONCE))):
            own += np.bincount(moves[:, 1, 0] * columns + moves[:, 1, 1], minlength=len(own))
            raw = moves.astype(kind).tobytes()
            checksum = zlib.crc32(raw, checksum)
            parts.append(packer.compress(raw))
    lengths = counts.sum(axis=1).tobytes()
    packed = zlib.compress(lengths), b"".join([*parts, packer.flush()])
    return Recording(samples, zlib.crc32(lengths, checksum), packed), counts


def _kind(conditions: Conditions) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(max(conditions.game.shape))
