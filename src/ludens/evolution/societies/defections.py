"""Who defects on whom and when in generation 0, and the camps into which a kind splits.

Two members are friends if each means to cooperate with the other, and a camp is the members of a
kind who are joined by a chain of friends. Choices are taken before noise, so a slip joins no camps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.societies.engine import Encounters, Group
from ludens.repeated.societies.engine.bits import transposed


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


@dataclass(frozen=True)
class Camps:
    """`number` camps of `size` members each, and the sides of a mistake that are in them."""

    kind: str
    size: float
    number: float
    roles: tuple[str, ...]


def camps_of(encounters: Encounters, names: Sequence[str]) -> list[Camps]:
    """Each kind's camps, the largest first."""
    meant = encounters.final.meant["D"]
    friends = [~int.from_bytes(row.tobytes(), "little") for row in meant | transposed(meant)]
    found = []
    for kind, name in enumerate(names):
        groups = {group: _mask(group) for group in encounters.groups if group.kind == kind}
        tally: dict[tuple[float, tuple[str, ...]], float] = {}
        for camp in _components(friends, sum(groups.values())):
            # A player may stand for many members, who then are all together or all alone.
            parts = {
                group: (camp & mask).bit_count() * group.count / len(group.players)
                for group, mask in groups.items()
                if camp & mask
            }
            members, roles = sum(parts.values()), tuple(g.role for g in parts if g.role)
            size = min(members, 1.0) if camp.bit_count() == 1 else members
            tally[size, roles] = tally.get((size, roles), 0) + members / size
        ranked = sorted(tally.items(), reverse=True)
        found += [
            Camps(name, round(s, 6), round(number, 6), roles) for (s, roles), number in ranked
        ]
    return found


def _mask(group: Group) -> int:
    return (1 << group.players.stop) - (1 << group.players.start)


def _components(friends: Sequence[int], rest: int) -> Iterator[int]:
    """The connected sets among the players in `rest`. All sets are the bits of integers."""
    while rest:
        camp = waiting = rest & -rest
        rest ^= camp
        while waiting and rest:
            player = waiting.bit_length() - 1
            joining = friends[player] & rest
            rest, camp, waiting = rest ^ joining, camp | joining, (waiting ^ 1 << player) | joining
        yield camp
