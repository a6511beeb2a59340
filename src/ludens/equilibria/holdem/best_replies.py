"""What strategies are worth in a spot, worked out apart from the solver.

It compares every pair of hands in double precision, and shares no code with the solver's sweeps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ludens.games.holdem import Spot
from ludens.games.holdem.betting import FOLDED, SHOWDOWN, Node
from ludens.games.holdem.spot import RIVERS
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.runtime.budget import current_budget

# ``[action, hand]`` at a point, given the river card if it was dealt after the turn.
Play = Callable[[Node, int | None], Floats]
# By a node's identity, ``[0, hand]``: what a hand earns there; ``[1, hand]``: what it could earn.
_Values = dict[int, Floats]
_ENDS_AT_ONCE = 1_000


def assess_play(spot: Spot, play: Play) -> Assessment:
    """Each player's expected share of the pot in chips, and gain from a best reply."""
    worths = [_Side(spot, play, player).worth() for player in range(2)]
    payoffs = tuple(spot.pot / 2 + earned for earned, _ in worths)
    return Assessment(payoffs, tuple(max(0.0, most - earned) for earned, most in worths))


@dataclass(frozen=True)
class _Side:
    spot: Spot
    play: Play
    player: int

    def worth(self) -> list[float]:
        spot = self.spot
        start = [(spot.root, spot.weights[1 - self.player])]
        (values,) = self._rounds(start, None, spot.board[4] if len(spot.board) == 5 else None)
        return (values @ spot.weights[self.player] / spot.deals).tolist()

    def _rounds(
        self, starts: list[tuple[Node, Floats]], dealt: int | None, river: int | None
    ) -> Floats:
        meets = self.spot.compatible.T if self.player else self.spot.compatible
        ends = [end for start in starts for end in self._ends(*start, dealt)]
        values: _Values = {}

        def settle(chosen: list[tuple[Node, Floats]], outcomes: Floats) -> None:
            for start in range(0, len(chosen), _ENDS_AT_ONCE):
                current_budget().check()
                some = chosen[start : start + _ENDS_AT_ONCE]
                totals = np.array([reach for _, reach in some]) @ outcomes.T
                for (end, _), total in zip(some, totals, strict=True):
                    won = -end.stake if end.kind == FOLDED + self.player else end.stake
                    values[id(end)] = np.broadcast_to(won * total, (2, len(total)))

        if river is not None:
            own, other = (self.spot.strengths(k, river) for k in (self.player, 1 - self.player))
            meets = meets & (own[:, None] > 0) & (other > 0)
            wins = np.sign(own[:, None] - other) * meets
            settle([end for end in ends if end[0].kind == SHOWDOWN], wins.astype(np.float64))
        settle([end for end in ends if end[0].kind < SHOWDOWN], meets.astype(np.float64))
        if later := [(point.river, reach) for point, reach in ends if point.river]:
            means = reduce(np.add, (self._rounds(later, c, c) for c in self.spot.rivers)) / RIVERS
            values |= {id(point): means[k] for k, (point, _) in enumerate(later)}
        return np.array([self._value(point, dealt, values) for point, _ in starts])

    def _ends(self, point: Node, reach: Floats, dealt: int | None) -> Iterator[tuple[Node, Floats]]:
        if not point.children:
            yield point, reach
            return
        current_budget().check()
        shares = [1] * len(point.children) if point.kind == self.player else self.play(point, dealt)
        for child, share in zip(point.children.values(), shares, strict=True):
            yield from self._ends(child, reach * share, dealt)

    def _value(self, point: Node, dealt: int | None, ends: _Values) -> Floats:
        if not point.children:
            return ends[id(point.river or point)]
        current_budget().check()
        below = np.array([self._value(child, dealt, ends) for child in point.children.values()])
        if point.kind != self.player:
            return below.sum(axis=0)
        return np.array(
            [(self.play(point, dealt) * below[:, 0]).sum(axis=0), below[:, 1].max(axis=0)]
        )
