"""One round of no-limit betting with a few sizes, as a tree of public actions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf

from ludens.games.numbers import exact_share
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_BETTING_NODES

# What happens at a node: player 0 or 1 acts, one of them has folded, or the round is over.
FOLDED, SHOWDOWN, DEAL = 2, 4, 5
_LARGEST_SIZE = 10
# Each player's chips in the pot when a round began, and whether it is the turn.
_Start = tuple[float, bool]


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
            raise InputError(f"{quoted(size)} is no share of the pot; write 0.5, 50% or all-in")
        shares.add(share)
    return tuple(sorted(shares))


@dataclass(eq=False)
class Node:
    """A point in the betting.

    Attributes:
        kind: The player to act, `FOLDED` plus the one who folded, `SHOWDOWN` or `DEAL`.
        stake: Half the matched pot, which is what changes hands if play ends here.
        children: Each action's label and what follows. An amount is the total for the round.
        river: After the turn's betting, the river's.
    """

    kind: int
    stake: float
    children: dict[str, "Node"] = field(default_factory=dict)
    river: "Node | None" = None

    def below(self) -> Iterator["Node"]:
        """This point and all that can follow it, the river's betting included."""
        yield self
        for child in [self.river] if self.river else self.children.values():
            yield from child.below()


@dataclass(frozen=True)
class Betting:
    """Bets are shares of the pot, and raises are shares of the pot after calling."""

    bets: tuple[float, ...]
    raises: tuple[float, ...]
    most_raises: int

    def tree(self, pot: float, stack: float, *, from_turn: bool) -> Node:
        ceiling, count = pot / 2 + stack, 0

        def node(player: int, own: float, other: float, raised: int, start: _Start) -> Node:
            """`own` and `other` are each player's chips in the pot; `raised` is -1 before a bet."""
            nonlocal count
            MAX_BETTING_NODES.require(count := count + 3, "Allow fewer sizes or raises.")
            stake, turn = start
            if own < other:
                children = {"fold": Node(FOLDED + player, own), "call": over(other, turn)}
            else:
                children = {"check": over(own, turn) if player else node(1, own, own, -1, start)}
            for total in self._totals(own, other, raised, ceiling):
                word = "all-in" if total == ceiling else "bet" if own == other else "raise"
                reply = node(1 - player, other, total, raised + 1, start)
                children[f"{word} {total - stake:.6g}"] = reply
            return Node(player, own, children)

        def opening(stake: float, turn: bool) -> Node:
            return (
                node(0, stake, stake, -1, (stake, turn)) if stake < ceiling else over(stake, turn)
            )

        def over(stake: float, turn: bool) -> Node:
            return Node(DEAL, stake, river=opening(stake, False)) if turn else Node(SHOWDOWN, stake)

        return opening(pot / 2, from_turn)

    def _totals(self, own: float, other: float, raised: int, ceiling: float) -> Iterator[float]:
        last = other
        for share in self.bets if raised < 0 else self.raises if raised < self.most_raises else ():
            # A raise is at least as large as the bet that it answers.
            total = other + max(2 * other * share, other - own)
            total = ceiling if total > ceiling * (1 - 1e-9) else total
            if total > last and (last == other or total == ceiling or total > last * (1 + 1e-5)):
                yield (last := total)
