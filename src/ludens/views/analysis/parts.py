"""What the sections of an analysis share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ludens.analysis.forms import Form
from ludens.analysis.parts import Part
from ludens.games.numbers import Number
from ludens.results import Block, Section, Table, Text
from ludens.results.values import abridged, listed, payoff_text
from ludens.views import View

Shown = TypeVar("Shown", bound=Part)

_MAX_NAMED = 5
_FORMS = {
    Form.PLANS: "A strategy here is a complete plan of action for the tree.",
    Form.BY_TYPE: "A strategy here names an action for each type in turn.",
    Form.STATIONARY: "A strategy here names an action for each state that offers a choice. The "
    "table of these pure stationary strategies is not the game: a lottery over them is drawn once "
    "and kept, which is not the same as mixing in each state.",
    Form.MOVES: "Each decision has its own probabilities, which are adjusted move by move.",
}


class PartView(View[Shown]):
    """The summary of a part is in the analysis's opening, unless it needs a note on its form."""

    @property
    def note(self) -> str:
        """What is played, if that is not the game's own actions."""
        return _FORMS.get(self.shown.form, "")

    def gist(self, more: str = "") -> list[Block]:
        return (
            [Text(self.summary()), Text(f"{self.note} {more}".strip(), "note")] if self.note else []
        )

    def card(self) -> Section:
        paragraphs = [Text(text) for text in self.paragraphs() if text]
        if not paragraphs:
            # The description then only says why there is no answer.
            return Section(self.heading(), self.describe())
        return Section(self.heading(), [*self.figures()[:1], *paragraphs, *self.cautions()])

    def paragraphs(self) -> Sequence[str]:
        return [self.summary()]

    def cautions(self) -> list[Text]:
        """What a reader of the summary alone must know."""
        warnings = (own for own in self.describe() if isinstance(own, Text))
        notes = [Text(self.note, "note")] * bool(self.note)
        return [*notes, *(own for own in warnings if own.role == "warning")]

    def rest(self) -> list[Block]:
        """What the card leaves out."""
        told = [block for block in self.card().blocks if isinstance(block, Text)]
        return [*(block for block in self.describe() if block not in told), *self.figures()[1:]]

    def terms(self) -> dict[str, str]:
        return {"form": self.shown.form.value} | ({"note": self.note} if self.note else {})


def leaving_out(labels: Sequence[str]) -> list[Text]:
    """A note on the actions that are not `essential`, if there are any."""
    why = "because they duplicate others, or are dominated and have extreme payoffs"
    names = abridged(labels, _MAX_NAMED)
    return [Text(f"These actions are left out {why}: {names}.", "note")] if labels else []


def tables_of(result: Any) -> list[Block]:
    return [block for block in result.describe() if isinstance(block, Table)]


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
