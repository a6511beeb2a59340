"""The moves of matches on the plain loop, which are kept since dice may never fall so again."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.conditions import Conditions
from ludens.repeated.luck import Counts
from ludens.repeated.plain import Matches, Moves, recorded

_ROUNDS_AT_ONCE = 2**10


@dataclass(frozen=True, slots=True)
class Recording:
    """Some samples of one pair.

    Attributes:
        checksum: Of the moves and the matches' lengths, by which to know them if played again.
        packed: The lengths and the moves, compressed, or None if there was no room for them.
        alike: Whether the matches differ only in length, so that one is kept for all.
    """

    samples: range
    checksum: int
    packed: tuple[bytes, bytes] | None
    alike: bool

    @property
    def size(self) -> int:
        return sum(map(len, self.packed or ()))

    def matches(self, conditions: Conditions, most: int) -> list[Moves]:
        """The first `most` rounds of each match."""
        assert self.packed
        lengths = np.frombuffer(zlib.decompress(self.packed[0]), np.int64)
        kind, starts = _kind(conditions), (np.cumsum(lengths) - lengths) * (not self.alike)
        stops = starts + np.minimum(lengths, most)
        wanted = 6 * kind.itemsize * int(stops.max())
        raw = np.frombuffer(zlib.decompressobj().decompress(self.packed[1], wanted), kind)
        moves = raw.reshape(-1, 3, 2).astype(np.int32)
        return [moves[start:stop] for start, stop in zip(starts, stops, strict=True)]


class Recorder:
    """Plays the matches of one pair, and never one that cannot differ from an earlier one."""

    def __init__(self, conditions: Conditions, *, varies: bool = False) -> None:
        self._conditions, self._varies = conditions, varies
        # The longest match so far, compressed, and its length, if all matches begin as it does.
        self._certain, self._length = b"", 0

    def record(self, matches: Matches, samples: range) -> tuple[Recording, Counts]:
        """With the matches' recording comes ``[cell, match]``, the rounds played."""
        lengths, cells = matches.lengths, prod(self._conditions.game.shape)
        played: dict[int, bytes] = {}
        for match in (0, int(lengths.argmax())):
            if not self._varies and lengths[match] > self._length:
                before = matches.hidden_state()
                played[match] = self._certain = self._packed(matches, match)
                self._length = lengths[match]
                self._varies = before is None or before != matches.hidden_state()
        counts = np.zeros((cells, len(samples)), np.int64)
        if self._varies:
            packer, parts, checksum = zlib.compressobj(3), [], 0
            for match in range(len(samples)):
                known = played.pop(match, None)
                for moves in self._unpacked(known) if known else self._parts(matches, match):
                    counts[:, match] += np.bincount(self._cells(moves), minlength=cells)
                    checksum = zlib.crc32(moves.data, checksum)
                    parts.append(packer.compress(moves.data))
            content = b"".join([*parts, packer.flush()])
        else:
            content, checksum, left = self._certain, 0, lengths
            for moves in self._unpacked(content):
                ends, cell_of = left.clip(0, len(moves)), self._cells(moves)
                for end in set(ends.tolist()):
                    counts[:, ends == end] += np.bincount(cell_of[:end], minlength=cells)[:, None]
                checksum, left = zlib.crc32(moves[: ends.max()].data, checksum), left - len(moves)
        packed = zlib.compress(lengths.data), content
        checksum = zlib.crc32(lengths.data, checksum)
        return Recording(samples, checksum, packed, not self._varies), counts

    def _parts(self, matches: Matches, match: int) -> Iterator[NDArray[Any]]:
        rounds = matches.play(match)
        while len(moves := recorded(islice(rounds, _ROUNDS_AT_ONCE))):
            yield moves.astype(_kind(self._conditions))

    def _packed(self, matches: Matches, match: int) -> bytes:
        packer = zlib.compressobj(3)
        parts = [packer.compress(moves.data) for moves in self._parts(matches, match)]
        return b"".join([*parts, packer.flush()])

    def _unpacked(self, content: bytes) -> Iterator[NDArray[Any]]:
        unpacker, kind = zlib.decompressobj(), _kind(self._conditions)
        while raw := unpacker.decompress(content, 6 * kind.itemsize * _ROUNDS_AT_ONCE):
            content = unpacker.unconsumed_tail
            yield np.frombuffer(raw, kind).reshape(-1, 3, 2)

    def _cells(self, moves: NDArray[Any]) -> Counts:
        return moves[:, 1, 0].astype(np.int64) * self._conditions.game.shape[1] + moves[:, 1, 1]


def _kind(conditions: Conditions) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(max(conditions.game.shape))
