"""A spot's tables, and passes over them. Each river card is a task of its own for the threads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.holdem import Spot
from ludens.games.holdem.betting import FOLDED, Node
from ludens.games.holdem.spot import RIVERS
from ludens.games.numbers import Floats


@dataclass(frozen=True)
class Street:
    """One round, breadth first, in the form that `streets_kernel` describes.

    Attributes:
        stakes: As shares of the starting pot.
    """

    points: list[Node]
    nodes: NDArray[np.int64]
    stakes: Floats


def flattened(roots: list[Node], pot: float) -> tuple[list[Street], list[int]]:
    """Rounds that share tables, and the rows of each player's tables."""
    streets, rows = [], [0, 0]
    for root in roots:
        points, nodes = [root], []
        for point in points:
            acts = point.kind < FOLDED
            nodes.append([point.kind, len(points), len(point.children), acts and rows[point.kind]])
            points.extend(point.children.values())
            if acts:
                rows[point.kind] += len(point.children)
        stakes = np.array([point.stake / pot for point in points])
        streets.append(Street(points, np.array(nodes, np.int64), stakes))
    return streets, rows


@dataclass(frozen=True)
class Lineup:
    """Both players' live hands: on a river in rising strength, and before it as they come.

    Attributes:
        orders: Per player, the positions in the spot's hands.
        sides: Per player, those hands' cards and strengths.
        twins: Per player, where the other player has the same two cards, or -1.
    """

    orders: tuple[NDArray[np.intp], ...]
    sides: tuple[tuple[NDArray[np.uint8], NDArray[np.int32]], ...]
    twins: tuple[NDArray[np.int64], ...]

    @classmethod
    def on(cls, spot: Spot, river: int | None) -> "Lineup":
        orders, sides = [], []
        for player, hands in enumerate(spot.hands):
            strengths = (
                np.ones(len(hands), np.int32) if river is None else spot.strengths(player, river)
            )
            order = np.argsort(strengths, kind="stable")[np.count_nonzero(strengths == 0) :]
            orders.append(order)
            sides.append((hands[order], strengths[order]))
        places = np.full((2, 52, 52), -1)
        for player, (cards, _) in enumerate(sides):
            places[player, *cards.T] = np.arange(len(cards))
        twins = (places[1 - player, *cards.T] for player, (cards, _) in enumerate(sides))
        return cls(tuple(orders), tuple(sides), tuple(twins))


Singles = NDArray[np.float32]
REGRETS, AVERAGE = 0, 1
# As `rates`: update nothing, and find a best reply to the average.
_REPLY = np.zeros(0)


