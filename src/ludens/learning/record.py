"""Playing all runs, and measuring them at rounds that grow ever farther apart.

Runs are played in shares, wherever the budget's workers are, and one leg of the rounds at a time.
A leg counts only when every share has finished it, so a stop finds all runs at the same round. The
clock sets the legs' lengths, on which no digit depends.

The measures read only the play and the game, never a learner's own scores. Every gain is a share of
the player's payoff range, forbidden actions aside. Runs lie along the last axis but one, and any
axes before it are taken one at a time, so that a point's digits do not depend on what it is
measured with.
"""

import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, log2, prod
from typing import Any, NamedTuple, Protocol

import numpy as np

from ludens.games.numbers import Floats
from ludens.learning.job import Job, Policies, independent
from ludens.learning.plain import PlainEngine
from ludens.learning.profiles import by_player
from ludens.learning.runs import in_order, shares_of, waves
from ludens.runtime.budget import Budget, Stopped, current_budget, limited, under
from ludens.strategies.learners import View


def totals(job: Job, joint: Floats) -> tuple[Floats, Floats]:
    """From counts of cells, how often each action was played, and each player's regret."""
    shape, batch = job.game.shape, joint.shape[:-1]
    earned = joint @ job.allowed.normalized.reshape(len(shape), -1).T
    played, best = [], []
    for player, view in enumerate(job.gauges):
        around = _around(joint, shape, player)
        played.append(np.einsum("...bka->...k", around))
        others = np.einsum("...bka->...ba", around).reshape(*batch, -1)
        best.append((others @ view.table).max(axis=-1))
    return np.concatenate(played, axis=-1), np.stack(best, axis=-1) - earned


def _around(joint: Floats, shape: Sequence[int], player: int) -> Floats:
    """``[..., earlier players' moves, own move, later players' moves]``."""
    return joint.reshape(*joint.shape[:-1], prod(shape[:player]), shape[player], -1)


def nash_distance(views: Sequence[View], mixtures: Sequence[Floats]) -> Floats:
    """By run, the most that anyone gains by leaving the independent mixtures."""
    most = np.zeros(mixtures[0].shape[:-1])
    for player, view in enumerate(views):
        values = independent(mixtures, player) @ view.table
        most = np.maximum(most, values.max(axis=-1) - (values * mixtures[player]).sum(axis=-1))
    return most


def correlated_distance(views: Sequence[View], joint: Floats) -> Floats:
    """By run, the most that anyone gains by replacing each own action with the best for it."""
    most, shape = np.zeros(len(joint)), [view.size for view in views]
    for player, view in enumerate(views):
        given = _around(joint, shape, player).swapaxes(1, 2).reshape(len(joint), view.size, -1)
        gain = np.zeros(len(joint))
        for action in range(view.size):
            # In a large game most cells are never played.
            met = np.flatnonzero(given[:, action].any(axis=0))
            values = given[:, action, met] @ view.table[met]
            gain += values.max(axis=1) - values[:, action]
        most = np.maximum(most, gain)
    return most


_POINTS_PER_DOUBLING = 12
# Points are measured together up to so many cells, since small calls of NumPy are mostly overhead.
_BATCH_CELLS = 2**16
_MEASURED_CELL_SECONDS = 2e-8
SLICE_SECONDS = 0.02
_STOPGAP_SECONDS = 0.2
_SHARES = 128
# Workers idle at the end of a leg, and a stop loses one: so it takes a part of the time so far.
_LEG_PART, _LEAST_LEG_SECONDS, _LONGEST_LEG_SECONDS = 0.5, 0.5, 10.0
_LEG_GROWTH = 16
# A leg on a cluster begins and ends with a journey, so the first ones are longer.
_CLUSTER_FACTOR = 6


class Engine(Protocol):
    """Plays any share of a job's runs. The share's state can travel to another process.

    Attributes:
        compiled: Whether it releases the interpreter lock.
        together: How many runs it plays for about the cost of one.
    """

    compiled: bool
    together: int

    def round_seconds(self, runs: int) -> float:
        """About how long a round of so many runs takes."""

    def begin(self, runs: range) -> Any:
        """The state of the runs with these numbers."""

    def advance(self, state: Any, first: int, last: int) -> None:
        """Play the rounds from `first`, counted from 0, up to but not including `last`."""

    def joint(self, state: Any) -> Floats:
        """A new ``[run, cell]``: how often it was played."""

    def current(self, state: Any) -> list[Floats]:
        """For each player, ``[run, action]``: the chances for the next round."""

    def policies(self, state: Any, player: int) -> Policies:
        """Those of a machine, or of a Q-learner whose exploration decays."""


@dataclass(frozen=True, eq=False)
class Record:
    """Thinned trajectories. A profile is every player's probabilities, end to end.

    Every gain is a share of the player's payoff range.

    Attributes:
        rounds: How many rounds were over at each point.
        average: ``[point, run, profile]``, the play so far.
        current: The same for the mixtures that the learners would play next.
        regret: ``[point, run, player]``, what the best fixed action would have added per round.
        average_gain: ``[point, run]``, the distance of `average` from Nash equilibrium.
        current_gain: The same for `current`.
        joint: ``[run, cell]``, the share of all rounds.
    """

    rounds: Sequence[int]
    average: Floats
    current: Floats
    regret: Floats
    average_gain: Floats
    current_gain: Floats
    joint: Floats
    stopped: str | None


def checkpoints(rounds: int) -> list[int]:
    """The rounds after which to measure: at most 450, however many are played."""
    steps = range(ceil(_POINTS_PER_DOUBLING * log2(rounds)) + 1)
    return sorted({ceil(rounds * 2 ** (-step / _POINTS_PER_DOUBLING)) for step in steps})


