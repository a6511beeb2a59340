"""The section of an analysis on people."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.analysis.people import People
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Text
from ludens.results.values import percent
from ludens.views.analysis.parts import PartView
from ludens.views.people.first_play.predict import PredictionView, named

# A smaller gap is within the model's own error on games that it has not seen.
_CLOSE = 0.05


class PeopleView(PartView[People]):
    @property
    def _prediction(self) -> PredictionView:
        assert self.shown.prediction
        return PredictionView(self.shown.prediction)

    @property
    def note(self) -> str:
        """People make the game's own decisions, which the table and the picture name."""
        return ""

    def content(self) -> Mapping[str, Any]:
        if not self.shown.prediction:
            return {"unavailable": self.shown.unavailable}
        return {
            **self._prediction.content(),
            **self.terms(),
            "departure": self.shown.departure and asdict(self.shown.departure),
        }

    def heading(self) -> str:
        return "What people play the first time"

    def summary(self) -> str:
        if not self.shown.prediction:
            return ""
        sentences = [self._prediction.summary(), self._parting(), self._prediction.advice()]
        return " ".join(filter(None, sentences))

    def describe(self) -> Sequence[Block]:
        if not self.shown.prediction:
            return [Text(str(self.shown.unavailable), "note")]
        return [*self._prediction.cautions(), self._prediction.table(self._compared())]

    def figures(self) -> Sequence[Figure]:
        if not (self.shown.prediction and self.shown.prediction.decisions):
            return []
        return [self._prediction.chart(self._compared())]

    def _compared(self) -> dict[str, Sequence[Floats]]:
        if not (self.shown.nash and self.shown.departure):
            return {}
        at = self.shown.departure.nearest
        name = "Equilibrium" + f" #{at + 1}" * (len(self.shown.nash.equilibria) > 1)
        return {name: self.shown.nearest}

    def _parting(self) -> str:
        if self.shown.prediction and self.shown.prediction.is_equilibrium:
            return "That is an equilibrium."
        if not (self.shown.prediction and self.shown.nash and (gap := self.shown.departure)):
            return ""
        which = "the equilibrium"
        if len(self.shown.nash.equilibria) > 1 or not self.shown.nash.complete:
            which = f"the nearest listed equilibrium (#{gap.nearest + 1})"
        if gap.distance < _CLOSE and abs(gap.people - gap.equilibrium) < _CLOSE:
            return f"That is close to {which}."
        role = f" as {named(gap.player, gap.place)}" * (
            len(self._prediction.roles(self._compared())) > 1
        )
        return (
            f"The largest difference from {which} is that {percent(gap.people)} of them play "
            f"{gap.action}{role}, instead of {percent(gap.equilibrium)}."
        )
