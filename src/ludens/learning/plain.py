"""The plain engine, which asks the learners themselves about all runs at once.

It plays small jobs and users' own strategies, and is the oracle of the compiled engine.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.learning.job import Guest, Job, Policies, SeatedMachine, independent
from ludens.runtime.budget import current_budget
from ludens.strategies.learners import Feedback, Memory

# A round has a fixed cost in each share, which a guest's cost for each run soon outweighs.
_RUNS_TOGETHER, _GUESTS_TOGETHER = 1_000, 10
_GUEST_SECONDS = 2e-5


class _State(NamedTuple):
    keys: NDArray[np.uint64]
    memories: list[Memory]
    joint: Floats


class PlainEngine:
    """The `Engine` for any learners."""

    compiled = False

    def __init__(self, job: Job) -> None:
        self._job = job
        self._guests = sum(isinstance(learner, Guest) for learner in job.learners)
        self.together = _GUESTS_TOGETHER if self._guests else _RUNS_TOGETHER

    def round_seconds(self, runs: int) -> float:
        each = 1e-8 * self._job.work + _GUEST_SECONDS * self._guests
        return 3e-5 * len(self._job.learners) + each * runs

    def begin(self, runs: range) -> _State:
        job, memories = self._job, []
        for each, view in zip(job.learners, job.views, strict=True):
            learner = replace(each, first_run=runs.start) if isinstance(each, Guest) else each
            memories.append(learner.begin(view, len(runs)))
        return _State(job.keys(runs), memories, np.zeros((len(runs), job.cells)))

    def joint(self, state: _State) -> Floats:
        return state.joint.copy()

    def current(self, state: _State) -> list[Floats]:
        pairs = zip(self._job.learners, state.memories, strict=True)
        return [learner.chances(memory) for learner, memory in pairs]

    def policies(self, state: _State, player: int) -> Policies:
        learner, memory = self._job.learners[player], state.memories[player]
        if isinstance(learner, SeatedMachine):
            return learner.policies(memory.extra)
        return Policies(memory.scores.argmax(axis=2), memory.extra, memory.changed)

    def advance(self, state: _State, first: int, last: int) -> None:
        job, (keys, memories, joint), players = self._job, state, len(state.memories)
        seats = list(zip(job.learners, memories, job.needs, strict=True))
        draws = _uniforms(keys, first * players, last * players)
        moves, runs = np.empty((players, len(keys)), np.intp), np.arange(len(keys))
        samples, mixes = job.samples, Monitoring.MIXTURES in job.needs
        for draw in draws.reshape(-1, players, len(keys), 1):
            if self._guests:  # Nobody knows how long they take.
                current_budget().check()
            for player, (learner, memory, _) in enumerate(seats if samples else ()):
                sums = learner.weights(memory).cumsum(axis=1)
                (sums[:, :-1] <= draw[player] * sums[:, -1:]).sum(axis=1, out=moves[player])
            mixtures = self.current(state) if mixes else []
            if samples:
                places = job.strides @ moves
                joint[runs, places[-1]] += 1
            else:
                joint += independent(mixtures)
            for player, (learner, memory, needs) in enumerate(seats):
                if needs is Monitoring.MIXTURES:
                    own, values = (
                        mixtures[player],
                        independent(mixtures, player) @ memory.view.table,
                    )
                    seen = Feedback(None, (own * values).sum(axis=1), None, values, own)
                else:
                    seen = Feedback.of_moves(memory.view, needs, moves[player], places[player])
                learner.learn(memory, seen)


def _uniforms(keys: NDArray[np.uint64], first: int, last: int) -> Floats:
    """``[counter, key]``: `random_kernel.random_uniform` without loading Numba."""
    counters = np.arange(first + 1, last + 1, dtype=np.uint64)[:, None]
    z = keys + counters * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
