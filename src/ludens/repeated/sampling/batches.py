"""Pairs' samples in batches, and the estimates that they add up to.

Samples are cut into batches by the conditions alone and added up in order, so the result is the
same on any workers.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Pairs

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


class Batch(NamedTuple):
    """Some `samples` of some pairs, whose `group` is the same for all their samples."""

    group: int
    pairs: Pairs
    samples: range


@dataclass
class Tally:
    """So many matches of each of some pairs.

    Attributes:
        totals: ``[pair, cell]``, the rounds played.
        moments: ``[pair, 0]`` is the mean of a match's two scaled total payoffs and its length.
            ``[pair, 1:]`` are the summed products of those three's deviations from it.
        recordings: The moves of a single pair on the plain engine, batch by batch.
    """

    count: int
    totals: NDArray[np.int64]
    moments: Floats
    recordings: list[Recording] = field(default_factory=list)

    @classmethod
    def blank(cls, count: int, pairs: int, game: NormalForm) -> "Tally":
        return cls(count, np.zeros((pairs, game.floats[0].size), np.int64), np.zeros((pairs, 4, 3)))

    @classmethod
    def of(cls, totals: Floats, counts: NDArray[np.int64], *recordings: Recording) -> "Tally":
        """Of one pair, from each match's scaled total payoffs and its rounds in each cell."""
        values = np.column_stack([totals, counts.sum(axis=1)])
        # Measured from the first match, so that matches that are all alike have no spread at all.
        shift = (values - values[0]).mean(axis=0)
        gaps = values - values[0] - shift
        moments = np.vstack([values[0] + shift, (gaps[:, :, None] * gaps[:, None]).sum(axis=0)])
        return cls(len(totals), counts.sum(axis=0)[None], moments[None], [*recordings])

    def absorb(self, other: "Tally") -> None:
        gap, count = other.moments[:, :1] - self.moments[:, :1], self.count + other.count
        spread = gap.mT * gap * (float(self.count) * other.count / count)
        self.totals = self.totals + other.totals
        self.moments = self.moments + np.hstack(
            [gap * (other.count / count), other.moments[:, 1:] + spread]
        )
        self.recordings += other.recordings
        self.count = count

    def frequencies(self, game: NormalForm) -> Floats:
        """``[pair, a0, a1]``, the share of all rounds played in each cell."""
        return (self.totals / self.totals.sum(axis=1, keepdims=True)).reshape(-1, *game.shape)

    def covariances(self, units: Sequence[float]) -> Floats:
        """Of the players' total payoffs over total length, by the delta method; NaN for one."""
        if self.count < 2:
            return np.full((len(self.totals), 2, 2), np.nan)
        mean, products = self.moments[:, 0, :, None], self.moments[:, 1:]
        spreads = np.array(units)[:, None]
        slopes = np.tile(np.eye(2, 3), (len(mean), 1, 1))
        slopes[..., 2:] = -mean[:, :2] / mean[:, 2:]
        slopes = slopes * spreads / mean[:, 2:]
        return slopes @ products @ slopes.mT / (float(self.count) * (self.count - 1))


def batches(pairs: Pairs, together: int, samples: int, size: int) -> Iterator[Batch]:
    """Batches of so many pairs `together`, with up to `size` samples of each."""
    for group in range(0, len(pairs), together):
        for start in range(0, samples, size):
            yield Batch(
                group, pairs[group : group + together], range(samples)[start : start + size]
            )


def summed(played: Iterable[tuple[Batch, Tally]], samples: int) -> Iterator[tuple[Pairs, Tally]]:
    """Each group of pairs with its whole tally, from batches that come in any order."""
    waiting: dict[tuple[int, int], Tally] = {}
    for (group, pairs, some), tally in played:
        waiting[group, some.start] = tally
        if whole := waiting.get((group, 0)):
            while following := waiting.pop((group, whole.count), None):
                whole.absorb(following)
            if whole.count == samples:
                yield pairs, waiting.pop((group, 0))
