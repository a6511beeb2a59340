"""The likelihood of a log under reinforcement learning and experience-weighted attraction.

Given the moves, both learners' scores are discounted sums of known gains, so one linear filter
gives them for a whole supergame. The tests compare this with the learners that play.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import signal, special

from ludens.formats.lab_logs import Decisions
from ludens.games.numbers import Floats

# Keeps a propensity that has faded away from making a choice impossible.
_LEAST_PROPENSITY = 1e-300


class Experience:
    """Supergames in blocks ``[action, supergame, round]`` of similar lengths.

    Args:
        table: ``[other's move, own move]``, the payoffs from 0 to 1 in the log's order of actions.
        units: A number for each subject. Log likelihoods are totalled for each number.
    """

    def __init__(self, log: Decisions, table: Floats, units: Any) -> None:
        self._owners: Any = np.empty(0, np.intp)
        self._size, self._blocks = table.shape[1], []
        lengths, actions = log.ends - log.starts, np.arange(self._size)[:, None, None]
        classes = np.ceil(np.log2(lengths))
        for own in np.unique(classes):
            rounds = np.arange(lengths[classes == own].max())
            real = rounds < lengths[classes == own, None]
            now = np.where(real, log.starts[classes == own, None] + rounds, 0)
            # Each round holds the gains of the one before it, and the first holds none.
            values = table.T[:, log.other[now - 1]] * (rounds > 0)
            played = log.played[now - 1] == actions
            chosen = np.nonzero((log.choice[now] == actions) & real)
            self._blocks.append((rounds, chosen, played, values * played, values * ~played))
            self._owners = np.append(self._owners, units[log.subject[now[chosen[1:]]]])

    def roth_erev(self, given: Mapping[str, float]) -> Floats:
        kept, spilt, logs = 1 - given["forgetting"], given["experimentation"], []
        for rounds, chosen, played, earned, _ in self._blocks:
            gains = np.where(played, 1 - spilt, spilt / (self._size - 1)) * earned.sum(axis=0)
            start = given["strength"] / self._size * kept**rounds + _LEAST_PROPENSITY
            scores = _discounted(gains, kept) + start
            logs.append(np.log(scores[chosen] / scores.sum(axis=0)[chosen[1:]]))
        return self._totals(logs)

    def experience_weighted_attraction(self, given: Mapping[str, float]) -> Floats:
        fading, logs = given["retention"] * (1 - given["cumulation"]), []
        for rounds, chosen, _, earned, forgone in self._blocks:
            experience = _discounted(np.where(rounds, 1.0, given["experience"]), fading)
            scores = _discounted(earned + given["imagination"] * forgone, given["retention"])
            logs.append(special.log_softmax(scores * (given["precision"] / experience), 0)[chosen])
        return self._totals(logs)

    def _totals(self, logs: list[Floats]) -> Floats:
        return np.asarray(np.bincount(self._owners, np.concatenate(logs)), float)


def _discounted(gains: Any, factor: float) -> Floats:
    return signal.lfilter([1.0], [1.0, -factor], gains)
