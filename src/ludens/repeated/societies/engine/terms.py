"""Who lives in a society and on what terms, and how few players can stand for them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Strategy
from ludens.strategies.rules import Rule


@dataclass(frozen=True)
class Kind:
    """Players who share a strategy.

    Attributes:
        count: At least 1. If every member plays, a fraction is `apportioned`.
        announcement: The rule by which it announces defections; by default it announces none.
    """

    name: str
    strategy: Strategy
    count: float
    announcement: Rule | None = None


@dataclass(frozen=True)
class Mistake:
    """In `round`, from 1, one member of a kind makes the opposite move towards one of another."""

    round: int
    actor: str
    target: str


@dataclass(frozen=True)
class Terms:
    """How long a generation lasts, and what its players get wrong or miss.

    Attributes:
        noise: The chance that a move is flipped. The flipped move is the one that counts.
        observation: The chance that a player notices a defection between two others. This is drawn
            once for each player and move, so a missed defection is never noticed later.
        network: ``[observer, other]`` over all players in the kinds' order: a move between two
            others is seen only if the observer is linked to one of them.
        channel_noise: The chance that an announcement is flipped, for all who hear it.
    """

    rounds: int = 200
    noise: float = 0.0
    observation: float = 1.0
    network: NDArray[np.bool_] | None = None
    channel_noise: float = 0.0
    mistake: Mistake | None = None


@dataclass(frozen=True)
class Group:
    """Members of a kind who are alike, and the players who stand for them.

    Attributes:
        kind: Its position among the kinds.
        role: ``"mistaken"`` and ``"wronged"`` mark the two sides of a mistake, each a group of one.
    """

    kind: int
    count: float
    players: range
    role: str = ""


def whole_counts(real: Sequence[float]) -> list[int]:
    """Whole counts with the same rounded total: the largest remainders are rounded up."""
    counts = [math.floor(count) for count in real]
    spare = round(math.fsum(real)) - sum(counts)
    for position in sorted(range(len(real)), key=lambda k: counts[k] - real[k])[:spare]:
        counts[position] += 1
    return counts


def apportioned(kinds: Sequence[Kind]) -> list[Kind]:
    """The kinds with `whole_counts`."""
    counts = whole_counts([kind.count for kind in kinds])
    return [replace(kind, count=count) for kind, count in zip(kinds, counts, strict=True)]


def groups_of(kinds: Sequence[Kind], mistake: Mistake | None, most: float) -> list[Group]:
    """Each kind's groups in order, with at most `most` players standing for any one."""
    sides = [(mistake.actor, "mistaken"), (mistake.target, "wronged")] if mistake else []
    groups: list[Group] = []
    start = 0
    for position, kind in enumerate(kinds):
        parts = [(1.0, role) for name, role in sides if name == kind.name]
        if kind.count < len(parts):
            raise InputError(f"A mistake within {quoted(kind.name)} needs two of its members.")
        for count, role in (*parts, (kind.count - len(parts), "")):
            if count > 0:
                size = int(min(math.ceil(count), most))
                groups.append(Group(position, count, range(start, start + size), role))
                start += size
    return groups
