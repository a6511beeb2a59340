"""Settling a model's open parameters without data, on the play predicted in random games."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.default.blend import Blend
from ludens.people.first_play.default.network import shipped
from ludens.people.first_play.estimator import Model
from ludens.people.first_play.model_files import named_model
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.structural import Rule
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.streams import stream

_CELLS_AT_ONCE = 90_000
_CALIBRATION_GAMES = 500
# Enough for a few parameters, which may each need an equilibrium of every game at every step.
_GAMES_FOR_PARAMETERS = 80


@dataclass(frozen=True)
class Family:
    """Games whose payoffs are whole numbers, drawn independently and uniformly."""

    shape: tuple[int, ...]
    low: int
    high: int
    symmetric: bool

    @property
    def roles(self) -> tuple[int, ...]:
        return (0,) if self.symmetric else (0, 1)

    def draw(self, random: np.random.Generator, count: int) -> Batch:
        def table(shape: tuple[int, ...]) -> Floats:
            # With the games innermost in memory, sums over a few actions run along long rows.
            drawn = random.integers(self.low, self.high + 1, (count, *shape))
            return drawn.astype(float, order="F")

        mine = table(self.shape)
        return Batch(mine, mine if self.symmetric else table(self.shape[::-1]))

    def chunks(self, candidates: int) -> range:
        """The number of the first candidate in each batch."""
        return range(0, candidates, _CELLS_AT_ONCE // (self.shape[0] * self.shape[1]))


def entrant(source: Any) -> tuple[str, Model]:
    """The name ``default`` means the fitted model that ships, and not just its kind."""
    name, model = named_model(source)
    if isinstance(model, Blend) and not is_fitted(model):
        model = Blend.from_data({**model.get_params(), **shipped().to_data()})
    return name, model


def is_fitted(model: Model) -> bool:
    try:
        model.predict_proba([(NormalForm([[[1, 0], [0, 1]]] * 2), 0)])
    except NotFittedError:
        return False
    return True


def calibrated(
    model: Model, people: Model, family: Family, seed: int, count: int = _CALIBRATION_GAMES
) -> Model:
    if is_fitted(model):
        return model
    batch = family.draw(stream(seed, "calibration"), count)
    pairs = zip(batch.mine, batch.theirs, strict=True)
    games = [NormalForm(np.array([mine, theirs.T])) for mine, theirs in pairs]
    positions = [(game, role) for game in games for role in family.roles]
    return clone(model).fit(positions, people.predict_proba(positions))


def ready_model(source: Any) -> tuple[str, Model]:
    """A model that can predict, with its label.

    A rule that is named has no tremble unless one is given. Whatever else a name leaves open is
    fitted to the default's predictions, always in the same games.
    """
    name, model = named_model(source)
    if is_fitted(model):
        return name, model
    if isinstance(source, Model):
        raise InputError(f"The model {quoted(name)} is not fitted. Call its `fit` first.")
    if isinstance(model, Rule) and model.tremble is None:
        model.tremble = 0.0
    count = _GAMES_FOR_PARAMETERS if isinstance(model, Parametric) else _CALIBRATION_GAMES
    return name, calibrated(model, entrant("default")[1], Family((3, 3), 10, 90, True), 0, count)
