"""The view of the rules inferred for a society's members."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.people.inference.societies import RulePosteriors
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import (
    HeatMap,
)
from ludens.results.values import counted, listed
from ludens.views.people.inference.base import InferredView
from ludens.views.sentences import if_stopped


class RulePosteriorsView(InferredView[RulePosteriors]):
    def content(self) -> dict[str, Any]:
        members = {
            n: {**vars(own), "credible": own.credible} for n, own in self.shown.members.items()
        }
        return {"members": members, "notes": self.shown.notes}

    def heading(self) -> str:
        return "The rules of a society's members"

    def describe(self) -> Sequence[Block]:
        if not self.shown.members:
            return if_stopped(self.shown, "before there was a posterior")
        rows, ties = [], dict[str, int]()
        for name, own in self.shown.members.items():
            chance = sum(own.probabilities[rule] for rule in own.credible)
            rows.append(
                [name, listed(own.credible, "or"), f"{chance:.3g}", f"{own.unexplained:.1%}"]
            )
            for group in (listed(group) for group in own.alike if group[0] in own.credible):
                ties[group] = ties.get(group, 0) + 1
        known = sum(len(own.credible) == 1 for own in self.shown.members.values())
        lead = f"The log singles out a rule for {known:,} of {counted(len(rows), 'member')}."
        columns = ["Member", "Rule", "Posterior", "Unexplained"]
        note = "Unexplained is the share of choices that the likeliest rule forbids."
        why = "they prescribe the same at every decision"
        return [
            Text(lead, "lead"),
            Table("Members", columns, rows, 2, note),
            *(
                Text(f"For {counted(n, 'member')} it cannot tell {group} apart: {why}.", "warning")
                for group, n in ties.items()
            ),
            *(Text(note, "note") for note in self.shown.notes),
        ]

    def figures(self) -> Sequence[Figure]:
        rules = self.shown.settings["strategies"]
        values = [
            [own.probabilities[rule] for rule in rules] for own in self.shown.members.values()
        ]
        chart = HeatMap(
            name="members",
            title="Each member's posterior",
            rows=list(self.shown.members),
            columns=rules,
            values=np.array(values),
            scale=(0, 1),
        )
        return [chart] if values else []
