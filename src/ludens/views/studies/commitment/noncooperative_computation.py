"""Whether a function invites lies."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.results import Block, Table, Text
from ludens.studies.commitment.noncooperative_computation import Computability
from ludens.views import View


class ComputabilityView(View[Computability]):
    def content(self) -> Mapping[str, Any]:
        lies = [asdict(lie) for lie in self.shown.lies]
        return {"inputs": self.shown.inputs, "computable": self.shown.computable, "lies": lies}

    def heading(self) -> str:
        return "Non-cooperative computing"

    def describe(self) -> Sequence[Block]:
        reason = "agent can mislead the others and still be sure of the true value."
        if self.shown.computable:
            return [Text(f"The function can be computed non-cooperatively: no {reason}", "lead")]
        rows = [
            [
                lie.agent,
                f"Report {lie.holding} as {1 - lie.holding}",
                "Flip the announcement" if lie.forced is None else f"It must be {lie.forced}",
                "".join(map(str, lie.example)),
            ]
            for lie in self.shown.lies
        ]
        columns = ["Agent", "Lie", "How it knows the true value", "Misleads at the inputs"]
        note = f"Inputs are in the order {', '.join(self.shown.inputs)}."
        return [
            Text(f"The function cannot be computed non-cooperatively: an {reason}", "lead"),
            Table("Profitable lies", columns, rows, label_columns=3, note=note),
        ]
