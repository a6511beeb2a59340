"""The calls that an answer took from outside agents, or would take."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ludens.results import Block, Figure, Table, Text
from ludens.results.values import abridged, counted
from ludens.runtime.errors import quoted
from ludens.strategies.calls.counts import Calls, Counts
from ludens.views import View

_COLUMNS = {
    "estimate": "Estimate",
    "made": "Calls",
    "cached": "From cache",
    "resumed": "From journal",
    "errors": "Errors",
    "unreadable": "Unreadable",
    "fallbacks": "Fallback moves",
}
_MAX_QUOTED = 3
# Student's t for 95% with 1, 2, ... degrees of freedom.
_STUDENT = (12.7, 4.3, 3.2, 2.8, 2.6, 2.4, 2.4, 2.3, 2.3)


def margin(samples: int) -> float:
    """How many standard errors to allow either way."""
    return _STUDENT[samples - 2] if 2 <= samples < len(_STUDENT) + 2 else 2


def caution(samples: int) -> str:
    """What to make of standard errors from so few samples."""
    if margin(samples) == 2:
        return ""
    return (
        f"A standard error from {samples} matches is rough. Allow {margin(samples):g} of them "
        f"either way for 95% confidence; an error of 0 means only that the matches came out alike."
    )


class CallsView(View[Calls]):
    def heading(self) -> str:
        return "Calls to outside agents"

    def content(self) -> Mapping[str, Any]:
        calls = self.shown
        keys = ("estimate", "made", "unreadable", "is_estimate", "is_past_counting", "max_calls")
        return {
            **{key: getattr(calls, key) for key in (*keys, "journal", "damaged_lines", "failure")},
            "agents": {name: asdict(own) for name, own in calls.agents.items()},
        }

    def describe(self) -> Sequence[Block]:
        if self.shown.is_estimate:
            return [Text(self.shown.forecast(), "lead"), Text("No call was made.", "note")]
        return [*self.warnings(), *self.accounts()]

    def warnings(self) -> Iterator[Block]:
        if self.shown.failure:
            yield Text(self.shown.failure, "warning")
        for name, counts in self.shown.agents.items():
            if counts.unreadable:
                yield Text(self._unreadable(name, counts), "warning")
        if text := self.shown.missing_rules():
            yield Text(text, "warning")

    def _unreadable(self, name: str, counts: Counts) -> str:
        answers = (own for own in self.shown.answers if own.agent == name)
        replies = dict.fromkeys(quoted(reply) for own in answers for reply in own.unreadable)
        text = f"{counted(counts.unreadable, 'answer')} from {name} could not be read"
        text += f": {abridged([*replies], _MAX_QUOTED, rest='others')}." if replies else "."
        if counts.fallbacks:
            text += f" Its fallback made {counted(counts.fallbacks, 'move')} for it."
        elif not self.shown.failure:
            text += " It was asked again, and no move comes from such an answer."
        return text

    def accounts(self) -> Iterator[Block]:
        calls = self.shown
        used = [
            key
            for key in _COLUMNS
            if key == "made" or any(getattr(own, key) for own in calls.agents.values())
        ]
        rows = [
            [name, *(f"{getattr(own, key):,}" for key in used)]
            for name, own in calls.agents.items()
        ]
        notes = [
            f"{name} proved slow, so by default it plays fewer matches."
            for name, own in calls.agents.items()
            if own.found_slow
        ]
        if calls.damaged_lines:
            notes.append(
                f"Damaged lines of the journal that were passed over: {calls.damaged_lines:,}."
            )
        yield Table(
            self.heading(), ["Agent", *map(_COLUMNS.__getitem__, used)], rows, 1, " ".join(notes)
        )


class WithCallsView:
    """Another view with the calls added, or with the estimate in its place."""

    def __init__(self, view: Any, calls: Calls) -> None:
        self.view, self.calls, self._own = view, calls, CallsView(calls)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.view, name)

    def summary(self) -> str:
        return (self._own if self.calls.is_estimate else self.view).summary()

    def content(self) -> Mapping[str, Any]:
        return {
            **({} if self.calls.is_estimate else self.view.content()),
            "calls": self._own.content(),
        }

    def figures(self) -> Sequence[Figure]:
        return () if self.calls.is_estimate else self.view.figures()

    def describe(self) -> Sequence[Block]:
        if self.calls.is_estimate:
            return self._own.describe()
        blocks = [*self._own.warnings(), *self.view.describe(), *self._own.accounts()]
        if not self.view.shown.stopped:
            return blocks
        advice = "A run with --journal FILE can be resumed. In Python, calls.save(FILE) makes one."
        if self.calls.journal:
            advice = f"Run it again to resume from {self.calls.journal}."
        return [*blocks, Text(advice, "note")]
