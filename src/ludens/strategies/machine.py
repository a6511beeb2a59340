"""A strategy as data: states, a mixed action in each, and a next state for each pair of moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, frozen
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_MACHINE_TRANSITIONS
from ludens.strategies.base import SLACK, Strategy, blaming
from ludens.strategies.seat import Seat, action_position


def check_transitions(count: int) -> None:
    """Refuse a machine with too many states times pairs of moves."""
    if count > MAX_MACHINE_TRANSITIONS:
        raise InputError(f"it is over the limit of {MAX_MACHINE_TRANSITIONS:,} transitions")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Machine(Strategy):
    """A probabilistic finite-state machine, which starts in state 0.

    Args:
        outputs: ``outputs[state][action]``, the chance of choosing the action.
        transitions: ``transitions[state][own][other]``, the next state after the own move as it
            was played and the other's as it was seen.
        states: A name for each state.
        actions: The labels of the own and the other's actions, if they are to be matched with a
            game's by name and not by position.

    Example:
        >>> grim = Machine([[1, 0], [0, 1]], [[[0, 1], [0, 1]], [[1, 1], [1, 1]]], name="grim")
        >>> grim.update(0, 0, 1, Seat())
        1
    """

    outputs: Floats
    transitions: NDArray[np.int32]
    name: str
    states: tuple[str, ...] | None
    actions: tuple[tuple[str, ...], tuple[str, ...]] | None

    def __init__(
        self,
        outputs: Any,
        transitions: Any,
        *,
        name: str = "machine",
        states: Sequence[str] | None = None,
        actions: tuple[Sequence[str], Sequence[str]] | None = None,
    ) -> None:
        self.__dict__.update(
            name=str(name),
            states=states and tuple(map(str, states)),
            actions=actions and tuple(tuple(map(str, labels)) for labels in actions),
        )
        with blaming(self):
            self.__dict__["outputs"], self.__dict__["transitions"] = self._checked(
                outputs, transitions
            )

    def _checked(self, outputs: Any, transitions: Any) -> tuple[Floats, NDArray[np.int32]]:
        try:
            chances, targets = np.array(outputs, np.float64, order="C"), np.asarray(transitions)
        except (TypeError, ValueError):
            raise InputError("its outputs and transitions must be full tables of numbers") from None
        if targets.ndim != 3 or targets.shape[:2] != chances.shape or not targets.size:
            raise InputError(
                "give outputs[state][action] and transitions[state][own][other], not tables of "
                f"shapes {chances.shape} and {targets.shape}"
            )
        check_transitions(targets.size)
        if self.states and len(self.states) != len(chances):
            raise InputError(f"it has {len(chances)} states and {len(self.states)} names for them")
        if self.actions and tuple(map(len, self.actions)) != targets.shape[1:]:
            raise InputError("its action labels do not match its transitions in number")
        proper = (chances >= 0).all(axis=1) & (np.abs(chances.sum(axis=1) - 1) <= SLACK)
        if not proper.all():
            state = quoted(self.state_name(int(proper.argmin())))
            raise InputError(f"the probabilities in state {state} must lie in [0, 1] and sum to 1")
        known = np.isin(targets, np.arange(len(chances))).all(axis=(1, 2))
        if not known.all():
            state = quoted(self.state_name(int(known.argmin())))
            raise InputError(f"a transition from state {state} leads to no state")
        return frozen(chances), frozen(targets.astype(np.int32, order="C"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A table that came back writable or misaligned would have the kernels compiled anew.
        tables = {
            key: frozen(np.require(state[key], None, ["C", "A"]))
            for key in ("outputs", "transitions")
        }
        self.__dict__.update(state | tables)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        return f"<Machine {self.name!r} with {len(self)} state{'s' * (len(self) > 1)}>"

    @property
    def deterministic(self) -> bool:
        """Whether every state plays one action for certain."""
        return bool((np.count_nonzero(self.outputs, axis=1) == 1).all())

    def state_name(self, state: int) -> str:
        return self.states[state] if self.states else str(state)

    def start(self, seat: Seat) -> int:
        self._orders(seat)
        return 0

    def probabilities(self, memory: int, seat: Seat) -> Sequence[float]:
        chances = self.outputs[memory]
        return (chances[self._orders(seat)[0]] if self.actions else chances).tolist()

    def update(self, memory: int, own: int, other: int, seat: Seat) -> int:
        if self.actions:
            own_order, other_order = self._orders(seat)
            own, other = own_order[own], other_order[other]
        return int(self.transitions[memory, own, other])

    def machine(self, seat: Seat) -> "Machine":
        """This machine with its actions in the seat's order."""
        with blaming(self):
            own, other = self._orders(seat)
        if self.actions is None:
            return self
        transitions = self.transitions[:, own][:, :, other]
        return Machine(self.outputs[:, own], transitions, name=self.name, states=self.states)

    def _orders(self, seat: Seat) -> tuple[list[int], list[int]]:
        """For each of the seat's own and opposing actions, its position in this machine."""
        if seat.shape != self.transitions.shape[1:]:
            made, given = ("×".join(map(str, s)) for s in (self.transitions.shape[1:], seat.shape))
            raise InputError(f"it is made for a {made} game, but the stage game is {given}")
        if self.actions is None:
            return list(range(seat.shape[0])), list(range(seat.shape[1]))
        return _order(self.actions[0], seat.actions), _order(self.actions[1], seat.other_actions)


# A labelled machine on the plain engine asks in every round.
@lru_cache(maxsize=64)
def _order(labels: tuple[str, ...], known: tuple[str, ...]) -> list[int]:
    positions = [action_position(label, known) for label in labels]
    if len(set(positions)) < len(positions):
        raise InputError("two of its labels name the same action")
    return np.argsort(positions).tolist()
