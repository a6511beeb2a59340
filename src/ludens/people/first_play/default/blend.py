"""The default model as an estimator, to refit on other data or to compare with other models."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.utils.validation import check_is_fitted

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.data import Position
from ludens.people.first_play.default.features import FEATURES, MARGINS, features, head_starts
from ludens.people.first_play.default.network import Network
from ludens.people.first_play.estimator import Model, Sample, samples
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.first_play import MAX_MEMBERS
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import stream

_GATES = 8
_ITERATIONS = 200
_START_SPREAD = 0.2
WEIGHTS = MARGINS + (MARGINS + FEATURES + 1) * _GATES


class Objective:
    """Minus the log likelihood, plus half the penalty times the sum of squared weights."""

    def __init__(self, data: Sequence[Sample], penalty: float) -> None:
        described = np.concatenate([features(part.batch).reshape(-1, FEATURES) for part in data])
        self._sizes = np.concatenate([[part.batch.actions] * len(part.counts) for part in data])
        self._starts = self._sizes.cumsum() - self._sizes
        self._counts = np.concatenate([part.counts.ravel() for part in data])
        self._head_starts = np.concatenate([head_starts(part.batch) for part in data], axis=None)
        self._totals = self._by_game(np.add, self._counts)
        # Gates are fitted to a centred context, so that the penalty favours no end of its range.
        self.centre = np.average(described, axis=0, weights=self._counts)
        self.centre[:MARGINS] = 0
        # Single precision halves the time, and its rounding is far below the sampling error.
        self._inputs = (described - self.centre).astype(np.float32)
        self._margins = np.ascontiguousarray(self._inputs[:, :MARGINS])
        self._penalty = penalty

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        current_budget().check()
        net = _unpacked(weights.astype(np.float32))
        openings = np.tanh(self._inputs @ net.gates + net.bias)
        shifted = self._margins @ net.shifts
        scores = self._margins @ net.base + np.einsum("ag,ag->a", openings, shifted)
        scores = self._head_starts + scores
        scores -= self._by_game(np.maximum, scores)
        logs = scores - np.log(self._by_game(np.add, np.exp(scores)))
        excess = (self._totals * np.exp(logs) - self._counts).astype(np.float32)[:, None]
        inner = (1 - openings**2) * shifted * excess
        slopes = (
            self._margins.T @ excess,
            self._margins.T @ (openings * excess),
            self._inputs.T @ inner,
            inner.sum(axis=0),
        )
        value = self._penalty / 2 * weights @ weights - self._counts @ logs
        return value, np.concatenate(slopes, axis=None) + self._penalty * weights

    def _by_game(self, operation: np.ufunc, values: Floats) -> Floats:
        return np.repeat(operation.reduceat(values, self._starts), self._sizes)


def trained(data: Sequence[Sample], *, members: int, penalty: float) -> Network:
    """One wide network, whose score is the mean of those of `members` separate fits."""
    objective = Objective(data, penalty)
    starts = stream(0, "default model").normal(0, _START_SPREAD, (members, WEIGHTS))
    options = {"maxiter": _ITERATIONS}
    fits = [
        _unpacked(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)
        for start in starts
    ]
    return Network(
        base=np.mean([fit.base for fit in fits], axis=0),
        shifts=np.hstack([fit.shifts for fit in fits]) / members,
        gates=np.hstack([fit.gates for fit in fits]),
        bias=np.hstack([fit.bias - objective.centre @ fit.gates for fit in fits]),
    )


def _unpacked(weights: Floats) -> Network:
    rows = weights[MARGINS:].reshape(-1, _GATES)
    return Network(weights[:MARGINS], rows[:MARGINS], rows[MARGINS:-1], rows[-1])


class Blend(Model):
    """Many ways of reasoning, weighted by the kind of game.

    Fitting starts afresh and not from the shipped weights, so cross-validation on the games that
    those were fitted on is fair.

    Args:
        members: The number of fits from different starts whose scores are averaged.
        penalty: The precision of a normal prior on each weight.
    """

    def __init__(self, *, members: int = 4, penalty: float = 100.0) -> None:
        self.members = members
        self.penalty = penalty

    def fit(self, X: Sequence[Position], y: Sequence[Floats]) -> Self:
        members = whole_number("The number of members", self.members, 1, MAX_MEMBERS)
        penalty = real_number("The penalty", self.penalty, 1e-3, 1e9)
        self.network_ = trained(samples(X, y), members=members, penalty=penalty)
        return self

    def respond(self, batch: Batch) -> Floats:
        check_is_fitted(self)
        return self.network_.respond(batch)

    def to_data(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {**self.get_params(), **self.network_.to_data()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls(members=data["members"], penalty=data["penalty"])
        model.network_ = Network.from_data(data)
        return model
