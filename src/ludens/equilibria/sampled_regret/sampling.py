"""External and outcome sampling (Lanctot, Waugh, Zinkevich and Bowling 2009).

A pass for one player estimates that player's counterfactual regrets without bias. It changes
nothing until it is over, so a run can stop anywhere and lose only the pass in hand.

Average play must be weighted by the chance that a set's owner plays to reach it. With two players
the other's pass samples exactly that. With any other number the remaining players' changing
strategies would enter the weight, so one more play is sampled in which they move uniformly.

Asking the rules takes most of a pass's time, so the nodes that are met first are kept. They are
the whole of a small game, and include the opening deals of a large one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import mul
from typing import Any

from ludens.equilibria.sampled_regret.table import Entry, Move, Table, Way, moved
from ludens.games.trees import CHANCE
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import regret as limits
from ludens.runtime.streams import pick

_NODES_BETWEEN_CHECKS = 256
# A kept node counts for its actions and a little more. The room comes to some tens of megabytes.
_ROOM, _OVERHEAD = 1_000_000, 20


class Node:
    """A player's move has an `entry`, chance's has `chances`, and an end has `payoffs`.

    Attributes:
        moves: Each player's last move on the way here.
        children: Those that are kept, by position; None if this node is not kept itself.
    """

    __slots__ = (
        "actions", "chances", "children", "depth", "entry", "moves", "payoffs", "state", "way",
    )  # fmt: skip

    def __init__(self, state: Any, way: Way, moves: tuple[Move, ...], depth: int) -> None:
        self.state, self.way, self.moves, self.depth = state, way, moves, depth
        self.entry: Entry | None = None
        self.actions: Sequence[Any] = ()
        self.chances: Sequence[float] = ()
        self.payoffs: tuple[float, ...] = ()
        self.children: dict[int, Node] | None = None


class Nodes:
    """The nodes of a table's game. Reaching a player's node enters its set in the table."""

    def __init__(self, table: Table) -> None:
        self._table, self._source = table, table.source
        self._room, self._made = _ROOM, 0

    @cached_property
    def root(self) -> Node:
        unmoved = (None,) * len(self._source.players)
        root = self._described(Node(self._source.rules.start(), [None, 0, 0], unmoved, 0))
        root.children = {}
        return root

    def after(self, node: Node, position: int) -> Node:
        """The node that an action leads to. Raises `Stopped` when the budget ends."""
        children = node.children
        if children and (child := children.get(position)):
            return child
        self._made += 1
        if not self._made % _NODES_BETWEEN_CHECKS:
            current_budget().check()
            limits.MAX_MOVES_IN_A_PLAY.require(node.depth)
        state = self._source.rules.after(node.state, node.actions[position])
        moves = moved(node.moves, node.entry, position) if node.entry else node.moves
        child = self._described(Node(state, [node.way, position, None], moves, node.depth + 1))
        if children is not None and self._room > 0:
            self._room -= _OVERHEAD + len(child.actions)
            children[position], child.children = child, {}
        return child

    def _described(self, node: Node) -> Node:
        source, state = self._source, node.state
        if (mover := source.mover(state)) is None:
            node.payoffs = source.payoffs(state)
        elif mover == CHANCE:
            node.actions, node.chances = source.chances(state)
        else:
            node.entry, node.actions = self._table.meet(state, mover, node.way, node.moves[mover])
        return node


# The share of uniform play in outcome sampling that the paper found best.
_EXPLORATION = 0.6
_LEAST_CHANCE = 1e-250


@dataclass
class Update:
    """What a pass adds: gains to regrets, and weights of current play to the averages."""

    gains: list[tuple[Entry, list[float]]] = field(default_factory=list)
    weights: dict[Entry, float] = field(default_factory=dict)

    def apply(self) -> None:
        for entry, weight in self.weights.items():
            entry.add_play(weight)
        for entry, gains in self.gains:
            entry.add_regrets(gains)


class Sampler:
    def __init__(self, table: Table, method: str, draw: Callable[[], float]) -> None:
        self._nodes, self._draw, self._players = Nodes(table), draw, len(table.source.players)
        self._regrets = self._external if method == "external-sampling" else self._outcome

    def sample(self, player: int) -> Update:
        update = self._regrets(player)
        if self._players != 2:

            def behave(entry: Entry) -> list[float]:
                count = len(entry.actions)
                return entry.strategy if entry.owner == player else [1 / count] * count

            steps, _ = self._play(behave)
            update.weights = {entry: 1.0 for entry, _, _ in steps if entry.owner == player}
        return update

    def _external(self, player: int) -> Update:
        """Try each of the player's actions, and sample everyone else's."""
        node, after, draw, update = self._nodes.root, self._nodes.after, self._draw, Update()
        weights = update.weights
        # The player's own nodes on the way here, each with the values of the actions tried.
        stack: list[tuple[Node, Entry, list[float]]] = []
        while True:
            if node.chances:
                position = pick(node.chances, draw())
            elif entry := node.entry:
                if entry.owner == player:
                    position = 0
                    stack.append((node, entry, []))
                else:
                    position = pick(entry.strategy, draw())
                    weights[entry] = weights.get(entry, 0.0) + 1
            else:
                value = node.payoffs[player]
                while stack:
                    node, entry, values = stack[-1]
                    values.append(value)
                    if (position := len(values)) < len(node.actions):
                        break
                    value = sum(map(mul, entry.strategy, values))
                    update.gains.append((entry, [v - value for v in values]))
                    stack.pop()
                else:
                    return update
            node = after(node, position)

    def _play(
        self, behave: Callable[[Entry], list[float]]
    ) -> tuple[list[tuple[Entry, int, float]], tuple[float, ...]]:
        """One play: each player's move with the chance that it had, and the payoffs."""
        node, after, draw, steps = self._nodes.root, self._nodes.after, self._draw, []
        while node.actions:
            if entry := node.entry:
                position = pick(chances := behave(entry), draw())
                steps.append((entry, position, chances[position]))
            else:
                position = pick(node.chances, draw())
            node = after(node, position)
        return steps, node.payoffs

    def _outcome(self, player: int) -> Update:
        """Sample one play in which the player explores, and divide by the chance of its moves."""

        def behave(entry: Entry) -> list[float]:
            if entry.owner != player:
                return entry.strategy
            floor = _EXPLORATION / len(entry.actions)
            return [floor + (1 - _EXPLORATION) * p for p in entry.strategy]

        (steps, payoffs), update, sampled = self._play(behave), Update(), 1.0
        for entry, _, chance in steps:
            if entry.owner != player:
                update.weights[entry] = 1 / sampled
            elif (sampled := sampled * chance) < _LEAST_CHANCE:
                raise InputError(
                    "a player makes so many choices in one play that outcome sampling's weights "
                    "would overflow"
                )
        value = payoffs[player] / sampled
        for entry, position, _ in reversed(steps):
            if entry.owner == player:
                gains = [-value * entry.strategy[position]] * len(entry.actions)
                gains[position] += value
                update.gains.append((entry, gains))
                value *= entry.strategy[position]
        return update
