"""What `learn` returns, whatever the learners and the game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ludens.library.grids import OnGrid
from ludens.results import Detailed
from ludens.strategies.calls.counts import Calls

Details = TypeVar("Details")


@dataclass(frozen=True, kw_only=True, eq=False)
class Learning(Detailed, Generic[Details]):
    """Where learners ended up. A list has an entry for each player.

    With a given seed, more runs or more rounds change none of the earlier ones. After a time limit
    or Ctrl-C, learners in a table are reported at a round that all runs had reached, which drops up
    to about ten seconds of play.

    Attributes:
        names: The learners' names.
        rounds: How many were played, which is fewer than asked for if the work was stopped.
        average: The share of rounds in which each action was played, as a mean over runs. It has
            the shape of an equilibrium's `strategies`.
        final: The mixed strategies with which the runs ended, in the same shape.
        details: What this way of learning adds, such as `regret` and `verdict`. Its attributes can
            be read from the result itself, and ``help(result.details)`` describes them.
        on_grid: The grid that took the place of real-valued choices, if one did. `choices` is then
            the mean value of each move under the final strategies.
        calls: The calls that were made to outside agents, if there are any.
    """

    game: Any
    names: Sequence[str]
    rounds: int
    average: Sequence[Any]
    final: Sequence[Any]
    details: Details
    on_grid: OnGrid | None = None
    calls: Calls | None = None

    def __getattr__(self, name: str) -> Any:
        if name == "choices" and self.on_grid and not hasattr(self.details, name):
            return self.on_grid.choices
        return super().__getattr__(name)

    @property
    def players(self) -> Sequence[str]:
        return self.game.players

    @property
    def learners(self) -> Sequence[str]:
        """The `names`, under their name in JSON."""
        return self.names

    def summary(self) -> str:
        """The verdict in a few sentences."""
        return self._view.summary()

    def __repr__(self) -> str:
        return f"<Learning of {self.game!r} by {', '.join(self.names)}>"
