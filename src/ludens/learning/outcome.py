"""The answer of `learn`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.stakes import stakes
from ludens.learning import description, figures
from ludens.learning.distances import correlated_distance
from ludens.learning.job import Job
from ludens.learning.profiles import by_player
from ludens.learning.record import Record
from ludens.learning.tally import standard_error
from ludens.learning.verdicts import End, Verdict, judge
from ludens.results import Block, Figure, Result
from ludens.runtime.limits.learning import MAX_CELLS_LISTED


class Band(NamedTuple):
    """A mean over runs, and two standard errors either side of it. One run has no width."""

    mean: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, series: Floats, least: float = 0, most: float = 1) -> "Band":
        """From ``[point, run, ...]``, cut off where the quantity itself must end."""
        mean, margin = series.mean(axis=1), 2 * standard_error(series, axis=1)
        return cls(mean, *np.clip([mean - margin, mean + margin], least, most))


@dataclass(frozen=True, kw_only=True, eq=False)
class Learning(Result):
    """Where learners ended up. A number is a mean over runs, and a list has an entry per player.

    Attributes:
        rounds: How many were played, which is fewer than asked for if the work was stopped.
        average: The share of rounds in which each action was played.
        final: The mixtures that the learners would play next.
        payoffs: Per round.
        regret: How much more per round the best fixed action would have paid.
        errors: The standard errors of `payoffs` and then of `regret`; 0 after one run.
        distances: The most that anyone gains by deviating, as a share of their payoff range:
            ``nash`` from a run's average strategies, ``nash_final`` from its final ones, and
            ``coarse_correlated`` and ``correlated`` from its joint play.
        joint: The share of rounds in which each cell was played.
        current_runs: The verdicts on each run's current play.
        average_runs: Those on its average play.
        record: The thinned trajectory of every run.
    """

    allowed: Allowed
    names: Sequence[str]
    rounds: int
    runs: int
    average: list[list[float]]
    final: list[list[float]]
    payoffs: list[float]
    regret: list[float]
    errors: Floats
    distances: Mapping[str, float]
    joint: Floats
    current_runs: Verdict
    average_runs: Verdict
    ends: Sequence[End]
    record: Record

    @classmethod
    def of(cls, job: Job, record: Record) -> "Learning":
        game, joint = job.game, record.joint.mean(axis=0)
        lows, spans = np.array([float(low) for low, _ in job.allowed.bounds]), job.allowed.spreads
        earned = job.allowed.normalized.reshape(len(lows), -1)
        by_run = np.array([record.joint @ earned.T, record.regret[-1]])
        average, final = (
            [own.tolist() for own in by_player(series[-1].mean(axis=0), game.shape)]
            for series in (record.average, record.current)
        )
        distances = {
            "nash": record.average_gain[-1],
            "nash_final": record.current_gain[-1],
            "coarse_correlated": record.regret[-1].max(axis=1).clip(0),
            "correlated": correlated_distance(job.gauges, record.joint),
        }
        current_runs, average_runs, ends = judge(job, record)
        return cls(
            allowed=job.allowed,
            names=[learner.name for learner in job.learners],
            rounds=record.rounds[-1],
            runs=job.runs,
            average=average,
            final=final,
            payoffs=(lows + spans * (earned @ joint)).tolist(),
            regret=(spans * record.regret[-1].mean(axis=0)).tolist(),
            errors=standard_error(by_run, axis=1) * spans,
            distances={name: float(gains.mean()) for name, gains in distances.items()},
            joint=joint.reshape(game.shape),
            current_runs=current_runs,
            average_runs=average_runs,
            ends=ends,
            record=record,
            seed=job.seed,
            stopped=record.stopped,
        )

    @property
    def game(self) -> NormalForm:
        return self.allowed.whole

    @property
    def players(self) -> Sequence[str]:
        return self.game.players

    @property
    def actions(self) -> Sequence[Sequence[str]]:
        return self.game.actions

    @property
    def learners(self) -> Sequence[str]:
        """The `names`, under their name in JSON."""
        return self.names

    @property
    def verdict(self) -> str:
        """``"converged"``, ``"cycling"`` or ``"undecided"``, of the current play."""
        return self.current_runs.word

    @property
    def average_verdict(self) -> str:
        """The same of the average play, which can converge while the current play cycles."""
        return self.average_runs.word

    def is_near(self, distance: str, tolerance: float) -> bool:
        """Whether one of the `distances` is within that share of what the play puts at stake."""
        shares = [stakes(own, self.joint) for own in self.allowed.normalized]
        return self.distances[distance] <= tolerance * min([1, *filter(None, shares)])

    def play_bands(self, series: Floats) -> list[Band]:
        """For each player ``[point, action]``, from the record's `average` or `current`."""
        return [Band.of(own) for own in by_player(series, self.game.shape)]

    def distance_bands(self) -> dict[str, Band]:
        """The paths of the `distances` that are measured at every point."""
        record, most = self.record, max(np.ptp(self.allowed.normalized), 1)
        return {
            "nash": Band.of(record.average_gain, 0, most),
            "nash_final": Band.of(record.current_gain, 0, most),
            "coarse_correlated": Band.of(record.regret.max(axis=2).clip(0), 0, most),
        }

    def content(self) -> Mapping[str, Any]:
        record = self.record
        # Beside a forbidden action, regret can exceed the range by which it is measured.
        most = np.ptp(self.allowed.normalized.reshape(len(self.names), -1), axis=1).clip(1)
        regrets = (Band.of(record.regret[:, :, at], -own, own) for at, own in enumerate(most))
        return {
            "players": self.game.players,
            "actions": self.game.actions,
            "learners": self.names,
            "rounds": self.rounds,
            "runs": self.runs,
            "average": self.average,
            "final": self.final,
            "payoffs": self.payoffs,
            "regret": self.regret,
            "distances": self.distances,
            "joint": self.joint if self.joint.size <= MAX_CELLS_LISTED else None,
            "verdict": self.verdict,
            "average_verdict": self.average_verdict,
            "verdicts": {
                "current": asdict(self.current_runs),
                "average": asdict(self.average_runs),
            },
            "ends": [asdict(end) for end in self.ends],
            "trajectory": {
                "rounds": record.rounds,
                "average": [band._asdict() for band in self.play_bands(record.average)],
                "current": [band._asdict() for band in self.play_bands(record.current)],
                "regret": [
                    {key: spread * path for key, path in band._asdict().items()}
                    for band, spread in zip(regrets, self.allowed.spreads, strict=True)
                ],
                "distances": {key: band._asdict() for key, band in self.distance_bands().items()},
            },
        }

    def heading(self) -> str:
        return f"Learning: {self.game.heading()}"

    def summary(self) -> str:
        """The verdict in a few sentences."""
        return description.summary(self)

    def describe(self) -> Sequence[Block]:
        return description.blocks(self)

    def figures(self) -> Sequence[Figure]:
        return figures.charts(self)
