"""A strategy for a repeated table of two players, and the machine that holds one as data.

A strategy returns probabilities and the caller holds its memory. Play samples the probabilities,
exact evaluation sums over them, and inference takes their logarithm.
"""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, frozen
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_MACHINE_TRANSITIONS, MAX_UNFOLDED_TRANSITIONS
from ludens.strategies.seat import Seat, action_position

# How far from 1 the sum of some probabilities may be.
SLACK = 1e-9


class Named:
    """A player, which goes by the name of its class unless it is given another."""

    name: str = ""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls) and "name" not in vars(cls).get("__annotations__", {}):
            cls.name = cls.__name__

    def named(self, name: str) -> Self:
        """A copy under another name."""
        twin = copy.copy(self)
        object.__setattr__(twin, "name", name)
        return twin


class Strategy(Named):
    """Subclass this to write a strategy for a repeated two-player game.

    `start` returns its memory, `probabilities` chooses a move from the memory, and `update` returns
    the next memory. Actions are given by position. If its methods change `self`, each seat is
    played by a copy, which is slower.

    Attributes:
        name: Its name in results. Its random draws depend on the name as well as the seed.
        transparent: Set it to False if `update` changes the memory in place, or the strategy draws
            random numbers of its own (seed them from `seat.seed`). It is then always sampled.

    Example:
        >>> class Echo(Strategy):
        ...     def start(self, seat):
        ...         return 0
        ...     def probabilities(self, memory, seat):
        ...         return [1 - memory, memory]
        ...     def update(self, memory, own, other, seat):
        ...         return other
        >>> len(Echo().machine(Seat()))
        2
    """

    name: str = ""
    transparent: bool = True

    def start(self, seat: Seat) -> Any:
        """The memory before the first round. The `seat` has the labels `actions` and
        `other_actions`, the `payoffs`, the `rounds` (None if unknown), the `player` from 0, and a
        `seed`. Raise `InputError` if the game does not suit.
        """
        return None

    def probabilities(self, memory: Any, seat: Seat) -> Sequence[float]:
        """The chance of choosing each own action."""
        raise NotImplementedError("a strategy must define probabilities(memory, seat)")

    def update(self, memory: Any, own: int, other: int, seat: Seat) -> Any:
        """The memory after a round: the own move as played, and the other's as it was seen."""
        return memory

    def machine(self, seat: Seat) -> "Machine | None":
        """The same behaviour in this seat as a table, or None if its states are too many."""

        return unfold(self, seat) if self.transparent else None


class Elementwise(Strategy):
    """A strategy written in arithmetic alone, so that arrays of moves play many matches at once.

    It takes no notice of which player it is, but for the payoffs.
    """

    def fits(self, seat: Seat, rounds: int) -> bool:
        """Whether its numbers stay within 64 bits for so many rounds."""
        return True


def is_built_in(strategy: Strategy) -> bool:
    return type(strategy).__module__.startswith("ludens.")


def checked_probabilities(strategy: Strategy, memory: Any, seat: Seat) -> tuple[float, ...]:
    """The strategy's probabilities, refused unless they are a distribution over its actions."""
    return distribution(strategy.probabilities(memory, seat), len(seat.actions))


def distribution(probabilities: Iterable[float], size: int) -> tuple[float, ...]:
    """The numbers as floats, refused unless they are a distribution over so many actions."""
    chances = tuple(map(float, probabilities))
    if len(chances) != size:
        raise InputError(f"it gave {len(chances)} probabilities for {size} actions")
    if not (min(chances) >= 0 and abs(math.fsum(chances) - 1) <= SLACK):
        raise InputError(f"its probabilities {quoted(chances)} must lie in [0, 1] and sum to 1")
    return chances


def fault(strategy: Named | str, place: str, error: Exception) -> InputError:
    """The error to raise when a strategy fails, naming it and the place, such as a round."""
    cause = str(error).rstrip(".")
    if not isinstance(error, InputError):
        cause = f"it raised {type(error).__name__}" + (f": {cause}" if cause else "")
    name = strategy if isinstance(strategy, str) else strategy.name
    return InputError(f"Strategy {quoted(name)}{place and ', ' + place}: {cause}.")


