"""Who defects on whom and when, in generation 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.societies.engine import Encounters
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts.heat import HeatMap
from ludens.results.charts.timelines import Timeline

_MAX_ROWS = 40
_MAX_SPANS = 4


@dataclass(frozen=True)
class Defections:
    """Shares of moves that were defections. The two sides of a mistake are groups of their own.

    Attributes:
        edges: Period p covers the rounds after ``edges[p]`` up to ``edges[p + 1]``.
        shares: ``[period, actor, target]``; NaN for a group of one with itself.
        pairs: ``[actor, target]``, the ordered pairs of members.
    """

    groups: tuple[str, ...]
    edges: NDArray[np.int64]
    shares: Floats
    pairs: Floats

    @classmethod
    def of(
        cls, met: Encounters, shares: Floats, living: Sequence[str], names: Sequence[str]
    ) -> "Defections":
        """Label the groups by the `living` kinds, and put them in the order of `names`."""
        order = np.argsort([names.index(living[g.kind]) for g in met.groups], kind="stable")
        labels = [living[g.kind] + f" ({g.role})" * bool(g.role) for g in met.groups]
        shares = np.where(met.partners > 0, shares, np.nan)[:, order][:, :, order]
        pairs = np.array([[float(group.count)] for group in met.groups]) * met.partners
        return cls(tuple(labels[k] for k in order), met.edges, shares, pairs[order][:, order])

    @cached_property
    def overall(self) -> Floats:
        """``[actor, target]``, over all the rounds."""
        return np.average(self.shares, axis=0, weights=np.diff(self.edges))

    @property
    def share(self) -> float:
        """Of all moves."""
        met = self.pairs > 0
        return float(np.average(self.overall[met], weights=self.pairs[met]))

    def between(self, actor: str, target: str) -> list[float]:
        """The share in each period."""
        return self.shares[:, self.groups.index(actor), self.groups.index(target)].tolist()

    def content(self) -> Mapping[str, Any]:
        return {
            "groups": self.groups,
            "overall": self.overall,
            "last_rounds": self.edges[1:],
            "by_period": self.shares.transpose(1, 2, 0),
        }

    @cached_property
    def _pairs(self) -> list[list[int]]:
        """Those with any defection, or the most frequent of them, in the groups' order."""
        pairs = np.argwhere(self.overall > 0)
        kept = np.argsort(-self.overall[self.overall > 0], kind="stable")[:_MAX_ROWS]
        return pairs[np.sort(kept)].tolist()

    def _omitted(self) -> str:
        more = np.count_nonzero(self.overall > 0) - len(self._pairs)
        return f"The JSON has {more:,} more pairs, which defect no more often." if more else ""

    def block(self) -> Block:
        if not self._pairs:
            return Text("Nobody defects.")
        rows = [
            [self.groups[g], self.groups[h], _percent(self.overall[g, h]), self._when(g, h)]
            for g, h in self._pairs
        ]
        columns = ["Who", "On whom", "Moves", "When"]
        return Table("Defections", columns, rows, label_columns=2, note=self._omitted())

    def _when(self, actor: int, target: int) -> str:
        shares = self.shares[:, actor, target]
        if (shares == 1).all():
            return "always"
        if not np.isin(shares, (0, 1)).all():
            return f"{_percent(shares[0])} at first, {_percent(shares[-1])} at the end"
        changes = self.edges[np.flatnonzero(np.diff(shares, prepend=0, append=0))].tolist()
        spans = [
            str(stop) if stop == start + 1 else f"{start + 1}-{stop}"
            for start, stop in zip(changes[::2], changes[1::2], strict=True)
        ]
        if len(spans) > _MAX_SPANS:
            spans[_MAX_SPANS - 1 : -1] = ["…"]
        return f"round{'s' * (changes[-1] - changes[0] > 1)} {', '.join(spans)}"

    def figures(self) -> list[Figure]:
        heat = HeatMap(
            name="defections",
            title="Who defects on whom",
            caption="The share of each row's moves towards each column that are defections.",
            rows=self.groups,
            columns=self.groups,
            values=self.overall,
            scale=(0, 1),
        )
        if not self._pairs:
            return [heat]
        timeline = Timeline(
            name="rounds",
            title="When they defect",
            caption=f"Darker is a larger share of defections. {self._omitted()}".rstrip(),
            pairs=[(self.groups[g], self.groups[h]) for g, h in self._pairs],
            edges=self.edges.tolist(),
            shares=[self.shares[:, g, h].tolist() for g, h in self._pairs],
        )
        return [timeline, heat]


def _percent(share: float) -> str:
    """Never 100% for less than all."""
    return ">99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"