class Endgame:
    """A spot's tables. Stage 0 is the first round of betting, and stage 1 the river after a turn.

    Nothing large is allocated until `tables` is read.
    """

    def __init__(self, spot: Spot) -> None:
        self.spot = spot
        (self.first,), first_rows = flattened([spot.root], spot.pot)
        self._deals = [node for node, point in enumerate(self.first.points) if point.river]
        roots = [point.river for point in self.first.points if point.river]
        self.later, later_rows = flattened(roots, spot.pot)
        self._shapes = [
            [(2, boards, rows[player], len(spot.hands[player])) for player in range(2)]
            for boards, rows in ((1, first_rows), (len(spot.rivers), later_rows))
        ]
        self._rows = {
            id(point): row
            for street in (self.first, *self.later)
            for point, row in zip(street.points, street.nodes[:, 3].tolist(), strict=True)
        }

    @property
    def table_bytes(self) -> int:
        return 4 * sum(int(np.prod(shape)) for stage in self._shapes for shape in stage)

    @property
    def working_bytes(self) -> int:
        """For a pass or the final check, each of which holds a few vectors per node."""
        nodes = sum(len(street.nodes) for street in (self.first, *self.later))
        return 28 * nodes * max(map(len, self.spot.hands))

    @cached_property
    def tables(self) -> list[list[Singles]]:
        """``[stage][player][REGRETS or AVERAGE, board, row, hand]``, hands as in `lineups`."""
        return [[np.zeros(shape, np.float32) for shape in stage] for stage in self._shapes]

    @cached_property
    def lineups(self) -> list[list[Lineup]]:
        """``[stage][board]``."""
        rivers = [Lineup.on(self.spot, river) for river in self.spot.rivers]
        return [[Lineup.on(self.spot, None)], rivers] if self.later else [rivers]

    def load(self) -> None:
        """Rank the hands and load the kernels, by a pass that changes nothing."""
        self._round(self.first, 0, 0, 0, _REPLY, self._weights(1), lambda _: 0)

    def iterate(self, rates: Floats, each: Callable[..., Any]) -> None:
        """Update both players in turn. `each` maps a function over the river cards, in order."""
        for player in range(2):
            self._values(player, rates, each)

    def exploitability(self, each: Callable[..., Any]) -> float:
        """The engine's own figure for the average strategies, as a share of the pot."""
        replies = (self._values(k, _REPLY, each) @ self._weights(k) for k in range(2))
        return max(0.0, float(sum(replies)) / self.spot.deals / 2)

    def _weights(self, player: int) -> Floats:
        return self.spot.weights[player][self.lineups[0][0].orders[player]]

    def _values(self, player: int, rates: Floats, each: Callable[..., Any]) -> Singles:
        def deal(reach: Singles) -> Any:
            river = partial(self._river, player, rates, reach)
            return sum(each(river, range(len(self.spot.rivers)))) / RIVERS

        return self._round(self.first, 0, 0, player, rates, self._weights(1 - player), deal)

    def _river(self, player: int, rates: Floats, reach: Singles, board: int) -> Floats:
        orders = self.lineups[1][board].orders
        values = np.zeros((len(self.later), len(self.spot.hands[player])))
        for street, weights, out in zip(
            self.later, reach[:, orders[1 - player]], values, strict=True
        ):
            out[orders[player]] = self._round(street, 1, board, player, rates, weights, None)
        return values

    def _round(
        self,
        street: Street,
        stage: int,
        board: int,
        player: int,
        rates: Floats,
        weights: NDArray[Any],
        deal: Callable[[Singles], Any] | None,
    ) -> Singles:
        from ludens.equilibria.holdem.streets_kernel import ascend, descend

        lineup = self.lineups[stage][board]
        own, other = lineup.sides[player], lineup.sides[1 - player]
        reach = np.empty((len(street.nodes), len(weights)), np.float32)
        values = np.empty((len(street.nodes), len(own[0])), np.float32)
        reach[0] = weights
        rival = self.tables[stage][1 - player][:, board]
        source, fading = (rival[REGRETS], rates[2]) if len(rates) else (rival[AVERAGE], 1.0)
        descend(street.nodes, player, len(weights), source, rival[AVERAGE], fading, reach)
        if deal and self._deals:
            values[self._deals] = deal(reach[self._deals])
        regrets, twins = self.tables[stage][player][REGRETS, board], lineup.twins[player]
        ascend(
            street.nodes, street.stakes, player, own, other, twins, regrets, rates, reach, values
        )
        return values[0]

    def strategy(self, point: Node, river: int | None = None) -> Floats:
        """``[action, hand]``: the average strategy where a player acts, hands as in the spot.

        Args:
            river: The card that was dealt, for a point after the turn.
        """
        stage, board = (0, 0) if river is None else (1, self.spot.rivers.index(river))
        order, row = self.lineups[stage][board].orders[point.kind], self._rows[id(point)]
        table = self.tables[stage][point.kind][AVERAGE, board]
        weights = np.zeros((len(point.children), table.shape[1]))
        weights[:, order] = table[row : row + len(weights), : len(order)]
        weights[:, ~weights.any(axis=0)] = 1
        return weights / weights.sum(axis=0)
