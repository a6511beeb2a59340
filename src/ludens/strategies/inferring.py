"""A strategy that works out whom it faces, by Bayes' rule over candidate machines.

It plays the action that is best on average over the candidates, valuing each as if the opponent
were then revealed (the QMDP rule of Littman, Cassandra and Kaelbling 1995). That is a best reply
once one candidate is certain, but it never experiments in order to learn.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_CANDIDATE_TRANSITIONS
from ludens.strategies.learners.base import TIE, View
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Strategy

DISCOUNT, HORIZON = 0.95, 100

States = NDArray[np.intp]


def trembling(chances: Floats, tremble: float) -> Floats:
    """Probabilities in which the actions that were ruled out share `tremble` equally."""
    never = chances == 0
    count = never.sum(axis=-1, keepdims=True)
    return np.where(never, tremble / np.maximum(count, 1), chances * (1 - tremble * (count > 0)))


def normalised(logs: Floats) -> Floats:
    """Probabilities along the last axis, from their logarithms up to a constant."""
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def opposite(seat: Seat) -> Seat:
    """The opponent's seat. Its moves may stray from those of any candidate."""
    actions, others = seat.other_actions, seat.actions
    return replace(
        seat, actions=actions, other_actions=others, player=1 - seat.player, trembles=True
    )


class Suspects:
    """Candidates for the opponent of `seat`, with the states of all their machines in one table.

    Attributes:
        starts: Each candidate's first state.
        chances: ``[state, the opponent's action]``, trembles included.
        following: ``[state, the opponent's move, the own move]``.
    """

    def __init__(self, candidates: Sequence[Strategy], tremble: float, seat: Seat) -> None:
        machines, size = [], 0
        for candidate in candidates:
            if (machine := candidate.machine(opposite(seat))) is None:
                raise InputError(f"the candidate {quoted(candidate.name)} has no small machine")
            machines.append(machine)
            MAX_CANDIDATE_TRANSITIONS.require(size := size + machine.transitions.size)
        self.seat, self.names = seat, [candidate.name for candidate in candidates]
        self.starts = np.cumsum([0, *map(len, machines[:-1])])
        self.chances = trembling(np.concatenate([m.outputs for m in machines]), tremble)
        self.log_chances = np.log(self.chances)
        self.following = np.concatenate(
            [m.transitions + start for m, start in zip(machines, self.starts, strict=True)]
        )

    @cached_property
    def _values(self) -> list[Floats]:
        """``[rounds to come][state, own action]``: the worth of an action and the best sequel."""
        if self.seat.game is None:
            raise InputError("it needs to know the payoffs, and none were given")
        values = [now := self.chances @ View.of(self.seat.game, self.seat.player).table]
        for _ in range(1, HORIZON):
            later = values[-1].max(axis=1)[self.following]
            values.append(now + DISCOUNT * np.einsum("st,sto->so", self.chances, later))
        return values

    def replies(self, states: States, evidence: Floats, played: int) -> States:
        """The first best action after so many rounds. Candidates lie along the last axes."""
        left = max(self.seat.rounds - played, 1) if self.seat.rounds else HORIZON
        weights = np.exp(evidence - evidence.max(axis=-1, keepdims=True))
        worth = (weights[..., None, :] @ self._values[min(left, HORIZON) - 1][states])[..., 0, :]
        return (worth >= worth.max(axis=-1, keepdims=True) - HORIZON * TIE).argmax(axis=-1)


class Belief(NamedTuple):
    """Each candidate's state and log weight, after so many rounds of a match."""

    suspects: Suspects
    states: States
    evidence: Floats
    played: int = 0

    def after(self, own: int, other: int, chosen: int) -> "Belief":
        """The opponent's choice is the evidence, and its move after noise is the history."""
        suspects, states = self.suspects, self.states
        evidence = self.evidence + suspects.log_chances[states, chosen]
        return Belief(suspects, suspects.following[states, other, own], evidence, self.played + 1)

    def reply(self) -> int:
        return int(self.suspects.replies(self.states, self.evidence, self.played))


class Inferring(Strategy):
    """Replies to what it believes. In a society it also learns from how its partner treats others.

    Args:
        candidates: Gives the strategies that may sit in the opponent's seat, all equally likely.
        tremble: The chance of a move that a candidate rules out; above 0.
    """

    transparent = False

    def __init__(self, candidates: Callable[[Seat], Sequence[Strategy]], tremble: float) -> None:
        self._candidates, self._tremble = candidates, tremble

    def start(self, seat: Seat) -> Belief:
        suspects = _suspects(self._candidates, self._tremble, seat)
        return Belief(suspects, suspects.starts, np.zeros(len(suspects.starts)))

    def probabilities(self, memory: Belief, seat: Seat) -> Sequence[float]:
        chosen = memory.reply()
        return [action == chosen for action in range(len(seat.actions))]

    def update(self, memory: Belief, own: int, other: int, seat: Seat) -> Belief:
        return memory.after(own, other, other)


# Sampling starts the same strategy over and over.
@lru_cache(maxsize=8)
def _suspects(
    candidates: Callable[[Seat], Sequence[Strategy]], tremble: float, seat: Seat
) -> Suspects:
    return Suspects(candidates(opposite(seat)), tremble, seat)
