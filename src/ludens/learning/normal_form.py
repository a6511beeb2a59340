"""Learners in a table, each of which chooses among whole strategies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.games.stakes import choice_stakes
from ludens.learning.convergence import End, JudgedRuns, brakes, judge
from ludens.learning.job import Guest, Job, SeatedMachine, seated
from ludens.learning.plain import PlainEngine
from ludens.learning.profiles import by_player, profile_of
from ludens.learning.profit_gain import ProfitGain, profit_gain
from ludens.learning.record import Engine, Record, checkpoints, correlated_distance, record
from ludens.learning.result import Learning
from ludens.learning.runs import Band, standard_error
from ludens.library.strategies import load_strategy
from ludens.planners.learners import view_of
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_CELLS, MAX_NUMBERS
from ludens.strategies.learners import regret as by_regret
from ludens.strategies.learners import reinforcement
from ludens.strategies.strategy import blaming

# Those that `compiled` has a kernel for. Any other learner, and any subclass, is played as written.
_COMPILED = {
    SeatedMachine,
    by_regret.FictitiousPlay,
    by_regret.Hedge,
    by_regret.InternalRegretMatching,
    by_regret.OptimisticHedge,
    by_regret.RegretMatching,
    by_regret.RegretMatchingPlus,
    by_regret.SmoothFictitiousPlay,
    reinforcement.DecayingQLearning,
    reinforcement.Exp3,
    reinforcement.ExperienceWeightedAttraction,
    reinforcement.QLearning,
    reinforcement.RothErev,
}

_RUNS = 20
# About what loading Numba costs.
_PLAIN_SECONDS = 0.4
_NEEDS = {
    Monitoring.IMPERFECT: "the others' moves",
    Monitoring.MIXTURES: "the others' probabilities",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class TableRuns(JudgedRuns):
    """The details of learning in a table. Numbers are means over runs, and lists go by player.

    Each key of the JSON is also an attribute, except ``verdicts`` (`current_runs` and
    `average_runs`) and ``trajectory``. That has ``average``, ``current``, ``regret`` and
    ``distances`` at 12 rounds per doubling and at most 450 in all, each as a ``mean`` with a
    ``low`` and a ``high`` two standard errors away. From 20 runs on, that is about 95% confidence.

    The figures are ``average``, ``current`` and ``distance``, and ``orbit``: the first run's path
    in a 2×2 game, or for a player with three actions.

    Attributes:
        payoffs: What each player earned per round, in the game's units.
        regret: How much more per round the best fixed action would have paid, if the others' moves
            had stayed the same. It can be negative.
        errors: The standard errors of `payoffs` and then of `regret`; 0 after one run.
        verdict, average_verdict: Whether the current and the average play ``"converged"``, are
            ``"cycling"`` or are ``"undecided"``. `ludens.learning.convergence` states the tests.
        distances: The most that anyone gains by deviating, as a share of their payoff range without
            forbidden actions: ``nash`` from a run's average strategies, ``nash_final`` from its
            final ones, and ``coarse_correlated`` and ``correlated`` from its joint play.
        joint: The share of rounds in which each cell was played; null in the JSON of a large game.
        ends: The places where the current play converged, or only the average did. Each has its
            `runs`, its `strategies`, its `cell` if it is pure apart from exploration, and whether
            it is an `equilibrium`.
        average_profit_gain: The profit gain over all rounds, or None if the game has none.
        ruinous: Actions that are not forbidden, yet lose so much that they slow some learner.
        record: The thinned trajectory of every run.
        seats_strategies: Whether some player is not a learner, and so may think in terms of C and
            D.
        explores: Whether some player goes on making random moves.
        reacts: Whether some player answers the others' latest moves, as tit for tat does.
    """

    allowed: Allowed
    payoffs: list[float]
    regret: list[float]
    errors: Floats
    distances: Mapping[str, float]
    joint: Floats
    ends: Sequence[End]
    ruinous: Sequence[str]
    record: Record
    seats_strategies: bool
    explores: bool
    reacts: bool

    @property
    def actions(self) -> Sequence[Sequence[str]]:
        return self.allowed.whole.actions

    @property
    def average_profit_gain(self) -> ProfitGain | None:
        """That of all the rounds played, if the game has one."""
        game = self.allowed.whole
        return profit_gain(game, self.record.joint @ game.floats.reshape(len(game.shape), -1).T)

    def is_near(self, distance: str, tolerance: float) -> bool:
        """Whether one of the `distances` is within that share of what the play puts at stake."""
        shares = [
            choice_stakes(own, self.joint, k) for k, own in enumerate(self.allowed.normalized)
        ]
        return self.distances[distance] <= tolerance * min([1, *filter(None, shares)])

    def play_bands(self, series: Floats) -> list[Band]:
        """For each player ``[point, action]``, from the record's `average` or `current`."""
        return [Band.of(own) for own in by_player(series, self.allowed.whole.shape)]

    def distance_bands(self) -> dict[str, Band]:
        """The paths of the `distances` that are measured at every point."""
        record, most = self.record, max(np.ptp(self.allowed.normalized), 1)
        return {
            "nash": Band.of(record.average_gain, 0, most),
            "nash_final": Band.of(record.current_gain, 0, most),
            "coarse_correlated": Band.of(record.regret.max(axis=2).clip(0), 0, most),
        }


