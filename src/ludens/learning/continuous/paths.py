"""Runs of best replies and gradient play on real choices, and what became of each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.equilibria.continuous.adjustment import FAR
from ludens.equilibria.continuous.records import Recorder
from ludens.games.continuous import ContinuousGame
from ludens.games.formulas.evaluation import floats
from ludens.games.numbers import Floats
from ludens.learning.continuous.rules import Rule, Stepper
from ludens.learning.convergence import CONVERGED, CYCLING, UNDECIDED
from ludens.learning.result import Learning
from ludens.runtime.budget import Budget, Stopped, current_budget, under
from ludens.runtime.limits.learning import MAX_REAL_CHOICES

DIVERGED = "diverged"
# Shares of the size of play. A best reply is known to about eight digits.
_REPEATS, _STILL = 2e-7, 1e-4
_LONGEST_PERIOD, _CHECKED_EVERY = 64, 8
# Swings that keep this share of their size from one quarter of a run to the next do not die down.
_STEADY = 0.98


@dataclass(frozen=True)
class Course:
    """What became of one run.

    Attributes:
        verdict: ``"converged"``, ``"cycling"``, ``"diverged"`` or ``"undecided"``.
        period: The rounds after which play repeats itself, if it does.
        regret: The most that a player gains by a best reply at the end.
    """

    verdict: str
    period: int | None
    start: Mapping[str, Any]
    choices: Mapping[str, Any]
    regret: float
    equilibrium: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class RealRuns:
    """The details of learning on real-valued choices.

    A run has converged or is cycling once it repeats itself to about seven digits, and is also
    cycling if its swings do not die down. Whether it rests at an equilibrium is tested separately,
    by a fine scan of each player's choices. The figures are ``paths`` and ``orbit``.

    Attributes:
        courses: What became of each run. In the JSON they are ``runs``.
        choices: The final value of each move, as a mean over runs.
        payoffs: Each player's in the last round, likewise.
        path: ``[round, row, run]``, from the start until every run repeats itself or play ends.
        rows: The moves that the `path` follows.
        alike: The groups whose members move as one.
    """

    rules: Sequence[Rule]
    courses: Sequence[Course]
    choices: Mapping[str, Any]
    payoffs: Sequence[float]
    path: Floats
    rows: Sequence[str]
    alike: Sequence[str]

    @property
    def runs(self) -> int:
        return len(self.courses)

    @property
    def regret(self) -> float:
        """The most that a player gains by deviating at the end of any run."""
        return max(own.regret for own in self.courses)

    @property
    def verdict(self) -> str:
        """The one that all runs share, or else ``"undecided"``."""
        verdicts = {own.verdict for own in self.courses}
        return verdicts.pop() if len(verdicts) == 1 else UNDECIDED


def follow(
    game: ContinuousGame, stepper: Stepper, names: Sequence[str], starts: Floats, rounds: int
) -> Learning[RealRuns]:
    """Play under the current budget. Once all runs repeat themselves, the rest is not played."""
    terrain, runs = stepper.terrain, starts.shape[1]
    most = MAX_REAL_CHOICES // starts.size - 1
    MAX_REAL_CHOICES.require((rounds + 1) * starts.size, f"These runs can last {most:,} rounds.")
    path, done, stopped = np.empty((rounds + 1, *starts.shape)), 0, None
    path[0], periods = starts, [0] * runs
    try:
        while done < rounds and not all(periods):
            current_budget().check()
            with np.errstate(all="ignore"):
                moved = stepper.step(path[done], done).clip(-10 * FAR, 10 * FAR)
            path[done + 1] = np.where((np.abs(path[done]) < FAR).all(axis=0), moved, path[done])
            if (done := done + 1) % _CHECKED_EVERY == 0 or done == rounds:
                periods = [_period(stepper, path[: done + 1, :, run]) for run in range(runs)]
    except Stopped as stop:
        stopped, rounds = str(stop), done
    for run, period in enumerate(periods if done < rounds else ()):
        later = done + 1 - period + np.arange(rounds - done) % period
        path[done + 1 : rounds + 1, :, run] = path[later, :, run]
    final, played = path[rounds], path[: done + 1].copy()
    average = path[min(rounds, 1) : rounds + 1].mean(axis=(0, 2))
    # Play that has come to rest at an end of its set, or at 0, does so only up to rounding.
    final = np.where(np.abs(final) < 1e-6 * np.abs(played).max(axis=0), 0, final)
    final = terrain.game.clipped(final)
    gains = np.full((len(terrain.rows), runs), np.nan)
    with suppress(Stopped), under(current_budget() if stopped else Budget()):
        current_budget().check()
        gains = terrain.gains(final)
    stands = terrain.is_equilibrium(final, gains)
    courses = [
        Course(
            *_verdict(played[:, :, run], periods[run]),
            terrain.choices(starts[:, run]),
            terrain.choices(final[:, run]),
            float(gains[:, run].max()),
            bool(stands[run]),
        )
        for run in range(runs)
    ]
    recorder, values = Recorder(terrain.flat), terrain.game.values
    paid = floats(list(terrain.flat.game.payoffs.values()), values(final))
    details = RealRuns(
        rules=stepper.rules,
        courses=courses,
        choices=terrain.choices(final.mean(axis=1)),
        payoffs=list(recorder.payoffs([float(np.mean(own)) for own in paid])),
        path=played,
        rows=terrain.game.names,
        alike=sorted(terrain.flat.alike),
    )
    return Learning(
        game=game,
        names=names,
        rounds=rounds,
        average=list(recorder.strategies(values(average.tolist()))),
        final=list(recorder.strategies(values(final.mean(axis=1).tolist()))),
        details=details,
        stopped=stopped,
    )


def _size(path: Floats) -> Floats:
    """Of each row: its last value, or for one that is tending to 0 a share of its greatest."""
    return np.abs(path[-1]) + 1e-2 * np.abs(path[:_LONGEST_PERIOD]).max(axis=0)


def _period(stepper: Stepper, path: Floats) -> int:
    """The fewest rounds after which the end of ``path[round, row]`` repeats itself, or 0."""
    # Slow players change little in a round however far they have to go.
    near = _REPEATS * _size(path) * np.minimum(stepper.rates[:, 0], 1)
    cycle = max(len(stepper.waiting), 1)
    for period in range(1, _LONGEST_PERIOD * cycle + 1):
        span = max(period, 2 * cycle)
        if len(path) < span + period:
            break
        if (np.abs(path[-1] - path[-1 - period]) <= near).all() and (
            np.abs(path[-span:] - path[-span - period : -period]) <= near
        ).all():
            return period
    return 0


def _verdict(path: Floats, period: int) -> tuple[str, int | None]:
    if (np.abs(path[-1]) >= FAR).any():
        return DIVERGED, None
    if period:
        is_still = (np.ptp(path[-period:], axis=0) <= _STILL * _size(path)).all()
        return (CONVERGED, None) if is_still else (CYCLING, period)
    if (quarter := len(path) // 4) < _CHECKED_EVERY:
        return UNDECIDED, None
    before, last = path[-2 * quarter : -quarter], path[-quarter:]
    swing, travel = np.ptp(last, axis=0), np.abs(np.diff(path[-2 * quarter :], axis=0)).sum(axis=0)
    returns = travel > 3 * np.ptp(path[-2 * quarter :], axis=0)
    lasts = (swing >= _STEADY * np.ptp(before, axis=0)) & (swing > _STILL * _size(path))
    return CYCLING if (returns & lasts).any() else UNDECIDED, None
