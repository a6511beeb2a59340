"""Which announcements are credible."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.results import Block, Table, Text
from ludens.results.values import abridged, number_text
from ludens.solving.talk import Credibility, Doubt
from ludens.views import View
from ludens.views.sentences import ReasonView

_WORDS = {True: "yes", False: "no", None: "undecided"}
_MAX_NAMED = 6
_DOUBTS = {
    "break": "against {reply}, {speaker} would play {other}, for {gain}",
    "lie": "{speaker} would want it believed even when planning to play {other}, for {gain}",
    "mislead": "when it is true, {speaker} would rather be expected to play {other}, for {gain}",
    "indifferent": "when it is true, {speaker} can do as well without being believed",
}


class DoubtView(ReasonView[Doubt]):
    def summary(self) -> str:
        doubt = self.shown
        gain = " instead of ".join(number_text(payoff, decimal=True) for payoff in doubt.payoffs)
        test = "self-committing" if doubt.kind == "break" else "self-signalling"
        why = _DOUBTS[doubt.kind].format(**vars(doubt), gain=gain)
        return f'"I will play {doubt.action}" is not {test}: {why}.'


class CredibilityView(View[Credibility]):
    def content(self) -> Mapping[str, Any]:
        keys = ("action", "replies", "self_committing", "self_signalling", "reasons", "credible")
        messages = [{key: getattr(each, key) for key in keys} for each in self.shown.messages]
        return {"speaker": self.shown.speaker, "messages": messages}

    def heading(self) -> str:
        return f"{self.shown.game.title}: cheap talk" if self.shown.game.title else "Cheap talk"

    def summary(self) -> str:
        """One sentence that says which messages are credible."""
        if self.shown.stopped:
            return f"The work ended early ({self.shown.stopped}), with no answer."
        if credible := [each.action for each in self.shown.messages if each.credible]:
            named = abridged(credible, _MAX_NAMED, "or")
            return f"{self.shown.speaker} can credibly announce {named}."
        proved = "proved " * any(each.credible is None for each in self.shown.messages)
        return f"No announcement by {self.shown.speaker} is {proved}credible."

    def describe(self) -> Sequence[Block]:
        if self.shown.stopped:
            return [Text(self.summary(), "warning")]
        rows = [
            [
                each.action,
                abridged(each.replies, _MAX_NAMED, "or"),
                *(_WORDS[v] for v in (each.self_committing, each.self_signalling, each.credible)),
            ]
            for each in self.shown.messages
        ]
        note = (
            "Self-committing: if it is believed, the speaker does best to keep it. "
            "Self-signalling: the speaker wants it believed when it is true, and only then."
        )
        if any("undecided" in row[2:] for row in rows):
            note += " Undecided: the listeners' equilibria could not all be found exactly."
        columns = [
            "I will play",
            "Believers play",
            "Self-committing",
            "Self-signalling",
            "Credible",
        ]
        return [
            Text(self.summary(), "lead"),
            Table(f"What {self.shown.speaker} might say", columns, rows, 2, note),
            *(Text(reason) for each in self.shown.messages for reason in each.reasons),
        ]
