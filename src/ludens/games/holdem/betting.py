"""No-limit betting with a few sizes, as a tree of public actions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import exact_share
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_BETTING_NODES

# What happens at a node: player 0 or 1 acts, one of them has folded, or the round is over.
FOLDED, SHOWDOWN, DEAL = 2, 4, 5
_LARGEST_SIZE = 10
# Each player's chips in the pot when a round began, and the cards to come.
_Start = tuple[float, int]


def read_sizes(sizes: str | float | Iterable[object]) -> tuple[float, ...]:
    """Shares of the pot, from text such as ``"33%,0.75,all-in"`` or a list."""
    if isinstance(sizes, str):
        sizes = re.findall(r"[^\s,;]+", re.sub(r"(?i)all[\s-]?in", "all-in", sizes))
    shares = set()
    for size in map(str, sizes if isinstance(sizes, Iterable) else [sizes]):
        word = size.lower()
        if word == "none":
            continue
        share = {"all-in": inf, "pot": 1.0}.get(word) or float(exact_share(size))
        if share <= 0 or (_LARGEST_SIZE <= share < inf and not size.endswith("%")):
            raise InputError(f"{quoted(size)} is not a share of the pot; write 0.5, 50% or all-in")
        shares.add(share)
    return tuple(sorted(shares))


@dataclass(eq=False)
class Node:
    """A point in the betting.

    Attributes:
        kind: The player to act, `FOLDED` plus the one who folded, `SHOWDOWN` or `DEAL`.
        stake: Half the matched pot, which is what changes hands if play ends here.
        children: Each action's label and what follows. An amount is the total for the round.
        following: Where a card is dealt, the next round.
    """

    kind: int
    stake: float
    children: dict[str, "Node"] = field(default_factory=dict)
    following: "Node | None" = None

    def below(self) -> Iterator["Node"]:
        """This point and all that can follow it, later rounds included."""
        yield self
        for child in [self.following] if self.following else self.children.values():
            yield from child.below()


@dataclass(frozen=True)
class Betting:
    """Bets are shares of the pot, and raises are shares of the pot after calling."""

    bets: tuple[float, ...]
    raises: tuple[float, ...]
    most_raises: int

    def tree(self, pot: float, stack: float, to_come: int) -> Node:
        ceiling, count = pot / 2 + stack, 0

        def node(player: int, own: float, other: float, raised: int, start: _Start) -> Node:
            """`own` and `other` are each player's chips in the pot; `raised` is -1 before a bet."""
            nonlocal count
            MAX_BETTING_NODES.require(count := count + 3, "Allow fewer sizes or raises.")
            stake, left = start
            if own < other:
                children = {"fold": Node(FOLDED + player, own), "call": over(other, left)}
            else:
                children = {"check": over(own, left) if player else node(1, own, own, -1, start)}
            for total in self._totals(own, other, raised, ceiling):
                word = "all-in" if total == ceiling else "bet" if own == other else "raise"
                reply = node(1 - player, other, total, raised + 1, start)
                children[f"{word} {total - stake:.6g}"] = reply
            return Node(player, own, children)

        def opening(stake: float, left: int) -> Node:
            return (
                node(0, stake, stake, -1, (stake, left)) if stake < ceiling else over(stake, left)
            )

        def over(stake: float, left: int) -> Node:
            if not left:
                return Node(SHOWDOWN, stake)
            return Node(DEAL, stake, following=opening(stake, left - 1))

        return opening(pot / 2, to_come)

    def _totals(self, own: float, other: float, raised: int, ceiling: float) -> Iterator[float]:
        last = other
        for share in self.bets if raised < 0 else self.raises if raised < self.most_raises else ():
            # A raise is at least as large as the bet that it answers.
            total = other + max(2 * other * share, other - own)
            total = ceiling if total > ceiling * (1 - 1e-9) else total
            if total > last and (last == other or total == ceiling or total > last * (1 + 1e-5)):
                yield (last := total)


class Street:
    """All the betting between two cards, as one round for each way to get there, breadth first.

    A player's strategy on a street is a table with a row for each action at each of its points.

    Attributes:
        nodes: For each of the `points`: its kind, first child, number of children and first row.
        roots: Where each round starts. They follow the `deals` of the street before, in order.
        rows: How many each player has.
    """

    def __init__(self, roots: list[Node]) -> None:
        self.points, self.roots, self.rows, nodes = list[Node](), list[int](), [0, 0], []
        for root in roots:
            self.roots.append(start := len(self.points))
            for point in (points := [root]):
                row = self.rows[point.kind] if point.children else 0
                nodes.append([point.kind, start + len(points), len(point.children), row])
                points.extend(point.children.values())
                if point.children:
                    self.rows[point.kind] += len(point.children)
            self.points += points
        self.nodes: NDArray[np.int64] = np.array(nodes, np.int64)
        self.stakes = np.array([point.stake for point in self.points])
        self.deals = np.flatnonzero(self.nodes[:, 0] == DEAL)

    def rows_at(self, point: Node) -> slice:
        """The rows of a point's actions in its player's table."""
        first = self._first_rows[point]
        return slice(first, first + len(point.children))

    @cached_property
    def _first_rows(self) -> dict[Node, int]:
        return dict(zip(self.points, self.nodes[:, 3].tolist(), strict=True))
