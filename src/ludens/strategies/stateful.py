"""A user's `Strategy` or `Agent` that keeps its state on `self`, and not in its memory.

One object may sit in both seats, or in many matches at once. So each seat is played by a copy,
which is held in the memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from logging import Logger
from numbers import Number
from typing import Any, TypeVar, cast

import numpy as np

from ludens.games.environments import Feedback, Observation
from ludens.strategies.agents import Agent, Move, Role
from ludens.strategies.own_code import MUTABLE, OwnCode
from ludens.strategies.probing import throws_dice
from ludens.strategies.seat import Seat
from ludens.strategies.snapshots import snapshot
from ludens.strategies.strategy import Machine, Strategy, unfold

Player = TypeVar("Player", bound=Strategy | Agent)
# Each step copies the object, and a list of all moves never repeats itself.
_MAX_STEPS = 10_000


def with_own_state(player: Player) -> Player:
    """The player, or if its methods change it, one that gives each seat a copy."""
    ours = (base for base in type(player).__mro__ if base.__module__.startswith("ludens."))
    if next(ours) not in (Strategy, Agent):
        return player
    code = OwnCode(player, ("start", "probabilities", "update"))
    if isinstance(player, Strategy) and player.transparent:
        data = (own for name, own in code.attributes(player).items() if name in code.read)
        holds_data = any(isinstance(own, MUTABLE) for own in data)
        changes = bool(code.assigned & code.read) or (holds_data and code.changes_containers)
    else:  # It may mean to learn from match to match.
        changes = bool(code.assigned and code.reset)
    kind = _StatefulStrategy if isinstance(player, Strategy) else _StatefulAgent
    return cast(Player, kind(player, code)) if changes else player


class _StatefulAgent(Agent):
    def __init__(self, original: Any, code: OwnCode) -> None:
        self._original, self._code = original, code
        self.name, self.needs, self.has_dice = original.name, original.needs, original.has_dice

    def start(self, role: Role) -> Any:
        return self._code.copied((self._original, self._original.start(role)))

    def probabilities(self, memory: Any, observation: Observation) -> Move:
        return memory[0].probabilities(memory[1], observation)

    def update(self, memory: Any, feedback: Feedback) -> Any:
        return memory[0], memory[0].update(memory[1], feedback)


class _StatefulStrategy(Strategy):
    transparent = False

    def __init__(self, original: Any, code: OwnCode) -> None:
        self._original, self._code, self.name = original, code, original.name

    def start(self, seat: Seat) -> Any:
        return self.copied((self._original, self._original.start(seat)))

    def copied(self, memory: Any) -> Any:
        return self._code.copied(memory, is_whole=self._original.transparent)

    def data(self, twin: Any) -> dict[str, Any]:
        """The attributes of a copy that may tell one of its states from another."""
        first = self._code.attributes(self._original)
        return {
            name: own
            for name, own in self._code.attributes(twin).items()
            if (name in self._code.read or not isinstance(own, (*MUTABLE, Number)))
            and not isinstance(own, Seat | Logger)
            and not (isinstance(own, np.ndarray) and np.array_equal(own, first.get(name, ())))
        }

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        return memory[0].probabilities(memory[1], seat)

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        return memory[0], memory[0].update(memory[1], own, other, seat)

    def machine(self, seat: Seat) -> Machine | None:
        if type(self._original).machine is not Strategy.machine:
            return self._original.machine(seat)
        if not self._original.transparent or throws_dice(self, seat):
            return None
        return unfold(_Frozen(self), seat)


@dataclass(frozen=True)
class _State:
    key: Any
    memory: Any = field(compare=False)


class _Frozen(Strategy):
    """The same strategy with a new copy at every step, so that its states can be listed."""

    def __init__(self, strategy: _StatefulStrategy) -> None:
        self._strategy, self.name, self._steps = strategy, strategy.name, 0

    def _state(self, memory: Any) -> _State:
        self._steps += 1
        data = snapshot(self._strategy.data(memory[0])) if self._steps <= _MAX_STEPS else None
        # A key that cannot be hashed ends the listing.
        own = None if memory[1] is memory[0] else memory[1]
        return _State([] if data is None else (*data, own), memory)

    def start(self, seat: Seat) -> _State:
        return self._state(self._strategy.start(seat))

    def probabilities(self, memory: _State, seat: Seat) -> Sequence[float]:
        return self._strategy.probabilities(self._strategy.copied(memory.memory), seat)

    def update(self, memory: _State, own: int, other: int, seat: Seat) -> _State:
        twin = self._strategy.copied(memory.memory)
        self._strategy.probabilities(twin, seat)  # Choosing may change it too.
        return self._state(self._strategy.update(twin, own, other, seat))
