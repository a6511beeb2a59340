"""Whether a pair of machines is an equilibrium for one ending of the match, in rationals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.games.rationals import fraction, rational
from ludens.numerics.mdp import Numbers, Positions
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.mdp import Decisions, best_policy
from ludens.repeated.replies.rationals import distributions, meant
from ludens.repeated.replies.unrestricted import Solved, solved
from ludens.repeated.sustaining.algebraic_numbers import ONE, ZERO, DiscountFactors, between
from ludens.results import Displayable
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_UNROLLED_TRANSITIONS
from ludens.strategies import Machine, Strategy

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
    def of(
        cls, first: Machine, second: Machine, conditions: Conditions, most: int, advice: str = ""
    ) -> "Pair":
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
                        + advice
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


_PATIENT = Fraction(9, 10)


@dataclass(frozen=True)
class Switch(Displayable):
    """A player's best reply, which shows that the pair is no Nash equilibrium.

    Attributes:
        payoff: The mean per round that it earns.
    """

    player: int
    reply: Solved
    payoff: Fraction

    @property
    def strategy(self) -> Strategy:
        return self.reply.strategy

    @property
    def summary(self) -> str:
        """What it does, in words."""
        return self._view.summary()


@dataclass(frozen=True)
class Deviation:
    """A history after which a player gains by deviating: the pair is not subgame perfect.

    Attributes:
        history: Both players' moves so far, by position.
        action: The move to make once before going back to the machine. In the long run, where no
            single round counts, it is None: the player switches to a best reply for good.
        gain: In the discounted sum of payoffs from then on; in the long run, in their mean.
    """

    player: int
    history: History
    action: int | None
    gain: Fraction


@dataclass(frozen=True)
class Verdict:
    """Each player's mean per round, and what refutes each kind of equilibrium, if anything does."""

    payoffs: tuple[Fraction, ...]
    switch: Switch | None
    deviation: Deviation | None


def verdict(pair: Pair) -> Verdict:
    judge = _with_fixed_length if pair.conditions.rounds else _without_end
    own, best, deviations = zip(*(judge(pair, player) for player in (0, 1)), strict=True)
    switch = None
    if own != best:
        player = int(own[0] == best[0])
        reply = solved(pair.machines[1 - player], pair.conditions, player)
        switch = Switch(player, reply, fraction(best[player]))
    first = min(filter(None, deviations), key=lambda found: len(found.history), default=None)
    return Verdict(tuple(map(fraction, own)), switch, first)


def counterexample(pair: Pair, perfect: DiscountFactors) -> tuple[Fraction, Deviation] | None:
    """A discount factor at which the pair is not `perfect`, and a deviation that pays there."""
    ends = [ZERO, *(end for part in perfect.intervals for end in (part.low, part.high)), ONE]
    gaps = [gap for gap in zip(ends[::2], ends[1::2], strict=True) if gap[0] < gap[1]]
    if not gaps:
        return None
    discount = between(*gaps[-1]) if _PATIENT in perfect else rational(_PATIENT)
    found = [
        _one_shot(pair, player, side.joint.chain(side.played).means(discount), discount)
        for player, side in enumerate(pair.sides)
    ]
    # Of two equally early ones, a defection is the easier to see through.
    first = min(filter(None, found), key=lambda own: (len(own.history), own.action == 0))
    return fraction(discount), first


def _without_end(pair: Pair, player: int) -> tuple[Any, Any, Deviation | None]:
    """The player's mean, the mean of a best reply, and the earliest deviation that pays."""
    side, discount = pair.sides[player], rational(meant(pair.conditions.continuation))
    means = side.joint.chain(side.played).means(discount)
    best = best_policy(side.alone, discount)[1]
    if discount < 1:
        return means[0], best[0], _one_shot(pair, player, means, discount)
    for state, _, gain in _profitable((best[side.others] - means)[:, None]):
        return means[0], best[0], Deviation(player, pair.history(state), None, gain)
    return means[0], best[0], None


def _one_shot(pair: Pair, player: int, means: Numbers, discount: Any) -> Deviation | None:
    totals = means / (1 - discount)
    gains = pair.sides[player].joint.worth(totals, discount) - totals[:, None]
    for state, action, gain in _profitable(gains):
        return Deviation(player, pair.history(state), action, gain)
    return None


def _with_fixed_length(pair: Pair, player: int) -> tuple[Any, Any, Deviation | None]:
    """The same by backward induction, over the pairs of states that each round can see."""
    side, layers, earliest = pair.sides[player], _layers(pair), None
    own, best = np.zeros((2, len(pair)), object)
    for number, states in reversed(list(enumerate(layers))):
        current_budget().check()
        choices = side.joint.over(states, side.joint.targets[states])
        worth = choices.expected(choices.payoffs + own[choices.targets])
        best[states] = choices.expected(choices.payoffs + best[choices.targets]).max(axis=1)
        own[states] = (worth * side.chosen[states]).sum(axis=1)
        for position, action, gain in _profitable(worth - own[states, None]):
            earliest = number, states[position], Deviation(player, (), action, gain)
    deviation = earliest and replace(earliest[2], history=_history(pair, layers, *earliest[:2]))
    return own[0] / len(layers), best[0] / len(layers), deviation


def _profitable(gains: Numbers) -> Iterator[tuple[int, int, Fraction]]:
    """The first state, if any, with a gain above zero: with its best action and that gain."""
    for state in np.flatnonzero((gains > 0).any(axis=1))[:1].tolist():
        yield state, int(gains[state].argmax()), fraction(gains[state].max())


def _layers(pair: Pair) -> list[Positions]:
    layers: list[Positions] = [np.zeros(1, np.intp)]
    work = 0
    for _ in range(1, pair.conditions.rounds or 0):
        layers.append(np.unique(pair.targets[layers[-1]]))
        work += len(layers[-1]) * pair.targets[0].size
        advice = f"These machines can be judged for at most {len(layers) - 1:,} rounds."
        MAX_UNROLLED_TRANSITIONS.require(work, advice)
    return layers


def _history(pair: Pair, layers: list[Positions], length: int, state: int) -> History:
    moves = []
    for states in reversed(layers[:length]):
        position, a, b = np.argwhere(pair.targets[states] == state)[0].tolist()
        state = states[position]
        moves.append((a, b))
    return tuple(reversed(moves))
