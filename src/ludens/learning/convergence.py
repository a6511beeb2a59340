"""Whether each run converged or cycled, and where those that converged ended.

No finite record proves either, so the verdicts are the tests below. The distance between two
profiles is the most probability that a player must move to get from one to the other, and copies of
an action count as one action. A run's current play has converged if it passes all three:

1. It stays. At the end, and at four points in five of the last half, it is within 0.05 of one
   profile.
2. Nobody has a reason to move on. Apart from exploration, each player puts 95% on actions that are
   best replies, or could be if the others' probabilities were a tenth different. Players who can
   rest away from a best reply need only have been there long enough for their average to be within
   0.1. They are smooth fictitious play, EWA, Q-learners with memory or without exploration,
   Roth-Erev with forgetting or experimentation, and strategies that are not learners.
3. Its motion is dying away. Either it is within 0.05 of a strict equilibrium that attracts it, or
   its last steps are small beside the way that it has come, are not speeding up, and would add up
   to at most 0.05 in a run 1,000 times as long.

The average has converged if it is within 0.05 of current play that has. If the current play goes to
and fro instead, the average must stay over the last three quarters and pass test 2. A player whose
play swings widely, or who can rest anywhere, may pass test 3 instead.

Play that has not converged is cycling if some probability swings by 0.15 or more in the last three
quarters, and has crossed that stretch three times since the first hundredth of the rounds. The
motion need not be periodic. Where one player explores and one reacts to the latest moves, each
random move sets off a brief swing. That is no cycle if the moves of the last third of the rounds
are within 0.2 of a single profile from that time. Anything else is undecided, and so is a run of
fewer than 50 rounds.

An end that is pure apart from exploration is called an equilibrium only if its cell is one exactly.
A mixed end is nearly one if the mixtures, with or without their exploration, are best replies to
each other as in test 2.

Hedge, Exp3 and Roth-Erev are slowed by any action that loses far more than the play puts at stake.
Their motion is then also judged among their other actions alone. One that has stayed within 0.05 of
its start there has not converged, unless a strict equilibrium holds it.

No test compares a payoff with the range of the payoffs. A gain that is small beside that range
still moves a learner all the way, only slowly.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import originals
from ludens.games import NormalForm
from ludens.games.numbers import Floats, quotients
from ludens.games.stakes import stakes
from ludens.learning.job import Job, independent
from ludens.learning.profiles import by_player
from ludens.learning.record import Record
from ludens.runtime.limits.learning import MAX_ENDS

# The probability that play which has converged may still move.
NEAR = 0.05
# The share of points that must be near: explorers stray at times.
MOSTLY = 0.8
# Motion that does not die away is taken to last until the run is so many times as long.
_HORIZON = 1_000
# Rest is also small beside the way that play has come, or a slow learner would seem to be at it.
_SHARE_OF_WAY, _ROUNDING = 0.05, 1e-12
_STRAIGHT = 0.9
_FEWEST_CROSSINGS = 3
_MAX_RIVALS = 8

Flags = NDArray[np.bool_]


class Path:
    """``play[point, run, profile]`` after each of `rounds`, which grow about geometrically."""

    def __init__(self, rounds: Any, play: Floats, shape: Sequence[int]) -> None:
        self._rounds, self.play = np.asarray(rounds), play
        self._firsts = np.cumsum([0, *shape[:-1]])
        self.centre: Floats = np.median(self.since(2), axis=0)

    def since(self, factor: float, until: float = 1) -> Floats:
        """The points from the last round over `factor` to the last round over `until`."""
        first, last = self._rounds.searchsorted(self._rounds[-1] / np.array([factor, until]))
        return self.play[first : last + 1]

    def apart(self, first: Floats, second: Floats) -> Floats:
        """The most probability that any player must move to get from one profile to the other."""
        return np.add.reduceat(np.abs(first - second), self._firsts, axis=-1).max(axis=-1) / 2

    def stays(self, factor: float) -> Flags:
        """Whether play is near its `centre` at the end, and mostly `since` that factor."""
        close = self.apart(self.since(factor), self.centre) <= NEAR
        return close[-1] & (close.mean(axis=0) >= MOSTLY)

    def way(self) -> Floats:
        """How far play has ranged since it began."""
        return self.apart(self.play.max(axis=0), self.play.min(axis=0))

    def is_at_rest(self) -> Flags:
        """Whether all the motion that is to come, by extrapolation, leaves play near."""
        small = _SHARE_OF_WAY * self.way() + _ROUNDING
        tremor = np.median(self.apart(self.since(2), self.centre), axis=0)
        # Long stretches see through noise, and short ones see play that came to rest of late.
        slowed = self._slows(2, small) | self._slows(2 ** (1 / 3), small / 3)
        return slowed & (tremor <= 2 * small) & ~self._speeds_up()

    def _slows(self, factor: float, small: Floats) -> Flags:
        stretches = (self.since(factor ** (k + 1), factor**k) for k in range(3))
        last, middle, first = (np.median(stretch, axis=0) for stretch in stretches)
        late, early = self.apart(last, middle), self.apart(middle, first)
        # The sum of a geometric series, which fits a power of time and overrates an exponential.
        most = np.log(_HORIZON) / np.log(factor)
        steps = late / np.maximum(early - late, late / most + _ROUNDING)
        return (late * np.maximum(steps, 1) <= NEAR) & (late <= small)

    def _speeds_up(self) -> Flags:
        """Whether play ends in a straight line and ever faster, as it does on leaving a saddle."""
        points = np.array([self.since(2 ** (k / 6))[0] for k in range(3, -1, -1)])
        steps = self.apart(points[1:], points[:-1])
        straight = self.apart(points[0], points[-1]) >= _STRAIGHT * steps.sum(axis=0)
        return straight & (steps[-1] > steps[0] + _ROUNDING)

    def mostly_rests(self, average: "Path") -> Flags:
        """Whether the moves of the last third of the rounds were mostly those of one profile."""
        late = self.since(1.5)
        first, last = self._rounds[[-len(late), -1]]
        moves = (last * average.play[-1] - first * average.play[-len(late)]) / (last - first)
        return self.apart(moves, late).min(axis=0) <= 1 - MOSTLY

    def swing(self) -> Floats:
        """``[run, player]``: the widest late range over which a probability went to and fro."""
        late = self.since(4)
        low, swing = late.min(axis=0), np.ptp(late, axis=0)
        side, crossings = np.zeros((2, *low.shape), int)
        for point in self.since(100):
            now = (point >= low + 0.7 * swing).astype(int) - (point <= low + 0.3 * swing)
            crossings += now * side < 0
            side = np.where(now, now, side)
        recurring = swing * (crossings >= _FEWEST_CROSSINGS)
        recurring = np.maximum.reduceat(recurring, self._firsts, axis=1)
        # A tremor on top of a drift is no cycle.
        return recurring * (2 * recurring.max(axis=1) >= swing.max(axis=1))[:, None]


def shortfalls(game: NormalForm, player: int) -> Floats:
    """``[the others' joint move, own action]``: what the best reply pays more, from 0 to 1.

    The differences are exact, so an outlying payoff costs the others no digits.
    """
    table = np.moveaxis(game.comparable[player], player, -1).reshape(-1, game.shape[player])
    if table.dtype.kind == "f":
        gaps = table.max(axis=1, keepdims=True) / 2 - table / 2
        return gaps / (gaps.max() or 1)
    gaps = table.max(axis=1, keepdims=True) - table
    return quotients(gaps, int(gaps.max()) or 1)


def replies_well(game: NormalForm, play: Floats, floors: Sequence[float] | None = None) -> Flags:
    """``[run, player]``: whether nearly all its probability is on best replies to nearby play.

    Args:
        floors: Each player's chance of a random move, for which it is not blamed.
    """
    mixtures = by_player(play, game.shape)
    floors = floors or [0.0] * len(mixtures)
    meant = list(map(intended, mixtures, floors))
    # Actions that are dying out may be all that makes one reply better than another.
    limits = [
        _without_rare(own) * (1 - floor) + floor / own.shape[1]
        for own, floor in zip(meant, floors, strict=True)
    ]
    well = np.zeros((len(play), len(mixtures)), bool)
    for player, own in enumerate(meant):
        table = shortfalls(game, player)
        for others in mixtures, limits:
            if not (doubted := ~well[:, player]).any():
                break
            beliefs = independent([each[doubted] for each in others], player)
            well[doubted, player] = (own[doubted] * _inferior(table, beliefs)).sum(axis=1) <= NEAR
    return well


def intended(mixtures: Floats, floor: float) -> Floats:
    """The mixtures without a player's random moves."""
    if floor in (0, 1):
        return mixtures
    above = np.maximum(mixtures - floor / mixtures.shape[-1], _ROUNDING**2)
    return above / above.sum(axis=-1, keepdims=True)


def _without_rare(mixtures: Floats) -> Floats:
    rising = np.sort(mixtures, axis=1)
    rare = (rising.cumsum(axis=1) <= NEAR).sum(axis=1, keepdims=True)
    kept = mixtures * (mixtures >= np.take_along_axis(rising, rare, axis=1))
    return kept / kept.sum(axis=1, keepdims=True)


def _inferior(table: Floats, beliefs: Floats) -> Flags:
    """``[run, action]``: whether a rival pays more even if each belief is a tenth off."""
    met = np.flatnonzero(beliefs.any(axis=0))
    table, beliefs = table[met], beliefs[:, met]
    losses = beliefs @ table
    inferior = np.zeros(losses.shape, bool)
    rivals = np.argsort(losses, axis=1)[:, :_MAX_RIVALS]
    for rival in np.unique(rivals):
        runs, gaps = (rivals == rival).any(axis=1), table - table[:, [rival]]
        inferior[runs] |= beliefs[runs] @ (gaps - 2 * NEAR * np.abs(gaps)) > 0
    return inferior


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


@dataclass(frozen=True, kw_only=True, eq=False)
class JudgedRuns:
    """Independent runs of learners.

    Attributes:
        current_runs: The verdicts on each run's current play.
        average_runs: Those on its average play.
    """

    runs: int
    current_runs: Verdict
    average_runs: Verdict

    @property
    def verdict(self) -> str:
        """``"converged"``, ``"cycling"`` or ``"undecided"``, of the current play."""
        return self.current_runs.word

    @property
    def average_verdict(self) -> str:
        """The same of the average play, which can converge while the current play cycles."""
        return self.average_runs.word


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


def places(game: NormalForm, ends: Sequence[End]) -> list[End]:
    """The ends, with those at one place joined, whether reached for good or only on average."""
    copies, joined = originals(game), list[tuple[Floats, End]]()
    for end in ends:
        profile = _pooled(np.concatenate(end.strategies), copies)
        for place, (there, other) in enumerate(joined):
            near = np.abs(profile - there).max() <= _ALIKE and end.equilibrium == other.equilibrium
            if near or (end.cell and end.cell == other.cell):
                joined[place] = there, replace(other, runs=other.runs + end.runs)
                break
        else:
            joined.append((profile, end))
    return sorted((end for _, end in joined), key=lambda end: -end.runs)


def brakes(job: Job, record: Record) -> list[Flags]:
    """For each player, the actions that slow learners who read the whole range of payoffs.

    They are forbidden, or lose more than all that the final play puts at stake.
    """
    game, found = job.game, [np.zeros(size, bool) for size in job.game.shape]
    if not any(learner.bounded for learner in job.learners):
        return found
    final = by_player(record.current[-1].mean(axis=0), game.shape)
    meant = [intended(own, each.floor) for own, each in zip(final, job.learners, strict=True)]
    chances = reduce(np.multiply.outer, meant)
    for player, own in enumerate(game.normalized):
        values = np.tensordot(np.moveaxis(own, player, 0), chances.sum(axis=player), own.ndim - 1)
        found[player] = values.max() - values > stakes(own, chances) + _ROUNDING
        found[player] |= ~np.isin(range(len(values)), job.allowed.actions[player])
    return found


def _may_rest(job: Job, record: Record, slowing: list[Flags]) -> tuple[Flags, Flags]:
    """Whether every slowed learner has left its start, and whether each has also come to rest.

    Giving up a ruinous action is quick, and says nothing of the motion among the others.
    """
    left, rests = np.ones((2, job.runs), bool)
    if any(map(np.any, slowing)):
        plays = by_player(record.current, job.game.shape)
        for learner, play, out in zip(job.learners, plays, slowing, strict=True):
            if learner.bounded and (size := int((~out).sum())) > 1:
                others = play[..., ~out] + _ROUNDING**2
                path = Path(record.rounds, others / others.sum(axis=-1, keepdims=True), [size])
                left &= path.way() > NEAR
                rests &= path.is_at_rest()
    return left, left & rests


def judge(job: Job, record: Record, slowing: list[Flags]) -> tuple[Verdict, Verdict, list[End]]:
    """The verdicts on the current and on the average play, and the ends, commonest first.

    Args:
        slowing: The `brakes`.
    """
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
    left, rests = _may_rest(job, record, slowing)
    settled &= content & (current.is_at_rest() & rests | _is_held(job, resting, copies))

    # An average is slow by nature, so it is judged by the play that it follows.
    swing = current.swing()
    levelled = ~settled & left & swing.any(axis=1) & average.stays(4)
    well[levelled] = replies_well(game, record.average[-1, levelled], floors)
    # The average of a wide cycle need be no best reply.
    excused = ((swing >= _SWING) | ~optimizes) & average.is_at_rest()[:, None]
    levelled &= (well | excused).all(axis=1)

    ends = _ends(job, resting[settled], copies, only_on_average=False)
    ends += _ends(job, record.average[-1, levelled], copies, only_on_average=True)
    if job.explores and job.reacts:
        swing[current.mostly_rests(average)] = 0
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
        meant = np.concatenate(list(map(intended, mixtures, floors)))
        distinct = by_player(_pooled(meant, copies), game.shape)
        cell = tuple(int(own.argmax()) for own in distinct)
        stable = all(
            own[cell] == own[(*cell[:player], slice(None), *cell[player + 1 :])].max()
            for player, own in enumerate(game.comparable)
        )
        # What is a best reply only to the others' exploration is no part of an equilibrium.
        near = replies_well(game, np.array([np.concatenate(mixtures), meant])).all(axis=1).any()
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
