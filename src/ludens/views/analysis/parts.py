"""What the sections of an analysis share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ludens.games.numbers import Number
from ludens.results import Block, Text
from ludens.results.values import abridged, listed
from ludens.views import Shown, View
from ludens.views.equilibria.wording import payoff_text

_MAX_NAMED = 5


class PartView(View[Shown]):
    def opening(self) -> Sequence[Text]:
        """The part's answer in plain paragraphs, which `describe` does not repeat."""
        raise NotImplementedError

    def summary(self) -> str:
        return " ".join(lead.text for lead in self.opening())

    def on_plans(self, note: str) -> Sequence[Block]:
        """The section for a game that is not a table. `note` says what a strategy is there."""
        return self.describe()


def leaving_out(labels: Sequence[str]) -> list[Text]:
    """A note on the actions that are not `essential`, if there are any."""
    why = "as copies of others, or as dominated with payoffs that dwarf the rest"
    names = abridged(labels, _MAX_NAMED)
    return [Text(f"Actions left out {why}: {names}.", "note")] if labels else []


def is_lead(block: Block) -> bool:
    return isinstance(block, Text) and block.role == "lead"


def details(result: Any) -> list[Block]:
    """A result's description, for a page in which its answer is not the main one."""
    return [
        replace(block, role="body") if isinstance(block, Text) and is_lead(block) else block
        for block in result.describe()
    ]


def amounts(payoffs: Sequence[Number]) -> str:
    texts = [payoff_text(payoff) for payoff in payoffs]
    return f"{texts[0]} each" if texts[1:] and len(set(texts)) == 1 else listed(texts)
