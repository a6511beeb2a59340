"""The default model as an estimator, to refit on other data or to compare with other models."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.data import Position
from ludens.people.first_play.default.network import Network
from ludens.people.first_play.default.training import Choices, fitted_network, fitted_population
from ludens.people.first_play.estimator import Model, samples
from ludens.runtime.limits.first_play import MAX_MEMBERS
from ludens.runtime.options import real_number, whole_number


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
        data = Choices.joined([Choices.in_tables(own.batch, own.counts) for own in samples(X, y)])
        people = fitted_population(data)
        self.network_ = fitted_network(data, people, members=members, penalty=penalty)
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