@contextmanager
def blaming(strategy: Named | str, place: str = "") -> Iterator[None]:
    """Report whatever a block raises as a fault of the strategy, or of the one so named."""
    try:
        yield
    except Stopped:
        raise
    except Exception as error:
        raise fault(strategy, place, error) from error


def refusal(strategy: Strategy, seat: Seat) -> str | None:
    """Why the strategy cannot take the seat, if it cannot."""
    try:
        with blaming(strategy):
            strategy.start(seat)
    except InputError as error:
        return str(error)
    return None


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Machine(Strategy):
    """A strategy with finitely many states, given as arrays. It starts in state 0. To build one
    from moves and patterns, use `memory_one`, `memory_table` or `state_machine` in
    `ludens.strategies`.

    Args:
        outputs: ``outputs[state][action]``, the chance of choosing the action.
        transitions: ``transitions[state][own][other]``, the next state after its own move as
            played and the opponent's move as seen.
        name: Its name in results.
        states: A name for each state.
        actions: Both players' action labels, its own first, to match a game's actions by name
            instead of by position.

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
        MAX_MACHINE_TRANSITIONS.require(targets.size)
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


_MAX_REFINEMENT_WORK = 2 * 10**6
_STEPS_AT_ONCE = 2**12
# Fewer memories than this are not worth an array.
_FEW = 8


def unfold(strategy: Strategy, seat: Seat) -> Machine | None:
    """Visit every memory that the strategy can reach in the seat, or give up if they are too many.

    The machine is valid for that seat only: it knows nothing beyond the last round, nor, unless
    the seat trembles, about moves that the strategy never chooses.
    """
    budget, width = current_budget(), math.prod(seat.shape)
    with blaming(strategy):
        first = strategy.start(seat)
    try:
        numbers = {first: 0}
    except TypeError:  # A list or an array: the memory cannot be compared with another.
        return None
    outputs: list[Sequence[float]] = []
    transitions: list[int] = []
    queue, round_number, round_ends = [first], 1, 1
    while (done := len(outputs)) < len(queue):
        if len(queue) * width > MAX_UNFOLDED_TRANSITIONS:
            return None
        if done == round_ends:
            round_number, round_ends = round_number + 1, len(queue)
        memories = queue[done : min(round_ends, done + 1 + _STEPS_AT_ONCE // width)]
        if len(transitions) > _STEPS_AT_ONCE:
            budget.check()
        with blaming(strategy, f"in round {round_number}"):
            chances, successors = _steps(strategy, memories, seat, round_number == seat.rounds)
        outputs += chances
        try:
            new = [memory for memory in dict.fromkeys(successors) if memory not in numbers]
        except TypeError:
            return None
        numbers.update(zip(new, count(len(queue))))
        queue += new
        transitions += map(numbers.__getitem__, successors)
    table = np.reshape(transitions, (-1, *seat.shape))
    return minimal(Machine(outputs, table, name=strategy.name))


def _steps(
    strategy: Strategy, memories: list[Any], seat: Seat, is_last: bool
) -> tuple[Any, list[Any]]:
    """Each memory's probabilities, and the memory that follows it after each pair of moves."""
    moves = list(product(*map(range, seat.shape)))
    if isinstance(strategy, Elementwise) and len(memories) > _FEW and _is_flat(memories[0]):
        held = np.array(memories).T[..., None]
        mixtures = np.hstack(strategy.probabilities(tuple(held), seat))
        own, other = np.array(moves).T
        can_follow = ((mixtures[:, own] > 0) | seat.trembles) & (not is_last)
        after = strategy.update(tuple(held), own, other, seat)
        parts = (
            np.where(can_follow, *pair).ravel().tolist() for pair in zip(after, held, strict=True)
        )
        return mixtures.tolist(), list(zip(*parts, strict=True))
    chances, successors = [], []
    for memory in memories:
        chances.append(mixture := checked_probabilities(strategy, memory, seat))
        successors += [
            strategy.update(memory, own, other, seat)
            if not is_last and (seat.trembles or mixture[own])
            else memory
            for own, other in moves
        ]
    return chances, successors


