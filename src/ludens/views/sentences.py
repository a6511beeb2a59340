"""Sentences that many views need: that work was stopped, and why a test is failed."""

from collections.abc import Sequence

from ludens.results import Block, Result, Text
from ludens.views import Shown, View


def if_stopped(result: Result, when: str) -> list[Block]:
    """A warning if the work was stopped, with `when` as in ``before any bids were found``."""
    return [Text(f"Stopped ({result.stopped}) {when}.", "warning")] if result.stopped else []


def stop_warning(result: Result, then: str = "This is what was done.") -> list[Text]:
    """A warning if the work was stopped, and `then` what that means for the answer."""
    text = f"Stopped early ({result.stopped}). {then}".rstrip()
    return [Text(text, "warning")] if result.stopped else []


class ReasonView(View[Shown]):
    """Subclass ``ReasonView[X]`` for an X that is all said in its `summary`."""

    def heading(self) -> str:
        return "The reason"

    def describe(self) -> Sequence[Block]:
        return [Text(self.summary())]
