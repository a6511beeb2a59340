"""What every model of first play is: a scikit-learn estimator over (game, role) and counts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.batches import Batch, batches, best, by_position, greatest
from ludens.people.first_play.data import Position, table_of
from ludens.people.first_play.stacks import Stack
from ludens.runtime.errors import InputError

_LEAST_CHANCE = 1e-300


def log_chances(chances: Floats) -> Floats:
    """Logarithms that stay finite, so that an action nobody took costs nothing."""
    return np.log(np.maximum(chances, _LEAST_CHANCE))


def modal_hits(chances: Floats, counts: Floats) -> Floats:
    """The chance that a likeliest action, drawn evenly from ties, is a most frequent one."""
    return (best(chances) * greatest(counts)).sum(axis=1)


def hits(predictions: Sequence[Floats], counts: Sequence[Floats]) -> Floats:
    """`modal_hits` for each observation."""
    pairs = zip(predictions, counts, strict=True)
    return np.array([modal_hits(chances[None], np.array([seen]))[0] for chances, seen in pairs])


def losses(predictions: Sequence[Floats], counts: Sequence[Floats]) -> Floats:
    """Minus the log likelihood of each observation."""
    pairs = zip(predictions, counts, strict=True)
    return np.array([-log_chances(chances) @ seen for chances, seen in pairs])


def log_loss(predictions: Sequence[Floats], counts: Sequence[Floats]) -> float:
    """Minus the mean natural logarithm of the chance given to a choice."""
    return float(losses(predictions, counts).sum() / sum(map(np.sum, counts)))


def floor_losses(counts: Sequence[Floats]) -> Floats:
    """The loss of knowing each observation's true chances: its entropy, by Miller and Madow.

    The loss of the observed frequencies themselves is too low, by half a unit for each free one.
    """
    own = losses([seen / seen.sum() for seen in counts], counts)
    return own + [(np.count_nonzero(seen) - 1) / 2 for seen in counts]


def ratio(tops: Floats, bottoms: Floats, groups: Integers) -> tuple[float, float]:
    """A ratio of totals and its standard error, with the groups as independent units."""
    top, bottom = np.bincount(groups, tops), np.bincount(groups, bottoms)
    if bottom.sum() <= 0:
        return np.nan, np.nan
    value, units = top.sum() / bottom.sum(), len(top)
    spread = ((top - value * bottom) ** 2).sum() * (units / (units - 1) if units > 1 else np.nan)
    return float(value), float(np.sqrt(spread) / bottom.sum())


@dataclass(frozen=True)
class Sample:
    """A `Batch` or a `Stack` with ``counts[game, action]``, and its places in the data."""

    places: list[int]
    batch: Any
    counts: Floats


class Model(BaseEstimator):  # type: ignore[misc]
    """``X`` is a sequence of (game, role) and ``y`` a sequence of counts, one for each action."""

    def fit(self, X: Sequence[Position], y: Sequence[Floats]) -> Self:
        """Learn from the counts, and return the model."""
        raise NotImplementedError

    def respond(self, batch: Batch) -> Floats:
        """The chance of each action, as ``[game, action]``."""
        raise NotImplementedError

    def to_data(self) -> dict[str, Any]:
        """The fitted model in JSON's types."""
        raise NotImplementedError

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """The model that `to_data` describes."""
        raise NotImplementedError

    def takes(self, X: Sequence[Position]) -> bool:
        """Whether it has a meaning in these games."""
        return all(table_of(game) is not None for game, _ in X)

    def predict_proba(self, X: Sequence[Position]) -> list[Floats]:
        """For each game and role, the chance of each action."""
        return by_position(as_tables(X), self.respond)

    def predict(self, X: Sequence[Position]) -> Integers:
        """The likeliest action in each game, or the first of them. Scores split ties instead."""
        return np.array([chances.argmax() for chances in self.predict_proba(X)])

    def score(self, X: Sequence[Position], y: Sequence[Floats]) -> float:
        """Minus the log loss per choice, so that more is better."""
        return -log_loss(self.predict_proba(X), y)


def as_tables(X: Sequence[Position]) -> list[Position]:
    """The positions with each game that is a two-player table as one."""
    return [(table_of(game) or game, role) for game, role in X]


def table_batches(X: Sequence[Position]) -> Iterable[tuple[list[int], Any]]:
    return batches(as_tables(X))


def samples(
    X: Sequence[Position],
    y: Sequence[Floats],
    batched: Callable[[Sequence[Position]], Iterable[tuple[list[int], Any]]] = table_batches,
) -> list[Sample]:
    """Checked data, by shape. Counts are padded with zeros where the actions are fewer."""
    wrong = InputError("Give each game and role a count of at least 0 for each of its actions.")
    if len(X) != len(y) or not len(X):
        raise wrong
    found = []
    for places, batch in batched(X):
        widths = widths_of(batch)
        if [len(y[place]) for place in places] != widths.tolist():
            raise wrong
        counts = np.zeros((len(places), widths.max()))
        counts[np.arange(widths.max()) < widths[:, None]] = np.concatenate([y[k] for k in places])
        if not (np.isfinite(counts).all() and counts.min() >= 0):
            raise wrong
        if not counts.any(axis=1).all():
            raise InputError("Leave out the games and roles in which nobody chose.")
        found.append(Sample(places, batch, counts))
    return found


def widths_of(batch: Batch | Stack) -> Integers:
    """Each observation's number of actions."""
    return batch.widths if isinstance(batch, Stack) else np.full(len(batch.mine), batch.actions)
