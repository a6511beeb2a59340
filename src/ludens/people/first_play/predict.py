"""`predict`: what people play the first time they meet a game."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike, fspath
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.loading import load
from ludens.people.first_play.batches import Batch, greatest
from ludens.people.first_play.default.network import oddities, shipped
from ludens.people.forbidden import open_actions
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.first_play import MAX_PREDICTED_CELLS
from ludens.runtime.names import plain_name
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    """The share of people who take each action.

    Attributes:
        probabilities: An array for each player, or none if the work was stopped.
        model: The name of the model.
        oddities: The ways in which the game is unlike those that the default model was fitted
            on, or None for another model.
        parameters: The values used, if the model has named parameters.
        open_actions: The positions of each player's actions, without those that are forbidden.
    """

    game: NormalForm
    probabilities: tuple[Floats, ...]
    model: str
    oddities: tuple[str, ...] | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)
    open_actions: Sequence[Sequence[int]] = ()

    @property
    def unfamiliar(self) -> tuple[str, ...] | None:
        """A clause for each of the `oddities`."""
        return self._view.unfamiliar()

    @property
    def expected_payoffs(self) -> tuple[Floats, ...]:
        """What each action of each player earns against the people in the other role."""
        return _earnings(self.game.floats, self.probabilities) if self.probabilities else ()

    @property
    def best_replies(self) -> tuple[list[int], ...]:
        """The positions of the actions that earn most against people."""
        if not (kept := self.open_actions):
            return ()
        chances = [own[places] for own, places in zip(self.probabilities, kept, strict=True)]
        values = _earnings(self.game.restricted(kept).normalized, chances)
        return tuple([kept[player][at] for at in leaders(own)] for player, own in enumerate(values))

    @property
    def is_equilibrium(self) -> bool:
        """Whether people play nothing but best replies to each other."""
        pairs = zip(self.probabilities, self.best_replies, strict=True)
        return all(set(np.flatnonzero(chances)) <= set(best) for chances, best in pairs)


def _earnings(payoffs: Floats, chances: Sequence[Floats]) -> tuple[Floats, ...]:
    return payoffs[0] @ chances[1], chances[0] @ payoffs[1]


def leaders(values: Floats) -> list[int]:
    return np.flatnonzero(greatest(values[None])[0]).tolist()


DEFAULT = "default"
# A smaller part of the common scale would lose a player's preferences to rounding.
_LEAST_STAKE = 1e-5


@verb("people", measures=("probabilities",))
def predict(
    game: args.Game,
    *,
    model: args.Name = "default",
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Prediction:
    """Predict what people play the first time they meet a game.

    Args:
        model: A name such as `level-1` or `quantal-response:precision=5`, or a file from `ludens
            fit --save`. A rule has no tremble unless one is given, and other open parameters are
            fitted to the default model's predictions in random games. In Python, also an estimator.

    Example:
        $ ludens predict stag-hunt

        >>> predict("matching-pennies").probabilities[0].round(3).tolist()
        [0.5, 0.5]
    """
    game = load(game, kind=kind)
    if reason := unpredictable(game, MAX_PREDICTED_CELLS):
        raise InputError(reason)
    assert isinstance(game, NormalForm)
    is_default = isinstance(model, str) and plain_name(model) == DEFAULT
    predictor = _by_default if is_default else partial(_by_other_model, source=model)
    with limited(time_limit):
        try:
            prediction = interruptibly(lambda: _without_forbidden(predictor, game))
        except Stopped as stop:
            name = fspath(model) if isinstance(model, PathLike) else str(model)
            prediction = Prediction(game=game, probabilities=(), model=name, stopped=str(stop))
    return replace(prediction, settings={"model": prediction.model})


def unpredictable(game: object, most_cells: int) -> str | None:
    """Why there is no prediction for a game, if there is none."""
    if not isinstance(game, NormalForm):
        return "First play is predicted for tables, and not for trees or other kinds of game."
    if len(game.players) != 2:
        return f"First play is predicted for two players, and this game has {len(game.players)}."
    if (cells := math.prod(game.shape)) > most_cells:
        return f"First play is predicted here for up to {most_cells:,} cells, not {cells:,}."
    return None


def default_prediction(game: NormalForm) -> Prediction:
    """The shipped model's prediction for a two-player table."""
    return _without_forbidden(_by_default, game)


def _without_forbidden(
    predictor: Callable[[NormalForm], Prediction], game: NormalForm
) -> Prediction:
    kept = open_actions(game)
    found, chances = predictor(game.restricted(kept)), tuple(map(np.zeros, game.shape))
    for whole, places, own in zip(chances, kept, found.probabilities, strict=True):
        whole[places] = own
    return replace(found, game=game, probabilities=chances, open_actions=kept)


def _by_default(game: NormalForm) -> Prediction:
    # Exact bounds keep apart payoffs whose differences a float of their size would lose.
    least = min(low for low, _ in game.bounds)
    span = max(high for _, high in game.bounds) - least or 1
    first, second = (
        float((low - least) / span) + table * max(float((high - low) / span), _LEAST_STAKE)
        for table, (low, high) in zip(game.normalized, game.bounds, strict=True)
    )
    batch = Batch(first[None], second.T[None])
    return Prediction(
        game=game,
        probabilities=tuple(shipped().respond(side)[0] for side in (batch, batch.swapped)),
        model=DEFAULT,
        oddities=tuple(oddities(game, batch)),
    )


def _by_other_model(game: NormalForm, source: Any) -> Prediction:
    from ludens.people.first_play.calibration import ready_model
    from ludens.people.first_play.parametric import Parametric

    name, model = ready_model(source)
    return Prediction(
        game=game,
        probabilities=tuple(model.predict_proba([(game, 0), (game, 1)])),
        model=name,
        parameters=model.parameters if isinstance(model, Parametric) else {},
    )
