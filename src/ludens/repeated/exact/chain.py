"""The Markov chain on the pairs of memories that two strategies can reach together."""

from array import array
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_DENSE_STATES, MAX_JOINT_STATES
from ludens.strategies.adapters import why_opaque
from ludens.strategies.strategy import Strategy, checked_probabilities, fault

_STEPS_PER_CHECK = 256


class Intractable(InputError):
    """A pair cannot be evaluated exactly, for the reason in the message."""


@dataclass(frozen=True)
class Chain:
    """States in the order of their discovery, from state 0, and the steps between them.

    Attributes:
        played: For each player, ``[state, action]``: the chance of a move, after noise.
        effort: The number of steps that were followed, before those with one target were merged.
    """

    played: tuple[Floats, Floats]
    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    chances: Floats
    effort: int

    def __len__(self) -> int:
        return len(self.played[0])

    def matrix(self) -> Floats:
        """The transition probabilities in full."""
        full = np.zeros((len(self), len(self)))
        full[self.sources, self.targets] = self.chances
        return full


class _Side:
    """One strategy's memories, numbered, with each question put to the strategy only once."""

    def __init__(self, strategy: Strategy, player: int, conditions: Conditions) -> None:
        self.strategy, self.seat = strategy, conditions.seat(player)
        self._execution = conditions.execution(player)
        self._sights = [_support(row) for row in conditions.perception(1 - player)]
        self._memories: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._moves: dict[int, list[tuple[int, float]]] = {}
        self._successors: dict[tuple[int, int, int], dict[int, float]] = {}
        self.played: dict[int, Floats] = {}

    def number(self, memory: Any) -> int:
        try:
            number = self._numbers.setdefault(memory, len(self._memories))
        except TypeError:
            raise Intractable(f"the memory of {quoted(self.strategy.name)} is unhashable") from None
        if number == len(self._memories):
            self._memories.append(memory)
        return number

    def moves(self, state: int) -> list[tuple[int, float]]:
        if state not in self._moves:
            chosen = checked_probabilities(self.strategy, self._memories[state], self.seat)
            self.played[state] = np.dot(chosen, self._execution) / sum(chosen)
            self._moves[state] = _support(self.played[state])
        return self._moves[state]

    def successors(self, state: int, own: int, other: int) -> dict[int, float]:
        if (found := self._successors.get((state, own, other))) is None:
            found = self._successors[state, own, other] = {}
            for seen, chance in self._sights[other]:
                memory = self.strategy.update(self._memories[state], own, seen, self.seat)
                number = self.number(memory)
                found[number] = found.get(number, 0.0) + chance
        return found


def _support(chances: Floats) -> list[tuple[int, float]]:
    return [(action, chance) for action, chance in enumerate(chances.tolist()) if chance]


def joint_chain(first: Strategy, second: Strategy, conditions: Conditions, most: int) -> Chain:
    """Explore the chain breadth first, as far as the match can go and for at most `most` steps."""
    for strategy in (first, second):
        if not strategy.transparent:
            raise Intractable(f"{quoted(strategy.name)} {why_opaque(strategy)}")
    budget, horizon = current_budget(), conditions.horizon
    sides = one, two = _Side(first, 0, conditions), _Side(second, 1, conditions)
    sources, targets, chances = array("q"), array("q"), array("d")
    effort, round_number, asked = 0, 1, one
    try:
        for asked in sides:
            asked.number(asked.strategy.start(asked.seat))
        numbers, queue = {(0, 0): 0}, [(0, 0, 1)]
        for source, (state, rival, round_number) in enumerate(queue):
            moves = (asked := one).moves(state), (asked := two).moves(rival)
            # A state that is first reached in the last round leads nowhere that matters.
            row = {source: 1.0} if round_number == horizon else {}
            for (own, p), (other, q) in () if row else product(*moves):
                mine = (asked := one).successors(state, own, other)
                theirs = (asked := two).successors(rival, other, own)
                for pair in product(mine, theirs):
                    target = numbers.setdefault(pair, len(queue))
                    if target == len(queue):
                        queue.append((*pair, round_number + 1))
                    row[target] = row.get(target, 0.0) + p * q * mine[pair[0]] * theirs[pair[1]]
                    effort += 1
                    if effort % _STEPS_PER_CHECK == 0:
                        budget.check()
                if effort > most or len(queue) > MAX_JOINT_STATES:
                    raise Intractable("together they can reach too many memories")
            # In the long run a chain with chance needs a full matrix, so stop exploring in vain.
            if not horizon and len(queue) > max(MAX_DENSE_STATES, source + 2):
                raise Intractable(f"together they reach more than {MAX_DENSE_STATES:,} states")
            sources.extend([source] * len(row))
            targets.extend(row)
            chances.extend(row.values())
    except (Stopped, Intractable):
        raise
    except Exception as error:
        opponent = quoted((second if asked is one else first).name)
        raise fault(asked.strategy, f"in round {round_number} against {opponent}", error) from error
    played = (
        np.array([one.played[state] for state, _, _ in queue]),
        np.array([two.played[rival] for _, rival, _ in queue]),
    )
    return Chain(played, np.array(sources), np.array(targets), np.array(chances), effort)
