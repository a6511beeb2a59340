"""The likelihood of a log under reinforcement learning and experience-weighted attraction."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ludens.catalog.learners import LEARNERS
from ludens.formats.lab_logs import Decisions
from ludens.games.numbers import Floats
from ludens.people.inference.individual import attractions_kernel
from ludens.runtime.names import choose, plain_name, split_parameters

_KERNELS = {
    "roth-erev": attractions_kernel.roth_erev,
    "experience-weighted-attraction": attractions_kernel.experience_weighted_attraction,
    "ewa": attractions_kernel.experience_weighted_attraction,
}
# These are searched on a logarithmic scale, from 1 / WIDEST to WIDEST. The rest are shares.
POSITIVE, WIDEST = ("strength", "precision", "experience"), 1_000.0
_STEPS_AN_ACTION = 8


class OpenLearner:
    """A learner whose `free` parameters are given by a point in the unit cube."""

    def __init__(self, text: str) -> None:
        self.name = choose("learner to fit", str(text).partition(":")[0], _KERNELS)
        head, given = split_parameters(text)
        built = LEARNERS.build(text)
        entry = next(own for own in LEARNERS if plain_name(head) in (own.name, *own.aliases))
        self.names = [own.name for own in entry.parameters]
        self.fixed: Mapping[str, float] = {
            own.name: getattr(built, own.name)
            for own in entry.parameters
            if own.name in given or own.symbol in given
        }
        self.free = [name for name in self.names if name not in self.fixed]

    def values(self, point: Any) -> dict[str, float]:
        return {
            name: float(WIDEST ** (2 * place - 1) if name in POSITIVE else place)
            for name, place in zip(self.free, point, strict=True)
        }

    def stretches(self, point: Floats) -> Floats:
        """The derivative of each of the `values`."""
        values = self.values(point).items()
        return np.array([2 * math.log(WIDEST) * v if name in POSITIVE else 1 for name, v in values])


class Experience:
    """A learner that is led through a log.

    Args:
        table: ``[row, own move]``, payoffs from 0 to 1 in the log's order of actions.
        rows: The row that applies to each decision.
    """

    def __init__(self, learner: OpenLearner, log: Decisions, table: Floats, rows: Any) -> None:
        self._learner, self._size = learner, len(log)
        moves = rows, log.frame["round"].to_numpy(), log.choice, log.played
        self._data = np.array(table, float, order="C"), *(np.array(own, np.intp) for own in moves)
        steps = len(log) * table.shape[1] * _STEPS_AN_ACTION
        self._kernel: Any = _KERNELS[learner.name].often(steps)

    def __call__(self, point: Floats) -> tuple[Floats, Floats]:
        """Each decision's log likelihood, and its slopes as ``[coordinate, decision]``."""
        learner = self._learner
        given = {**learner.fixed, **learner.values(point)}
        logs, slopes = np.empty(self._size), np.empty((len(given), self._size))
        self._kernel(np.array([given[n] for n in learner.names], float), *self._data, logs, slopes)
        free = [learner.names.index(name) for name in learner.free]
        return logs, slopes[free] * learner.stretches(point)[:, None]
