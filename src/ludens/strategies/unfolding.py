"""Turning a strategy with finitely many memories into the smallest machine that acts like it."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_UNFOLDED_TRANSITIONS
from ludens.strategies.base import Strategy, blaming, checked_probabilities, fault
from ludens.strategies.machine import Machine
from ludens.strategies.seat import Seat

_MAX_REFINEMENT_WORK = 2 * 10**6


def unfold(strategy: Strategy, seat: Seat, most: int = MAX_UNFOLDED_TRANSITIONS) -> Machine | None:
    """Visit every memory that the strategy can reach in the seat, or give up past `most` steps.

    The machine is valid for that seat only: it knows nothing beyond the last round, nor, unless
    the seat trembles, about moves that the strategy never chooses.
    """
    budget = current_budget()
    moves = list(product(*map(range, seat.shape)))
    with blaming(strategy):
        first = strategy.start(seat)
    try:
        numbers = {first: 0}
    except TypeError:  # A list or an array: the memory cannot be compared with another.
        return None
    queue = [(first, 1)]
    outputs, transitions = [], []
    for state, (memory, round_number) in enumerate(queue):
        if len(queue) * len(moves) > most:
            return None
        if state % 1024 == 1023:
            budget.check()
        try:
            chances = checked_probabilities(strategy, memory, seat)
            successors = [
                strategy.update(memory, own, other, seat)
                if round_number != seat.rounds and (seat.trembles or chances[own])
                else memory
                for own, other in moves
            ]
        except Stopped:
            raise
        except Exception as error:
            raise fault(strategy, f"in round {round_number}", error) from error
        outputs.append(chances)
        for successor in successors:
            try:
                number = numbers.setdefault(successor, len(queue))
            except TypeError:
                return None
            if number == len(queue):
                queue.append((successor, round_number + 1))
            transitions.append(number)
    table = np.reshape(transitions, (-1, *seat.shape))
    return minimal(Machine(outputs, table, name=strategy.name))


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
    _, classes = np.unique(machine.outputs, axis=0, return_inverse=True)
    for _ in range(1 + _MAX_REFINEMENT_WORK // (targets.size + 1000)):
        finer = classes = classes.ravel()
        for successors in classes[targets].T:
            _, firsts, finer = np.unique(
                finer * len(machine) + successors, return_index=True, return_inverse=True
            )
        if len(firsts) == len(machine):
            break
        if len(firsts) == classes.max() + 1:
            kept = np.sort(firsts)
            return _reduced(machine, kept, np.searchsorted(kept, firsts)[finer])
        classes = finer
    return machine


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
