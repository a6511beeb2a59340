"""What a strategy is like."""

import math

from ludens.results import Block, Table
from ludens.strategies.traits import Traits
from ludens.views import View

_MEANINGS = {
    "nice": "whether it is never the first to defect",
    "retaliatory": "whether a defection can provoke it",
    "forgiving": "whether it can always return to cooperating",
}


class TraitsView(View[Traits]):
    def heading(self) -> str:
        return "Traits"

    def summary(self) -> str:
        found = self.shown
        words = [name for name in _MEANINGS if getattr(found, name)]
        if found.memory_depth is not None:
            words.append(f"memory {found.memory_depth}".replace("inf", "∞"))
        return ", ".join(words) + (
            "" if found.exact else " (by probing)" if words else "by probing"
        )

    def describe(self) -> list[Block]:
        found = self.shown
        rows = [
            [name.capitalize(), "yes" if getattr(found, name) else "no", meaning]
            for name, meaning in _MEANINGS.items()
            if getattr(found, name) is not None
        ]
        depth = {None: "unknown", math.inf: "unbounded"}.get(
            found.memory_depth, str(found.memory_depth)
        )
        rows.append(["Memory depth", depth, "how many past rounds decide its move"])
        note = "" if found.exact else "These come from trial matches, and are not all proved."
        return [Table("", ["Trait", "Value", "Meaning"], rows, label_columns=3, note=note)]