def learn_table(
    game: NormalForm,
    sources: Sequence[Any],
    *,
    rounds: int,
    runs: int | None,
    seed: int,
    start: Any = None,
    monitoring: str = "perfect",
    plain: bool = False,
) -> Learning[TableRuns]:
    """Play under the current budget, and if `plain` without compiled code."""
    leaning = None if start is None else profile_of(game, start, "The start")
    job = prepare(game, sources, runs, seed, start, monitoring)
    check_size(job, rounds)
    engine = PlainEngine(job) if plain else engine_for(job, rounds)
    settings = {"rounds": rounds, "runs": job.runs, "monitoring": monitoring, "start": leaning}
    return replace(_measured(job, record(job, engine, rounds)), settings=settings)


def prepare(
    game: NormalForm,
    sources: Sequence[Any],
    runs: int | None,
    seed: int,
    start: Any = None,
    monitoring: str = "perfect",
) -> Job:
    """Seat a learner for each player, refusing any that cannot play on these terms."""
    MAX_CELLS.require(prod(game.shape))
    profile = [None] * len(sources) if start is None else profile_of(game, start, "The start")
    allowed, learners, views = allowed_actions(game), [], []
    for player, source in enumerate(sources):
        learner = seated(
            load_strategy(source), game, player, shows_payoffs=monitoring == "perfect", seed=seed
        )
        if min(learner.needs, Monitoring.PERFECT) > Monitoring.named(monitoring):
            raise InputError(
                f"{quoted(learner.name)} needs {_NEEDS[learner.needs]}, which {monitoring} "
                "monitoring hides. exp3, q-learning and roth-erev need only their own payoffs."
            )
        learners.append(learner)
        views.append(view_of(allowed, player, profile[player], bounded=learner.bounded))
    job = Job(allowed, learners, views, runs or _RUNS, seed)
    return job if job.samples else replace(job, runs=1)


def check_size(job: Job, rounds: int) -> None:
    """Refuse runs that would not fit, with a record of so many rounds."""
    widest, shape = 0, job.game.shape
    for learner, view in zip(job.learners, job.views, strict=True):
        with blaming(learner):
            widest = max(widest, prod(learner.scores_shape(view)))
    trajectory = len(checkpoints(rounds)) * (2 * sum(shape) + len(shape) + 2)
    each = 2 * job.cells + widest * len(shape) + trajectory
    most = counted(MAX_NUMBERS // each, "run")
    MAX_NUMBERS.require(job.runs * each, f"These learners can play at most {most} of this game.")


def engine_for(job: Job, rounds: int) -> Engine:
    """The job alone decides, so a seed gives the same digits in any program."""
    plain = PlainEngine(job)
    small = rounds * plain.round_seconds(job.runs) <= _PLAIN_SECONDS
    if small or any(type(learner) not in _COMPILED for learner in job.learners):
        return plain
    from ludens.learning.compiled import CompiledEngine

    return CompiledEngine(job)


def _measured(job: Job, record: Record) -> Learning[TableRuns]:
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
    slowing = brakes(job, record)
    current_runs, average_runs, ends = judge(job, record, slowing)
    ruinous = chain.from_iterable(map(compress, game.actions, slowing))
    details = TableRuns(
        allowed=job.allowed,
        runs=job.runs,
        payoffs=(lows + spans * (earned @ joint)).tolist(),
        regret=(spans * record.regret[-1].mean(axis=0)).tolist(),
        errors=standard_error(by_run, axis=1) * spans,
        distances={name: float(gains.mean()) for name, gains in distances.items()},
        joint=joint.reshape(game.shape),
        current_runs=current_runs,
        average_runs=average_runs,
        ends=ends,
        ruinous=[a for a in dict.fromkeys(ruinous) if a not in job.allowed.forbidden],
        record=record,
        seats_strategies=any(isinstance(each, Guest | SeatedMachine) for each in job.learners),
        explores=job.explores,
        reacts=job.reacts,
    )
    return Learning(
        game=game,
        names=[learner.name for learner in job.learners],
        rounds=record.rounds[-1],
        average=average,
        final=final,
        details=details,
        seed=job.seed if job.samples else None,
        stopped=record.stopped,
    )
