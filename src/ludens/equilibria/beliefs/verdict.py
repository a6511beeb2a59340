"""What `verify` says about a profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ludens.equilibria.beliefs.judging import Failure
from ludens.games.numbers import Number
from ludens.results import Result


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    """Which tests a profile passes.

    Attributes:
        profile: For a tree, its policy; for a table, a mixture per player; otherwise as given.
        tests: Each test that applies, with True, False, or None if it is undecided.
        beliefs: For each node, its probability within its set: as given, or else as found.
        regret: The most that any one player gains by changing its whole strategy.
    """

    game: Any
    profile: Any = field(repr=False)
    payoffs: tuple[Number, ...]
    regret: Number | None
    tests: Mapping[str, bool | None]
    failures: tuple[Failure, ...]
    beliefs: NDArray[Any] | None = field(default=None, repr=False)
    beliefs_given: bool = False
    notes: tuple[str, ...] = ()

    def summary(self) -> str:
        """One sentence with the strongest thing that is proved."""
        return self._view.summary()
