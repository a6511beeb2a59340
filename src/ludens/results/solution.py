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
        equilibria: Each has `strategies`, `payoffs` and `regret`, which is the most that any player
            gains by deviating.
        complete: Whether it is proved that no equilibrium is missing.
        gap: Why the list may be incomplete.
        method: How the equilibria were found.
        stopped: Why the work ended early (``"time limit"`` or ``"interrupted"``), or None.
        details: What the concept or method adds, such as maximin values. Its fields can also be
            read from the solution, and ``help(solution.details)`` describes them. It is None if the
            work ended before there was an answer.

    Example:
        >>> import ludens
        >>> safe = ludens.solve("battle-of-the-sexes", concept="maximin")
        >>> safe.concept, str(safe.values[0]), safe.values == safe.details.values
        ('maximin', '6/5', True)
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
        if cases := getattr(self.details, "cases", None):
            count = f"{len(cases)} case{'s' * (len(cases) > 1)}"
        return f"<Solution of {self.game!r}, {self.concept}: {count}>"
