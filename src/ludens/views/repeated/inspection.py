"""The page about one strategy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ludens.catalog.strategies.entries import Published
from ludens.repeated.inspection import Inspection
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, listed
from ludens.strategies import Machine
from ludens.strategies.adapters import why_opaque
from ludens.views import View
from ludens.views.repeated.conditions import naming
from ludens.views.repeated.machines import state_diagram, state_table
from ludens.views.sentences import if_stopped


class InspectionView(View[Inspection]):
    def heading(self) -> str:
        return self.shown.strategy.name

    def content(self) -> Mapping[str, Any]:
        entry, machine, found = self.shown.entry, self.shown.machine, self.shown.traits
        return {
            "name": self.shown.strategy.name,
            "summary": entry and entry.summary,
            "source": entry and entry.source,
            "notes": entry and entry.notes,
            # JSON has no infinity, and null already means that the depth is unknown.
            "traits": found
            and {k: "inf" if v == math.inf else v for k, v in asdict(found).items()},
            "actions": [self.shown.seat.actions, self.shown.seat.other_actions],
            "cooperative_actions": self.shown.conditions.cooperative_actions,
            "states": machine and [machine.state_name(state) for state in range(len(machine))],
            "outputs": machine and machine.outputs,
            "transitions": machine and machine.transitions,
        }

    def describe(self) -> Sequence[Block]:
        blocks = _published(self.shown.entry) if self.shown.entry else []
        blocks += naming(self.shown.conditions)
        if self.shown.traits:
            blocks += self.shown.traits.describe()
        if self.shown.machine:
            blocks += [
                Text(self._census(self.shown.machine)),
                state_table(self.shown.machine, self.shown.seat),
            ]
        elif not self.shown.stopped:
            cause = "it has too many states to list"
            if not self.shown.strategy.transparent:
                cause = f"it {why_opaque(self.shown.strategy)}"
            blocks.append(Text(f"It has no state table: {cause}."))
        return [*blocks, *if_stopped(self.shown, "before the answer was complete")]

    def _census(self, machine: Machine) -> str:
        pure = np.count_nonzero(machine.outputs, axis=1) == 1
        counts = np.count_nonzero(machine.outputs[pure], axis=0).tolist()
        kinds = [
            *zip(counts, self.shown.seat.actions, strict=True),
            (int((~pure).sum()), "at random"),
        ]
        parts = [f"{count:,} play{'s' * (count == 1)} {what}" for count, what in kinds if count]
        return f"It is a machine with {counted(len(machine), 'state')}: {listed(parts)}."

    def figures(self) -> Sequence[Figure]:
        return (
            [state_diagram(self.shown.machine, self.shown.seat, self.heading())]
            if self.shown.machine
            else []
        )


def _published(entry: Published) -> list[Block]:
    names = f" Names: {', '.join([entry.name, *entry.aliases])}." * bool(entry.aliases)
    blocks: list[Block] = [
        Text(entry.summary, "lead"),
        Text(f"Source: {entry.source.rstrip('.')}.{names}"),
    ]
    if entry.notes:
        blocks.append(Text(entry.notes))
    if entry.parameters:
        rows = [[one.name, one.default or "", one.meaning] for one in entry.parameters]
        blocks.append(Table("", ["Parameter", "Default", "Meaning"], rows, label_columns=3))
    return blocks
