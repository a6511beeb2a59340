"""Two machines together: the pairs of states that histories reach, and each player's choices."""

from dataclasses import dataclass

import numpy as np

from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.mdp import Decisions, Positions
from ludens.repeated.replies.rationals import Numbers, distributions
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Machine

History = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Side:
    """One player's position, in rationals.

    Attributes:
        alone: The choices over the other machine's states.
        joint: The same choices over the pairs of states.
        chosen: ``[pair, action]``, what the player's own machine chooses.
        others: The other machine's state in each pair.
    """

    alone: Decisions
    joint: Decisions
    chosen: Numbers
    others: Positions

    @property
    def played(self) -> Numbers:
        return self.chosen @ self.joint.execution


@dataclass(frozen=True)
class Pair:
    """Pairs of states are numbered in order of the shortest history that reaches them.

    Attributes:
        targets: ``[pair, a0, a1]``, the next pair.
        parents: For each pair, the pair and the two moves from which it was first reached.
    """

    machines: tuple[Machine, Machine]
    conditions: Conditions
    targets: Positions
    sides: tuple[Side, Side]
    parents: tuple[tuple[int, int, int], ...]

    @classmethod
    def of(cls, first: Machine, second: Machine, conditions: Conditions, most: int) -> "Pair":
        """Follow every history, mistaken ones included, to at most `most` pairs of states."""
        numbers, queue, parents, flat = {(0, 0): 0}, [(0, 0, 1)], [(0, 0, 0)], []
        for source, (one, two, round_number) in enumerate(queue):
            current_budget().check()
            for a, b in np.ndindex(conditions.game.shape):
                states = int(first.transitions[one, a, b]), int(second.transitions[two, b, a])
                # No history goes beyond the last round.
                states = (one, two) if round_number == conditions.rounds else states
                flat.append(numbers.setdefault(states, len(queue)))
                if flat[-1] == len(queue):
                    queue.append((*states, round_number + 1))
                    parents.append((source, a, b))
                if len(queue) > most:
                    raise InputError(
                        f"{quoted(first.name)} and {quoted(second.name)} are over the limit for "
                        f"this game and ending: they can reach more than {most:,} pairs of states."
                    )
        targets, positions = np.reshape(flat, (-1, *conditions.game.shape)), np.array(queue).T
        sides = []
        for player, (own, other) in enumerate([(first, second), (second, first)]):
            alone, others = (
                Decisions.against(other, conditions, player, exact=True),
                positions[1 - player],
            )
            joint = alone.over(others, targets.swapaxes(1, 2) if player else targets)
            sides.append(Side(alone, joint, distributions(own.outputs)[positions[player]], others))
        return cls((first, second), conditions, targets, (sides[0], sides[1]), tuple(parents))

    def __len__(self) -> int:
        return len(self.targets)

    def history(self, pair: int) -> History:
        """A shortest list of both players' moves that leads to a pair of states."""
        moves = []
        while pair:
            pair, a, b = self.parents[pair]
            moves.append((a, b))
        return tuple(reversed(moves))
