"""The section of an analysis on evolution."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.analysis.population import INDIVIDUALS, Population
from ludens.results import Block, Figure, Text
from ludens.results.values import listed
from ludens.views.analysis.parts import PartView, leaving_out
from ludens.views.evolution.portraits import (
    portrait_content,
    portrait_table,
)

_MAX_NAMED = 3


class PopulationView(PartView[Population]):
    def content(self) -> Mapping[str, Any]:
        if not (self.shown.portrait and self.shown.rare_mutation):
            return {"unavailable": self.shown.unavailable}
        populations = self.shown.rare_mutation.populations
        return {
            "populations": len(populations.shape),
            "names": populations.names,
            "left_out": self.shown.left_out,
            **portrait_content(self.shown.portrait),
            "states": self.shown.rare_mutation.states,
            "stationary": self.shown.rare_mutation.stationary,
            "favourites": self.shown.rare_mutation.favourites,
        }

    def heading(self) -> str:
        return "What a population evolves to"

    def opening(self) -> Sequence[Text]:
        if not self.shown.portrait:
            return []
        return [Text(f"{self.shown.portrait.summary()} {self._favourite()}".strip(), "lead")]

    def describe(self) -> Sequence[Block]:
        if not self.shown.portrait:
            return [Text(str(self.shown.unavailable), "note")]
        advice = "`ludens evolve --game GAME` follows a population from a start of your choice."
        return [
            portrait_table(self.shown.portrait),
            *leaving_out(self.shown.left_out),
            Text(advice, "note"),
        ]

    def on_plans(self, note: str) -> Sequence[Block]:
        """Plans make a long table of rest points, so there is only the gist."""
        if not self.shown.portrait:
            return self.describe()
        return [Text(self.summary()), Text(f"{note} --json has the rest points.", "note")]

    def figures(self) -> Sequence[Figure]:
        return self.shown.portrait.figures() if self.shown.portrait else []

    def _favourite(self) -> str:
        """Which of several ends wins in the long run, if they are pure like the chain's states."""
        assert self.shown.portrait
        assert self.shown.rare_mutation
        ends = [point for point in self.shown.portrait.rest_points if point.basin]
        if len(ends) < 2 or not all(point.pure for point in ends):
            return ""
        best = self.shown.rare_mutation.favourites
        setting = f"With rare mutations among {INDIVIDUALS} imitators,"
        if len(best) == 1:
            return f"{setting} the long-run favourite is {best[0]}."
        which = listed(best) if len(best) <= _MAX_NAMED else f"{len(best)} states"
        return f"{setting} {which} are equally common in the long run."
