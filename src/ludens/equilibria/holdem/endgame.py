"""A spot's tables, and passes over them. Each next card is a task of its own for the threads."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.holdem.boards import Board
from ludens.equilibria.holdem.streets_kernel import Singles, ascend, descend
from ludens.games.holdem.betting import FOLDED, SHOWDOWN, Node, Street
from ludens.games.holdem.spot import Dealt, Spot
from ludens.games.holdem.symmetry import Indices, places_of
from ludens.games.numbers import Floats

REGRETS, AVERAGE = 0, 1
# As `rates`: update nothing, and find a best reply to the average.
_REPLY = np.zeros(0, np.float32)
# The values of so many nodes stay in the processor's cache.
_NODES_AT_ONCE = 200
# Plain Python is slow on single precision, and a spot needs hundreds of passes.
_STEPS_PER_ENTRY = 400
_BOARD_BYTES, _CLASS_BYTES = 30_000, 50


class _Plan(NamedTuple):
    """Some rounds of a street, for one player's pass.

    Attributes:
        places: For each node, its row of the opponent's weights, which own actions leave alone.
        stakes: What the player wins at each end, as a share of the starting pot.
    """

    nodes: NDArray[np.int64]
    roots: Indices
    places: Indices
    folds: Indices
    showdowns: Indices
    stakes: Singles
    player: int


def _plans(street: Street, player: int, pot: float) -> Iterator[tuple[slice, int, Any]]:
    """Each plan, after the rounds that it covers and its number of places."""
    starts, first = [*street.roots, len(street.nodes)], 0
    for last, end in enumerate(starts[1:], 1):
        if end < starts[-1] and (len(street.deals) or end - starts[first] < _NODES_AT_ONCE):
            continue
        nodes = street.nodes[starts[first] : end] - np.array([0, starts[first], 0, 0], np.int64)
        places, kinds = np.arange(len(nodes)), nodes[:, 0]
        for node in np.flatnonzero(kinds == player):
            places[nodes[node, 1] : nodes[node, 1] + nodes[node, 2]] = places[node]
        stakes = (
            street.stakes[starts[first] : end] * np.where(kinds == FOLDED + player, -1, 1) / pot
        )
        plan = _Plan(
            nodes,
            np.array(starts[first:last]) - starts[first],
            places := np.unique(places, return_inverse=True)[1],
            np.flatnonzero((kinds >= FOLDED) & (kinds < SHOWDOWN)),
            np.flatnonzero(kinds == SHOWDOWN),
            stakes.astype(np.float32),
            player,
        )
        yield slice(first, first := last), places.max() + 1, tuple(plan)


class Endgame:
    """A spot's tables. Nothing large is allocated until `tables` is read."""

    def __init__(self, spot: Spot) -> None:
        self.spot, self.root = spot, Board(spot)
        self._plans = [[list(_plans(own, k, spot.pot)) for k in (0, 1)] for own in spot.streets]
        self._shapes = {
            board: [
                (2, spot.streets[len(board.dealt)].rows[k], len(board.firsts(k))) for k in (0, 1)
            ]
            for board in self.root.below()
        }
        steps = _STEPS_PER_ENTRY * len(spot.streets[-1].nodes) * (len(self.root.firsts(0)) + 4)
        self._descend, self._ascend = descend.often(steps), ascend.often(steps)

    @property
    def bytes_needed(self) -> int:
        """For the tables, and for a pass or the final check, which hold a few vectors per node."""
        shapes = [shape for own in self._shapes.values() for shape in own]
        tables = sum(
            (8 * rows + _CLASS_BYTES) * classes + _BOARD_BYTES for _, rows, classes in shapes
        )
        nodes = sum(len(street.nodes) for street in self.spot.streets)
        return tables + 56 * nodes * max(map(len, self.spot.hands))

    @cached_property
    def tables(self) -> dict[Board, list[Singles]]:
        """``[board][player][REGRETS or AVERAGE, row, class of hands]``."""
        shapes = self._shapes.items()
        return {board: [np.zeros(shape, np.float32) for shape in own] for board, own in shapes}

    def load(self) -> None:
        """Load the kernels, by a pass that changes nothing."""
        self._values(0, _REPLY, lambda *_: [])

    def iterate(self, rates: Floats, each: Callable[..., Any]) -> None:
        """Update both players in turn. `each` maps a function over the next cards, in order."""
        for player in range(2):
            self._values(player, rates.astype(np.float32), each)

    def exploitability(self, each: Callable[..., Any]) -> float:
        """The engine's own figure for the average strategies, as a share of the pot."""
        root, total = self.root, 0.0
        for k, weights in enumerate(self.spot.weights):
            total += self._values(k, _REPLY, each)[root.classes[k, root.items[k]]] @ weights
        return max(0.0, float(total) / self.spot.deals / 2)

    def _values(self, player: int, rates: Singles, each: Callable[..., Any]) -> Singles:
        weights = self.spot.weights[1 - player][self.root.orders[1 - player]].astype(np.float32)
        size = len(self.root.orders[player])
        return self._pass(player, rates, weights[None], size, self.root, each)[0]

    def _pass(
        self, player: int, rates: Singles, above: Singles, size: int, board: Board, each: Any = map
    ) -> Singles:
        """A board's share of the values where it is dealt, for the `size` classes before it."""
        own, other, stage = board.sides[player], board.sides[1 - player], len(board.dealt)
        regrets, rival = self.tables[board][player][REGRETS], self.tables[board][1 - player]
        source, fading = (
            (rival[REGRETS], rates[2]) if len(rates) else (rival[AVERAGE], np.float32(1))
        )
        shares = np.zeros((len(above), size), np.float32)
        for rounds, rows, plan in self._plans[stage][player]:
            reach = np.empty((rows, len(other[0])), np.float32)
            values = np.empty((len(plan[0]), len(own[0])), np.float32)
            self._descend(plan, above[rounds], other[4], source, rival[AVERAGE], fading, reach)
            if board.following:
                deals = self.spot.streets[stage].deals
                later = partial(self._pass, player, rates, reach[plan[2][deals]], len(own[0]))
                values[deals] = sum(each(later, board.following.values()))
            self._ascend(plan, own, other, regrets, rates, reach, values, shares[rounds])
        return shares

    def play(self, player: int, dealt: Dealt) -> Floats:
        """``[row, hand]``: the average strategy on a street, with hands as in the spot."""
        board, moved = self.root.find(dealt)
        nodes = self.spot.streets[len(dealt)].nodes
        _, _, sizes, rows = nodes[nodes[:, 0] == player].T
        table = self.tables[board][player][AVERAGE]
        return _shares(table, rows, sizes, board.classes[player, moved[board.items[player]]])

    def strategy(self, point: Node, dealt: Dealt = ()) -> Floats:
        """``[action, hand]``: the same at one point."""
        (board, moved), player = self.root.find(dealt), point.kind
        table = self.tables[board][player][AVERAGE, self.spot.streets[len(dealt)].rows_at(point)]
        return _shares(table, [0], [len(table)], board.classes[player, moved[board.items[player]]])

    def stored(self) -> Iterator[tuple[str, tuple[int, ...], int, list[Dealt]]]:
        """A checkpoint's arrays, which merge nothing: each one's name, shape, player and boards."""
        for stage, street in enumerate(self.spot.streets):
            boards = self.spot.boards(stage)
            for k, hands in enumerate(self.spot.hands):
                yield (
                    f"stage{stage}_player{k}",
                    (2, len(boards), street.rows[k], len(hands)),
                    k,
                    boards,
                )

    def columns(self, player: int, dealt: Dealt) -> tuple[Singles, Indices]:
        """A board's table, and its column for each live hand in rising strength."""
        (board, moved), items = self.root.find(dealt), self.root.items[player]
        strengths = board.strengths(player)[places_of(items)[moved[items]]]
        order = strengths.argsort(kind="stable")[np.count_nonzero(strengths == 0) :]
        return self.tables[board][player], board.classes[player, moved[items[order]]]


def _shares(table: Singles, rows: Any, sizes: Any, classes: Indices) -> Floats:
    """A hand that never gets to a point plays uniformly there, as does one that is not live."""
    weights = np.zeros((len(table), table.shape[1] + 1))
    weights[:, :-1] = table
    for row, size in zip(rows, sizes, strict=True):
        own = weights[row : row + size]
        own += (totals := own.sum(axis=0)) == 0
        own /= np.where(totals, totals, size)
    return weights.take(classes, axis=1)
