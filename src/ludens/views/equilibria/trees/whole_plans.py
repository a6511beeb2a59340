"""The answer for a tree with imperfect recall, which is that for the table of its whole plans."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.nash import NashDetails
from ludens.equilibria.trees.whole_plans import WholePlans
from ludens.results import Block, Figure, Text
from ludens.results.values import counted
from ludens.views import SolutionView


class WholePlansView(SolutionView[WholePlans]):
    def content(self) -> Mapping[str, Any]:
        inner, plans = self.details.answer.content(), self.details.plans
        remarks = [*self.details.remarks, *inner.get("remarks", ())]
        return {**inner, "complete": self.shown.complete, "remarks": remarks, "plans": plans}

    def heading(self) -> str:
        return f"{self.details.tree.heading()}, in whole plans"

    def summary(self) -> str:
        if not self._is_searched_list():
            return self.details.answer.summary()
        found = counted(len(self.shown.equilibria), "equilibrium", "equilibria")
        return f"Found {found}; there may be more."

    def describe(self) -> Sequence[Block]:
        (lead, *rest), remarks = self.details.answer.describe(), self.details.remarks
        if self._is_searched_list():
            lead = Text(self.summary(), "lead")
        return [lead, *[Text(" ".join(remarks))] * bool(remarks), *rest]

    def figures(self) -> Sequence[Figure]:
        return self.details.answer.figures()

    def _is_searched_list(self) -> bool:
        """The table would then call a plan pure even if it mixes at each move."""
        return self.details.is_searched and isinstance(self.details.answer.details, NashDetails)
