"""Who takes part in a tournament, and which pairs play."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.dispatch import Pairs
from ludens.repeated.tournaments.scores import Scores
from ludens.runtime.names import choose
from ludens.strategies.calls.caller import is_outside


class Entrants:
    """Players of a game for two, and the means of scoring their matches.

    Attributes:
        field: The entrants, as strategies or as agents.
        mean_length: The expected number of rounds in a match.
        units: The size of each player's payoffs.
        symmetric: Whether a pair plays only once. The entrant whose name sorts first then sits
            first, so that no result depends on a position in the list.
    """

    game: Any
    names: tuple[str, ...]
    field: Sequence[Any]
    mean_length: float
    units: Sequence[float]
    symmetric: bool = False

    def pairs(self, meetings: NDArray[np.bool_]) -> Pairs:
        """The positions of the first and second player of each match among those who meet."""
        if self.symmetric:
            places = np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))
            meetings = meetings & (places[:, None] <= places)
        return np.argwhere(meetings)

    def position(self, name: str) -> int:
        return self.names.index(choose("entrant", name, self.names))

    def with_outside_agents(self, pairs: Pairs) -> NDArray[np.bool_]:
        """Which of the pairs have one."""
        outside = np.array([is_outside(own) for own in self.field])
        return outside[pairs[:, 0]] | outside[pairs[:, 1]]

    def score_exactly(self, pairs: Pairs, scores: Scores) -> None:
        """Enter the pairs that have an exact answer."""
        raise NotImplementedError

    def score_by_sampling(self, pairs: Pairs, scores: Scores, samples: int, seed: int) -> None:
        """Enter each pair's estimate from so many matches. All or none have an outside agent."""
        raise NotImplementedError

    def settings(self) -> Mapping[str, Any]:
        """The entries that a result records."""
        raise NotImplementedError
