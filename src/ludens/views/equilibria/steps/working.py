"""The steps that divide a worked solution into cases and equilibria."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.working import AsBefore, Case, NextEquilibrium
from ludens.results import Block, Equations, Text
from ludens.results.values import counted
from ludens.views.mathematics import mathematics
from ludens.views.working import StepView


class CaseView(StepView[Case]):
    is_numbered = False

    def heading(self) -> str:
        return f"Case {self.shown.number}"

    def describe(self) -> Sequence[Block]:
        return [Equations([("Suppose that", mathematics(self.shown.condition))])]

    def content(self) -> Mapping[str, Any]:
        return {"when": str(self.shown.condition)}


class AsBeforeView(StepView[AsBefore]):
    is_numbered = False

    def heading(self) -> str:
        return "As before"

    def describe(self) -> Sequence[Block]:
        steps = counted(self.shown.count, "step")
        return [Text(f"This shares {steps} with the equilibria above. The rest follows.")]


class NextEquilibriumView(StepView[NextEquilibrium]):
    is_numbered = False

    def heading(self) -> str:
        return f"Equilibrium {self.shown.number} of {self.shown.count}"

    def describe(self) -> Sequence[Block]:
        return [Text(f"The steps that follow are for number {self.shown.number} in the answer.")]

    def content(self) -> Mapping[str, Any]:
        return {"equilibrium": self.shown.number}
