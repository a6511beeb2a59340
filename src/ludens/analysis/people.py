"""What people play the first time, and where that parts from equilibrium."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.analysis.parts import Part
from ludens.games import NormalForm
from ludens.people.first_play.predict import Prediction, default_prediction, unpredictable
from ludens.results import Solution
from ludens.runtime.limits.analysis import MAX_ANALYZED_CELLS

# Differences that agree to so many decimals are tied, and the first is named.
_DECIMALS = 9


@dataclass(frozen=True)
class Departure:
    """The action whose share among people differs most from its share in an equilibrium.

    Attributes:
        nearest: The position of the listed equilibrium that is nearest to people's play.
        distance: The share of people who would have to switch to reach it, averaged over roles.
    """

    nearest: int
    distance: float
    player: str
    action: str
    people: float
    equilibrium: float


@dataclass(frozen=True, kw_only=True)
class People(Part):
    """What the default model predicts that people play the first time.

    Attributes:
        departure: Where they part from the nearest of the equilibria in `nash`. None if their
            play is an equilibrium, or none was found.
        unavailable: The reason, if there is no prediction.
    """

    prediction: Prediction | None = None
    nash: Solution[Any] | None = None
    departure: Departure | None = None
    unavailable: str | None = None


def people_play(game: object, nash: Solution[Any] | None = None) -> People:
    """Predict first play in any game that allows it, and compare that with its equilibria."""
    if reason := unpredictable(game, MAX_ANALYZED_CELLS):
        return People(unavailable=reason)
    assert isinstance(game, NormalForm)
    prediction = default_prediction(game)
    parts = nash and nash.equilibria and not prediction.is_equilibrium
    departure = _departure(prediction, nash) if nash and parts else None
    return People(prediction=prediction, nash=nash, departure=departure)


def _departure(prediction: Prediction, nash: Solution[Any]) -> Departure:
    game, people = prediction.game, np.concatenate(prediction.probabilities)
    listed = np.array([[*e.strategies[0], *e.strategies[1]] for e in nash.equilibria], float)
    distances = np.abs(people - listed).sum(axis=1) / 4
    nearest = int(distances.round(_DECIMALS).argmin())
    excess = (people - listed[nearest]).round(_DECIMALS)
    # Of two equal gaps, the action that people overplay says more.
    at = int(np.lexsort((-excess, -np.abs(excess)))[0])
    return Departure(
        nearest=nearest,
        distance=float(distances[nearest]),
        player=game.players[at >= game.shape[0]],
        action=[*game.actions[0], *game.actions[1]][at],
        people=float(people[at]),
        equilibrium=float(listed[nearest, at]),
    )
