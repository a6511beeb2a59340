"""What `solve` returns, whatever the game and the concept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ludens.results.base import Detailed

Details = TypeVar("Details")


@dataclass(frozen=True, kw_only=True)
class Solution(Detailed, Generic[Details]):
    """The equilibria of a game under one concept, each checked against the game.

    Attributes:
        equilibria: Each has `strategies`, `payoffs` and `regret`.
        complete: Whether it is proved that the concept has no other.
        method: How they were found.
        gap: Why the list may be incomplete.
        details: What the concept or the method adds, such as maximin values or the iterations of
            CFR. Its attributes can be read from the solution itself. It is None if the work ended
            before there was an answer.
    """

    game: Any
    concept: str
    equilibria: Sequence[Any] = ()
    complete: bool = False
    method: str = ""
    gap: str = ""
    details: Details = None  # type: ignore[assignment]

    @property
    def exact(self) -> bool:
        """Whether every number is an exact fraction."""
        floats = any(isinstance(each.regret, float | None) for each in self.equilibria)
        return getattr(self.details, "exact", not floats)

    @property
    def steps(self) -> Sequence[Any]:
        """The worked solution if it was asked for, or else the steps of iterated dominance."""
        return self.working or getattr(self.details, "steps", ())

    def summary(self) -> str:
        """The answer in a sentence or two."""
        return self._view.summary()

    def __repr__(self) -> str:
        count = f"{len(self.equilibria)} equilibri{'um' if len(self.equilibria) == 1 else 'a'}"
        return f"<Solution of {self.game!r}, {self.concept}: {count}>"