class _Share(NamedTuple):
    """Some runs, and after their first leg its last point's measures and joint play."""

    runs: range
    state: Any = None
    tip: Any = None
    joint: Any = None


def record(job: Job, engine: Engine, rounds: int) -> Record:
    """Play until `rounds` or the budget's end, but at least one round."""
    budget, points, size = current_budget(), checkpoints(rounds), sum(job.game.shape)
    measuring = _MEASURED_CELL_SECONDS * len(points) * job.runs * (job.cells + size)
    seconds = rounds * engine.round_seconds(job.runs) + measuring
    shares = [_Share(runs) for runs in shares_of(job.runs, engine.together, seconds, _SHARES)]
    paths = np.empty((len(points), job.runs, 2 * size + len(job.views) + 2))
    done, stopped, opened = 0, None, time.monotonic()
    factor = _CLUSTER_FACTOR if budget.cluster else 1
    first_seconds = factor * SLICE_SECONDS
    # The estimate does not hold for users' strategies.
    length = ceil(first_seconds / engine.round_seconds(job.runs)) if engine.compiled else 1
    try:
        while done < rounds:
            last, began = min(rounds, done + length), time.monotonic()
            shares = _leg_of_all(job, engine, shares, range(done, last), points, paths)
            done, now = last, time.monotonic()
            budget.report(f"{done:,} of {rounds:,} rounds")
            aim = np.clip(
                _LEG_PART * (now - opened), factor * _LEAST_LEG_SECONDS, _LONGEST_LEG_SECONDS
            )
            # Only the time limit shortens legs: a slow one may have been compiling or travelling.
            took = max(now - began, 1e-6)
            growth = min(np.clip(aim / took, 1, _LEG_GROWTH), 0.8 * budget.remaining / took)
            length = max(1, ceil(length * growth))
    except Stopped as stop:
        stopped = str(stop)
    if not done and engine.compiled:
        # The budget ended while the kernel was loading or compiling.
        with under(Budget()), limited(_STOPGAP_SECONDS):
            stopgap = record(job, PlainEngine(job), rounds)
        return replace(stopgap, stopped=stopgap.stopped and stopped)
    if not done:
        with under(Budget()):
            shares, done = [_leg(job, PlainEngine(job), 0, [1], _Share(range(job.runs)))[0]], 1
    reached = [*points[: bisect_left(points, done)], done]
    paths = paths[: len(reached)]
    np.concatenate([share.tip for share in shares], out=paths[-1])
    average, current, regret = np.split(paths[..., :-2], [size, 2 * size], axis=2)
    joint = np.concatenate([share.joint for share in shares])
    joint /= done
    gains = paths[..., -2], paths[..., -1]
    return Record(
        reached, average, current, regret, *gains, joint, stopped if done < rounds else None
    )


def _leg_of_all(
    job: Job,
    engine: Engine,
    before: Sequence[_Share],
    rounds: range,
    points: Sequence[int],
    paths: Floats,
) -> list[_Share]:
    """The shares after these rounds. The measures at the points among them go into `paths`."""
    budget, shares = current_budget(), list(before)
    workers = budget.threads if engine.compiled and not budget.cluster else 1
    slices = len(rounds) * engine.round_seconds(len(shares[0].runs)) / SLICE_SECONDS
    parts, schedule = waves(len(shares), workers, min(len(rounds), ceil(slices)))
    cuts = [rounds.start + len(rounds) * part // parts for part in range(parts + 1)]
    passed = [slice(*(bisect_left(points, cut) for cut in pair)) for pair in pairwise(cuts)]

    def play(task: tuple[int, _Share]) -> tuple[_Share, Floats]:
        part, share = task
        return _leg(job, engine, cuts[part], [*points[passed[part]], cuts[part + 1]], share)

    for wave in schedule:
        places = [divmod(task, len(shares)) for task in wave]
        tasks = [(part, _Share(shares[i].runs, shares[i].state)) for part, i in places]
        outcomes = in_order(play, tasks, compiled=engine.compiled)
        for (part, i), (share, path) in zip(places, outcomes, strict=True):
            shares[i], paths[passed[part], share.runs.start : share.runs.stop] = share, path
    return shares


def _leg(
    job: Job, engine: Engine, done: int, points: Sequence[int], share: _Share
) -> tuple[_Share, Floats]:
    """Play on through the points: the share at the last, and the measures at those before it."""
    budget, runs = current_budget(), len(share.runs)
    state = share.state if done else engine.begin(share.runs)
    stride = max(1, int(SLICE_SECONDS / engine.round_seconds(runs)))
    batch, measures = max(1, _BATCH_CELLS // (runs * job.cells)), []
    for start in range(0, len(points), batch):
        joints, currents = [], []
        for point in points[start : start + batch]:
            while done < point:
                budget.check()
                first, done = done, min(point, done + stride)
                engine.advance(state, first, done)
            joints.append(engine.joint(state))
            currents.append(np.concatenate(engine.current(state), axis=1))
        counts = np.array(points[start : start + batch])[:, None, None]
        average, regret = (each / counts for each in totals(job, np.array(joints)))
        both = np.array([average, currents])
        gains = nash_distance(job.gauges, by_player(both, job.game.shape))
        measures.append(np.concatenate([*both, regret, *gains[..., None]], axis=2))
    path = np.concatenate(measures)
    return _Share(share.runs, state, path[-1].copy(), joints[-1]), path[:-1]