def _is_flat(memory: Any) -> bool:
    return type(memory) is tuple and all(type(part) is int for part in memory)


def machine_if_any(strategy: Strategy, seat: Seat) -> Machine | None:
    """The strategy as a machine of the same name, or None. Refusing the seat is its fault."""
    current_budget().check()
    with blaming(strategy):
        strategy.start(seat)
    try:
        machine = strategy.machine(seat)
    except InputError:
        # It fails after some history. If a match leads there, the error will name the opponent.
        return None
    if machine is None or machine.name == strategy.name:
        return machine
    return machine.named(strategy.name)


def minimal(machine: Machine) -> Machine:
    """The machine without unreachable states, and with those that no history tells apart merged.

    This is Moore's refinement. In a large machine whose states take very long histories to tell
    apart, none are merged.
    """
    visited = reachable(machine.transitions)
    if not visited.all():
        machine = _reduced(machine, np.flatnonzero(visited), np.cumsum(visited) - 1)
    targets = machine.transitions.reshape(len(machine), -1)
    if targets.size > _MAX_REFINEMENT_WORK:
        return machine
    _, classes = _distinct(np.unique(own, return_inverse=True)[1] for own in machine.outputs.T)
    # Many machines ignore their own move, and so repeat their columns.
    columns = {column.tobytes(): column for column in targets.T}.values()
    for _ in range(1 + _MAX_REFINEMENT_WORK // (targets.size + 1000)):
        firsts, finer = _distinct([classes, *(classes[column] for column in columns)])
        if len(firsts) == len(machine):
            break
        if len(firsts) == classes.max() + 1:
            kept = np.sort(firsts)
            return _reduced(machine, kept, np.searchsorted(kept, firsts)[finer])
        classes = finer
    return machine


def _distinct(columns: Iterable[NDArray[np.intp]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first row of each kind and each row's kind, in columns of numbers below their length."""
    keys: Any = np.zeros(1, np.int64)
    for column in columns:
        if keys.max() >= 2**62 // len(column):
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * len(column) + column
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def reachable(transitions: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Which states some sequence of transitions leads to from state 0."""
    visited = np.zeros(len(transitions), bool)
    frontier = np.zeros(1, np.intp)
    while frontier.size:
        visited[frontier] = True
        targets = transitions[frontier].ravel()
        frontier = np.unique(targets[~visited[targets]])
    return visited


def _reduced(machine: Machine, kept: NDArray[np.intp], renumbered: NDArray[np.intp]) -> Machine:
    return Machine(
        machine.outputs[kept],
        renumbered[machine.transitions[kept]],
        name=machine.name,
        states=machine.states and [machine.states[state] for state in kept],
        actions=machine.actions,
    )


class Tailored(Strategy):
    """Plays the machine that `build` makes for the seat. `build` may refuse with `InputError`."""

    def __init__(self, build: Callable[[Seat], Machine]) -> None:
        self._build = build

    def start(self, seat: Seat) -> tuple[Machine, int]:
        return _built(self._build, seat), 0

    def probabilities(self, memory: tuple[Machine, int], seat: Seat) -> Sequence[float]:
        machine, state = memory
        return machine.probabilities(state, seat)

    def update(
        self, memory: tuple[Machine, int], own: int, other: int, seat: Seat
    ) -> tuple[Machine, int]:
        machine, state = memory
        return machine, machine.update(state, own, other, seat)

    def machine(self, seat: Seat) -> Machine:
        with blaming(self):
            return _built(self._build, seat).named(self.name)


# Sampling starts the same two strategies over and over.
@lru_cache(maxsize=8)
def _built(build: Callable[[Seat], Machine], seat: Seat) -> Machine:
    return build(seat)
