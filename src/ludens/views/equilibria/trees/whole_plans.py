"""The answer for a tree with imperfect recall, which is that for the table of its whole plans."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.nash import NashDetails
from ludens.equilibria.tree_records import PERFECT
from ludens.equilibria.trees.whole_plans import SEARCHED, WholePlans
from ludens.games.trees.sequences import recall_fault
from ludens.results import Block, Figure, Text
from ludens.results.values import counted, listed
from ludens.views import SolutionView

_IN_PLANS = "So it is solved in whole plans: players who mix draw a plan before play begins."


class WholePlansView(SolutionView[WholePlans]):
    def content(self) -> Mapping[str, Any]:
        inner, plans = self.details.answer.content(), self.details.plans
        remarks = [*self.remarks(), *inner.get("remarks", ())]
        return {**inner, "complete": self.shown.complete, "remarks": remarks, "plans": plans}

    def heading(self) -> str:
        return f"{self.details.tree.heading()}, in whole plans"

    def summary(self) -> str:
        if not self._is_searched_list():
            return self.details.answer.summary()
        found = counted(len(self.shown.equilibria), "equilibrium", "equilibria")
        return f"Found {found}; there may be more."

    def describe(self) -> Sequence[Block]:
        lead, *rest = self.details.answer.describe()
        if self._is_searched_list():
            lead = Text(self.summary(), "lead")
        return [lead, Text(" ".join(self.remarks())), *rest]

    def figures(self) -> Sequence[Figure]:
        return self.details.answer.figures()

    def remarks(self) -> Iterator[str]:
        """What is forgotten and where, and how the tree was solved."""
        yield from (recall_fault(self.details.tree) or "", _IN_PLANS)
        if self.shown.concept == PERFECT:
            yield "Every equilibrium that is listed is subgame perfect."
        if names := listed(self.details.absent):
            yield (
                f"{names} may pass the same information set twice, so a plan may also mix at each "
                "move."
            )
            if not self._is_searched_list():
                yield SEARCHED

    def _is_searched_list(self) -> bool:
        """The table would then call a plan pure even if it mixes at each move."""
        return bool(self.details.absent) and isinstance(self.details.answer.details, NashDetails)
