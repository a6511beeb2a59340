"""Pairs' samples in batches, and the estimates that they add up to.

Samples are cut into batches by the conditions alone and added up in order, so the result is the
same on any workers.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Pairs
from ludens.repeated.sampling.recordings import Recording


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
    def counted(
        cls, counts: NDArray[np.int64], conditions: Conditions, *recordings: Recording
    ) -> "Tally":
        """From ``[pair, cell, match]``, the rounds played."""
        weights = np.vstack([conditions.scaled.reshape(2, -1), np.ones(counts.shape[1])])
        values = np.einsum("vc,pcm->pvm", weights, np.ascontiguousarray(counts, float))
        return cls.of(values, counts.sum(axis=2), *recordings)

    @classmethod
    def of(cls, values: Floats, totals: NDArray[np.int64], *recordings: Recording) -> "Tally":
        """From ``[pair, value, match]``: both scaled total payoffs, and the length."""
        # Measured from the first match, so that matches that are all alike have no spread at all.
        gaps = values - values[..., :1]
        gaps -= (shift := gaps.mean(axis=2, keepdims=True))
        moments = np.hstack([(values[..., :1] + shift).mT, np.einsum("pim,pjm->pij", gaps, gaps)])
        return cls(values.shape[2], totals, moments, [*recordings])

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
