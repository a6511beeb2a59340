"""The section of an analysis on rational players."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from ludens.analysis.parts import NOT_ASKED
from ludens.analysis.rational import Rational
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.results import Block, Figure, Text
from ludens.views.analysis.parts import PartView
from ludens.views.analysis.treatment import Treatment


class RationalView(PartView[Rational]):
    @cached_property
    def treatment(self) -> Treatment:
        match self.shown.game:
            case NormalForm():
                from ludens.views.analysis.tables import TableTreatment

                return TableTreatment(self.shown)
            case Tree():
                from ludens.views.analysis.trees import TreeTreatment

                return TreeTreatment(self.shown)
            case TypedGame():
                from ludens.views.analysis.typed import TypedTreatment

                return TypedTreatment(self.shown)
        return Treatment(self.shown)

    def heading(self) -> str:
        return "What rational players do"

    def summary(self) -> str:
        return " ".join(filter(None, self.paragraphs()))

    def paragraphs(self) -> Sequence[str]:
        return list(self.treatment.verdicts()) if self._is_asked else []

    def describe(self) -> Sequence[Block]:
        return self.treatment.describe() if self._is_asked else [Text(NOT_ASKED, "note")]

    def figures(self) -> Sequence[Figure]:
        return self.treatment.figures() if self._is_asked else []

    def content(self) -> Mapping[str, Any]:
        return self.treatment.content() if self._is_asked else {"unavailable": NOT_ASKED}

    @property
    def _is_asked(self) -> bool:
        return NOT_ASKED not in self.shown.unavailable.values()
