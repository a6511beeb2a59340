"""The section on people: what they play the first time, and where that parts from equilibrium."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.default.prediction import Prediction, percent
from ludens.people.first_play.predicting import default_prediction, unpredictable
from ludens.results import Block, Figure, Result, Solution, Text
from ludens.runtime.limits.analysis import MAX_ANALYZED_CELLS

# A smaller gap is within the model's own error on games that it has not seen.
_CLOSE = 0.05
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
class People(Result):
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

    def content(self) -> Mapping[str, Any]:
        if not self.prediction:
            return {"unavailable": self.unavailable}
        return {**self.prediction.content(), "departure": self.departure and asdict(self.departure)}

    def heading(self) -> str:
        return "What people play the first time"

    def opening(self) -> Sequence[Text]:
        if not self.prediction:
            return []
        sentences = [self.prediction.summary(), self._parting(), self.prediction.advice()]
        if self.prediction.unfamiliar:
            sentences.append("The model has seen few games like this one.")
        return [Text(" ".join(filter(None, sentences)), "lead")]

    def describe(self) -> Sequence[Block]:
        if not self.prediction:
            return [Text(str(self.unavailable), "note")]
        return [*self.prediction.cautions(), self.prediction.table(self._compared())]

    def figures(self) -> Sequence[Figure]:
        return [self.prediction.chart(self._compared())] if self.prediction else []

    def _compared(self) -> dict[str, Sequence[Floats]]:
        if not (self.nash and self.departure):
            return {}
        at = self.departure.nearest
        name = "Equilibrium" + f" #{at + 1}" * (len(self.nash.equilibria) > 1)
        return {name: [np.array(own, float) for own in self.nash.equilibria[at].strategies]}

    def _parting(self) -> str:
        if self.prediction and self.prediction.is_equilibrium:
            return "That is an equilibrium."
        if not (self.prediction and self.nash and (gap := self.departure)):
            return ""
        which = "the equilibrium"
        if len(self.nash.equilibria) > 1 or not self.nash.complete:
            which = f"the nearest listed equilibrium (#{gap.nearest + 1})"
        if gap.distance < _CLOSE and abs(gap.people - gap.equilibrium) < _CLOSE:
            return f"That is close to {which}."
        role = f" as {gap.player}" * (len(self.prediction.roles(self._compared())) > 1)
        return (
            f"They part most from {which} on {gap.action}{role}, which {percent(gap.people)} of "
            f"them play instead of {percent(gap.equilibrium)}."
        )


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
