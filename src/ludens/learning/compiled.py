"""The compiled engine: learners as arrays, and their runs in blocks, a run to a lane."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.learning import rounds_kernel as kernel
from ludens.learning.job import Job, Policies, SeatedMachine
from ludens.learning.lanes import LANES, blank, lanes_for, narrowed
from ludens.strategies.learners import View, regret, reinforcement

# For each unit of `Job.work`.
_SECONDS = 1e-9


def _encoded(learner: Any, view: View) -> tuple[int, Sequence[float], Any]:
    """A learner's code, its settings, and its scores before the first round."""
    scores = learner.begin(view, 1).scores.ravel()
    match learner:
        case regret.RegretMatchingPlus():
            return kernel.MATCHING_PLUS, [], scores
        case regret.RegretMatching():
            return kernel.MATCHING, [], scores
        case regret.InternalRegretMatching():
            return kernel.INTERNAL, [], scores
        case regret.FictitiousPlay():
            return kernel.FICTITIOUS, [], scores
        case regret.SmoothFictitiousPlay():
            return kernel.SMOOTH, [learner.precision], scores
        case regret.OptimisticHedge():
            return (
                kernel.OPTIMISTIC,
                [learner.rate or 0, 8 * log(view.size)],
                _followed(scores, scores),
            )
        case regret.Hedge():
            return kernel.HEDGE, [learner.rate or 0, 8 * log(view.size)], scores
        case reinforcement.Exp3():
            return kernel.EXP3, [learner.exploration], scores
        case reinforcement.DecayingQLearning():
            greedy = scores.reshape(-1, view.size).argmax(axis=1)
            settings = [learner.exploration, learner.rate, learner.discount, len(greedy)]
            first = _followed(scores, np.hstack([greedy, 0, np.full(len(greedy), np.inf)]))
            return kernel.DECAYING, [*settings, learner.decay, _filled(len(scores))], first
        case reinforcement.QLearning():
            settings = [learner.exploration, learner.rate, learner.discount]
            return kernel.Q_LEARNING, [*settings, len(scores) // view.size], scores
        case reinforcement.RothErev():
            return kernel.ROTH_EREV, [learner.forgetting, learner.experimentation], scores
        case reinforcement.ExperienceWeightedAttraction():
            settings = [learner.precision, learner.imagination, learner.retention]
            first = _followed(scores, learner.experience)
            return kernel.ATTRACTION, [*settings, learner.cumulation], first
    return kernel.MACHINE, [], scores


def _filled(count: int) -> int:
    """Rounded up to whole vectors."""
    return LANES * ceil(count / LANES)


def _followed(scores: Floats, more: Any) -> Floats:
    return np.append(_padded([scores]), more)


def _padded(rows: Sequence[Any], kind: type = np.float64) -> NDArray[Any]:
    longest = max(1, *map(np.size, rows))
    table: NDArray[Any] = np.zeros((len(rows), _filled(longest)), kind)
    for target, row in zip(table, rows, strict=True):
        target[: np.size(row)] = np.ravel(row)
    return table


def _aligned(array: Floats) -> Floats:
    copy = blank(*array.shape)
    copy[...] = array
    return copy


@dataclass(eq=False)
class _State:
    """Some runs, laid out as `play_rounds` takes them. The last block's spare lanes play too."""

    runs: int
    keys: NDArray[np.uint64]
    scores: Floats
    states: NDArray[np.int64]
    joint: Floats
    weights: Floats
    scratch: list[Floats] = field(default_factory=list)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"scratch": []}

    def __setstate__(self, parts: dict[str, Any]) -> None:
        vars(self).update(parts)
        self.scores, self.weights = _aligned(self.scores), _aligned(self.weights)

    def by_run(self, array: Floats) -> Floats:
        """``[run, number]`` from ``[block or seat, row, lane]``."""
        blocks = array.reshape(len(self.keys), -1, array.shape[2]).swapaxes(1, 2)
        return blocks.copy().reshape(self.keys.size, -1)[: self.runs]


class CompiledEngine:
    """The `Engine` for built-in learners and machines."""

    compiled = True

    def __init__(self, job: Job) -> None:
        self.together = lanes_for(job.runs)
        codes, settings, scores = zip(*map(_encoded, job.learners, job.views), strict=True)
        machines = [each if isinstance(each, SeatedMachine) else None for each in job.learners]
        self._fixed = (
            np.array(codes, np.int64),
            np.array(job.game.shape, np.int64),
            np.array([own is Monitoring.MIXTURES for own in job.needs]),
            _padded(settings),
            job.strides[:-1] * np.array(job.game.shape, float)[:, None],
            # A vector may be read from the start of the last row.
            _padded([np.append(view.table, np.zeros(LANES)) for view in job.views]),
            narrowed(np.dstack([_padded([view.prior for view in job.views])] * self.together)),
            _padded([each.outputs if each else [] for each in machines]),
            _padded([each.transitions if each else [] for each in machines], np.int32),
        )
        self._job, self._scores = job, _padded(scores)
        self._widest = _filled(max(job.game.shape))
        self._room = max(
            job.cells * (Monitoring.MIXTURES in job.needs),
            self._scores.shape[1] * (kernel.INTERNAL in codes),
        )

    def round_seconds(self, runs: int) -> float:
        return _SECONDS * self._job.work * self.together * ceil(runs / self.together)

    def begin(self, runs: range) -> _State:
        job, lanes, blocks = self._job, self.together, ceil(len(runs) / self.together)
        seats = blocks * len(job.learners)
        scores = blank(seats, self._scores.shape[1], lanes)
        scores.reshape(blocks, -1, lanes)[...] = self._scores.reshape(-1, 1)
        return _State(
            len(runs),
            np.resize(job.keys(runs), (blocks, lanes)),
            scores,
            np.zeros((seats, lanes), np.int64),
            blank(blocks, job.cells, lanes),
            blank(seats, self._widest, lanes),
        )

    def advance(self, state: _State, first: int, last: int) -> None:
        state.scratch = state.scratch or self._scratch()
        kept = map(narrowed, (state.scores, state.joint, state.weights))
        kernel.play_rounds(
            first, last, *self._fixed, state.keys, state.states, *kept, *state.scratch
        )

    def _scratch(self) -> list[Floats]:
        players, lanes = len(self._job.learners), self.together
        chances, room = blank(players, self._widest, lanes), blank(1, self._room, lanes)
        work = blank(5, _filled(max(players, self._widest)), lanes)
        work[4] = np.arange(work.shape[1])[:, None]
        return [narrowed(array) for array in (chances, work, room)]

    def joint(self, state: _State) -> Floats:
        return state.by_run(state.joint)

    def policies(self, state: _State, player: int) -> Policies:
        seats = slice(player, None, len(self._job.learners))
        learner, states = self._job.learners[player], state.states[seats].ravel()[: state.runs]
        if isinstance(learner, SeatedMachine):
            return learner.policies(states)
        count, size = learner.scores_shape(self._job.views[player])
        first = _filled(count * size)
        kept = state.by_run(state.scores[seats, first : first + count + 1]).astype(np.int64)
        return Policies(kept[:, :-1], states, kept[:, -1])

    def current(self, state: _State) -> list[Floats]:
        weights = state.by_run(state.weights).reshape(state.runs, -1, self._widest)
        chances = weights / weights.sum(axis=2, keepdims=True)
        return [chances[:, player, :size] for player, size in enumerate(self._job.game.shape)]
