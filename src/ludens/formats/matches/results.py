"""What a log or a table says of each pair of agents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ludens.games.numbers import Floats


@dataclass(frozen=True, eq=False)
class Results:
    """Every matrix is ``[agent, opponent]``, with zeros on its diagonal.

    Attributes:
        points: The agent's wins and half of the draws. Unless they are `counted`, its win rate.
        draws: A result x between 0 and 1 counts as ``4x(1-x)`` of a draw, which has its variance.
        counted: Whether the number of matches is known.
        notes: Sentences on how the source was read.
    """

    names: tuple[str, ...]
    points: Floats
    draws: Floats
    counted: bool
    notes: tuple[str, ...] = ()

    @property
    def matches(self) -> Floats:
        return self.points + self.points.T

    @property
    def rates(self) -> Floats:
        """The share of the points that the agent took: NaN where the two never met."""
        with np.errstate(invalid="ignore"):
            rates = self.points / self.matches
        np.fill_diagonal(rates, 0.5)
        return rates

    def among(self, agents: Sequence[int]) -> "Results":
        cells, names = np.ix_(agents, agents), tuple(self.names[agent] for agent in agents)
        return replace(self, names=names, points=self.points[cells], draws=self.draws[cells])
