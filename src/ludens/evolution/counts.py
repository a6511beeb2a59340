"""What every answer about generations has: the count of each strategy in each."""

from dataclasses import dataclass
from typing import Any

from ludens.games.numbers import Floats
from ludens.results import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Counts(Result):
    """Strategies, or a society's kinds, over the generations.

    Attributes:
        history: ``[generation, strategy]``, the counts; over several runs, their means.
    """

    names: tuple[str, ...]
    history: Floats

    @property
    def counts(self) -> dict[str, list[float]]:
        """The counts under each name, generation 0 first."""
        return self._by_name(self.history)

    @property
    def final(self) -> dict[str, float]:
        """The count under each name in the last generation."""
        return self._by_name(self.history[-1])

    def _by_name(self, values: Floats) -> dict[str, Any]:
        return dict(zip(self.names, values.T.tolist(), strict=True))
