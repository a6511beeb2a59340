"""Whether each run converged or cycled, and where those that converged ended.

No finite record proves either, so these are stated tests, and what passes neither is undecided.
"""

from dataclasses import astuple, dataclass
from operator import add

import numpy as np

from ludens.equilibria.forbidden import originals
from ludens.games.numbers import Floats
from ludens.learning.job import Job, independent
from ludens.learning.motion import MOSTLY, NEAR, Flags, Path, intended, replies_well, shortfalls
from ludens.learning.profiles import by_player
from ludens.learning.record import Record
from ludens.runtime.limits.learning import MAX_ENDS

CONVERGED, CYCLING, UNDECIDED = "converged", "cycling", "undecided"
FEWEST_ROUNDS = 50
# In probability: the swing of a cycle, and the distance between runs that end alike.
_SWING, _ALIKE = 0.15, 0.15
PURE = 0.99


@dataclass(frozen=True)
class Verdict:
    """How many runs got each verdict."""

    converged: int
    cycling: int
    undecided: int

    @classmethod
    def of(cls, converged: Flags, swing: Floats) -> "Verdict":
        """From whether each run converged, and its `Path.swing`."""
        counts = int(converged.sum()), int((~converged & (swing >= _SWING).any(axis=1)).sum())
        return cls(*counts, len(converged) - sum(counts))

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(*map(add, astuple(self), astuple(other)))

    @property
    def word(self) -> str:
        """The verdict on four runs in five, or failing that ``"undecided"``."""
        needed = MOSTLY * (self.converged + self.cycling + self.undecided)
        if self.converged >= needed:
            return CONVERGED
        return CYCLING if self.cycling >= needed else UNDECIDED


@dataclass(frozen=True)
class End:
    """A place at which some runs converged.

    Attributes:
        strategies: Their mean.
        cell: The actions, if the end is pure but for exploration.
        equilibrium: Whether the cell is a Nash equilibrium, or else the mixtures are nearly one.
        only_on_average: Whether the current play kept moving.
    """

    runs: int
    strategies: list[list[float]]
    cell: tuple[int, ...] | None
    equilibrium: bool
    only_on_average: bool


def judge(job: Job, record: Record) -> tuple[Verdict, Verdict, list[End]]:
    """The verdicts on the current and on the average play, and the ends, commonest first."""
    if record.rounds[-1] < FEWEST_ROUNDS:
        return Verdict(0, 0, job.runs), Verdict(0, 0, job.runs), []
    game, floors = job.game, [learner.floor for learner in job.learners]
    copies = originals(game)
    # Moving between copies of one action is no motion.
    current, average = (
        Path(record.rounds, _pooled(play, copies), game.shape)
        for play in (record.current, record.average)
    )
    resting = np.median(record.current[-len(current.since(2)) :], axis=0)

    settled = current.stays(2)
    well = np.zeros((job.runs, len(floors)), bool)
    well[settled] = replies_well(game, resting[settled], floors)
    lag = current.apart(current.centre, average.play[-1])
    # Away from a best reply, most learners only pause. The others must have been there for long.
    optimizes = np.array([learner.optimizes for learner in job.learners])
    content = (well | ~optimizes & (lag <= 2 * NEAR)[:, None]).all(axis=1)
    settled &= content & (current.is_at_rest() | _is_held(job, resting, copies))

    # An average is slow by nature, so it is judged by the play that it follows.
    swing = current.swing()
    levelled = ~settled & swing.any(axis=1) & average.stays(4)
    well[levelled] = replies_well(game, record.average[-1, levelled], floors)
    # The average of a wide cycle need be no best reply.
    excused = ((swing >= _SWING) | ~optimizes) & average.is_at_rest()[:, None]
    levelled &= (well | excused).all(axis=1)

    ends = _ends(job, resting[settled], copies, only_on_average=False)
    ends += _ends(job, record.average[-1, levelled], copies, only_on_average=True)
    return (
        Verdict.of(settled, swing),
        Verdict.of(levelled | settled & (lag <= NEAR), average.swing() * ~settled[:, None]),
        sorted(ends, key=lambda end: -end.runs),
    )


def _pooled(play: Floats, copies: list[list[int]]) -> Floats:
    """The profiles with the probability of each copy moved to its original."""
    pooled, first = play, 0
    for own in copies:
        for action, original in enumerate(own):
            if action != original:
                pooled = play.copy() if pooled is play else pooled
                pooled[..., first + original] += pooled[..., first + action]
                pooled[..., first + action] = 0
        first += len(own)
    return pooled


def _is_held(job: Job, profiles: Floats, copies: list[list[int]]) -> Flags:
    """Whether play is near a strict equilibrium, and on the side from which it attracts."""
    shape, runs = job.game.shape, np.arange(len(profiles))
    mixtures = by_player(profiles, shape)
    meant = [intended(own, each.floor) for own, each in zip(mixtures, job.learners, strict=True)]
    meant = by_player(_pooled(np.concatenate(meant, axis=1), copies), shape)
    cells = np.array([own.argmax(axis=1) for own in meant])
    held = np.min([own.max(axis=1) for own in meant], axis=0) >= 1 - NEAR
    for player, moves in enumerate(cells):
        table = shortfalls(job.game, player)
        same = np.equal.outer(moves, copies[player])
        for losses in table[job.strides[player] @ cells], independent(mixtures, player) @ table:
            held &= (same | (losses > losses[runs, moves, None])).all(axis=1)
    return held


def _ends(
    job: Job, profiles: Floats, copies: list[list[int]], *, only_on_average: bool
) -> list[End]:
    game, floors = job.game, [learner.floor for learner in job.learners]
    pooled, ends = _pooled(profiles, copies), list[End]()
    while len(profiles) and len(ends) < MAX_ENDS:
        alike = np.abs(pooled - pooled[0]).max(axis=1) <= _ALIKE
        mixtures = [own / own.sum() for own in by_player(profiles[alike].sum(0), game.shape)]
        mean = np.concatenate(mixtures)
        distinct = by_player(_pooled(mean, copies), game.shape)
        cell = tuple(int(own.argmax()) for own in distinct)
        stable = all(
            own[cell] == own[(*cell[:player], slice(None), *cell[player + 1 :])].max()
            for player, own in enumerate(game.comparable)
        )
        near = replies_well(game, mean[None], floors).all()
        # A mixed equilibrium can lie close to a cell that is none.
        pure = min(own.max() for own in distinct) >= (PURE if near and not stable else 1 - _ALIKE)
        ends.append(
            End(
                int(alike.sum()),
                [own.tolist() for own in mixtures],
                cell if pure else None,
                bool(stable if pure else near),
                only_on_average,
            )
        )
        profiles, pooled = profiles[~alike], pooled[~alike]
    return ends
