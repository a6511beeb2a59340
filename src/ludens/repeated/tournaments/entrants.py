"""Who takes part in a tournament, and which pairs play."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.dispatch import Pairs
from ludens.repeated.tournaments.scores import Scores
from ludens.runtime.names import choose


class Entrants:
    """Players of a game for two, and the means of scoring their matches.

    Attributes:
        units: The size of each player's payoffs.
        symmetric: Whether a pair plays only once. The entrant whose name sorts first then sits
            first, so that no result depends on a position in the list.
    """

    game: Any
    names: tuple[str, ...]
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

    def score_exactly(self, pairs: Pairs, scores: Scores) -> None:
        """Enter the pairs that have an exact answer."""
        raise NotImplementedError

    def score_by_sampling(self, pairs: Pairs, scores: Scores, samples: int, seed: int) -> None:
        """Enter each pair's estimate from so many matches."""
        raise NotImplementedError

    def settings(self) -> Mapping[str, Any]:
        """The entries that a result records."""
        raise NotImplementedError
