"""`predict`: what people play the first time they meet a game."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike, fspath
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.validation import declared_shape, is_list
from ludens.library.loading import load
from ludens.people.first_play.batches import CELLS_AT_ONCE, Batch, greatest
from ludens.people.first_play.default.network import oddities, shipped
from ludens.people.forbidden import open_actions
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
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


@dataclass(frozen=True, kw_only=True)
class Predictions(Result):
    """A `Prediction` for each of many games, as ``[k]``; none if the work was stopped."""

    each: Sequence[Prediction] = field(repr=False)

    def __len__(self) -> int:
        return len(self.each)

    def __getitem__(self, game: int) -> Prediction:
        return self.each[game]

    @property
    def probabilities(self) -> list[tuple[Floats, ...]]:
        """``[game][player][action]``."""
        return [own.probabilities for own in self.each]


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
) -> Any:
    """Predict what people play the first time they meet a game.

    In Python, a list of games or an array ``[game, player, row, column]`` gives an answer for each.

    Args:
        model: A name such as `level-1` or `quantal-response:precision=5`, or a file from `ludens
            fit --save`. A rule has no tremble unless one is given, and other open parameters are
            fitted to the default model's predictions in random games. In Python, also an estimator.

    Example:
        $ ludens predict stag-hunt

        >>> predict("matching-pennies").probabilities[0].round(3).tolist()
        [0.5, 0.5]
    """
    is_batch = _is_batch(game)
    games = [load(own, kind=kind) for own in (game if is_batch else [game])]
    for place, own in enumerate(games):
        if reason := unpredictable(own, MAX_PREDICTED_CELLS):
            raise InputError(f"Game {place} of the list: {reason}" if is_batch else reason)
    is_default = isinstance(model, str) and plain_name(model) == DEFAULT
    predictor = _by_default if is_default else partial(_by_other_model, source=model)
    with limited(time_limit):
        try:
            found, stopped = interruptibly(lambda: _without_forbidden(predictor, games)), None
        except Stopped as stop:
            found, stopped = [], str(stop)
    name = found[0].model if found else fspath(model) if isinstance(model, PathLike) else str(model)
    if is_batch:
        return Predictions(each=found, stopped=stopped, settings={"model": name})
    return (
        found[0]
        if found
        else Prediction(
            game=games[0], probabilities=(), model=name, stopped=stopped, settings={"model": name}
        )
    )


def _is_batch(given: Any) -> bool:
    if not is_list(given) or not len(given):
        return False
    if isinstance(given[0], str | PathLike | NormalForm):
        return True
    if len(shape := declared_shape(given)) == 4 and shape[:2] == (3, 2):
        raise InputError(
            "First play is predicted for two players, and these payoffs may be one game of three. "
            "If they are three games, give each as a NormalForm."
        )
    # Tuples inside lists are the cells of one table.
    return len(shape) == 4 and shape[1] == 2 and not isinstance(given[0][0][0], tuple)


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
    return _without_forbidden(_by_default, [game])[0]


# Each game's probabilities, the fields that all their predictions share, and each one's oddities.
_Found = tuple[Sequence[Floats], dict[str, Any], Sequence[tuple[str, ...] | None]]


def _without_forbidden(
    predictor: Callable[[list[NormalForm]], _Found], games: Sequence[NormalForm]
) -> list[Prediction]:
    found, opened = [], list(map(open_actions, games))
    shares, shared, odd = predictor(list(map(NormalForm.restricted, games, opened)))
    for place, (game, kept) in enumerate(zip(games, opened, strict=True)):
        chances = tuple(map(np.zeros, game.shape))
        for player, whole in enumerate(chances):
            whole[kept[player]] = shares[2 * place + player]
        own: Any = {"oddities": odd[place], "settings": {"model": shared["model"]}}
        found.append(
            Prediction(game=game, probabilities=chances, open_actions=kept, **shared, **own)
        )
    return found


def _by_default(games: list[NormalForm]) -> _Found:
    shapes, shares, odd = defaultdict(list), list[Any]([None]) * 2 * len(games), []
    for place, game in enumerate(games):
        if place:
            current_budget().check()
        # Exact bounds keep apart payoffs whose differences a float of their size would lose.
        least = min(low for low, _ in game.bounds)
        span = max(high for _, high in game.bounds) - least or 1
        first, second = (
            float((low - least) / span) + table * max(float((high - low) / span), _LEAST_STAKE)
            for table, (low, high) in zip(game.normalized, game.bounds, strict=True)
        )
        odd.append(tuple(oddities(game, first, second)))
        shapes[game.shape, place * first.size // CELLS_AT_ONCE].append((2 * place, first, second.T))
    for alike in shapes.values():
        places, *sides = map(np.array, zip(*alike, strict=True))
        batch = Batch(sides[0], sides[1])
        for player, side in enumerate([batch, batch.swapped]):
            for place, chances in zip(places + player, shipped().respond(side), strict=True):
                shares[place] = chances
    return shares, {"model": DEFAULT}, odd


def _by_other_model(games: list[NormalForm], source: Any) -> _Found:
    from ludens.people.first_play.calibration import ready_model
    from ludens.people.first_play.parametric import Parametric

    name, model = ready_model(source)
    shares = model.predict_proba([(game, player) for game in games for player in (0, 1)])
    parameters = model.parameters if isinstance(model, Parametric) else {}
    return shares, {"model": name, "parameters": parameters}, [None] * len(games)
