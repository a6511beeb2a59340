"""What moves are worth when every hand trembles alike, and the play that survives it exactly.

A player who means to make a move makes each of the others at that set with the chance ε. For
trembling-hand perfection players reckon with their own later trembles, and for quasi-perfection
they count on doing what they mean.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from ludens.equilibria.beliefs.play import ONE, ZERO, Layout, Play, watched
from ludens.equilibria.trees.lemke import is_positive

_EPSILON = fmpq_poly([0, 1])
_MAX_ROUNDS = 12


def rational(number: Fraction) -> fmpq:
    return fmpq(*number.as_integer_ratio())


class Trembles:
    """A tree in any arithmetic: polynomials in ε, or long floats for one ε.

    Attributes:
        made: After `evaluate`, the chance of each player's move, trembles included.
        expected: The chance of each move as each player reckons it, chance's included.
        reach: The chance of each node, in which a chance move of probability 0 counts as 1.
        worth: ``[player][node]``, with each player's payoffs mapped onto [0, 1].
    """

    def __init__(self, layout: Layout, number: Callable[[fmpq], Any], own_trembles: bool) -> None:
        self.layout, self.own_trembles = layout, own_trembles
        self._chances = [number(rational(p)) for p in layout.chances]
        self._draws = [number(rational(p or ONE)) for p in layout.chances]
        self.worth = [
            [number(rational((amount - low) / (high - low or ONE))) for amount in own]
            for own, (low, high) in zip(layout.payoffs, layout.tree.bounds, strict=True)
        ]
        self.reach = [number(fmpq(1))] * len(layout.sets)
        self.made: list[Any] = []
        self.expected: list[list[Any]] = []

    def evaluate(self, meant: Sequence[Any], epsilon: Any) -> list[Any]:
        """Each move's value, times the chance of reaching its set."""
        layout, reach, moves = self.layout, self.reach, self.layout.moves
        self.made = [
            epsilon + (1 - len(own) * epsilon) * meant[m] for own in layout.moves_at for m in own
        ]
        steps = self.made + self._draws
        for node in range(1, len(reach)):
            reach[node] = reach[layout.parents[node]] * steps[moves[node]]
        self.expected = [self.made + self._chances for _ in self.worth]
        for player, (odds, worth) in enumerate(zip(self.expected, self.worth, strict=True)):
            if not self.own_trembles:
                own = layout.tree.moves_of(player)
                odds[own.start : own.stop] = meant[own.start : own.stop]
            for node in watched(layout.upwards):
                worth[node] = sum(odds[moves[c]] * worth[c] for c in layout.children[node])
        return [
            sum(reach[node] * self.worth[player][layout.children[node][action]] for node in nodes)
            for player, nodes, own in zip(
                layout.owners, layout.possible, layout.moves_at, strict=True
            )
            for action in range(len(own))
        ]


class EvenTrembles:
    """Proofs of perfection, which hold for all small ε at once."""

    def __init__(self, layout: Layout, *, own_trembles: bool) -> None:
        self._layout = layout
        self._trembles = Trembles(layout, lambda number: fmpq_poly([number]), own_trembles)

    def survives(self, play: Play) -> bool:
        return not self._corrections(play.policy)

    def by_best_replies(self) -> Play | None:
        """Where players come to rest, if they do, by replying in turn to even mixtures."""
        layout = self._layout
        policy = [ONE / len(moves) for moves in layout.moves_at for _ in moves]
        turn, players = -1, len(layout.payoffs)
        for _ in range(_MAX_ROUNDS * players):
            if not (better := self._corrections(policy)):
                return Play(layout, policy)
            turn = min((layout.owners[s] for s in better), key=lambda k: (k - turn - 1) % players)
            for own, best in better.items():
                for move in layout.moves_at[own] if layout.owners[own] == turn else ():
                    policy[move] = ONE if move == best else ZERO
        return None

    def _corrections(self, policy: Sequence[Fraction]) -> dict[int, int]:
        """A best move at each set where some other is played."""
        values, better = self._trembles.evaluate(list(map(rational, policy)), _EPSILON), {}
        for own, moves in enumerate(self._layout.moves_at):
            best = moves[0]
            for move in moves[1:]:
                best = move if is_positive(values[move] - values[best]) else best
            if any(policy[move] and values[move] != values[best] for move in moves):
                better[own] = best
        return better
